//! Lists of values for Rust code. One in a `Vec` would be invisible to the collector.

use super::Array;
use crate::cell::keep_alive;
use crate::key::PropertyKey;
use crate::{Completion, Value, Vm};

/// A growable list of values that the collector can see. It must itself stay in a local variable.
pub struct List(pub(super) Array);

impl List {
    #[inline]
    pub fn new(vm: &mut Vm) -> Self {
        Self(Array::new(vm))
    }

    /// A copy of an array's stored elements.
    pub fn copy_of(vm: &mut Vm, array: Array) -> Self {
        Self(array.slice(vm, 0..array.stored().len()))
    }

    pub fn duplicate(&self, vm: &mut Vm) -> Self {
        Self::copy_of(vm, self.0)
    }

    #[inline]
    pub fn push(&mut self, vm: &mut Vm, value: impl Into<Value>) -> Completion<()> {
        self.0.push(vm, value.into())
    }

    #[inline]
    pub fn reserve(&mut self, vm: &mut Vm, total: usize) -> Completion<()> {
        self.0.reserve(vm, total)
    }

    #[inline]
    pub fn push_key(&mut self, vm: &mut Vm, key: PropertyKey) -> Completion<()> {
        self.push(vm, key.raw())
    }

    /// The entries of a list that `push_key` filled.
    #[inline]
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = PropertyKey> + ExactSizeIterator + Clone {
        self.iter().map(|&raw| PropertyKey::from_raw(raw))
    }

    #[inline]
    pub fn set(&mut self, vm: &mut Vm, index: usize, value: Value) {
        assert!(index < self.len());
        self.0.store(vm, index, value);
    }

    /// For rearranging. Any value taken out must be put back before the next allocation.
    #[inline]
    pub fn permute(&mut self) -> &mut [Value] {
        self.0.rearranged()
    }

    #[inline]
    pub fn truncate(&mut self, vm: &mut Vm, length: usize) {
        self.0.set_length(vm, length.min(self.len()) as u32);
    }

    pub(crate) fn as_array(&self) -> Array {
        self.0
    }

    /// The list is an array of the realm that made it, so this is free.
    #[inline]
    pub fn into_array(self) -> Array {
        self.0
    }
}

impl std::ops::Deref for List {
    type Target = [Value];

    #[inline(always)]
    fn deref(&self) -> &[Value] {
        self.0.stored()
    }
}

impl Drop for List {
    #[inline(always)]
    fn drop(&mut self) {
        keep_alive(self.0.into());
    }
}
