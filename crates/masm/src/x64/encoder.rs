//! Instruction encoding and labels. Each prefix, index byte and displacement is as short as it can be.
//!
//! `dynasm!` cannot do that for registers chosen at run time: it reserves room for the worst
//! register, which makes `mov eax, [rbx]` five bytes instead of two.

use super::registers::STACK_POINTER;
use crate::operand::{Address, Fpr, Gpr, Label, Width};

const UNBOUND: u32 = u32::MAX;

/// An instruction's register-or-memory operand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Register(u8),
    Memory(Address),
    /// Memory at a label. No immediate may follow, since the distance counts from the instruction's end.
    Label(Label),
}

impl Place {
    /// The fourth bits of the index and base registers, as REX holds them.
    #[inline]
    fn extension(self) -> u8 {
        match self {
            Self::Register(register) => register >> 3,
            Self::Memory(address) => address.index.map_or(0, |index| index.0 >> 3 << 1) | address.base.0 >> 3,
            Self::Label(_) => 0,
        }
    }

    /// Without REX, byte registers 4 to 7 mean `ah` to `bh`.
    #[inline]
    fn needs_rex_as_byte(self) -> bool {
        matches!(self, Self::Register(4..))
    }
}

impl From<Gpr> for Place {
    #[inline]
    fn from(register: Gpr) -> Self {
        Self::Register(register.0)
    }
}

impl From<Fpr> for Place {
    #[inline]
    fn from(register: Fpr) -> Self {
        Self::Register(register.0)
    }
}

/// The operations that share one encoding scheme, by their number in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Alu {
    Add = 0,
    Or = 1,
    And = 4,
    Sub = 5,
    Xor = 6,
    Compare = 7,
}

/// A mandatory prefix, by its number in VEX.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prefix {
    None,
    X66,
    XF3,
    XF2,
}

/// The escape bytes before an opcode, by their number in VEX.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Escape {
    None,
    X0F,
    X0F38,
    X0F3A,
}

#[derive(Clone, Copy)]
pub struct Opcode {
    prefix: Prefix,
    escape: Escape,
    byte: u8,
    wide: bool,
}

impl Opcode {
    pub const fn new(prefix: Prefix, escape: Escape, byte: u8) -> Self {
        Self { prefix, escape, byte, wide: false }
    }

    pub const fn plain(byte: u8) -> Self {
        Self::new(Prefix::None, Escape::None, byte)
    }

    pub const fn escaped(byte: u8) -> Self {
        Self::new(Prefix::None, Escape::X0F, byte)
    }

    /// The form for `width`. A byte form is the opcode before that of the other widths.
    #[inline]
    pub const fn at(self, width: Width) -> Self {
        match width {
            Width::W8 => Self { byte: self.byte - 1, ..self },
            Width::W16 => Self { prefix: Prefix::X66, ..self },
            Width::W32 => self,
            Width::W64 => Self { wide: true, ..self },
        }
    }
}

pub struct Encoder {
    bytes: Vec<u8>,
    labels: Vec<u32>,
    /// The ends of the 32-bit distances that `finish` fills in.
    references: Vec<(u32, Label)>,
}

impl Encoder {
    pub fn new() -> Self {
        Self { bytes: Vec::with_capacity(1024), labels: Vec::with_capacity(32), references: Vec::with_capacity(32) }
    }

    #[inline]
    pub fn offset(&self) -> usize {
        self.bytes.len()
    }

    #[inline]
    pub fn label(&mut self) -> Label {
        self.labels.push(UNBOUND);
        Label(self.labels.len() as u32 - 1)
    }

    #[inline]
    pub fn bind(&mut self, label: Label) {
        assert!(self.label_offset(label).is_none(), "the label is already bound");
        self.labels[label.0 as usize] = self.offset() as u32;
    }

    #[inline]
    pub fn label_offset(&self, label: Label) -> Option<usize> {
        let offset = self.labels[label.0 as usize];
        (offset != UNBOUND).then_some(offset as usize)
    }

    pub fn finish(mut self) -> Vec<u8> {
        assert!(i32::try_from(self.offset()).is_ok(), "the code is too long for 32-bit jumps");
        for &(end, label) in &self.references {
            let target = self.label_offset(label).expect("a label was used and never bound") as u32;
            self.bytes[end as usize - 4..end as usize].copy_from_slice(&target.wrapping_sub(end).to_le_bytes());
        }
        self.bytes
    }

    /// Appends the low `count` bytes of `bits`, with one store whatever the count.
    #[inline]
    pub fn put(&mut self, bits: u64, count: usize) {
        let end = self.bytes.len() + count;
        self.bytes.extend_from_slice(&bits.to_le_bytes());
        self.bytes.truncate(end);
    }

    #[inline]
    pub fn byte(&mut self, byte: u8) {
        self.bytes.push(byte);
    }

