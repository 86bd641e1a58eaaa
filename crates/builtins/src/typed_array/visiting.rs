//! The methods that visit each element in turn, with a callback or as text.

use smallblock_vm::library::ArrayLoop;
use smallblock_vm::typed_array::TypedArray;
use smallblock_vm::{Array, Call, Completion, JsString, StringBuilder, Value, Vm, names};

use super::construction::create_species;
use super::validated;
use crate::array::{ArrayLike, callbacks};
use crate::receiver;

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.foreach>, and its kin.
pub fn call_for_each(vm: &mut Vm, call: Call, method: ArrayLoop) -> Completion {
    let (array, length) = validated(vm, call)?;
    receiver::callable(vm, call.arg(0))?;
    let this = ArrayLike { object: **array, length: length as u64, has_holes: false };
    let target = match method {
        ArrayLoop::Map => Some(create_species(vm, call, array, &[length.into()])?.into()),
        ArrayLoop::Filter => Some(Array::new(vm).into()),
        _ => None,
    };
    let result = callbacks::run(vm, call, this, method, target)?;
    let Some(kept) = result.cast::<Array>().filter(|_| method == ArrayLoop::Filter) else { return Ok(result) };
    let result = create_species(vm, call, array, &[kept.length().into()])?;
    (0..kept.length() as usize)
        .try_for_each(|index| result.store(vm, index, kept.element(index).unwrap_or(Value::UNDEFINED)))?;
    Ok(result.into())
}

fn join_with(
    vm: &mut Vm,
    (array, length): (TypedArray, usize),
    separator: Option<Value>,
    convert: impl Fn(&mut Vm, Value) -> Completion,
) -> Completion {
    let separator: JsString = separator.map_or(Ok(names::character(b',')), |separator| separator.to_js_string(vm))?;
    let mut text = StringBuilder::default();
    for index in 0..length {
        vm.poll()?;
        if text.is_too_long() {
            break;
        }
        if index > 0 {
            text.push_string(vm, separator);
        }
        if let Some(value) = array.load(vm, index) {
            let piece = convert(vm, value)?.to_js_string(vm)?;
            text.push_string(vm, piece);
        }
    }
    text.finish(vm).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.join>
pub fn join(vm: &mut Vm, call: Call) -> Completion {
    let array = validated(vm, call)?;
    join_with(vm, array, call.arg(0).defined(), |_, value| Ok(value))
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.tolocalestring>
pub fn to_locale_string(vm: &mut Vm, call: Call) -> Completion {
    let array = validated(vm, call)?;
    join_with(vm, array, None, |vm, value| crate::array::join::localize(vm, call, value))
}
