//! Which values are live where, and where each is used. Positions number the nodes in block order.

use super::exits::Descriptions;
use super::graph::{BlockId, Graph, NodeId};

const LOCAL: u32 = u32::MAX;

pub struct Liveness {
    /// The position of each block's phis, and then the end.
    starts: Vec<u32>,
    /// For each node, its bit in the sets, unless it never leaves its block.
    bits: Vec<u32>,
    globals: Vec<NodeId>,
    width: usize,
    live_in: Vec<u64>,
    live_out: Vec<u64>,
    /// Each value's uses as an input, in order, from its entry in `first_uses`.
    uses: Vec<u32>,
    first_uses: Vec<u32>,
    /// From each value's definition to the last position where it is live.
    pub spans: Vec<(u32, u32)>,
}

/// The inputs that a block gives to the phis of its successors.
pub fn phi_inputs(graph: &Graph, block: BlockId) -> impl Iterator<Item = (NodeId, NodeId)> {
    graph[block].successors.iter().flat_map(move |&successor| {
        let index = graph[successor].predecessors.iter().position(|&it| it == block).unwrap_or(0);
        graph[successor].phis.iter().map(move |&phi| (phi, graph[phi].inputs[index]))
    })
}

impl Liveness {
    pub fn of(graph: &Graph, descriptions: &Descriptions) -> Self {
        let count = graph.nodes.len();
        let (mut starts, mut spans, mut homes) = (vec![0], vec![(0, 0); count], vec![None; count]);
        for block in graph.block_ids() {
            let start = starts[block.index()];
            let phis = graph[block].phis.iter().map(|phi| (start, phi));
            for (position, node) in phis.chain((start + 1..).zip(&graph[block].nodes)) {
                (spans[node.index()], homes[node.index()]) = ((position, position), Some(block));
            }
            starts.push(start + 1 + graph[block].nodes.len() as u32);
        }

        let (mut bits, mut globals, mut exposed, mut inputs) = (vec![LOCAL; count], Vec::new(), Vec::new(), Vec::new());
        for block in graph.block_ids() {
            let mut used = |value: NodeId, position: u32, is_input: bool, is_leaving: bool| {
                let Some(home) = homes[value.index()] else { return };
                spans[value.index()].1 = spans[value.index()].1.max(position);
                inputs.extend(is_input.then_some((value, position)));
                if home != block || is_leaving {
                    if bits[value.index()] == LOCAL {
                        bits[value.index()] = globals.len() as u32;
                        globals.push(value);
                    }
                    exposed.push((block, bits[value.index()] as usize, is_leaving));
                }
            };
            for (position, &node) in (starts[block.index()] + 1..).zip(&graph[block].nodes) {
                graph[node].inputs.iter().for_each(|&input| used(input, position, true, false));
                descriptions.leaves(node).iter().for_each(|&leaf| used(leaf, position, false, false));
            }
            phi_inputs(graph, block).for_each(|(_, input)| used(input, starts[block.index() + 1] - 1, true, true));
        }
        inputs.sort_by_key(|it| it.0);
        let first_uses = (0..=count as u32).scan(0, |next, node| {
            *next += inputs[*next..].iter().take_while(|it| it.0.0 < node).count();
            Some(*next as u32)
        });

        let width = globals.len().div_ceil(64);
        let [live_in, live_out] = [(); 2].map(|()| vec![0; width * graph.blocks.len()]);
        let (first_uses, uses) = (first_uses.collect(), inputs.iter().map(|it| it.1).collect());
        let mut liveness = Self { starts, bits, globals, width, live_in, live_out, uses, first_uses, spans };
        for (block, bit, is_leaving) in exposed {
            let sets = if is_leaving { &mut liveness.live_out } else { &mut liveness.live_in };
            sets[block.index() * width + bit / 64] |= 1 << (bit % 64);
        }
        while liveness.propagate(graph) {}
        liveness.extend_spans(graph);
        liveness
    }

    /// One backward sweep. Says whether a loop header has learned something.
    fn propagate(&mut self, graph: &Graph) -> bool {
        let (width, mut has_changed, mut live) = (self.width, false, Vec::new());
        for block in graph.block_ids().rev() {
            let own = block.index() * width..(block.index() + 1) * width;
            for successor in &graph[block].successors {
                let theirs = &self.live_in[successor.index() * width..];
                self.live_out[own.clone()].iter_mut().zip(theirs).for_each(|(word, other)| *word |= other);
            }
            live.clear();
            live.extend_from_slice(&self.live_out[own.clone()]);
            for bit in graph[block]
                .phis
                .iter()
                .chain(&graph[block].nodes)
                .map(|node| self.bits[node.index()])
                .filter(|&bit| bit != LOCAL)
            {
                live[bit as usize / 64] &= !(1 << (bit % 64));
            }
            let is_header = graph[block].predecessors.iter().any(|&it| it >= block);
            for (word, &new) in self.live_in[own].iter_mut().zip(&live) {
                has_changed |= is_header && new & !*word != 0;
                *word |= new;
            }
        }
        has_changed
    }

    fn extend_spans(&mut self, graph: &Graph) {
        for block in graph.block_ids() {
            let end = self.end_of(block);
            for (index, &word) in self.live_out[block.index() * self.width..][..self.width].iter().enumerate() {
                let set_bits = std::iter::successors(Some(word), |word| Some(word & word.wrapping_sub(1)))
                    .take_while(|&word| word != 0);
                set_bits.for_each(|word| {
                    let span = &mut self.spans[self.globals[index * 64 + word.trailing_zeros() as usize].index()];
                    span.1 = span.1.max(end);
                });
            }
            // An edge may write a phi's slot.
            for (phi, _) in phi_inputs(graph, block) {
                let span = &mut self.spans[phi.index()];
                *span = (span.0.min(end), span.1.max(end));
            }
        }
    }

    pub fn start_of(&self, block: BlockId) -> u32 {
        self.starts[block.index()]
    }

    /// The position of the block's terminator.
    pub fn end_of(&self, block: BlockId) -> u32 {
        self.starts[block.index() + 1] - 1
    }

    fn contains(&self, sets: &[u64], block: BlockId, value: NodeId) -> bool {
        let bit = self.bits[value.index()];
        bit != LOCAL && sets[block.index() * self.width + bit as usize / 64] >> (bit % 64) & 1 != 0
    }

    /// The block's own phis are not.
    pub fn is_live_in(&self, block: BlockId, value: NodeId) -> bool {
        self.contains(&self.live_in, block, value)
    }

    pub fn is_live_out(&self, block: BlockId, value: NodeId) -> bool {
        self.contains(&self.live_out, block, value)
    }

    /// The first position from `position` on where the value is an input.
    pub fn next_use(&self, value: NodeId, position: u32) -> Option<u32> {
        let uses = &self.uses[self.first_uses[value.index()] as usize..self.first_uses[value.index() + 1] as usize];
        uses.get(uses.partition_point(|&it| it < position)).copied()
    }
}
