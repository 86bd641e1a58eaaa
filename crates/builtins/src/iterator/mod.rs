//! `Iterator`. <https://tc39.es/ecma262/#sec-iterator-objects>

mod adapters;
mod combining;
mod consumers;
mod helper;

pub use helper::PROTOTYPE as HELPER_PROTOTYPE;
use smallblock_vm::iterator::{self, IteratorRecord};
use smallblock_vm::library::{Base, Builtin, Definition, Native, accessor, method, prototype};
use smallblock_vm::{
    Call, Completion, Intrinsic, JsString, Kind, Object, PropertyKey, Value, Vm, error, function, names, operators,
    symbols,
};

use crate::receiver;

pub static CONSTRUCTOR: Definition = Definition {
    base: Base::Function(Native::constructor("Iterator", 0, construct)),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[&[
        prototype(Intrinsic::IteratorPrototype),
        method("from", 1, from),
        method("concat", 0, combining::concat),
        method("zip", 1, combining::zip),
        method("zipKeyed", 1, combining::zip_keyed),
    ]],
};

pub static PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::ObjectPrototype),
    properties: &[&[
        accessor(
            "constructor",
            |vm, _| Ok(vm.intrinsic(Intrinsic::Iterator).into()),
            |vm, call| shadow(vm, call, names::constructor()),
        ),
        method("reduce", 1, consumers::reduce),
        method("toArray", 0, consumers::to_array),
        method("forEach", 1, consumers::for_each),
        method("some", 1, consumers::some),
        method("every", 1, consumers::every),
        method("find", 1, consumers::find),
        method("map", 1, adapters::map),
        method("filter", 1, adapters::filter),
        method("take", 1, adapters::take),
        method("drop", 1, adapters::drop),
        method("flatMap", 1, adapters::flat_map),
        method("[Symbol.iterator]", 0, |_, call| Ok(call.this()))
            .keyed_by(symbols::iterator)
            .known_as(Builtin::Receiver),
        accessor(
            "[Symbol.toStringTag]",
            |vm, _| Ok(JsString::new(vm, "Iterator").into()),
            |vm, call| shadow(vm, call, symbols::to_string_tag()),
        )
        .keyed_by(symbols::to_string_tag),
        method("[Symbol.dispose]", 0, dispose).keyed_by(symbols::dispose),
    ]],
};

/// A wrapper's fields are an iterator and its `next`.
pub static WRAPPER_PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::IteratorPrototype),
    properties: &[&[method("return", 0, wrapper_return), method("next", 0, wrapper_next)]],
};

/// <https://tc39.es/ecma262/#sec-iterator>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    let new_target = receiver::new_target(vm, call, "Iterator")?;
    if new_target == *call.callee() {
        return Err(error::type_error(vm, "Abstract class Iterator not directly constructable"));
    }
    let shape = function::instance_shape_for(vm, Some(new_target), Kind::Object, Intrinsic::IteratorPrototype)?;
    Ok(Object::with_shape(vm, shape, &[]).into())
}

/// <https://tc39.es/ecma262/#sec-SetterThatIgnoresPrototypeProperties>
fn shadow(vm: &mut Vm, call: Call, key: PropertyKey) -> Completion {
    let this = this_object(vm, call)?;
    if this == vm.intrinsic(Intrinsic::IteratorPrototype) {
        return Err(error::type_error(
            vm,
            &format!("Cannot assign to read only property '{key}' of object '#<Iterator>'"),
        ));
    }
    match this.get_own(vm, key)? {
        Some(_) => this.set(vm, key, call.arg(0))?,
        None => this.create(vm, key, call.arg(0))?,
    }
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/proposal-explicit-resource-management/#sec-%iteratorprototype%-%symbol.dispose%>
fn dispose(vm: &mut Vm, call: Call) -> Completion {
    if let Some(method) = call.this().get_method(vm, names::return_())? {
        method.call(vm, call.this(), &[])?;
    }
    Ok(Value::UNDEFINED)
}

fn this_object(vm: &mut Vm, call: Call) -> Completion<Object> {
    let message = || format!("Iterator.prototype.{} called on non-object", receiver::method_name(call));
    call.this().as_object().ok_or_else(|| error::type_error(vm, &message()))
}

/// `this` as an iterator, and the first argument as `validate` converts it. If that throws, `this` is closed.
fn this_with<T>(
    vm: &mut Vm,
    call: Call,
    validate: impl FnOnce(&mut Vm, Value) -> Completion<T>,
) -> Completion<(IteratorRecord, T)> {
    let this = this_object(vm, call)?;
    match validate(vm, call.arg(0)) {
        Ok(argument) => Ok((IteratorRecord::direct(vm, this)?, argument)),
        Err(thrown) => {
            let error = vm.catch(thrown)?;
            let _superseded = iterator::close(vm, this.into());
            Err(vm.throw(error))
        }
    }
}

/// Opens an iterable object, or takes any other object for an iterator.
/// <https://tc39.es/ecma262/#sec-getiteratorflattenable>
fn open_flattenable(vm: &mut Vm, value: Value, accepts_strings: bool) -> Completion<IteratorRecord> {
    if !(value.is_object() || accepts_strings && value.is_string()) {
        return Err(receiver::complaint(vm, "", value, " is not an object"));
    }
    match (value.get_method(vm, symbols::iterator())?, value.as_object()) {
        (Some(method), _) => IteratorRecord::from_method(vm, value, method),
        (None, Some(iterator)) => IteratorRecord::direct(vm, iterator),
        (None, None) => Err(error::not_iterable(vm, value)),
    }
}

/// <https://tc39.es/ecma262/#sec-iterator.from>
fn from(vm: &mut Vm, call: Call) -> Completion {
    let (iterator, next) = open_flattenable(vm, call.arg(0), true)?.parts();
    let constructor = vm.intrinsic(Intrinsic::Iterator);
    if operators::ordinary_has_instance(vm, constructor.into(), iterator)? {
        return Ok(iterator);
    }
    let wrapper = Object::instance(vm, Kind::IteratorWrapper, Intrinsic::IteratorWrapperPrototype);
    wrapper.set_field(vm, 0, iterator);
    wrapper.set_field(vm, 1, next);
    Ok(wrapper.into())
}

/// <https://tc39.es/ecma262/#sec-%wrapforvaliditeratorprototype%.next>
fn wrapper_next(vm: &mut Vm, call: Call) -> Completion {
    let wrapper = receiver::of_kind(vm, call.this(), Kind::IteratorWrapper, "%WrapForValidIteratorPrototype%.next")?;
    wrapper.field(1).call(vm, wrapper.field(0), &[])
}

/// <https://tc39.es/ecma262/#sec-%wrapforvaliditeratorprototype%.return>
fn wrapper_return(vm: &mut Vm, call: Call) -> Completion {
    let wrapper = receiver::of_kind(vm, call.this(), Kind::IteratorWrapper, "%WrapForValidIteratorPrototype%.return")?;
    match wrapper.field(0).get_method(vm, names::return_())? {
        Some(method) => method.call(vm, wrapper.field(0), &[]),
        None => Ok(iterator::step_result(vm, None)),
    }
}
