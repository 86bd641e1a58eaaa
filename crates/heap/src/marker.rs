//! The marking worklist.

use smallblock_platform::memory::prefetch;

use crate::block::Block;
use crate::{Address, State, large};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    /// Frees young cells only.
    Minor,
    Full,
}

const PREFETCHED: usize = 16;

/// A collection in progress. The client marks its roots, then pops cells and marks what they refer to until none is left.
pub struct Marker {
    /// Cells that have been referred to. They are marked as they are taken off, so nothing looks at one before then.
    pub(crate) worklist: Vec<Address>,
    /// Cells that have left the worklist and are on their way into the cache. Zero is none.
    arriving: [Address; PREFETCHED],
    turn: usize,
    pub(crate) colour: u8,
    pub collection: Collection,
}

impl Marker {
    pub(crate) fn new(worklist: Vec<Address>, colour: u8, collection: Collection) -> Self {
        Self { worklist, arriving: [0; PREFETCHED], turn: 0, colour, collection }
    }

    /// # Safety
    /// `cell` is a cell of the collecting heap that has not been freed, or a static cell.
    #[inline(always)]
    pub unsafe fn mark(&mut self, cell: Address) {
        self.worklist.push(cell);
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

    /// A cell that has just been marked.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<Address> {
        let mut idle_turns = 0;
        while idle_turns < PREFETCHED {
            let next = self.worklist.pop().inspect(|&cell| prefetch(cell)).unwrap_or(0);
            self.turn = (self.turn + 1) % PREFETCHED;
            let cell = std::mem::replace(&mut self.arriving[self.turn], next);
            // SAFETY: `mark` was given the cell.
            if cell != 0 && unsafe { self.mark_leaf(cell) } {
                return Some(cell);
            }
            idle_turns = if next == 0 { idle_turns + 1 } else { 0 };
        }
        None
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
