//! `Object.prototype`. <https://tc39.es/ecma262/#sec-properties-of-the-object-prototype-object>

use smallblock_vm::library::{Base, Definition, accessor, link, method};
use smallblock_vm::record::Accessor;
use smallblock_vm::{
    Call, Completion, Descriptor, Intrinsic, Kind, Property, PropertyKey, StringBuilder, Value, Vm, error, names,
    operators, proxy, symbols, wrapper,
};

use super::{prototype_of, replace_prototype};
use crate::receiver;

pub static PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: None,
    properties: &[&[
        link("constructor", Intrinsic::Object),
        method("__defineGetter__", 2, |vm, call| define_accessor(vm, call, true)),
        method("__defineSetter__", 2, |vm, call| define_accessor(vm, call, false)),
        method("hasOwnProperty", 1, has_own_property).with_quick(has_own_quickly),
        method("__lookupGetter__", 1, |vm, call| lookup_accessor(vm, call, Accessor::getter)),
        method("__lookupSetter__", 1, |vm, call| lookup_accessor(vm, call, Accessor::setter)),
        method("isPrototypeOf", 1, is_prototype_of),
        method("propertyIsEnumerable", 1, property_is_enumerable),
        method("toString", 0, |vm, call| to_string(vm, call.this())).with_quick(to_string_quickly),
        method("valueOf", 0, |vm, call| call.this().to_object(vm).map(Value::from)),
        accessor("__proto__", |vm, call| prototype_of(vm, call.this()), set_proto),
        method("toLocaleString", 0, to_locale_string),
    ]],
};

#[inline]
fn own_property(vm: &mut Vm, call: Call) -> Completion<Option<Property>> {
    let key = call.arg(0).to_key(vm)?;
    call.this().to_object(vm)?.get_own(vm, key)
}

/// <https://tc39.es/ecma262/#sec-object.prototype.hasownproperty>
fn has_own_property(vm: &mut Vm, call: Call) -> Completion {
    has_own_quickly(vm, call.this(), call.arg(0), Value::UNDEFINED)
        .map_or_else(|| Ok(own_property(vm, call)?.is_some().into()), Ok)
}

pub(super) extern "C" fn has_own_quickly(vm: &mut Vm, object: Value, key: Value, _: Value) -> Option<Value> {
    let key = (!key.is_object()).then(|| key.to_key(vm).ok())??;
    smallblock_vm::cache::shared::has_quickly(vm, object.as_object()?, key, true).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-object.prototype.propertyisenumerable>
fn property_is_enumerable(vm: &mut Vm, call: Call) -> Completion {
    Ok(own_property(vm, call)?.is_some_and(Property::is_enumerable).into())
}

/// <https://tc39.es/ecma262/#sec-object.prototype.isprototypeof>
fn is_prototype_of(vm: &mut Vm, call: Call) -> Completion {
    let Some(object) = call.arg(0).as_object() else { return Ok(Value::FALSE) };
    let prototype = call.this().to_object(vm)?;
    operators::inherits_from(vm, object, prototype).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-object.prototype.tolocalestring>
fn to_locale_string(vm: &mut Vm, call: Call) -> Completion {
    if call.this().is_nullish() {
        return Err(error::type_error(vm, "Object.prototype.toLocaleString called on null or undefined"));
    }
    call.this().invoke(vm, names::to_string(), &[])
}

/// <https://tc39.es/ecma262/#sec-object.prototype.tostring>
pub fn to_string(vm: &mut Vm, this: Value) -> Completion {
    if this.is_nullish() {
        return default_tag(vm, this).map(PropertyKey::raw);
    }
    let default = default_tag(vm, this)?;
    let tag = match this.peek(vm, symbols::to_string_tag()) {
        Some(tag) => tag,
        None => this.to_object(vm)?.get(vm, symbols::to_string_tag())?,
    };
    let Some(tag) = tag.as_string() else { return Ok(default.raw()) };
    let mut text = StringBuilder::with_capacity(tag.len() + "[object ]".len());
    text.push_str("[object ");
    text.push_string(vm, tag);
    text.push_str("]");
    text.finish(vm).map(Value::from)
}

extern "C" fn to_string_quickly(vm: &mut Vm, this: Value, _: Value, _: Value) -> Option<Value> {
    let tag = if this.is_nullish() {
        this
    } else {
        smallblock_vm::cache::shared::peek_quickly(vm, this, symbols::to_string_tag())?
    };
    // A proxy has no such answer, so nothing can throw.
    (!tag.is_string()).then(|| default_tag(vm, this).ok())?.map(PropertyKey::raw)
}

#[inline]
fn default_tag(vm: &mut Vm, value: Value) -> Completion<PropertyKey> {
    if value.kind() == Some(Kind::Object) {
        return Ok(names::object_tag());
    }
    if proxy::is_array(vm, value)? {
        return Ok(names::array_tag());
    }
    Ok(match wrapper::class_of(value).map(|class| class.0).or(value.kind()) {
        Some(Kind::Arguments | Kind::MappedArguments) => names::arguments_tag(),
        Some(Kind::Error) => names::error_tag(),
        Some(Kind::BooleanWrapper) => names::boolean_tag(),
        Some(Kind::NumberWrapper) => names::number_tag(),
        Some(Kind::StringWrapper) => names::string_tag(),
        Some(Kind::Date) => names::date_tag(),
        Some(Kind::RegExp) => names::regexp_tag(),
        _ if value.is_null() => names::null_tag(),
        _ if value.is_undefined() => names::undefined_tag(),
        _ if value.is_callable() => names::function_tag(),
        _ => names::object_tag(),
    })
}

/// <https://tc39.es/ecma262/#sec-set-object.prototype.__proto__>
fn set_proto(vm: &mut Vm, call: Call) -> Completion {
    if call.this().is_nullish() {
        return Err(error::type_error(vm, "set Object.prototype.__proto__ called on null or undefined"));
    }
    if call.arg(0).is_object() || call.arg(0).is_null() {
        replace_prototype(vm, call.this(), call.arg(0).as_object())?;
    }
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-object.prototype.__defineGetter__>
fn define_accessor(vm: &mut Vm, call: Call, is_getter: bool) -> Completion {
    let (object, function) = (call.this().to_object(vm)?, call.arg(1));
    if !function.is_callable() {
        let message = format!("Object.prototype.{}: Expecting function", receiver::method_name(call));
        return Err(error::type_error(vm, &message));
    }
    let descriptor = Descriptor {
        get: is_getter.then_some(function),
        set: (!is_getter).then_some(function),
        enumerable: Some(true),
        configurable: Some(true),
        ..Descriptor::default()
    };
    let key = call.arg(0).to_key(vm)?;
    object.define_or_throw(vm, key, &descriptor)?;
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-object.prototype.__lookupGetter__>
fn lookup_accessor(vm: &mut Vm, call: Call, half: fn(Accessor) -> Value) -> Completion {
    let (mut next, key) = (Some(call.this().to_object(vm)?), call.arg(0).to_key(vm)?);
    let mut proxies = 0;
    while let Some(object) = next {
        if let Some(property) = object.get_own(vm, key)? {
            return Ok(property.accessor().map_or(Value::UNDEFINED, half));
        }
        next = object.next_in_chain(vm, &mut proxies)?;
    }
    Ok(Value::UNDEFINED)
}
