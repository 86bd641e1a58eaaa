//! Methods that make a lazy iterator out of another.
//!
//! When a step ends the iteration or throws, the helper closes whichever sources are unfinished.

use smallblock_vm::convert::MAX_SAFE_INTEGER;
use smallblock_vm::{Call, Completion, Value, Vm, error};

use super::helper::{Helper, Operation};
use super::{open_flattenable, this_with};
use crate::receiver;

const OUTER: usize = 0;
const INNER: usize = 1;

fn adapt(vm: &mut Vm, call: Call, operation: Operation, validate: fn(&mut Vm, Value) -> Completion) -> Completion {
    let (source, argument) = this_with(vm, call, validate)?;
    Ok(Helper::create(vm, operation, argument, &[source.0.into(), Value::UNDEFINED]))
}

fn limit(vm: &mut Vm, value: Value) -> Completion {
    let limit = value.to_number(vm)?.trunc();
    if (0.0..=MAX_SAFE_INTEGER as f64).contains(&limit) || limit == f64::INFINITY {
        return Ok(limit.into());
    }
    let message = format!("{} must be positive", error::describe_bare(vm, value));
    Err(error::range_error(vm, &message))
}

/// Counts one more value, and says whether it is within the limit.
fn is_within_limit(vm: &mut Vm, helper: Helper) -> bool {
    Some(helper.next_index(vm)) < helper.argument().as_number()
}

fn call_back(vm: &mut Vm, helper: Helper, value: Value) -> Completion {
    let index = helper.next_index(vm);
    helper.argument().call(vm, Value::UNDEFINED, &[value, index.into()])
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.map>
pub fn map(vm: &mut Vm, call: Call) -> Completion {
    adapt(vm, call, Operation::Map, receiver::callable)
}

pub fn step_map(vm: &mut Vm, helper: Helper) -> Completion<Option<Value>> {
    helper.pull(vm, OUTER)?.map(|value| call_back(vm, helper, value)).transpose()
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.filter>
pub fn filter(vm: &mut Vm, call: Call) -> Completion {
    adapt(vm, call, Operation::Filter, receiver::callable)
}

pub fn step_filter(vm: &mut Vm, helper: Helper) -> Completion<Option<Value>> {
    while let Some(value) = helper.pull(vm, OUTER)? {
        if call_back(vm, helper, value)?.to_boolean() {
            return Ok(Some(value));
        }
    }
    Ok(None)
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.take>
pub fn take(vm: &mut Vm, call: Call) -> Completion {
    adapt(vm, call, Operation::Take, limit)
}

pub fn step_take(vm: &mut Vm, helper: Helper) -> Completion<Option<Value>> {
    if is_within_limit(vm, helper) { helper.pull(vm, OUTER) } else { Ok(None) }
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.drop>
pub fn drop(vm: &mut Vm, call: Call) -> Completion {
    adapt(vm, call, Operation::Drop, limit)
}

pub fn step_drop(vm: &mut Vm, helper: Helper) -> Completion<Option<Value>> {
    while let Some(source) = helper.source(OUTER).filter(|_| is_within_limit(vm, helper)) {
        vm.poll()?;
        if !source.skip(vm)? {
            return Ok(None);
        }
    }
    helper.pull(vm, OUTER)
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.flatmap>
pub fn flat_map(vm: &mut Vm, call: Call) -> Completion {
    adapt(vm, call, Operation::FlatMap, receiver::callable)
}

pub fn step_flat_map(vm: &mut Vm, helper: Helper) -> Completion<Option<Value>> {
    loop {
        if let Some(value) = helper.pull(vm, INNER)? {
            return Ok(Some(value));
        }
        let Some(mapped) = step_map(vm, helper)? else { return Ok(None) };
        let inner = open_flattenable(vm, mapped, false)?;
        helper.set_source(vm, INNER, inner);
    }
}
