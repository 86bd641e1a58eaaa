//! Dense elements, and the arrays made of them.
//!
//! Every slot from `length` up to `capacity` holds the hole, and `length` may exceed `capacity`, so a read needs only
//! the capacity and a test for the hole. `data` points into a storage cell, just past a header: `shift` leaves a false
//! header there that leads back to the real one.

#![expect(unsafe_code)]

use std::cell::Cell;
use std::mem::offset_of;

use super::{Object, ObjectCell};
use crate::cell::{Header, Kind, keep_alive};
use crate::gc::{self, Tracer};
use crate::realm::Intrinsic;
use crate::shape::{Root, ShapeId};
use crate::{Completion, Value, Vm, error, extends_object, handle};

#[repr(C)]
pub struct ArrayCell {
    object: ObjectCell,
    data: Cell<*mut Value>,
    length: Cell<u32>,
    capacity: Cell<u32>,
}

handle!(pub Array(ArrayCell) if |kind| kind == Kind::Array);
extends_object!(Array);

impl Array {
    pub const DATA: usize = offset_of!(ArrayCell, data);
    pub const LENGTH: usize = offset_of!(ArrayCell, length);
    pub const CAPACITY: usize = offset_of!(ArrayCell, capacity);
    pub const SIZE: usize = size_of::<ArrayCell>();
    /// The most elements that are stored densely.
    pub const MAX_CAPACITY: usize = 1 << 27;

    /// A capacity of at least `wanted` that wastes none of its cell.
    #[inline]
    pub const fn rounded_capacity(wanted: usize) -> usize {
        smallblock_heap::allocation_size((wanted + 1) * size_of::<Value>()) / size_of::<Value>() - 1
    }

    /// An empty array or `arguments` object of the shape, with a value for each of the shape's properties.
    #[inline(always)]
    pub fn with_shape(vm: &mut Vm, shape: ShapeId, values: &[Value]) -> Self {
        let (Root { kind, inline_capacity, .. }, count) = (vm.shapes[shape].root, vm.shapes[shape].count);
        assert!(kind.has_array_layout() && values.len() == usize::from(count));
        let object = Object::allocate(vm, shape, kind, Object::size(Kind::Array, inline_capacity.into()));
        object.initialize(vm, Kind::Array, inline_capacity, values);
        Self::of_layout(object)
    }

    #[inline(always)]
    pub(crate) fn of_layout(object: Object) -> Self {
        debug_assert!(object.kind().has_array_layout());
        // SAFETY: these kinds share the layout.
        Self(unsafe { crate::cell::Gc::from_address(object.0.address()) })
    }

    /// `[]`.
    #[inline]
    pub fn new(vm: &mut Vm) -> Self {
        let shape = vm.realm().instance_shape(vm, Kind::Array, Intrinsic::ArrayPrototype);
        Self::of_layout(Object::allocate(vm, shape, Kind::Array, Self::SIZE))
    }

    pub fn with_prototype(vm: &mut Vm, prototype: Object) -> Self {
        let shape = Object::root_shape(vm, Kind::Array, prototype.into(), 0);
        Self::with_shape(vm, shape, &[])
    }

    /// The values must be reachable from elsewhere too: the stack, a frame or a list.
    #[inline]
    pub fn from_values(vm: &mut Vm, values: &[Value]) -> Self {
        let array = Self::new(vm);
        array.set_values(vm, values);
        array
    }

    /// `[first, second]`.
    pub fn pair(vm: &mut Vm, first: Value, second: Value) -> Self {
        let array = Self::new(vm);
        array.set_values(vm, &[first, second]);
        array
    }

    /// Gives a new, empty array room for `capacity` elements, which is small enough to need no check.
    #[inline(always)]
    pub fn make_storage(self, vm: &mut Vm, capacity: usize) {
        self.replace_storage(vm, Self::rounded_capacity(capacity), &[]);
    }

    /// Gives a new, empty array its elements.
    #[inline(always)]
    pub fn set_values(self, vm: &mut Vm, values: &[Value]) {
        if !values.is_empty() {
            self.replace_storage(vm, Self::rounded_capacity(values.len()), values);
            self.0.length.set(values.len() as u32);
            gc::barrier_all(vm, self.0.header());
        }
    }

    /// A new array of the stored elements in `range`, holes included.
    #[inline]
    pub fn slice(self, vm: &mut Vm, range: std::ops::Range<usize>) -> Self {
        let copy = Self::from_values(vm, &self.stored()[range]);
        keep_alive(self.into());
        copy
    }

    #[inline(always)]
    pub fn length(self) -> u32 {
        self.0.length.get()
    }

    #[inline(always)]
    pub fn capacity(self) -> usize {
        self.0.capacity.get() as usize
    }

    /// The stored elements below the length. The borrow must end before the elements change.
    #[inline(always)]
    pub(crate) fn stored<'a>(self) -> &'a mut [Value] {
        let length = self.capacity().min(self.length() as usize);
        // SAFETY: `data` has `capacity` initialized slots.
        if length == 0 { &mut [] } else { unsafe { std::slice::from_raw_parts_mut(self.0.data.get(), length) } }
    }

