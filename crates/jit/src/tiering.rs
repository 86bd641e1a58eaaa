//! When a function moves up a tier.
//!
//! Baseline code spends its function's budget by the amount of bytecode that it runs. When the budget is gone the
//! function is handed to the optimizer, and keeps running with small budgets until its code is ready.

use std::any::Any;
use std::collections::VecDeque;
use std::rc::Rc;

use hashbrown::HashMap;
use smallblock_bytecode::{FunctionCode, Offset, Opcode};
use smallblock_masm::ExecutableMemory;
use smallblock_vm::cell::Gc;
use smallblock_vm::frame::Frame;
use smallblock_vm::function::FunctionData;
use smallblock_vm::gc::{self, Tracer};
use smallblock_vm::record::Payload;
use smallblock_vm::tiers::Tier;
use smallblock_vm::{Value, Vm, interpreter, journal};

use crate::code::{Baseline, MachineCode, Optimized, References, Serial};
use crate::hints::Hints;
use crate::optimizer::{self, Compiled};
use crate::worker::Worker;
use crate::{baseline, invalidation, listing, stubs, trace};

/// How many calls' worth of running earns optimized code.
const HOT_CALLS: i32 = 500;
/// How much sooner a function is optimized if that paid in an earlier run.
const KNOWN_HOT_SHORTCUT: i32 = 4;
/// How many calls' worth of running passes between looks for finished code.
const WAITING_CALLS: i32 = 16;
/// An isolate's first code costs about as much as interpreting so many waits, for the stubs and the mapping.
const REQUESTS_BEFORE_ANY_CODE: u32 = 12;
const LARGEST_BATCH: usize = 16;
/// Each job keeps its graph and its context alive, so a worker that gets no processor must not be given ever more.
const MOST_JOBS: usize = 64;
/// What the graph builder may need of the native stack.
const BUILDER_STACK: usize = 1 << 20;

struct Job {
    serial: Serial,
    start: Option<Offset>,
    references: References,
}

#[derive(Default)]
pub struct State {
    pub memory: ExecutableMemory,
    pub dependents: HashMap<Value, Vec<(Gc<FunctionData>, Serial)>>,
    worker: Option<Worker>,
    jobs: VecDeque<Job>,
    /// Warm functions that are waiting for baseline code.
    batch: Vec<Gc<FunctionData>>,
    /// How often a function has asked for baseline code, until the first is made.
    requests: u32,
}

impl Payload for State {
    fn trace(&self, tracer: &mut Tracer) {
        self.jobs.iter().for_each(|job| job.references.trace(tracer));
        self.batch.iter().for_each(|&data| tracer.visit(data));
    }
}

pub fn state(vm: &mut Vm) -> &mut State {
    let payload: &mut dyn Any = &mut **vm.tier_state.get_or_insert_with(|| Box::<State>::default());
    payload.downcast_mut().expect("only the compilers fill this in")
}

/// Gives the VM its stubs, if it lacks them. False if the system allows no machine code.
fn install_stubs(vm: &mut Vm) -> bool {
    let Some(table) = stubs::table() else { return false };
    if vm.stubs[0] == 0 {
        vm.set_stubs(table);
        if vm.options.trace.perf {
            stubs::name_for_perf(table);
        }
    }
    true
}

/// What a call takes from the budget. A call to a long function runs only part of it.
pub fn call_cost(code: &FunctionCode) -> i32 {
    64 + (code.words.len() as i32).min(256)
}

pub fn iteration_cost(words: u32) -> i32 {
    16 + (words as i32).min(256)
}

fn refill(vm: &Vm, data: &FunctionData, calls: i32) {
    let calls = if vm.options.stress_jit { 1 } else { calls };
    let budget = calls.saturating_mul(call_cost(data.code()));
    data.budget.set(if vm.options.max_tier < Tier::Optimizer { i32::MAX } else { budget });
}

/// Gives the function the budget that it must spend before it is optimized: more if it is long or has been disappointing.
pub fn start_warming(vm: &Vm, data: &FunctionData) {
    let discarded = MachineCode::of(data, |code| code.discarded);
    let hints = Hints::of(data);
    let is_known_hot = discarded == 0 && hints.contains(Hints::HOT) && !hints.contains(Hints::MISLED);
    let calls = (HOT_CALLS + data.code().words.len() as i32 / 4) / if is_known_hot { KNOWN_HOT_SHORTCUT } else { 1 };
    refill(vm, data, calls.saturating_mul(1 << discarded.saturating_sub(1).min(12)));
    if vm.options.stress_jit {
        data.budget.set(data.budget.get().saturating_mul(1 << discarded.saturating_sub(2).min(20)));
    }
}

