//! Waiting on shared memory, by blocking the thread or with a promise that the job queue settles.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Promise;
use super::jobs::Queue;
use crate::typed_array::{SharedMemory, Waiter};
use crate::{Completion, JsString, Value, Vm};

/// How long a sleeping thread may take to notice that its script was terminated.
const LONGEST_SLEEP: Duration = Duration::from_millis(50);

/// A place among the waiters on some memory, which is given up when this is dropped.
pub struct Ticket {
    pub memory: Arc<SharedMemory>,
    pub waiter: Arc<Waiter>,
    pub deadline: Option<Instant>,
}

pub(super) struct Wait {
    ticket: Ticket,
    pub promise: Promise,
}

impl Wait {
    /// With its waiter, and its share of the memory's table of those.
    pub const SIZE: usize = size_of::<Self>() + 128;
}

impl Ticket {
    fn is_due(&self) -> bool {
        self.waiter.is_notified() || self.deadline.is_some_and(|deadline| deadline <= Instant::now())
    }

    fn finish(self, vm: &mut Vm) -> Value {
        JsString::new(vm, if self.memory.remove_waiter(&self.waiter) { "ok" } else { "timed-out" }).into()
    }

    /// Blocks the thread, and gives `"ok"` or `"timed-out"`.
    pub fn block(self, vm: &mut Vm) -> Completion {
        while !self.is_due() {
            vm.poll()?;
            park(self.deadline);
        }
        Ok(self.finish(vm))
    }

    /// A promise of `"ok"` or `"timed-out"`.
    pub fn into_promise(self, vm: &mut Vm) -> Promise {
        let promise = Promise::new(vm);
        vm.heap.charge(Wait::SIZE);
        vm.extension::<Queue>().waits.push(Wait { ticket: self, promise });
        promise
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.memory.remove_waiter(&self.waiter);
    }
}

fn park(deadline: Option<Instant>) {
    let left = deadline.map_or(LONGEST_SLEEP, |deadline| deadline.saturating_duration_since(Instant::now()));
    std::thread::park_timeout(left.min(LONGEST_SLEEP));
}

/// Fulfils the promises of the waits that are over. Returns whether there were any.
pub fn settle_due(vm: &mut Vm) -> bool {
    let waits = &mut vm.extension::<Queue>().waits;
    // Those that are due go to the end, last first, and stay in the queue, which keeps their promises alive.
    let due = Vec::from_iter(waits.extract_if(.., |wait| wait.ticket.is_due()));
    let pending = waits.len();
    let has_settled = !due.is_empty();
    waits.extend(due.into_iter().rev());
    while vm.extension::<Queue>().waits.len() > pending
        && let Some(Wait { ticket, promise }) = vm.extension::<Queue>().waits.pop()
    {
        let result = ticket.finish(vm);
        promise.settle(vm, Ok(result));
    }
    has_settled
}

/// Whether any wait is unsettled. The thread that began it is unparked when it is notified.
pub fn are_pending(vm: &mut Vm) -> bool {
    !vm.extension::<Queue>().waits.is_empty()
}

/// Sleeps for a while if some wait is yet to time out, and returns whether it did.
pub(super) fn sleep(vm: &mut Vm) -> bool {
    let deadline = vm.extension::<Queue>().waits.iter().filter_map(|wait| wait.ticket.deadline).min();
    deadline.inspect(|_| park(deadline)).is_some()
}
