//! `Math`. Transcendental functions come from `libm`, so that results do not depend on the system's C library.

mod sum;

use std::f64::consts;
use std::hash::{BuildHasher, RandomState};

use smallblock_vm::library::{Base, Builtin, Definition, Native, constant, method, native_method, to_string_tag};
use smallblock_vm::record::Payload;
use smallblock_vm::{Call, Completion, Intrinsic, Value, Vm, number};

/// A method that applies a pure function to its first argument.
macro_rules! unary {
    ($name:literal, $function:path) => {{
        extern "C" fn compute(number: f64) -> f64 {
            $function(number)
        }
        let native = Native::new($name, 1, |vm, call| Ok(compute(call.arg(0).to_number(vm)?).into()));
        native_method(Native { on_number: Some(compute), ..native })
    }};
}

/// <https://tc39.es/ecma262/#sec-math-object>
pub static MATH: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::ObjectPrototype),
    properties: &[&[
        unary!("abs", f64::abs).known_as(Builtin::MathAbs),
        unary!("acos", libm::acos),
        unary!("acosh", libm::acosh),
        unary!("asin", libm::asin),
        unary!("asinh", libm::asinh),
        unary!("atan", libm::atan),
        unary!("atanh", atanh),
        method("atan2", 2, atan2).with_quick(atan2_quickly),
        unary!("ceil", f64::ceil).known_as(Builtin::MathCeil),
        unary!("cbrt", libm::cbrt),
        unary!("expm1", libm::expm1),
        unary!("clz32", clz32).known_as(Builtin::MathClz32),
        unary!("cos", libm::cos),
        unary!("cosh", libm::cosh),
        unary!("exp", exp),
        unary!("floor", f64::floor).known_as(Builtin::MathFloor),
        unary!("fround", fround).known_as(Builtin::MathFround),
        method("hypot", 2, hypot).with_quick(hypot_quickly),
        method("imul", 2, imul).known_as(Builtin::MathImul),
        unary!("log", libm::log),
        unary!("log1p", libm::log1p),
        unary!("log2", libm::log2),
        unary!("log10", libm::log10),
        method("max", 2, extreme::<true>).known_as(Builtin::MathMax),
        method("min", 2, extreme::<false>).known_as(Builtin::MathMin),
        method("pow", 2, pow).known_as(Builtin::MathPow),
        method("random", 0, |vm, _| Ok(random(vm))).with_quick(random_quickly),
        unary!("round", round).known_as(Builtin::MathRound),
        unary!("sign", sign),
        unary!("sin", libm::sin),
        unary!("sinh", libm::sinh),
        unary!("sqrt", f64::sqrt).known_as(Builtin::MathSqrt),
        unary!("tan", libm::tan),
        unary!("tanh", libm::tanh),
        unary!("trunc", f64::trunc).known_as(Builtin::MathTrunc),
        constant("E", consts::E),
        constant("LN10", consts::LN_10),
        constant("LN2", consts::LN_2),
        constant("LOG10E", consts::LOG10_E),
        constant("LOG2E", consts::LOG2_E),
        constant("PI", consts::PI),
        constant("SQRT1_2", consts::FRAC_1_SQRT_2),
        constant("SQRT2", consts::SQRT_2),
        unary!("f16round", f16round),
        method("sumPrecise", 1, sum::sum_precise),
        to_string_tag("Math"),
    ]],
};

fn atanh(number: f64) -> f64 {
    if number.abs() > 1.0 { f64::NAN } else { libm::atanh(number) }
}

/// `libm` is one unit off at 1, where scripts expect `Math.E`.
fn exp(number: f64) -> f64 {
    if number == 1.0 { consts::E } else { libm::exp(number) }
}

fn clz32(number: f64) -> f64 {
    number::to_int32(number).leading_zeros().into()
}

fn fround(number: f64) -> f64 {
    (number as f32).into()
}

fn f16round(number: f64) -> f64 {
    const FIRST_INFINITE: f64 = 65520.0;
    if number.abs() >= FIRST_INFINITE {
        return f64::INFINITY.copysign(number);
    }
    let spacing = libm::scalbn(1.0, libm::ilogb(number).max(-14) - 10);
    (number / spacing).round_ties_even() * spacing
}

