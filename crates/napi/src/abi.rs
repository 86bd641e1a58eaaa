//! The C types of `js_native_api_types.h`.
//!
//! Rust code cannot make an [`Out`] or a [`CText`], and makes a [`Handle`] only to give it away. So one that it reads came from
//! an addon, whose promise to keep Node-API's rules is what makes their methods safe.

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_void};

use smallblock::raw::RawValue;
use smallblock::{HandleScope, Local, Value};

use crate::env::Env;

macro_rules! statuses {
    ($($name:ident: $message:literal,)*) => {
        /// `napi_status`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(C)]
        #[expect(dead_code, reason = "the numbering has some that nothing returns")]
        pub enum Status { Ok, $($name),* }

        impl Status {
            pub fn message(self) -> Option<&'static CStr> {
                match self { Self::Ok => None, $(Self::$name => Some($message)),* }
            }
        }
    };
}

// Addons put these messages in the errors that they throw, and programs match on them, so they are Node's.
statuses! {
    InvalidArg: c"Invalid argument",
    ObjectExpected: c"An object was expected",
    StringExpected: c"A string was expected",
    NameExpected: c"A string or symbol was expected",
    FunctionExpected: c"A function was expected",
    NumberExpected: c"A number was expected",
    BooleanExpected: c"A boolean was expected",
    ArrayExpected: c"An array was expected",
    GenericFailure: c"Unknown failure",
    PendingException: c"An exception is pending",
    Cancelled: c"The async work item was cancelled",
    EscapeCalledTwice: c"napi_escape_handle already called on scope",
    HandleScopeMismatch: c"Invalid handle scope usage",
    CallbackScopeMismatch: c"Invalid callback scope usage",
    QueueFull: c"Thread-safe function queue is full",
    Closing: c"Thread-safe function handle is closing",
    BigIntExpected: c"A bigint was expected",
    DateExpected: c"A date was expected",
    ArrayBufferExpected: c"An arraybuffer was expected",
    DetachableArrayBufferExpected: c"A detachable arraybuffer was expected",
    WouldDeadlock: c"Main thread would deadlock",
    NoExternalBuffersAllowed: c"External buffers are not allowed",
    CannotRunJs: c"Cannot run JavaScript",
}

/// The error is never `Status::Ok`.
pub type Outcome<T = ()> = Result<T, Status>;

impl From<Outcome> for Status {
    #[inline]
    fn from(outcome: Outcome) -> Self {
        outcome.err().unwrap_or(Self::Ok)
    }
}

/// An argument that must not be null.
#[inline]
pub fn required<T>(argument: Option<T>) -> Outcome<T> {
    argument.ok_or(Status::InvalidArg)
}

#[inline]
pub fn ensure(condition: bool, otherwise: Status) -> Outcome {
    if condition { Ok(()) } else { Err(otherwise) }
}

/// `napi_env`.
pub type EnvPointer = Option<&'static Env>;

/// `napi_finalize`.
pub type Finalize = extern "C" fn(&'static Env, Data, Data);

/// An addon's pointer, which is only ever handed back.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Data(pub *mut c_void);

// SAFETY: nothing here reads through it.
unsafe impl Send for Data {}
// SAFETY: likewise.
unsafe impl Sync for Data {}

impl Data {
    pub const NULL: Self = Self(std::ptr::null_mut());
}

/// `napi_value`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Handle(Option<RawValue>);

impl Handle {
    pub const NULL: Self = Self(None);

    #[inline]
    pub fn is_null(self) -> bool {
        self.0.is_none()
    }

    #[inline]
    pub fn to_local<'s>(self, scope: &HandleScope<'s>) -> Option<Local<'s, Value>> {
        // SAFETY: an addon uses a value only with its own environment, and while the scope that it was made in is open.
        self.0.map(|raw| unsafe { raw.to_local(scope) })
    }
}

impl<T> From<Local<'_, T>> for Handle {
    #[inline]
    fn from(local: Local<T>) -> Self {
        Self(Some(local.to_raw()))
    }
}

/// Where a result goes. Null if the addon does not want it.
#[repr(transparent)]
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    #[inline]
    pub fn is_wanted(&self) -> bool {
        !self.0.is_null()
    }

    /// For a function that has effects, which must refuse before it has any.
    #[inline]
    pub fn require(&self) -> Outcome {
        ensure(self.is_wanted(), Status::InvalidArg)
    }

    /// Stores a result that the addon must take.
    #[inline]
    pub fn set(&self, value: impl Into<T>) -> Outcome {
        self.require().map(|()| self.offer(value))
    }

    /// Stores an optional result.
    #[inline]
    pub fn offer(&self, value: impl Into<T>) {
        if self.is_wanted() {
            // SAFETY: the addon gave it as a place for a `T`.
            unsafe { self.0.write(value.into()) };
        }
    }
}

/// A string that ends with a zero, or null.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct CText(*const c_char);

impl CText {
    pub fn read(&self) -> Option<Cow<'_, str>> {
        // SAFETY: the addon gave it as such a string.
        (!self.0.is_null()).then(|| decode(unsafe { CStr::from_ptr(self.0) }.to_bytes()))
    }
}

/// Bad UTF-8 becomes U+FFFD.
#[inline]
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    // Validation alone is several times quicker than the lossy conversion.
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// An addon's array, which may be null if it is empty.
///
/// # Safety
/// Unless it is null, `start` has that many elements for `'a`.
#[inline]
pub unsafe fn array<'a, T>(start: *const T, length: usize) -> Outcome<&'a [T]> {
    if length == 0 {
        return Ok(&[]);
    }
    ensure(!start.is_null(), Status::InvalidArg)?;
    // SAFETY: the caller's promise.
    Ok(unsafe { std::slice::from_raw_parts(start, length) })
}

/// An addon's string, whose length may be `NAPI_AUTO_LENGTH`.
///
/// # Safety
/// As for `array`, or with that length, the units end with a zero.
#[inline]
pub unsafe fn units<'a, T: Copy + Into<u16>>(start: *const T, length: usize) -> Outcome<&'a [T]> {
    const AUTO_LENGTH: usize = usize::MAX;
    let length = if length == AUTO_LENGTH && !start.is_null() {
        // SAFETY: it stops at the zero.
        (0..).take_while(|&index| unsafe { start.add(index).read() }.into() != 0).count()
    } else {
        ensure(length <= i32::MAX as usize, Status::InvalidArg).map(|()| length)?
    };
    // SAFETY: the caller's promise.
    unsafe { array(start, length) }
}