    /// The stored elements, with holes. There are fewer than `length` if the rest are holes or the array is sparse.
    #[inline(always)]
    pub fn dense(self, _vm: &Vm) -> &[Value] {
        self.stored()
    }

    /// Lets `edit` move, overwrite and erase the stored elements of an array that `is_plain`. `new` lists what
    /// it stores that was not in this array before; `None` means that it may be anything.
    #[inline]
    pub fn edit<R>(self, vm: &mut Vm, new: Option<&[Value]>, edit: impl FnOnce(&mut [Value]) -> R) -> R {
        match new {
            Some(values) => values.iter().for_each(|&value| gc::barrier(vm, self.0.header(), value)),
            None => gc::barrier_all(vm, self.0.header()),
        }
        edit(self.rearranged())
    }

    /// The stored elements, for moving about.
    #[inline]
    pub(super) fn rearranged<'a>(self) -> &'a mut [Value] {
        self.become_(Object::REARRANGED);
        self.stored()
    }

    /// Whether elements may have moved up since this was last asked.
    pub(crate) fn take_rearranged(self) -> bool {
        let extra = &self.0.object.header.extra;
        extra.replace(extra.get() & !Object::REARRANGED) & Object::REARRANGED != 0
    }

    /// A dense element. `None` says nothing of sparse elements or prototypes.
    #[inline(always)]
    pub fn element(self, index: usize) -> Option<Value> {
        // SAFETY: the index is below the capacity.
        (index < self.capacity()).then(|| unsafe { self.0.data.get().add(index).read() })?.present()
    }

    /// Whether the elements are dense and unrestricted, and no prototype has any. Then a hole reads as `undefined`,
    /// and the methods here do what assignment and deletion would.
    #[inline(always)]
    pub fn is_plain(self, vm: &Vm) -> bool {
        self.0.object.header.flags.get() == 0 && vm.prototypes_lack_elements()
    }

    /// Whether exactly `length` elements are stored, and none is a hole.
    #[inline]
    pub fn is_packed(self, length: u64) -> bool {
        self.stored().len() as u64 == length && !self.stored().iter().fold(false, |any, value| any | value.is_hole())
    }

    /// Stores below the capacity, and extends the length over it.
    #[inline(always)]
    pub fn store(self, vm: &mut Vm, index: usize, value: Value) {
        assert!(index < self.capacity());
        // SAFETY: just checked.
        unsafe { self.0.data.get().add(index).write(value) };
        self.0.length.set(self.length().max(index as u32 + 1));
        gc::barrier(vm, self.0.header(), value);
    }

    #[inline]
    pub fn push(self, vm: &mut Vm, value: Value) -> Completion<()> {
        let index = self.length() as usize;
        self.reserve(vm, index + 1)?;
        self.store(vm, index, value);
        Ok(())
    }

    /// Appends at most `most` values, getting which must not allocate.
    #[inline]
    pub(crate) fn push_all(self, vm: &mut Vm, most: usize, values: impl Iterator<Item = Value>) -> Completion<()> {
        let start = self.length() as usize;
        self.reserve(vm, start + most)?;
        self.0.length.set((start + most) as u32);
        let count = self.stored()[start..].iter_mut().zip(values).map(|(slot, value)| *slot = value).count();
        self.0.length.set((start + count) as u32);
        gc::barrier_all(vm, self.0.header());
        Ok(())
    }

    /// Appends the stored elements of `source` in `range`, holes included.
    pub fn extend_from(self, vm: &mut Vm, source: Self, range: std::ops::Range<usize>) -> Completion<()> {
        let start = self.length() as usize;
        let end = start + range.len();
        self.reserve(vm, end)?;
        self.0.length.set(end as u32);
        let values = source.stored()[range].as_ptr();
        // SAFETY: both ranges are within their arrays' stored elements.
        unsafe { std::ptr::copy(values, self.stored()[start..].as_mut_ptr(), end - start) };
        if end - start < start / 4 {
            self.stored()[start..].iter().for_each(|&value| gc::barrier(vm, self.0.header(), value));
        } else {
            gc::barrier_all(vm, self.0.header());
        }
        Ok(())
    }

    /// Makes room for `needed` dense elements, with some to spare if it has to grow.
    #[inline]
    pub fn reserve(self, vm: &mut Vm, needed: usize) -> Completion<()> {
        if needed > self.capacity() {
            if needed > Self::MAX_CAPACITY {
                return Err(error::range_error(vm, "Invalid array length"));
            }
            gc::afford(vm, needed.max(self.capacity() + self.capacity() / 2) * size_of::<Value>())?;
            self.grow(vm, needed);
        }
        Ok(())
    }

