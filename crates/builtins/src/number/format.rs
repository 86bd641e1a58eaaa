//! Numbers as text, other than in their shortest decimal form.

use smallblock_vm::{JsString, Vm};
use smallvec::SmallVec;

/// No double has more significant decimal digits.
const EXACT_DIGITS: usize = 767;

/// A magnitude in scientific notation.
struct Decimal {
    digits: String,
    /// The power of ten of the first digit.
    exponent: i32,
}

impl Decimal {
    fn parse(text: &str) -> Self {
        let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
        Self { digits: mantissa.replace('.', ""), exponent: exponent.parse().unwrap_or(0) }
    }

    fn shortest(number: f64) -> Self {
        Self::parse(&format!("{:e}", number.abs()))
    }

    /// Rust rounds ties to even and JavaScript away from zero, so a possible tie is settled on the exact digits.
    fn with_precision(number: f64, precision: usize) -> Self {
        let mut decimal = Self::parse(&format!("{:.precision$e}", number.abs()));
        if decimal.digits.ends_with('5') {
            decimal = Self::parse(&format!("{:.EXACT_DIGITS$e}", number.abs()));
        }
        decimal.round(precision);
        decimal
    }

    /// Keeps `count` digits, rounding halves up.
    fn round(&mut self, count: usize) {
        let goes_up = self.digits.as_bytes().get(count).is_some_and(|&digit| digit >= b'5');
        self.digits.truncate(count);
        if goes_up {
            self.digits.truncate(self.digits.trim_end_matches('9').len());
            let last = self.digits.pop();
            self.exponent += i32::from(last.is_none());
            self.digits.push(last.map_or('1', |digit| char::from(digit as u8 + 1)));
            self.digits.extend(std::iter::repeat_n('0', count.saturating_sub(self.digits.len())));
        }
    }

    fn scientific(&self) -> String {
        let (first, rest) = self.digits.split_at(1);
        format!("{first}{}{rest}e{:+}", point(rest), self.exponent)
    }

    /// The digits before and after the point.
    fn positional(&self) -> (String, String) {
        match usize::try_from(self.exponent) {
            Ok(exponent) => {
                let (whole, fraction) = self.digits.split_at(self.digits.len().min(exponent + 1));
                (format!("{whole:0<0$}", exponent + 1), fraction.to_owned())
            }
            Err(_) => ("0".to_owned(), "0".repeat((-1 - self.exponent) as usize) + &self.digits),
        }
    }
}

fn point(fraction: &str) -> &'static str {
    if fraction.is_empty() { "" } else { "." }
}

fn minus(is_negative: bool) -> &'static str {
    if is_negative { "-" } else { "" }
}

/// Without a precision, as many digits as tell the number from its neighbours.
pub fn exponential(finite: f64, precision: Option<usize>) -> String {
    let decimal = precision.map_or_else(|| Decimal::shortest(finite), |count| Decimal::with_precision(finite, count));
    format!("{}{}", minus(finite < 0.0), decimal.scientific())
}

pub fn with_precision(finite: f64, precision: usize) -> String {
    let (sign, decimal) = (minus(finite < 0.0), Decimal::with_precision(finite, precision));
    if !(-6..precision as i32).contains(&decimal.exponent) {
        return format!("{sign}{}", decimal.scientific());
    }
    let (whole, fraction) = decimal.positional();
    format!("{sign}{whole}{}{fraction}", point(&fraction))
}

/// An integer's digits, which may follow a minus sign, with commas between thousands.
pub fn grouped(integer: &str) -> String {
    let mut text = String::new();
    for (index, digit) in integer.char_indices() {
        text.push(digit);
        let remaining = integer.len() - index - 1;
        if digit != '-' && remaining > 0 && remaining.is_multiple_of(3) {
            text.push(',');
        }
    }
    text
}

/// As in the `en-US` locale: grouped, and with at most three decimals.
pub fn localized(number: f64) -> String {
    let sign = minus(number.is_sign_negative());
    if !number.is_finite() {
        return if number.is_nan() { "NaN".to_owned() } else { format!("{sign}∞") };
    }
    let mut decimal = Decimal::shortest(number);
    let Ok(count) = usize::try_from(decimal.exponent + 4) else { return format!("{sign}0") };
    decimal.round(count);
    let (whole, fraction) = decimal.positional();
    let fraction = fraction.trim_end_matches('0');
    format!("{sign}{}{}{fraction}", grouped(&whole), point(fraction))
}

/// Digits past the number's precision are zeros before the point, and left out after it.
pub fn in_radix(finite: f64, radix: u32) -> SmallVec<[u8; 64]> {
    const INEXACT: f64 = (1u64 << 53) as f64;
    let (magnitude, base) = (finite.abs(), f64::from(radix));
    let mut whole = magnitude.floor();
    let mut fraction = magnitude - whole;
    let mut tolerance = ((magnitude.next_up() - magnitude) / 2.0).max(f64::from_bits(1));
    let mut decimals = SmallVec::<[u8; 64]>::new();
    while fraction >= tolerance {
        (fraction, tolerance) = (fraction * base, tolerance * base);
        let digit = fraction as u8;
        decimals.push(digit);
        fraction -= f64::from(digit);
        if (fraction > 0.5 || fraction == 0.5 && digit % 2 == 1) && fraction + tolerance > 1.0 {
            decimals.truncate(decimals.iter().rposition(|&it| u32::from(it) + 1 < radix).map_or(0, |last| last + 1));
            match decimals.last_mut() {
                Some(last) => *last += 1,
                None => whole += 1.0,
            }
            break;
        }
    }

    let mut text = SmallVec::new();
    while whole / base >= INEXACT {
        whole /= base;
        text.push(b'0');
    }
    while whole >= INEXACT {
        let digit = whole % base;
        text.push(symbol(digit as u8));
        whole = (whole - digit) / base;
    }
    let mut rest = whole as u64;
    loop {
        text.push(symbol((rest % u64::from(radix)) as u8));
        rest /= u64::from(radix);
        if rest == 0 {
            break;
        }
    }
    text.extend(minus(finite < 0.0).bytes());
    text.reverse();
    if !decimals.is_empty() {
        text.push(b'.');
        text.extend(decimals.into_iter().map(symbol));
    }
    text
}

#[inline(always)]
fn symbol(digit: u8) -> u8 {
    b"0123456789abcdefghijklmnopqrstuvwxyz"[usize::from(digit)]
}

/// As `in_radix`, for a radix that is a power of two.
#[inline]
pub fn in_binary_radix(vm: &mut Vm, number: u32, radix: u32) -> JsString {
    let (bits, mut rest) = (radix.ilog2(), number);
    if number < radix {
        return JsString::from_unit(vm, symbol(number as u8).into());
    }
    JsString::build(vm, (number.ilog2() / bits + 1) as usize, |text: &mut [u8]| {
        for place in text.iter_mut().rev() {
            *place = symbol((rest & (radix - 1)) as u8);
            rest >>= bits;
        }
    })
}
