//! Allocation, and the heap's side of a collection.

use std::mem::offset_of;
use std::time::{Duration, Instant};

use crate::block::Block;
use crate::large::{self, LargeCells};
use crate::lists::Lists;
use crate::policy::{Pause, Policy};
use crate::size::{CLASSES, MAX_SMALL_SIZE, allocation_size, size_class};
use crate::{Address, Collection, Marker, State};

const SWEPT_PER_INCREMENT: usize = 4096;
const DISCARDED_PER_INCREMENT: usize = 512;

/// Zeroed memory that a size class is allocating through. Machine code bumps the cursor too.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Run {
    pub cursor: Address,
    pub limit: Address,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Statistics {
    pub minor_collections: u64,
    pub full_collections: u64,
    /// What was old at the end of the last collection.
    pub old_bytes: usize,
    pub longest_pause: Duration,
    pub total_pause: Duration,
}

#[repr(C)]
pub struct Heap {
    /// The state of a marked cell.
    colour: u8,
    runs: [Run; CLASSES],
    current: [Option<Block>; CLASSES],
    blocks: Lists,
    young_large: LargeCells,
    old_large: LargeCells,
    remembered: Vec<Address>,
    spare_worklist: Vec<Address>,
    /// While the old generation is being marked: its grey cells.
    grey: Option<Vec<Address>>,
    /// An increment has run out of grey cells.
    may_conclude: bool,
    allocated: usize,
    allocated_at_increment: usize,
    old_external_bytes: usize,
    young_external_bytes: usize,
    policy: Policy,
    statistics: Statistics,
}

impl Heap {
    /// Where in the heap the colour is.
    pub const COLOUR: usize = offset_of!(Self, colour);

    /// A stressed heap collects very often and poisons what it frees.
    pub fn new(is_stressed: bool, limit: usize) -> Self {
        Self {
            colour: State::OLD,
            runs: [Run::default(); CLASSES],
            current: [None; CLASSES],
            blocks: Lists::new(is_stressed),
            young_large: LargeCells::default(),
            old_large: LargeCells::default(),
            remembered: Vec::new(),
            spare_worklist: Vec::new(),
            grey: None,
            may_conclude: false,
            allocated: 0,
            allocated_at_increment: 0,
            old_external_bytes: 0,
            young_external_bytes: 0,
            policy: Policy::new(is_stressed, limit),
            statistics: Statistics::default(),
        }
    }

    /// Where in the heap the `Run` for a small size is.
    pub const fn run_offset(size: usize) -> usize {
        offset_of!(Self, runs) + size_class(size) * size_of::<Run>()
    }

    pub fn statistics(&self) -> Statistics {
        self.statistics
    }

    /// Zeroed memory from the current run, if it has room.
    #[inline(always)]
    pub fn allocate_quickly(&mut self, size: usize) -> Option<Address> {
        if size > MAX_SMALL_SIZE {
            return None;
        }
        let run = &mut self.runs[size_class(size)];
        let cell = run.cursor;
        (cell < run.limit).then(|| {
            run.cursor += allocation_size(size);
            cell
        })
    }

    /// Zeroed memory, without collecting. Only a large request can fail.
    pub fn allocate(&mut self, size: usize) -> Option<Address> {
        if size > MAX_SMALL_SIZE {
            let cell = self.young_large.allocate(size)?;
            self.allocated += size;
            return Some(cell);
        }
        let class = size_class(size);
        loop {
            if let Some(cell) = self.allocate_quickly(size) {
                return Some(cell);
            }
            if let Some(run) = self.current[class].and_then(Block::take_run) {
                self.allocated += run.len();
                self.runs[class] = Run { cursor: run.start, limit: run.end };
                if self.policy.is_stressed {
                    self.runs[class].limit = run.end.min(run.start + 8 * allocation_size(size));
                    self.allocated -= run.end - self.runs[class].limit;
                    self.current[class].inspect(|block| block.retreat(self.runs[class].limit));
                }
                continue;
            }
            self.current[class] = Some(self.blocks.take(class));
        }
    }

