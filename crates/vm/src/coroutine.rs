//! Suspended functions: the saved registers of a generator, async function or module, and how to resume them.
//!
//! What yielding and awaiting mean is up to the drivers in `generator` and `promise`.

use smallblock_bytecode::opcode::Suspend;
use smallblock_bytecode::{Offset, Operation, Register, SuspendReason};

use crate::frame::{Activation, Frame};
use crate::function::Function;
use crate::record::Record;
use crate::{Completion, Value, Vm, interpreter};

/// A record: these fields, then the frame's registers from `this` on.
#[derive(Clone, Copy)]
pub struct Coroutine(pub Record);

const FUNCTION: usize = 0;
const OWNER: usize = 1;
/// The offset of the `Suspend` that it stopped at; `true` while it runs; `false` once it has finished.
const STATE: usize = 2;
const IS_RETURNING: usize = 3;
const FIRST_REGISTER: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Running,
    Suspended(SuspendReason),
    Finished,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resumption {
    Next,
    Throw,
    Return,
}

fn slot_of(register: Register) -> Option<usize> {
    register.index().checked_sub(Register::THIS.index()).map(|index| FIRST_REGISTER + index)
}

impl Coroutine {
    /// For a script function that is running.
    pub fn new(vm: &mut Vm, function: Function) -> Self {
        let length = FIRST_REGISTER + usize::from(function.data().code().register_count) - Register::THIS.index();
        // Stack traces show `this` even where the code has no more use for it.
        let this = vm.top_frame.get(Register::THIS);
        let record = Record::filled(vm, length, Value::UNDEFINED);
        record.edit(vm, |fields| {
            fields[FUNCTION].set(function.into());
            fields[STATE].set(Value::TRUE);
            fields[FIRST_REGISTER].set(this);
        });
        Self(record)
    }

    #[inline]
    pub fn from_value(value: Value) -> Self {
        Self(value.cast().expect("bytecode and drivers keep coroutines apart from other values"))
    }

    #[inline]
    pub fn function(self) -> Function {
        self.0.get(FUNCTION).cast().expect("set when the coroutine is made")
    }

    /// What the driver keeps here: a generator object, a promise or a module.
    #[inline]
    pub fn owner(self) -> Value {
        self.0.get(OWNER)
    }

    pub fn set_owner(self, vm: &mut Vm, owner: Value) {
        self.0.set(vm, OWNER, owner);
    }

    #[inline]
    fn stopped_at(self) -> Option<(Offset, Suspend)> {
        let offset = Offset(self.0.get(STATE).as_int()? as u32);
        Some((offset, interpreter::decode(self.function().data(), offset)))
    }

    #[inline]
    pub fn state(self) -> State {
        match self.stopped_at() {
            Some((_, suspend)) => State::Suspended(reason(suspend.reason)),
            None if self.0.get(STATE) == Value::TRUE => State::Running,
            None => State::Finished,
        }
    }

    /// Where a suspended coroutine stands.
    pub(crate) fn activation(self) -> Option<Activation> {
        let (function, this, offset) = (self.function(), self.0.get(FIRST_REGISTER), Some(self.stopped_at()?.0));
        Some(Activation { function, this, is_this_removed: false, offset, is_construct: false, arguments: None })
    }

    /// Ends a suspended coroutine without running it.
    pub fn finish(self, vm: &mut Vm) {
        self.0.edit(vm, |fields| {
            fields[STATE].set(Value::FALSE);
            fields[FIRST_REGISTER..].iter().for_each(|field| field.set(Value::UNDEFINED));
        });
    }

    pub(crate) fn is_returning(self) -> bool {
        self.0.get(IS_RETURNING) == Value::TRUE
    }

    /// Saves what is live at the `Suspend` at `offset`.
    #[inline]
    pub(crate) fn save(self, vm: &mut Vm, registers: Frame, offset: Offset) {
        let data = self.function().data();
        self.0.edit(vm, |fields| {
            for register in data.liveness().before(offset).iter() {
                slot_of(register).inspect(|&slot| fields[slot].set(registers.get(register)));
            }
            fields[STATE].set(Value::int(offset.0 as i32));
        });
    }

    /// Runs a suspended coroutine until it suspends again or finishes; `state` then says which. The result is what it
    /// yielded or returned. After an await it is whatever `generator::suspended` gave.
    pub fn resume(self, vm: &mut Vm, how: Resumption, value: Value) -> Completion {
        let Some((offset, suspend)) = self.stopped_at() else { return Ok(Value::UNDEFINED) };
        let (caller, data) = (vm.top_frame, self.function().data());
        vm.check_native_stack()?;
        if vm.is_past_limit(vm.stack_top()) {
            return Err(vm.limit_reached());
        }
        let frame = Frame::push(vm, self.function().into(), self.0.get(FIRST_REGISTER), &[], None);
        for register in data.liveness().before(offset).iter() {
            slot_of(register).inspect(|&slot| frame.set(register, self.0.get(slot)));
        }
        self.0.set(vm, STATE, Value::TRUE);
        self.0.set(vm, IS_RETURNING, (how == Resumption::Return).into());
        frame.set_site(offset.0);
        let result = if how == Resumption::Throw {
            let thrown = vm.throw(value);
            interpreter::resume_throwing(vm, frame, thrown)
        } else {
            frame.set(suspend.destination.0, value);
            interpreter::resume(vm, frame, Offset(offset.0 + Suspend::WORDS as u32))
        };
        vm.top_frame = caller;
        if self.0.get(STATE) == Value::TRUE {
            self.finish(vm);
        }
        result
    }
}

#[inline]
pub(crate) fn reason(operand: u16) -> SuspendReason {
    [SuspendReason::Start, SuspendReason::Yield, SuspendReason::YieldResult, SuspendReason::Await]
        [usize::from(operand) % 4]
}
