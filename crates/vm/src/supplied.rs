//! Intrinsics and classes that optional parts of the library supply, such as `Intl`.
//!
//! The VM has no name for them. A supplied intrinsic is known by its [`Definition`], which must be a `static` so that it
//! has one address. An instance keeps its state in Rust data, whose type is its brand.

use crate::cell::Kind;
use crate::library::{ArrayLoop, Content, Declaration, Definition, property};
use crate::record::{Owned, Payload};
use crate::table::Table;
use crate::{Attributes, Completion, Object, Value, Vm, function};

/// The field of an instance that holds the cell that owns its data.
pub const DATA: usize = 0;
/// The field of an instance that its class may keep any value in.
pub const SPARE_FIELD: usize = 1;

/// A global, a member of a namespace, or a `constructor`.
pub const fn link(name: &'static str, definition: &'static Definition) -> Declaration {
    property(name, Content::Supplied(definition), Attributes::HIDDEN)
}

/// A constructor's `prototype`.
pub const fn prototype(definition: &'static Definition) -> Declaration {
    property("prototype", Content::Supplied(definition), Attributes::empty())
}

/// The receivers of an `ArrayLoop`. Each family has a loop of its own, so that arrays see no other's feedback.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Array,
    TypedArray,
    Other,
}

/// What a realm can keep a value under.
#[derive(Clone, Copy)]
pub enum Key {
    Intrinsic(&'static Definition),
    /// One of the host's classes, by a number that the host chooses.
    Class(usize),
    Modules,
    /// The data that the host keeps for the realm.
    HostData,
    /// The script function that loops for a method.
    ArrayLoop(ArrayLoop, Family),
}

impl Key {
    fn value(self) -> Value {
        match self {
            Self::Intrinsic(definition) => Value::double(f64::from_bits(std::ptr::from_ref(definition) as u64)),
            Self::Class(index) => Value::int(index as i32),
            Self::Modules => Value::int(-1),
            Self::HostData => Value::int(-2),
            Self::ArrayLoop(method, family) => Value::int(-3 - (method as i32 * 4 + family as i32)),
        }
    }
}

/// What the current realm keeps under the key.
#[inline]
pub fn find(vm: &Vm, key: Key) -> Option<Value> {
    let table = vm.realm().0.supplied.get()?;
    table.find_identical(key.value()).map(|index| table.value_at(index))
}

/// The current realm keeps nothing under the key yet.
pub fn keep(vm: &mut Vm, key: Key, value: Value) {
    let realm = vm.realm();
    let table = realm.0.supplied.get().unwrap_or_else(|| Table::new(vm, 4));
    let table = table.append_identical(vm, key.value(), value, 0);
    realm.0.write_some(vm, &realm.0.supplied, table);
}

/// The current realm's object for a definition.
pub fn intrinsic(vm: &mut Vm, definition: &'static Definition) -> Object {
    let key = Key::Intrinsic(definition);
    find(vm, key).and_then(Value::as_object).unwrap_or_else(|| {
        let object = definition.instantiate(vm);
        keep(vm, key, object.into());
        object
    })
}

pub fn prototype_for(vm: &mut Vm, new_target: Object, fallback: &'static Definition) -> Completion<Object> {
    function::prototype_or(vm, new_target, |vm| intrinsic(vm, fallback))
}

pub fn instance<T: Payload>(vm: &mut Vm, prototype: Object, data: T) -> Object {
    let (data, object) = (Owned::new(vm, data), Object::new(vm, Kind::Supplied, Some(prototype)));
    object.set_field(vm, DATA, data.into());
    object
}

/// A copy of an instance's data, if it is of this type. A class with much data keeps it in an `Rc`.
#[inline]
pub fn data<T: Payload + Clone>(value: Value) -> Option<T> {
    owner(value)?.get().cloned()
}

/// The cell that holds an instance's data.
#[inline]
pub fn owner(value: Value) -> Option<Owned> {
    value.as_object().filter(|object| object.kind() == Kind::Supplied)?.field(DATA).cast()
}

impl<T: Payload> Payload for std::rc::Rc<T> {
    fn trace(&self, tracer: &mut crate::gc::Tracer) {
        T::trace(self, tracer);
    }

    fn size(&self) -> usize {
        T::size(self)
    }
}
