//! Allocation, the write barrier, and the collector's knowledge of cells and roots.
//!
//! Any allocation may collect. The native stack and the register stack are scanned conservatively, so a value in a
//! local variable is safe. A new cell is zeroed, and tracing skips zero words, so a half-built cell is safe too.

mod barrier;
mod collector;
pub mod snapshot;
mod tracer;

pub use barrier::{barrier, keep, remember};
pub(crate) use barrier::{barrier_all, inherit_age, keep_if_old};
pub(crate) use collector::{Collector, finalize_all};
pub use collector::{collect, collect_leftovers};
pub use smallblock_heap::Collection;
pub use tracer::Tracer;
pub(crate) use tracer::has_raw_fields;

use crate::cell::{Gc, Header, Kind};
use crate::{Completion, Termination, Value, Vm};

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
    if let Some(pause) = vm.heap.due_pause() {
        collector::pause(vm, pause);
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
#[expect(unsafe_code)]
pub(crate) fn allocate<T>(vm: &mut Vm, cell: T, tail: usize) -> Gc<T> {
    let address = allocate_bytes(vm, size_of::<T>() + tail);
    // SAFETY: the memory is fresh, aligned and big enough.
    unsafe {
        (address as *mut T).write(cell);
        Gc::from_address(address)
    }
}

/// The cell that any word points into, unless it has been found dead.
#[expect(unsafe_code)]
pub(crate) fn cell_around(vm: &Vm, word: usize) -> Option<Value> {
    // SAFETY: the heap gives only cells that it has handed out and not freed.
    vm.heap.cell_around(word).map(|address| unsafe { Gc::<Header>::from_address(address) }.into())
}

/// A storage cell whose `tail` is `size` zero bytes, aligned to 8, unless the system has no room for it.
#[expect(unsafe_code)]
pub(crate) fn try_allocate_storage(vm: &mut Vm, size: usize) -> Option<Gc<Header>> {
    afford(vm, size).ok()?;
    let address = try_allocate(vm, size.checked_add(size_of::<Header>())?)?;
    // SAFETY: the memory is fresh, and a storage cell is only a header.
    unsafe {
        (address as *mut Header).write(Header::new(Kind::Storage, 0, 0));
        Some(Gc::from_address(address))
    }
}
