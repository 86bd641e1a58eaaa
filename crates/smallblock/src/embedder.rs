//! What a host with an event loop needs of a context: a place for its state, the job queue, and globals made on demand.

use std::any::Any;

use smallblock_vm::library::Native;
use smallblock_vm::record::{Accessor, Owned};
use smallblock_vm::supplied::Key;
use smallblock_vm::{self as vm, Attributes, Call, Completion, Descriptor, PropertyKey, Vm, promise};

use crate::function::Held;
use crate::{Function, HandleScope, Local, Object, Promise, Result, Value};

type ContextData = Held<Vec<Box<dyn Any + Send>>>;

impl<'s> HandleScope<'s> {
    /// The current context's one `T`, which is made on first use and ends with the context. A [`Global`](crate::Global) in it
    /// keeps the context alive until it is taken out.
    ///
    /// ```
    /// #[derive(Default)]
    /// struct Visits(u32);
    ///
    /// let context = smallblock::Context::new();
    /// context.scope(|scope| scope.context_data::<Visits>().0 += 1);
    /// assert_eq!(context.scope(|scope| scope.context_data::<Visits>().0), 1);
    /// ```
    pub fn context_data<T: Default + Send + 'static>(&mut self) -> &mut T {
        let all = Owned::of_realm::<ContextData>(self.vm, Key::HostData, || Held(None)).0.get_or_insert_default();
        let index = all.iter().position(|data| data.is::<T>()).unwrap_or_else(|| {
            all.push(Box::<T>::default());
            all.len() - 1
        });
        all[index].downcast_mut().expect("found by its type")
    }

    /// Calls `function` without arguments, after the promise jobs that are already waiting.
    pub fn enqueue_job(&mut self, function: Local<Function>) {
        let function = function.raw(self);
        promise::enqueue_call(self.vm, function);
    }

    /// The oldest rejected promise that still has no handler. Each is given once.
    pub fn take_unhandled_rejection(&mut self) -> Option<Local<'s, Promise>> {
        promise::take_unhandled_rejection(self.vm).map(|(promise, _)| self.hold(promise))
    }
}

impl Local<'_, Object> {
    /// Defines a property whose value `make` gives when it is first read. Until it is read or assigned it is an accessor,
    /// and after that it is a writable property. It is never enumerable.
    ///
    /// ```
    /// use smallblock::{Context, IntoJs};
    ///
    /// let context = Context::new();
    /// context.scope(|scope| scope.global().define_lazily(scope, "answer", |scope| 42.into_js(scope)))?;
    /// assert_eq!(context.eval::<i32>("answer")?, 42);
    /// # Ok::<(), smallblock::Error>(())
    /// ```
    pub fn define_lazily<F>(self, scope: &mut HandleScope, name: &str, make: F) -> Result<()>
    where
        F: for<'c> Fn(&mut HandleScope<'c>) -> Result<Local<'c, Value>> + Send + 'static,
    {
        static GETTER: Native = Native::new("get", 0, |vm, call| {
            let value = call.capture(2).call(vm, vm::Value::UNDEFINED, &[])?;
            settle(vm, call, value).map(|_| value)
        });
        static SETTER: Native = Native::new("set", 1, |vm, call| settle(vm, call, call.arg(0)));
        let object: vm::Object = self.inner(scope);
        let make = Function::with_scope(scope, "", move |scope, _| make(scope)).raw(scope);
        scope.attempt(|vm| {
            let key = PropertyKey::named(vm, name);
            let captures = [object.into(), key.raw(), make];
            let [get, set] = [&GETTER, &SETTER].map(|native| vm::Function::native(vm, native, &captures).into());
            let property =
                vm::Property::new(Accessor::new(vm, get, set), Attributes::CONFIGURABLE | Attributes::ACCESSOR);
            object.define_or_throw(vm, key, &property.into())
        })
    }
}

/// Replaces a lazy property with its value, unless the object has been frozen. The captures are the object and the key.
fn settle(vm: &mut Vm, call: Call, value: vm::Value) -> Completion {
    if let Some(object) = call.capture(0).as_object() {
        object.define(vm, PropertyKey::from_raw(call.capture(1)), &Descriptor::data(value, Attributes::HIDDEN))?;
    }
    Ok(vm::Value::UNDEFINED)
}
