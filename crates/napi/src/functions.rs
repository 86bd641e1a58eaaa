//! An addon's functions and classes, and its calls of a script's. Neither direction allocates for a plain call.

use smallblock::{
    Arguments, Error, ErrorClass, Function, HandleScope, IntoArguments, Local, Object, Result, Script, String, Type,
    Value,
};

use crate::abi::{
    self, Capacity, Data, Elements, EnvPointer, Handle, Length, Out, Outcome, Room, Status, Text, required,
};
use crate::api::{Api, with_env, with_scripts, with_values};
use crate::attachments::Attachments;
use crate::env::Env;
use crate::errors;
use crate::properties::Descriptor;
use crate::runtime::Id;

/// `napi_callback`.
pub type Callback = extern "C" fn(&'static Env, &CallbackInfo) -> Handle;

/// What a `napi_callback_info` points to.
pub struct CallbackInfo<'c> {
    arguments: Arguments<'c>,
    this: Local<'c, Value>,
    data: Data,
}

#[derive(Clone, Copy)]
pub enum Role {
    Plain,
    /// Marks its instances as the class's.
    Constructor(Id),
    /// Refuses any other receiver, since addons unwrap `this` without checking what it is.
    Method(Id),
}

#[derive(Clone, Copy)]
pub struct AddonFunction {
    pub env: &'static Env,
    pub callback: Callback,
    pub data: Data,
    pub role: Role,
}

