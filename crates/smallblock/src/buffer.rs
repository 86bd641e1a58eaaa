//! Buffers and their views. Memory that other threads may write is none of these types, since it cannot be a slice.

use smallblock_vm::typed_array::{self, View};
use smallblock_vm::{self as vm, Intrinsic, Kind};

use crate::local::value_type;
use crate::{HandleScope, Local, Object, Result};

value_type! {
    /// Bytes that scripts and the host read and write in place.
    ///
    /// ```
    /// use smallblock::{ArrayBuffer, Context};
    ///
    /// Context::new().scope(|scope| {
    ///     let buffer = ArrayBuffer::new(scope, 2)?;
    ///     scope.global().set(scope, "buffer", buffer)?;
    ///     buffer.bytes_mut(scope)[0] = 20;
    ///     scope.eval("const view = new Uint8Array(buffer); view[1] = view[0] + 1")?;
    ///     assert_eq!(buffer.bytes(scope), [20, 21]);
    ///     Ok::<(), smallblock::Error>(())
    /// })?;
    /// # Ok::<(), smallblock::Error>(())
    /// ```
    ArrayBuffer: Object, "an ArrayBuffer", |value| value.kind() == Some(Kind::ArrayBuffer)
}

impl ArrayBuffer {
    /// A buffer of zeros.
    pub fn new<'s>(scope: &mut HandleScope<'s>, length: usize) -> Result<Local<'s, Self>> {
        scope.attempt_value(|vm| typed_array::ArrayBuffer::plain(vm, length))
    }

    /// Takes over a `Vec<u8>` or a `Box<[u8]>`, whose capacity then counts toward the heap's limit. The bytes stay where they
    /// are if their address is a multiple of eight, as the system's allocator makes it.
    pub fn from_bytes<'s>(scope: &mut HandleScope<'s>, bytes: impl Into<Vec<u8>>) -> Result<Local<'s, Self>> {
        let bytes = bytes.into();
        scope.attempt_value(|vm| typed_array::ArrayBuffer::from_vec(vm, bytes))
    }
}

impl Local<'_, ArrayBuffer> {
    /// Empty once the buffer is detached. No script can run while the bytes are borrowed.
    pub fn bytes<'a>(self, scope: &'a HandleScope) -> &'a [u8] {
        self.inner::<typed_array::ArrayBuffer>(scope).bytes(scope.vm)
    }

    pub fn bytes_mut<'a>(self, scope: &'a mut HandleScope) -> &'a mut [u8] {
        self.inner::<typed_array::ArrayBuffer>(scope).bytes_mut(scope.vm)
    }
}

fn is_unshared_view(value: vm::Value) -> bool {
    value.cast::<View>().is_some_and(|view| !view.buffer().is_shared())
}

value_type! {
    /// A typed array of any element type, or a `DataView`, unless its buffer is shared.
    ///
    /// ```
    /// use smallblock::{ArrayBufferView, Context};
    ///
    /// Context::new().scope(|scope| {
    ///     let view = scope.eval("new Int16Array([0, -1, 0]).subarray(1, 2)")?.cast::<ArrayBufferView>()?;
    ///     assert_eq!((view.byte_offset(), view.bytes(scope)), (2, &[255, 255][..]));
    ///     Ok::<(), smallblock::Error>(())
    /// })?;
    /// # Ok::<(), smallblock::Error>(())
    /// ```
    ArrayBufferView: Object, "a view of an ArrayBuffer", |value| is_unshared_view(value)
}

impl Local<'_, ArrayBufferView> {
    pub fn buffer<'s>(self, scope: &mut HandleScope<'s>) -> Local<'s, ArrayBuffer> {
        let buffer = self.inner::<View>(scope).buffer();
        scope.hold(buffer)
    }

    pub fn byte_offset(self) -> usize {
        self.peek().cast().map_or(0, View::byte_offset)
    }

    /// Empty if the buffer is detached, or has become too short. No script can run while the bytes are borrowed.
    pub fn bytes<'a>(self, scope: &'a HandleScope) -> &'a [u8] {
        self.inner::<View>(scope).bytes(scope.vm)
    }

    pub fn bytes_mut<'a>(self, scope: &'a mut HandleScope) -> &'a mut [u8] {
        self.inner::<View>(scope).bytes_mut(scope.vm)
    }
}

value_type! {
    /// A `Uint8Array` whose buffer is not shared.
    ///
    /// ```
    /// use smallblock::{Context, Uint8Array};
    ///
    /// Context::new().scope(|scope| {
    ///     let bytes = Uint8Array::from_bytes(scope, vec![1, 2, 3])?;
    ///     scope.global().set(scope, "bytes", bytes)?;
    ///     scope.eval("bytes.reverse()")?;
    ///     assert_eq!(bytes.bytes(scope), [3, 2, 1]);
    ///     Ok::<(), smallblock::Error>(())
    /// })?;
    /// # Ok::<(), smallblock::Error>(())
    /// ```
    Uint8Array: ArrayBufferView, "a Uint8Array of an ArrayBuffer",
    |value| value.kind() == Some(Kind::Uint8Array) && is_unshared_view(value)
}

impl Uint8Array {
    /// A view of the whole buffer.
    pub fn new<'s>(scope: &mut HandleScope<'s>, buffer: Local<ArrayBuffer>) -> Local<'s, Self> {
        let (buffer, prototype) = (buffer.inner(scope), scope.vm.intrinsic(Intrinsic::Uint8ArrayPrototype));
        let view = View::new(scope.vm, Kind::Uint8Array, prototype, buffer, 0, None);
        scope.hold(view)
    }

    /// See [`ArrayBuffer::from_bytes`].
    pub fn from_bytes<'s>(scope: &mut HandleScope<'s>, bytes: impl Into<Vec<u8>>) -> Result<Local<'s, Self>> {
        ArrayBuffer::from_bytes(scope, bytes).map(|buffer| Self::new(scope, buffer))
    }
}
