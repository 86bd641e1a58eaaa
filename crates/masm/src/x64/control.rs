//! Comparisons, branches and calls. Flags live only inside one operation.

use super::encoder::{Alu, Opcode, Place};
use super::registers::{SCRATCH, STACK_POINTER};
use super::{Assembler, Undo};
use crate::operand::Operand::{Immediate, Memory, Register};
use crate::operand::Width::{W8, W32, W64};
use crate::operand::{Address, Condition, Gpr, Label, Operand, Width};

const JUMP: u8 = 0xe9;
const NOP: u8 = 0x90;

/// A condition on the flags, by its number in `jcc`, `setcc` and `cmovcc`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Flags(u8);

impl Flags {
    pub const OVERFLOW: Self = Self(0);
    pub const NEGATIVE: Self = Self(8);
    pub const PARITY: Self = Self(10);
    pub const ZERO: Self = Self::of(Condition::Equal);

    #[inline]
    pub const fn of(condition: Condition) -> Self {
        Self(match condition {
            Condition::Below => 2,
            Condition::AboveOrEqual => 3,
            Condition::Equal => 4,
            Condition::NotEqual => 5,
            Condition::BelowOrEqual => 6,
            Condition::Above => 7,
            Condition::Less => 12,
            Condition::GreaterOrEqual => 13,
            Condition::LessOrEqual => 14,
            Condition::Greater => 15,
        })
    }

    #[inline]
    pub const fn negate(self) -> Self {
        Self(self.0 ^ 1)
    }

    const fn long_jump(self) -> [u8; 2] {
        [0x0f, 0x80 | self.0]
    }
}

/// Makes the patchable branch at the start of `code` unconditional. Its end and target stay the same.
pub(crate) fn force_branch(code: &mut [u8]) {
    let opcode = &mut code[..2];
    assert!(opcode == Flags::ZERO.long_jump() || opcode == [NOP, JUMP], "not a patchable branch");
    opcode.copy_from_slice(&[NOP, JUMP]);
}

/// Comparisons.
impl Assembler {
    #[inline]
    pub fn branch(
        &mut self,
        width: Width,
        condition: Condition,
        a: impl Into<Operand>,
        b: impl Into<Operand>,
        target: Label,
    ) {
        let flags = self.compare(width, condition, a.into(), b.into());
        self.jump_if(flags, target);
    }

    /// Branches if `(a & mask == 0) == zero`.
    #[inline]
    pub fn branch_test(
        &mut self,
        width: Width,
        zero: bool,
        a: impl Into<Operand>,
        mask: impl Into<Operand>,
        target: Label,
    ) {
        let flags = self.test(width, zero, a.into(), mask.into());
        self.jump_if(flags, target);
    }

    /// Sets all of `dst` to 1 if the condition holds, or else to 0.
    pub fn set(&mut self, width: Width, condition: Condition, dst: Gpr, a: impl Into<Operand>, b: impl Into<Operand>) {
        let (a, b) = (a.into(), b.into());
        self.set_from(dst, a.uses(dst) || b.uses(dst), |this| this.compare(width, condition, a, b));
    }

    /// Compares at `width`, then moves all 64 bits of one choice. Both choices are read.
    #[expect(clippy::too_many_arguments, reason = "a comparison and a three-operand move")]
    pub fn select(
        &mut self,
        width: Width,
        condition: Condition,
        a: impl Into<Operand>,
        b: impl Into<Operand>,
        dst: Gpr,
        if_true: impl Into<Operand>,
        if_false: impl Into<Operand>,
    ) {
        let flags = self.compare(width, condition, a.into(), b.into());
        let (flags, chosen, otherwise) = match (if_true.into(), if_false.into()) {
            (kept, other) if kept == Register(dst) => (flags.negate(), other, kept),
            (if_true, if_false) => (flags, if_true, if_false),
        };
        let chosen = if chosen.uses(dst) { self.in_register(W64, chosen).into() } else { self.in_place(W64, chosen) };
        self.mov_keeping_flags(W64, dst, otherwise);
        self.code.instruction(Opcode::escaped(0x40 | flags.0).at(W64), dst.0, chosen);
    }

    /// Adds to memory, and branches if the sum is negative.
    pub fn add_memory_branch_negative(&mut self, width: Width, address: Address, amount: i32, target: Label) {
        self.add_to_memory(width, address, amount);
        self.jump_if(Flags::NEGATIVE, target);
    }

