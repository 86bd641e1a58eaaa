//! Removes what is already known: repeated operations, loads, checks and branches, and needless barriers.
//!
//! Each class of memory has a version, which changes at a write and where paths with different versions meet. An
//! operation repeats an earlier one if that dominates it and had the same inputs and version. The builder peels the first
//! iteration off inner loops, so this also takes invariant work out of them.

use hashbrown::HashMap;
use smallblock_masm::Width;
use smallblock_vm::cell::Header;
use smallblock_vm::{Array, Kind, ShapeId};
use smallvec::{SmallVec, smallvec};

use super::control::{self, Dominators};
use super::graph::{BlockId, Graph, NodeId, Replacements};
use super::knowledge::Knowledge;
use super::operation::{Memory, Operation, Representation, ShapeSet, Test};
use super::types::Type;

type Versions = [u32; Memory::COUNT];

#[derive(PartialEq, Eq, Hash)]
struct Key {
    operation: Operation,
    inputs: [NodeId; 2],
    version: u32,
}

#[derive(Clone, Copy)]
enum Fact {
    Type(Type),
    Shapes {
        set: ShapeSet,
        version: u32,
    },
    /// It has the bits of this constant.
    Equals(NodeId),
}

struct Pass<'a> {
    graph: &'a mut Graph,
    dominators: Dominators,
    replacements: Replacements,
    /// Results by key, each with the block where it is known. A test is keyed as a guard that passed.
    known: HashMap<Key, SmallVec<[(BlockId, NodeId); 1]>>,
    facts: Knowledge<Fact, 32>,
    /// The clock's reading when each cell was allocated.
    births: HashMap<NodeId, u32>,
    clock: u32,
    block: BlockId,
    versions: Versions,
    /// Cells allocated in this block that nothing else can refer to yet.
    private: Vec<NodeId>,
    /// A cell allocated since the last point where a collection could happen.
    young: Option<NodeId>,
}

pub fn eliminate(graph: &mut Graph) {
    let mut ends: Vec<Versions> = vec![[0; Memory::COUNT]; graph.blocks.len()];
    let mut pass = Pass {
        dominators: Dominators::default(),
        known: HashMap::with_capacity(graph.nodes.len() / 2),
        graph,
        replacements: Replacements::default(),
        facts: Knowledge::new(),
        births: HashMap::new(),
        clock: 0,
        block: BlockId(0),
        versions: [0; Memory::COUNT],
        private: Vec::new(),
        young: None,
    };
    for block in pass.graph.block_ids() {
        if pass.enter(block, &ends) {
            let mut nodes = std::mem::take(&mut pass.graph[block].nodes);
            nodes.retain(|&node| pass.is_needed(node));
            pass.graph[block].nodes = nodes;
            ends[block.index()] = pass.versions;
        }
    }
    pass.graph.substitute(&pass.replacements);
}

