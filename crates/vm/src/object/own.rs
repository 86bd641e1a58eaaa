//! An object's own properties as they are stored. Nothing here runs a script or asks an exotic object.

use super::dictionary::Dictionary;
use super::{Array, Attributes, List, Object, Property, watch};
use crate::cell::Kind;
use crate::journal::records::DictionaryCause;
use crate::key::PropertyKey;
use crate::shape::{Mode, Root, SHAPE_SIZE};
use crate::string::names;
use crate::table::Table;
use crate::{Completion, Value, Vm, function, gc, journal};

/// How many properties an object may have before a new shape would make it a dictionary. Assignment by computed key
/// suggests a hash table; assignment by name suggests a structure.
pub const KEYED_LIMIT: u16 = 20;
pub const DEFINED_LIMIT: u16 = 128;
pub const NAMED_LIMIT: u16 = 1000;
/// A shape with this many successors is the start of many hash tables.
const TRANSITION_LIMIT: usize = 512;
/// A store further than this past the dense elements makes an object sparse.
const LARGEST_GAP: usize = 1024;
/// Unless the array is already that long, and no longer than this.
const LARGEST_PRESIZED: usize = 1 << 25;

impl Object {
    /// The dense elements, if there is storage for any. For anything but an array, scripts must not see the result.
    #[inline(always)]
    pub fn elements(self) -> Option<Array> {
        if self.kind().has_array_layout() { Some(Array::of_layout(self)) } else { self.0.slots.get()?.0.elements.get() }
    }

    /// False only if the object has no own indexed property.
    #[inline]
    pub fn may_have_elements(self) -> bool {
        match self.kind() {
            Kind::StringWrapper if self.field(0).as_string().is_some_and(|text| !text.is_empty()) => true,
            kind if kind != Kind::StringWrapper && super::exotic::of(kind).is_some() => true,
            _ => self.0.header.has(Self::SPARSE) || self.elements().is_some_and(|elements| elements.length() > 0),
        }
    }

    fn element_attributes(self) -> Attributes {
        let mut attributes = Attributes::ENUMERABLE;
        attributes.set(Attributes::CONFIGURABLE, !self.0.header.has(Self::SEALED));
        attributes.set(Attributes::WRITABLE, !self.0.header.has(Self::FROZEN));
        attributes
    }
}

#[inline]
pub fn is_extensible(object: Object) -> bool {
    !object.0.header.has(Object::NOT_EXTENSIBLE)
}

/// Whether the object was frozen in one step. It may also have become frozen property by property.
#[inline]
pub fn was_frozen(object: Object) -> bool {
    object.0.header.has(Object::FROZEN)
}

#[inline]
fn dense_index(object: Object, key: PropertyKey) -> Option<usize> {
    key.as_index().filter(|_| !object.0.header.has(Object::SPARSE)).map(|index| index as usize)
}

#[inline]
pub fn get(vm: &mut Vm, object: Object, key: PropertyKey) -> Option<Property> {
    if let Some(index) = dense_index(object, key) {
        return Some(Property::new(object.elements()?.element(index)?, object.element_attributes()));
    }
    if let Some(array) = object.cast::<Array>().filter(|_| key == names::length()) {
        let is_fixed = object.0.header.has(Object::FIXED_LENGTH);
        return Some(Property::new(array.length(), if is_fixed { Attributes::empty() } else { Attributes::WRITABLE }));
    }
    function::materialize_for(vm, object, key);
    if let Some(dictionary) = Dictionary::of(object) {
        return dictionary.find(key).map(|index| dictionary.get_at(vm, index));
    }
    let shape = &vm.shapes[object.shape()];
    shape.find(key).map(|(index, attributes)| Property::new(object.read(shape.location(index)), attributes))
}

/// Adds or replaces a property, whether or not its attributes or the object's allow that. Not for an array's `length`.
/// It cannot fail, so it is for the few properties that the engine chooses.
#[inline]
pub fn put(vm: &mut Vm, object: Object, key: PropertyKey, property: Property) {
    put_within(vm, object, key, property, DEFINED_LIMIT);
}

