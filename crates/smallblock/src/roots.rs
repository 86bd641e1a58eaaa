//! Handles that outlast scopes. They own no part of the isolate, so they may be dropped on any thread, at any time.

#![expect(unsafe_code)]

use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{self, Arc};

use smallblock_vm::gc::{Collection, Tracer};
use smallblock_vm::{self as vm, Vm};

use crate::isolate::{IsolateId, host};
use crate::{HandleScope, Local};

pub(crate) struct Slot {
    pub isolate: IsolateId,
    /// A value, or zero once a weak one has been collected.
    bits: AtomicU64,
}

impl Slot {
    #[inline]
    pub fn get(&self, isolate: IsolateId) -> Option<vm::Value> {
        assert!(self.isolate == isolate, "a handle was used with another isolate");
        // SAFETY: the isolate keeps the value alive, or clears the slot.
        Some(self.bits.load(Ordering::Relaxed))
            .filter(|&bits| bits != 0)
            .map(|bits| unsafe { vm::Value::from_bits(bits) })
    }
}

#[derive(Default)]
pub(crate) struct Slots {
    all: Vec<sync::Weak<Slot>>,
    /// The slots before this one have been through a collection, so their values are old.
    first_young: usize,
}

impl Slots {
    pub fn add(&mut self, isolate: IsolateId, value: vm::Value) -> Arc<Slot> {
        let slot = Arc::new(Slot { isolate, bits: value.bits().into() });
        if self.all.len() == self.all.capacity() {
            self.all.retain(|slot| slot.strong_count() > 0);
            self.all.reserve(self.all.len());
            self.first_young = 0;
        }
        self.all.push(Arc::downgrade(&slot));
        slot
    }

    pub fn trace(&self, tracer: &mut Tracer) {
        self.for_each(tracer.marks_old(), |_, value| tracer.visit(value));
    }

    /// Clears the slots whose values did not survive.
    pub fn sweep(&mut self, tracer: &Tracer) {
        self.for_each(tracer.collection() == Collection::Full, |slot, value| {
            if !tracer.is_live(value) {
                slot.bits.store(0, Ordering::Relaxed);
            }
        });
        self.first_young = self.all.len();
    }

    fn for_each(&self, includes_old: bool, mut visit: impl FnMut(&Slot, vm::Value)) {
        let first = if includes_old { 0 } else { self.first_young };
        for slot in self.all[first..].iter().filter_map(sync::Weak::upgrade) {
            slot.get(slot.isolate).inspect(|&value| visit(&slot, value));
        }
    }
}

/// An isolate's side of its handles.
#[derive(Default)]
pub(crate) struct Roots {
    strong: Slots,
    weak: Slots,
}

impl Roots {
    pub fn trace(&self, tracer: &mut Tracer) {
        self.strong.trace(tracer);
    }

    pub fn sweep(&mut self, tracer: &Tracer) {
        self.strong.first_young = self.strong.all.len();
        self.weak.sweep(tracer);
    }
}

/// Keeps a value alive outside any scope: V8's `Persistent`. A host function that holds one to its own context keeps that
/// context for as long as the isolate lasts.
///
/// ```
/// use smallblock::{Context, Function, Global};
///
/// let context = Context::new();
/// let add: Global<Function> = context.eval("(a, b) => a + b")?;
/// let sum: i32 = context.scope(|scope| add.get(scope).call(scope, (), (2, 3))?.to(scope))?;
/// assert_eq!(sum, 5);
/// # Ok::<(), smallblock::Error>(())
/// ```
pub struct Global<T>(Arc<Slot>, PhantomData<fn() -> T>);

impl<T> Global<T> {
    pub fn new(scope: &mut HandleScope, local: Local<T>) -> Self {
        let value = local.raw(scope);
        Self::of(scope.vm, value)
    }

    pub(crate) fn of(vm: &mut Vm, value: vm::Value) -> Self {
        let host = host(vm);
        Self(host.roots.strong.add(host.id, value), PhantomData)
    }

    pub(crate) fn is_of(&self, isolate: IsolateId) -> bool {
        self.0.isolate == isolate
    }

    #[inline]
    pub(crate) fn value(&self, isolate: IsolateId) -> vm::Value {
        self.0.get(isolate).expect("only weak handles are cleared")
    }

    /// # Panics
    /// If the scope is another isolate's.
    pub fn get<'s>(&self, scope: &mut HandleScope<'s>) -> Local<'s, T> {
        scope.hold(self.value(scope.isolate))
    }
}

impl<T> Clone for Global<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<T> std::fmt::Debug for Global<T> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("Global")
    }
}

/// Refers to a value for as long as something else keeps it alive.
///
/// ```
/// use smallblock::{Context, Weak};
///
/// let context = Context::new();
/// let weak = context.scope(|scope| scope.eval("globalThis.kept = {}").map(|object| Weak::new(scope, object)))?;
/// context.isolate().collect_garbage();
/// assert!(context.scope(|scope| weak.get(scope).is_some()));
/// # Ok::<(), smallblock::Error>(())
/// ```
pub struct Weak<T>(Arc<Slot>, PhantomData<fn() -> T>);

impl<T> Weak<T> {
    pub fn new(scope: &mut HandleScope, local: Local<T>) -> Self {
        let value = local.raw(scope);
        Self(host(scope.vm).roots.weak.add(scope.isolate, value), PhantomData)
    }

    /// `None` once the value has been collected.
    ///
    /// # Panics
    /// If the scope is another isolate's.
    pub fn get<'s>(&self, scope: &mut HandleScope<'s>) -> Option<Local<'s, T>> {
        self.0.get(scope.isolate).map(|value| scope.hold(value))
    }
}

impl<T> Clone for Weak<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}
