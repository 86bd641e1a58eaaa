//! Cells too big for a block. Each follows a word with its size, which also sets the address bit that tells it
//! from a small cell.

use std::alloc::{Layout, alloc_zeroed, dealloc};

use std::ptr::NonNull;

use smallblock_platform::memory;

use crate::Address;
use crate::block::GRANULE;

const RELEASED_AT_ONCE: usize = 16 << 20;
const PREFIX: usize = size_of::<usize>();

#[inline(always)]
pub fn is_large(cell: Address) -> bool {
    cell & PREFIX != 0
}

/// # Safety
/// `cell` is a large cell that has not been freed.
#[inline]
pub unsafe fn size_of_cell(cell: Address) -> usize {
    // SAFETY: `allocate` wrote the prefix.
    unsafe { *((cell - PREFIX) as *const usize) }
}

fn layout(size: usize) -> Option<Layout> {
    Layout::from_size_align(size.checked_add(PREFIX)?, GRANULE).ok()
}

/// # Safety
/// `cell` is a large cell that nothing uses again.
unsafe fn free(cell: Address) {
    // SAFETY: the cell was allocated with this layout.
    unsafe { dealloc((cell - PREFIX) as *mut u8, layout(size_of_cell(cell)).unwrap_unchecked()) }
}

/// A generation's large cells.
#[derive(Default)]
pub struct LargeCells {
    cells: Vec<Address>,
    pub bytes: usize,
    /// Dead cells whose pages would take long to give back at once, each with how many of its bytes still have them.
    dying: Vec<(Address, usize)>,
}

impl LargeCells {
    pub fn allocate(&mut self, size: usize) -> Option<Address> {
        // SAFETY: the layout is not empty, and the prefix is written only if there is memory.
        let start = unsafe {
            let start = NonNull::new(alloc_zeroed(layout(size)?))?.cast::<usize>();
            start.write(size);
            start
        };
        self.cells.push(start.as_ptr() as Address + PREFIX);
        self.bytes += size;
        self.cells.last().copied()
    }

    /// Must precede `cell_around`.
    pub fn sort(&mut self) {
        self.cells.sort();
    }

    pub fn cell_around(&self, address: Address) -> Option<Address> {
        let cell = self.cells[self.cells.partition_point(|&cell| cell <= address).checked_sub(1)?];
        // SAFETY: listed cells are not freed.
        (address - cell <= unsafe { size_of_cell(cell) }).then_some(cell)
    }

    pub fn cells(&self) -> &[Address] {
        &self.cells
    }

    pub fn retain(&mut self, is_live: impl Fn(Address) -> bool) {
        for cell in self.cells.extract_if(.., |&mut cell| !is_live(cell)) {
            // SAFETY: the cell was listed, and it is dead.
            unsafe {
                self.bytes -= size_of_cell(cell);
                if size_of_cell(cell) > RELEASED_AT_ONCE {
                    self.dying.push((cell, size_of_cell(cell)))
                } else {
                    free(cell)
                }
            }
        }
    }

    pub fn has_dying(&self) -> bool {
        !self.dying.is_empty()
    }

    /// Gives back a piece of a dying cell.
    pub fn release_some(&mut self) {
        let Some((cell, left)) = self.dying.pop() else { return };
        if left <= RELEASED_AT_ONCE {
            // SAFETY: the cell is dead, and no longer listed.
            return unsafe { free(cell) };
        }
        let start = (cell + left - RELEASED_AT_ONCE).next_multiple_of(memory::page_size());
        let size = (cell + left - start) / memory::page_size() * memory::page_size();
        // SAFETY: the pages lie within the dead cell, past its prefix.
        NonNull::new(start as *mut u8).inspect(|&start| unsafe { memory::discard(start, size) });
        self.dying.push((cell, start - cell));
    }

    pub fn release_all(&mut self) {
        // SAFETY: the cells are dead, and no longer listed.
        self.dying.drain(..).for_each(|(cell, _)| unsafe { free(cell) });
    }

    pub fn take_from(&mut self, other: &mut Self) {
        self.cells.append(&mut other.cells);
        self.bytes += std::mem::take(&mut other.bytes);
    }
}

impl Drop for LargeCells {
    fn drop(&mut self) {
        self.retain(|_| false);
        self.release_all();
    }
}
