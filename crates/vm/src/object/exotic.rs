//! The internal methods. The trait's defaults are the ordinary ones; an exotic kind overrides those that differ.
//!
//! Private keys never get here.

use super::{Array, Attributes, Descriptor, List, Object, Property, own};
use crate::cell::Kind;
use crate::key::PropertyKey;
use crate::string::names;
use crate::{Completion, Value, Vm, error};

pub trait Exotic: Sync {
    /// Whether access to `key`, a name or symbol, is unlike ordinary access, and so may not be cached.
    fn intercepts(&self, _vm: &mut Vm, _key: PropertyKey) -> bool {
        true
    }

    fn get_prototype(&self, vm: &mut Vm, object: Object) -> Completion<Option<Object>> {
        Ok(object.direct_prototype(vm))
    }

    /// <https://tc39.es/ecma262/#sec-ordinarysetprototypeof>
    fn set_prototype(&self, vm: &mut Vm, object: Object, prototype: Option<Object>) -> Completion<bool> {
        if prototype == object.direct_prototype(vm) {
            return Ok(true);
        }
        let mut chain =
            std::iter::successors(prototype, |it| it.direct_prototype(vm).filter(|_| !it.kind().is_proxy()));
        if !own::is_extensible(object) || object.has_immutable_prototype() || chain.any(|link| link == object) {
            return Ok(false);
        }
        own::set_prototype(vm, object, prototype.map_or(Value::NULL, Value::from));
        Ok(true)
    }

    fn is_extensible(&self, _vm: &mut Vm, object: Object) -> Completion<bool> {
        Ok(own::is_extensible(object))
    }

    fn prevent_extensions(&self, vm: &mut Vm, object: Object) -> Completion<bool> {
        own::restrict(vm, object, Attributes::empty());
        Ok(true)
    }

