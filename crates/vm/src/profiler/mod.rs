//! A sampling profiler. Scripts run the same code with it as without.
//!
//! Samples are raw words. The next collection, which knows what is a live cell and has freed none yet, makes them into
//! paths of a tree of calls.

mod sampler;

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use sampler::{RawFrame, RawSample, Sampler};
use smallblock_bytecode::{FunctionInfo, Offset};

use crate::cell::Gc;
use crate::function::FunctionData;
use crate::gc::{self, Collection, Tracer};
use crate::{Function, Vm, script};

pub enum Callee {
    Script(Arc<FunctionInfo>),
    /// One function stands for all that share its code. After `stop`, it lasts until the next collection.
    Native(Function),
}

/// A place in a function, as reached by one chain of calls.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node {
    pub caller: Option<usize>,
    pub callee: usize,
    pub offset: Offset,
    pub is_optimized: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// Since the profiler was started.
    pub time: Duration,
    /// The index of the innermost node. `None` if no script was running.
    pub node: Option<usize>,
    /// Whether the collector was running, on behalf of that node.
    pub is_collecting: bool,
}

#[derive(Default)]
pub struct Profile {
    pub callees: Vec<Callee>,
    /// A caller comes before its callees.
    pub nodes: Vec<Node>,
    pub samples: Vec<Sample>,
    pub duration: Duration,
}

pub(crate) struct Recording {
    sampler: Sampler,
    start: Instant,
    profile: Profile,
    /// By the address of a `FunctionInfo` or a `Native`.
    callee_indices: HashMap<usize, usize>,
    node_indices: HashMap<Node, usize>,
}

/// Discards any recording that is under way.
pub fn start(vm: &mut Vm, interval: Duration) -> io::Result<()> {
    if !smallblock_platform::suspension::IS_SUPPORTED {
        return Err(io::ErrorKind::Unsupported.into());
    }
    let start = Instant::now();
    let sampler = Sampler::start(interval.clamp(Duration::from_micros(50), Duration::from_secs(3600)))?;
    let (profile, callee_indices, node_indices) = Default::default();
    vm.recording = Some(Box::new(Recording { sampler, start, profile, callee_indices, node_indices }));
    follow_thread(vm);
    Ok(())
}

pub fn stop(vm: &mut Vm) -> Option<Profile> {
    vm.recording.as_mut()?.sampler.stop();
    let duration = vm.recording.as_ref()?.start.elapsed();
    gc::collect(vm, Collection::Minor);
    Some(Profile { duration, ..vm.recording.take()?.profile })
}

#[inline]
pub(crate) fn follow_thread(vm: &Vm) {
    vm.recording.as_ref().inspect(|recording| recording.sampler.follow(vm));
}

#[inline]
pub(crate) fn set_collecting(vm: &Vm, is_collecting: bool) {
    vm.recording.as_ref().inspect(|recording| recording.sampler.set_collecting(is_collecting));
}

/// For a collection that has begun, and traced nothing yet.
#[inline]
pub(crate) fn resolve_samples(vm: &mut Vm, tracer: &mut Tracer) {
    if let Some(mut recording) = vm.recording.take() {
        recording.sampler.take_samples().into_iter().for_each(|sample| recording.add(vm, sample));
        for callee in &recording.profile.callees {
            if let Callee::Native(function) = *callee {
                tracer.visit(function);
            }
        }
        vm.recording = Some(recording);
    }
}

fn function_at(vm: &Vm, address: usize) -> Option<Function> {
    gc::cell_around(vm, address).filter(|cell| cell.bits() == address as u64)?.cast()
}

impl Recording {
    fn add(&mut self, vm: &Vm, sample: RawSample) {
        let (mut frames, mut node) = (&sample.frames[..], None);
        let is_own_code = |frame: &RawFrame| {
            let function = function_at(vm, frame.callee).zip(vm.tiers).zip(sample.instruction);
            function.is_some_and(|((function, tiers), at)| (tiers.is_running)(function.data(), at))
        };
        if sample.first_is_doubtful && frames.get(1).is_some_and(is_own_code) {
            frames = &frames[1..];
        }
        for (depth, frame) in frames.iter().enumerate().rev() {
            let Some(function) = function_at(vm, frame.callee).filter(|it| *it != it.data().realm.host()) else {
                continue;
            };
            let (data, instruction) = (function.data(), sample.instruction.filter(|_| depth == 0));
            if let Some(native) = function.as_native().filter(|_| data.info.is_none()) {
                let callee = self.callee(std::ptr::from_ref(native).addr(), || Callee::Native(function));
                node = Some(self.node(Node { caller: node, callee, offset: Offset(0), is_optimized: false }));
                continue;
            }
            let inlined = vm.tiers.map_or(Vec::new(), |tiers| (tiers.sampled)(data, frame.site, instruction));
            let own = inlined.is_empty().then_some((data, Offset(frame.site)));
            for (data, offset) in inlined.into_iter().rev().chain(own) {
                node = self.script_node(node, data, offset, own.is_none()).or(node);
            }
        }
        self.profile.samples.push(Sample { time: sample.time - self.start, node, is_collecting: sample.is_collecting });
    }

    fn script_node(
        &mut self,
        caller: Option<usize>,
        data: Gc<FunctionData>,
        offset: Offset,
        is_optimized: bool,
    ) -> Option<usize> {
        let info = data.info.as_ref().filter(|info| *info.source.name != *script::LIBRARY)?;
        let callee = self.callee(Arc::as_ptr(info).addr(), || Callee::Script(info.clone()));
        // A frame that has only just begun has some other frame's site.
        let offset = if data.is_linked() && (offset.0 as usize) < data.code().words.len() { offset } else { Offset(0) };
        Some(self.node(Node { caller, callee, offset, is_optimized }))
    }

    fn callee(&mut self, key: usize, make: impl FnOnce() -> Callee) -> usize {
        *self.callee_indices.entry(key).or_insert_with(|| {
            self.profile.callees.push(make());
            self.profile.callees.len() - 1
        })
    }

    fn node(&mut self, node: Node) -> usize {
        *self.node_indices.entry(node).or_insert_with(|| {
            self.profile.nodes.push(node);
            self.profile.nodes.len() - 1
        })
    }
}