/// Installing code takes two system calls, so warm functions wait for company until one of them gets warmer still.
pub fn compile_baseline(vm: &mut Vm, data: Gc<FunctionData>) {
    let is_urgent = vm.options.stress_jit;
    if state(vm).requests < REQUESTS_BEFORE_ANY_CODE && !is_urgent {
        state(vm).requests += 1;
        return data.budget.set(WAITING_CALLS * FunctionData::CALL_COST);
    }
    let batch = &mut state(vm).batch;
    if !batch.contains(&data) {
        batch.push(data);
        if batch.len() < LARGEST_BATCH && !is_urgent {
            return data.budget.set(WAITING_CALLS * FunctionData::CALL_COST);
        }
    }
    let batch = std::mem::take(batch);
    journal::compiling(vm, |vm| compile_batch(vm, batch));
}

fn compile_batch(vm: &mut Vm, batch: Vec<Gc<FunctionData>>) {
    if !install_stubs(vm) {
        return;
    }
    let compiled = batch.iter().map(|data| baseline::compile(data, vm.options.trace.journal));
    let (pieces, tables): (Vec<_>, Vec<_>) = compiled.map(|it| (it.bytes, (it.entries, it.notes))).unzip();
    let blocks = state(vm).memory.install_all(&pieces).unwrap_or_default();
    for ((data, block), (bytes, (entries, notes))) in batch.into_iter().zip(blocks).zip(pieces.iter().zip(tables)) {
        listing::baseline(vm, data, &block, (bytes, &notes));
        trace::installed(vm, &block, "baseline", &data, None);
        data.entry.set(block.address());
        data.tier.set(Tier::Baseline);
        MachineCode::of(&data, |code| code.baseline = Some(Baseline { block, entries: entries.into() }));
        start_warming(vm, &data);
        vm.counters.baseline_compilations += 1;
    }
}

pub fn resumption(vm: &mut Vm, data: Gc<FunctionData>, offset: Offset) -> Option<usize> {
    // Optimized loops exit at once in a frame that lies past a limit.
    let is_loop = data.code().opcode_at(offset) == Opcode::Loop;
    let is_roomy = !vm.is_past_limit(vm.top_frame.0) && !vm.stops_anywhere();
    MachineCode::of(&data, |code| {
        // A loop may have just left optimized code, and goes back to it only once it is hot again.
        let optimized = code.starting_at(Some(offset)).filter(|it| (it.taken.is_empty() || !is_loop) && is_roomy);
        optimized
            .inspect(|_| tidy_for_loop(vm.top_frame, &data, offset))
            .map(|it| it.block.address())
            .or_else(|| code.baseline.as_ref()?.address_of(offset))
    })
}

/// Where a baseline frame catches the throw that is in flight, or zero.
pub extern "C" fn handler_address(vm: &mut Vm, frame: Frame) -> usize {
    let address = |offset| MachineCode::of(&frame.data(), |code| code.baseline.as_ref()?.address_of(offset));
    interpreter::handler_in(vm, frame).and_then(address).unwrap_or(0)
}

/// Baseline code has spent its budget, on entry or else at its frame's site. Returns code that is to take over the frame,
/// or zero.
pub extern "C" fn budget_spent(vm: &mut Vm, frame: Frame, is_within: bool) -> usize {
    vm.top_frame = frame;
    let (data, here) = (frame.data(), is_within.then(|| Offset(frame.site())));
    if vm.options.max_tier < Tier::Optimizer || data.code().words.len() > optimizer::LARGEST_FUNCTION {
        data.budget.set(i32::MAX);
        return 0;
    }
    let was_compiling = MachineCode::of(&data, |code| code.is_compiling);
    refill(vm, &data, WAITING_CALLS);
    while let Some((compiled, job)) =
        state(vm).worker.as_ref().and_then(Worker::finished).and_then(|it| Some((it, state(vm).jobs.pop_front()?)))
    {
        finish(vm, job, compiled);
    }
    let may_build = !was_compiling && state(vm).jobs.len() < MOST_JOBS && vm.native_stack_left() > BUILDER_STACK;
    if may_build && let Some(start) = MachineCode::of(&data, |code| what_to_compile(vm, &data, code, here)) {
        if optimizer::nests_too_deeply(data.code()) {
            data.budget.set(i32::MAX)
        } else {
            journal::compiling(vm, |vm| optimize(vm, frame, start))
        }
    }
    let takeover = |code: &mut MachineCode| code.starting_at(here).map(|it| it.block.address() + it.takeover);
    here.filter(|_| !vm.stops_anywhere())
        .and_then(|offset| MachineCode::of(&data, takeover).inspect(|_| tidy_for_loop(frame, &data, offset)))
        .unwrap_or(0)
}

