//! Moves and integer arithmetic. Arithmetic into a register is 32 or 64 bits wide.

use super::Assembler;
use super::encoder::{Alu, Escape, Opcode, Place, Prefix};
use super::registers::{RAX, RCX, RDX, SCRATCH, STACK_POINTER};
use crate::operand::Operand::{Immediate, Memory, Register};
use crate::operand::Width::{W8, W16, W32, W64};
use crate::operand::{Address, Gpr, Operand, Width};

const LEA: Opcode = Opcode::plain(0x8d);
/// `neg`, `div` and `idiv`, told apart by the register field.
const UNARY: Opcode = Opcode::plain(0xf7);

/// By their numbers in the register field.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shift {
    Left = 4,
    Right = 5,
    RightSigned = 7,
}

/// Moves.
impl Assembler {
    /// Copies `width` bits of `source` and clears the rest of `dst`.
    #[inline]
    pub fn mov(&mut self, width: Width, dst: Gpr, source: impl Into<Operand>) {
        match source.into() {
            Immediate(value) if width.zero_extend(value) == 0 => self.code.on_both(0x33, W32, dst, dst.into()),
            source => self.mov_keeping_flags(width, dst, source),
        }
    }

    /// Loads `width` bits and clears the rest of `dst`.
    #[inline]
    pub fn load(&mut self, width: Width, dst: Gpr, address: Address) {
        self.mov_place(width, dst, Place::Memory(address));
    }

    /// Loads 8 or 16 bits as a 32-bit result, whose upper half is clear.
    pub fn load_signed32(&mut self, width: Width, dst: Gpr, address: Address) {
        self.extend_sign(width, W32, dst, Place::Memory(address));
    }

    #[inline]
    pub fn store(&mut self, width: Width, address: Address, source: impl Into<Operand>) {
        let place = Place::Memory(address);
        match self.encodable(width, source.into()) {
            Immediate(value) => {
                self.code.instruction(Opcode::plain(0xc7).at(width), 0, place);
                self.code.immediate(width, value);
            }
            source => {
                let source = self.in_register(width, source);
                self.code.on_both(0x89, width, source, place);
            }
        }
    }

    pub fn lea(&mut self, dst: Gpr, address: Address) {
        self.code.instruction(LEA.at(W64), dst.0, Place::Memory(address));
    }

    pub fn swap(&mut self, a: Gpr, b: Gpr) {
        if a != b {
            self.code.on_both(0x87, W64, a, b.into());
        }
    }

    pub fn push(&mut self, source: impl Into<Operand>) {
        match self.encodable(W64, source.into()) {
            Register(register) => self.code.with_register(0x50, false, register),
            Memory(address) => self.code.instruction(Opcode::plain(0xff), 6, Place::Memory(address)),
            Immediate(value @ -128..=127) => self.code.put(0x6a | (value as u64) << 8, 2),
            Immediate(value) => self.code.put(0x68 | (value as u64) << 8, 5),
        }
    }

    pub fn pop(&mut self, dst: Gpr) {
        self.code.with_register(0x58, false, dst);
    }

    /// Pops two words. `dst` gets the one that was pushed first.
    pub fn pop_pair(&mut self, dst: Option<Gpr>) {
        self.pop(SCRATCH);
        self.pop(dst.unwrap_or(SCRATCH));
    }

    #[inline]
    pub(super) fn mov_keeping_flags(&mut self, width: Width, dst: Gpr, source: Operand) {
        match source {
            Register(source) if source == dst && width == W64 => {}
            Register(source) => self.mov_place(width, dst, source.into()),
            Memory(address) => self.load(width, dst, address),
            Immediate(value) => self.mov_immediate(dst, width.zero_extend(value)),
        }
    }

    fn mov_immediate(&mut self, dst: Gpr, bits: u64) {
        let wide = u32::try_from(bits).is_err();
        if wide && i32::try_from(bits as i64).is_ok() {
            self.code.instruction(Opcode::plain(0xc7).at(W64), 0, dst);
            self.code.put(bits, 4);
        } else {
            self.code.with_register(0xb8, wide, dst);
            self.code.put(bits, if wide { 8 } else { 4 });
        }
    }

