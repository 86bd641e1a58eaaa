//! Executable memory: blocks of code packed into chunks. No page is ever writable and executable at once.
//!
//! Writing takes execution away from whole pages, neighbours included, so only the thread that
//! owns the memory may run its code. Frames of that code may be on the stack meanwhile.
//!
//! Pages that never held code stay writable. Appending therefore moves the border between two
//! kernel mappings instead of splitting one, and costs at most two system calls.

use std::collections::{BTreeMap, BTreeSet};
use std::ptr::NonNull;
use std::slice;

use smallblock_platform::memory::{self, Protection};

use crate::x64::{CODE_ALIGNMENT, force_branch};

const CHUNK_SIZE: usize = 1 << 20;

/// Installed code. It can run until it is freed or its [`ExecutableMemory`] is dropped.
#[derive(Debug, PartialEq, Eq)]
pub struct CodeBlock {
    address: usize,
    len: usize,
}

impl CodeBlock {
    /// The address of the first byte, a multiple of 32.
    #[inline]
    pub fn address(&self) -> usize {
        self.address
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    fn footprint(&self) -> usize {
        footprint(self.len)
    }
}

fn footprint(len: usize) -> usize {
    len.max(1).next_multiple_of(CODE_ALIGNMENT)
}

/// Owns machine code. Maps nothing until the first install.
#[derive(Default)]
pub struct ExecutableMemory {
    /// By start address.
    chunks: BTreeMap<usize, Chunk>,
    holes: Holes,
}

impl ExecutableMemory {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn mapped_bytes(&self) -> usize {
        self.chunks.values().map(|chunk| chunk.size).sum()
    }

    /// Copies `code` to executable memory. `None` if the system gives or allows none.
    pub fn install(&mut self, code: &[u8]) -> Option<CodeBlock> {
        let size = footprint(code.len());
        let address = self.holes.take(size).or_else(|| self.grow(size))?;
        let block = CodeBlock { address, len: code.len() };
        if self.chunk_of(&block).edit(&block, |bytes| bytes.copy_from_slice(code)) {
            Some(block)
        } else {
            self.free(block);
            None
        }
    }

    /// As `install` for each piece, at the cost of one.
    pub fn install_all(&mut self, pieces: &[Vec<u8>]) -> Option<Vec<CodeBlock>> {
        let mut joined = Vec::with_capacity(pieces.iter().map(|piece| footprint(piece.len())).sum());
        for piece in pieces {
            joined.extend_from_slice(piece);
            joined.resize(joined.len() - piece.len() + footprint(piece.len()), 0);
        }
        let mut next = self.install(&joined)?.address;
        let block = |piece: &Vec<u8>| {
            let address = next;
            next += footprint(piece.len());
            CodeBlock { address, len: piece.len() }
        };
        Some(pieces.iter().map(block).collect())
    }

    /// Makes the block's space reusable. Nothing may run it, or return into it, afterwards.
    pub fn free(&mut self, block: CodeBlock) {
        let chunk = self.chunk_of(&block);
        let whole = (chunk.address(), chunk.capacity());
        let is_ordinary = chunk.size == CHUNK_SIZE;
        let hole = self.holes.give(block.address, block.footprint());
        // The last chunk stays, so that installing and freeing one block does not map each time.
        if hole == whole && (self.chunks.len() > 1 || !is_ordinary) {
            self.holes.remove(hole.0, hole.1);
            self.chunks.remove(&hole.0);
        }
    }

    /// Makes the branches at `offsets`, each from
    /// [`patchable_branch_if_zero`](crate::Assembler::patchable_branch_if_zero), unconditional.
    pub fn force_branches(&mut self, block: &CodeBlock, offsets: &[usize]) {
        let force = |bytes: &mut [u8]| offsets.iter().for_each(|&offset| force_branch(&mut bytes[offset..]));
        assert!(offsets.is_empty() || self.chunk_of(block).edit(block, force), "cannot make code writable");
    }

