//! `ArrayBuffer` and `SharedArrayBuffer`.
//!
//! The bytes of a buffer that cannot be resized never move, and those of a resizable one are zero past its length.

#![expect(unsafe_code)]

use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::Arc;

use super::SharedMemory;
use crate::cell::{Field, Kind};
use crate::object::ObjectCell;
use crate::record::{Owned, Payload};
use crate::shape::ShapeId;
use crate::{Completion, Intrinsic, Throw, Value, Vm, error, extends_object, gc, handle};

#[repr(C)]
pub struct ArrayBufferCell {
    object: ObjectCell,
    /// A storage cell, or an `Owned` with shared or adopted memory; `null` while empty, and `undefined` once detached.
    owner: Field<Value>,
    data: Cell<*mut u8>,
    /// A growable shared buffer asks its memory instead.
    length: Cell<usize>,
    capacity: Cell<usize>,
    /// `FIXED` unless the buffer is resizable.
    max_length: usize,
}

const FIXED: usize = usize::MAX;
/// No buffer is larger, or may grow larger.
const LARGEST: usize = 1 << 35;

handle!(pub ArrayBuffer(ArrayBufferCell) if |kind| matches!(kind, Kind::ArrayBuffer | Kind::SharedArrayBuffer));
extends_object!(ArrayBuffer);

/// Bytes that the host gave, which are reached only through a buffer's `data`.
struct Adopted(Vec<u8>);

impl Payload for Adopted {
    fn size(&self) -> usize {
        self.0.capacity()
    }
}

fn allocation_failed(vm: &mut Vm) -> Throw {
    error::range_error(vm, "Array buffer allocation failed")
}

impl ArrayBuffer {
    fn empty(vm: &mut Vm, shape: ShapeId, max_length: Option<usize>) -> Self {
        let object = super::allocate(vm, shape, |object| ArrayBufferCell {
            object,
            owner: Field::new(Value::NULL),
            data: Cell::new(NonNull::<u64>::dangling().as_ptr().cast()),
            length: Cell::new(0),
            capacity: Cell::new(0),
            max_length: max_length.unwrap_or(FIXED),
        });
        object.cast().expect("callers give the shape of a buffer")
    }

    /// A zeroed buffer of the shape's kind. With `max_length`, which is at least `length`, it is resizable.
    pub fn new(vm: &mut Vm, shape: ShapeId, length: usize, max_length: Option<usize>) -> Completion<Self> {
        if max_length.unwrap_or(0).max(length) > LARGEST {
            return Err(allocation_failed(vm));
        }
        let buffer = Self::empty(vm, shape, max_length);
        if buffer.is_shared() {
            gc::afford(vm, max_length.unwrap_or(length))?;
            let memory = SharedMemory::new(length, max_length).ok_or_else(|| allocation_failed(vm))?;
            buffer.share(vm, Arc::new(memory));
        } else {
            buffer.reserve(vm, length)?;
            buffer.0.length.set(length);
        }
        Ok(buffer)
    }

    /// `new ArrayBuffer(length)`.
    pub fn plain(vm: &mut Vm, length: usize) -> Completion<Self> {
        let shape = vm.realm().instance_shape(vm, Kind::ArrayBuffer, Intrinsic::ArrayBufferPrototype);
        Self::new(vm, shape, length, None)
    }

    /// An `ArrayBuffer` that takes over the bytes. They are copied only if their address does not suit every element type.
    pub fn from_vec(vm: &mut Vm, mut bytes: Vec<u8>) -> Completion<Self> {
        if bytes.len() > LARGEST || !bytes.as_ptr().cast::<u64>().is_aligned() {
            return Self::plain(vm, bytes.len()).inspect(|buffer| buffer.bytes_mut(vm).copy_from_slice(&bytes));
        }
        gc::afford(vm, bytes.capacity())?;
        let memory = NonNull::from(bytes.as_mut_slice());
        // SAFETY: the vector's bytes do not move with it, and nothing else reaches them.
        unsafe { Self::from_memory(vm, memory, Adopted(bytes)) }
    }

    /// An `ArrayBuffer` over memory at any address.
    ///
    /// # Safety
    /// The memory is initialized and writable until `owner` is dropped.
    pub unsafe fn from_memory(vm: &mut Vm, memory: NonNull<[u8]>, owner: impl Payload) -> Completion<Self> {
        if memory.len() > LARGEST {
            return Err(allocation_failed(vm));
        }
        let (buffer, owner) = (Self::plain(vm, 0)?, Owned::new(vm, owner));
        buffer.0.write(vm, &buffer.0.owner, owner.into());
        buffer.0.data.set(memory.as_ptr().cast());
        buffer.0.length.set(memory.len());
        buffer.0.capacity.set(memory.len());
        Ok(buffer)
    }

    /// A `SharedArrayBuffer` over memory that may belong to other isolates too.
    pub fn from_shared(vm: &mut Vm, memory: Arc<SharedMemory>) -> Self {
        let shape = vm.realm().instance_shape(vm, Kind::SharedArrayBuffer, Intrinsic::SharedArrayBufferPrototype);
        let buffer = Self::empty(vm, shape, memory.max_length());
        buffer.share(vm, memory);
        buffer
    }

