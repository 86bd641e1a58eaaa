//! Properties with their attributes, and properties that only the host can see.

use smallblock_vm::cache::{self, StoreMode};
use smallblock_vm::object::{Integrity, own};
use smallblock_vm::{self as vm, Attributes, Descriptor, Property, PropertyKey};

use crate::{Function, Global, HandleScope, IntoJs, Local, Object, Result, Symbol, Value};

/// An own property and its attributes.
///
/// ```
/// use smallblock::{Context, Function, PropertyContent, PropertyDescriptor};
///
/// Context::new().scope(|scope| {
///     let content = PropertyContent::Accessor { get: Some(Function::new(scope, "get answer", || 42)), set: None };
///     let descriptor = PropertyDescriptor { content, enumerable: false, configurable: true };
///     assert!(scope.global().define_property(scope, "answer", descriptor)?);
///     assert_eq!(scope.eval("answer")?.to::<i32>(scope)?, 42);
///     Ok::<(), smallblock::Error>(())
/// })?;
/// # Ok::<(), smallblock::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct PropertyDescriptor<'s> {
    pub content: PropertyContent<'s>,
    pub enumerable: bool,
    pub configurable: bool,
}

/// What a [`PropertyDescriptor`] describes.
///
/// ```
/// use smallblock::{Context, PropertyContent, PropertyDescriptor};
///
/// Context::new().scope(|scope| {
///     let content = PropertyContent::Data { value: scope.eval("42")?, writable: false };
///     scope.global().define_property(scope, "answer", PropertyDescriptor { content, enumerable: true, configurable: false })?;
///     assert_eq!(scope.eval("answer = 0; answer")?.to::<i32>(scope)?, 42);
///     Ok::<(), smallblock::Error>(())
/// })?;
/// # Ok::<(), smallblock::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub enum PropertyContent<'s> {
    Data { value: Local<'s, Value>, writable: bool },
    Accessor { get: Option<Local<'s, Function>>, set: Option<Local<'s, Function>> },
}

impl<'s> PropertyDescriptor<'s> {
    /// What a method has: it is writable and configurable, but not enumerable.
    pub fn hidden<T>(value: Local<'s, T>) -> Self {
        let content = PropertyContent::Data { value: value.as_value(), writable: true };
        Self { content, enumerable: false, configurable: true }
    }

    fn of(scope: &mut HandleScope<'s>, property: Property) -> Self {
        let content = match property.accessor() {
            Some(accessor) => {
                let [get, set] = [accessor.getter(), accessor.setter()].map(|it| it.defined().map(|it| scope.hold(it)));
                PropertyContent::Accessor { get, set }
            }
            None => PropertyContent::Data { value: scope.hold(property.value), writable: property.is_writable() },
        };
        Self { content, enumerable: property.is_enumerable(), configurable: property.is_configurable() }
    }

    fn raw(self, scope: &HandleScope) -> Descriptor {
        let common = Descriptor {
            enumerable: Some(self.enumerable),
            configurable: Some(self.configurable),
            ..Descriptor::default()
        };
        match self.content {
            PropertyContent::Data { value, writable } => {
                Descriptor { value: Some(value.raw(scope)), writable: Some(writable), ..common }
            }
            PropertyContent::Accessor { get, set } => {
                let [get, set] = [get, set].map(|half| Some(half.map_or(vm::Value::UNDEFINED, |it| it.raw(scope))));
                Descriptor { get, set, ..common }
            }
        }
    }
}

impl Local<'_, Object> {
    /// As `Reflect.defineProperty`: returns false if the object refuses.
    pub fn define_property(
        self,
        scope: &mut HandleScope,
        key: impl IntoJs,
        descriptor: PropertyDescriptor,
    ) -> Result<bool> {
        let descriptor = descriptor.raw(scope);
        self.with_key(scope, key, |vm, object, key| object.define(vm, key, &descriptor))
    }

    /// As `Object.getOwnPropertyDescriptor`. It calls no getter.
    pub fn own_property<'s>(
        self,
        scope: &mut HandleScope<'s>,
        key: impl IntoJs,
    ) -> Result<Option<PropertyDescriptor<'s>>> {
        let property = self.with_key(scope, key, |vm, object, key| object.get_own(vm, key))?;
        Ok(property.map(|property| PropertyDescriptor::of(scope, property)))
    }

    /// As `Reflect.ownKeys`: strings, then symbols, enumerable or not.
    pub fn own_keys<'s>(self, scope: &mut HandleScope<'s>) -> Result<Vec<Local<'s, Value>>> {
        self.list_keys(scope, vm::Object::own_keys)
    }

    /// Assigns as sloppy code does: nothing happens if the object refuses.
    pub fn set_leniently(self, scope: &mut HandleScope, key: impl IntoJs, value: impl IntoJs) -> Result<()> {
        let value = value.into_js(scope)?.raw(scope);
        self.with_key(scope, key, |vm, object, key| {
            cache::shared::store(vm, object.into(), key, value, StoreMode::Sloppy)
        })
    }

    /// As `Object.freeze`.
    pub fn freeze(self, scope: &mut HandleScope) -> Result<()> {
        self.restrict(scope, Integrity::Frozen)
    }

    /// As `Object.seal`.
    pub fn seal(self, scope: &mut HandleScope) -> Result<()> {
        self.restrict(scope, Integrity::Sealed)
    }

    fn restrict(self, scope: &mut HandleScope, level: Integrity) -> Result<()> {
        let object: vm::Object = self.inner(scope);
        scope.attempt(|vm| match object.set_integrity(vm, level)? {
            true => Ok(()),
            false => Err(vm::error::type_error(vm, "Cannot prevent extensions")),
        })
    }
}

/// Names a property that no script, proxy trap or reflection can see. Any object of the isolate can have it, frozen or not.
///
/// ```
/// use smallblock::{Context, Number, Object, PrivateKey};
///
/// Context::new().scope(|scope| {
///     let (key, object, id) = (PrivateKey::new(scope), Object::new(scope), Number::new(scope, 7.0));
///     key.set(scope, object, id);
///     assert!(object.own_keys(scope)?.is_empty());
///     assert_eq!(key.get(scope, object).unwrap().to::<i32>(scope)?, 7);
///     Ok::<(), smallblock::Error>(())
/// })?;
/// # Ok::<(), smallblock::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct PrivateKey(Global<Symbol>);

impl PrivateKey {
    pub fn new(scope: &mut HandleScope) -> Self {
        let symbol = vm::Symbol::new_private(scope.vm, None);
        Self(Global::of(scope.vm, symbol.into()))
    }

    #[inline]
    fn key(&self, scope: &HandleScope) -> PropertyKey {
        PropertyKey::from_raw(self.0.value(scope.isolate))
    }

    /// The property is never inherited.
    #[inline]
    pub fn get<'s>(&self, scope: &mut HandleScope<'s>, object: Local<Object>) -> Option<Local<'s, Value>> {
        let (object, key) = (object.inner(scope), self.key(scope));
        own::get(scope.vm, object, key).map(|property| scope.hold(property.value))
    }

    pub fn set<T>(&self, scope: &mut HandleScope, object: Local<Object>, value: Local<T>) {
        let (object, key, value) = (object.inner(scope), self.key(scope), value.raw(scope));
        own::put(scope.vm, object, key, Property::new(value, Attributes::DEFAULT));
    }

    pub fn delete(&self, scope: &mut HandleScope, object: Local<Object>) {
        let (object, key) = (object.inner(scope), self.key(scope));
        own::remove(scope.vm, object, key);
    }
}
