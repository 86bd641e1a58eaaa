//! The scripts of a debuggable isolate, and where they can stop.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use smallblock_bytecode::debug::StopKind;
use smallblock_bytecode::{FunctionInfo, Instruction, Program, SourceFile};

use super::{discard_optimized_code, state, with_client};
use crate::error::source::Position;
use crate::{Completion, Vm, script};

/// Tells the scripts of one isolate apart. The first is 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ScriptId(pub u32);

#[derive(Clone)]
pub struct Script {
    pub id: ScriptId,
    pub root: Arc<FunctionInfo>,
    pub is_ignored: bool,
}

#[derive(Default)]
pub(super) struct Registry {
    all: BTreeMap<ScriptId, Script>,
    by_source: HashMap<*const SourceFile, ScriptId>,
    /// The debuggable twin of each program that has run, by its name and the hash of its text.
    twins: HashMap<(Box<str>, u128, smallblock_bytecode::Goal), Program>,
    last: ScriptId,
    announced: ScriptId,
    /// How many scripts there were when dead ones were last dropped.
    survivors: usize,
}

impl Registry {
    pub fn announce_again(&mut self) {
        self.announced = ScriptId(0);
    }

    pub fn next_unannounced(&mut self) -> Option<Script> {
        let (&id, script) = self.all.range(ScriptId(self.announced.0 + 1)..).next()?;
        self.announced = id;
        Some(script.clone())
    }
}

/// The program as this isolate is to run it.
#[inline]
pub fn prepare<'p>(vm: &mut Vm, program: &'p Program) -> Completion<Cow<'p, Program>> {
    if vm.options.debuggable { twin_of(vm, program).map(Cow::Owned) } else { Ok(Cow::Borrowed(program)) }
}

#[cold]
fn twin_of(vm: &mut Vm, program: &Program) -> Completion<Program> {
    let goal = program.root.goal();
    let key = (program.source().name.clone(), program.source().fingerprint(), goal);
    let is_same = |twin: &&Program| twin.source().text == program.source().text;
    if let Some(twin) = state(vm).scripts.twins.get(&key).filter(is_same) {
        return Ok(twin.clone());
    }
    let source = program.source().debuggable_copy();
    let twin = script::compile_within_limits(vm, &source, |options| Program::compile(&source, goal, options))?;
    state(vm).scripts.twins.insert(key, twin.clone());
    add_script(vm, twin.root.function()).map(|()| twin)
}

/// Registers the outermost function of a debuggable source, which is about to run.
pub(crate) fn add_script(vm: &mut Vm, root: &Arc<FunctionInfo>) -> Completion<()> {
    const FEW: usize = 512;
    if state(vm).assumption.is_none() {
        discard_optimized_code(vm);
    }
    if state(vm).scripts.all.len() > 2 * state(vm).scripts.survivors + FEW {
        drop_dead(vm);
    }
    let registry = &mut state(vm).scripts;
    registry.last.0 += 1;
    let id = registry.last;
    registry.by_source.insert(Arc::as_ptr(&root.source), id);
    registry.all.insert(id, Script { id, root: root.clone(), is_ignored: false });
    with_client(vm, |_, _| ());
    vm.poll()
}

/// Forgets the scripts that have no function left in the heap.
fn drop_dead(vm: &mut Vm) {
    let sources = vm.collector.functions().filter_map(|data| Some(Arc::as_ptr(&data.info.as_ref()?.source)));
    let (alive, registry) = (HashSet::from_iter(sources), &mut state(vm).scripts);
    registry.twins.retain(|_, twin| alive.contains(&Arc::as_ptr(twin.source())));
    registry.all.retain(|_, it| Arc::strong_count(&it.root) > 1 || alive.contains(&Arc::as_ptr(&it.root.source)));
    registry.by_source.retain(|_, id| registry.all.contains_key(id));
    registry.survivors = registry.all.len();
}

pub fn scripts(vm: &mut Vm) -> &BTreeMap<ScriptId, Script> {
    &state(vm).scripts.all
}

pub fn script_of(vm: &mut Vm, source: &Arc<SourceFile>) -> Option<Script> {
    let registry = &source.is_debuggable.then(|| state(vm))?.scripts;
    registry.all.get(registry.by_source.get(&Arc::as_ptr(source))?).cloned()
}

/// Nothing pauses in an ignored script, and its `catch` clauses do not make a throw count as caught.
pub fn ignore(vm: &mut Vm, id: ScriptId, is_ignored: bool) {
    state(vm).scripts.all.entry(id).and_modify(|script| script.is_ignored = is_ignored);
}

impl Script {
    pub(super) fn has(&self, function: &FunctionInfo) -> bool {
        Arc::ptr_eq(&self.root.source, &function.source)
    }

    /// The positions in a range at which it can pause, ascending, or only the first. Compiles the functions that it needs.
    pub fn stops(&self, vm: &mut Vm, mut range: Range<u32>, only_first: bool) -> Completion<Vec<(u32, StopKind)>> {
        let (mut stops, mut pending) = (Vec::new(), vec![self.root.clone()]);
        while let Some(function) = pending.pop() {
            if function.span.end < range.start || function.span.start >= range.end {
                continue;
            }
            let code = script::code(vm, &function)?;
            for (offset, instruction) in code.instructions() {
                let Instruction::Stop(stop) = instruction else { continue };
                let (position, kind) = (Position::of(&function, offset).offset, StopKind::of(stop.kind));
                if kind.can_pause() && range.contains(&position) {
                    stops.push((position, kind));
                    range.end = if only_first { position } else { range.end };
                }
            }
            pending.extend(code.functions.iter().rev().cloned());
        }
        stops.sort_by_key(|stop| stop.0);
        stops.dedup_by_key(|stop| stop.0);
        stops.truncate(if only_first { 1 } else { usize::MAX });
        Ok(stops)
    }
}
