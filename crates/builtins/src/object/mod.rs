//! `Object` and its functions. <https://tc39.es/ecma262/#sec-object-objects>

mod prototype;

pub use prototype::{PROTOTYPE, to_string};
use smallblock_vm::library::{self, Base, Definition, Native, method};
use smallblock_vm::object::{Integrity, own};
use smallblock_vm::{
    Array, Call, Completion, Descriptor, Intrinsic, Kind, List, Object, PropertyKey, Throw, Value, Vm, error, function,
    operators,
};

use crate::{grouping, receiver};

pub static CONSTRUCTOR: Definition = Definition {
    base: Base::Function(Native::constructor("Object", 1, construct).with_quick(convert_quickly)),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[&[
        library::prototype(Intrinsic::ObjectPrototype),
        method("assign", 2, assign),
        method("getOwnPropertyDescriptor", 2, get_own_property_descriptor),
        method("getOwnPropertyDescriptors", 1, get_own_property_descriptors),
        method("getOwnPropertyNames", 1, |vm, call| own_keys(vm, call, false)),
        method("getOwnPropertySymbols", 1, |vm, call| own_keys(vm, call, true)),
        method("hasOwn", 2, has_own).with_quick(has_own_quickly),
        method("is", 2, is).with_quick(is_quickly),
        method("preventExtensions", 1, prevent_extensions),
        method("seal", 1, |vm, call| set_integrity(vm, call, Integrity::Sealed)),
        method("create", 2, create).with_quick(create_quickly),
        method("defineProperties", 2, define_properties),
        method("defineProperty", 3, define_property),
        method("freeze", 1, |vm, call| set_integrity(vm, call, Integrity::Frozen)),
        method("getPrototypeOf", 1, |vm, call| prototype_of(vm, call.arg(0))).with_quick(prototype_quickly),
        method("setPrototypeOf", 2, set_prototype_of),
        method("isExtensible", 1, is_extensible),
        method("isFrozen", 1, |vm, call| test_integrity(vm, call, Integrity::Frozen)),
        method("isSealed", 1, |vm, call| test_integrity(vm, call, Integrity::Sealed)),
        method("keys", 1, keys).with_quick(keys_quickly),
        method("entries", 1, entries),
        method("fromEntries", 1, from_entries),
        method("values", 1, values),
        method("groupBy", 2, group_by),
    ]],
};

/// <https://tc39.es/ecma262/#sec-object-value>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    let subclass = call.new_target().filter(|&target| target != *call.callee());
    if subclass.is_none() && !call.arg(0).is_nullish() {
        return call.arg(0).to_object(vm).map(Value::from);
    }
    let shape = function::instance_shape_for(vm, subclass, Kind::Object, Intrinsic::ObjectPrototype)?;
    Ok(Object::with_shape(vm, shape, &[]).into())
}

extern "C" fn convert_quickly(vm: &mut Vm, _: Value, value: Value, _: Value) -> Option<Value> {
    Some(if value.is_nullish() { Object::plain(vm) } else { value.to_object(vm).ok()? }.into())
}

/// <https://tc39.es/ecma262/#sec-object.assign>
fn assign(vm: &mut Vm, call: Call) -> Completion {
    let target = call.arg(0).to_object(vm)?;
    for source in call.rest(1).iter().filter(|source| !source.is_nullish()) {
        source.to_object(vm)?.for_each_enumerable(vm, |_| true, |vm, key, value| target.set(vm, key, value))?;
    }
    Ok(target.into())
}

pub fn as_prototype(vm: &mut Vm, value: Value) -> Completion<Option<Object>> {
    if value.is_object() || value.is_null() {
        return Ok(value.as_object());
    }
    Err(receiver::complaint(vm, "Object prototype may only be an Object or null: ", value, ""))
}

