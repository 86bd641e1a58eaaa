//! What all cells share: the header, the kinds, and barriered fields.
//!
//! A handle is a plain pointer. It keeps its cell alive while it is in a local variable, in a field of a live cell, or
//! in something that a tracer visits. A handle in a `Vec` or `Box` is invisible: use a [`crate::List`].

#![expect(unsafe_code)]

use std::cell::Cell;
use std::mem::offset_of;
use std::ptr::NonNull;

use smallblock_bytecode::TypeName;
use smallblock_heap::State;

use crate::gc;
use crate::shape::ShapeId;
use crate::{Value, Vm};

macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident $(= $fields:literal)?,)*) => {
        /// A cell's layout and behaviour. Order matters: objects come last, and callable objects last of those.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum Kind { $($(#[$doc])* $name),* }

        impl Kind {
            pub const ALL: &[Kind] = &[$(Kind::$name),*];

            /// How many internal fields an object of this kind has before its inline property slots.
            #[inline(always)]
            pub const fn field_count(self) -> usize {
                // A `match` would become an indirect jump.
                const COUNTS: &[u8] = &[$(0 $(+ $fields)?),*];
                COUNTS[self as usize] as usize
            }
        }
    };
}

kinds! {
    /// Bytes that the collector does not look into.
    Storage,
    Record,
    Environment,
    Slots,
    Accessor,
    Table,
    WeakTable,
    PropertyCell,
    Plan,
    FunctionData,
    Realm,
    Owned,

    String,
    Symbol,
    BigInt,

    Object,
    Array = 2,
    Arguments = 2,
    /// An `arguments` object whose elements alias parameters.
    MappedArguments = 2,
    Error,
    /// A wrapper's field is its primitive.
    BooleanWrapper = 1,
    NumberWrapper = 1,
    SymbolWrapper = 1,
    BigIntWrapper = 1,
    StringWrapper = 1,
    Date = 1,
    RegExp = 3,
    /// A collection's field is its table.
    Map = 1,
    Set = 1,
    WeakMap = 1,
    WeakSet = 1,
    WeakRef = 1,
    FinalizationRegistry = 4,
    Promise = 3,
    Generator = 1,
    AsyncGenerator = 3,
    ArrayIterator = 3,
    MapIterator = 3,
    SetIterator = 3,
    StringIterator = 2,
    RegExpStringIterator = 4,
    AsyncFromSyncIterator = 2,
    IteratorHelper = 2,
    IteratorWrapper = 2,
    DisposableStack = 2,
    AsyncDisposableStack = 2,
    RawJson,
    CallSite = 2,
    /// An instance of a class that an optional part of the library supplies. See [`crate::supplied`].
    Supplied = 2,
    ModuleNamespace = 2,
    ArrayBuffer = 5,
    SharedArrayBuffer = 5,
    DataView = 5,
    Int8Array = 5,
    Uint8Array = 5,
    Uint8ClampedArray = 5,
    Int16Array = 5,
    Uint16Array = 5,
    Int32Array = 5,
    Uint32Array = 5,
    Float32Array = 5,
    Float64Array = 5,
    Float16Array = 5,
    BigInt64Array = 5,
    BigUint64Array = 5,
    /// Its field is a record, as a native function's captures are.
    Proxy = 1,

    CallableProxy = 4,
    BoundFunction = 4,
    NativeFunction = 4,
    Function = 4,
}

impl Kind {
    pub const FIRST_CALLABLE: Self = Self::CallableProxy;

    #[inline(always)]
    pub fn is_object(self) -> bool {
        self >= Self::Object
    }

    #[inline(always)]
    pub fn is_callable(self) -> bool {
        self >= Self::FIRST_CALLABLE
    }

    #[inline(always)]
    pub fn is_typed_array(self) -> bool {
        (Self::Int8Array..=Self::BigUint64Array).contains(&self)
    }

    #[inline(always)]
    pub fn is_proxy(self) -> bool {
        matches!(self, Self::Proxy | Self::CallableProxy)
    }

