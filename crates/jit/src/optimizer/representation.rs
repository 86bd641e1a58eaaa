//! Chooses how each phi is held, drops the conversions that this makes needless, computes truncated sums in 32 bits, and
//! boxes where a value is wanted.

use hashbrown::HashMap;
use smallblock_masm::{Condition, FloatCondition};

use super::graph::{BlockId, Graph, NodeId, Replacements};
use super::operation::{IntOperator, Operation, Operator, Representation, Test};
use super::phis;
use super::types::Type;

pub fn select(graph: &mut Graph) {
    choose_for_phis(graph);
    let mut replacements = Replacements::default();
    for block in graph.block_ids() {
        let old = std::mem::take(&mut graph[block].nodes);
        let mut wrapped = HashMap::new();
        graph[block].nodes.reserve(old.len() + 4);
        for node in old {
            replacements.apply(&mut graph[node]);
            let (operation, inputs) = (graph[node].operation, graph[node].inputs.clone());
            match graph.fold(operation, &inputs) {
                Some(same) => replacements.insert(node, same),
                None if operation == Operation::Truncate && graph.is_small_sum(inputs[0]) => {
                    let wrapped = wrapping_sum(graph, block, inputs[0], &mut wrapped);
                    replacements.insert(node, wrapped);
                }
                None => place(graph, block, node),
            }
        }
    }
    graph.substitute(&replacements);
    for block in graph.block_ids() {
        for (index, predecessor) in graph[block].predecessors.clone().into_iter().enumerate() {
            let terminator = graph[predecessor].nodes.pop();
            for phi in graph[block].phis.clone() {
                graph[phi].inputs[index] =
                    convert(graph, predecessor, graph[phi].inputs[index], graph[phi].representation);
            }
            graph[predecessor].nodes.extend(terminator);
        }
    }
}

/// A phi of int32s is an int32, and one of any unboxed numbers a double.
fn choose_for_phis(graph: &mut Graph) {
    let phis = phis::all(graph);
    phis.iter().for_each(|&phi| graph[phi].representation = Representation::Int32);
    phis::until_stable(graph, &phis, |graph, phi| {
        let widest = graph[phi].inputs.iter().fold(Representation::Int32, |all, &input| {
            match (all, graph[input].representation) {
                (all, Representation::Int32) => all,
                (Representation::Int32 | Representation::Float, Representation::Float) => Representation::Float,
                _ => Representation::Tagged,
            }
        });
        std::mem::replace(&mut graph[phi].representation, widest) != widest
    });
}

/// Appends the 32-bit form of a small sum, less the parts that the block has `done`.
fn wrapping_sum(graph: &mut Graph, block: BlockId, sum: NodeId, done: &mut HashMap<NodeId, NodeId>) -> NodeId {
    if let Some(int) = graph.fold(Operation::Truncate, &[sum]).or(done.get(&sum).copied()) {
        return int;
    }
    let terms = [0, 1].map(|index| wrapping_sum(graph, block, graph[sum].inputs[index], done));
    let operator =
        if graph[sum].operation == Operation::Float(Operator::Add) { IntOperator::Add } else { IntOperator::Subtract };
    let int = graph.add(Operation::Int(operator), &terms, Representation::Int32, Type::NUMBER);
    graph[block].nodes.push(int);
    done.insert(sum, int);
    int
}

/// Appends a node to its block, after the boxes that it needs.
fn place(graph: &mut Graph, block: BlockId, node: NodeId) {
    let source = graph[node].inputs.first().map(|&input| graph[input].representation);
    match (graph[node].operation, source) {
        (Operation::Branch(Test::Truthy), Some(Representation::Int32)) => {
            graph[node].operation = Operation::Branch(Test::Int(Condition::NotEqual));
            let zero = graph.int(0);
            graph[node].inputs.push(zero);
        }
        (Operation::Branch(Test::Truthy), Some(Representation::Float)) => {
            graph[node].operation = Operation::Branch(Test::Float(FloatCondition::NotEqual));
            let zero = graph.float(0.0);
            graph[node].inputs.push(zero);
        }
        (Operation::ToFloat { .. } | Operation::Truncate, Some(Representation::Int32 | Representation::Float)) => {
            graph[node].exit = None
        }
        (Operation::Guard(test, expected), _)
            if graph.decide(test, &graph[node].inputs, |it| graph[it].ty) == Some(expected) =>
        {
            return;
        }
        (Operation::Barrier, _) if graph[graph[node].inputs[1]].representation != Representation::Tagged => return,
        _ => {}
    }
    for index in 0..graph[node].inputs.len() {
        let input = graph[node].inputs[index];
        let is_odd_switch =
            matches!(graph[node].operation, Operation::Switch(_)) && source == Some(Representation::Float);
        if !graph[node].is_virtual && (graph[node].operation.takes_tagged(index) || is_odd_switch) {
            graph[node].inputs[index] = convert(graph, block, input, Representation::Tagged);
        }
    }
    graph[block].nodes.push(node);
}

/// Widens an unboxed number at the end of a block.
fn convert(graph: &mut Graph, block: BlockId, node: NodeId, wanted: Representation) -> NodeId {
    let source = graph[node].representation;
    if source == wanted || !matches!(source, Representation::Int32 | Representation::Float) {
        return node;
    }
    let operation = match (wanted, graph.number_of(node).zip(graph.boxed_bits_of(node))) {
        (Representation::Float, Some((number, _))) => return graph.float(number),
        (_, Some((_, bits))) => return graph.constant(bits, Representation::Tagged, Type::NUMBER),
        (Representation::Float, None) => Operation::ToFloat { takes_oddballs: false },
        (_, None) => Operation::Box,
    };
    let conversion = graph.add(operation, &[node], wanted, Type::NUMBER);
    graph[block].nodes.push(conversion);
    conversion
}
