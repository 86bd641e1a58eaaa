//! The registers of a search. They belong to the caller, so that a match is read where it was recorded.

use std::ops::Deref;

use crate::program::UNSET;

const INLINE_REGISTERS: usize = 32;

/// After a match, the start and end of each group from the whole match on, `u32::MAX` for a group that took no part.
#[derive(Default)]
pub struct Captures {
    inline: [u32; INLINE_REGISTERS],
    /// In use instead of `inline` if it is not empty.
    spilled: Vec<u32>,
    length: usize,
}

impl Captures {
    /// At least `count` registers, of which those of the `groups` are unset.
    #[inline(always)]
    pub(crate) fn prepare(&mut self, groups: usize, count: usize) -> &mut [u32] {
        self.length = 2 * groups;
        self.spilled.clear();
        if count > INLINE_REGISTERS {
            self.spilled.resize(count, UNSET);
            return &mut self.spilled;
        }
        if groups > 1 {
            self.inline = [UNSET; INLINE_REGISTERS];
        }
        &mut self.inline
    }

    /// Quicker than a copy of any length, since most matches have few groups.
    #[inline(always)]
    pub fn copy_from(&mut self, other: &Self) {
        const FEW: usize = 8;
        self.length = other.length;
        self.spilled.clear();
        match other.length {
            _ if !other.spilled.is_empty() => self.spilled.extend_from_slice(other),
            // The start is never the greater. Read as one word, the two would wait for the stores that wrote them.
            2 => (self.inline[0], self.inline[1]) = (other.inline[0].min(other.inline[1]), other.inline[1]),
            ..=FEW => self.inline[..FEW].copy_from_slice(&other.inline[..FEW]),
            _ => self.inline = other.inline,
        }
    }
}

impl Deref for Captures {
    type Target = [u32];

    #[inline(always)]
    fn deref(&self) -> &[u32] {
        if self.spilled.is_empty() { &self.inline[..self.length] } else { &self.spilled[..self.length] }
    }
}
