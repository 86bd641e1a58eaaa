//! Allocation, the write barrier, and the collector's knowledge of cells and roots.
//!
//! Any allocation may collect. The native stack and the register stack are scanned conservatively, so a value in a
//! local variable is safe. A new cell is zeroed, and tracing skips zero words, so a half-built cell is safe too.

use std::collections::VecDeque;

pub use smallblock_heap::Collection;
use smallblock_heap::{Marker, State};
use smallblock_platform::stack;

use crate::cell::{Gc, Header, Kind};
use crate::function::{Function, FunctionData};
use crate::object::{Array, Object};
use crate::realm::Realm;
use crate::record::{Owned, OwnedCell};
use crate::shape::{SHAPE_SIZE, ShapeId};
use crate::string::JsString;
use crate::table::Table;
use crate::{Completion, Termination, Value, Vm, cache};

/// An old cell with more values than this is not rescanned for one store: the young value is remembered instead.
const LARGE_OWNER: usize = 256;

#[inline(always)]
pub(crate) fn allocate_bytes(vm: &mut Vm, size: usize) -> usize {
    vm.heap.allocate_quickly(size).unwrap_or_else(|| allocate_slowly(vm, size))
}

/// Zeroed memory, after a collection if one is due.
#[cold]
pub fn allocate_slowly(vm: &mut Vm, size: usize) -> usize {
    // This cannot fail. Past the limit it is served all the same, and the script ends at its next poll.
    let _ = afford(vm, size);
    try_allocate(vm, size).unwrap_or_else(|| std::alloc::handle_alloc_error(std::alloc::Layout::new::<u8>()))
}

fn try_allocate(vm: &mut Vm, size: usize) -> Option<usize> {
    if let Some(collection) = vm.heap.due_collection() {
        collect(vm, collection);
    }
    vm.heap.allocate(size)
}

/// To be called before taking an amount of memory that the script chooses. Ends the script if that would pass the heap's
/// limit. It may collect. Small amounts are left to the check after each full collection.
#[inline]
pub fn afford(vm: &mut Vm, bytes: usize) -> Completion<()> {
    const SMALL: usize = 64 * 1024;
    if bytes < SMALL || vm.heap.has_room_for(bytes) { Ok(()) } else { make_room(vm, bytes) }
}

#[cold]
fn make_room(vm: &mut Vm, bytes: usize) -> Completion<()> {
    vm.poll()?;
    collect(vm, Collection::Full);
    if !vm.heap.has_room_for(bytes) {
        vm.terminate(Termination::OutOfMemory);
    }
    vm.poll()
}

/// A cell that starts as `cell`, followed by `tail` zero bytes.
#[inline(always)]
pub(crate) fn allocate<T>(vm: &mut Vm, cell: T, tail: usize) -> Gc<T> {
    let address = allocate_bytes(vm, size_of::<T>() + tail);
    // SAFETY: the memory is fresh, aligned and big enough.
    unsafe {
        (address as *mut T).write(cell);
        Gc::from_address(address)
    }
}

/// A storage cell whose `tail` is `size` zero bytes, aligned to 8, unless the system has no room for it.
pub(crate) fn try_allocate_storage(vm: &mut Vm, size: usize) -> Option<Gc<Header>> {
    afford(vm, size).ok()?;
    let address = try_allocate(vm, size.checked_add(size_of::<Header>())?)?;
    // SAFETY: the memory is fresh, and a storage cell is only a header.
    unsafe {
        (address as *mut Header).write(Header::new(Kind::Storage, 0, 0));
        Some(Gc::from_address(address))
    }
}

/// To be called when `owner` comes to refer to `value`.
#[inline(always)]
pub fn barrier(vm: &mut Vm, owner: Gc<Header>, value: Value) {
    if owner.state() >= State::OLD
        && let Some(cell) = value.as_cell().filter(|cell| cell.state() == State::YOUNG)
    {
        remember(vm, owner, cell);
    }
}

