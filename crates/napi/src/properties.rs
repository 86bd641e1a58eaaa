//! Reading, writing, defining and listing properties.

use std::ffi::c_int;

use smallblock::{
    Array, Error, HandleScope, IntoJs, Local, Object, PropertyContent, PropertyDescriptor, Result, String, Symbol,
    Type, Value,
};

use crate::abi::{CText, Data, Elements, EnvPointer, Handle, Length, Out, Outcome, Status, ensure, required};
use crate::api::{Api, with_scripts};
use crate::functions::{AddonFunction, Callback, Role};

// The bits of `napi_property_attributes`. The first three are also those of `napi_key_filter`.
const WRITABLE: c_int = 1;
const ENUMERABLE: c_int = 1 << 1;
const CONFIGURABLE: c_int = 1 << 2;
const STATIC: c_int = 1 << 10;
// The other bits of `napi_key_filter`.
const SKIP_STRINGS: c_int = 1 << 3;
const SKIP_SYMBOLS: c_int = 1 << 4;

/// The three ways to name a property.
trait Key {
    fn resolve<'s>(self, api: &mut Api<'_, 's>) -> Outcome<Local<'s, Value>>;
}

impl Key for Handle {
    fn resolve<'s>(self, api: &mut Api<'_, 's>) -> Outcome<Local<'s, Value>> {
        api.value(self)
    }
}

impl Key for CText {
    fn resolve<'s>(self, api: &mut Api<'_, 's>) -> Outcome<Local<'s, Value>> {
        let name = required(self.read())?;
        api.attempt(|scope| String::interned(scope, &name)).map(Local::as_value)
    }
}

impl Key for u32 {
    fn resolve<'s>(self, api: &mut Api<'_, 's>) -> Outcome<Local<'s, Value>> {
        api.attempt(|scope| self.into_js(scope))
    }
}

fn get(env: EnvPointer, object: Handle, key: impl Key, result: Out<Handle>) -> Status {
    with_scripts(env, |api| {
        result.require()?;
        let (key, object) = (key.resolve(api)?, api.coerce_to_object(object)?);
        result.set(api.attempt(|scope| object.get(scope, key))?)
    })
}

fn set(env: EnvPointer, object: Handle, key: impl Key, value: Handle) -> Status {
    with_scripts(env, |api| {
        let (key, value, object) = (key.resolve(api)?, api.value(value)?, api.coerce_to_object(object)?);
        api.attempt(|scope| object.set_leniently(scope, key, value))
    })
}

fn has(env: EnvPointer, object: Handle, key: impl Key, result: Out<bool>) -> Status {
    with_scripts(env, |api| {
        result.require()?;
        let (key, object) = (key.resolve(api)?, api.coerce_to_object(object)?);
        result.set(api.attempt(|scope| object.has(scope, key))?)
    })
}

fn delete(env: EnvPointer, object: Handle, key: impl Key, result: Out<bool>) -> Status {
    with_scripts(env, |api| {
        let (key, object) = (key.resolve(api)?, api.coerce_to_object(object)?);
        api.attempt(|scope| object.delete(scope, key)).map(|is_gone| result.offer(is_gone))
    })
}

macro_rules! keyed {
    ($($name:ident: $body:ident($key:ty, $last:ty);)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(env: EnvPointer, object: Handle, key: $key, last: $last) -> Status {
            $body(env, object, key, last)
        }
    )*};
}

keyed! {
    napi_get_property: get(Handle, Out<Handle>);
    napi_get_named_property: get(CText, Out<Handle>);
    napi_get_element: get(u32, Out<Handle>);
    napi_set_property: set(Handle, Handle);
    napi_set_named_property: set(CText, Handle);
    napi_set_element: set(u32, Handle);
    napi_has_property: has(Handle, Out<bool>);
    napi_has_named_property: has(CText, Out<bool>);
    napi_has_element: has(u32, Out<bool>);
    napi_delete_property: delete(Handle, Out<bool>);
    napi_delete_element: delete(u32, Out<bool>);
}

pub fn as_name(key: Local<Value>) -> Outcome<Local<Value>> {
    ensure(matches!(key.type_of(), Type::String | Type::Symbol), Status::NameExpected).map(|()| key)
}

#[unsafe(no_mangle)]
extern "C" fn napi_has_own_property(env: EnvPointer, object: Handle, key: Handle, result: Out<bool>) -> Status {
    with_scripts(env, |api| {
        result.require()?;
        let (key, object) = (api.value(key)?, api.coerce_to_object(object)?);
        let key = as_name(key)?;
        result.set(api.attempt(|scope| object.own_property(scope, key))?.is_some())
    })
}

/// `napi_property_descriptor`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Descriptor {
    text_name: CText,
    name: Handle,
    method: Option<Callback>,
    getter: Option<Callback>,
    setter: Option<Callback>,
    value: Handle,
    attributes: c_int,
    data: Data,
}

impl Descriptor {
    fn has(&self, attribute: c_int) -> bool {
        self.attributes & attribute != 0
    }

    pub fn is_static(&self) -> bool {
        self.has(STATIC)
    }