    #[inline]
    fn mov_place(&mut self, width: Width, dst: Gpr, source: Place) {
        let opcode = match width {
            W8 => Opcode::escaped(0xb6),
            W16 => Opcode::escaped(0xb7),
            W32 | W64 => Opcode::plain(0x8b).at(width),
        };
        self.code.on_place(opcode, dst.0, width, source);
    }

    fn extend_sign(&mut self, from: Width, to: Width, dst: Gpr, source: Place) {
        let opcode = match from {
            _ if from >= to => return self.mov_place(to, dst, source),
            W8 => Opcode::escaped(0xbe),
            W16 => Opcode::escaped(0xbf),
            W32 | W64 => Opcode::plain(0x63),
        };
        self.code.on_place(opcode.at(to), dst.0, from, source);
    }

    /// Truncates an immediate, and moves it to the scratch if no instruction can hold it.
    #[inline]
    pub(super) fn encodable(&mut self, width: Width, operand: Operand) -> Operand {
        match operand {
            Immediate(value) if width != W64 => Immediate(width.sign_extend(value)),
            Immediate(value) if i32::try_from(value).is_err() => Register(self.in_register(W64, operand)),
            _ => operand,
        }
    }

    /// The operand's own register, or else the scratch. Keeps the flags.
    #[inline]
    pub(super) fn in_register(&mut self, width: Width, operand: Operand) -> Gpr {
        if let Register(register) = operand {
            return register;
        }
        self.mov_keeping_flags(width, SCRATCH, operand);
        SCRATCH
    }

    /// The operand's own register or memory, or else the scratch. Keeps the flags.
    #[inline]
    pub(super) fn in_place(&mut self, width: Width, operand: Operand) -> Place {
        match operand {
            Memory(address) => Place::Memory(address),
            _ => self.in_register(width, operand).into(),
        }
    }

    /// Readies `dst` for a two-operand instruction, which will clear its upper half if need be.
    #[inline]
    pub(super) fn copy(&mut self, width: Width, dst: Gpr, source: Gpr) {
        assert!(width >= W32, "arithmetic is 32 or 64 bits wide");
        if dst != source {
            self.mov_place(width, dst, source.into());
        }
    }
}

/// Arithmetic, which wraps. A shift's count is taken modulo the width.
impl Assembler {
    pub fn add(&mut self, width: Width, dst: Gpr, a: Gpr, b: impl Into<Operand>) {
        let b = self.encodable(width, b.into());
        let sum = match b {
            _ if dst == a || width < W32 => None,
            Immediate(value) => Some(Address::new(a, value as i32)),
            Register(b) if b != dst && b != STACK_POINTER => Some(Address::indexed(a, b, 0, 0)),
            _ => None,
        };
        match sum {
            Some(sum) => self.code.instruction(LEA.at(width), dst.0, Place::Memory(sum)),
            None => self.binary(Alu::Add, width, dst, a, b),
        }
    }

    pub fn sub(&mut self, width: Width, dst: Gpr, a: Gpr, b: impl Into<Operand>) {
        match b.into() {
            Immediate(value) if dst != a => self.add(width, dst, a, value.wrapping_neg()),
            b => self.binary(Alu::Sub, width, dst, a, b),
        }
    }

    pub fn mul(&mut self, width: Width, dst: Gpr, a: Gpr, b: impl Into<Operand>) {
        assert!(width >= W32, "arithmetic is 32 or 64 bits wide");
        match self.encodable(width, b.into()) {
            Immediate(value) => self.with_immediate(0x69, width, dst.0, a.into(), value),
            b => {
                let b = self.two_operand(width, dst, a, b, true);
                let b = self.in_place(width, b);
                self.code.instruction(Opcode::escaped(0xaf).at(width), dst.0, b);
            }
        }
    }

