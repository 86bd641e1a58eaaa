//! Stack traces as data, without pausing. Nothing here runs a script.

use smallblock_vm::debugger::{self, ScriptId};
use smallblock_vm::error::source::Position;
use smallblock_vm::{self as vm, Vm, frame};

use super::Point;
use crate::{Function, HandleScope, Local, Value};

/// A point in some source.
#[derive(Clone, Debug)]
pub struct Place {
    /// Zero if the source is not debuggable, or never ran.
    pub script: ScriptId,
    /// As [`DebugScript::name`](super::DebugScript::name).
    pub source_name: String,
    pub point: Point,
}

/// A call of a function that is written in JavaScript.
#[derive(Clone, Debug)]
pub struct StackEntry {
    /// It may be empty.
    pub function_name: String,
    pub place: Place,
}

impl Place {
    fn of(vm: &mut Vm, position: Position) -> Self {
        let script = debugger::script_of(vm, &position.source).map(|script| script.id).unwrap_or_default();
        Self { script, source_name: position.source_name().unwrap_or_default().into(), point: Point::of(vm, position) }
    }
}

fn entries(vm: &mut Vm, calls: Vec<(String, Position)>) -> Vec<StackEntry> {
    calls
        .into_iter()
        .map(|(function_name, position)| StackEntry { function_name, place: Place::of(vm, position) })
        .collect()
}

/// The innermost calls that are running, up to `limit` of them.
///
/// ```
/// use smallblock::{Context, Function, IntoJs, debug};
///
/// Context::new().scope(|scope| {
///     let caller = Function::with_scope(scope, "caller", |scope, _| {
///         debug::stack_trace(scope, 1).remove(0).function_name.into_js(scope)
///     });
///     scope.global().set(scope, "caller", caller)?;
///     assert_eq!(scope.eval("(function outer() { return caller(); })()")?.to::<String>(scope)?, "outer");
///     Ok::<(), smallblock::Error>(())
/// })?;
/// # Ok::<(), smallblock::Error>(())
/// ```
pub fn stack_trace(scope: &mut HandleScope, limit: usize) -> Vec<StackEntry> {
    let call = |activation: frame::Activation| {
        let info = activation.function.info()?;
        Some((info.debug_name().to_string(), Position::of(info, activation.offset?)))
    };
    let calls = frame::activations(scope.vm).filter_map(call).take(limit).collect();
    entries(scope.vm, calls)
}

/// The calls that were running when an error was made, whatever has become of its `stack`.
pub fn trace_of(scope: &mut HandleScope, error: Local<Value>) -> Vec<StackEntry> {
    let error = error.raw(scope);
    let call =
        |site: vm::error::stack::Site| Some((site.function().info()?.debug_name().to_string(), site.position()?));
    let calls = vm::error::sites(scope.vm, error).filter_map(call).collect();
    entries(scope.vm, calls)
}

/// Where an error was made or found, or where any other value was last thrown.
pub fn origin_of(scope: &mut HandleScope, thrown: Local<Value>) -> Option<Place> {
    let thrown = thrown.raw(scope);
    vm::error::origin(scope.vm, thrown).map(|position| Place::of(scope.vm, position))
}

/// Where a function that is written in JavaScript begins.
pub fn place_of(scope: &mut HandleScope, function: Local<Function>) -> Option<Place> {
    let info = function.inner::<vm::Function>(scope).info()?.clone();
    Some(Place::of(scope.vm, Position { source: info.source.clone(), offset: info.span.start }))
}