    /// Counts memory outside the heap that a collection could free.
    pub fn charge(&mut self, bytes: usize) {
        self.allocated += bytes;
        self.young_external_bytes += bytes;
    }

    /// The pause that should precede the next allocation, if any. Sweeping needs no client, and is done here.
    #[inline]
    pub fn due_pause(&mut self) -> Option<Pause> {
        if self.allocated >= self.policy.next_nursery() || self.may_conclude {
            let is_under_way = self.is_marking() || self.blocks.is_sweeping();
            return Some(self.policy.next_collection(self.old_bytes(), is_under_way));
        }
        if self.allocated - self.allocated_at_increment < self.policy.increment() {
            return None;
        }
        if self.is_marking() {
            return Some(Pause::Increment);
        }
        self.allocated_at_increment = self.allocated;
        if self.blocks.is_sweeping() || self.blocks.has_surplus() || self.old_large.has_dying() {
            let start = Instant::now();
            self.sweep(SWEPT_PER_INCREMENT);
            self.blocks.discard(DISCARDED_PER_INCREMENT);
            self.old_large.release_some();
            self.count_pause(start);
        }
        None
    }

    pub fn count_pause(&mut self, start: Instant) {
        let duration = start.elapsed();
        self.statistics.total_pause += duration;
        self.statistics.longest_pause = self.statistics.longest_pause.max(duration);
    }

    /// Whether the marking of the old generation has begun and not ended.
    #[inline]
    pub fn is_marking(&self) -> bool {
        self.grey.is_some()
    }

    /// Whether this much more would stay within the limit, were everything in the heap live.
    #[inline]
    pub fn has_room_for(&self, bytes: usize) -> bool {
        (self.old_bytes() + self.allocated).saturating_add(bytes) <= self.policy.limit
    }

    fn old_bytes(&self) -> usize {
        self.blocks.old_bytes + self.old_large.bytes + self.old_external_bytes
    }

    /// Whether a cell in this state is young or white, so that the collector must hear of a new reference to it.
    #[inline(always)]
    pub fn is_unmarked(&self, state: u8) -> bool {
        state & self.colour == 0
    }

    /// Makes a cell a root of the next minor collection: an old cell that now refers to a young one, or a young
    /// cell that is referred to from somewhere that the collection will not look.
    ///
    /// # Safety
    /// `cell` is a live cell of this heap, and not already remembered.
    #[inline]
    pub unsafe fn remember(&mut self, cell: Address) {
        // SAFETY: the caller's promise.
        unsafe { State::set(cell, State::REMEMBERED) };
        self.remembered.push(cell);
    }

    /// Makes a cell old at once, if it is large, so that no minor collection has to trace it.
    ///
    /// # Safety
    /// `cell` is a young cell of this heap, and each young cell that it refers to is remembered.
    pub unsafe fn tenure(&mut self, cell: Address) {
        if large::is_large(cell) {
            // SAFETY: the caller's promise.
            unsafe { State::set(cell, self.colour) };
            self.grey.iter_mut().for_each(|grey| grey.push(cell));
        }
    }

    /// Makes a white cell grey.
    ///
    /// # Safety
    /// `cell` is a live, white cell of this heap.
    pub unsafe fn shade(&mut self, cell: Address) {
        // SAFETY: the caller's promise.
        unsafe { State::mark(cell, self.colour, true) };
        self.grey.as_mut().expect("cells are white only during marking").push(cell);
    }

    #[inline]
    pub fn remembered_count(&self) -> usize {
        self.remembered.len()
    }

