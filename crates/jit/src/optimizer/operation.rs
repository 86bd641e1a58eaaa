//! What nodes do. Every pass asks this one table what an operation reads, writes and needs of its inputs.

use smallblock_masm::{Condition, FloatCondition, RoundingMode, Width};
use smallblock_vm::cache::StoreMode;
use smallblock_vm::operators::Arithmetic;
use smallblock_vm::{Kind, PropertyKey, ShapeId, Value};

use super::types::Type;
use crate::stubs::Stub;

/// How a node's result is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Representation {
    None,
    Tagged,
    /// The upper half of its register is clear.
    Int32,
    Float,
    /// An address or other bits that are no value.
    Word,
}

/// A class of memory. Accesses of different classes never overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Memory(pub u8);

impl Memory {
    pub const COUNT: usize = 64;

    pub const IMMUTABLE: Self = Self(0);
    pub const SHAPE: Self = Self(1);
    pub const SLOTS: Self = Self(2);
    /// An array's data pointer and capacity.
    pub const STORAGE: Self = Self(3);
    pub const LENGTH: Self = Self(4);
    pub const ELEMENTS: Self = Self(5);
    pub const BYTES: Self = Self(6);
    /// What only calls change.
    pub const OTHER: Self = Self(7);

    fn hashed(first: u8, count: u64, bits: u64) -> Self {
        Self(first + ((bits.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) % count) as u8)
    }

    pub fn cell(cell: Value) -> Self {
        Self::hashed(8, 8, cell.bits())
    }

    /// A field of an environment or other record.
    pub fn variable(index: usize) -> Self {
        Self(16 + (index % 20) as u8)
    }

    pub fn property(key: PropertyKey) -> Self {
        Self::hashed(36, 28, key.raw().bits())
    }

    pub const fn bit(self) -> u64 {
        1 << self.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub offset: u32,
    pub width: Width,
    pub memory: Memory,
}

impl Field {
    pub const fn word(offset: usize, memory: Memory) -> Self {
        Self { offset: offset as u32, width: Width::W64, memory }
    }

    /// Which word of its cell it is in.
    pub fn index(self) -> usize {
        self.offset as usize / 8
    }

