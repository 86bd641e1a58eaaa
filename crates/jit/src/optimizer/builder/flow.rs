//! Paths through the bytecode: branching, merging, and loops.

use smallblock_bytecode::opcode::Switch;
use smallblock_bytecode::{Instruction, Offset, Opcode, Register};
use smallblock_vm::{ShapeId, Vm};
use smallvec::SmallVec;

use super::Builder;
use crate::optimizer::exits::ExitKind;
use crate::optimizer::graph::{Block, BlockId, Inputs, JumpTable, NodeId};
use crate::optimizer::operation::{Operation, Representation, Test};
use crate::optimizer::types::Type;

/// An inner loop up to this long has its first iteration peeled off, which takes what is invariant with it.
const LONGEST_PEELED: u32 = 500;

#[derive(Clone, Copy, Default)]
enum Tail {
    /// The path has ended.
    #[default]
    None,
    /// A block without a terminator yet.
    Open(BlockId),
    /// A terminator's successor that has no block yet.
    Edge(BlockId, usize),
}

/// One way of reaching a point in the current function, and what is known along it.
#[derive(Clone, Default)]
pub struct Path {
    tail: Tail,
    pub registers: Vec<NodeId>,
    pub shapes: SmallVec<[(NodeId, ShapeId); 2]>,
    /// The latest arrays to be made, while they still have the elements that they were made with.
    pub unchanged_arrays: SmallVec<[NodeId; 4]>,
}

impl Path {
    pub fn at_entry(registers: Vec<NodeId>) -> Self {
        Self { tail: Tail::Open(BlockId(0)), registers, ..Self::default() }
    }

    /// For a point where anything may have changed.
    pub fn forget(&mut self) {
        self.shapes.clear();
        self.unchanged_arrays.clear();
    }

    pub fn is_live(&self) -> bool {
        !matches!(self.tail, Tail::None)
    }

    pub fn end(&mut self) {
        self.tail = Tail::None;
    }

    pub fn shape_of(&self, node: NodeId) -> Option<ShapeId> {
        self.shapes.iter().find(|it| it.0 == node).map(|it| it.1)
    }
}

/// Paths by the offset that they wait at, highest first, so that most come and go at the end.
#[derive(Default)]
pub struct Pending(Vec<(Offset, Path)>);

impl Pending {
    fn insert(&mut self, offset: Offset, path: Path) {
        self.0.insert(self.0.partition_point(|it| it.0 >= offset), (offset, path));
    }

    fn range_of(&self, offset: Offset) -> std::ops::Range<usize> {
        self.0.partition_point(|it| it.0 > offset)..self.0.partition_point(|it| it.0 >= offset)
    }

    fn first_from(&self, offset: Offset) -> Option<Offset> {
        Some(self.0[self.range_of(offset).end.checked_sub(1)?].0)
    }

    fn remove(&mut self, offset: Offset) -> Vec<Path> {
        self.0.drain(self.range_of(offset)).map(|it| it.1).collect()
    }

    /// The path at the offset, if it is the only one.
    fn remove_only(&mut self, offset: Offset) -> Option<Path> {
        Some(self.range_of(offset)).filter(|range| range.len() == 1).map(|range| self.0.remove(range.start).1)
    }
}

