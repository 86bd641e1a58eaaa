//! The Chrome DevTools Protocol for Smallblock, so that Chrome's DevTools and VS Code can debug and profile scripts.
//!
//! A [`Session`] takes JSON text and gives JSON text, over any transport. [`Server`] is the usual one.
//!
//! ```
//! use smallblock::{Isolate, Options};
//! use smallblock_inspector::Inspector;
//!
//! let context = Isolate::with_options(Options { debuggable: true, ..Options::default() }).new_context();
//! let inspector = Inspector::new(&context, || {})?;
//! let (sender, replies) = std::sync::mpsc::channel();
//! let session = inspector.connect(move |message| drop(sender.send(message)));
//! session.send(r#"{"id": 1, "method": "Runtime.evaluate", "params": {"expression": "6 * 7"}}"#);
//! context.scope(|scope| inspector.serve(scope));
//! assert!(replies.recv()?.contains(r#""value":42"#));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod client;
mod console;
mod debugger;
mod heap_profiler;
mod inspector;
mod mailbox;
mod places;
mod profiler;
mod protocol;
mod remote;
mod runtime;
mod scratch;
#[cfg(feature = "server")]
mod server;

pub use heap_profiler::write_heap_snapshot;
pub use inspector::{Inspector, Session};
pub use places::script_url;
pub use profiler::CpuProfiler;
#[cfg(feature = "server")]
pub use server::{Server, ServerEvent, Target};
