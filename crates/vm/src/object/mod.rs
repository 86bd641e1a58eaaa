//! Objects: their layout, and the internal methods that scripts can observe.
//!
//! An object is a header, a pointer to out-of-line [`Slots`], the internal fields of its kind, and inline property
//! slots. Named properties are in slots that the shape describes, or, in dictionary mode, in a table. Indexed
//! properties are dense elements, or, once the object is sparse, all in that table too.

mod array;
mod descriptor;
pub(crate) mod dictionary;
pub(crate) mod exotic;
mod list;
mod operations;
pub mod own;
pub(crate) mod watch;

use std::mem::offset_of;

pub use array::{Array, ArrayCell};
pub use descriptor::{Attributes, Descriptor, Property};
pub use exotic::{Exotic, Ordinary, ordinary_set};
pub use list::List;
pub use operations::Integrity;
pub use watch::PropertyCell;

use crate::cell::{Field, Gc, Header, Kind};
use crate::realm::Intrinsic;
use crate::shape::{Location, Mode, Root, ShapeId, Shapes};
use crate::{Value, Vm, gc, handle};

#[repr(C)]
pub struct ObjectCell {
    pub(crate) header: Header,
    pub(crate) slots: Field<Option<Slots>>,
}

handle!(pub Object(ObjectCell) if |kind| kind.is_object());

#[repr(C)]
pub struct SlotsCell {
    /// Holds the capacity. Slots that are not in use are zero or stale.
    header: Header,
    /// The dense elements of an object that is not laid out as an array.
    pub(crate) elements: Field<Option<Array>>,
}

handle!(pub Slots(SlotsCell) if |kind| kind == Kind::Slots);

impl Slots {
    pub const CAPACITY: usize = Header::SHAPE;
    pub const ELEMENTS: usize = offset_of!(SlotsCell, elements);

    pub const fn offset_of(index: usize) -> usize {
        size_of::<SlotsCell>() + index * size_of::<Value>()
    }

    pub const fn index_at(offset: usize) -> usize {
        (offset - size_of::<SlotsCell>()) / size_of::<Value>()
    }

    /// How many slots an object gets when it needs the one at `index`.
    pub const fn capacity_for(index: usize) -> usize {
        let wanted = if index < 4 { 4 } else { index * 2 };
        Self::index_at(smallblock_heap::allocation_size(Self::offset_of(wanted)))
    }

    fn new(vm: &mut Vm, capacity: usize, elements: Option<Array>) -> Self {
        let header = Header::new(Kind::Slots, capacity as u32, 0);
        Self(gc::allocate(vm, SlotsCell { header, elements: Field::new(elements) }, capacity * size_of::<Value>()))
    }

    #[inline(always)]
    fn capacity(self) -> usize {
        self.0.header.word.get() as usize
    }

    #[inline(always)]
    #[expect(unsafe_code)]
    pub(crate) fn field<F>(&self, index: usize) -> &Field<Option<F>> {
        assert!(index < self.capacity());
        // SAFETY: in bounds, and zero is `None` for every handle.
        unsafe { &*self.0.tail::<Field<Option<F>>>().add(index) }
    }
}

/// Header flags. An array without any takes the fast paths for stores.
impl Object {
    pub(crate) const NOT_EXTENSIBLE: u8 = 1;
    /// Dense elements are not configurable.
    pub(crate) const SEALED: u8 = 2;
    /// Dense elements are not writable.
    pub(crate) const FROZEN: u8 = 4;
    pub(crate) const FIXED_LENGTH: u8 = 8;
    pub const SPARSE: u8 = 16;
    pub(crate) const PROTOTYPE: u8 = 32;

    // These are in the header's extra byte.
    pub(crate) const DICTIONARY: u8 = 1;
    /// In dictionary mode: a property was overwritten, redefined or deleted, or the prototype changed.
    pub(crate) const ALTERED: u8 = 2;
    pub const CONSTRUCTOR: u8 = 4;
    pub(crate) const IMMUTABLE_PROTOTYPE: u8 = 8;

