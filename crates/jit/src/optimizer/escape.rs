//! Removes allocations that nothing outside the code can see. An exit makes them after all.
//!
//! A cell qualifies if it is only read, written, tested for its shape, and held by cells that are already removed, and if
//! its shape changes only in the block that allocates it. Its allocation and stores stay as virtual nodes, with more stores
//! at the start of blocks, so that its contents at any node follow from walking the blocks in order. Since a holder is
//! removed before what it holds, removed cells never form a cycle.

use hashbrown::HashMap;
use smallblock_masm::{Condition, Width};
use smallblock_vm::cell::Header;

use super::control::{self, Dominators};
use super::exits::ExitKind;
use super::graph::{BlockId, Graph, Inputs, NodeId, Replacements};
use super::operation::{Field, Memory, Operation, Representation, Test};
use super::types::Type;

/// The words of each removed cell, header first, at some point of a walk. An array has its elements for words.
#[derive(Default)]
pub struct Contents(HashMap<NodeId, Vec<NodeId>>);

impl Contents {
    /// Follows a node that allocates or writes a removed cell.
    pub fn update(&mut self, graph: &mut Graph, node: NodeId) {
        let inputs = graph[node].inputs.clone();
        let header = match graph[node].operation {
            Operation::Allocate(header) => header,
            Operation::NewArray(shape) => Header::new(smallblock_vm::Kind::Array, shape.0, 0).bits(),
            Operation::Store(field) => {
                let words = self.0.get_mut(&inputs[0]).expect("a cell is allocated before it is written");
                words[field.index()] = match graph.bits_of(words[0]).zip(graph.bits_of(inputs[1])) {
                    Some((header, shape)) if field.memory == Memory::SHAPE => {
                        graph.word(Header::with_shape(header, shape as u32))
                    }
                    _ => inputs[1],
                };
                return;
            }
            _ => return,
        };
        self.0.insert(node, [graph.word(header)].into_iter().chain(inputs).collect());
    }

    pub fn of(&self, cell: NodeId) -> Option<&[NodeId]> {
        self.0.get(&cell).map(|words| &**words)
    }
}

/// A field of a removed cell that is written outside the cell's own block.
#[derive(Clone, Copy, PartialEq)]
struct Variable {
    cell: NodeId,
    field: Field,
}

/// The cells that can be removed, each with its block.
type Removable = HashMap<NodeId, BlockId>;

pub fn remove_allocations(graph: &mut Graph) {
    const MOST_ROUNDS: usize = 4;
    // A cell's loads may yield other cells, which can be judged only once those loads are gone.
    for _ in 0..MOST_ROUNDS {
        let (removable, variables) = find_removable(graph);
        if removable.is_empty() {
            return;
        }
        remove(graph, &removable, &variables);
    }
}

fn find_removable(graph: &Graph) -> (Removable, Vec<Variable>) {
    const MOST_VARIABLES: usize = 32;
    let nodes = || {
        graph
            .block_ids()
            .flat_map(|block| graph[block].phis.iter().chain(&graph[block].nodes).map(move |&node| (block, node)))
    };
    let real_nodes = || nodes().filter(|it| !graph[it.1].is_virtual);
    let is_allocation =
        |it: &(BlockId, NodeId)| matches!(graph[it.1].operation, Operation::Allocate(_) | Operation::NewArray(_));
    let mut removable: Removable = real_nodes().filter(is_allocation).map(|(block, node)| (node, block)).collect();
    let (mut variables, mut has_escaped, mut is_used) =
        (Vec::new(), vec![false; graph.nodes.len()], vec![false; graph.nodes.len()]);
    if removable.is_empty() {
        return (removable, variables);
    }
    let uses = nodes().flat_map(|it| &graph[it.1].inputs).chain(graph.states.iter().flat_map(|state| &state.values));
    uses.for_each(|used| is_used[used.index()] = true);

    for (block, id) in real_nodes() {
        let node = &graph[id];
        let fits = |field: Field| {
            matches!(graph[node.inputs[0]].operation, Operation::Allocate(_))
                && field.index() <= graph[node.inputs[0]].inputs.len()
        };
        let is_harmless = match node.operation {
            Operation::Load(field) => {
                let initial = || graph[node.inputs[0]].inputs.get(field.index().checked_sub(1)?);
                let is_alike = || initial().is_some_and(|&it| graph.can_replace_load(id, it));
                !is_used[id.index()] || field.width == Width::W64 && fits(field) && is_alike()
            }
            Operation::Store(field) if fits(field) => {
                let variable = Variable { cell: node.inputs[0], field };
                let is_local = removable.get(&variable.cell).is_none_or(|&home| home == block);
                let is_tracked = !is_local && field.width == Width::W64 && variables.len() < MOST_VARIABLES;
                variables.extend((is_tracked && !variables.contains(&variable)).then_some(variable));
                is_local || is_tracked
            }
            Operation::Barrier | Operation::Guard(Test::Shapes(_), true) => true,
            _ => false,
        };
        node.inputs[usize::from(is_harmless)..].iter().for_each(|input| has_escaped[input.index()] = true);
        // A stack trace needs the functions that are in a call.
        if let Some((state, ExitKind::AfterCall)) = node.exit {
            graph
                .frames(state)
                .filter(|&it| graph[it].parent.is_some())
                .for_each(|it| has_escaped[graph[it].values[0].index()] = true);
        }
    }
    removable.retain(|cell, _| !has_escaped[cell.index()]);
    variables.retain(|variable| removable.contains_key(&variable.cell));
    (removable, variables)
}