/// The barrier's slow path: an old owner refers to a young cell.
#[inline(never)]
pub fn remember(vm: &mut Vm, owner: Gc<Header>, young: Gc<Header>) {
    let size = match owner.kind {
        Kind::Array => Value::from(owner).cast::<Array>().map_or(0, |array| array.stored().len()),
        Kind::Table | Kind::WeakTable | Kind::Environment | Kind::Record => owner.word.get() as usize,
        _ => 0,
    };
    // Remembering values costs garbage that lives too long, so it stops once a rescan would be as cheap.
    let cell = if size > LARGE_OWNER && vm.heap.remembered_count() < size / 8 { young } else { owner };
    // SAFETY: both cells are live, and neither is remembered.
    unsafe { vm.heap.remember(cell.address()) };
}

/// To be called when `owner` may have come to refer to anything.
#[inline]
pub(crate) fn barrier_all(vm: &mut Vm, owner: Gc<Header>) {
    if owner.state() >= State::OLD {
        // SAFETY: the cell is live, and old rather than remembered.
        unsafe { vm.heap.remember(owner.address()) };
    }
}

/// Makes a value survive the next minor collection, for a reference from somewhere that only full collections look.
#[inline]
pub fn keep_until_next_collection(vm: &mut Vm, value: impl Into<Value>) {
    if let Some(cell) = value.into().as_cell().filter(|cell| cell.state() == State::YOUNG) {
        // SAFETY: the cell is live, and young rather than remembered.
        unsafe { vm.heap.remember(cell.address()) };
    }
}

#[inline]
pub(crate) fn keep_until_next_collection_if_old(vm: &mut Vm, owner: Gc<Header>, storage: Gc<Header>) {
    if owner.state() >= State::OLD {
        keep_until_next_collection(vm, storage);
    }
}

/// Whether any internal field is something other than a value. If so, only the first may be one.
#[inline(always)]
pub(crate) fn has_raw_fields(kind: Kind) -> bool {
    kind.has_array_layout() || kind.is_callable() || (Kind::ArrayBuffer..=Kind::BigUint64Array).contains(&kind)
}

/// What a cell or root shows its references to.
pub struct Tracer {
    marker: Marker,
    shapes: Vec<ShapeId>,
    /// When set, references are only checked to be marked already.
    is_verifying: bool,
    /// Arrays whose elements are on their way into the cache.
    arrays: VecDeque<Array>,
}

impl Tracer {
    #[inline(always)]
    pub fn visit(&mut self, value: impl Into<Value>) {
        if let Some(cell) = value.into().as_cell() {
            // SAFETY: a live cell refers only to live cells.
            unsafe { self.marker.mark(cell.address()) };
        }
    }

    #[inline(always)]
    pub(crate) fn visit_leaf(&mut self, cell: Gc<Header>) {
        // SAFETY: as for `visit`.
        if unsafe { self.marker.mark_leaf(cell.address()) } && self.is_verifying {
            panic!("heap verification: an array's storage was not marked");
        }
    }

    #[inline]
    pub fn visit_shape(&mut self, shape: ShapeId) {
        if self.collection() == Collection::Full {
            self.shapes.push(shape);
        }
    }

    #[inline(always)]
    fn visit_elements(&mut self, array: Array) {
        const IN_FLIGHT: usize = 8;
        array.prefetch_elements();
        self.arrays.push_back(array);
        if self.arrays.len() > IN_FLIGHT || self.is_verifying {
            self.arrays.pop_front().inspect(|array| array.trace_elements(self));
        }
    }

    /// Visits the words of a cell from byte `start` up to `end`, each a value or zero.
    #[inline(always)]
    fn visit_words(&mut self, cell: Gc<Header>, start: usize, end: usize) {
        for offset in (start..end).step_by(size_of::<Value>()) {
            // SAFETY: the range lies within the cell.
            unsafe { *((cell.address() + offset) as *const Option<Value>) }.inspect(|&value| self.visit(value));
        }
    }

    /// Once marking is over: whether the value survives.
    #[inline]
    pub fn is_live(&self, value: impl Into<Value>) -> bool {
        // SAFETY: nothing is freed until the collection finishes.
        value.into().as_cell().is_none_or(|cell| unsafe { self.marker.is_marked(cell.address()) })
    }

