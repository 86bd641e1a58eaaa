//! Buffers and views of every kind. Their memory may be shared with other threads, so it is given only as a pointer.

#![expect(unsafe_code)]

use smallblock_vm::typed_array::{self, View};
use smallblock_vm::{self as vm, Intrinsic, Kind};

use crate::function::Held;
use crate::local::value_type;
use crate::{ArrayBuffer, Error, HandleScope, Local, Object, Result};

macro_rules! element_types {
    ($($name:ident),*) => {
        /// What a [`TypedArray`] holds.
        ///
        /// ```
        /// use smallblock::{Context, ElementType, TypedArray};
        ///
        /// Context::new().scope(|scope| {
        ///     assert_eq!(scope.eval("new Int16Array(1)")?.cast::<TypedArray>()?.element_type(), ElementType::Int16);
        ///     Ok::<(), smallblock::Error>(())
        /// })?;
        /// # Ok::<(), smallblock::Error>(())
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum ElementType { $($name),* }

        impl ElementType {
            #[inline]
            fn of(element: typed_array::Element) -> Self {
                match element { $(typed_array::Element::$name => Self::$name),* }
            }

            #[inline]
            fn raw(self) -> typed_array::Element {
                match self { $(Self::$name => typed_array::Element::$name),* }
            }
        }
    };
}
element_types!(Int8, Uint8, Uint8Clamped, Int16, Uint16, Int32, Uint32, Float16, Float32, Float64, BigInt64, BigUint64);

impl ElementType {
    /// In bytes.
    pub fn size(self) -> usize {
        self.raw().size()
    }

    /// Such as `Int8Array`.
    pub fn class_name(self) -> &'static str {
        self.raw().class_name()
    }
}

value_type! {
    /// An [`ArrayBuffer`] or a [`SharedArrayBuffer`].
    ///
    /// ```
    /// use smallblock::{AnyBuffer, Context};
    ///
    /// Context::new().scope(|scope| {
    ///     assert!(scope.eval("new SharedArrayBuffer(8)")?.is::<AnyBuffer>());
    ///     Ok::<(), smallblock::Error>(())
    /// })?;
    /// # Ok::<(), smallblock::Error>(())
    /// ```
    AnyBuffer: Object, "a buffer", |value| value.cast::<typed_array::ArrayBuffer>().is_some()
}

impl Local<'_, AnyBuffer> {
    /// The bytes stay there until the buffer is collected, detached or resized.
    #[inline]
    pub fn memory(self) -> *mut [u8] {
        self.peek_as::<typed_array::ArrayBuffer>().memory()
    }
}

value_type! {
    /// ```
    /// smallblock::Context::new().scope(|scope| assert_eq!(smallblock::SharedArrayBuffer::new(scope, 8).unwrap().memory().len(), 8));
    /// ```
    SharedArrayBuffer: AnyBuffer, "a SharedArrayBuffer", |value| value.kind() == Some(Kind::SharedArrayBuffer)
}

impl SharedArrayBuffer {
    /// A buffer of zeros.
    pub fn new<'s>(scope: &mut HandleScope<'s>, length: usize) -> Result<Local<'s, Self>> {
        scope.attempt_value(|vm| {
            let shape = vm.realm().instance_shape(vm, Kind::SharedArrayBuffer, Intrinsic::SharedArrayBufferPrototype);
            typed_array::ArrayBuffer::new(vm, shape, length, None)
        })
    }
}

impl ArrayBuffer {
    /// A buffer over memory that the host owns. `owner` is dropped once no buffer uses the memory.
    ///
    /// # Safety
    /// Until then, the memory is initialized and writable, and is not written while [`bytes`](Local::bytes) lends it.
    pub unsafe fn from_memory<'s>(
        scope: &mut HandleScope<'s>,
        memory: std::ptr::NonNull<[u8]>,
        owner: impl Send + 'static,
    ) -> Result<Local<'s, Self>> {
        scope.report_external_allocation(memory.len().try_into().unwrap_or(u32::MAX));
        // SAFETY: the caller's promise.
        scope.attempt_value(|vm| unsafe { typed_array::ArrayBuffer::from_memory(vm, memory, Held(Some(owner))) })
    }
}

impl<'s> Local<'s, ArrayBuffer> {
    pub fn as_any_buffer(self) -> Local<'s, AnyBuffer> {
        self.retype()
    }

    /// Lets go of the bytes, and leaves the buffer and its views empty.
    pub fn detach(self, scope: &mut HandleScope) {
        self.inner::<typed_array::ArrayBuffer>(scope).detach(scope.vm);
    }

    pub fn is_detached(self) -> bool {
        self.peek_as::<typed_array::ArrayBuffer>().is_detached()
    }
}

