//! What happens to machine code when a guess or a dependency fails, or its function dies.

use smallblock_vm::cell::Gc;
use smallblock_vm::function::FunctionData;
use smallblock_vm::object::PropertyCell;
use smallblock_vm::tiers::Tier;
use smallblock_vm::{Value, Vm, journal};

use crate::code::{MachineCode, Optimized, Serial};
use crate::hints::Hints;
use crate::optimizer::ExitKind;
use crate::tiering::{start_warming, state};
use crate::trace;

/// How many exits optimized code survives. Waiting lets feedback settle before the next compilation.
const TOLERATED_EXITS: usize = 6;

/// A guess of the code that owns `site` has failed.
pub fn guess_failed(vm: &mut Vm, data: Gc<FunctionData>, site: u32) {
    vm.counters.deoptimizations += 1;
    let tolerated = if vm.options.stress_jit && !vm.options.stress_deopt { 1 } else { TOLERATED_EXITS };
    let verdict = MachineCode::of(&data, |code| {
        let code = code.running(site);
        code.taken.push(site);
        (code.is_valid && code.taken.len() >= tolerated)
            .then(|| (code.serial, code.taken.clone(), code.exits.clone(), code.references.clone()))
    });
    let Some((serial, taken, exits, references)) = verdict else { return };
    let (mut blamed, mut is_surprised) = (Vec::new(), false);
    for exit in taken.into_iter().map(|site| exits.at(site)) {
        let frame = exits.frames[exit.frame as usize];
        let place = (references.bodies[usize::from(frame.body)].data, frame.offset);
        trace::tiers(vm, || {
            format!(
                "{:?} exit from {} at {}",
                exit.kind,
                trace::name(&data, None),
                trace::name(&place.0, Some(place.1))
            )
        });
        is_surprised |= exit.kind == ExitKind::Unexplored;
        if exit.kind == ExitKind::Guess && !blamed.contains(&place) {
            MachineCode::of(&place.0, |code| code.failures.push(place.1));
            blamed.push(place);
        }
    }
    (if is_surprised { Hints::SURPRISED } else { Hints::MISLED }).add_to(&data);
    MachineCode::of(&data, |code| code.surprises += u32::from(is_surprised));
    discard(vm, data, serial);
}

pub fn invalidate(vm: &mut Vm, cell: PropertyCell) {
    for (data, serial) in state(vm).dependents.remove(&Value::from(cell)).unwrap_or_default() {
        vm.counters.invalidations += 1;
        trace::invalidated(vm, &data, serial, cell);
        trace::tiers(vm, || format!("a dependency of {} has changed", trace::name(&data, None)));
        discard(vm, data, serial);
    }
}

/// Stops optimized code from being entered, and makes its frames leave it as soon as their calls return.
fn discard(vm: &mut Vm, data: Gc<FunctionData>, serial: Serial) {
    MachineCode::of(&data, |code| {
        let Some(optimized) = code.optimized.iter_mut().find(|it| it.is_valid && it.serial == serial) else { return };
        optimized.is_valid = false;
        journal::record(vm, |it, _| it.discarded(optimized.block.address()));
        data.forget_resumptions();
        state(vm).memory.force_branches(&optimized.block, &optimized.lazy_branches);
        forget_dependencies(vm, data, optimized);
        if let Some(baseline) = code.baseline.as_ref().filter(|_| optimized.start.is_none()) {
            data.entry.set(baseline.block.address());
            data.tier.set(Tier::Baseline);
        }
        code.discarded += 1;
    });
    start_warming(vm, &data);
}

fn forget_dependencies(vm: &mut Vm, data: Gc<FunctionData>, code: &Optimized) {
    for dependency in &code.references.dependencies {
        if let hashbrown::hash_map::Entry::Occupied(mut entry) = state(vm).dependents.entry(dependency.cell.into()) {
            entry.get_mut().retain(|&dependent| dependent != (data, code.serial));
            if entry.get().is_empty() {
                entry.remove();
            }
        }
    }
}

/// Frees the function's discarded code that no frame is running. The top frame is not optimized, so every site is current.
pub fn free_unused(vm: &mut Vm, data: Gc<FunctionData>) {
    let top = vm.top_frame;
    let is_running = |serial: Serial| top.and_callers().any(|frame| frame.data() == data && serial.owns(frame.site()));
    MachineCode::of(&data, |code| {
        for unused in code.optimized.extract_if(.., |it| !it.is_valid && !is_running(it.serial)) {
            state(vm).memory.free(unused.block);
        }
    });
}

pub fn release(vm: &mut Vm, data: Gc<FunctionData>) {
    let code = MachineCode::of(&data, std::mem::take);
    for optimized in code.optimized {
        forget_dependencies(vm, data, &optimized);
        state(vm).memory.free(optimized.block);
    }
    code.baseline.into_iter().for_each(|baseline| state(vm).memory.free(baseline.block));
}
