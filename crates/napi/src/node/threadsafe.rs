//! Thread-safe functions: a queue that any thread adds to, and that the event loop empties into a script.
//!
//! The addon's pointer is one count of an `Arc`, which is given up once the function is finalized and no thread holds it. So a
//! thread that learns late of an abort, or of shutdown, still finds the memory there.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::ffi::c_int;
use std::io::Write;
use std::ptr::NonNull;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use smallblock::{Error, Function, Global, HandleScope, Result};

use super::callbacks::check_resource;
use crate::abi::{Data, EnvPointer, Finalize, Handle, Out, Outcome, Status, ensure, required};
use crate::api::with_values;
use crate::env::Env;
use crate::finalizers::Finalizer;
use crate::runtime::{Id, lock};

/// `napi_threadsafe_function_call_js`. Without an environment, it is only to free the data.
type Deliver = extern "C" fn(EnvPointer, Handle, Data, Data);

const NONBLOCKING: c_int = 0;
const ABORT: c_int = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Open,
    /// It takes no more calls, and delivers none.
    Closing,
    Finalized,
}

struct State {
    phase: Phase,
    queue: VecDeque<Data>,
    threads: usize,
    /// Whether the event loop has a task for it.
    is_scheduled: bool,
    function: Option<Global<Function>>,
    keep_alive: Option<Box<dyn Send>>,
    /// The addon's count.
    own: Option<Arc<ThreadsafeFunction>>,
}

impl State {
    fn free_if_unused(&mut self) {
        if self.phase == Phase::Finalized && self.threads == 0 {
            self.own = None;
        }
    }

    fn leave(&mut self) -> Outcome {
        self.threads = required(self.threads.checked_sub(1))?;
        self.free_if_unused();
        Ok(())
    }
}

struct ThreadsafeFunction {
    env: &'static Env,
    id: Id,
    context: Data,
    deliver: Option<Deliver>,
    finalizer: Option<Finalizer>,
    /// Zero for no limit.
    capacity: usize,
    state: Mutex<State>,
    room_made: Condvar,
}

/// `napi_threadsafe_function`.
#[repr(transparent)]
struct Pointer(Option<NonNull<ThreadsafeFunction>>);

impl Pointer {
    /// A count of its own, since the call may give up the addon's.
    fn get(self) -> Outcome<Arc<ThreadsafeFunction>> {
        let pointer = required(self.0)?.as_ptr();
        // SAFETY: the pointer is an `Arc`'s, and an addon uses it only while it holds the function.
        unsafe {
            Arc::increment_strong_count(pointer);
            Ok(Arc::from_raw(pointer))
        }
    }
}

impl ThreadsafeFunction {
    fn schedule(self: &Arc<Self>, mut state: MutexGuard<State>) {
        if !std::mem::replace(&mut state.is_scheduled, true) {
            drop(state);
            let this = self.clone();
            self.env.runtime.post(move |scope| this.dispatch(scope));
        }
    }

    /// Takes one step, so that promise jobs run after each call.
    fn dispatch(self: Arc<Self>, scope: &mut HandleScope) -> Result<()> {
        let mut state = lock(&self.state);
        state.is_scheduled = false;
        if state.phase != Phase::Open || state.threads == 0 && state.queue.is_empty() {
            return self.finalize(scope, state);
        }
        let Some(data) = state.queue.pop_front() else { return Ok(()) };
        let function = state.function.as_ref().map(|function| function.get(scope));
        if self.capacity > 0 {
            self.room_made.notify_one();
        }
        if state.threads == 0 || !state.queue.is_empty() {
            self.schedule(state)
        } else {
            drop(state)
        }
        let outcome = match (self.deliver, function) {
            (Some(deliver), _) => {
                let function = function.map_or(Handle::NULL, Handle::from);
                self.env.enter(scope, || deliver(Some(self.env), function, self.context, data))
            }
            (None, Some(function)) if !self.env.runtime.is_shutting_down.get() => {
                function.call(scope, (), ()).map(drop)
            }
            (None, _) => Ok(()),
        };
        self.tolerate(outcome)
    }

    /// Before version 10, Node only warns of an exception here, and addons rely on that.
    fn tolerate(&self, outcome: Result<()>) -> Result<()> {
        match outcome {
            Err(Error::Exception(exception)) if self.env.version < 10 => {
                let _ = writeln!(std::io::stderr(), "Warning: an addon ignored {}", exception.summary());
                Ok(())
            }
            outcome => outcome,
        }
    }

    fn finalize(&self, scope: &mut HandleScope, mut state: MutexGuard<State>) -> Result<()> {
        if self.env.runtime.threadsafe_functions.0.borrow_mut().remove(&self.id).is_none() {
            return Ok(());
        }
        state.phase = Phase::Closing;
        let undelivered = std::mem::take(&mut state.queue);
        drop(state);
        self.room_made.notify_all();
        if let Some(deliver) = self.deliver {
            self.env.enter(scope, || {
                undelivered.into_iter().for_each(|data| deliver(None, Handle::NULL, self.context, data))
            })?;
        }
        let outcome = self.finalizer.map_or(Ok(()), |finalizer| finalizer.run(scope));
        let mut state = lock(&self.state);
        (state.phase, state.function, state.keep_alive) = (Phase::Finalized, None, None);
        state.free_if_unused();
        self.tolerate(outcome)
    }

