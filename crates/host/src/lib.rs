//! What scripts expect around the language: a console, timers, web globals, modules from files, and the core of Node's
//! library. An embedder switches on the parts that it wants.
//!
//! ```
//! let context = smallblock::Context::new();
//! smallblock_host::Host::new().console().timers().install(&context)?;
//! context.scope(|scope| {
//!     scope.eval("setTimeout(() => console.log({ late: true }), 1)")?;
//!     smallblock_host::run_event_loop(scope)
//! })?;
//! context.scope(smallblock_host::shut_down);
//! # Ok::<(), smallblock::Error>(())
//! ```
//!
//! Installing parses nothing and makes no object: each global is made when a script first reads it. The parts that are
//! written in JavaScript are in the crate's `js` folder, and reach Rust through the tables in `builtins`.

#![forbid(unsafe_code)]

mod builtins;
mod console;
mod disk_cache;
mod encoding;
mod event_loop;
mod lifecycle;
mod loader;
mod native;
mod node;
mod reflection;
mod stdio;
mod web;

use std::io::Write;

pub use console::{inspect, print_value};
pub use disk_cache::DiskCache;
pub use encoding::buffer_from;
pub use event_loop::{KeepAlive, LoopHandle, run_event_loop};
pub use lifecycle::{Exit, at_exit, describe_error, finish, requested_exit, shut_down};
pub use loader::{AddonLoader, Format, define_require, run_code, run_file, set_addon_loader};
pub use node::NodeModule;
use smallblock::{Context, Result};

/// The parts that a context is to get. It starts with none.
#[derive(Default)]
pub struct Host {
    console: Option<console::Console>,
    timers: bool,
    web_globals: bool,
    file_loader: bool,
    node_modules: Vec<NodeModule>,
    arguments: node::process::CommandLine,
    allows_unhandled_rejections: bool,
}

impl Host {
    pub fn new() -> Self {
        Self::default()
    }

    /// `console` and `print`, on the process's standard output and error.
    pub fn console(self) -> Self {
        Self { console: Some(console::Console::default()), ..self }
    }

    /// As [`console`](Self::console), for other streams, which `process.stdout` and `process.stderr` then use too.
    pub fn console_to(self, output: impl Write + Send + 'static, errors: impl Write + Send + 'static) -> Self {
        Self { console: Some(console::Console::writing_to(Box::new(output), Box::new(errors))), ..self }
    }

    /// `setTimeout`, `setInterval`, `setImmediate`, their `clear` functions, and `queueMicrotask`. See [`run_event_loop`].
    pub fn timers(self) -> Self {
        Self { timers: true, ..self }
    }

    /// `URL`, `TextDecoder`, `structuredClone` and their kin. None reaches a file, the network or the environment.
    pub fn web_globals(self) -> Self {
        Self { web_globals: true, ..self }
    }

    /// Lets scripts import any file and package that the process can read. Every file is an ES module or JSON, unless
    /// [`NodeModule::Module`] brings CommonJS.
    pub fn file_loader(self) -> Self {
        Self { file_loader: true, ..self }
    }

    /// Lets scripts import these. `process` and `buffer` bring their globals too.
    pub fn node_modules(mut self, modules: &[NodeModule]) -> Self {
        self.node_modules.extend(modules);
        self
    }

    /// What `process.execArgv` has, and what `process.argv` has after the executable.
    pub fn arguments(self, engine: Vec<String>, script: Vec<String>) -> Self {
        Self { arguments: node::process::CommandLine { engine, script }, ..self }
    }

    /// Keeps a rejection that nothing handles from ending the event loop.
    pub fn allow_unhandled_rejections(self) -> Self {
        Self { allows_unhandled_rejections: true, ..self }
    }

    /// The context then lasts as long as its isolate, or until [`shut_down`].
    pub fn install(self, context: &Context) -> Result<()> {
        let terminator = context.isolate().terminate_handle();
        context.scope(|scope| {
            lifecycle::configure(scope, terminator, self.allows_unhandled_rejections);
            if let Some(console) = self.console {
                console::install(scope, console)?;
            }
            if self.timers {
                builtins::define_globals(scope, event_loop::GLOBALS)?;
            }
            if self.web_globals {
                builtins::define_globals(scope, web::GLOBALS)?;
            }
            if self.file_loader || !self.node_modules.is_empty() {
                loader::install(scope, self.file_loader);
            }
            node::install(scope, self.node_modules, self.arguments)
        })
    }
}