impl AddonFunction {
    pub fn create<'s>(self, scope: &mut HandleScope<'s>, name: &str) -> Local<'s, Function> {
        Function::constructor(scope, name, move |scope, arguments| match arguments.new_target() {
            None => self.call(scope, arguments, arguments.this()),
            Some(_) => self.construct(scope, arguments),
        })
    }

    #[inline]
    fn call<'c>(
        &self,
        scope: &mut HandleScope<'c>,
        arguments: Arguments<'c>,
        this: Local<'c, Value>,
    ) -> Result<Local<'c, Value>> {
        if let Role::Method(class) = self.role {
            let attachments = this.try_cast().and_then(|this| Attachments::find(self.env.runtime, scope, this));
            if attachments.is_none_or(|attachments| attachments.class.get() != Some(class)) {
                return Err(Error::type_error("Illegal invocation"));
            }
        }
        let info = CallbackInfo { arguments, this, data: self.data };
        let result = self.env.enter(scope, || (self.callback)(self.env, &info))?;
        Ok(result.to_local(scope).unwrap_or_else(|| Value::undefined(scope)))
    }

    #[inline(never)]
    fn construct<'c>(&self, scope: &mut HandleScope<'c>, arguments: Arguments<'c>) -> Result<Local<'c, Value>> {
        let instance = arguments.new_instance(scope)?;
        if let Role::Constructor(class) = self.role {
            Attachments::of(self.env.runtime, scope, instance).class.set(Some(class));
        }
        self.call(scope, arguments, *instance).map(|result| if result.is::<Object>() { result } else { *instance })
    }
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_function(
    env: EnvPointer,
    name: Text,
    length: Length,
    callback: Option<Callback>,
    data: Data,
    result: Out<Handle>,
) -> Status {
    with_scripts(env, |api| {
        let name = if name.address() == Data::NULL { &[] } else { name.units(length)? };
        let function = AddonFunction { env: api.env, callback: required(callback)?, data, role: Role::Plain };
        result.set(function.create(api.scope, &abi::decode(name)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_define_class(
    env: EnvPointer,
    name: Text,
    length: Length,
    callback: Option<Callback>,
    data: Data,
    count: Length<1>,
    members: Elements<Descriptor, 1>,
    result: Out<Handle>,
) -> Status {
    with_scripts(env, |api| {
        result.require().and(abi::ensure(name.address() != Data::NULL, Status::InvalidArg))?;
        let (name, members) = (name.units(length)?, members.iter(count)?);
        let class = api.env.runtime.new_id();
        let function =
            AddonFunction { env: api.env, callback: required(callback)?, data, role: Role::Constructor(class) };
        let constructor = function.create(api.scope, &abi::decode(name));
        let prototype = api.attempt(|scope| constructor.get(scope, "prototype")?.cast())?;
        for member in members {
            match member.is_static() {
                true => member.define(api, *constructor, Role::Plain)?,
                false => member.define(api, prototype, Role::Method(class))?,
            }
        }
        result.set(constructor)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_cb_info(
    env: EnvPointer,
    info: Option<&CallbackInfo>,
    count: Capacity,
    arguments: Room<Handle>,
    this: Out<Handle>,
    data: Out<Data>,
) -> Status {
    with_values(env, |api| {
        let info = required(info)?;
        arguments.fill(count, info.arguments.len(), (0..).map(|index| info.arguments.get(index).into()))?;
        if this.is_wanted() {
            // As in a sloppy function.
            this.offer(match info.this.type_of() {
                Type::Undefined | Type::Null => api.scope.global(),
                _ => api.coerce_to_object(info.this.into())?,
            });
        }
        data.offer(info.data);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_new_target(env: EnvPointer, info: Option<&CallbackInfo>, result: Out<Handle>) -> Status {
    with_env(env, |_| result.set(required(info)?.arguments.new_target().map_or(Handle::NULL, Handle::from)))
}

/// Arguments, none of which is null.
struct Passed<I>(I);

impl<I: Iterator<Item = Handle> + Clone> Passed<I> {
    #[inline]
    fn new(handles: I) -> Outcome<Self> {
        abi::ensure(!handles.clone().any(Handle::is_null), Status::InvalidArg).map(|()| Self(handles))
    }
}

impl<I: Iterator<Item = Handle>> IntoArguments for Passed<I> {
    #[inline]
    fn for_each<'s>(self, scope: &mut HandleScope<'s>, push: impl FnMut(Local<'s, Value>)) -> Result<()> {
        self.0.filter_map(|handle| handle.to_local(scope)).for_each(push);
        Ok(())
    }
}

#[inline]
pub fn call(
    api: &mut Api,
    this: Local<Value>,
    function: Handle,
    arguments: impl Iterator<Item = Handle> + Clone,
    result: Out<Handle>,
) -> Outcome {
    let (function, arguments) = (api.cast::<Function>(function, Status::InvalidArg)?, Passed::new(arguments)?);
    api.attempt(|scope| function.call(scope, this, arguments)).map(|value| result.offer(value))
}

#[unsafe(no_mangle)]
extern "C" fn napi_call_function(
    env: EnvPointer,
    this: Handle,
    function: Handle,
    count: Length,
    arguments: Elements<Handle>,
    result: Out<Handle>,
) -> Status {
    with_scripts(env, |api| call(api, api.value(this)?, function, arguments.iter(count)?, result))
}

#[unsafe(no_mangle)]
extern "C" fn napi_new_instance(
    env: EnvPointer,
    constructor: Handle,
    count: Length,
    arguments: Elements<Handle>,
    result: Out<Handle>,
) -> Status {
    with_scripts(env, |api| {
        result.require()?;
        let arguments = Passed::new(arguments.iter(count)?)?;
        let constructor = api.cast::<Function>(constructor, Status::InvalidArg)?;
        result.set(api.attempt(|scope| constructor.construct(scope, arguments))?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_instanceof(env: EnvPointer, value: Handle, constructor: Handle, result: Out<bool>) -> Status {
    with_scripts(env, |api| {
        let value = api.value(value)?;
        result.set(false)?;
        let constructor = api.coerce_to_object(constructor)?;
        if !constructor.is::<Function>() {
            let (code, message) = ("ERR_NAPI_CONS_FUNCTION", "Constructor must be a function");
            api.env.throw(errors::coded(api.scope, ErrorClass::TypeError, Some(code), message));
            return Err(Status::FunctionExpected);
        }
        result.set(api.attempt(|scope| value.instance_of(scope, constructor)).or(Err(Status::GenericFailure))?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_run_script(env: EnvPointer, source: Handle, result: Out<Handle>) -> Status {
    with_scripts(env, |api| {
        result.require()?;
        let source = api.cast::<String>(source, Status::StringExpected)?.to_rust();
        let outcome = api.attempt(|scope| Script::compile(scope, "<anonymous>", source)?.run(scope));
        result.set(outcome.or(Err(Status::GenericFailure))?)
    })
}
