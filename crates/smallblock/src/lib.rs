//! Smallblock, a JavaScript engine.
//!
//! ```
//! let mut engine = smallblock::Engine::new(smallblock::Options::default());
//! let error = engine.run_script("demo.js", "null.x").unwrap_err();
//! assert_eq!(error.summary, "TypeError: Cannot read properties of null (reading 'x')");
//! ```

#![forbid(unsafe_code)]

mod console;
mod engine;
mod test262;

pub use engine::{Engine, Statistics};
pub use smallblock_vm::error::{Location, Report as Error};
pub use smallblock_vm::module::Loader;
pub use smallblock_vm::tiers::Tier;
pub use smallblock_vm::{Counters, Options, Trace};
