//! `Boolean`. <https://tc39.es/ecma262/#sec-boolean-objects>

use smallblock_vm::library::{Base, Definition, Native, link, method, prototype};
use smallblock_vm::{Call, Completion, Intrinsic, Kind, Value, Vm};

use crate::primitive;

pub static CONSTRUCTOR: Definition = Definition {
    base: Base::Function(Native::constructor("Boolean", 1, construct)),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[&[prototype(Intrinsic::BooleanPrototype)]],
};

pub static PROTOTYPE: Definition = Definition {
    base: Base::Custom(|vm, prototype| primitive::prototype(vm, Kind::BooleanWrapper, prototype, Value::FALSE)),
    prototype: Some(Intrinsic::ObjectPrototype),
    properties: &[&[
        link("constructor", Intrinsic::Boolean),
        method("toString", 0, to_string),
        method("valueOf", 0, value_of),
    ]],
};

/// <https://tc39.es/ecma262/#sec-boolean-constructor-boolean-value>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    primitive::construct(vm, call, call.arg(0).to_boolean().into())
}

/// <https://tc39.es/ecma262/#sec-boolean.prototype.tostring>
fn to_string(vm: &mut Vm, call: Call) -> Completion {
    value_of(vm, call)?.to_js_string(vm).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-boolean.prototype.valueof>
fn value_of(vm: &mut Vm, call: Call) -> Completion {
    primitive::this(vm, call, Kind::BooleanWrapper, "Boolean", Value::as_boolean).map(Value::from)
}
