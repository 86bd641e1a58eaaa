//! `Number`, `parseInt` and `parseFloat`.

pub mod format;
mod parse;

pub use parse::{PARSE_FLOAT, PARSE_INT};
use smallblock_vm::bigint::BigInt;
use smallblock_vm::convert::MAX_SAFE_INTEGER;
use smallblock_vm::library::{Base, Definition, Native, constant, link, method, prototype};
use smallblock_vm::{Call, Completion, Intrinsic, JsString, Kind, Value, Vm, error, number};

use crate::primitive;

/// A function that says whether its argument is a number that passes a test.
macro_rules! predicate {
    ($name:literal, $test:expr) => {{
        extern "C" fn quickly(_: &mut Vm, _: Value, value: Value, _: Value) -> Option<Value> {
            Some(value.as_number().is_some_and($test).into())
        }
        method($name, 1, |_, call| Ok(call.arg(0).as_number().is_some_and($test).into())).with_quick(quickly)
    }};
}

pub static CONSTRUCTOR: Definition = Definition {
    base: Base::Function(Native::constructor("Number", 1, construct).with_quick(convert_quickly)),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[&[
        prototype(Intrinsic::NumberPrototype),
        predicate!("isFinite", f64::is_finite),
        predicate!("isInteger", is_integer),
        predicate!("isNaN", f64::is_nan),
        predicate!("isSafeInteger", |it| is_integer(it) && it.abs() <= MAX_SAFE),
        link("parseFloat", Intrinsic::ParseFloat),
        link("parseInt", Intrinsic::ParseInt),
        constant("MAX_VALUE", f64::MAX),
        constant("MIN_VALUE", f64::from_bits(1)),
        constant("NaN", f64::NAN),
        constant("NEGATIVE_INFINITY", f64::NEG_INFINITY),
        constant("POSITIVE_INFINITY", f64::INFINITY),
        constant("MAX_SAFE_INTEGER", MAX_SAFE),
        constant("MIN_SAFE_INTEGER", -MAX_SAFE),
        constant("EPSILON", f64::EPSILON),
    ]],
};

pub static PROTOTYPE: Definition = Definition {
    base: Base::Custom(|vm, prototype| primitive::prototype(vm, Kind::NumberWrapper, prototype, Value::int(0))),
    prototype: Some(Intrinsic::ObjectPrototype),
    properties: &[&[
        link("constructor", Intrinsic::Number),
        method("toExponential", 1, to_exponential),
        method("toFixed", 1, to_fixed),
        method("toPrecision", 1, to_precision),
        method("toString", 1, to_string),
        method("valueOf", 0, |vm, call| this_number(vm, call).map(Value::from)),
        method("toLocaleString", 0, to_locale_string),
    ]],
};

const MAX_SAFE: f64 = MAX_SAFE_INTEGER as f64;

/// <https://tc39.es/ecma262/#sec-number-constructor-number-value>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    let numeric = call.args().first().map_or(Ok(Value::int(0)), |value| value.to_numeric(vm))?;
    let number = numeric.cast().map_or(numeric, |bigint: BigInt| bigint.to_number().into());
    primitive::construct(vm, call, number)
}

/// `undefined` may stand for no argument, which has another result.
extern "C" fn convert_quickly(vm: &mut Vm, _: Value, value: Value, _: Value) -> Option<Value> {
    if let Some(bigint) = value.cast::<BigInt>() {
        return Some(bigint.to_number().into());
    }
    value.defined().filter(|value| value.converts_quietly())?.to_numeric(vm).ok()
}

fn is_integer(number: f64) -> bool {
    number.is_finite() && (number.abs() > MAX_SAFE || number as i64 as f64 == number)
}

fn this_number(vm: &mut Vm, call: Call) -> Completion<f64> {
    primitive::this(vm, call, Kind::NumberWrapper, "Number", Value::as_number)
}

fn digit_count(vm: &mut Vm, count: f64, least: u8, subject: &str) -> Completion<u8> {
    if (least.into()..=100.0).contains(&count) {
        return Ok(count as u8);
    }
    Err(error::range_error(vm, &format!("{subject} argument must be between {least} and 100")))
}

/// <https://tc39.es/ecma262/#sec-number.prototype.toexponential>
fn to_exponential(vm: &mut Vm, call: Call) -> Completion {
    let (number, fraction) = (this_number(vm, call)?, call.arg(0).to_integer(vm)?);
    if !number.is_finite() {
        return Ok(number::to_string(vm, number).into());
    }
    let fraction = digit_count(vm, fraction, 0, "toExponential()")?;
    let precision = call.arg(0).defined().map(|_| usize::from(fraction) + 1);
    Ok(JsString::new(vm, &format::exponential(number, precision)).into())
}

/// <https://tc39.es/ecma262/#sec-number.prototype.tofixed>
fn to_fixed(vm: &mut Vm, call: Call) -> Completion {
    let (number, fraction) = (this_number(vm, call)?, call.arg(0).to_integer(vm)?);
    let fraction = digit_count(vm, fraction, 0, "toFixed() digits")?;
    Ok(JsString::new(vm, ryu_js::Buffer::new().format_to_fixed(number, fraction)).into())
}

/// <https://tc39.es/ecma262/#sec-number.prototype.toprecision>
fn to_precision(vm: &mut Vm, call: Call) -> Completion {
    let number = this_number(vm, call)?;
    let precision = call.arg(0).defined().map(|precision| precision.to_integer(vm)).transpose()?;
    let Some(precision) = precision.filter(|_| number.is_finite()) else {
        return Ok(number::to_string(vm, number).into());
    };
    let precision = digit_count(vm, precision, 1, "toPrecision()")?;
    Ok(JsString::new(vm, &format::with_precision(number, precision.into())).into())
}

/// The argument of a `toString` method.
pub fn to_radix(vm: &mut Vm, radix: Value) -> Completion<u32> {
    match radix.defined().map_or(Ok(10.0), |radix| radix.to_integer(vm))? {
        radix @ 2.0..=36.0 => Ok(radix as u32),
        _ => Err(error::range_error(vm, "toString() radix argument must be between 2 and 36")),
    }
}

/// <https://tc39.es/ecma262/#sec-number.prototype.tostring>
fn to_string(vm: &mut Vm, call: Call) -> Completion {
    let (number, radix) = (this_number(vm, call)?, to_radix(vm, call.arg(0))?);
    if radix == 10 || !number.is_finite() {
        return Ok(number::to_string(vm, number).into());
    }
    if radix.is_power_of_two() && f64::from(number as u32) == number {
        return Ok(format::in_binary_radix(vm, number as u32, radix).into());
    }
    Ok(JsString::from_latin1(vm, &format::in_radix(number, radix)).into())
}

/// <https://tc39.es/ecma262/#sec-number.prototype.tolocalestring>
fn to_locale_string(vm: &mut Vm, call: Call) -> Completion {
    let number = this_number(vm, call)?;
    Ok(JsString::new(vm, &format::localized(number)).into())
}