value_type! {
    /// A [`TypedArray`] or a [`DataView`]. Cast it to an [`ArrayBufferView`](crate::ArrayBufferView) to borrow its bytes.
    ///
    /// ```
    /// use smallblock::{AnyView, Context};
    ///
    /// Context::new().scope(|scope| {
    ///     assert!(scope.eval("new DataView(new ArrayBuffer(8))")?.is::<AnyView>());
    ///     Ok::<(), smallblock::Error>(())
    /// })?;
    /// # Ok::<(), smallblock::Error>(())
    /// ```
    AnyView: Object, "a view of a buffer", |value| value.cast::<View>().is_some()
}

impl Local<'_, AnyView> {
    pub fn buffer<'s>(self, scope: &mut HandleScope<'s>) -> Local<'s, AnyBuffer> {
        let buffer = self.inner::<View>(scope).buffer();
        scope.hold(buffer)
    }

    /// Zero if the buffer is detached, or has become too short.
    #[inline]
    pub fn byte_offset(self) -> usize {
        self.peek_as::<View>().byte_range().start
    }

    /// The view's part of its buffer's memory.
    #[inline]
    pub fn memory(self) -> *mut [u8] {
        let view = self.peek_as::<View>();
        let range = view.byte_range();
        std::ptr::slice_from_raw_parts_mut(view.buffer().memory().cast::<u8>().wrapping_add(range.start), range.len())
    }
}

fn new_view<'s, T>(
    scope: &mut HandleScope<'s>,
    (kind, prototype): (Kind, Intrinsic),
    buffer: Local<AnyBuffer>,
    byte_offset: usize,
    length: usize,
) -> Result<Local<'s, T>> {
    let (buffer, size) = (buffer.inner::<typed_array::ArrayBuffer>(scope), typed_array::Element::of(kind).size());
    if !byte_offset.is_multiple_of(size) {
        return Err(Error::range_error(format_args!("start offset of {kind:?} should be a multiple of {size}")));
    }
    if length.saturating_mul(size).saturating_add(byte_offset) > buffer.byte_length() {
        return Err(Error::range_error(format_args!("Invalid {kind:?} length {length}")));
    }
    let prototype: vm::Object = scope.vm.intrinsic(prototype);
    let view = View::new(scope.vm, kind, prototype, buffer, byte_offset, Some(length));
    Ok(scope.hold(view))
}

value_type! {
    /// ```
    /// use smallblock::{ArrayBuffer, Context, ElementType, TypedArray};
    ///
    /// Context::new().scope(|scope| {
    ///     let buffer = ArrayBuffer::new(scope, 16)?.as_any_buffer();
    ///     let array = TypedArray::new(scope, ElementType::Int32, buffer, 4, 3)?;
    ///     assert_eq!((array.length(), array.memory().len()), (3, 12));
    ///     assert!(TypedArray::new(scope, ElementType::Int32, buffer, 4, 4).is_err());
    ///     Ok::<(), smallblock::Error>(())
    /// })?;
    /// # Ok::<(), smallblock::Error>(())
    /// ```
    TypedArray: AnyView, "a typed array", |value| value.kind().is_some_and(Kind::is_typed_array)
}

impl TypedArray {
    /// A view of `length` elements. It is a `RangeError` if they are misaligned or do not fit.
    pub fn new<'s>(
        scope: &mut HandleScope<'s>,
        element: ElementType,
        buffer: Local<AnyBuffer>,
        byte_offset: usize,
        length: usize,
    ) -> Result<Local<'s, Self>> {
        new_view(scope, (element.raw().kind(), element.raw().prototype()), buffer, byte_offset, length)
    }
}

impl Local<'_, TypedArray> {
    #[inline]
    pub fn element_type(self) -> ElementType {
        ElementType::of(self.peek_as::<View>().element())
    }

    /// In elements.
    #[inline]
    pub fn length(self) -> usize {
        self.peek_as::<View>().length()
    }
}

value_type! {
    /// ```
    /// use smallblock::{ArrayBuffer, Context, DataView};
    ///
    /// Context::new().scope(|scope| {
    ///     let buffer = ArrayBuffer::new(scope, 16)?.as_any_buffer();
    ///     assert_eq!(DataView::new(scope, buffer, 3, 5)?.byte_offset(), 3);
    ///     Ok::<(), smallblock::Error>(())
    /// })?;
    /// # Ok::<(), smallblock::Error>(())
    /// ```
    DataView: AnyView, "a DataView", |value| value.kind() == Some(Kind::DataView)
}

impl DataView {
    /// It is a `RangeError` if the bytes do not fit.
    pub fn new<'s>(
        scope: &mut HandleScope<'s>,
        buffer: Local<AnyBuffer>,
        byte_offset: usize,
        length: usize,
    ) -> Result<Local<'s, Self>> {
        new_view(scope, (Kind::DataView, Intrinsic::DataViewPrototype), buffer, byte_offset, length)
    }
}
