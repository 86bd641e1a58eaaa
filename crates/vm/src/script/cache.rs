//! Compiled code by its source. The process compiles a script or module once for all its isolates, and an isolate compiles
//! an evaluated string once for all its realms.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use smallblock_bytecode::{self as bytecode, EvalScope, FunctionInfo, Goal, Program, SourceFile};

use super::limits::compile_within_limits;
use crate::gc::{Collection, Tracer};
use crate::record::Payload;
use crate::{Completion, Vm, debugger, error, journal};

/// What an entry weighs beside its source's footprint: mostly the smallest table of names.
const ENTRY_WEIGHT: usize = 6 * 1024;
/// A longer source is compiled every time.
const LONGEST_SOURCE: usize = 16 << 20;

/// A source, and how it is compiled.
struct Key<G>(Arc<SourceFile>, G);

impl<G: PartialEq> PartialEq for Key<G> {
    fn eq(&self, other: &Self) -> bool {
        let (left, right) = (&self.0, &other.0);
        // Comparing two empty slices can cost a fault's worth of time, since their pointers dangle.
        let same_name = left.name.len() == right.name.len() && (left.name.is_empty() || left.name == right.name);
        self.1 == other.1 && same_name && (left.prologue, &left.text) == (right.prologue, &right.text)
    }
}

impl<G: Eq> Eq for Key<G> {}

impl<G: Hash> Hash for Key<G> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.0.fingerprint(), &self.0.name, &self.1).hash(hasher);
    }
}

/// When the young generation would weigh more than `WEIGHT` it replaces the old one, and a hit moves an entry back.
struct Generations<G, T, const WEIGHT: usize> {
    young: HashMap<Key<G>, T>,
    old: HashMap<Key<G>, T>,
    young_weight: usize,
}

impl<G, T, const WEIGHT: usize> Default for Generations<G, T, WEIGHT> {
    fn default() -> Self {
        Self { young: HashMap::default(), old: HashMap::default(), young_weight: 0 }
    }
}

impl<G: Eq + Hash, T: Clone, const WEIGHT: usize> Generations<G, T, WEIGHT> {
    fn find(&mut self, key: &Key<G>) -> Option<T> {
        self.young.get(key).cloned().or_else(|| {
            let (key, code) = self.old.remove_entry(key)?;
            self.insert(key, code.clone());
            Some(code)
        })
    }

    fn insert(&mut self, key: Key<G>, code: T) {
        if key.0.text.len() > LONGEST_SOURCE {
            return;
        }
        let weight = key.0.footprint() + ENTRY_WEIGHT;
        if self.young_weight + weight > WEIGHT {
            self.old = std::mem::take(&mut self.young);
            self.young_weight = 0;
        }
        self.young_weight += weight;
        self.young.insert(key, code);
    }
}

type Programs = Generations<Goal, Program, { 16 << 20 }>;

/// The lock is held only to look up or add an entry.
fn programs() -> MutexGuard<'static, Programs> {
    static PROGRAMS: LazyLock<Mutex<Programs>> = LazyLock::new(Mutex::default);
    PROGRAMS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Where the host keeps programs between processes. Either function may terminate the script.
pub struct Store {
    pub load: fn(&mut Vm, &Arc<SourceFile>, Goal) -> Option<Program>,
    /// Is told of each program that the isolate asks for, wherever it came from.
    pub track: fn(&mut Vm, &Program),
}

impl Payload for Option<&'static Store> {}

pub fn set_store(vm: &mut Vm, store: &'static Store) {
    *vm.extension() = Some(store);
}

/// A script or module, which any realm of any isolate can run. Its source may be an equal one that was compiled earlier.
pub fn compile_program(vm: &mut Vm, source: &Arc<SourceFile>, goal: Goal) -> Completion<Program> {
    let store = *vm.extension();
    find_or_compile(vm, source, goal, store)
}

/// A classic script of the engine's own, which the host's store does not hear of.
pub fn compile(vm: &mut Vm, source: &Arc<SourceFile>) -> Completion<Arc<FunctionInfo>> {
    find_or_compile(vm, source, Goal::Script, None).map(|program| program.root.function().clone())
}