    /// Starts a pause. Unless it is an increment, every cell that a word of `ambiguous` points into is a root.
    pub fn begin(&mut self, pause: Pause, ambiguous: impl Iterator<Item = usize>) -> Marker {
        let is_starting = !self.is_marking() && matches!(pause, Pause::StartMarking | Pause::Full);
        if is_starting {
            self.old_large.release_all();
            self.sweep(usize::MAX);
            self.colour ^= State::STATIC;
            self.grey = Some(Vec::new());
        }
        let mut marker = Marker::new(std::mem::take(&mut self.spare_worklist), self.colour);
        if let Some(grey) = &mut self.grey {
            (marker.grey, marker.marks_old) = (std::mem::take(grey), true);
            marker.budget = self.policy.budget();
        }
        if pause == Pause::Increment {
            marker.takes_young = false;
            return marker;
        }
        if pause == Pause::Full {
            marker.conclude();
            // Old cells that are only remembered may be dead, if no marked cell has been passed over since.
            self.remembered.retain(|_| !is_starting);
        }
        for (run, block) in self.runs.iter_mut().zip(&mut self.current) {
            if let Some(block) = block.take().filter(|_| run.cursor < run.limit) {
                block.retreat(run.cursor);
            }
            *run = Run::default();
        }
        if pause != Pause::Full && self.policy.is_tenuring() && !self.may_conclude {
            let state = if self.is_marking() { self.colour ^ State::STATIC } else { self.colour };
            self.blocks.promote_nursery(state);
            // SAFETY: listed cells are not freed.
            unsafe {
                self.young_large
                    .cells()
                    .iter()
                    .filter(|&&cell| !State::is_old(State::of(cell)))
                    .for_each(|&cell| State::set(cell, state))
            };
        }
        self.young_large.sort();
        marker.worklist.extend(ambiguous.filter_map(|word| self.cell_around(word)));
        marker.worklist.append(&mut self.remembered);
        marker
    }

    /// The live cell that `address` points into.
    pub fn cell_around(&self, address: Address) -> Option<Address> {
        let large = || self.young_large.cell_around(address).or_else(|| self.old_large.cell_around(address));
        self.blocks.cell_around(address).unwrap_or_else(large)
    }

    /// Ends an increment. `is_exhausted` says that the client has nothing more to trace either.
    pub fn finish_increment(&mut self, marker: Marker, is_exhausted: bool) {
        (self.may_conclude, self.allocated_at_increment) = (is_exhausted, self.allocated);
        (self.spare_worklist, self.grey) = (marker.worklist, Some(marker.grey));
    }

    /// Frees what does not survive. `external_bytes` is what survivors own outside the heap; after a minor
    /// collection, `None` assumes that all that was charged is still there.
    pub fn finish(&mut self, marker: Marker, external_bytes: Option<usize>) {
        let old_before = self.old_bytes();
        // SAFETY: listed cells are not freed yet.
        let is_live = |cell| unsafe { marker.survives(cell) };
        self.young_large.retain(is_live);
        // Huge cells may die young again and again, with no time between to give them back in pieces.
        self.young_large.release_all();
        if marker.collection == Collection::Full {
            self.old_large.retain(is_live);
        }
        self.old_large.take_from(&mut self.young_large);
        self.old_large.sort();
        let charged = self.old_external_bytes + std::mem::take(&mut self.young_external_bytes);
        self.old_external_bytes = external_bytes.unwrap_or(charged);
        let allocated = std::mem::take(&mut self.allocated);
        (self.allocated_at_increment, self.may_conclude) = (0, false);
        match marker.collection {
            Collection::Minor => {
                self.statistics.minor_collections += 1;
                self.grey = marker.marks_old.then_some(marker.grey);
                self.blocks.file_nursery();
                self.policy.learn_from_minor(allocated, old_before, self.old_bytes());
            }
            Collection::Full => {
                self.statistics.full_collections += 1;
                self.grey = None;
                self.blocks.start_sweeping();
                self.blocks.sweep(if self.policy.is_stressed { usize::MAX } else { SWEPT_PER_INCREMENT });
                self.learn_if_swept();
            }
        }
        self.statistics.old_bytes = self.old_bytes();
        self.spare_worklist = marker.worklist;
    }

    /// Does all the sweeping that is left, and gives back the memory that is not needed.
    pub fn finish_sweeping(&mut self) {
        self.sweep(usize::MAX);
        self.blocks.discard(usize::MAX);
        self.old_large.release_all();
    }

