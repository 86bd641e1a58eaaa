//! The interpreter: one loop that runs frames on the register stack. A call between interpreted functions does not
//! recurse natively.
//!
//! Control flow and calls are here. Every other instruction has a handler in a module for its family, and machine code
//! uses the same handlers as its slow paths.

mod arithmetic;
mod creation;
mod enumeration;
mod globals;
pub mod handlers;
mod properties;
mod runtime;
mod variables;

pub use creation::{new_arguments, new_rest};
pub use enumeration::ForIn;
use handlers::{Context, Execute, for_each_handler};
use smallblock_bytecode::{Offset, Opcode, Operation, Register, Window, opcode as op};
pub(crate) use variables::environment;

use crate::cell::{Gc, Kind};
use crate::frame::Frame;
use crate::function::{self, Function, FunctionData};
use crate::tiers::Tier;
use crate::{Completion, Throw, Value, Vm, error};

/// How a run of the interpreter ended.
#[repr(C)]
pub struct Outcome {
    /// The result or zero for a throw; or, with `code`, the frame.
    value: u64,
    /// If not zero, machine code that is to take over the frame that the run began with.
    code: usize,
}

impl Outcome {
    pub fn finished(result: Completion) -> Self {
        Self { value: result.map_or(0, Value::bits), code: 0 }
    }

    fn transfer(frame: Frame, code: usize) -> Self {
        Self { value: frame.0 as u64, code }
    }

    #[inline(always)]
    #[expect(unsafe_code)]
    fn complete(self, vm: &mut Vm) -> Completion {
        match (self.value, self.code) {
            (0, _) => Err(vm.pending_throw()),
            // SAFETY: `finished` stored a value's bits.
            (bits, 0) => Ok(unsafe { Value::from_bits(bits) }),
            (frame, code) => function::run_machine_code(vm, Frame(frame as *mut u64), code),
        }
    }
}

/// Runs a call whose header and arguments are in place. Machine code comes here for functions that have none.
pub extern "C" fn enter(vm: &mut Vm, frame: Frame) -> Outcome {
    vm.top_frame = frame.caller();
    match vm.check_native_stack().and_then(|()| prepare(vm, frame)) {
        Ok(Prepared::Interpret(frame)) => run(vm, frame, frame, Ok(Offset(0))),
        Ok(Prepared::Compiled(code)) => Outcome::transfer(frame, code),
        Err(thrown) => Outcome::finished(Err(thrown)),
    }
}

pub(crate) fn call(vm: &mut Vm, frame: Frame) -> Completion {
    enter(vm, frame).complete(vm)
}

/// Continues a coroutine's restored frame at an offset, or with a throw at its site.
pub(crate) fn resume(vm: &mut Vm, frame: Frame, start: Completion<Offset>) -> Completion {
    run(vm, frame, frame, start).complete(vm)
}

enum Prepared {
    /// The frame is ready, and current.
    Interpret(Frame),
    Compiled(usize),
}

#[inline(always)]
fn spend(vm: &mut Vm, data: Gc<FunctionData>, cost: i32) {
    if data.tier.get() == Tier::Interpreter {
        data.budget.set(data.budget.get() - cost);
        if data.budget.get() < 0 {
            data.budget.set(i32::MAX);
            vm.tiers.inspect(|tiers| (tiers.compile_baseline)(vm, data));
        }
    }
}

/// Machine code to continue in at `offset`, if the function has earned some.
#[inline(always)]
pub(crate) fn warm_up(vm: &mut Vm, data: Gc<FunctionData>, cost: i32, offset: Offset) -> Option<usize> {
    spend(vm, data, cost);
    (vm.tiers.filter(|_| data.tier.get() > Tier::Interpreter)?.resumption)(vm, data, offset)
}

/// Gets a call to a script function ready to run. Its caller is the current frame.
#[inline(always)]
fn prepare(vm: &mut Vm, frame: Frame) -> Completion<Prepared> {
    let data = frame.data();
    if vm.is_past_limit(frame.0) {
        return Err(vm.limit_reached());
    }
    if !data.is_linked() {
        frame.set_site(0);
        vm.top_frame = frame;
        let linked = FunctionData::link(vm, data);
        vm.top_frame = frame.caller();
        linked?;
    }
    spend(vm, data, FunctionData::CALL_COST);
    if data.tier.get() > Tier::Interpreter {
        return Ok(Prepared::Compiled(data.entry.get()));
    }
    data.calls.set(data.calls.get().wrapping_add(1));
    Ok(Prepared::Interpret(frame.adapt(data.parameter_count.get().into(), data.keeps_arguments.get())))
}