    #[inline(always)]
    pub fn collection(&self) -> Collection {
        self.marker.collection
    }
}

/// Cells that need attention when they die.
#[derive(Default)]
pub(crate) struct Collector {
    young_finalized: Vec<Gc<Header>>,
    old_finalized: Vec<Gc<Header>>,
    weak_tables: Vec<Table>,
}

impl Collector {
    pub fn finalize_later(&mut self, cell: Gc<Header>) {
        self.young_finalized.push(cell);
    }
}

/// Drops the Rust data of a dead cell.
fn finalize(vm: &mut Vm, cell: Gc<Header>) {
    match Value::from(cell).cast::<Gc<FunctionData>>() {
        Some(data) => FunctionData::finalize(vm, data),
        // SAFETY: the only other finalized kind, and nothing reads the cell again.
        None => unsafe { std::ptr::drop_in_place(cell.address() as *mut OwnedCell) },
    }
}

pub(crate) fn finalize_all(vm: &mut Vm) {
    let Collector { young_finalized, old_finalized, .. } = std::mem::take(&mut vm.collector);
    young_finalized.into_iter().chain(old_finalized).for_each(|cell| finalize(vm, cell));
}

#[inline(always)]
fn trace(vm: &mut Vm, cell: Gc<Header>, tracer: &mut Tracer) {
    const HEADER: usize = size_of::<Header>();
    let value = Value::from(cell);
    // SAFETY: cells on the worklist are in the heap.
    let size = || unsafe { Marker::size_of(cell.address()) };
    if cell.kind.is_object() && tracer.collection() == Collection::Full {
        vm.shapes.mark(cell.shape(), tracer);
    }
    match cell.kind {
        Kind::Storage | Kind::BigInt => {}
        Kind::String => value.cast().into_iter().for_each(|string: JsString| string.trace(tracer)),
        Kind::Symbol => tracer.visit_words(cell, HEADER, 2 * HEADER),
        Kind::WeakTable if tracer.collection() == Collection::Full && !value.cast().is_some_and(Table::is_replaced) => {
            vm.collector.weak_tables.extend(value.cast::<Table>());
        }
        Kind::Table | Kind::WeakTable => value.cast().into_iter().for_each(|table: Table| table.trace(tracer)),
        Kind::Plan => cache::trace_plan_cell(cell, tracer),
        Kind::FunctionData => value.cast().into_iter().for_each(|data: Gc<FunctionData>| data.trace(tracer)),
        Kind::Realm => value.cast().into_iter().for_each(|realm: Realm| realm.trace(tracer)),
        Kind::Owned => value.cast().into_iter().for_each(|owned: Owned| owned.0.payload.trace(tracer)),
        Kind::Array | Kind::Arguments => {
            value.cast().into_iter().for_each(|object| tracer.visit_elements(Array::of_layout(object)));
            tracer.visit_words(cell, HEADER, Object::field_offset(0));
            tracer.visit_words(cell, Array::SIZE, size());
        }
        kind if kind.is_callable() => {
            tracer.visit_words(cell, HEADER, Object::field_offset(3));
            value.cast().and_then(Function::instance_shape).inspect(|&shape| tracer.visit_shape(shape));
        }
        kind if has_raw_fields(kind) => {
            tracer.visit_words(cell, HEADER, Object::field_offset(1));
            tracer.visit_words(cell, Object::size(kind, 0), size());
        }
        _ => tracer.visit_words(cell, HEADER, size()),
    }
}

fn drain(vm: &mut Vm, tracer: &mut Tracer) {
    loop {
        while let Some(address) = tracer.marker.pop() {
            // SAFETY: only cells are marked.
            trace(vm, unsafe { Gc::from_address(address) }, tracer);
        }
        if tracer.arrays.is_empty() && tracer.shapes.is_empty() {
            return;
        }
        while let Some(array) = tracer.arrays.pop_front() {
            array.trace_elements(tracer);
        }
        while let Some(shape) = tracer.shapes.pop() {
            vm.shapes.mark(shape, tracer);
        }
    }
}

