//! What the constructors and prototypes of primitive types share.

use smallblock_vm::{Call, Completion, Kind, Object, Value, Vm, error, function, wrapper};

use crate::receiver;

/// A prototype that is itself a wrapper.
pub fn prototype(vm: &mut Vm, kind: Kind, prototype: Option<Object>, primitive: Value) -> Object {
    let object = Object::new(vm, kind, prototype);
    object.set_field(vm, 0, primitive);
    object
}

/// The primitive for a call, and a wrapper of it for `new`.
#[inline]
pub fn construct(vm: &mut Vm, call: Call, primitive: Value) -> Completion {
    let Some((kind, prototype)) = call.new_target().and_then(|_| wrapper::class_of(primitive)) else {
        return Ok(primitive);
    };
    let shape = function::instance_shape_for(vm, call.new_target(), kind, prototype)?;
    let object = Object::with_shape(vm, shape, &[]);
    object.set_field(vm, 0, primitive);
    Ok(object.into())
}

/// `this`, or what it wraps, as `cast` sees it.
#[inline]
pub fn this<T>(vm: &mut Vm, call: Call, kind: Kind, class: &str, cast: fn(Value) -> Option<T>) -> Completion<T> {
    let wrapped = || call.this().as_object().filter(|object| object.kind() == kind).and_then(|it| cast(it.field(0)));
    cast(call.this()).or_else(wrapped).ok_or_else(|| {
        let method = receiver::method_name(call);
        error::type_error(vm, &format!("{class}.prototype.{method} requires that 'this' be a {class}"))
    })
}
