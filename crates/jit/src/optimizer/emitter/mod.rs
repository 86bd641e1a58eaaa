//! Turns an allocated graph into machine code. Warm blocks come first, then cold ones, rare paths and exits.
//!
//! Above the frame's slots is one word for breaking cycles of moves, and then the window where calls build frames.

mod bigints;
mod calls;
mod conditions;
mod memory;
mod moves;
mod numbers;

use smallblock_masm::Condition::AboveOrEqual;
use smallblock_masm::Width::{W32, W64};
use smallblock_masm::{Fpr, Gpr, Label, Operand};
use smallblock_vm::Value;

use self::moves::Source;
use super::allocator::{Allocation, Held, Register, Run, Step, registers_in};
use super::control;
use super::exits::{Descriptions, Exit, Exits, Place};
use super::graph::{BlockId, Entry, Graph, NodeId};
use super::operation::{Operation, Representation};
use crate::code::Serial;
use crate::convention::{FRAME, Masm, RESULT, slot};
use crate::listing::{Annotated, Note, Notes};
use crate::stubs::{Preserving, Stub};

/// Code that is not installed yet.
pub struct Compiled {
    pub bytes: Vec<u8>,
    /// Where code that already has the frame current enters.
    pub takeover: usize,
    pub lazy_branches: Box<[usize]>,
    pub exits: Exits,
    /// How many registers the frame uses.
    pub extent: u32,
    pub annotated: Option<Box<Annotated>>,
}

type RarePath<'a> = Box<dyn FnOnce(&mut Emitter<'a>) + 'a>;

struct Emitter<'a> {
    masm: Masm,
    graph: &'a Graph,
    allocation: &'a Allocation,
    descriptions: &'a Descriptions,
    /// For each block, the first block with anything to do that it leads to.
    destinations: Vec<BlockId>,
    labels: Vec<Label>,
    /// The block that is emitted after the current one.
    next: Option<BlockId>,
    rare_paths: Vec<RarePath<'a>>,
    exits: Exits,
    exit_labels: Vec<Label>,
    lazy_branches: Vec<usize>,
    extent: u32,
    reads_floats: bool,
}

pub fn emit(
    graph: &Graph,
    allocation: &Allocation,
    exits: Exits,
    descriptions: &Descriptions,
) -> Option<(Compiled, Notes)> {
    // Places number slots in 16 bits, those that save registers included.
    u16::try_from(allocation.frame_size + 64).ok()?;
    let mut masm = Masm::new(graph.wants_listing);
    masm.note(Note::Section("prologue"));
    let (labels, destinations) = (graph.block_ids().map(|_| masm.label()).collect(), destinations(graph, allocation));
    let mut order: Vec<BlockId> =
        graph.block_ids().filter(|&it| !graph[it].nodes.is_empty() && destinations[it.index()] == it).collect();
    order.sort_by_key(|&it| graph[it].is_cold && it.0 != 0);
    let (rare_paths, exit_labels, lazy_branches, extent) =
        (Vec::new(), Vec::new(), Vec::new(), allocation.frame_size + 1);
    let reads_floats = graph.nodes.iter().any(|node| numbers::reads_floats(node.operation));
    let mut emitter = Emitter {
        masm,
        graph,
        allocation,
        descriptions,
        destinations,
        labels,
        next: None,
        rare_paths,
        exits,
        exit_labels,
        lazy_branches,
        extent,
        reads_floats,
    };

    let prologue = match graph.entry {
        Entry::Call { parameters, keeps_arguments } => Some(emitter.masm.prologue(parameters, keeps_arguments)),
        Entry::Takeover { .. } => {
            emitter.masm.link_frame();
            None
        }
    };
    let takeover = emitter.masm.offset();
    for (index, &block) in order.iter().enumerate() {
        emitter.next = order.get(index + 1).copied();
        emitter.block(block);
    }
    emitter.next = None;
    emitter.masm.note(Note::Section("rare paths"));
    while let Some(path) = emitter.rare_paths.pop() {
        path(&mut emitter);
    }
    let Emitter { mut masm, mut exits, exit_labels, lazy_branches, extent, .. } = emitter;
    prologue.into_iter().for_each(|prologue| masm.finish_prologue(prologue));
    for (site, label) in (graph.first_site..).zip(exit_labels) {
        let frame = exits.frames[exits.at(site).frame as usize];
        masm.note(Note::Exit { body: frame.body, offset: frame.offset });
        masm.bind(label);
        masm.push(site as i32);
        masm.jump_stub(Stub::Deoptimize);
    }
    exits.shrink();
    let (notes, lazy_branches) = (masm.take_notes(), lazy_branches.into());
    (exits.all.len() < 1 << Serial::EXIT_BITS)
        .then(|| (Compiled { bytes: masm.finish(), takeover, lazy_branches, exits, extent, annotated: None }, notes))
}

