//! Breakpoints, stepping, and the scripts that they are in.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use smallblock_bytecode::FunctionKind;
use smallblock_bytecode::debug::StopKind;
use smallblock_vm::debugger::{self, Client, Exceptions, Interrupter, Resume, ScriptId};
use smallblock_vm::error::source::Position;
use smallblock_vm::script::own_range;
use smallblock_vm::{Completion, Vm};

use super::Pause;
use crate::function::{Held, defer_panic};
use crate::{Error, HandleScope, Result};

/// Is called on the thread of an isolate that has [`Options::debuggable`](crate::Options::debuggable). Scripts that run
/// during a call do not pause, and are reported when it returns. A time limit keeps running.
///
/// ```
/// use smallblock::debug::{self, Debugger, Pause, Resume};
/// use smallblock::{HandleScope, Isolate, Options};
///
/// struct Doubler;
///
/// impl Debugger for Doubler {
///     fn paused(&mut self, scope: &mut HandleScope, pause: &Pause) -> Resume {
///         pause.evaluate(scope, 0, "price *= 2").unwrap();
///         Resume::Continue
///     }
/// }
/// let context = Isolate::with_options(Options { debuggable: true, ..Options::default() }).new_context();
/// context.scope(|scope| debug::attach(scope, Doubler))?;
/// assert_eq!(context.eval::<i32>("(price => { debugger; return price })(21)")?, 42);
/// # Ok::<(), smallblock::Error>(())
/// ```
pub trait Debugger: Send + 'static {
    /// A script, module or evaluated string is about to run for the first time, or had when the debugger was attached.
    fn script(&mut self, _scope: &mut HandleScope, _script: &DebugScript) {}

    /// The script waits for the result.
    fn paused(&mut self, scope: &mut HandleScope, pause: &Pause) -> Resume;

    /// An [`Interrupter`] was used. With [`request_pause`], the script pauses at this very statement.
    fn interrupted(&mut self, _scope: &mut HandleScope) {}
}

struct Attached<D: Debugger>(Held<D>);

impl<D: Debugger> Attached<D> {
    /// A panic ends the script, as a host function's does.
    fn call<R>(&mut self, vm: &mut Vm, work: impl FnOnce(&mut D, &mut HandleScope) -> R) -> Option<R> {
        let debugger = self.0.0.as_mut()?;
        let outcome = catch_unwind(AssertUnwindSafe(|| work(debugger, &mut HandleScope::open(vm))));
        outcome.map_err(|panic| defer_panic(vm, panic)).ok()
    }
}

impl<D: Debugger> Client for Attached<D> {
    fn script(&mut self, vm: &mut Vm, script: &debugger::Script) {
        self.call(vm, |debugger, scope| debugger.script(scope, &DebugScript(script.clone())));
    }

    fn paused(&mut self, vm: &mut Vm, pause: debugger::Pause) -> Resume {
        let paused = |debugger: &mut D, scope: &mut HandleScope| {
            let pause = Pause::new(scope, pause);
            debugger.paused(scope, &pause)
        };
        self.call(vm, paused).unwrap_or(Resume::Continue)
    }

    fn interrupted(&mut self, vm: &mut Vm) {
        self.call(vm, D::interrupted);
    }
}

/// Replaces the isolate's debugger, and removes all breakpoints. Fails unless the isolate is debuggable.
pub fn attach(scope: &mut HandleScope, debugger: impl Debugger) -> Result<()> {
    if !scope.vm.options.debuggable {
        return Err(Error::new("A debugger needs an isolate with Options::debuggable"));
    }
    scope.attempt(|vm| debugger::set_client(vm, Some(Box::new(Attached(Held(Some(debugger)))))))
}

/// Drops the debugger, with its breakpoints, once it is not being called.
pub fn detach(scope: &mut HandleScope) -> Result<()> {
    scope.attempt(|vm| debugger::set_client(vm, None))
}

pub fn interrupter(scope: &mut HandleScope) -> Interrupter {
    Interrupter::of(scope.vm)
}

/// Pauses at the next statement that runs. During a pause, use [`Resume::StepInto`].
pub fn request_pause(scope: &mut HandleScope) {
    debugger::request_pause(scope.vm);
}

