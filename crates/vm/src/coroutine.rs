//! Suspended functions: the saved registers of a generator, async function or module, and how to resume them.
//!
//! What yielding and awaiting mean is up to the drivers in `generator` and `promise`.

use std::cell::Cell;

use smallblock_bytecode::{Instruction, Offset, Register, SuspendReason};

use crate::frame::{Activation, Frame};
use crate::function::{self, Function, FunctionData};
use crate::record::Record;
use crate::{Completion, Value, Vm, interpreter};

/// A record: these fields, then the registers that its `Suspension` lists.
#[derive(Clone, Copy)]
pub struct Coroutine(pub Record);

const FUNCTION: usize = 0;
pub const OWNER: usize = 1;
const THIS: usize = 2;
/// The `state` of the `Suspension` that it stopped at; `true` while it runs; `false` once it has finished.
pub const STATE: usize = 3;
pub const IS_RETURNING: usize = 4;
pub const FIRST_REGISTER: usize = 5;

/// A `Suspend` instruction.
pub struct Suspension {
    offset: Offset,
    next: Offset,
    destination: Register,
    pub reason: SuspendReason,
    /// Its index among the function's, and in the two lowest bits its reason.
    pub state: i32,
    /// What is needed to go on from there, or to catch a throw there.
    pub registers: Box<[Register]>,
    /// The machine code that goes on from there, or zero if that has to be looked up.
    entry: Cell<usize>,
}

#[inline(always)]
fn reason_in(bits: i32) -> SuspendReason {
    match bits & 3 {
        0 => SuspendReason::Start,
        1 => SuspendReason::Yield,
        2 => SuspendReason::YieldResult,
        _ => SuspendReason::Await,
    }
}

/// All those of a function, in order.
pub struct Suspensions {
    all: Box<[Suspension]>,
    most_registers: usize,
}

impl Suspensions {
    pub(crate) fn of(data: &FunctionData) -> Self {
        let mut indices = 0..;
        let describe = |(offset, instruction)| {
            let Instruction::Suspend(it) = instruction else { return None };
            let next = data.code().instruction_at(offset).1;
            let registers = data.saved_registers(offset, true).filter(|&it| it != Register::CALLEE).collect();
            let reason = reason_in(it.reason.into());
            let state = indices.next()? << 2 | reason as i32;
            Some(Suspension {
                offset,
                next,
                destination: it.destination.0,
                reason,
                state,
                registers,
                entry: Cell::new(0),
            })
        };
        let all: Box<[Suspension]> = data.code().instructions().filter_map(describe).collect();
        Self { most_registers: all.iter().map(|it| it.registers.len()).max().unwrap_or(0), all }
    }

    #[inline]
    pub fn at(&self, offset: Offset) -> &Suspension {
        &self.all[self.all.partition_point(|it| it.offset < offset)]
    }

    pub(crate) fn forget_entries(&self) {
        self.all.iter().for_each(|it| it.entry.set(0));
    }
}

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

impl Coroutine {
    /// For a script function that is running.
    #[inline]
    pub fn new(vm: &mut Vm, function: Function) -> Self {
        // Stack traces show `this` even where the code has no more use for it.
        let (this, data) = (vm.top_frame.get(Register::THIS), function.data());
        let record = Record::filled(vm, FIRST_REGISTER + data.suspensions().most_registers, Value::UNDEFINED);
        record.edit(vm, |fields| {
            fields[STATE].set(Value::TRUE);
            fields[FUNCTION].set(function.into());
            fields[THIS].set(this);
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

    #[inline(always)]
    fn stopped_at(self, data: &FunctionData) -> Option<&Suspension> {
        data.suspensions().all.get(self.0.get(STATE).as_int()? as usize >> 2)
    }

    #[inline(always)]
    pub fn state(self) -> State {
        match self.0.get(STATE).as_int() {
            Some(state) => State::Suspended(reason_in(state)),
            None if self.0.get(STATE) == Value::TRUE => State::Running,
            None => State::Finished,
        }
    }

    /// Where a suspended coroutine stands.
    pub(crate) fn activation(self) -> Option<Activation> {
        let (function, this) = (self.function(), self.0.get(THIS));
        let offset = Some(self.stopped_at(&function.data())?.offset);
        Some(Activation { function, this, is_this_removed: false, offset, is_construct: false, arguments: None })
    }

    /// Ends a suspended coroutine without running it.
    #[inline]
    pub fn finish(self, vm: &mut Vm) {
        self.0.edit(vm, |fields| {
            fields[THIS..].iter().for_each(|field| field.set(Value::UNDEFINED));
            fields[STATE].set(Value::FALSE);
        });
    }

    #[inline]
    pub(crate) fn is_returning(self) -> bool {
        self.0.get(IS_RETURNING) == Value::TRUE
    }

    #[inline]
    pub(crate) fn save(self, vm: &mut Vm, frame: Frame, suspension: &Suspension) {
        self.0.edit(vm, |fields| {
            fields[FIRST_REGISTER..]
                .iter()
                .zip(&suspension.registers)
                .for_each(|(field, &it)| field.set(frame.get(it)));
            fields[STATE].set(Value::int(suspension.state));
        });
    }

    /// Runs a suspended coroutine until it suspends again or finishes; `state` then says which. The result is what it
    /// yielded or returned. After an await it is whatever `generator::suspended` gave.
    #[inline(always)]
    pub fn resume(self, vm: &mut Vm, how: Resumption, value: Value) -> Completion {
        let (caller, function) = (vm.top_frame, self.function());
        let data = function.data();
        let Some(suspension) = self.stopped_at(&data) else { return Ok(Value::UNDEFINED) };
        vm.check_native_stack()?;
        if vm.is_past_limit(vm.stack_top()) {
            return Err(vm.limit_reached());
        }
        let frame = Frame::push(vm, function.into(), self.0.get(THIS), &[], None);
        self.0.edit_without_cells(|fields| {
            for (field, &register) in fields[FIRST_REGISTER..].iter().zip(&suspension.registers) {
                // Keeps this short loop from being unrolled.
                std::hint::black_box(());
                frame.set(register, field.get());
            }
            fields[STATE].set(Value::TRUE);
            fields[IS_RETURNING].set((how == Resumption::Return).into());
        });
        frame.set_site(suspension.offset.0);
        let result = if how == Resumption::Throw {
            let thrown = vm.throw(value);
            interpreter::resume(vm, frame, Err(thrown))
        } else {
            frame.set(suspension.destination, value);
            if suspension.entry.get() == 0 {
                vm.top_frame = frame;
                suspension
                    .entry
                    .set(interpreter::warm_up(vm, data, FunctionData::CALL_COST, suspension.next).unwrap_or(0));
            }
            match suspension.entry.get() {
                0 => interpreter::resume(vm, frame, Ok(suspension.next)),
                code => function::run_machine_code(vm, frame, code),
            }
        };
        vm.top_frame = caller;
        if self.0.get(STATE) == Value::TRUE {
            self.finish(vm);
        }
        result
    }
}
