//! `parseInt` and `parseFloat`, which read a number from the start of a string.

use std::borrow::Cow;

use smallblock_vm::library::{Base, Definition, Native};
use smallblock_vm::{Chars, Completion, Intrinsic, Value, Vm, number};

pub static PARSE_INT: Definition = Definition {
    base: Base::Function(
        Native::new("parseInt", 2, |vm, call| parse_int(vm, call.arg(0), call.arg(1))).with_quick(parse_int_quickly),
    ),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[],
};

pub static PARSE_FLOAT: Definition = Definition {
    base: Base::Function(
        Native::new("parseFloat", 1, |vm, call| parse_float(vm, call.arg(0))).with_quick(parse_float_quickly),
    ),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[],
};

/// Skips white space and a sign, and applies the sign to what `read` makes of the rest.
fn read_signed(chars: Chars, read: impl FnOnce(&[u8]) -> f64) -> Value {
    let bytes: Cow<[u8]> = match number::trim(chars) {
        Chars::Latin1(bytes) => bytes.into(),
        wide => wide.iter().map_while(|unit| u8::try_from(unit).ok().filter(u8::is_ascii_graphic)).collect(),
    };
    let (sign, rest) = match &*bytes {
        [b'-', rest @ ..] => (-1.0, rest),
        [b'+', rest @ ..] | rest => (1.0, rest),
    };
    (sign * read(rest)).into()
}

fn count_digits(bytes: &[u8]) -> usize {
    bytes.iter().take_while(|byte| byte.is_ascii_digit()).count()
}

/// <https://tc39.es/ecma262/#sec-parseint-string-radix>
fn parse_int(vm: &mut Vm, input: Value, radix: Value) -> Completion {
    // These numbers are spelled without an exponent.
    if let Some(number) = input.as_number().filter(|number| (1.0..1e21).contains(&number.abs()))
        && (radix.is_undefined() || radix == Value::int(10))
    {
        return Ok(number.trunc().into());
    }
    let (text, radix) = (input.to_js_string(vm)?, radix.to_int32(vm)?);
    let text = text.flat(vm)?;
    if let (0 | 10, Chars::Latin1(digits)) = (radix, text.chars())
        && let Some(int) = read_small_decimal(digits)
    {
        return Ok(Value::int(int));
    }
    Ok(read_signed(text.chars(), |bytes| match (radix, bytes) {
        (0 | 16, [b'0', b'x' | b'X', digits @ ..]) => read_integer(digits, 16),
        (0, _) => read_integer(bytes, 10),
        (2..=36, _) => read_integer(bytes, radix as u32),
        _ => f64::NAN,
    }))
}

/// The value of a text that is nothing but a few digits.
#[inline(always)]
fn read_small_decimal(digits: &[u8]) -> Option<i32> {
    let append = |sum: i32, digit: &u8| digit.is_ascii_digit().then(|| sum * 10 + i32::from(digit - b'0'));
    (1..=9).contains(&digits.len()).then(|| digits.iter().try_fold(0, append))?
}

/// What each byte is worth in radix 36, or else more than any digit. Testing for letters would be a branch at random.
const DIGITS: &[u8; 256] = &{
    let (mut table, mut byte) = ([u8::MAX; 256], 0);
    while byte < 128 {
        if let Some(digit) = (byte as u8 as char).to_digit(36) {
            table[byte] = digit as u8;
        }
        byte += 1;
    }
    table
};

fn read_integer(bytes: &[u8], radix: u32) -> f64 {
    let (mut count, mut exact) = (0, Some(0u64));
    while let Some(digit) = bytes.get(count).map(|&byte| DIGITS[usize::from(byte)]).filter(|&it| u32::from(it) < radix)
    {
        exact = exact.and_then(|sum| sum.checked_mul(radix.into())?.checked_add(digit.into()));
        count += 1;
    }
    let digits = &bytes[..count];
    let values = digits.iter().filter_map(|&digit| char::from(digit).to_digit(radix));
    match exact {
        _ if digits.is_empty() => f64::NAN,
        Some(exact) => exact as f64,
        None if radix == 10 => number::parse(Chars::Latin1(digits)),
        None if radix.is_power_of_two() => number::parse_binary_radix(digits, radix),
        None => values.fold(0.0, |sum, digit| sum * f64::from(radix) + f64::from(digit)),
    }
}

/// <https://tc39.es/ecma262/#sec-parsefloat-string>
fn parse_float(vm: &mut Vm, input: Value) -> Completion {
    if let Some(number) = input.as_number() {
        return Ok((number + 0.0).into());
    }
    let text = input.to_js_string(vm)?;
    Ok(read_signed(text.flat(vm)?.chars(), |bytes| {
        if bytes.starts_with(b"Infinity") {
            return f64::INFINITY;
        }
        let after_digits = |start: usize| start + count_digits(&bytes[start..]);
        let mut end = after_digits(0);
        if bytes.get(end) == Some(&b'.') {
            end = after_digits(end + 1);
        }
        match bytes[end..] {
            [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => end = after_digits(end + 2),
            _ => {}
        }
        if end == 0 { f64::NAN } else { number::parse(Chars::Latin1(&bytes[..end])) }
    }))
}

extern "C" fn parse_int_quickly(vm: &mut Vm, _: Value, input: Value, radix: Value) -> Option<Value> {
    (input.converts_quietly() && radix.converts_quietly()).then(|| parse_int(vm, input, radix).ok())?
}

extern "C" fn parse_float_quickly(vm: &mut Vm, _: Value, input: Value, _: Value) -> Option<Value> {
    input.converts_quietly().then(|| parse_float(vm, input).ok())?
}
