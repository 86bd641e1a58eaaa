//! Allocation, and the heap's side of a collection.

use std::mem::offset_of;

use crate::block::{BLOCK_SIZE, Block, Chunks, GRANULE, PAYLOAD};
use crate::large::LargeCells;
use crate::policy::Policy;
use crate::{Address, Collection, Marker, State};

const CLASS_SIZES: [u16; 29] = [
    16, 32, 48, 64, 80, 96, 112, 128, 144, 160, 192, 224, 256, 288, 352, 416, 496, 576, 672, 800, 944, 1152, 1344,
    1616, 2016, 2304, 2688, 3232, 4048,
];
/// Up to here each granule has a class, and arithmetic spares an allocation two dependent loads.
const LARGEST_EVEN_CLASS: usize = 160;
const _: () = assert!(CLASS_SIZES[LARGEST_EVEN_CLASS / GRANULE - 1] as usize == LARGEST_EVEN_CLASS);
const CLASSES: usize = CLASS_SIZES.len();
pub const MAX_SMALL_SIZE: usize = CLASS_SIZES[CLASSES - 1] as usize;
/// Has neither colour, and is no valid kind of cell.
const POISON: u8 = 0xd9;

const CLASS_BY_GRANULES: [u8; MAX_SMALL_SIZE / GRANULE + 1] = {
    let mut table = [0; MAX_SMALL_SIZE / GRANULE + 1];
    let (mut granules, mut class) = (0, 0);
    while granules < table.len() {
        if granules * GRANULE > CLASS_SIZES[class] as usize {
            class += 1;
        }
        table[granules] = class as u8;
        granules += 1;
    }
    table
};

/// The class of a size up to `MAX_SMALL_SIZE`.
#[inline(always)]
pub const fn size_class(size: usize) -> usize {
    if size.wrapping_sub(1) < LARGEST_EVEN_CLASS {
        (size - 1) / GRANULE
    } else {
        CLASS_BY_GRANULES[size.div_ceil(GRANULE)] as usize
    }
}

/// How many bytes a request for `size` really gets.
#[inline(always)]
pub const fn allocation_size(size: usize) -> usize {
    if size.wrapping_sub(1) < LARGEST_EVEN_CLASS {
        (size + GRANULE - 1) & !(GRANULE - 1)
    } else if size <= MAX_SMALL_SIZE {
        CLASS_SIZES[size_class(size)] as usize
    } else {
        size
    }
}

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
}

#[repr(C)]
pub struct Heap {
    runs: [Run; CLASSES],
    current: [Option<Block>; CLASSES],
    /// Blocks with old cells and enough free space to allocate in.
    recyclable: [Vec<Block>; CLASSES],
    /// Blocks that may hold young cells.
    nursery: Vec<Block>,
    /// Blocks with too little free space to bother with until the next full collection.
    crowded: Vec<Block>,
    unused: Vec<Block>,
    /// How many of the first unused blocks have given their pages back.
    discarded: usize,
    chunks: Chunks,
    young_large: LargeCells,
    old_large: LargeCells,
    remembered: Vec<Address>,
    spare_worklist: Vec<Address>,
    colour: u8,
    allocated: usize,
    old_small_bytes: usize,
    old_external_bytes: usize,
    young_external_bytes: usize,
    policy: Policy,
    statistics: Statistics,
}

impl Heap {
    /// A stressed heap collects very often and poisons what it frees.
    pub fn new(is_stressed: bool, limit: usize) -> Self {
        Self {
            runs: [Run::default(); CLASSES],
            current: [None; CLASSES],
            recyclable: std::array::from_fn(|_| Vec::new()),
            nursery: Vec::new(),
            crowded: Vec::new(),
            unused: Vec::new(),
            discarded: 0,
            chunks: Chunks::default(),
            young_large: LargeCells::default(),
            old_large: LargeCells::default(),
            remembered: Vec::new(),
            spare_worklist: Vec::new(),
            colour: State::OLD,
            allocated: 0,
            old_small_bytes: 0,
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
            let block = self.recyclable[class].pop().unwrap_or_else(|| {
                let block = self.unused.pop().unwrap_or_else(|| self.chunks.take_block());
                self.discarded = self.discarded.min(self.unused.len());
                block.dedicate(CLASS_SIZES[class]);
                block
            });
            self.recyclable[class].last().or(self.unused.last()).inspect(|next| next.prefetch_header());
            self.nursery.push(block);
            self.current[class] = Some(block);
        }
    }

