//! Cells too big for a block. Each follows a word with its size, which also sets the address bit that tells it
//! from a small cell.

use std::alloc::{Layout, alloc_zeroed, dealloc};

use crate::Address;
use crate::block::GRANULE;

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

/// A generation's large cells.
#[derive(Default)]
pub struct LargeCells {
    cells: Vec<Address>,
    pub bytes: usize,
}

impl LargeCells {
    pub fn allocate(&mut self, size: usize) -> Option<Address> {
        // SAFETY: the layout is not empty, and the prefix is written only if there is memory.
        let start = unsafe {
            let start = std::ptr::NonNull::new(alloc_zeroed(layout(size)?))?.cast::<usize>();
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
        self.cells.retain(|&cell| {
            is_live(cell) || {
                // SAFETY: the cell is listed, so it was allocated with this layout, and it is dead.
                unsafe {
                    let size = size_of_cell(cell);
                    self.bytes -= size;
                    dealloc((cell - PREFIX) as *mut u8, layout(size).unwrap_unchecked());
                }
                false
            }
        });
    }

    pub fn take_from(&mut self, other: &mut Self) {
        self.cells.append(&mut other.cells);
        self.bytes += std::mem::take(&mut other.bytes);
    }
}

impl Drop for LargeCells {
    fn drop(&mut self) {
        self.retain(|_| false);
    }
}
