//! Maps instructions back to the source.

use std::ops::Range;

use crate::Offset;

/// A function's position table. Both lists ascend by offset.
#[derive(Debug, Default)]
pub struct Positions {
    /// Each position holds from its offset until the next entry.
    pub(crate) runs: Box<[(Offset, u32)]>,
    pub(crate) subjects: Box<[(Offset, Range<u32>)]>,
}

impl Positions {
    pub(crate) fn size(&self) -> usize {
        size_of_val(&*self.runs) + size_of_val(&*self.subjects)
    }

    /// The source position that V8 would report for the instruction at `offset`.
    pub fn position_at(&self, offset: Offset) -> Option<u32> {
        self.runs[..self.runs.partition_point(|run| run.0 <= offset)].last().map(|run| run.1)
    }

    /// The expression that an error at `offset` quotes: what is called, constructed, iterated or destructured.
    pub fn subject_at(&self, offset: Offset) -> Option<Range<u32>> {
        let index = self.subjects.binary_search_by_key(&offset, |subject| subject.0).ok()?;
        Some(self.subjects[index].1.clone())
    }
}

#[derive(Default)]
pub(crate) struct PositionsBuilder {
    runs: Vec<(Offset, u32)>,
    subjects: Vec<(Offset, Range<u32>)>,
}

impl PositionsBuilder {
    #[inline]
    pub(crate) fn record(&mut self, offset: Offset, position: u32) {
        if self.runs.last().is_none_or(|run| run.1 != position) {
            self.runs.push((offset, position));
        }
    }

    pub(crate) fn record_subject(&mut self, offset: Offset, subject: Range<u32>) {
        self.subjects.push((offset, subject));
    }

    pub(crate) fn finish(self) -> Positions {
        Positions { runs: self.runs.into(), subjects: self.subjects.into() }
    }
}
