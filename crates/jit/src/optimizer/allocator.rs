//! Register allocation, in one forward walk that evicts the value whose next use is farthest.
//!
//! A value that is ever needed from memory is stored once, where it is defined, so eviction itself costs nothing. Edges
//! move values to where their target block expects them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallblock_masm::registers::{CALLEE_SAVED, CALLER_SAVED, FLOAT_RETURN, FLOATS};
use smallblock_masm::{Fpr, Gpr};
use smallblock_vm::frame::Frame;
use smallvec::SmallVec;

use super::control::{self, Dominators};
use super::exits::Descriptions;
use super::graph::{BlockId, Entry, Graph, NodeId};
use super::liveness::{Liveness, phi_inputs};
use super::operation::{Operation, Representation};
use crate::convention::{FRAME, NOT_CELL_MASK, NUMBER_TAG, RESULT, VM};

/// A general or floating-point register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Register(u8);

impl Register {
    const FIRST_FLOAT: u8 = 32;

    fn of_float(register: Fpr) -> Self {
        Self(Self::FIRST_FLOAT + register.0)
    }

    pub fn is_float(self) -> bool {
        self.0 >= Self::FIRST_FLOAT
    }

    pub fn general(self) -> Gpr {
        debug_assert!(!self.is_float());
        Gpr(self.0)
    }

    pub fn float(self) -> Fpr {
        Fpr(self.0 - Self::FIRST_FLOAT)
    }

    fn bit(self) -> u64 {
        1 << self.0
    }
}

pub fn registers_in(set: u64) -> impl Iterator<Item = Register> {
    std::iter::successors(Some(set), |set| Some(set & set.wrapping_sub(1)))
        .take_while(|&set| set != 0)
        .map(|set| Register(set.trailing_zeros() as u8))
}

/// A value, and the register that has it. Without one it is a constant or in its slot.
#[derive(Clone, Copy)]
pub struct Held {
    pub value: NodeId,
    pub register: Option<Register>,
}

pub enum Step {
    /// Loads a constant or a slot.
    Load(NodeId, Register),
    /// A phi has arrived in the register.
    Define(NodeId, Register),
    Run(Run),
}

pub struct Run {
    pub node: NodeId,
    pub inputs: SmallVec<[Held; 4]>,
    pub output: Option<Register>,
    /// The general ones come first.
    pub temporaries: SmallVec<[Register; 8]>,
    /// The registers whose contents a call from within the node must keep.
    pub in_use: u64,
    /// The register of each leaf of the node's exit.
    pub leaves: SmallVec<[Option<Register>; 8]>,
}

pub struct Allocation {
    pub steps: Vec<Vec<Step>>,
    /// For each block and successor: simultaneous moves, as destination and source.
    pub edges: Vec<Vec<Vec<(Held, Held)>>>,
    pub slots: Vec<Option<u32>>,
    /// The first register of the frame that holds no value.
    pub frame_size: u32,
}

/// What the registers hold.
#[derive(Clone)]
struct File {
    values: [NodeId; Register::FIRST_FLOAT as usize + FLOATS.len()],
    occupied: u64,
}

impl File {
    const EMPTY: Self = Self { values: [NodeId(0); _], occupied: 0 };

    fn entries(&self) -> impl Iterator<Item = (Register, NodeId)> {
        registers_in(self.occupied).map(|register| (register, self.values[usize::from(register.0)]))
    }

    fn find(&self, value: NodeId) -> Option<Register> {
        self.entries().find(|entry| entry.1 == value).map(|entry| entry.0)
    }

    fn assign(&mut self, register: Register, value: NodeId) {
        self.values[usize::from(register.0)] = value;
        self.occupied |= register.bit();
    }

    fn retain(&mut self, mut keep: impl FnMut(NodeId) -> bool) {
        self.occupied = self.entries().filter(|entry| keep(entry.1)).fold(0, |set, entry| set | entry.0.bit());
    }
}

