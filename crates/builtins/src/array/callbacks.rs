//! Methods that call a function for each element.

use smallblock_vm::{Call, Completion, Value, Vm, error};

use super::like::{self, ArrayLike};
use crate::receiver;

/// An element, and what the callback made of it.
#[derive(Clone, Copy)]
pub struct Visit {
    pub index: u64,
    pub element: Value,
    pub result: Value,
}

/// Calls the first argument for each of `indices` that is no hole, until `stops` accepts a visit.
#[inline(always)]
pub fn visit(
    vm: &mut Vm,
    call: Call,
    this: ArrayLike,
    indices: impl Iterator<Item = u64>,
    mut stops: impl FnMut(&mut Vm, Visit) -> Completion<bool>,
) -> Completion<Option<Visit>> {
    let (callback, receiver) = (receiver::callable(vm, call.arg(0))?, call.arg(1));
    for index in indices {
        let Some(element) = (if this.has_holes { this.find(vm, index)? } else { Some(this.get(vm, index)?) }) else {
            continue;
        };
        let result = callback.call_inline(vm, receiver, &[element, index.into(), this.object.into()])?;
        let visit = Visit { index, element, result };
        if stops(vm, visit)? {
            return Ok(Some(visit));
        }
    }
    Ok(None)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.foreach>
pub fn for_each(vm: &mut Vm, call: Call, this: ArrayLike) -> Completion {
    visit(vm, call, this, 0..this.length, |_, _| Ok(false)).map(|_| Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.every>
pub fn every(vm: &mut Vm, call: Call, this: ArrayLike) -> Completion {
    Ok(visit(vm, call, this, 0..this.length, |_, it| Ok(!it.result.to_boolean()))?.is_none().into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.some>
pub fn some(vm: &mut Vm, call: Call, this: ArrayLike) -> Completion {
    Ok(visit(vm, call, this, 0..this.length, |_, it| Ok(it.result.to_boolean()))?.is_some().into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.map>
pub fn map(vm: &mut Vm, call: Call, this: ArrayLike) -> Completion {
    receiver::callable(vm, call.arg(0))?;
    let mapped = like::species_create(vm, this.object, this.length)?;
    visit(vm, call, this, 0..this.length, |vm, it| {
        like::create_element(vm, mapped, it.index, it.result).map(|()| false)
    })?;
    Ok(mapped.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.filter>
pub fn filter(vm: &mut Vm, call: Call, this: ArrayLike) -> Completion {
    receiver::callable(vm, call.arg(0))?;
    let (kept, mut count) = (like::species_create(vm, this.object, 0)?, 0);
    visit(vm, call, this, 0..this.length, |vm, it| {
        if it.result.to_boolean() {
            like::create_element(vm, kept, count, it.element)?;
            count += 1;
        }
        Ok(false)
    })?;
    Ok(kept.into())
}

/// <https://tc39.es/ecma262/#sec-findviapredicate>
fn find_among(
    vm: &mut Vm,
    call: Call,
    this: ArrayLike,
    indices: impl Iterator<Item = u64>,
) -> Completion<Option<Visit>> {
    visit(vm, call, ArrayLike { has_holes: false, ..this }, indices, |_, it| Ok(it.result.to_boolean()))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.find>
pub fn find(vm: &mut Vm, call: Call, this: ArrayLike) -> Completion {
    Ok(find_among(vm, call, this, 0..this.length)?.map_or(Value::UNDEFINED, |it| it.element))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.findindex>
pub fn find_index(vm: &mut Vm, call: Call, this: ArrayLike) -> Completion {
    Ok(find_among(vm, call, this, 0..this.length)?.map_or(Value::int(-1), |it| it.index.into()))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.findlast>
pub fn find_last(vm: &mut Vm, call: Call, this: ArrayLike) -> Completion {
    Ok(find_among(vm, call, this, (0..this.length).rev())?.map_or(Value::UNDEFINED, |it| it.element))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.findlastindex>
pub fn find_last_index(vm: &mut Vm, call: Call, this: ArrayLike) -> Completion {
    Ok(find_among(vm, call, this, (0..this.length).rev())?.map_or(Value::int(-1), |it| it.index.into()))
}

fn fold(vm: &mut Vm, call: Call, this: ArrayLike, indices: impl Iterator<Item = u64>) -> Completion {
    let callback = receiver::callable(vm, call.arg(0))?;
    let mut total = call.args().get(1).copied();
    for index in indices {
        let Some(element) = this.find(vm, index)? else { continue };
        total = Some(match total {
            Some(total) => {
                callback.call_inline(vm, Value::UNDEFINED, &[total, element, index.into(), this.object.into()])?
            }
            None => element,
        });
    }
    total.ok_or_else(|| error::type_error(vm, "Reduce of empty array with no initial value"))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.reduce>
pub fn reduce(vm: &mut Vm, call: Call, this: ArrayLike) -> Completion {
    fold(vm, call, this, 0..this.length)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.reduceright>
pub fn reduce_right(vm: &mut Vm, call: Call, this: ArrayLike) -> Completion {
    fold(vm, call, this, (0..this.length).rev())
}
