//! The blocks of a heap, each on the list that suits how full it is.
//!
//! A full collection leaves every block unswept. Sweeping one takes the marks of that collection for its contents.

use crate::block::{BLOCK_SIZE, Block, Chunks, PAYLOAD};
use crate::size::{CLASS_SIZES, CLASSES, size_class};
use crate::{Address, State};

/// Neither old nor a valid kind of cell.
const POISON: u8 = 0xd9;

/// Starting a run costs as much as allocating several cells, so a block of shorter runs is passed over...
const SHORTEST_WORTHWHILE_RUN: usize = 320;
/// ...until this much has been, or as much as old cells occupy.
const TOLERATED_WASTE: usize = 8 << 20;

#[derive(Default)]
pub struct Lists {
    /// Blocks with old cells and enough free space to allocate in.
    recyclable: [Vec<Block>; CLASSES],
    /// Blocks that may hold young cells.
    nursery: Vec<Block>,
    /// Blocks with too little free space to bother with until the next full collection.
    crowded: Vec<Block>,
    unswept: Vec<Block>,
    unused: Vec<Block>,
    /// Unused blocks that are to give their pages back, by address.
    surplus: Vec<Block>,
    /// Blocks without pages.
    discarded: Vec<Block>,
    chunks: Chunks,
    /// Flips at each full collection. A block with the other value is unswept.
    parity: bool,
    /// What old cells occupy. It counts the dead ones of unswept blocks.
    pub old_bytes: usize,
    /// The free bytes of the blocks that have been passed over since the last full collection.
    wasted: usize,
    poisons: bool,
}

impl Lists {
    pub fn new(poisons: bool) -> Self {
        Self { poisons, ..Self::default() }
    }

    /// A block with room for young cells of a size class.
    pub fn take(&mut self, class: usize) -> Block {
        let block = self.recyclable[class].pop().unwrap_or_else(|| {
            let empty = self.unused.pop().or_else(|| self.surplus.pop()).or_else(|| self.discarded.pop());
            let block = empty.unwrap_or_else(|| self.chunks.take_block());
            block.dedicate(CLASS_SIZES[class], self.parity);
            block
        });
        self.recyclable[class].last().or(self.unused.last()).inspect(|next| next.prefetch_header());
        self.nursery.push(block);
        block
    }

    /// `None` if the address is in no block, and else the live cell that it points into, if any.
    pub fn cell_around(&self, address: Address) -> Option<Option<Address>> {
        let block = self.chunks.block_around(address)?;
        Some((block.header().cell_size != 0).then(|| block.sweep(self.parity).cell_around(address)).flatten())
    }

    pub fn promote_nursery(&self, state: u8) {
        self.nursery.iter().for_each(|block| block.promote(state));
    }

    /// After a minor collection.
    pub fn file_nursery(&mut self) {
        while let Some(block) = self.nursery.pop() {
            self.file(block);
        }
    }

    /// After a full collection. Blocks are swept from the end of the list, so the nursery comes first.
    pub fn start_sweeping(&mut self) {
        (self.parity, self.wasted) = (!self.parity, 0);
        self.unswept.append(&mut self.crowded);
        self.recyclable.iter_mut().for_each(|blocks| self.unswept.append(blocks));
        let young = self.nursery.len();
        self.unswept.append(&mut self.nursery);
        self.sweep(young);
    }

    pub fn is_sweeping(&self) -> bool {
        !self.unswept.is_empty()
    }

    pub fn sweep(&mut self, count: usize) {
        const AHEAD: usize = 8;
        for _ in 0..count {
            let Some(block) = self.unswept.pop() else { return };
            self.unswept.iter().rev().nth(AHEAD).inspect(|next| next.prefetch_header());
            self.file(block.sweep(self.parity));
        }
    }

    fn file(&mut self, block: Block) {
        let size = block.header().cell_size as usize;
        if self.poisons {
            const { assert!(!State::is_old(POISON)) };
            for (cell, _) in block.cells().filter(|cell| !cell.1) {
                // SAFETY: the cell is in the block, and dead.
                unsafe { std::ptr::write_bytes(cell as *mut u8, POISON, size) };
            }
        }
        let old_bytes = block.occupied_bytes();
        let header = block.header();
        self.old_bytes = self.old_bytes + old_bytes - header.old_bytes as usize;
        (header.old_bytes, header.frontier, header.is_dirty) = (old_bytes as u32, 0, true);
        if old_bytes == 0 {
            header.cell_size = 0;
            self.unused.push(block);
        } else if old_bytes > PAYLOAD * 5 / 8 {
            self.crowded.push(block);
        } else if self.wasted < TOLERATED_WASTE.max(self.old_bytes)
            && block.run_count() * SHORTEST_WORTHWHILE_RUN > PAYLOAD - old_bytes
        {
            self.wasted += PAYLOAD - old_bytes;
            self.crowded.push(block);
        } else {
            self.recyclable[size_class(size)].push(block);
        }
    }

    /// Sets aside the unused blocks beyond `needed` bytes. The highest go, so that they lie together.
    pub fn keep_unused(&mut self, needed: usize) {
        if self.unused.len() > needed / BLOCK_SIZE {
            self.unused.append(&mut self.surplus);
            self.unused.sort_unstable();
            self.surplus = self.unused.split_off(needed / BLOCK_SIZE);
        }
    }

    pub fn has_surplus(&self) -> bool {
        !self.surplus.is_empty()
    }

    /// Gives the pages of some surplus blocks back to the system.
    pub fn discard(&mut self, count: usize) {
        let kept = self.surplus.len().saturating_sub(count);
        self.surplus[kept..].chunk_by(|a, b| self.chunks.are_adjacent(*a, *b)).for_each(Block::discard);
        self.discarded.extend(self.surplus.drain(kept..));
    }

    /// Every old cell of a swept block that is not in the nursery.
    pub fn cells(&self) -> impl Iterator<Item = Address> {
        let blocks = self.crowded.iter().chain(self.recyclable.iter().flatten());
        blocks.flat_map(|block| block.cells()).filter_map(|(cell, is_old)| is_old.then_some(cell))
    }
}
