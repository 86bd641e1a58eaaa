//! The methods that look for an element. They compare bits, so they box nothing.

use std::ops::Range;

use smallblock_vm::bigint::BigInt;
use smallblock_vm::typed_array::TypedArray;
use smallblock_vm::{Call, Completion, Value, Vm, operators};

use super::{get, validated};
use crate::index::{element_index, relative_index};

/// The first or last element in `range` that is strictly equal to `wanted`.
fn search(vm: &mut Vm, array: TypedArray, wanted: Value, range: Range<usize>, is_backward: bool) -> Option<usize> {
    let element = array.element();
    let bits = match wanted.cast::<BigInt>() {
        Some(bigint) => bigint.to_u64_wrapping(),
        None => element.encode_number(wanted.as_number()?),
    };
    let stored = element.decode(vm, bits);
    if !operators::strict_equals(vm, stored, wanted) {
        return None;
    }
    // The two zeros of a float differ only in the top bit.
    let mask = element.mask() >> u32::from(element.is_float() && wanted.as_number() == Some(0.0));
    let bytes = array.bytes(vm);
    match element.size() {
        1 => scan(bytes.as_chunks().0, range, is_backward, |&it| u8::from_ne_bytes(it) == bits as u8),
        2 => {
            scan(bytes.as_chunks().0, range, is_backward, |&it| (u64::from(u16::from_ne_bytes(it)) ^ bits) & mask == 0)
        }
        4 => {
            scan(bytes.as_chunks().0, range, is_backward, |&it| (u64::from(u32::from_ne_bytes(it)) ^ bits) & mask == 0)
        }
        _ => scan(bytes.as_chunks().0, range, is_backward, |&it| (u64::from_ne_bytes(it) ^ bits) & mask == 0),
    }
}

fn scan<T>(elements: &[T], range: Range<usize>, is_backward: bool, matches: impl Fn(&T) -> bool) -> Option<usize> {
    let mut elements = elements.get(range.start..range.end.min(elements.len()))?.iter();
    let found = if is_backward { elements.rposition(matches) } else { elements.position(matches) };
    found.map(|index| range.start + index)
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.at>
pub fn at(vm: &mut Vm, call: Call) -> Completion {
    let (array, length) = validated(vm, call)?;
    Ok(element_index(vm, call.arg(0), length as u64)?.map_or(Value::UNDEFINED, |index| get(vm, array, index as usize)))
}

/// The array, and the part of it that a forward search covers.
fn forward_range(vm: &mut Vm, call: Call) -> Completion<(TypedArray, Range<usize>)> {
    let (array, length) = validated(vm, call)?;
    Ok((array, if length == 0 { 0 } else { relative_index(vm, call.arg(1), length, 0)? }..length))
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.includes>
pub fn includes(vm: &mut Vm, call: Call) -> Completion {
    let ((array, mut range), wanted) = (forward_range(vm, call)?, call.arg(0));
    let is_nan = |value: Value| value.as_number().is_some_and(f64::is_nan);
    let is_found = if wanted.is_undefined() {
        !range.is_empty() && array.length() < range.end
    } else if is_nan(wanted) {
        array.element().is_float() && range.any(|index| is_nan(get(vm, array, index)))
    } else {
        search(vm, array, wanted, range, false).is_some()
    };
    Ok(is_found.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.indexof>
pub fn index_of(vm: &mut Vm, call: Call) -> Completion {
    let (array, range) = forward_range(vm, call)?;
    Ok(search(vm, array, call.arg(0), range, false).map_or(Value::int(-1), Value::from))
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.lastindexof>
pub fn last_index_of(vm: &mut Vm, call: Call) -> Completion {
    let (array, length) = validated(vm, call)?;
    let last = if length > 0 && call.args().len() > 1 { call.arg(1).to_integer(vm)? } else { -1.0 };
    let end = if last < 0.0 { last + length as f64 + 1.0 } else { last + 1.0 };
    Ok(search(vm, array, call.arg(0), 0..length.min(end as usize), true).map_or(Value::int(-1), Value::from))
}