/// Checks the callee, and builds its frame in a window of the current one.
#[inline(always)]
fn begin_call(vm: &mut Vm, at: Context, call: op::Call, is_forwarding: bool) -> Completion<Frame> {
    let (callee, this) = (at.read(call.callee), at.read(call.this));
    let function = callee.cast::<Function>().ok_or_else(|| error::not_callable(vm, callee))?;
    at.vector.call(call.feedback).record(vm, function);
    fill_window(vm, at, call.window, is_forwarding, [callee, this], None)
}

#[inline(always)]
fn begin_construct(vm: &mut Vm, at: Context, call: op::Construct, is_forwarding: bool) -> Completion<Frame> {
    let (callee, new_target) = (at.read(call.callee), at.read(call.new_target));
    let function = callee.as_constructor().ok_or_else(|| error::not_constructor(vm, callee))?;
    at.vector.call(call.feedback).record(vm, function);
    let this = function::instance_for(vm, function, new_target.as_object().unwrap_or(*function))?;
    fill_window(vm, at, call.window, is_forwarding, [callee, this], Some(new_target))
}

#[inline(always)]
fn fill_window(
    vm: &mut Vm,
    at: Context,
    window: Window,
    is_forwarding: bool,
    [callee, this]: [Value; 2],
    new_target: Option<Value>,
) -> Completion<Frame> {
    let (frame, mut count) = (at.registers.at(window.base.index()), window.count.into());
    if is_forwarding {
        let arguments = vm.top_frame.kept_arguments();
        count = arguments.len();
        if vm.is_past_limit(frame.at(count).0) {
            return Err(vm.limit_reached());
        }
        arguments.iter().enumerate().for_each(|(index, &value)| frame.set_slot(Frame::PREFIX + index, value));
    }
    frame.begin(vm.top_frame, callee, this, count, new_target);
    Ok(frame)
}

/// The call instruction that `words` begin with, up to the point where its callee can run.
#[inline(always)]
fn begin_any_call(vm: &mut Vm, at: Context, opcode: Opcode, words: &[u16]) -> Completion<Frame> {
    // The forwarding forms have the operands of the plain ones.
    match opcode {
        Opcode::Call => begin_call(vm, at, op::Call::read(words), false),
        Opcode::CallForwarding => begin_call(vm, at, op::Call::read(words), true),
        _ => begin_construct(vm, at, op::Construct::read(words), opcode == Opcode::ConstructForwarding),
    }
}

/// Machine code's slow path for a call instruction: the frame to call, or `Frame::NONE` for a throw.
pub extern "C" fn begin_call_slowly(vm: &mut Vm, frame: Frame) -> Frame {
    vm.top_frame = frame;
    let at = Context::new(frame, frame.data(), frame.site());
    begin_any_call(vm, at, at.opcode(), at.words(op::Call::WORDS)).unwrap_or(Frame::NONE)
}

/// What `new` yields when its constructor returns `result`.
#[inline(always)]
fn returned(frame: Frame, result: Value) -> Value {
    if frame.is_construct() && !result.is_object() { frame.get(Register::THIS) } else { result }
}

/// Finishes the instruction at the frame's site, whose handler or callee has returned, and says where to go on.
pub fn complete(frame: Frame, result: Value) -> Offset {
    let data = frame.data();
    let (offset, code) = (Offset(frame.site()), data.code());
    let (instruction, next) = code.instruction_at(offset);
    instruction.destination().inspect(|&destination| frame.set(destination, result));
    code.test_at(offset).filter(|test| (result == Value::TRUE) == (test.when != 0)).map_or(next, |test| test.target)
}

/// Where a `Switch` goes for its operand.
pub fn switch_target(data: &FunctionData, switch: op::Switch, operand: Value) -> Offset {
    let table = &data.code().jump_tables[switch.table as usize];
    let index = operand
        .as_number()
        .map(|number| number - f64::from(table.low))
        .filter(|index| index.fract() == 0.0 && *index >= 0.0);
    index.and_then(|index| table.targets.get(index as usize).copied()).unwrap_or(switch.target)
}

/// Where the frame catches a throw from its current site. The frames that it called are gone.
pub fn handler_in(vm: &mut Vm, frame: Frame) -> Option<Offset> {
    if frame.data().code().debug.is_some() {
        crate::debugger::unwinding(vm, frame);
    }
    frame.data().code().handler_for(Offset(frame.site())).filter(|_| !vm.is_terminating())
}

