//! The `Profiler` domain, and the `.cpuprofile` format.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::time::Duration;

use serde::Serialize;
use serde_json::json;
use smallblock::debug::{self, Place, Profile, ProfiledFunction, ScriptId};
use smallblock::{Error, HandleScope, Result};

use crate::client::Client;
use crate::console::timestamp;
use crate::inspector::{Call, Methods};
use crate::places::call_frame;
use crate::protocol::{Failure, Json, Outcome, done};

const DEFAULT_INTERVAL: Duration = Duration::from_millis(1);
/// Any faster, and the script would hardly run.
const SHORTEST_INTERVAL: Duration = Duration::from_micros(50);

pub const METHODS: Methods = &[
    ("enable", |_, _| done()),
    ("disable", |scope, call| {
        abandon(scope, call.client);
        done()
    }),
    ("setSamplingInterval", |_, call| {
        let (interval, recording) = (call.parameters.required::<u32>("interval")?, &mut call.client.state().profiler);
        if recording.running.is_some() {
            return Err(Failure::new("Cannot change sampling interval when profiling."));
        }
        recording.interval = Some(Duration::from_micros(interval.into()));
        done()
    }),
    ("start", start),
    ("stop", |scope, call| {
        let running = call.client.state().profiler.running.take();
        let profile = running.ok_or_else(|| Failure::new("No recording profiles found"))?.finish(scope);
        Ok(json!({ "profile": profile }))
    }),
];

/// A client's part of the domain.
#[derive(Default)]
pub struct Recording {
    interval: Option<Duration>,
    running: Option<CpuProfiler>,
}

fn start(scope: &mut HandleScope, call: &Call) -> Outcome {
    let recording = &mut call.client.state().profiler;
    if recording.running.is_none() {
        recording.running = Some(CpuProfiler::start(scope, recording.interval.unwrap_or(DEFAULT_INTERVAL))?);
    }
    done()
}

pub fn abandon(scope: &mut HandleScope, client: &Client) {
    client.state().profiler.running.take().map(|running| running.take_samples(scope));
}

/// A recording for a `.cpuprofile` file, which DevTools and VS Code open. It needs no debuggable isolate.
///
/// ```
/// use smallblock_inspector::CpuProfiler;
///
/// let file = smallblock::Context::new().scope(|scope| {
///     let profiler = CpuProfiler::start(scope, std::time::Duration::from_millis(1))?;
///     scope.eval("for (let i = 0; i < 1e6; i++);")?;
///     Ok::<_, smallblock::Error>(profiler.stop(scope))
/// })?;
/// assert!(file.contains("(root)"));
/// # Ok::<(), smallblock::Error>(())
/// ```
#[must_use]
pub struct CpuProfiler {
    /// In microseconds since 1970.
    start: u64,
}

/// The engine keeps one recording.
#[derive(Default)]
struct IsRecording(bool);

impl CpuProfiler {
    /// Fails while another is running in the context.
    pub fn start(scope: &mut HandleScope, interval: Duration) -> Result<Self> {
        if scope.context_data::<IsRecording>().0 {
            return Err(Error::new("Another profile is being recorded"));
        }
        debug::start_profiling(scope, interval.max(SHORTEST_INTERVAL))?;
        scope.context_data::<IsRecording>().0 = true;
        Ok(Self { start: (timestamp() * 1e3) as u64 })
    }

    /// Gives the text of the file.
    pub fn stop(self, scope: &mut HandleScope) -> String {
        serde_json::to_string(&self.finish(scope)).unwrap_or_default()
    }

    fn take_samples(self, scope: &mut HandleScope) -> Option<Profile> {
        scope.context_data::<IsRecording>().0 = false;
        debug::stop_profiling(scope)
    }

