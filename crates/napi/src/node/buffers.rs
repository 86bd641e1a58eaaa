//! Node's `Buffer`.

use smallblock::{AnyView, ArrayBuffer, ElementType, Local, Object, TypedArray, Uint8Array};

use crate::abi::{Data, Elements, EnvPointer, Finalize, Handle, Length, Out, Outcome, Status};
use crate::api::{Api, test, with_scripts, with_values};
use crate::values::binary::{Lent, address, throw_range_error};

/// Makes a new `Uint8Array` a buffer. No script runs, since addons hold pointers to the bytes of others meanwhile.
fn offer_as_buffer(api: &mut Api, view: Local<Object>, result: Out<Handle>) -> Outcome {
    let prototype = api.env.runtime.buffer_prototype.borrow().as_ref().map(|prototype| prototype.get(api.scope));
    api.attempt(|scope| view.set_prototype(scope, prototype))?;
    result.set(view)
}

fn finish(api: &mut Api, bytes: Local<ArrayBuffer>, result: Out<Handle>) -> Outcome {
    let view = Uint8Array::new(api.scope, bytes);
    offer_as_buffer(api, **view, result)
}

fn create(api: &mut Api, length: usize, fill: impl FnOnce(&mut [u8]), data: Out<Data>, result: Out<Handle>) -> Outcome {
    result.require()?;
    let buffer = api.attempt(|scope| ArrayBuffer::new(scope, length)).or(Err(Status::GenericFailure))?;
    fill(buffer.bytes_mut(api.scope));
    data.offer(address(buffer.as_any_buffer().memory()));
    finish(api, buffer, result)
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_buffer(env: EnvPointer, length: usize, data: Out<Data>, result: Out<Handle>) -> Status {
    with_scripts(env, |api| create(api, length, |_| {}, data, result))
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_buffer_copy(
    env: EnvPointer,
    length: Length,
    contents: Elements<u8>,
    data: Out<Data>,
    result: Out<Handle>,
) -> Status {
    with_scripts(env, |api| {
        let contents = contents.slice(length)?;
        create(api, contents.len(), |bytes| bytes.copy_from_slice(contents), data, result)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_external_buffer(
    env: EnvPointer,
    length: Length,
    memory: Lent,
    finalize: Option<Finalize>,
    hint: Data,
    result: Out<Handle>,
) -> Status {
    with_scripts(env, |api| {
        result.require()?;
        memory.adopt(api, length, (finalize, hint), |api, buffer| finish(api, buffer, result))
    })
}

#[unsafe(no_mangle)]
extern "C" fn node_api_create_buffer_from_arraybuffer(
    env: EnvPointer,
    buffer: Handle,
    byte_offset: usize,
    length: usize,
    result: Out<Handle>,
) -> Status {
    with_scripts(env, |api| {
        result.require()?;
        let buffer = api.cast::<ArrayBuffer>(buffer, Status::InvalidArg)?;
        let part = TypedArray::new(api.scope, ElementType::Uint8, buffer.as_any_buffer(), byte_offset, length)
            .map_err(|_| throw_range_error(api, "ERR_OUT_OF_RANGE", "The byte offset + length is out of range"))?;
        offer_as_buffer(api, **part, result)
    })
}

/// As in Node, any view passes for a buffer.
#[unsafe(no_mangle)]
extern "C" fn napi_is_buffer(env: EnvPointer, value: Handle, result: Out<bool>) -> Status {
    test::<AnyView>(env, value, result)
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_buffer_info(env: EnvPointer, value: Handle, data: Out<Data>, length: Out<usize>) -> Status {
    with_values(env, |api| {
        let memory = api.cast::<AnyView>(value, Status::InvalidArg)?.memory();
        data.offer(address(memory));
        length.offer(memory.len());
        Ok(())
    })
}
