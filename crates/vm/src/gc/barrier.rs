//! The write barrier. It reports each new reference from an old cell to one that is young, or not marked yet.

#![expect(unsafe_code)]

use smallblock_heap::State;

use crate::cell::{Gc, Header, Kind};
use crate::object::Array;
use crate::{Value, Vm};

/// An old cell with more values than this is not rescanned for one store: the young value is remembered instead.
const LARGE_OWNER: usize = 256;
/// Rescanning more values than this would make a long pause.
const HUGE_OWNER: usize = 256 * 1024;

/// To be called when `owner` comes to refer to `value`.
#[inline(always)]
pub fn barrier(vm: &mut Vm, owner: Gc<Header>, value: Value) {
    if State::is_old(owner.state())
        && let Some(cell) = value.as_cell().filter(|cell| vm.heap.is_unmarked(cell.state()))
    {
        remember(vm, owner, cell);
    }
}

/// The barrier's slow path: an old owner refers to an unmarked cell.
#[inline(never)]
pub fn remember(vm: &mut Vm, owner: Gc<Header>, unmarked: Gc<Header>) {
    let size = match owner.kind {
        Kind::Array => Value::from(owner).cast::<Array>().map_or(0, |array| array.stored().len()),
        Kind::Table | Kind::WeakTable | Kind::Environment | Kind::Record => owner.word.get() as usize,
        _ => 0,
    };
    // Remembering values costs garbage that lives too long, so it stops once a rescan would be as cheap.
    let is_rescan_dear = size > HUGE_OWNER || size > LARGE_OWNER && vm.heap.remembered_count() < size / 8;
    if is_rescan_dear || unmarked.state() != State::YOUNG { keep(vm, unmarked) } else { barrier_all(vm, owner) }
}

/// To be called when `owner` may have come to refer to anything.
#[inline]
pub(crate) fn barrier_all(vm: &mut Vm, owner: Gc<Header>) {
    if State::is_old(owner.state()) {
        // SAFETY: the cell is live, and old rather than remembered.
        unsafe { vm.heap.remember(owner.address()) };
    }
}

/// The barrier for a reference from somewhere that only a marking of the old generation looks. The value survives
/// the next minor collection, and any marking that is under way.
#[inline]
pub fn keep(vm: &mut Vm, value: impl Into<Value>) {
    match value.into().as_cell().filter(|cell| vm.heap.is_unmarked(cell.state())) {
        // SAFETY: the cell is live, and young rather than remembered.
        Some(cell) if cell.state() == State::YOUNG => unsafe { vm.heap.remember(cell.address()) },
        // SAFETY: the cell is live, and an unmarked cell that is not young is white.
        Some(cell) => unsafe { vm.heap.shade(cell.address()) },
        None => {}
    }
}

#[inline]
pub(crate) fn keep_if_old(vm: &mut Vm, owner: Gc<Header>, storage: Gc<Header>) {
    if State::is_old(owner.state()) {
        keep(vm, storage);
    }
}

/// To be called when a new cell has been filled with nothing but what `original` refers to.
#[inline]
pub(crate) fn inherit_age(vm: &mut Vm, copy: Gc<Header>, original: Gc<Header>) {
    if copy.word.get() as usize > HUGE_OWNER && State::is_old(original.state()) {
        // SAFETY: the young cells that an old one refers to are remembered, unless it is itself.
        unsafe { vm.heap.tenure(copy.address()) };
    }
}
