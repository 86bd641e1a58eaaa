//! Hash tables that remember insertion order: the store of dictionary objects, `Map`, `Set` and the weak collections.
//!
//! A table has a fixed capacity, so an insertion or removal returns the table to use from then on. The old one keeps its
//! entries and a link to the new, which lets a [`Cursor`] find its place again.

#![expect(unsafe_code)]

use std::cell::Cell;
use std::hash::{BuildHasher, RandomState};
use std::sync::Once;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::bigint::BigInt;
use crate::cell::{Field, Header, Kind};
use crate::gc;
use crate::iterator::Yields;
use crate::{Value, Vm, handle};

#[repr(C)]
pub struct TableCell {
    /// Holds the capacity, a power of two. As many entries follow the cell, then as many bucket heads.
    header: Header,
    count: Cell<u32>,
    used: Cell<u32>,
    /// Every entry before this one is removed. It makes evicting the oldest key, as caches do, take constant time.
    first: Cell<u32>,
    successor: Field<Option<Table>>,
}

#[repr(C)]
pub struct Entry {
    /// The hole once removed.
    key: Cell<Value>,
    value: Cell<Value>,
    /// One more than the index of the bucket's next entry; zero at its end.
    next: Cell<u32>,
    /// The hash, with the owner's flags in the low byte.
    tag: Cell<u32>,
}

handle!(pub Table(TableCell) if |kind| matches!(kind, Kind::Table | Kind::WeakTable));

const SMALLEST: usize = 4;

/// Keeps a script from choosing numbers that share a bucket. It is set before the process's first table is made.
static SEED: AtomicU64 = AtomicU64::new(0);

pub(crate) fn seed_hashes() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| SEED.store(RandomState::new().hash_one(0), Ordering::Relaxed));
}

#[inline(always)]
fn hash_bits(bits: u64) -> u32 {
    let product = u128::from(bits ^ SEED.load(Ordering::Relaxed)) * 0x9e37_79b9_7f4a_7c15;
    ((product as u64 ^ (product >> 64) as u64) >> 32) as u32
}

/// A key with the one representation that all equal keys share, if there is one, and its hash.
#[inline(always)]
fn normalize(vm: &mut Vm, key: Value) -> (Value, u32) {
    if let Some(string) = key.as_string() {
        (key, string.hash(vm))
    } else if let Some(bigint) = key.cast::<BigInt>() {
        (key, bigint.digits().iter().fold(0, |hash, &digit| hash_bits(digit ^ u64::from(hash))))
    } else {
        let key =
            if key.as_int().is_none() { key.as_number().map_or(key, |number| (number + 0.0).into()) } else { key };
        (key, hash_bits(key.bits()))
    }
}

impl Table {
    /// Set on a table whose successor has none of its entries.
    const CLEARED: u8 = 1;
    /// A `Map` or `Set` with this many entries may not grow.
    pub const MAX_COUNT: usize = 1 << 24;

    pub fn new(vm: &mut Vm, capacity: usize) -> Self {
        Self::of_kind(vm, Kind::Table, capacity)
    }

    /// A table whose entries last only as long as their keys, which must be objects or symbols.
    pub fn new_weak(vm: &mut Vm) -> Self {
        Self::of_kind(vm, Kind::WeakTable, 0)
    }

    fn of_kind(vm: &mut Vm, kind: Kind, capacity: usize) -> Self {
        let capacity = capacity.max(SMALLEST).next_power_of_two();
        let header = Header::new(kind, capacity as u32, 0);
        let cell = TableCell {
            header,
            count: Cell::new(0),
            used: Cell::new(0),
            first: Cell::new(0),
            successor: Field::new(None),
        };
        Self(gc::allocate(vm, cell, capacity * (size_of::<Entry>() + size_of::<u32>())))
    }

    #[inline(always)]
    fn capacity(self) -> usize {
        self.0.header.word.get() as usize
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        self.0.count.get() as usize
    }

    #[inline(always)]
    fn entries(&self) -> &[Entry] {
        // SAFETY: the first `used` entries are initialized.
        unsafe { std::slice::from_raw_parts(self.0.tail(), self.0.used.get() as usize) }
    }

    #[inline(always)]
    fn bucket(&self, hash: u32) -> &Cell<u32> {
        let index = (hash >> 8) as usize & (self.capacity() - 1);
        // SAFETY: `capacity` heads follow the entries.
        unsafe { &*self.0.tail::<Entry>().add(self.capacity()).cast::<Cell<u32>>().add(index) }
    }

    #[inline(always)]
    fn probe(self, hash: u32, mut matches: impl FnMut(&Entry) -> bool) -> Option<usize> {
        let mut link = self.bucket(hash).get();
        loop {
            let index = (link as usize).wrapping_sub(1);
            let entry = self.entries().get(index)?;
            if matches(entry) {
                return Some(index);
            }
            link = entry.next.get();
        }
    }

