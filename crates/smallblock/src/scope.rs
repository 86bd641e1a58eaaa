//! Handle scopes, and the border between Rust's errors and a script's.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::panic::resume_unwind;

use smallblock_vm::{self as vm, Completion, Intrinsic, Termination, Throw, Vm, promise};

use crate::isolate::{IsolateId, host, shielded};
use crate::watchdog::Deadline;
use crate::{Context, Error, Exception, Local, Object, Result, Script, Value};

/// Access to an isolate with a current context. Its [`Local`] handles keep their values alive until it ends.
///
/// ```
/// use smallblock::{Context, Object};
///
/// Context::new().scope(|scope| {
///     let point = Object::new(scope);
///     point.set(scope, "x", 3)?;
///     scope.global().set(scope, "point", point)?;
///     assert_eq!(scope.eval("point.x ** 2")?.to::<i32>(scope)?, 9);
///     Ok::<(), smallblock::Error>(())
/// })?;
/// # Ok::<(), smallblock::Error>(())
/// ```
pub struct HandleScope<'s> {
    pub(crate) vm: &'s mut Vm,
    pub(crate) isolate: IsolateId,
    /// How many handles outer scopes have.
    outer_handles: usize,
    /// `'s` is this scope's alone, so no handle can pass for another scope's.
    brand: PhantomData<*mut &'s ()>,
}

impl Drop for HandleScope<'_> {
    #[inline]
    fn drop(&mut self) {
        host(self.vm).locals.truncate(self.outer_handles);
    }
}

impl<'s> HandleScope<'s> {
    /// The caller lends the scope only to code that is generic over its lifetime.
    #[inline]
    pub(crate) fn open(vm: &'s mut Vm) -> Self {
        let host = host(vm);
        Self { isolate: host.id, outer_handles: host.locals.len(), vm, brand: PhantomData }
    }