    /// In dictionary mode: a search found no enumerable property, and none has been written since.
    pub(crate) const UNENUMERABLE: u8 = 16;
    /// Dense elements have changed places, which a collector that traces them in pieces must know.
    pub(crate) const REARRANGED: u8 = 32;

    pub fn has_immutable_prototype(self) -> bool {
        self.is(Self::IMMUTABLE_PROTOTYPE)
    }

    #[inline(always)]
    pub(crate) fn is(self, extra: u8) -> bool {
        self.0.header.extra.get() & extra != 0
    }

    #[inline(always)]
    pub(crate) fn become_(self, extra: u8) {
        self.0.header.extra.set(self.0.header.extra.get() | extra);
    }
}

impl Object {
    pub const SLOTS: usize = offset_of!(ObjectCell, slots);
    /// What `{}` has room for.
    pub const DEFAULT_CAPACITY: u8 = 4;
    const MAX_INLINE_CAPACITY: usize = 120;

    /// The size of an object with `inline_capacity` slots, which is also the offset of the slot at that index.
    #[inline(always)]
    pub const fn size(kind: Kind, inline_capacity: usize) -> usize {
        Self::field_offset(kind.field_count() + inline_capacity)
    }

    #[inline(always)]
    pub const fn field_offset(index: usize) -> usize {
        size_of::<ObjectCell>() + index * size_of::<Value>()
    }

    /// An inline capacity for a plain object with `count` properties that wastes none of its cell.
    pub fn rounded_capacity(count: usize) -> u8 {
        let size = smallblock_heap::allocation_size(Self::size(Kind::Object, count.min(Self::MAX_INLINE_CAPACITY)));
        ((size - Self::size(Kind::Object, 0)) / size_of::<Value>()) as u8
    }

    /// The shape of an object that has no properties yet. `prototype` is an object or `null`.
    #[inline(always)]
    pub fn root_shape(vm: &mut Vm, kind: Kind, prototype: Value, inline_capacity: u8) -> ShapeId {
        watch::adopt_prototype(vm, prototype);
        vm.shapes.shared(Root { prototype, kind, mode: Mode::Fast, inline_capacity, is_extensible: true })
    }

    /// An object whose fields and slots are zero. The caller fills those that the kind and shape have.
    #[inline(always)]
    pub(crate) fn allocate(vm: &mut Vm, shape: ShapeId, kind: Kind, size: usize) -> Self {
        vm.shape_in_use = shape;
        let cell = ObjectCell { header: Header::new(kind, shape.0, 0), slots: Field::new(None) };
        Self(gc::allocate(vm, cell, size - size_of::<ObjectCell>()))
    }

    /// An object of the shape, with a value for each of its properties, and `undefined` in its internal fields.
    /// Arrays, functions and buffers have constructors of their own.
    #[inline]
    pub fn with_shape(vm: &mut Vm, shape: ShapeId, values: &[Value]) -> Self {
        Self::of_kind(vm, vm.shapes[shape].root.kind, shape, values)
    }

    /// As `with_shape`, and quicker if the shape's kind is a constant.
    #[inline(always)]
    pub fn of_kind(vm: &mut Vm, kind: Kind, shape: ShapeId, values: &[Value]) -> Self {
        let (root, count) = (vm.shapes[shape].root, vm.shapes[shape].count);
        assert!(root.kind == kind && !gc::has_raw_fields(kind) && values.len() == usize::from(count));
        let object = Self::allocate(vm, shape, kind, Self::size(kind, root.inline_capacity.into()));
        (0..kind.field_count())
            .for_each(|index| object.word(Self::field_offset(index)).set_unbarriered(Value::UNDEFINED));
        object.initialize(vm, kind, root.inline_capacity, values);
        object
    }

