//! Lets another thread ask for the debugger's attention.

#![expect(unsafe_code)]

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::state;
use crate::Vm;

/// The VM's `stop_limit`, which does not move.
struct Limit(*const AtomicUsize);

// SAFETY: the target is atomic, and the VM takes the pointer away, under its lock, before it is freed.
unsafe impl Send for Limit {}

#[derive(Default)]
struct Shared {
    is_pending: AtomicBool,
    limit: Mutex<Option<Limit>>,
}

impl Shared {
    fn set_limit(&self, limit: Option<Limit>) {
        *self.limit.lock().unwrap_or_else(PoisonError::into_inner) = limit;
    }
}

/// The VM's end.
#[derive(Default)]
pub(super) struct Interrupts(Arc<Shared>);

impl Interrupts {
    pub fn is_pending(&self) -> bool {
        self.0.is_pending.load(Ordering::SeqCst)
    }

    pub fn take(&self) -> bool {
        self.0.is_pending.swap(false, Ordering::SeqCst)
    }
}

impl Drop for Interrupts {
    fn drop(&mut self) {
        self.0.set_limit(None);
    }
}

/// Has the debugger called at the next statement that runs. Any thread may use it, and it may outlive its isolate.
#[derive(Clone)]
pub struct Interrupter(Arc<Shared>);

impl Interrupter {
    #[doc(hidden)]
    pub fn of(vm: &mut Vm) -> Self {
        let shared = state(vm).interrupts.0.clone();
        shared.set_limit(Some(Limit(&raw const vm.stop_limit)));
        Self(shared)
    }

    pub fn interrupt(&self) {
        self.0.is_pending.store(true, Ordering::SeqCst);
        if let Some(limit) = &*self.0.limit.lock().unwrap_or_else(PoisonError::into_inner) {
            // SAFETY: see `Limit`.
            unsafe { (*limit.0).store(0, Ordering::SeqCst) };
        }
    }
}