    /// Finds a key by its bits. Property keys are stored and found this way.
    #[inline(always)]
    pub(crate) fn find_identical(self, key: Value) -> Option<usize> {
        self.probe(hash_bits(key.bits()), |entry| entry.key.get() == key)
    }

    #[inline(always)]
    fn find_normalized(self, vm: &mut Vm, key: Value, hash: u32) -> Option<usize> {
        self.probe(hash, |entry| {
            let other = entry.key.get();
            other == key
                || (entry.tag.get() ^ hash) >> 8 == 0
                    && key.is_cell()
                    && crate::operators::strict_equals(vm, key, other)
        })
    }

    /// Finds a key as `Map` does.
    #[inline]
    pub fn find(self, vm: &mut Vm, key: Value) -> Option<usize> {
        let (key, hash) = normalize(vm, key);
        self.find_normalized(vm, key, hash)
    }

    #[inline]
    pub fn get(self, vm: &mut Vm, key: Value) -> Option<Value> {
        self.find(vm, key).map(|index| self.value_at(index))
    }

    /// Adds the key or replaces its value.
    #[must_use]
    #[inline]
    pub fn insert(self, vm: &mut Vm, key: Value, value: Value) -> Self {
        let (key, hash) = normalize(vm, key);
        match self.find_normalized(vm, key, hash) {
            Some(index) => {
                self.set_value_at(vm, index, value);
                self
            }
            None => self.append(vm, key, value, hash & !0xff),
        }
    }

    /// Adds a key that `find_identical` does not find.
    #[must_use]
    pub(crate) fn append_identical(self, vm: &mut Vm, key: Value, value: Value, flags: u8) -> Self {
        self.append(vm, key, value, hash_bits(key.bits()) & !0xff | u32::from(flags))
    }

    /// Ends the script if one more entry would make the table grow past the heap's limit.
    #[inline]
    pub fn afford_another(self, vm: &mut Vm) -> crate::Completion<()> {
        if self.is_full() { gc::afford(vm, self.next_size()) } else { Ok(()) }
    }

    #[inline]
    pub(crate) fn is_full(self) -> bool {
        self.entries().len() == self.capacity()
    }

    /// The bytes of the table that replaces this one when it is full.
    pub(crate) fn next_size(self) -> usize {
        Self::size_for(self.count() + self.count() / 2 + 1)
    }

    pub(crate) fn size_for(count: usize) -> usize {
        count.next_power_of_two() * (size_of::<Entry>() + size_of::<u32>())
    }

    fn append(mut self, vm: &mut Vm, key: Value, value: Value, tag: u32) -> Self {
        if self.is_full() {
            self = self.rebuild(vm, self.count() + self.count() / 2 + 1);
        }
        self.push(key, value, tag);
        gc::barrier(vm, self.0.header(), key);
        gc::barrier(vm, self.0.header(), value);
        self
    }

    #[inline]
    fn push(self, key: Value, value: Value, tag: u32) {
        let index = self.0.used.get();
        assert!((index as usize) < self.capacity());
        let next = self.bucket(tag).replace(index + 1);
        let entry = Entry { key: key.into(), value: value.into(), next: next.into(), tag: tag.into() };
        // SAFETY: the index is within the capacity.
        unsafe { self.0.tail::<Entry>().add(index as usize).write(entry) };
        self.0.used.set(index + 1);
        self.0.count.set(self.0.count.get() + 1);
    }

    fn copy(self, vm: &mut Vm, capacity: usize) -> Self {
        let table = Self::of_kind(vm, self.0.header.kind, capacity);
        for entry in self.entries().iter().filter(|entry| !entry.key.get().is_hole()) {
            table.push(entry.key.get(), entry.value.get(), entry.tag.get());
        }
        gc::inherit_age(vm, table.0.header(), self.0.header());
        table
    }

    fn rebuild(self, vm: &mut Vm, capacity: usize) -> Self {
        let table = self.copy(vm, capacity);
        self.0.write_some(vm, &self.0.successor, table);
        table
    }

    /// Removes an entry, leaving the others where they are.
    pub(crate) fn erase(self, index: usize) {
        let entry = &self.entries()[index];
        let mut link = self.bucket(entry.tag.get());
        while link.get() as usize != index + 1 {
            link = &self.entries()[link.get() as usize - 1].next;
        }
        link.set(entry.next.get());
        entry.key.set(Value::HOLE);
        entry.value.set(Value::UNDEFINED);
        self.0.count.set(self.0.count.get() - 1);
        if index == self.0.first.get() as usize {
            let removed = self.entries()[index..].iter().take_while(|entry| entry.key.get().is_hole()).count();
            self.0.first.set((index + removed) as u32);
        }
    }

    #[must_use]
    pub fn remove_at(self, vm: &mut Vm, index: usize) -> Self {
        self.erase(index);
        if self.capacity() > 16 && self.count() < self.capacity() / 8 {
            self.rebuild(vm, self.count() * 2)
        } else {
            self
        }
    }

