//! Array buffers and their views.
//!
//! CONTRACT. Machine code reads an element at `data + index * size` whenever `index < fixed_length` and `Vm::no_detached_buffers`
//! is alive; all else takes `load` and `store`. A view of a resizable buffer, or one over 2^31 - 1 elements, has a
//! `fixed_length` of zero. Detaching any buffer kills `Vm::no_detached_buffers`. Buffers and views have five words after the
//! object's prefix, of which the collector traces only the first; bytes live in a `gc::try_allocate_storage` cell, or, if
//! they are shared, in a [`SharedMemory`].

mod buffer;
mod element;
mod exotic;
mod shared;

use std::mem::offset_of;

pub use buffer::ArrayBuffer;
pub use element::Element;
pub(crate) use exotic::TypedArrayMethods;
pub use shared::{SharedMemory, Waiter};

use crate::cell::{Header, Kind};
use crate::object::{Object, ObjectCell};
use crate::shape::ShapeId;
use crate::{Completion, Intrinsic, Value, Vm, extends_object, handle};

#[repr(C)]
pub struct ViewCell {
    object: ObjectCell,
    buffer: ArrayBuffer,
    data: *mut u8,
    fixed_length: usize,
    byte_offset: usize,
    /// In elements, or `TRACKING`.
    declared_length: usize,
}

/// The length of a view that ends wherever its buffer does.
const TRACKING: usize = usize::MAX;

handle! {
    /// A typed array or a `DataView`, whose elements are bytes.
    pub View(ViewCell) if |kind| kind == Kind::DataView || kind.is_typed_array()
}
extends_object!(View);

#[repr(C)]
pub struct TypedArrayCell(ViewCell);

handle!(pub TypedArray(TypedArrayCell) if |kind| kind.is_typed_array());

impl std::ops::Deref for TypedArray {
    type Target = View;

    #[inline(always)]
    #[expect(unsafe_code)]
    fn deref(&self) -> &View {
        // SAFETY: both are transparent pointers to the same layout.
        unsafe { &*std::ptr::from_ref(self).cast() }
    }
}

/// Allocates a buffer or a view. `cell` must not allocate.
#[expect(unsafe_code)]
fn allocate<T>(vm: &mut Vm, shape: ShapeId, cell: impl FnOnce(ObjectCell) -> T) -> Object {
    let (kind, size) = (vm.shapes[shape].root.kind, vm.shapes[shape].object_size());
    assert!(vm.shapes[shape].count == 0 && Object::size(kind, 0) == size_of::<T>());
    let object = Object::allocate(vm, shape, kind, size);
    let prefix = ObjectCell { header: Header::new(kind, shape.0, 0), slots: crate::cell::Field::new(None) };
    // SAFETY: the object is new, and at least as large as a `T`.
    unsafe { (object.0.address() as *mut T).write(cell(prefix)) };
    object
}

impl View {
    /// The range must be aligned, and lie within the buffer.
    /// Without a length, the view reaches to the buffer's end, wherever that comes to be.
    pub fn new(
        vm: &mut Vm,
        kind: Kind,
        prototype: Object,
        buffer: ArrayBuffer,
        byte_offset: usize,
        length: Option<usize>,
    ) -> Self {
        let usual = if kind == Kind::DataView { Intrinsic::DataViewPrototype } else { Element::of(kind).prototype() };
        let shape = if vm.realm().existing(usual) == Some(prototype) {
            vm.realm().instance_shape(vm, kind, usual)
        } else {
            Object::root_shape(vm, kind, prototype.into(), 0)
        };
        let size = Element::of(kind).size();
        let available = buffer.byte_length().checked_sub(byte_offset).map(|bytes| bytes / size);
        let present =
            length.or(available).filter(|&length| Some(length) <= available && byte_offset.is_multiple_of(size));
        let present = present.expect("callers check a view's range");
        let is_fixed = buffer.max_byte_length().is_none();
        let object = allocate(vm, shape, |object| ViewCell {
            object,
            buffer,
            data: buffer.data().wrapping_add(byte_offset),
            fixed_length: if is_fixed && present <= i32::MAX as usize { present } else { 0 },
            byte_offset,
            declared_length: if is_fixed { present } else { length.unwrap_or(TRACKING) },
        });
        object.cast().expect("callers give the kind of a view")
    }

    #[inline(always)]
    pub fn buffer(self) -> ArrayBuffer {
        self.0.buffer
    }

    #[inline(always)]
    pub fn byte_offset(self) -> usize {
        self.0.byte_offset
    }

    #[inline(always)]
    pub fn element(self) -> Element {
        Element::of(self.kind())
    }

    #[inline]
    pub fn is_length_tracking(self) -> bool {
        self.0.declared_length == TRACKING
    }

    /// The current length, unless the view is detached or out of bounds.
    #[inline(always)]
    pub fn checked_length(self) -> Option<usize> {
        if self.buffer().is_detached() {
            return None;
        }
        if self.0.fixed_length > 0 {
            return Some(self.0.fixed_length);
        }
        let available = self.buffer().byte_length().checked_sub(self.byte_offset())? / self.element().size();
        if self.is_length_tracking() {
            Some(available)
        } else {
            Some(self.0.declared_length).filter(|&it| it <= available)
        }
    }

    /// The current length: zero when detached or out of bounds.
    #[inline(always)]
    pub fn length(self) -> usize {
        self.checked_length().unwrap_or(0)
    }

    /// Where the view's bytes now are in its buffer.
    #[inline]
    pub fn byte_range(self) -> std::ops::Range<usize> {
        self.checked_length()
            .map_or(0..0, |length| self.byte_offset()..self.byte_offset() + length * self.element().size())
    }

