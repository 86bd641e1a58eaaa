//! Operations on doubles, in AVX's three-operand forms where the CPU has them.
//!
//! Scalar instructions merge into the upper half of a register. That half always comes from an
//! input or from zero, so that no operation waits for the old value of its destination.

use super::Assembler;
use super::control::Flags;
use super::encoder::{Alu, Escape, Opcode, Place, Prefix};
use super::registers::FLOAT_SCRATCH;
use crate::operand::Width::{W32, W64};
use crate::operand::{Address, Condition, FloatCondition, Fpr, Gpr, Label, RoundingMode, Width};

const fn double(byte: u8) -> Opcode {
    Opcode::new(Prefix::XF2, Escape::X0F, byte)
}

const fn single(byte: u8) -> Opcode {
    Opcode::new(Prefix::XF3, Escape::X0F, byte)
}

const fn packed(byte: u8) -> Opcode {
    Opcode::new(Prefix::X66, Escape::X0F, byte)
}

const LOAD: u8 = 0x10;
const STORE: u8 = 0x11;
const CHANGE_PRECISION: u8 = 0x5a;
const AND: Opcode = Opcode::escaped(0x54);
const OR: Opcode = Opcode::escaped(0x56);
const XOR: Opcode = Opcode::escaped(0x57);
const TRUNCATE: Opcode = double(0x2c);
const SIGN: u64 = 1 << 63;

impl Assembler {
    pub fn move_float(&mut self, dst: Fpr, source: Fpr) {
        if dst != source {
            self.vector(Opcode::escaped(0x28), dst.0, source.into());
        }
    }

    pub fn load_float(&mut self, dst: Fpr, address: Address) {
        self.vector(double(LOAD), dst.0, Place::Memory(address));
    }

    pub fn store_float(&mut self, address: Address, source: Fpr) {
        self.vector(double(STORE), source.0, Place::Memory(address));
    }

    /// Loads a single and widens it.
    pub fn load_float32(&mut self, dst: Fpr, address: Address) {
        self.vector(single(LOAD), dst.0, Place::Memory(address));
        self.unary(single(CHANGE_PRECISION), dst, dst);
    }

    /// Narrows to a single and stores it.
    pub fn store_float32(&mut self, address: Address, source: Fpr) {
        self.unary(double(CHANGE_PRECISION), FLOAT_SCRATCH, source);
        self.vector(single(STORE), FLOAT_SCRATCH.0, Place::Memory(address));
    }

    /// The nearest single, as a double.
    pub fn round_to_float32(&mut self, dst: Fpr, source: Fpr) {
        self.unary(double(CHANGE_PRECISION), dst, source);
        self.unary(single(CHANGE_PRECISION), dst, dst);
    }

    pub fn float_constant(&mut self, dst: Fpr, value: f64) {
        if value.to_bits() == 0 {
            self.merging(XOR, dst, dst, dst.into());
        } else {
            let constant = self.constant(value.to_bits());
            self.vector(double(LOAD), dst.0, constant);
        }
    }

    pub fn float_from_bits(&mut self, dst: Fpr, source: Gpr) {
        self.vector(packed(0x6e).at(W64), dst.0, source.into());
    }

    pub fn float_to_bits(&mut self, dst: Gpr, source: Fpr) {
        self.vector(packed(0x7e).at(W64), source.0, dst.into());
    }

    pub fn float_add(&mut self, dst: Fpr, a: Fpr, b: Fpr) {
        self.commutative(double(0x58), dst, a, b);
    }

    pub fn float_sub(&mut self, dst: Fpr, a: Fpr, b: Fpr) {
        self.noncommutative(double(0x5c), dst, a, b);
    }

    pub fn float_mul(&mut self, dst: Fpr, a: Fpr, b: Fpr) {
        self.commutative(double(0x59), dst, a, b);
    }

    pub fn float_div(&mut self, dst: Fpr, a: Fpr, b: Fpr) {
        self.noncommutative(double(0x5e), dst, a, b);
    }

    pub fn float_and_bits(&mut self, dst: Fpr, a: Fpr, b: Fpr) {
        self.commutative(AND, dst, a, b);
    }

    pub fn float_or_bits(&mut self, dst: Fpr, a: Fpr, b: Fpr) {
        self.commutative(OR, dst, a, b);
    }

    pub fn float_sqrt(&mut self, dst: Fpr, source: Fpr) {
        self.unary(double(0x51), dst, source);
    }

    pub fn float_abs(&mut self, dst: Fpr, source: Fpr) {
        let mask = self.constant(!SIGN);
        self.merging(AND, dst, source, mask);
    }

    /// Flips the sign bit, of a NaN too.
    pub fn float_neg(&mut self, dst: Fpr, source: Fpr) {
        let mask = self.constant(SIGN);
        self.merging(XOR, dst, source, mask);
    }

    /// Whether [`float_round`](Self::float_round) may be used.
    #[inline]
    pub fn has_float_round(&self) -> bool {
        self.extensions.sse41
    }

