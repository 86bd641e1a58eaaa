//! Array iterators. <https://tc39.es/ecma262/#sec-array-iterator-objects>

pub use smallblock_vm::iterator::Yields;
use smallblock_vm::library::{Base, Builtin, Definition, Native, native_method, to_string_tag};
use smallblock_vm::table::{INDEX, SUBJECT, YIELDS};
use smallblock_vm::typed_array::TypedArray;
use smallblock_vm::{Call, Completion, Intrinsic, Kind, Object, Value, Vm, iterator};

use super::like;
use crate::array_buffer::detached;
use crate::receiver;

pub static VALUES: Definition = Definition {
    base: Base::Function(
        Native::new("values", 0, |vm, call| iterate(vm, call, Yields::Values)).known_as(Builtin::ArrayValues),
    ),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[],
};

pub static ITERATOR_PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::IteratorPrototype),
    properties: &[&[
        native_method(Native { step: Some(step), ..Native::new("next", 0, next) }).known_as(Builtin::ArrayIteratorNext),
        to_string_tag("Array Iterator"),
    ]],
};

/// <https://tc39.es/ecma262/#sec-createarrayiterator>
pub fn iterate(vm: &mut Vm, call: Call, yields: Yields) -> Completion {
    like::this_object(vm, call).map(|subject| new_iterator(vm, subject, yields))
}

pub extern "C" fn entries_quickly(vm: &mut Vm, this: Value, _: Value, _: Value) -> Option<Value> {
    Some(new_iterator(vm, this.as_object()?, Yields::Entries))
}

#[inline(always)]
fn new_iterator(vm: &mut Vm, subject: Object, yields: Yields) -> Value {
    let iterator = Object::instance(vm, Kind::ArrayIterator, Intrinsic::ArrayIteratorPrototype);
    iterator.set_field(vm, SUBJECT, subject.into());
    iterator.set_field(vm, INDEX, Value::int(0));
    iterator.set_field(vm, YIELDS, yields.to_field());
    iterator.into()
}

/// <https://tc39.es/ecma262/#sec-%arrayiteratorprototype%.next>
fn next(vm: &mut Vm, call: Call) -> Completion {
    step(vm, call.this()).map(|step| iterator::step_result(vm, step))
}

fn step(vm: &mut Vm, this: Value) -> Completion<Option<Value>> {
    let iterator = receiver::of_kind(vm, this, Kind::ArrayIterator, "Array Iterator.prototype.next")?;
    let Some(subject) = iterator.field(SUBJECT).as_object() else { return Ok(None) };
    let index = iterator.field(INDEX);
    let index = index.as_int().map_or_else(|| index.to_length(vm), |int| Ok(int as u64))?;
    let length = match subject.cast::<TypedArray>() {
        Some(view) => view.checked_length().ok_or_else(|| detached(vm, "Array Iterator.prototype.next"))? as u64,
        None => subject.array_like_length(vm)?,
    };
    if index >= length {
        iterator.set_field(vm, SUBJECT, Value::UNDEFINED);
        return Ok(None);
    }
    iterator.set_field(vm, INDEX, (index + 1).into());
    match Yields::from_field(iterator.field(YIELDS)) {
        Yields::Keys => Ok(Some(index.into())),
        yields => {
            let value = match subject.cast::<TypedArray>() {
                Some(view) => view.load(vm, index as usize).unwrap_or(Value::UNDEFINED),
                None => subject.get_index(vm, index)?,
            };
            Ok(Some(yields.select(vm, index.into(), value)))
        }
    }
}
