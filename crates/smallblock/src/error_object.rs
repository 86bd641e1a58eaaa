//! Error objects, and passing between a thrown value and Rust's [`Error`].

use smallblock_vm::object::own;
use smallblock_vm::{self as vm, Attributes, Intrinsic, Kind, Property, names};

use crate::local::value_type;
use crate::{Error, Exception, HandleScope, Local, Object, Result, String, Value};

/// The class of a new [`ErrorObject`].
///
/// ```
/// use smallblock::{Context, ErrorClass, ErrorObject, String};
///
/// Context::new().scope(|scope| {
///     let message = String::new(scope, "too big")?;
///     let error = ErrorObject::new(scope, ErrorClass::RangeError, message);
///     assert_eq!(error.get(scope, "name")?.to::<std::string::String>(scope)?, "RangeError");
///     Ok::<(), smallblock::Error>(())
/// })?;
/// # Ok::<(), smallblock::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorClass {
    Error,
    EvalError,
    RangeError,
    ReferenceError,
    SyntaxError,
    TypeError,
}

value_type! {
    /// What `Error.isError` accepts.
    ///
    /// ```
    /// use smallblock::{Context, Error, ErrorClass, ErrorObject, String};
    ///
    /// Context::new().scope(|scope| {
    ///     let message = String::new(scope, "No such file")?;
    ///     let object = ErrorObject::new(scope, ErrorClass::TypeError, message);
    ///     object.set(scope, "code", "ENOENT")?;
    ///     assert_eq!(Error::from_value(scope, object).to_string(), "TypeError: No such file");
    ///     Ok::<(), Error>(())
    /// })?;
    /// # Ok::<(), Error>(())
    /// ```
    ErrorObject: Object, "an Error", |value| value.kind() == Some(Kind::Error)
}

impl ErrorObject {
    /// It has the current stack trace. No script runs.
    pub fn new<'s>(scope: &mut HandleScope<'s>, class: ErrorClass, message: Local<String>) -> Local<'s, Self> {
        let prototype = match class {
            ErrorClass::Error => Intrinsic::ErrorPrototype,
            ErrorClass::EvalError => Intrinsic::EvalErrorPrototype,
            ErrorClass::RangeError => Intrinsic::RangeErrorPrototype,
            ErrorClass::ReferenceError => Intrinsic::ReferenceErrorPrototype,
            ErrorClass::SyntaxError => Intrinsic::SyntaxErrorPrototype,
            ErrorClass::TypeError => Intrinsic::TypeErrorPrototype,
        };
        let (message, error) = (message.raw(scope), vm::Object::instance(scope.vm, Kind::Error, prototype));
        vm::error::stack::attach(scope.vm, error, vm::error::stack::Skip::Nothing);
        own::put(scope.vm, error, names::message(), Property::new(message, Attributes::HIDDEN));
        scope.hold(error)
    }
}

impl Error {
    /// What a host function returns to throw this very value.
    pub fn from_value<T>(scope: &mut HandleScope, value: Local<T>) -> Self {
        let value = value.raw(scope);
        Exception::thrown(scope.vm, value).into()
    }

    /// What a script would catch. An error that no script can catch comes back.
    pub fn into_value<'s>(self, scope: &mut HandleScope<'s>) -> Result<Local<'s, Value>> {
        if !matches!(self, Self::Exception(_)) {
            return Err(self);
        }
        scope.attempt_value(|vm| {
            let thrown = self.throw(vm);
            vm.catch(thrown)
        })
    }
}
