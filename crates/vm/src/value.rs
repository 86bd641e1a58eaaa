//! NaN-boxed values.
//!
//! | Top 15 bits | Meaning |
//! | --- | --- |
//! | all ones | an int32 in the low half |
//! | mixed | a double, offset by 2^49 |
//! | all zeros | a constant if bit 1 is set, else a cell's address |
//!
//! No value is zero, so `Option<Value>` and `Completion<Value>` fit a register, and machine code takes zero for a throw.
//! An integer may be held as a double; [`Value::number`] prefers the int32.

#![expect(unsafe_code)]

use std::num::NonZeroU64;

use crate::bigint::BigInt;
use crate::cell::{CellType, Gc, Header, Kind};
use crate::key::Symbol;
use crate::object::Object;
use crate::string::JsString;

/// Equality is of bits: identity for objects and symbols. Numbers and strings need `operators::strict_equals`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(NonZeroU64);

/// A value, by type.
#[derive(Clone, Copy)]
pub enum Variant {
    Undefined,
    Null,
    Boolean(bool),
    Number(f64),
    String(JsString),
    Symbol(Symbol),
    BigInt(BigInt),
    Object(Object),
}

impl Value {
    pub const NUMBER_TAG: u64 = 0xfffe_0000_0000_0000;
    /// Set in every value but a cell.
    pub const NOT_CELL_MASK: u64 = Self::NUMBER_TAG | 2;
    /// The bit in which `undefined` differs from `null`.
    pub const UNDEFINED_BIT: u64 = 8;

    pub const NULL: Self = Self::constant(2);
    pub const UNDEFINED: Self = Self::constant(2 | Self::UNDEFINED_BIT);
    pub const FALSE: Self = Self::constant(6);
    pub const TRUE: Self = Self::constant(7);
    /// A missing element, or a binding in its dead zone. Scripts never see it.
    pub const HOLE: Self = Self::constant(0x12);
    pub const NAN: Self = Self::double(f64::NAN);

    #[inline(always)]
    const fn constant(bits: u64) -> Self {
        match NonZeroU64::new(bits) {
            Some(bits) => Self(bits),
            None => Self(NonZeroU64::MAX),
        }
    }

    /// # Safety
    /// `bits` came from `Value::bits`, and if they are a cell's, it is still alive.
    #[inline(always)]
    pub const unsafe fn from_bits(bits: u64) -> Self {
        // SAFETY: no value is zero.
        Self(unsafe { NonZeroU64::new_unchecked(bits) })
    }

    /// The number that has these bits, if they are a number's.
    pub fn number_from_bits(bits: u64) -> Option<f64> {
        Self(NonZeroU64::new(bits)?).as_number()
    }

    #[inline(always)]
    pub const fn bits(self) -> u64 {
        self.0.get()
    }

    #[inline(always)]
    pub const fn int(value: i32) -> Self {
        Self::constant(Self::NUMBER_TAG | value as u32 as u64)
    }

    /// A double as it is, even if it is an integer.
    #[inline(always)]
    pub const fn double(value: f64) -> Self {
        let bits = if value.is_nan() { 0x7ff8_0000_0000_0000 } else { value.to_bits() };
        // SAFETY: only a NaN with its top 15 bits set could wrap to zero, and NaNs were made canonical.
        unsafe { Self::from_bits(bits.wrapping_sub(Self::NUMBER_TAG)) }
    }

    #[inline(always)]
    pub const fn number(value: f64) -> Self {
        let int = value as i32;
        if (int as f64).to_bits() == value.to_bits() { Self::int(int) } else { Self::double(value) }
    }

    #[inline(always)]
    pub const fn boolean(value: bool) -> Self {
        Self::constant(Self::FALSE.bits() | value as u64)
    }

    #[inline(always)]
    pub fn is_undefined(self) -> bool {
        self == Self::UNDEFINED
    }

    #[inline(always)]
    pub fn is_null(self) -> bool {
        self == Self::NULL
    }

    #[inline(always)]
    pub fn is_nullish(self) -> bool {
        self.bits() & !Self::UNDEFINED_BIT == Self::NULL.bits()
    }

    #[inline(always)]
    pub fn is_hole(self) -> bool {
        self == Self::HOLE
    }

    /// `None` for the hole.
    #[inline(always)]
    pub fn present(self) -> Option<Self> {
        (!self.is_hole()).then_some(self)
    }

    /// `None` for `undefined`.
    #[inline(always)]
    pub fn defined(self) -> Option<Self> {
        (!self.is_undefined()).then_some(self)
    }

    #[inline(always)]
    pub fn is_number(self) -> bool {
        self.bits() & Self::NUMBER_TAG != 0
    }

