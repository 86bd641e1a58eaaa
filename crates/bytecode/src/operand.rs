//! Operand types and their encoding. Bytecode is a stream of 16-bit words.

/// A slot of the current frame.
///
/// A frame starts with a header that bytecode never names, then the callee, `this`, the formal
/// parameters, and the function's locals and temporaries. No register may be read before it is
/// written on every path, other than the callee, `this` and the parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Register(pub u16);

impl Register {
    /// The running function object. Never written.
    pub const CALLEE: Self = Self(3);
    /// The receiver. Written only by `ToThis` and in derived constructors.
    pub const THIS: Self = Self(4);
    /// The first formal parameter. Missing arguments are `undefined`.
    pub const FIRST_ARGUMENT: Self = Self(5);
    /// Registers are numbered below this.
    pub const LIMIT: usize = 0x8000;

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The register `count` places further on.
    #[inline]
    pub const fn plus(self, count: u16) -> Self {
        Self(self.0 + count)
    }
}

/// The register that an instruction writes, after it has read all of its inputs and only if it does not throw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Destination(pub Register);

/// An input: a register, or one of the first 32,768 constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Source(u16);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Register(Register),
    Constant(ConstantIndex),
}

impl Source {
    const CONSTANT: u16 = 0x8000;

    /// `None` if the constant is out of reach and needs a `LoadConstant`.
    pub fn constant(index: ConstantIndex) -> Option<Self> {
        (index.0 < u32::from(Self::CONSTANT)).then_some(Self(!(index.0 as u16)))
    }

    #[inline]
    pub fn place(self) -> Place {
        if self.0 & Self::CONSTANT == 0 {
            Place::Register(Register(self.0))
        } else {
            Place::Constant(ConstantIndex(u32::from(!self.0)))
        }
    }

    /// The register's index, or `-1 - index` for a constant.
    #[inline]
    pub fn signed_index(self) -> isize {
        self.0 as i16 as isize
    }
}

impl From<Register> for Source {
    #[inline]
    fn from(register: Register) -> Self {
        Self(register.0)
    }
}

/// Consecutive registers that an instruction reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sources {
    pub first: Register,
    pub count: u16,
}

impl Sources {
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = Register> {
        (self.first.0..self.first.0 + self.count).map(Register)
    }
}

/// Consecutive registers that an instruction writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Destinations(pub Sources);

/// Where a callee's frame begins inside the caller's.
///
/// The caller evaluates the arguments into `base + Register::FIRST_ARGUMENT` onwards; the call
/// instruction fills in the rest. The call destroys every register from `base` up, so nothing
/// live may lie there, though the instruction's own sources and destination may. The function's
/// register count covers the whole window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    pub base: Register,
    pub count: u16,
}

impl Window {
    #[inline]
    pub fn arguments(self) -> Sources {
        Sources { first: self.base.plus(Register::FIRST_ARGUMENT.0), count: self.count }
    }
}

/// An index into `FunctionCode::constants`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ConstantIndex(pub u32);

/// A position in a function's bytecode, in words from its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Offset(pub u32);

/// The first of the `WORDS` 8-byte words that an instruction owns in its function's feedback vector.
/// No two instructions share any.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Feedback<const WORDS: u32>(pub u32);

impl<const WORDS: u32> Feedback<WORDS> {
    /// Takes the next words of a vector that so far has `length` of them.
    pub fn allocate(length: &mut u32) -> Self {
        *length += WORDS;
        Self(*length - WORDS)
    }
}

pub type TypeFeedback = Feedback<1>;
pub type SiteFeedback = Feedback<1>;
pub type CallFeedback = Feedback<2>;
pub type PropertyFeedback = Feedback<4>;
pub type ElementFeedback = Feedback<6>;

/// An operand, as seen by code that treats all instructions alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Destination(Register),
    Destinations(Sources),
    Source(Source),
    Sources(Sources),
    Window(Window),
    Constant(ConstantIndex),
    Target(Offset),
    Feedback { first: u32, words: u32 },
    Immediate(u32),
    Runtime(crate::Runtime),
    TypeName(TypeName),
}

