//! Values that an instance's data holds.
//!
//! Each is in a weak slot, which the data's `trace` marks, so nothing that `trace` does or omits can leave one dangling. The
//! value is made old when the slot is made, so only full collections need to trace, and stores need no barrier.

use std::marker::PhantomData;
use std::sync::Arc;

use smallblock_vm::record::Payload;
use smallblock_vm::{self as vm, gc};

use crate::isolate::IsolateId;
use crate::roots::{Slot, Slots};
use crate::{Error, FromJs, HandleScope, IntoJs, Local, Result, Value, ValueType};

#[derive(Default)]
struct Traces {
    slots: Slots,
    /// How many instances are mutably borrowed. Their data cannot be asked what it holds, so every slot is strong.
    borrows: usize,
    /// How many calls of members are under way.
    calls: usize,
    /// The values of the slots that those calls have made, which may be in no instance yet.
    recent: Vec<vm::Value>,
}

impl Payload for Traces {
    fn trace(&self, tracer: &mut gc::Tracer) {
        self.recent.iter().for_each(|&value| tracer.visit(value));
        if self.borrows > 0 && tracer.marks_old() {
            self.slots.trace(tracer);
        }
    }

    fn sweep(&mut self, tracer: &gc::Tracer) {
        if tracer.collection() == gc::Collection::Full {
            self.slots.sweep(tracer);
        }
    }
}

/// Undoes a change to the traces, even in a panic.
struct Undo<'a, 's, F: Fn(&mut Traces)>(&'a mut HandleScope<'s>, F);

impl<F: Fn(&mut Traces)> Drop for Undo<'_, '_, F> {
    #[inline]
    fn drop(&mut self) {
        self.1(self.0.vm.extension());
    }
}

#[inline]
pub(super) fn with_all_kept<'s, R>(scope: &mut HandleScope<'s>, work: impl FnOnce(&mut HandleScope<'s>) -> R) -> R {
    scope.vm.extension::<Traces>().borrows += 1;
    work(Undo(scope, |traces| traces.borrows -= 1).0)
}

#[inline]
pub(super) fn with_new_kept<'s, R>(scope: &mut HandleScope<'s>, work: impl FnOnce(&mut HandleScope<'s>) -> R) -> R {
    let traces = scope.vm.extension::<Traces>();
    let outer = traces.recent.len();
    traces.calls += 1;
    let leave = |traces: &mut Traces| {
        traces.calls -= 1;
        traces.recent.truncate(outer);
    };
    work(Undo(scope, leave).0)
}

/// A value that a [`class`](macro@crate::class)'s data holds. Unlike a [`Global`](crate::Global), it lets a cycle be collected.
///
/// The class's `#[js(trace)]` method must show it to the [`Tracer`]. Otherwise it is only a weak reference.
///
/// ```
/// use smallblock::{Context, Object, Traced, Tracer};
///
/// struct Parcel(Traced<Object>);
///
/// #[smallblock::class]
/// impl Parcel {
///     #[js(constructor)]
///     fn new(content: Traced<Object>) -> Self { Self(content) }
///
///     fn open(&self) -> &Traced<Object> { &self.0 }
///
///     #[js(trace)]
///     fn trace(&self, tracer: &mut Tracer) { tracer.visit(&self.0) }
/// }
/// let context = Context::new();
/// context.set_class::<Parcel>()?;
/// context.eval::<()>("var parcel = new Parcel({ grams: 20 })")?;
/// context.isolate().collect_garbage();
/// assert_eq!(context.eval::<u32>("parcel.open().grams")?, 20);
/// # Ok::<(), smallblock::Error>(())
/// ```
pub struct Traced<T>(Arc<Slot>, PhantomData<fn() -> T>);

impl<T> Traced<T> {
    /// Until it is in an instance, the value lasts as long as `local` does, or as the call of a member that makes this.
    pub fn new(scope: &mut HandleScope, local: Local<T>) -> Self {
        let value = local.raw(scope);
        gc::keep(scope.vm, value);
        let traces = scope.vm.extension::<Traces>();
        traces.recent.extend((traces.calls > 0).then_some(value));
        Self(traces.slots.add(scope.isolate, value), PhantomData)
    }

    /// It is a `TypeError` if the value was collected because nothing traced it.
    ///
    /// # Panics
    /// If the scope is another isolate's.
    pub fn get<'s>(&self, scope: &mut HandleScope<'s>) -> Result<Local<'s, T>> {
        let value = self.0.get(scope.isolate).map(|value| scope.hold(value));
        value.ok_or_else(|| Error::type_error("The value was collected, because its owner did not trace it"))
    }
}

impl<T> Clone for Traced<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<T> std::fmt::Debug for Traced<T> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("Traced")
    }
}

impl<T: ValueType> FromJs for Traced<T> {
    fn from_js(scope: &mut HandleScope, value: Local<Value>) -> Result<Self> {
        value.cast().map(|local| Self::new(scope, local))
    }
}

impl<T> IntoJs for &Traced<T> {
    fn into_js<'s>(self, scope: &mut HandleScope<'s>) -> Result<Local<'s, Value>> {
        self.get(scope).map(Local::as_value)
    }
}

impl<T> IntoJs for Traced<T> {
    fn into_js<'s>(self, scope: &mut HandleScope<'s>) -> Result<Local<'s, Value>> {
        (&self).into_js(scope)
    }
}

/// What a class shows its [`Traced`] values to, during a collection. A panic ends only the method that it happens in.
///
/// ```
/// use smallblock::{Function, Traced, Tracer};
///
/// struct Button { listeners: Vec<Traced<Function>> }
///
/// #[smallblock::class]
/// impl Button {
///     #[js(trace)]
///     fn trace(&self, tracer: &mut Tracer) {
///         self.listeners.iter().for_each(|listener| tracer.visit(listener));
///     }
/// }
/// ```
pub struct Tracer<'a> {
    collector: &'a mut gc::Tracer,
    isolate: IsolateId,
}

impl<'a> Tracer<'a> {
    pub(super) fn new(collector: &'a mut gc::Tracer, isolate: IsolateId) -> Self {
        Self { collector, isolate }
    }

    /// Keeps the value alive for as long as the instance is. Another isolate's value is ignored.
    pub fn visit<T>(&mut self, traced: &Traced<T>) {
        if traced.0.isolate == self.isolate {
            traced.0.get(self.isolate).inspect(|&value| self.collector.visit(value));
        }
    }
}
