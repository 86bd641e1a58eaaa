//! Blocks: aligned pieces of memory that hold cells of one size, and the chunks that they are cut from.

use std::cell::Cell;
use std::ptr::NonNull;

use smallblock_platform::memory;

use crate::{Address, State};

pub const BLOCK_SIZE: usize = 16 * 1024;
pub const GRANULE: usize = 16;
const MARK_WORDS: usize = BLOCK_SIZE / GRANULE / 64;
const FIRST_CELL: usize = size_of::<Header>().next_multiple_of(32);
pub const PAYLOAD: usize = BLOCK_SIZE - FIRST_CELL;
const FIRST_CHUNK: usize = 512 * 1024;
const HUGE_PAGE: usize = 2 * 1024 * 1024;
const LARGEST_CHUNK: usize = 32 * 1024 * 1024;

/// A bit for each of 64 granules.
#[derive(Clone, Copy)]
#[repr(C)]
struct Marks {
    /// The granules that begin an old cell.
    occupied: u64,
    /// Those of them that the latest marking of the old generation has reached, until the block is swept.
    reached: u64,
}

#[repr(C)]
pub struct Header {
    /// Zero while the block is unused.
    pub cell_size: u32,
    /// Allocation has passed through every free run below this offset since the last collection, so each cell there
    /// is either old or young, and none is dead.
    pub frontier: u32,
    /// The bytes in old cells, as of the last collection that looked at the block.
    pub old_bytes: u32,
    /// Where the last cell ends.
    end: u16,
    /// Whether free space may hold anything but zeros.
    pub is_dirty: bool,
    /// Tells whether the block has been swept since the last full collection.
    parity: bool,
    marks: [Marks; MARK_WORDS],
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Block(Address);

impl Block {
    /// # Safety
    /// `address` lies in a chunk of a live heap.
    #[inline(always)]
    pub unsafe fn containing(address: Address) -> Self {
        Self(address & !(BLOCK_SIZE - 1))
    }

    /// Each borrow ends before the next begins: no caller keeps one across another method.
    #[inline(always)]
    pub fn header<'a>(self) -> &'a mut Header {
        // SAFETY: a block is mapped for as long as its heap lives, and zeros are a valid header.
        unsafe { &mut *(self.0 as *mut Header) }
    }

    #[inline(always)]
    pub fn mark(self, cell: Address, marks_old: bool) {
        let granule = cell % BLOCK_SIZE / GRANULE;
        let marks = &mut self.header().marks[granule / 64];
        marks.occupied |= 1 << (granule % 64);
        marks.reached |= u64::from(marks_old) << (granule % 64);
    }

    #[inline]
    fn is_marked(self, offset: usize) -> bool {
        let granule = offset / GRANULE;
        self.header().marks[granule / 64].occupied >> (granule % 64) & 1 != 0
    }

    /// Starts fetching a cell, and its marks if it is small.
    #[inline(always)]
    pub fn prefetch_cell(cell: Address) {
        let marks = std::mem::offset_of!(Header, marks) + cell % BLOCK_SIZE / GRANULE / 64 * size_of::<Marks>();
        [cell, (cell & !(BLOCK_SIZE - 1)) + marks].into_iter().for_each(memory::prefetch);
    }

    #[inline]
    pub fn prefetch_header(self) {
        (self.0..self.0 + FIRST_CELL).step_by(64).for_each(memory::prefetch);
    }

    /// Frees the cells that the last full collection did not reach, unless that has been done.
    pub fn sweep(self, parity: bool) -> Self {
        let header = self.header();
        if std::mem::replace(&mut header.parity, parity) != parity {
            header.marks.iter_mut().for_each(|marks| *marks = Marks { occupied: marks.reached, reached: 0 });
        }
        self
    }

    pub fn occupied_bytes(self) -> usize {
        let header = self.header();
        header.marks.iter().map(|marks| marks.occupied.count_ones() as usize).sum::<usize>() * header.cell_size as usize
    }

    /// Roughly how many free runs there are.
    pub fn run_count(self) -> usize {
        let stride = self.header().cell_size / GRANULE as u32;
        let firsts = |marks: &Marks| (marks.occupied & !marks.occupied.unbounded_shl(stride)).count_ones() as usize;
        self.header().marks.iter().map(firsts).sum()
    }

    /// Makes an unused block hold cells of a size.
    pub fn dedicate(self, cell_size: u16, parity: bool) {
        self.header().parity = parity;
        self.header().cell_size = cell_size.into();
        self.header().end = (BLOCK_SIZE - PAYLOAD % usize::from(cell_size)) as u16;
    }

    fn end(self) -> usize {
        self.header().end.into()
    }

    /// Advances the frontier over the next free run, zeroes the run, and returns it.
    pub fn take_run(self) -> Option<std::ops::Range<Address>> {
        let (size, end) = (self.header().cell_size as usize, self.end());
        let mut start = (self.header().frontier as usize).max(FIRST_CELL);
        while start < end && self.is_marked(start) {
            start += size;
        }
        if start >= end {
            return None;
        }
        let header = self.header();
        let granule = start / GRANULE;
        let mut index = granule / 64;
        let mut word = header.marks[index].occupied & (!0 << (granule % 64));
        while word == 0 && index + 1 < MARK_WORDS {
            index += 1;
            word = header.marks[index].occupied;
        }
        let stop = if word == 0 { end } else { (index * 64 + word.trailing_zeros() as usize) * GRANULE };
        header.frontier = stop as u32;
        if header.is_dirty {
            // SAFETY: the run lies in the block and holds no live cell.
            unsafe { std::ptr::write_bytes((self.0 + start) as *mut u8, 0, stop - start) };
        }
        Some(self.0 + start..self.0 + stop)
    }