/// Halves go toward positive infinity.
fn round(number: f64) -> f64 {
    let above = number.ceil();
    if above - 0.5 > number { above - 1.0 } else { above }
}

fn sign(number: f64) -> f64 {
    if number == 0.0 { number } else { number.signum() }
}

/// <https://tc39.es/ecma262/#sec-math.atan2>
fn atan2(vm: &mut Vm, call: Call) -> Completion {
    Ok(libm::atan2(call.arg(0).to_number(vm)?, call.arg(1).to_number(vm)?).into())
}

extern "C" fn atan2_quickly(_: &mut Vm, _: Value, y: Value, x: Value) -> Option<Value> {
    Some(libm::atan2(y.as_number()?, x.as_number()?).into())
}

/// <https://tc39.es/ecma262/#sec-math.pow>
fn pow(vm: &mut Vm, call: Call) -> Completion {
    Ok(number::power(call.arg(0).to_number(vm)?, call.arg(1).to_number(vm)?).into())
}

/// <https://tc39.es/ecma262/#sec-math.imul>
fn imul(vm: &mut Vm, call: Call) -> Completion {
    Ok(call.arg(0).to_int32(vm)?.wrapping_mul(call.arg(1).to_int32(vm)?).into())
}

/// <https://tc39.es/ecma262/#sec-math.max>
fn extreme<const IS_MAX: bool>(vm: &mut Vm, call: Call) -> Completion {
    if let [left, right] = *call.args()
        && let Some((left, right)) = left.as_int().zip(right.as_int())
    {
        return Ok(if IS_MAX { left.max(right) } else { left.min(right) }.into());
    }
    let mut best = if IS_MAX { f64::NEG_INFINITY } else { f64::INFINITY };
    for argument in call.args() {
        let number = argument.to_number(vm)?;
        if number.is_nan() || !best.is_nan() && number.total_cmp(&best).is_gt() == IS_MAX {
            best = number;
        }
    }
    Ok(best.into())
}

/// <https://tc39.es/ecma262/#sec-math.hypot>
fn hypot(vm: &mut Vm, call: Call) -> Completion {
    let mut sides = smallvec::SmallVec::<[f64; 4]>::new();
    for argument in call.args() {
        sides.push(argument.to_number(vm)?.abs());
    }
    let longest = sides.iter().copied().fold(0.0, f64::max);
    if longest.is_finite() && sides.iter().any(|side| side.is_nan()) {
        return Ok(Value::NAN);
    }
    if longest == 0.0 || longest.is_infinite() {
        return Ok(longest.into());
    }
    // Scaling prevents overflow, and compensation keeps the error from growing with the count.
    let (sum, _) = sides.iter().map(|side| side / longest).fold((0.0f64, 0.0), |(sum, error), side| {
        let term = side * side - error;
        (sum + term, (sum + term - sum) - term)
    });
    Ok((sum.sqrt() * longest).into())
}

/// Rounds as `hypot` does: with two sides, one term is 1 and nothing is compensated.
extern "C" fn hypot_quickly(_: &mut Vm, _: Value, first: Value, second: Value) -> Option<Value> {
    let (first, second) = (first.as_number()?.abs(), second.as_number()?.abs());
    let (shorter, longer) = if first < second { (first, second) } else { (second, first) };
    let ratio = shorter / longer;
    (!ratio.is_nan()).then(|| ((1.0 + ratio * ratio).sqrt() * longer).into())
}

/// The state of xorshift128+, which is never all zero.
struct Generator([u64; 2]);

impl Payload for Generator {}

impl Default for Generator {
    fn default() -> Self {
        let entropy = RandomState::new();
        Self([entropy.hash_one(0), entropy.hash_one(1) | 1])
    }
}

/// <https://tc39.es/ecma262/#sec-math.random>
#[inline]
fn random(vm: &mut Vm) -> Value {
    let state = &mut vm.extension::<Generator>().0;
    let [first, second] = *state;
    let mixed = first ^ first << 23;
    *state = [second, mixed ^ second ^ mixed >> 18 ^ second >> 5];
    Value::double((first.wrapping_add(second) >> 11) as f64 / (1u64 << 53) as f64)
}

extern "C" fn random_quickly(vm: &mut Vm, _: Value, _: Value, _: Value) -> Option<Value> {
    Some(random(vm))
}
