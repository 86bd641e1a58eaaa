//! Checks what every pass must keep true of the graph. It runs in builds with assertions.

use super::control::Dominators;
use super::graph::{BlockId, Graph, NodeId};
use super::operation::{Operation, Representation};

/// Panics, naming the pass, if the graph is malformed. Once `is_boxed`, inputs have the representations that they need.
pub fn verify(graph: &Graph, pass: &str, is_boxed: bool) {
    let require = |holds: bool, node: NodeId, rule: &str| assert!(holds, "after {pass}, v{} {rule}\n{graph}", node.0);
    let (dominators, mut places) = (Dominators::of(graph), vec![None; graph.nodes.len()]);
    for block in graph.block_ids() {
        for (index, node) in graph[block].phis.iter().chain(&graph[block].nodes).enumerate() {
            require(places[node.index()].replace((block, index)).is_none(), *node, "is in two places");
        }
    }
    let is_available = |value: NodeId, block: BlockId, index: usize| match places[value.index()] {
        Some((home, position)) if home == block => position < index,
        Some((home, _)) => dominators.dominates(home, block),
        None => matches!(graph[value].operation, Operation::Constant(_)),
    };
    for id in graph.block_ids() {
        let block = &graph[id];
        let Some(&last) = block.nodes.last() else { continue };
        let successors = match graph[last].operation {
            Operation::Return | Operation::Exit => Some(0),
            Operation::Jump => Some(1),
            Operation::Branch(_) => Some(2),
            Operation::Switch(_) => Some(block.successors.len()),
            _ => None,
        };
        require(successors == Some(block.successors.len()), last, "does not end its block as its successors need");
        let is_linked = block.successors.iter().all(|&it| graph[it].predecessors.contains(&id))
            && block.predecessors.iter().all(|&it| graph[it].successors.contains(&id));
        require(is_linked, last, "is in a block with a one-sided edge");
        for &phi in &block.phis {
            require(graph[phi].inputs.len() == block.predecessors.len(), phi, "lacks an input for some edge");
            for (&input, &from) in graph[phi].inputs.iter().zip(&block.predecessors) {
                require(is_available(input, from, usize::MAX), phi, "has an input that does not reach it");
            }
        }
        let mut checked = None;
        for (index, &node) in (block.phis.len()..).zip(&block.nodes) {
            let state = graph[node].exit.map(|it| it.0).filter(|&it| checked.replace(it) != Some(it));
            let saved = state.into_iter().flat_map(|it| graph.frames(it)).flat_map(|it| &graph[it].values);
            let is_dominated = graph[node].inputs.iter().chain(saved).all(|&it| is_available(it, id, index));
            require(is_dominated, node, "uses a value that does not reach it");
            for (position, &input) in graph[node].inputs.iter().enumerate() {
                let is_unboxed = matches!(graph[input].representation, Representation::Int32 | Representation::Float);
                let needs_box = is_boxed && !graph[node].is_virtual && graph[node].operation.takes_tagged(position);
                require(!(is_unboxed && needs_box), node, "takes a value and is given a bare number");
            }
        }
    }
}
