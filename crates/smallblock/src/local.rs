//! Handles that last as long as a scope.

#![expect(unsafe_code)]

use std::marker::PhantomData;

use smallblock_vm as vm;

use crate::isolate::IsolateId;
use crate::{HandleScope, Value};

/// A value of the type `T`, such as [`Object`](crate::Object). It dereferences to a handle of `T`'s supertype.
///
/// It cannot outlive its scope or leave its thread. Using it with another isolate panics.
///
/// ```
/// use smallblock::{Array, Context};
///
/// Context::new().scope(|scope| {
///     let array = scope.eval("['a', 'b']")?.cast::<Array>()?;
///     assert_eq!(array.get(scope, 1)?.to::<String>(scope)?, "b");
///     Ok::<(), smallblock::Error>(())
/// })?;
/// # Ok::<(), smallblock::Error>(())
/// ```
#[repr(C)]
pub struct Local<'s, T> {
    /// Cells do not move, so the handle has the value itself. The scope's list keeps it alive.
    value: vm::Value,
    isolate: IsolateId,
    marker: PhantomData<(&'s (), *const T)>,
}

impl<T> Clone for Local<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Local<'_, T> {}

impl<T> std::fmt::Debug for Local<'_, T> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.value.fmt(out)
    }
}

impl<'s, T> Local<'s, T> {
    /// The value is a `T`, and is kept alive for `'s`.
    #[inline]
    pub(crate) fn new(value: vm::Value, isolate: IsolateId) -> Self {
        Self { value, isolate, marker: PhantomData }
    }

    /// The value, for use in a scope's isolate.
    #[inline]
    pub(crate) fn raw(self, scope: &HandleScope) -> vm::Value {
        self.raw_in(scope.isolate)
    }

    #[inline]
    pub(crate) fn raw_in(self, isolate: IsolateId) -> vm::Value {
        assert!(self.isolate == isolate, "a handle was used with another isolate");
        self.value
    }

    /// The value, only to be looked at.
    #[inline]
    pub(crate) fn peek(self) -> vm::Value {
        self.value
    }

    /// The value is a `U`.
    #[inline]
    pub(crate) fn retype<U>(self) -> Local<'s, U> {
        Local::new(self.value, self.isolate)
    }

    #[inline]
    pub fn as_value(self) -> Local<'s, Value> {
        self.retype()
    }

    /// The value is a `U`.
    #[inline]
    pub(crate) fn retype_ref<U>(&self) -> &Local<'s, U> {
        // SAFETY: the layout is `repr(C)` and does not depend on the type.
        unsafe { &*std::ptr::from_ref(self).cast() }
    }
}

pub(crate) mod sealed {
    pub trait Test {
        fn accepts(value: smallblock_vm::Value) -> bool;
    }
}

/// A type of JavaScript value.
///
/// ```
/// use smallblock::{Array, Context, Promise, ValueType};
///
/// fn yields<T: ValueType>(source: &str) -> smallblock::Result<bool> {
///     Context::new().scope(|scope| Ok(scope.eval(source)?.is::<T>()))
/// }
/// assert!(yields::<Array>("[]")? && !yields::<Promise>("[]")?);
/// # Ok::<(), smallblock::Error>(())
/// ```
pub trait ValueType: sealed::Test + 'static {
    /// As an error names it, such as "an array".
    const DESCRIPTION: &'static str;
}

/// Declares a type that only names what handles refer to.
macro_rules! value_type {
    ($(#[$doc:meta])* $name:ident $(: $parent:ty)?, $description:literal, |$value:pat_param| $test:expr) => {
        $(#[$doc])*
        pub enum $name {}

        impl $crate::local::sealed::Test for $name {
            #[inline]
            fn accepts($value: smallblock_vm::Value) -> bool {
                $test
            }
        }

        impl $crate::ValueType for $name {
            const DESCRIPTION: &'static str = $description;
        }

        $(impl<'s> std::ops::Deref for $crate::Local<'s, $name> {
            type Target = $crate::Local<'s, $parent>;

            #[inline]
            fn deref(&self) -> &Self::Target {
                self.retype_ref()
            }
        })?
    };
}
pub(crate) use value_type;
