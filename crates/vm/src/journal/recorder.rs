//! The events that the VM and the compilers report.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use smallblock_bytecode::{Offset, Opcode, SourceFile};

use super::catalogue::{self, Catalogue};
use super::guess;
use super::records::{
    Access, Compilation, CompilationIndex, Deoptimization, Dictionary, DictionaryCause, FunctionIndex, Guess, Journal,
    Listing, Pause, PauseKind, Site, Storage,
};
use crate::cache::Plan;
use crate::cell::Gc;
use crate::function::FunctionData;
use crate::object::PropertyCell;
use crate::tiers::Tier;
use crate::{Object, PropertyKey, ShapeId, Vm};

const MOST_ORIGINS: usize = 4;

#[derive(Default)]
pub struct Recorder {
    pub(super) catalogue: Catalogue,
    accesses: Vec<Access>,
    dictionaries: Vec<Dictionary>,
    compilations: Vec<Compilation>,
    deoptimizations: Vec<Deoptimization>,
    pauses: Vec<Pause>,
    compiling: Vec<Range<Duration>>,
    access_indices: HashMap<Site, usize>,
    dictionary_indices: HashMap<(Site, DictionaryCause), usize>,
    /// The latest code at each address.
    compilation_indices: HashMap<usize, CompilationIndex>,
    deoptimization_indices: HashMap<(CompilationIndex, Option<Site>), usize>,
    full_collections: u64,
}

impl Recorder {
    pub(super) fn journal(&self) -> Journal {
        let (scripts, functions) = self.catalogue.code();
        Journal {
            started: self.catalogue.started,
            scripts,
            functions,
            shapes: self.catalogue.shapes.clone(),
            accesses: self.accesses.clone(),
            dictionaries: self.dictionaries.clone(),
            compilations: self.compilations.clone(),
            deoptimizations: self.deoptimizations.clone(),
            pauses: self.pauses.clone(),
            compiling: self.compiling.clone(),
        }
    }

    /// `None` in a native function.
    pub fn site(&mut self, vm: &Vm, data: &FunctionData, offset: Offset) -> Option<Site> {
        self.catalogue.site(vm, data, offset)
    }

    pub(crate) fn loaded(&mut self, source: &Arc<SourceFile>, is_cached: bool) {
        let index = self.catalogue.script(source);
        self.catalogue.scripts[index.0].is_cached |= is_cached;
    }

    pub(crate) fn linked(&mut self, vm: &Vm, data: &FunctionData) {
        self.catalogue.function(vm, data);
    }

    /// The running instruction gives an object this shape.
    pub(crate) fn shape_given(&mut self, vm: &Vm, shape: ShapeId) {
        let (index, site) = (self.catalogue.shape(vm, shape), self.catalogue.current_site(vm));
        let origins = &mut self.catalogue.shapes[index.0].origins;
        origins.extend(site.filter(|site| origins.len() < MOST_ORIGINS && !origins.contains(site)));
    }

    /// The running instruction's cache gains a plan, or gives up. It had the others, newest first.
    pub(crate) fn planned(&mut self, vm: &Vm, key: PropertyKey, plan: Plan, others: &[Plan], gives_up: bool) {
        if plan.next_shape != ShapeId::NONE {
            self.shape_given(vm, plan.next_shape);
        }
        let Some((data, offset)) = catalogue::running(vm).next() else { return };
        let Some(site) = self.catalogue.site(vm, &data, offset) else { return };
        let index = *self.access_indices.entry(site).or_insert_with(|| {
            let (key, shapes) = (format!("{key:#}"), Vec::new());
            self.accesses.push(Access { site, key, shapes, misses: 0, is_megamorphic: false });
            self.accesses.len() - 1
        });
        let access = &mut self.accesses[index];
        access.misses = access.misses.saturating_add(1);
        access.is_megamorphic |= gives_up;
        if others.len() >= access.shapes.len() {
            access.shapes = others.iter().rev().chain([&plan]).map(|it| self.catalogue.shape(vm, it.shape)).collect();
        }
    }

    /// The running instruction is about to make the object a dictionary, unless it is one.
    pub(crate) fn leaving_shape(&mut self, vm: &Vm, object: Object, key: PropertyKey, cause: DictionaryCause) {
        if object.is(Object::DICTIONARY) {
            return;
        }
        let Some(site) = self.catalogue.current_site(vm) else { return };
        let is_reconfigured = cause == DictionaryCause::Grown && vm.shapes[object.shape()].find(key).is_some();
        let cause = if is_reconfigured { DictionaryCause::Reconfigured } else { cause };
        let index = *self.dictionary_indices.entry((site, cause)).or_insert_with(|| {
            let (key, shape) = (format!("{key:#}"), self.catalogue.shape(vm, object.shape()));
            self.dictionaries.push(Dictionary { site, cause, key, shape, count: 0 });
            self.dictionaries.len() - 1
        });
        self.dictionaries[index].count += 1;
    }