/// Marks the values of weak entries whose keys are live until there are no more, then removes the other entries.
fn settle_weak_tables(vm: &mut Vm, tracer: &mut Tracer) {
    loop {
        let mut found = false;
        let mut next = 0;
        while let Some(&table) = vm.collector.weak_tables.get(next) {
            for index in table.indices() {
                if tracer.is_live(table.key_at(index)) && !tracer.is_live(table.value_at(index)) {
                    tracer.visit(table.value_at(index));
                    drain(vm, tracer);
                    found = true;
                }
            }
            next += 1;
        }
        if !found {
            break;
        }
    }
    for table in vm.collector.weak_tables.drain(..) {
        table.indices().filter(|&index| !tracer.is_live(table.key_at(index))).for_each(|index| table.erase(index));
    }
}

/// The words from `start` up to `end`.
fn words(start: usize, end: usize) -> impl Iterator<Item = usize> {
    // SAFETY: callers give ranges of mapped stack. Reading uninitialized words is what a conservative scan is.
    (start.next_multiple_of(8)..end).step_by(8).map(|address| unsafe { (address as *const usize).read_volatile() })
}

/// Collects now. Outside `Vm::enter` there are no stacks to scan, and nothing happens.
#[inline(never)]
pub fn collect(vm: &mut Vm, collection: Collection) {
    let Some(stacks) = vm.stacks else { return };
    stack::with_registers_spilled(|native_top| {
        let ambiguous =
            words(native_top, stacks.native_base).chain(words(stacks.register_base, vm.stack_top() as usize));
        let marker = vm.heap.begin(collection, ambiguous);
        let mut owned_tracer = Tracer { marker, shapes: Vec::new(), is_verifying: false, arrays: VecDeque::new() };
        let tracer = &mut owned_tracer;
        vm.trace_roots(tracer);
        if collection == Collection::Minor {
            vm.shapes.trace_young(tracer);
        }
        drain(vm, tracer);
        settle_weak_tables(vm, tracer);
        let external_bytes = sweep(vm, tracer);
        vm.heap.finish(owned_tracer.marker, external_bytes);
    });
    if collection == Collection::Full && !vm.heap.has_room_for(0) && vm.top_frame != crate::frame::Frame::NONE {
        vm.terminate(Termination::OutOfMemory);
    }
    if vm.options.stress_gc {
        verify(vm);
    }
}

/// Clears what refers weakly to dead cells. After a full collection, returns what the survivors own outside the heap.
fn sweep(vm: &mut Vm, tracer: &Tracer) -> Option<usize> {
    vm.atoms.sweep(tracer);
    vm.sweep_extensions(tracer);
    let is_full = tracer.collection() == Collection::Full;
    let mut candidates = std::mem::take(&mut vm.collector.young_finalized);
    if is_full {
        candidates.append(&mut vm.collector.old_finalized);
    }
    for cell in candidates {
        if tracer.is_live(cell) { vm.collector.old_finalized.push(cell) } else { finalize(vm, cell) }
    }
    is_full.then(|| {
        vm.shared_cache.clear();
        let owned = vm.collector.old_finalized.iter().filter_map(|&cell| Value::from(cell).cast::<Owned>());
        owned.map(|owned| owned.0.payload.size()).sum::<usize>() + vm.shapes.sweep() * SHAPE_SIZE
    })
}

/// Checks that no survivor refers to a cell that did not survive, which is what a missing barrier would cause.
fn verify(vm: &mut Vm) {
    let tracer =
        &mut Tracer { marker: vm.heap.verifier(), shapes: Vec::new(), is_verifying: true, arrays: VecDeque::new() };
    for address in vm.heap.survivors().collect::<Vec<_>>() {
        // SAFETY: survivors are cells.
        let cell = unsafe { Gc::<Header>::from_address(address) };
        trace(vm, cell, tracer);
        Value::from(cell).cast().into_iter().for_each(|data: Gc<FunctionData>| data.trace_feedback(tracer));
        if let Some(target) = tracer.marker.pop() {
            panic!("heap verification: a live {:?} refers to the dead cell at {target:#x}", cell.kind);
        }
    }
}
