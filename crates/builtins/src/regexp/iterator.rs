//! The iterator that `matchAll` returns.

use smallblock_vm::library::{Base, Definition, Native, native_method, to_string_tag};
use smallblock_vm::{Call, Completion, Intrinsic, JsString, Kind, Object, Value, Vm, iterator, names};

use super::RegExp;
use super::exec::invoke_exec;
use super::protocol::{Letters, pass_match};
use crate::receiver;

/// `undefined` once the iterator is done.
const MATCHER: usize = 0;
const SUBJECT: usize = 1;
const IS_GLOBAL: usize = 2;
const IS_UNICODE: usize = 3;

pub static ITERATOR_PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::IteratorPrototype),
    properties: &[&[
        native_method(Native { step: Some(step), ..Native::new("next", 0, next) }),
        to_string_tag("RegExp String Iterator"),
    ]],
};

/// <https://tc39.es/ecma262/#sec-regexp-prototype-%symbol.matchall%>
pub fn create(vm: &mut Vm, object: Object, subject: JsString) -> Completion {
    let (matcher, is_global, is_unicode) = match RegExp::untouched_with_species(vm, object.into()) {
        Some(it) => (RegExp::new(vm, &it.pattern()).object(), it.flags().global(), it.flags().either_unicode()),
        None => {
            let constructor = receiver::species_constructor(vm, object, Intrinsic::RegExp)?;
            let letters = Letters::of(vm, object)?;
            let matcher = constructor.value().construct(vm, &[object.into(), letters.0.into()], None)?;
            (matcher, letters.has(vm, b'g'), letters.is_unicode(vm))
        }
    };
    let last_index = object.get(vm, names::last_index())?.to_length(vm)?;
    matcher.set(vm, names::last_index(), last_index.into())?;
    let iterator = Object::instance(vm, Kind::RegExpStringIterator, Intrinsic::RegExpStringIteratorPrototype);
    iterator.set_field(vm, MATCHER, matcher.into());
    iterator.set_field(vm, SUBJECT, subject.into());
    iterator.set_field(vm, IS_GLOBAL, is_global.into());
    iterator.set_field(vm, IS_UNICODE, is_unicode.into());
    Ok(iterator.into())
}

fn step(vm: &mut Vm, this: Value) -> Completion<Option<Value>> {
    let iterator = receiver::of_kind(vm, this, Kind::RegExpStringIterator, "%RegExpStringIterator%.prototype.next")?;
    let Some((matcher, subject)) = iterator.field(MATCHER).as_object().zip(iterator.field(SUBJECT).as_string()) else {
        return Ok(None);
    };
    let result = invoke_exec(vm, matcher, subject)?;
    match result.filter(|_| iterator.field(IS_GLOBAL).to_boolean()) {
        Some(result) => _ = pass_match(vm, matcher, subject, result, iterator.field(IS_UNICODE).to_boolean())?,
        None => iterator.set_field(vm, MATCHER, Value::UNDEFINED),
    }
    Ok(result.map(Value::from))
}

/// <https://tc39.es/ecma262/#sec-%regexpstringiteratorprototype%.next>
fn next(vm: &mut Vm, call: Call) -> Completion {
    step(vm, call.this()).map(|value| iterator::step_result(vm, value))
}