    /// Moves the frontier back to the part of the current run that was really handed out.
    pub fn retreat(self, cursor: Address) {
        self.header().frontier = (cursor - self.0) as u32;
    }

    /// Makes every young cell old, in the given state.
    pub fn promote(self, state: u8) {
        let (size, frontier) = (self.header().cell_size as usize, self.header().frontier as usize);
        for offset in (FIRST_CELL..frontier).step_by(size).filter(|&offset| !self.is_marked(offset)) {
            // SAFETY: each cell below the frontier has been handed out.
            unsafe { State::set(self.0 + offset, state) };
            self.mark(self.0 + offset, false);
        }
    }

    /// The live cell that `address` points into, if any.
    pub fn cell_around(self, address: Address) -> Option<Address> {
        let size = self.header().cell_size as usize;
        let offset = (address - self.0).checked_sub(FIRST_CELL)?;
        let offset = offset - offset.checked_rem(size)? + FIRST_CELL;
        (offset < self.header().frontier as usize || self.is_marked(offset)).then_some(self.0 + offset)
    }

    /// Every cell's address, and whether it is marked.
    pub fn cells(self) -> impl Iterator<Item = (Address, bool)> {
        let size = self.header().cell_size as usize;
        (FIRST_CELL..self.end()).step_by(size).map(move |offset| (self.0 + offset, self.is_marked(offset)))
    }

    /// Gives the pages of adjacent unused blocks back to the system.
    pub fn discard(blocks: &[Self]) {
        if let Some(start) = NonNull::new(blocks[0].0 as *mut u8).filter(|_| memory::page_size() <= BLOCK_SIZE) {
            // SAFETY: the blocks are in one mapping and hold no cell. A header of zeros says that a block is unused.
            unsafe { memory::discard(start, blocks.len() * BLOCK_SIZE) };
        }
    }
}

/// The mapped memory of a heap. Each chunk is twice the last, so that a small heap reserves little.
#[derive(Default)]
pub struct Chunks {
    /// Sorted by address.
    mapped: Vec<(NonNull<u8>, usize)>,
    untouched: std::ops::Range<Address>,
}

impl Chunks {
    pub fn take_block(&mut self) -> Block {
        if self.untouched.is_empty() {
            let size = (FIRST_CHUNK << self.mapped.len().min(8)).min(LARGEST_CHUNK);
            let align = if size >= HUGE_PAGE { HUGE_PAGE } else { BLOCK_SIZE };
            let spare = if size == FIRST_CHUNK { SPARE.try_with(|spare| spare.0.take()).ok().flatten() } else { None };
            let Some(start) = spare.or_else(|| memory::map(size, align)) else {
                std::alloc::handle_alloc_error(std::alloc::Layout::new::<[u8; FIRST_CHUNK]>())
            };
            if size >= HUGE_PAGE {
                memory::advise_huge_pages(start, size);
            }
            self.mapped.insert(self.mapped.partition_point(|chunk| chunk.0 < start), (start, size));
            self.untouched = start.as_ptr() as Address..start.as_ptr() as Address + size;
        }
        self.untouched.start += BLOCK_SIZE;
        Block(self.untouched.start - BLOCK_SIZE)
    }

    /// Whether `second` follows `first` in one mapping.
    pub fn are_adjacent(&self, first: Block, second: Block) -> bool {
        let starts_chunk = || self.mapped.binary_search_by_key(&second.0, |chunk| chunk.0.as_ptr() as Address).is_ok();
        first.0 + BLOCK_SIZE == second.0 && !starts_chunk()
    }

    pub fn block_around(&self, address: Address) -> Option<Block> {
        let index = self.mapped.partition_point(|chunk| chunk.0.as_ptr() as Address <= address).checked_sub(1)?;
        let (start, size) = self.mapped[index];
        let inside = address - (start.as_ptr() as Address) < size && !self.untouched.contains(&address);
        inside.then_some(Block(address & !(BLOCK_SIZE - 1)))
    }
}

impl Drop for Chunks {
    fn drop(&mut self) {
        if let [(start, _)] = self.mapped[..]
            && SPARE.try_with(|spare| spare.0.get().is_none()) == Ok(true)
        {
            // SAFETY: these are the blocks that were taken from the only chunk, and their heap is gone.
            unsafe { start.write_bytes(0, self.untouched.start - start.as_ptr() as Address) };
            return SPARE.with(|spare| spare.0.set(Some(start)));
        }
        for &(start, size) in &self.mapped {
            // SAFETY: the chunk was mapped with this size, and its heap is gone.
            unsafe { memory::unmap(start, size) };
        }
    }
}

/// The zeroed first chunk of a dropped heap. Page faults are most of what a short-lived heap would otherwise cost.
struct Spare(Cell<Option<NonNull<u8>>>);

thread_local!(static SPARE: Spare = const { Spare(Cell::new(None)) });

impl Drop for Spare {
    fn drop(&mut self) {
        // SAFETY: the chunk was mapped with this size, and no heap has it.
        self.0.get().inspect(|&start| unsafe { memory::unmap(start, FIRST_CHUNK) });
    }
}

#[test]
fn a_reused_chunk_reads_as_zeros() {
    let mut chunks = Chunks::default();
    let first = chunks.take_block().0;
    // SAFETY: the block is mapped, and nothing else uses it.
    unsafe { (first as *mut u8).write_bytes(0xFF, BLOCK_SIZE) };
    drop(chunks);

    let mut chunks = Chunks::default();
    assert_eq!(chunks.take_block().0, first);
    // SAFETY: as above.
    assert!(unsafe { std::slice::from_raw_parts(first as *const u8, BLOCK_SIZE) }.iter().all(|&byte| byte == 0));
}
