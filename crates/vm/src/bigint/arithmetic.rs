//! The operators on BigInts: signs and size limits here, magnitudes in `digits`.

use super::{BigInt, digits, huge};
use crate::cell::keep_alive;
use crate::operators::Arithmetic;
use crate::{Completion, Vm, error};

/// When both factors have more digits, a subquadratic method wins.
const LONGEST_SCHOOLBOOK_FACTOR: usize = 48;

/// The result for operands of one digit, unless it may be too large or is an error.
#[inline(always)]
fn on_small(operator: Arithmetic, left: i128, right: i128) -> Option<i128> {
    let magnitudes = (left.unsigned_abs() as u64, right.unsigned_abs() as u64);
    let signed = |magnitude: i128, is_negative: bool| if is_negative { -magnitude } else { magnitude };
    Some(match operator {
        Arithmetic::Add => left + right,
        Arithmetic::Subtract => left - right,
        Arithmetic::Multiply => {
            signed((u128::from(magnitudes.0) * u128::from(magnitudes.1)).try_into().ok()?, left ^ right < 0)
        }
        Arithmetic::Divide => signed(magnitudes.0.checked_div(magnitudes.1)?.into(), left ^ right < 0),
        Arithmetic::Remainder => signed(magnitudes.0.checked_rem(magnitudes.1)?.into(), left < 0),
        Arithmetic::BitAnd => left & right,
        Arithmetic::BitOr => left | right,
        Arithmetic::BitXor => left ^ right,
        Arithmetic::ShiftLeft if (0..64).contains(&right) => left << right,
        Arithmetic::ShiftRight if (0..128).contains(&right) => left >> right,
        _ => return None,
    })
}

impl BigInt {
    pub fn apply(vm: &mut Vm, operator: Arithmetic, left: Self, right: Self) -> Completion<Self> {
        match left.as_small().zip(right.as_small()).and_then(|(left, right)| on_small(operator, left, right)) {
            Some(result) => {
                let digits = [result.unsigned_abs() as u64, (result.unsigned_abs() >> 64) as u64];
                Ok(Self::build(vm, 2, result < 0, |out| out.copy_from_slice(&digits)))
            }
            None => Self::apply_to_digits(vm, operator, left, right),
        }
    }

    /// The value, if it has at most one digit.
    #[inline(always)]
    fn as_small(self) -> Option<i128> {
        let magnitude = match *self.digits() {
            [] => 0,
            [digit] => i128::from(digit),
            _ => return None,
        };
        Some(if self.is_negative() { -magnitude } else { magnitude })
    }

    #[inline(never)]
    fn apply_to_digits(vm: &mut Vm, operator: Arithmetic, left: Self, right: Self) -> Completion<Self> {
        vm.poll()?;
        let result = match operator {
            Arithmetic::Add => left.add(vm, right.digits(), right.is_negative()),
            Arithmetic::Subtract => left.add(vm, right.digits(), !right.is_negative()),
            Arithmetic::Multiply => left.multiply(vm, right),
            Arithmetic::Divide => left.divide(vm, right, false),
            Arithmetic::Remainder => left.divide(vm, right, true),
            Arithmetic::Exponentiate => left.power(vm, right),
            Arithmetic::BitAnd => Ok(left.and(vm, right)),
            Arithmetic::BitOr => Ok(left.bitwise(vm, right, |left, right| left | right)),
            Arithmetic::BitXor => Ok(left.bitwise(vm, right, |left, right| left ^ right)),
            Arithmetic::ShiftLeft | Arithmetic::ShiftRight => {
                if right.is_negative() == matches!(operator, Arithmetic::ShiftRight) {
                    left.shift_left(vm, right.saturated_magnitude())
                } else {
                    Ok(left.shift_right(vm, right.saturated_magnitude()))
                }
            }
            Arithmetic::ShiftRightUnsigned => {
                Err(error::type_error(vm, "BigInts have no unsigned right shift, use >> instead"))
            }
        };
        keep_alive(left.into());
        keep_alive(right.into());
        result
    }

