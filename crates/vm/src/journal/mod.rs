//! The journal: what the engine did with a program, recorded while `Trace::journal` is on.
//!
//! Only paths that are slow anyway record. The recorder sees the VM through a shared reference, so it cannot allocate
//! in the heap, collect or run a script, and it keeps no cell alive.

mod catalogue;
mod guess;
mod recorder;
pub mod records;
mod values;

use std::sync::Arc;
use std::time::Instant;

pub use recorder::Recorder;
use smallblock_bytecode::FunctionInfo;
pub use values::{name_of_shape, name_of_value};

use crate::Vm;
use crate::record::Payload;

#[derive(Default)]
struct Slot(Option<Box<Recorder>>);

impl Payload for Slot {}

/// Runs `work` if the journal is on.
#[inline(always)]
pub fn record(vm: &mut Vm, work: impl FnOnce(&mut Recorder, &Vm)) {
    if vm.options.trace.journal {
        with_recorder(vm, work);
    }
}

#[cold]
#[inline(never)]
fn with_recorder<R>(vm: &mut Vm, work: impl FnOnce(&mut Recorder, &Vm) -> R) -> R {
    let mut recorder = vm.extension::<Slot>().0.take().unwrap_or_default();
    let result = work(&mut recorder, vm);
    vm.extension::<Slot>().0 = Some(recorder);
    result
}

/// Runs a parser or compiler, and notes how long it kept the script waiting.
#[inline(always)]
pub fn compiling<R>(vm: &mut Vm, work: impl FnOnce(&mut Vm) -> R) -> R {
    let start = vm.options.trace.journal.then(Instant::now);
    let result = work(vm);
    start.inspect(|&start| record(vm, |it, _| it.waited_for_compiler(start)));
    result
}

/// A copy of all that has been recorded, if the journal is on.
pub fn read(vm: &mut Vm) -> Option<records::Journal> {
    vm.options.trace.journal.then(|| with_recorder(vm, |recorder, _| recorder.journal()))
}

/// Where the journal has a function, if that has run while it was on.
pub fn index_of(vm: &mut Vm, info: &Arc<FunctionInfo>) -> Option<records::FunctionIndex> {
    vm.extension::<Slot>().0.as_ref()?.catalogue.index_of(info)
}
