//! Arguments that are an index, an offset or a length.

use smallblock_vm::convert::MAX_SAFE_INTEGER;
use smallblock_vm::{Completion, Throw, Value, Vm, error};

/// <https://tc39.es/ecma262/#sec-toindex>. Any `{}` in the message stands for the number.
#[inline]
pub fn to_index(vm: &mut Vm, value: Value, message: &str) -> Completion<usize> {
    let index = value.to_integer(vm)?;
    if (0.0..=MAX_SAFE_INTEGER as f64).contains(&index) {
        Ok(index as usize)
    } else {
        Err(out_of_range(vm, message, index))
    }
}

#[cold]
pub fn out_of_range(vm: &mut Vm, message: &str, number: f64) -> Throw {
    let message = message.replace("{}", &error::describe(vm, number.into()));
    error::range_error(vm, &message)
}

/// An end of a range. It counts from the end when negative, and is clamped to `0..=length`; `default` for `undefined`.
#[inline(always)]
pub fn relative_index(vm: &mut Vm, value: Value, length: usize, default: usize) -> Completion<usize> {
    value.to_relative_index(vm, length as u64, default as u64).map(|index| index as usize)
}

/// The element that `at` and `with` mean, if it is in range.
#[inline]
pub fn element_index(vm: &mut Vm, index: Value, length: u64) -> Completion<Option<u64>> {
    let index = index.to_integer(vm)? as i64;
    Ok(if index < 0 { length.checked_sub(index.unsigned_abs()) } else { Some(index as u64).filter(|&it| it < length) })
}
