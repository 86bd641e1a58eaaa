//! The memory of a `SharedArrayBuffer`, which isolates on any thread may share, and those who wait on it.

#![expect(unsafe_code)]

use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::collections::BTreeMap;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::Thread;

use crate::record::Payload;

/// It has room for its largest length from the start, so it never moves.
pub struct SharedMemory {
    data: NonNull<u8>,
    layout: Layout,
    length: AtomicUsize,
    max_length: Option<usize>,
    waiters: Mutex<Waiters>,
}

/// By byte index, and then in order of arrival.
type Waiters = BTreeMap<(usize, u64), Arc<Waiter>>;

// SAFETY: the allocation is freed only on drop, and its contents are bytes that any value of is valid.
unsafe impl Send for SharedMemory {}
// SAFETY: likewise.
unsafe impl Sync for SharedMemory {}

impl Payload for Arc<SharedMemory> {
    /// Its largest, since growing allocates nothing that could notice the heap's limit.
    fn size(&self) -> usize {
        self.layout.size()
    }
}

/// One call of `Atomics.wait` or `Atomics.waitAsync`. Notifying it unparks the thread that made it.
pub struct Waiter {
    key: (usize, u64),
    thread: Thread,
    is_notified: AtomicBool,
}

impl Waiter {
    pub fn is_notified(&self) -> bool {
        self.is_notified.load(Ordering::SeqCst)
    }
}

impl SharedMemory {
    pub(super) fn new(length: usize, max_length: Option<usize>) -> Option<Self> {
        let layout = Layout::from_size_align(max_length.unwrap_or(0).max(length).max(1), align_of::<u64>()).ok()?;
        // SAFETY: the layout is not empty.
        let data = NonNull::new(unsafe { alloc_zeroed(layout) })?;
        Some(Self { data, layout, length: length.into(), max_length, waiters: Mutex::default() })
    }

    pub(super) fn data(&self) -> *mut u8 {
        self.data.as_ptr()
    }

    pub fn length(&self) -> usize {
        self.length.load(Ordering::SeqCst)
    }

    pub fn max_length(&self) -> Option<usize> {
        self.max_length
    }

    /// Fails if `length` is below the current one or above the maximum.
    pub fn grow(&self, length: usize) -> bool {
        Some(length) <= self.max_length && self.length.fetch_max(length, Ordering::SeqCst) <= length
    }

    fn waiters(&self) -> MutexGuard<'_, Waiters> {
        self.waiters.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Joins the waiters if `should_wait`, which no notification can come between.
    pub fn add_waiter(&self, byte_index: usize, should_wait: impl FnOnce() -> bool) -> Option<Arc<Waiter>> {
        static ARRIVALS: AtomicU64 = AtomicU64::new(0);
        let mut waiters = self.waiters();
        let key = (byte_index, ARRIVALS.fetch_add(1, Ordering::Relaxed));
        let waiter =
            should_wait().then(|| Arc::new(Waiter { key, thread: std::thread::current(), is_notified: false.into() }));
        waiters.extend(waiter.clone().map(|waiter| (key, waiter)));
        waiter
    }

    /// Stops waiting. Returns whether the waiter had been notified.
    pub fn remove_waiter(&self, waiter: &Arc<Waiter>) -> bool {
        self.waiters().remove(&waiter.key);
        waiter.is_notified()
    }

    /// Wakes up to `count` waiters, and returns how many there were.
    pub fn notify(&self, byte_index: usize, count: usize) -> usize {
        let wake = |(_, waiter): (_, Arc<Waiter>)| {
            waiter.is_notified.store(true, Ordering::SeqCst);
            waiter.thread.unpark();
            1
        };
        self.waiters().extract_if((byte_index, 0)..(byte_index + 1, 0), |_, _| true).take(count).map(wake).sum()
    }
}

impl Drop for SharedMemory {
    fn drop(&mut self) {
        // SAFETY: allocated with this layout, and no buffer refers to it any more.
        unsafe { dealloc(self.data.as_ptr(), self.layout) };
    }
}
