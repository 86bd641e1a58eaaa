//! Opening an addon's library, and finding the function that fills in its exports.

use std::cell::Cell;
use std::ffi::{CString, c_char, c_int, c_uint};
use std::path::Path;
use std::sync::Mutex;

use libloading::os::unix::{Library, RTLD_LAZY, RTLD_LOCAL};
use smallblock::{Error, ErrorClass, HandleScope, Local, Result, Value};

use super::process::VERSION;
use crate::abi::{Data, Handle};
use crate::env::Env;
use crate::errors;
use crate::runtime::{Runtime, lock};

/// `napi_addon_register_func`.
type Register = extern "C" fn(&'static Env, Handle) -> Handle;

/// What an addon that names no version gets, and the least that any does.
const DEFAULT_VERSION: i32 = 8;
const EXPERIMENTAL_VERSION: i32 = i32::MAX;

/// The start of `napi_module`.
#[repr(C)]
struct Module {
    _version: c_int,
    _flags: c_uint,
    _file_name: *const c_char,
    register: Option<Register>,
}

thread_local!(static ANNOUNCED: Cell<Option<Register>> = const { Cell::new(None) });

/// Older addons call this from a static constructor, while their library is being opened.
#[unsafe(no_mangle)]
extern "C" fn napi_module_register(module: Option<&Module>) {
    ANNOUNCED.set(module.and_then(|module| module.register));
}

/// A static constructor runs only when its library is first opened, so what it announced is kept by the library's handle.
fn announced_by(library: Data) -> Option<Register> {
    static KNOWN: Mutex<Vec<(Data, Register)>> = Mutex::new(Vec::new());
    let mut known = lock(&KNOWN);
    known.extend(ANNOUNCED.take().map(|register| (library, register)));
    known.iter().find(|entry| entry.0 == library).map(|entry| entry.1)
}

/// Gives the addon's entry point and version. The library is never closed, since its threads and callbacks may outlive any use.
///
/// # Safety
/// As for `load`.
unsafe fn open(path: &Path) -> Result<(Register, i32), String> {
    ANNOUNCED.set(None);
    // SAFETY: the caller's promise. Binding lazily lets an addon load if it never calls what is missing.
    let library = unsafe { Library::open(Some(path), RTLD_LAZY | RTLD_LOCAL) };
    let library = library.map_err(|error| std::error::Error::source(&error).unwrap_or(&error).to_string())?;
    // SAFETY: these are the types that `node_api.h` declares them with.
    let (exported, version) = unsafe {
        let version = library.get::<extern "C" fn() -> i32>(c"node_api_module_get_api_version_v1");
        (library.get::<Register>(c"napi_register_module_v1").ok(), version.map_or(DEFAULT_VERSION, |get| get()))
    };
    let register = announced_by(Data(library.into_raw())).or(exported.map(|register| *register));
    let register = register.ok_or_else(|| format!("Module did not self-register: '{}'.", path.display()))?;
    Ok((register, version.max(DEFAULT_VERSION)))
}

/// # Safety
/// See `Addons::load`.
pub unsafe fn load<'s>(
    runtime: &'static Runtime,
    scope: &mut HandleScope<'s>,
    path: &Path,
    exports: Local<'s, Value>,
) -> Result<Local<'s, Value>> {
    // A bare name would send the dynamic linker through its search path.
    let path = std::path::absolute(path).map_err(Error::new)?;
    // SAFETY: the caller's promise.
    let (register, version) = unsafe { open(&path) }
        .map_err(|message| errors::coded(scope, ErrorClass::Error, Some("ERR_DLOPEN_FAILED"), &message))?;
    if version > VERSION && version != EXPERIMENTAL_VERSION {
        let path = path.display();
        return Err(Error::new(format_args!(
            "{path} needs Node-API version {version}, but the newest here is {VERSION}"
        )));
    }
    let url = url::Url::from_file_path(&path).ok().and_then(|url| CString::new(String::from(url)).ok());
    let env = Env::new(runtime, version, url.unwrap_or_default());
    let result = env.enter(scope, || register(env, exports.into()))?;
    Ok(result.to_local(scope).unwrap_or(exports))
}
