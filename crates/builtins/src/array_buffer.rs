//! `ArrayBuffer` and `SharedArrayBuffer`.

use smallblock_vm::library::{Base, Definition, Native, SPECIES, getter, link, method, prototype, to_string_tag};
use smallblock_vm::typed_array::{ArrayBuffer, View};
use smallblock_vm::{Call, Completion, Intrinsic, Kind, PropertyKey, Throw, Value, Vm, error, function};

use crate::index::to_index;
use crate::receiver;

const SHARED: bool = true;
const UNSHARED: bool = false;

pub static CONSTRUCTOR: Definition = Definition {
    base: Base::Function(Native::constructor("ArrayBuffer", 1, construct::<UNSHARED>)),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[&[
        prototype(Intrinsic::ArrayBufferPrototype),
        method("isView", 1, |_, call| Ok(call.arg(0).cast::<View>().is_some().into())),
        SPECIES,
    ]],
};

pub static PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::ObjectPrototype),
    properties: &[&[
        link("constructor", Intrinsic::ArrayBuffer),
        getter("byteLength", byte_length::<UNSHARED>),
        method("slice", 2, slice::<UNSHARED>),
        getter("maxByteLength", max_byte_length::<UNSHARED>),
        getter("resizable", is_resizable::<UNSHARED>),
        method("resize", 1, resize),
        method("transfer", 0, |vm, call| transfer(vm, call, true)),
        method("transferToFixedLength", 0, |vm, call| transfer(vm, call, false)),
        getter("detached", |vm, call| Ok(this::<UNSHARED>(vm, call)?.is_detached().into())),
        to_string_tag("ArrayBuffer"),
    ]],
};

pub static SHARED_CONSTRUCTOR: Definition = Definition {
    base: Base::Function(Native::constructor("SharedArrayBuffer", 1, construct::<SHARED>)),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[&[prototype(Intrinsic::SharedArrayBufferPrototype), SPECIES]],
};

pub static SHARED_PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::ObjectPrototype),
    properties: &[&[
        link("constructor", Intrinsic::SharedArrayBuffer),
        getter("byteLength", byte_length::<SHARED>),
        method("slice", 2, slice::<SHARED>),
        getter("maxByteLength", max_byte_length::<SHARED>),
        getter("growable", is_resizable::<SHARED>),
        method("grow", 1, grow),
        to_string_tag("SharedArrayBuffer"),
    ]],
};

#[cold]
pub fn detached(vm: &mut Vm, operation: &str) -> Throw {
    error::type_error(vm, &format!("Cannot perform {operation} on a detached or out-of-bounds ArrayBuffer"))
}

const fn class_name(is_shared: bool) -> &'static str {
    if is_shared { "SharedArrayBuffer" } else { "ArrayBuffer" }
}

fn incompatible(vm: &mut Vm, call: Call, is_shared: bool, value: Value) -> Throw {
    receiver::incompatible_with(vm, call, class_name(is_shared), value)
}

fn this<const IS_SHARED: bool>(vm: &mut Vm, call: Call) -> Completion<ArrayBuffer> {
    let buffer = call.this().cast().filter(|buffer: &ArrayBuffer| buffer.is_shared() == IS_SHARED);
    buffer.ok_or_else(|| incompatible(vm, call, IS_SHARED, call.this()))
}

fn check_attached(vm: &mut Vm, call: Call, buffer: ArrayBuffer) -> Completion<()> {
    if buffer.is_detached() { Err(detached(vm, &receiver::qualified_name("ArrayBuffer", call))) } else { Ok(()) }
}

/// <https://tc39.es/ecma262/#sec-arraybuffer-length>
fn construct<const IS_SHARED: bool>(vm: &mut Vm, call: Call) -> Completion {
    const INVALID_MAXIMUM: &str = "Invalid array buffer max length";
    let new_target = receiver::new_target(vm, call, class_name(IS_SHARED))?;
    let length = to_index(vm, call.arg(0), "Invalid array buffer length")?;
    let mut max_length = None;
    if let Some(options) = call.arg(1).as_object() {
        let key = PropertyKey::named(vm, "maxByteLength");
        max_length = options.get(vm, key)?.defined().map(|max| to_index(vm, max, INVALID_MAXIMUM)).transpose()?;
    }
    if max_length.is_some_and(|max| max < length) {
        return Err(error::range_error(vm, INVALID_MAXIMUM));
    }
    let (kind, fallback) = if IS_SHARED {
        (Kind::SharedArrayBuffer, Intrinsic::SharedArrayBufferPrototype)
    } else {
        (Kind::ArrayBuffer, Intrinsic::ArrayBufferPrototype)
    };
    let shape = function::instance_shape_for(vm, Some(new_target), kind, fallback)?;
    ArrayBuffer::new(vm, shape, length, max_length).map(Value::from)
}

