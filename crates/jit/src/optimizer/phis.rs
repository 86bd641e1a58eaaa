//! Removes phis that merge only one value, and works out the types of the rest.

use super::graph::{Graph, NodeId, Replacements};
use super::types::Type;

pub fn simplify(graph: &mut Graph) {
    let (mut replacements, mut has_changed) = (Replacements::default(), true);
    while std::mem::take(&mut has_changed) {
        for block in &mut graph.blocks {
            block.phis.retain(|&phi| {
                let mut others =
                    graph.nodes[phi.index()].inputs.iter().map(|&it| replacements.resolve(it)).filter(|&it| it != phi);
                let only = others.next().filter(|&first| others.all(|other| other == first));
                has_changed |= only.inspect(|&only| replacements.insert(phi, only)).is_some();
                only.is_none()
            });
        }
    }
    if !replacements.is_empty() {
        graph.substitute(&replacements);
    }

    let phis = all(graph);
    phis.iter().for_each(|&phi| graph[phi].ty = Type::empty());
    until_stable(graph, &phis, |graph, phi| {
        let ty = graph[phi].inputs.iter().fold(Type::empty(), |ty, &input| ty | graph[input].ty);
        std::mem::replace(&mut graph[phi].ty, ty) != ty
    });
}

pub fn all(graph: &Graph) -> Vec<NodeId> {
    graph.blocks.iter().flat_map(|block| block.phis.iter().copied()).collect()
}

/// Repeats `update`, which says whether it changed the phi, until it changes none.
pub fn until_stable(graph: &mut Graph, phis: &[NodeId], mut update: impl FnMut(&mut Graph, NodeId) -> bool) {
    while phis.iter().filter(|&&phi| update(graph, phi)).count() > 0 {}
}