/// As `put`, for a key that a script chose. Ends the script if the object's storage would grow past the heap's limit.
#[inline]
pub(crate) fn try_put(vm: &mut Vm, object: Object, key: PropertyKey, property: Property, limit: u16) -> Completion<()> {
    gc::afford(vm, growth(object, key, property)).map(|()| put_within(vm, object, key, property, limit))
}

/// The most that `put` allocates in one piece, leaving out what a shape's size bounds.
#[inline]
fn growth(object: Object, key: PropertyKey, property: Property) -> usize {
    let dictionary = Dictionary::of(object);
    let Some(index) = dense_index(object, key) else {
        return dictionary
            .filter(|it| it.table().is_full() && it.find(key).is_none())
            .map_or(0, |it| it.table().next_size());
    };
    let capacity = object.elements().map_or(0, Array::capacity);
    match stays_dense(object, index, property) {
        true if index < capacity => 0,
        true => (index + 1).max(capacity + capacity / 2) * size_of::<Value>(),
        false => Table::size_for(dictionary.map_or(0, |it| it.table().count()) + element_count(object) + 1),
    }
}

fn element_count(object: Object) -> usize {
    object.elements().map_or(0, |elements| elements.stored().iter().filter(|value| !value.is_hole()).count())
}

fn put_within(vm: &mut Vm, object: Object, key: PropertyKey, property: Property, limit: u16) {
    if let Some(index) = key.as_index() {
        if object.0.header.has(Object::PROTOTYPE) {
            vm.no_prototype_elements.kill(vm);
        }
        if dense_index(object, key).is_some() && put_dense(vm, object, index as usize, property) {
            return;
        }
        journal::record(vm, |it, vm| it.leaving_shape(vm, object, key, DictionaryCause::Sparse));
        make_sparse(vm, object);
        object.cast::<Array>().inspect(|array| array.cover(index));
    }
    function::materialize(vm, object);
    if !object.is(Object::DICTIONARY) && put_in_slot(vm, object, key, property, limit) {
        return;
    }
    journal::record(vm, |it, vm| it.leaving_shape(vm, object, key, DictionaryCause::Grown));
    let dictionary = Dictionary::convert(vm, object, 1);
    match dictionary.find(key) {
        Some(index) => dictionary.put_at(vm, index, property),
        None => dictionary.add(vm, key, property),
    }
}

/// The shape after adding a property that `shape` lacks, unless the object should become a dictionary instead.
#[inline]
pub fn next_shape(
    vm: &mut Vm,
    shape: crate::ShapeId,
    key: PropertyKey,
    attributes: Attributes,
    limit: u16,
) -> Option<crate::ShapeId> {
    let from = &vm.shapes[shape];
    from.transition((key, attributes)).or_else(|| {
        let from = &vm.shapes[shape];
        let has_room = from.count < limit && (limit == NAMED_LIMIT || from.transition_count() < TRANSITION_LIMIT);
        has_room.then(|| {
            vm.heap.charge(SHAPE_SIZE);
            let next = vm.shapes.add(shape, key, attributes);
            journal::record(vm, |it, vm| it.shape_given(vm, next));
            next
        })
    })
}

fn put_in_slot(vm: &mut Vm, object: Object, key: PropertyKey, property: Property, limit: u16) -> bool {
    let shape = object.shape();
    if vm.shapes[shape].transition((key, property.attributes)).is_none()
        && let Some((index, attributes)) = vm.shapes[shape].find(key)
    {
        if attributes != property.attributes {
            if vm.shapes[shape].count > KEYED_LIMIT {
                return false;
            }
            let root = vm.shapes[shape].root;
            object.set_shape(
                vm.shapes.replay(shape, root, |it, old| if it == key { property.attributes } else { old }),
                &vm.shapes,
            );
            journal::record(vm, |it, vm| it.shape_given(vm, object.shape()));
        }
        object.set_value_at(vm, index, property.value);
        return true;
    }
    next_shape(vm, shape, key, property.attributes, limit)
        .inspect(|&next| object.extend(vm, next, vm.shapes[next].location(vm.shapes[shape].count), property.value))
        .is_some()
}

