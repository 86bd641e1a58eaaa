//! The methods that take characters or a stretch out of a string.

use smallblock_vm::{Call, Completion, JsString, Value, Vm, number};

use super::{this_string, to_position};
use crate::index::{element_index, relative_index};

/// `this` and the first argument as an index, which is out of range if it was negative.
#[inline(always)]
fn string_and_index(vm: &mut Vm, call: Call) -> Completion<(JsString, usize)> {
    let text = this_string(vm, call)?;
    let index = match call.arg(0).as_int() {
        Some(int) => int,
        None => call.arg(0).to_number(vm)? as i32,
    };
    Ok((text, index as u32 as usize))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.at>
#[inline]
pub fn at(vm: &mut Vm, text: JsString, index: Value, _: Value) -> Completion {
    let index = element_index(vm, index, text.len() as u64)?;
    Ok(index.and_then(|index| text.char_at(vm, index as usize)).map_or(Value::UNDEFINED, Value::from))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.charat>
pub fn char_at(vm: &mut Vm, call: Call) -> Completion {
    let (text, index) = string_and_index(vm, call)?;
    Ok(text.char_at(vm, index).unwrap_or_else(JsString::empty).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.charcodeat>
pub fn char_code_at(vm: &mut Vm, call: Call) -> Completion {
    let (text, index) = string_and_index(vm, call)?;
    Ok(text.unit_at(vm, index).map_or(Value::NAN, |unit| Value::int(unit.into())))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.codepointat>
pub fn code_point_at(vm: &mut Vm, call: Call) -> Completion {
    let (text, index) = string_and_index(vm, call)?;
    Ok(text.flat(vm)?.chars().code_point_at(index).map_or(Value::UNDEFINED, Value::from))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.slice>
#[inline]
pub fn slice(vm: &mut Vm, text: JsString, start: Value, end: Value) -> Completion {
    let start = relative_index(vm, start, text.len(), 0)?;
    let end = relative_index(vm, end, text.len(), text.len())?;
    Ok(text.flat(vm)?.string().substring(vm, start..end.max(start)).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.substring>
#[inline]
pub fn substring(vm: &mut Vm, text: JsString, start: Value, end: Value) -> Completion {
    let start = to_position(vm, start, text.len(), 0)?;
    let end = to_position(vm, end, text.len(), text.len())?;
    Ok(text.flat(vm)?.string().substring(vm, start.min(end)..start.max(end)).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.substr>
#[inline]
pub fn substr(vm: &mut Vm, text: JsString, start: Value, length: Value) -> Completion {
    let start = relative_index(vm, start, text.len(), 0)?;
    let length = to_position(vm, length, text.len() - start, text.len() - start)?;
    Ok(text.flat(vm)?.string().substring(vm, start..start + length).into())
}

/// <https://tc39.es/ecma262/#sec-trimstring>
#[inline]
pub fn trim<const START: bool, const END: bool>(vm: &mut Vm, text: JsString, _: Value, _: Value) -> Completion {
    let text = text.flat(vm)?;
    let chars = text.chars();
    let (mut start, mut end) = (0, chars.len());
    while START && chars.get(start).is_some_and(number::is_space) {
        start += 1;
    }
    while END && end > start && chars.get(end - 1).is_some_and(number::is_space) {
        end -= 1;
    }
    Ok(text.string().substring(vm, start..end).into())
}