    /// Maps a chunk and takes `size` bytes from its start.
    fn grow(&mut self, size: usize) -> Option<usize> {
        let chunk = Chunk::map((size + CODE_ALIGNMENT).next_multiple_of(CHUNK_SIZE))?;
        self.holes.give(chunk.address(), chunk.capacity());
        self.chunks.insert(chunk.address(), chunk);
        self.holes.take(size)
    }

    fn chunk_of(&mut self, block: &CodeBlock) -> &mut Chunk {
        let below = self.chunks.range_mut(..=block.address).next_back().map(|(_, chunk)| chunk);
        below
            .filter(|chunk| block.address + block.len <= chunk.address() + chunk.capacity())
            .expect("the block belongs to other memory")
    }
}

struct Chunk {
    start: NonNull<u8>,
    size: usize,
    /// Pages before this offset are executable; the rest are writable.
    sealed: usize,
}

// SAFETY: a chunk owns its mapping, which is not tied to a thread.
unsafe impl Send for Chunk {}

impl Chunk {
    fn map(size: usize) -> Option<Self> {
        Some(Self { start: memory::map(size, 1)?, size, sealed: 0 })
    }

    fn address(&self) -> usize {
        self.start.as_ptr().expose_provenance()
    }

    /// The end stays unused, so that the holes of adjacent chunks never merge.
    fn capacity(&self) -> usize {
        self.size - CODE_ALIGNMENT
    }

    /// Lets `change` write a block of this chunk. False if the system refuses, with other blocks unharmed.
    fn edit(&mut self, block: &CodeBlock, change: impl FnOnce(&mut [u8])) -> bool {
        let offset = block.address - self.address();
        let page = memory::page_size();
        let first = (offset - offset % page).min(self.sealed);
        let end = (offset + block.footprint()).next_multiple_of(page);
        let shares_pages = first < self.sealed;
        if shares_pages && !self.protect(first, end.min(self.sealed), Protection::ReadWrite) {
            // The system may have changed some pages before it refused.
            self.protect(first, end.min(self.sealed), Protection::ReadExecute);
            return false;
        }
        // SAFETY: the block lies in this chunk, its pages are now writable, and no reference to it exists.
        change(unsafe { slice::from_raw_parts_mut(self.start.add(offset).as_ptr(), block.len) });
        if !self.protect(first, end, Protection::ReadExecute) {
            assert!(!shares_pages, "cannot make installed code executable again");
            return false;
        }
        self.sealed = self.sealed.max(end);
        true
    }

    fn protect(&mut self, first: usize, end: usize, protection: Protection) -> bool {
        // SAFETY: the pages lie in this chunk, and only the thread that is here may run them.
        unsafe { memory::protect(self.start.add(first), end - first, protection) }
    }
}

impl Drop for Chunk {
    fn drop(&mut self) {
        // SAFETY: this is the whole mapping, and its code may no longer run.
        unsafe { memory::unmap(self.start, self.size) }
    }
}

/// Free ranges, none adjacent to another, indexed for merging and for best fit.
#[derive(Default)]
struct Holes {
    by_address: BTreeMap<usize, usize>,
    by_size: BTreeSet<(usize, usize)>,
}

impl Holes {
    fn take(&mut self, size: usize) -> Option<usize> {
        let &(available, address) = self.by_size.range((size, 0)..).next()?;
        self.remove(address, available);
        if available > size {
            self.insert(address + size, available - size);
        }
        Some(address)
    }

    /// Returns the address and size of the hole that the range became part of.
    fn give(&mut self, mut address: usize, mut size: usize) -> (usize, usize) {
        if let Some(&after) = self.by_address.get(&(address + size)) {
            self.remove(address + size, after);
            size += after;
        }
        if let Some((&start, &before)) = self.by_address.range(..address).next_back()
            && start + before == address
        {
            self.remove(start, before);
            (address, size) = (start, before + size);
        }
        self.insert(address, size);
        (address, size)
    }

    fn insert(&mut self, address: usize, size: usize) {
        self.by_address.insert(address, size);
        self.by_size.insert((size, address));
    }

    fn remove(&mut self, address: usize, size: usize) {
        self.by_address.remove(&address);
        self.by_size.remove(&(size, address));
    }
}