/// A result of `typeof`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeName {
    Undefined,
    Object,
    Boolean,
    Number,
    String,
    Symbol,
    BigInt,
    Function,
}

/// How an operand type is laid out in the stream.
pub trait Encoding: Copy {
    const WORDS: usize;
    fn read(words: &[u16]) -> Self;
    fn write(self, stream: &mut Vec<u16>);
    fn describe(self) -> Operand;
}

/// Implements `Encoding` for a type that converts to and from `$raw`.
macro_rules! encoding {
    ($type:ty as $raw:ty, |$bits:ident| $decode:expr, |$value:ident| $encode:expr, $describe:expr) => {
        impl Encoding for $type {
            const WORDS: usize = <$raw>::WORDS;
            #[inline(always)]
            fn read(words: &[u16]) -> Self {
                let $bits = <$raw>::read(words);
                $decode
            }
            #[inline]
            fn write(self, stream: &mut Vec<u16>) {
                let $value = self;
                <$raw>::write($encode, stream)
            }
            #[inline]
            fn describe(self) -> Operand {
                let $value = self;
                $describe
            }
        }
    };
}

impl Encoding for u16 {
    const WORDS: usize = 1;
    #[inline(always)]
    fn read(words: &[u16]) -> Self {
        words[0]
    }
    #[inline]
    fn write(self, stream: &mut Vec<u16>) {
        stream.push(self);
    }
    #[inline]
    fn describe(self) -> Operand {
        Operand::Immediate(self.into())
    }
}

impl Encoding for u32 {
    const WORDS: usize = 2;
    #[inline(always)]
    fn read(words: &[u16]) -> Self {
        u32::from(words[0]) | u32::from(words[1]) << 16
    }
    #[inline]
    fn write(self, stream: &mut Vec<u16>) {
        stream.extend([self as u16, (self >> 16) as u16]);
    }
    #[inline]
    fn describe(self) -> Operand {
        Operand::Immediate(self)
    }
}

impl<const N: u32> Encoding for Feedback<N> {
    const WORDS: usize = 2;
    #[inline(always)]
    fn read(words: &[u16]) -> Self {
        Self(u32::read(words))
    }
    #[inline]
    fn write(self, stream: &mut Vec<u16>) {
        self.0.write(stream);
    }
    #[inline]
    fn describe(self) -> Operand {
        Operand::Feedback { first: self.0, words: N }
    }
}

pub const TYPE_NAMES: [TypeName; 8] = {
    use TypeName::{BigInt, Boolean, Function, Number, Object, String, Symbol, Undefined};
    [Undefined, Object, Boolean, Number, String, Symbol, BigInt, Function]
};

#[inline(always)]
fn unpack(bits: u32) -> Sources {
    Sources { first: Register(bits as u16), count: (bits >> 16) as u16 }
}

fn pack(first: Register, count: u16) -> u32 {
    u32::from(first.0) | u32::from(count) << 16
}

encoding!(Destination as u16, |bits| Self(Register(bits)), |it| it.0.0, Operand::Destination(it.0));
encoding!(Source as u16, |bits| Self(bits), |it| it.0, Operand::Source(it));
encoding!(Sources as u32, |bits| unpack(bits), |it| pack(it.first, it.count), Operand::Sources(it));
encoding!(Destinations as Sources, |range| Self(range), |it| it.0, Operand::Destinations(it.0));
encoding!(
    Window as Sources,
    |range| Self { base: range.first, count: range.count },
    |it| Sources { first: it.base, count: it.count },
    Operand::Window(it)
);
encoding!(ConstantIndex as u32, |bits| Self(bits), |it| it.0, Operand::Constant(it));
encoding!(Offset as u32, |bits| Self(bits), |it| it.0, Operand::Target(it));
encoding!(TypeName as u16, |bits| TYPE_NAMES[usize::from(bits) % 8], |it| it as u16, Operand::TypeName(it));
encoding!(crate::Runtime as u16, |bits| Self::ALL[usize::from(bits)], |it| it as u16, Operand::Runtime(it));
