//! The global object. <https://tc39.es/ecma262/#sec-global-object>

use smallblock_vm::library::{Base, Builtin, Content, Declaration, Definition, constant, link, method, property};
use smallblock_vm::{Attributes, Call, Completion, Intrinsic, Value, Vm};

use crate::uri;

pub static GLOBAL: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::ObjectPrototype),
    properties: &[PROPERTIES, uri::FUNCTIONS],
};

const PROPERTIES: &[Declaration] = &[
    link("Object", Intrinsic::Object),
    link("Function", Intrinsic::Function),
    link("Array", Intrinsic::Array),
    link("Number", Intrinsic::Number),
    link("parseFloat", Intrinsic::ParseFloat),
    link("parseInt", Intrinsic::ParseInt),
    constant("Infinity", f64::INFINITY),
    constant("NaN", f64::NAN),
    property("undefined", Content::Computed(|_| Value::UNDEFINED), Attributes::empty()),
    link("Boolean", Intrinsic::Boolean),
    link("String", Intrinsic::String),
    link("Symbol", Intrinsic::Symbol),
    link("Date", Intrinsic::Date),
    link("Promise", Intrinsic::Promise),
    link("RegExp", Intrinsic::RegExp),
    link("Error", Intrinsic::Error),
    link("AggregateError", Intrinsic::AggregateError),
    link("EvalError", Intrinsic::EvalError),
    link("RangeError", Intrinsic::RangeError),
    link("ReferenceError", Intrinsic::ReferenceError),
    link("SyntaxError", Intrinsic::SyntaxError),
    link("TypeError", Intrinsic::TypeError),
    link("URIError", Intrinsic::UriError),
    link("globalThis", Intrinsic::Global),
    link("JSON", Intrinsic::Json),
    link("Math", Intrinsic::Math),
    link("ArrayBuffer", Intrinsic::ArrayBuffer),
    link("Atomics", Intrinsic::Atomics),
    link("Uint8Array", Intrinsic::Uint8Array),
    link("Int8Array", Intrinsic::Int8Array),
    link("Uint16Array", Intrinsic::Uint16Array),
    link("Int16Array", Intrinsic::Int16Array),
    link("Uint32Array", Intrinsic::Uint32Array),
    link("Int32Array", Intrinsic::Int32Array),
    link("BigUint64Array", Intrinsic::BigUint64Array),
    link("BigInt64Array", Intrinsic::BigInt64Array),
    link("Uint8ClampedArray", Intrinsic::Uint8ClampedArray),
    link("Float32Array", Intrinsic::Float32Array),
    link("Float64Array", Intrinsic::Float64Array),
    link("Float16Array", Intrinsic::Float16Array),
    link("DataView", Intrinsic::DataView),
    link("Map", Intrinsic::Map),
    link("BigInt", Intrinsic::BigInt),
    link("Set", Intrinsic::Set),
    link("Iterator", Intrinsic::Iterator),
    link("WeakMap", Intrinsic::WeakMap),
    link("WeakSet", Intrinsic::WeakSet),
    link("Proxy", Intrinsic::Proxy),
    link("Reflect", Intrinsic::Reflect),
    link("FinalizationRegistry", Intrinsic::FinalizationRegistry),
    link("WeakRef", Intrinsic::WeakRef),
    link("SuppressedError", Intrinsic::SuppressedError),
    link("DisposableStack", Intrinsic::DisposableStack),
    link("AsyncDisposableStack", Intrinsic::AsyncDisposableStack),
    link("SharedArrayBuffer", Intrinsic::SharedArrayBuffer),
    link("eval", Intrinsic::Eval),
    method("isFinite", 1, is_finite),
    method("isNaN", 1, is_nan).known_as(Builtin::IsNaN),
];

/// <https://tc39.es/ecma262/#sec-isfinite-number>
fn is_finite(vm: &mut Vm, call: Call) -> Completion {
    Ok(call.arg(0).to_number(vm)?.is_finite().into())
}

/// <https://tc39.es/ecma262/#sec-isnan-number>
fn is_nan(vm: &mut Vm, call: Call) -> Completion {
    Ok(call.arg(0).to_number(vm)?.is_nan().into())
}
