//! The optimizer: speculates on feedback, and leaves for the interpreter when a guess fails.
//!
//! `builder` reads the heap, on the main thread, and makes a graph that holds only bits. The passes below run anywhere.

mod allocator;
mod builder;
mod control;
mod emitter;
mod escape;
mod exits;
mod graph;
mod liveness;
mod operation;
mod phis;
mod pruning;
mod redundancy;
mod representation;
mod types;

pub use builder::{build, nests_too_deeply};
pub use emitter::Compiled;
pub use exits::{Exit, ExitKind, Exits, Place, Recipe, SavedFrame, saved_registers};
pub use graph::Graph;

/// In words of bytecode. Larger functions stay in baseline code.
pub const LARGEST_FUNCTION: usize = 200_000;

/// `None` if the function is too large for the tables that describe its exits.
pub fn compile(mut graph: Graph) -> Option<Compiled> {
    phis::simplify(&mut graph);
    redundancy::eliminate(&mut graph);
    phis::simplify(&mut graph);
    escape::remove_allocations(&mut graph);
    representation::select(&mut graph);
    pruning::remove_unused(&mut graph);
    let (exits, descriptions) = exits::describe(&mut graph)?;
    let allocation = allocator::allocate(&graph, &descriptions);
    emitter::emit(&graph, &allocation, exits, &descriptions)
}
