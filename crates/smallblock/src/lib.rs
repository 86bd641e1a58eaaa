//! Smallblock, a JavaScript engine.
//!
//! ```
//! let context = smallblock::Context::new();
//! assert_eq!(context.eval::<i32>("1 + 1")?, 2);
//! # Ok::<(), smallblock::Error>(())
//! ```
//!
//! An [`Isolate`] is a heap. A [`Context`] is a global object in one. [`Context::scope`] opens a [`HandleScope`], in which
//! [`Local`] handles refer to values; a [`Global`] outlasts it.

mod buffer;
mod console;
mod context;
mod convert;
mod error;
mod function;
mod isolate;
mod local;
mod object;
mod roots;
mod scope;
mod script;
#[cfg(feature = "serde")]
mod serialization;
mod tasks;
mod test262;
mod value;
mod watchdog;

pub use buffer::{ArrayBuffer, ArrayBufferView, Uint8Array};
pub use context::{Context, GlobalTemplate};
pub use convert::{FromJs, IntoArguments, IntoJs};
pub use error::{Error, Exception, Result};
pub use function::{Arguments, Function, HostFunction};
pub use isolate::{Isolate, Statistics, TerminateHandle};
pub use local::{Local, ValueType};
pub use object::{Array, Date, Object, Promise};
pub use roots::{Global, Weak};
pub use scope::{EscapableHandleScope, HandleScope};
pub use script::{Module, Script};
#[cfg(feature = "serde")]
pub use serialization::{Serde, from_value, to_value};
pub use smallblock_vm::error::Location;
pub use smallblock_vm::module::Loader;
pub use smallblock_vm::tiers::Tier;
pub use smallblock_vm::{Counters, Options, Trace};
pub use tasks::AsyncHostFunction;
pub use value::{BigInt, Boolean, Number, String, Symbol, Value};
