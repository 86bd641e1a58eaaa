//! Arithmetic on magnitudes: slices of 64-bit digits, least significant first. Nothing here allocates.
//!
//! Operands have no leading zeros. Every `out` starts zeroed and is long enough for the result.

use std::cmp::Ordering;

/// The longest dividend that `divide` takes.
pub const LONGEST_DIVIDEND: usize = 64;

#[inline]
pub fn compare(left: &[u64], right: &[u64]) -> Ordering {
    left.len().cmp(&right.len()).then_with(|| left.iter().rev().cmp(right.iter().rev()))
}

/// Applies an addition or subtraction with carry in place, and returns the carry out of `target`.
#[inline(always)]
fn ripple(target: &mut [u64], operand: &[u64], step: impl Fn(u64, u64, bool) -> (u64, bool)) -> bool {
    let (low, high) = target.split_at_mut(operand.len());
    let mut carry = false;
    for (digit, &other) in low.iter_mut().zip(operand) {
        (*digit, carry) = step(*digit, other, carry);
    }
    for digit in high {
        if !carry {
            break;
        }
        (*digit, carry) = step(*digit, 0, carry);
    }
    carry
}

#[inline]
pub fn add_to(target: &mut [u64], operand: &[u64]) -> bool {
    ripple(target, operand, u64::carrying_add)
}

#[inline]
pub fn subtract_from(target: &mut [u64], operand: &[u64]) -> bool {
    ripple(target, operand, u64::borrowing_sub)
}

/// Two's complement negation.
pub fn negate(target: &mut [u64]) {
    target.iter_mut().for_each(|digit| *digit = !*digit);
    add_to(target, &[1]);
}

/// The endless two's complement digits of a signed value.
#[inline]
pub fn twos_complement(magnitude: &[u64], is_negative: bool) -> impl Iterator<Item = u64> {
    let (mask, mut carry) = (u64::from(is_negative).wrapping_neg(), is_negative);
    magnitude.iter().copied().chain(std::iter::repeat(0)).map(move |mut digit| {
        (digit, carry) = (digit ^ mask).overflowing_add(carry.into());
        digit
    })
}

#[inline]
pub fn multiply(out: &mut [u64], left: &[u64], right: &[u64]) {
    for (index, &factor) in right.iter().enumerate() {
        let mut carry = 0;
        for (sum, &digit) in out[index..].iter_mut().zip(left) {
            (*sum, carry) = digit.carrying_mul_add(factor, carry, *sum);
        }
        out[index + left.len()] = carry;
    }
}

/// Shifts by less than a digit. `out` is one longer than `source`.
#[inline]
pub fn shift_left(out: &mut [u64], source: &[u64], bits: u32) {
    let mut carry = 0;
    for (to, &digit) in out.iter_mut().zip(source) {
        (*to, carry) = (digit << bits | carry, digit.unbounded_shr(64 - bits));
    }
    out[source.len()] = carry;
}

/// Shifts by less than a digit.
#[inline]
pub fn shift_right(out: &mut [u64], source: &[u64], bits: u32) {
    let mut carry = 0;
    for (to, &digit) in out.iter_mut().zip(source).rev() {
        (*to, carry) = (digit >> bits | carry, digit.unbounded_shl(64 - bits));
    }
}

#[inline(always)]
fn join(high: u64, low: u64) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

/// Schoolbook division by a divisor that is neither zero nor longer than the dividend. An output may be empty if it
/// is not wanted.
#[inline]
pub fn divide(quotient: &mut [u64], remainder: &mut [u64], dividend: &[u64], divisor: &[u64]) {
    match (divisor, dividend.len()) {
        (&[divisor], _) => divide_by_digit(quotient, remainder, dividend, divisor),
        (_, ..=11) => divide_within::<12>(quotient, remainder, dividend, divisor),
        _ => divide_within::<{ LONGEST_DIVIDEND + 1 }>(quotient, remainder, dividend, divisor),
    }
}

fn divide_by_digit(quotient: &mut [u64], remainder: &mut [u64], dividend: &[u64], divisor: u64) {
    let mut rest = 0;
    for (index, &digit) in dividend.iter().enumerate().rev() {
        let part = if rest == 0 { digit / divisor } else { (join(rest, digit) / u128::from(divisor)) as u64 };
        rest = digit.wrapping_sub(part.wrapping_mul(divisor));
        if let Some(to) = quotient.get_mut(index) {
            *to = part;
        }
    }
    remainder.fill(rest);
}

/// Knuth's algorithm D, with scratch space of `ROOM` digits.
fn divide_within<const ROOM: usize>(quotient: &mut [u64], remainder: &mut [u64], dividend: &[u64], divisor: &[u64]) {
    let length = divisor.len();
    let shift = divisor[length - 1].leading_zeros();
    let (mut rest, mut scaled) = ([0; ROOM], [0; ROOM]);
    shift_left(&mut rest, dividend, shift);
    shift_left(&mut scaled, divisor, shift);
    let scaled = &scaled[..length];
    let (top, second) = (u128::from(scaled[length - 1]), u128::from(scaled[length - 2]));
    for index in (0..=dividend.len() - length).rev() {
        let window = &mut rest[index..=index + length];
        let leading = join(window[length], window[length - 1]);
        if leading < top {
            continue;
        }
        let mut guess = (leading / top).min(u64::MAX.into());
        let mut left_over = leading - guess * top;
        while left_over >> 64 == 0 && guess * second > join(left_over as u64, window[length - 2]) {
            (guess, left_over) = (guess - 1, left_over + top);
        }
        let (mut guess, mut carry) = (guess as u64, 0);
        for (digit, &factor) in window.iter_mut().zip(scaled) {
            let (low, high) = factor.carrying_mul(guess, carry);
            let (difference, borrow) = digit.overflowing_sub(low);
            (*digit, carry) = (difference, high + u64::from(borrow));
        }
        if window[length] < carry {
            guess -= 1;
            add_to(window, scaled);
        }
        if let Some(to) = quotient.get_mut(index) {
            *to = guess;
        }
    }
    shift_right(remainder, &rest[..length], shift);
}
