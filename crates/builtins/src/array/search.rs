//! Methods that look for one element.

use std::ops::Range;

use smallblock_vm::bigint::BigInt;
use smallblock_vm::{Array, Call, Completion, JsString, Kind, Value, Vm, operators};
use wide::u32x4;

use super::like::ArrayLike;
use crate::index::element_index;

/// <https://tc39.es/ecma262/#sec-array.prototype.at>
pub fn at(vm: &mut Vm, call: Call, this: ArrayLike) -> Completion {
    element_index(vm, call.arg(0), this.length)?.map_or(Ok(Value::UNDEFINED), |index| this.get(vm, index))
}

/// Where the first or last of `values` is that has the bits of `one` or of `other`.
#[inline(always)]
fn position<const BACKWARD: bool>(values: &[Value], one: Value, other: Value) -> Option<usize> {
    const BLOCK: usize = 8;
    let matches = |&value: &Value| (value == one) | (value == other);
    if BACKWARD {
        return values.iter().rposition(matches);
    }
    // Not every processor compares 64-bit lanes, so blocks are sifted by the half that tells most: the high one of a
    // double, and the low one of anything else.
    let is_double = |value: Value| value.is_number() && value.as_int().is_none();
    let high = if is_double(other) { (other.bits() >> 32) as u32 } else { other.bits() as u32 };
    let low = if is_double(one) { high } else { one.bits() as u32 };
    let halves = u32x4::from_array([low, high, low, high]);
    let (blocks, rest) = values.as_chunks::<BLOCK>();
    for (index, block) in blocks.iter().enumerate() {
        let equal = |pair: usize| {
            let (first, second) = (block[2 * pair].bits(), block[2 * pair + 1].bits());
            wide::bytemuck::cast::<_, u32x4>([first, second]).simd_eq(halves)
        };
        if (equal(0) | equal(1) | equal(2) | equal(3)).any()
            && let Some(offset) = block.iter().position(matches)
        {
            return Some(index * BLOCK + offset);
        }
    }
    rest.iter().position(matches).map(|offset| blocks.len() * BLOCK + offset)
}

/// The elements, unless `wanted` is so long that a search for it must poll.
#[inline(always)]
fn scannable(vm: &mut Vm, this: ArrayLike, wanted: Value) -> Option<Array> {
    const LONGEST: usize = 256;
    let length = wanted.as_string().map(JsString::len).or_else(|| Some(wanted.cast::<BigInt>()?.digits().len()));
    this.readable(vm).filter(|_| length.is_none_or(|length| length <= LONGEST))
}

/// The first or last stored element in `range` that is strictly equal to `wanted`.
#[inline(always)]
fn scan<const BACKWARD: bool>(vm: &mut Vm, elements: Array, mut range: Range<usize>, wanted: Value) -> Option<usize> {
    if matches!(wanted.kind(), Some(Kind::String | Kind::BigInt)) {
        let matches = |&index: &usize| {
            elements.element(index).is_some_and(|element| match wanted.as_string().zip(element.as_string()) {
                Some((wanted, element)) => wanted.equals(vm, element),
                None => element.kind() == Some(Kind::BigInt) && operators::strict_equals(vm, wanted, element),
            })
        };
        return if BACKWARD { range.rfind(matches) } else { range.find(matches) };
    }
    let values = &elements.dense(vm)[range.clone()];
    let is_zero = |value: &Value| value.as_number() == Some(0.0);
    let offset = match wanted.as_number() {
        Some(number) if number.is_nan() => None,
        Some(0.0) if BACKWARD => values.iter().rposition(is_zero),
        Some(0.0) => values.iter().position(is_zero),
        // Any other number has at most these two forms.
        Some(number) => {
            position::<BACKWARD>(values, wanted.as_exact_int().map_or(wanted, Value::int), Value::double(number))
        }
        None => position::<BACKWARD>(values, wanted, wanted),
    };
    offset.map(|offset| range.start + offset)
}

#[inline(always)]
fn search<const BACKWARD: bool>(vm: &mut Vm, this: ArrayLike, mut range: Range<u64>, wanted: Value) -> Completion {
    if let Some(elements) = scannable(vm, this, wanted) {
        let found = scan::<BACKWARD>(vm, elements, range.start as usize..range.end as usize, wanted);
        return Ok(found.map_or(Value::int(-1), Value::from));
    }
    while let Some(index) = if BACKWARD { range.next_back() } else { range.next() } {
        vm.poll()?;
        if this.find(vm, index)?.is_some_and(|element| operators::strict_equals(vm, wanted, element)) {
            return Ok(index.into());
        }
    }
    Ok(Value::int(-1))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.indexof>
pub fn index_of(vm: &mut Vm, call: Call, this: ArrayLike) -> Completion {
    if this.length == 0 {
        return Ok(Value::int(-1));
    }
    let start = call.arg(1).to_relative_index(vm, this.length, 0)?;
    search::<false>(vm, this, start..this.length, call.arg(0))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.lastindexof>
pub fn last_index_of(vm: &mut Vm, call: Call, this: ArrayLike) -> Completion {
    if this.length == 0 {
        return Ok(Value::int(-1));
    }
    let last = call.args().get(1).map_or(Ok(-1.0), |last| last.to_integer(vm))?;
    let end = if last < 0.0 { this.length as f64 + last + 1.0 } else { last + 1.0 };
    search::<true>(vm, this, 0..this.length.min(end as u64), call.arg(0))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.includes>
pub fn includes(vm: &mut Vm, call: Call, this: ArrayLike) -> Completion {
    if this.length == 0 {
        return Ok(Value::FALSE);
    }
    let (wanted, start) = (call.arg(0), call.arg(1).to_relative_index(vm, this.length, 0)?);
    if let Some(elements) = scannable(vm, this, wanted) {
        return Ok(contains(vm, elements, start as usize..this.length as usize, wanted).into());
    }
    for index in start..this.length {
        vm.poll()?;
        let element = this.get(vm, index)?;
        if operators::same_value_zero(vm, wanted, element) {
            return Ok(Value::TRUE);
        }
    }
    Ok(Value::FALSE)
}

/// The storage of an array that has all of its elements there, and where a search from `from` starts and ends.
#[inline(always)]
fn stored_range(vm: &mut Vm, this: Value, wanted: Value, from: Value) -> Option<(Array, Range<usize>)> {
    let this = ArrayLike::from(this.cast::<Array>().filter(|_| from.converts_quietly())?);
    Some((
        scannable(vm, this, wanted)?,
        from.to_relative_index(vm, this.length, 0).ok()? as usize..this.length as usize,
    ))
}

pub extern "C" fn index_of_quickly(vm: &mut Vm, this: Value, wanted: Value, from: Value) -> Option<Value> {
    let (elements, range) = stored_range(vm, this, wanted, from)?;
    Some(scan::<false>(vm, elements, range, wanted).map_or(Value::int(-1), Value::from))
}

pub extern "C" fn includes_quickly(vm: &mut Vm, this: Value, wanted: Value, from: Value) -> Option<Value> {
    let (elements, range) = stored_range(vm, this, wanted, from)?;
    Some(contains(vm, elements, range, wanted).into())
}

#[inline(always)]
fn contains(vm: &mut Vm, elements: Array, mut range: Range<usize>, wanted: Value) -> bool {
    if wanted.is_undefined() || wanted.as_number().is_some_and(f64::is_nan) {
        return range
            .any(|index| operators::same_value_zero(vm, wanted, elements.element(index).unwrap_or(Value::UNDEFINED)));
    }
    scan::<false>(vm, elements, range, wanted).is_some()
}