impl Builder<'_> {
    /// The block that nodes go in.
    pub(super) fn block(&mut self) -> BlockId {
        match self.path.tail {
            Tail::Open(block) => block,
            tail => {
                let block = self.join(&[tail]);
                self.path.tail = Tail::Open(block);
                block
            }
        }
    }

    /// A new block that the tails lead to.
    fn join(&mut self, tails: &[Tail]) -> BlockId {
        let edges = self.distinct_edges(tails);
        let is_cold = edges.iter().all(|edge| self.graph[edge.0].is_cold);
        self.graph.blocks.push(Block { is_cold, ..Block::default() });
        let block = BlockId(self.graph.blocks.len() as u32 - 1);
        self.connect(&edges, block);
        block
    }

    /// An edge for each tail, no two from one block.
    fn distinct_edges(&mut self, tails: &[Tail]) -> SmallVec<[(BlockId, usize); 4]> {
        let mut edges = SmallVec::<[(BlockId, usize); 4]>::new();
        for &tail in tails {
            let open = match tail {
                Tail::Edge(block, successor) if edges.iter().all(|edge| edge.0 != block) => {
                    edges.push((block, successor));
                    continue;
                }
                Tail::Edge(..) => self.join(&[tail]),
                Tail::Open(block) => block,
                Tail::None => unreachable!("nothing follows a path that has ended"),
            };
            let jump = self.graph.add(Operation::Jump, &[], Representation::None, Type::all());
            self.graph[open].nodes.push(jump);
            self.graph[open].successors.push(open);
            edges.push((open, 0));
        }
        edges
    }

    fn connect(&mut self, edges: &[(BlockId, usize)], to: BlockId) {
        for &(from, successor) in edges {
            self.graph[from].successors[successor] = to;
            self.graph[to].predecessors.push(from);
        }
    }

    /// Marks the current block as one that is not expected to run.
    pub(super) fn chill(&mut self) {
        let block = self.block();
        self.graph[block].is_cold = block.0 != 0;
    }

    /// Goes on where the test holds, and returns the path where it does not. Either may have ended.
    pub(super) fn branch(&mut self, test: Test, inputs: &[NodeId]) -> Path {
        match self.decide(test, inputs) {
            _ if !self.path.is_live() => Path::default(),
            Some(true) => Path::default(),
            Some(false) => std::mem::take(&mut self.path),
            None => {
                let (block, node) = self.terminate(Operation::Branch(test), inputs, 2);
                if test == Test::Inherits {
                    self.attach_exit(node, ExitKind::Guess);
                }
                self.path.tail = Tail::Edge(block, 0);
                Path { tail: Tail::Edge(block, 1), ..self.path.clone() }
            }
        }
    }

    /// Lowers the rest of the instruction with `arm` where the test has the given answer, and goes on where it has not.
    /// Says whether that is anywhere.
    pub(super) fn when(&mut self, test: Test, inputs: &[NodeId], answer: bool, arm: impl FnOnce(&mut Self)) -> bool {
        let mut other = self.branch(test, inputs);
        if !answer {
            std::mem::swap(&mut other, &mut self.path);
        }
        if self.path.is_live() {
            arm(self);
        }
        self.path = other;
        self.path.is_live()
    }

    /// Ends the path through the current instruction with its result.
    pub(super) fn complete(&mut self, result: NodeId) {
        self.activation.destination.inspect(|register| self.path.registers[register.index()] = result);
        self.go_to(self.activation.next);
    }

    /// Ends the path through an instruction that has no result.
    pub(super) fn proceed(&mut self) {
        self.go_to(self.activation.next);
    }

    /// Jumps, and on through whatever jumps and returns this path settles, so that it merges with others only after them.
    pub(super) fn go_to(&mut self, mut offset: Offset) {
        let data = self.activation.data;
        while self.path.is_live() {
            let opcode = data.code().opcode_at(offset);
            if !matches!(opcode, Opcode::Jump | Opcode::Return | Opcode::Move) && !opcode.is_test() {
                return self.activation.pending.insert(offset, std::mem::take(&mut self.path));
            }
            let (instruction, next) = data.code().instruction_at(offset);
            let settled = match instruction {
                Instruction::Jump(it) => Some(it.target),
                Instruction::Return(it) if self.activation.call.is_some() => {
                    let result = self.read(it.value);
                    return self.leave(result);
                }
                Instruction::Move(it) if data.code().opcode_at(next) != Opcode::Loop => {
                    self.path.registers[it.0.destination.0.index()] = self.read(it.0.operand);
                    Some(next)
                }
                _ => data.code().test_at(offset).and_then(|test| {
                    let (question, operand) = self.simple_test(instruction)?;
                    Some(if self.decide(question, &[operand])? == (test.when != 0) { test.target } else { next })
                }),
            };
            match settled {
                Some(target) => offset = target,
                None => self.activation.pending.insert(offset, std::mem::take(&mut self.path)),
            }
        }
    }

    /// Returns from the current function.
    pub(super) fn leave(&mut self, result: NodeId) {
        match &mut self.activation.call {
            Some(call) => call.returns.push((std::mem::take(&mut self.path), result)),
            None => {
                self.terminate(Operation::Return, &[result], 0);
                self.path.end();
            }
        }
    }

    /// A lone path stays in its block, unless that would put code in the middle of what came since.
    fn resume(&mut self, path: Path) {
        self.path = path;
        if matches!(self.path.tail, Tail::Open(block) if block.index() + 1 < self.graph.blocks.len()) {
            self.path.tail = Tail::Open(self.join(&[self.path.tail]));
        }
    }

    /// Goes on from where the paths meet, at the current offset.
    pub(super) fn merge(&mut self, mut paths: Vec<Path>) {
        paths.retain(Path::is_live);
        if paths.len() <= 1 {
            return self.resume(paths.pop().unwrap_or_default());
        }
        // A number may be boxed for a phi, which must not happen on the way to a branch's other successor.
        let data = self.activation.data;
        let live = data.liveness().before(self.activation.offset);
        for index in 0..paths.len() {
            let may_be_boxed = |register: usize| {
                let node = &self.graph[paths[index].registers[register]];
                let is_number = node.operation == Operation::Phi
                    || node.representation != Representation::Tagged && !node.inputs.is_empty();
                is_number && paths.iter().any(|path| path.registers[register] != paths[index].registers[register])
            };
            if matches!(paths[index].tail, Tail::Edge(..)) && live.iter().map(Register::index).any(may_be_boxed) {
                paths[index].tail = Tail::Open(self.join(&[paths[index].tail]));
            }
        }
        let block = self.join(&paths.iter().map(|path| path.tail).collect::<SmallVec<[Tail; 4]>>());
        let mut merged = Path { tail: Tail::Open(block), ..paths[0].clone() };
        merged.shapes.retain(|known| paths.iter().all(|path| path.shapes.contains(known)));
        merged.unchanged_arrays.retain(|array| paths.iter().all(|path| path.unchanged_arrays.contains(array)));
        for register in live.iter().map(Register::index) {
            if paths.iter().any(|path| path.registers[register] != merged.registers[register]) {
                let inputs: Inputs = paths.iter().map(|path| path.registers[register]).collect();
                let unchecked = |node: NodeId| {
                    if self.graph[node].operation == Operation::ToInt32 { self.graph[node].inputs[0] } else { node }
                };
                if inputs.iter().all(|&input| unchecked(input) == unchecked(inputs[0])) {
                    merged.registers[register] = unchecked(inputs[0]);
                    continue;
                }
                let ty = inputs.iter().fold(Type::empty(), |ty, &input| ty | self.graph[input].ty);
                merged.registers[register] = self.phi(block, &inputs, ty);
            }
        }
        self.path = merged;
    }

    fn phi(&mut self, block: BlockId, inputs: &[NodeId], ty: Type) -> NodeId {
        let phi = self.graph.add(Operation::Phi, inputs, Representation::Tagged, ty);
        self.graph[block].phis.push(phi);
        phi
    }

    /// Reads the current function from `start`, which may lie inside loops. Each of those is then read again, whole.
    pub(super) fn walk_function(&mut self, start: Offset) {
        self.go_to(start);
        let loops = self.activation.loops.iter().rev().copied();
        let enclosing: Vec<(Offset, Offset)> = loops.filter(|&(header, end)| header < start && start < end).collect();
        let mut from = start;
        for (header, end) in enclosing {
            self.walk(from, end);
            self.walk(header, end);
            from = end;
        }
        self.walk(from, Offset(u32::MAX));
        debug_assert!(self.activation.pending.0.is_empty());
    }

    /// Lowers whatever is reached from `from` up to `to`. Jumps to before `from` are left pending.
    fn walk(&mut self, from: Offset, to: Offset) {
        while let Some(offset) = self.activation.pending.first_from(from).filter(|&offset| offset < to) {
            let instruction = self.arrive(offset);
            match self.activation.loops.binary_search_by_key(&offset, |it| it.0) {
                Ok(index) => self.walk_loop(index),
                Err(_) => self.lower(instruction),
            }
        }
    }

    /// Merges the paths that wait at an instruction, and makes it the current one.
    fn arrive(&mut self, offset: Offset) -> Instruction {
        let instruction = self.activation.move_to(offset);
        match self.activation.pending.remove_only(offset) {
            Some(path) => self.resume(path),
            None => {
                let paths = self.activation.pending.remove(offset);
                self.merge(paths);
            }
        }
        instruction
    }

    fn walk_loop(&mut self, index: usize) {
        let ((header, end), body) = (self.activation.loops[index], self.activation.next);
        let is_innermost = self.activation.loops.get(index + 1).is_none_or(|inner| inner.0 >= end);
        let may_peel = !self.is_peeling && !self.graph.disabled_passes.contains(smallblock_vm::Passes::PEELING);
        if is_innermost && may_peel && end.0 - header.0 <= LONGEST_PEELED {
            let inlined_words = self.inlined_words;
            self.is_peeling = true;
            self.proceed();
            self.walk(body, end);
            (self.is_peeling, self.inlined_words) = (false, inlined_words);
            self.arrive(header);
            if !self.path.is_live() {
                return;
            }
        }

        let (block, data) = (self.join(&[self.path.tail]), self.activation.data);
        self.path.tail = Tail::Open(block);
        self.path.forget();
        let mut assigned = Vec::new();
        let mut offset = header;
        while offset < end {
            let (instruction, next) = data.code().instruction_at(offset);
            match instruction {
                Instruction::Clear(it) => assigned.extend(it.registers.0.iter()),
                _ => assigned.extend(instruction.destination()),
            }
            offset = next;
        }
        assigned.retain(|&register| data.liveness().before(header).contains(register));
        assigned.sort_unstable();
        assigned.dedup();
        for &register in &assigned {
            self.path.registers[register.index()] = self.phi(block, &[self.get(register)], Type::all());
        }
        self.poll(Vm::FRAME_LIMIT);
        self.poll_for_debugger();
        self.proceed();
        self.walk(body, end);

        let latches = self.activation.pending.remove(header);
        let edges = self.distinct_edges(&latches.iter().map(|path| path.tail).collect::<Vec<_>>());
        self.connect(&edges, block);
        for (phi, register) in self.graph[block].phis.clone().into_iter().zip(assigned) {
            self.graph[phi].inputs.extend(latches.iter().map(|path| path.registers[register.index()]));
        }
    }

    fn poll(&mut self, limit: usize) {
        let poll = self.effect(Operation::Poll(limit), &[]);
        self.attach_exit(poll, ExitKind::Deliberate);
    }

    /// Optimized code has no `Stop`s, so at its entry and in its loops it leaves when the debugger wants the next.
    pub(super) fn poll_for_debugger(&mut self) {
        if self.vm.options.debuggable {
            self.poll(Vm::STOP_LIMIT);
        }
    }

    pub(super) fn switch(&mut self, it: Switch) {
        let (data, operand) = (self.activation.data, self.read(it.operand));
        if let Some(value) = self.value_of(operand) {
            return self.go_to(smallblock_vm::interpreter::switch_target(&data, it, value));
        }
        let table = &data.code().jump_tables[it.table as usize];
        let mut targets: Vec<Offset> = table.targets.iter().copied().filter(|&target| target != it.target).collect();
        targets.sort_unstable();
        targets.dedup();
        let successors = table
            .targets
            .iter()
            .map(|target| targets.binary_search(target).map_or(0, |index| index as u32 + 1))
            .collect();
        self.graph.tables.push(JumpTable { low: table.low, successors });
        let (block, _) =
            self.terminate(Operation::Switch(self.graph.tables.len() as u32 - 1), &[operand], targets.len() + 1);
        let path = std::mem::take(&mut self.path);
        for (successor, target) in [it.target].into_iter().chain(targets).enumerate() {
            self.path = Path { tail: Tail::Edge(block, successor), ..path.clone() };
            self.go_to(target);
        }
    }
}
