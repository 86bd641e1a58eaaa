//! Array buffers and their views.
//!
//! CONTRACT. Machine code reads an element at `data + index * size` whenever `index < fixed_length` and `Vm::no_detached_buffers`
//! is alive; all else takes `load` and `store`. A view of a resizable buffer, or one over 2^31 - 1 elements, has a
//! `fixed_length` of zero. Detaching any buffer kills `Vm::no_detached_buffers`. Buffers and views have five words after the
//! object's prefix, of which the collector traces only the first; bytes live in a `gc::try_allocate_storage` cell.

use std::cell::Cell;
use std::mem::offset_of;

use crate::cell::Field;
use crate::object::{Exotic, ObjectCell};
use crate::{Completion, Value, Vm, extends_object, handle};

#[repr(C)]
pub struct TypedArrayCell {
    object: ObjectCell,
    buffer: Field<Value>,
    data: Cell<*mut u8>,
    fixed_length: Cell<usize>,
    byte_offset: usize,
    declared_length: usize,
}

handle!(pub TypedArray(TypedArrayCell) if |kind| kind.is_typed_array());
extends_object!(TypedArray);

impl TypedArray {
    pub const DATA: usize = offset_of!(TypedArrayCell, data);
    pub const FIXED_LENGTH: usize = offset_of!(TypedArrayCell, fixed_length);

    #[inline]
    pub fn fixed_length(self) -> usize {
        self.0.fixed_length.get()
    }
    /// The current length: zero when detached or out of bounds.
    pub fn length(self) -> usize {
        todo!()
    }
    pub fn load(self, _vm: &mut Vm, _index: usize) -> Option<Value> {
        todo!()
    }
    /// Converts the value, then stores it if the index is in bounds.
    pub fn store(self, _vm: &mut Vm, _index: usize, _value: Value) -> Completion<()> {
        todo!()
    }
}

/// `intercepts` must be false for names that are not canonical numeric strings, so that they are cached.
pub(crate) struct TypedArrayMethods;

impl Exotic for TypedArrayMethods {}