    #[must_use]
    pub fn clear(self, vm: &mut Vm) -> Self {
        let table = Self::of_kind(vm, self.0.header.kind, 0);
        self.hand_over(vm, table);
        table
    }

    /// Retires this table. Its cursors go on from the start of `successor`.
    pub fn hand_over(self, vm: &mut Vm, successor: Self) {
        self.0.header.raise(Self::CLEARED);
        self.0.write_some(vm, &self.0.successor, successor);
    }

    #[must_use]
    pub fn duplicate(self, vm: &mut Vm) -> Self {
        self.copy(vm, self.count())
    }

    #[inline(always)]
    pub fn key_at(self, index: usize) -> Value {
        self.entries()[index].key.get()
    }

    #[inline(always)]
    pub fn value_at(self, index: usize) -> Value {
        self.entries()[index].value.get()
    }

    #[inline]
    pub fn set_value_at(self, vm: &mut Vm, index: usize, value: Value) {
        self.entries()[index].value.set(value);
        gc::barrier(vm, self.0.header(), value);
    }

    #[inline(always)]
    pub(crate) fn flags_at(self, index: usize) -> u8 {
        self.entries()[index].tag.get() as u8
    }

    pub(crate) fn set_flags_at(self, index: usize, flags: u8) {
        let tag = &self.entries()[index].tag;
        tag.set(tag.get() & !0xff | u32::from(flags));
    }

    /// The indices of the entries, in order. The table must not be replaced meanwhile.
    #[inline]
    pub fn indices(self) -> impl Iterator<Item = usize> {
        (0..self.entries().len()).filter(move |&index| !self.key_at(index).is_hole())
    }

    #[inline]
    pub fn cursor(self) -> Cursor {
        Cursor { table: self, index: 0 }
    }

    /// How many entries there are, removed ones included.
    pub(crate) fn used(self) -> usize {
        self.entries().len()
    }

    /// The keys and values of some entries.
    pub(crate) fn contents(&self, range: std::ops::Range<usize>) -> impl Iterator<Item = Value> {
        self.entries()[range].iter().flat_map(|entry| [entry.key.get(), entry.value.get()])
    }

    pub(crate) fn successor(self) -> Option<Self> {
        self.0.successor.get()
    }
}

/// A place in a table's order that survives any change to the table.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub table: Table,
    pub index: usize,
}

impl Iterator for Cursor {
    /// A key and its value.
    type Item = (Value, Value);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        while let Some(successor) = self.table.0.successor.get() {
            let kept = self.table.indices().take_while(|&index| index < self.index).count();
            *self = Self { table: successor, index: if self.table.0.header.has(Table::CLEARED) { 0 } else { kept } };
        }
        self.index = self.index.max(self.table.0.first.get() as usize);
        loop {
            let entry = self.table.entries().get(self.index)?;
            self.index += 1;
            if !entry.key.get().is_hole() {
                return Some((entry.key.get(), entry.value.get()));
            }
        }
    }
}

// The fields of an iterator over a map, a set or an array.
/// `undefined` once the iterator is done.
pub const SUBJECT: usize = 0;
pub const INDEX: usize = 1;
pub const YIELDS: usize = 2;

/// Moves an iterator past its next entry, and says where that is.
#[inline]
pub fn advance(vm: &mut Vm, iterator: crate::Object) -> Option<(Table, usize)> {
    let (table, index) = iterator.field(SUBJECT).cast().zip(iterator.field(INDEX).as_int())?;
    let mut cursor = Cursor { table, index: index as usize };
    let entry = cursor.next();
    if entry.is_none() || cursor.table != table {
        iterator.set_field(vm, SUBJECT, entry.map_or(Value::UNDEFINED, |_| cursor.table.into()));
    }
    iterator.set_field(vm, INDEX, Value::int(cursor.index as i32));
    entry.map(|_| (cursor.table, cursor.index - 1))
}

/// For an iterator over a map or a set: unless it yields entries, pushes all that it has left, and ends it. Says whether it did.
pub(crate) fn append_rest(vm: &mut Vm, iterator: crate::Object, target: crate::Array) -> crate::Completion<bool> {
    let takes_values = match (iterator.kind(), iterator.field(YIELDS)) {
        (_, yields) if yields == Yields::Entries.to_field() => return Ok(false),
        (kind, yields) => kind == Kind::MapIterator && yields == Yields::Values.to_field(),
    };
    let Some((table, first)) = advance(vm, iterator) else { return Ok(true) };
    let rest = table.entries()[first..].iter().filter(|entry| !entry.key.get().is_hole());
    target.push_all(
        vm,
        table.count(),
        rest.map(|entry| if takes_values { entry.value.get() } else { entry.key.get() }),
    )?;
    crate::cell::keep_alive(table.into());
    iterator.set_field(vm, SUBJECT, Value::UNDEFINED);
    Ok(true)
}
