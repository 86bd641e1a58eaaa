//! What an isolate has done with its scripts: shapes, inline caches, compilations, deoptimizations and collections.
//!
//! ```
//! use smallblock::debug::journal;
//! use smallblock::{Isolate, Options, Trace};
//!
//! let options = Options { trace: Trace { journal: true, ..Trace::default() }, ..Options::default() };
//! let context = Isolate::with_options(options).new_context();
//! context.eval::<()>("for (const point of [{ x: 1, y: 2 }, { y: 2, x: 1 }]) point.x")?;
//! let journal = context.scope(journal::read).expect("the journal is on");
//! let access = journal.accesses.iter().find(|access| access.key == "x").expect("the loop has run");
//! assert_eq!(Vec::from_iter(access.shapes.iter().map(|&shape| &journal[shape].key)), ["y", "x"]);
//! # Ok::<(), smallblock::Error>(())
//! ```

pub use smallblock_vm::journal::records::*;

use super::ProfiledFunction;
use crate::HandleScope;

/// A copy of all that has been recorded so far. `None` unless the isolate has [`Trace::journal`](crate::Trace::journal).
pub fn read(scope: &mut HandleScope) -> Option<Journal> {
    smallblock_vm::journal::read(scope.vm)
}

/// Where the journal has a function of a profile. A builtin is not in it.
pub fn index_of(scope: &mut HandleScope, function: &ProfiledFunction) -> Option<FunctionIndex> {
    smallblock_vm::journal::index_of(scope.vm, function.info.as_ref()?)
}