#[derive(Clone, Copy)]
struct Loop {
    start: u32,
    end: u32,
    /// No call is made on every iteration, so values can stay in registers.
    keeps_registers: bool,
}

struct Allocator<'a> {
    graph: &'a Graph,
    descriptions: &'a Descriptions,
    liveness: Liveness,
    dominators: Dominators,
    generals: u64,
    floats: u64,
    file: File,
    /// The registers that the current node is using.
    locked: u64,
    entries: Vec<File>,
    ends: Vec<File>,
    is_spilled: Vec<bool>,
    /// For each value, its last use in the current block.
    last_uses: Vec<u32>,
    /// For an input of a loop's phi: the register that the phi has.
    hints: Vec<Option<Register>>,
    loops: Vec<Loop>,
    block: BlockId,
    position: u32,
    steps: Vec<Step>,
}

pub fn allocate(graph: &Graph, descriptions: &Descriptions) -> Allocation {
    let is_free = |register: &Gpr| ![FRAME, VM, NUMBER_TAG, NOT_CELL_MASK].contains(register);
    let (nodes, blocks) = (graph.nodes.len(), graph.blocks.len());
    let mut allocator = Allocator {
        graph,
        descriptions,
        liveness: Liveness::of(graph, descriptions),
        dominators: Dominators::of(graph),
        generals: CALLER_SAVED
            .into_iter()
            .chain(CALLEE_SAVED)
            .filter(is_free)
            .fold(0, |set, it| set | Register(it.0).bit()),
        floats: FLOATS.into_iter().fold(0, |set, it| set | Register::of_float(it).bit()),
        file: File::EMPTY,
        locked: 0,
        entries: vec![File::EMPTY; blocks],
        ends: vec![File::EMPTY; blocks],
        is_spilled: vec![false; nodes],
        last_uses: vec![0; nodes],
        hints: vec![None; nodes],
        loops: Vec::new(),
        block: BlockId(0),
        position: 0,
        steps: Vec::new(),
    };
    let steps = graph.block_ids().map(|block| allocator.walk(block)).collect();
    let edges = graph
        .block_ids()
        .map(|block| graph[block].successors.iter().map(|&to| allocator.edge(block, to)).collect())
        .collect();
    let (slots, frame_size) = allocator.assign_slots();
    Allocation { steps, edges, slots, frame_size }
}

