//! What may come next in the input if some part of a pattern is to match.
//!
//! A [`Next`] may hold too much but never too little, so only its absences and disjointness prove anything.

use std::ops::BitOr;

use crate::charset::CharSet;

/// The bucket that all code units from 255 up share. Each lower unit has its own.
pub const LAST_BUCKET: u32 = 255;

#[inline]
pub fn bucket(unit: u32) -> usize {
    unit.min(LAST_BUCKET) as usize
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Next {
    buckets: [u64; 4],
    /// Whether the input may end here.
    pub end: bool,
}

impl Next {
    pub const NOTHING: Next = Next { buckets: [0; 4], end: false };
    pub const ANYTHING: Next = Next { buckets: [u64::MAX; 4], end: true };

    pub fn of(set: &CharSet, end: bool) -> Next {
        let mut buckets = [0; 4];
        for &(first, last) in set.ranges() {
            let (first, last) = (bucket(first), bucket(last));
            for (word, bits) in buckets.iter_mut().enumerate().take(last / 64 + 1).skip(first / 64) {
                let (low, high) = (first.saturating_sub(word * 64), (last - word * 64).min(63));
                *bits |= (u64::MAX << low) & (u64::MAX >> (63 - high));
            }
            if last == bucket(LAST_BUCKET) {
                break;
            }
        }
        Next { buckets, end }
    }

    pub fn overlaps(self, other: Next) -> bool {
        (self.end && other.end) || self.buckets.iter().zip(other.buckets).any(|(a, b)| a & b != 0)
    }

    pub fn count(self) -> u32 {
        self.buckets.iter().map(|bits| bits.count_ones()).sum()
    }

    pub fn buckets(mut self) -> impl Iterator<Item = u32> {
        std::iter::from_fn(move || {
            let (word, bits) = self.buckets.iter_mut().enumerate().find(|(_, bits)| **bits != 0)?;
            let bit = bits.trailing_zeros();
            *bits &= *bits - 1;
            Some(word as u32 * 64 + bit)
        })
    }

    pub fn units(self, max_unit: u32) -> CharSet {
        self.buckets().map(|unit| unit..=if unit == LAST_BUCKET { max_unit } else { unit }).collect()
    }
}

impl BitOr for Next {
    type Output = Next;

    fn bitor(self, other: Next) -> Next {
        Next {
            buckets: std::array::from_fn(|word| self.buckets[word] | other.buckets[word]),
            end: self.end | other.end,
        }
    }
}
