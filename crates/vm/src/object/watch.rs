//! Property cells: how caches and machine code depend on a prototype chain without checking it.
//!
//! A *watched* object is a dictionary with a shape of its own. Looking a key up from one yields a cell: the storage of the
//! property that was found, or a cell that stands for its absence. Whatever would change the outcome of that lookup,
//! other than the value, *kills* the cell, which then holds the hole for ever. Optimized code may also fold the value
//! of a cell that has never been overwritten; it is invalidated when the cell is overwritten or killed.

use std::mem::offset_of;

use super::dictionary::Dictionary;
use super::{Attributes, Object, Property, exotic};
use crate::cell::{Field, Header, Kind};
use crate::key::PropertyKey;
use crate::shape::{Mode, Root};
use crate::string::names;
use crate::table::Table;
use crate::{Value, Vm, gc, handle, journal};

#[repr(C)]
pub struct PropertyCellLayout {
    /// The extra byte holds the attributes.
    header: Header,
    value: Field<Value>,
    holder: Option<Object>,
    key: Option<PropertyKey>,
}

handle!(pub PropertyCell(PropertyCellLayout) if |kind| kind == Kind::PropertyCell);

/// Longer prototype chains are not cached.
const LONGEST_CHAIN: usize = 64;

impl PropertyCell {
    pub const VALUE: usize = offset_of!(PropertyCellLayout, value);

    const MUTABLE: u8 = 1;
    const DEAD: u8 = 2;
    const HAS_DEPENDENTS: u8 = 4;

    fn allocate(vm: &mut Vm, property: Property, holder: Option<Object>, key: Option<PropertyKey>) -> Self {
        let header = Header::new(Kind::PropertyCell, 0, 0);
        header.extra.set(property.attributes.bits());
        Self(gc::allocate(vm, PropertyCellLayout { header, value: Field::new(property.value), holder, key }, 0))
    }

    /// A cell that belongs to no object: a module's binding, or a fact that holds until the cell is killed.
    pub fn new(vm: &mut Vm, value: Value) -> Self {
        Self::allocate(vm, Property::new(value, Attributes::DEFAULT), None, None)
    }

    /// The cell for looking up a key that is not an index. The object is watched from then on.
    pub fn of_lookup(vm: &mut Vm, object: Object, key: PropertyKey) -> Option<Self> {
        resolve(vm, object.into(), key)
    }

    pub(super) fn holding(vm: &mut Vm, holder: Object, key: PropertyKey, property: Property) -> Self {
        Self::allocate(vm, property, Some(holder), Some(key))
    }

    #[inline(always)]
    pub fn value(self) -> Value {
        self.0.value.get()
    }

    #[inline]
    pub fn property(self) -> Property {
        Property::new(self.value(), Attributes::from_bits_truncate(self.0.header.extra.get()))
    }

    /// The object that has the property; `None` if it is absent.
    #[inline]
    pub fn holder(self) -> Option<Object> {
        self.0.holder
    }

    pub(crate) fn key(self) -> Option<PropertyKey> {
        self.0.key
    }

    #[inline]
    pub fn is_dead(self) -> bool {
        self.0.header.has(Self::DEAD)
    }

    /// Whether the value may be folded.
    #[inline]
    pub fn is_constant(self) -> bool {
        !self.0.header.has(Self::MUTABLE | Self::DEAD)
    }

    /// Asks for `Tiers::invalidate` when the cell is next killed or made mutable.
    pub fn add_dependent(self) {
        self.0.header.raise(Self::HAS_DEPENDENTS);
    }

    fn notify(self, vm: &mut Vm) {
        if self.0.header.has(Self::HAS_DEPENDENTS) {
            self.0.header.lower(Self::HAS_DEPENDENTS);
            vm.tiers.inspect(|tiers| (tiers.invalidate)(vm, self));
        }
    }

    /// From now on caches may write the value directly.
    pub fn make_mutable(self, vm: &mut Vm) {
        if self.is_constant() {
            self.0.header.raise(Self::MUTABLE);
            self.notify(vm);
        }
    }