/// Optimized code that takes over a loop may run for long, and leaves alone the parts of the frame that it has no use for.
fn tidy_for_loop(frame: Frame, data: &FunctionData, offset: Offset) {
    if data.code().opcode_at(offset) == Opcode::Loop {
        frame.clear_dead_registers(offset, data.extent.get() as usize);
    }
}

/// Where the code that the function needs next starts, if it needs any.
fn what_to_compile(
    vm: &Vm,
    data: &FunctionData,
    code: &mut MachineCode,
    here: Option<Offset>,
) -> Option<Option<Offset>> {
    const CALLS_THAT_SUGGEST_MORE: u32 = 3;
    const MOST_MISSED_ENTRIES: u32 = 32;
    let is_called_often = data.calls.get() >= CALLS_THAT_SUGGEST_MORE && !vm.options.stress_jit;
    if code.starting_at(here).is_some() {
        return None;
    }
    if here.is_none() || is_called_often && code.starting_at(None).is_none() {
        return Some(None);
    }
    // A nest of loops soon passes the one that already has code.
    if code.optimized.iter().any(|it| it.is_valid && it.start.is_some()) && code.missed_entries < MOST_MISSED_ENTRIES {
        code.missed_entries += 1;
        return None;
    }
    code.missed_entries = 0;
    Some(here)
}

fn optimize(vm: &mut Vm, frame: Frame, start: Option<Offset>) {
    let serial = MachineCode::of(&frame.data(), |code| {
        code.is_compiling = true;
        code.last_serial = code.last_serial.next();
        code.last_serial
    });
    let (graph, references) = optimizer::build(vm, frame, start, serial);
    let job = Job { serial, start, references };
    if vm.options.compiles_in_background && !vm.options.stress_jit {
        let state = state(vm);
        state.worker = state.worker.take().or_else(Worker::start);
        if let Some(worker) = &state.worker {
            worker.submit(graph);
            return state.jobs.push_back(job);
        }
    }
    finish(vm, job, optimizer::compile(graph));
}

/// Installs a compilation's code, if all that it relies on still holds.
fn finish(vm: &mut Vm, Job { serial, start, references }: Job, compiled: Option<Compiled>) {
    let data = references.bodies[0].data;
    MachineCode::of(&data, |code| code.is_compiling = false);
    let compiled = compiled.filter(|_| references.dependencies.iter().all(|it| it.holds()));
    let Some((block, compiled)) = compiled.and_then(|it| Some((state(vm).memory.install(&it.bytes)?, it))) else {
        MachineCode::of(&data, |code| code.discarded += 1);
        return start_warming(vm, &data);
    };
    trace::installed(vm, &block, "optimized", &data, start);
    compiled.annotated.as_ref().inspect(|it| listing::optimized(vm, (&references, start), &block, &compiled.bytes, it));
    references.cells().for_each(|value| gc::keep(vm, value));
    references.shapes.iter().for_each(|&shape| _ = vm.shapes.keep(shape));
    for dependency in &references.dependencies {
        dependency.cell.add_dependent();
        state(vm).dependents.entry(dependency.cell.into()).or_default().push((data, serial));
    }
    data.extent.set(data.extent.get().max(compiled.extent));
    data.forget_resumptions();
    if start.is_none() {
        data.entry.set(block.address());
        data.tier.set(Tier::Optimizer);
        refill(vm, &data, HOT_CALLS);
    }
    let Compiled { takeover, lazy_branches, exits, .. } = compiled;
    let (exits, references) = (Rc::new(exits), Rc::new(references));
    let optimized = Optimized {
        block,
        serial,
        start,
        takeover,
        lazy_branches,
        exits,
        references,
        taken: Vec::new(),
        is_valid: true,
    };
    MachineCode::of(&data, |code| code.optimized.push(optimized));
    invalidation::free_unused(vm, data);
    Hints::HOT.add_to(&data);
    vm.counters.optimizations += 1;
}

/// A function that is still in use asks again when its budget is next spent.
pub fn abandon_jobs(vm: &mut Vm) {
    if vm.tier_state.is_none() {
        return;
    }
    let state = state(vm);
    state.batch.clear();
    for job in std::mem::take(&mut state.jobs) {
        state.worker = None;
        MachineCode::of(&job.references.bodies[0].data, |code| code.is_compiling = false);
    }
}

pub fn code_bytes(vm: &mut Vm) -> usize {
    state(vm).memory.mapped_bytes()
}
