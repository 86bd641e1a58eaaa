//! Compiled code by its source, so that an isolate parses a script or an evaluated string once for all its realms.
//!
//! There are two generations. When the young one is full it replaces the old one, and a hit moves an entry back.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use foldhash::HashMap;
use smallblock_bytecode::{self as bytecode, CompileError, EvalScope, FunctionInfo, SourceFile};

use crate::record::Payload;
use crate::{Vm, error};

/// The most that one generation weighs, unless it is a single source.
const GENERATION_WEIGHT: usize = 2 << 20;
/// What an entry weighs beside its text.
const ENTRY_WEIGHT: usize = 2048;
/// A longer source is compiled every time.
const LONGEST_SOURCE: usize = 16 << 20;

pub(super) enum Goal {
    Script,
    /// A direct eval has a scope.
    Eval(Option<Arc<EvalScope>>),
    Function {
        parameters_end: u32,
    },
}

/// It holds the scope, so that no other can take its address.
struct Key(Arc<SourceFile>, Goal);

impl Key {
    fn identity(&self) -> (u8, usize, &str, &[u8]) {
        let (goal, detail) = match &self.1 {
            Goal::Script => (0, 0),
            Goal::Eval(scope) => (1, scope.as_ref().map_or(0, |scope| Arc::as_ptr(scope).addr())),
            Goal::Function { parameters_end } => (2, *parameters_end as usize),
        };
        (goal, detail, &self.0.name, &self.0.text)
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Key {}

impl Hash for Key {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.identity().hash(hasher);
    }
}

#[derive(Default)]
struct Cache {
    young: HashMap<Key, Arc<FunctionInfo>>,
    old: HashMap<Key, Arc<FunctionInfo>>,
    young_weight: usize,
}

impl Payload for Cache {}

impl Cache {
    fn find(&mut self, key: &Key) -> Option<Arc<FunctionInfo>> {
        self.young.get(key).cloned().or_else(|| {
            let (key, info) = self.old.remove_entry(key)?;
            self.insert(key, info.clone());
            Some(info)
        })
    }

    fn insert(&mut self, key: Key, info: Arc<FunctionInfo>) {
        let weight = key.0.text.len() + ENTRY_WEIGHT;
        if self.young_weight + weight > GENERATION_WEIGHT {
            self.old = std::mem::take(&mut self.young);
            self.young_weight = 0;
        }
        self.young_weight += weight;
        self.young.insert(key, info);
    }
}

pub(super) fn compile(vm: &mut Vm, source: &Arc<SourceFile>, goal: Goal) -> Result<Arc<FunctionInfo>, CompileError> {
    let (key, options) = (Key(source.clone(), goal), vm.compile_options());
    if let Some(info) = vm.extension::<Cache>().find(&key) {
        vm.counters.compilation_cache_hits += 1;
        return Ok(info);
    }
    let info = match &key.1 {
        Goal::Script => bytecode::compile_script(source.clone(), options),
        Goal::Eval(scope) => bytecode::compile_eval(source.clone(), scope.as_ref(), options),
        Goal::Function { parameters_end } => {
            bytecode::compile_dynamic_function(source.clone(), *parameters_end, options)
        }
    }?;
    if source.name.is_empty()
        && let Some(origin) = error::source::eval_origin(vm)
    {
        source.origin.get_or_init(|| origin);
    }
    // The code lives outside the heap, but only a collection frees it.
    vm.heap.charge(source.text.len() + ENTRY_WEIGHT);
    if source.text.len() <= LONGEST_SOURCE {
        vm.extension::<Cache>().insert(key, info.clone());
    }
    Ok(info)
}
