//! Access by computed key. Indices record what they saw; a site that always sees one name caches as a named site does.

use std::cell::Cell;
use std::mem::offset_of;

use super::planner::{self, Usage};
use super::{Plan, StoreMode, shared, site};
use crate::cell::Kind;
use crate::gc::{self, Tracer};
use crate::key::PropertyKey;
use crate::object::{Array, Object, exotic};
use crate::typed_array::TypedArray;
use crate::{Completion, Value, Vm, error};

bitflags::bitflags! {
    /// The accesses that a site has made.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    #[repr(transparent)]
    pub struct Seen: u8 {
        /// An index of an array that has dense elements.
        const ARRAY = 1;
        const STRING = 2;
        /// An index of a typed array, of one of `ElementSite::typed_kinds`.
        const TYPED = 4;
        /// With the others: a load found nothing, or a store added an element or missed a typed array.
        const ABSENT = 8;
        /// An index of a plain object.
        const OBJECT = 16;
        /// The one name or symbol that is `ElementSite::key`.
        const NAME = 32;
        const MANY_NAMES = 64;
        const OTHER = 128;
    }
}

#[repr(C)]
pub struct ElementSite {
    pub plan: Cell<Plan>,
    pub key: Cell<Option<Value>>,
    pub seen: Cell<Seen>,
    /// A bit for each kind of typed array, from `Kind::Int8Array` on.
    typed_kinds: Cell<u16>,
    /// Whether some of what `Seen::ARRAY` stands for were `arguments` objects.
    pub has_arguments: Cell<bool>,
}

impl ElementSite {
    pub const KEY: usize = offset_of!(Self, key);
    pub const SEEN: usize = offset_of!(Self, seen);

    pub fn typed_kinds(&self) -> impl Iterator<Item = Kind> {
        let kinds = Kind::ALL[Kind::Int8Array as usize..Kind::Float16Array as usize].iter().enumerate();
        kinds.filter(|it| self.typed_kinds.get() >> it.0 & 1 != 0).map(|it| *it.1)
    }

    #[inline(always)]
    fn saw(&self, seen: Seen) {
        self.seen.set(self.seen.get() | seen);
    }

    fn saw_typed(&self, kind: Kind, is_present: bool) {
        self.typed_kinds.set(self.typed_kinds.get() | 1 << (kind as u8 - Kind::Int8Array as u8));
        self.saw(if kind < Kind::Float16Array { Seen::TYPED } else { Seen::OTHER });
        if !is_present {
            self.saw(Seen::ABSENT);
        }
    }

    /// Whether `key`, as the instruction was given it, is the only one that the site has seen.
    #[inline]
    fn is_named(&self, vm: &mut Vm, given: Value, key: PropertyKey) -> bool {
        if self.key.get() == Some(given) {
            return true;
        }
        let is_first = given == key.raw() && !self.seen.get().intersects(Seen::NAME | Seen::MANY_NAMES);
        if is_first {
            gc::keep(vm, given);
        }
        self.key.set(is_first.then_some(given));
        self.saw(if is_first { Seen::NAME } else { Seen::MANY_NAMES });
        is_first
    }

    pub(crate) fn trace(&self, tracer: &mut Tracer) {
        self.plan.get().trace(tracer);
        self.key.get().inspect(|&key| tracer.visit(key));
    }
}

#[inline(always)]
pub fn load_element(vm: &mut Vm, site: &ElementSite, receiver: Value, key: Value) -> Completion {
    if let Some(value) =
        receiver.cast::<Array>().zip(key.as_int()).and_then(|(array, index)| array.element(index as usize))
    {
        site.saw(Seen::ARRAY);
        return Ok(value);
    }
    load_unusual(vm, site, receiver, key)
}

#[inline(never)]
fn load_unusual(vm: &mut Vm, site: &ElementSite, receiver: Value, given: Value) -> Completion {
    if receiver.is_nullish() {
        site.saw(Seen::OTHER);
        let key = if given.is_object() { None } else { Some(given.to_key(vm)?) };
        return Err(error::nullish_load(vm, receiver, key));
    }
    let key = given.to_key(vm)?;
    let Some(index) = key.as_index().map(|index| index as usize) else {
        return if site.is_named(vm, given, key) {
            site::load(vm, &site.plan, receiver, key)
        } else {
            shared::load_as(vm, receiver, key, Usage::Keyed)
        };
    };
    if given.as_exact_int().is_none() {
        site.saw(Seen::OTHER);
    }
    if let Some(typed) = receiver.cast::<TypedArray>() {
        site.saw_typed(typed.kind(), index < typed.fixed_length());
        if index >= typed.fixed_length() && index < typed.length() {
            site.saw(Seen::OTHER);
        }
        return Ok(typed.load(vm, index).unwrap_or(Value::UNDEFINED));
    }
    if let Some(object) = receiver.as_object().filter(|&object| has_dense_elements(object)) {
        site.saw(match object.kind() {
            Kind::Array | Kind::Arguments => Seen::ARRAY,
            Kind::Object => Seen::OBJECT,
            _ => Seen::OTHER,
        });
        site.has_arguments.update(|old| old || object.kind() == Kind::Arguments);
        match object.elements().and_then(|elements| elements.element(index)) {
            Some(value) => return Ok(value),
            None if vm.prototypes_lack_elements() => {
                site.saw(Seen::ABSENT);
                return Ok(Value::UNDEFINED);
            }
            None => {}
        }
    } else if let Some(string) = receiver.as_string() {
        site.saw(Seen::STRING);
        match string.char_at(vm, index) {
            Some(character) => return Ok(character.into()),
            None if vm.prototypes_lack_elements() => {
                site.saw(Seen::ABSENT);
                return Ok(Value::UNDEFINED);
            }
            None => {}
        }
    }
    site.saw(Seen::OTHER);
    planner::load_slowly(vm, receiver, key)
}

