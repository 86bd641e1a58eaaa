//! Reports on what the engine did with a program: where the time went, what kept code slow, and what to change.
//!
//! ```
//! use smallblock::{Isolate, Options, Trace};
//! use smallblock_explain::{Report, Sources, Stopwatch};
//!
//! let options = Options { trace: Trace { journal: true, ..Trace::default() }, ..Options::default() };
//! let (journal, times) = Isolate::with_options(options).new_context().scope(|scope| {
//!     let stopwatch = Stopwatch::start(scope)?;
//!     scope.eval("for (const point of [{ x: 1, y: 2 }, { y: 2, x: 1 }]) point.x")?;
//!     stopwatch.stop(scope)
//! })?;
//! let report = Report::new(&Sources::new(&journal, None), &times);
//! assert!(report.to_text(10).contains("`point.x` is polymorphic"));
//! # Ok::<(), smallblock::Error>(())
//! ```

#![forbid(unsafe_code)]

mod disassembly;
mod expression;
mod findings;
mod listing;
mod page;
mod report;
mod shapes;
mod sources;
mod text;
mod times;
mod words;

pub use findings::{Finding, Kind, SeenShape};
pub use listing::{Stage, listing};
pub use page::page;
pub use report::{Collections, Exit, HotFunction, InlineCaches, Pipeline, Report};
pub use sources::{Place, Sources};
pub use times::{Stopwatch, Times};
