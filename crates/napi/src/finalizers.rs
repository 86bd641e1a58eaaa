//! Finalizers. Each runs once, unless it is cancelled: from the event loop after its value is collected, or at shutdown.
//!
//! None runs during a collection, so a finalizer may use the whole API.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Mutex;

use smallblock::{HandleScope, Result};

use crate::abi::{Data, EnvPointer, Finalize, Out, Status, required};
use crate::api::{with_env, with_values};
use crate::env::Env;
use crate::runtime::{Id, Runtime, lock};

#[derive(Clone, Copy)]
pub struct Finalizer {
    env: &'static Env,
    callback: Finalize,
    data: Data,
    hint: Data,
}

impl Finalizer {
    pub fn new(env: &'static Env, callback: Option<Finalize>, data: Data, hint: Data) -> Option<Self> {
        callback.map(|callback| Self { env, callback, data, hint })
    }

    pub fn run(self, scope: &mut HandleScope) -> Result<()> {
        scope.nested(|scope| self.env.enter(scope, || (self.callback)(self.env, self.data, self.hint)))
    }

    /// Has it run at shutdown.
    fn register(self) -> Id {
        let id = self.env.runtime.new_id();
        self.env.runtime.finalizers.registered.borrow_mut().insert(id, self);
        id
    }

    /// Has it run after the trigger is dropped, or at shutdown.
    pub fn arm(self) -> Trigger {
        Trigger { runtime: self.env.runtime, id: self.register() }
    }
}

/// What a value owns so that its death makes a finalizer due.
pub struct Trigger {
    runtime: &'static Runtime,
    pub id: Id,
}

impl Drop for Trigger {
    fn drop(&mut self) {
        let mut due = lock(&self.runtime.finalizers.due);
        due.push(self.id);
        if due.len() == 1 {
            post_due(self.runtime);
        }
    }
}

/// One task serves all that a collection finds.
fn post_due(runtime: &'static Runtime) {
    runtime.post(move |scope| {
        let next = || lock(&runtime.finalizers.due).pop();
        let mut due = std::iter::from_fn(next).filter_map(|id| runtime.finalizers.cancel(id));
        due.try_for_each(|finalizer| finalizer.run(scope)).inspect_err(|_| post_due(runtime))
    });
}

#[derive(Default)]
pub struct Finalizers {
    registered: RefCell<BTreeMap<Id, Finalizer>>,
    due: Mutex<Vec<Id>>,
}

impl Finalizers {
    /// `None` if it has run, or was cancelled already.
    pub fn cancel(&self, id: Id) -> Option<Finalizer> {
        self.registered.borrow_mut().remove(&id)
    }

    pub fn take_newest(&self) -> Option<Finalizer> {
        self.registered.borrow_mut().pop_last().map(|(_, finalizer)| finalizer)
    }
}

#[unsafe(no_mangle)]
extern "C" fn node_api_post_finalizer(env: EnvPointer, callback: Option<Finalize>, data: Data, hint: Data) -> Status {
    with_env(env, |env| required(Finalizer::new(env, callback, data, hint)).map(|finalizer| drop(finalizer.arm())))
}

/// The data that is replaced is not finalized.
#[unsafe(no_mangle)]
extern "C" fn napi_set_instance_data(env: EnvPointer, data: Data, finalize: Option<Finalize>, hint: Data) -> Status {
    with_env(env, |env| {
        let id = Finalizer::new(env, finalize, data, hint).map(Finalizer::register);
        if let (_, Some(replaced)) = env.instance_data.replace((data, id)) {
            env.runtime.finalizers.cancel(replaced);
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_instance_data(env: EnvPointer, result: Out<Data>) -> Status {
    with_env(env, |env| result.set(env.instance_data.get().0))
}

#[unsafe(no_mangle)]
extern "C" fn napi_adjust_external_memory(env: EnvPointer, change: i64, result: Out<i64>) -> Status {
    with_values(env, |api| {
        result.require()?;
        let total = &api.env.runtime.external_memory;
        total.set(total.get().saturating_add(change));
        api.scope.report_external_allocation(change.clamp(0, u32::MAX.into()) as u32);
        result.set(total.get())
    })
}
