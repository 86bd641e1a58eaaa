//! The tables that the `class` attribute writes, and the objects that a context makes from them.

use std::any::TypeId;

use smallblock_vm::library::Native;
use smallblock_vm::object::own;
use smallblock_vm::record::Payload;
use smallblock_vm::{
    self as vm, Attributes, Descriptor, JsString, Property, PropertyKey, Record, names, supplied, symbols,
};

use super::traced::with_new_kept;
use super::{Class, Instance};
use crate::function::{make, serve};
use crate::{Arguments, Error, HandleScope, Local, Result, Value};

pub type Body = for<'c> fn(&mut HandleScope<'c>, Arguments<'c>) -> Result<Local<'c, Value>>;
pub type Constructor<T> = for<'c> fn(&mut HandleScope<'c>, Arguments<'c>) -> Result<T>;

#[derive(Clone, Copy)]
pub enum Role {
    Method,
    Getter,
    Setter,
}

pub struct Member {
    pub name: &'static str,
    pub role: Role,
    pub is_static: bool,
    pub length: u8,
    pub body: Body,
}

#[diagnostic::on_unimplemented(message = "a constructor returns `Self` or a `Result` of it")]
pub trait Constructed<T> {
    fn into_result(self) -> Result<T>;
}

impl<T: Class> Constructed<T> for T {
    fn into_result(self) -> Result<T> {
        Ok(self)
    }
}

impl<T: Class, E: Into<Box<dyn std::error::Error + Send + Sync>>> Constructed<T> for Result<T, E> {
    fn into_result(self) -> Result<T> {
        self.map_err(|error| error.into().into())
    }
}

/// The classes that an isolate has met. A realm keeps each one's objects under its index here.
#[derive(Default)]
struct Classes(Vec<TypeId>);

impl Payload for Classes {}

/// The current context's constructor and prototype.
pub(super) fn objects<T: Class>(scope: &mut HandleScope) -> Result<(vm::Object, vm::Object)> {
    let classes = &mut scope.vm.extension::<Classes>().0;
    let index = classes.iter().position(|&class| class == TypeId::of::<T>()).unwrap_or_else(|| {
        classes.push(TypeId::of::<T>());
        classes.len() - 1
    });
    let key = supplied::Key::Class(index);
    let pair = match supplied::find(scope.vm, key).and_then(vm::Value::cast) {
        Some(pair) => pair,
        None => {
            let native = &const {
                Native::constructor("", 0, |vm, call| {
                    serve(vm, call, |(), scope, arguments| construct::<T>(scope, arguments))
                })
            };
            let length = T::CONSTRUCTOR.map_or(0, |(length, _)| length);
            let pair = scope.nested(|scope| create(scope, T::NAME, native, length, T::MEMBERS))?;
            supplied::keep(scope.vm, key, pair.into());
            pair
        }
    };
    Ok([0, 1].map(|index| pair.get(index).as_object().expect("`create` pairs two objects")).into())
}

fn function<F: Send + 'static>(
    scope: &mut HandleScope,
    name: &str,
    native: &'static Native,
    length: u8,
    closure: F,
) -> vm::Object {
    let function = make(scope, name, native, closure).inner(scope);
    if length != native.length {
        own::put(scope.vm, function, names::length(), Property::new(i64::from(length), Attributes::CONFIGURABLE));
    }
    function
}

fn create(
    scope: &mut HandleScope,
    name: &str,
    native: &'static Native,
    length: u8,
    members: &[Member],
) -> Result<Record> {
    static MEMBER: Native = Native::new("", 0, |vm, call| {
        serve(vm, call, |body: &Body, scope, arguments| with_new_kept(scope, |scope| body(scope, arguments)))
    });
    let constructor = function(scope, name, native, length, ());
    let (prototype, tag) = (vm::Object::plain(scope.vm), JsString::new(scope.vm, name));
    own::put(scope.vm, constructor, names::prototype(), Property::new(prototype, Attributes::empty()));
    own::put(scope.vm, prototype, names::constructor(), Property::new(constructor, Attributes::HIDDEN));
    own::put(scope.vm, prototype, symbols::to_string_tag(), Property::new(tag, Attributes::CONFIGURABLE));
    for member in members {
        let function = function(scope, member.name, &MEMBER, member.length, member.body).value();
        let hidden = Descriptor { enumerable: Some(false), configurable: Some(true), ..Descriptor::default() };
        let descriptor = match member.role {
            Role::Method => Descriptor::data(function, Attributes::HIDDEN),
            Role::Getter => Descriptor { get: Some(function), ..hidden },
            Role::Setter => Descriptor { set: Some(function), ..hidden },
        };
        let (home, key) =
            (if member.is_static { constructor } else { prototype }, PropertyKey::named(scope.vm, member.name));
        scope.attempt(|vm| home.define_or_throw(vm, key, &descriptor))?;
    }
    Ok(Record::new(scope.vm, &[constructor.into(), prototype.into()]))
}

fn construct<'c, T: Class>(scope: &mut HandleScope<'c>, arguments: Arguments<'c>) -> Result<Local<'c, Value>> {
    let (_, body) = T::CONSTRUCTOR.ok_or_else(|| Error::type_error("Illegal constructor"))?;
    let Some(new_target) = arguments.call.new_target() else {
        return Err(Error::type_error(format_args!("Class constructor {} cannot be invoked without 'new'", T::NAME)));
    };
    let prototype = match scope.attempt(|vm| new_target.get(vm, names::prototype()))?.as_object() {
        Some(prototype) => prototype,
        None => objects::<T>(scope)?.1,
    };
    with_new_kept(scope, |scope| {
        body(scope, arguments).map(|data| Instance::inheriting(scope, prototype, data).as_value())
    })
}