    #[inline]
    pub fn bytes(self, vm: &Vm) -> &[u8] {
        let range = self.byte_range();
        &self.buffer().bytes(vm)[range]
    }

    #[inline]
    pub fn bytes_mut(self, vm: &mut Vm) -> &mut [u8] {
        let range = self.byte_range();
        &mut self.buffer().bytes_mut(vm)[range]
    }
}

impl TypedArray {
    pub const DATA: usize = offset_of!(ViewCell, data);
    pub const FIXED_LENGTH: usize = offset_of!(ViewCell, fixed_length);

    /// A zeroed array with a buffer of its own.
    pub fn new(vm: &mut Vm, element: Element, prototype: Object, length: usize) -> Completion<Self> {
        let buffer = ArrayBuffer::plain(vm, length.saturating_mul(element.size()))?;
        Ok(View::new(vm, element.kind(), prototype, buffer, 0, None).cast().expect("made with a typed array's kind"))
    }

    #[inline]
    pub fn fixed_length(self) -> usize {
        self.0.0.fixed_length
    }

    /// The address of an element that exists. It is aligned to the element's size, unless the memory is the host's.
    #[inline(always)]
    fn address(self, index: usize) -> Option<*mut u8> {
        (index < self.length())
            .then(|| self.buffer().data().wrapping_add(self.byte_offset() + index * self.element().size()))
    }

    /// An element as `Element::encode` gives it, with zeros above.
    #[inline(always)]
    #[expect(unsafe_code)]
    pub fn read(self, index: usize) -> Option<u64> {
        let address = self.address(index)?;
        // SAFETY: the element exists.
        Some(unsafe {
            match self.element().size() {
                1 => address.read().into(),
                2 => address.cast::<u16>().read_unaligned().into(),
                4 => address.cast::<u32>().read_unaligned().into(),
                _ => address.cast::<u64>().read_unaligned(),
            }
        })
    }

    /// Stores what `Element::encode` gave, if the index is in bounds. Borrowing the VM rules out any slice of the bytes.
    #[inline(always)]
    #[expect(unsafe_code)]
    pub fn write(self, _vm: &mut Vm, index: usize, bits: u64) {
        let Some(address) = self.address(index) else { return };
        // SAFETY: the element exists.
        unsafe {
            match self.element().size() {
                1 => address.write(bits as u8),
                2 => address.cast::<u16>().write_unaligned(bits as u16),
                4 => address.cast::<u32>().write_unaligned(bits as u32),
                _ => address.cast::<u64>().write_unaligned(bits),
            }
        }
    }

    /// Replaces an element's bits atomically, unless `change` gives `None`. Returns the old bits.
    #[expect(unsafe_code)]
    pub fn update(self, vm: &mut Vm, index: usize, change: impl Fn(u64) -> Option<u64>) -> Option<u64> {
        use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering::SeqCst};
        let address = self.address(index)?;
        if !address.addr().is_multiple_of(self.element().size()) {
            // Only memory that is not shared can be misaligned.
            return self.read(index).inspect(|&old| change(old).into_iter().for_each(|new| self.write(vm, index, new)));
        }
        macro_rules! update {
            ($atomic:ty, $integer:ty) => {{
                // SAFETY: the element exists and is aligned.
                let cell = unsafe { <$atomic>::from_ptr(address.cast()) };
                let (Ok(old) | Err(old)) =
                    cell.fetch_update(SeqCst, SeqCst, |old| Some(change(old.into())? as $integer));
                u64::from(old)
            }};
        }
        Some(match self.element().size() {
            1 => update!(AtomicU8, u8),
            2 => update!(AtomicU16, u16),
            4 => update!(AtomicU32, u32),
            _ => update!(AtomicU64, u64),
        })
    }

    #[inline]
    pub fn load(self, vm: &mut Vm, index: usize) -> Option<Value> {
        self.read(index).map(|bits| self.element().decode(vm, bits))
    }

    /// Converts the value, then stores it if the index is in bounds.
    #[inline]
    pub fn store(self, vm: &mut Vm, index: usize, value: Value) -> Completion<()> {
        let bits = self.element().encode(vm, value)?;
        self.write(vm, index, bits);
        Ok(())
    }

    /// Stores up to `limit` of the numbers that `source` begins with, from `start` on. Returns how many it stored.
    pub fn store_numbers(self, vm: &mut Vm, start: usize, source: crate::Array, limit: usize) -> usize {
        #[inline(always)]
        fn fill<const SIZE: usize>(element: Element, bytes: &mut [u8], values: &[Value]) -> usize {
            let keeps_ints = !element.is_float() && element != Element::Uint8Clamped;
            let places = bytes.as_chunks_mut::<SIZE>().0.iter_mut().zip(values);
            places
                .map_while(|(place, value)| {
                    let bits = match value.as_int() {
                        Some(int) if keeps_ints => int as u64,
                        _ => element.encode_number(value.as_number()?),
                    };
                    place.copy_from_slice(&bits.to_le_bytes()[..SIZE]);
                    Some(())
                })
                .count()
        }
        let (element, values) = (self.element(), &source.stored()[..limit.min(source.stored().len())]);
        let bytes = self.bytes_mut(vm).get_mut(start * element.size()..).unwrap_or_default();
        match element.size() {
            1 => fill::<1>(element, bytes, values),
            2 => fill::<2>(element, bytes, values),
            4 => fill::<4>(element, bytes, values),
            _ if element.is_bigint() => 0,
            _ => fill::<8>(Element::Float64, bytes, values),
        }
    }
}
