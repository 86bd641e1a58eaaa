//! The shape of the control flow: dominators and loops.

use super::graph::{BlockId, Graph};

#[derive(Clone, Copy, Default)]
struct Link {
    parent: u32,
    depth: u32,
    /// A farther ancestor, spaced so that any other is a logarithmic number of steps away.
    leap: u32,
}

/// The dominator tree of the first so many blocks.
#[derive(Default)]
pub struct Dominators(Vec<Link>);

impl Dominators {
    pub fn of(graph: &Graph) -> Self {
        let mut dominators = Self::default();
        graph.block_ids().for_each(|_| dominators.add_next(graph));
        dominators
    }

    /// Adds a block, by the predecessors that it has now.
    pub fn add_next(&mut self, graph: &Graph) {
        let index = self.0.len() as u32;
        let forward = graph[BlockId(index)].predecessors.iter().map(|it| it.0).filter(|&it| it < index);
        let common = |mut a: u32, mut b: u32| {
            while a != b {
                (a, b) = (self.at_or_before(a.max(b), a.min(b)), a.min(b));
            }
            a
        };
        let parent = forward.reduce(common).unwrap_or(0);
        let link = self.0.get(parent as usize).map_or_else(Link::default, |above| {
            let near = self.0[above.leap as usize];
            let is_even = above.depth - near.depth == near.depth - self.0[near.leap as usize].depth;
            Link { parent, depth: above.depth + 1, leap: if is_even { near.leap } else { parent } }
        });
        self.0.push(link);
    }

    /// The block's nearest dominator that does not come after `limit`.
    fn at_or_before(&self, mut block: u32, limit: u32) -> u32 {
        while block > limit {
            let link = self.0[block as usize];
            block = if link.leap >= limit { link.leap } else { link.parent };
        }
        block
    }

    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        self.at_or_before(below.0, above.0) == above.0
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
