//! What the operators mean, for any operands.

use std::cmp::Ordering;

use crate::bigint::BigInt;
use crate::cache::shared;
use crate::cell::Kind;
use crate::convert::Hint;
use crate::function::Function;
use crate::key::symbols;
use crate::library::Builtin;
use crate::string::names;
use crate::value::Variant;
use crate::{Completion, Value, Vm, error, number};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Exponentiate,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
}

impl Arithmetic {
    /// The result, if it is an int32 that is quick to compute.
    #[inline(always)]
    pub fn on_ints(self, left: i32, right: i32) -> Option<i32> {
        match self {
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right).filter(|&product| product != 0 || (left | right) >= 0),
            Self::Remainder if left >= 0 && right > 0 => Some(left % right),
            Self::Divide | Self::Remainder | Self::Exponentiate => None,
            Self::BitAnd => Some(left & right),
            Self::BitOr => Some(left | right),
            Self::BitXor => Some(left ^ right),
            Self::ShiftLeft => Some(left.wrapping_shl(right as u32)),
            Self::ShiftRight => Some(left.wrapping_shr(right as u32)),
            Self::ShiftRightUnsigned => (left as u32).wrapping_shr(right as u32).try_into().ok(),
        }
    }

    #[inline(always)]
    pub fn on_numbers(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
            Self::Remainder => number::remainder(left, right),
            Self::Exponentiate => number::power(left, right),
            Self::ShiftRightUnsigned => {
                (number::to_int32(left) as u32).wrapping_shr(number::to_int32(right) as u32).into()
            }
            _ => self.on_ints(number::to_int32(left), number::to_int32(right)).unwrap_or_default().into(),
        }
    }

    #[inline]
    pub fn apply(self, vm: &mut Vm, mut left: Value, mut right: Value) -> Completion {
        if self == Self::Add {
            (left, right) = (left.to_primitive(vm, Hint::Default)?, right.to_primitive(vm, Hint::Default)?);
            if left.is_string() || right.is_string() {
                let (left, right) = (left.to_js_string(vm)?, right.to_js_string(vm)?);
                return left.concat(vm, right).map(Value::from);
            }
        }
        let (left, right) = (left.to_numeric(vm)?, right.to_numeric(vm)?);
        if let Some((left, right)) = left.as_number().zip(right.as_number()) {
            return Ok(self.on_numbers(left, right).into());
        }
        match left.cast().zip(right.cast()) {
            Some((left, right)) => BigInt::apply(vm, self, left, right).map(Value::from),
            None => Err(error::type_error(vm, "Cannot mix BigInt and other types, use explicit conversions")),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Relation {
    Equal,
    StrictEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Relation {
    #[inline(always)]
    pub fn holds(self, order: Option<Ordering>) -> bool {
        order.is_some_and(match self {
            Self::Equal | Self::StrictEqual => Ordering::is_eq,
            Self::Less => Ordering::is_lt,
            Self::LessOrEqual => Ordering::is_le,
            Self::Greater => Ordering::is_gt,
            Self::GreaterOrEqual => Ordering::is_ge,
        })
    }

    /// It polls, since strings and BigInts can be long.
    #[inline]
    pub fn apply(self, vm: &mut Vm, left: Value, right: Value) -> Completion<bool> {
        vm.poll()?;
        match self {
            Self::StrictEqual => Ok(strict_equals(vm, left, right)),
            Self::Equal => loose_equals(vm, left, right),
            _ => {
                let (left, right) = (left.to_primitive(vm, Hint::Number)?, right.to_primitive(vm, Hint::Number)?);
                compare_primitives(vm, left, right).map(|order| self.holds(order))
            }
        }
    }
}

fn compare_primitives(vm: &mut Vm, left: Value, right: Value) -> Completion<Option<Ordering>> {
    Ok(match (left.variant(), right.variant()) {
        (Variant::String(left), Variant::String(right)) => Some(left.compare(vm, right)),
        (Variant::BigInt(left), Variant::BigInt(right)) => Some(left.compare(right)),
        (Variant::BigInt(left), Variant::String(right)) => BigInt::parse(vm, right)?.map(|right| left.compare(right)),
        (Variant::BigInt(left), _) => left.compare_to_number(right.to_number(vm)?),
        (_, Variant::BigInt(_)) => compare_primitives(vm, right, left)?.map(Ordering::reverse),
        _ => left.to_number(vm)?.partial_cmp(&right.to_number(vm)?),
    })
}

#[inline]
pub fn strict_equals(vm: &mut Vm, left: Value, right: Value) -> bool {
    if left.is_cell() && right.is_cell() {
        left == right
            || match left.as_string().zip(right.as_string()) {
                Some((left, right)) => left.equals(vm, right),
                None => {
                    left.cast::<BigInt>().zip(right.cast()).is_some_and(|(left, right)| left.compare(right).is_eq())
                }
            }
    } else {
        left.as_number().map_or(left == right, |number| Some(number) == right.as_number())
    }
}

/// As `Object.is`.
#[inline]
pub fn same_value(vm: &mut Vm, left: Value, right: Value) -> bool {
    match left.as_number().zip(right.as_number()) {
        Some((left, right)) => Value::double(left) == Value::double(right),
        None => strict_equals(vm, left, right),
    }
}

/// As `includes` and `Map`.
#[inline]
pub fn same_value_zero(vm: &mut Vm, left: Value, right: Value) -> bool {
    strict_equals(vm, left, right)
        || left.as_number().is_some_and(f64::is_nan) && right.as_number().is_some_and(f64::is_nan)
}

fn loose_equals(vm: &mut Vm, left: Value, right: Value) -> Completion<bool> {
    if left.is_nullish() || right.is_nullish() {
        return Ok(left.is_nullish() && right.is_nullish());
    }
    if left.is_object() && right.is_object() {
        return Ok(left == right);
    }
    if left.is_object() || right.is_object() {
        let (left, right) = (left.to_primitive(vm, Hint::Default)?, right.to_primitive(vm, Hint::Default)?);
        return loose_equals(vm, left, right);
    }
    if left.kind() == Some(Kind::Symbol) || right.kind() == Some(Kind::Symbol) || left.is_string() && right.is_string()
    {
        return Ok(strict_equals(vm, left, right));
    }
    Ok(compare_primitives(vm, left, right)? == Some(Ordering::Equal))
}

/// <https://tc39.es/ecma262/#sec-instanceofoperator>
pub fn instance_of(vm: &mut Vm, value: Value, constructor: Value) -> Completion<bool> {
    if !constructor.is_object() {
        return Err(error::type_error(vm, "Right-hand side of 'instanceof' is not an object"));
    }
    let method = shared::load_watching(vm, constructor, symbols::has_instance())?;
    match Some(method).filter(|method| !method.is_nullish()) {
        Some(method) if method.builtin() != Builtin::FunctionHasInstance => {
            Ok(method.call(vm, constructor, &[value])?.to_boolean())
        }
        None if !constructor.is_callable() => {
            Err(error::type_error(vm, "Right-hand side of 'instanceof' is not callable"))
        }
        _ => ordinary_has_instance(vm, constructor, value),
    }
}

/// <https://tc39.es/ecma262/#sec-ordinaryhasinstance>
pub fn ordinary_has_instance(vm: &mut Vm, constructor: Value, value: Value) -> Completion<bool> {
    let Some(function) = constructor.cast::<Function>() else { return Ok(false) };
    if let Some(captures) = function.captures().filter(|_| function.kind() == Kind::BoundFunction) {
        vm.check_native_stack()?;
        return instance_of(vm, value, captures.get(0));
    }
    let Some(object) = value.as_object() else { return Ok(false) };
    let prototype = shared::load_watching(vm, function.into(), names::prototype())?;
    match prototype.as_object() {
        Some(prototype) => inherits_from(vm, object, prototype),
        None => {
            let message =
                format!("Function has non-object prototype '{}' in instanceof check", error::describe(vm, prototype));
            Err(error::type_error(vm, &message))
        }
    }
}

/// Whether `prototype` is on the object's prototype chain.
#[inline]
pub fn inherits_from(vm: &mut Vm, mut object: crate::Object, prototype: crate::Object) -> Completion<bool> {
    vm.poll()?;
    let mut proxies = 0;
    loop {
        let next = object.next_in_chain(vm, &mut proxies)?;
        match next {
            Some(next) if next != prototype => object = next,
            _ => return Ok(next.is_some()),
        }
    }
}
