//! Maps instructions back to the source.

use std::ops::Range;

use crate::Offset;

/// A function's position table. Every instruction that can throw or call has an entry.
#[derive(Debug, Default)]
pub struct Positions {
    entries: Box<[(Offset, u32, Range<u32>)]>,
}

impl Positions {
    /// The source position that V8 would report for the instruction at `offset`.
    pub fn position_at(&self, offset: Offset) -> Option<u32> {
        self.entries.iter().rfind(|entry| entry.0 <= offset).map(|entry| entry.1)
    }

    /// The expression that an error at `offset` quotes: what is called, constructed, iterated or destructured.
    pub fn subject_at(&self, offset: Offset) -> Option<Range<u32>> {
        self.entries.iter().find(|entry| entry.0 == offset).map(|entry| entry.2.clone())
    }
}
