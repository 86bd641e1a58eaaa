//! Dictionary mode: an object whose properties are in a table of its own.
//!
//! An entry's value may be a [`PropertyCell`] that holds the real one, or a builtin's declaration that becomes one when
//! first read. Neither is ever seen outside this module and `watch`.

#![expect(unsafe_code)]

use super::{Attributes, Object, Property, PropertyCell, Slots, watch};
use crate::key::PropertyKey;
use crate::library::Declaration;
use crate::realm::Realm;
use crate::shape::{Mode, Root};
use crate::table::Table;
use crate::{Value, Vm};

// What the object's out-of-line slots hold.
const TABLE: usize = 0;
/// For a watched object, the cells that lookups have found further up its prototype chain.
const INHERITED: usize = 1;
/// The realm that the declarations belong to.
const REALM: usize = 2;
const SLOT_COUNT: usize = 4;

const DECLARED: u8 = 0x10;
const IN_CELL: u8 = 0x20;

#[derive(Clone, Copy)]
pub(crate) struct Dictionary {
    object: Object,
    slots: Slots,
}

impl Dictionary {
    #[inline(always)]
    pub fn of(object: Object) -> Option<Self> {
        object.is(Object::DICTIONARY).then(|| Some(Self { object, slots: object.0.slots.get()? }))?
    }

    /// Puts the object in dictionary mode, with room for `spare` more properties.
    pub fn convert(vm: &mut Vm, object: Object, spare: usize) -> Self {
        if let Some(dictionary) = Self::of(object) {
            return dictionary;
        }
        crate::function::materialize(vm, object);
        let (shape, count) = (object.shape(), vm.shapes[object.shape()].count);
        let mut table = Table::new(vm, usize::from(count) + spare);
        for index in 0..count {
            let (key, attributes) = vm.shapes[shape].property(index);
            table = table.append_identical(vm, key.raw(), object.value_at(vm, index), attributes.bits());
        }
        let slots = Slots::new(vm, SLOT_COUNT, object.0.slots.get().and_then(|old| old.0.elements.get()));
        slots.field(TABLE).set_unbarriered(Some(table));
        let root = vm.shapes[shape].root;
        (0..count.min(root.inline_capacity.into())).for_each(|index| object.set_value_at(vm, index, Value::UNDEFINED));
        object.0.write_some(vm, &object.0.slots, slots);
        object.set_shape(
            vm.shapes.shared(Root { mode: Mode::Dictionary, inline_capacity: 0, is_extensible: true, ..root }),
            &vm.shapes,
        );
        object.become_(Object::DICTIONARY);
        Self { object, slots }
    }

    #[inline(always)]
    pub fn table(self) -> Table {
        // SAFETY: `convert` stored a table, and it is only ever replaced by another.
        unsafe { self.slots.field(TABLE).get().unwrap_unchecked() }
    }

    fn set_table(self, vm: &mut Vm, table: Table) {
        self.slots.0.write_some(vm, self.slots.field(TABLE), table);
    }

    pub fn inherited(self) -> Option<Table> {
        self.slots.field(INHERITED).get()
    }

    pub fn set_inherited(self, vm: &mut Vm, table: Table) {
        self.slots.0.write_some(vm, self.slots.field(INHERITED), table);
    }

    #[inline(always)]
    pub fn find(self, key: PropertyKey) -> Option<usize> {
        self.table().find_identical(key.raw())
    }

    #[inline]
    pub fn attributes_at(self, index: usize) -> Attributes {
        Attributes::from_bits_truncate(self.table().flags_at(index))
    }

    #[inline]
    pub fn get_at(self, vm: &mut Vm, index: usize) -> Property {
        if self.table().flags_at(index) & DECLARED != 0 {
            self.instantiate(vm, index);
        }
        let value = self.cell_at(index).map_or(self.table().value_at(index), PropertyCell::value);
        Property { value, attributes: self.attributes_at(index) }
    }

