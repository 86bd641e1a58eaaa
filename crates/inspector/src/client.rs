//! What the inspector keeps for each session.

use std::sync::{Arc, Mutex, MutexGuard};

use crate::debugger::Settings;
use crate::inspector::lock;
use crate::protocol::{Json, event};
use crate::remote::Store;

#[derive(Default)]
pub struct State {
    pub objects: Store,
    /// Whether the `Runtime` domain is enabled.
    pub has_runtime: bool,
    /// While the `Debugger` domain is enabled.
    pub debugger: Option<Settings>,
    pub profiler: crate::profiler::Recording,
    /// Whether to say when the program has ended, in place of saying that its context has.
    pub wants_end_notice: bool,
}

struct Shared {
    sink: Box<dyn Fn(String) + Send + Sync>,
    state: Mutex<State>,
}

#[derive(Clone)]
pub struct Client(Arc<Shared>);

impl PartialEq for Client {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Client {
    pub fn new(sink: Box<dyn Fn(String) + Send + Sync>) -> Self {
        Self(Arc::new(Shared { sink, state: Mutex::default() }))
    }

    /// Any script may call back into the inspector, so the guard must be gone before one runs.
    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.0.state)
    }

    pub fn send(&self, message: String) {
        (self.0.sink)(message);
    }

    pub fn notify(&self, method: &str, parameters: Json) {
        self.send(event(method, parameters));
    }
}