fn destinations(graph: &Graph, allocation: &Allocation) -> Vec<BlockId> {
    let mut destinations: Vec<BlockId> = graph.block_ids().collect();
    for block in graph.block_ids().rev().filter(|block| block.0 != 0) {
        let is_idle = |step: &Step| match step {
            Step::Run(run) => graph[run.node].operation == Operation::Jump,
            Step::Define(phi, _) => allocation.slots[phi.index()].is_none(),
            Step::Load(..) => false,
        };
        if let [successor] = graph[block].successors[..]
            && successor > block
            && allocation.edges[block.index()][0].is_empty()
            && allocation.steps[block.index()].iter().all(is_idle)
        {
            destinations[block.index()] = destinations[successor.index()];
        }
    }
    destinations
}

impl Run {
    fn general(&self, input: usize) -> Gpr {
        self.inputs[input].register.expect("the operation takes this input in a register").general()
    }

    fn float(&self, input: usize) -> Fpr {
        self.inputs[input].register.expect("the operation takes this input in a register").float()
    }

    fn has_floats(&self) -> bool {
        registers_in(self.in_use).any(Register::is_float)
    }

    fn result(&self) -> Register {
        self.output.expect("the operation has a result")
    }
}

impl<'a> Emitter<'a> {
    fn block(&mut self, block: BlockId) {
        if control::last_latch(self.graph, block).is_some() {
            self.masm.align(16);
        }
        self.masm.bind(self.labels[block.index()]);
        self.masm.note(Note::Block(block.0));
        for step in &self.allocation.steps[block.index()] {
            match *step {
                Step::Load(value, register) => {
                    self.copy(place_of(register), self.source(Held { value, register: None }))
                }
                Step::Define(value, register) => self.spill(value, register),
                Step::Run(ref run) => {
                    self.masm.note(Note::Node(run.node));
                    self.run(block, run);
                    run.output.inspect(|&register| self.spill(run.node, register));
                }
            }
        }
    }

    fn spill(&mut self, value: NodeId, register: Register) {
        self.allocation.slots[value.index()]
            .inspect(|&slot| self.copy(Place::Slot(slot as u16), Source::Place(place_of(register))));
    }

    fn place(&self, held: Held) -> Place {
        let slot = || {
            Place::Slot(
                self.allocation.slots[held.value.index()].expect("a value outside the registers has a slot") as u16
            )
        };
        held.register.map_or_else(slot, place_of)
    }

    fn source(&self, held: Held) -> Source {
        let constant = self.graph.bits_of(held.value).filter(|_| held.register.is_none());
        constant.map_or_else(|| Source::Place(self.place(held)), Source::Constant)
    }

    /// An input that is no double, wherever it is.
    fn operand(&self, run: &Run, input: usize) -> Operand {
        self.source(run.inputs[input]).operand()
    }

    fn representation(&self, run: &Run, input: usize) -> Representation {
        self.graph[run.inputs[input].value].representation
    }

    /// Code that runs rarely, out of the way. It ends with a jump.
    fn rarely(&mut self, path: impl FnOnce(&mut Self) + 'a) -> Label {
        let entry = self.masm.label();
        self.rare_paths.push(Box::new(move |this| {
            this.masm.bind(entry);
            path(this);
        }));
        entry
    }

    /// Code that runs rarely, and then comes back to the second label, which the caller binds.
    fn detour(&mut self, path: impl FnOnce(&mut Self) + 'a) -> [Label; 2] {
        let back = self.masm.label();
        let entry = self.rarely(move |this| {
            path(this);
            this.masm.jump(back);
        });
        [entry, back]
    }

    /// The site of the last exit so far, which tells the profiler roughly where a call without one is made.
    fn nearby_site(&self) -> u32 {
        self.graph.first_site + self.exit_labels.len().saturating_sub(1) as u32
    }

    /// The node's exit, and its site.
    fn exit_with_site(&mut self, run: &Run) -> (Label, u32) {
        let (description, (_, kind)) =
            self.descriptions.of(run.node).zip(self.graph[run.node].exit).expect("the operation can exit");
        let leaves = self.descriptions.leaves(run.node).iter().zip(&run.leaves);
        let places: Vec<Place> = leaves.map(|(&value, &register)| self.place(Held { value, register })).collect();
        let is_same = |last: &Exit| {
            (last.recipes, last.frame, last.kind) == (description.recipes, description.frame, kind)
                && self.exits.places[last.places as usize..] == places
        };
        if !self.exits.all.last().is_some_and(is_same) {
            self.exits.all.push(Exit {
                frame: description.frame,
                recipes: description.recipes,
                places: self.exits.places.len() as u32,
                first_use: self.masm.offset() as u32,
                kind,
            });
            self.exits.places.extend(places);
            self.exit_labels.push(self.masm.label());
        }
        let index = self.exit_labels.len() - 1;
        (self.exit_labels[index], self.graph.first_site + index as u32)
    }

