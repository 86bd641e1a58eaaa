//! The course of a pause: roots, weak references, and finalization.

#![expect(unsafe_code)]

use std::time::Instant;

use foldhash::HashMap;
use smallblock_heap::{Collection, Pause};
use smallblock_platform::stack;

use super::tracer::{Backlog, Tracer};
use crate::cell::{Gc, Header};
use crate::frame::Frame;
use crate::function::FunctionData;
use crate::record::{Owned, OwnedCell};
use crate::shape::{SHAPE_SIZE, Shapes};
use crate::vm::Stacks;
use crate::{Termination, Value, Vm, journal, profiler, promise};

#[derive(Default)]
pub(crate) struct Collector {
    /// Cells that need attention when they die.
    young_finalized: Vec<Gc<Header>>,
    old_finalized: Vec<Gc<Header>>,
    backlog: Backlog,
}

impl Collector {
    pub fn functions(&self) -> impl Iterator<Item = Gc<FunctionData>> {
        self.young_finalized.iter().chain(&self.old_finalized).filter_map(|&cell| Value::from(cell).cast())
    }

    pub fn finalize_later(&mut self, cell: Gc<Header>) {
        self.young_finalized.push(cell);
    }
}

/// Drops the Rust data of a dead cell.
fn finalize(vm: &mut Vm, cell: Gc<Header>) {
    match Value::from(cell).cast::<Gc<FunctionData>>() {
        Some(data) => FunctionData::finalize(vm, data),
        // SAFETY: the only other finalized kind, and nothing reads the cell again.
        None => unsafe { std::ptr::drop_in_place(cell.address() as *mut OwnedCell) },
    }
}

pub(crate) fn finalize_all(vm: &mut Vm) {
    let Collector { young_finalized, old_finalized, .. } = std::mem::take(&mut vm.collector);
    young_finalized.into_iter().chain(old_finalized).for_each(|cell| finalize(vm, cell));
}

/// The words from `start` up to `end`.
fn words(start: usize, end: usize) -> impl Iterator<Item = usize> {
    // SAFETY: callers give ranges of mapped stack. Reading uninitialized words is what a conservative scan is.
    (start.next_multiple_of(8)..end).step_by(8).map(|address| unsafe { (address as *const usize).read_volatile() })
}

/// What both stacks hold, any of which may point into a cell.
pub(super) fn stack_words(vm: &Vm, stacks: Stacks, native_top: usize) -> impl Iterator<Item = usize> + use<> {
    words(native_top, stacks.native.high).chain(words(stacks.register_base, vm.stack_top() as usize))
}

/// Collects now. Without `Vm::current_stacks` to scan, nothing happens.
pub fn collect(vm: &mut Vm, collection: Collection) {
    if collection == Collection::Minor {
        return pause(vm, Pause::Minor);
    }
    vm.tiers.inspect(|tiers| (tiers.abandon_jobs)(vm));
    pause(vm, Pause::Full);
}

/// Frees what a script that ran out of memory has left, before the next one's frames can take its stale words for roots.
pub fn collect_leftovers(vm: &mut Vm) {
    stack::scrub();
    pause(vm, Pause::Full);
}

#[inline(never)]
pub(super) fn pause(vm: &mut Vm, pause: Pause) {
    let (Some(stacks), start) = (vm.current_stacks(), Instant::now()) else { return };
    profiler::set_collecting(vm, true);
    if pause == Pause::Full && vm.heap.is_marking() {
        // A marking in pieces keeps cells that have died since it began, so it is ended and another is made.
        run(vm, pause, stacks);
    }
    run(vm, pause, stacks);
    if pause == Pause::Full {
        vm.heap.finish_sweeping();
        if !vm.heap.has_room_for(0) && vm.top_frame != Frame::NONE {
            vm.terminate(Termination::OutOfMemory);
        }
    }
    profiler::set_collecting(vm, false);
    vm.heap.count_pause(start);
    journal::record(vm, |it, vm| it.paused(vm, pause, start));
}

