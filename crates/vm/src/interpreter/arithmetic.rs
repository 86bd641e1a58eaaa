//! Handlers for operators, conversions and tests.

use smallblock_bytecode::TypeFeedback;
use smallblock_bytecode::opcode::{Binary, Comparison, Unary};

use super::handlers::{Context, handlers};
use crate::bigint::BigInt;
use crate::coroutine::Coroutine;
use crate::feedback::{Types, Vector};
use crate::library::Builtin;
use crate::operators::{self, Arithmetic, Relation};
use crate::realm::Intrinsic;
use crate::{Completion, Value, Vm};

handlers! {
    Add(it, vm, at) => binary(vm, at, it.0, Arithmetic::Add);
    Subtract(it, vm, at) => binary(vm, at, it.0, Arithmetic::Subtract);
    Multiply(it, vm, at) => binary(vm, at, it.0, Arithmetic::Multiply);
    Divide(it, vm, at) => binary(vm, at, it.0, Arithmetic::Divide);
    Remainder(it, vm, at) => binary(vm, at, it.0, Arithmetic::Remainder);
    Exponentiate(it, vm, at) => binary(vm, at, it.0, Arithmetic::Exponentiate);
    BitAnd(it, vm, at) => binary(vm, at, it.0, Arithmetic::BitAnd);
    BitOr(it, vm, at) => binary(vm, at, it.0, Arithmetic::BitOr);
    BitXor(it, vm, at) => binary(vm, at, it.0, Arithmetic::BitXor);
    ShiftLeft(it, vm, at) => binary(vm, at, it.0, Arithmetic::ShiftLeft);
    ShiftRight(it, vm, at) => binary(vm, at, it.0, Arithmetic::ShiftRight);
    ShiftRightUnsigned(it, vm, at) => binary(vm, at, it.0, Arithmetic::ShiftRightUnsigned);
    Negate(it, vm, at) => unary(vm, at, it.0, Arithmetic::Multiply, -1);
    BitNot(it, vm, at) => unary(vm, at, it.0, Arithmetic::BitXor, -1);
    Increment(it, vm, at) => unary(vm, at, it.0, Arithmetic::Add, 1);
    Decrement(it, vm, at) => unary(vm, at, it.0, Arithmetic::Subtract, 1);

    ToNumber(it, vm, at) => observed(at, it.0).to_number(vm).map(Value::number);
    ToNumeric(it, vm, at) => observed(at, it.0).to_numeric(vm);
    ToString(it, vm, at) => observed(at, it.0).to_js_string(vm).map(Value::from);
    ToPropertyKey(it, vm, at) => to_property_key(vm, observed(at, it.0));
    ToThis(it, vm, at) => to_this(vm, at, it.0);
    Not(it, _, at) => Ok((!at.read(it.0.operand).to_boolean()).into());
    TypeOf(it, _, at) => Ok(at.read(it.0.operand).type_of());
    InstanceOf(it, vm, at) => {
        let constructor = at.read(it.constructor);
        constructor.cast().inspect(|&function| at.vector.call(it.feedback).record(vm, function));
        operators::instance_of(vm, at.read(it.value), constructor).map(Value::from)
    };

    JumpIfEqual(it, vm, at) => compare(vm, at, it.0, Relation::Equal);
    JumpIfStrictEqual(it, vm, at) => compare(vm, at, it.0, Relation::StrictEqual);
    JumpIfLess(it, vm, at) => compare(vm, at, it.0, Relation::Less);
    JumpIfLessOrEqual(it, vm, at) => compare(vm, at, it.0, Relation::LessOrEqual);
    JumpIfGreater(it, vm, at) => compare(vm, at, it.0, Relation::Greater);
    JumpIfGreaterOrEqual(it, vm, at) => compare(vm, at, it.0, Relation::GreaterOrEqual);
    JumpIfTruthy(it, _, at) => Ok(at.read(it.0.operand).to_boolean().into());
    JumpIfNullish(it, _, at) => Ok(at.read(it.0.operand).is_nullish().into());
    JumpIfHole(it, _, at) => Ok(at.read(it.0.operand).is_hole().into());
    JumpIfObject(it, _, at) => Ok(at.read(it.0.operand).is_object().into());
    JumpIfApply(it, _, at) => Ok((at.read(it.0.operand).builtin() == Builtin::FunctionApply).into());
    JumpIfTypeOf(it, _, at) => Ok((at.read(it.operand).type_name() == it.name).into());
    JumpIfReturning(it, _, at) => Ok(Coroutine::from_value(at.read(it.0.operand)).is_returning().into());
}

#[inline(always)]
fn binary(vm: &mut Vm, at: Context, it: Binary, operator: Arithmetic) -> Completion {
    let (left, right) = (at.read(it.left), at.read(it.right));
    quickly(at.vector, it.feedback, operator, left, right)
        .map_or_else(|| binary_slowly(vm, at.vector, it.feedback, operator, left, right), Ok)
}

