//! Handlers for registers, environments, arguments, and the ways of leaving a function.

#![expect(unsafe_code)]

use smallblock_bytecode::Offset;
use smallblock_bytecode::debug::StopKind;
use smallblock_bytecode::opcode::{Suspend, VariableLoad};

use super::handlers::{Context, handlers};
use crate::cell::Kind;
use crate::coroutine::Coroutine;
use crate::feedback::Types;
use crate::key::PropertyKey;
use crate::object::PropertyCell;
use crate::record::{Environment, Record};
use crate::string::names;
use crate::{Completion, Throw, Value, Vm, debugger, error, generator};

handlers! {
    Move(it, _, at) => Ok(at.read(it.0.operand));
    LoadConstant(it, _, at) => Ok(at.vector.constant(it.constant));
    Clear(it, _, at) => {
        it.registers.0.iter().for_each(|register| at.registers.set(register, Value::UNDEFINED));
        Ok(Value::UNDEFINED)
    };

    LoadEnvironment(_, vm, _) => Ok(vm.top_frame.callee().environment());
    NewEnvironment(it, vm, at) => Ok(Environment::create(vm, at.read(it.parent), it.size as usize, it.holes as usize).into());
    CopyEnvironment(it, vm, at) => {
        let old = environment(at.read(it.environment), 0);
        Ok(Record::from_fn(vm, Kind::Environment, old.length(), |index| old.get(index)).into())
    };
    GetVariable(it, _, at) => Ok(get_variable(at, it.0));
    GetSettledVariable(it, _, at) => Ok(get_variable(at, it.0));
    SetVariable(it, vm, at) => {
        environment(at.read(it.environment), it.depth).set(vm, Environment::FIRST_SLOT + it.slot as usize, at.read(it.value));
        Ok(Value::UNDEFINED)
    };
    GetCell(it, _, at) => Ok(at.read(it.0.operand).cast().map_or(Value::HOLE, PropertyCell::value));
    SetCell(it, vm, at) => {
        at.read(it.cell).cast::<PropertyCell>().inspect(|cell| cell.assign(vm, at.read(it.value)));
        Ok(Value::UNDEFINED)
    };
    CheckInitialized(it, vm, at) => at.read(it.value).present().ok_or_else(|| uninitialized(vm, at.name(it.name)));

    LoadNewTarget(_, vm, _) => Ok(vm.top_frame.new_target().map_or(Value::UNDEFINED, Value::from));
    ArgumentCount(_, vm, _) => Ok(vm.top_frame.argument_count().into());
    GetArgument(it, vm, at) => {
        let index = at.read(it.0.operand).as_exact_int();
        let argument = index.and_then(|index| vm.top_frame.kept_arguments().get(index as usize).copied());
        at.vector.record(it.0.feedback, if argument.is_some() { Types::INT } else { Types::OTHER });
        Ok(argument.unwrap_or(Value::HOLE))
    };

    Throw(it, vm, at) => {
        error::note_throw(vm, at.data, Offset(at.offset), at.read(it.value));
        Err(vm.throw(at.read(it.value)))
    };
    Catch(_, vm, _) => vm.catch(vm.pending_throw());
    Suspend(it, vm, at) => suspend(vm, at, it);
    Stop(it, vm, at) => {
        if vm.stops_anywhere() || at.vector.cached(it.feedback) == Some(Value::TRUE) {
            debugger::stop(vm, StopKind::of(it.kind), at.read(it.operand))?;
        }
        Ok(Value::UNDEFINED)
    };
}

#[inline(always)]
pub(crate) fn environment(mut environment: Value, depth: u16) -> Record {
    // SAFETY: the generator passes only environments here, and no depth beyond the outermost.
    let record = |value: Value| Record(unsafe { crate::cell::Gc::from_address(value.bits() as usize) });
    for _ in 0..depth {
        environment = record(environment).get(Environment::PARENT);
    }
    record(environment)
}

#[inline(always)]
fn get_variable(at: Context, it: VariableLoad) -> Value {
    environment(at.read(it.environment), it.depth).get(Environment::FIRST_SLOT + it.slot as usize)
}

#[cold]
pub(super) fn uninitialized(vm: &mut Vm, name: PropertyKey) -> Throw {
    if name == names::this() {
        let message = "Must call super constructor in derived class before accessing 'this' or returning from derived constructor";
        return error::reference_error(vm, message);
    }
    error::reference_error(vm, &format!("Cannot access '{name}' before initialization"))
}

#[inline(never)]
fn suspend(vm: &mut Vm, at: Context, it: Suspend) -> Completion {
    let coroutine = Coroutine::from_value(at.read(it.coroutine));
    let suspension = at.data.suspensions().at(Offset(at.offset));
    let result = generator::suspended(vm, coroutine, suspension.reason, at.read(it.value))?;
    coroutine.save(vm, at.registers, suspension);
    Ok(result)
}