fn run(vm: &mut Vm, pause: Pause, stacks: Stacks) {
    let is_whole = pause == Pause::Full && !vm.heap.is_marking();
    if is_whole || pause == Pause::StartMarking {
        vm.shapes.start_marking();
        // Only a call is sure to record a site: not so the innermost frame, nor one that the host has interrupted.
        let callees = vm.top_frame.and_callers().filter(|frame| !frame.is_host());
        callees.map(Frame::caller).filter(|&caller| caller != Frame::NONE).for_each(Frame::tidy);
    }
    stack::with_registers_spilled(|native_top| {
        let ambiguous = stack_words(vm, stacks, native_top);
        let mut tracer = Tracer::new(vm.heap.begin(pause, ambiguous), std::mem::take(&mut vm.collector.backlog));
        if pause != Pause::Increment {
            profiler::resolve_samples(vm, &mut tracer);
            vm.trace_roots(&mut tracer);
            if !is_whole {
                vm.shapes.trace_young(&mut tracer);
            }
        }
        tracer.drain(&vm.shapes);
        let is_exhausted = tracer.marks_old() && tracer.is_exhausted();
        if pause == Pause::Increment {
            vm.heap.finish_increment(tracer.marker, is_exhausted);
        } else {
            if is_exhausted {
                conclude(vm, &mut tracer, is_whole);
            }
            let external_bytes = sweep(vm, &tracer);
            vm.heap.finish(tracer.marker, external_bytes);
        }
        vm.collector.backlog = tracer.backlog;
    });
    if vm.options.stress_gc && pause != Pause::Increment {
        verify(vm);
    }
}

/// Ends the marking of the old generation. Unless that `is_whole`, scripts have changed what has no barrier.
fn conclude(vm: &Vm, tracer: &mut Tracer, is_whole: bool) {
    tracer.marker.conclude();
    if !is_whole {
        for owned in vm.collector.old_finalized.iter().filter_map(|&cell| Value::from(cell).cast::<Owned>()) {
            if tracer.is_live(owned) {
                owned.0.payload.trace(tracer);
            }
        }
        vm.shapes.mark_unseen(tracer);
        tracer.drain(&vm.shapes);
    }
    settle_weak_tables(&vm.shapes, tracer);
}

/// Marks the values of weak entries whose keys are live, then removes the other entries.
fn settle_weak_tables(shapes: &Shapes, tracer: &mut Tracer) {
    let tables = &mut tracer.backlog.weak_tables;
    tables.retain(|table| table.successor().is_none());
    tables.sort_unstable_by_key(|&table| Value::from(table).bits());
    tables.dedup();
    // A value waits for its key to be traced, so a chain of entries takes one pass in whatever order it lies.
    let (mut waiting, mut next) = (HashMap::<usize, Vec<Value>>::default(), 0);
    while let Some(&table) = tracer.backlog.weak_tables.get(next) {
        for (key, value) in table.indices().map(|index| (table.key_at(index), table.value_at(index))) {
            match (tracer.is_live(key), tracer.is_live(value)) {
                (true, false) => tracer.visit(value),
                (false, false) => waiting.entry(key.bits() as usize).or_default().push(value),
                (_, true) => {}
            }
        }
        tracer.drain_watching(shapes, |tracer, cell| {
            waiting.remove(&cell).into_iter().flatten().for_each(|value| tracer.visit(value));
        });
        next += 1;
    }
    for table in std::mem::take(&mut tracer.backlog.weak_tables) {
        table.indices().filter(|&index| !tracer.is_live(table.key_at(index))).for_each(|index| table.erase(index));
    }
}

/// Clears what refers weakly to dead cells. After a full collection, returns what the survivors own outside the heap.
fn sweep(vm: &mut Vm, tracer: &Tracer) -> Option<usize> {
    vm.atoms.sweep(tracer);
    vm.sweep_extensions(tracer);
    let is_full = tracer.collection() == Collection::Full;
    let mut candidates = std::mem::take(&mut vm.collector.young_finalized);
    if is_full {
        candidates.append(&mut vm.collector.old_finalized);
    }
    for cell in candidates {
        if tracer.is_live(cell) { vm.collector.old_finalized.push(cell) } else { finalize(vm, cell) }
    }
    is_full.then(|| {
        vm.shared_cache.clear();
        let owned = vm.collector.old_finalized.iter().filter_map(|&cell| Value::from(cell).cast::<Owned>());
        let owned: usize = owned.map(|owned| owned.0.payload.size()).sum();
        owned + vm.shapes.sweep() * SHAPE_SIZE + vm.atoms.size() + promise::queue_size(vm)
    })
}

/// Checks that no survivor refers to a cell or shape that did not survive, which is what a missing barrier would cause.
fn verify(vm: &mut Vm) {
    let tracer = &mut Tracer::new(vm.heap.verifier(), Backlog::default());
    tracer.is_verifying = true;
    for address in vm.heap.survivors() {
        // SAFETY: survivors are cells.
        let cell = unsafe { Gc::<Header>::from_address(address) };
        tracer.trace(&vm.shapes, cell, true);
        if let Some((target, _)) = tracer.marker.pop() {
            panic!("heap verification: a live {:?} refers to the dead cell at {target:#x}", cell.kind);
        }
        let mut shapes = tracer.shapes.drain(..).chain(cell.kind.is_object().then(|| cell.shape()));
        assert!(!shapes.any(|it| vm.shapes.is_free(it)), "heap verification: a live {:?} has a dead shape", cell.kind);
    }
}
