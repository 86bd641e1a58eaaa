//! `BigInt`.

use smallblock_vm::bigint::BigInt;
use smallblock_vm::convert::Hint;
use smallblock_vm::library::{Base, Definition, Native, link, method, prototype, to_string_tag};
use smallblock_vm::{Call, Completion, Intrinsic, JsString, Kind, Value, Vm, error};

use crate::index::to_index;
use crate::{number, primitive};

pub static CONSTRUCTOR: Definition = Definition {
    base: Base::Function(Native::constructor("BigInt", 1, convert)),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[&[
        prototype(Intrinsic::BigIntPrototype),
        method("asUintN", 2, wrap::<false>),
        method("asIntN", 2, wrap::<true>),
    ]],
};

pub static PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::ObjectPrototype),
    properties: &[&[
        link("constructor", Intrinsic::BigInt),
        method("toLocaleString", 0, to_locale_string),
        method("toString", 0, to_string),
        method("valueOf", 0, |vm, call| this_bigint(vm, call).map(Value::from)),
        to_string_tag("BigInt"),
    ]],
};

/// <https://tc39.es/ecma262/#sec-bigint-constructor-number-value>
fn convert(vm: &mut Vm, call: Call) -> Completion {
    if call.new_target().is_some() {
        return Err(error::type_error(vm, "BigInt is not a constructor"));
    }
    let value = call.arg(0).to_primitive(vm, Hint::Number)?;
    let Some(number) = value.as_number() else { return value.to_bigint(vm).map(Value::from) };
    BigInt::from_number(vm, number).map(Value::from).ok_or_else(|| {
        let shown = error::describe(vm, value);
        error::range_error(
            vm,
            &format!("The number {shown} cannot be converted to a BigInt because it is not an integer"),
        )
    })
}

/// <https://tc39.es/ecma262/#sec-bigint.asintn>
fn wrap<const IS_SIGNED: bool>(vm: &mut Vm, call: Call) -> Completion {
    let bits = to_index(vm, call.arg(0), "Invalid value: not (convertible to) a safe integer")?;
    call.arg(1).to_bigint(vm)?.wrap(vm, bits as u64, IS_SIGNED).map(Value::from)
}

fn this_bigint(vm: &mut Vm, call: Call) -> Completion<BigInt> {
    primitive::this(vm, call, Kind::BigIntWrapper, "BigInt", Value::cast)
}

/// <https://tc39.es/ecma262/#sec-bigint.prototype.tostring>
fn to_string(vm: &mut Vm, call: Call) -> Completion {
    let (bigint, radix) = (this_bigint(vm, call)?, number::to_radix(vm, call.arg(0))?);
    bigint.to_js_string(vm, radix).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-bigint.prototype.tolocalestring>
fn to_locale_string(vm: &mut Vm, call: Call) -> Completion {
    let digits = this_bigint(vm, call)?.to_js_string(vm, 10)?.to_string();
    Ok(JsString::new(vm, &number::format::grouped(&digits)).into())
}
