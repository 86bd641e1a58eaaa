//! Objects, and the kinds of them other than functions.

use smallblock_vm::{self as vm, Completion, Intrinsic, Kind, PropertyKey, Vm, promise};

use crate::local::value_type;
use crate::{Error, Exception, HandleScope, IntoJs, Local, Result, String, Value};

value_type! {
    /// Any object. A key is anything that converts to a string, a number or a symbol.
    ///
    /// ```
    /// use smallblock::{Context, Object};
    ///
    /// Context::new().scope(|scope| {
    ///     let object = scope.eval("({ get answer() { return 42; } })")?.cast::<Object>()?;
    ///     assert_eq!(object.get(scope, "answer")?.to::<u8>(scope)?, 42);
    ///     Ok::<(), smallblock::Error>(())
    /// })?;
    /// # Ok::<(), smallblock::Error>(())
    /// ```
    Object: Value, "an object", |value| value.is_object()
}

impl Object {
    pub fn new<'s>(scope: &mut HandleScope<'s>) -> Local<'s, Self> {
        let object = vm::Object::plain(scope.vm);
        scope.hold(object)
    }

    /// As `Object.create`.
    pub fn with_prototype<'s>(scope: &mut HandleScope<'s>, prototype: Option<Local<Self>>) -> Local<'s, Self> {
        let prototype = prototype.map(|prototype| prototype.inner(scope));
        let object = vm::Object::new(scope.vm, Kind::Object, prototype);
        scope.hold(object)
    }
}

impl<T> Local<'_, T> {
    /// The VM's own handle for a value of this type.
    #[inline]
    pub(crate) fn inner<H: vm::value::Handle>(self, scope: &HandleScope) -> H {
        self.raw(scope).cast().expect("a handle's type is checked when it is made")
    }

    /// As `inner`, only to be looked at.
    #[inline]
    pub(crate) fn peek_as<H: vm::value::Handle>(self) -> H {
        self.peek().cast().expect("a handle's type is checked when it is made")
    }
}

impl Local<'_, Object> {
    pub(crate) fn with_key<T>(
        self,
        scope: &mut HandleScope,
        key: impl IntoJs,
        work: impl FnOnce(&mut Vm, vm::Object, PropertyKey) -> Completion<T>,
    ) -> Result<T> {
        let (object, key) = (self.inner(scope), key.into_js(scope)?.raw(scope));
        scope.attempt(|vm| key.to_key(vm).and_then(|key| work(vm, object, key)))
    }

    pub fn get<'s>(self, scope: &mut HandleScope<'s>, key: impl IntoJs) -> Result<Local<'s, Value>> {
        self.with_key(scope, key, |vm, object, key| object.get(vm, key)).map(|value| scope.hold(value))
    }

    /// Assigns as strict code does.
    pub fn set(self, scope: &mut HandleScope, key: impl IntoJs, value: impl IntoJs) -> Result<()> {
        let value = value.into_js(scope)?.raw(scope);
        self.with_key(scope, key, |vm, object, key| object.set(vm, key, value))
    }

    /// Makes an own property as a literal does, whatever the object inherits.
    pub fn define(self, scope: &mut HandleScope, key: impl IntoJs, value: impl IntoJs) -> Result<()> {
        let value = value.into_js(scope)?.raw(scope);
        self.with_key(scope, key, |vm, object, key| object.create(vm, key, value))
    }

    /// As `key in object`.
    pub fn has(self, scope: &mut HandleScope, key: impl IntoJs) -> Result<bool> {
        self.with_key(scope, key, |vm, object, key| object.has(vm, key))
    }

    /// Returns whether the property is gone.
    pub fn delete(self, scope: &mut HandleScope, key: impl IntoJs) -> Result<bool> {
        self.with_key(scope, key, |vm, object, key| object.delete(vm, key))
    }

    /// As `Object.keys`.
    pub fn keys<'s>(self, scope: &mut HandleScope<'s>) -> Result<Vec<Local<'s, String>>> {
        self.list_keys(scope, vm::Object::enumerable_keys)
    }

    /// Each key that `list` gives is a `T`.
    pub(crate) fn list_keys<'s, T>(
        self,
        scope: &mut HandleScope<'s>,
        list: fn(vm::Object, &mut Vm) -> Completion<vm::List>,
    ) -> Result<Vec<Local<'s, T>>> {
        let object = self.inner(scope);
        let keys = scope.attempt(|vm| list(object, vm))?;
        let hold = |key: PropertyKey| {
            let name = key.to_value(scope.vm);
            scope.hold(name)
        };
        Ok(keys.keys().map(hold).collect())
    }

    /// An object or `null`.
    pub fn prototype<'s>(self, scope: &mut HandleScope<'s>) -> Result<Local<'s, Value>> {
        let object: vm::Object = self.inner(scope);
        scope.attempt_value(|vm| object.get_prototype(vm).map(|it| it.map_or(vm::Value::NULL, vm::Value::from)))
    }

    /// As `Reflect.setPrototypeOf`: returns false if the object refuses.
    pub fn set_prototype(self, scope: &mut HandleScope, prototype: Option<Local<Object>>) -> Result<bool> {
        let (object, prototype) = (self.inner::<vm::Object>(scope), prototype.map(|prototype| prototype.inner(scope)));
        scope.attempt(|vm| object.set_prototype(vm, prototype))
    }
}

value_type! {
    /// ```
    /// use smallblock::{Array, Context, Proxy};
    ///
    /// Context::new().scope(|scope| {
    ///     let proxy = scope.eval("new Proxy([], {})")?.cast::<Proxy>()?;
    ///     assert!(proxy.target(scope).unwrap().is::<Array>());
    ///     Ok::<(), smallblock::Error>(())
    /// })?;
    /// # Ok::<(), smallblock::Error>(())
    /// ```
    Proxy: Object, "a Proxy", |value| value.kind().is_some_and(Kind::is_proxy)
}

