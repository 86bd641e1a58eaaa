//! `Boolean`. <https://tc39.es/ecma262/#sec-boolean-objects>

use smallblock_vm::library::{Base, Definition, Native, link, method, prototype};
use smallblock_vm::{Call, Completion, Intrinsic, Kind, Object, Value, Vm, error, function};

use crate::receiver;

pub static CONSTRUCTOR: Definition = Definition {
    base: Base::Function(Native::constructor("Boolean", 1, construct)),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[&[prototype(Intrinsic::BooleanPrototype)]],
};

pub static PROTOTYPE: Definition = Definition {
    base: Base::Custom(|vm, prototype| {
        let wrapper = Object::new(vm, Kind::BooleanWrapper, prototype);
        wrapper.set_field(vm, 0, Value::FALSE);
        wrapper
    }),
    prototype: Some(Intrinsic::ObjectPrototype),
    properties: &[&[
        link("constructor", Intrinsic::Boolean),
        method("toString", 0, to_string),
        method("valueOf", 0, value_of),
    ]],
};

/// <https://tc39.es/ecma262/#sec-boolean-constructor-boolean-value>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    let value = call.arg(0).to_boolean().into();
    if call.new_target().is_none() {
        return Ok(value);
    }
    let shape = function::instance_shape_for(vm, call.new_target(), Kind::BooleanWrapper, Intrinsic::BooleanPrototype)?;
    let wrapper = Object::with_shape(vm, shape, &[]);
    wrapper.set_field(vm, 0, value);
    Ok(wrapper.into())
}

/// <https://tc39.es/ecma262/#sec-boolean.prototype.tostring>
fn to_string(vm: &mut Vm, call: Call) -> Completion {
    value_of(vm, call)?.to_js_string(vm).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-boolean.prototype.valueof>
fn value_of(vm: &mut Vm, call: Call) -> Completion {
    let wrapper = call.this().as_object().filter(|object| object.kind() == Kind::BooleanWrapper);
    wrapper.map_or(call.this(), |wrapper| wrapper.field(0)).as_boolean().map(Value::from).ok_or_else(|| {
        let message = format!("Boolean.prototype.{} requires that 'this' be a Boolean", receiver::method_name(call));
        error::type_error(vm, &message)
    })
}
