//! A generational, non-moving heap with conservative roots.
//!
//! Small cells are bump-allocated through the free runs of size-class blocks; large ones come from the system
//! allocator. Marks are sticky: a cell that survives a collection is old, and a minor collection traces only young
//! cells and those that the write barrier remembered. No cell is swept, because a free run is just a gap between marks.
//!
//! A large old generation is marked in increments between allocations. The write barrier then also reports references
//! to old cells that are not marked yet, and the marking ends in the first minor collection that leaves none to trace.
//!
//! The heap owns one byte of every cell, its [`State`]. What the other bytes mean is the tracer's business.

mod block;
mod large;
mod lists;
mod marker;
mod policy;
mod size;
mod space;

pub use marker::{Collection, Marker};
pub use policy::Pause;
pub use size::{MAX_SMALL_SIZE, allocation_size, size_class};
pub use space::{Heap, Run, Statistics};

/// The address of a cell.
pub type Address = usize;

/// The collector's byte in a cell's header.
pub struct State;

impl State {
    /// Where the byte is, from the start of the cell.
    pub const OFFSET: usize = 7;
    /// Allocated since the last collection. New memory is zeroed, so this needs no store.
    pub const YOUNG: u8 = 0;
    /// A root of the next minor collection. It is negative and has both colours, so it passes both tests of the barrier.
    pub const REMEMBERED: u8 = 0x80 | Self::STATIC;
    /// One of the two colours of old cells, which swap when a marking of the old generation starts.
    pub const OLD: u8 = 2;
    /// A cell outside the heap. It has both colours, so it is never marked or written.
    pub const STATIC: u8 = 6;

    #[inline(always)]
    pub const fn is_old(state: u8) -> bool {
        state as i8 > 0
    }

    /// # Safety
    /// `cell` is a live cell of the heap.
    #[inline(always)]
    pub(crate) unsafe fn mark(cell: Address, colour: u8, marks_old: bool) {
        // SAFETY: the caller's promise, and small cells are in blocks.
        unsafe {
            Self::set(cell, colour);
            if !large::is_large(cell) {
                block::Block::containing(cell).mark(cell, marks_old);
            }
        }
    }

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
