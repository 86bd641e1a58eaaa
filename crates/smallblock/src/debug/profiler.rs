//! Where the time goes, by sampling.

use std::sync::Arc;
use std::time::Duration;

use smallblock_bytecode::FunctionInfo;
use smallblock_vm::debugger::{self, ScriptId};
use smallblock_vm::error::source::Position;
use smallblock_vm::object::own;
use smallblock_vm::profiler::{self, Callee, Sample};
use smallblock_vm::{self as vm, Vm, names};

use super::Point;
use crate::{Error, HandleScope, Result};

/// Samples, and the tree of calls that they were taken in.
///
/// ```
/// use std::time::Duration;
///
/// smallblock::Context::new().scope(|scope| {
///     smallblock::debug::start_profiling(scope, Duration::from_millis(1))?;
///     scope.eval("for (let i = 0; i < 1e6; i++);")?;
///     let profile = smallblock::debug::stop_profiling(scope).unwrap();
///     assert!(profile.samples.iter().all(|sample| sample.time <= profile.duration));
///     Ok::<(), smallblock::Error>(())
/// })?;
/// # Ok::<(), smallblock::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Profile {
    pub functions: Vec<ProfiledFunction>,
    /// A caller comes before its callees.
    pub nodes: Vec<ProfileNode>,
    /// In order of time. Each stands for the time since the one before.
    pub samples: Vec<Sample>,
    pub duration: Duration,
}

#[derive(Clone, Debug)]
pub struct ProfiledFunction {
    /// As a stack trace has it, which may be empty.
    pub name: String,
    /// `None` for a builtin or a host function.
    pub file: Option<String>,
    /// Only a debuggable isolate has these.
    pub script: Option<ScriptId>,
    pub start: Point,
    /// The engine's own description, which is the same for all of a function's closures.
    #[doc(hidden)]
    pub info: Option<Arc<FunctionInfo>>,
}

/// A place in a function, as reached by one chain of calls. An inlined call has a node like any other.
#[derive(Clone, Copy, Debug)]
pub struct ProfileNode {
    /// An index into the nodes.
    pub caller: Option<usize>,
    /// An index into the functions.
    pub function: usize,
    /// In the innermost function of a sample, this is near the place: the last call, slow path or check.
    pub point: Point,
    pub is_optimized: bool,
}

/// Starts a thread that samples the isolate by the clock, whichever thread runs it, and discards any earlier recording. It
/// needs Unix, and takes over `SIGPROF` for the process.
pub fn start_profiling(scope: &mut HandleScope, interval: Duration) -> Result<()> {
    profiler::start(scope.vm, interval).map_err(|cause| Error::new(format_args!("Cannot start the profiler: {cause}")))
}

fn native_name(vm: &mut Vm, function: vm::Function) -> String {
    let given = own::get(vm, *function, names::name()).and_then(|name| name.value.as_string());
    given.map(|name| name.to_string()).unwrap_or_default()
}

/// `None` unless the profiler was running.
pub fn stop_profiling(scope: &mut HandleScope) -> Option<Profile> {
    let profiler::Profile { callees, nodes, samples, duration } = profiler::stop(scope.vm)?;
    for callee in &callees {
        if let Callee::Native(function) = *callee {
            scope.hold::<crate::Function>(function);
        }
    }
    let vm = &mut *scope.vm;
    let describe = |callee| match callee {
        Callee::Native(function) => ProfiledFunction {
            name: native_name(vm, function),
            file: None,
            script: None,
            start: Point::default(),
            info: None,
        },
        Callee::Script(info) => {
            let start = Position { source: info.source.clone(), offset: info.span.start };
            ProfiledFunction {
                name: info.debug_name().to_string(),
                file: Some(start.source_name().unwrap_or_default().into()),
                script: debugger::script_of(vm, &info.source).map(|script| script.id),
                start: Point::of(vm, start),
                info: Some(info),
            }
        }
    };
    let functions = Vec::from_iter(callees.into_iter().map(describe));
    // Going source by source reuses each one's table of lines.
    let mut order = Vec::from_iter(nodes.iter().filter_map(|node| Some((functions[node.callee].info.as_ref()?, node))));
    order.sort_by_key(|(info, _)| Arc::as_ptr(&info.source));
    let mut points = std::collections::HashMap::new();
    for (info, node) in order {
        points.entry((node.callee, node.offset)).or_insert_with(|| Point::of(vm, Position::of(info, node.offset)));
    }
    let locate = |&profiler::Node { caller, callee, offset, is_optimized }: &_| ProfileNode {
        caller,
        function: callee,
        point: points.get(&(callee, offset)).copied().unwrap_or_default(),
        is_optimized,
    };
    Some(Profile { nodes: nodes.iter().map(locate).collect(), functions, samples, duration })
}
