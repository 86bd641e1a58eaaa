//! BigInt values: a sign and a magnitude of 64-bit digits.
//!
//! A value has one form: no leading zero digit, and zero is never negative. Operands of everyday sizes are worked on
//! in place; huge ones and radix conversion go through `num-bigint`.

mod arithmetic;
mod digits;
mod huge;

use std::cmp::Ordering;

use num_bigint::BigUint;

use crate::cell::{Header, Kind};
use crate::convert::Hint;
use crate::shape::ShapeId;
use crate::string::JsString;
use crate::value::Variant;
use crate::{Completion, Value, Vm, error, gc, handle, number};

/// The header has `ShapeId::BIGINT`. The magnitude follows, least significant first, without leading zeros.
#[repr(C)]
pub struct BigIntCell {
    header: Header,
    length: u32,
    is_negative: bool,
}

handle!(pub BigInt(BigIntCell) if |kind| kind == Kind::BigInt);

impl BigInt {
    pub const MAX_BITS: u64 = 1 << 30;
    pub const LENGTH: usize = std::mem::offset_of!(BigIntCell, length);
    pub const IS_NEGATIVE: usize = std::mem::offset_of!(BigIntCell, is_negative);
    pub const DIGITS: usize = size_of::<BigIntCell>();

    /// The value, if its magnitude is below 2^63.
    #[inline]
    pub fn as_i64(self) -> Option<i64> {
        match *self.digits() {
            [] => Some(0),
            [digit] => i64::try_from(digit).ok().map(|it| if self.is_negative() { -it } else { it }),
            _ => None,
        }
    }

    /// The cell for a value, as machine code makes it.
    pub fn words_of(value: i64) -> [u64; 3] {
        let counts =
            u64::from(value != 0) << (Self::LENGTH % 8 * 8) | u64::from(value < 0) << (Self::IS_NEGATIVE % 8 * 8);
        [Header::new(Kind::BigInt, ShapeId::BIGINT.0, 0).bits(), counts, value.unsigned_abs()]
    }

    /// Empty for zero.
    #[inline]
    #[expect(unsafe_code)]
    pub fn digits(&self) -> &[u64] {
        // SAFETY: `length` digits follow the cell.
        unsafe { std::slice::from_raw_parts(self.0.tail(), self.0.length as usize) }
    }

    #[inline]
    pub fn is_negative(self) -> bool {
        self.0.is_negative
    }

    /// How many bits the magnitude has.
    #[inline]
    pub fn bit_length(self) -> u64 {
        self.digits().last().map_or(0, |top| self.digits().len() as u64 * 64 - u64::from(top.leading_zeros()))
    }

    /// A value whose magnitude `fill` writes into `room` zeroed digits.
    #[inline(always)]
    #[expect(unsafe_code)]
    fn build(vm: &mut Vm, room: usize, is_negative: bool, fill: impl FnOnce(&mut [u64])) -> Self {
        let header = Header::new(Kind::BigInt, ShapeId::BIGINT.0, 0);
        let cell = gc::allocate(vm, BigIntCell { header, length: 0, is_negative: false }, room * size_of::<u64>());
        // SAFETY: the cell has room for the digits, which are zeroed, and nothing else refers to it.
        let digits = unsafe { std::slice::from_raw_parts_mut(cell.tail::<u64>(), room) };
        fill(digits);
        let length = digits.iter().rposition(|&digit| digit != 0).map_or(0, |top| top as u32 + 1);
        let unique = cell.address() as *mut BigIntCell;
        // SAFETY: nothing else refers to the cell yet.
        unsafe { ((*unique).length, (*unique).is_negative) = (length, is_negative && length > 0) };
        Self(cell)
    }

    #[inline]
    fn check_size(vm: &mut Vm, bits: u64) -> Completion<()> {
        if bits > Self::MAX_BITS { Err(error::range_error(vm, "Maximum BigInt size exceeded")) } else { Ok(()) }
    }

    #[inline]
    pub fn from_digits(vm: &mut Vm, digits: &[u64], is_negative: bool) -> Self {
        Self::build(vm, digits.len(), is_negative, |out| out.copy_from_slice(digits))
    }

    #[inline]
    pub fn from_i64(vm: &mut Vm, value: i64) -> Self {
        Self::from_digits(vm, &[value.unsigned_abs()], value < 0)
    }

    #[inline]
    pub fn from_u64(vm: &mut Vm, value: u64) -> Self {
        Self::from_digits(vm, &[value], false)
    }

    /// `None` unless the number is an integer.
    pub fn from_number(vm: &mut Vm, number: f64) -> Option<Self> {
        if number.fract() != 0.0 {
            return None;
        }
        let (mantissa, shift) = split(number);
        let wide = u128::from(mantissa) << (shift % 64);
        Some(Self::build(vm, shift / 64 + 2, number < 0.0, |out| {
            out[shift / 64..].copy_from_slice(&[wide as u64, (wide >> 64) as u64]);
        }))
    }

    fn from_huge(vm: &mut Vm, magnitude: &BigUint, is_negative: bool) -> Completion<Self> {
        Self::check_size(vm, magnitude.bits())?;
        let digits = magnitude.iter_u64_digits();
        Ok(Self::build(vm, digits.len(), is_negative, |out| out.iter_mut().zip(digits).for_each(|(to, it)| *to = it)))
    }

    fn to_huge(self) -> BigUint {
        BigUint::new(self.digits().iter().flat_map(|&digit| [digit as u32, (digit >> 32) as u32]).collect())
    }

    /// The value modulo 2^64.
    #[inline]
    pub fn to_u64_wrapping(self) -> u64 {
        let low = self.digits().first().copied().unwrap_or(0);
        if self.is_negative() { low.wrapping_neg() } else { low }
    }