    fn sweep(&mut self, count: usize) {
        if self.blocks.is_sweeping() {
            self.blocks.sweep(count);
            self.learn_if_swept();
        }
    }

    fn learn_if_swept(&mut self) {
        if !self.blocks.is_sweeping() {
            self.statistics.old_bytes = self.old_bytes();
            self.policy.learn_from_full(self.old_bytes());
            self.blocks.keep_unused(2 * self.policy.nursery + self.policy.old_limit - self.old_bytes());
        }
    }

    /// A marker that yields only cells that did not survive the last collection.
    pub fn verifier(&self) -> Marker {
        Marker::new(Vec::new(), if self.is_marking() { State::STATIC } else { self.colour })
    }

    /// Every cell that survived the last collection. Call it once sweeping is over, before allocating again.
    pub fn survivors(&self) -> impl Iterator<Item = Address> {
        self.blocks.cells().chain(self.old_large.cells().iter().copied())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn collect(heap: &mut Heap, pause: Pause, roots: &[Address]) {
        let mut marker = heap.begin(pause, roots.iter().copied());
        while marker.pop().is_some() {}
        heap.finish(marker, None);
    }

    #[test]
    fn an_interior_pointer_keeps_a_cell_of_any_size() {
        let mut heap = Heap::new(false, usize::MAX);
        let cells = [48, 48, 100_000, 100_000].map(|size| heap.allocate(size).unwrap());
        collect(&mut heap, Pause::Minor, &[cells[1] + 40, cells[3] + 99_000]);
        assert_eq!(heap.survivors().collect::<Vec<_>>(), [cells[1], cells[3]]);
    }

    #[test]
    fn a_stale_word_does_not_revive_a_dead_cell() {
        let mut heap = Heap::new(false, usize::MAX);
        let [kept, dead] = [32, 32].map(|size| heap.allocate(size).unwrap());
        collect(&mut heap, Pause::Minor, &[kept]);
        collect(&mut heap, Pause::Full, &[kept, dead]);
        assert_eq!(heap.survivors().collect::<Vec<_>>(), [kept]);
    }

    #[test]
    fn only_a_full_collection_frees_old_cells() {
        let mut heap = Heap::new(false, usize::MAX);
        let cell = heap.allocate(64).unwrap();
        collect(&mut heap, Pause::Minor, &[cell]);
        collect(&mut heap, Pause::Minor, &[]);
        assert_eq!(heap.statistics().old_bytes, 64);
        collect(&mut heap, Pause::Full, &[]);
        assert_eq!(heap.statistics().old_bytes, 0);
    }

    #[test]
    fn a_marking_in_pieces_keeps_what_is_shaded_or_promoted_and_no_more() {
        let mut heap = Heap::new(false, usize::MAX);
        let [root, shaded, dead] = [(); 3].map(|()| heap.allocate(32).unwrap());
        collect(&mut heap, Pause::Minor, &[root, shaded, dead]);
        collect(&mut heap, Pause::StartMarking, &[root]);
        assert_eq!(heap.survivors().count(), 3);
        // SAFETY: nothing has marked the cell.
        unsafe { heap.shade(shaded) };
        let promoted = heap.allocate(32).unwrap();
        collect(&mut heap, Pause::Minor, &[promoted]);
        collect(&mut heap, Pause::Full, &[]);
        assert_eq!(heap.survivors().collect::<Vec<_>>(), [root, shaded, promoted]);
    }

    #[test]
    fn a_stale_word_revives_nothing_in_an_unswept_block() {
        let mut heap = Heap::new(false, usize::MAX);
        let cells: Vec<_> = (0..8 * SWEPT_PER_INCREMENT).map(|_| heap.allocate(MAX_SMALL_SIZE).unwrap()).collect();
        collect(&mut heap, Pause::Minor, &cells);
        collect(&mut heap, Pause::Full, &[]);
        assert!(heap.blocks.is_sweeping() && cells.iter().all(|&cell| heap.cell_around(cell).is_none()));
        heap.finish_sweeping();
        assert_eq!(heap.statistics().old_bytes, 0);
    }
}