    fn share(self, vm: &mut Vm, memory: Arc<SharedMemory>) {
        let (data, length, owner) = (memory.data(), memory.length(), Owned::new(vm, memory));
        self.0.write(vm, &self.0.owner, owner.into());
        self.0.data.set(data);
        self.0.length.set(length);
    }

    pub fn shared_memory(self) -> Option<Arc<SharedMemory>> {
        self.0.owner.get().cast::<Owned>()?.get().cloned()
    }

    /// Moves the bytes to storage of `capacity`, if they have less.
    fn reserve(self, vm: &mut Vm, capacity: usize) -> Completion<()> {
        if capacity > self.0.capacity.get() {
            let storage = gc::try_allocate_storage(vm, capacity).ok_or_else(|| allocation_failed(vm))?;
            // SAFETY: the new storage is larger than the old, which this buffer still keeps alive.
            unsafe { storage.tail::<u8>().copy_from_nonoverlapping(self.data(), self.0.length.get()) };
            self.0.write(vm, &self.0.owner, storage.into());
            self.0.data.set(storage.tail());
            self.0.capacity.set(capacity);
        }
        Ok(())
    }

    /// Changes the length of a resizable buffer that is neither shared nor detached, within its maximum.
    pub fn resize(self, vm: &mut Vm, length: usize) -> Completion<()> {
        assert!(!self.is_shared() && !self.is_detached() && Some(length) <= self.max_byte_length());
        if length > self.0.capacity.get() {
            self.reserve(vm, (self.0.capacity.get() * 2).clamp(length, self.0.max_length))?;
        }
        self.bytes_mut(vm).get_mut(length..).unwrap_or_default().fill(0);
        self.0.length.set(length);
        Ok(())
    }

    /// A new `ArrayBuffer` that takes this one's contents, cut or padded to `length`, and leaves it detached.
    pub fn transfer(self, vm: &mut Vm, length: usize, max_length: Option<usize>) -> Completion<Self> {
        assert!(!self.is_shared());
        let keeps_storage = length == self.byte_length();
        let shape = vm.realm().instance_shape(vm, Kind::ArrayBuffer, Intrinsic::ArrayBufferPrototype);
        let heir = Self::new(vm, shape, if keeps_storage { 0 } else { length }, max_length)?;
        if keeps_storage {
            heir.0.write(vm, &heir.0.owner, self.0.owner.get());
            heir.0.data.set(self.data());
            heir.0.length.set(length);
            heir.0.capacity.set(length);
        } else {
            heir.copy_from(vm, 0, self, 0..length.min(self.byte_length()));
        }
        self.detach(vm);
        Ok(heir)
    }

    /// Does nothing to a shared buffer.
    pub fn detach(self, vm: &mut Vm) {
        if !self.is_shared() {
            vm.no_detached_buffers.kill(vm);
            self.0.owner.set_unbarriered(Value::UNDEFINED);
            self.0.length.set(0);
            self.0.capacity.set(0);
        }
    }

    #[inline(always)]
    pub fn is_detached(self) -> bool {
        self.0.owner.get().is_undefined()
    }

    #[inline(always)]
    pub fn is_shared(self) -> bool {
        self.kind() == Kind::SharedArrayBuffer
    }

    /// `None` unless the buffer is resizable.
    #[inline(always)]
    pub fn max_byte_length(self) -> Option<usize> {
        Some(self.0.max_length).filter(|&max| max != FIXED)
    }

    #[inline]
    pub fn byte_length(self) -> usize {
        if self.is_shared() && self.0.max_length != FIXED {
            return self.shared_memory().map_or(0, |memory| memory.length());
        }
        self.0.length.get()
    }

    #[inline(always)]
    pub(super) fn data(self) -> *mut u8 {
        self.0.data.get()
    }

    #[inline]
    pub fn memory(self) -> *mut [u8] {
        std::ptr::slice_from_raw_parts_mut(self.data(), self.byte_length())
    }

    /// Borrowing the VM keeps the bytes from being resized, detached or collected.
    /// Those of a shared buffer may change at any moment, so nothing may rely on reading the same value twice.
    #[inline]
    pub fn bytes(self, _vm: &Vm) -> &[u8] {
        // SAFETY: `data` has that many initialized bytes.
        unsafe { std::slice::from_raw_parts(self.data(), self.byte_length()) }
    }

    #[inline]
    pub fn bytes_mut(self, _vm: &mut Vm) -> &mut [u8] {
        // SAFETY: as for `bytes`, and the borrow excludes every other slice.
        unsafe { std::slice::from_raw_parts_mut(self.data(), self.byte_length()) }
    }

    /// Copies a range of `source`, which may overlap its destination.
    #[inline]
    pub fn copy_from(self, vm: &mut Vm, start: usize, source: Self, range: std::ops::Range<usize>) {
        let from = source.bytes(vm)[range.clone()].as_ptr();
        assert!(start + range.len() <= self.byte_length());
        // SAFETY: both ranges were just checked.
        unsafe { self.data().add(start).copy_from(from, range.len()) };
    }
}