    /// An immediate for an operation of `width`; 64-bit operations sign-extend 32 bits.
    #[inline]
    pub fn immediate(&mut self, width: Width, value: i64) {
        self.put(value as u64, width.bytes().min(4));
    }

    /// The 32-bit distance from the end of these four bytes to `label`.
    #[inline]
    pub fn distance_to(&mut self, label: Label) {
        self.put(0, 4);
        self.references.push((self.offset() as u32, label));
    }

    pub fn align(&mut self, alignment: usize) {
        const NOPS: [u64; 8] = [0x90, 0x9066, 0x1f0f, 0x40_1f0f, 0x44_1f0f, 0x441f_0f66, 0x80_1f0f, 0x84_1f0f];
        while !self.offset().is_multiple_of(alignment) {
            let count = (alignment - self.offset() % alignment).min(NOPS.len());
            self.put(NOPS[count - 1], count);
        }
    }

    /// An instruction whose opcode byte includes its register.
    #[inline]
    pub fn with_register(&mut self, opcode: u8, wide: bool, register: Gpr) {
        self.rex(wide, register.0 >> 3, false);
        self.byte(opcode | register.0 & 7);
    }

    /// An instruction with no byte register. `field` is a register, or more bits of the opcode.
    #[inline]
    pub fn instruction(&mut self, opcode: Opcode, field: u8, place: impl Into<Place>) {
        self.legacy(opcode, field, place.into(), false);
    }

    /// An instruction that reads or writes `place` at `width`, whatever the size of `field`.
    #[inline]
    pub fn on_place(&mut self, opcode: Opcode, field: u8, width: Width, place: Place) {
        self.legacy(opcode, field, place, width == Width::W8 && place.needs_rex_as_byte());
    }

    /// The form of an instruction in which both operands have `width`.
    #[inline]
    pub fn on_both(&mut self, opcode: u8, width: Width, register: Gpr, place: Place) {
        let rex = width == Width::W8 && (Place::from(register).needs_rex_as_byte() || place.needs_rex_as_byte());
        self.legacy(Opcode::plain(opcode).at(width), register.0, place, rex);
    }

    /// A VEX instruction. `second` is zero where the instruction has no such operand.
    pub fn vex(&mut self, opcode: Opcode, field: u8, second: u8, place: Place) {
        let inverted = !(field >> 3 << 2 | place.extension()) << 5;
        let last = (!second & 15) << 3 | opcode.prefix as u8;
        if opcode.escape == Escape::X0F && !opcode.wide && place.extension() == 0 {
            self.bytes.extend_from_slice(&[0xc5, inverted & 0x80 | last, opcode.byte]);
        } else {
            let wide = u8::from(opcode.wide) << 7;
            self.bytes.extend_from_slice(&[0xc4, inverted | opcode.escape as u8, wide | last, opcode.byte]);
        }
        self.operands(field, place);
    }

    fn legacy(&mut self, opcode: Opcode, field: u8, place: Place, force_rex: bool) {
        if opcode.prefix != Prefix::None {
            self.byte([0, 0x66, 0xf3, 0xf2][opcode.prefix as usize]);
        }
        self.rex(opcode.wide, field >> 3 << 2 | place.extension(), force_rex);
        let (escape, length) = [(0, 0), (0x0f, 1), (0x380f, 2), (0x3a0f, 2)][opcode.escape as usize];
        self.put(escape | u64::from(opcode.byte) << (8 * length), length + 1);
        self.operands(field, place);
    }

    #[inline]
    fn rex(&mut self, wide: bool, extension: u8, force: bool) {
        let bits = u8::from(wide) << 3 | extension;
        self.put(u64::from(0x40 | bits), usize::from(bits != 0 || force));
    }

    /// ModRM, and the index byte and displacement that `place` needs.
    #[inline]
    fn operands(&mut self, field: u8, place: Place) {
        const INDEXED: u8 = 4;
        const RELATIVE: u8 = 5;
        let field = (field & 7) << 3;
        match place {
            Place::Register(register) => self.byte(0xc0 | field | register & 7),
            Place::Label(label) => {
                self.byte(field | RELATIVE);
                self.distance_to(label);
            }
            Place::Memory(Address { base, index, scale_log2, displacement }) => {
                assert!(index != Some(STACK_POINTER), "the stack pointer cannot be an index");
                let base = base.0 & 7;
                let (mode, length) = match displacement {
                    0 if base != RELATIVE => (0, 0),
                    -128..=127 => (0x40, 1),
                    _ => (0x80, 4),
                };
                let displacement = u64::from(displacement as u32);
                if index.is_some() || base == INDEXED {
                    let sib = scale_log2 << 6 | (index.unwrap_or(STACK_POINTER).0 & 7) << 3 | base;
                    self.put(u64::from(mode | field | INDEXED) | u64::from(sib) << 8 | displacement << 16, 2 + length);
                } else {
                    self.put(u64::from(mode | field | base) | displacement << 8, 1 + length);
                }
            }
        }
    }
}