    /// The value is a `T`.
    #[inline]
    pub(crate) fn hold<T>(&mut self, value: impl Into<vm::Value>) -> Local<'s, T> {
        let value = value.into();
        if value.is_cell() {
            host(self.vm).locals.push(value);
        }
        Local::new(value, self.isolate)
    }

    /// Runs `work` in an inner scope, whose handles end with it. Use one in a loop that makes many.
    pub fn nested<R>(&mut self, work: impl for<'i> FnOnce(&mut HandleScope<'i>) -> R) -> R {
        work(&mut HandleScope::open(self.vm))
    }

    /// As [`nested`](Self::nested), with a way to pass handles out.
    pub fn escapable<R>(&mut self, work: impl for<'i> FnOnce(&mut EscapableHandleScope<'i, 's>) -> R) -> R {
        let mut inner = EscapableHandleScope { scope: HandleScope::open(self.vm), outer: PhantomData };
        work(&mut inner)
    }

    /// Runs `work` in an inner scope, with another context of the same isolate as the current one. Jobs that it starts belong
    /// to the context that was entered first.
    pub fn in_context<R>(
        &mut self,
        context: &Context,
        work: impl for<'i> FnOnce(&mut EscapableHandleScope<'i, 's>) -> R,
    ) -> R {
        let realm = context.realm(self.vm);
        shielded(
            |work| self.vm.in_realm(realm, work),
            |vm| work(&mut EscapableHandleScope { scope: HandleScope::open(vm), outer: PhantomData }),
        )
    }

    /// The current context's global object.
    pub fn global(&mut self) -> Local<'s, Object> {
        let global = self.vm.intrinsic(Intrinsic::Global);
        self.hold(global)
    }

    /// Runs a classic script, and gives its completion value.
    pub fn eval(&mut self, source: &str) -> Result<Local<'s, Value>> {
        Script::compile(self, "<eval>", source)?.run(self)
    }

    /// Runs promise jobs until there are none. See also [`Isolate::on_unhandled_rejection`](crate::Isolate::on_unhandled_rejection).
    pub fn run_jobs(&mut self) -> Result<()> {
        self.drain_jobs()?;
        while let Some((_, reason)) = promise::take_unhandled_rejection(self.vm) {
            let exception = Exception::thrown(self.vm, reason);
            match &mut host(self.vm).on_rejection {
                Some(hook) => hook(exception),
                None => return Err(exception.into()),
            }
        }
        Ok(())
    }

    /// As [`run_jobs`](Self::run_jobs), but leaves rejections for [`take_unhandled_rejection`](Self::take_unhandled_rejection).
    /// Jobs never run beneath a script.
    pub fn drain_jobs(&mut self) -> Result<()> {
        if vm::frame::activations(self.vm).next().is_some() {
            return Ok(());
        }
        self.attempt(|vm| {
            promise::run_jobs(vm)?;
            while smallblock_builtins::clean_up_weak_references(vm)? {
                promise::run_jobs(vm)?;
            }
            Ok(())
        })
    }

    /// Runs what may run a script or throw.
    #[inline]
    pub(crate) fn attempt<T>(&mut self, work: impl FnOnce(&mut Vm) -> Completion<T>) -> Result<T> {
        self.within_limit(|scope| work(scope.vm).map_err(|thrown| scope.error_of(thrown)))
    }

    /// As `attempt`, for a result that is a `T`.
    #[inline]
    pub(crate) fn attempt_value<T, V: Into<vm::Value>>(
        &mut self,
        work: impl FnOnce(&mut Vm) -> Completion<V>,
    ) -> Result<Local<'s, T>> {
        self.attempt(work).map(|value| self.hold(value))
    }

    /// Runs `work` as one call into scripts. The outermost such call keeps the time, and recovers from termination.
    #[inline]
    pub(crate) fn within_limit<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        struct Call<'a, 's>(&'a mut HandleScope<'s>);
        impl Drop for Call<'_, '_> {
            #[inline]
            fn drop(&mut self) {
                host(self.0.vm).depth -= 1;
            }
        }
        let host = host(self.vm);
        host.depth += 1;
        let is_outermost = host.depth == 1;
        let deadline =
            host.time_limit.filter(|_| is_outermost).and_then(|limit| Deadline::after(limit, host.terminator.clone()));
        let result = work(Call(self).0);
        drop(deadline);
        if is_outermost && self.vm.is_terminating() { Err(self.recover()) } else { result }
    }

    #[cold]
    fn recover(&mut self) -> Error {
        promise::discard_jobs(self.vm);
        if self.vm.termination() == Some(Termination::OutOfMemory) {
            vm::gc::collect_leftovers(self.vm);
        }
        let reason = host(self.vm).terminator.clone().recover(self.vm);
        if let Some(panic) = host(self.vm).panic.take() {
            resume_unwind(panic);
        }
        reason.unwrap_or(Termination::Requested).into()
    }

    #[cold]
    pub(crate) fn error_of(&mut self, thrown: Throw) -> Error {
        match self.vm.catch(thrown) {
            Ok(value) => Exception::thrown(self.vm, value).into(),
            Err(_) => self.vm.termination().unwrap_or(Termination::Requested).into(),
        }
    }
}

/// An inner scope that can pass handles to the scope around it.
///
/// ```
/// use smallblock::{Array, Context};
///
/// let length = Context::new().scope(|scope| {
///     let array = scope.escapable(|inner| {
///         let array = Array::from_iter(inner, [1, 2, 3])?;
///         Ok::<_, smallblock::Error>(inner.escape(array))
///     })?;
///     Ok::<_, smallblock::Error>(array.length())
/// })?;
/// assert_eq!(length, 3);
/// # Ok::<(), smallblock::Error>(())
/// ```
pub struct EscapableHandleScope<'i, 's> {
    scope: HandleScope<'i>,
    outer: PhantomData<*mut &'s ()>,
}

impl<'s> EscapableHandleScope<'_, 's> {
    pub fn escape<T>(&mut self, local: Local<'_, T>) -> Local<'s, T> {
        let (value, first_own) = (local.raw(&self.scope), self.scope.outer_handles);
        // The value takes the place of this scope's first handle, which moves to the end, and that place is given up.
        let locals = &mut host(self.scope.vm).locals;
        locals.push(value);
        let last = locals.len() - 1;
        locals.swap(first_own, last);
        self.scope.outer_handles += 1;
        Local::new(value, self.scope.isolate)
    }
}

impl<'i> Deref for EscapableHandleScope<'i, '_> {
    type Target = HandleScope<'i>;

    fn deref(&self) -> &HandleScope<'i> {
        &self.scope
    }
}

impl DerefMut for EscapableHandleScope<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.scope
    }
}
