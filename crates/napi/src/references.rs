//! Counted references, which are weak while their count is zero.

use smallblock::{Global, HandleScope, Local, Type, Value, Weak};

use crate::abi::{EnvPointer, Handle, Out, Returned, Status, ensure, required};
use crate::api::{with_env, with_values};
use crate::runtime::Id;

enum Target {
    Strong(Global<Value>),
    Weak(Weak<Value>),
    /// A value without identity is let go as soon as it is not counted.
    Released,
}

fn has_identity(value: Local<Value>) -> bool {
    matches!(value.type_of(), Type::Object | Type::Function | Type::Symbol)
}

impl Target {
    fn new(scope: &mut HandleScope, value: Local<Value>, count: u32) -> Self {
        match count {
            1.. => Self::Strong(Global::new(scope, value)),
            0 if has_identity(value) => Self::Weak(Weak::new(scope, value)),
            0 => Self::Released,
        }
    }
}

/// What a `napi_ref` points to. The addon owns it.
pub struct Reference {
    target: Target,
    count: u32,
    /// Deleting the reference that came with a finalizer cancels that.
    finalizer: Option<Id>,
}

impl Reference {
    pub fn new(scope: &mut HandleScope, value: Local<Value>, count: u32, finalizer: Option<Id>) -> Box<Self> {
        Box::new(Self { target: Target::new(scope, value, count), count, finalizer })
    }

    fn get<'s>(&self, scope: &mut HandleScope<'s>) -> Option<Local<'s, Value>> {
        match &self.target {
            Target::Strong(global) => Some(global.get(scope)),
            Target::Weak(weak) => weak.get(scope),
            Target::Released => None,
        }
    }

    /// Once the value is gone, the count stays zero.
    fn set_count(&mut self, scope: &mut HandleScope, count: u32) -> u32 {
        if self.count == 0 || count == 0 {
            let Some(value) = self.get(scope) else { return 0 };
            self.target = Target::new(scope, value, count);
        }
        self.count = count;
        count
    }
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_reference(env: EnvPointer, value: Handle, count: u32, result: Out<Box<Reference>>) -> Status {
    with_values(env, |api| {
        let value = api.value(value)?;
        ensure(api.env.version >= 10 || has_identity(value), Status::InvalidArg)?;
        result.set(Reference::new(api.scope, value, count, None))
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_delete_reference(env: EnvPointer, reference: Returned<Reference>) -> Status {
    with_env(env, |env| {
        if let Some(id) = reference.take()?.finalizer {
            env.runtime.finalizers.cancel(id);
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_reference_ref(env: EnvPointer, reference: Option<&mut Reference>, result: Out<u32>) -> Status {
    with_values(env, |api| {
        let reference = required(reference)?;
        let count = reference.count.checked_add(1).ok_or(Status::GenericFailure)?;
        result.offer(reference.set_count(api.scope, count));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_reference_unref(env: EnvPointer, reference: Option<&mut Reference>, result: Out<u32>) -> Status {
    with_values(env, |api| {
        let reference = required(reference)?;
        let count = reference.count.checked_sub(1).ok_or(Status::GenericFailure)?;
        result.offer(reference.set_count(api.scope, count));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_reference_value(env: EnvPointer, reference: Option<&Reference>, result: Out<Handle>) -> Status {
    with_values(env, |api| result.set(required(reference)?.get(api.scope).map_or(Handle::NULL, Handle::from)))
}