    pub fn negate(self, vm: &mut Vm) -> Completion<Self> {
        let result = Self::from_digits(vm, self.digits(), !self.is_negative());
        keep_alive(self.into());
        Ok(result)
    }

    /// The value modulo `2^bits`, read as two's complement if `is_signed`.
    pub fn wrap(self, vm: &mut Vm, bits: u64, is_signed: bool) -> Completion<Self> {
        if self.bit_length() < bits && (is_signed || !self.is_negative()) {
            return Ok(self);
        }
        let Some(top_bit) = bits.checked_sub(1) else { return Ok(Self::from_u64(vm, 0)) };
        Self::check_size(vm, bits)?;
        let (top, mask) = ((top_bit / 64) as usize, u64::MAX >> (63 - top_bit % 64));
        let is_negative = is_signed && self.twos_complement().nth(top).is_some_and(|it| it >> (top_bit % 64) & 1 == 1);
        let result = Self::build(vm, top + 1, is_negative, |out| {
            out.iter_mut().zip(self.twos_complement()).for_each(|(to, digit)| *to = digit);
            if is_negative {
                digits::negate(out);
            }
            out[top] &= mask;
        });
        keep_alive(self.into());
        Ok(result)
    }

    #[inline]
    fn twos_complement(&self) -> impl Iterator<Item = u64> {
        digits::twos_complement(self.digits(), self.is_negative())
    }

    #[inline]
    fn saturated_magnitude(self) -> u64 {
        match *self.digits() {
            [] => 0,
            [digit] => digit,
            _ => u64::MAX,
        }
    }

    #[inline]
    fn add(self, vm: &mut Vm, other: &[u64], other_is_negative: bool) -> Completion<Self> {
        let (larger, smaller, is_negative) = if digits::compare(self.digits(), other).is_ge() {
            (self.digits(), other, self.is_negative())
        } else {
            (other, self.digits(), other_is_negative)
        };
        let is_sum = self.is_negative() == other_is_negative;
        let result = Self::build(vm, larger.len() + usize::from(is_sum), is_negative, |out| {
            out[..larger.len()].copy_from_slice(larger);
            if is_sum {
                digits::add_to(out, smaller);
            } else {
                digits::subtract_from(out, smaller);
            }
        });
        Self::check_size(vm, result.digits().len() as u64 * 64).map(|()| result)
    }

    #[inline]
    fn multiply(self, vm: &mut Vm, other: Self) -> Completion<Self> {
        let (left, right) = (self.digits(), other.digits());
        let (longer, shorter) = if left.len() >= right.len() { (left, right) } else { (right, left) };
        let (room, is_negative) = (left.len() + right.len(), self.is_negative() != other.is_negative());
        Self::check_size(vm, room as u64 * 64)?;
        if shorter.len() > LONGEST_SCHOOLBOOK_FACTOR {
            huge::afford(vm, room * size_of::<u64>())?;
            let product = huge::multiply(vm, &self.to_huge(), &other.to_huge())?;
            return Self::from_huge(vm, &product, is_negative);
        }
        Ok(Self::build(vm, room, is_negative, |out| digits::multiply(out, longer, shorter)))
    }