/// A unary operator is a binary one with a constant, once its operand is numeric.
#[inline(always)]
fn unary(vm: &mut Vm, at: Context, it: Unary, operator: Arithmetic, constant: i32) -> Completion {
    let operand = at.read(it.operand);
    let result = quickly(at.vector, it.feedback, operator, operand, Value::int(constant));
    result.map_or_else(|| unary_slowly(vm, at.vector, it.feedback, operator, operand, constant), Ok)
}

#[inline(always)]
fn quickly(vector: Vector, slot: TypeFeedback, operator: Arithmetic, left: Value, right: Value) -> Option<Value> {
    if let Some(result) = left.as_int().zip(right.as_int()).and_then(|(left, right)| operator.on_ints(left, right)) {
        vector.record(slot, Types::INT);
        return Some(Value::int(result));
    }
    let result = Value::number(operator.on_numbers(left.as_number()?, right.as_number()?));
    if !vector.types(slot).contains(Types::DOUBLE | Types::OVERFLOW) {
        record(vector, slot, left, right, result);
    }
    Some(result)
}

#[inline(never)]
fn record(vector: Vector, slot: TypeFeedback, left: Value, right: Value, result: Value) {
    let overflow = if result.is_number() && result.as_int().is_none() { Types::OVERFLOW } else { Types::empty() };
    vector.record(slot, Types::of(left) | Types::of(right) | overflow);
}

#[inline(never)]
fn binary_slowly(
    vm: &mut Vm,
    vector: Vector,
    slot: TypeFeedback,
    operator: Arithmetic,
    left: Value,
    right: Value,
) -> Completion {
    if let Some((left, right)) = left.as_string().zip(right.as_string()).filter(|_| operator == Arithmetic::Add) {
        vector.record(slot, Types::STRING);
        return left.concat(vm, right).map(Value::from);
    }
    if let Some((first, second)) = left.cast().zip(right.cast()) {
        let result = BigInt::apply(vm, operator, first, second).map(Value::from);
        vector.record(
            slot,
            Types::of(left) | Types::of(right) | result.as_ref().map_or(Types::OTHER, |&it| Types::of(it)),
        );
        return result;
    }
    let result = operator.apply(vm, left, right);
    record(vector, slot, left, right, *result.as_ref().unwrap_or(&Value::UNDEFINED));
    result
}

#[inline(never)]
fn unary_slowly(
    vm: &mut Vm,
    vector: Vector,
    slot: TypeFeedback,
    operator: Arithmetic,
    operand: Value,
    constant: i32,
) -> Completion {
    let types = Types::of(operand);
    vector.record(slot, if types == Types::BIGINT { types } else { types | Types::OVERFLOW });
    let operand = operand.to_numeric(vm)?;
    let constant =
        if operand.is_number() { Value::int(constant) } else { BigInt::from_i64(vm, constant.into()).into() };
    operator.apply(vm, operand, constant)
}

#[inline(always)]
fn compare(vm: &mut Vm, at: Context, it: Comparison, relation: Relation) -> Completion {
    let (left, right) = (at.read(it.left), at.read(it.right));
    if let Some((left, right)) = left.as_int().zip(right.as_int()) {
        at.vector.record(it.feedback, Types::INT);
        return Ok(relation.holds(Some(left.cmp(&right))).into());
    }
    at.vector.record(it.feedback, Types::of(left) | Types::of(right));
    match left.as_number().zip(right.as_number()) {
        Some((left, right)) => Ok(relation.holds(left.partial_cmp(&right)).into()),
        None => relation.apply(vm, left, right).map(Value::from),
    }
}

#[inline(always)]
fn observed(at: Context, it: Unary) -> Value {
    let operand = at.read(it.operand);
    at.vector.record(it.feedback, Types::of(operand));
    operand
}

#[inline]
fn to_property_key(vm: &mut Vm, value: Value) -> Completion {
    if value.is_number() || value.is_string() { Ok(value) } else { value.to_key(vm).map(|key| key.to_value(vm)) }
}

/// Records `IDENTITY` for an object, `ODDBALL` for `null` and `undefined`, and `OTHER` for the rest.
#[inline(always)]
fn to_this(vm: &mut Vm, at: Context, it: Unary) -> Completion {
    let this = at.read(it.operand);
    let (types, object) = match this.as_object() {
        Some(object) => (Types::IDENTITY, object),
        None if this.is_nullish() => (Types::ODDBALL, vm.intrinsic(Intrinsic::Global)),
        None => (Types::OTHER, this.to_object(vm)?),
    };
    at.vector.record(it.feedback, types);
    Ok(object.into())
}
