//! `Reflect`. <https://tc39.es/ecma262/#sec-reflect-object>

use smallblock_vm::library::{Base, Definition, method, to_string_tag};
use smallblock_vm::{Call, Completion, Descriptor, Intrinsic, Object, PropertyKey, Value, Vm};

use crate::{function, object, receiver};

pub static REFLECT: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::ObjectPrototype),
    properties: &[&[
        method("defineProperty", 3, define_property),
        method("deleteProperty", 2, delete_property),
        method("apply", 3, apply),
        method("construct", 2, construct),
        method("get", 2, get),
        method("getOwnPropertyDescriptor", 2, get_own_property_descriptor),
        method("getPrototypeOf", 1, get_prototype_of),
        method("has", 2, has),
        method("isExtensible", 1, is_extensible),
        method("ownKeys", 1, own_keys),
        method("preventExtensions", 1, prevent_extensions),
        method("set", 3, set),
        method("setPrototypeOf", 2, set_prototype_of),
        to_string_tag("Reflect"),
    ]],
};

#[inline]
fn target(vm: &mut Vm, call: Call) -> Completion<Object> {
    receiver::first_object(vm, call, "Reflect")
}

#[inline(always)]
fn target_and_key(vm: &mut Vm, call: Call) -> Completion<(Object, PropertyKey)> {
    Ok((target(vm, call)?, call.arg(1).to_key(vm)?))
}

/// <https://tc39.es/ecma262/#sec-reflect.apply>
fn apply(vm: &mut Vm, call: Call) -> Completion {
    let callee = function::applicable(vm, call.arg(0))?;
    if let Some(array) = call.arg(2).cast() {
        return callee.apply(vm, call.arg(1), array);
    }
    function::with_spread(vm, call.arg(2), |vm, arguments| callee.call(vm, call.arg(1), arguments))
}

/// <https://tc39.es/ecma262/#sec-reflect.construct>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    let mut constructor = |value: Value| {
        value.as_constructor().ok_or_else(|| receiver::complaint(vm, "", value, " is not a constructor"))
    };
    let callee = constructor(call.arg(0))?;
    let new_target = call.args().get(2).map_or(Ok(callee), |&value| constructor(value))?;
    function::with_spread(vm, call.arg(1), |vm, arguments| {
        callee.value().construct(vm, arguments, Some(*new_target)).map(Value::from)
    })
}

/// <https://tc39.es/ecma262/#sec-reflect.defineproperty>
fn define_property(vm: &mut Vm, call: Call) -> Completion {
    let (target, key) = target_and_key(vm, call)?;
    let descriptor = Descriptor::from_value(vm, call.arg(2))?;
    target.define(vm, key, &descriptor).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-reflect.deleteproperty>
fn delete_property(vm: &mut Vm, call: Call) -> Completion {
    let (target, key) = target_and_key(vm, call)?;
    target.delete(vm, key).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-reflect.get>
fn get(vm: &mut Vm, call: Call) -> Completion {
    let (target, key) = target_and_key(vm, call)?;
    match call.args().get(2) {
        Some(&receiver) => target.get_with_receiver(vm, key, receiver),
        None => target.get(vm, key),
    }
}

/// <https://tc39.es/ecma262/#sec-reflect.getownpropertydescriptor>
fn get_own_property_descriptor(vm: &mut Vm, call: Call) -> Completion {
    let (target, key) = target_and_key(vm, call)?;
    object::describe_property(vm, target, key)
}

/// <https://tc39.es/ecma262/#sec-reflect.getprototypeof>
fn get_prototype_of(vm: &mut Vm, call: Call) -> Completion {
    Ok(target(vm, call)?.get_prototype(vm)?.map_or(Value::NULL, Value::from))
}

/// <https://tc39.es/ecma262/#sec-reflect.has>
fn has(vm: &mut Vm, call: Call) -> Completion {
    let (target, key) = target_and_key(vm, call)?;
    target.has(vm, key).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-reflect.isextensible>
fn is_extensible(vm: &mut Vm, call: Call) -> Completion {
    target(vm, call)?.is_extensible(vm).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-reflect.ownkeys>
fn own_keys(vm: &mut Vm, call: Call) -> Completion {
    let keys = target(vm, call)?.own_keys(vm)?;
    Ok(object::keys_to_array(vm, keys))
}

/// <https://tc39.es/ecma262/#sec-reflect.preventextensions>
fn prevent_extensions(vm: &mut Vm, call: Call) -> Completion {
    target(vm, call)?.prevent_extensions(vm).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-reflect.set>
fn set(vm: &mut Vm, call: Call) -> Completion {
    let (target, key) = target_and_key(vm, call)?;
    let receiver = call.args().get(3).copied().unwrap_or(target.into());
    target.set_with_receiver(vm, key, call.arg(2), receiver).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-reflect.setprototypeof>
fn set_prototype_of(vm: &mut Vm, call: Call) -> Completion {
    let (target, prototype) = (target(vm, call)?, object::as_prototype(vm, call.arg(1))?);
    target.set_prototype(vm, prototype).map(Value::from)
}