/// <https://tc39.es/ecma262/#sec-object.create>
fn create(vm: &mut Vm, call: Call) -> Completion {
    let prototype = as_prototype(vm, call.arg(0))?;
    let object = Object::new(vm, Kind::Object, prototype);
    call.arg(1).defined().map_or(Ok(object.into()), |descriptions| define_all(vm, object, descriptions))
}

extern "C" fn create_quickly(vm: &mut Vm, _: Value, prototype: Value, descriptions: Value) -> Option<Value> {
    // An object's first use as a prototype changes it.
    let is_usual = prototype.as_object().map_or(prototype.is_null(), Object::is_prototype);
    (is_usual && descriptions.is_undefined()).then(|| Object::new(vm, Kind::Object, prototype.as_object()).into())
}

/// <https://tc39.es/ecma262/#sec-object.defineproperties>
fn define_properties(vm: &mut Vm, call: Call) -> Completion {
    let object = receiver::first_object(vm, call, "Object")?;
    define_all(vm, object, call.arg(1))
}

fn define_all(vm: &mut Vm, object: Object, descriptions: Value) -> Completion {
    let (mut descriptors, mut roots) = (Vec::new(), List::new(vm));
    let collect = |vm: &mut Vm, key: PropertyKey, description| {
        let descriptor = Descriptor::from_value(vm, description)?;
        let parts = [Some(key.raw()), descriptor.value, descriptor.get, descriptor.set];
        parts.into_iter().flatten().try_for_each(|part| roots.push(vm, part))?;
        descriptors.push((key, descriptor));
        Ok(())
    };
    descriptions.to_object(vm)?.for_each_enumerable(vm, |_| true, collect)?;
    descriptors.iter().try_for_each(|(key, descriptor)| object.define_or_throw(vm, *key, descriptor))?;
    Ok(object.into())
}

/// <https://tc39.es/ecma262/#sec-object.defineproperty>
fn define_property(vm: &mut Vm, call: Call) -> Completion {
    let (object, key) = (receiver::first_object(vm, call, "Object")?, call.arg(1).to_key(vm)?);
    let descriptor = Descriptor::from_value(vm, call.arg(2))?;
    object.define_or_throw(vm, key, &descriptor)?;
    Ok(object.into())
}

pub fn describe_property(vm: &mut Vm, object: Object, key: PropertyKey) -> Completion {
    Ok(object.get_own(vm, key)?.map_or(Value::UNDEFINED, |property| property.to_object(vm).into()))
}

/// <https://tc39.es/ecma262/#sec-object.getownpropertydescriptor>
fn get_own_property_descriptor(vm: &mut Vm, call: Call) -> Completion {
    let (object, key) = (call.arg(0).to_object(vm)?, call.arg(1).to_key(vm)?);
    describe_property(vm, object, key)
}

/// <https://tc39.es/ecma262/#sec-object.getownpropertydescriptors>
fn get_own_property_descriptors(vm: &mut Vm, call: Call) -> Completion {
    let (object, result) = (call.arg(0).to_object(vm)?, Object::plain(vm));
    for key in object.own_keys(vm)?.keys() {
        if let Some(description) = describe_property(vm, object, key)?.defined() {
            result.create(vm, key, description)?;
        }
    }
    Ok(result.into())
}

/// The array of strings and symbols for a list of keys.
pub fn keys_to_array(vm: &mut Vm, mut keys: List) -> Value {
    for position in 0..keys.len() {
        let key = PropertyKey::from_raw(keys[position]);
        if key.as_index().is_some() {
            let name = key.to_value(vm);
            keys.set(vm, position, name);
        }
    }
    keys.into_array().into()
}

