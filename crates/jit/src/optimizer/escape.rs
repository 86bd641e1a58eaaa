//! Removes allocations that nothing outside the code can see. An exit makes them after all.
//!
//! A cell qualifies if it is only read, tested for its shape, held by cells that are already removed, and written in the
//! block that allocates it. Its contents at any node then follow from walking the blocks in order. Since a holder is
//! removed before what it holds, removed cells never form a cycle.

use hashbrown::HashMap;
use smallblock_masm::Width;
use smallblock_vm::cell::Header;

use super::exits::ExitKind;
use super::graph::{BlockId, Graph, NodeId, Replacements};
use super::operation::{Field, Memory, Operation, Test};

/// The words of each removed cell, header first, at some point of a walk.
#[derive(Default)]
pub struct Contents(HashMap<NodeId, Vec<NodeId>>);

impl Contents {
    /// Follows a node that allocates or writes a removed cell.
    pub fn update(&mut self, graph: &mut Graph, node: NodeId) {
        let inputs = graph[node].inputs.clone();
        match graph[node].operation {
            Operation::Allocate(header) => {
                drop(self.0.insert(node, [graph.word(header)].into_iter().chain(inputs).collect()))
            }
            Operation::Store(field) => {
                let words = self.0.get_mut(&inputs[0]).expect("a cell is allocated before it is written");
                words[field.offset as usize / 8] = match graph.bits_of(words[0]).zip(graph.bits_of(inputs[1])) {
                    Some((header, shape)) if field.memory == Memory::SHAPE => {
                        graph.word(Header::with_shape(header, shape as u32))
                    }
                    _ => inputs[1],
                };
            }
            _ => {}
        }
    }

    pub fn of(&self, cell: NodeId) -> Option<&[NodeId]> {
        self.0.get(&cell).map(|words| &**words)
    }
}

pub fn remove_allocations(graph: &mut Graph) {
    const MOST_ROUNDS: usize = 4;
    // A cell's loads may yield other cells, which can be judged only once those loads are gone.
    for _ in 0..MOST_ROUNDS {
        let is_removable = find_removable(graph);
        if !is_removable.contains(&true) {
            return;
        }
        remove(graph, &is_removable);
    }
}

fn find_removable(graph: &Graph) -> Vec<bool> {
    let (mut is_removable, mut homes) = (vec![false; graph.nodes.len()], HashMap::<NodeId, BlockId>::new());
    let all_nodes = || {
        graph
            .block_ids()
            .flat_map(|block| graph[block].phis.iter().chain(&graph[block].nodes).map(move |&node| (block, node)))
    };
    for (block, node) in
        all_nodes().filter(|it| matches!(graph[it.1].operation, Operation::Allocate(_)) && !graph[it.1].is_virtual)
    {
        is_removable[node.index()] = true;
        homes.insert(node, block);
    }
    if homes.is_empty() {
        return is_removable;
    }
    for (block, id) in all_nodes().filter(|it| !graph[it.1].is_virtual) {
        let node = &graph[id];
        let fits = |field: Field| (field.offset as usize / 8) <= graph[node.inputs[0]].inputs.len();
        let is_harmless = match node.operation {
            Operation::Load(field) => field.width == Width::W64 && fits(field),
            Operation::Store(field) => homes.get(&node.inputs[0]) == Some(&block) && fits(field),
            Operation::Barrier | Operation::Guard(Test::Shapes(_), true) => true,
            _ => false,
        };
        node.inputs[usize::from(is_harmless)..].iter().for_each(|input| is_removable[input.index()] = false);
        // A stack trace needs the functions that are in a call.
        if let Some((state, ExitKind::AfterCall)) = node.exit {
            graph
                .frames(state)
                .filter(|&it| graph[it].parent.is_some())
                .for_each(|it| is_removable[graph[it].values[0].index()] = false);
        }
    }
    is_removable
}

fn remove(graph: &mut Graph, is_removable: &[bool]) {
    let (mut contents, mut replacements) = (Contents::default(), Replacements::default());
    let is_removed = |node: NodeId| is_removable.get(node.index()) == Some(&true);
    for block in graph.block_ids() {
        let mut nodes = std::mem::take(&mut graph[block].nodes);
        nodes.retain(|&node| {
            replacements.apply(&mut graph[node]);
            let words =
                graph[node].inputs.first().filter(|&&cell| is_removed(cell)).and_then(|&cell| contents.of(cell));
            match (graph[node].operation, words) {
                (Operation::Load(field), Some(words)) => replacements.insert(node, words[field.offset as usize / 8]),
                (Operation::Barrier, Some(_)) => {}
                (Operation::Guard(Test::Shapes(set), _), Some(words)) => {
                    let shape = graph.bits_of(words[0]).map(Header::shape_in);
                    if !shape.is_some_and(|shape| graph.shapes(set).contains(&shape)) {
                        let zero = graph.int(0);
                        graph[node].operation = Operation::Guard(Test::Int(smallblock_masm::Condition::Equal), false);
                        graph[node].inputs = [zero, zero][..].into();
                        return true;
                    }
                }
                (operation, words) => {
                    if is_removed(node) || matches!(operation, Operation::Store(_)) && words.is_some() {
                        graph[node].is_virtual = true;
                        contents.update(graph, node);
                    }
                    return true;
                }
            }
            false
        });
        graph[block].nodes = nodes;
    }
    graph.substitute(&replacements);
}
