//! The code cache: a program as bytes, from which functions load one at a time.
//!
//! ```text
//! header      magic, compiler, goal, source fingerprint; then where the directory starts
//! blocks      each a length and that many bytes
//! directory   for each block: offset, hints, checksum; then the number of blocks
//! ```
//!
//! Blocks name each other by their number in the directory. The first describes the top level. A function's block holds
//! its code and describes its inner functions, each of which has a number whether or not it has a block. One that has none
//! is described by where to parse it and by the number of the scope around it, and each such scope is a block too. So an
//! image grows by adding blocks and a new directory, and a block that no run reads is never hashed or decoded.

mod image;
mod wire;
mod writer;

pub(crate) use image::{Image, Stored};
use twox_hash::XxHash3_64;
pub(crate) use writer::write;

use crate::{FunctionInfo, Goal, SourceFile};

const MAGIC: &[u8] = b"smallblock code\0";

/// What the header of an image for this source starts with.
fn identity(source: &SourceFile, goal: Goal) -> Vec<u8> {
    [MAGIC, env!("SMALLBLOCK_COMPILER").as_bytes(), &[goal as u8], &source.fingerprint().to_le_bytes()].concat()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct BlockId(u32);

impl BlockId {
    const ROOT: Self = Self(0);

    /// Seeds a checksum, so that a sound block is still refused in another's place.
    fn seed(self, source: &SourceFile, function: Option<&FunctionInfo>) -> u64 {
        let position = function.map_or(u32::MAX, |info| info.span.start);
        source.fingerprint() as u64 ^ (u64::from(position) << 32 | u64::from(self.0))
    }
}

/// A line of the directory. The default stands for a function that has no code.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Entry {
    offset: u32,
    hints: u32,
    /// The block's hash, exclusive-or the hints, so that those can change without reading the block.
    checksum: u64,
}

impl Entry {
    const SIZE: usize = 16;

    fn new(offset: u32, block: &[u8], seed: u64) -> Self {
        Self { offset, hints: 0, checksum: XxHash3_64::oneshot_with_seed(seed, block) }
    }

    fn with_hints(self, hints: u32) -> Self {
        Self { hints, checksum: self.checksum ^ u64::from(self.hints ^ hints), ..self }
    }

    fn is_vacant(self) -> bool {
        self == Self::default()
    }

    fn from_bytes(bytes: [u8; Self::SIZE]) -> Self {
        let bits = u128::from_le_bytes(bytes);
        Self { offset: bits as u32, hints: (bits >> 32) as u32, checksum: (bits >> 64) as u64 }
    }

    fn to_bytes(self) -> [u8; Self::SIZE] {
        (u128::from(self.checksum) << 64 | u128::from(self.hints) << 32 | u128::from(self.offset)).to_le_bytes()
    }
}

/// A link from a function or scope to the scope around it.
#[derive(Clone, Copy)]
struct StoredLink {
    layout: BlockId,
    created_at: Option<u32>,
}
