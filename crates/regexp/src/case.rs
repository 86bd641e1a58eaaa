//! Case-insensitive equivalence. Two characters are equivalent when their canonical forms are equal.
//!
//! The inverse tables are built on first use, and never for a pattern that is all ASCII.

use std::sync::OnceLock;

use icu_casemap::CaseMapper;
use icu_properties::{CodePointSetData, props::ChangesWhenCasemapped};

use crate::Flags;
use crate::charset::CharSet;

/// The characters outside ASCII that fold into it, after their canonical forms.
const FOLD_INTO_ASCII: [(u32, u32); 2] = [('k' as u32, 0x212A), ('s' as u32, 0x17F)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    Sensitive,
    /// `i` alone compares upper-case code units.
    Upper,
    /// `i` with `u` or `v` compares simple case foldings.
    Fold,
}

impl Case {
    pub fn of(flags: Flags) -> Case {
        match (flags.ignore_case(), flags.either_unicode()) {
            (false, _) => Case::Sensitive,
            (true, false) => Case::Upper,
            (true, true) => Case::Fold,
        }
    }

    /// <https://tc39.es/ecma262/#sec-runtime-semantics-canonicalize-ch>
    pub fn canonical(self, code: u32) -> u32 {
        let Some(c) = char::from_u32(code) else { return code };
        match self {
            Case::Sensitive => code,
            Case::Fold => CaseMapper::new().simple_fold(c).into(),
            Case::Upper => {
                let upper = CaseMapper::new().simple_uppercase(c);
                let usable = code <= 0xFFFF && c.to_uppercase().len() == 1 && c.is_ascii() == upper.is_ascii();
                if usable { upper.into() } else { code }
            }
        }
    }

    /// Adds every character that is equivalent to a member.
    pub fn close(self, set: CharSet) -> CharSet {
        if self == Case::Sensitive {
            return set;
        }
        let mut ranges = set.ranges().to_vec();
        if ranges.last().is_none_or(|range| range.1 < 0x80) {
            for &(first, last) in set.ranges() {
                for a in ['A' as u32, 'a' as u32] {
                    if first <= a + 25 && a <= last {
                        ranges.push((first.max(a) ^ 0x20, last.min(a + 25) ^ 0x20));
                    }
                }
            }
            for (letter, c) in FOLD_INTO_ASCII {
                if self == Case::Fold && (set.contains(letter) || set.contains(letter ^ 0x20)) {
                    ranges.push((c, c));
                }
            }
            return CharSet::new(ranges);
        }
        let mut table = self.table();
        if let Some(c) = set.single() {
            let canonical = self.canonical(c);
            table = &table[table.partition_point(|entry| entry.0 < canonical)..];
            table = &table[..table.partition_point(|entry| entry.0 == canonical)];
        }
        for equivalents in table.chunk_by(|a, b| a.0 == b.0) {
            if equivalents.iter().any(|entry| set.contains(entry.1)) {
                ranges.extend(equivalents.iter().map(|entry| (entry.1, entry.1)));
            }
        }
        CharSet::new(ranges)
    }

    /// Every cased character after its canonical form, sorted.
    fn table(self) -> &'static [(u32, u32)] {
        static TABLES: [OnceLock<Vec<(u32, u32)>>; 2] = [OnceLock::new(), OnceLock::new()];
        TABLES[usize::from(self == Case::Fold)].get_or_init(|| {
            let cased = CodePointSetData::new::<ChangesWhenCasemapped>().iter_ranges().flatten();
            let mut table: Vec<_> = cased.map(|c| (self.canonical(c), c)).collect();
            table.sort_unstable();
            table
        })
    }
}
