//! The `HeapProfiler` domain, and the `.heapsnapshot` format.

use std::io::{self, Write};

use serde_json::json;
use smallblock::HandleScope;
use smallblock::debug::{self, HeapGraph, HeapLabel, HeapNodeKind};

use crate::client::Client;
use crate::inspector::{Call, Methods};
use crate::protocol::{Failure, Outcome, done};
use crate::remote;

pub const METHODS: Methods = &[
    ("enable", |_, _| done()),
    ("disable", |_, _| done()),
    ("collectGarbage", |scope, _| {
        debug::collect_garbage(scope);
        done()
    }),
    ("getHeapObjectId", get_heap_object_id),
    ("takeHeapSnapshot", take_heap_snapshot),
];

/// A chunk is sent once it is this long.
const CHUNK: usize = 1 << 20;
const NODE_FIELDS: [&str; 6] = ["type", "name", "id", "self_size", "edge_count", "detachedness"];

/// Clients count on the order of both lists.
const NODE_TYPES: [&str; 15] = [
    "hidden",
    "array",
    "string",
    "object",
    "code",
    "closure",
    "regexp",
    "number",
    "native",
    "synthetic",
    "concatenated string",
    "sliced string",
    "symbol",
    "bigint",
    "object shape",
];
const EDGE_TYPES: [&str; 7] = ["context", "element", "property", "internal", "hidden", "shortcut", "weak"];

fn node_type(kind: HeapNodeKind) -> &'static str {
    match kind {
        HeapNodeKind::Roots => "synthetic",
        HeapNodeKind::Object | HeapNodeKind::Environment => "object",
        HeapNodeKind::Function => "closure",
        HeapNodeKind::RegExp => "regexp",
        HeapNodeKind::String => "string",
        HeapNodeKind::Symbol => "symbol",
        HeapNodeKind::BigInt => "bigint",
        HeapNodeKind::Storage => "array",
        HeapNodeKind::Code => "code",
        HeapNodeKind::Shape => "object shape",
        HeapNodeKind::Native => "native",
        HeapNodeKind::Internal => "hidden",
    }
}

fn edge_type(label: HeapLabel) -> (&'static str, u32) {
    match label {
        HeapLabel::Variable(name) => ("context", name),
        HeapLabel::Element(index) => ("element", index),
        HeapLabel::Property(name) => ("property", name),
        HeapLabel::Internal(name) => ("internal", name),
        HeapLabel::Hidden(index) => ("hidden", index),
        HeapLabel::Weak(name) => ("weak", name),
    }
}

fn position(types: &[&str], name: &str) -> usize {
    types.iter().position(|&it| it == name).unwrap_or_default()
}

/// Collects garbage, and writes what is left as a `.heapsnapshot` file, which DevTools opens.
///
/// ```
/// let mut file = Vec::new();
/// smallblock::Context::new().scope(|scope| smallblock_inspector::write_heap_snapshot(scope, &mut file))?;
/// assert!(file.starts_with(br#"{"snapshot":"#));
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn write_heap_snapshot(scope: &mut HandleScope, out: impl Write) -> io::Result<()> {
    write_graph(&debug::heap_graph(scope), out)
}

/// DevTools reads the members as they stream in, and expects them in this order.
fn write_graph(graph: &HeapGraph, mut out: impl Write) -> io::Result<()> {
    let meta = json!({
        "node_fields": NODE_FIELDS,
        "node_types": [NODE_TYPES, "string", "number", "number", "number", "number"],
        "edge_fields": ["type", "name_or_index", "to_node"],
        "edge_types": [EDGE_TYPES, "string_or_number", "node"],
        "location_fields": ["object_index", "script_id", "line", "column"],
        "sample_fields": ["timestamp_us", "last_assigned_id"],
        "trace_function_info_fields": ["function_id", "name", "script_name", "script_id", "line", "column"],
        "trace_node_fields": ["id", "function_info_index", "count", "size", "children"],
    });
    let (nodes, edges) = (graph.nodes.len(), graph.edges.len());
    let header = json!({ "meta": meta, "node_count": nodes, "edge_count": edges, "trace_function_count": 0 });
    let separator = |index| if index == 0 { "" } else { ",\n" };
    write!(out, "{{\"snapshot\":{header},\n\"nodes\":[")?;
    for (index, node) in graph.nodes.iter().enumerate() {
        let kind = position(&NODE_TYPES, node_type(node.kind));
        write!(out, "{}{kind},{},{},{},{},0", separator(index), node.name, node.id, node.size, node.edges.len())?;
    }
    out.write_all(b"],\n\"edges\":[")?;
    for (index, edge) in graph.edges.iter().enumerate() {
        let ((kind, name), target) = (edge_type(edge.label), edge.target as usize * NODE_FIELDS.len());
        write!(out, "{}{},{name},{target}", separator(index), position(&EDGE_TYPES, kind))?;
    }
    out.write_all(
        b"],\n\"trace_function_infos\":[],\n\"trace_tree\":[],\n\"samples\":[],\n\"locations\":[],\n\"strings\":",
    )?;
    serde_json::to_writer(&mut out, &graph.names)?;
    out.write_all(b"}")?;
    out.flush()
}

/// Sends what is written as events. Each write is whole characters.
struct Chunks<'a> {
    client: &'a Client,
    pending: Vec<u8>,
}

impl Write for Chunks<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.pending.extend(bytes);
        if self.pending.len() >= CHUNK {
            self.flush()?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let chunk = String::from_utf8(std::mem::take(&mut self.pending)).map_err(io::Error::other)?;
        self.client.notify("HeapProfiler.addHeapSnapshotChunk", json!({ "chunk": chunk }));
        Ok(())
    }
}

fn take_heap_snapshot(scope: &mut HandleScope, call: &Call) -> Outcome {
    let reports_progress = call.parameters.flag("reportProgress")?;
    let graph = debug::heap_graph(scope);
    if reports_progress {
        let progress = json!({ "done": graph.nodes.len(), "total": graph.nodes.len(), "finished": true });
        call.client.notify("HeapProfiler.reportHeapSnapshotProgress", progress);
    }
    let chunks = Chunks { client: call.client, pending: Vec::new() };
    write_graph(&graph, chunks).map_err(|cause| Failure::new(cause.to_string()))?;
    done()
}

fn get_heap_object_id(scope: &mut HandleScope, call: &Call) -> Outcome {
    let value = remote::find(call.client, call.parameters, "objectId")?.value.get(scope);
    Ok(json!({ "heapSnapshotObjectId": debug::heap_id(scope, value).unwrap_or(0).to_string() }))
}
