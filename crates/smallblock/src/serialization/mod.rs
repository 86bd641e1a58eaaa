//! `serde` in both directions. Values take the forms that they would have in JSON, but never pass through text.

mod reader;
mod writer;

use std::fmt::Display;

use serde_core::de::DeserializeOwned;
use serde_core::{Serialize, de, ser};

use crate::{Error, FromJs, HandleScope, IntoJs, Local, Result, Value};

/// How deeply values may nest. Passing it is also how a cycle is found.
const MAX_DEPTH: usize = 256;

/// Converts a type through `serde`, wherever [`FromJs`] or [`IntoJs`] is wanted.
///
/// ```
/// use smallblock::{Context, Serde};
///
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct Point { x: f64, y: f64 }
///
/// let context = Context::new();
/// context.set_function("flip", |Serde(Point { x, y })| Serde(Point { x: y, y: x }))?;
/// assert_eq!(context.eval::<f64>("flip({ x: 1, y: 2 }).x")?, 2.0);
/// # Ok::<(), smallblock::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Serde<T>(pub T);

impl<T: DeserializeOwned> FromJs for Serde<T> {
    fn from_js(scope: &mut HandleScope, value: Local<Value>) -> Result<Self> {
        from_value(scope, value).map(Self)
    }
}

impl<T: Serialize> IntoJs for Serde<T> {
    fn into_js<'s>(self, scope: &mut HandleScope<'s>) -> Result<Local<'s, Value>> {
        to_value(scope, &self.0)
    }
}

/// Makes a script's value. Bytes become a `Uint8Array`, and an integer that a number cannot hold becomes a BigInt.
///
/// ```
/// smallblock::Context::new().scope(|scope| {
///     let pair = smallblock::to_value(scope, &("a", [1, 2]))?;
///     assert_eq!(pair.to_string(scope)?.to_rust(), "a,1,2");
///     Ok::<(), smallblock::Error>(())
/// })?;
/// # Ok::<(), smallblock::Error>(())
/// ```
pub fn to_value<'s, T: Serialize + ?Sized>(scope: &mut HandleScope<'s>, value: &T) -> Result<Local<'s, Value>> {
    scope.within_limit(|scope| writer::write(scope, value)).map(|value| scope.hold(value))
}

/// Reads a script's value. Of an object, it reads the own enumerable properties that are not `undefined`.
///
/// A cycle, or nesting deeper than 256, is a `RangeError`. The result must fit in what is left of the heap's limit.
///
/// ```
/// smallblock::Context::new().scope(|scope| {
///     let pair = scope.eval("['a', 2n ** 60n]")?;
///     assert_eq!(smallblock::from_value::<(char, u64)>(scope, pair)?, ('a', 1 << 60));
///     Ok::<(), smallblock::Error>(())
/// })?;
/// # Ok::<(), smallblock::Error>(())
/// ```
pub fn from_value<T: DeserializeOwned>(scope: &mut HandleScope, value: Local<Value>) -> Result<T> {
    let value = value.raw(scope);
    scope.within_limit(|scope| reader::read(scope, value))
}

/// Checks that a value may be entered at this depth.
#[inline]
fn descend(scope: &mut HandleScope, depth: usize) -> Result<()> {
    if depth > MAX_DEPTH {
        return Err(Error::range_error("The value is circular, or nested too deeply"));
    }
    scope.vm.poll().and_then(|()| scope.vm.check_native_stack()).map_err(|thrown| scope.error_of(thrown))
}

impl ser::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Self::type_error(message)
    }
}

impl de::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Self::type_error(message)
    }
}