    pub fn float_round(&mut self, mode: RoundingMode, dst: Fpr, source: Fpr) {
        const NO_INEXACT_EXCEPTION: u8 = 8;
        assert!(self.has_float_round());
        self.unary(Opcode::new(Prefix::X66, Escape::X0F3A, 0x0b), dst, source);
        let mode = match mode {
            RoundingMode::Floor => 1,
            RoundingMode::Ceil => 2,
            RoundingMode::Truncate => 3,
        };
        self.code.byte(mode | NO_INEXACT_EXCEPTION);
    }

    pub fn int32_to_float(&mut self, dst: Fpr, source: Gpr) {
        self.integer_to_float(W32, dst, source);
    }

    pub fn int64_to_float(&mut self, dst: Fpr, source: Gpr) {
        self.integer_to_float(W64, dst, source);
    }

    /// Rounds toward zero. For NaN or a value out of range, the result is some 32-bit integer.
    pub fn truncate_to_int32(&mut self, dst: Gpr, source: Fpr) {
        self.vector(TRUNCATE, dst.0, source.into());
    }

    /// Rounds toward zero, or branches with `dst` unspecified unless the magnitude is below 2^63.
    pub fn truncate_to_int64_or_branch(&mut self, dst: Gpr, source: Fpr, out_of_range: Label) {
        self.vector(TRUNCATE.at(W64), dst.0, source.into());
        // Failure gives `i64::MIN`, the only value from which subtracting one overflows.
        self.alu(Alu::Compare, W64, dst.into(), 1.into());
        self.jump_if(Flags::OVERFLOW, out_of_range);
    }

    pub fn branch_float(&mut self, condition: FloatCondition, a: Fpr, b: Fpr, target: Label) {
        let flags = self.compare_floats(condition, a, b);
        match condition {
            FloatCondition::Equal => self.jump_if_unless(flags, Flags::PARITY, target),
            FloatCondition::NotEqualOrUnordered => {
                self.jump_if(flags, target);
                self.jump_if(Flags::PARITY, target);
            }
            _ => self.jump_if(flags, target),
        }
    }

    /// An unordered result reads as both below and equal, and sets parity. The returned flags
    /// decide every condition but `Equal` and its negation, which must look at parity too.
    fn compare_floats(&mut self, condition: FloatCondition, a: Fpr, b: Fpr) -> Flags {
        let (flags, a, b) = match condition {
            FloatCondition::Equal | FloatCondition::EqualOrUnordered => (Flags::ZERO, a, b),
            FloatCondition::NotEqual | FloatCondition::NotEqualOrUnordered => (Flags::ZERO.negate(), a, b),
            FloatCondition::Greater => (Flags::of(Condition::Above), a, b),
            FloatCondition::GreaterOrEqual => (Flags::of(Condition::AboveOrEqual), a, b),
            FloatCondition::Less => (Flags::of(Condition::Above), b, a),
            FloatCondition::LessOrEqual => (Flags::of(Condition::AboveOrEqual), b, a),
            FloatCondition::LessOrUnordered => (Flags::of(Condition::Below), a, b),
            FloatCondition::LessOrEqualOrUnordered => (Flags::of(Condition::BelowOrEqual), a, b),
            FloatCondition::GreaterOrUnordered => (Flags::of(Condition::Below), b, a),
            FloatCondition::GreaterOrEqualOrUnordered => (Flags::of(Condition::BelowOrEqual), b, a),
            FloatCondition::Ordered => (Flags::PARITY.negate(), a, b),
            FloatCondition::Unordered => (Flags::PARITY, a, b),
        };
        self.vector(packed(0x2e), a.0, b.into());
        flags
    }

    fn integer_to_float(&mut self, width: Width, dst: Fpr, source: Gpr) {
        self.float_constant(dst, 0.0);
        self.merging(double(0x2a).at(width), dst, dst, source.into());
    }

    fn constant(&mut self, bits: u64) -> Place {
        Place::Label(*self.constants.entry(bits).or_insert_with(|| self.code.label()))
    }

    fn unary(&mut self, opcode: Opcode, dst: Fpr, source: Fpr) {
        self.merging(opcode, dst, source, source.into());
    }

    fn commutative(&mut self, opcode: Opcode, dst: Fpr, a: Fpr, b: Fpr) {
        let (a, b) = if dst == b { (b, a) } else { (a, b) };
        self.merging(opcode, dst, a, b.into());
    }

    fn noncommutative(&mut self, opcode: Opcode, dst: Fpr, a: Fpr, mut b: Fpr) {
        if dst == b && dst != a && !self.extensions.avx {
            self.move_float(FLOAT_SCRATCH, b);
            b = FLOAT_SCRATCH;
        }
        self.merging(opcode, dst, a, b.into());
    }

    /// `dst = a operation b`. Without AVX, `b` must survive copying `a` to `dst`.
    fn merging(&mut self, opcode: Opcode, dst: Fpr, a: Fpr, b: Place) {
        if self.extensions.avx {
            self.code.vex(opcode, dst.0, a.0, b);
        } else {
            self.move_float(dst, a);
            self.code.instruction(opcode, dst.0, b);
        }
    }

    /// An instruction that has two operands with or without AVX.
    fn vector(&mut self, opcode: Opcode, register: u8, place: Place) {
        if self.extensions.avx {
            self.code.vex(opcode, register, 0, place);
        } else {
            self.code.instruction(opcode, register, place);
        }
    }
}
