//! Feedback vectors: what each instruction has seen. All tiers below the optimizer write it, and the optimizer reads it.
//!
//! A vector starts zeroed, which for every kind of slot means "never run". A function's linked constants lie just
//! below it, last first. Whatever is stored here is kept through the next minor collection, so only full ones trace it.

#![expect(unsafe_code)]

use std::cell::Cell;

use smallblock_bytecode::{
    CallFeedback, ConstantIndex, ElementFeedback, Feedback, FunctionCode, Operand, PropertyFeedback,
};

use crate::bigint::BigInt;
use crate::cache::{ElementSite, Plan};
use crate::cell::Kind;
use crate::function::Function;
use crate::gc::{self, Tracer};
use crate::shape::ShapeId;
use crate::{Value, Vm};

bitflags::bitflags! {
    /// The operands and results that an operator has seen.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Types: u8 {
        const INT = 1;
        /// A number that is not an int32.
        const DOUBLE = 2;
        /// A boolean, `null` or `undefined`.
        const ODDBALL = 4;
        const STRING = 8;
        const BIGINT = 16;
        /// An object or a symbol.
        const IDENTITY = 32;
        /// A result that is a number but not an int32, or a BigInt of more than 63 bits.
        const OVERFLOW = 64;
        /// Anything that the instruction has no fast path for.
        const OTHER = 128;
    }
}

impl Types {
    /// Where in their word the types are. In the top byte they make it look like a double to the collector.
    pub const BYTE: usize = 7;

    #[inline(always)]
    pub fn of(value: Value) -> Self {
        match value.kind() {
            Some(Kind::String) => Self::STRING,
            Some(Kind::BigInt) if value.cast().and_then(BigInt::as_i64).is_some() => Self::BIGINT,
            Some(Kind::BigInt) => Self::BIGINT | Self::OVERFLOW,
            Some(_) => Self::IDENTITY,
            None if value.as_exact_int().is_some() => Self::INT,
            None if value.is_number() => Self::DOUBLE,
            None => Self::ODDBALL,
        }
    }
}

/// What a call has reached.
#[repr(C)]
pub struct CallSite {
    /// The one function; or the `FunctionData` of several closures; or `true` for anything else.
    pub target: Cell<Option<Value>>,
    pub count: Cell<u32>,
}

impl CallSite {
    pub const COUNT: usize = std::mem::offset_of!(Self, count);

    #[inline(always)]
    pub fn record(&self, vm: &mut Vm, callee: Function) {
        self.count.set(self.count.get().wrapping_add(1));
        if self.target.get() != Some(callee.into()) && self.target.get() != Some(Value::TRUE) {
            self.widen(vm, callee);
        }
    }

    pub fn widen(&self, vm: &mut Vm, callee: Function) {
        let data = Value::from(callee.data());
        let shares_data =
            |old: Value| old == data || old.cast().is_some_and(|old: Function| old.data() == callee.data());
        let target = match self.target.get() {
            None => callee.into(),
            Some(old) if callee.kind() == Kind::Function && shares_data(old) => data,
            Some(_) => Value::TRUE,
        };
        gc::keep(vm, target);
        self.target.set(Some(target));
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Vector(pub *mut u64);

impl Vector {
    pub const NONE: Self = Self(std::ptr::null_mut());

    #[inline(always)]
    fn at<'a, T>(self, word: isize) -> &'a T {
        // SAFETY: verified bytecode names only its own constants and slots, each with one type, for which zero is valid.
        // The running function keeps the vector alive.
        unsafe { &*self.0.offset(word).cast() }
    }

    /// The byte offset of a constant from the vector.
    pub const fn constant_offset(index: ConstantIndex) -> i32 {
        -8 * (index.0 as i32 + 1)
    }

    #[inline(always)]
    pub fn constant(self, index: ConstantIndex) -> Value {
        *self.at(-1 - index.0 as isize)
    }

    pub(crate) fn set_constant(self, index: ConstantIndex, value: Value) {
        self.at::<Cell<Option<Value>>>(-1 - index.0 as isize).set(Some(value));
    }

    #[inline(always)]
    fn type_byte(&self, slot: Feedback<1>) -> &Cell<u8> {
        &self.at::<[Cell<u8>; 8]>(slot.0 as isize)[Types::BYTE]
    }

    #[inline(always)]
    pub fn types(self, slot: Feedback<1>) -> Types {
        Types::from_bits_retain(self.type_byte(slot).get())
    }

    #[inline(always)]
    pub fn record(self, slot: Feedback<1>, types: Types) {
        self.type_byte(slot).set(self.type_byte(slot).get() | types.bits());
    }

    /// What a site has cached: a cell, or a shape's id as an integer.
    #[inline(always)]
    pub fn cached(self, slot: Feedback<1>) -> Option<Value> {
        *self.at(slot.0 as isize)
    }

    pub fn cache(self, vm: &mut Vm, slot: Feedback<1>, value: Value) {
        gc::keep(vm, value);
        self.at::<Cell<Option<Value>>>(slot.0 as isize).set(Some(value));
    }

    #[inline(always)]
    pub fn cached_shape(self, slot: Feedback<1>) -> Option<ShapeId> {
        Some(ShapeId(self.cached(slot)?.as_int()? as u32))
    }

    #[inline(always)]
    pub fn call<'a>(self, slot: CallFeedback) -> &'a CallSite {
        self.at(slot.0 as isize)
    }

    #[inline(always)]
    pub fn property<'a>(self, slot: PropertyFeedback) -> &'a Cell<Plan> {
        self.at(slot.0 as isize)
    }

    #[inline(always)]
    pub fn element<'a>(self, slot: ElementFeedback) -> &'a ElementSite {
        self.at(slot.0 as isize)
    }

    pub(crate) fn trace_constants(self, count: usize, tracer: &mut Tracer) {
        (1..=count as isize)
            .filter_map(|index| *self.at::<Option<Value>>(-index))
            .for_each(|value| tracer.visit(value));
    }

    pub(crate) fn trace_feedback(self, code: &FunctionCode, tracer: &mut Tracer) {
        for (_, instruction) in code.instructions() {
            instruction.visit(&mut |operand| match operand {
                Operand::Feedback { first, words: 1 | 2 } => {
                    self.cached(Feedback(first)).inspect(|&value| tracer.visit(value));
                    self.cached_shape(Feedback(first)).inspect(|&shape| tracer.visit_shape(shape));
                }
                Operand::Feedback { first, words: 4 } => self.property(Feedback(first)).get().trace(tracer),
                Operand::Feedback { first, .. } => self.element(Feedback(first)).trace(tracer),
                _ => {}
            });
        }
    }
}