    /// The object has got a shape of its own.
    pub(crate) fn watching(&mut self, vm: &Vm, object: Object, was_dictionary: bool) {
        if !was_dictionary || object.kind().is_callable() || object.0.header.has(Object::PROTOTYPE) {
            let index = self.catalogue.shape(vm, object.shape());
            self.catalogue.shapes[index.0].storage = Storage::Watched;
        }
    }

    pub(crate) fn paused(&mut self, vm: &Vm, pause: smallblock_heap::Pause, start: Instant) {
        let (heap, duration) = (vm.heap.statistics(), start.elapsed());
        let is_full = std::mem::replace(&mut self.full_collections, heap.full_collections) != heap.full_collections;
        let kind = match pause {
            _ if is_full => PauseKind::Full,
            smallblock_heap::Pause::Increment => PauseKind::Increment,
            _ => PauseKind::Minor,
        };
        if is_full {
            self.catalogue.forget_freed_shapes(vm);
        }
        let start = start.saturating_duration_since(self.catalogue.started);
        self.pauses.push(Pause { kind, start, duration, live_bytes: heap.old_bytes });
    }

    pub(super) fn waited_for_compiler(&mut self, start: Instant) {
        self.compiling.push(start.saturating_duration_since(self.catalogue.started)..self.catalogue.now());
    }

    /// The first of `bodies` has code at `address`, which takes over at `entry` and has the others inlined.
    pub fn compiled(
        &mut self,
        vm: &Vm,
        (tier, address): (Tier, usize),
        bodies: &[Gc<FunctionData>],
        entry: Option<Offset>,
        listing: Listing,
    ) {
        let mut functions: Vec<FunctionIndex> = Vec::new();
        for body in bodies {
            functions.extend(self.catalogue.function(vm, body).filter(|it| !functions.contains(it)));
        }
        // A loop's header has the position of whatever came before it.
        let header = |offset| Some(bodies[0].code().instruction_at(offset)).filter(|it| it.0.opcode() == Opcode::Loop);
        let entry = entry.and_then(|offset| self.site(vm, &bodies[0], header(offset).map_or(offset, |it| it.1)));
        let (function, installed) = (functions.remove(0), self.catalogue.now());
        self.compilation_indices.insert(address, CompilationIndex(self.compilations.len()));
        self.compilations.push(Compilation {
            function,
            tier,
            installed,
            discarded: None,
            entry,
            inlined: functions,
            listing,
        });
    }

    pub fn discarded(&mut self, address: usize) {
        if let Some(index) = self.compilation_indices.get(&address) {
            self.compilations[index.0].discarded = Some(self.catalogue.now());
        }
    }

    /// The code at `address` has rebuilt the top frame, for a failed guess or else for an instruction that it lacks.
    pub fn exited(&mut self, vm: &Vm, address: usize, is_guess: bool) {
        self.deoptimized(vm, address, |catalogue| {
            if is_guess { guess::failed_in(catalogue, vm, vm.top_frame) } else { Guess::Unreached }
        });
    }

    /// The running instruction has changed a cell that the code at `address` relies on.
    pub fn invalidated(&mut self, vm: &Vm, address: usize, cell: PropertyCell) {
        self.deoptimized(vm, address, |_| match cell {
            _ if cell == vm.no_prototype_elements => Guess::BarePrototypes,
            _ if cell == vm.no_detached_buffers => Guess::AttachedBuffers,
            _ if cell == vm.prototype_chains => Guess::PrototypeChains,
            _ => Guess::Constant { key: cell.key().map(|key| format!("{key:#}")) },
        });
    }

    fn deoptimized(&mut self, vm: &Vm, address: usize, guess: impl FnOnce(&mut Catalogue) -> Guess) {
        let Some(&compilation) = self.compilation_indices.get(&address) else { return };
        let site = self.catalogue.current_site(vm);
        let index = *self.deoptimization_indices.entry((compilation, site)).or_insert_with(|| {
            let (time, guess) = (self.catalogue.now(), guess(&mut self.catalogue));
            self.deoptimizations.push(Deoptimization { time, compilation, site, guess, count: 0 });
            self.deoptimizations.len() - 1
        });
        self.deoptimizations[index].count += 1;
    }
}
