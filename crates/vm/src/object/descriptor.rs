//! Property attributes and descriptors.

use super::Object;
use crate::cell::Kind;
use crate::function::Function;
use crate::key::PropertyKey;
use crate::library::Builtin;
use crate::realm::{Intrinsic, Layout};
use crate::record::Accessor;
use crate::string::names;
use crate::{Completion, Value, Vm, error, operators};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Attributes: u8 {
        const WRITABLE = 1;
        const ENUMERABLE = 2;
        const CONFIGURABLE = 4;
        /// The value is an `Accessor`.
        const ACCESSOR = 8;
    }
}

impl Attributes {
    /// What assignment creates.
    pub const DEFAULT: Self = Self::WRITABLE.union(Self::ENUMERABLE).union(Self::CONFIGURABLE);
    /// What methods have.
    pub const HIDDEN: Self = Self::WRITABLE.union(Self::CONFIGURABLE);
}

/// An own property.
#[derive(Clone, Copy)]
pub struct Property {
    pub value: Value,
    pub attributes: Attributes,
}

impl Property {
    #[inline]
    pub fn new(value: impl Into<Value>, attributes: Attributes) -> Self {
        Self { value: value.into(), attributes }
    }

    #[inline]
    pub fn accessor(self) -> Option<Accessor> {
        self.attributes.contains(Attributes::ACCESSOR).then(|| self.value.cast())?
    }

    #[inline]
    pub fn is_writable(self) -> bool {
        self.attributes.contains(Attributes::WRITABLE)
    }

    #[inline]
    pub fn is_enumerable(self) -> bool {
        self.attributes.contains(Attributes::ENUMERABLE)
    }

    #[inline]
    pub fn is_configurable(self) -> bool {
        self.attributes.contains(Attributes::CONFIGURABLE)
    }

    /// The value, or what the getter returns for `receiver`.
    #[inline]
    pub fn read(self, vm: &mut Vm, receiver: Value) -> Completion {
        match self.accessor().map(Accessor::getter) {
            None => Ok(self.value),
            Some(Value::UNDEFINED) => Ok(Value::UNDEFINED),
            Some(getter) => getter.call(vm, receiver, &[]),
        }
    }

    /// What `Object.getOwnPropertyDescriptor` returns.
    pub fn to_object(self, vm: &mut Vm) -> Object {
        let (layout, first, second) = match self.accessor() {
            Some(it) => (
                Layout::AccessorDescriptor,
                (names::get(), shown(vm, it.getter())),
                (names::set(), shown(vm, it.setter())),
            ),
            None => {
                (Layout::DataDescriptor, (names::value(), self.value), (names::writable(), self.is_writable().into()))
            }
        };
        let keys =
            || [first.0, second.0, names::enumerable(), names::configurable()].map(|it| (it, Attributes::DEFAULT));
        let shape = vm.realm().shape_with(vm, layout, Kind::Object, Intrinsic::ObjectPrototype, keys);
        Object::with_shape(vm, shape, &[first.1, second.1, self.is_enumerable().into(), self.is_configurable().into()])
    }
}

/// What a descriptor shows for a getter or setter.
fn shown(vm: &mut Vm, function: Value) -> Value {
    match function.cast::<Function>() {
        Some(function) if function.as_native().is_some_and(|it| it.id == Builtin::RestrictedAccessor) => {
            vm.in_realm(function.data().realm, |vm| vm.intrinsic(Intrinsic::ThrowTypeError).into())
        }
        _ => function,
    }
}

/// A change to a property. It has a getter or setter, or a value or writability, never both.
#[derive(Clone, Copy, Default)]
pub struct Descriptor {
    pub value: Option<Value>,
    pub get: Option<Value>,
    pub set: Option<Value>,
    pub writable: Option<bool>,
    pub enumerable: Option<bool>,
    pub configurable: Option<bool>,
}

impl From<Property> for Descriptor {
    #[inline]
    fn from(property: Property) -> Self {
        let accessor = property.accessor();
        Self {
            value: accessor.is_none().then_some(property.value),
            get: accessor.map(Accessor::getter),
            set: accessor.map(Accessor::setter),
            writable: accessor.is_none().then_some(property.is_writable()),
            enumerable: Some(property.is_enumerable()),
            configurable: Some(property.is_configurable()),
        }
    }
}