    #[inline(always)]
    pub fn type_name(self) -> TypeName {
        match self {
            Self::String => TypeName::String,
            Self::Symbol => TypeName::Symbol,
            Self::BigInt => TypeName::BigInt,
            _ if self.is_callable() => TypeName::Function,
            _ => TypeName::Object,
        }
    }

    /// Whether the object's own fields are its elements.
    #[inline(always)]
    pub fn has_array_layout(self) -> bool {
        matches!(self, Self::Array | Self::Arguments)
    }
}

/// The first eight bytes of every cell.
#[repr(C)]
pub struct Header {
    /// For a value that scripts can see, its shape. Internal cells keep a length here.
    pub(crate) word: Cell<u32>,
    pub kind: Kind,
    pub(crate) flags: Cell<u8>,
    pub(crate) extra: Cell<u8>,
    state: Cell<u8>,
}

const _: () = assert!(size_of::<Header>() == 8 && offset_of!(Header, state) == State::OFFSET);

impl Header {
    pub const SHAPE: usize = offset_of!(Self, word);
    pub const KIND: usize = offset_of!(Self, kind);
    pub const FLAGS: usize = offset_of!(Self, flags);

    #[inline(always)]
    pub const fn new(kind: Kind, word: u32, flags: u8) -> Self {
        Self {
            word: Cell::new(word),
            kind,
            flags: Cell::new(flags),
            extra: Cell::new(0),
            state: Cell::new(State::YOUNG),
        }
    }

    /// For the cell in a [`Static`].
    pub(crate) const fn of_static(kind: Kind, shape: ShapeId, flags: u8) -> Self {
        Self { state: Cell::new(State::STATIC), ..Self::new(kind, shape.0, flags) }
    }

    /// The header as machine code stores it.
    #[inline(always)]
    pub const fn bits(self) -> u64 {
        // SAFETY: eight bytes without padding.
        unsafe { std::mem::transmute(self) }
    }

    /// The kind in a header's `bits`.
    pub fn kind_in(bits: u64) -> Kind {
        Kind::ALL[usize::from((bits >> (Self::KIND * 8)) as u8)]
    }

    /// The shape in a header's `bits`.
    pub const fn shape_in(bits: u64) -> ShapeId {
        ShapeId((bits >> (Self::SHAPE * 8)) as u32)
    }

    /// A header's `bits`, with another shape.
    pub const fn with_shape(bits: u64, shape: u32) -> u64 {
        bits ^ ((Self::shape_in(bits).0 ^ shape) as u64) << (Self::SHAPE * 8)
    }

    #[inline(always)]
    pub fn shape(&self) -> ShapeId {
        ShapeId(self.word.get())
    }

    #[inline(always)]
    pub(crate) fn has(&self, flags: u8) -> bool {
        self.flags.get() & flags != 0
    }

    #[inline(always)]
    pub(crate) fn raise(&self, flags: u8) {
        self.flags.set(self.flags.get() | flags);
    }

    #[inline(always)]
    pub(crate) fn lower(&self, flags: u8) {
        self.flags.set(self.flags.get() & !flags);
    }

    #[inline(always)]
    pub fn state(&self) -> u8 {
        self.state.get()
    }
}

/// The layout of the cells of some kinds.
///
/// # Safety
/// The type is `repr(C)`, begins with a `Header`, and matches every cell whose kind `has_kind` accepts.
pub unsafe trait CellType {
    fn has_kind(kind: Kind) -> bool;
}

/// A pointer to a cell. Cells are mutated through `Cell`s, so it hands out only shared references.
#[repr(transparent)]
pub struct Gc<T>(NonNull<T>);

impl<T> Gc<T> {
    /// # Safety
    /// `address` is that of a live cell laid out as `T`.
    #[inline(always)]
    pub unsafe fn from_address(address: usize) -> Self {
        // SAFETY: no cell is at zero.
        Self(unsafe { NonNull::new_unchecked(address as *mut T) })
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.as_ptr() as usize
    }

