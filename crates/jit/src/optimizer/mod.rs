//! The optimizer: speculates on feedback, and leaves for the interpreter when a guess fails.
//!
//! `builder` reads the heap, on the main thread, and makes a graph that holds only bits. The passes below run anywhere.

mod allocator;
mod builder;
mod control;
mod emitter;
mod escape;
mod exits;
mod fusion;
mod graph;
mod knowledge;
mod liveness;
mod operation;
mod phis;
mod printer;
mod pruning;
mod ranges;
mod redundancy;
mod representation;
mod types;
mod verifier;

pub use builder::{build, nests_too_deeply};
pub use emitter::Compiled;
pub use exits::{Exit, ExitKind, Exits, Place, Recipe, SavedFrame};
pub use graph::{Graph, NodeId};
pub use printer::Printer;
use smallblock_vm::Passes;

use crate::listing::Annotated;

/// In words of bytecode. Larger functions stay in baseline code.
pub const LARGEST_FUNCTION: usize = 200_000;

type Pass = (&'static str, Passes, fn(&mut Graph));

/// In order, each with the switch that leaves it out.
const PASSES: [Pass; 8] = [
    ("building", Passes::empty(), phis::simplify),
    ("redundancy", Passes::REDUNDANCY, redundancy::eliminate),
    ("phis", Passes::empty(), phis::simplify),
    ("escape", Passes::ESCAPE, escape::remove_allocations),
    ("representation", Passes::empty(), representation::select),
    ("ranges", Passes::RANGES, ranges::remove_checks),
    ("fusion", Passes::FUSION, fusion::fuse),
    ("pruning", Passes::empty(), pruning::remove_unused),
];

/// `None` if the function is too large for the tables that describe its exits.
pub fn compile(mut graph: Graph) -> Option<Compiled> {
    let mut is_boxed = false;
    for (name, switch, pass) in PASSES {
        if !graph.disabled_passes.intersects(switch) {
            pass(&mut graph);
        }
        is_boxed |= name == "representation";
        if cfg!(debug_assertions) {
            verifier::verify(&graph, name, is_boxed);
        }
    }
    let (exits, descriptions) = exits::describe(&mut graph)?;
    let allocation = allocator::allocate(&graph, &descriptions);
    let (compiled, notes) = emitter::emit(&graph, &allocation, exits, &descriptions)?;
    Some(Compiled { annotated: graph.wants_listing.then(|| Box::new(Annotated { graph, notes })), ..compiled })
}
