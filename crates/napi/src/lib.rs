//! Node-API, the C interface through which native addons extend the engine.
//!
//! A program implements [`Host`] over its event loop, and calls [`Addons::load`]. Addons find the API's functions in the
//! executable, so it must export `napi_*` and `node_api_*`.
//!
//! Only C calls those functions. The types of their parameters, in `abi`, say what an addon promises, so their bodies are safe
//! Rust. A `napi_value` is the value's own bits, and the engine's handle scope keeps it alive.
//!
//! A function that runs no script in Node must run none here: an addon may hold a pointer into a buffer across it.

#![cfg(unix)]

mod abi;
mod api;
mod attachments;
mod env;
mod errors;
mod finalizers;
mod functions;
mod node;
mod properties;
mod references;
mod runtime;
mod scopes;
mod values;

use std::path::Path;

use smallblock::{HandleScope, Local, Object, Result, Value};

use crate::runtime::Runtime;

/// Work for the thread that runs scripts. An error is an uncaught exception.
pub type Task = Box<dyn for<'s> FnOnce(&mut HandleScope<'s>) -> Result<()> + Send>;

/// What addons need from the program around the engine.
pub trait Host: Send + Sync + 'static {
    /// Has the event loop run the task, and then promise jobs. Any thread may call it, even during a collection.
    fn post(&self, task: Task);

    /// Keeps the event loop waiting for tasks until the result is dropped.
    fn keep_alive(&self) -> Box<dyn Send>;
}

/// The addons of one context. They keep pointers to its state for as long as they like, so that is never freed.
///
/// Using it with another isolate panics.
#[derive(Clone, Copy)]
pub struct Addons(&'static Runtime);

impl Addons {
    /// The buffers that addons make inherit from `buffer_prototype`, which in Node is `Buffer.prototype`.
    pub fn new(scope: &mut HandleScope, host: impl Host, buffer_prototype: Local<Object>) -> Self {
        Self(Runtime::new(scope, Box::new(host), buffer_prototype))
    }

    /// Opens a `.node` file and lets it fill in `exports`. Gives what it exports, which may be another value.
    ///
    /// # Safety
    /// - The library runs as native code of this process. It must be sound, and keep Node-API's rules.
    /// - Its threads may use the bytes of buffers until [`shut_down`](Self::shut_down) returns, so the isolate is not dropped
    ///   before then, and the host does not borrow bytes that they are writing.
    /// - Afterwards its own buffers and the data of its objects may be freed, so no script or debugger reaches them.
    pub unsafe fn load<'s>(
        self,
        scope: &mut HandleScope<'s>,
        path: &Path,
        exports: Local<'s, Value>,
    ) -> Result<Local<'s, Value>> {
        self.0.check_isolate(scope);
        // SAFETY: the caller's promise.
        unsafe { node::registration::load(self.0, scope, path, exports) }
    }

    /// Waits for async work, runs the cleanup hooks, and then every finalizer that has not run. Addons can call no script afterwards.
    pub fn shut_down(self, scope: &mut HandleScope) {
        self.0.check_isolate(scope);
        node::cleanup::shut_down(self.0, scope);
    }
}