impl Descriptor {
    #[inline]
    pub fn data(value: impl Into<Value>, attributes: Attributes) -> Self {
        Property::new(value, attributes).into()
    }

    /// <https://tc39.es/ecma262/#sec-topropertydescriptor>
    pub fn from_value(vm: &mut Vm, value: Value) -> Completion<Self> {
        let Some(object) = value.as_object() else {
            return Err(invalid_part(vm, "Property description must be an object", value));
        };
        let read = |vm: &mut Vm, key: PropertyKey| object.has(vm, key)?.then(|| object.get(vm, key)).transpose();
        let function = |vm: &mut Vm, key, complaint| match read(vm, key)? {
            Some(other) if !other.is_callable() && !other.is_undefined() => Err(invalid_part(vm, complaint, other)),
            function => Ok(function),
        };
        let descriptor = Self {
            enumerable: read(vm, names::enumerable())?.map(Value::to_boolean),
            configurable: read(vm, names::configurable())?.map(Value::to_boolean),
            value: read(vm, names::value())?,
            writable: read(vm, names::writable())?.map(Value::to_boolean),
            get: function(vm, names::get(), "Getter must be a function")?,
            set: function(vm, names::set(), "Setter must be a function")?,
        };
        if descriptor.is_accessor() && descriptor.is_data() {
            let message =
                "Invalid property descriptor. Cannot both specify accessors and a value or writable attribute";
            return Err(error::type_error(vm, message));
        }
        Ok(descriptor)
    }

    /// <https://tc39.es/ecma262/#sec-frompropertydescriptor>
    pub fn to_object(&self, vm: &mut Vm) -> Completion<Object> {
        let object = Object::plain(vm);
        let parts = [
            (names::value(), self.value),
            (names::writable(), self.writable.map(Value::from)),
            (names::get(), self.get),
            (names::set(), self.set),
            (names::enumerable(), self.enumerable.map(Value::from)),
            (names::configurable(), self.configurable.map(Value::from)),
        ];
        for (key, part) in parts {
            part.map_or(Ok(()), |part| object.create(vm, key, part))?;
        }
        Ok(object)
    }

    pub fn is_accessor(&self) -> bool {
        self.get.is_some() || self.set.is_some()
    }

    pub fn is_data(&self) -> bool {
        self.value.is_some() || self.writable.is_some()
    }

    /// Whether `current` may be changed in this way.
    /// <https://tc39.es/ecma262/#sec-iscompatiblepropertydescriptor>
    pub fn is_compatible(&self, vm: &mut Vm, current: Property) -> bool {
        if current.is_configurable() {
            return true;
        }
        if self.configurable == Some(true) || self.enumerable.is_some_and(|it| it != current.is_enumerable()) {
            return false;
        }
        match current.accessor() {
            Some(accessor) => {
                !self.is_data()
                    && self.get.is_none_or(|get| get == accessor.getter())
                    && self.set.is_none_or(|set| set == accessor.setter())
            }
            None if self.is_accessor() => false,
            None => {
                current.is_writable()
                    || self.writable != Some(true)
                        && self.value.is_none_or(|value| operators::same_value(vm, value, current.value))
            }
        }
    }

    /// The property that results from applying this to `current`, or to nothing.
    pub fn apply(&self, vm: &mut Vm, current: Option<Property>) -> Property {
        let old = current.map(Self::from).unwrap_or_default();
        let mut attributes = Attributes::empty();
        attributes.set(Attributes::ENUMERABLE, self.enumerable.or(old.enumerable) == Some(true));
        attributes.set(Attributes::CONFIGURABLE, self.configurable.or(old.configurable) == Some(true));
        if self.is_accessor() || !self.is_data() && old.is_accessor() {
            let [get, set] = [self.get.or(old.get), self.set.or(old.set)].map(|it| it.unwrap_or(Value::UNDEFINED));
            return Property::new(Accessor::new(vm, get, set), attributes | Attributes::ACCESSOR);
        }
        attributes.set(Attributes::WRITABLE, self.writable.or(old.writable) == Some(true));
        Property::new(self.value.or(old.value).unwrap_or(Value::UNDEFINED), attributes)
    }
}

#[cold]
fn invalid_part(vm: &mut Vm, complaint: &str, part: Value) -> crate::Throw {
    let message = format!("{complaint}: {}", error::describe_bare(vm, part));
    error::type_error(vm, &message)
}