/// <https://tc39.es/ecma262/#sec-getownpropertykeys>
fn own_keys(vm: &mut Vm, call: Call, wants_symbols: bool) -> Completion {
    let (object, mut wanted) = (call.arg(0).to_object(vm)?, List::new(vm));
    if object.is_described_by_shape(vm) {
        for index in 0..vm.shapes[object.shape()].count {
            let (key, _) = vm.shapes[object.shape()].property(index);
            if key.as_symbol().is_some() == wants_symbols && !key.is_private() {
                wanted.push_key(vm, key)?;
            }
        }
        return Ok(wanted.into_array().into());
    }
    let all = object.own_keys(vm)?;
    all.keys().filter(|key| key.as_symbol().is_some() == wants_symbols).try_for_each(|key| wanted.push_key(vm, key))?;
    Ok(keys_to_array(vm, wanted))
}

/// <https://tc39.es/ecma262/#sec-object.keys>
fn keys(vm: &mut Vm, call: Call) -> Completion {
    if let Some(keys) = keys_quickly(vm, call.this(), call.arg(0), Value::UNDEFINED) {
        return Ok(keys);
    }
    let keys = call.arg(0).to_object(vm)?.enumerable_keys(vm)?;
    Ok(keys_to_array(vm, keys))
}

extern "C" fn keys_quickly(vm: &mut Vm, _: Value, object: Value, _: Value) -> Option<Value> {
    let object = object.as_object().filter(|object| object.kind() == Kind::Object && !object.may_have_elements())?;
    Some(object.enumerable_keys(vm).ok()?.into_array().into())
}

/// <https://tc39.es/ecma262/#sec-enumerableownproperties>
fn list_properties(vm: &mut Vm, call: Call, item: impl Fn(&mut Vm, PropertyKey, Value) -> Value) -> Completion {
    let (object, mut items) = (call.arg(0).to_object(vm)?, List::new(vm));
    let add = |vm: &mut Vm, key, value| {
        let item = item(vm, key, value);
        items.push(vm, item)
    };
    object.for_each_enumerable(vm, |key| key.as_symbol().is_none(), add)?;
    Ok(items.into_array().into())
}

/// <https://tc39.es/ecma262/#sec-object.values>
fn values(vm: &mut Vm, call: Call) -> Completion {
    list_properties(vm, call, |_, _, value| value)
}

/// <https://tc39.es/ecma262/#sec-object.entries>
fn entries(vm: &mut Vm, call: Call) -> Completion {
    list_properties(vm, call, |vm, key, value| {
        let name = key.to_value(vm);
        Array::pair(vm, name, value).into()
    })
}

/// <https://tc39.es/ecma262/#sec-object.fromentries>
fn from_entries(vm: &mut Vm, call: Call) -> Completion {
    let object = Object::plain(vm);
    grouping::for_each_entry(vm, call.arg(0), |vm, key, value| {
        let key = key.to_key(vm)?;
        object.create(vm, key, value)
    })?;
    Ok(object.into())
}

/// <https://tc39.es/ecma262/#sec-object.groupby>
fn group_by(vm: &mut Vm, call: Call) -> Completion {
    let groups = grouping::group_by(vm, call, "Object", |vm, key| key.to_key(vm).map(PropertyKey::raw))?;
    let object = Object::new(vm, Kind::Object, None);
    groups.cursor().try_for_each(|(key, group)| object.create(vm, PropertyKey::from_raw(key), group))?;
    Ok(object.into())
}

/// <https://tc39.es/ecma262/#sec-object.hasown>
fn has_own(vm: &mut Vm, call: Call) -> Completion {
    if let Some(answer) = has_own_quickly(vm, call.this(), call.arg(0), call.arg(1)) {
        return Ok(answer);
    }
    let (object, key) = (call.arg(0).to_object(vm)?, call.arg(1).to_key(vm)?);
    Ok(object.get_own(vm, key)?.is_some().into())
}

