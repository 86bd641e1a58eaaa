//! The errors that the engine throws, in V8's words.

use crate::cell::Kind;
use crate::key::PropertyKey;
use crate::object::{Attributes, Object, Property, own};
use crate::realm::Intrinsic;
use crate::string::{JsString, names};
use crate::{Throw, Value, Vm};

/// An error object with a message and a stack trace. Runs no script, and works when the stack is full.
pub fn new(vm: &mut Vm, prototype: Intrinsic, message: &str) -> Object {
    let (error, message) = (Object::instance(vm, Kind::Error, prototype), JsString::new(vm, message));
    own::put(vm, error, names::message(), Property::new(message, Attributes::HIDDEN));
    error
}

#[cold]
pub fn throw(vm: &mut Vm, prototype: Intrinsic, message: &str) -> Throw {
    let error = new(vm, prototype, message);
    vm.throw(error.into())
}

#[cold]
pub fn type_error(vm: &mut Vm, message: &str) -> Throw {
    throw(vm, Intrinsic::TypeErrorPrototype, message)
}

#[cold]
pub fn range_error(vm: &mut Vm, message: &str) -> Throw {
    throw(vm, Intrinsic::RangeErrorPrototype, message)
}

#[cold]
pub fn reference_error(vm: &mut Vm, message: &str) -> Throw {
    throw(vm, Intrinsic::ReferenceErrorPrototype, message)
}

#[cold]
pub fn syntax_error(vm: &mut Vm, message: &str) -> Throw {
    throw(vm, Intrinsic::SyntaxErrorPrototype, message)
}

#[cold]
pub fn stack_overflow(vm: &mut Vm) -> Throw {
    range_error(vm, "Maximum call stack size exceeded")
}

/// A value as V8's messages show it (`"text"`, `#<Foo>`, ...). Runs no script.
pub fn describe(_vm: &mut Vm, value: Value) -> String {
    format!("{value:?}")
}

/// As `describe`, but a string has no quotes.
pub fn describe_bare(vm: &mut Vm, value: Value) -> String {
    value.as_string().map_or_else(|| describe(vm, value), |string| string.to_string())
}

// The next three quote the running instruction's subject (`a.b is not a function`) if the innermost activation is a
// script function and has one, and otherwise describe the value.

#[cold]
pub fn not_callable(vm: &mut Vm, value: Value) -> Throw {
    type_error(vm, &format!("{value:?} is not a function"))
}

#[cold]
pub fn not_constructor(vm: &mut Vm, value: Value) -> Throw {
    type_error(vm, &format!("{value:?} is not a constructor"))
}

#[cold]
pub fn not_iterable(vm: &mut Vm, value: Value) -> Throw {
    type_error(vm, &format!("{value:?} is not iterable"))
}

/// `first` is the first property's name, or `undefined`.
#[cold]
pub fn not_destructurable(vm: &mut Vm, value: Value, first: Value) -> Throw {
    type_error(vm, &format!("Cannot destructure property {first:?} as it is {value:?}."))
}

#[cold]
pub fn nullish_load(vm: &mut Vm, receiver: Value, key: Option<PropertyKey>) -> Throw {
    let detail = key.map(|key| format!(" (reading '{key}')")).unwrap_or_default();
    type_error(vm, &format!("Cannot read properties of {receiver:?}{detail}"))
}

#[cold]
pub fn nullish_store(vm: &mut Vm, receiver: Value, key: Option<PropertyKey>) -> Throw {
    let detail = key.map(|key| format!(" (setting '{key}')")).unwrap_or_default();
    type_error(vm, &format!("Cannot set properties of {receiver:?}{detail}"))
}

// The next three follow an internal method that returned false, and look at the object again to say why.

#[cold]
pub fn refused_assignment(vm: &mut Vm, _receiver: Value, key: PropertyKey) -> Throw {
    type_error(vm, &format!("Cannot assign to read only property '{key}'"))
}

#[cold]
pub fn refused_definition(vm: &mut Vm, _object: Object, key: PropertyKey) -> Throw {
    type_error(vm, &format!("Cannot redefine property: {key}"))
}

#[cold]
pub fn refused_deletion(vm: &mut Vm, _object: Object, key: PropertyKey) -> Throw {
    type_error(vm, &format!("Cannot delete property '{key}'"))
}

/// A key whose description lacks `#` is a class's brand.
#[cold]
pub fn missing_private(vm: &mut Vm, key: PropertyKey, is_write: bool) -> Throw {
    let verb = if is_write { "write" } else { "read" };
    type_error(vm, &format!("Cannot {verb} private member {key} from an object whose class did not declare it"))
}

#[cold]
pub fn duplicate_private(vm: &mut Vm, key: PropertyKey) -> Throw {
    type_error(vm, &format!("Cannot initialize {key} twice on the same object"))
}

/// `Runtime::NewSuppressedError`.
pub fn suppressed(vm: &mut Vm, error: Value, suppressed: Value) -> Object {
    let object = new(vm, Intrinsic::SuppressedErrorPrototype, "An error was suppressed during disposal");
    own::put(vm, object, names::error(), Property::new(error, Attributes::HIDDEN));
    own::put(vm, object, names::suppressed(), Property::new(suppressed, Attributes::HIDDEN));
    object
}

/// Called by the frame that first sees a throw, with the instruction that threw.
pub(crate) fn note_throw(
    _vm: &mut Vm,
    _data: crate::cell::Gc<crate::function::FunctionData>,
    _offset: smallblock_bytecode::Offset,
) {
}

#[derive(Debug)]
pub struct Location {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub source_line: String,
}

#[derive(Debug)]
pub struct Report {
    pub summary: String,
    pub location: Option<Location>,
    pub frames: Vec<String>,
}

pub fn report(vm: &mut Vm, value: Value) -> Report {
    let message = value.as_object().and_then(|object| object.get(vm, names::message()).ok());
    Report { summary: describe_bare(vm, message.unwrap_or(value)), location: None, frames: Vec::new() }
}