fn remove(graph: &mut Graph, removable: &Removable, variables: &[Variable]) {
    let (mut contents, mut replacements, dominators) =
        (Contents::default(), Replacements::default(), Dominators::of(graph));
    let (mut ends, mut loop_phis) = (vec![Vec::<Option<NodeId>>::new(); graph.blocks.len()], Vec::new());
    let current = |contents: &Contents, variable: &Variable| {
        contents.of(variable.cell).map(|words| words[variable.field.index()])
    };
    for block in graph.block_ids() {
        let old = std::mem::take(&mut graph[block].nodes);
        let is_visible = |variable: &Variable| {
            !old.is_empty()
                && removable[&variable.cell] != block
                && dominators.dominates(removable[&variable.cell], block)
        };
        for (index, variable) in variables.iter().enumerate().filter(|it| is_visible(it.1)) {
            let inputs: Inputs = graph[block]
                .predecessors
                .iter()
                .filter(|&&it| it < block)
                .filter_map(|it| ends[it.index()][index])
                .collect();
            let (mut value, is_loop) = (inputs[0], control::last_latch(graph, block).is_some());
            if is_loop || inputs.iter().any(|&input| input != value) {
                value = graph.add(Operation::Phi, &inputs, Representation::Tagged, Type::all());
                graph[block].phis.push(value);
                loop_phis.extend(is_loop.then_some((block, value, index)));
            }
            if current(&contents, variable) != Some(value) {
                let store = graph.add(
                    Operation::Store(variable.field),
                    &[variable.cell, value],
                    Representation::None,
                    Type::all(),
                );
                graph[store].is_virtual = true;
                graph[block].nodes.push(store);
                contents.update(graph, store);
            }
        }
        for node in old {
            replacements.apply(&mut graph[node]);
            if rewrite(graph, node, removable, &mut contents, &mut replacements) {
                graph[block].nodes.push(node);
            }
        }
        ends[block.index()] = variables.iter().map(|variable| current(&contents, variable)).collect();
    }
    for (header, phi, index) in loop_phis {
        let latches: Inputs = graph[header].predecessors[1..].iter().filter_map(|it| ends[it.index()][index]).collect();
        graph[phi].inputs.extend(latches);
    }
    graph.substitute(&replacements);
    super::phis::simplify(graph);
}

/// Says whether the node stays in its block.
fn rewrite(
    graph: &mut Graph,
    node: NodeId,
    removable: &Removable,
    contents: &mut Contents,
    replacements: &mut Replacements,
) -> bool {
    let words =
        graph[node].inputs.first().filter(|&cell| removable.contains_key(cell)).and_then(|&cell| contents.of(cell));
    match (graph[node].operation, words) {
        // A load beyond the words is one that nothing uses.
        (Operation::Load(field), Some(words)) => {
            words.get(field.index()).into_iter().for_each(|&word| replacements.insert(node, word))
        }
        (Operation::Barrier, Some(_)) => {}
        (Operation::Guard(Test::Shapes(set), _), Some(words)) => {
            if !graph.bits_of(words[0]).is_some_and(|header| graph.shapes(set).contains(&Header::shape_in(header))) {
                let zero = graph.int(0);
                graph[node].operation = Operation::Guard(Test::Int(Condition::Equal), false);
                graph[node].inputs = [zero, zero][..].into();
                return true;
            }
        }
        (operation, words) => {
            if removable.contains_key(&node) || matches!(operation, Operation::Store(_)) && words.is_some() {
                graph[node].is_virtual = true;
                contents.update(graph, node);
            }
            return true;
        }
    }
    false
}
