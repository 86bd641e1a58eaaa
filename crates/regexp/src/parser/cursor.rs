//! A position in the pattern's text, and the limits that keep later stages within bounds.

use crate::charset::join_surrogates;
use crate::{Error, Flags};

/// How deeply groups and classes may nest. It bounds the native stack that any stage uses.
const MAX_DEPTH: u32 = 256;
/// The greatest size of a pattern: its code units, plus a charge for what expands to more.
const MAX_SIZE: usize = 1 << 23;
/// The greatest length of a pattern that is mostly the zeros of `\u{000…}`.
const MAX_PADDED_LENGTH: usize = MAX_SIZE * 4;

/// How many zeros lead the digits of braced escapes. They cost later stages nothing.
fn escape_padding(source: &[u16]) -> usize {
    let opening = b"\\u{".map(u16::from);
    let starts = (0..source.len()).filter(|&at| source[..at].ends_with(&opening));
    starts.map(|at| source[at..].iter().take_while(|&&unit| unit == u16::from(b'0')).count()).sum()
}

/// What the whole pattern holds, which decides the meaning of `\1` and `\k` even before the groups appear.
#[derive(Clone, Copy)]
pub struct Groups {
    pub count: u32,
    pub named: bool,
}

pub struct Cursor<'a> {
    source: &'a [u16],
    pub position: usize,
    flags: Flags,
    depth: u32,
    pub size: usize,
    groups: Option<Groups>,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a [u16], flags: Flags) -> Result<Cursor<'a>, Error> {
        let mut cursor = Cursor { source, position: 0, flags, depth: 0, size: 0, groups: None };
        let is_padded = flags.either_unicode() && (MAX_SIZE..MAX_PADDED_LENGTH).contains(&source.len());
        cursor.charge(source.len() - if is_padded { escape_padding(source) } else { 0 })?;
        Ok(cursor)
    }

    pub fn unicode(&self) -> bool {
        self.flags.either_unicode()
    }

    pub fn unicode_sets(&self) -> bool {
        self.flags.unicode_sets()
    }

    pub fn charge(&mut self, size: usize) -> Result<(), Error> {
        self.size += size;
        if self.size > MAX_SIZE { Err(Error::TooLarge) } else { Ok(()) }
    }

    pub fn descend(&mut self) -> Result<(), Error> {
        self.depth += 1;
        if self.depth > MAX_DEPTH { Err(Error::TooDeep) } else { Ok(()) }
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }

    /// The next code unit, for telling syntax apart; a surrogate reads as U+FFFD.
    pub fn peek(&self) -> Option<char> {
        self.peek_at(0)
    }

    pub fn peek_at(&self, distance: usize) -> Option<char> {
        let unit = *self.source.get(self.position + distance)?;
        Some(char::from_u32(unit.into()).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    /// Consumes a code point in Unicode mode, and a code unit otherwise.
    pub fn next(&mut self) -> Option<u32> {
        self.read(self.unicode())
    }

    pub fn read(&mut self, join_pairs: bool) -> Option<u32> {
        let unit = u32::from(*self.source.get(self.position)?);
        self.position += 1;
        if join_pairs
            && let Some(c) = self.source.get(self.position).and_then(|&next| join_surrogates(unit, next.into()))
        {
            self.position += 1;
            return Some(c);
        }
        Some(unit)
    }

    pub fn eat(&mut self, expected: char) -> bool {
        let found = self.source.get(self.position) == Some(&(expected as u16));
        if found {
            self.position += 1;
        }
        found
    }

    pub fn at_text(&self, text: &str) -> bool {
        text.char_indices().all(|(distance, c)| self.peek_at(distance) == Some(c))
    }

    pub fn eat_text(&mut self, text: &str) -> bool {
        self.attempt(|cursor| text.chars().all(|c| cursor.eat(c)).then_some(())).is_some()
    }

    /// Runs `read`, and rewinds if it finds nothing.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.position;
        let result = read(self);
        if result.is_none() {
            self.position = start;
        }
        result
    }

    pub fn digit(&mut self, radix: u32) -> Option<u32> {
        let digit = self.peek()?.to_digit(radix)?;
        self.position += 1;
        Some(digit)
    }

    /// One or more digits; the value saturates.
    pub fn number(&mut self, radix: u32) -> Option<u32> {
        let mut value = self.digit(radix)?;
        while let Some(digit) = self.digit(radix) {
            value = value.saturating_mul(radix).saturating_add(digit);
        }
        Some(value)
    }

    pub fn decimal(&mut self) -> Option<u32> {
        self.number(10)
    }

    /// Exactly `count` hexadecimal digits, or nothing.
    pub fn hexadecimal(&mut self, count: usize) -> Option<u32> {
        self.attempt(|cursor| (0..count).try_fold(0, |value, _| Some(value * 16 + cursor.digit(16)?)))
    }

    pub fn groups(&mut self) -> Groups {
        if let Some(groups) = self.groups {
            return groups;
        }
        let resume = std::mem::take(&mut self.position);
        let mut groups = Groups { count: 0, named: false };
        let mut class_depth = 0;
        while let Some(c) = self.peek() {
            self.position += 1;
            match c {
                '\\' => self.position += 1,
                '[' if class_depth == 0 || self.unicode_sets() => class_depth += 1,
                ']' if class_depth > 0 => class_depth -= 1,
                '(' if class_depth == 0 => {
                    let named = self.at_text("?<") && !matches!(self.peek_at(2), Some('=' | '!'));
                    groups.named |= named;
                    groups.count += u32::from(named || self.peek() != Some('?'));
                }
                _ => {}
            }
        }
        self.position = resume;
        *self.groups.insert(groups)
    }
}
