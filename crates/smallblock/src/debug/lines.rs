//! Lines and columns, as errors count them.

use std::borrow::Cow;
use std::ops::Range;

use smallblock_vm::error::source::LineTable;

/// A longer line is quoted a piece at a time.
const LONGEST_LINE: u32 = 160;
const PIECE: u32 = 60;

/// The lines of a source in WTF-8. Positions are byte offsets, and none may lie past the end.
pub struct Lines<'a> {
    text: &'a [u8],
    table: LineTable,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, table: LineTable::new(text, 0) }
    }

    pub fn text(&self, range: Range<u32>) -> Cow<'a, str> {
        String::from_utf8_lossy(&self.text[range.start as usize..range.end as usize])
    }

    /// The number of the line that has a position, and its range with its terminator.
    pub fn line(&self, position: u32) -> (usize, Range<u32>) {
        let (number, _) = self.table.line_and_column(position);
        (number as usize, self.table.range(number))
    }

    /// Both count from one, and the column is in UTF-16 units.
    pub fn line_and_column(&self, position: u32) -> (usize, u32) {
        let (number, column) = self.table.line_and_column(position);
        (number as usize, column)
    }

    /// `line:column`.
    pub fn place(&self, position: u32) -> String {
        let (line, column) = self.line_and_column(position);
        format!("{line}:{column}")
    }

    /// What a listing shows for a position: `3 | text`, or for a piece of a long line, `3:200 | text`.
    pub fn quote(&self, position: u32) -> String {
        let (number, line) = self.line(position);
        let is_long = line.end - line.start > LONGEST_LINE;
        let (place, range) = if is_long {
            (self.place(position), position..line.end.min(position + PIECE))
        } else {
            (number.to_string(), line)
        };
        format!("{place} | {}", self.text(range).trim_end_matches('\u{fffd}').trim())
    }
}