fn find_or_compile(
    vm: &mut Vm,
    source: &Arc<SourceFile>,
    goal: Goal,
    store: Option<&'static Store>,
) -> Completion<Program> {
    find(vm, source, goal, store)?.map_or_else(|| compile_anew(vm, source, goal, store), Ok)
}

/// A program that the process or the store has.
pub(super) fn find(
    vm: &mut Vm,
    source: &Arc<SourceFile>,
    goal: Goal,
    store: Option<&'static Store>,
) -> Completion<Option<Program>> {
    // Hashing a long source need not hold up other threads.
    source.fingerprint();
    let found = programs().find(&Key(source.clone(), goal));
    vm.counters.compilation_cache_hits += u64::from(found.is_some());
    match found {
        Some(program) => announce(vm, program, true, store).map(Some),
        None => store.and_then(|store| (store.load)(vm, source, goal)).map(|it| keep(vm, it, store)).transpose(),
    }
}

pub(super) fn compile_anew(
    vm: &mut Vm,
    source: &Arc<SourceFile>,
    goal: Goal,
    store: Option<&'static Store>,
) -> Completion<Program> {
    let program = compile_within_limits(vm, source, |options| Program::compile(source, goal, options))?;
    keep(vm, program, store)
}

/// Takes a program that is new to the process.
pub(super) fn keep(vm: &mut Vm, program: Program, store: Option<&'static Store>) -> Completion<Program> {
    // The code lives outside the heap, but only a collection frees it.
    vm.heap.charge(program.source().text.len());
    programs().insert(Key(program.source().clone(), program.root.goal()), program.clone());
    let is_cached = program.is_loaded();
    announce(vm, program, is_cached, store)
}

fn announce(vm: &mut Vm, program: Program, is_cached: bool, store: Option<&'static Store>) -> Completion<Program> {
    journal::record(vm, |it, _| it.loaded(program.source(), is_cached));
    store.inspect(|store| (store.track)(vm, &program));
    vm.poll().map(|()| program)
}

pub(super) enum Evaluation {
    /// A direct eval has a scope. The key holds it, so that no other can take its address.
    Eval(Option<Arc<EvalScope>>),
    Function {
        parameters_end: u32,
    },
}

impl Evaluation {
    fn identity(&self) -> (bool, usize) {
        match self {
            Self::Eval(scope) => (true, scope.as_ref().map_or(0, |scope| Arc::as_ptr(scope).addr())),
            Self::Function { parameters_end } => (false, *parameters_end as usize),
        }
    }
}

impl PartialEq for Evaluation {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Evaluation {}

impl Hash for Evaluation {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.identity().hash(hasher);
    }
}

#[derive(Default)]
struct Evaluated {
    code: Generations<Evaluation, Arc<FunctionInfo>, { 4 << 20 }>,
    /// Whether the heap has a limit, which code that is kept only in case must not count toward.
    is_limited: bool,
}

impl Payload for Evaluated {
    fn sweep(&mut self, tracer: &Tracer) {
        if self.is_limited && tracer.collection() == Collection::Full {
            self.code = Generations::default();
        }
    }
}

pub(super) fn compile_evaluated(
    vm: &mut Vm,
    source: &Arc<SourceFile>,
    how: Evaluation,
) -> Completion<Arc<FunctionInfo>> {
    let key = Key(source.clone(), how);
    if let Some(info) = vm.extension::<Evaluated>().code.find(&key) {
        vm.counters.compilation_cache_hits += 1;
        return Ok(info);
    }
    let source = &if vm.options.debuggable { source.debuggable_copy() } else { source.clone() };
    super::limits::adopt(vm, source);
    let info = compile_within_limits(vm, source, |options| match &key.1 {
        Evaluation::Eval(scope) => bytecode::compile_eval(source.clone(), scope.as_ref(), options),
        Evaluation::Function { parameters_end } => {
            bytecode::compile_dynamic_function(source.clone(), *parameters_end, options)
        }
    })?;
    if let Some(origin) = error::source::eval_origin(vm) {
        source.origin.get_or_init(|| origin);
    }
    let is_limited = super::limits::is_limited(vm);
    let evaluated = vm.extension::<Evaluated>();
    evaluated.is_limited = is_limited;
    evaluated.code.insert(key, info.clone());
    if source.is_debuggable {
        debugger::add_script(vm, &info)?;
    }
    Ok(info)
}
