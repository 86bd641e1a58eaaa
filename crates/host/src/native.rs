//! Functions that are written in Rust, and the errors that they throw.

use std::fmt::Display;

use smallblock::{
    Arguments, Error, ErrorClass, ErrorObject, Function, HandleScope, IntoJs, Local, Object, Result, Value,
};

pub type Outcome<'s> = Result<Local<'s, Value>>;
pub type Native = for<'s> fn(&mut HandleScope<'s>, Arguments<'s>) -> Outcome<'s>;
pub type Table = &'static [(&'static str, Native)];

/// An object with the table's functions.
pub fn instantiate<'s>(scope: &mut HandleScope<'s>, table: Table) -> Result<Local<'s, Object>> {
    let object = Object::new(scope);
    for &(name, native) in table {
        let function = Function::with_scope(scope, name, native);
        object.define(scope, name, function)?;
    }
    Ok(object)
}

pub fn undefined<'s>(scope: &mut HandleScope<'s>) -> Outcome<'s> {
    Ok(Value::undefined(scope))
}

/// As `value | 0` for a number. Anything else is zero.
pub fn int32(value: Local<Value>) -> i32 {
    value.try_cast::<smallblock::Number>().map_or(0, Local::to_int32)
}

/// Makes an object whose properties have the given names, and values that convert.
macro_rules! object {
    ($scope:ident, { $($name:ident: $value:expr),* $(,)? }) => {{
        let object = smallblock::Object::new($scope);
        $(let value = $value;
        object.define($scope, stringify!($name), value)?;)*
        object
    }};
}
pub(crate) use object;

pub fn error_object<'s>(
    scope: &mut HandleScope<'s>,
    class: ErrorClass,
    message: impl Display,
) -> Result<Local<'s, ErrorObject>> {
    let message = smallblock::String::new(scope, &message.to_string())?;
    Ok(ErrorObject::new(scope, class, message))
}

/// An error with a `code`, by which programs tell Node's errors apart.
pub fn coded_error(scope: &mut HandleScope, class: ErrorClass, code: &str, message: impl Display) -> Error {
    let error = error_object(scope, class, message).and_then(|error| error.define(scope, "code", code).map(|()| error));
    error.map_or_else(|failure| failure, |error| Error::from_value(scope, error))
}

/// Calls a method.
pub fn invoke<'s>(
    scope: &mut HandleScope<'s>,
    object: Local<Object>,
    name: impl IntoJs,
    arguments: impl smallblock::IntoArguments,
) -> Outcome<'s> {
    object.get(scope, name)?.cast::<Function>()?.call(scope, object, arguments)
}
