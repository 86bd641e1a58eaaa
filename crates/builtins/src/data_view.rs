//! `DataView`.

use std::ops::Range;

use smallblock_vm::library::{Base, Builtin, Definition, Native, getter, link, method, prototype, to_string_tag};
use smallblock_vm::typed_array::{ArrayBuffer, Element, View};
use smallblock_vm::{Call, Completion, Intrinsic, Kind, Value, Vm, error, function};

use crate::array_buffer::detached;
use crate::index::{out_of_range, to_index};
use crate::receiver;

pub static CONSTRUCTOR: Definition = Definition {
    base: Base::Function(Native::constructor("DataView", 1, construct)),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[&[prototype(Intrinsic::DataViewPrototype)]],
};

macro_rules! accessors {
    ($($element:ident),*) => {
        &[$(
            method(concat!("get", stringify!($element)), 1, |vm, call| get(vm, call, Element::$element)).with_quick({
                extern "C" fn quickly(vm: &mut Vm, this: Value, index: Value, order: Value) -> Option<Value> {
                    let (view, start) = locate_quickly(this, index, Element::$element)?;
                    Some(read(vm, view, start, Element::$element, order))
                }
                quickly
            }).known_as(Builtin::DataViewGet(Element::$element)),
            method(concat!("set", stringify!($element)), 2, |vm, call| set(vm, call, Element::$element))
                .known_as(Builtin::DataViewSet(Element::$element)),
        )*]
    };
}

pub static PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::ObjectPrototype),
    properties: &[
        &[
            link("constructor", Intrinsic::DataView),
            getter("buffer", |vm, call| Ok(this(vm, call)?.buffer().into())),
            getter("byteLength", byte_length),
            getter("byteOffset", byte_offset),
        ],
        accessors!(Int8, Uint8, Int16, Uint16, Int32, Uint32, Float16, Float32, Float64, BigInt64, BigUint64),
        &[to_string_tag("DataView")],
    ],
};

const INVALID_OFFSET: &str = "Start offset {} is outside the bounds of the buffer";
const INVALID_LENGTH: &str = "Invalid DataView length {}";
const OUTSIDE: &str = "Offset is outside the bounds of the DataView";

/// <https://tc39.es/ecma262/#sec-dataview-buffer-byteoffset-bytelength>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    let new_target = receiver::new_target(vm, call, "DataView")?;
    let Some(buffer) = call.arg(0).cast::<ArrayBuffer>() else {
        return Err(error::type_error(vm, "First argument to DataView constructor must be an ArrayBuffer"));
    };
    let offset = to_index(vm, call.arg(1), INVALID_OFFSET)?;
    let available = |vm: &mut Vm| match buffer.byte_length().checked_sub(offset) {
        _ if buffer.is_detached() => Err(detached(vm, "DataView")),
        available => available.ok_or_else(|| out_of_range(vm, INVALID_OFFSET, offset as f64)),
    };
    let room = available(vm)?;
    let length = call.arg(2).defined().map(|length| to_index(vm, length, INVALID_LENGTH)).transpose()?;
    let check_length = |vm: &mut Vm, room: usize| match length.filter(|&length| length > room) {
        Some(length) => Err(out_of_range(vm, INVALID_LENGTH, length as f64)),
        None => Ok(()),
    };
    check_length(vm, room)?;
    let prototype = function::prototype_for(vm, new_target, Intrinsic::DataViewPrototype)?;
    let room = available(vm)?;
    check_length(vm, room)?;
    Ok(View::new(vm, Kind::DataView, prototype, buffer, offset, length).into())
}

#[inline(always)]
fn this(vm: &mut Vm, call: Call) -> Completion<View> {
    let view = call.this().cast().filter(|view: &View| view.kind() == Kind::DataView);
    view.ok_or_else(|| receiver::incompatible_with(vm, call, "DataView", call.this()))
}

#[inline(always)]
fn length(vm: &mut Vm, call: Call, view: View) -> Completion<usize> {
    view.checked_length().ok_or_else(|| detached(vm, &receiver::qualified_name("DataView", call)))
}

fn byte_length(vm: &mut Vm, call: Call) -> Completion {
    let view = this(vm, call)?;
    length(vm, call, view).map(Value::from)
}

fn byte_offset(vm: &mut Vm, call: Call) -> Completion {
    let view = this(vm, call)?;
    length(vm, call, view).map(|_| view.byte_offset().into())
}

/// Where an element at `index` lies in the buffer.
#[inline(always)]
fn locate(vm: &mut Vm, call: Call, view: View, index: usize, element: Element) -> Completion<Range<usize>> {
    if index + element.size() > length(vm, call, view)? {
        return Err(error::range_error(vm, OUTSIDE));
    }
    Ok(view.byte_offset() + index..view.byte_offset() + index + element.size())
}

/// Converts between little-endian bits and the order that was asked for.
#[inline(always)]
fn reorder(bits: u64, element: Element, is_little_endian: Value) -> u64 {
    if is_little_endian.to_boolean() { bits } else { bits.swap_bytes() >> (64 - 8 * element.size()) }
}

/// The view and where the element starts in its buffer, if the index is an int32 and nothing is amiss.
#[inline(always)]
fn locate_quickly(this: Value, index: Value, element: Element) -> Option<(View, usize)> {
    let view = this.cast().filter(|view: &View| view.kind() == Kind::DataView)?;
    let index = usize::try_from(index.as_exact_int()?).ok()?;
    (index + element.size() <= view.checked_length()?).then(|| (view, view.byte_offset() + index))
}

#[inline(always)]
fn read(vm: &mut Vm, view: View, start: usize, element: Element, is_little_endian: Value) -> Value {
    let mut bytes = [0; 8];
    bytes[..element.size()].copy_from_slice(&view.buffer().bytes(vm)[start..][..element.size()]);
    element.decode(vm, reorder(u64::from_le_bytes(bytes), element, is_little_endian))
}

/// <https://tc39.es/ecma262/#sec-getviewvalue>
#[inline(always)]
fn get(vm: &mut Vm, call: Call, element: Element) -> Completion {
    let (view, index) = view_and_index(vm, call)?;
    let start = locate(vm, call, view, index, element)?.start;
    Ok(read(vm, view, start, element, call.arg(1)))
}

#[inline(always)]
fn view_and_index(vm: &mut Vm, call: Call) -> Completion<(View, usize)> {
    let (view, int) = (this(vm, call)?, call.arg(0).as_int().and_then(|int| usize::try_from(int).ok()));
    Ok((view, int.map_or_else(|| to_index(vm, call.arg(0), OUTSIDE), Ok)?))
}

/// <https://tc39.es/ecma262/#sec-setviewvalue>
#[inline(always)]
fn set(vm: &mut Vm, call: Call, element: Element) -> Completion {
    let (view, index) = view_and_index(vm, call)?;
    let bytes = reorder(element.encode(vm, call.arg(1))?, element, call.arg(2)).to_le_bytes();
    let range = locate(vm, call, view, index, element)?;
    view.buffer().bytes_mut(vm)[range].copy_from_slice(&bytes[..element.size()]);
    Ok(Value::UNDEFINED)
}
