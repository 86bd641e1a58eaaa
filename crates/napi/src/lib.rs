//! Node-API, the C interface through which native addons extend the engine.
//!
//! A program implements [`Host`] over its event loop, and calls [`Addons::load`]. Addons find the API's functions in the
//! executable, so it must export `napi_*` and `node_api_*`.
//!
//! Only C calls those functions. The types of their parameters, in `abi`, say what an addon promises, so most bodies are safe
//! Rust. A `napi_value` is the value's own bits, and the engine's handle scope keeps it alive.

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

use smallblock::{ArrayBuffer, HandleScope, Local, Result, Uint8Array, Value};

use crate::runtime::Runtime;

/// Work for the thread that runs scripts. An error is an uncaught exception.
pub type Task = Box<dyn for<'s> FnOnce(&mut HandleScope<'s>) -> Result<()> + Send>;

/// What addons need from the program around the engine.
pub trait Host: Send + Sync + 'static {
    /// Has the event loop run the task, and then promise jobs. Any thread may call it, even during a collection.
    fn post(&self, task: Task);

    /// Keeps the event loop waiting for tasks until the result is dropped.
    fn keep_alive(&self) -> Box<dyn Send>;

    /// One of Node's `Buffer`s, over all the bytes.
    fn make_buffer<'s>(&self, scope: &mut HandleScope<'s>, bytes: Local<ArrayBuffer>) -> Result<Local<'s, Uint8Array>>;
}

/// The addons of one context. They keep pointers to its state for as long as they like, so that is never freed.
///
/// Using it with another isolate panics.
#[derive(Clone, Copy)]
pub struct Addons(&'static Runtime);

impl Addons {
    pub fn new(scope: &mut HandleScope, host: impl Host) -> Self {
        Self(Runtime::new(scope, Box::new(host)))
    }

    /// Opens a `.node` file and lets it fill in `exports`. Gives what it exports, which may be another value.
    ///
    /// # Safety
    /// The library runs as native code of this process. It must be sound, and keep Node-API's rules. No script
    /// runs after [`shut_down`](Self::shut_down), which may free the memory of its buffers.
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

    /// Runs the cleanup hooks, and then every finalizer that has not run. Addons can call no script afterwards.
    pub fn shut_down(self, scope: &mut HandleScope) {
        self.0.check_isolate(scope);
        node::cleanup::shut_down(self.0, scope);
    }
}
