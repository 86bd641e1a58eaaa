//! What all the addons of a context share.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ptr::NonNull;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use smallblock::{Global, HandleScope, Local, Object, PrivateKey, Value};

use crate::env::Activation;
use crate::finalizers::Finalizers;
use crate::node::cleanup::Hook;
use crate::node::threadsafe::OpenFunctions;
use crate::{Host, Task};

/// A number that no other thing in the runtime has. Later ones are greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id(u64);

pub struct Runtime {
    pub host: Box<dyn Host>,
    /// The host is told of each task, but they wait here, so that shutting down can run them without it.
    tasks: Mutex<VecDeque<Task>>,
    task_posted: Condvar,
    /// Any handle, by which to know the isolate.
    witness: Global<Value>,
    /// The innermost call into an addon.
    pub activation: Cell<Option<NonNull<Activation<'static, 'static>>>>,
    pub is_shutting_down: Cell<bool>,
    /// Let go at shutdown, since it keeps the context alive.
    pub buffer_prototype: RefCell<Option<Global<Object>>>,
    /// Where an object keeps its `Attachments`.
    pub attachments: PrivateKey,
    pub finalizers: Finalizers,
    pub cleanup_hooks: RefCell<Vec<Hook>>,
    pub threadsafe_functions: OpenFunctions,
    /// How many pieces of async work are queued and not yet complete.
    pub unfinished_work: Cell<usize>,
    pub external_memory: Cell<i64>,
    ids: Cell<u64>,
}

// SAFETY: the cells are touched only by the one thread that is inside the isolate. Other threads use `host` and the mutexes.
unsafe impl Sync for Runtime {}

/// The data behind these locks is whole whenever the host is called, and nothing else under them can panic.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Runtime {
    pub fn new(scope: &mut HandleScope, host: Box<dyn Host>, buffer_prototype: Local<Object>) -> &'static Self {
        let undefined = Value::undefined(scope);
        Box::leak(Box::new(Self {
            host,
            tasks: Mutex::default(),
            task_posted: Condvar::new(),
            witness: Global::new(scope, undefined),
            activation: Cell::new(None),
            is_shutting_down: Cell::new(false),
            buffer_prototype: Some(Global::new(scope, buffer_prototype)).into(),
            attachments: PrivateKey::new(scope),
            finalizers: Finalizers::default(),
            cleanup_hooks: RefCell::default(),
            threadsafe_functions: OpenFunctions::default(),
            unfinished_work: Cell::new(0),
            external_memory: Cell::new(0),
            ids: Cell::new(0),
        }))
    }

    /// Panics if the scope is another isolate's.
    pub fn check_isolate(&self, scope: &mut HandleScope) {
        self.witness.get(scope);
    }

    pub fn new_id(&self) -> Id {
        Id(self.ids.replace(self.ids.get() + 1))
    }

    /// Has the event loop run a task. Any thread may call it.
    pub fn post(&'static self, task: impl FnOnce(&mut HandleScope) -> smallblock::Result<()> + Send + 'static) {
        lock(&self.tasks).push_back(Box::new(task));
        self.task_posted.notify_one();
        self.host.post(Box::new(|scope| {
            self.check_isolate(scope);
            let task = lock(&self.tasks).pop_front();
            task.map_or(Ok(()), |task| task(scope))
        }));
    }

    /// Blocks until there is a task.
    pub fn wait_for_task(&self) -> Option<Task> {
        let tasks = self.task_posted.wait_while(lock(&self.tasks), |tasks| tasks.is_empty());
        tasks.unwrap_or_else(PoisonError::into_inner).pop_front()
    }
}
