//! Pausing debuggable code.
//!
//! A `Stop` comes here if it is *armed*, which its feedback says, or if the VM stops anywhere. Optimized code leaves out the
//! stops that are not armed, and relies on a cell that is killed when more are armed or when a frame is looked into.

mod frames;
mod interrupt;
mod scripts;
mod stepping;

use std::sync::atomic::Ordering;

use foldhash::HashSet;
pub use frames::{CallFrame, call_frames};
pub use interrupt::Interrupter;
pub(crate) use scripts::add_script;
pub use scripts::{Script, ScriptId, ignore, prepare, script_of, scripts};
use smallblock_bytecode::debug::StopKind;
use smallblock_bytecode::{Instruction, Offset};
pub use stepping::Resume;
use stepping::Step;

use crate::cell::Gc;
use crate::error::source::Position;
use crate::frame::{self, Frame};
use crate::function::FunctionData;
use crate::gc::Tracer;
use crate::object::PropertyCell;
use crate::record::Payload;
use crate::{Completion, Value, Vm, promise};

/// The debugger. While one of these runs, scripts run without stopping.
pub trait Client {
    fn script(&mut self, vm: &mut Vm, script: &Script);
    fn paused(&mut self, vm: &mut Vm, pause: Pause) -> Resume;
    fn interrupted(&mut self, vm: &mut Vm);
}

#[derive(Clone, Copy)]
pub enum Reason {
    /// A step has ended, or a pause was asked for.
    Step,
    Breakpoint,
    DebuggerStatement,
    Exception {
        value: Value,
        is_caught: bool,
    },
}

#[derive(Clone, Copy)]
pub struct Pause {
    pub reason: Reason,
    /// What the function is about to return.
    pub result: Option<Value>,
}

/// Which throws pause a script.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Exceptions {
    #[default]
    None,
    /// Those for which some `catch` clause is waiting.
    Caught,
    Uncaught,
    All,
}

#[derive(Default)]
struct State {
    /// Taken out while it is being called.
    client: Option<Box<dyn Client>>,
    is_attached: bool,
    is_in_client: bool,
    scripts: scripts::Registry,
    /// By script and byte.
    breakpoints: HashSet<(ScriptId, u32)>,
    exceptions: Exceptions,
    /// The throw that is being unwound, once the client has had its chance.
    reported: Option<Value>,
    step: Option<Step>,
    /// Whether the next stop pauses.
    pauses_anywhere: bool,
    interrupts: interrupt::Interrupts,
    assumption: Option<PropertyCell>,
}

impl Payload for State {
    fn trace(&self, tracer: &mut Tracer) {
        self.reported.into_iter().chain(self.assumption.map(Value::from)).for_each(|value| tracer.visit(value));
        self.step.inspect(|step| step.trace(tracer));
    }
}

fn state(vm: &mut Vm) -> &mut State {
    vm.extension()
}

/// The client hears of the scripts that exist. `None` detaches, and forgets breakpoints and steps.
pub fn set_client(vm: &mut Vm, client: Option<Box<dyn Client>>) -> Completion<()> {
    let it = state(vm);
    (it.is_attached, it.client) = (client.is_some(), client);
    (it.exceptions, it.step, it.pauses_anywhere) = (Exceptions::None, None, false);
    it.breakpoints.clear();
    it.scripts.announce_again();
    arm_where(vm, |_| true);
    with_client(vm, |_, _| ());
    vm.poll()
}

/// `None` if there is no client, or it is being called. It first hears of any new scripts, and again afterwards.
fn with_client<R>(vm: &mut Vm, work: impl FnOnce(&mut dyn Client, &mut Vm) -> R) -> Option<R> {
    let it = state(vm);
    let mut client = it.client.take_if(|_| !it.is_in_client)?;
    it.is_in_client = true;
    update_limit(vm);
    let announce = |client: &mut dyn Client, vm: &mut Vm| {
        while let Some(script) = state(vm).scripts.next_unannounced() {
            client.script(vm, &script);
        }
    };
    announce(&mut *client, vm);
    let result = work(&mut *client, vm);
    if state(vm).is_attached && state(vm).client.is_none() {
        announce(&mut *client, vm);
    }
    let it = state(vm);
    it.is_in_client = false;
    it.client = it.client.take().or(it.is_attached.then_some(client));
    update_limit(vm);
    Some(result)
}

fn update_limit(vm: &mut Vm) {
    // An interrupt sets its flag before it lowers the limit, so this order cannot lose one.
    vm.stop_limit.store(usize::MAX, Ordering::SeqCst);
    let it = state(vm);
    if it.is_attached && !it.is_in_client && (it.pauses_anywhere || it.interrupts.is_pending()) {
        vm.stop_limit.store(0, Ordering::SeqCst);
    }
}

/// Pauses at the next statement that runs.
pub fn request_pause(vm: &mut Vm) {
    state(vm).pauses_anywhere = true;
    discard_optimized_code(vm);
    update_limit(vm);
}

pub fn set_exceptions(vm: &mut Vm, exceptions: Exceptions) {
    state(vm).exceptions = exceptions;
}

/// Sets or removes the breakpoint at the position of a stop.
pub fn set_breakpoint(vm: &mut Vm, script: &Script, position: u32, is_set: bool) {
    let (breakpoints, key) = (&mut state(vm).breakpoints, (script.id, position));
    if if is_set { breakpoints.insert(key) } else { breakpoints.remove(&key) } {
        arm_where(vm, |data| {
            let info = data.info.as_ref().filter(|info| script.has(info));
            info.is_some_and(|info| (info.span.start..=info.span.end).contains(&position))
        });
    }
}

