//! What is in the heap, and what keeps it there.

pub use smallblock_vm::gc::snapshot::{HeapEdge, HeapGraph, HeapLabel, HeapNode, HeapNodeKind};
use smallblock_vm::gc::{self, Collection, snapshot};

use crate::{HandleScope, Local};

/// Collects garbage, and describes all that is left in the isolate. It runs no script, and may be called beneath one.
///
/// ```
/// let context = smallblock::Context::new();
/// context.eval::<()>("class Leak {} globalThis.leaks = [new Leak(), new Leak()]")?;
/// let graph = context.scope(smallblock::debug::heap_graph);
/// let objects = graph.nodes.iter().filter(|node| node.kind == smallblock::debug::HeapNodeKind::Object);
/// assert_eq!(objects.filter(|node| graph.names[node.name as usize] == "Leak").count(), 2);
/// # Ok::<(), smallblock::Error>(())
/// ```
pub fn heap_graph(scope: &mut HandleScope) -> HeapGraph {
    snapshot::take(scope.vm)
}

/// The [`HeapNode::id`] of a value that has been in a graph.
pub fn heap_id<T>(scope: &mut HandleScope, value: Local<T>) -> Option<u32> {
    let value = value.raw(scope);
    snapshot::id_of(scope.vm, value)
}

/// As [`Isolate::collect_garbage`](crate::Isolate::collect_garbage), from inside the isolate.
pub fn collect_garbage(scope: &mut HandleScope) {
    gc::collect(scope.vm, Collection::Full);
}

/// As [`Statistics::live_bytes`](crate::Statistics::live_bytes), from inside the isolate.
pub fn live_bytes(scope: &mut HandleScope) -> usize {
    scope.vm.heap.statistics().old_bytes
}
