//! Iteration over a string's code points.

use smallblock_vm::library::{Base, Builtin, Definition, Native, native_method, to_string_tag};
use smallblock_vm::{Call, Completion, Intrinsic, Kind, Object, Value, Vm, iterator};

use super::this_string;
use crate::receiver;

const TEXT: usize = 0;
const POSITION: usize = 1;

pub static ITERATOR_PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::IteratorPrototype),
    properties: &[&[
        native_method(Native { step: Some(step), ..Native::new("next", 0, next) })
            .known_as(Builtin::SimpleNext(Kind::StringIterator)),
        to_string_tag("String Iterator"),
    ]],
};

/// <https://tc39.es/ecma262/#sec-string.prototype-%symbol.iterator%>
pub fn create(vm: &mut Vm, call: Call) -> Completion {
    let text = this_string(vm, call)?;
    let iterator = Object::instance(vm, Kind::StringIterator, Intrinsic::StringIteratorPrototype);
    iterator.set_field(vm, TEXT, text.into());
    iterator.set_field(vm, POSITION, Value::int(0));
    Ok(iterator.into())
}

fn step(vm: &mut Vm, this: Value) -> Completion<Option<Value>> {
    let iterator = receiver::of_kind(vm, this, Kind::StringIterator, "String Iterator.prototype.next")?;
    iterator::step_text(vm, iterator.field(TEXT), iterator.field(POSITION), |vm, end| {
        iterator.set_field(vm, POSITION, end)
    })
}

/// <https://tc39.es/ecma262/#sec-%stringiteratorprototype%.next>
fn next(vm: &mut Vm, call: Call) -> Completion {
    step(vm, call.this()).map(|value| iterator::step_result(vm, value))
}
