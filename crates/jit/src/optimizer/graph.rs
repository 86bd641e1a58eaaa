//! The optimizer's graph: static single assignment over basic blocks.
//!
//! Blocks are in an order where only a loop's back edges go backward. A block's last node is its terminator. A block is
//! never twice a predecessor of another, and a loop header's first predecessor is its only entry.
//!
//! Until `representation` has run, an input may have any representation, and nothing is boxed.

use hashbrown::HashMap;
use smallblock_bytecode::Offset;
use smallblock_masm::Condition;
use smallblock_vm::{Passes, ShapeId, Value, number};
use smallvec::SmallVec;

use super::exits::ExitKind;
use super::operation::{IntOperator, Operation, Operator, Representation, ShapeSet, Test};
use super::types::Type;

macro_rules! id {
    ($name:ident, $field:ident, $element:ty) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::ops::Index<$name> for Graph {
            type Output = $element;

            fn index(&self, id: $name) -> &$element {
                &self.$field[id.index()]
            }
        }

        impl std::ops::IndexMut<$name> for Graph {
            fn index_mut(&mut self, id: $name) -> &mut $element {
                &mut self.$field[id.index()]
            }
        }
    };
}

id!(NodeId, nodes, Node);
id!(BlockId, blocks, Block);
id!(StateId, states, FrameState);

pub type Inputs = SmallVec<[NodeId; 4]>;

pub struct Node {
    pub operation: Operation,
    pub inputs: Inputs,
    pub representation: Representation,
    /// The result's type. For a test or a barrier, what is known of the value that it looks at.
    pub ty: Type,
    /// Where the interpreter continues if the node exits, and why it would.
    pub exit: Option<(StateId, ExitKind)>,
    /// Set on what makes no machine code, because only exits need it and they can redo it.
    pub is_virtual: bool,
}

#[derive(Default)]
pub struct Block {
    pub phis: Vec<NodeId>,
    /// Empty if the block has become unreachable.
    pub nodes: Vec<NodeId>,
    pub predecessors: SmallVec<[BlockId; 2]>,
    pub successors: SmallVec<[BlockId; 2]>,
    /// It is expected to run rarely or never.
    pub is_cold: bool,
}

/// One interpreter frame, as an exit would rebuild it.
pub struct FrameState {
    /// The frame that this one is inlined in.
    pub parent: Option<StateId>,
    /// An index into `References::bodies`.
    pub body: u16,
    pub offset: Offset,
    /// The instruction is waiting for a result, rather than about to start.
    pub is_in_call: bool,
    /// If inlined: the callee, `this`, any `new.target`, and any kept arguments. Then the `saved_registers`.
    pub values: SmallVec<[NodeId; 14]>,
}

/// An instruction that is left to the interpreter's handler.
pub struct HandlerCall {
    pub function: usize,
    pub data: usize,
    pub offset: Offset,
    /// Where the handler looks for each of the node's inputs.
    pub registers: Vec<u16>,
}

pub struct JumpTable {
    pub low: i32,
    /// Indices of successors. The first successor is the default.
    pub successors: Vec<u32>,
}

/// How the code is entered.
#[derive(Clone, Copy)]
pub enum Entry {
    Call {
        parameters: u16,
        keeps_arguments: bool,
    },
    /// With an interpreter frame of this many registers.
    Takeover {
        registers: u16,
    },
}

pub struct Graph {
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    pub states: Vec<FrameState>,
    /// Each with the type of what has those shapes.
    pub shape_sets: Vec<(SmallVec<[ShapeId; 2]>, Type)>,
    pub handlers: Vec<HandlerCall>,
    pub tables: Vec<JumpTable>,
    /// Loaded elements whose instructions have never been blamed, so that they can bear the blame for the next guess too.
    pub trusted_elements: hashbrown::HashSet<NodeId>,
    pub entry: Entry,
    pub first_site: u32,
    /// Whether the compiled code is to come with the final graph, and notes on what each node became.
    pub wants_listing: bool,
    /// If so, the body and instruction that each of the builder's nodes is for.
    pub origins: HashMap<NodeId, (u16, Offset)>,
    pub disabled_passes: Passes,
    constants: HashMap<(u64, Representation), NodeId>,
}

