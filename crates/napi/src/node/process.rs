//! Versions, and fatal errors.

use std::ffi::c_char;
use std::io::Write;

use smallblock::Error;

use crate::abi::{self, Data, EnvPointer, Handle, Length, Out, Status, Text};
use crate::api::{with_env, with_scripts};

/// The newest version of Node-API that is implemented.
pub const VERSION: i32 = 10;

/// `napi_node_version`.
#[repr(C)]
struct NodeVersion {
    numbers: [u32; 3],
    release: *const c_char,
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_version(env: EnvPointer, result: Out<u32>) -> Status {
    with_env(env, |_| result.set(VERSION as u32))
}

/// The Node whose behaviour this follows.
#[unsafe(no_mangle)]
extern "C" fn napi_get_node_version(env: EnvPointer, result: Out<&'static NodeVersion>) -> Status {
    with_env(env, |_| result.set(const { &NodeVersion { numbers: [26, 0, 0], release: c"smallblock".as_ptr() } }))
}

#[unsafe(no_mangle)]
extern "C" fn node_api_get_module_file_name(env: EnvPointer, result: Out<*const c_char>) -> Status {
    with_env(env, |env| result.set(env.file_url.as_ptr()))
}

/// The loop is not libuv's. The symbol exists so that an addon which can do without one still loads.
#[unsafe(no_mangle)]
extern "C" fn napi_get_uv_event_loop(env: EnvPointer, result: Out<Data>) -> Status {
    with_env(env, |_| result.set(Data::NULL).and(Err(Status::GenericFailure)))
}

#[unsafe(no_mangle)]
extern "C" fn napi_fatal_exception(env: EnvPointer, error: Handle) -> Status {
    with_scripts(env, |api| {
        let error = api.value(error)?;
        let error = Error::from_value(api.scope, error);
        api.env.runtime.post(|_| Err(error));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_fatal_error(
    location: Text,
    location_length: Length,
    message: Text<u8, 1>,
    message_length: Length<1>,
) -> ! {
    let parts = [location.units(location_length), message.units(message_length)];
    let [location, message] = parts.map(|part| abi::decode(part.unwrap_or_default()));
    let _ = writeln!(std::io::stderr(), "FATAL ERROR: {location} {message}");
    std::process::abort()
}
