//! A typed array's internal methods. <https://tc39.es/ecma262/#sec-typedarray-exotic-objects>

use super::TypedArray;
use crate::key::PropertyKey;
use crate::object::{Array, Attributes, Descriptor, Exotic, List, Object, Ordinary, Property, ordinary_set, own};
use crate::{Completion, Value, Vm, error, number};

pub(crate) struct TypedArrayMethods;

/// Stands for a number that is no index, and so is never in bounds.
const NO_INDEX: usize = usize::MAX;

/// <https://tc39.es/ecma262/#sec-canonicalnumericindexstring>
fn numeric_index(vm: &mut Vm, key: PropertyKey) -> Option<usize> {
    if let Some(index) = key.as_index() {
        return Some(index as usize);
    }
    let name = key.as_name()?.flat_anyway(vm);
    if !matches!(u8::try_from(name.chars().get(0)?), Ok(b'0'..=b'9' | b'-' | b'I' | b'N')) {
        return None;
    }
    let number = number::parse(name.chars());
    let is_canonical =
        name.chars() == crate::Chars::Latin1(b"-0") || number::to_string(vm, number).equals(vm, name.string());
    is_canonical.then(|| if number > 0.0 && number.fract() == 0.0 { number as usize } else { NO_INDEX })
}

fn as_array(object: Object) -> TypedArray {
    object.cast().expect("these methods are chosen by kind")
}

impl Exotic for TypedArrayMethods {
    fn intercepts(&self, vm: &mut Vm, key: PropertyKey) -> bool {
        numeric_index(vm, key).is_some()
    }

    fn prevent_extensions(&self, vm: &mut Vm, object: Object) -> Completion<bool> {
        let (array, buffer) = (as_array(object), as_array(object).buffer());
        let may_gain_elements = array.is_length_tracking() || buffer.max_byte_length().is_some() && !buffer.is_shared();
        Ok(!may_gain_elements && Ordinary.prevent_extensions(vm, object)?)
    }

    fn get_own(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> Completion<Option<Property>> {
        Ok(match numeric_index(vm, key) {
            Some(index) => as_array(object).load(vm, index).map(|value| Property::new(value, Attributes::DEFAULT)),
            None => own::get(vm, object, key),
        })
    }

    fn define(&self, vm: &mut Vm, object: Object, key: PropertyKey, descriptor: &Descriptor) -> Completion<bool> {
        let Some(index) = numeric_index(vm, key) else { return Ordinary.define(vm, object, key, descriptor) };
        let restricts = [descriptor.configurable, descriptor.enumerable, descriptor.writable].contains(&Some(false));
        if index >= as_array(object).length() || restricts || descriptor.is_accessor() {
            return Ok(false);
        }
        descriptor.value.map_or(Ok(()), |value| as_array(object).store(vm, index, value)).map(|()| true)
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> Completion<bool> {
        match numeric_index(vm, key) {
            Some(index) => Ok(index >= as_array(object).length()),
            None => Ordinary.delete(vm, object, key),
        }
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> Completion<List> {
        let (mut keys, length) = (List::new(vm), as_array(object).length());
        if length > Array::MAX_CAPACITY {
            return Err(error::range_error(vm, "Too many properties to enumerate"));
        }
        keys.reserve(vm, length)?;
        (0..length as u32).try_for_each(|index| keys.push_key(vm, PropertyKey::from_index(index)))?;
        own::append_keys(vm, object, Attributes::empty(), true, &mut keys)?;
        Ok(keys)
    }

    fn has(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> Completion<bool> {
        match numeric_index(vm, key) {
            Some(index) => Ok(index < as_array(object).length()),
            None => Ordinary.has(vm, object, key),
        }
    }

    fn get(&self, vm: &mut Vm, object: Object, key: PropertyKey, receiver: Value) -> Completion {
        match numeric_index(vm, key) {
            Some(index) => Ok(as_array(object).load(vm, index).unwrap_or(Value::UNDEFINED)),
            None => Ordinary.get(vm, object, key, receiver),
        }
    }

    fn set(&self, vm: &mut Vm, object: Object, key: PropertyKey, value: Value, receiver: Value) -> Completion<bool> {
        match numeric_index(vm, key) {
            Some(index) if receiver == object.into() => as_array(object).store(vm, index, value).map(|()| true),
            Some(index) if index >= as_array(object).length() => Ok(true),
            _ => ordinary_set(self, vm, object, key, value, receiver),
        }
    }
}
