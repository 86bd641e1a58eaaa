//! An addon's data in values: wrapped pointers, type tags, finalizers and externals.

use std::cell::{Cell, RefCell};

use smallblock::{External, HandleScope, Local, Object};
use smallvec::SmallVec;

use crate::abi::{Data, EnvPointer, Finalize, Handle, Out, Outcome, Status, ensure, required};
use crate::api::{Api, with_scripts, with_values};
use crate::finalizers::{Finalizer, Trigger};
use crate::references::Reference;
use crate::runtime::{Id, Runtime};

/// `napi_type_tag`.
type TypeTag = [u64; 2];

/// All that addons have attached to an object. It is in one private property, and dies with the object.
#[derive(Default)]
pub struct Attachments {
    /// The class whose constructor made the object.
    pub class: Cell<Option<Id>>,
    /// With its finalizer.
    wrapped: Cell<Option<(Data, Option<Id>)>>,
    tag: Cell<Option<TypeTag>>,
    triggers: RefCell<SmallVec<[Trigger; 1]>>,
}

impl Attachments {
    #[inline]
    pub fn find<'s>(runtime: &Runtime, scope: &mut HandleScope<'s>, object: Local<Object>) -> Option<&'s Self> {
        runtime.attachments.get(scope, object)?.try_cast::<External>()?.data()
    }

    pub fn of<'s>(runtime: &Runtime, scope: &mut HandleScope<'s>, object: Local<Object>) -> &'s Self {
        Self::find(runtime, scope, object).unwrap_or_else(|| {
            let external = External::new(scope, Self::default());
            runtime.attachments.set(scope, object, external);
            external.data().expect("it was just made with this type")
        })
    }

    fn add_finalizer(&self, finalizer: Finalizer) -> Id {
        let trigger = finalizer.arm();
        let id = trigger.id;
        self.triggers.borrow_mut().push(trigger);
        id
    }
}

fn offer_reference(api: &mut Api, object: Local<Object>, finalizer: Option<Id>, result: Out<Box<Reference>>) {
    if result.is_wanted() {
        result.offer(Reference::new(api.scope, *object, 0, finalizer));
    }
}

#[unsafe(no_mangle)]
extern "C" fn napi_wrap(
    env: EnvPointer,
    object: Handle,
    data: Data,
    finalize: Option<Finalize>,
    hint: Data,
    result: Out<Box<Reference>>,
) -> Status {
    with_scripts(env, |api| {
        let object = api.cast(object, Status::InvalidArg)?;
        let attachments = Attachments::of(api.env.runtime, api.scope, object);
        ensure(attachments.wrapped.get().is_none(), Status::InvalidArg)?;
        // A finalizer is the only place where such a reference can be deleted.
        ensure(finalize.is_some() || !result.is_wanted(), Status::InvalidArg)?;
        let finalizer = Finalizer::new(api.env, finalize, data, hint).map(|it| attachments.add_finalizer(it));
        attachments.wrapped.set(Some((data, finalizer)));
        offer_reference(api, object, finalizer, result);
        Ok(())
    })
}

#[inline]
fn existing<'s>(api: &mut Api<'_, 's>, object: Handle) -> Outcome<&'s Attachments> {
    let object = api.cast(object, Status::InvalidArg)?;
    required(Attachments::find(api.env.runtime, api.scope, object))
}

#[unsafe(no_mangle)]
extern "C" fn napi_unwrap(env: EnvPointer, object: Handle, result: Out<Data>) -> Status {
    with_scripts(env, |api| result.set(required(existing(api, object)?.wrapped.get())?.0))
}

#[unsafe(no_mangle)]
extern "C" fn napi_remove_wrap(env: EnvPointer, object: Handle, result: Out<Data>) -> Status {
    with_scripts(env, |api| {
        let attachments = existing(api, object)?;
        let (data, finalizer) = required(attachments.wrapped.take())?;
        if let Some(id) = finalizer {
            api.env.runtime.finalizers.cancel(id);
            attachments.triggers.borrow_mut().retain(|trigger| trigger.id != id);
        }
        result.offer(data);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_add_finalizer(
    env: EnvPointer,
    object: Handle,
    data: Data,
    finalize: Option<Finalize>,
    hint: Data,
    result: Out<Box<Reference>>,
) -> Status {
    with_values(env, |api| {
        let object = api.cast(object, Status::InvalidArg)?;
        let finalizer = required(Finalizer::new(api.env, finalize, data, hint))?;
        let id = Attachments::of(api.env.runtime, api.scope, object).add_finalizer(finalizer);
        offer_reference(api, object, Some(id), result);
        Ok(())
    })
}

fn taggable<'s>(api: &mut Api<'_, 's>, handle: Handle) -> Outcome<Local<'s, Object>> {
    let value = api.value(handle)?;
    api.attempt(|scope| value.to_object(scope))
}

#[unsafe(no_mangle)]
extern "C" fn napi_type_tag_object(env: EnvPointer, object: Handle, tag: Option<&TypeTag>) -> Status {
    with_scripts(env, |api| {
        let (object, tag) = (taggable(api, object)?, required(tag)?);
        let slot = &Attachments::of(api.env.runtime, api.scope, object).tag;
        ensure(slot.get().is_none(), Status::InvalidArg).map(|()| slot.set(Some(*tag)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_check_object_type_tag(
    env: EnvPointer,
    object: Handle,
    tag: Option<&TypeTag>,
    result: Out<bool>,
) -> Status {
    with_scripts(env, |api| {
        let (object, tag) = (taggable(api, object)?, required(tag)?);
        result.set(Attachments::find(api.env.runtime, api.scope, object).is_some_and(|it| it.tag.get() == Some(*tag)))
    })
}

struct ExternalData {
    data: Data,
    _trigger: Option<Trigger>,
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_external(
    env: EnvPointer,
    data: Data,
    finalize: Option<Finalize>,
    hint: Data,
    result: Out<Handle>,
) -> Status {
    with_scripts(env, |api| {
        result.require()?;
        let _trigger = Finalizer::new(api.env, finalize, data, hint).map(Finalizer::arm);
        result.set(External::new(api.scope, ExternalData { data, _trigger }))
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_value_external(env: EnvPointer, value: Handle, result: Out<Data>) -> Status {
    with_values(env, |api| {
        result.set(required(api.cast::<External>(value, Status::InvalidArg)?.data::<ExternalData>())?.data)
    })
}