    /// Branches if all 64 bits are zero. Returns the offset by which
    /// [`force_branches`](crate::ExecutableMemory::force_branches) makes it branch always.
    pub fn patchable_branch_if_zero(&mut self, register: Gpr, target: Label) -> usize {
        self.test(W64, true, register.into(), register.into());
        let offset = self.offset();
        self.long_jump_if(Flags::ZERO, target);
        offset
    }

    fn compare(&mut self, width: Width, condition: Condition, a: Operand, b: Operand) -> Flags {
        match (a, b) {
            (Immediate(a), Immediate(b)) => {
                let order = width.sign_extend(a).cmp(&width.sign_extend(b)) as i64;
                let unsigned_order = width.zero_extend(a).cmp(&width.zero_extend(b)) as i64;
                // Two wide constants would need two scratches; compare small ones in the same relation.
                let (a, b) = if order == unsigned_order { (1 + order, 1) } else { (order, -order) };
                self.mov(W64, SCRATCH, a);
                self.alu(Alu::Compare, W64, SCRATCH.into(), Immediate(b));
            }
            (Immediate(_), _) => return self.compare(width, condition.swap(), b, a),
            (Register(a), Immediate(0)) => self.code.on_both(0x85, width, a, a.into()),
            _ => {
                let a = self.in_place(width, a);
                self.alu(Alu::Compare, width, a, b);
            }
        }
        Flags::of(condition)
    }

    fn test(&mut self, width: Width, zero: bool, a: Operand, mask: Operand) -> Flags {
        let (a, mask) = match (a, mask) {
            (Immediate(a), Immediate(mask)) => (Immediate(a & mask), Immediate(-1)),
            (Immediate(_), _) | (Register(_), Memory(_)) => (mask, a),
            _ => (a, mask),
        };
        let width = match mask {
            Immediate(0..=0xff) => W8,
            Immediate(0..=0xffff_ffff) => width.min(W32),
            _ => width,
        };
        let a = self.in_place(width, a);
        match self.encodable(width, mask) {
            Immediate(mask) => {
                self.code.on_place(Opcode::plain(0xf7).at(width), 0, width, a);
                self.code.immediate(width, mask);
            }
            mask => {
                let mask = self.in_register(width, mask);
                self.code.on_both(0x85, width, mask, a);
            }
        }
        if zero { Flags::ZERO } else { Flags::ZERO.negate() }
    }

    /// Clearing `dst` ahead of the comparison is cheaper than widening it after, unless it is an input.
    pub(super) fn set_from(&mut self, dst: Gpr, is_input: bool, compare: impl FnOnce(&mut Self) -> Flags) {
        if !is_input {
            self.mov(W32, dst, 0);
        }
        let flags = compare(self);
        self.set_byte(flags, dst);
        if is_input {
            self.mov(W8, dst, dst);
        }
    }

    pub(super) fn set_byte(&mut self, flags: Flags, dst: Gpr) {
        self.code.on_place(Opcode::escaped(0x90 | flags.0), 0, W8, dst.into());
    }
}

/// Signed 64-bit arithmetic that branches on overflow. `dst` is not an input.
impl Assembler {
    pub fn add64_overflow(&mut self, dst: Gpr, a: Gpr, b: Gpr, overflow: Label) {
        self.binary(Alu::Add, W64, dst, a, b.into());
        self.jump_if(Flags::OVERFLOW, overflow);
    }

    pub fn sub64_overflow(&mut self, dst: Gpr, a: Gpr, b: Gpr, overflow: Label) {
        self.binary(Alu::Sub, W64, dst, a, b.into());
        self.jump_if(Flags::OVERFLOW, overflow);
    }

    pub fn mul64_overflow(&mut self, dst: Gpr, a: Gpr, b: Gpr, overflow: Label) {
        self.mul(W64, dst, a, b);
        self.jump_if(Flags::OVERFLOW, overflow);
    }
}

/// Signed 32-bit arithmetic that branches on overflow.
///
/// At `overflow`, the inputs have their old values even if `dst` is one of them, except that
/// addition and subtraction clear its upper half. A `dst` that is no input is then unspecified.
impl Assembler {
    pub fn add32_overflow(&mut self, dst: Gpr, a: Gpr, b: impl Into<Operand>, overflow: Label) {
        match b.into() {
            Register(b) if b == dst => self.checked(Alu::Add, Alu::Sub, dst, b, a.into(), overflow),
            b => self.checked(Alu::Add, Alu::Sub, dst, a, b, overflow),
        }
    }

