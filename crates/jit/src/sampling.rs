//! What the profiler needs to make sense of a thread that it has caught in machine code. Nothing that it passes is trusted.

use smallblock_bytecode::Offset;
use smallblock_masm::CodeBlock;
use smallblock_vm::Value;
use smallblock_vm::cell::Gc;
use smallblock_vm::function::FunctionData;

use crate::code::MachineCode;
use crate::convention::{FRAME, NOT_CELL_MASK, NUMBER_TAG, VM};
use crate::stubs;

/// Runs in a signal handler.
pub fn running_frame(vm: usize, registers: &[usize; 16]) -> Option<usize> {
    let constants = [VM, NUMBER_TAG, NOT_CELL_MASK].map(|register| registers[register.index()] as u64);
    (constants == [vm as u64, Value::NUMBER_TAG, Value::NOT_CELL_MASK]).then_some(registers[FRAME.index()])
}

fn offset_in(block: &CodeBlock, address: usize) -> Option<usize> {
    address.checked_sub(block.address()).filter(|&offset| offset < block.len())
}

pub fn is_running(data: Gc<FunctionData>, address: usize) -> bool {
    let has_address = |code: &mut MachineCode| {
        let mut blocks = code.baseline.iter().map(|it| &it.block).chain(code.optimized.iter().map(|it| &it.block));
        blocks.any(|block| offset_in(block, address).is_some())
    };
    stubs::contain(address) || data.machine_code.get().is_some() && MachineCode::of(&data, has_address)
}

pub fn sampled(data: Gc<FunctionData>, site: u32, address: Option<usize>) -> Vec<(Gc<FunctionData>, Offset)> {
    let find = |code: &mut MachineCode| {
        // Between calls the site is stale, and the last exit that was passed says more.
        let by_address =
            code.optimized.iter().find_map(|it| Some((it, it.exits.before(offset_in(&it.block, address?)?))));
        let by_site = || code.optimized.iter().find(|it| it.serial.owns(site)).map(|it| (it, it.exits.find(site)));
        let (code, exit) = by_address.or_else(by_site)?;
        let frames = exit.into_iter().flat_map(|exit| code.exits.frames_of(exit));
        let places = Vec::from_iter(frames.map(|it| (code.references.bodies[usize::from(it.body)].data, it.offset)));
        Some(if places.is_empty() { vec![(data, Offset(0))] } else { places })
    };
    data.machine_code.get().and_then(|_| MachineCode::of(&data, find)).unwrap_or_default()
}
