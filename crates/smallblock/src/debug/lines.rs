//! Lines and columns, as errors count them. A look-up never rereads a line, since a minified file may be all one.

use std::borrow::Cow;
use std::ops::Range;

use smallblock_bytecode::syntax::wtf8::Utf16Offsets;
use smallblock_vm::error::source::line_starts;

pub struct Lines<'a> {
    text: &'a [u8],
    starts: Box<[u32]>,
    offsets: Utf16Offsets,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, starts: line_starts(text), offsets: Utf16Offsets::new(text) }
    }

    pub fn text(&self, range: Range<u32>) -> Cow<'a, str> {
        String::from_utf8_lossy(&self.text[range.start as usize..range.end as usize])
    }

    /// The number of the line that has a position, and its range with its terminator.
    pub fn line(&self, position: u32) -> (usize, Range<u32>) {
        let number = self.starts.partition_point(|&start| start <= position);
        (number, self.starts[number - 1]..self.starts.get(number).copied().unwrap_or(self.text.len() as u32))
    }

    /// `line:column`.
    pub fn place(&self, position: u32) -> String {
        let (number, range) = self.line(position);
        format!("{number}:{}", self.offsets.of(position) - self.offsets.of(range.start) + 1)
    }
}
