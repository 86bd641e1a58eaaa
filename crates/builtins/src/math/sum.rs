//! Exact summation, in a fixed-point number wide enough for any double.

use smallblock_vm::iterator::IteratorRecord;
use smallblock_vm::{Call, Completion, Vm, error};

const FRACTION_BITS: u32 = 52;
/// The lowest bit of the sum is worth two to this power.
const LOWEST_EXPONENT: i32 = -1074;

/// Each limb stands for 64 bits. Its upper half collects carries until the end.
struct Sum([i128; 35]);

impl Sum {
    fn add(&mut self, finite: f64) {
        let exponent = (finite.abs().to_bits() >> FRACTION_BITS) as usize;
        let mantissa = finite.to_bits() & ((1 << FRACTION_BITS) - 1) | u64::from(exponent != 0) << FRACTION_BITS;
        let position = exponent.saturating_sub(1);
        let (shifted, sign) = (i128::from(mantissa) << (position % 64), finite.signum() as i128);
        self.0[position / 64] += sign * i128::from(shifted as u64);
        self.0[position / 64 + 1] += sign * (shifted >> 64);
    }

    /// The sum times `sign`, as digits, unless that is negative.
    fn digits(&self, sign: i128) -> Option<[u64; 35]> {
        let mut carry = 0;
        let digits = self.0.map(|limb| {
            let total = limb * sign + carry;
            carry = total >> 64;
            total as u64
        });
        (carry == 0).then_some(digits)
    }

    fn rounded(&self) -> f64 {
        let magnitude = |digits: [u64; 35]| {
            let low = digits.iter().rposition(|&digit| digit != 0).unwrap_or(0).saturating_sub(1);
            let is_inexact = digits[..low].iter().any(|&digit| digit != 0);
            let leading = u128::from(digits[low + 1]) << 64 | u128::from(digits[low]) | u128::from(is_inexact);
            libm::scalbn(leading as f64, low as i32 * 64 + LOWEST_EXPONENT)
        };
        self.digits(1).map_or_else(|| -self.digits(-1).map_or(0.0, magnitude), magnitude)
    }
}

/// <https://tc39.es/ecma262/#sec-math.sumprecise>
pub fn sum_precise(vm: &mut Vm, call: Call) -> Completion {
    let mut sum = Sum([0; _]);
    // Follows what the fixed-point sum cannot hold: minus zero, infinities and NaN.
    let mut special = -0.0f64;
    IteratorRecord::open(vm, call.arg(0))?.for_each(vm, |vm, value| {
        let Some(number) = value.as_number() else {
            let message = format!("{} is not a number", error::describe(vm, value));
            return Err(error::type_error(vm, &message));
        };
        if number == 0.0 || !number.is_finite() {
            special += number;
        } else {
            special += 0.0;
            sum.add(number);
        }
        Ok(())
    })?;
    Ok(if special.to_bits() == 0 { sum.rounded() } else { special }.into())
}