    pub const fn int(offset: usize, memory: Memory) -> Self {
        Self { width: Width::W32, ..Self::word(offset, memory) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntOperator {
    Add,
    Subtract,
    Multiply,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    Min,
    Max,
    MinUnsigned,
}

impl IntOperator {
    pub fn apply(self, left: i32, right: i32) -> i32 {
        match self {
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Multiply => left.wrapping_mul(right),
            Self::And => left & right,
            Self::Or => left | right,
            Self::Xor => left ^ right,
            Self::ShiftLeft => left.wrapping_shl(right as u32),
            Self::ShiftRight => left.wrapping_shr(right as u32),
            Self::ShiftRightUnsigned => (left as u32).wrapping_shr(right as u32) as i32,
            Self::Min => left.min(right),
            Self::Max => left.max(right),
            Self::MinUnsigned => (left as u32).min(right as u32) as i32,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// Only for int32s.
    Remainder,
    /// These two are only for doubles.
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatFunction {
    Negate,
    Abs,
    Sqrt,
    ToFloat32,
    Round(RoundingMode),
}

/// An index into `Graph::shape_sets`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShapeSet(pub u32);

/// A question about a node's inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    Int(Condition),
    Long(Condition),
    Float(FloatCondition),
    /// Two values have the same bits.
    Same,
    StrictEqual,
    Is(Type),
    Truthy,
    /// An element that has been loaded is not the hole.
    Present,
    /// A field that may hold a cell does.
    NotNull,
    /// A cell has one of the shapes.
    Shapes(ShapeSet),
    /// A cell is of the kind.
    Kind(Kind),
    /// An object's header has none of these flags.
    Lacks(u8),
    /// A cell has the second input on its prototype chain. Exits at a proxy.
    Inherits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// In no block. The bits are in the node's representation.
    Constant(u64),
    /// What a register of the frame holds on entry. The frame keeps it.
    Slot(u16),
    Phi,

    /// Wraps.
    Int(IntOperator),
    /// Exits unless the result is exactly an int32.
    Checked(Operator),
    LeadingZeros,
    SwapBytes,
    /// On 64-bit integers. Exits unless the result is one, as BigInts would give it.
    Long(Arithmetic),
    /// A BigInt as a 64-bit integer, or an exit.
    ToLong,
    NewBigInt,
    /// An address plus an int32 that is not negative.
    Address,
    Float(Operator),
    FloatFunction(FloatFunction),
    /// Calls a pure function of doubles at this address.
    FloatCall(usize),

    // These three take any representation, and exit for what they do not convert.
    /// A number that is exactly an int32.
    ToInt32,
    ToFloat {
        takes_oddballs: bool,
    },
    /// A number or oddball, modulo 2^32.
    Truncate,
    /// An int32's bits, as an unsigned number.
    Unsigned,
    Box,

    Load(Field),
    /// Takes the cell and the value.
    Store(Field),
    /// Takes the owner and the value.
    Barrier,
    /// Takes the data, the index, and the object that keeps them alive. The kind is `Array`, or a typed array's.
    LoadElement(Kind),
    /// As `LoadElement`, and then the value.
    StoreElement(Kind),
    /// Makes sure that an object has the out-of-line slot.
    ReserveSlot(u16),
    /// Extends an array's capacity and length over an index, or exits.
    ReserveElement,
    /// A cell with this header, whose other words are the inputs.
    Allocate(u64),
    /// An array of the inputs.
    NewArray(ShapeId),

    /// Takes a string and an index within it.
    CodeUnit,
    /// The string of one code unit.
    Character,
    TypeOf,
    Prototype,
    ArgumentCount,
    /// Takes the index of an argument that the frame has kept.
    Argument,
    NewTarget,

    /// Exits unless the test gives this answer.
    Guard(Test, bool),
    /// Exits if the frame is past the limit at this offset in the VM: the script must end, or the debugger wants it.
    Poll(usize),

    /// Takes the callee, `this`, `new.target` for a `new`, and the arguments unless it forwards the frame's own.
    /// `data` is the callee's `FunctionData`, or zero if that is unknown.
    Call {
        data: usize,
        is_construct: bool,
        forwards: bool,
    },
    /// Calls a cache's stub with the receiver, the key and any value.
    Cache {
        stub: Stub,
        site: usize,
        mode: Option<StoreMode>,
    },
    /// Calls the Rust function at this address with the VM and the inputs. Unless it `completes` the instruction, a call
    /// that does or a return follows at once, so it need not notice if the code has become invalid.
    Runtime {
        function: usize,
        completes: bool,
    },
    /// Calls a function like `Native::quick` at this address, and exits if that declines.
    Quick(usize),
    /// As `Quick`, for a function that takes the address and number of the inputs.
    QuickList(usize),
    /// Runs the interpreter's handler for an entry of `Graph::handlers`.
    Handler(u32),

    Jump,
    /// The first successor is for true.
    Branch(Test),
    /// Goes by an entry of `Graph::tables`, given a value or an int32.
    Switch(u32),
    Return,
    Exit,
}

impl Operation {
    pub fn runtime(function: usize) -> Self {
        Self::Runtime { function, completes: true }
    }

    /// Whether it may run a script, throw, and change anything.
    pub fn is_effectful_call(self) -> bool {
        matches!(self, Self::Call { .. } | Self::Cache { .. } | Self::Runtime { .. } | Self::Handler(_))
    }

    pub fn is_quick(self) -> bool {
        matches!(self, Self::Quick(_) | Self::QuickList(_))
    }

    /// Whether it overwrites every register.
    pub fn is_call(self) -> bool {
        self.is_effectful_call() || matches!(self, Self::FloatCall(_))
    }

    pub fn may_collect(self) -> bool {
        self.is_effectful_call()
            || self.test() == Some(Test::StrictEqual)
            || self.is_quick()
            || matches!(
                self,
                Self::NewBigInt
                    | Self::Allocate(_)
                    | Self::NewArray(_)
                    | Self::ReserveSlot(_)
                    | Self::ReserveElement
                    | Self::CodeUnit
                    | Self::Character
            )
    }

    pub fn test(self) -> Option<Test> {
        if let Self::Guard(test, _) | Self::Branch(test) = self { Some(test) } else { None }
    }

    /// The classes of memory that it may change, as bits.
    pub fn writes(self) -> u64 {
        match self {
            Self::Store(field) => field.memory.bit(),
            Self::StoreElement(Kind::Array) => Memory::ELEMENTS.bit(),
            Self::StoreElement(_) => Memory::BYTES.bit(),
            Self::ReserveSlot(_) => Memory::SLOTS.bit(),
            Self::ReserveElement => Memory::STORAGE.bit() | Memory::LENGTH.bit(),
            _ if self.is_effectful_call() => !Memory::IMMUTABLE.bit(),
            _ => 0,
        }
    }

    /// For an operation whose outcome depends only on its inputs and on one class of memory: that class.
    pub fn reads(self) -> Option<Memory> {
        Some(match self {
            Self::Load(field) => field.memory,
            Self::LoadElement(Kind::Array) => Memory::ELEMENTS,
            Self::LoadElement(_) => Memory::BYTES,
            Self::Prototype => Memory::OTHER,
            Self::Guard(test, _) | Self::Branch(test) => match test {
                Test::Shapes(_) => Memory::SHAPE,
                // A mapped `arguments` object changes its kind.
                Test::Lacks(_) | Test::Inherits | Test::Kind(Kind::Arguments) => Memory::OTHER,
                _ => Memory::IMMUTABLE,
            },
            Self::Int(_)
            | Self::Checked(_)
            | Self::LeadingZeros
            | Self::Float(_)
            | Self::FloatFunction(_)
            | Self::FloatCall(_) => Memory::IMMUTABLE,
            Self::ToInt32 | Self::ToFloat { .. } | Self::Truncate | Self::Unsigned | Self::Box => Memory::IMMUTABLE,
            Self::SwapBytes | Self::Long(_) | Self::ToLong | Self::NewBigInt | Self::Address => Memory::IMMUTABLE,
            Self::CodeUnit
            | Self::Character
            | Self::TypeOf
            | Self::ArgumentCount
            | Self::Argument
            | Self::NewTarget => Memory::IMMUTABLE,
            _ => return None,
        })
    }

    pub fn is_conversion(self) -> bool {
        matches!(self, Self::ToInt32 | Self::ToFloat { .. } | Self::Truncate)
    }

    /// Whether the input must be boxed if it is an int32 or a double.
    pub fn takes_tagged(self, input: usize) -> bool {
        match self {
            Self::Int(_)
            | Self::Checked(_)
            | Self::LeadingZeros
            | Self::Float(_)
            | Self::FloatFunction(_)
            | Self::FloatCall(_) => false,
            Self::ToInt32 | Self::ToFloat { .. } | Self::Truncate | Self::Unsigned | Self::Box => false,
            Self::Character | Self::Argument | Self::Switch(_) | Self::SwapBytes | Self::Address => false,
            Self::Store(field) => input == 0 || field.width == Width::W64,
            Self::StoreElement(Kind::Array) => input != 1,
            Self::LoadElement(_) | Self::StoreElement(_) => input == 2,
            Self::ReserveElement | Self::CodeUnit => input == 0,
            _ => !matches!(self.test(), Some(Test::Int(_) | Test::Float(_))),
        }
    }

    /// Whether the input must be in a register, rather than perhaps in memory or an immediate.
    pub fn takes_register(self, input: usize) -> bool {
        match self {
            Self::Int(_) | Self::Checked(_) | Self::Store(_) => input == 0,
            Self::LoadElement(_) => input < 2,
            Self::StoreElement(kind) => {
                input < 2 || input == 3 && matches!(kind, Kind::Float32Array | Kind::Float64Array)
            }
            Self::Allocate(_) | Self::NewArray(_) | Self::Quick(_) | Self::QuickList(_) | Self::Return => false,
            _ if matches!(self.test(), Some(Test::Int(_) | Test::Same)) => false,
            _ => !self.is_call(),
        }
    }

    /// How many general and floating-point registers it needs for itself.
    pub fn temporaries(self) -> (usize, usize) {
        match self {
            Self::ToInt32 | Self::Truncate => (1, 2),
            Self::Checked(Operator::Divide | Operator::Remainder) | Self::ToFloat { .. } => (1, 0),
            Self::NewArray(_) | Self::ReserveSlot(_) | Self::ReserveElement | Self::Prototype => (1, 0),
            Self::Switch(_) | Self::NewBigInt | Self::Long(Arithmetic::ShiftLeft) => (1, 0),
            Self::Box => (0, 1),
            _ => match self.test() {
                Some(Test::StrictEqual | Test::Truthy) => (1, 0),
                Some(Test::Inherits) => (3, 0),
                _ => (0, 0),
            },
        }
    }

    /// Whether the result may take the register of an input that is not used again. An exit still finds the input there.
    pub fn may_overwrite_input(self) -> bool {
        match self {
            Self::Checked(operator) => matches!(operator, Operator::Add | Operator::Subtract),
            Self::Float(operator) => !matches!(operator, Operator::Min | Operator::Max),
            Self::Int(_) | Self::FloatFunction(_) | Self::LeadingZeros | Self::SwapBytes | Self::Box => true,
            _ => matches!(self, Self::Load(_) | Self::LoadElement(_) | Self::ToInt32 | Self::Truncate),
        }
    }
}
