//! Plain objects, arrays, dates and promises.

use smallblock::{Array, Date, Error, Global, Local, Object, Promise, Proxy, Value};

use crate::abi::{Elements, EnvPointer, Handle, Length, Out, Outcome, Returned, Status, ensure};
use crate::api::{test, with_scripts, with_values};
use crate::properties::as_name;

#[unsafe(no_mangle)]
extern "C" fn napi_get_global(env: EnvPointer, result: Out<Handle>) -> Status {
    with_values(env, |api| result.set(api.scope.global()))
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_object(env: EnvPointer, result: Out<Handle>) -> Status {
    with_values(env, |api| result.set(Object::new(api.scope)))
}

fn as_prototype(value: Local<Value>) -> Outcome<Option<Local<Object>>> {
    ensure(value.is_null() || value.is::<Object>(), Status::ObjectExpected).map(|()| value.try_cast())
}

#[unsafe(no_mangle)]
extern "C" fn node_api_create_object_with_properties(
    env: EnvPointer,
    prototype: Handle,
    names: Elements<Handle>,
    values: Elements<Handle>,
    count: Length,
    result: Out<Handle>,
) -> Status {
    with_values(env, |api| {
        result.require()?;
        let (names, values) = (names.iter(count)?, values.iter(count)?);
        let prototype = api.value(prototype).map_or(Ok(None), as_prototype)?;
        let object = Object::with_prototype(api.scope, prototype);
        for (name, value) in names.zip(values) {
            let (name, value) = (as_name(api.value(name)?)?, api.value(value)?);
            api.attempt(|scope| object.define(scope, name, value))?;
        }
        result.set(object)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_prototype(env: EnvPointer, object: Handle, result: Out<Handle>) -> Status {
    with_scripts(env, |api| {
        result.require()?;
        let object = api.coerce_to_object(object)?;
        // As in Node, no trap runs.
        if object.is::<Proxy>() {
            return result.set(Value::null(api.scope));
        }
        result.set(api.attempt(|scope| object.prototype(scope))?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn node_api_set_prototype(env: EnvPointer, object: Handle, prototype: Handle) -> Status {
    with_scripts(env, |api| {
        let (prototype, object) = (api.value(prototype)?, api.coerce_to_object(object)?);
        let prototype = as_prototype(prototype)?;
        ensure(api.attempt(|scope| object.set_prototype(scope, prototype))?, Status::GenericFailure)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_object_freeze(env: EnvPointer, object: Handle) -> Status {
    with_scripts(env, |api| api.coerce_to_object(object).and_then(|object| api.attempt(|scope| object.freeze(scope))))
}

#[unsafe(no_mangle)]
extern "C" fn napi_object_seal(env: EnvPointer, object: Handle) -> Status {
    with_scripts(env, |api| api.coerce_to_object(object).and_then(|object| api.attempt(|scope| object.seal(scope))))
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_array(env: EnvPointer, result: Out<Handle>) -> Status {
    with_values(env, |api| result.set(Array::new(api.scope)))
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_array_with_length(env: EnvPointer, length: usize, result: Out<Handle>) -> Status {
    with_values(env, |api| {
        let array = Array::new(api.scope);
        // Node takes the length as a C `int`, and a negative one for zero.
        api.attempt(|scope| array.set(scope, "length", (length as i32).max(0)))?;
        result.set(array)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_is_array(env: EnvPointer, value: Handle, result: Out<bool>) -> Status {
    test::<Array>(env, value, result)
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_array_length(env: EnvPointer, value: Handle, result: Out<u32>) -> Status {
    with_scripts(env, |api| {
        result.require()?;
        result.set(api.cast::<Array>(value, Status::ArrayExpected)?.length())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_date(env: EnvPointer, time: f64, result: Out<Handle>) -> Status {
    with_scripts(env, |api| result.set(Date::new(api.scope, time)))
}

#[unsafe(no_mangle)]
extern "C" fn napi_is_date(env: EnvPointer, value: Handle, result: Out<bool>) -> Status {
    test::<Date>(env, value, result)
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_date_value(env: EnvPointer, value: Handle, result: Out<f64>) -> Status {
    with_scripts(env, |api| {
        result.require()?;
        result.set(api.cast::<Date>(value, Status::DateExpected)?.time())
    })
}

/// What a `napi_deferred` points to. The addon owns it until it settles the promise.
struct Deferred(Global<Promise>);

#[unsafe(no_mangle)]
extern "C" fn napi_create_promise(env: EnvPointer, deferred: Out<Box<Deferred>>, result: Out<Handle>) -> Status {
    with_scripts(env, |api| {
        deferred.require().and(result.require())?;
        let promise = Promise::new(api.scope);
        deferred.offer(Deferred(Global::new(api.scope, promise)));
        result.set(promise)
    })
}

fn settle(env: EnvPointer, deferred: Returned<Deferred>, value: Handle, is_rejection: bool) -> Status {
    with_scripts(env, |api| {
        let (value, promise) = (api.value(value)?, deferred.take()?.0.get(api.scope));
        let outcome = if is_rejection { Err(Error::from_value(api.scope, value)) } else { Ok(value) };
        api.attempt(|scope| promise.resolve(scope, outcome))
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_resolve_deferred(env: EnvPointer, deferred: Returned<Deferred>, value: Handle) -> Status {
    settle(env, deferred, value, false)
}

#[unsafe(no_mangle)]
extern "C" fn napi_reject_deferred(env: EnvPointer, deferred: Returned<Deferred>, reason: Handle) -> Status {
    settle(env, deferred, reason, true)
}

#[unsafe(no_mangle)]
extern "C" fn napi_is_promise(env: EnvPointer, value: Handle, result: Out<bool>) -> Status {
    test::<Promise>(env, value, result)
}
