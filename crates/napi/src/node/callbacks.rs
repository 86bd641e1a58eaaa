//! Async contexts and callback scopes.
//!
//! In Node they feed `async_hooks`, and run promise jobs after a callback from a libuv handle. Here an addon is entered only by
//! a script or by the host's loop, which runs the jobs itself, so these only check their arguments.

use std::ptr::NonNull;

use smallblock::Object;

use crate::abi::{Data, Elements, EnvPointer, Handle, Length, Out, Outcome, Status, ensure};
use crate::api::{Api, with_env, with_scripts, with_values};
use crate::functions;

/// Stands for any context or scope.
const TOKEN: Data = Data(NonNull::dangling().as_ptr());

/// What async work, thread-safe functions and contexts are described by.
pub fn check_resource(api: &mut Api, resource: Handle, name: Handle) -> Outcome {
    let name = api.value(name)?;
    if !resource.is_null() {
        api.coerce_to_object(resource)?;
    }
    // An object's conversion is a script.
    ensure(!(api.env.runtime.is_shutting_down.get() && name.is::<Object>()), Status::StringExpected)?;
    api.attempt(|scope| name.to_string(scope)).map(drop).or(Err(Status::StringExpected))
}

#[unsafe(no_mangle)]
extern "C" fn napi_async_init(env: EnvPointer, resource: Handle, name: Handle, result: Out<Data>) -> Status {
    with_values(env, |api| check_resource(api, resource, name).and_then(|()| result.set(TOKEN)))
}

#[unsafe(no_mangle)]
extern "C" fn napi_async_destroy(env: EnvPointer, context: Data) -> Status {
    with_env(env, |_| ensure(context != Data::NULL, Status::InvalidArg))
}

#[unsafe(no_mangle)]
extern "C" fn napi_make_callback(
    env: EnvPointer,
    _context: Data,
    this: Handle,
    function: Handle,
    count: Length,
    arguments: Elements<Handle>,
    result: Out<Handle>,
) -> Status {
    with_scripts(env, |api| {
        let (arguments, this) = (arguments.iter(count)?, api.coerce_to_object(this)?);
        functions::call(api, *this, function, arguments, result)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_open_callback_scope(
    env: EnvPointer,
    _resource: Handle,
    _context: Data,
    result: Out<Data>,
) -> Status {
    with_env(env, |env| result.set(TOKEN).map(|()| env.open_callback_scopes.update(|count| count + 1)))
}

#[unsafe(no_mangle)]
extern "C" fn napi_close_callback_scope(env: EnvPointer, scope: Data) -> Status {
    with_env(env, |env| {
        ensure(scope != Data::NULL, Status::InvalidArg)?;
        let count = env.open_callback_scopes.get().checked_sub(1).ok_or(Status::CallbackScopeMismatch)?;
        env.open_callback_scopes.set(count);
        Ok(())
    })
}