    /// A first value in place of `undefined` or the hole leaves the cell constant.
    #[inline]
    pub fn assign(self, vm: &mut Vm, value: Value) {
        let old = self.value();
        if self.is_constant() && old != value {
            if old.is_undefined() || old.is_hole() {
                self.notify(vm);
            } else {
                self.make_mutable(vm);
            }
        }
        self.0.write(vm, &self.0.value, value);
    }

    pub fn kill(self, vm: &mut Vm) {
        if self.is_dead() {
            return;
        }
        if let Some((dictionary, key)) = self.0.holder.and_then(Dictionary::of).zip(self.0.key) {
            dictionary.find(key).inspect(|&index| dictionary.unwrap_cell_at(vm, index));
        }
        self.0.header.raise(Self::DEAD);
        self.0.value.set_unbarriered(Value::HOLE);
        self.notify(vm);
    }
}

pub(crate) fn is_watched(vm: &Vm, object: Object) -> bool {
    vm.shapes[object.shape()].root.mode == Mode::Watched
}

pub(crate) fn watch(vm: &mut Vm, object: Object) -> Dictionary {
    let was_dictionary = object.is(Object::DICTIONARY);
    let dictionary = Dictionary::convert(vm, object, 0);
    if !is_watched(vm, object) {
        let root = vm.shapes[object.shape()].root;
        object.set_shape(vm.shapes.unshared(Root { mode: Mode::Watched, ..root }), &vm.shapes);
        journal::record(vm, |it, vm| it.watching(vm, object, was_dictionary));
    }
    dictionary
}

/// The cell for a lookup of `key`, which is not an index, that starts at `start`: an object or `null`.
pub fn resolve(vm: &mut Vm, start: Value, key: PropertyKey) -> Option<PropertyCell> {
    match start.as_object() {
        Some(object) => resolve_within(vm, object, key, LONGEST_CHAIN),
        None => Some(vm.absence),
    }
}

fn resolve_within(vm: &mut Vm, object: Object, key: PropertyKey, depth: usize) -> Option<PropertyCell> {
    if depth == 0 || exotic::intercepts(vm, object, key) || object.kind() == Kind::Array && key == names::length() {
        return None;
    }
    let dictionary = watch(vm, object);
    if let Some(index) = dictionary.find(key) {
        return Some(dictionary.ensure_cell_at(vm, index));
    }
    if let Some(cell) = inherited_cell(dictionary, key).filter(|cell| !cell.is_dead()) {
        return Some(cell);
    }
    let cell = match object.direct_prototype(vm) {
        Some(prototype) => resolve_within(vm, prototype, key, depth - 1)?,
        None => PropertyCell::new(vm, Value::UNDEFINED),
    };
    let table = dictionary.inherited().unwrap_or_else(|| Table::new(vm, 0));
    match table.find_identical(key.raw()) {
        Some(index) => table.set_value_at(vm, index, cell.into()),
        None => {
            table.afford_another(vm).ok()?;
            let table = table.append_identical(vm, key.raw(), cell.into(), 0);
            dictionary.set_inherited(vm, table);
        }
    }
    Some(cell)
}

#[inline]
fn inherited_cell(dictionary: Dictionary, key: PropertyKey) -> Option<PropertyCell> {
    let table = dictionary.inherited()?;
    table.value_at(table.find_identical(key.raw())?).cast()
}

/// The object is about to gain `key`.
#[inline]
pub(super) fn shadow(vm: &mut Vm, dictionary: Dictionary, key: PropertyKey) {
    inherited_cell(dictionary, key).inspect(|cell| cell.kill(vm));
}

/// The object's prototype is about to change.
pub(super) fn forget_inherited(vm: &mut Vm, dictionary: Dictionary) {
    if let Some(table) = dictionary.inherited() {
        table.indices().filter_map(|index| table.value_at(index).cast()).for_each(|cell: PropertyCell| cell.kill(vm));
    }
}

/// Notes that `prototype`, if it is an object, is about to be some object's prototype.
#[inline]
pub(crate) fn adopt_prototype(vm: &mut Vm, prototype: Value) {
    if let Some(object) = prototype.as_object().filter(|object| !object.0.header.has(Object::PROTOTYPE)) {
        object.0.header.raise(Object::PROTOTYPE);
        if object.may_have_elements() {
            vm.no_prototype_elements.kill(vm);
        }
    }
}
