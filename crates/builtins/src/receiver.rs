//! Checks of `this` and of arguments that many builtins share.

use smallblock_vm::{Call, Completion, Intrinsic, Kind, Object, Throw, Value, Vm, error, names, symbols};

/// `method` is as V8 names it, such as `Map.prototype.get`.
#[cold]
pub fn incompatible(vm: &mut Vm, method: &str, this: Value) -> Throw {
    let message = format!("Method {method} called on incompatible receiver {}", error::describe_bare(vm, this));
    error::type_error(vm, &message)
}

/// As `incompatible`, for the running method of `class`.
#[cold]
pub fn incompatible_with(vm: &mut Vm, call: Call, class: &str, this: Value) -> Throw {
    incompatible(vm, &qualified_name(class, call), this)
}

#[inline]
pub fn of_kind(vm: &mut Vm, this: Value, kind: Kind, method: &str) -> Completion<Object> {
    this.as_object().filter(|object| object.kind() == kind).ok_or_else(|| incompatible(vm, method, this))
}

#[inline]
pub fn callable(vm: &mut Vm, value: Value) -> Completion {
    if value.is_callable() { Ok(value) } else { Err(error::not_callable(vm, value)) }
}

/// `new.target`, for a constructor that cannot be called.
#[inline]
pub fn new_target(vm: &mut Vm, call: Call, name: &str) -> Completion<Object> {
    call.new_target().ok_or_else(|| error::type_error(vm, &format!("Constructor {name} requires 'new'")))
}

/// <https://tc39.es/ecma262/#sec-speciesconstructor>
pub fn species_constructor(vm: &mut Vm, object: Object, default: Intrinsic) -> Completion<Object> {
    let Some(constructor) = object.get(vm, names::constructor())?.defined() else {
        return Ok(vm.intrinsic(default));
    };
    if !constructor.is_object() {
        return Err(error::type_error(vm, "The .constructor property is not an object"));
    }
    match constructor.get(vm, symbols::species())? {
        species if species.is_nullish() => Ok(vm.intrinsic(default)),
        species => species
            .as_constructor()
            .map(|it| *it)
            .ok_or_else(|| error::type_error(vm, "object.constructor[Symbol.species] is not a constructor")),
    }
}

/// The name in the table row of the builtin that is running.
pub fn method_name(call: Call) -> &'static str {
    call.callee().as_native().map_or("", |native| native.name)
}

/// The running method's name as messages give it, such as `DataView.prototype.getInt8`.
#[cold]
pub fn qualified_name(class: &str, call: Call) -> String {
    format!("{class}.prototype.{}", method_name(call))
}

/// The first argument, for a function of `owner` that accepts only an object.
#[inline]
pub fn first_object(vm: &mut Vm, call: Call, owner: &str) -> Completion<Object> {
    let message = || format!("{owner}.{} called on non-object", method_name(call));
    call.arg(0).as_object().ok_or_else(|| error::type_error(vm, &message()))
}

/// A `TypeError` whose message shows `value` between two pieces of text.
#[cold]
pub fn complaint(vm: &mut Vm, before: &str, value: Value, after: &str) -> Throw {
    let message = format!("{before}{}{after}", error::describe_bare(vm, value));
    error::type_error(vm, &message)
}
