//! `Error` and its subclasses, with V8's stack trace API.

mod call_site;

pub use call_site::PROTOTYPE as CALL_SITE_PROTOTYPE;
use smallblock_vm::error::stack::{self, Skip};
use smallblock_vm::iterator::IteratorRecord;
use smallblock_vm::library::{Base, Content, Declaration, Definition, Native, link, method, property, prototype};
use smallblock_vm::object::own;
use smallblock_vm::{
    Attributes, Call, Completion, Descriptor, Intrinsic, Kind, Object, Property, PropertyKey, Value, Vm, error,
    function, names,
};

use crate::receiver;

const fn text(name: &'static str, text: &'static str) -> Declaration {
    property(name, Content::Text(text), Attributes::HIDDEN)
}

pub static CONSTRUCTOR: Definition = Definition {
    base: Base::Function(Native::constructor("Error", 1, |vm, call| construct(vm, call, Intrinsic::ErrorPrototype))),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[&[
        prototype(Intrinsic::ErrorPrototype),
        method("captureStackTrace", 2, capture_stack_trace),
        method("isError", 1, |_, call| Ok((call.arg(0).kind() == Some(Kind::Error)).into())),
        property("stackTraceLimit", Content::Number(stack::DEFAULT_LIMIT), Attributes::DEFAULT),
    ]],
};

pub static PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::ObjectPrototype),
    properties: &[&[
        link("constructor", Intrinsic::Error),
        text("name", "Error"),
        text("message", ""),
        method("toString", 0, to_string),
    ]],
};

/// A subclass of `Error`.
pub struct Class {
    pub constructor: Definition,
    pub prototype: Definition,
}

macro_rules! class {
    ($name:literal, $length:literal, $constructor:ident, $prototype:ident, $construct:ident) => {
        Class {
            constructor: Definition {
                base: Base::Function(Native::constructor($name, $length, |vm, call| {
                    $construct(vm, call, Intrinsic::$prototype)
                })),
                prototype: Some(Intrinsic::Error),
                properties: &[&[prototype(Intrinsic::$prototype)]],
            },
            prototype: Definition {
                base: Base::Object,
                prototype: Some(Intrinsic::ErrorPrototype),
                properties: &[&[
                    link("constructor", Intrinsic::$constructor),
                    text("name", $name),
                    text("message", ""),
                ]],
            },
        }
    };
}

pub static EVAL: Class = class!("EvalError", 1, EvalError, EvalErrorPrototype, construct);
pub static RANGE: Class = class!("RangeError", 1, RangeError, RangeErrorPrototype, construct);
pub static REFERENCE: Class = class!("ReferenceError", 1, ReferenceError, ReferenceErrorPrototype, construct);
pub static SYNTAX: Class = class!("SyntaxError", 1, SyntaxError, SyntaxErrorPrototype, construct);
pub static TYPE: Class = class!("TypeError", 1, TypeError, TypeErrorPrototype, construct);
pub static URI: Class = class!("URIError", 1, UriError, UriErrorPrototype, construct);
pub static AGGREGATE: Class = class!("AggregateError", 2, AggregateError, AggregateErrorPrototype, construct_aggregate);
pub static SUPPRESSED: Class =
    class!("SuppressedError", 3, SuppressedError, SuppressedErrorPrototype, construct_suppressed);

pub static STACK_GETTER: Definition = Definition {
    base: Base::Function(Native::new("", 0, get_stack)),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[],
};

pub static STACK_SETTER: Definition = Definition {
    base: Base::Function(Native::new("", 1, set_stack)),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[],
};

fn put(vm: &mut Vm, error: Object, key: PropertyKey, value: impl Into<Value>) {
    own::put(vm, error, key, Property::new(value, Attributes::HIDDEN));
}

/// The trace leaves out the constructors of subclasses.
fn create(vm: &mut Vm, call: Call, prototype: Intrinsic, message: Value, options: Value) -> Completion<Object> {
    let shape = function::instance_shape_for(vm, call.new_target(), Kind::Error, prototype)?;
    let error = Object::with_shape(vm, shape, &[]);
    stack::attach(vm, error, call.new_target().map_or(Skip::First, Skip::Through));
    if !message.is_undefined() {
        let message = message.to_js_string(vm)?;
        put(vm, error, names::message(), message);
    }
    if let Some(options) = options.as_object()
        && options.has(vm, names::cause())?
    {
        let cause = options.get(vm, names::cause())?;
        put(vm, error, names::cause(), cause);
    }
    Ok(error)
}

/// <https://tc39.es/ecma262/#sec-error-message>
fn construct(vm: &mut Vm, call: Call, prototype: Intrinsic) -> Completion {
    create(vm, call, prototype, call.arg(0), call.arg(1)).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-aggregate-error>
fn construct_aggregate(vm: &mut Vm, call: Call, prototype: Intrinsic) -> Completion {
    let error = create(vm, call, prototype, call.arg(1), call.arg(2))?;
    let errors = IteratorRecord::open(vm, call.arg(0))?.collect(vm)?;
    put(vm, error, names::errors(), errors.into_array());
    Ok(error.into())
}

/// <https://tc39.es/proposal-explicit-resource-management/#sec-suppressederror>
fn construct_suppressed(vm: &mut Vm, call: Call, prototype: Intrinsic) -> Completion {
    let error = create(vm, call, prototype, call.arg(2), Value::UNDEFINED)?;
    put(vm, error, names::error(), call.arg(0));
    put(vm, error, names::suppressed(), call.arg(1));
    Ok(error.into())
}

fn to_string(vm: &mut Vm, call: Call) -> Completion {
    let this = call.this();
    let object = this.as_object().ok_or_else(|| receiver::incompatible(vm, "Error.prototype.toString", this))?;
    error::to_string(vm, object).map(Value::from)
}

/// <https://v8.dev/docs/stack-trace-api>
fn capture_stack_trace(vm: &mut Vm, call: Call) -> Completion {
    let Some(object) = call.arg(0).as_object().filter(|object| !object.kind().is_proxy()) else {
        let message = format!("Invalid argument {}", error::describe_bare(vm, call.arg(0)));
        return Err(error::type_error(vm, &message));
    };
    object.define_or_throw(vm, names::stack(), &Descriptor { configurable: Some(true), ..Descriptor::default() })?;
    let last_hidden = call.arg(1).as_object().filter(|it| matches!(it.kind(), Kind::Function | Kind::NativeFunction));
    stack::attach(vm, object, last_hidden.map_or(Skip::First, Skip::Through));
    Ok(Value::UNDEFINED)
}

fn get_stack(vm: &mut Vm, call: Call) -> Completion {
    call.this().as_object().map_or(Ok(Value::UNDEFINED), |object| stack::get(vm, object))
}

fn set_stack(vm: &mut Vm, call: Call) -> Completion {
    call.this().as_object().inspect(|&object| stack::set(vm, object, call.arg(0)));
    Ok(Value::UNDEFINED)
}