    /// Counts memory outside the heap that a collection could free.
    #[inline]
    pub fn charge(&mut self, bytes: usize) {
        self.allocated += bytes;
        self.young_external_bytes += bytes;
    }

    /// The collection that should precede the next allocation, if any.
    #[inline]
    pub fn due_collection(&self) -> Option<Collection> {
        (self.allocated >= self.policy.nursery).then(|| self.policy.next_collection(self.old_bytes()))
    }

    /// Whether this much more would stay within the limit, were everything in the heap live.
    #[inline]
    pub fn has_room_for(&self, bytes: usize) -> bool {
        (self.old_bytes() + self.allocated).saturating_add(bytes) <= self.policy.limit
    }

    fn old_bytes(&self) -> usize {
        self.old_small_bytes + self.old_large.bytes + self.old_external_bytes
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

    pub fn remembered_count(&self) -> usize {
        self.remembered.len()
    }

    /// Starts a collection, with every cell that a word of `ambiguous` points into as a root.
    pub fn begin(&mut self, collection: Collection, ambiguous: impl Iterator<Item = usize>) -> Marker {
        for (run, block) in self.runs.iter_mut().zip(&mut self.current) {
            if let Some(block) = block.take().filter(|_| run.cursor < run.limit) {
                block.retreat(run.cursor);
            }
            *run = Run::default();
        }
        self.young_large.sort();
        // Marks say which cells exist, so words are resolved before a full collection clears them.
        let mut roots: Vec<Address> = ambiguous.filter_map(|word| self.cell_around(word)).collect();
        if collection == Collection::Full {
            self.colour ^= State::STATIC;
            self.remembered.clear();
            self.nursery.append(&mut self.crowded);
            self.recyclable.iter_mut().for_each(|blocks| self.nursery.append(blocks));
            self.nursery.iter().for_each(|block| block.clear_marks());
        }
        roots.append(&mut self.remembered);
        let mut marker = Marker::new(std::mem::take(&mut self.spare_worklist), self.colour, collection);
        for cell in roots {
            // SAFETY: found cells exist, and nothing is freed between `remember` and here.
            unsafe { marker.mark(cell) };
        }
        marker
    }

    /// The live cell that `address` points into.
    pub fn cell_around(&self, address: Address) -> Option<Address> {
        match self.chunks.block_around(address) {
            Some(block) => block.cell_around(address),
            None => self.young_large.cell_around(address).or_else(|| self.old_large.cell_around(address)),
        }
    }

    /// Frees what was not marked. `external_bytes` is what survivors own outside the heap; after a minor
    /// collection, `None` assumes that all that was charged is still there.
    pub fn finish(&mut self, marker: Marker, external_bytes: Option<usize>) {
        let old_before = self.old_bytes();
        // SAFETY: listed cells are not freed yet.
        let is_live = |cell| unsafe { marker.is_marked(cell) };
        self.young_large.retain(is_live);
        if marker.collection == Collection::Full {
            self.old_large.retain(is_live);
        }
        self.old_large.take_from(&mut self.young_large);
        self.old_large.sort();
        let charged = self.old_external_bytes + std::mem::take(&mut self.young_external_bytes);
        self.old_external_bytes = external_bytes.unwrap_or(charged);

        let mut nursery = std::mem::take(&mut self.nursery);
        nursery.drain(..).for_each(|block| self.file(block));
        self.nursery = nursery;
        self.allocated = 0;
        self.policy.learn(marker.collection, old_before, self.old_bytes());
        self.statistics.old_bytes = self.old_bytes();
        match marker.collection {
            Collection::Minor => self.statistics.minor_collections += 1,
            Collection::Full => {
                self.statistics.full_collections += 1;
                self.discard_surplus();
            }
        }
        self.spare_worklist = marker.worklist;
    }

    /// Puts a block that has just been marked on the list that suits how full it is.
    fn file(&mut self, block: Block) {
        let size = block.header().cell_size as usize;
        if self.policy.is_stressed {
            for (cell, _) in block.cells().filter(|cell| !cell.1) {
                // SAFETY: the cell is in the block, and dead.
                unsafe { std::ptr::write_bytes(cell as *mut u8, POISON, size) };
            }
        }
        let old_bytes = block.marked_bytes();
        let header = block.header();
        self.old_small_bytes = self.old_small_bytes + old_bytes - header.old_bytes as usize;
        (header.old_bytes, header.frontier, header.is_dirty) = (old_bytes as u32, 0, true);
        if old_bytes == 0 {
            header.cell_size = 0;
            self.unused.push(block);
        } else if old_bytes > PAYLOAD * 5 / 8 {
            self.crowded.push(block);
        } else {
            self.recyclable[size_class(size)].push(block);
        }
    }

    /// Keeps the unused blocks that will be needed before the next full collection, and gives back the rest.
    fn discard_surplus(&mut self) {
        let needed = (self.policy.nursery + self.old_bytes().max(32 << 20) * 2) / BLOCK_SIZE;
        while self.discarded + needed < self.unused.len() {
            self.unused[self.discarded].discard();
            self.discarded += 1;
        }
    }

    /// A marker to which every survivor of the last collection is already marked. Freed cells are not.
    pub fn verifier(&self) -> Marker {
        Marker::new(Vec::new(), self.colour, Collection::Minor)
    }

    /// Every cell that survived the last collection. Call it before allocating again.
    pub fn survivors(&self) -> impl Iterator<Item = Address> {
        let blocks = self.crowded.iter().chain(self.recyclable.iter().flatten());
        let small = blocks.flat_map(|block| block.cells()).filter_map(|(cell, is_marked)| is_marked.then_some(cell));
        small.chain(self.old_large.cells().iter().copied())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn collect(heap: &mut Heap, collection: Collection, roots: &[Address]) {
        let mut marker = heap.begin(collection, roots.iter().copied());
        while marker.pop().is_some() {}
        heap.finish(marker, None);
    }

    #[test]
    fn an_interior_pointer_keeps_a_cell_of_any_size() {
        let mut heap = Heap::new(false, usize::MAX);
        let cells = [48, 48, 100_000, 100_000].map(|size| heap.allocate(size).unwrap());
        collect(&mut heap, Collection::Minor, &[cells[1] + 40, cells[3] + 99_000]);
        assert_eq!(heap.survivors().collect::<Vec<_>>(), [cells[1], cells[3]]);
    }

    #[test]
    fn a_stale_word_does_not_revive_a_dead_cell() {
        let mut heap = Heap::new(false, usize::MAX);
        let [kept, dead] = [32, 32].map(|size| heap.allocate(size).unwrap());
        collect(&mut heap, Collection::Minor, &[kept]);
        collect(&mut heap, Collection::Full, &[kept, dead]);
        assert_eq!(heap.survivors().collect::<Vec<_>>(), [kept]);
    }

    #[test]
    fn only_a_full_collection_frees_old_cells() {
        let mut heap = Heap::new(false, usize::MAX);
        let cell = heap.allocate(64).unwrap();
        collect(&mut heap, Collection::Minor, &[cell]);
        collect(&mut heap, Collection::Minor, &[]);
        assert_eq!(heap.statistics().old_bytes, 64);
        collect(&mut heap, Collection::Full, &[]);
        assert_eq!(heap.statistics().old_bytes, 0);
    }
}
