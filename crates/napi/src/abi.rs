//! The C types of `js_native_api_types.h`.
//!
//! Rust code cannot make the pointers and lengths here, so each came from an addon, whose promise to keep Node-API's rules
//! is what makes their methods safe. The promise lasts for one call, so nothing stores one of them, or a [`Handle`].

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_void};
use std::mem::{ManuallyDrop, MaybeUninit};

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

/// A box that the addon gives back. If the call is refused before it is taken, it is still the addon's.
#[repr(transparent)]
pub struct Returned<T>(ManuallyDrop<Option<Box<T>>>);

impl<T> Returned<T> {
    pub fn take(self) -> Outcome<Box<T>> {
        required(ManuallyDrop::into_inner(self.0))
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

/// The length of the arrays among the same function's parameters that have the same `PAIR`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Length<const PAIR: u8 = 0>(usize);

impl Length {
    #[inline]
    pub fn get(self) -> usize {
        self.0
    }
}

/// An addon's array, which may be null if it is empty.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Elements<T, const PAIR: u8 = 0>(*const T);

impl<T: Copy, const PAIR: u8> Elements<T, PAIR> {
    #[inline]
    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// Borrows nothing, so the addon may change the array from a callback, or ask for a result in it.
    #[inline]
    pub fn iter(self, length: Length<PAIR>) -> Outcome<impl Iterator<Item = T> + Clone> {
        ensure(length.0 == 0 || !self.is_null(), Status::InvalidArg)?;
        // SAFETY: the addon gave an array of that length.
        Ok((0..length.0).map(move |index| unsafe { self.0.add(index).read() }))
    }

    /// Only for copying at once, before any script runs or any result is stored.
    #[inline]
    pub fn slice(&self, length: Length<PAIR>) -> Outcome<&[T]> {
        if length.0 == 0 {
            return Ok(&[]);
        }
        ensure(!self.is_null(), Status::InvalidArg)?;
        // SAFETY: the addon gave an array of that length, and is waiting for this call.
        Ok(unsafe { std::slice::from_raw_parts(self.0, length.0) })
    }
}

/// An addon's string, whose length may be `NAPI_AUTO_LENGTH` if it ends with a zero.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text<T = u8, const PAIR: u8 = 0>(Elements<T, PAIR>);

impl<T: Copy + Into<u16>, const PAIR: u8> Text<T, PAIR> {
    pub fn address(self) -> Data {
        Data(self.0.0.cast_mut().cast())
    }

    /// As [`Elements::slice`].
    #[inline]
    pub fn units(&self, length: Length<PAIR>) -> Outcome<&[T]> {
        const AUTO_LENGTH: usize = usize::MAX;
        if length.0 == AUTO_LENGTH {
            return self.0.slice(Length(self.0.iter(length)?.take_while(|&unit| unit.into() != 0).count()));
        }
        ensure(length.0 <= i32::MAX as usize, Status::InvalidArg)?;
        self.0.slice(length)
    }
}

/// Comes in as the length of a [`Room`], and goes out as the length that was needed. Null if the addon wants neither.
#[repr(transparent)]
pub struct Capacity(Out<usize>);

impl Capacity {
    pub fn require(&self) -> Outcome {
        self.0.require()
    }
}

/// Where an array of results goes. Null if the addon does not want them.
#[repr(transparent)]
pub struct Room<T>(*mut T);

impl<T> Room<T> {
    #[inline]
    pub fn is_wanted(&self) -> bool {
        !self.0.is_null()
    }

    /// No more than `needed`, since some addons claim a length of `NAPI_AUTO_LENGTH`.
    #[inline]
    pub fn places(&mut self, length: Length, needed: usize) -> Option<&mut [MaybeUninit<T>]> {
        // SAFETY: the addon gave room for that many, and is waiting for this call.
        self.is_wanted().then(|| unsafe { std::slice::from_raw_parts_mut(self.0.cast(), length.0.min(needed)) })
    }

    /// Stores as many results as fit, and reports `total`.
    #[inline]
    pub fn fill(self, Capacity(capacity): Capacity, total: usize, results: impl Iterator<Item = T>) -> Outcome {
        if self.is_wanted() {
            capacity.require()?;
            // SAFETY: with an array, the addon gave its length there.
            unsafe { (0..capacity.0.read()).zip(results).for_each(|(index, it)| self.0.add(index).write(it)) };
        }
        capacity.offer(total);
        Ok(())
    }
}
