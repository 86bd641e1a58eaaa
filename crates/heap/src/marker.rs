//! The marking worklist.
//!
//! While the old generation is being marked, an old cell is *white* until it gets the current colour, and then *grey*
//! until it has been traced. A pause traces all young cells or none, and as many old ones as its budget allows.

use crate::block::Block;
use crate::{Address, State, large};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    /// Frees young cells only.
    Minor,
    Full,
}

const PREFETCHED: usize = 16;
/// Set in an arriving address whose cell is marked already.
const GREY: Address = 1;

/// A pause in progress. The client marks its roots, then pops cells and marks what they refer to until none is left.
pub struct Marker {
    /// Cells that have been referred to. They are marked as they are taken off, so nothing looks at one before then.
    pub(crate) worklist: Vec<Address>,
    /// Cells that have left the worklist and are on their way into the cache: a ring, from `taken` to `added`.
    arriving: [Address; PREFETCHED],
    added: usize,
    taken: usize,
    /// Old cells that are marked and not traced. They outlast the pause.
    pub(crate) grey: Vec<Address>,
    pub(crate) colour: u8,
    /// How many more references the pause may follow before it stops tracing old cells.
    pub(crate) budget: isize,
    pub(crate) takes_young: bool,
    pub(crate) marks_old: bool,
    pub(crate) collection: Collection,
}

impl Marker {
    /// For a minor collection.
    pub(crate) fn new(worklist: Vec<Address>, colour: u8) -> Self {
        Self {
            worklist,
            arriving: [0; PREFETCHED],
            added: 0,
            taken: 0,
            grey: Vec::new(),
            colour,
            budget: 0,
            takes_young: true,
            marks_old: false,
            collection: Collection::Minor,
        }
    }

    /// What the pause will free.
    #[inline]
    pub fn collection(&self) -> Collection {
        self.collection
    }

    /// Whether the pause is part of marking the old generation.
    #[inline]
    pub fn marks_old(&self) -> bool {
        self.marks_old
    }

    #[inline]
    pub fn has_budget(&self) -> bool {
        self.budget > 0
    }

    /// Counts work that involves no cell.
    #[inline]
    pub fn spend(&mut self, references: usize) {
        self.budget -= references as isize;
    }

    /// Once `pop` has run dry: whether no grey cell is left for another pause.
    pub fn is_exhausted(&self) -> bool {
        self.grey.is_empty()
    }

    /// Makes a minor collection, which has found the marking of old cells complete, a full one.
    pub fn conclude(&mut self) {
        debug_assert!(self.marks_old && self.takes_young);
        (self.collection, self.budget) = (Collection::Full, isize::MAX);
    }

    /// # Safety
    /// `cell` is a cell of the collecting heap that has not been freed, or a static cell.
    #[inline(always)]
    pub unsafe fn mark(&mut self, cell: Address) {
        self.worklist.push(cell);
    }

    /// Marks the words that `is_cell` accepts.
    ///
    /// # Safety
    /// Each of those is as `mark` requires.
    #[inline(always)]
    pub unsafe fn mark_among(&mut self, words: &[usize], is_cell: impl Fn(usize) -> bool) {
        self.worklist.reserve(words.len());
        let (start, mut length) = (self.worklist.as_mut_ptr(), self.worklist.len());
        // Which words are cells is unpredictable, so each is written and only some are kept.
        for &word in words {
            // SAFETY: there is room for every word.
            unsafe { start.add(length).write(word) };
            length += usize::from(is_cell(word));
        }
        // SAFETY: every place below the new length has been written.
        unsafe { self.worklist.set_len(length) };
    }

    /// Marks a cell that refers to nothing. Returns its former state if it was unmarked.
    ///
    /// # Safety
    /// As for `mark`.
    #[inline(always)]
    pub unsafe fn mark_leaf(&mut self, cell: Address) -> Option<u8> {
        // SAFETY: static cells count as marked, so only cells of the heap are written.
        unsafe {
            let state = State::of(cell);
            if State::is_old(state) && state & self.colour != 0 || !self.takes_young && !State::is_old(state) {
                return None;
            }
            State::mark(cell, self.colour, self.marks_old);
            Some(state)
        }
    }

    /// Once the worklist is empty: whether the cell survives.
    ///
    /// # Safety
    /// As for `mark`.
    #[inline(always)]
    pub unsafe fn survives(&self, cell: Address) -> bool {
        // SAFETY: the caller's promise.
        let state = unsafe { State::of(cell) };
        State::is_old(state) && (self.collection == Collection::Minor || state & self.colour != 0)
    }

    /// A cell to trace, and whether it may refer to young cells that nothing else does.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<(Address, bool)> {
        loop {
            while self.added - self.taken < PREFETCHED {
                let grey = || self.grey.pop_if(|_| self.budget > 0).map(|cell| cell | GREY);
                let Some(next) = self.worklist.pop().or_else(grey) else { break };
                Block::prefetch_cell(next);
                self.arriving[self.added % PREFETCHED] = next;
                self.added += 1;
            }
            if self.added == self.taken {
                return None;
            }
            let cell = self.arriving[self.taken % PREFETCHED];
            self.taken += 1;
            self.budget -= 1;
            if cell & GREY != 0 {
                return Some((cell - GREY, false));
            }
            // SAFETY: `mark` was given the cell.
            match unsafe { self.mark_leaf(cell) }.map(State::is_old) {
                Some(true) if self.budget <= 0 && self.marks_old => self.grey.push(cell),
                Some(is_old) => return Some((cell, !is_old)),
                None => {}
            }
        }
    }

    /// Takes back the cells that `mark` was given, so that a client can list references without marking any.
    pub fn take_referred(&mut self) -> impl Iterator<Item = Address> {
        self.worklist.drain(..)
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
