//! Removes nodes whose results are never used. What only exits use, and they can redo, becomes virtual.

use super::graph::{Graph, NodeId};
use super::operation::{Operation, Representation};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    None,
    AtExits,
    Computed,
}

fn is_root(graph: &Graph, id: NodeId) -> bool {
    let node = &graph[id];
    match node.operation {
        Operation::Checked(_) => false,
        _ => node.representation == Representation::None || node.exit.is_some(),
    }
}

/// Sums of integers qualify, because most are truncated, and then computed in 32 bits instead.
fn can_be_redone(graph: &Graph, id: NodeId) -> bool {
    graph[id].is_virtual
        || graph[id].operation == Operation::NewBigInt
        || graph[id].representation == Representation::Float && graph[id].exit.is_none() && graph.is_small_sum(id)
}

pub fn remove_unused(graph: &mut Graph) {
    let (mut needs, mut is_state_seen) = (vec![Need::None; graph.nodes.len()], vec![false; graph.states.len()]);
    let roots = graph.blocks.iter().flat_map(|block| &block.nodes).filter(|&&node| is_root(graph, node));
    let mut pending: Vec<(NodeId, Need)> =
        roots.map(|&node| (node, if graph[node].is_virtual { Need::AtExits } else { Need::Computed })).collect();
    while let Some((node, need)) = pending.pop() {
        let need = if can_be_redone(graph, node) { need } else { Need::Computed };
        if needs[node.index()] >= need {
            continue;
        }
        needs[node.index()] = need;
        pending.extend(graph[node].inputs.iter().map(|&input| (input, need)));
        for state in graph[node].exit.into_iter().flat_map(|exit| graph.frames(exit.0)) {
            if std::mem::replace(&mut is_state_seen[state.index()], true) {
                break;
            }
            pending.extend(graph[state].values.iter().map(|&value| (value, Need::AtExits)));
        }
    }
    graph.nodes.iter_mut().zip(&needs).for_each(|(node, &need)| node.is_virtual = need == Need::AtExits);
    for block in &mut graph.blocks {
        block.phis.retain(|node| needs[node.index()] != Need::None);
        block.nodes.retain(|node| needs[node.index()] != Need::None);
    }
}
