//! Array buffers, typed arrays and data views. The collector moves nothing, so an addon points straight at their bytes.

use std::ffi::c_uint;
use std::ptr::NonNull;

use smallblock::{AnyView, ArrayBuffer, DataView, ElementType, ErrorClass, Local, SharedArrayBuffer, TypedArray};

use crate::abi::{Data, EnvPointer, Finalize, Handle, Length, Out, Outcome, Status, ensure, required};
use crate::api::{Api, test, with_scripts, with_values};
use crate::errors;
use crate::finalizers::Finalizer;

/// In the order of `napi_typedarray_type`.
const ELEMENT_TYPES: [ElementType; 12] = [
    ElementType::Int8,
    ElementType::Uint8,
    ElementType::Uint8Clamped,
    ElementType::Int16,
    ElementType::Uint16,
    ElementType::Int32,
    ElementType::Uint32,
    ElementType::Float32,
    ElementType::Float64,
    ElementType::BigInt64,
    ElementType::BigUint64,
    ElementType::Float16,
];

/// Null if there are no bytes.
#[inline]
pub fn address(memory: *mut [u8]) -> Data {
    if memory.is_empty() { Data::NULL } else { Data(memory.cast()) }
}

#[cold]
pub fn throw_range_error(api: &mut Api, code: &str, message: &str) -> Status {
    api.env.throw(errors::coded(api.scope, ErrorClass::RangeError, Some(code), message))
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_arraybuffer(env: EnvPointer, length: usize, data: Out<Data>, result: Out<Handle>) -> Status {
    with_scripts(env, |api| {
        result.require()?;
        let buffer = api.attempt(|scope| ArrayBuffer::new(scope, length))?;
        data.offer(address(buffer.as_any_buffer().memory()));
        result.set(buffer)
    })
}

#[unsafe(no_mangle)]
extern "C" fn node_api_create_sharedarraybuffer(
    env: EnvPointer,
    length: usize,
    data: Out<Data>,
    result: Out<Handle>,
) -> Status {
    with_scripts(env, |api| {
        result.require()?;
        let buffer = api.attempt(|scope| SharedArrayBuffer::new(scope, length))?;
        data.offer(address(buffer.memory()));
        result.set(buffer)
    })
}

/// Unless it is null, memory of the function's [`Length`] that the addon lends until its finalizer runs.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Lent(Data);

impl Lent {
    /// Gives what `wrap` makes of a buffer over the memory. If that fails, the memory is still the addon's to free, so `wrap`
    /// must show the buffer to no script.
    pub fn adopt<'s, T>(
        self,
        api: &mut Api<'_, 's>,
        length: Length,
        (finalize, hint): (Option<Finalize>, Data),
        wrap: impl FnOnce(&mut Api<'_, 's>, Local<'s, ArrayBuffer>) -> Outcome<T>,
    ) -> Outcome<T> {
        let start = NonNull::new(self.0.0.cast());
        ensure(start.is_some() || length.get() == 0, Status::InvalidArg)?;
        let memory = NonNull::slice_from_raw_parts(start.unwrap_or(NonNull::dangling()), length.get());
        let trigger = Finalizer::new(api.env, finalize, self.0, hint).map(Finalizer::arm);
        let id = trigger.as_ref().map(|trigger| trigger.id);
        // SAFETY: the finalizer waits for the trigger to be dropped, or for shutdown, from the start of which no script runs.
        let buffer = api.attempt(|scope| unsafe { ArrayBuffer::from_memory(scope, memory, trigger) });
        let outcome = buffer.and_then(|buffer| wrap(api, buffer));
        if let (Err(_), Some(id)) = (&outcome, id) {
            api.env.runtime.finalizers.cancel(id);
        }
        outcome
    }
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_external_arraybuffer(
    env: EnvPointer,
    memory: Lent,
    length: Length,
    finalize: Option<Finalize>,
    hint: Data,
    result: Out<Handle>,
) -> Status {
    with_scripts(env, |api| {
        result.require()?;
        let buffer = memory.adopt(api, length, (finalize, hint), |_, buffer| Ok(buffer))?;
        if memory.0 == Data::NULL {
            buffer.detach(api.scope);
        }
        result.set(buffer)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_arraybuffer_info(
    env: EnvPointer,
    buffer: Handle,
    data: Out<Data>,
    length: Out<usize>,
) -> Status {
    with_values(env, |api| {
        let memory = api.cast::<smallblock::AnyBuffer>(buffer, Status::InvalidArg)?.memory();
        data.offer(address(memory));
        length.offer(memory.len());
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_detach_arraybuffer(env: EnvPointer, buffer: Handle) -> Status {
    with_values(env, |api| api.cast::<ArrayBuffer>(buffer, Status::ArrayBufferExpected).map(|it| it.detach(api.scope)))
}

#[unsafe(no_mangle)]
extern "C" fn napi_is_detached_arraybuffer(env: EnvPointer, value: Handle, result: Out<bool>) -> Status {
    with_values(env, |api| result.set(api.value(value)?.try_cast::<ArrayBuffer>().is_some_and(|it| it.is_detached())))
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_typedarray(
    env: EnvPointer,
    element: c_uint,
    length: usize,
    buffer: Handle,
    byte_offset: usize,
    result: Out<Handle>,
) -> Status {
    with_scripts(env, |api| {
        result.require()?;
        let (buffer, &element) =
            (api.cast(buffer, Status::InvalidArg)?, required(ELEMENT_TYPES.get(element as usize))?);
        if let Ok(array) = TypedArray::new(api.scope, element, buffer, byte_offset, length) {
            return result.set(array);
        }
        if byte_offset.is_multiple_of(element.size()) {
            throw_range_error(api, "ERR_NAPI_INVALID_TYPEDARRAY_LENGTH", "Invalid typed array length");
        } else {
            let message =
                format!("start offset of {} should be a multiple of {}", element.class_name(), element.size());
            throw_range_error(api, "ERR_NAPI_INVALID_TYPEDARRAY_ALIGNMENT", &message);
        }
        Err(Status::GenericFailure)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_dataview(
    env: EnvPointer,
    length: usize,
    buffer: Handle,
    byte_offset: usize,
    result: Out<Handle>,
) -> Status {
    with_scripts(env, |api| {
        result.require()?;
        let buffer = api.cast(buffer, Status::InvalidArg)?;
        let message =
            "byte_offset + byte_length should be less than or equal to the size in bytes of the array passed in";
        let view = DataView::new(api.scope, buffer, byte_offset, length);
        result.set(view.map_err(|_| throw_range_error(api, "ERR_NAPI_INVALID_DATAVIEW_ARGS", message))?)
    })
}

#[inline]
fn describe_view(api: &mut Api, view: Local<AnyView>, data: Out<Data>, buffer: Out<Handle>, byte_offset: Out<usize>) {
    data.offer(address(view.memory()));
    byte_offset.offer(view.byte_offset());
    if buffer.is_wanted() {
        buffer.offer(view.buffer(api.scope));
    }
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_typedarray_info(
    env: EnvPointer,
    array: Handle,
    element: Out<c_uint>,
    length: Out<usize>,
    data: Out<Data>,
    buffer: Out<Handle>,
    byte_offset: Out<usize>,
) -> Status {
    with_values(env, |api| {
        let array = api.cast::<TypedArray>(array, Status::InvalidArg)?;
        let element_type = array.element_type();
        element.offer(required(ELEMENT_TYPES.iter().position(|&it| it == element_type))? as c_uint);
        length.offer(array.length());
        describe_view(api, *array, data, buffer, byte_offset);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_dataview_info(
    env: EnvPointer,
    view: Handle,
    length: Out<usize>,
    data: Out<Data>,
    buffer: Out<Handle>,
    byte_offset: Out<usize>,
) -> Status {
    with_values(env, |api| {
        let view = api.cast::<DataView>(view, Status::InvalidArg)?;
        length.offer(view.memory().len());
        describe_view(api, *view, data, buffer, byte_offset);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_is_arraybuffer(env: EnvPointer, value: Handle, result: Out<bool>) -> Status {
    test::<ArrayBuffer>(env, value, result)
}

#[unsafe(no_mangle)]
extern "C" fn node_api_is_sharedarraybuffer(env: EnvPointer, value: Handle, result: Out<bool>) -> Status {
    test::<SharedArrayBuffer>(env, value, result)
}

#[unsafe(no_mangle)]
extern "C" fn napi_is_typedarray(env: EnvPointer, value: Handle, result: Out<bool>) -> Status {
    test::<TypedArray>(env, value, result)
}

#[unsafe(no_mangle)]
extern "C" fn napi_is_dataview(env: EnvPointer, value: Handle, result: Out<bool>) -> Status {
    test::<DataView>(env, value, result)
}
