//! Notes on what each stretch of machine code is for, and their way into the journal.

use smallblock_bytecode::Offset;
use smallblock_masm::CodeBlock;
use smallblock_vm::Vm;
use smallblock_vm::cell::Gc;
use smallblock_vm::function::FunctionData;
use smallblock_vm::journal::records::{Line, Listing};
use smallblock_vm::journal::{self, Recorder, name_of_value};
use smallblock_vm::tiers::Tier;

use crate::code::References;
use crate::optimizer::{Graph, NodeId, Printer};
use crate::stubs::Stub;

#[derive(Clone, Copy)]
pub enum Note {
    /// A part that belongs to no one instruction or node.
    Section(&'static str),
    Instruction(Offset),
    /// What baseline code keeps out of the way for an instruction.
    SlowPath(Offset),
    Block(u32),
    Node(NodeId),
    /// An exit, by its frame.
    Exit {
        body: u16,
        offset: Offset,
    },
    /// The next machine instruction goes to a stub.
    Stub(Stub),
}

/// In order, each with its offset in the code.
pub type Notes = Vec<(usize, Note)>;

/// An optimized compilation's notes, with the graph that they refer to.
pub struct Annotated {
    pub graph: Graph,
    pub notes: Notes,
}

fn list(
    recorder: &mut Recorder,
    vm: &Vm,
    bodies: &[Gc<FunctionData>],
    (bytes, notes): (&[u8], &Notes),
    printer: Option<&Printer>,
) -> Listing {
    let mut line = |text: String, origin: Option<(u16, Offset)>| {
        let site = origin.and_then(|(body, offset)| recorder.site(vm, &bodies[usize::from(body)], offset));
        Line { text, site }
    };
    let mut listing = Listing { bytes: bytes.into(), ..Listing::default() };
    listing.graph.extend(printer.into_iter().flat_map(Printer::lines).map(|(text, origin)| line(text, origin)));
    let opcode = |offset| bodies[0].code().opcode_at(offset);
    for &(at, note) in notes {
        let (text, origin) = match note {
            Note::Section(name) => (name.into(), None),
            Note::Instruction(offset) => (format!("{:?}", opcode(offset)), Some((0, offset))),
            Note::SlowPath(offset) => (format!("slow path of {:?}", opcode(offset)), Some((0, offset))),
            Note::Block(block) => (format!("b{block}:"), None),
            Note::Node(node) => printer.map(|printer| printer.node(node)).unwrap_or_default(),
            Note::Exit { body, offset } => (format!("exit @{}", offset.0), Some((body, offset))),
            Note::Stub(stub) => {
                listing.stubs.push((at, format!("{stub:?}")));
                continue;
            }
        };
        listing.notes.push((at, line(text, origin)));
    }
    listing
}

pub fn baseline(vm: &mut Vm, data: Gc<FunctionData>, block: &CodeBlock, code: (&[u8], &Notes)) {
    journal::record(vm, |recorder, vm| {
        let listing = list(recorder, vm, &[data], code, None);
        recorder.compiled(vm, (Tier::Baseline, block.address()), &[data], None, listing);
    });
}

/// Also prints the graph, if that is traced.
pub fn optimized(
    vm: &mut Vm,
    (references, start): (&References, Option<Offset>),
    block: &CodeBlock,
    bytes: &[u8],
    Annotated { graph, notes }: &Annotated,
) {
    let bodies = Vec::from_iter(references.bodies.iter().map(|body| body.data));
    if vm.options.trace.graphs {
        let lines = String::from_iter(Printer::new(vm, graph, references).lines().map(|line| line.0 + "\n"));
        crate::trace::print(format_args!("{}\n{lines}", crate::trace::name(&bodies[0], start)));
    }
    journal::record(vm, |recorder, vm| {
        let mut listing = list(recorder, vm, &bodies, (bytes, notes), Some(&Printer::new(vm, graph, references)));
        listing.symbols = references.cells().map(|value| (value.bits(), name_of_value(vm, value))).collect();
        recorder.compiled(vm, (Tier::Optimizer, block.address()), &bodies, start, listing);
    });
}
