//! Sets of code points, as inclusive ranges that are sorted and neither overlap nor touch.

use std::ops::RangeInclusive;

pub const MAX_CODE_POINT: u32 = 0x10FFFF;
pub const LEAD_SURROGATES: u32 = 0xD800;
pub const TRAIL_SURROGATES: u32 = 0xDC00;
pub const LAST_SURROGATE: u32 = 0xDFFF;

/// The code point that two code units spell, if they are a surrogate pair.
#[inline]
pub fn join_surrogates(lead: u32, trail: u32) -> Option<u32> {
    let (high, low) = (lead.wrapping_sub(LEAD_SURROGATES), trail.wrapping_sub(TRAIL_SURROGATES));
    (high < 0x400 && low < 0x400).then(|| 0x10000 + (high << 10) + low)
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CharSet(Vec<(u32, u32)>);

impl CharSet {
    pub fn new(ranges: impl Into<Vec<(u32, u32)>>) -> CharSet {
        let mut ranges = ranges.into();
        ranges.sort();
        ranges.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1 + 1;
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        CharSet(ranges)
    }

    pub fn range(first: u32, last: u32) -> CharSet {
        CharSet(vec![(first, last)])
    }

    pub fn line_terminators() -> CharSet {
        CharSet::new([(0x0A, 0x0A), (0x0D, 0x0D), (0x2028, 0x2029)])
    }

    pub fn ranges(&self) -> &[(u32, u32)] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The only member.
    pub fn single(&self) -> Option<u32> {
        match self.0[..] {
            [(first, last)] if first == last => Some(first),
            _ => None,
        }
    }

    /// The first range that does not lie wholly below `c`.
    fn range_from(&self, c: u32) -> Option<&(u32, u32)> {
        self.0.get(self.0.partition_point(|range| range.1 < c))
    }

    pub fn contains(&self, c: u32) -> bool {
        self.overlaps(c, c)
    }

    pub fn overlaps(&self, first: u32, last: u32) -> bool {
        self.range_from(first).is_some_and(|range| range.0 <= last)
    }

    pub fn covers(&self, first: u32, last: u32) -> bool {
        self.range_from(first).is_some_and(|range| range.0 <= first && last <= range.1)
    }

    pub fn union(mut self, other: &CharSet) -> CharSet {
        self.0.extend_from_slice(&other.0);
        CharSet::new(self.0)
    }

    pub fn complement(&self) -> CharSet {
        let mut gaps = Vec::with_capacity(self.0.len() + 1);
        let mut next = 0;
        for &(first, last) in &self.0 {
            if first > next {
                gaps.push((next, first - 1));
            }
            next = last + 1;
        }
        if next <= MAX_CODE_POINT {
            gaps.push((next, MAX_CODE_POINT));
        }
        CharSet(gaps)
    }

    pub fn difference(&self, other: &CharSet) -> CharSet {
        self.complement().union(other).complement()
    }

    /// Drops every member above `limit`.
    pub fn up_to(mut self, limit: u32) -> CharSet {
        self.0.truncate(self.0.partition_point(|range| range.0 <= limit));
        if let Some(range) = self.0.last_mut() {
            range.1 = range.1.min(limit);
        }
        self
    }
}

impl FromIterator<RangeInclusive<u32>> for CharSet {
    fn from_iter<I: IntoIterator<Item = RangeInclusive<u32>>>(ranges: I) -> CharSet {
        CharSet::new(ranges.into_iter().map(RangeInclusive::into_inner).collect::<Vec<_>>())
    }
}
