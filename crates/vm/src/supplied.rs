//! Intrinsics and classes that optional parts of the library supply, such as `Intl`.
//!
//! The VM has no name for them. A supplied intrinsic is known by its [`Definition`], which must be a `static` so that it
//! has one address. An instance keeps its state in Rust data, whose type is its brand.

use crate::cell::Kind;
use crate::library::{Content, Declaration, Definition, property};
use crate::record::{Owned, Payload};
use crate::table::Table;
use crate::{Attributes, Completion, Object, Value, Vm, function, names};

const DATA: usize = 0;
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

/// The current realm's object for a definition.
pub fn intrinsic(vm: &mut Vm, definition: &'static Definition) -> Object {
    let (realm, key) = (vm.realm(), Value::double(f64::from_bits(std::ptr::from_ref(definition) as u64)));
    let existing = realm.0.supplied.get().and_then(|table| table.value_at(table.find_identical(key)?).as_object());
    existing.unwrap_or_else(|| {
        let object = definition.instantiate(vm);
        let table = realm.0.supplied.get().unwrap_or_else(|| Table::new(vm, 4));
        let table = table.append_identical(vm, key, object.into(), 0);
        realm.0.write_some(vm, &realm.0.supplied, table);
        object
    })
}

/// <https://tc39.es/ecma262/#sec-getprototypefromconstructor>
pub fn prototype_for(vm: &mut Vm, new_target: Object, fallback: &'static Definition) -> Completion<Object> {
    match new_target.get(vm, names::prototype())?.as_object() {
        Some(prototype) => Ok(prototype),
        None => function::realm_of(vm, new_target).map(|realm| vm.in_realm(realm, |vm| intrinsic(vm, fallback))),
    }
}

pub fn instance<T: Payload>(vm: &mut Vm, prototype: Object, data: T) -> Object {
    let (data, object) = (Owned::new(vm, data), Object::new(vm, Kind::Supplied, Some(prototype)));
    object.set_field(vm, DATA, data.into());
    object
}

/// A copy of an instance's data, if it is of this type. A class with much data keeps it in an `Rc`.
#[inline]
pub fn data<T: Payload + Clone>(value: Value) -> Option<T> {
    let object = value.as_object().filter(|object| object.kind() == Kind::Supplied)?;
    object.field(DATA).cast::<Owned>()?.get().cloned()
}

impl<T: Payload> Payload for std::rc::Rc<T> {
    fn trace(&self, tracer: &mut crate::gc::Tracer) {
        T::trace(self, tracer);
    }

    fn size(&self) -> usize {
        T::size(self)
    }
}