    /// Gives the object that was allocated last, and so needs no barrier, the values of all the properties of its shape.
    #[inline(always)]
    fn initialize(self, vm: &mut Vm, kind: Kind, inline_capacity: u8, values: &[Value]) {
        let (inline, rest) = values.split_at(values.len().min(inline_capacity.into()));
        for (index, &value) in inline.iter().enumerate() {
            self.word(Self::size(kind, index)).set_unbarriered(value);
        }
        if let Some(last) = rest.len().checked_sub(1) {
            let slots = self.reserve_slots(vm, last);
            rest.iter().enumerate().for_each(|(index, &value)| slots.0.write_some(vm, slots.field(index), value));
        }
    }

    /// An object of a kind whose internal fields are values, which start as `undefined`.
    #[inline(always)]
    pub fn new(vm: &mut Vm, kind: Kind, prototype: Option<Object>) -> Self {
        let shape = Self::root_shape(vm, kind, prototype.map_or(Value::NULL, Value::from), Self::usual_capacity(kind));
        Self::of_kind(vm, kind, shape, &[])
    }

    #[inline]
    pub(crate) fn usual_capacity(kind: Kind) -> u8 {
        match kind {
            Kind::Object | Kind::Error => Self::DEFAULT_CAPACITY,
            Kind::RegExp => 1,
            _ => 0,
        }
    }

    /// As `new`, and quicker, for a prototype of the current realm.
    #[inline(always)]
    pub fn instance(vm: &mut Vm, kind: Kind, prototype: Intrinsic) -> Self {
        let shape = vm.realm().instance_shape(vm, kind, prototype);
        Self::of_kind(vm, kind, shape, &[])
    }

    /// `{}`.
    #[inline]
    pub fn plain(vm: &mut Vm) -> Self {
        Self::instance(vm, Kind::Object, Intrinsic::ObjectPrototype)
    }

    #[inline(always)]
    pub fn kind(self) -> Kind {
        self.0.header.kind
    }

    #[inline(always)]
    pub fn shape(self) -> ShapeId {
        self.0.header.shape()
    }

    #[inline(always)]
    pub(crate) fn set_shape(self, shape: ShapeId, shapes: &Shapes) {
        shapes.keep(shape);
        self.0.header.word.set(shape.0);
    }

    #[inline(always)]
    pub fn value(self) -> Value {
        self.into()
    }

    #[inline(always)]
    pub fn cast<T: crate::value::Handle>(self) -> Option<T> {
        self.value().cast()
    }

    #[inline(always)]
    pub fn is_constructor(self) -> bool {
        self.is(Self::CONSTRUCTOR)
    }

    /// For an intrinsic: whether it still has its prototype and every property that it was made with, unchanged.
    #[inline]
    pub fn is_unaltered(self) -> bool {
        self.is(Self::DICTIONARY) && !self.is(Self::ALTERED)
    }

    /// Whether some object has been given this one as its prototype.
    #[inline]
    pub fn is_prototype(self) -> bool {
        self.0.header.has(Self::PROTOTYPE)
    }

    /// The prototype that the shape holds. It means nothing for a proxy.
    #[inline(always)]
    pub fn direct_prototype(self, vm: &Vm) -> Option<Object> {
        vm.shapes.prototype(self.shape()).as_object()
    }

    /// The word at `offset`, which the kind or shape says holds a value.
    #[inline(always)]
    #[expect(unsafe_code)]
    fn word(&self, offset: usize) -> &Field<Value> {
        // SAFETY: offsets come from this object's kind or shape.
        unsafe { &*((self.0.address() + offset) as *const Field<Value>) }
    }

    #[inline(always)]
    fn value_field(&self, index: usize) -> &Field<Value> {
        assert!(
            index < self.kind().field_count()
                && (index == 0 && !self.kind().has_array_layout() || !gc::has_raw_fields(self.kind()))
        );
        self.word(Self::field_offset(index))
    }