    pub fn sub32_overflow(&mut self, dst: Gpr, a: Gpr, b: impl Into<Operand>, overflow: Label) {
        self.checked(Alu::Sub, Alu::Add, dst, a, b.into(), overflow);
    }

    pub fn mul32_overflow(&mut self, dst: Gpr, a: Gpr, b: impl Into<Operand>, overflow: Label) {
        let b = b.into();
        let result = if dst == a || b.uses(dst) { SCRATCH } else { dst };
        self.mul(W32, result, a, b);
        self.jump_if(Flags::OVERFLOW, overflow);
        self.copy(W32, dst, result);
    }

    fn checked(&mut self, operation: Alu, inverse: Alu, dst: Gpr, a: Gpr, b: Operand, mut target: Label) {
        let result = if b.uses(dst) { SCRATCH } else { dst };
        if result == a {
            let entry = self.label();
            self.undos.push(Undo { entry, inverse, register: a, operand: b, target });
            target = entry;
        }
        self.binary(operation, W32, result, a, b);
        self.jump_if(Flags::OVERFLOW, target);
        self.copy(W32, dst, result);
    }
}

/// Jumps and calls.
impl Assembler {
    pub fn jump(&mut self, target: Label) {
        if !self.short_jump(0xeb, target) {
            self.code.byte(JUMP);
            self.code.distance_to(target);
        }
    }

    /// An immediate is an absolute address.
    pub fn jump_to(&mut self, target: impl Into<Operand>) {
        let target = self.in_place(W64, target.into());
        self.code.instruction(Opcode::plain(0xff), 4, target);
    }

    /// Jumps to `targets[index]`. The caller checks the range, of all 64 bits.
    pub fn jump_table(&mut self, index: Gpr, targets: &[Label]) {
        // An entry is the distance from itself to its target, so that one scratch is enough.
        let table = self.label();
        self.tables.push((table, targets.into()));
        self.load_label_address(SCRATCH, table);
        self.lea(SCRATCH, Address::indexed(SCRATCH, index, 3, 0));
        self.add(W64, SCRATCH, SCRATCH, Address::new(SCRATCH, 0));
        self.jump_to(SCRATCH);
    }

    /// An immediate is an absolute address.
    pub fn call(&mut self, target: impl Into<Operand>) {
        let target = self.in_place(W64, target.into());
        self.code.instruction(Opcode::plain(0xff), 2, target);
    }

    pub fn ret(&mut self) {
        self.code.byte(0xc3);
    }

    /// Ends the process with an illegal instruction.
    pub fn trap(&mut self) {
        self.code.put(0x0b0f, 2);
    }

    pub fn load_label_address(&mut self, dst: Gpr, label: Label) {
        self.code.instruction(Opcode::plain(0x8d).at(W64), dst.0, Place::Label(label));
    }

    /// Saves `saved` beside the return address, which aligns the stack for further calls.
    pub fn enter_frame(&mut self, saved: Gpr) {
        self.push(saved);
    }

    /// Reverses [`enter_frame`](Self::enter_frame).
    pub fn leave_frame(&mut self, saved: Gpr) {
        self.pop(saved);
    }

    /// Leaves the stack as it was before the call that entered this code.
    pub fn discard_return_address(&mut self) {
        self.add(W64, STACK_POINTER, STACK_POINTER, 8);
    }

    pub(super) fn jump_if(&mut self, flags: Flags, target: Label) {
        if !self.short_jump(0x70 | flags.0, target) {
            self.long_jump_if(flags, target);
        }
    }

    /// Jumps to `target` if `flags` hold and `unless` do not.
    pub(super) fn jump_if_unless(&mut self, flags: Flags, unless: Flags, target: Label) {
        const LONG_JUMP_SIZE: u8 = 6;
        self.code.byte(0x70 | unless.0);
        self.code.byte(LONG_JUMP_SIZE);
        self.long_jump_if(flags, target);
    }

    #[inline]
    fn long_jump_if(&mut self, flags: Flags, target: Label) {
        self.code.put(u16::from_le_bytes(flags.long_jump()).into(), 2);
        self.code.distance_to(target);
    }

    /// Emits the two-byte form if `target` is bound and near.
    #[inline]
    fn short_jump(&mut self, opcode: u8, target: Label) -> bool {
        let end = self.offset() + 2;
        let near = self.code.label_offset(target).filter(|&target| end - target <= 128);
        if let Some(target) = near {
            self.code.put(u64::from(opcode) | (target.wrapping_sub(end) as u64) << 8, 2);
        }
        near.is_some()
    }
}
