//! Numbers to and from text, and the arithmetic in which JavaScript differs from Rust.

use crate::Vm;
use crate::string::{Chars, JsString, names};

const CACHED: usize = 512;

/// Recent results of `to_string`. Emptied at each collection.
pub(crate) struct Cache([Option<(u64, JsString)>; CACHED]);

impl Default for Cache {
    fn default() -> Self {
        Self([None; CACHED])
    }
}

impl Cache {
    pub fn clear(&mut self) {
        *self = Self::default();
    }
}

pub fn to_string(vm: &mut Vm, number: f64) -> JsString {
    let int = number as i32;
    let is_int = f64::from(int) == number;
    let place = if is_int { int as usize } else { (number.to_bits() >> 32 ^ number.to_bits()) as usize } % CACHED;
    if let Some((bits, string)) = vm.number_strings.0[place]
        && bits == number.to_bits()
    {
        return string;
    }
    let string =
        if is_int { int_to_string(vm, int) } else { with_text(number, |text| JsString::from_latin1(vm, text)) };
    vm.number_strings.0[place] = Some((number.to_bits(), string));
    string
}

/// Writes the digits where they stay, since copying them at once would stall the processor.
#[inline]
fn int_to_string(vm: &mut Vm, int: i32) -> JsString {
    if let 0..10 = int {
        return names::character(b'0' + int as u8);
    }
    let (mut rest, sign) = (int.unsigned_abs(), usize::from(int < 0));
    JsString::build(vm, sign + rest.ilog10() as usize + 1, |out: &mut [u8]| {
        out[0] = b'-';
        for digit in out[sign..].iter_mut().rev() {
            (*digit, rest) = (b'0' + (rest % 10) as u8, rest / 10);
        }
    })
}

/// Lends the number's text to `use_it`. <https://tc39.es/ecma262/#sec-numeric-types-number-tostring>
#[inline]
pub fn with_text<R>(number: f64, use_it: impl FnOnce(&[u8]) -> R) -> R {
    // The quicker formatter is not made for JavaScript, but in this range it differs only by a trailing `.0`.
    if (1e-4..1e15).contains(&number.abs()) {
        let mut buffer = zmij::Buffer::new();
        let text = buffer.format_finite(number).as_bytes();
        return use_it(if number as i64 as f64 == number { &text[..text.len() - 2] } else { text });
    }
    use_it(ryu_js::Buffer::new().format(number).as_bytes())
}

/// White space or a line terminator.
#[inline]
pub fn is_space(unit: u16) -> bool {
    matches!(unit, 9..=13 | 0x20 | 0xa0 | 0x1680 | 0x2000..=0x200a | 0x2028 | 0x2029 | 0x202f | 0x205f | 0x3000 | 0xfeff)
}

#[inline(always)]
pub fn trim(chars: Chars) -> Chars {
    match chars {
        Chars::Latin1([b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~']) => chars,
        _ => trim_slowly(chars),
    }
}

fn trim_slowly(chars: Chars) -> Chars {
    let start = chars.iter().position(|unit| !is_space(unit)).unwrap_or(chars.len());
    chars.slice(start..chars.iter().rposition(|unit| !is_space(unit)).map_or(start, |last| last + 1))
}

/// <https://tc39.es/ecma262/#sec-stringtonumber>
pub fn parse(chars: Chars) -> f64 {
    let chars = trim(chars);
    let wide;
    let bytes = match chars {
        Chars::Latin1(bytes) => bytes,
        Chars::Utf16(_) => {
            wide = chars.to_wtf8();
            &wide
        }
    };
    match bytes {
        [] => 0.0,
        [_, ..] if bytes.len() <= 15 && bytes.iter().all(u8::is_ascii_digit) => {
            bytes.iter().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0')) as f64
        }
        b"Infinity" | b"+Infinity" => f64::INFINITY,
        b"-Infinity" => f64::NEG_INFINITY,
        [b'0', b'x' | b'X', digits @ ..] => parse_binary_radix(digits, 16),
        [b'0', b'o' | b'O', digits @ ..] => parse_binary_radix(digits, 8),
        [b'0', b'b' | b'B', digits @ ..] => parse_binary_radix(digits, 2),
        // Rust also accepts `inf` and `nan`, which end in a letter.
        [.., b'0'..=b'9' | b'.'] => str::from_utf8(bytes).ok().and_then(|text| text.parse().ok()).unwrap_or(f64::NAN),
        _ => f64::NAN,
    }
}

/// Digits in a radix that is a power of two, correctly rounded. NaN if there are none, or any is invalid.
pub fn parse_binary_radix(digits: &[u8], radix: u32) -> f64 {
    let (mut mantissa, mut exponent) = (0u128, 0i32);
    for &digit in digits {
        let Some(digit) = char::from(digit).to_digit(radix) else { return f64::NAN };
        if mantissa >> 120 == 0 {
            mantissa = mantissa * u128::from(radix) + u128::from(digit);
        } else {
            mantissa |= u128::from(digit != 0);
            exponent = exponent.saturating_add(radix.ilog2() as i32);
        }
    }
    if digits.is_empty() { f64::NAN } else { libm::scalbn(mantissa as f64, exponent) }
}

/// Wraps modulo 2^32.
#[inline]
pub extern "C" fn to_int32(number: f64) -> i32 {
    if number.abs() < i64::MAX as f64 { number as i64 as i32 } else { (number % 4_294_967_296.0) as i64 as i32 }
}

pub extern "C" fn remainder(dividend: f64, divisor: f64) -> f64 {
    let (left, right) = (dividend as i64, divisor as i64);
    let are_integers = left as f64 == dividend && right as f64 == divisor && left.max(right) < i64::MAX;
    left.checked_rem(right)
        .filter(|_| are_integers)
        .map_or_else(|| dividend % divisor, |rest| (rest as f64).copysign(dividend))
}

pub extern "C" fn power(base: f64, exponent: f64) -> f64 {
    if exponent.is_nan() || base.abs() == 1.0 && exponent.is_infinite() { f64::NAN } else { base.powf(exponent) }
}