    /// An internal field: see `Kind`. A callable object's first is its captures.
    #[inline(always)]
    pub fn field(self, index: usize) -> Value {
        self.value_field(index).get()
    }

    #[inline(always)]
    pub fn set_field(self, vm: &mut Vm, index: usize, value: Value) {
        self.0.write(vm, self.value_field(index), value);
    }

    /// The cell that holds a location, and the word in it.
    #[inline(always)]
    #[expect(unsafe_code)]
    fn place<'a>(self, location: Location) -> (Gc<Header>, &'a Field<Value>) {
        let (owner, offset) = match location {
            Location::Inline(offset) => (self.0.header(), offset),
            // SAFETY: a shape with out-of-line properties is given only to objects with the slots for them.
            Location::OutOfLine(offset) => (unsafe { self.0.slots.get().unwrap_unchecked() }.0.header(), offset),
        };
        // SAFETY: the location came from this object's shape.
        (owner, unsafe { &*((owner.address() + usize::from(offset)) as *const Field<Value>) })
    }

    /// Reads a location of this object's shape.
    #[inline(always)]
    pub(crate) fn read(self, location: Location) -> Value {
        self.place(location).1.get()
    }

    #[inline(always)]
    pub(crate) fn write(self, vm: &mut Vm, location: Location, value: Value) {
        let (owner, field) = self.place(location);
        owner.write(vm, field, value);
    }

    /// The value of the shape's property at `index`; an `Accessor` for an accessor property.
    #[inline(always)]
    pub fn value_at(self, vm: &Vm, index: u16) -> Value {
        let shape = &vm.shapes[self.shape()];
        assert!(index < shape.count);
        self.read(shape.location(index))
    }

    /// Overwrites the shape's data property at `index`, whatever its attributes.
    #[inline(always)]
    pub fn set_value_at(self, vm: &mut Vm, index: u16, value: Value) {
        let shape = &vm.shapes[self.shape()];
        assert!(index < shape.count);
        self.write(vm, shape.location(index), value);
    }

    /// Turns a new `arguments` object into a mapped one, which has as many fields and the same properties.
    #[expect(unsafe_code)]
    pub(crate) fn become_mapped(self, vm: &mut Vm, shape: ShapeId, fields: [Value; 2]) {
        assert!(self.kind() == Kind::Arguments);
        // SAFETY: no reference to the header is held, and both fields are overwritten before anything traces them.
        unsafe { ((self.0.address() + Header::KIND) as *mut Kind).write(Kind::MappedArguments) };
        self.set_shape(shape, &vm.shapes);
        fields.into_iter().enumerate().for_each(|(index, value)| self.set_field(vm, index, value));
    }

    /// Moves to the next shape, whose last property is at `location`.
    #[inline(always)]
    pub(crate) fn extend(self, vm: &mut Vm, shape: ShapeId, location: Location, value: Value) {
        if let Location::OutOfLine(offset) = location {
            vm.shape_in_use = shape;
            self.reserve_slots(vm, Slots::index_at(offset.into()));
        }
        self.write(vm, location, value);
        self.set_shape(shape, &vm.shapes);
    }

    /// Makes sure that the out-of-line slot at `index` exists.
    #[inline(always)]
    pub fn reserve_slots(self, vm: &mut Vm, index: usize) -> Slots {
        self.0.slots.get().filter(|slots| index < slots.capacity()).unwrap_or_else(|| self.grow_slots(vm, index))
    }

    fn grow_slots(self, vm: &mut Vm, index: usize) -> Slots {
        let old = self.0.slots.get();
        let slots = Slots::new(vm, Slots::capacity_for(index), old.and_then(|old| old.0.elements.get()));
        if let Some(old) = old {
            (0..old.capacity()).for_each(|index| slots.field::<Value>(index).set_unbarriered(old.field(index).get()));
        }
        self.0.write_some(vm, &self.0.slots, slots);
        slots
    }
}
