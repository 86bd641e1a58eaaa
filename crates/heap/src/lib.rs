//! A generational, non-moving heap with conservative roots.
//!
//! Small cells are bump-allocated through the free runs of size-class blocks; large ones come from the system
//! allocator. Marks are sticky: a cell that survives a collection is old, and a minor collection traces only young
//! cells and those that the write barrier remembered. Nothing is swept, because a free run is just a gap between marks.
//!
//! The heap owns one byte of every cell, its [`State`]. What the other bytes mean is the tracer's business.

mod block;
mod large;
mod marker;
mod policy;
mod space;

pub use marker::{Collection, Marker};
pub use space::{Heap, MAX_SMALL_SIZE, Run, Statistics, allocation_size, size_class};

/// The address of a cell.
pub type Address = usize;

/// The collector's byte in a cell's header.
pub struct State;

impl State {
    /// Where the byte is, from the start of the cell.
    pub const OFFSET: usize = 7;
    /// Allocated since the last collection. New memory is zeroed, so this needs no store.
    pub const YOUNG: u8 = 0;
    /// A root of the next minor collection.
    pub const REMEMBERED: u8 = 1;
    /// This and all higher states are old. Old cells have one of two colours, which swap at each full collection.
    pub const OLD: u8 = 2;
    /// A cell outside the heap. It has both colours, so it is never marked or written.
    pub const STATIC: u8 = 6;

    /// # Safety
    /// `cell` is a live or static cell.
    #[inline(always)]
    pub unsafe fn of(cell: Address) -> u8 {
        // SAFETY: every cell is at least a header long.
        unsafe { *((cell + Self::OFFSET) as *const u8) }
    }

    /// # Safety
    /// `cell` is a live cell of the heap.
    #[inline(always)]
    pub(crate) unsafe fn set(cell: Address, state: u8) {
        // SAFETY: as above, and heap cells are writable.
        unsafe { *((cell + Self::OFFSET) as *mut u8) = state }
    }
}
