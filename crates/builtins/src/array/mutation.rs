//! Methods that change an array in place.

use smallblock_vm::convert::MAX_SAFE_INTEGER;
use smallblock_vm::{Array, Call, Completion, Value, Vm, error};

use super::copying;
use super::like::{self, ArrayLike};

/// The lengths at which it pays, and is possible, to keep spare room in front of an array.
const LONG_ARRAY: std::ops::Range<usize> = 32..Array::MAX_CAPACITY / 2;

/// <https://tc39.es/ecma262/#sec-array.prototype.push>
#[inline]
pub fn push(vm: &mut Vm, call: Call, this: ArrayLike) -> Completion {
    let count = call.args().len() as u64;
    if let Some(array) = this.as_dense(vm) {
        call.args().iter().try_for_each(|&value| array.push(vm, value))?;
    } else if this.length + count > MAX_SAFE_INTEGER {
        let length = this.length;
        let message = format!(
            "Pushing {count} elements on an array-like of length {length} is disallowed, as the total surpasses 2**53-1"
        );
        return Err(error::type_error(vm, &message));
    } else {
        replace(vm, this, this.length, 0, call.args())?;
    }
    Ok((this.length + count).into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.pop>
#[inline]
pub fn pop(vm: &mut Vm, _: Call, this: ArrayLike) -> Completion {
    let Some(last) = this.length.checked_sub(1) else {
        return like::set_length(vm, this.object, 0).map(|()| Value::UNDEFINED);
    };
    let value = this.get(vm, last)?;
    match this.as_dense(vm) {
        Some(array) => array.set_length(vm, last as u32),
        None => replace(vm, this, last, 1, &[])?,
    }
    Ok(value)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.shift>
pub fn shift(vm: &mut Vm, _: Call, this: ArrayLike) -> Completion {
    if this.length == 0 {
        return like::set_length(vm, this.object, 0).map(|()| Value::UNDEFINED);
    }
    let value = this.get(vm, 0)?;
    replace(vm, this, 0, 1, &[])?;
    Ok(value)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.unshift>
pub fn unshift(vm: &mut Vm, call: Call, this: ArrayLike) -> Completion {
    let length = like::check_safe_length(vm, this.length + call.args().len() as u64)?;
    replace(vm, this, 0, 0, call.args())?;
    Ok(length.into())
}

/// Where a splice starts, how many elements it removes, and the resulting length.
pub(super) fn splice_extent(vm: &mut Vm, call: Call, length: u64) -> Completion<(u64, u64, u64)> {
    let start = call.arg(0).to_relative_index(vm, length, 0)?;
    let removed = match call.args() {
        [] => 0,
        [_] => length - start,
        [_, count, ..] => (count.to_integer(vm)? as u64).min(length - start),
    };
    Ok((start, removed, like::check_safe_length(vm, length - removed + call.rest(2).len() as u64)?))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.splice>
pub fn splice(vm: &mut Vm, call: Call, this: ArrayLike) -> Completion {
    let (start, count, _) = splice_extent(vm, call, this.length)?;
    let removed = copying::extract(vm, this, start, count)?;
    replace(vm, this, start, count, call.rest(2))?;
    Ok(removed)
}

/// Puts `items` in place of `removed` elements at `start`, moves the rest, and sets the length.
fn replace(vm: &mut Vm, this: ArrayLike, start: u64, removed: u64, items: &[Value]) -> Completion<()> {
    if let Some(array) = this.as_dense(vm) {
        return replace_dense(vm, array, start as usize, removed as usize, items);
    }
    let (added, tail) = (items.len() as u64, this.length - start - removed);
    let length = start + added + tail;
    if added != removed {
        this.copy_within(vm, start + removed, start + added, tail, added > removed)?;
    }
    (length..this.length).rev().try_for_each(|index| this.put(vm, index, None))?;
    (start..).zip(items).try_for_each(|(index, &item)| this.put(vm, index, Some(item)))?;
    like::set_length(vm, this.object, length)
}

fn replace_dense(vm: &mut Vm, array: Array, start: usize, removed: usize, items: &[Value]) -> Completion<()> {
    let (old_length, added) = (array.length() as usize, items.len());
    let length = old_length - removed + added;
    let is_head_shorter = start < old_length - start - removed;
    if added < removed && is_head_shorter {
        array.edit(vm, Some(&[]), |values| values.copy_within(..start, removed - added));
        array.drop_front(removed - added);
    } else if added > removed && is_head_shorter && LONG_ARRAY.contains(&length) {
        let growth = added - removed;
        array.grow_front(vm, growth)?;
        array.edit(vm, Some(&[]), |values| values.copy_within(growth..growth + start, 0));
    } else if added != removed {
        if added > removed {
            array.reserve(vm, length)?;
            array.set_length(vm, length as u32);
        }
        array.edit(vm, Some(&[]), |values| values.copy_within(start + removed..old_length, start + added));
        array.set_length(vm, length as u32);
    }
    array.edit(vm, Some(items), |values| values[start..start + added].copy_from_slice(items));
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.reverse>
pub fn reverse(vm: &mut Vm, _: Call, this: ArrayLike) -> Completion {
    if let Some(array) = this.as_dense(vm) {
        array.edit(vm, Some(&[]), <[Value]>::reverse);
        return Ok(array.into());
    }
    for low in 0..this.length / 2 {
        let high = this.length - 1 - low;
        let (low_value, high_value) = (this.find(vm, low)?, this.find(vm, high)?);
        if low_value.or(high_value).is_some() {
            this.put(vm, low, high_value)?;
            this.put(vm, high, low_value)?;
        }
    }
    Ok(this.object.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.fill>
pub fn fill(vm: &mut Vm, call: Call, this: ArrayLike) -> Completion {
    let (value, start) = (call.arg(0), call.arg(1).to_relative_index(vm, this.length, 0)?);
    let end = call.arg(2).to_relative_index(vm, this.length, this.length)?.max(start);
    match this.as_dense(vm) {
        Some(array) => array.edit(vm, Some(&[value]), |values| values[start as usize..end as usize].fill(value)),
        None => (start..end).try_for_each(|index| this.put(vm, index, Some(value)))?,
    }
    Ok(this.object.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.copywithin>
pub fn copy_within(vm: &mut Vm, call: Call, this: ArrayLike) -> Completion {
    let to = call.arg(0).to_relative_index(vm, this.length, 0)?;
    let from = call.arg(1).to_relative_index(vm, this.length, 0)?;
    let end = call.arg(2).to_relative_index(vm, this.length, this.length)?;
    let count = end.saturating_sub(from).min(this.length - to);
    match this.as_dense(vm) {
        Some(array) => {
            array.edit(vm, Some(&[]), |values| values.copy_within(from as usize..(from + count) as usize, to as usize));
        }
        None => this.copy_within(vm, from, to, count, from < to && to < from + count)?,
    }
    Ok(this.object.into())
}