    pub fn and(&mut self, width: Width, dst: Gpr, a: Gpr, b: impl Into<Operand>) {
        match b.into() {
            Immediate(0xff) => self.mov(W8, dst, a),
            Immediate(0xffff) => self.mov(W16, dst, a),
            Immediate(0xffff_ffff) => self.mov(W32, dst, a),
            mask @ Immediate(0..0xffff_ffff) => self.binary(Alu::And, W32, dst, a, mask),
            b => self.binary(Alu::And, width, dst, a, b),
        }
    }

    pub fn or(&mut self, width: Width, dst: Gpr, a: Gpr, b: impl Into<Operand>) {
        self.binary(Alu::Or, width, dst, a, b.into());
    }

    pub fn xor(&mut self, width: Width, dst: Gpr, a: Gpr, b: impl Into<Operand>) {
        self.binary(Alu::Xor, width, dst, a, b.into());
    }

    pub fn neg(&mut self, width: Width, dst: Gpr, source: Gpr) {
        self.copy(width, dst, source);
        self.code.instruction(UNARY.at(width), 3, dst);
    }

    pub fn shl(&mut self, width: Width, dst: Gpr, a: Gpr, count: impl Into<Operand>) {
        self.shift(Shift::Left, width, dst, a, count.into());
    }

    pub fn shr(&mut self, width: Width, dst: Gpr, a: Gpr, count: impl Into<Operand>) {
        self.shift(Shift::Right, width, dst, a, count.into());
    }

    pub fn sar(&mut self, width: Width, dst: Gpr, a: Gpr, count: impl Into<Operand>) {
        self.shift(Shift::RightSigned, width, dst, a, count.into());
    }

    /// Gives the width for zero.
    pub fn count_leading_zeros(&mut self, width: Width, dst: Gpr, source: Gpr) {
        assert!(width >= W32, "arithmetic is 32 or 64 bits wide");
        if self.extensions.lzcnt {
            return self.code.instruction(Opcode::new(Prefix::XF3, Escape::X0F, 0xbd).at(width), dst.0, source);
        }
        // `bsr` finds the highest set bit, and `cmovnz` takes it if there is one.
        self.code.instruction(Opcode::escaped(0xbd).at(width), SCRATCH.0, source);
        self.mov_keeping_flags(W32, dst, (2 * width.bits() - 1).into());
        self.code.instruction(Opcode::escaped(0x45), dst.0, SCRATCH);
        self.xor(W32, dst, dst, width.bits() - 1);
    }

    pub fn swap_bytes32(&mut self, dst: Gpr, source: Gpr) {
        self.mov(W32, dst, source);
        if dst.0 >= 8 {
            self.code.byte(0x41);
        }
        self.code.byte(0x0f);
        self.code.byte(0xc8 | dst.0 & 7);
    }

    /// Truncating division. The caller excludes a zero divisor, and the least integer over -1.
    pub fn div_rem(
        &mut self,
        width: Width,
        signed: bool,
        [quotient, remainder]: [Option<Gpr>; 2],
        a: Gpr,
        b: impl Into<Operand>,
    ) {
        assert!(quotient != remainder, "division needs a result, and a register for each");
        let saved = [RAX, RDX].into_iter().filter(|&fixed| quotient != Some(fixed) && remainder != Some(fixed));
        self.mov(width, SCRATCH, b);
        saved.clone().for_each(|register| self.push(register));
        self.copy(width, RAX, a);
        if signed {
            self.code.put(if width == W64 { 0x9948 } else { 0x99 }, 1 + usize::from(width == W64));
        } else {
            self.mov(W32, RDX, 0);
        }
        self.code.instruction(UNARY.at(width), 6 + u8::from(signed), SCRATCH);
        let moves = match (quotient, remainder) {
            (Some(RDX), Some(RAX)) => return self.swap(RAX, RDX),
            (Some(RDX), _) => [(remainder, RDX), (quotient, RAX)],
            _ => [(quotient, RAX), (remainder, RDX)],
        };
        for (dst, source) in moves {
            self.copy(width, dst.unwrap_or(source), source);
        }
        saved.rev().for_each(|register| self.pop(register));
    }

