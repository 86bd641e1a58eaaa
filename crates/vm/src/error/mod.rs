//! The errors that the engine throws, in V8's words.

mod description;
mod report;
pub mod source;
pub mod stack;

pub use description::{describe, describe_bare, to_string};
use description::{describe_with_type, inherited, subject};
pub(crate) use report::note_throw;
pub use report::{Report, origin, report, sites};
pub use source::Location;

use crate::cell::Kind;
use crate::key::PropertyKey;
use crate::object::{Attributes, Object, Property, own};
use crate::realm::Intrinsic;
use crate::string::{JsString, names};
use crate::{Throw, Value, Vm};

/// An error object with a message and a stack trace. Runs no script, and works when the stack is full.
pub fn new(vm: &mut Vm, prototype: Intrinsic, message: &str) -> Object {
    let message = &message[..message.floor_char_boundary(JsString::MAX_LENGTH)];
    let (error, message) = (Object::instance(vm, Kind::Error, prototype), JsString::new(vm, message));
    stack::attach(vm, error, stack::Skip::Nothing);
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
    match vm.current_stacks() {
        Some(_) => range_error(vm, "Maximum call stack size exceeded"),
        None => range_error(vm, "A scope was used on another stack than the one that it was opened on"),
    }
}

// The next three quote the running instruction's subject (`a.b is not a function`) if the innermost activation is a
// script function and has one, and otherwise describe the value.

#[cold]
pub fn not_callable(vm: &mut Vm, value: Value) -> Throw {
    let subject = subject(vm).unwrap_or_else(|| describe_with_type(vm, value));
    type_error(vm, &format!("{subject} is not a function"))
}

#[cold]
pub fn not_constructor(vm: &mut Vm, value: Value) -> Throw {
    let subject = subject(vm).unwrap_or_else(|| describe(vm, value));
    type_error(vm, &format!("{subject} is not a constructor"))
}

#[cold]
pub fn not_iterable(vm: &mut Vm, value: Value) -> Throw {
    let message = match subject(vm) {
        Some(subject) => match subject.strip_suffix("(...)") {
            Some(callee) => format!("{callee} is not a function or its return value is not iterable"),
            None => format!("{subject} is not iterable"),
        },
        None => {
            format!("{} is not iterable (cannot read property Symbol(Symbol.iterator))", describe_with_type(vm, value))
        }
    };
    type_error(vm, &message)
}

/// `first` is the first property's name, or `undefined`.
#[cold]
pub fn not_destructurable(vm: &mut Vm, value: Value, first: Value) -> Throw {
    let subject = subject(vm).unwrap_or_else(|| describe(vm, value));
    let property = first.as_string().map(|name| format!("property '{name}' of ")).unwrap_or_default();
    type_error(vm, &format!("Cannot destructure {property}'{subject}' as it is {value:?}."))
}

#[cold]
pub fn nullish_load(vm: &mut Vm, receiver: Value, key: Option<PropertyKey>) -> Throw {
    let detail = key.map(|key| format!(" (reading '{key:#}')")).unwrap_or_default();
    type_error(vm, &format!("Cannot read properties of {receiver:?}{detail}"))
}

#[cold]
pub fn nullish_store(vm: &mut Vm, receiver: Value, key: Option<PropertyKey>) -> Throw {
    let detail = key.map(|key| format!(" (setting '{key:#}')")).unwrap_or_default();
    type_error(vm, &format!("Cannot set properties of {receiver:?}{detail}"))
}

// The next three follow an internal method that returned false, and look at the object again to say why.

#[cold]
pub fn refused_assignment(vm: &mut Vm, receiver: Value, key: PropertyKey) -> Throw {
    let (shown, type_name) = (describe_bare(vm, receiver), describe_bare(vm, receiver.type_of()));
    let object = receiver.as_object().or_else(|| crate::wrapper::wrap(vm, receiver));
    let is_in_string = |string: JsString| {
        key.as_index().is_some_and(|index| (index as usize) < string.len()) || key == names::length()
    };
    let property = object.and_then(|object| inherited(vm, object, key));
    let message = if receiver.kind().is_some_and(Kind::is_proxy) {
        refused_by_trap("set", key)
    } else if property.is_some_and(|it| it.accessor().is_some()) {
        format!("Cannot set property {key:#} of {shown} which has only a getter")
    } else if property.is_some_and(|it| !it.is_writable()) || receiver.as_string().is_some_and(is_in_string) {
        format!("Cannot assign to read only property '{key:#}' of {type_name} '{shown}'")
    } else if !receiver.is_object() {
        format!("Cannot create property '{key:#}' on {type_name} '{shown}'")
    } else {
        format!("Cannot add property {key:#}, object is not extensible")
    };
    type_error(vm, &message)
}

#[cold]
pub fn refused_definition(vm: &mut Vm, object: Object, key: PropertyKey) -> Throw {
    let message = if object.kind().is_proxy() {
        refused_by_trap("defineProperty", key)
    } else if own::is_extensible(object) || own::get(vm, object, key).is_some() {
        format!("Cannot redefine property: {key:#}")
    } else {
        format!("Cannot define property {key:#}, object is not extensible")
    };
    type_error(vm, &message)
}

#[cold]
pub fn refused_deletion(vm: &mut Vm, object: Object, key: PropertyKey) -> Throw {
    let message = if object.kind().is_proxy() {
        refused_by_trap("deleteProperty", key)
    } else {
        format!("Cannot delete property '{key:#}' of {}", describe(vm, object.into()))
    };
    type_error(vm, &message)
}

fn refused_by_trap(trap: &str, key: PropertyKey) -> String {
    format!("'{trap}' on proxy: trap returned falsish for property '{key:#}'")
}

/// A key whose description lacks `#` is a class's brand.
#[cold]
pub fn missing_private(vm: &mut Vm, key: PropertyKey, is_write: bool) -> Throw {
    let message = match key.to_string() {
        class if !class.starts_with('#') => format!("Receiver must be an instance of class {class}"),
        name if is_write => format!("Cannot write private member {name} to an object whose class did not declare it"),
        name => format!("Cannot read private member {name} from an object whose class did not declare it"),
    };
    type_error(vm, &message)
}

#[cold]
pub fn duplicate_private(vm: &mut Vm, key: PropertyKey) -> Throw {
    type_error(vm, &format!("Cannot initialize {key:#} twice on the same object"))
}

/// `Runtime::NewSuppressedError`.
pub fn suppressed(vm: &mut Vm, error: Value, suppressed: Value) -> Object {
    let object = new(vm, Intrinsic::SuppressedErrorPrototype, "An error was suppressed during disposal");
    own::put(vm, object, names::error(), Property::new(error, Attributes::HIDDEN));
    own::put(vm, object, names::suppressed(), Property::new(suppressed, Attributes::HIDDEN));
    object
}