impl Allocator<'_> {
    fn class_of(&self, value: NodeId) -> u64 {
        if self.graph[value].representation == Representation::Float { self.floats } else { self.generals }
    }

    fn free_in(&self, class: u64) -> u64 {
        class & !self.file.occupied & !self.locked
    }

    /// How far off the value's next use is, going round the innermost loop if need be.
    fn distance(&self, value: NodeId) -> u32 {
        let next = self.liveness.next_use(value, self.position);
        let Some(Loop { start, end, .. }) = self.loops.last().copied() else {
            return next.map_or(u32::MAX, |it| it - self.position);
        };
        let next_iteration = || {
            self.liveness.next_use(value, start).filter(|&it| it <= end && self.liveness.spans[value.index()].0 < start)
        };
        match next.filter(|&it| it <= end).or_else(|| Some(next_iteration()? + end - start)) {
            Some(position) => position - self.position,
            None => next.map_or(u32::MAX, |it| it + 2 * end),
        }
    }

    /// Locks a register of the class, and empties it.
    fn take(&mut self, class: u64, preferred: impl IntoIterator<Item = Register>) -> Register {
        let free = self.free_in(class);
        let victim = || {
            let candidates = self.file.entries().filter(|entry| entry.0.bit() & class & !self.locked != 0);
            candidates.max_by_key(|entry| self.distance(entry.1)).expect("no node needs every register").0
        };
        let register = preferred
            .into_iter()
            .find(|it| it.bit() & free != 0)
            .or_else(|| registers_in(free).next())
            .unwrap_or_else(victim);
        self.file.occupied &= !register.bit();
        self.locked |= register.bit();
        register
    }

    /// Where the value is in `file`.
    fn locate(is_spilled: &mut [bool], file: &File, value: NodeId) -> Held {
        let register = file.find(value);
        is_spilled[value.index()] |= register.is_none();
        Held { value, register }
    }

    fn is_dead_after(&self, value: NodeId) -> bool {
        self.last_uses[value.index()] <= self.position && !self.liveness.is_live_out(self.block, value)
    }

    fn walk(&mut self, block: BlockId) -> Vec<Step> {
        let graph = self.graph;
        (self.block, self.position, self.locked) = (block, self.liveness.start_of(block), 0);
        self.loops.retain(|it| it.end >= self.position);
        if graph[block].nodes.is_empty() {
            return Vec::new();
        }
        for (position, &node) in (self.position + 1..).zip(&graph[block].nodes) {
            graph[node]
                .inputs
                .iter()
                .chain(self.descriptions.leaves(node))
                .for_each(|value| self.last_uses[value.index()] = position);
        }
        match control::last_latch(graph, block) {
            Some(latch) => self.enter_loop(latch),
            None => self.enter(),
        }
        self.entries[block.index()] = self.file.clone();
        for &node in &graph[block].nodes {
            self.position += 1;
            self.run(node);
        }
        self.ends[block.index()] = self.file.clone();
        std::mem::take(&mut self.steps)
    }

    /// Starts from the predecessor that has most in registers.
    fn enter(&mut self) {
        let (graph, block) = (self.graph, self.block);
        let predecessors = &graph[block].predecessors;
        let weight = |it: &(usize, &BlockId)| (!graph[*it.1].is_cold, self.ends[it.1.index()].occupied.count_ones());
        let Some((index, &base)) = predecessors.iter().enumerate().max_by_key(weight) else { return };
        let is_reloading_cheap = self.loops.last().is_some_and(|it| it.keeps_registers);
        let is_common =
            |value| predecessors.iter().all(|it| graph[*it].is_cold || self.ends[it.index()].find(value).is_some());
        let mut file = self.ends[base.index()].clone();
        file.retain(|value| {
            self.liveness.is_live_in(block, value)
                && (is_common(value) || is_reloading_cheap && self.distance(value) < u32::MAX)
        });
        self.file = file;
        self.place_phis(base, index);
    }

    fn enter_loop(&mut self, latch: BlockId) {
        const LEFT_FREE: u32 = 2;
        let (graph, header) = (self.graph, self.block);
        let (start, end, entry) = (self.position, self.liveness.end_of(latch), graph[header].predecessors[0]);
        let body = control::loop_body(graph, header).unwrap_or_default();
        let nodes_of = |blocks: Vec<BlockId>| {
            blocks.into_iter().flat_map(|block| graph[block].nodes.iter().map(|&node| &graph[node]))
        };
        let always = body.iter().copied().filter(|&it| self.dominators.dominates(it, latch)).collect();
        let keeps_registers = !nodes_of(always).any(|node| node.operation.is_call());
        self.loops.push(Loop { start, end, keeps_registers });
        self.file = File::EMPTY;
        if !keeps_registers {
            return graph[header].phis.iter().for_each(|phi| self.is_spilled[phi.index()] = true);
        }
        let mut file = self.ends[entry.index()].clone();
        file.retain(|value| {
            self.liveness.is_live_in(header, value) && self.liveness.next_use(value, start).is_some_and(|it| it <= end)
        });
        self.file = file;
        self.place_phis(entry, 0);
        for &phi in &graph[header].phis {
            self.hint(phi, self.file.find(phi), 0);
        }
        let mut warm: Vec<BlockId> = body.into_iter().filter(|&it| !graph[it].is_cold).collect();
        warm.sort_unstable();
        for &input in nodes_of(warm).filter(|node| !node.operation.is_call()).flat_map(|node| &node.inputs) {
            let free = self.free_in(self.class_of(input));
            if free.count_ones() > LEFT_FREE
                && self.liveness.is_live_in(header, input)
                && self.file.find(input).is_none()
            {
                registers_in(free).last().inspect(|&register| self.file.assign(register, input));
            }
        }
    }

    /// Asks for what flows into a loop's phi to be computed in its register.
    fn hint(&mut self, phi: NodeId, register: Option<Register>, depth: usize) {
        for &input in &self.graph[phi].inputs {
            if std::mem::replace(&mut self.hints[input.index()], register) != register
                && self.graph[input].operation == Operation::Phi
                && depth < 4
            {
                self.hint(input, register, depth + 1);
            }
        }
    }

    /// Gives the block's phis registers, if they are used soon enough: best, those that their inputs have in `base`.
    fn place_phis(&mut self, base: BlockId, index: usize) {
        let mut phis: Vec<(u32, NodeId)> =
            self.graph[self.block].phis.iter().map(|&phi| (self.distance(phi), phi)).collect();
        phis.sort_unstable();
        for (distance, phi) in phis {
            let class = self.class_of(phi);
            let is_sooner = || {
                self.file.entries().any(|it| it.0.bit() & class & !self.locked != 0 && self.distance(it.1) > distance)
            };
            if self.free_in(class) != 0 || is_sooner() {
                let inherited = self.ends[base.index()].find(self.graph[phi].inputs[index]);
                let register = self.take(class, self.hints[phi.index()].into_iter().chain(inherited));
                self.file.assign(register, phi);
                self.steps.push(Step::Define(phi, register));
            } else {
                self.is_spilled[phi.index()] = true;
            }
        }
    }

    fn input(&mut self, operation: Operation, index: usize, value: NodeId) -> Held {
        let (class, constant) = (self.class_of(value), self.graph.bits_of(value));
        let is_small_index = index == 1
            && matches!(operation, Operation::LoadElement(_) | Operation::StoreElement(_))
            && constant.is_some_and(|it| it < 1 << 20);
        let is_required = operation.takes_register(index) && !is_small_index;
        let is_passed = operation.is_call() || operation.is_quick();
        let is_keep_alive = index == 2 && matches!(operation, Operation::LoadElement(_) | Operation::StoreElement(_));
        let is_worthwhile = || {
            let is_used_again = self.last_uses[value.index()] > self.position
                && self.liveness.next_use(value, self.position + 1).is_some();
            constant.is_none() && !is_passed && !is_keep_alive && self.free_in(class).count_ones() > 3 && is_used_again
        };
        if self.file.find(value).is_none() && (is_required || is_worthwhile()) {
            let register = self.take(class, None);
            self.is_spilled[value.index()] = true;
            self.file.assign(register, value);
            self.steps.push(Step::Load(value, register));
        }
        Held { value, register: self.file.find(value) }
    }

    fn run(&mut self, id: NodeId) {
        let node = &self.graph[id];
        let operation = node.operation;
        if let Operation::Slot(_) = operation {
            return;
        }
        let required = node.inputs.iter().enumerate().filter(|it| operation.takes_register(it.0));
        self.locked = required.filter_map(|it| self.file.find(*it.1)).fold(0, |set, register| set | register.bit());
        for (index, &value) in node.inputs.iter().enumerate() {
            let held = self.input(operation, index, value);
            self.locked &= !held.register.filter(|_| node.inputs.len() > 4).map_or(0, Register::bit);
        }
        let (generals, floats) = operation.temporaries();
        let classes = std::iter::repeat_n(self.generals, generals).chain(std::iter::repeat_n(self.floats, floats));
        let temporaries = classes.map(|class| self.take(class, None)).collect();

        let output = match node.representation {
            Representation::None => None,
            Representation::Float if operation.is_call() => Some(Register::of_float(FLOAT_RETURN)),
            _ if operation.is_call() => Some(Register(RESULT.0)),
            _ => Some(self.output(id)),
        };
        let inputs = node.inputs.iter().map(|&value| Self::locate(&mut self.is_spilled, &self.file, value)).collect();
        if operation.is_call() {
            self.file.occupied = 0;
        }
        let leaves: SmallVec<[Option<Register>; 8]> = self
            .descriptions
            .leaves(id)
            .iter()
            .map(|&leaf| Self::locate(&mut self.is_spilled, &self.file, leaf).register)
            .collect();
        let mut in_use = self.file.occupied | self.locked;
        output.inspect(|&register| self.file.assign(register, id));
        self.file.occupied = self
            .file
            .entries()
            .filter(|it| !self.is_dead_after(it.1) && self.graph.bits_of(it.1).is_none())
            .fold(0, |set, it| set | it.0.bit());
        if operation.is_quick() {
            in_use = leaves.iter().flatten().fold(self.file.occupied, |set, it| set | it.bit());
        }
        self.steps.push(Step::Run(Run { node: id, inputs, output, temporaries, in_use, leaves }));
    }

    /// Chooses the result's register. If that is an input's, the input stays in it for the node's exit.
    fn output(&mut self, id: NodeId) -> Register {
        let (node, class, hint) = (&self.graph[id], self.class_of(id), self.hints[id.index()]);
        let is_reusable = |value: &&NodeId| {
            let is_kept_for_exit = node.operation.is_conversion() && self.descriptions.leaves(id).contains(value);
            node.operation.may_overwrite_input()
                && !is_kept_for_exit
                && (self.is_dead_after(**value) || self.graph.bits_of(**value).is_some())
        };
        let mut dying = node
            .inputs
            .iter()
            .filter(is_reusable)
            .filter_map(|&value| self.file.find(value))
            .filter(|it| it.bit() & class != 0);
        let is_hint_free = hint.is_some_and(|hint| hint.bit() & self.free_in(class) != 0);
        let reused = dying.clone().find(|&it| Some(it) == hint).or_else(|| dying.next().filter(|_| !is_hint_free));
        reused.unwrap_or_else(|| self.take(class, hint))
    }

    fn edge(&mut self, from: BlockId, to: BlockId) -> Vec<(Held, Held)> {
        let (graph, entry) = (self.graph, &self.entries[to.index()]);
        let passing = entry.entries().filter(|it| !graph[to].phis.contains(&it.1)).map(|(_, value)| (value, value));
        let merging = phi_inputs(graph, from).filter(|it| graph[to].phis.contains(&it.0));
        let locate = |(value, source)| {
            (
                Held { value, register: entry.find(value) },
                Self::locate(&mut self.is_spilled, &self.ends[from.index()], source),
            )
        };
        passing
            .chain(merging)
            .map(locate)
            .filter(|(to, from)| to.register.is_none() || to.register != from.register)
            .collect()
    }

    /// Values whose spans do not overlap share a slot.
    fn assign_slots(&self) -> (Vec<Option<u32>>, u32) {
        let (mut slots, mut spilled) = (vec![None; self.graph.nodes.len()], Vec::new());
        for (index, node) in self.graph.nodes.iter().enumerate() {
            match node.operation {
                Operation::Slot(register) => slots[index] = Some(register.into()),
                Operation::Constant(_) => {}
                _ => spilled.extend(self.is_spilled[index].then_some((self.liveness.spans[index], index))),
            }
        }
        spilled.sort_unstable();
        let mut size = match self.graph.entry {
            Entry::Call { parameters, .. } => Frame::PREFIX as u32 + u32::from(parameters),
            Entry::Takeover { registers } => registers.into(),
        };
        let mut in_use = BinaryHeap::<Reverse<(u32, u32)>>::new();
        for ((start, end), index) in spilled {
            let slot = if in_use.peek().is_some_and(|it| it.0.0 < start) {
                in_use.pop().map_or(size, |it| it.0.1)
            } else {
                size
            };
            size = size.max(slot + 1);
            in_use.push(Reverse((end, slot)));
            slots[index] = Some(slot);
        }
        (slots, size)
    }
}