    fn finish(self, scope: &mut HandleScope) -> ProtocolProfile {
        let start = self.start;
        let empty = || Profile { functions: vec![], nodes: vec![], samples: vec![], duration: Duration::ZERO };
        convert(&self.take_samples(scope).unwrap_or_else(empty), start)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Callee {
    /// An index into the profile's functions.
    Function(usize),
    /// A name in parentheses that clients know.
    Special(&'static str),
}

struct Node {
    callee: Callee,
    children: Vec<usize>,
    hits: u32,
    /// By line, from one.
    line_hits: BTreeMap<u32, u32>,
}

/// The protocol's tree has a node for each chain of functions, where the engine's has one for each chain of places. A
/// node's id is its index plus one.
struct Tree {
    nodes: Vec<Node>,
    indices: HashMap<(usize, Callee), usize>,
}

const ROOT: usize = 0;

impl Node {
    fn new(callee: Callee) -> Self {
        Self { callee, children: Vec::new(), hits: 0, line_hits: BTreeMap::new() }
    }
}

impl Tree {
    fn child(&mut self, parent: usize, callee: Callee) -> usize {
        *self.indices.entry((parent, callee)).or_insert_with(|| {
            let index = self.nodes.len();
            self.nodes.push(Node::new(callee));
            self.nodes[parent].children.push(index + 1);
            index
        })
    }
}

fn frame_without_script(name: &str) -> Json {
    json!({ "functionName": name, "scriptId": "0", "url": "", "lineNumber": -1, "columnNumber": -1 })
}

fn call_frames(functions: &[ProfiledFunction]) -> Vec<Rc<Json>> {
    // Clients tell scripts apart by id, which only a debuggable isolate gives them.
    let mut ids = HashMap::new();
    let frame = |function: &ProfiledFunction| {
        let Some(file) = &function.file else { return frame_without_script(&function.name) };
        let next = ScriptId(ids.len() as u32 + 1);
        let script = function.script.unwrap_or_else(|| *ids.entry(file.clone()).or_insert(next));
        call_frame(&function.name, &Place { script, source_name: file.clone(), point: function.start })
    };
    functions.iter().map(frame).map(Rc::new).collect()
}

/// `Profiler.Profile`. As a tree of JSON values, a large one would take longer to make than its samples took.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ProtocolProfile {
    nodes: Vec<ProtocolNode>,
    start_time: u64,
    end_time: u64,
    samples: Vec<usize>,
    time_deltas: Vec<u64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ProtocolNode {
    id: usize,
    call_frame: Rc<Json>,
    hit_count: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    children: Vec<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    position_ticks: Vec<Json>,
}

fn convert(profile: &Profile, start: u64) -> ProtocolProfile {
    let mut tree = Tree { nodes: vec![Node::new(Callee::Special("(root)"))], indices: HashMap::new() };
    let mut merged = Vec::with_capacity(profile.nodes.len());
    for node in &profile.nodes {
        merged.push(tree.child(node.caller.map_or(ROOT, |caller| merged[caller]), Callee::Function(node.function)));
    }
    let (mut samples, mut deltas, mut last) = (Vec::new(), Vec::new(), 0);
    for sample in &profile.samples {
        let index = match sample.node {
            _ if sample.is_collecting => tree.child(ROOT, Callee::Special("(garbage collector)")),
            None => tree.child(ROOT, Callee::Special("(idle)")),
            Some(node) => {
                let place = profile.nodes[node];
                if profile.functions[place.function].file.is_some() {
                    *tree.nodes[merged[node]].line_hits.entry(place.point.line + 1).or_default() += 1;
                }
                merged[node]
            }
        };
        tree.nodes[index].hits += 1;
        samples.push(index + 1);
        let time = sample.time.as_micros() as u64;
        deltas.push(time.saturating_sub(std::mem::replace(&mut last, time)));
    }
    let frames = call_frames(&profile.functions);
    let describe = |(index, node): (usize, Node)| ProtocolNode {
        id: index + 1,
        call_frame: match node.callee {
            Callee::Function(function) => frames[function].clone(),
            Callee::Special(name) => Rc::new(frame_without_script(name)),
        },
        hit_count: node.hits,
        children: node.children,
        position_ticks: node.line_hits.iter().map(|(line, ticks)| json!({ "line": line, "ticks": ticks })).collect(),
    };
    ProtocolProfile {
        nodes: tree.nodes.into_iter().enumerate().map(describe).collect(),
        start_time: start,
        end_time: start + profile.duration.as_micros() as u64,
        samples,
        time_deltas: deltas,
    }
}