    /// The nearest number, with ties to even.
    pub fn to_number(self) -> f64 {
        let magnitude = match *self.digits() {
            [] => 0.0,
            [digit] => digit as f64,
            [ref rest @ .., second, top] => {
                let is_inexact = rest.iter().any(|&digit| digit != 0);
                let leading = u128::from(top) << 64 | u128::from(second) | u128::from(is_inexact);
                libm::scalbn(leading as f64, rest.len() as i32 * 64)
            }
        };
        if self.is_negative() { -magnitude } else { magnitude }
    }

    /// `None` unless `text` is one or more digits of the radix.
    fn from_radix(vm: &mut Vm, text: &[u8], radix: u32, is_negative: bool) -> Completion<Option<Self>> {
        let digit = |byte: &u8| char::from(*byte).to_digit(radix);
        if text.is_empty() || !text.iter().all(|byte| digit(byte).is_some()) {
            return Ok(None);
        }
        let accumulate = |sum: u64, byte| sum.checked_mul(radix.into())?.checked_add(digit(byte)?.into());
        if let Some(small) = text.iter().try_fold(0, accumulate) {
            return Ok(Some(Self::from_digits(vm, &[small], is_negative)));
        }
        let significant = text.iter().skip_while(|&&byte| byte == b'0').count() as u64;
        Self::check_size(vm, (significant - 1) * u64::from(radix.ilog2()))?;
        let magnitude = huge::parse(vm, &text[text.len() - significant as usize..], radix)?;
        Self::from_huge(vm, &magnitude, is_negative).map(Some)
    }

    pub fn from_literal(vm: &mut Vm, digits: &str, radix: u32) -> Completion<Self> {
        let parsed = Self::from_radix(vm, digits.replace('_', "").as_bytes(), radix, false)?;
        parsed.ok_or_else(|| error::syntax_error(vm, "Invalid or unexpected token"))
    }

    /// StringToBigInt: `None` for bad syntax.
    pub fn parse(vm: &mut Vm, text: JsString) -> Completion<Option<Self>> {
        vm.poll()?;
        let bytes = number::trim(text.flat(vm)?.chars()).to_wtf8();
        match &*bytes {
            [] => Ok(Some(Self::from_u64(vm, 0))),
            [b'0', b'x' | b'X', digits @ ..] => Self::from_radix(vm, digits, 16, false),
            [b'0', b'o' | b'O', digits @ ..] => Self::from_radix(vm, digits, 8, false),
            [b'0', b'b' | b'B', digits @ ..] => Self::from_radix(vm, digits, 2, false),
            [b'-', digits @ ..] => Self::from_radix(vm, digits, 10, true),
            [b'+', digits @ ..] | digits => Self::from_radix(vm, digits, 10, false),
        }
    }

    /// `radix` is from 2 to 36. It cannot be interrupted, so the caller has limited the length.
    pub fn to_text(self, radix: u32) -> String {
        let mut text = match *self.digits() {
            [digit] if radix == 10 => itoa::Buffer::new().format(digit).into(),
            _ => self.to_huge().to_str_radix(radix),
        };
        if self.is_negative() {
            text.insert(0, '-');
        }
        text
    }

    pub fn to_js_string(self, vm: &mut Vm, radix: u32) -> Completion<JsString> {
        let text = match self.digits().len() {
            ..=64 => self.to_text(radix),
            _ => String::from(if self.is_negative() { "-" } else { "" }) + &huge::to_text(vm, &self.to_huge(), radix)?,
        };
        JsString::check_length(vm, text.len())?;
        Ok(JsString::from_latin1(vm, text.as_bytes()))
    }

    #[inline]
    pub fn compare(self, other: Self) -> Ordering {
        match (self.is_negative(), other.is_negative()) {
            (false, false) => digits::compare(self.digits(), other.digits()),
            (true, true) => digits::compare(other.digits(), self.digits()),
            (left, right) => right.cmp(&left),
        }
    }

    pub fn compare_to_number(self, other: f64) -> Option<Ordering> {
        // Rounding keeps order, so only a tie needs the exact value.
        let rounded = self.to_number();
        if rounded != other {
            return rounded.partial_cmp(&other);
        }
        let (mantissa, shift) = split(other);
        let order =
            if other.is_finite() { self.to_huge().cmp(&(BigUint::from(mantissa) << shift)) } else { Ordering::Less };
        Some(if self.is_negative() { order.reverse() } else { order })
    }
}

/// The magnitude of an integer as `mantissa << shift`.
fn split(number: f64) -> (u64, usize) {
    let shift = (libm::frexp(number).1 - 64).max(0);
    (libm::scalbn(number.abs(), -shift) as u64, shift as usize)
}

impl Value {
    /// <https://tc39.es/ecma262/#sec-tobigint>
    #[inline]
    pub fn to_bigint(self, vm: &mut Vm) -> Completion<BigInt> {
        self.cast().map_or_else(|| self.convert_to_bigint(vm), Ok)
    }

    fn convert_to_bigint(self, vm: &mut Vm) -> Completion<BigInt> {
        let primitive = self.to_primitive(vm, Hint::Number)?;
        let converted = match primitive.variant() {
            Variant::BigInt(bigint) => Some(bigint),
            Variant::Boolean(boolean) => Some(BigInt::from_u64(vm, boolean.into())),
            Variant::String(text) => BigInt::parse(vm, text)?,
            _ => None,
        };
        converted.ok_or_else(|| {
            let message = format!("Cannot convert {} to a BigInt", error::describe_bare(vm, primitive));
            if primitive.is_string() { error::syntax_error(vm, &message) } else { error::type_error(vm, &message) }
        })
    }
}