fn byte_length<const IS_SHARED: bool>(vm: &mut Vm, call: Call) -> Completion {
    Ok(this::<IS_SHARED>(vm, call)?.byte_length().into())
}

/// <https://tc39.es/ecma262/#sec-get-arraybuffer.prototype.maxbytelength>
fn max_byte_length<const IS_SHARED: bool>(vm: &mut Vm, call: Call) -> Completion {
    let buffer = this::<IS_SHARED>(vm, call)?;
    Ok(buffer.max_byte_length().filter(|_| !buffer.is_detached()).unwrap_or(buffer.byte_length()).into())
}

fn is_resizable<const IS_SHARED: bool>(vm: &mut Vm, call: Call) -> Completion {
    Ok(this::<IS_SHARED>(vm, call)?.max_byte_length().is_some().into())
}

/// <https://tc39.es/ecma262/#sec-arraybuffer.prototype.slice>
fn slice<const IS_SHARED: bool>(vm: &mut Vm, call: Call) -> Completion {
    let buffer = this::<IS_SHARED>(vm, call)?;
    check_attached(vm, call, buffer)?;
    let length = buffer.byte_length() as u64;
    let start = call.arg(0).to_relative_index(vm, length, 0)? as usize;
    let count = (call.arg(1).to_relative_index(vm, length, length)? as usize).saturating_sub(start);

    let default = if IS_SHARED { Intrinsic::SharedArrayBuffer } else { Intrinsic::ArrayBuffer };
    let made = receiver::species_constructor(vm, *buffer, default)?.value().construct(vm, &[count.into()], None)?;
    let copy = made.cast().filter(|copy: &ArrayBuffer| copy.is_shared() == IS_SHARED);
    let copy = copy.ok_or_else(|| incompatible(vm, call, IS_SHARED, made.into()))?;
    check_attached(vm, call, copy)?;
    if copy == buffer {
        return Err(error::type_error(vm, "ArrayBuffer subclass returned this from species constructor"));
    }
    if copy.byte_length() < count {
        return Err(error::type_error(vm, "ArrayBuffer subclass returned too short a buffer from species constructor"));
    }
    check_attached(vm, call, buffer)?;
    let length = buffer.byte_length();
    copy.copy_from(vm, 0, buffer, start.min(length)..(start + count).min(length));
    Ok(copy.into())
}

/// The receiver, which must be resizable, and the length that is asked for.
fn resizing<const IS_SHARED: bool>(vm: &mut Vm, call: Call, message: &str) -> Completion<(ArrayBuffer, usize)> {
    let buffer = this::<IS_SHARED>(vm, call)?;
    let max_length = buffer.max_byte_length().ok_or_else(|| incompatible(vm, call, IS_SHARED, call.this()))?;
    let length = to_index(vm, call.arg(0), message)?;
    check_attached(vm, call, buffer)?;
    if length > max_length { Err(error::range_error(vm, message)) } else { Ok((buffer, length)) }
}

/// <https://tc39.es/ecma262/#sec-arraybuffer.prototype.resize>
fn resize(vm: &mut Vm, call: Call) -> Completion {
    let (buffer, length) = resizing::<UNSHARED>(vm, call, "ArrayBuffer.prototype.resize: Invalid length parameter")?;
    buffer.resize(vm, length).map(|()| Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-sharedarraybuffer.prototype.grow>
fn grow(vm: &mut Vm, call: Call) -> Completion {
    const INVALID: &str = "SharedArrayBuffer.prototype.grow: Invalid length parameter";
    let (buffer, length) = resizing::<SHARED>(vm, call, INVALID)?;
    let has_grown = buffer.shared_memory().is_some_and(|memory| memory.grow(length));
    if has_grown { Ok(Value::UNDEFINED) } else { Err(error::range_error(vm, INVALID)) }
}

/// <https://tc39.es/ecma262/#sec-arraybuffercopyanddetach>
fn transfer(vm: &mut Vm, call: Call, stays_resizable: bool) -> Completion {
    const INVALID: &str = "Invalid array buffer length";
    let buffer = this::<UNSHARED>(vm, call)?;
    let length = call.arg(0).defined().map_or(Ok(buffer.byte_length()), |length| to_index(vm, length, INVALID))?;
    check_attached(vm, call, buffer)?;
    let max_length = buffer.max_byte_length().filter(|_| stays_resizable);
    if max_length.is_some_and(|max| max < length) {
        return Err(error::range_error(vm, INVALID));
    }
    buffer.transfer(vm, length, max_length).map(Value::from)
}