    fn get_own(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> Completion<Option<Property>> {
        Ok(own::get(vm, object, key))
    }

    /// <https://tc39.es/ecma262/#sec-ordinarydefineownproperty>, and the rules for arrays.
    fn define(&self, vm: &mut Vm, object: Object, key: PropertyKey, descriptor: &Descriptor) -> Completion<bool> {
        if let Some(array) = object.cast::<Array>().filter(|_| key == names::length()) {
            return define_length(vm, array, descriptor);
        }
        let current = own::get(vm, object, key);
        let is_allowed = match current {
            Some(current) => descriptor.is_compatible(vm, current),
            None => may_add(object, key),
        };
        if is_allowed {
            let property = descriptor.apply(vm, current);
            own::try_put(vm, object, key, property, own::DEFINED_LIMIT)?;
        }
        Ok(is_allowed)
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> Completion<bool> {
        Ok(self
            .get_own(vm, object, key)?
            .is_none_or(|property| property.is_configurable().then(|| own::remove(vm, object, key)).is_some()))
    }

    /// A list that `push_key` filled.
    fn own_keys(&self, vm: &mut Vm, object: Object) -> Completion<List> {
        let mut keys = List::new(vm);
        own::append_keys(vm, object, Attributes::empty(), true, &mut keys)?;
        Ok(keys)
    }

    fn has(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> Completion<bool> {
        match search(self, vm, object, key)? {
            Search::Found(..) => Ok(true),
            Search::Absent => Ok(false),
            Search::Exotic(next, exotic) => exotic.has(vm, next, key),
        }
    }

    fn get(&self, vm: &mut Vm, object: Object, key: PropertyKey, receiver: Value) -> Completion {
        match search(self, vm, object, key)? {
            Search::Found(_, property) => property.read(vm, receiver),
            Search::Absent => Ok(Value::UNDEFINED),
            Search::Exotic(next, exotic) => exotic.get(vm, next, key, receiver),
        }
    }

    fn set(&self, vm: &mut Vm, object: Object, key: PropertyKey, value: Value, receiver: Value) -> Completion<bool> {
        ordinary_set(self, vm, object, key, value, receiver)
    }
}

/// The internal methods of an object that is not exotic.
pub struct Ordinary;

impl Exotic for Ordinary {}

#[inline(always)]
pub(crate) fn of(kind: Kind) -> Option<&'static dyn Exotic> {
    match kind {
        Kind::Object | Kind::Array => None,
        Kind::Proxy | Kind::CallableProxy => Some(&crate::proxy::ProxyMethods),
        Kind::StringWrapper => Some(&crate::wrapper::StringMethods),
        Kind::MappedArguments => Some(&crate::arguments::MappedMethods),
        Kind::ModuleNamespace => Some(&crate::module::NamespaceMethods),
        _ if kind.is_typed_array() => Some(&crate::typed_array::TypedArrayMethods),
        _ => None,
    }
}

#[inline]
pub(crate) fn intercepts(vm: &mut Vm, object: Object, key: PropertyKey) -> bool {
    of(object.kind()).is_some_and(|exotic| exotic.intercepts(vm, key))
}

enum Search {
    Found(Object, Property),
    Absent,
    /// The search reached an exotic prototype, which takes it from here.
    Exotic(Object, &'static dyn Exotic),
}

#[inline]
fn search(methods: &(impl Exotic + ?Sized), vm: &mut Vm, mut object: Object, key: PropertyKey) -> Completion<Search> {
    let mut found = methods.get_own(vm, object, key)?;
    if found.is_none() && key.as_index().is_some() && vm.prototypes_lack_elements() {
        return Ok(Search::Absent);
    }
    loop {
        if let Some(property) = found {
            return Ok(Search::Found(object, property));
        }
        let Some(prototype) = object.direct_prototype(vm) else { return Ok(Search::Absent) };
        if let Some(exotic) = of(prototype.kind()) {
            vm.check_native_stack()?;
            return Ok(Search::Exotic(prototype, exotic));
        }
        object = prototype;
        found = own::get(vm, object, key);
    }
}

fn may_add(object: Object, key: PropertyKey) -> bool {
    let would_lengthen = |array: Array| key.as_index().is_some_and(|index| index >= array.length());
    own::is_extensible(object)
        && !(object.0.header.has(Object::FIXED_LENGTH) && object.cast().is_some_and(would_lengthen))
}

/// <https://tc39.es/ecma262/#sec-ordinaryset>
pub fn ordinary_set(
    methods: &(impl Exotic + ?Sized),
    vm: &mut Vm,
    object: Object,
    key: PropertyKey,
    value: Value,
    receiver: Value,
) -> Completion<bool> {
    let found = match search(methods, vm, object, key)? {
        Search::Exotic(next, exotic) => return exotic.set(vm, next, key, value, receiver),
        Search::Absent => None,
        Search::Found(holder, property) => match property.accessor().map(|accessor| accessor.setter()) {
            Some(Value::UNDEFINED) => return Ok(false),
            Some(setter) => return setter.call(vm, receiver, &[value]).map(|_| true),
            None if !property.is_writable() => return Ok(false),
            None => (holder == object).then_some(property),
        },
    };
    let Some(target) = receiver.as_object() else { return Ok(false) };
    if target == object && of(object.kind()).is_none() && !(object.kind() == Kind::Array && key == names::length()) {
        let is_allowed = found.is_some() || may_add(object, key);
        if is_allowed {
            let attributes = found.map_or(Attributes::DEFAULT, |property| property.attributes);
            own::try_put(vm, object, key, Property { value, attributes }, own::KEYED_LIMIT)?;
        }
        return Ok(is_allowed);
    }
    match target.get_own(vm, key)? {
        Some(existing) if !existing.is_writable() => Ok(false),
        Some(_) => target.define(vm, key, &Descriptor { value: Some(value), ..Descriptor::default() }),
        None => target.define(vm, key, &Descriptor::data(value, Attributes::DEFAULT)),
    }
}

/// <https://tc39.es/ecma262/#sec-arraysetlength>
fn define_length(vm: &mut Vm, array: Array, descriptor: &Descriptor) -> Completion<bool> {
    let mut length = array.length();
    if let Some(value) = descriptor.value {
        length = value.to_int32(vm)? as u32;
        if f64::from(length) != value.to_number(vm)? {
            return Err(error::range_error(vm, "Invalid array length"));
        }
    }
    let descriptor = Descriptor { value: descriptor.value.map(|_| length.into()), ..*descriptor };
    if !own::get(vm, *array, names::length()).is_some_and(|current| descriptor.is_compatible(vm, current)) {
        return Ok(false);
    }
    if descriptor.writable == Some(false) {
        array.0.header().raise(Object::FIXED_LENGTH);
    }
    Ok(own::truncate(vm, array, length))
}