impl Graph {
    pub fn new(entry: Entry, first_site: u32) -> Self {
        let (nodes, blocks, states) = (Vec::with_capacity(256), vec![Block::default()], Vec::new());
        Self {
            nodes,
            blocks,
            states,
            shape_sets: Vec::new(),
            handlers: Vec::new(),
            tables: Vec::new(),
            trusted_elements: hashbrown::HashSet::new(),
            entry,
            first_site,
            wants_listing: false,
            origins: HashMap::new(),
            disabled_passes: Passes::empty(),
            constants: HashMap::new(),
        }
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    /// A node that is in no block yet.
    pub fn add(&mut self, operation: Operation, inputs: &[NodeId], representation: Representation, ty: Type) -> NodeId {
        self.nodes.push(Node {
            operation,
            inputs: SmallVec::from_slice(inputs),
            representation,
            ty,
            exit: None,
            is_virtual: false,
        });
        NodeId(self.nodes.len() as u32 - 1)
    }

    pub fn constant(&mut self, bits: u64, representation: Representation, ty: Type) -> NodeId {
        let next = NodeId(self.nodes.len() as u32);
        let id = *self.constants.entry((bits, representation)).or_insert(next);
        if id == next { self.add(Operation::Constant(bits), &[], representation, ty) } else { id }
    }

    pub fn int(&mut self, value: i32) -> NodeId {
        self.constant((value as u32).into(), Representation::Int32, Type::NUMBER)
    }

    pub fn float(&mut self, value: f64) -> NodeId {
        self.constant(value.to_bits(), Representation::Float, Type::NUMBER)
    }

    /// Whether `value` may take the place of a load. Code behind a guard that cannot pass may read one kind of cell as
    /// another, and a number cannot be given where an address is wanted.
    pub fn can_replace_load(&self, load: NodeId, value: NodeId) -> bool {
        self[load].representation != Representation::Word || self[value].representation == Representation::Word
    }

    pub fn word(&mut self, bits: u64) -> NodeId {
        self.constant(bits, Representation::Word, Type::INTERNAL)
    }

    pub fn bits_of(&self, node: NodeId) -> Option<u64> {
        if let Operation::Constant(bits) = self[node].operation { Some(bits) } else { None }
    }

    pub fn int_of(&self, node: NodeId) -> Option<i32> {
        self.bits_of(node).filter(|_| self[node].representation == Representation::Int32).map(|bits| bits as i32)
    }

    pub fn number_of(&self, node: NodeId) -> Option<f64> {
        let float =
            || self.bits_of(node).filter(|_| self[node].representation == Representation::Float).map(f64::from_bits);
        self.int_of(node).map(f64::from).or_else(float)
    }

    /// A constant's bits as a value.
    pub fn boxed_bits_of(&self, node: NodeId) -> Option<u64> {
        self.number_of(node).map(|number| Value::number(number).bits()).or(self.bits_of(node))
    }

    pub fn shape_set(&mut self, shapes: &[ShapeId], ty: Type) -> ShapeSet {
        let known = self.shape_sets.iter().rposition(|set| *set.0 == *shapes);
        ShapeSet(known.unwrap_or_else(|| {
            self.shape_sets.push((shapes.into(), ty));
            self.shape_sets.len() - 1
        }) as u32)
    }

    pub fn shapes(&self, set: ShapeSet) -> &[ShapeId] {
        &self.shape_sets[set.0 as usize].0
    }

    /// The frame state and those that it is inlined in, innermost first.
    pub fn frames(&self, state: StateId) -> impl Iterator<Item = StateId> {
        std::iter::successors(Some(state), |&state| self[state].parent)
    }

    /// Whether a double is an int32, a uint32, or a sum of so few of them that it is exact.
    pub fn is_small_sum(&self, node: NodeId) -> bool {
        const MOST_TERMS: u32 = 16;
        self.terms_left(node, 2 * MOST_TERMS).is_some()
    }

    fn terms_left(&self, id: NodeId, allowed: u32) -> Option<u32> {
        let (node, allowed) = (&self[id], allowed.checked_sub(1)?);
        match node.operation {
            Operation::Float(Operator::Add | Operator::Subtract) => {
                self.terms_left(node.inputs[1], self.terms_left(node.inputs[0], allowed)?)
            }
            Operation::ToFloat { .. } => {
                (self[node.inputs[0]].representation == Representation::Int32).then_some(allowed)
            }
            Operation::Unsigned => Some(allowed),
            _ => self
                .number_of(id)
                .filter(|number| number.fract() == 0.0 && number.abs() <= f64::from(u32::MAX))
                .map(|_| allowed),
        }
    }

    /// A node that already has the result of a pure operation.
    pub fn fold(&mut self, operation: Operation, inputs: &[NodeId]) -> Option<NodeId> {
        let first = *inputs.first()?;
        let (source, number) = (self[first].representation, self.number_of(first));
        let widened = match self[first].operation {
            Operation::ToFloat { .. } => {
                Some(self[first].inputs[0]).filter(|&int| self[int].representation == Representation::Int32)
            }
            _ => None,
        };
        let oddball = [(Type::TRUE, 1), (Type::FALSE, 0)].into_iter().find(|it| it.0 == self[first].ty).map(|it| it.1);
        match operation {
            Operation::ToInt32 | Operation::Truncate if source == Representation::Int32 => Some(first),
            Operation::ToInt32 => widened.or_else(|| Some(self.int(Value::number(number?).as_int()?))),
            Operation::Truncate if self[first].operation == Operation::Unsigned => Some(self[first].inputs[0]),
            Operation::Truncate => {
                widened.or_else(|| Some(self.int(number.map(|it| number::to_int32(it)).or(oddball)?)))
            }
            Operation::ToFloat { .. } if source == Representation::Float => Some(first),
            Operation::ToFloat { .. } => Some(self.float(number?)),
            Operation::ToLong if self[first].operation == Operation::NewBigInt => Some(self[first].inputs[0]),
            Operation::Unsigned => Some(self.float((self.int_of(first)? as u32).into())),
            Operation::Int(operator) => match (self.int_of(first), self.int_of(inputs[1])?, operator) {
                (Some(left), right, _) => Some(self.int(operator.apply(left, right))),
                (
                    _,
                    0,
                    IntOperator::Or
                    | IntOperator::ShiftLeft
                    | IntOperator::ShiftRight
                    | IntOperator::ShiftRightUnsigned
                    | IntOperator::Add,
                ) => Some(first),
                _ => None,
            },
            Operation::Checked(operator @ (Operator::Add | Operator::Subtract)) => {
                let (left, right) = (self.int_of(first)?, self.int_of(inputs[1])?);
                Some(self.int(if operator == Operator::Add {
                    left.checked_add(right)
                } else {
                    left.checked_sub(right)
                }?))
            }
            _ => None,
        }
    }

    /// The answer to a test, if constants or the types that `type_of` gives settle it.
    pub fn decide(&self, test: Test, inputs: &[NodeId], type_of: impl Fn(NodeId) -> Type) -> Option<bool> {
        let first = type_of(inputs[0]);
        match test {
            Test::Is(set) => first.is_in(set),
            Test::Present
                if !matches!(self[inputs[0]].operation, Operation::LoadElement(smallblock_vm::Kind::Array)) =>
            {
                first.is_in(!Type::HOLE)
            }
            Test::Truthy if (Type::OBJECT | Type::SYMBOL | Type::TRUE).contains(first) => Some(true),
            Test::Truthy if (Type::NULLISH | Type::FALSE).contains(first) => Some(false),
            Test::Truthy => self.number_of(inputs[0]).map(|number| Value::number(number).to_boolean()),
            Test::Same | Test::StrictEqual if !first.intersects(type_of(inputs[1])) => Some(false),
            Test::Same if inputs[0] == inputs[1] => Some(true),
            Test::Same => Some(self.bits_of(inputs[0])? == self.bits_of(inputs[1])?),
            Test::StrictEqual if inputs[0] == inputs[1] && !first.contains(Type::NUMBER) => Some(true),
            Test::StrictEqual => Some(self.number_of(inputs[0])? == self.number_of(inputs[1])?),
            Test::Int(condition) => {
                let (left, right) = (self.int_of(inputs[0])?, self.int_of(inputs[1])?);
                Some(match condition {
                    Condition::Equal => left == right,
                    Condition::NotEqual => left != right,
                    Condition::Less => left < right,
                    Condition::LessOrEqual => left <= right,
                    Condition::Greater => left > right,
                    Condition::GreaterOrEqual => left >= right,
                    Condition::Below => (left as u32) < right as u32,
                    _ => return None,
                })
            }
            _ => None,
        }
    }

    /// Replaces every use of a node that `replacements` has an entry for.
    pub fn substitute(&mut self, replacements: &Replacements) {
        let inputs = self.nodes.iter_mut().flat_map(|node| node.inputs.iter_mut());
        inputs
            .chain(self.states.iter_mut().flat_map(|state| &mut state.values))
            .for_each(|input| *input = replacements.resolve(*input));
    }
}

/// Nodes that stand for other nodes.
#[derive(Default)]
pub struct Replacements(Vec<Option<NodeId>>);

impl Replacements {
    pub fn insert(&mut self, old: NodeId, new: NodeId) {
        self.0.resize(self.0.len().max(old.index() + 1), None);
        self.0[old.index()] = Some(new);
    }

    pub fn resolve(&self, mut node: NodeId) -> NodeId {
        while let Some(&Some(next)) = self.0.get(node.index()) {
            node = next;
        }
        node
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn apply(&self, node: &mut Node) {
        node.inputs.iter_mut().for_each(|input| *input = self.resolve(*input));
    }
}