    #[cold]
    fn instantiate(self, vm: &mut Vm, index: usize) {
        let address = self.table().value_at(index).as_number().map_or(0, f64::to_bits);
        let realm: Option<Realm> = self.slots.field(REALM).get();
        // SAFETY: `declare` stored the address of a static declaration, and the realm.
        let (declaration, realm) = unsafe { (&*(address as *const Declaration), realm.unwrap_unchecked()) };
        let value = vm.in_realm(realm, |vm| declaration.instantiate(vm));
        self.table().set_value_at(vm, index, value);
        self.table().set_flags_at(index, self.attributes_at(index).bits());
    }

    /// Adds a property of the current realm that is made when it is first read.
    pub fn declare(self, vm: &mut Vm, key: PropertyKey, declaration: &'static Declaration) {
        let realm = vm.realm();
        self.note_write();
        self.slots.0.write_some(vm, self.slots.field(REALM), realm);
        let address = Value::double(f64::from_bits(std::ptr::from_ref(declaration) as u64));
        let flags = declaration.attributes.bits() | DECLARED;
        match self.find(key) {
            Some(index) => {
                self.table().set_value_at(vm, index, address);
                self.table().set_flags_at(index, flags);
            }
            None => {
                let table = self.table().append_identical(vm, key.raw(), address, flags);
                self.set_table(vm, table);
            }
        }
    }

    #[inline]
    pub fn cell_at(self, index: usize) -> Option<PropertyCell> {
        (self.table().flags_at(index) & IN_CELL != 0).then(|| self.table().value_at(index).cast())?
    }

    /// Moves the entry's value into a cell, unless it is in one.
    pub fn ensure_cell_at(self, vm: &mut Vm, index: usize) -> PropertyCell {
        self.cell_at(index).unwrap_or_else(|| {
            let property = self.get_at(vm, index);
            let key = PropertyKey::from_raw(self.table().key_at(index));
            let cell = PropertyCell::holding(vm, self.object, key, property);
            self.table().set_value_at(vm, index, cell.into());
            self.table().set_flags_at(index, property.attributes.bits() | IN_CELL);
            cell
        })
    }

    /// Moves the entry's value back out of its cell.
    pub fn unwrap_cell_at(self, vm: &mut Vm, index: usize) {
        let property = self.get_at(vm, index);
        self.table().set_value_at(vm, index, property.value);
        self.table().set_flags_at(index, property.attributes.bits());
    }

    #[inline]
    pub fn may_have_enumerable(self) -> bool {
        let is_enumerable = |index| self.attributes_at(index).contains(Attributes::ENUMERABLE);
        if self.object.is(Object::UNENUMERABLE) || !self.table().indices().any(is_enumerable) {
            self.object.become_(Object::UNENUMERABLE);
            return false;
        }
        true
    }

    fn note_write(self) {
        self.object.0.header.extra.set(self.object.0.header.extra.get() & !Object::UNENUMERABLE);
    }

    pub fn add(self, vm: &mut Vm, key: PropertyKey, property: Property) {
        self.note_write();
        watch::shadow(vm, self, key);
        let table = self.table().append_identical(vm, key.raw(), property.value, property.attributes.bits());
        self.set_table(vm, table);
    }

    pub fn put_at(self, vm: &mut Vm, index: usize, property: Property) {
        self.note_write();
        self.object.become_(Object::ALTERED);
        if let Some(cell) = self.cell_at(index) {
            if property.attributes == self.attributes_at(index) && property.accessor().is_none() {
                return cell.assign(vm, property.value);
            }
            cell.kill(vm);
        }
        self.table().set_value_at(vm, index, property.value);
        self.table().set_flags_at(index, property.attributes.bits());
    }

    pub fn remove_at(self, vm: &mut Vm, index: usize) {
        self.object.become_(Object::ALTERED);
        self.cell_at(index).inspect(|cell| cell.kill(vm));
        let table = self.table().remove_at(vm, index);
        self.set_table(vm, table);
    }
}