    pub(crate) fn grow(self, vm: &mut Vm, needed: usize) {
        let old = self.capacity();
        let spare = if old < 256 { (old * 2).max(old + 4) + 1 } else { old + old / 2 };
        self.replace_storage(vm, Self::rounded_capacity(needed.max(spare.min(Self::MAX_CAPACITY))), self.stored());
    }

    #[inline(always)]
    fn replace_storage(self, vm: &mut Vm, capacity: usize, values: &[Value]) {
        let storage = gc::allocate(vm, Header::new(Kind::Storage, 0, 0), capacity * size_of::<Value>());
        // SAFETY: the cell has room for `capacity` words, which are zeroed.
        let words = unsafe { std::slice::from_raw_parts_mut(storage.tail::<Option<Value>>(), capacity) };
        if capacity <= 16 {
            // One loop for both parts is not turned into calls.
            words
                .iter_mut()
                .enumerate()
                .for_each(|(index, word)| *word = Some(*values.get(index).unwrap_or(&Value::HOLE)));
        } else {
            let (used, spare) = words.split_at_mut(values.len());
            used.iter_mut().zip(values).for_each(|(word, &value)| *word = Some(value));
            spare.fill(Some(Value::HOLE));
        }
        self.0.data.set(storage.tail());
        self.0.capacity.set(capacity as u32);
        gc::keep_if_old(vm, self.0.header(), storage);
    }

    /// Drops the dense elements from `length` on, or adds holes.
    #[inline]
    pub fn set_length(self, vm: &mut Vm, length: u32) {
        if let Some(dropped) = self.stored().get_mut(length as usize..) {
            dropped.fill(Value::HOLE);
        }
        self.0.length.set(length);
        if self.capacity() > 1024 && (length as usize) < self.capacity() / 8 {
            self.replace_storage(vm, Self::rounded_capacity(length as usize * 2), self.stored());
        }
    }

    /// Removes the first `count` stored elements, in constant time.
    pub fn drop_front(self, count: usize) {
        assert!(count <= self.stored().len());
        if count > 0 {
            // SAFETY: the new header takes the place of the last dropped element.
            unsafe {
                let distance = (*self.0.data.get().cast::<Header>().sub(1)).word.get() + count as u32;
                self.0.data.set(self.0.data.get().add(count));
                self.0.data.get().cast::<Header>().sub(1).write(Header::new(Kind::Storage, distance, 0));
            }
            self.0.capacity.set(self.0.capacity.get() - count as u32);
            self.0.length.set(self.length() - count as u32);
        }
    }

    /// Inserts `count` holes before the elements, all of which are stored, in amortized constant time for each.
    pub fn grow_front(self, vm: &mut Vm, count: usize) -> Completion<()> {
        let length = self.rearranged().len();
        if count > self.room_in_front() {
            let room = count + length / 2;
            self.reserve(vm, length + room)?;
            self.0.length.set((length + room) as u32);
            self.stored().copy_within(..length, room);
            self.drop_front(room);
        }
        if count > 0 {
            let distance = (self.room_in_front() - count) as u32;
            // SAFETY: the storage has at least `count` unused words between its real header and the data.
            unsafe {
                self.0.data.set(self.0.data.get().sub(count));
                std::slice::from_raw_parts_mut(self.0.data.get().cast::<Option<Value>>(), count)
                    .fill(Some(Value::HOLE));
                // At no distance the real header is there already, with the collector's state in it.
                if distance > 0 {
                    self.0.data.get().cast::<Header>().sub(1).write(Header::new(Kind::Storage, distance, 0));
                }
            }
            self.0.capacity.set(self.0.capacity.get() + count as u32);
            self.0.length.set((length + count) as u32);
        }
        Ok(())
    }

    /// How many words of the storage precede the data.
    fn room_in_front(self) -> usize {
        let data = self.0.data.get().cast::<Header>();
        // SAFETY: a header precedes the data, and says how far back the real one is.
        if data.is_null() { 0 } else { unsafe { (*data.sub(1)).word.get() as usize } }
    }

    /// Lets go of the dense elements and keeps the length.
    pub(crate) fn forget_elements(self) {
        self.0.data.set(std::ptr::null_mut());
        self.0.capacity.set(0);
    }

    pub(crate) fn cover(self, index: u32) {
        self.0.length.set(self.length().max(index + 1));
    }

    #[inline(always)]
    pub(crate) fn prefetch_elements(self) {
        let header = (self.0.data.get() as usize).wrapping_sub(size_of::<Header>());
        [header, header.wrapping_add(self.stored().len().min(8) * size_of::<Value>())]
            .into_iter()
            .for_each(smallblock_platform::memory::prefetch);
    }

    #[inline(always)]
    pub(crate) fn trace_storage(self, tracer: &mut Tracer) {
        let data = self.0.data.get().cast::<Header>();
        if !data.is_null() {
            // SAFETY: a header precedes the data, and says how far back the real one is.
            tracer.visit_leaf(unsafe {
                crate::cell::Gc::from_address(data.sub(1 + (*data.sub(1)).word.get() as usize) as usize)
            });
        }
    }
}