#[inline]
fn has_dense_elements(object: Object) -> bool {
    exotic::of(object.kind()).is_none() && !object.0.header.has(Object::SPARSE)
}

#[inline(always)]
pub fn store_element(
    vm: &mut Vm,
    site: &ElementSite,
    receiver: Value,
    key: Value,
    value: Value,
    mode: StoreMode,
) -> Completion<()> {
    if let Some((array, index)) = receiver.cast::<Array>().zip(key.as_int())
        && array.is_plain(vm)
        && (index as usize) < array.capacity()
    {
        site.saw(if (index as u32) < array.length() { Seen::ARRAY } else { Seen::ARRAY | Seen::ABSENT });
        array.store(vm, index as usize, value);
        return Ok(());
    }
    store_unusual(vm, site, receiver, key, value, mode)
}

fn store_unusual(
    vm: &mut Vm,
    site: &ElementSite,
    receiver: Value,
    given: Value,
    value: Value,
    mode: StoreMode,
) -> Completion<()> {
    if receiver.is_nullish() && given.is_object() {
        return Err(error::nullish_store(vm, receiver, None));
    }
    let key = given.to_key(vm)?;
    let Some(index) = key.as_index().map(|index| index as usize) else {
        let is_named = site.is_named(vm, given, key);
        return if is_named {
            site::store(vm, &site.plan, receiver, key, value, mode)
        } else {
            shared::store(vm, receiver, key, value, mode)
        };
    };
    if given.as_exact_int().is_none() {
        site.saw(Seen::OTHER);
    }
    if let Some(typed) = receiver.cast::<TypedArray>().filter(|_| mode.is_assignment()) {
        site.saw_typed(typed.kind(), index < typed.fixed_length());
        if value.is_cell() || index >= typed.fixed_length() && index < typed.length() {
            site.saw(Seen::OTHER);
        }
        return typed.store(vm, index, value);
    }
    let object =
        receiver.as_object().filter(|object| object.0.header.flags.get() == 0 && vm.prototypes_lack_elements());
    match object.map(|object| (object.kind(), object.elements())) {
        Some((Kind::Array, Some(array))) if index <= array.length() as usize && index <= array.capacity() + 64 => {
            site.saw(if index < array.length() as usize && index < array.capacity() {
                Seen::ARRAY
            } else {
                Seen::ARRAY | Seen::ABSENT
            });
            array.reserve(vm, index + 1)?;
            array.store(vm, index, value);
            Ok(())
        }
        Some((Kind::Object, Some(elements))) if index < elements.capacity() => {
            site.saw(Seen::OBJECT);
            elements.store(vm, index, value);
            Ok(())
        }
        other => {
            site.saw(if matches!(other, Some((Kind::Array, _))) { Seen::ARRAY | Seen::ABSENT } else { Seen::OTHER });
            planner::store_slowly(vm, receiver, key, value, mode)
        }
    }
}

/// `key in receiver`, at a site.
#[inline(always)]
pub fn test_element(vm: &mut Vm, site: &ElementSite, receiver: Value, key: Value) -> Completion<bool> {
    let indexed = receiver.cast::<Array>().zip(key.as_int().filter(|&index| index >= 0));
    match indexed.map(|(array, index)| (array.element(index as usize).is_some(), array.is_plain(vm))) {
        Some((is_present, is_plain)) if is_present || is_plain => {
            site.saw(if is_present { Seen::ARRAY } else { Seen::ARRAY | Seen::ABSENT });
            Ok(is_present)
        }
        _ => {
            site.saw(Seen::OTHER);
            has_element(vm, receiver, key)
        }
    }
}

/// `key in receiver`.
pub fn has_element(vm: &mut Vm, receiver: Value, key: Value) -> Completion<bool> {
    let Some(object) = receiver.as_object() else {
        let (key, receiver) = (error::describe_bare(vm, key), error::describe_bare(vm, receiver));
        return Err(error::type_error(vm, &format!("Cannot use 'in' operator to search for '{key}' in {receiver}")));
    };
    let key = key.to_key(vm)?;
    object.has(vm, key)
}
