//! Operations that could take too long to do in one go. They are split until the library can do a piece in a millisecond
//! or so, and the script may be terminated between pieces.

use num_bigint::BigUint;
use num_integer::Integer;

use crate::{Completion, Vm, gc};

const PIECE_BITS: u64 = 1 << 17;

/// To be called before an operation whose largest number has this many bytes. Its pieces lie outside the heap.
pub fn afford(vm: &mut Vm, bytes: usize) -> Completion<()> {
    const COPIES: usize = 6;
    gc::afford(vm, bytes * COPIES)
}

/// The part above `bits`, and the part below.
fn split(number: &BigUint, bits: u64) -> (BigUint, BigUint) {
    let high = number >> bits;
    let low = number - (&high << bits);
    (high, low)
}

/// Karatsuba's method.
pub fn multiply(vm: &mut Vm, left: &BigUint, right: &BigUint) -> Completion<BigUint> {
    vm.poll()?;
    let half = left.bits().max(right.bits()) / 2;
    if half <= PIECE_BITS || left.bits().min(right.bits()) <= 64 {
        return Ok(left * right);
    }
    let ((left_high, left_low), (right_high, right_low)) = (split(left, half), split(right, half));
    let (high, low) = (multiply(vm, &left_high, &right_high)?, multiply(vm, &left_low, &right_low)?);
    let middle = multiply(vm, &(left_high + left_low), &(right_high + right_low))? - &high - &low;
    Ok((high << (2 * half)) + (middle << half) + low)
}

/// The quotient and the remainder.
pub fn divide(vm: &mut Vm, dividend: &BigUint, divisor: &BigUint) -> Completion<(BigUint, BigUint)> {
    const GUARD_BITS: u64 = 64;
    vm.poll()?;
    let quotient_bits = dividend.bits().saturating_sub(divisor.bits());
    if dividend.bits() <= PIECE_BITS || quotient_bits <= GUARD_BITS {
        return Ok(dividend.div_rem(divisor));
    }
    if let Some(ignored @ 1..) = divisor.bits().checked_sub(quotient_bits + GUARD_BITS) {
        // The leading bits give the quotient, or one more.
        let guess = divide(vm, &(dividend >> ignored), &(divisor >> ignored))?.0;
        let product = multiply(vm, &guess, divisor)?;
        return Ok(if product > *dividend {
            (guess - 1u8, dividend + divisor - product)
        } else {
            (guess, dividend - product)
        });
    }
    let half = quotient_bits / 2;
    let (high, low) = split(dividend, half);
    let (upper, carried) = divide(vm, &high, divisor)?;
    let (lower, remainder) = divide(vm, &((carried << half) + low), divisor)?;
    Ok(((upper << half) + lower, remainder))
}

/// How many digits of the radix make a piece.
fn piece_digits(radix: u32) -> usize {
    (PIECE_BITS / 4) as usize / radix.ilog2() as usize
}

/// The radix to the power of one piece's digits, two pieces', four pieces' and so on, while that is fewer than `digits`.
fn powers(vm: &mut Vm, radix: u32, digits: usize) -> Completion<Vec<BigUint>> {
    let mut powers: Vec<BigUint> = Vec::new();
    while !radix.is_power_of_two() && piece_digits(radix) << powers.len() < digits {
        powers.push(match powers.last() {
            Some(last) => multiply(vm, last, last)?,
            None => BigUint::from(radix).pow(piece_digits(radix) as u32),
        });
    }
    Ok(powers)
}

pub fn to_text(vm: &mut Vm, number: &BigUint, radix: u32) -> Completion<String> {
    /// Appends at least `width` digits.
    fn write(
        vm: &mut Vm,
        text: &mut String,
        number: &BigUint,
        radix: u32,
        powers: &[BigUint],
        width: usize,
    ) -> Completion<()> {
        match powers.split_last() {
            Some((power, smaller)) if number < power => write(vm, text, number, radix, smaller, width),
            Some((power, smaller)) => {
                let ((high, low), low_width) = (divide(vm, number, power)?, piece_digits(radix) << smaller.len());
                write(vm, text, &high, radix, smaller, width.saturating_sub(low_width))?;
                write(vm, text, &low, radix, smaller, low_width)
            }
            None => {
                let digits = number.to_str_radix(radix);
                text.extend(std::iter::repeat_n('0', width.saturating_sub(digits.len())));
                text.push_str(&digits);
                Ok(())
            }
        }
    }
    let digits = (number.bits() as f64 / f64::from(radix).log2()) as usize;
    afford(vm, digits.max(number.bits() as usize / 4) / 2)?;
    let (powers, mut text) = (powers(vm, radix, digits)?, String::new());
    write(vm, &mut text, number, radix, &powers, 0).map(|()| text)
}

/// `digits` are characters, all valid in the radix.
pub fn parse(vm: &mut Vm, digits: &[u8], radix: u32) -> Completion<BigUint> {
    fn read(vm: &mut Vm, digits: &[u8], radix: u32, powers: &[BigUint]) -> Completion<BigUint> {
        let Some((power, smaller)) = powers.split_last() else {
            return Ok(BigUint::parse_bytes(digits, radix).unwrap_or_default());
        };
        let (high, low) = digits.split_at(digits.len().saturating_sub(piece_digits(radix) << smaller.len()));
        let high = read(vm, high, radix, smaller)?;
        Ok(multiply(vm, &high, power)? + read(vm, low, radix, smaller)?)
    }
    afford(vm, digits.len() / 2)?;
    let powers = powers(vm, radix, digits.len())?;
    read(vm, digits, radix, &powers)
}
