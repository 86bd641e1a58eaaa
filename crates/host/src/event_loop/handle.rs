//! How other threads reach the event loop.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use smallblock::{HandleScope, Result};

pub(super) type Task = Box<dyn FnOnce(&mut HandleScope) -> Result<()> + Send>;

#[derive(Default)]
struct Inbox {
    tasks: VecDeque<Task>,
    /// How many [`KeepAlive`] guards exist.
    references: usize,
    is_waited_on: bool,
    is_closed: bool,
}

/// Lets any thread run work on a context's event loop. It does not keep the loop running: a [`KeepAlive`] does.
///
/// ```
/// use smallblock_host::{LoopHandle, run_event_loop};
///
/// let context = smallblock::Context::new();
/// context.scope(|scope| {
///     let handle = LoopHandle::of(scope);
///     let working = handle.keep_alive();
///     std::thread::spawn(move || {
///         handle.post(|scope| scope.global().set(scope, "answer", 42));
///         drop(working);
///     });
///     run_event_loop(scope)
/// })?;
/// assert_eq!(context.get::<i32>("answer")?, 42);
/// # Ok::<(), smallblock::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct LoopHandle(Arc<(Mutex<Inbox>, Condvar)>);

/// Keeps the event loop running until it is dropped, on any thread.
#[must_use]
pub struct KeepAlive(LoopHandle);

impl LoopHandle {
    /// The current context's.
    pub fn of(scope: &mut HandleScope) -> Self {
        scope.context_data::<Self>().clone()
    }

    /// Has the loop run `task`, after those that were posted before. An error from it is an uncaught exception.
    /// Returns false, and drops the task, once the host has been [shut down](crate::shut_down).
    pub fn post(&self, task: impl FnOnce(&mut HandleScope) -> Result<()> + Send + 'static) -> bool {
        let mut inbox = self.lock();
        if inbox.is_closed {
            return false;
        }
        inbox.tasks.push_back(Box::new(task));
        self.wake(inbox);
        true
    }

    pub fn keep_alive(&self) -> KeepAlive {
        self.lock().references += 1;
        KeepAlive(self.clone())
    }

    /// No task runs or is dropped under the lock, so the inbox is whole even after a panic.
    fn lock(&self) -> MutexGuard<'_, Inbox> {
        self.0.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wake(&self, mut inbox: MutexGuard<Inbox>) {
        if std::mem::take(&mut inbox.is_waited_on) {
            drop(inbox);
            self.0.1.notify_one();
        }
    }

    pub(super) fn has_work(&self) -> bool {
        let inbox = self.lock();
        inbox.references > 0 || !inbox.tasks.is_empty()
    }

    /// Sleeps until a task comes, a guard goes or the time is up, and says how many tasks there are. It does not sleep if
    /// nothing keeps the loop running.
    pub(super) fn wait(&self, limit: Duration, has_timers: bool) -> usize {
        let mut inbox = self.lock();
        if inbox.tasks.is_empty() && !limit.is_zero() && (has_timers || inbox.references > 0) {
            inbox.is_waited_on = true;
            inbox = self.0.1.wait_timeout(inbox, limit).unwrap_or_else(PoisonError::into_inner).0;
            inbox.is_waited_on = false;
        }
        inbox.tasks.len()
    }

    pub(super) fn take(&self) -> Option<Task> {
        self.lock().tasks.pop_front()
    }

    pub(super) fn close(&self) {
        let mut inbox = self.lock();
        inbox.is_closed = true;
        let tasks = std::mem::take(&mut inbox.tasks);
        drop(inbox);
        drop(tasks);
    }
}

impl Drop for KeepAlive {
    fn drop(&mut self) {
        let mut inbox = self.0.lock();
        inbox.references -= 1;
        if inbox.references == 0 {
            self.0.wake(inbox);
        }
    }
}
