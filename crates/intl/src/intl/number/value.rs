//! Numbers as exact decimals. <https://tc39.es/ecma402/#sec-tointlmathematicalvalue>

use fixed_decimal::{Decimal, FloatPrecision, Sign};
use smallblock_vm::bigint::BigInt;
use smallblock_vm::convert::Hint;
use smallblock_vm::{Call, Completion, Value, Vm, error, number};

/// Leaves room in a `Decimal`, whose magnitudes have 16 bits, for scaling and padding.
const MAX_DIGITS: usize = 30_000;

#[derive(Clone)]
pub enum Number {
    NaN,
    Infinite { is_negative: bool },
    Finite(Decimal),
}

impl From<f64> for Number {
    fn from(number: f64) -> Self {
        match Decimal::try_from_f64(number, FloatPrecision::RoundTrip) {
            Ok(decimal) => Self::Finite(decimal),
            Err(_) if number.is_nan() => Self::NaN,
            Err(_) => Self::Infinite { is_negative: number < 0.0 },
        }
    }
}

impl Number {
    pub fn from_value(vm: &mut Vm, value: Value) -> Completion<Self> {
        if let Some(integer) = value.as_int() {
            return Ok(Self::Finite(integer.into()));
        }
        let primitive = value.to_primitive(vm, Hint::Number)?;
        if let Some(bigint) = primitive.cast() {
            return Self::from_bigint(vm, bigint);
        }
        let nearest = primitive.to_number(vm)?;
        let Some(string) = primitive.as_string().filter(|_| nearest.is_finite() && nearest != 0.0) else {
            return Ok(nearest.into());
        };
        if let Some(bigint) = BigInt::parse(vm, string)? {
            return Self::from_bigint(vm, bigint);
        }
        let literal: Vec<_> = number::trim(string.flat(vm)?.chars()).iter().map(|unit| unit as u8).collect();
        Ok(parse_literal(&literal).map_or_else(|| nearest.into(), Self::Finite))
    }

    fn from_bigint(vm: &mut Vm, bigint: BigInt) -> Completion<Self> {
        let fits = bigint.bit_length() as f64 * std::f64::consts::LOG10_2 < MAX_DIGITS as f64;
        let decimal = fits.then(|| bigint.to_text(10).parse().ok()).flatten();
        decimal.map(Self::Finite).ok_or_else(|| error::range_error(vm, "Maximum BigInt size exceeded"))
    }

    /// The two arguments of a method such as `formatRange`.
    pub fn range(vm: &mut Vm, call: Call) -> Completion<[Self; 2]> {
        let names = ["start", "end"];
        if let Some(index) = (0..2).find(|&index| call.arg(index).is_undefined()) {
            return Err(error::type_error(vm, &format!("Invalid {} : undefined", names[index])));
        }
        let ends = [Self::from_value(vm, call.arg(0))?, Self::from_value(vm, call.arg(1))?];
        match ends.iter().position(|end| matches!(end, Self::NaN)) {
            Some(index) => Err(error::range_error(vm, &format!("Invalid {} : NaN", names[index]))),
            None => Ok(ends),
        }
    }
}

/// A valid decimal literal that is within the range of a double.
fn parse_literal(literal: &[u8]) -> Option<Decimal> {
    let literal = str::from_utf8(literal).ok()?;
    let (mantissa, exponent) = literal.split_once(['e', 'E']).unwrap_or((literal, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{}{fraction}", whole.trim_start_matches(['+', '-']));
    let significant = digits.trim_start_matches('0');
    let kept = &significant[..significant.len().min(MAX_DIGITS)];
    let scale = exponent.parse::<i64>().ok()? - fraction.len() as i64 + (significant.len() - kept.len()) as i64;
    let mut decimal: Decimal = kept.parse().ok()?;
    decimal.multiply_pow10(scale.try_into().ok()?);
    decimal.sign = if whole.starts_with('-') { Sign::Negative } else { Sign::None };
    Some(decimal)
}
