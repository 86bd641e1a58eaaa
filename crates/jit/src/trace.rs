//! What `Options::trace` asks to be told.

use std::fmt::Arguments;
use std::io::Write;

use smallblock_bytecode::Offset;
use smallblock_masm::CodeBlock;
use smallblock_vm::frame::Frame;
use smallblock_vm::function::FunctionData;
use smallblock_vm::object::PropertyCell;
use smallblock_vm::{Vm, journal};

use crate::code::{MachineCode, Serial};
use crate::optimizer::ExitKind;

/// A function's name, and the byte of its source where it, or else an instruction of it, begins.
pub fn name(data: &FunctionData, offset: Option<Offset>) -> String {
    data.info.as_ref().map_or_else(String::new, |info| {
        let position = offset.and_then(|offset| data.code().positions.position_at(offset)).unwrap_or(info.span.start);
        format!("{} {}:#{position}", info.name, info.source.name)
    })
}

pub fn tiers(vm: &Vm, event: impl FnOnce() -> String) {
    if vm.options.trace.tiers {
        print(format_args!("[{}]", event()));
    }
}

/// A line on standard error. If nobody is reading, the script goes on.
pub fn print(line: std::fmt::Arguments) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

/// Adds code to the file where Linux's `perf` looks for the names of a process's generated code.
pub fn symbol(address: usize, size: usize, name: Arguments) {
    let file = std::fs::File::options().create(true).append(true).open(format!("/tmp/perf-{}.map", std::process::id()));
    // A profile with gaps is better than a failed run.
    let _ = file.and_then(|mut file| file.write_all(format!("{address:x} {size:x} {name}\n").as_bytes()));
}

pub fn installed(vm: &Vm, block: &CodeBlock, tier: &str, data: &FunctionData, start: Option<Offset>) {
    tiers(vm, || format!("{tier} code for {}: {} bytes", name(data, start), block.len()));
    if vm.options.trace.perf {
        symbol(block.address(), block.len(), format_args!("{tier} {}", name(data, start)));
    }
}

/// The optimized frame `root` has been rebuilt at an exit. An exit that stress has forced says nothing of the script.
pub fn exited(vm: &mut Vm, root: Frame, site: u32, kind: ExitKind) {
    if kind != ExitKind::Forced {
        journal::record(vm, |it, vm| it.exited(vm, address_of(&root.data(), site), kind == ExitKind::Guess));
    }
}

pub fn invalidated(vm: &mut Vm, data: &FunctionData, serial: Serial, cell: PropertyCell) {
    journal::record(vm, |it, vm| it.invalidated(vm, address_of(data, serial.first_site()), cell));
}

/// The address of the code that owns a site, or zero.
fn address_of(data: &FunctionData, site: u32) -> usize {
    MachineCode::of(data, |code| {
        code.optimized.iter().find(|it| it.serial.owns(site)).map_or(0, |it| it.block.address())
    })
}