/// What all optimized code relies on, in an isolate that is debuggable. Does not collect.
pub fn assumption(vm: &mut Vm) -> Option<PropertyCell> {
    vm.options.debuggable.then(|| state(vm).assumption).flatten()
}

fn discard_optimized_code(vm: &mut Vm) {
    let cell = PropertyCell::new(vm, Value::UNDEFINED);
    state(vm).assumption.replace(cell).inspect(|old| old.kill(vm));
}

fn arm_where(vm: &mut Vm, is_affected: impl Fn(&FunctionData) -> bool) {
    discard_optimized_code(vm);
    let is_debuggable = |data: &FunctionData| data.is_linked() && data.code().debug.is_some();
    let affected = Vec::from_iter(vm.collector.functions().filter(|data| is_debuggable(data) && is_affected(data)));
    affected.into_iter().for_each(|data| arm(vm, data));
}

/// Brings the stops of a linked function up to date. Does not collect.
pub(crate) fn arm(vm: &mut Vm, data: Gc<FunctionData>) {
    let Some(script) = data.info.as_ref().and_then(|info| script_of(vm, &info.source)) else { return };
    for (offset, instruction) in data.code().instructions() {
        let Instruction::Stop(stop) = instruction else { continue };
        let (it, kind) = (state(vm), StopKind::of(stop.kind));
        let is_armed = it.is_attached && kind == StopKind::Debugger
            || it.breakpoints.contains(&(script.id, position_of(data, offset)))
            || it.step.is_some_and(|step| step.watches(data, kind));
        data.vector.get().cache(vm, stop.feedback, is_armed.into());
    }
}

fn position_of(data: Gc<FunctionData>, offset: Offset) -> u32 {
    data.info.as_ref().map_or(0, |info| Position::of(info, offset).offset)
}

/// The script of a function that the client wants to stop in.
fn watched_script(vm: &mut Vm, data: Gc<FunctionData>) -> Option<Script> {
    script_of(vm, &data.info.as_ref()?.source).filter(|script| !script.is_ignored)
}

/// The top frame has reached a `Stop`.
#[cold]
pub(crate) fn stop(vm: &mut Vm, kind: StopKind, operand: Value) -> Completion<()> {
    if state(vm).client.is_none() || state(vm).is_in_client {
        update_limit(vm);
        return Ok(());
    }
    if state(vm).interrupts.take() {
        with_client(vm, |client, vm| client.interrupted(vm));
        vm.poll()?;
    }
    let (data, offset) = (vm.top_frame.data(), Offset(vm.top_frame.site()));
    let Some(script) = watched_script(vm, data) else { return Ok(()) };
    let ends_step = stepping::reach(vm, kind, operand);
    let reason = match kind {
        StopKind::Suspend | StopKind::Resume => return Ok(()),
        StopKind::Debugger => Reason::DebuggerStatement,
        _ if ends_step => Reason::Step,
        _ if state(vm).breakpoints.contains(&(script.id, position_of(data, offset))) => Reason::Breakpoint,
        _ => return Ok(()),
    };
    pause(vm, Pause { reason, result: (kind == StopKind::Return).then_some(operand) });
    vm.poll()
}

fn pause(vm: &mut Vm, pause: Pause) {
    let resume = with_client(vm, |client, vm| client.paused(vm, pause)).filter(|_| state(vm).is_attached);
    let is_leaving = pause.result.is_some() || matches!(pause.reason, Reason::Exception { .. });
    stepping::begin(vm, resume.unwrap_or(Resume::Continue), is_leaving);
}

/// Whether a `catch` clause of a watched script protects an instruction.
fn is_in_try(vm: &mut Vm, data: Gc<FunctionData>, offset: Offset) -> bool {
    let Some(debug) = watched_script(vm, data).and_then(|_| data.code().debug.as_ref()) else { return false };
    let mut around = data.code().handlers.iter().filter(|handler| (handler.start..handler.end).contains(&offset));
    around.any(|handler| debug.catch_clauses.contains(&handler.target))
}

/// The throw in flight has come to a debuggable frame, at its site.
#[cold]
pub(crate) fn unwinding(vm: &mut Vm, frame: Frame) {
    if state(vm).client.is_none() || state(vm).is_in_client {
        return;
    }
    vm.top_frame = frame;
    let (data, offset) = (frame.data(), Offset(frame.site()));
    let (Some(debug), Some(_)) = (&data.code().debug, watched_script(vm, data)) else { return };
    let Ok(value) = vm.catch(vm.pending_throw()) else { return };
    stepping::unwind(vm);
    let is_new = state(vm).reported.replace(value) != Some(value) || debug.throw_statements.contains(&offset);
    if is_new && state(vm).exceptions != Exceptions::None {
        // An async function's caller is taken to await it.
        let awaiting = promise::waiting_coroutines(vm).filter_map(|coroutine| coroutine.activation());
        let places = frame::activations(vm).chain(awaiting).filter_map(|it| Some((it.function.data(), it.offset?)));
        let is_caught = Vec::from_iter(places).into_iter().any(|(data, offset)| is_in_try(vm, data, offset));
        if state(vm).exceptions != if is_caught { Exceptions::Uncaught } else { Exceptions::Caught } {
            pause(vm, Pause { reason: Reason::Exception { value, is_caught }, result: None });
        }
    }
    if data.code().handler_for(offset).is_some_and(|handler| debug.catch_clauses.contains(&handler)) {
        state(vm).reported = None;
    }
    let _ = vm.throw(value);
}
