//! What builtins do to objects: the internal methods, and the abstract operations built on them.

use super::exotic::{self, Exotic, Ordinary};
use super::{Array, Attributes, Descriptor, List, Object, Property, own};
use crate::cell::Kind;
use crate::key::PropertyKey;
use crate::record::Record;
use crate::string::names;
use crate::{Completion, Value, Vm, cache, error, function};

/// Calls an internal method of the object's kind.
macro_rules! dispatch {
    ($object:ident.$method:ident($vm:ident $(, $argument:expr)*)) => {
        match exotic::of($object.kind()) {
            None => Ordinary.$method($vm, $object $(, $argument)*),
            Some(exotic) => exotic.$method($vm, $object $(, $argument)*),
        }
    };
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Integrity {
    Sealed,
    Frozen,
}

/// The internal methods. Those that return a boolean return false where a strict caller would throw.
impl Object {
    pub fn get_prototype(self, vm: &mut Vm) -> Completion<Option<Object>> {
        dispatch!(self.get_prototype(vm))
    }

    pub fn set_prototype(self, vm: &mut Vm, prototype: Option<Object>) -> Completion<bool> {
        dispatch!(self.set_prototype(vm, prototype))
    }

    /// As `get_prototype`, for a step along a chain. Proxies can make one endless, so the walk counts those that it passes.
    #[inline]
    pub fn next_in_chain(self, vm: &mut Vm, proxies: &mut u32) -> Completion<Option<Self>> {
        const MOST_PROXIES: u32 = 100 * 1024;
        if !self.kind().is_proxy() {
            return Ok(self.direct_prototype(vm));
        }
        *proxies += 1;
        vm.poll()?;
        if *proxies > MOST_PROXIES { Err(error::stack_overflow(vm)) } else { self.get_prototype(vm) }
    }

    pub fn is_extensible(self, vm: &mut Vm) -> Completion<bool> {
        dispatch!(self.is_extensible(vm))
    }

    pub fn prevent_extensions(self, vm: &mut Vm) -> Completion<bool> {
        dispatch!(self.prevent_extensions(vm))
    }

    pub fn get_own(self, vm: &mut Vm, key: PropertyKey) -> Completion<Option<Property>> {
        dispatch!(self.get_own(vm, key))
    }

    pub fn define(self, vm: &mut Vm, key: PropertyKey, descriptor: &Descriptor) -> Completion<bool> {
        dispatch!(self.define(vm, key, descriptor))
    }

    pub fn delete(self, vm: &mut Vm, key: PropertyKey) -> Completion<bool> {
        dispatch!(self.delete(vm, key))
    }

    /// Read the result with `List::keys`.
    pub fn own_keys(self, vm: &mut Vm) -> Completion<List> {
        dispatch!(self.own_keys(vm))
    }

    pub fn has(self, vm: &mut Vm, key: PropertyKey) -> Completion<bool> {
        if let Some(index) = key.as_index()
            && self.kind().has_array_layout()
            && Array::of_layout(self).element(index as usize).is_some()
        {
            return Ok(true);
        }
        match cache::shared::has(vm, self, key) {
            Some(answer) => Ok(answer),
            None => dispatch!(self.has(vm, key)),
        }
    }

    /// Uncached. `get` is quicker when the receiver is the object.
    pub fn get_with_receiver(self, vm: &mut Vm, key: PropertyKey, receiver: Value) -> Completion {
        dispatch!(self.get(vm, key, receiver))
    }

    pub fn set_with_receiver(self, vm: &mut Vm, key: PropertyKey, value: Value, receiver: Value) -> Completion<bool> {
        dispatch!(self.set(vm, key, value, receiver))
    }
}

/// Operations that throw a `TypeError` where an internal method returns false.
impl Object {
    #[inline]
    pub fn get(self, vm: &mut Vm, key: PropertyKey) -> Completion {
        self.value().get(vm, key)
    }

    #[inline]
    pub fn get_index(self, vm: &mut Vm, index: u64) -> Completion {
        if let Some(value) =
            self.kind().has_array_layout().then(|| Array::of_layout(self).element(index as usize)).flatten()
        {
            return Ok(value);
        }
        let key = PropertyKey::from_integer(vm, index);
        self.get(vm, key)
    }

    #[inline]
    pub fn set(self, vm: &mut Vm, key: PropertyKey, value: Value) -> Completion<()> {
        cache::shared::store(vm, self.into(), key, value, cache::StoreMode::Strict)
    }

    /// Defines a property as a literal would. <https://tc39.es/ecma262/#sec-createdatapropertyorthrow>
    #[inline]
    pub fn create(self, vm: &mut Vm, key: PropertyKey, value: Value) -> Completion<()> {
        let is_ordinary = self.kind() == Kind::Object || self.kind() == Kind::Array && key.as_index().is_some();
        if is_ordinary && self.0.header.flags.get() == 0 {
            let shape = &vm.shapes[self.shape()];
            if let Some(next) = shape.transition((key, Attributes::DEFAULT)) {
                self.extend(vm, next, vm.shapes[next].location(shape.count), value);
                return Ok(());
            }
            if own::get(vm, self, key).is_none_or(Property::is_configurable) {
                return own::try_put(vm, self, key, Property::new(value, Attributes::DEFAULT), own::DEFINED_LIMIT);
            }
        }
        self.define_or_throw(vm, key, &Descriptor::data(value, Attributes::DEFAULT))
    }

    pub fn define_or_throw(self, vm: &mut Vm, key: PropertyKey, descriptor: &Descriptor) -> Completion<()> {
        if self.define(vm, key, descriptor)? { Ok(()) } else { Err(error::refused_definition(vm, self, key)) }
    }

    pub fn delete_or_throw(self, vm: &mut Vm, key: PropertyKey) -> Completion<()> {
        if self.delete(vm, key)? { Ok(()) } else { Err(error::refused_deletion(vm, self, key)) }
    }

    /// <https://tc39.es/ecma262/#sec-lengthofarraylike>
    #[inline]
    pub fn array_like_length(self, vm: &mut Vm) -> Completion<u64> {
        match self.cast::<Array>() {
            Some(array) => Ok(array.length().into()),
            None => self.get(vm, names::length())?.to_length(vm),
        }
    }

    /// <https://tc39.es/ecma262/#sec-createlistfromarraylike>, for a call's arguments.
    pub fn to_arguments(self, vm: &mut Vm) -> Completion<List> {
        let length = self.array_like_length(vm)?;
        if length > function::MAX_ARGUMENTS as u64 {
            return Err(error::stack_overflow(vm));
        }
        if let Some(elements) = self.elements().filter(|it| self.kind().has_array_layout() && it.is_packed(length)) {
            return Ok(List::copy_of(vm, elements));
        }
        let mut list = List::new(vm);
        for index in 0..length {
            let value = self.get_index(vm, index)?;
            list.push(vm, value)?;
        }
        Ok(list)
    }

    /// Whether the shape alone lists the own properties: nothing is indexed, exotic or in a dictionary.
    /// Then `vm.shapes[shape].property(i)` and `value_at(i)` give them in order, symbols and private names among them.
    #[inline]
    pub fn is_described_by_shape(self, vm: &Vm) -> bool {
        vm.shapes[self.shape()].root.mode == crate::shape::Mode::Fast
            && !self.may_have_elements()
            && !matches!(self.kind(), Kind::Array | Kind::StringWrapper)
    }

    /// The enumerable names of an object that `is_described_by_shape`, in a record that its shape shares.
    pub fn shape_keys(self, vm: &mut Vm) -> Record {
        vm.shapes[self.shape()].enumerable_keys.unwrap_or_else(|| {
            let stored = own::stored_keys(vm, self).into_iter();
            let names = stored
                .filter(|(key, attributes)| attributes.contains(Attributes::ENUMERABLE) && key.as_name().is_some());
            let keys = Record::new(vm, &names.map(|(key, _)| key.raw()).collect::<Vec<_>>());
            vm.shapes.set_enumerable_keys(self.shape(), keys);
            keys
        })
    }

    /// The enumerable own keys that are not symbols. Read the result with `List::keys`.
    pub fn enumerable_keys(self, vm: &mut Vm) -> Completion<List> {
        if self.is_described_by_shape(vm) {
            return Ok(List(self.shape_keys(vm).to_array(vm)));
        }
        let mut keys = List::new(vm);
        if exotic::of(self.kind()).is_none() {
            own::append_keys(vm, self, Attributes::ENUMERABLE, false, &mut keys)?;
        } else {
            for key in self.own_keys(vm)?.keys().filter(|key| key.as_symbol().is_none()) {
                if self.get_own(vm, key)?.is_some_and(Property::is_enumerable) {
                    keys.push_key(vm, key)?;
                }
            }
        }
        Ok(keys)
    }

    /// Calls `visit` with each enumerable own key, symbols included, that `is_wanted` accepts, and its value. Getters
    /// and `visit` may change the object: the keys are those that it began with and still has.
    pub fn for_each_enumerable(
        self,
        vm: &mut Vm,
        is_wanted: impl Fn(PropertyKey) -> bool,
        mut visit: impl FnMut(&mut Vm, PropertyKey, Value) -> Completion<()>,
    ) -> Completion<()> {
        let mut done = 0;
        if self.is_described_by_shape(vm) {
            let shape = &vm.shapes[self.shape()];
            let is_simple = |(key, attributes): (PropertyKey, Attributes)| {
                key.as_name().is_some() && !attributes.contains(Attributes::ACCESSOR)
            };
            if (0..shape.count).all(|index| is_simple(shape.property(index))) {
                let (shape, names) = (self.shape(), self.shape_keys(vm));
                for index in 0..vm.shapes[shape].count {
                    // A full collection may have reused the id, which the shared record of names would show.
                    if self.shape() != shape || vm.shapes[shape].enumerable_keys != Some(names) {
                        let rest = names.iter().skip(done).map(PropertyKey::from_raw);
                        return self.visit_enumerable(vm, rest.filter(|&key| is_wanted(key)), visit);
                    }
                    let (key, attributes) = vm.shapes[shape].property(index);
                    if attributes.contains(Attributes::ENUMERABLE) {
                        done += 1;
                        if is_wanted(key) {
                            let value = self.value_at(vm, index);
                            visit(vm, key, value)?;
                        }
                    }
                }
                return Ok(());
            }
        }
        let keys = self.own_keys(vm)?;
        self.visit_enumerable(vm, keys.keys().filter(|&key| is_wanted(key)), visit)
    }

    /// Gives a literal that is being built the enumerable own properties of `source`, as `...source` does.
    pub(crate) fn spread(self, vm: &mut Vm, source: Object) -> Completion<()> {
        let (before, from) = (self.shape(), source.shape());
        let (start, count) = (vm.shapes[before].count, vm.shapes[from].count);
        let is_shaped = source.is_described_by_shape(vm) && !self.is(Self::DICTIONARY);
        if let Some((_, after)) = vm.shapes[from].last_spread.filter(|last| is_shaped && last.0 == before) {
            vm.shape_in_use = after;
            if let Some(last) = (start + count).checked_sub(u16::from(vm.shapes[after].root.inline_capacity) + 1) {
                self.reserve_slots(vm, last.into());
            }
            for index in 0..count {
                self.write(vm, vm.shapes[after].location(start + index), source.read(vm.shapes[from].location(index)));
            }
            self.set_shape(after, &vm.shapes);
            return Ok(());
        }
        // With such properties no script runs below, and they arrive in the order of their slots.
        let is_plain = |(key, attributes): (PropertyKey, Attributes)| {
            key.as_name().is_some() && !attributes.contains(Attributes::ACCESSOR)
        };
        let is_repeatable = is_shaped && (0..count).all(|index| is_plain(vm.shapes[from].property(index)));
        source.for_each_enumerable(vm, |_| true, |vm, key, value| self.create(vm, key, value))?;
        if is_repeatable && !self.is(Self::DICTIONARY) && vm.shapes[self.shape()].count - start == count {
            vm.shapes.set_last_spread(from, before, self.shape());
        }
        crate::cell::keep_alive(source.into());
        Ok(())
    }

    fn visit_enumerable(
        self,
        vm: &mut Vm,
        keys: impl Iterator<Item = PropertyKey>,
        mut visit: impl FnMut(&mut Vm, PropertyKey, Value) -> Completion<()>,
    ) -> Completion<()> {
        for key in keys {
            if self.get_own(vm, key)?.is_some_and(Property::is_enumerable) {
                let value = self.get(vm, key)?;
                visit(vm, key, value)?;
            }
        }
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-setintegritylevel>
    pub fn set_integrity(self, vm: &mut Vm, level: Integrity) -> Completion<bool> {
        let is_frozen = level == Integrity::Frozen;
        if exotic::of(self.kind()).is_none() {
            own::restrict(vm, self, if is_frozen { Attributes::HIDDEN } else { Attributes::CONFIGURABLE });
            return Ok(true);
        }
        if !self.prevent_extensions(vm)? {
            return Ok(false);
        }
        for key in self.own_keys(vm)?.keys() {
            let mut descriptor = Descriptor { configurable: Some(false), ..Descriptor::default() };
            if is_frozen {
                let Some(property) = self.get_own(vm, key)? else { continue };
                descriptor.writable = property.accessor().is_none().then_some(false);
            }
            self.define_or_throw(vm, key, &descriptor)?;
        }
        Ok(true)
    }
}

impl Value {
    /// A property of any value. Throws for `null` and `undefined`.
    #[inline]
    pub fn get(self, vm: &mut Vm, key: PropertyKey) -> Completion {
        cache::shared::load(vm, self, key)
    }

    /// <https://tc39.es/ecma262/#sec-getmethod>
    pub fn get_method(self, vm: &mut Vm, key: PropertyKey) -> Completion<Option<Value>> {
        match self.get(vm, key)? {
            method if method.is_nullish() => Ok(None),
            method if method.is_callable() => Ok(Some(method)),
            other => Err(error::not_callable(vm, other)),
        }
    }

    /// Calls a method of this value.
    pub fn invoke(self, vm: &mut Vm, key: PropertyKey, arguments: &[Value]) -> Completion {
        self.get(vm, key)?.call(vm, self, arguments)
    }

    /// The value of a data property, own or inherited, if it can be had without running any script;
    /// `undefined` if it is certainly absent. Fast paths use this to see that a protocol is untouched.
    #[inline]
    pub fn peek(self, vm: &mut Vm, key: PropertyKey) -> Option<Value> {
        cache::shared::peek(vm, self, key)
    }
}
