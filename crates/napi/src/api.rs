//! Calls from an addon into the engine. Each function of the API begins with one of the three here, by what it needs.

use smallblock::{HandleScope, Local, Object, Result, Value, ValueType};

use crate::abi::{EnvPointer, Handle, Out, Outcome, Status, ensure, required};
use crate::env::{Activation, Env};
use crate::scopes::OpenScopes;

/// For a function that touches no value.
#[inline]
pub fn with_env(env: EnvPointer, work: impl FnOnce(&'static Env) -> Outcome) -> Status {
    env.map_or(Status::InvalidArg, |env| env.record(work(env)))
}

/// For a function that works while an exception is pending, and during shutdown, when it must run no script.
#[inline]
pub fn with_values(env: EnvPointer, work: impl FnOnce(&mut Api) -> Outcome) -> Status {
    with_env(env, |env| {
        let mut activation = env.runtime.activation.get().ok_or(Status::GenericFailure)?;
        // SAFETY: `Env::enter` is waiting for the addon that made this call, since an addon uses only the environment that
        // it was entered with. Any call that `work` leads to has a newer activation, so this is the only reference.
        let Activation { scope, open_scopes } = unsafe { activation.as_mut() };
        work(&mut Api { env, scope, open_scopes })
    })
}

/// For a function that may run a script or throw.
#[inline]
pub fn with_scripts(env: EnvPointer, work: impl FnOnce(&mut Api) -> Outcome) -> Status {
    with_values(env, |api| {
        ensure(api.env.exception.borrow().is_none(), Status::PendingException)?;
        if api.env.runtime.is_shutting_down.get() {
            return Err(if api.env.version >= 10 { Status::CannotRunJs } else { Status::PendingException });
        }
        work(api)
    })
}

/// The engine, for the length of one call of the API.
pub struct Api<'a, 's> {
    pub env: &'static Env,
    pub scope: &'a mut HandleScope<'s>,
    pub open_scopes: &'a mut OpenScopes,
}

impl<'s> Api<'_, 's> {
    #[inline]
    pub fn value(&self, handle: Handle) -> Outcome<Local<'s, Value>> {
        required(handle.to_local(self.scope))
    }

    #[inline]
    pub fn cast<T: ValueType>(&self, handle: Handle, otherwise: Status) -> Outcome<Local<'s, T>> {
        self.value(handle)?.try_cast().ok_or(otherwise)
    }

    /// Wraps a primitive. `null` and `undefined` also throw.
    #[inline]
    pub fn coerce_to_object(&mut self, handle: Handle) -> Outcome<Local<'s, Object>> {
        let value = self.value(handle)?;
        value
            .try_cast()
            .map_or_else(|| self.attempt(|scope| value.to_object(scope)).or(Err(Status::ObjectExpected)), Ok)
    }

    /// An error becomes the pending exception.
    #[inline]
    pub fn attempt<T>(&mut self, work: impl FnOnce(&mut HandleScope<'s>) -> Result<T>) -> Outcome<T> {
        work(self.scope).map_err(|error| self.env.throw(error))
    }
}

/// The body of each `napi_is_...`.
#[inline]
pub fn test<T: ValueType>(env: EnvPointer, value: Handle, result: Out<bool>) -> Status {
    with_values(env, |api| result.set(api.value(value)?.is::<T>()))
}
