//! The methods that visit each element in turn, with a callback or as text.

use smallblock_vm::typed_array::TypedArray;
use smallblock_vm::{Call, Completion, JsString, List, StringBuilder, Value, Vm, error, names};

use super::construction::create_species;
use super::{get, validated};
use crate::receiver;

pub const FORWARD: bool = false;
pub const BACKWARD: bool = true;

/// A call whose first argument is a callback.
#[derive(Clone, Copy)]
struct Visit {
    array: TypedArray,
    length: usize,
    callback: Value,
    this: Value,
}

impl Visit {
    fn new(vm: &mut Vm, call: Call) -> Completion<Self> {
        let (array, length) = validated(vm, call)?;
        Ok(Self { array, length, callback: receiver::callable(vm, call.arg(0))?, this: call.arg(1) })
    }

    fn indices(self, is_backward: bool) -> impl Iterator<Item = usize> {
        (0..self.length).map(move |step| if is_backward { self.length - 1 - step } else { step })
    }

    /// An element, and the callback's answer for it.
    #[inline]
    fn ask(self, vm: &mut Vm, index: usize) -> Completion<(Value, Value)> {
        let value = get(vm, self.array, index);
        Ok((value, self.callback.call(vm, self.this, &[value, index.into(), self.array.into()])?))
    }
}

/// The index and value of the first element whose answer has the truth that is `wanted`.
fn first(vm: &mut Vm, call: Call, is_backward: bool, wanted: Option<bool>) -> Completion<Option<(usize, Value)>> {
    let visit = Visit::new(vm, call)?;
    for index in visit.indices(is_backward) {
        let (value, answer) = visit.ask(vm, index)?;
        if wanted == Some(answer.to_boolean()) {
            return Ok(Some((index, value)));
        }
    }
    Ok(None)
}

pub fn for_each(vm: &mut Vm, call: Call) -> Completion {
    first(vm, call, FORWARD, None).map(|_| Value::UNDEFINED)
}

pub fn every(vm: &mut Vm, call: Call) -> Completion {
    Ok(first(vm, call, FORWARD, Some(false))?.is_none().into())
}

pub fn some(vm: &mut Vm, call: Call) -> Completion {
    Ok(first(vm, call, FORWARD, Some(true))?.is_some().into())
}

pub fn find<const IS_BACKWARD: bool>(vm: &mut Vm, call: Call) -> Completion {
    Ok(first(vm, call, IS_BACKWARD, Some(true))?.map_or(Value::UNDEFINED, |(_, value)| value))
}

pub fn find_index<const IS_BACKWARD: bool>(vm: &mut Vm, call: Call) -> Completion {
    Ok(first(vm, call, IS_BACKWARD, Some(true))?.map_or(Value::int(-1), |(index, _)| index.into()))
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.map>
pub fn map(vm: &mut Vm, call: Call) -> Completion {
    let visit = Visit::new(vm, call)?;
    let result = create_species(vm, call, visit.array, &[visit.length.into()])?;
    for index in 0..visit.length {
        let (_, mapped) = visit.ask(vm, index)?;
        result.store(vm, index, mapped)?;
    }
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.filter>
pub fn filter(vm: &mut Vm, call: Call) -> Completion {
    let (visit, mut kept) = (Visit::new(vm, call)?, List::new(vm));
    for index in 0..visit.length {
        let (value, answer) = visit.ask(vm, index)?;
        if answer.to_boolean() {
            kept.push(vm, value)?;
        }
    }
    let result = create_species(vm, call, visit.array, &[kept.len().into()])?;
    kept.iter().enumerate().try_for_each(|(index, &value)| result.store(vm, index, value))?;
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.reduce>
pub fn reduce<const IS_BACKWARD: bool>(vm: &mut Vm, call: Call) -> Completion {
    let visit = Visit::new(vm, call)?;
    let mut indices = visit.indices(IS_BACKWARD);
    let initial = call.args().get(1).copied().or_else(|| Some(get(vm, visit.array, indices.next()?)));
    let initial = initial.ok_or_else(|| error::type_error(vm, "Reduce of empty array with no initial value"))?;
    indices.try_fold(initial, |sum, index| {
        let value = get(vm, visit.array, index);
        visit.callback.call(vm, Value::UNDEFINED, &[sum, value, index.into(), visit.array.into()])
    })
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