pub fn pause_on(scope: &mut HandleScope, exceptions: Exceptions) {
    debugger::set_exceptions(scope.vm, exceptions);
}

/// All that can still run, oldest first.
pub fn scripts(scope: &mut HandleScope) -> Vec<DebugScript> {
    debugger::scripts(scope.vm).values().cloned().map(DebugScript).collect()
}

pub fn script(scope: &mut HandleScope, id: ScriptId) -> Option<DebugScript> {
    debugger::scripts(scope.vm).get(&id).cloned().map(DebugScript)
}

/// A place in a source. Both count from zero, and the column is in UTF-16 units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Point {
    pub line: u32,
    pub column: u32,
}

impl Point {
    pub(super) fn of(vm: &mut Vm, mut position: Position) -> Self {
        let own = own_range(&position.source);
        position.offset = position.offset.clamp(own.start, own.end);
        let (line, column) = position.line_and_column(vm);
        Self { line: line - 1, column: column - 1 }
    }
}

/// Where a script can pause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BreakLocation {
    pub point: Point,
    pub is_return: bool,
    pub is_debugger_statement: bool,
}

/// A script, module or evaluated string of one debuggable isolate.
#[derive(Clone)]
pub struct DebugScript(pub(super) debugger::Script);

impl DebugScript {
    pub fn id(&self) -> ScriptId {
        self.0.id
    }

    /// Empty for an evaluated string without a `sourceURL` comment.
    pub fn name(&self) -> String {
        self.position(0).source_name().unwrap_or_default().into()
    }

    pub fn text(&self) -> String {
        let Range { start, end } = own_range(&self.0.root.source);
        String::from_utf8_lossy(&self.0.root.source.text[start as usize..end as usize]).into()
    }

    pub fn is_module(&self) -> bool {
        self.0.root.kind == FunctionKind::Module
    }

    pub fn end(&self, scope: &mut HandleScope) -> Point {
        Point::of(scope.vm, self.position(u32::MAX))
    }

    fn position(&self, offset: u32) -> Position {
        Position { source: self.0.root.source.clone(), offset }
    }

    fn offset(&self, vm: &mut Vm, point: Point) -> u32 {
        let source = self.0.root.source.clone();
        Position::at(vm, source, point.line.saturating_add(1), point.column.saturating_add(1)).offset
    }

    /// From `start` up to `end`, or else to the end of the script.
    pub fn break_locations(
        &self,
        scope: &mut HandleScope,
        start: Point,
        end: Option<Point>,
    ) -> Result<Vec<BreakLocation>> {
        scope.attempt(|vm| {
            let range = self.offset(vm, start)..end.map_or(u32::MAX, |end| self.offset(vm, end));
            let stops = self.0.stops(vm, range, false)?.into_iter().map(|(offset, kind)| BreakLocation {
                point: Point::of(vm, self.position(offset)),
                is_return: kind == StopKind::Return,
                is_debugger_statement: kind == StopKind::Debugger,
            });
            Ok(stops.collect())
        })
    }

    fn switch(&self, vm: &mut Vm, point: Point, is_set: bool) -> Completion<Option<Point>> {
        let (start, is_own) = (self.offset(vm, point), debugger::script_of(vm, &self.0.root.source).is_some());
        let Some(&(offset, _)) = self.0.stops(vm, start..u32::MAX, true)?.first().filter(|_| is_own) else {
            return Ok(None);
        };
        debugger::set_breakpoint(vm, &self.0, offset, is_set);
        Ok(Some(Point::of(vm, self.position(offset))))
    }

    /// Sets one at the first location at or after `point`, and says where that is. A location has one or none: they are not counted.
    pub fn set_breakpoint(&self, scope: &mut HandleScope, point: Point) -> Result<Option<Point>> {
        scope.attempt(|vm| self.switch(vm, point, true))
    }

    pub fn remove_breakpoint(&self, scope: &mut HandleScope, point: Point) -> Result<()> {
        scope.attempt(|vm| self.switch(vm, point, false)).map(drop)
    }

    /// Nothing pauses in an ignored script, steps pass through it, and its `catch` clauses do not make a throw count as caught.
    pub fn ignore(&self, scope: &mut HandleScope, is_ignored: bool) {
        debugger::ignore(scope.vm, self.0.id, is_ignored);
    }
}