#[inline]
fn stays_dense(object: Object, index: usize, property: Property) -> bool {
    let (capacity, length) = object.elements().map_or((0, 0), |it| (it.capacity(), it.length() as usize));
    let is_near = index < capacity + capacity / 2 + LARGEST_GAP || index < length && length <= LARGEST_PRESIZED;
    property.attributes == object.element_attributes() && is_near && index < Array::MAX_CAPACITY
}

fn put_dense(vm: &mut Vm, object: Object, index: usize, property: Property) -> bool {
    if !stays_dense(object, index, property) {
        return false;
    }
    let elements = object.elements().unwrap_or_else(|| {
        let elements = Array::new(vm);
        let slots = object.reserve_slots(vm, 0);
        slots.0.write_some(vm, &slots.0.elements, elements);
        elements
    });
    if index >= elements.capacity() {
        elements.grow(vm, index + 1);
    }
    elements.store(vm, index, property.value);
    true
}

fn make_sparse(vm: &mut Vm, object: Object) {
    if object.0.header.has(Object::SPARSE) {
        return;
    }
    let dictionary = Dictionary::convert(vm, object, element_count(object) + 1);
    if let Some(elements) = object.elements() {
        for index in 0..elements.stored().len() {
            if let Some(value) = elements.element(index) {
                dictionary.add(
                    vm,
                    PropertyKey::from_index(index as u32),
                    Property::new(value, object.element_attributes()),
                );
            }
        }
        elements.forget_elements();
    }
    object.0.header.raise(Object::SPARSE);
}

/// Removes a property if it is there, configurable or not.
pub fn remove(vm: &mut Vm, object: Object, key: PropertyKey) {
    if let Some(index) = dense_index(object, key) {
        if let Some(slot) = object.elements().and_then(|elements| elements.stored().get_mut(index)) {
            *slot = Value::HOLE;
        }
        return;
    }
    function::materialize(vm, object);
    let shape = &vm.shapes[object.shape()];
    if let Some(last) = shape.count.checked_sub(1).filter(|&last| shape.property(last).0 == key) {
        let parent = shape.parent();
        object.set_value_at(vm, last, Value::UNDEFINED);
        return object.set_shape(parent, &vm.shapes);
    }
    journal::record(vm, |it, vm| it.leaving_shape(vm, object, key, DictionaryCause::Deleted));
    let dictionary = Dictionary::convert(vm, object, 0);
    dictionary.find(key).inspect(|&index| dictionary.remove_at(vm, index));
}

/// Every key but dense indices and an array's `length`, private ones included, in the order of creation.
/// The object keeps them alive only until it changes.
pub fn stored_keys(vm: &mut Vm, object: Object) -> Vec<(PropertyKey, Attributes)> {
    function::materialize(vm, object);
    match Dictionary::of(object) {
        Some(dictionary) => {
            let entry =
                |index| (PropertyKey::from_raw(dictionary.table().key_at(index)), dictionary.attributes_at(index));
            dictionary.table().indices().map(entry).collect()
        }
        None => {
            let shape = &vm.shapes[object.shape()];
            (0..shape.count).map(|index| shape.property(index)).collect()
        }
    }
}

/// Appends the keys with all of `required` in the standard order: indices, names, then symbols if they are wanted.
pub fn append_keys(
    vm: &mut Vm,
    object: Object,
    required: Attributes,
    with_symbols: bool,
    keys: &mut List,
) -> Completion<()> {
    if let Some(elements) = object.elements().filter(|_| object.element_attributes().contains(required)) {
        for index in (0..elements.stored().len()).filter(|&index| elements.element(index).is_some()) {
            keys.push_key(vm, PropertyKey::from_index(index as u32))?;
        }
    }
    let mut stored = stored_keys(vm, object);
    stored.retain(|&(key, attributes)| {
        attributes.contains(required) && key.as_symbol().is_none_or(|it| with_symbols && !it.is_private())
    });
    if object.kind() == Kind::Array && required.is_empty() {
        stored.insert(0, (names::length(), required));
    }
    if with_symbols || object.0.header.has(Object::SPARSE) {
        stored.sort_by_key(|(key, _)| (key.as_symbol().is_some(), key.as_index().unwrap_or(u32::MAX)));
    }
    let result = stored.into_iter().try_for_each(|(key, _)| keys.push_key(vm, key));
    crate::cell::keep_alive(object.into());
    result
}

