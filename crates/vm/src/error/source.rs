//! Source positions as lines and columns.

use std::sync::{Arc, Weak};

use smallblock_bytecode::SourceFile;

use crate::Vm;
use crate::record::Payload;

/// How many sources keep their table of lines.
const CACHED_SOURCES: usize = 32;

/// A byte offset in a source.
#[derive(Clone)]
pub struct Position {
    pub source: Arc<SourceFile>,
    pub offset: u32,
}

impl Payload for Position {}

/// A place in a source. Lines and columns count from one, and columns are in UTF-16 units.
#[derive(Debug)]
pub struct Location {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub source_line: String,
}

/// Where each line starts, for the sources that were last asked about.
#[derive(Default)]
struct LineTables(Vec<(Weak<SourceFile>, Box<[u32]>)>);

impl Payload for LineTables {}

impl LineTables {
    fn of(&mut self, source: &Arc<SourceFile>) -> &[u32] {
        let index = self.0.iter().position(|entry| entry.0.as_ptr() == Arc::as_ptr(source)).unwrap_or_else(|| {
            if self.0.len() == CACHED_SOURCES {
                self.0.remove(0);
            }
            let text = &source.text;
            let starts = (0..=text.len()).filter(|&at| match text[..at] {
                [] | [.., b'\n'] | [.., 0xe2, 0x80, 0xa8 | 0xa9] => true,
                [.., b'\r'] => text.get(at) != Some(&b'\n'),
                _ => false,
            });
            self.0.push((Arc::downgrade(source), starts.map(|at| at as u32).collect()));
            self.0.len() - 1
        });
        &self.0[index].1
    }
}

impl Position {
    /// Evaluated strings have no name of their own.
    pub fn file(&self) -> &str {
        if self.source.name.is_empty() { "<anonymous>" } else { &self.source.name }
    }

    /// The line's number and its range of bytes, with its terminator.
    fn line(&self, vm: &mut Vm) -> (u32, std::ops::Range<usize>) {
        let starts = vm.extension::<LineTables>().of(&self.source);
        let line = starts.partition_point(|&start| start <= self.offset);
        (line as u32, starts[line - 1] as usize..starts.get(line).map_or(self.source.text.len(), |&end| end as usize))
    }

    pub fn line_and_column(&self, vm: &mut Vm) -> (u32, u32) {
        let (line, range) = self.line(vm);
        let before = &self.source.text[range.start..range.end.min(self.offset as usize)];
        (line, 1 + before.iter().map(|&byte| u32::from(byte & 0xc0 != 0x80) + u32::from(byte >= 0xf0)).sum::<u32>())
    }

    pub fn location(&self, vm: &mut Vm) -> Location {
        let (line, column) = self.line_and_column(vm);
        let source_line = String::from_utf8_lossy(&self.source.text[self.line(vm).1]).trim_end().into();
        Location { file: self.file().into(), line, column, source_line }
    }
}
