//! Handle scopes. Those that an addon leaves open end when it returns.

use smallblock::raw::RawScope;
use smallvec::SmallVec;

use crate::abi::{EnvPointer, Handle, Out, Outcome, Status, ensure, required};
use crate::api::{Api, with_values};

/// `napi_handle_scope` and `napi_escapable_handle_scope`: how many are open in the activation, this one included.
type Depth = usize;

struct OpenScope {
    raw: RawScope,
    may_escape: bool,
}

#[derive(Default)]
pub struct OpenScopes(SmallVec<[OpenScope; 4]>);

fn open(api: &mut Api, may_escape: bool, result: Out<Depth>) -> Outcome {
    result.require()?;
    let raw = if may_escape { RawScope::open_escapable(api.scope) } else { RawScope::open(api.scope) };
    api.open_scopes.0.push(OpenScope { raw, may_escape });
    result.set(api.open_scopes.0.len())
}

fn close(api: &mut Api, depth: Depth) -> Outcome {
    ensure(depth != 0, Status::InvalidArg)?;
    ensure(depth == api.open_scopes.0.len(), Status::HandleScopeMismatch)?;
    if let Some(innermost) = api.open_scopes.0.pop() {
        // SAFETY: it is this activation's, and by closing it the addon gives up its handles.
        unsafe { innermost.raw.close(api.scope) };
    }
    Ok(())
}

#[unsafe(no_mangle)]
extern "C" fn napi_open_handle_scope(env: EnvPointer, result: Out<Depth>) -> Status {
    with_values(env, |api| open(api, false, result))
}

#[unsafe(no_mangle)]
extern "C" fn napi_open_escapable_handle_scope(env: EnvPointer, result: Out<Depth>) -> Status {
    with_values(env, |api| open(api, true, result))
}

#[unsafe(no_mangle)]
extern "C" fn napi_close_handle_scope(env: EnvPointer, depth: Depth) -> Status {
    with_values(env, |api| close(api, depth))
}

#[unsafe(no_mangle)]
extern "C" fn napi_close_escapable_handle_scope(env: EnvPointer, depth: Depth) -> Status {
    with_values(env, |api| close(api, depth))
}

#[unsafe(no_mangle)]
extern "C" fn napi_escape_handle(env: EnvPointer, depth: Depth, value: Handle, result: Out<Handle>) -> Status {
    with_values(env, |api| {
        let (value, index) = (api.value(value)?, required(depth.checked_sub(1))?);
        result.require()?;
        let open = api.open_scopes.0.get_mut(index).ok_or(Status::HandleScopeMismatch)?;
        ensure(std::mem::take(&mut open.may_escape), Status::EscapeCalledTwice)?;
        // SAFETY: it is open, and `may_escape` was still set.
        unsafe { open.raw.escape(api.scope, value) };
        result.set(value)
    })
}