/// Runs from an offset in `frame`, or from a throw at its site, until `entry` returns. `entry` is `frame` or one of the
/// interpreter frames that called it.
pub fn run(vm: &mut Vm, mut frame: Frame, entry: Frame, mut start: Completion<Offset>) -> Outcome {
    loop {
        let offset = match start {
            Ok(offset) => offset,
            Err(thrown) => loop {
                match handler_in(vm, frame) {
                    Some(handler) => break handler,
                    None if frame == entry => return Outcome::finished(Err(thrown)),
                    None => frame = frame.caller(),
                }
            },
        };
        smallblock_platform::stack::scrub();
        match dispatch(vm, frame, entry, offset) {
            Stop::Ended(outcome) => return outcome,
            Stop::Threw(throwing_frame) => (frame, start) = (throwing_frame, Err(vm.pending_throw())),
            Stop::Compiled(callee, code) => {
                frame = callee.caller();
                start = function::run_machine_code(vm, callee, code).map(|result| {
                    let mut at = Context::new(frame, frame.data(), frame.site());
                    at.complete_call(returned(callee, result));
                    Offset(at.offset)
                });
            }
        }
    }
}

enum Stop {
    Ended(Outcome),
    Threw(Frame),
    /// Machine code is to run a frame that an interpreted one has called. That may take long, and meanwhile the
    /// collector should not find stale values in the native frame of `dispatch`.
    Compiled(Frame, usize),
}

#[inline(never)]
fn dispatch(vm: &mut Vm, frame: Frame, entry: Frame, offset: Offset) -> Stop {
    let mut at = Context::new(frame, frame.data(), offset.0);
    vm.top_frame = frame;

    macro_rules! attempt {
        ($completion:expr) => {
            match $completion {
                Ok(value) => value,
                Err(Throw(())) => return Stop::Threw(at.registers),
            }
        };
    }
    // Leaves the current frame with a completion, and continues after the instruction that called it.
    macro_rules! leave {
        ($completion:expr) => {{
            let (frame, completion) = (at.registers, $completion);
            if frame == entry {
                return Stop::Ended(Outcome::finished(completion));
            }
            let caller = frame.caller();
            at = Context::new(caller, caller.data(), caller.site());
            vm.top_frame = caller;
            at.complete_call(returned(frame, attempt!(completion)));
        }};
    }
    macro_rules! execute {
        ($name:ident) => {{
            at.registers.set_site(at.offset);
            attempt!(at.decode::<op::$name>().execute(vm, at))
        }};
    }
    macro_rules! call {
        ($opcode:expr) => {{
            at.registers.set_site(at.offset);
            let frame = attempt!(begin_any_call(vm, at, $opcode, at.words(op::Call::WORDS)));
            let result = if frame.callee().kind() != Kind::Function {
                function::call_native(vm, frame)
            } else {
                match attempt!(prepare(vm, frame)) {
                    Prepared::Compiled(code) => return Stop::Compiled(frame, code),
                    Prepared::Interpret(frame) => {
                        at = Context::new(frame, frame.data(), 0);
                        vm.top_frame = frame;
                        continue;
                    }
                }
            };
            vm.top_frame = at.registers;
            at.set_destination(returned(frame, attempt!(result)));
            at.skip::<op::Call>();
        }};
    }
    macro_rules! instructions {
        (values: $($value:ident)*; effects: $($effect:ident)*; tests: $($test:ident)*;) => {
            loop {
                match at.opcode() {
                    $(Opcode::$value => {
                        at.set_destination(execute!($value));
                        at.skip::<op::$value>();
                    })*
                    $(Opcode::$effect => {
                        execute!($effect);
                        at.skip::<op::$effect>();
                    })*
                    $(Opcode::$test => at.branch::<op::$test>(execute!($test) == Value::TRUE),)*
                    Opcode::Jump => at.offset = at.decode::<op::Jump>().target.0,
                    Opcode::Switch => {
                        let switch = at.decode::<op::Switch>();
                        at.offset = switch_target(&at.data, switch, at.read(switch.operand)).0;
                    }
                    Opcode::Call => call!(Opcode::Call),
                    Opcode::Construct | Opcode::CallForwarding | Opcode::ConstructForwarding => call!(at.opcode()),
                    Opcode::Return => leave!(Ok::<_, Throw>(at.read(at.decode::<op::Return>().value))),
                    Opcode::Suspend => leave!(Ok::<_, Throw>(execute!(Suspend))),
                    Opcode::Loop => {
                        attempt!(vm.poll());
                        match warm_up(vm, at.data, 1, Offset(at.offset)) {
                            None => at.skip::<op::Loop>(),
                            Some(code) if at.registers == entry => return Stop::Ended(Outcome::transfer(entry, code)),
                            Some(code) => return Stop::Compiled(at.registers, code),
                        }
                    }
                }
            }
        };
    }
    for_each_handler!(instructions)
}