    /// `role` is what a method has.
    pub fn define(&self, api: &mut Api, object: Local<Object>, role: Role) -> Outcome {
        let key = match self.text_name.read() {
            Some(_) => self.text_name.resolve(api)?,
            None => as_name(api.value(self.name)?)?,
        };
        let (env, data, writable) = (api.env, self.data, self.has(WRITABLE));
        let mut function =
            |callback, role, name: &str| AddonFunction { env, callback, data, role }.create(api.scope, name);
        let (content, refusal) = if self.getter.is_some() || self.setter.is_some() {
            let [get, set] = [self.getter, self.setter].map(|half| half.map(|half| function(half, Role::Plain, "")));
            (PropertyContent::Accessor { get, set }, Status::InvalidArg)
        } else if let Some(method) = self.method {
            let name = key.try_cast::<String>().filter(|_| matches!(role, Role::Method(_)));
            let value = function(method, role, &name.map(|name| name.to_rust()).unwrap_or_default()).as_value();
            (PropertyContent::Data { value, writable }, Status::GenericFailure)
        } else {
            let value = api.value(self.value).unwrap_or_else(|_| Value::undefined(api.scope));
            (PropertyContent::Data { value, writable }, Status::InvalidArg)
        };
        let descriptor =
            PropertyDescriptor { content, enumerable: self.has(ENUMERABLE), configurable: self.has(CONFIGURABLE) };
        ensure(api.attempt(|scope| object.define_property(scope, key, descriptor))?, refusal)
    }
}

#[unsafe(no_mangle)]
extern "C" fn napi_define_properties(
    env: EnvPointer,
    object: Handle,
    count: Length,
    properties: Elements<Descriptor>,
) -> Status {
    with_scripts(env, |api| {
        let (mut properties, object) = (properties.iter(count)?, api.coerce_to_object(object)?);
        properties.try_for_each(|property| property.define(api, object, Role::Plain))
    })
}

/// Which keys to list, and how.
struct Listing {
    includes_prototypes: bool,
    filter: c_int,
    keeps_numbers: bool,
}

impl Listing {
    fn accepts(&self, scope: &mut HandleScope, object: Local<Object>, key: Local<Value>) -> Result<bool> {
        if self.filter & if key.is::<Symbol>() { SKIP_SYMBOLS } else { SKIP_STRINGS } != 0 {
            return Ok(false);
        }
        let wanted = self.filter & (WRITABLE | ENUMERABLE | CONFIGURABLE);
        let is_satisfied = |property: PropertyDescriptor| {
            let is_writable = !matches!(property.content, PropertyContent::Data { writable: false, .. });
            let held =
                [(WRITABLE, is_writable), (ENUMERABLE, property.enumerable), (CONFIGURABLE, property.configurable)];
            held.into_iter().all(|(bit, is_held)| is_held || wanted & bit == 0)
        };
        Ok(wanted == 0 || object.own_property(scope, key)?.is_some_and(is_satisfied))
    }

    fn list<'s>(&self, scope: &mut HandleScope<'s>, mut object: Local<'s, Object>) -> Result<Local<'s, Array>> {
        // Proxies can make a chain endless.
        const LONGEST_CHAIN: usize = 100_000;
        let (keys, seen) = (Array::new(scope), Object::with_prototype(scope, None));
        for _ in 0..LONGEST_CHAIN {
            for key in object.own_keys(scope)? {
                // A key that the filter drops still hides an inherited one.
                if self.includes_prototypes {
                    if seen.has(scope, key)? {
                        continue;
                    }
                    seen.define(scope, key, ())?;
                }
                if self.accepts(scope, object, key)? {
                    let name = key.try_cast::<String>().filter(|_| self.keeps_numbers);
                    let index = name.and_then(|name| name.to_array_index(scope));
                    let key = index.map_or(Ok(key), |index| index.into_js(scope))?;
                    keys.define(scope, keys.length(), key)?;
                }
            }
            let prototype = self.includes_prototypes.then(|| object.prototype(scope)).transpose()?;
            let Some(prototype) = prototype.and_then(Local::try_cast) else { return Ok(keys) };
            object = prototype;
        }
        Err(Error::range_error("Maximum call stack size exceeded"))
    }
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_all_property_names(
    env: EnvPointer,
    object: Handle,
    mode: c_int,
    filter: c_int,
    conversion: c_int,
    result: Out<Handle>,
) -> Status {
    with_scripts(env, |api| {
        result.require()?;
        let object = api.coerce_to_object(object)?;
        ensure(matches!((mode, conversion), (0 | 1, 0 | 1)), Status::InvalidArg)?;
        let listing = Listing { includes_prototypes: mode == 0, filter, keeps_numbers: conversion == 0 };
        result.set(api.attempt(|scope| listing.list(scope, object))?)
    })
}

/// The keys that `for`-`in` visits.
#[unsafe(no_mangle)]
extern "C" fn napi_get_property_names(env: EnvPointer, object: Handle, result: Out<Handle>) -> Status {
    const INCLUDE_PROTOTYPES: c_int = 0;
    const NUMBERS_TO_STRINGS: c_int = 1;
    napi_get_all_property_names(env, object, INCLUDE_PROTOTYPES, ENUMERABLE | SKIP_SYMBOLS, NUMBERS_TO_STRINGS, result)
}
