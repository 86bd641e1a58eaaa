//! The typed array classes, and the abstract class that they share.

mod construction;
mod copying;
mod encoding;
mod searching;
mod sorting;
mod visiting;

use smallblock_vm::library::{
    ArrayLoop, Base, Builtin, Definition, Native, SPECIES, constant, getter, link, method, prototype,
};
use smallblock_vm::typed_array::{Element, TypedArray};
use smallblock_vm::{Call, Completion, Intrinsic, JsString, Value, Vm, error, symbols};
use visiting::call_for_each;

use crate::array::{self, Yields};
use crate::array_buffer::detached;
use crate::receiver;

pub static CONSTRUCTOR: Definition = Definition {
    base: Base::Function(Native::constructor("TypedArray", 0, |vm, _| {
        Err(error::type_error(vm, "Abstract class TypedArray not directly constructable"))
    })),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[&[
        prototype(Intrinsic::TypedArrayPrototype),
        method("of", 0, construction::of),
        method("from", 1, construction::from),
        SPECIES,
    ]],
};

pub static PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::ObjectPrototype),
    properties: &[&[
        link("constructor", Intrinsic::TypedArray),
        getter("buffer", |vm, call| Ok(this(vm, call)?.buffer().into())),
        getter("byteLength", |vm, call| Ok(this(vm, call)?.byte_range().len().into())),
        getter("byteOffset", |vm, call| Ok(this(vm, call)?.byte_range().start.into())),
        getter("length", |vm, call| Ok(this(vm, call)?.length().into())).known_as(Builtin::TypedArrayLength),
        method("entries", 0, |vm, call| iterate(vm, call, Yields::Entries)),
        method("keys", 0, |vm, call| iterate(vm, call, Yields::Keys)),
        link("values", Intrinsic::TypedArrayValues),
        method("at", 1, searching::at),
        method("copyWithin", 2, copying::copy_within),
        method("every", 1, |vm, call| call_for_each(vm, call, ArrayLoop::Every)),
        method("fill", 1, copying::fill),
        method("filter", 1, |vm, call| call_for_each(vm, call, ArrayLoop::Filter)),
        method("find", 1, |vm, call| call_for_each(vm, call, ArrayLoop::Find)),
        method("findIndex", 1, |vm, call| call_for_each(vm, call, ArrayLoop::FindIndex)),
        method("findLast", 1, |vm, call| call_for_each(vm, call, ArrayLoop::FindLast)),
        method("findLastIndex", 1, |vm, call| call_for_each(vm, call, ArrayLoop::FindLastIndex)),
        method("forEach", 1, |vm, call| call_for_each(vm, call, ArrayLoop::ForEach)),
        method("includes", 1, searching::includes),
        method("indexOf", 1, searching::index_of),
        method("join", 1, visiting::join),
        method("lastIndexOf", 1, searching::last_index_of),
        method("map", 1, |vm, call| call_for_each(vm, call, ArrayLoop::Map)),
        method("reverse", 0, copying::reverse),
        method("reduce", 1, |vm, call| call_for_each(vm, call, ArrayLoop::Reduce)),
        method("reduceRight", 1, |vm, call| call_for_each(vm, call, ArrayLoop::ReduceRight)),
        method("set", 1, copying::set),
        method("slice", 2, copying::slice),
        method("some", 1, |vm, call| call_for_each(vm, call, ArrayLoop::Some)),
        method("sort", 1, sorting::sort),
        method("subarray", 2, copying::subarray),
        method("toReversed", 0, copying::to_reversed),
        method("toSorted", 1, sorting::to_sorted),
        method("with", 2, copying::with),
        method("toLocaleString", 0, visiting::to_locale_string),
        link("toString", Intrinsic::ArrayToString),
        getter("[Symbol.toStringTag]", class_name).keyed_by(symbols::to_string_tag),
        link("", Intrinsic::TypedArrayValues).keyed_by(symbols::iterator),
    ]],
};

pub static VALUES: Definition = Definition {
    base: Base::Function(Native::new("values", 0, |vm, call| iterate(vm, call, Yields::Values))),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[],
};

/// The class of one element type.
pub struct Class {
    pub constructor: Definition,
    pub prototype: Definition,
}

macro_rules! class {
    ($element:expr) => {
        class!($element, &[], &[])
    };
    ($element:expr, $functions:expr, $methods:expr) => {
        Class {
            constructor: Definition {
                base: Base::Function(Native::constructor($element.class_name(), 3, |vm, call| {
                    construction::construct(vm, call, $element)
                })),
                prototype: Some(Intrinsic::TypedArray),
                properties: &[
                    &[prototype($element.prototype()), constant("BYTES_PER_ELEMENT", $element.size() as f64)],
                    $functions,
                ],
            },
            prototype: Definition {
                base: Base::Object,
                prototype: Some(Intrinsic::TypedArrayPrototype),
                properties: &[
                    &[
                        link("constructor", $element.constructor()),
                        constant("BYTES_PER_ELEMENT", $element.size() as f64),
                    ],
                    $methods,
                ],
            },
        }
    };
}

pub static INT8: Class = class!(Element::Int8);
pub static UINT8: Class = class!(Element::Uint8, encoding::FUNCTIONS, encoding::METHODS);
pub static UINT8_CLAMPED: Class = class!(Element::Uint8Clamped);
pub static INT16: Class = class!(Element::Int16);
pub static UINT16: Class = class!(Element::Uint16);
pub static INT32: Class = class!(Element::Int32);
pub static UINT32: Class = class!(Element::Uint32);
pub static FLOAT16: Class = class!(Element::Float16);
pub static FLOAT32: Class = class!(Element::Float32);
pub static FLOAT64: Class = class!(Element::Float64);
pub static BIG_INT64: Class = class!(Element::BigInt64);
pub static BIG_UINT64: Class = class!(Element::BigUint64);

#[inline]
fn expect(vm: &mut Vm, value: Value) -> Completion<TypedArray> {
    value.cast().ok_or_else(|| error::type_error(vm, "this is not a typed array."))
}

#[inline]
fn this(vm: &mut Vm, call: Call) -> Completion<TypedArray> {
    expect(vm, call.this())
}

/// The length of an array that must be in bounds.
#[inline]
fn length_of(vm: &mut Vm, call: Call, array: TypedArray) -> Completion<usize> {
    array.checked_length().ok_or_else(|| detached(vm, &receiver::qualified_name("%TypedArray%", call)))
}

/// <https://tc39.es/ecma262/#sec-validatetypedarray>
#[inline]
fn validated(vm: &mut Vm, call: Call) -> Completion<(TypedArray, usize)> {
    let array = this(vm, call)?;
    Ok((array, length_of(vm, call, array)?))
}

/// An element, or `undefined` if the array has shrunk.
#[inline]
fn get(vm: &mut Vm, array: TypedArray, index: usize) -> Value {
    array.load(vm, index).unwrap_or(Value::UNDEFINED)
}

fn iterate(vm: &mut Vm, call: Call, yields: Yields) -> Completion {
    validated(vm, call)?;
    array::iterate(vm, call, yields)
}

fn class_name(vm: &mut Vm, call: Call) -> Completion {
    let array = call.this().cast::<TypedArray>();
    Ok(array.map_or(Value::UNDEFINED, |array| JsString::new(vm, array.element().class_name()).into()))
}