    fn call(self: &Arc<Self>, data: Data, may_block: bool) -> Outcome {
        let is_full =
            |state: &mut State| state.phase == Phase::Open && self.capacity > 0 && state.queue.len() >= self.capacity;
        let mut state = lock(&self.state);
        ensure(may_block || !is_full(&mut state), Status::QueueFull)?;
        let mut state = self.room_made.wait_while(state, is_full).unwrap_or_else(PoisonError::into_inner);
        if state.phase != Phase::Open {
            // This answer also releases the function for the thread.
            return state.leave().and(Err(Status::Closing));
        }
        state.queue.push_back(data);
        self.schedule(state);
        Ok(())
    }

    fn release(self: &Arc<Self>, aborts: bool) -> Outcome {
        let mut state = lock(&self.state);
        state.leave()?;
        if state.phase == Phase::Open && (aborts || state.threads == 0) {
            if aborts {
                state.phase = Phase::Closing;
                self.room_made.notify_all();
            }
            self.schedule(state);
        }
        Ok(())
    }
}

/// The functions whose finalization has not begun.
#[derive(Default)]
pub struct OpenFunctions(RefCell<BTreeMap<Id, Arc<ThreadsafeFunction>>>);

impl OpenFunctions {
    pub fn refuse_calls_of_newer(&self, id: Id) {
        for (_, function) in self.0.borrow().range(id..) {
            lock(&function.state).phase = Phase::Closing;
            function.room_made.notify_all();
        }
    }

    /// `None` if there is none.
    pub fn close_newest(&self, scope: &mut HandleScope) -> Option<Result<()>> {
        let function = self.0.borrow().values().next_back()?.clone();
        Some(function.finalize(scope, lock(&function.state)))
    }
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_threadsafe_function(
    env: EnvPointer,
    function: Handle,
    resource: Handle,
    name: Handle,
    capacity: usize,
    threads: usize,
    finalize_data: Data,
    finalize: Option<Finalize>,
    context: Data,
    deliver: Option<Deliver>,
    result: Out<*const ThreadsafeFunction>,
) -> Status {
    with_values(env, |api| {
        ensure(threads > 0 && result.is_wanted() && (deliver.is_some() || !function.is_null()), Status::InvalidArg)?;
        let function = (!function.is_null()).then(|| api.cast(function, Status::InvalidArg)).transpose()?;
        check_resource(api, resource, name)?;
        let (env, id) = (api.env, api.env.runtime.new_id());
        let state = Mutex::new(State {
            phase: Phase::Open,
            queue: VecDeque::new(),
            threads,
            is_scheduled: false,
            function: function.map(|function| Global::new(api.scope, function)),
            keep_alive: Some(env.runtime.host.keep_alive()),
            own: None,
        });
        let (finalizer, room_made) = (Finalizer::new(env, finalize, finalize_data, context), Condvar::new());
        let created = Arc::new(ThreadsafeFunction { env, id, context, deliver, finalizer, capacity, state, room_made });
        lock(&created.state).own = Some(created.clone());
        result.offer(Arc::as_ptr(&created));
        env.runtime.threadsafe_functions.0.borrow_mut().insert(id, created);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_threadsafe_function_context(function: Pointer, result: Out<Data>) -> Status {
    function.get().and_then(|function| result.set(function.context)).into()
}

#[unsafe(no_mangle)]
extern "C" fn napi_call_threadsafe_function(function: Pointer, data: Data, mode: c_int) -> Status {
    function.get().and_then(|function| function.call(data, mode != NONBLOCKING)).into()
}

#[unsafe(no_mangle)]
extern "C" fn napi_acquire_threadsafe_function(function: Pointer) -> Status {
    let acquire = |function: Arc<ThreadsafeFunction>| {
        let mut state = lock(&function.state);
        ensure(state.phase == Phase::Open, Status::Closing).map(|()| state.threads += 1)
    };
    function.get().and_then(acquire).into()
}

#[unsafe(no_mangle)]
extern "C" fn napi_release_threadsafe_function(function: Pointer, mode: c_int) -> Status {
    function.get().and_then(|function| function.release(mode == ABORT)).into()
}

/// Some addons pass no environment to these two, and Node does not look at it.
#[unsafe(no_mangle)]
extern "C" fn napi_ref_threadsafe_function(_env: EnvPointer, function: Pointer) -> Status {
    let hold = |function: Arc<ThreadsafeFunction>| {
        let mut state = lock(&function.state);
        if state.phase != Phase::Finalized {
            state.keep_alive.get_or_insert_with(|| function.env.runtime.host.keep_alive());
        }
    };
    function.get().map(hold).into()
}

#[unsafe(no_mangle)]
extern "C" fn napi_unref_threadsafe_function(_env: EnvPointer, function: Pointer) -> Status {
    function.get().map(|function| lock(&function.state).keep_alive = None).into()
}
