//! The matching machine in CPU registers, and the short sequences that many instructions share.
//!
//! [`UNIT`] is scratch for every sequence here; [`LIMIT`] and [`FLOOR`] survive them.

use std::mem::offset_of;

use smallblock_masm::Condition::{Above, AboveOrEqual, Below, BelowOrEqual, Equal, NotEqual};
use smallblock_masm::Width::{W8, W16, W32, W64};
use smallblock_masm::registers::{ARGUMENTS, CALLEE_SAVED, RETURN};
use smallblock_masm::{Address, Assembler, Condition, Gpr, Label, Operand};

use super::runtime::{self, Context};
use crate::input::Width;
use crate::next::LAST_BUCKET;
use crate::program::{Frame, Register, Set};

pub const UNIT: Gpr = RETURN;
pub const CONTEXT: Gpr = ARGUMENTS[0];
/// In code units, like [`LENGTH`].
pub const POSITION: Gpr = ARGUMENTS[1];
pub const LIMIT: Gpr = ARGUMENTS[2];
pub const FLOOR: Gpr = ARGUMENTS[3];
pub const TEXT: Gpr = ARGUMENTS[4];
pub const LENGTH: Gpr = ARGUMENTS[5];
/// The first free frame.
pub const TOP: Gpr = CALLEE_SAVED[0];
pub const REGISTERS: Gpr = CALLEE_SAVED[1];
const SETS: Gpr = CALLEE_SAVED[2];
/// An odd number, which with the return address aligns the native stack for calls.
const SAVED: [Gpr; 3] = [TOP, REGISTERS, SETS];

pub const FRAME_SIZE: i32 = size_of::<Frame>() as i32;
/// The most ranges above Latin-1 that are tested inline.
const MAX_INLINE_RANGES: usize = 10;

pub fn field(offset: usize) -> Address {
    Address::new(CONTEXT, offset as i32)
}

pub fn register(register: Register) -> Address {
    Address::new(REGISTERS, 4 * register as i32)
}

/// A value of the frame at [`TOP`].
pub fn frame_value(index: i32) -> Address {
    Address::new(TOP, offset_of!(Frame, values) as i32 + 4 * index)
}

pub fn address_of<T>(value: *const T) -> usize {
    value.expose_provenance()
}

fn holds_if(condition: Condition, wanted: bool) -> Condition {
    if wanted { condition } else { condition.negate() }
}

pub struct Emitter<'a> {
    pub asm: Assembler,
    pub width: Width,
    sets: &'a [Set],
    pub stack_full: Label,
    pub interrupted: Label,
}