impl Local<'_, Proxy> {
    /// `None` once it is revoked.
    pub fn target<'s>(self, scope: &mut HandleScope<'s>) -> Option<Local<'s, Object>> {
        vm::proxy::target_and_handler(self.inner(scope)).map(|(target, _)| scope.hold(target))
    }
}

value_type! {
    /// ```
    /// use smallblock::{Array, Context};
    ///
    /// Context::new().scope(|scope| {
    ///     let array = Array::from_iter(scope, ["a", "b"])?;
    ///     array.push(scope, "c")?;
    ///     assert_eq!(array.to_string(scope)?.to_rust(), "a,b,c");
    ///     Ok::<(), smallblock::Error>(())
    /// })?;
    /// # Ok::<(), smallblock::Error>(())
    /// ```
    Array: Object, "an array", |value| value.kind() == Some(Kind::Array)
}

impl Array {
    pub fn new<'s>(scope: &mut HandleScope<'s>) -> Local<'s, Self> {
        let array = vm::Array::new(scope.vm);
        scope.hold(array)
    }

    pub fn from_iter<'s>(
        scope: &mut HandleScope<'s>,
        elements: impl IntoIterator<Item: IntoJs>,
    ) -> Result<Local<'s, Self>> {
        let local = Self::new(scope);
        let array: vm::Array = local.inner(scope);
        /// An iterator may promise more than it gives, or never end.
        const MOST_RESERVED: usize = 1 << 20;
        let elements = elements.into_iter();
        scope.attempt(|vm| array.reserve(vm, elements.size_hint().0.min(MOST_RESERVED)))?;
        for element in elements {
            scope.nested(|scope| {
                let element = element.into_js(scope)?.raw(scope);
                scope.attempt(|vm| array.push(vm, element))
            })?;
        }
        Ok(local)
    }
}

impl Local<'_, Array> {
    pub fn length(self) -> u32 {
        self.peek().cast().map_or(0, vm::Array::length)
    }

    pub fn push(self, scope: &mut HandleScope, value: impl IntoJs) -> Result<()> {
        match self.length() {
            u32::MAX => Err(Error::range_error("Invalid array length")),
            length => self.set(scope, length, value),
        }
    }
}

value_type! {
    /// ```
    /// smallblock::Context::new().scope(|scope| assert_eq!(smallblock::Date::new(scope, 86_400_000.5).time(), 86_400_000.0));
    /// ```
    Date: Object, "a Date", |value| value.kind() == Some(Kind::Date)
}

impl Date {
    /// From milliseconds since 1970 began in UTC. A time out of range gives an invalid date.
    pub fn new<'s>(scope: &mut HandleScope<'s>, time: f64) -> Local<'s, Self> {
        let date = vm::Object::instance(scope.vm, Kind::Date, Intrinsic::DatePrototype);
        date.set_field(scope.vm, 0, smallblock_builtins::time::clip(time).into());
        scope.hold(date)
    }
}

impl Local<'_, Date> {
    /// As `getTime`.
    pub fn time(self) -> f64 {
        self.peek().as_object().and_then(|date| date.field(0).as_number()).unwrap_or(f64::NAN)
    }
}

value_type! {
    /// See [`Context::resolve`](crate::Context::resolve) for awaiting one.
    ///
    /// ```
    /// use smallblock::{Context, Promise};
    ///
    /// Context::new().scope(|scope| {
    ///     let promise = Promise::new(scope);
    ///     assert!(promise.outcome(scope).is_none());
    ///     promise.resolve(scope, 7)?;
    ///     assert_eq!(promise.outcome(scope).unwrap()?.to::<i32>(scope)?, 7);
    ///     Ok::<(), smallblock::Error>(())
    /// })?;
    /// # Ok::<(), smallblock::Error>(())
    /// ```
    Promise: Object, "a Promise", |value| value.kind() == Some(Kind::Promise)
}

impl Promise {
    /// A pending promise, which only the host can settle.
    pub fn new<'s>(scope: &mut HandleScope<'s>) -> Local<'s, Self> {
        let promise = promise::Promise::new(scope.vm);
        scope.hold(promise)
    }
}

impl Local<'_, Promise> {
    /// `None` while it is pending. Looking at a rejection counts as handling it.
    pub fn outcome<'s>(self, scope: &mut HandleScope<'s>) -> Option<Result<Local<'s, Value>>> {
        let promise: promise::Promise = self.inner(scope);
        let outcome = promise.outcome()?.inspect_err(|_| promise.mark_handled(scope.vm));
        Some(outcome.map(|value| scope.hold(value)).map_err(|reason| Exception::thrown(scope.vm, reason).into()))
    }

    /// Fulfils the promise or makes it follow another, or rejects it if the value is an `Err`. Does nothing once it is settled.
    pub fn resolve(self, scope: &mut HandleScope, value: impl IntoJs) -> Result<()> {
        let (promise, value): (promise::Promise, _) =
            (self.inner(scope), value.into_js(scope).map(|value| value.raw(scope)));
        scope.attempt(|vm| {
            let thrown = value.map_err(|error| error.throw(vm));
            let outcome = promise::caught(vm, thrown)?;
            if promise.outcome().is_none() { promise.complete(vm, outcome) } else { Ok(()) }
        })
    }

    pub fn reject(self, scope: &mut HandleScope, error: Error) -> Result<()> {
        self.resolve(scope, Err::<(), _>(error))
    }
}
