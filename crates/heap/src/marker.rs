//! The marking worklist.

use crate::block::Block;
use crate::{Address, State, large};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    /// Frees young cells only.
    Minor,
    Full,
}

/// A collection in progress. The client marks its roots, then pops cells and marks what they refer to until none is left.
pub struct Marker {
    pub(crate) worklist: Vec<Address>,
    pub(crate) colour: u8,
    pub collection: Collection,
}

impl Marker {
    /// # Safety
    /// `cell` is a cell of the collecting heap that has not been freed, or a static cell.
    #[inline(always)]
    pub unsafe fn mark(&mut self, cell: Address) {
        // SAFETY: the caller's promise.
        if unsafe { self.mark_leaf(cell) } {
            self.worklist.push(cell);
        }
    }

    /// Marks a cell that refers to nothing. Returns whether it was unmarked.
    ///
    /// # Safety
    /// As for `mark`.
    #[inline(always)]
    pub unsafe fn mark_leaf(&mut self, cell: Address) -> bool {
        // SAFETY: static cells count as marked, so only cells of the heap are written.
        unsafe {
            if self.is_marked(cell) {
                return false;
            }
            State::set(cell, self.colour);
            if !large::is_large(cell) {
                Block::containing(cell).mark(cell);
            }
        }
        true
    }

    /// Once the worklist is empty: whether the cell survives.
    ///
    /// # Safety
    /// As for `mark`.
    #[inline(always)]
    pub unsafe fn is_marked(&self, cell: Address) -> bool {
        // SAFETY: the caller's promise.
        unsafe { State::of(cell) & self.colour != 0 }
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<Address> {
        self.worklist.pop()
    }

    /// The size of a cell as allocated. Bytes that the client never wrote are zero.
    ///
    /// # Safety
    /// `cell` is a live cell of a heap.
    #[inline(always)]
    pub unsafe fn size_of(cell: Address) -> usize {
        // SAFETY: the address bit says which kind of header precedes the cell.
        unsafe {
            if large::is_large(cell) {
                large::size_of_cell(cell)
            } else {
                Block::containing(cell).header().cell_size as usize
            }
        }
    }
}