    #[inline(always)]
    pub fn is_cell(self) -> bool {
        self.bits() & Self::NOT_CELL_MASK == 0
    }

    /// Only if the value is held as an int32. See `as_exact_int`.
    #[inline(always)]
    pub fn as_int(self) -> Option<i32> {
        (self.bits() >= Self::NUMBER_TAG).then_some(self.bits() as i32)
    }

    /// Any number that equals an int32, but for -0.
    #[inline(always)]
    pub fn as_exact_int(self) -> Option<i32> {
        self.as_int().or_else(|| Self::number(self.as_number()?).as_int())
    }

    #[inline(always)]
    pub fn as_number(self) -> Option<f64> {
        match self.as_int() {
            Some(int) => Some(int.into()),
            None => self.is_number().then(|| f64::from_bits(self.bits().wrapping_add(Self::NUMBER_TAG))),
        }
    }

    #[inline(always)]
    pub fn as_boolean(self) -> Option<bool> {
        (self.bits() & !1 == Self::FALSE.bits()).then_some(self == Self::TRUE)
    }

    #[inline(always)]
    pub fn as_cell(self) -> Option<Gc<Header>> {
        // SAFETY: a value without tag bits is a cell.
        self.is_cell().then(|| unsafe { Gc::from_address(self.bits() as usize) })
    }

    #[inline(always)]
    pub fn kind(self) -> Option<Kind> {
        self.as_cell().map(|cell| cell.kind)
    }

    /// The value as a handle such as `Array` or `Function`, if it is one.
    #[inline(always)]
    pub fn cast<T: Handle>(self) -> Option<T> {
        T::from_value(self)
    }

    #[inline(always)]
    pub fn as_object(self) -> Option<Object> {
        self.cast()
    }

    #[inline(always)]
    pub fn as_string(self) -> Option<JsString> {
        self.cast()
    }

    #[inline(always)]
    pub fn is_object(self) -> bool {
        self.as_object().is_some()
    }

    #[inline(always)]
    pub fn is_string(self) -> bool {
        self.as_string().is_some()
    }

    #[inline(always)]
    pub fn is_callable(self) -> bool {
        self.kind().is_some_and(Kind::is_callable)
    }

    #[inline]
    pub fn variant(self) -> Variant {
        if let Some(number) = self.as_number() {
            Variant::Number(number)
        } else if let Some(object) = self.cast() {
            Variant::Object(object)
        } else if let Some(string) = self.cast() {
            Variant::String(string)
        } else if let Some(boolean) = self.as_boolean() {
            Variant::Boolean(boolean)
        } else if let Some(symbol) = self.cast() {
            Variant::Symbol(symbol)
        } else if let Some(bigint) = self.cast() {
            Variant::BigInt(bigint)
        } else if self.is_null() {
            Variant::Null
        } else {
            Variant::Undefined
        }
    }
}

/// A typed reference to a cell.
pub trait Handle: Copy + Into<Value> {
    fn from_value(value: Value) -> Option<Self>;
}

impl<T: CellType> Handle for Gc<T> {
    #[inline(always)]
    fn from_value(value: Value) -> Option<Self> {
        // SAFETY: the kind says what the cell's layout is.
        value.as_cell().filter(|cell| T::has_kind(cell.kind)).map(|cell| unsafe { Gc::from_address(cell.address()) })
    }
}

impl<T> From<Gc<T>> for Value {
    #[inline(always)]
    fn from(cell: Gc<T>) -> Self {
        // SAFETY: a cell's address is its value.
        unsafe { Self::from_bits(cell.address() as u64) }
    }
}

impl From<bool> for Value {
    #[inline(always)]
    fn from(value: bool) -> Self {
        Self::boolean(value)
    }
}

impl From<f64> for Value {
    #[inline(always)]
    fn from(value: f64) -> Self {
        Self::number(value)
    }
}

macro_rules! from_integer {
    ($($type:ty),*) => {$(
        impl From<$type> for Value {
            #[inline(always)]
            fn from(value: $type) -> Self {
                i32::try_from(value).map_or_else(|_| Self::double(value as f64), Self::int)
            }
        }
    )*};
}
from_integer!(i32, u32, i64, u64, usize);

impl std::fmt::Debug for Value {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match (self.kind(), self.variant()) {
            (_, Variant::String(string)) => write!(out, "{:?}", string.to_string()),
            (Some(kind), _) => write!(out, "<{kind:?}>"),
            (_, Variant::Number(number)) => write!(out, "{number}"),
            (_, Variant::Boolean(boolean)) => write!(out, "{boolean}"),
            (_, Variant::Null) => out.write_str("null"),
            _ => out.write_str(if self.is_hole() { "<hole>" } else { "undefined" }),
        }
    }
}