impl<'a> Emitter<'a> {
    /// Starts a function of the context and the first start position.
    pub fn enter(sets: &'a [Set], width: Width) -> Emitter<'a> {
        let mut asm = Assembler::new();
        SAVED.into_iter().for_each(|saved| asm.push(saved));
        asm.load(W64, TEXT, field(offset_of!(Context, text)));
        asm.load(W64, LENGTH, field(offset_of!(Context, length)));
        asm.load(W64, REGISTERS, field(offset_of!(Context, registers)));
        asm.load(W64, TOP, field(offset_of!(Context, stack_base)));
        asm.mov(W64, SETS, address_of(sets.as_ptr()));
        Emitter { stack_full: asm.label(), interrupted: asm.label(), asm, width, sets }
    }

    pub fn leave(&mut self, result: u32) {
        self.asm.mov(W32, RETURN, result);
        SAVED.into_iter().rev().for_each(|saved| self.asm.pop(saved));
        self.asm.ret();
    }

    pub fn here(&mut self) -> Label {
        let label = self.asm.label();
        self.asm.bind(label);
        label
    }

    pub fn poll(&mut self) {
        self.asm.load(W64, UNIT, field(offset_of!(Context, interrupt)));
        self.asm.branch(W8, NotEqual, Address::new(UNIT, 0), 0, self.interrupted);
    }

    /// Pushes a frame that holds up to two 32-bit values.
    pub fn push_frame(&mut self, resume: Label, values: &[Operand]) {
        self.asm.branch(W64, AboveOrEqual, TOP, field(offset_of!(Context, stack_limit)), self.stack_full);
        self.asm.load_label_address(UNIT, resume);
        self.asm.store(W64, Address::new(TOP, offset_of!(Frame, resume) as i32), UNIT);
        for (index, &value) in (0..).zip(values) {
            self.asm.store(W32, frame_value(index), value);
        }
        self.asm.add(W64, TOP, TOP, FRAME_SIZE);
    }

    /// Calls a function of the runtime, keeping every register but [`UNIT`], which receives the result.
    pub fn call(&mut self, function: *const (), arguments: &[(usize, Operand)]) {
        ARGUMENTS.into_iter().for_each(|saved| self.asm.push(saved));
        for &(index, value) in arguments {
            self.asm.mov(W64, ARGUMENTS[index], value);
        }
        self.asm.call(address_of(function));
        ARGUMENTS.into_iter().rev().for_each(|saved| self.asm.pop(saved));
    }

    pub fn unit_width(&self) -> smallblock_masm::Width {
        if self.width == Width::Latin1 { W8 } else { W16 }
    }

    pub fn unit_address(&self, offset: i32) -> Address {
        Address::indexed(TEXT, POSITION, self.width.size().ilog2() as u8, offset * self.width.size() as i32)
    }

    pub fn load_unit(&mut self, offset: i32) {
        let address = self.unit_address(offset);
        self.asm.load(self.unit_width(), UNIT, address);
    }

    pub fn load_bucket(&mut self) {
        self.load_unit(0);
        if self.width == Width::Utf16 {
            self.asm.select(W32, Above, UNIT, LAST_BUCKET, UNIT, LAST_BUCKET, UNIT);
        }
    }

    /// Loads the code unit on one side of the position, or branches if there is none.
    pub fn load_adjacent(&mut self, behind: bool, at_edge: Label) {
        self.asm.branch(W64, Equal, POSITION, if behind { Operand::from(0) } else { LENGTH.into() }, at_edge);
        self.load_unit(-i32::from(behind));
    }

    /// Branches if whether [`UNIT`] lies in the range equals `wanted`.
    pub fn branch_on_range(&mut self, (first, last): (u32, u32), wanted: bool, target: Label) {
        if first == last {
            self.asm.branch(W32, holds_if(Equal, wanted), UNIT, first, target);
        } else {
            self.asm.sub(W32, UNIT, UNIT, first);
            self.asm.branch(W32, holds_if(BelowOrEqual, wanted), UNIT, last - first, target);
        }
    }

    /// Branches if whether [`UNIT`] is a member of `set` equals `wanted`.
    pub fn branch_on_set(&mut self, set: &Set, wanted: bool, target: Label) {
        let max_unit = self.width.max_unit();
        let members = set.members.clone().up_to(max_unit);
        match (members.ranges(), members.complement().up_to(max_unit).ranges()) {
            ([], _) | (_, []) if members.is_empty() == wanted => {}
            ([], _) | (_, []) => self.asm.jump(target),
            (_, &[gap]) => self.branch_on_range(gap, !wanted, target),
            (&[range], _) => self.branch_on_range(range, wanted, target),
            (ranges, _) => {
                let done = self.asm.label();
                if self.width == Width::Utf16 {
                    let high = &ranges[ranges.partition_point(|range| range.1 < 256)..];
                    let (inside, outside) = if wanted { (target, done) } else { (done, target) };
                    self.branch_above_latin1(set, high, inside, outside);
                }
                let table = address_of(&set.table) - address_of(self.sets.as_ptr());
                let entry = Address::indexed(SETS, UNIT, 0, table as i32);
                self.asm.branch(W8, holds_if(NotEqual, wanted), entry, 0, target);
                self.asm.bind(done);
            }
        }
    }

    /// Decides membership unless [`UNIT`] is Latin-1. `high` are the set's ranges that reach beyond that.
    fn branch_above_latin1(&mut self, set: &Set, high: &[(u32, u32)], inside: Label, outside: Label) {
        if high.is_empty() || set.members.covers(0x100, 0xFFFF) {
            return self.asm.branch(W32, Above, UNIT, 0xFF, if high.is_empty() { outside } else { inside });
        }
        let latin1 = self.asm.label();
        self.asm.branch(W32, BelowOrEqual, UNIT, 0xFF, latin1);
        if high.len() <= MAX_INLINE_RANGES {
            for &(first, last) in high {
                self.asm.branch(W32, Below, UNIT, first, outside);
                self.asm.branch(W32, BelowOrEqual, UNIT, last, inside);
            }
        } else {
            self.call(runtime::contains as *const (), &[(0, address_of(set).into()), (1, UNIT.into())]);
            self.asm.branch(W8, NotEqual, UNIT, 0, inside);
        }
        self.asm.jump(outside);
        self.asm.bind(latin1);
    }
}