extern "C" fn has_own_quickly(vm: &mut Vm, _: Value, object: Value, key: Value) -> Option<Value> {
    prototype::has_own_quickly(vm, object, key, Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-object.is>
fn is(vm: &mut Vm, call: Call) -> Completion {
    Ok(operators::same_value(vm, call.arg(0), call.arg(1)).into())
}

extern "C" fn is_quickly(vm: &mut Vm, _: Value, left: Value, right: Value) -> Option<Value> {
    Some(operators::same_value(vm, left, right).into())
}

/// <https://tc39.es/ecma262/#sec-object.getprototypeof>
fn prototype_of(vm: &mut Vm, value: Value) -> Completion {
    Ok(value.to_object(vm)?.get_prototype(vm)?.map_or(Value::NULL, Value::from))
}

extern "C" fn prototype_quickly(vm: &mut Vm, _: Value, object: Value, _: Value) -> Option<Value> {
    object.as_object().filter(|object| !object.kind().is_proxy()).map(|object| vm.shapes.prototype(object.shape()))
}

/// <https://tc39.es/ecma262/#sec-object.setprototypeof>
fn set_prototype_of(vm: &mut Vm, call: Call) -> Completion {
    if call.arg(0).is_nullish() {
        return Err(error::type_error(vm, "Object.setPrototypeOf called on null or undefined"));
    }
    let prototype = as_prototype(vm, call.arg(1))?;
    replace_prototype(vm, call.arg(0), prototype)?;
    Ok(call.arg(0))
}

/// Does nothing to a primitive.
fn replace_prototype(vm: &mut Vm, value: Value, prototype: Option<Object>) -> Completion<()> {
    let Some(object) = value.as_object() else { return Ok(()) };
    if object.set_prototype(vm, prototype)? {
        return Ok(());
    }
    Err(if object.kind().is_proxy() {
        refused_by_trap(vm, "setPrototypeOf")
    } else if object.has_immutable_prototype() {
        error::type_error(vm, "Immutable prototype object 'Object.prototype' cannot have their prototype set")
    } else if own::is_extensible(object) {
        error::type_error(vm, "Cyclic __proto__ value")
    } else {
        receiver::complaint(vm, "", value, " is not extensible")
    })
}

fn refused_by_trap(vm: &mut Vm, trap: &str) -> Throw {
    error::type_error(vm, &format!("'{trap}' on proxy: trap returned falsish"))
}

fn still_extensible(vm: &mut Vm, object: Object) -> Throw {
    if object.kind().is_proxy() {
        return refused_by_trap(vm, "preventExtensions");
    }
    error::type_error(vm, "Cannot prevent extensions")
}

/// <https://tc39.es/ecma262/#sec-object.isextensible>
fn is_extensible(vm: &mut Vm, call: Call) -> Completion {
    call.arg(0).as_object().map_or(Ok(false), |object| object.is_extensible(vm)).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-object.preventextensions>
fn prevent_extensions(vm: &mut Vm, call: Call) -> Completion {
    match call.arg(0).as_object() {
        Some(object) if !object.prevent_extensions(vm)? => Err(still_extensible(vm, object)),
        _ => Ok(call.arg(0)),
    }
}

/// <https://tc39.es/ecma262/#sec-object.freeze>
fn set_integrity(vm: &mut Vm, call: Call, level: Integrity) -> Completion {
    match call.arg(0).as_object() {
        Some(object) if !object.set_integrity(vm, level)? => Err(still_extensible(vm, object)),
        _ => Ok(call.arg(0)),
    }
}

/// <https://tc39.es/ecma262/#sec-testintegritylevel>
fn test_integrity(vm: &mut Vm, call: Call, level: Integrity) -> Completion {
    let Some(object) = call.arg(0).as_object().filter(|&object| !own::was_frozen(object)) else {
        return Ok(Value::TRUE);
    };
    if object.is_extensible(vm)? {
        return Ok(Value::FALSE);
    }
    for key in object.own_keys(vm)?.keys() {
        let property = object.get_own(vm, key)?;
        if property.is_some_and(|it| it.is_configurable() || level == Integrity::Frozen && it.is_writable()) {
            return Ok(Value::FALSE);
        }
    }
    Ok(Value::TRUE)
}
