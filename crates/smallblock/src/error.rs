//! The one error type.

use std::fmt;

use smallblock_vm::{self as vm, Intrinsic, Termination, Throw, Vm};

use crate::isolate::host;
use crate::{Global, Location, Value};

/// The outcome of whatever may run a script.
///
/// ```
/// fn sum(context: &smallblock::Context) -> smallblock::Result<i32> {
///     context.eval("1 + 1")
/// }
/// assert_eq!(sum(&smallblock::Context::new())?, 2);
/// # Ok::<(), smallblock::Error>(())
/// ```
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a script gave no result. After any of these, the isolate can run the next script.
///
/// ```
/// let Err(smallblock::Error::Exception(thrown)) = smallblock::Context::new().eval::<()>("\nnull.x") else { panic!() };
/// assert_eq!(thrown.class, "TypeError");
/// assert_eq!(thrown.message, "Cannot read properties of null (reading 'x')");
/// assert_eq!(thrown.location.map(|location| location.line), Some(2));
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Error {
    /// A throw, a syntax error, an unhandled rejection, or a value of the wrong type.
    Exception(Box<Exception>),
    /// The script ran past [`Isolate::set_time_limit`](crate::Isolate::set_time_limit).
    TimedOut,
    /// The script needed more than [`Options::heap_limit`](crate::Options::heap_limit).
    OutOfMemory,
    /// See [`TerminateHandle`](crate::TerminateHandle).
    Terminated,
}

/// What was thrown. A host function that returns it throws the same value again.
///
/// ```
/// let outcome = smallblock::Context::new().eval::<()>("(function check() { throw new RangeError('too big'); })()");
/// let Err(smallblock::Error::Exception(thrown)) = outcome else { panic!() };
/// assert_eq!((&*thrown.class, &*thrown.message), ("RangeError", "too big"));
/// assert_eq!(thrown.frames[0], "check (<eval>:1:27)");
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exception {
    /// Such as `TypeError`. Empty if what was thrown is no error.
    pub class: String,
    pub message: String,
    /// Where an error was made or found, or where any other value was thrown.
    pub location: Option<Location>,
    /// The calls that led there, innermost first, as `name (file:line:column)`. Past a MiB of text, the rest are left out.
    pub frames: Vec<String>,
    /// `None` if the host made the exception.
    pub value: Option<Global<Value>>,
}

const CLASSES: [(&str, Intrinsic); 4] = [
    ("TypeError", Intrinsic::TypeErrorPrototype),
    ("RangeError", Intrinsic::RangeErrorPrototype),
    ("SyntaxError", Intrinsic::SyntaxErrorPrototype),
    ("ReferenceError", Intrinsic::ReferenceErrorPrototype),
];

impl Exception {
    pub(crate) fn thrown(vm: &mut Vm, value: vm::Value) -> Self {
        let vm::error::Report { class, message, location, frames } = vm::error::report(vm, value);
        Self { class, message, location, frames, value: Some(Global::of(vm, value)) }
    }

    /// The class and the message, such as `TypeError: f is not a function`.
    pub fn summary(&self) -> String {
        let separator = if self.class.is_empty() || self.message.is_empty() { "" } else { ": " };
        format!("{}{separator}{}", self.class, self.message)
    }
}

impl Error {
    fn of_class(class: &str, message: impl fmt::Display) -> Self {
        Exception { class: class.into(), message: message.to_string(), location: None, frames: Vec::new(), value: None }
            .into()
    }

    /// What a script sees as an `Error`.
    pub fn new(message: impl fmt::Display) -> Self {
        Self::of_class("Error", message)
    }

    pub fn type_error(message: impl fmt::Display) -> Self {
        Self::of_class("TypeError", message)
    }

    pub fn range_error(message: impl fmt::Display) -> Self {
        Self::of_class("RangeError", message)
    }

    /// Throws this in the running script. An error that ended some other isolate's script is an ordinary one here.
    #[cold]
    pub(crate) fn throw(self, vm: &mut Vm) -> Throw {
        let Self::Exception(exception) = self else {
            return if vm.is_terminating() { vm.pending_throw() } else { Self::new(self).throw(vm) };
        };
        let isolate = host(vm).id;
        if let Some(value) = exception.value.as_ref().filter(|value| value.is_of(isolate)) {
            return vm.throw(value.value(isolate));
        }
        let class = CLASSES.into_iter().find(|class| class.0 == exception.class);
        vm::error::throw(vm, class.map_or(Intrinsic::ErrorPrototype, |class| class.1), &exception.message)
    }
}

impl From<Exception> for Error {
    fn from(exception: Exception) -> Self {
        Self::Exception(Box::new(exception))
    }
}

impl From<Termination> for Error {
    fn from(reason: Termination) -> Self {
        match reason {
            Termination::Requested => Self::Terminated,
            Termination::TimedOut => Self::TimedOut,
            Termination::OutOfMemory => Self::OutOfMemory,
        }
    }
}

/// Any other error becomes an `Error` with its message.
impl From<Box<dyn std::error::Error + Send + Sync>> for Error {
    fn from(error: Box<dyn std::error::Error + Send + Sync>) -> Self {
        error.downcast().map_or_else(Self::new, |own| *own)
    }
}

impl fmt::Display for Exception {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.summary())?;
        match self.location.as_ref().filter(|_| self.frames.is_empty()) {
            Some(Location { file, line, column, .. }) => write!(out, "\n    at {file}:{line}:{column}"),
            None => self.frames.iter().try_for_each(|frame| write!(out, "\n    at {frame}")),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Exception(exception) => exception.fmt(out),
            Self::TimedOut => out.write_str("The script ran out of time"),
            Self::OutOfMemory => out.write_str("The script ran out of memory"),
            Self::Terminated => out.write_str("The script was terminated"),
        }
    }
}

impl std::error::Error for Error {}