    pub fn add_to_memory(&mut self, width: Width, address: Address, source: impl Into<Operand>) {
        self.alu(Alu::Add, width, Place::Memory(address), source.into());
    }

    pub fn or_to_memory(&mut self, width: Width, address: Address, source: impl Into<Operand>) {
        self.alu(Alu::Or, width, Place::Memory(address), source.into());
    }

    /// `dst = a operation b`, leaving the operation's own flags.
    pub(super) fn binary(&mut self, operation: Alu, width: Width, dst: Gpr, a: Gpr, b: Operand) {
        let b = self.two_operand(width, dst, a, b, operation != Alu::Sub);
        self.alu(operation, width, dst.into(), b);
    }

    /// Moves one input to `dst`, and returns where the other now is.
    #[inline]
    fn two_operand(&mut self, width: Width, dst: Gpr, a: Gpr, mut b: Operand, commutative: bool) -> Operand {
        if dst != a && b.uses(dst) {
            if commutative {
                match b {
                    Memory(address) => self.load(width, dst, address),
                    _ => self.copy(width, dst, dst),
                }
                return Register(a);
            }
            self.mov(width, SCRATCH, b);
            b = Register(SCRATCH);
        }
        self.copy(width, dst, a);
        b
    }

    /// The two-operand instruction, on `a` in place.
    pub(super) fn alu(&mut self, operation: Alu, width: Width, a: Place, b: Operand) {
        let number = operation as u8;
        match (a, self.encodable(width, b)) {
            (_, Immediate(value)) => self.with_immediate(0x81, width, number, a, value),
            (Place::Register(a), Memory(b)) => self.code.on_both(number << 3 | 3, width, Gpr(a), Place::Memory(b)),
            (_, b) => {
                let b = self.in_register(width, b);
                self.code.on_both(number << 3 | 1, width, b, a);
            }
        }
    }

    /// An instruction that has a form with a one-byte immediate two opcodes further on.
    #[inline]
    fn with_immediate(&mut self, opcode: u8, width: Width, field: u8, place: Place, value: i64) {
        let short = width != W8 && i8::try_from(value).is_ok();
        self.code.on_place(Opcode::plain(opcode + 2 * u8::from(short)).at(width), field, width, place);
        self.code.immediate(if short { W8 } else { width }, value);
    }

    fn shift(&mut self, shift: Shift, width: Width, dst: Gpr, a: Gpr, count: Operand) {
        assert!(width >= W32, "arithmetic is 32 or 64 bits wide");
        if let Immediate(count) = count {
            let count = (count as u32 % width.bits()) as u8;
            if count == 0 {
                return self.mov(width, dst, a);
            }
            self.copy(width, dst, a);
            self.code.instruction(Opcode::plain(0xc1).at(width), shift as u8, dst);
            return self.code.byte(count);
        }
        if self.extensions.bmi2 {
            let prefix = match shift {
                Shift::Left => Prefix::X66,
                Shift::Right => Prefix::XF2,
                Shift::RightSigned => Prefix::XF3,
            };
            let count = self.in_register(W8, count);
            return self.code.vex(Opcode::new(prefix, Escape::X0F38, 0xf7).at(width), dst.0, count.0, a.into());
        }
        // The count must be in rcx, so the scratch stands in for rcx meanwhile.
        let renamed = |register| if register == RCX { SCRATCH } else { register };
        self.mov(W8, SCRATCH, count);
        self.swap(RCX, SCRATCH);
        self.mov(width, renamed(dst), renamed(a));
        self.code.instruction(Opcode::plain(0xd3).at(width), shift as u8, renamed(dst));
        self.mov(W64, RCX, SCRATCH);
    }
}
