//! Objects that wrap primitives.

use crate::cell::Kind;
use crate::key::PropertyKey;
use crate::object::{Attributes, Descriptor, Exotic, List, Object, Ordinary, Property, own};
use crate::realm::Intrinsic;
use crate::string::{JsString, names};
use crate::value::Variant;
use crate::{Completion, Value, Vm};

/// The kind and prototype of a primitive's wrapper.
#[inline]
pub fn class_of(primitive: Value) -> Option<(Kind, Intrinsic)> {
    match primitive.variant() {
        Variant::Boolean(_) => Some((Kind::BooleanWrapper, Intrinsic::BooleanPrototype)),
        Variant::Number(_) => Some((Kind::NumberWrapper, Intrinsic::NumberPrototype)),
        Variant::String(_) => Some((Kind::StringWrapper, Intrinsic::StringPrototype)),
        Variant::Symbol(_) => Some((Kind::SymbolWrapper, Intrinsic::SymbolPrototype)),
        Variant::BigInt(_) => Some((Kind::BigIntWrapper, Intrinsic::BigIntPrototype)),
        Variant::Undefined | Variant::Null | Variant::Object(_) => None,
    }
}

pub(crate) fn wrap(vm: &mut Vm, primitive: Value) -> Option<Object> {
    let (kind, prototype) = class_of(primitive)?;
    let wrapper = Object::instance(vm, kind, prototype);
    wrapper.set_field(vm, 0, primitive);
    Some(wrapper)
}

/// A string's `length` or one of its characters.
pub(crate) fn string_property(vm: &mut Vm, string: JsString, key: PropertyKey) -> Option<Property> {
    if key == names::length() {
        return Some(Property::new(string.len(), Attributes::empty()));
    }
    Some(Property::new(string.char_at(vm, key.as_index()? as usize)?, Attributes::ENUMERABLE))
}

fn wrapped_string(object: Object) -> JsString {
    object.field(0).as_string().unwrap_or_else(JsString::empty)
}

/// <https://tc39.es/ecma262/#sec-string-exotic-objects>
pub(crate) struct StringMethods;

impl Exotic for StringMethods {
    fn intercepts(&self, _vm: &mut Vm, key: PropertyKey) -> bool {
        key == names::length()
    }

    fn get_own(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> Completion<Option<Property>> {
        Ok(string_property(vm, wrapped_string(object), key).or_else(|| own::get(vm, object, key)))
    }

    fn define(&self, vm: &mut Vm, object: Object, key: PropertyKey, descriptor: &Descriptor) -> Completion<bool> {
        match string_property(vm, wrapped_string(object), key) {
            Some(current) => Ok(descriptor.is_compatible(vm, current)),
            None => Ordinary.define(vm, object, key, descriptor),
        }
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> Completion<List> {
        let stored = Ordinary.own_keys(vm, object)?;
        let characters = (0..wrapped_string(object).len() as u32).map(PropertyKey::from_index);
        let indices = stored.keys().take_while(|key| key.as_index().is_some());
        let others = stored.keys().skip_while(|key| key.as_index().is_some());
        let mut keys = List::new(vm);
        characters.chain(indices).chain([names::length()]).chain(others).try_for_each(|key| keys.push_key(vm, key))?;
        Ok(keys)
    }
}
