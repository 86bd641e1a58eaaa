//! The size classes of small cells. The larger ones each divide a block with little left over.

use crate::block::GRANULE;

pub const CLASS_SIZES: [u16; 29] = [
    16, 32, 48, 64, 80, 96, 112, 128, 144, 160, 192, 224, 256, 288, 352, 416, 496, 560, 656, 800, 944, 1136, 1328,
    1600, 2000, 2288, 2672, 3216, 4016,
];
/// Up to here each granule has a class, and arithmetic spares an allocation two dependent loads.
const LARGEST_EVEN_CLASS: usize = 160;
const _: () = assert!(CLASS_SIZES[LARGEST_EVEN_CLASS / GRANULE - 1] as usize == LARGEST_EVEN_CLASS);
pub const CLASSES: usize = CLASS_SIZES.len();
pub const MAX_SMALL_SIZE: usize = CLASS_SIZES[CLASSES - 1] as usize;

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
