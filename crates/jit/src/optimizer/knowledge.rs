//! What a pass has learned of nodes. A fact holds in the blocks that the one where it was learned dominates.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::control::Dominators;
use super::graph::{BlockId, NodeId};

/// Only a node's `RECALLED` newest facts are looked at, which keeps a pass linear.
pub struct Knowledge<Fact, const RECALLED: usize>(HashMap<NodeId, SmallVec<[(BlockId, Fact); 2]>>);

impl<Fact: Copy, const RECALLED: usize> Knowledge<Fact, RECALLED> {
    pub fn new() -> Self {
        Self(HashMap::new())
    }

    pub fn note(&mut self, node: NodeId, block: BlockId, fact: Fact) {
        self.0.entry(node).or_default().push((block, fact));
    }

    /// Newest first.
    pub fn of(&self, node: NodeId, block: BlockId, dominators: &Dominators) -> impl Iterator<Item = Fact> {
        let all = self.0.get(&node).into_iter().flat_map(|facts| facts.iter().rev().take(RECALLED));
        all.filter(move |it| dominators.dominates(it.0, block)).map(|it| it.1)
    }
}
