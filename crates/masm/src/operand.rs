//! What operations act on: registers, addresses, widths, labels and conditions.

/// A general-purpose register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Gpr(pub u8);

impl Gpr {
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A floating-point register. It holds one double.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Fpr(pub u8);

impl Fpr {
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A position in the code, which may be used before it is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub(crate) u32);

/// `base + (index << scale_log2) + displacement`, with all 64 bits of both registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub(crate) base: Gpr,
    pub(crate) index: Option<Gpr>,
    pub(crate) scale_log2: u8,
    pub(crate) displacement: i32,
}

impl Address {
    #[inline]
    pub const fn new(base: Gpr, displacement: i32) -> Self {
        Self { base, index: None, scale_log2: 0, displacement }
    }

    /// The scale is at most 8, and the index is not the stack pointer.
    #[inline]
    pub const fn indexed(base: Gpr, index: Gpr, scale_log2: u8, displacement: i32) -> Self {
        assert!(scale_log2 <= 3);
        Self { base, index: Some(index), scale_log2, displacement }
    }

    /// The address `bytes` further on.
    #[inline]
    pub const fn offset(self, bytes: i32) -> Self {
        Self { displacement: self.displacement + bytes, ..self }
    }
}

/// How many low bits of its operands an operation reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Width {
    W8,
    W16,
    W32,
    W64,
}

impl Width {
    #[inline]
    pub const fn bytes(self) -> usize {
        1 << self as usize
    }

    #[inline]
    pub const fn bits(self) -> u32 {
        8 << self as u32
    }

    #[inline]
    pub(crate) const fn sign_extend(self, value: i64) -> i64 {
        value << (64 - self.bits()) >> (64 - self.bits())
    }

    #[inline]
    pub(crate) const fn zero_extend(self, value: i64) -> u64 {
        value as u64 & (u64::MAX >> (64 - self.bits()))
    }
}

/// An integer input. An immediate is truncated to the operation's width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Register(Gpr),
    Immediate(i64),
    Memory(Address),
}

impl Operand {
    /// Whether writing `register` would change what this operand means.
    #[inline]
    pub fn uses(self, register: Gpr) -> bool {
        match self {
            Self::Register(own) => own == register,
            Self::Immediate(_) => false,
            Self::Memory(address) => address.base == register || address.index == Some(register),
        }
    }
}

impl From<Gpr> for Operand {
    #[inline]
    fn from(register: Gpr) -> Self {
        Self::Register(register)
    }
}

impl From<Address> for Operand {
    #[inline]
    fn from(address: Address) -> Self {
        Self::Memory(address)
    }
}

macro_rules! immediate_from {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Operand {
            #[inline]
            fn from(value: $integer) -> Self {
                Self::Immediate(value as i64)
            }
        }
    )*};
}
immediate_from!(i32, u32, i64, u64, usize);

/// An integer comparison. Less and greater are signed; below and above are unsigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Below,
    BelowOrEqual,
    Above,
    AboveOrEqual,
}

impl Condition {
    /// The condition that holds exactly when this one does not.
    #[inline]
    pub const fn negate(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::GreaterOrEqual,
            Self::LessOrEqual => Self::Greater,
            Self::Greater => Self::LessOrEqual,
            Self::GreaterOrEqual => Self::Less,
            Self::Below => Self::AboveOrEqual,
            Self::BelowOrEqual => Self::Above,
            Self::Above => Self::BelowOrEqual,
            Self::AboveOrEqual => Self::Below,
        }
    }

    /// The same order, of unsigned operands.
    #[inline]
    pub const fn unsigned(self) -> Self {
        match self {
            Self::Less => Self::Below,
            Self::LessOrEqual => Self::BelowOrEqual,
            Self::Greater => Self::Above,
            Self::GreaterOrEqual => Self::AboveOrEqual,
            other => other,
        }
    }

    /// The same question with the operands exchanged.
    #[inline]
    pub const fn swap(self) -> Self {
        match self {
            Self::Equal | Self::NotEqual => self,
            Self::Less => Self::Greater,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Greater => Self::Less,
            Self::GreaterOrEqual => Self::LessOrEqual,
            Self::Below => Self::Above,
            Self::BelowOrEqual => Self::AboveOrEqual,
            Self::Above => Self::Below,
            Self::AboveOrEqual => Self::BelowOrEqual,
        }
    }
}

/// A comparison of doubles. If either is NaN, only the conditions that say "unordered" hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatCondition {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Ordered,
    EqualOrUnordered,
    NotEqualOrUnordered,
    LessOrUnordered,
    LessOrEqualOrUnordered,
    GreaterOrUnordered,
    GreaterOrEqualOrUnordered,
    Unordered,
}

impl FloatCondition {
    /// The condition that holds exactly when this one does not.
    #[inline]
    pub const fn negate(self) -> Self {
        match self {
            Self::Equal => Self::NotEqualOrUnordered,
            Self::NotEqual => Self::EqualOrUnordered,
            Self::Less => Self::GreaterOrEqualOrUnordered,
            Self::LessOrEqual => Self::GreaterOrUnordered,
            Self::Greater => Self::LessOrEqualOrUnordered,
            Self::GreaterOrEqual => Self::LessOrUnordered,
            Self::Ordered => Self::Unordered,
            Self::EqualOrUnordered => Self::NotEqual,
            Self::NotEqualOrUnordered => Self::Equal,
            Self::LessOrUnordered => Self::GreaterOrEqual,
            Self::LessOrEqualOrUnordered => Self::Greater,
            Self::GreaterOrUnordered => Self::LessOrEqual,
            Self::GreaterOrEqualOrUnordered => Self::Less,
            Self::Unordered => Self::Ordered,
        }
    }
}

/// Which way a double goes to an integral value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RoundingMode {
    Floor,
    Ceil,
    Truncate,
}
