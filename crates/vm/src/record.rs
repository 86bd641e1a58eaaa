//! Internal cells that hold a few values: records, environments, accessor pairs, and Rust data.

#![expect(unsafe_code)]

use std::any::{Any, TypeId};

use crate::cell::{Field, Gc, Header, Kind};
use crate::gc::{self, Tracer};
use crate::{Value, Vm, handle, supplied};

#[repr(C)]
pub struct RecordCell {
    header: Header,
}

handle! {
    /// A fixed number of values. Scripts never see one.
    pub Record(RecordCell) if |kind| matches!(kind, Kind::Record | Kind::Environment)
}

impl Record {
    pub const fn offset_of(index: usize) -> usize {
        size_of::<RecordCell>() + index * size_of::<Value>()
    }

    #[inline(always)]
    pub fn new(vm: &mut Vm, values: &[Value]) -> Self {
        Self::from_fn(vm, Kind::Record, values.len(), |index| values[index])
    }

    pub fn filled(vm: &mut Vm, length: usize, value: Value) -> Self {
        Self::from_fn(vm, Kind::Record, length, |_| value)
    }

    #[inline(always)]
    pub(crate) fn from_fn(vm: &mut Vm, kind: Kind, length: usize, mut value: impl FnMut(usize) -> Value) -> Self {
        let cell = gc::allocate(vm, RecordCell { header: Header::new(kind, length as u32, 0) }, length * 8);
        for index in 0..length {
            // SAFETY: the cell has room for `length` values.
            unsafe { cell.tail::<Value>().add(index).write(value(index)) };
        }
        Self(cell)
    }

    #[inline(always)]
    fn fields(&self) -> &[Field<Value>] {
        // SAFETY: the header holds the length.
        unsafe { std::slice::from_raw_parts(self.0.tail(), self.0.header.word.get() as usize) }
    }

    #[inline(always)]
    pub fn length(self) -> usize {
        self.fields().len()
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Value {
        self.fields()[index].get()
    }

    #[inline(always)]
    pub fn set(self, vm: &mut Vm, index: usize, value: Value) {
        self.0.write(vm, &self.fields()[index], value);
    }

    /// A new array of the values.
    #[inline]
    pub(crate) fn to_array(self, vm: &mut Vm) -> crate::Array {
        // SAFETY: the header holds the length, and nothing writes the record while it is copied.
        let array = crate::Array::from_values(vm, unsafe { std::slice::from_raw_parts(self.0.tail(), self.length()) });
        crate::cell::keep_alive(self.into());
        array
    }

    /// Lets `edit`, which must not allocate, write any fields.
    #[inline(always)]
    pub(crate) fn edit(self, vm: &mut Vm, edit: impl FnOnce(&[std::cell::Cell<Value>])) {
        gc::barrier_all(vm, self.0.header());
        self.edit_without_cells(edit);
    }

    /// As `edit`, for writing only values that are no cells.
    #[inline(always)]
    pub(crate) fn edit_without_cells(self, edit: impl FnOnce(&[std::cell::Cell<Value>])) {
        // SAFETY: a field is a transparent `Cell`, and the header holds the length.
        edit(unsafe { std::slice::from_raw_parts(self.0.tail(), self.length()) });
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator {
        (0..self.length()).map(move |index| self.get(index))
    }
}

/// An environment is a record: its parent, then the captured variables of one scope.
pub struct Environment;

impl Environment {
    pub const PARENT: usize = 0;
    pub const FIRST_SLOT: usize = 1;

    /// The first `holes` slots are in their dead zone; the rest are `undefined`.
    #[inline]
    pub fn create(vm: &mut Vm, parent: Value, size: usize, holes: usize) -> Record {
        Record::from_fn(vm, Kind::Environment, size + 1, |index| match index {
            Self::PARENT => parent,
            _ if index <= holes => Value::HOLE,
            _ => Value::UNDEFINED,
        })
    }
}

#[repr(C)]
pub struct AccessorCell {
    header: Header,
    getter: Value,
    setter: Value,
}

handle! {
    /// What the slot of an accessor property holds. Each half is a function or `undefined`, and never changes.
    pub Accessor(AccessorCell) if |kind| kind == Kind::Accessor
}

impl Accessor {
    pub const GETTER: usize = std::mem::offset_of!(AccessorCell, getter);
    pub const SETTER: usize = std::mem::offset_of!(AccessorCell, setter);

    pub fn new(vm: &mut Vm, getter: Value, setter: Value) -> Self {
        Self(gc::allocate(vm, AccessorCell { header: Header::new(Kind::Accessor, 0, 0), getter, setter }, 0))
    }

    #[inline]
    pub fn getter(self) -> Value {
        self.0.getter
    }

    #[inline]
    pub fn setter(self) -> Value {
        self.0.setter
    }
}

/// Rust data that a cell owns.
pub trait Payload: Any {
    /// Visits every value that the data holds. Only data from [`Owned::of_realm`], or an extension, may gain more.
    fn trace(&self, _tracer: &mut Tracer) {}

    /// For one of the VM's extensions: forgets the values that it holds weakly and that did not survive.
    fn sweep(&mut self, _tracer: &Tracer) {}

    /// Roughly what the data occupies outside the heap.
    fn size(&self) -> usize {
        size_of_val(self)
    }
}

#[repr(C)]
pub struct OwnedCell {
    header: Header,
    pub(crate) payload: Box<dyn Payload>,
    /// The payload's, so that `get` makes no virtual call.
    type_id: TypeId,
}

handle! {
    /// A cell that owns Rust data, and drops it when it dies.
    pub Owned(OwnedCell) if |kind| kind == Kind::Owned
}

impl Owned {
    pub fn new<T: Payload>(vm: &mut Vm, payload: T) -> Self {
        // The payload's values are seen only on the stack until it is in its cell.
        let address = gc::allocate_bytes(vm, size_of::<OwnedCell>());
        vm.heap.charge(payload.size());
        // SAFETY: the memory is fresh and of the right size.
        let cell = unsafe {
            (address as *mut OwnedCell).write(OwnedCell {
                header: Header::new(Kind::Owned, 0, 0),
                payload: Box::new(payload),
                type_id: TypeId::of::<T>(),
            });
            Gc::<OwnedCell>::from_address(address)
        };
        vm.collector.finalize_later(cell.header());
        Self(cell)
    }

    /// The data lives outside the heap, so the reference does not keep the cell alive: its owner must outlast it.
    #[inline]
    pub fn get<T: Payload>(&self) -> Option<&T> {
        // SAFETY: the payload's type is `T`.
        (self.0.type_id == TypeId::of::<T>()).then(|| unsafe { &*std::ptr::from_ref(&*self.0.payload).cast() })
    }

    /// The current realm's one `T`, which `make` gives on first use, for storing any values in. Borrowing the VM keeps the
    /// collector away meanwhile. Nothing else may be kept under the key, or look there.
    #[inline]
    pub fn of_realm<T: Payload>(vm: &mut Vm, key: supplied::Key, make: impl FnOnce() -> T) -> &mut T {
        let owner = supplied::find(vm, key).and_then(Value::cast).unwrap_or_else(|| {
            let owner = Self::new(vm, make());
            supplied::keep(vm, key, owner.into());
            owner
        });
        gc::barrier_all(vm, owner.0.header());
        // SAFETY: the cell is reached only here, and the borrow of the VM excludes every other call of this.
        let payload: &mut dyn Any = unsafe { &mut *(*(owner.0.address() as *mut OwnedCell)).payload };
        payload.downcast_mut().expect("a key has one type")
    }
}
