//! Joins neighbours in a block where one node can do the work of two.

use smallblock_masm::Width;
use smallblock_vm::cell::Header;

use super::graph::{Graph, NodeId};
use super::operation::{Memory, Operation, Test};
use super::types::Type;

pub fn fuse(graph: &mut Graph) {
    for block in graph.block_ids() {
        let old = std::mem::take(&mut graph[block].nodes);
        let mut nodes = fold_stores(graph, &old);
        let mut index = 0;
        let all = nodes.clone();
        nodes.retain(|&node| {
            index += 1;
            !is_overwritten_shape(graph, node, &all[index..]) && !pass_on_hole_check(graph, node, &all[index..])
        });
        graph[block].nodes = nodes;
    }
}

/// Makes each allocation write the values of the stores that follow it.
fn fold_stores(graph: &mut Graph, old: &[NodeId]) -> Vec<NodeId> {
    let (mut nodes, mut pending) = (Vec::with_capacity(old.len()), None);
    for (index, &id) in old.iter().enumerate() {
        if pending.is_some_and(|cell| fold(graph, cell, id)) {
            continue;
        }
        let node = &graph[id];
        let is_obstacle = node.exit.is_some() || node.operation.may_collect() || index + 1 == old.len();
        nodes.extend(pending.take_if(|cell| is_obstacle || node.inputs.contains(cell)));
        match node.operation {
            Operation::Allocate(_) if !node.is_virtual => pending = Some(id),
            _ => nodes.push(id),
        }
    }
    nodes
}

/// Whether the node gives an object a shape that nothing sees before it gets another.
fn is_overwritten_shape(graph: &Graph, id: NodeId, following: &[NodeId]) -> bool {
    let sets_shape = |id: NodeId| {
        !graph[id].is_virtual && matches!(graph[id].operation, Operation::Store(it) if it.memory == Memory::SHAPE)
    };
    let is_blind = |id: NodeId| {
        let is_plain = matches!(
            graph[id].operation,
            Operation::Store(_)
                | Operation::Load(_)
                | Operation::Barrier
                | Operation::Box
                | Operation::Allocate(_)
                | Operation::NewArray(_)
        );
        is_plain && !sets_shape(id)
    };
    let next = || following.iter().copied().find(|&it| !is_blind(it));
    sets_shape(id) && next().is_some_and(|next| sets_shape(next) && graph[next].inputs[0] == graph[id].inputs[0])
}

/// Whether the node tests an element for the hole, and the next, which refuses the hole too, has taken over its exit.
fn pass_on_hole_check(graph: &mut Graph, id: NodeId, following: &[NodeId]) -> bool {
    let Some(&next) = following.first().filter(|_| graph[id].operation == Operation::Guard(Test::Present, true)) else {
        return false;
    };
    let refuses_hole = match graph[next].operation {
        Operation::Guard(Test::Is(ty), true) => Type::CELL.contains(ty),
        operation => matches!(operation, Operation::ToInt32 | Operation::ToFloat { takes_oddballs: false }),
    };
    let is_fusable =
        refuses_hole && graph[next].inputs == graph[id].inputs && graph.trusted_elements.contains(&graph[id].inputs[0]);
    if is_fusable {
        graph[next].exit = graph[id].exit;
        if graph[next].operation.test().is_some() {
            graph[next].ty |= Type::HOLE;
        }
    }
    is_fusable
}

/// Whether the node was a store to the cell, which has now been made with that value.
fn fold(graph: &mut Graph, cell: NodeId, node: NodeId) -> bool {
    let (Operation::Allocate(header), Operation::Store(field), &[owner, value]) =
        (graph[cell].operation, graph[node].operation, &graph[node].inputs[..])
    else {
        return false;
    };
    match graph.int_of(value).filter(|_| field.memory == Memory::SHAPE) {
        _ if owner != cell || value == cell => return false,
        Some(shape) => graph[cell].operation = Operation::Allocate(Header::with_shape(header, shape as u32)),
        None if field.width == Width::W64 && (1..=graph[cell].inputs.len()).contains(&field.index()) => {
            graph[cell].inputs[field.index() - 1] = value;
        }
        None => return false,
    }
    true
}
