//! Making, throwing and catching errors.

use smallblock::{Error, ErrorClass, ErrorObject, HandleScope, Local, Result, String, Value};

use crate::abi::{CText, EnvPointer, Handle, Out, Status, required};
use crate::api::{test, with_env, with_scripts, with_values};
use crate::env::ErrorInfo;

fn new_error<'s>(
    scope: &mut HandleScope<'s>,
    class: ErrorClass,
    code: Option<Local<String>>,
    message: Local<String>,
) -> Result<Local<'s, ErrorObject>> {
    let error = ErrorObject::new(scope, class, message);
    code.map_or(Ok(()), |code| error.define(scope, "code", code)).map(|()| error)
}

/// An error with one of Node's codes.
#[cold]
pub fn coded(scope: &mut HandleScope, class: ErrorClass, code: Option<&str>, message: &str) -> Error {
    let made = scope.nested(|scope| {
        let (code, message) = (code.map(|code| String::new(scope, code)).transpose()?, String::new(scope, message)?);
        new_error(scope, class, code, message).map(|error| Error::from_value(scope, error))
    });
    made.unwrap_or_else(|failure| failure)
}

fn create(env: EnvPointer, class: ErrorClass, code: Handle, message: Handle, result: Out<Handle>) -> Status {
    with_values(env, |api| {
        result.require()?;
        let message = api.cast(message, Status::StringExpected)?;
        let code = (!code.is_null()).then(|| api.cast(code, Status::StringExpected)).transpose()?;
        result.set(api.attempt(|scope| new_error(scope, class, code, message))?)
    })
}

fn throw(env: EnvPointer, class: ErrorClass, code: CText, message: CText) -> Status {
    with_scripts(env, |api| {
        api.env.throw(coded(api.scope, class, code.read().as_deref(), &required(message.read())?));
        Ok(())
    })
}

macro_rules! error_classes {
    ($($class:ident: $create:ident, $throw:ident;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $create(env: EnvPointer, code: Handle, message: Handle, result: Out<Handle>) -> Status {
            create(env, ErrorClass::$class, code, message, result)
        }

        #[unsafe(no_mangle)]
        extern "C" fn $throw(env: EnvPointer, code: CText, message: CText) -> Status {
            throw(env, ErrorClass::$class, code, message)
        }
    )*};
}

error_classes! {
    Error: napi_create_error, napi_throw_error;
    TypeError: napi_create_type_error, napi_throw_type_error;
    RangeError: napi_create_range_error, napi_throw_range_error;
    SyntaxError: node_api_create_syntax_error, node_api_throw_syntax_error;
}

#[unsafe(no_mangle)]
extern "C" fn napi_throw(env: EnvPointer, value: Handle) -> Status {
    with_scripts(env, |api| {
        let value = api.value(value)?;
        api.env.throw(Error::from_value(api.scope, value));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_is_error(env: EnvPointer, value: Handle, result: Out<bool>) -> Status {
    test::<ErrorObject>(env, value, result)
}

#[unsafe(no_mangle)]
extern "C" fn napi_is_exception_pending(env: EnvPointer, result: Out<bool>) -> Status {
    with_env(env, |env| result.set(env.exception.borrow().is_some()))
}

/// Termination looks like `null`, and stays pending.
#[unsafe(no_mangle)]
extern "C" fn napi_get_and_clear_last_exception(env: EnvPointer, result: Out<Handle>) -> Status {
    with_values(env, |api| {
        result.require()?;
        result.set(match api.env.exception.take() {
            Some(error) => api.attempt(|scope| error.into_value(scope)).unwrap_or_else(|_| Value::null(api.scope)),
            None => Value::undefined(api.scope),
        })
    })
}

/// The one function that leaves the last status as it is.
#[unsafe(no_mangle)]
extern "C" fn napi_get_last_error_info(env: EnvPointer, result: Out<*const ErrorInfo>) -> Status {
    match env {
        Some(env) if result.is_wanted() => result.set(env.last_error()).into(),
        _ => with_env(env, |_| result.require()),
    }
}
