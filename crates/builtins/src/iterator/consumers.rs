//! Methods that run an iterator for one result.

use smallblock_vm::iterator::IteratorRecord;
use smallblock_vm::{Call, Completion, Value, Vm, error};

use super::{this_object, this_with};
use crate::receiver;

/// The first value for which the callback's result `stops` the search, after which the iterator is closed.
fn search(vm: &mut Vm, call: Call, stops: fn(bool) -> bool) -> Completion<Option<Value>> {
    let ((source, callback), mut index) = (this_with(vm, call, receiver::callable)?, 0_u64);
    while let Some(value) = source.step(vm)? {
        let result = callback.call(vm, Value::UNDEFINED, &[value, index.into()]).map_err(|it| source.abort(vm, it))?;
        if stops(result.to_boolean()) {
            return source.close(vm).map(|()| Some(value));
        }
        index += 1;
    }
    Ok(None)
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.foreach>
pub fn for_each(vm: &mut Vm, call: Call) -> Completion {
    search(vm, call, |_| false).map(|_| Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.some>
pub fn some(vm: &mut Vm, call: Call) -> Completion {
    Ok(search(vm, call, |matches| matches)?.is_some().into())
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.every>
pub fn every(vm: &mut Vm, call: Call) -> Completion {
    Ok(search(vm, call, |matches| !matches)?.is_none().into())
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.find>
pub fn find(vm: &mut Vm, call: Call) -> Completion {
    Ok(search(vm, call, |matches| matches)?.unwrap_or(Value::UNDEFINED))
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.reduce>
pub fn reduce(vm: &mut Vm, call: Call) -> Completion {
    let (source, callback) = this_with(vm, call, receiver::callable)?;
    let (mut total, mut index) = (call.args().get(1).copied(), 0_u64);
    source.for_each(vm, |vm, value| {
        total =
            Some(total.map_or(Ok(value), |total| callback.call(vm, Value::UNDEFINED, &[total, value, index.into()]))?);
        index += 1;
        Ok(())
    })?;
    total.ok_or_else(|| error::type_error(vm, "Reduce of a done iterator with no initial value"))
}

/// <https://tc39.es/ecma262/#sec-iterator.prototype.toarray>
pub fn to_array(vm: &mut Vm, call: Call) -> Completion {
    let this = this_object(vm, call)?;
    Ok(IteratorRecord::direct(vm, this)?.collect(vm)?.into_array().into())
}