impl Pass<'_> {
    /// Takes up what is known at the start of a block, or removes the block if nothing reaches it.
    fn enter(&mut self, block: BlockId, ends: &[Versions]) -> bool {
        (self.block, self.young) = (block, None);
        self.private.clear();
        self.dominators.add_next(self.graph);
        let predecessors = self.graph[block].predecessors.clone();
        let Some(&first) = predecessors.first().filter(|&&first| first < block) else {
            if block.0 != 0 {
                let successors = std::mem::take(&mut self.graph[block]).successors;
                successors.into_iter().for_each(|successor| control::disconnect(self.graph, block, successor));
            }
            return block.0 == 0;
        };
        self.versions = ends[first.index()];
        let differing = |other: &BlockId| {
            (0..Memory::COUNT)
                .filter(|&it| ends[other.index()][it] != ends[first.index()][it])
                .fold(0, |all, it| all | 1 << it)
        };
        let changed = match control::loop_body(self.graph, block) {
            Some(body) => body
                .iter()
                .flat_map(|&it| &self.graph[it].nodes)
                .fold(0, |all, &node| all | self.graph[node].operation.writes()),
            None => predecessors[1..].iter().fold(0, |all, other| all | differing(other)),
        };
        self.overwrite(changed);

        for phi in self.graph[block].phis.clone() {
            let only = self.replacements.resolve(self.graph[phi].inputs[0]);
            if self.graph[phi].inputs.iter().all(|&it| self.replacements.resolve(it) == only) {
                self.replacements.insert(phi, only);
                self.graph[block].phis.retain(|&it| it != phi);
            }
        }
        if let (Some(&branch), 1) = (self.graph[first].nodes.last(), predecessors.len())
            && let Operation::Branch(test) = self.graph[branch].operation
        {
            self.learn(branch, test, self.graph[first].successors[0] == block);
        }
        true
    }

    fn overwrite(&mut self, mut classes: u64) {
        self.clock += 1;
        while classes != 0 {
            self.versions[classes.trailing_zeros() as usize] = self.clock;
            classes &= classes - 1;
        }
    }

    fn version(&self, memory: Memory) -> u32 {
        self.versions[usize::from(memory.0)]
    }

    fn key(&self, operation: Operation, inputs: &[NodeId]) -> Option<Key> {
        let inputs = [0, 1].map(|index| inputs.get(index).copied().unwrap_or(NodeId(0)));
        Some(Key { operation, inputs, version: self.version(operation.reads()?) })
    }

    fn find(&self, operation: Operation, inputs: &[NodeId]) -> Option<NodeId> {
        let candidates = self.known.get(&self.key(operation, inputs)?)?;
        candidates.iter().rev().take(8).find(|it| self.dominators.dominates(it.0, self.block)).map(|it| it.1)
    }

    fn remember(&mut self, operation: Operation, inputs: &[NodeId], result: NodeId) {
        if let Some(key) = self.key(operation, inputs) {
            self.known.entry(key).or_default().push((self.block, result));
        }
    }

    /// What is known here of a node, newest first.
    fn facts(&self, node: NodeId) -> impl Iterator<Item = Fact> {
        self.facts.of(node, self.block, &self.dominators)
    }

    fn note(&mut self, node: NodeId, fact: Fact) {
        self.facts.note(node, self.block, fact);
    }

    fn type_of(&self, node: NodeId) -> Type {
        self.facts(node).fold(self.graph[node].ty, |ty, fact| match fact {
            Fact::Type(known) => ty & known,
            Fact::Shapes { set, .. } => ty & self.graph.shape_sets[set.0 as usize].1,
            Fact::Equals(constant) => ty & self.graph[constant].ty,
        })
    }

    fn note_shape(&mut self, node: NodeId, shape: ShapeId) {
        let set = self.graph.shape_set(&[shape], Type::OBJECT);
        self.note(node, Fact::Shapes { set, version: self.version(Memory::SHAPE) });
    }

    fn learn(&mut self, node: NodeId, test: Test, answer: bool) {
        let inputs = self.graph[node].inputs.clone();
        match (test, answer) {
            (Test::Is(set), _) => return self.note(inputs[0], Fact::Type(if answer { set } else { !set })),
            (Test::Shapes(set), true) => {
                return self.note(inputs[0], Fact::Shapes { set, version: self.version(Memory::SHAPE) });
            }
            (Test::Truthy, true) => self.note(inputs[0], Fact::Type(!(Type::NULLISH | Type::FALSE))),
            (Test::Same, true) if self.graph.bits_of(inputs[1]).is_some() => {
                self.note(inputs[0], Fact::Equals(inputs[1]))
            }
            _ => {}
        }
        self.remember(Operation::Guard(test, answer), &inputs, node);
    }

    fn decide(&self, test: Test, inputs: &[NodeId]) -> Option<bool> {
        let by_fact = |fact: Fact| match (test, fact) {
            (Test::Shapes(wanted), Fact::Shapes { set, version }) if version == self.version(Memory::SHAPE) => {
                let matches = self.graph.shapes(set).iter().filter(|it| self.graph.shapes(wanted).contains(it)).count();
                Some(if matches == self.graph.shapes(set).len() { Some(true) } else { (matches == 0).then_some(false) })
            }
            (Test::Same, Fact::Equals(constant)) => {
                Some(self.graph.decide(test, &[constant, inputs[1]], |it| self.graph[it].ty))
            }
            _ => None,
        };
        let repeated =
            || [true, false].into_iter().find(|&answer| self.find(Operation::Guard(test, answer), inputs).is_some());
        self.graph
            .decide(test, inputs, |node| self.type_of(node))
            .or_else(|| self.facts(inputs[0]).find_map(by_fact)?)
            .or_else(repeated)
    }

    /// What a load finds in a cell that has not been written since it was allocated.
    fn initial_value(&mut self, operation: Operation, inputs: &[NodeId]) -> Option<NodeId> {
        let (memory, owner) = match operation {
            Operation::Load(field) => (field.memory, inputs[0]),
            Operation::LoadElement(Kind::Array) => (Memory::ELEMENTS, inputs[2]),
            _ => return None,
        };
        self.births.get(&owner).filter(|&&birth| self.version(memory) <= birth)?;
        let (cell, length) = (&self.graph[owner], self.graph[owner].inputs.len());
        match (cell.operation, operation) {
            (Operation::Allocate(_), Operation::Load(field)) if field.width == Width::W64 => {
                cell.inputs.get(field.index() - 1).copied()
            }
            (Operation::NewArray(_), Operation::Load(field)) => match field.offset as usize {
                Array::LENGTH => Some(self.graph.int(length as i32)),
                Array::CAPACITY if length > 0 => Some(self.graph.int(Array::rounded_capacity(length) as i32)),
                _ => None,
            },
            (Operation::NewArray(_), _) => cell.inputs.get(self.graph.int_of(inputs[1])? as usize).copied(),
            _ => None,
        }
    }

    fn is_needed(&mut self, node: NodeId) -> bool {
        self.replacements.apply(&mut self.graph[node]);
        let (operation, inputs) = (self.graph[node].operation, self.graph[node].inputs.clone());
        if let Some(test) = operation.test() {
            return self.test(node, test, &inputs);
        }
        if operation == Operation::Barrier {
            self.graph[node].ty = self.type_of(inputs[1]);
            return self.young != Some(inputs[0]) && self.graph[node].ty.intersects(Type::CELL);
        }
        let same = self.graph.fold(operation, &inputs).or_else(|| self.find(operation, &inputs));
        let narrowed = || self.find(Operation::ToInt32, &inputs).filter(|_| operation == Operation::Truncate);
        let same = same.or_else(narrowed);
        let initial = || self.initial_value(operation, &inputs).filter(|&it| self.graph.can_replace_load(node, it));
        if let Some(same) = same.or_else(initial) {
            self.replacements.insert(node, same);
            return false;
        }
        self.take_effect(node, operation, &inputs);
        true
    }

    fn test(&mut self, node: NodeId, test: Test, inputs: &[NodeId]) -> bool {
        self.graph[node].ty = self.type_of(inputs[0]);
        if self.graph[node].operation.may_collect() {
            self.young = None;
        }
        match (self.graph[node].operation, self.decide(test, inputs)) {
            (Operation::Guard(_, expected), answer) if answer == Some(expected) => return false,
            (Operation::Guard(_, expected), None) => self.learn(node, test, expected),
            (Operation::Branch(_), Some(answer)) => {
                let successors = self.graph[self.block].successors.clone();
                control::disconnect(self.graph, self.block, successors[usize::from(answer)]);
                self.graph[self.block].successors = smallvec![successors[usize::from(!answer)]];
                let jump = &mut self.graph[node];
                (jump.operation, jump.inputs, jump.exit) = (Operation::Jump, SmallVec::new(), None);
            }
            _ => {}
        }
        true
    }

    fn take_effect(&mut self, node: NodeId, operation: Operation, inputs: &[NodeId]) {
        let accessed = usize::from(matches!(operation, Operation::Load(_) | Operation::Store(_)));
        self.private.retain(|cell| !inputs[accessed..].contains(cell));
        if operation.writes() != 0 && !(accessed == 1 && self.private.contains(&inputs[0])) {
            self.overwrite(operation.writes());
        }
        if operation.may_collect() {
            self.young = None;
        }
        match operation {
            Operation::Store(field) if field.memory == Memory::SHAPE => {
                self.graph.int_of(inputs[1]).inspect(|&shape| self.note_shape(inputs[0], ShapeId(shape as u32)));
            }
            Operation::Store(field) => self.remember(Operation::Load(field), &inputs[..1], inputs[1]),
            Operation::StoreElement(kind @ (Kind::Array | Kind::Int32Array | Kind::Float64Array)) => {
                self.remember(Operation::LoadElement(kind), &inputs[..2], inputs[3]);
            }
            Operation::Allocate(header) => self.allocated(node, Header::shape_in(header)),
            Operation::NewArray(shape) => self.allocated(node, shape),
            Operation::ToInt32 | Operation::ToFloat { takes_oddballs: false }
                if self.graph[inputs[0]].representation == Representation::Tagged =>
            {
                self.note(inputs[0], Fact::Type(Type::NUMBER));
                self.remember(operation, inputs, node);
            }
            _ => self.remember(operation, inputs, node),
        }
    }

    fn allocated(&mut self, node: NodeId, shape: ShapeId) {
        self.births.insert(node, self.clock);
        self.private.push(node);
        self.young = Some(node);
        if self.graph[node].ty != Type::INTERNAL {
            self.note_shape(node, shape);
        }
    }
}
