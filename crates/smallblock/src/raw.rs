//! Handles and scopes without lifetimes, for bindings to languages that have none. Rust programs have no need of them.

#![expect(unsafe_code)]

use smallblock_vm as vm;

use crate::isolate::host;
use crate::{HandleScope, Local, Value};

/// A [`Local`] as one word, which is never zero. It keeps nothing alive.
///
/// ```
/// smallblock::Context::new().scope(|scope| {
///     let raw = smallblock::Object::new(scope).to_raw();
///     // SAFETY: the handle is this scope's.
///     assert!(unsafe { raw.to_local(scope) }.is::<smallblock::Object>());
/// });
/// ```
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct RawValue(vm::Value);

impl RawValue {
    /// # Safety
    /// It came from a handle of this isolate, which lasts as long as the result is used.
    #[inline]
    pub unsafe fn to_local<'s>(self, scope: &HandleScope<'s>) -> Local<'s, Value> {
        Local::new(self.0, scope.isolate)
    }
}

impl<T> Local<'_, T> {
    #[inline]
    pub fn to_raw(self) -> RawValue {
        RawValue(self.peek())
    }
}

/// The start of an inner scope that is closed by a call, not by leaving a closure.
///
/// ```
/// smallblock::Context::new().scope(|scope| {
///     let inner = smallblock::raw::RawScope::open(scope);
///     smallblock::Object::new(scope);
///     // SAFETY: it was opened in this scope, and the object's handle is not used again.
///     unsafe { inner.close(scope) };
/// });
/// ```
#[derive(Clone, Copy, Debug)]
pub struct RawScope {
    /// How many handles outlast the scope.
    outer_handles: usize,
}

impl RawScope {
    /// If it is not closed, it ends with `scope`.
    #[inline]
    pub fn open(scope: &mut HandleScope) -> Self {
        Self { outer_handles: host(scope.vm).locals.len() }
    }

    /// As `open`, for a scope that may [`escape`](Self::escape) a handle.
    pub fn open_escapable(scope: &mut HandleScope) -> Self {
        host(scope.vm).locals.push(vm::Value::UNDEFINED);
        Self::open(scope)
    }

    /// Makes a handle last as long as those of the scope around this one.
    ///
    /// # Safety
    /// This is from `open_escapable`, is still open, and has escaped no other handle.
    pub unsafe fn escape<T>(self, scope: &mut HandleScope, local: Local<T>) {
        let value = local.raw(scope);
        host(scope.vm).locals[self.outer_handles - 1] = value;
    }

    /// # Safety
    /// This was opened in `scope`, and no handle made since is used again, unless it escaped.
    #[inline]
    pub unsafe fn close(self, scope: &mut HandleScope) {
        host(scope.vm).locals.truncate(self.outer_handles);
    }
}