    #[inline]
    fn divide(self, vm: &mut Vm, other: Self, wants_remainder: bool) -> Completion<Self> {
        let (dividend, divisor) = (self.digits(), other.digits());
        if divisor.is_empty() {
            return Err(error::range_error(vm, "Division by zero"));
        }
        if digits::compare(dividend, divisor).is_lt() {
            return Ok(if wants_remainder { self } else { Self::from_u64(vm, 0) });
        }
        let is_negative = self.is_negative() != (other.is_negative() && !wants_remainder);
        if dividend.len() > digits::LONGEST_DIVIDEND && divisor.len() > 1 {
            huge::afford(vm, size_of_val(dividend))?;
            let (quotient, remainder) = huge::divide(vm, &self.to_huge(), &other.to_huge())?;
            return Self::from_huge(vm, &if wants_remainder { remainder } else { quotient }, is_negative);
        }
        Ok(if wants_remainder {
            Self::build(vm, divisor.len(), is_negative, |out| digits::divide(&mut [], out, dividend, divisor))
        } else {
            let room = dividend.len() - divisor.len() + 1;
            Self::build(vm, room, is_negative, |out| digits::divide(out, &mut [], dividend, divisor))
        })
    }

    fn power(self, vm: &mut Vm, exponent: Self) -> Completion<Self> {
        if exponent.is_negative() {
            return Err(error::range_error(vm, "Exponent must be non-negative"));
        }
        let count = exponent.saturated_magnitude();
        if count > 0 && self.bit_length() <= 1 {
            return if self.is_negative() && exponent.to_u64_wrapping() & 1 == 0 { self.negate(vm) } else { Ok(self) };
        }
        Self::check_size(vm, self.bit_length().saturating_sub(1).saturating_mul(count))?;
        let mut result = Self::from_u64(vm, 1);
        if self.digits() == [2] && !self.is_negative() {
            return Self::apply(vm, Arithmetic::ShiftLeft, result, exponent);
        }
        for bit in (0..u64::BITS - count.leading_zeros()).rev() {
            vm.poll()?;
            result = Self::apply(vm, Arithmetic::Multiply, result, result)?;
            if count >> bit & 1 == 1 {
                result = Self::apply(vm, Arithmetic::Multiply, result, self)?;
            }
        }
        Ok(result)
    }

    #[inline]
    fn and(self, vm: &mut Vm, other: Self) -> Self {
        if self.is_negative() || other.is_negative() {
            return self.bitwise(vm, other, |left, right| left & right);
        }
        let pairs = self.digits().iter().zip(other.digits());
        Self::build(vm, pairs.len(), false, |out| out.iter_mut().zip(pairs).for_each(|(to, it)| *to = it.0 & it.1))
    }

    #[inline]
    fn bitwise(self, vm: &mut Vm, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        let is_negative = combine(self.is_negative().into(), other.is_negative().into()) == 1;
        let room = self.digits().len().max(other.digits().len()) + usize::from(is_negative);
        Self::build(vm, room, is_negative, |out| {
            let pairs = self.twos_complement().zip(other.twos_complement());
            out.iter_mut().zip(pairs).for_each(|(to, (left, right))| *to = combine(left, right));
            if is_negative {
                digits::negate(out);
            }
        })
    }

    #[inline]
    fn shift_left(self, vm: &mut Vm, count: u64) -> Completion<Self> {
        if self.digits().is_empty() {
            return Ok(self);
        }
        Self::check_size(vm, self.bit_length().saturating_add(count))?;
        let whole = (count / 64) as usize;
        Ok(Self::build(vm, whole + self.digits().len() + 1, self.is_negative(), |out| {
            digits::shift_left(&mut out[whole..], self.digits(), count as u32 % 64);
        }))
    }

    /// Rounds toward negative infinity.
    #[inline]
    fn shift_right(self, vm: &mut Vm, count: u64) -> Self {
        let (dropped, kept) = self.digits().split_at(self.digits().len().min((count / 64) as usize));
        let bits = count as u32 % 64;
        let rounds_away = self.is_negative()
            && (dropped.iter().any(|&digit| digit != 0) || kept.first().is_some_and(|it| it.trailing_zeros() < bits));
        Self::build(vm, kept.len() + usize::from(rounds_away), self.is_negative(), |out| {
            digits::shift_right(out, kept, bits);
            if rounds_away {
                digits::add_to(out, &[1]);
            }
        })
    }
}
