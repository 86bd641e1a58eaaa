//! Reading ropes.
//!
//! A rope can stand for far more characters than the heap has room for. Flattening one then ends the script, and the
//! operations that cannot throw read its leaves instead, so that the script sees nothing untrue before its next poll.

use std::cmp::Ordering;

use super::chars::{HASHED_BLOCK, Unit, hash_blocks};
use super::{Chars, JsString};
use crate::{Completion, Vm, gc};

impl JsString {
    #[cold]
    pub(super) fn flatten(self, vm: &mut Vm) -> Completion<()> {
        gc::afford(vm, self.flat_size()).map(|()| self.flatten_anyway(vm))
    }

    #[cold]
    pub(super) fn flatten_anyway(self, vm: &mut Vm) {
        let flat = if self.is_wide() {
            Self::build::<u16>(vm, self.len(), |out| self.copy_to(out))
        } else {
            Self::build::<u8>(vm, self.len(), |out| self.copy_to(out))
        };
        self.0.data.set(flat.0.data.get());
        self.link().set(flat);
        self.0.header.lower(Self::ROPE);
        self.0.header.raise(Self::SLICE);
        gc::barrier(vm, self.0.header(), flat.into());
    }

    /// Copies the characters of any string. Recursing only into the shorter half bounds the depth by 29.
    pub(super) fn copy_to<T: Unit>(mut self, mut out: &mut [T]) {
        while let Some((left, right)) = self.halves() {
            let (front, back) = out.split_at_mut(left.len());
            if left.len() < right.len() {
                left.copy_to(front);
                (self, out) = (right, back);
            } else {
                match right.halves() {
                    None => right.flat_chars().copy_to(back),
                    Some(_) => right.copy_to(back),
                }
                (self, out) = (left, front);
            }
        }
        self.flat_chars().copy_to(out);
    }

    #[cold]
    pub(super) fn find_unit(mut self, mut index: usize) -> Option<u16> {
        while let Some((left, right)) = self.halves() {
            (self, index) = index.checked_sub(left.len()).map_or((left, index), |index| (right, index));
        }
        self.flat_chars().get(index)
    }

    #[cold]
    pub(super) fn compare_leaves(self, other: Self) -> Ordering {
        let (mut left, mut right) = (Blocks::of(self), Blocks::of(other));
        loop {
            match (left.next(), right.next()) {
                (Some(left), Some(right)) if left == right => {}
                (left, right) => return left.cmp(&right),
            }
        }
    }

    #[cold]
    pub(super) fn hash_leaves(self) -> u32 {
        hash_blocks(Blocks::of(self).map(|block| Chars::Utf16(&block).hash()))
    }
}

/// A string's units, `HASHED_BLOCK` at a time. Nothing may be allocated in the heap while it is in use.
struct Blocks {
    /// The parts that are still ahead, the nearest last.
    ahead: Vec<JsString>,
    /// How much of the nearest has been read.
    taken: usize,
}

impl Blocks {
    fn of(string: JsString) -> Self {
        Self { ahead: vec![string], taken: 0 }
    }
}

impl Iterator for Blocks {
    type Item = Vec<u16>;

    fn next(&mut self) -> Option<Vec<u16>> {
        let (mut block, mut filled) = (vec![0; HASHED_BLOCK], 0);
        while filled < HASHED_BLOCK
            && let Some(part) = self.ahead.pop()
        {
            if let Some((left, right)) = part.halves() {
                self.ahead.extend([right, left]);
                continue;
            }
            let count = (part.len() - self.taken).min(HASHED_BLOCK - filled);
            part.flat_chars().slice(self.taken..self.taken + count).copy_to(&mut block[filled..filled + count]);
            (filled, self.taken) = (filled + count, self.taken + count);
            if self.taken < part.len() { self.ahead.push(part) } else { self.taken = 0 }
        }
        block.truncate(filled);
        (filled > 0).then_some(block)
    }
}

impl JsString {
    /// The text for a message to quote: all of it, unless that would take much memory outside the heap.
    pub fn excerpt(self) -> String {
        self.prefix(32 * 1024)
    }

    /// The first units, and then `...` if there are more. It does not flatten a rope.
    pub(crate) fn prefix(self, longest: usize) -> String {
        let (mut units, mut pending) = (Vec::new(), vec![self]);
        while let Some(next) = pending.pop().filter(|_| units.len() < longest) {
            match next.halves() {
                Some((left, right)) => {
                    pending.extend((left.len() < longest).then_some(right).into_iter().chain([left]))
                }
                None => units.extend(next.flat_chars().iter().take(longest - units.len())),
            }
        }
        String::from_utf16_lossy(&units) + if self.len() > longest { "..." } else { "" }
    }
}