    #[inline(always)]
    pub fn header(self) -> Gc<Header> {
        Gc(self.0.cast())
    }

    /// What follows the fixed part of the cell.
    #[inline(always)]
    pub(crate) fn tail<E>(self) -> *mut E {
        (self.address() + size_of::<T>()) as *mut E
    }

    /// Writes a field of this cell, with the barrier.
    #[inline(always)]
    pub fn write<F: Copy + Into<Value>>(self, vm: &mut Vm, field: &Field<F>, value: F) {
        field.0.set(value);
        gc::barrier(vm, self.header(), value.into());
    }

    #[inline(always)]
    pub fn write_some<F: Copy + Into<Value>>(self, vm: &mut Vm, field: &Field<Option<F>>, value: F) {
        field.0.set(Some(value));
        gc::barrier(vm, self.header(), value.into());
    }
}

impl<T> Clone for Gc<T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Gc<T> {}

impl<T> PartialEq for Gc<T> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Gc<T> {}

impl<T> std::ops::Deref for Gc<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: holding the pointer keeps the cell alive.
        unsafe { self.0.as_ref() }
    }
}

/// A cell outside every heap, which all isolates share. Its header is `Header::of_static`, and it refers to no cell.
#[repr(C, align(16))]
pub struct Static<T>(pub(crate) T);

// SAFETY: nothing writes to a cell whose state is static.
unsafe impl<T: CellType> Sync for Static<T> {}

impl<T: CellType> Static<T> {
    #[inline(always)]
    pub(crate) fn cell(&'static self) -> Gc<T> {
        Gc(NonNull::from(&self.0))
    }
}

/// A field that may refer to a cell. Only [`Gc::write`] can put one there.
#[repr(transparent)]
pub struct Field<F>(Cell<F>);

impl<F: Copy> Field<F> {
    #[inline(always)]
    pub const fn new(value: F) -> Self {
        Self(Cell::new(value))
    }

    #[inline(always)]
    pub fn get(&self) -> F {
        self.0.get()
    }

    /// For a value that is no cell, or an owner made since the last allocation.
    #[inline(always)]
    pub(crate) fn set_unbarriered(&self, value: F) {
        self.0.set(value);
    }
}

/// Declares a handle: a `Copy` newtype over a pointer to `$layout` that converts to and from `Value`.
#[macro_export]
macro_rules! handle {
    ($(#[$doc:meta])* $visibility:vis $name:ident($layout:ty) if |$kind:ident| $test:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq)]
        #[repr(transparent)]
        $visibility struct $name(pub(crate) $crate::cell::Gc<$layout>);

        #[allow(unsafe_code)]
        // SAFETY: the layout is declared beside the handle, for these kinds.
        unsafe impl $crate::cell::CellType for $layout {
            #[inline(always)]
            fn has_kind($kind: $crate::cell::Kind) -> bool {
                $test
            }
        }

        impl $crate::value::Handle for $name {
            #[inline(always)]
            fn from_value(value: $crate::Value) -> Option<Self> {
                value.cast().map(Self)
            }
        }

        impl From<$name> for $crate::Value {
            #[inline(always)]
            fn from(handle: $name) -> Self {
                handle.0.into()
            }
        }
    };
}

/// Makes an object handle usable wherever an `Object` is.
#[macro_export]
macro_rules! extends_object {
    ($name:ident) => {
        impl std::ops::Deref for $name {
            type Target = $crate::Object;

            #[inline(always)]
            #[allow(unsafe_code)]
            fn deref(&self) -> &$crate::Object {
                // SAFETY: both are transparent pointers, and the layout begins with an object's.
                unsafe { &*std::ptr::from_ref(self).cast() }
            }
        }
    };
}

/// Stops the optimizer from letting go of `value` before this point.
#[inline(always)]
pub fn keep_alive(value: Value) {
    std::hint::black_box(value);
}
