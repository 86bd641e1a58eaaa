//! The shape of the control flow: dominators and loops.

use super::graph::{BlockId, Graph};

/// Each block's range in a preorder walk of the dominator tree.
pub struct Dominators(Vec<std::ops::Range<u32>>);

impl Dominators {
    pub fn of(graph: &Graph) -> Self {
        let count = graph.blocks.len();
        let (mut parents, mut sizes) = (vec![0; count], vec![1; count]);
        for (index, block) in graph.blocks.iter().enumerate() {
            let forward = block.predecessors.iter().map(|it| it.index()).filter(|&it| it < index);
            let common = |mut a: usize, mut b: usize| {
                while a != b {
                    if a > b { a = parents[a] } else { b = parents[b] }
                }
                a
            };
            parents[index] = forward.reduce(common).unwrap_or(0);
        }
        (1..count).rev().for_each(|index| sizes[parents[index]] += sizes[index]);
        let (mut ranges, mut next) = (vec![0..sizes[0]; count], vec![1; count]);
        for index in 1..count {
            let start = next[parents[index]];
            next[parents[index]] += sizes[index];
            (ranges[index], next[index]) = (start..start + sizes[index], start + 1);
        }
        Self(ranges)
    }

    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        self.0[above.index()].contains(&self.0[below.index()].start)
    }
}

/// The source of a block's last back edge, if it is a loop header.
pub fn last_latch(graph: &Graph, header: BlockId) -> Option<BlockId> {
    graph[header].predecessors.iter().copied().max().filter(|&last| last >= header)
}

/// The blocks from which a loop can go round again, header included.
pub fn loop_body(graph: &Graph, header: BlockId) -> Option<Vec<BlockId>> {
    let mut is_seen = vec![false; last_latch(graph, header)?.index() + 1 - header.index()];
    let (mut body, mut pending) = (vec![header], graph[header].predecessors[1..].to_vec());
    is_seen[0] = true;
    while let Some(block) = pending.pop() {
        let index = block.index() - header.index();
        // An inner loop's latch may lie beyond this loop's.
        is_seen.resize(is_seen.len().max(index + 1), false);
        if !std::mem::replace(&mut is_seen[index], true) {
            body.push(block);
            pending.extend(&graph[block].predecessors);
        }
    }
    Some(body)
}

/// Takes away an edge's end at `to`, with its inputs to the phis there.
pub fn disconnect(graph: &mut Graph, from: BlockId, to: BlockId) {
    let Some(index) = graph[to].predecessors.iter().position(|&it| it == from) else { return };
    graph[to].predecessors.remove(index);
    for phi in graph[to].phis.clone() {
        graph[phi].inputs.remove(index);
    }
}
