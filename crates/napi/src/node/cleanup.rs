//! Cleanup hooks, and the order of shutting down.

use smallblock::{HandleScope, Result};

use crate::abi::{Data, EnvPointer, Out, Status, ensure, required};
use crate::api::with_env;
use crate::env::Env;
use crate::runtime::{Id, Runtime};

type PlainCallback = extern "C" fn(Data);
type AsyncCallback = extern "C" fn(*mut AsyncHook, Data);

/// What a `napi_async_cleanup_hook_handle` points to. The addon owns it, and gives it back to say that it is done.
pub struct AsyncHook(&'static Runtime);

#[derive(Clone, Copy)]
enum Callback {
    Plain(PlainCallback),
    Async(AsyncCallback, *mut AsyncHook),
}

pub struct Hook {
    env: &'static Env,
    id: Id,
    callback: Callback,
    data: Data,
}

impl Hook {
    fn new(env: &'static Env, callback: Callback, data: Data) -> Self {
        Self { env, id: env.runtime.new_id(), callback, data }
    }

    fn is(&self, callback: PlainCallback, data: Data) -> bool {
        self.data == data && matches!(self.callback, Callback::Plain(own) if std::ptr::fn_addr_eq(own, callback))
    }
}

/// Hooks run newest first, thread-safe functions close, the work that async hooks queued completes, and finalizers run newest
/// first. Each may add more of the others. There is no script left to tell of an exception.
pub fn shut_down(runtime: &'static Runtime, scope: &mut HandleScope) {
    runtime.is_shutting_down.set(true);
    runtime.buffer_prototype.take();
    // An `exit` listener may have queued work, and a hook may free what that uses.
    while runtime.unfinished_work.get() > 0 {
        scope.nested(|scope| runtime.wait_for_task().map(|task| task(scope)));
    }
    while scope.nested(|scope| step(runtime, scope)).is_some() {}
}

/// `None` once nothing is left to do.
fn step(runtime: &'static Runtime, scope: &mut HandleScope) -> Option<Result<()>> {
    let hook = runtime.cleanup_hooks.borrow_mut().pop();
    if let Some(Hook { env, id, callback, data }) = hook {
        // In Node each function has a hook of its own, so an older hook may join a thread that was blocked on its queue.
        runtime.threadsafe_functions.refuse_calls_of_newer(id);
        return Some(env.enter(scope, || match callback {
            Callback::Plain(callback) => callback(data),
            Callback::Async(callback, handle) => callback(handle, data),
        }));
    }
    // Work may be blocked on a full queue, so the queues close before it is waited for.
    runtime.threadsafe_functions.close_newest(scope).or_else(|| match runtime.unfinished_work.get() {
        0 => runtime.finalizers.take_newest().map(|finalizer| finalizer.run(scope)),
        _ => runtime.wait_for_task().map(|task| task(scope)),
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_add_env_cleanup_hook(env: EnvPointer, callback: Option<PlainCallback>, data: Data) -> Status {
    with_env(env, |env| {
        let (callback, mut hooks) = (required(callback)?, env.runtime.cleanup_hooks.borrow_mut());
        ensure(!hooks.iter().any(|hook| hook.is(callback, data)), Status::InvalidArg)?;
        hooks.push(Hook::new(env, Callback::Plain(callback), data));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_remove_env_cleanup_hook(env: EnvPointer, callback: Option<PlainCallback>, data: Data) -> Status {
    with_env(env, |env| {
        let callback = required(callback)?;
        env.runtime.cleanup_hooks.borrow_mut().retain(|hook| !hook.is(callback, data));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_add_async_cleanup_hook(
    env: EnvPointer,
    callback: Option<AsyncCallback>,
    data: Data,
    result: Out<*mut AsyncHook>,
) -> Status {
    with_env(env, |env| {
        let (callback, handle) = (required(callback)?, Box::into_raw(Box::new(AsyncHook(env.runtime))));
        env.runtime.cleanup_hooks.borrow_mut().push(Hook::new(env, Callback::Async(callback, handle), data));
        result.offer(handle);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_remove_async_cleanup_hook(handle: Option<Box<AsyncHook>>) -> Status {
    let Some(handle) = handle else { return Status::InvalidArg };
    let is_removed = |hook: &Hook| matches!(hook.callback, Callback::Async(_, own) if std::ptr::eq(own, &*handle));
    handle.0.cleanup_hooks.borrow_mut().retain(|hook| !is_removed(hook));
    Status::Ok
}