    fn exit(&mut self, run: &Run) -> Label {
        self.exit_with_site(run).0
    }

    fn moves_of(&self, block: BlockId, successor: usize) -> Vec<(Place, Source)> {
        let moves = self.allocation.edges[block.index()][successor]
            .iter()
            .map(|&(to, from)| (self.place(to), self.source(from)));
        moves.filter(|&(to, from)| from != Source::Place(to)).collect()
    }

    fn destination(&self, block: BlockId, successor: usize) -> BlockId {
        self.destinations[self.graph[block].successors[successor].index()]
    }

    /// Takes an edge from here.
    fn follow(&mut self, block: BlockId, successor: usize) {
        self.move_all(self.moves_of(block, successor));
        let destination = self.destination(block, successor);
        if Some(destination) != self.next {
            self.masm.jump(self.labels[destination.index()]);
        }
    }

    /// Where to jump to take an edge.
    fn edge(&mut self, block: BlockId, successor: usize) -> Label {
        if self.moves_of(block, successor).is_empty() {
            return self.labels[self.destination(block, successor).index()];
        }
        self.rarely(move |this| this.follow(block, successor))
    }

    fn run(&mut self, block: BlockId, run: &'a Run) {
        match self.graph[run.node].operation {
            Operation::Guard(test, expected) => {
                let exit = self.exit(run);
                self.test(run, test, !expected, exit);
            }
            Operation::Poll(limit) => {
                let exit = self.exit(run);
                self.masm.branch_past(limit, FRAME, exit);
            }
            Operation::Jump => self.follow(block, 0),
            Operation::Branch(test) => {
                // The edge that is followed in line has its moves in line too.
                let cost = |successor: usize| {
                    let (destination, has_moves) =
                        (self.destination(block, successor), !self.moves_of(block, successor).is_empty());
                    (
                        !(has_moves && destination <= block),
                        Some(destination) != self.next,
                        self.graph[destination].is_cold,
                        !has_moves,
                    )
                };
                let followed = usize::from(cost(1) < cost(0));
                let taken = self.edge(block, 1 - followed);
                self.test(run, test, followed == 1, taken);
                self.follow(block, followed);
            }
            Operation::Switch(table) => self.switch(block, run, table),
            Operation::Return => {
                self.copy(Place::General(RESULT), self.source(run.inputs[0]));
                self.masm.epilogue();
            }
            Operation::Exit => {
                let exit = self.exit(run);
                self.masm.jump(exit);
            }
            Operation::Quick(function) => self.call_quickly(run, function),
            Operation::QuickList(function) => self.call_with_list(run, function),
            operation if operation.is_call() => self.call(run, operation),
            operation => {
                if !self.number(run, operation) {
                    self.memory(run, operation);
                }
            }
        }
    }

    fn switch(&mut self, block: BlockId, run: &Run, table: u32) {
        let (table, index) = (&self.graph.tables[table as usize], run.temporaries[0].general());
        let edges: Vec<Label> =
            (0..self.graph[block].successors.len()).map(|successor| self.edge(block, successor)).collect();
        let default = edges[0];
        self.masm.mov(W64, index, run.general(0));
        if self.representation(run, 0) == Representation::Tagged {
            let [convert, back] = self.detour(move |this| {
                this.masm.branch_number(false, index, default);
                this.masm.call_preserving(Preserving::SwitchIndex, Some(index), index, 0);
                this.masm.branch_value(true, index, Value::UNDEFINED, default);
            });
            self.masm.branch_int(false, index, convert);
            self.masm.bind(back);
        }
        self.masm.sub(W32, index, index, table.low);
        self.masm.branch(W32, AboveOrEqual, index, table.successors.len(), default);
        self.masm.jump_table(index, &table.successors.iter().map(|&it| edges[it as usize]).collect::<Vec<_>>());
    }

    /// The first register of the window, which is to hold `size` of them.
    fn window(&mut self, size: usize) -> usize {
        self.extent = self.extent.max(self.allocation.frame_size + 1 + size as u32);
        self.allocation.frame_size as usize + 1
    }

    fn store_slot(&mut self, index: usize, run: &Run, input: usize) {
        let value = self.operand(run, input);
        self.masm.store(W64, slot(index), value);
    }
}

fn place_of(register: Register) -> Place {
    if register.is_float() { Place::Float(register.float()) } else { Place::General(register.general()) }
}