/// Sets an array's length, or the nearest that its unconfigurable elements allow. Returns whether it got there.
pub(crate) fn truncate(vm: &mut Vm, array: Array, wanted: u32) -> bool {
    let mut length = wanted;
    if wanted < array.length() && array.0.header().has(Object::SPARSE) {
        let doomed =
            stored_keys(vm, *array).into_iter().filter_map(|(key, attributes)| Some((key.as_index()?, attributes)));
        let doomed: Vec<_> = doomed.filter(|entry| entry.0 >= wanted).collect();
        let pinned = doomed.iter().filter(|entry| !entry.1.contains(Attributes::CONFIGURABLE));
        length = pinned.map(|entry| entry.0 + 1).max().unwrap_or(wanted);
        doomed
            .iter()
            .filter(|entry| entry.0 >= length)
            .for_each(|entry| remove(vm, *array, PropertyKey::from_index(entry.0)));
    } else if array.0.header().has(Object::SEALED) {
        length =
            wanted.max(array.stored().iter().rposition(|value| !value.is_hole()).map_or(0, |last| last as u32 + 1));
    }
    array.set_length(vm, length);
    length == wanted
}

/// Changes what the shape's tree has in common, and the attributes of the properties.
fn reshape(
    vm: &mut Vm,
    object: Object,
    root: impl FnOnce(Root) -> Root,
    change: impl Fn(PropertyKey, Attributes) -> Attributes,
) {
    function::materialize(vm, object);
    let root = root(vm.shapes[object.shape()].root);
    if let Some(dictionary) = Dictionary::of(object) {
        for index in dictionary.table().indices() {
            let old = dictionary.attributes_at(index);
            let attributes = change(PropertyKey::from_raw(dictionary.table().key_at(index)), old);
            if attributes != old {
                let value = dictionary.get_at(vm, index).value;
                dictionary.put_at(vm, index, Property { value, attributes });
            }
        }
        match root.mode {
            Mode::Watched => vm.shapes.set_watched_prototype(object.shape(), root.prototype),
            _ => object.set_shape(vm.shapes.shared(Root { is_extensible: true, ..root }), &vm.shapes),
        }
    } else {
        object.set_shape(vm.shapes.replay(object.shape(), root, change), &vm.shapes);
        journal::record(vm, |it, vm| it.shape_given(vm, object.shape()));
    }
}

/// Forbids new properties, and takes `revoked` (nothing, configurability, or writability too) from all the others.
pub fn restrict(vm: &mut Vm, object: Object, revoked: Attributes) {
    let change = |key: PropertyKey, attributes| if key.is_private() { attributes } else { attributes - revoked };
    reshape(vm, object, |root| Root { is_extensible: false, ..root }, change);
    object.0.header.raise(Object::NOT_EXTENSIBLE);
    if revoked.contains(Attributes::CONFIGURABLE) {
        object.0.header.raise(Object::SEALED);
    }
    if revoked.contains(Attributes::WRITABLE) {
        object.0.header.raise(Object::FROZEN | Object::FIXED_LENGTH);
    }
}

/// Sets the prototype, an object or `null`, without any check.
pub fn set_prototype(vm: &mut Vm, object: Object, prototype: Value) {
    watch::adopt_prototype(vm, prototype);
    if let Some(dictionary) = Dictionary::of(object) {
        object.become_(Object::ALTERED);
        watch::forget_inherited(vm, dictionary);
    }
    if object.0.header.has(Object::PROTOTYPE) {
        vm.renew_prototype_chains();
    }
    reshape(vm, object, |root| Root { prototype, ..root }, |_, attributes| attributes);
}
