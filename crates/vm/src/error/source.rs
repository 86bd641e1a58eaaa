//! Source positions as lines and columns.

use std::sync::{Arc, Weak};

use smallblock_bytecode::{EvalOrigin, FunctionInfo, Offset, SourceFile, Text};

use crate::record::Payload;
use crate::{Vm, frame};

/// How many sources keep their table of lines.
const CACHED_SOURCES: usize = 32;
/// How many levels of `eval` within `eval` an origin names.
const DEEPEST_ORIGIN: usize = 8;

/// A byte offset in a source.
#[derive(Clone)]
pub struct Position {
    pub source: Arc<SourceFile>,
    pub offset: u32,
}

impl Payload for Position {}

/// A place in a source. Lines and columns count from one, and columns are in UTF-16 units.
#[derive(Clone, Debug)]
pub struct Location {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub source_line: String,
}

pub fn line_starts(text: &[u8]) -> Box<[u32]> {
    let starts = memchr::memchr3_iter(b'\n', b'\r', 0xe2, text).filter_map(|at| match text[at..] {
        [b'\r', b'\n', ..] => None,
        [b'\r' | b'\n', ..] => Some(at + 1),
        [0xe2, 0x80, 0xa8 | 0xa9, ..] => Some(at + 3),
        _ => None,
    });
    std::iter::once(0).chain(starts).map(|at| at as u32).collect()
}

/// How many units the character that starts with this byte has; zero if none does.
fn utf16_units(byte: u8) -> u32 {
    u32::from(byte & 0xc0 != 0x80) + u32::from(byte >= 0xf0)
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
            self.0.push((Arc::downgrade(source), line_starts(&source.text)));
            self.0.len() - 1
        });
        &self.0[index].1
    }
}

/// The origin of a string that the running code is evaluating.
pub(crate) fn eval_origin(vm: &Vm) -> Option<EvalOrigin> {
    let (caller, offset) = frame::activations(vm).find_map(|it| Some((it.function.info()?.clone(), it.offset?)))?;
    if !caller.source.name.is_empty() {
        return Some(EvalOrigin { caller, offset, through: Vec::new() });
    }
    let mut origin = caller.source.origin.get()?.clone();
    origin.through.truncate(DEEPEST_ORIGIN);
    origin.through.push(caller.debug_name().clone());
    Some(origin)
}

/// What a `//# sourceURL=` among the comments that end a source says.
fn source_url(text: &[u8]) -> Option<&str> {
    let mut lines = text.trim_ascii_end().rsplit(|&byte| byte == b'\n').map(|line| str::from_utf8(line).ok());
    let mut url = None;
    while url.is_none() {
        let comment = lines.next()??.rsplit_once("//# ")?.1;
        url = comment.strip_prefix("sourceURL=").map(str::trim);
    }
    url.filter(|url| !url.is_empty() && !url.contains([' ', '"', '\'']))
}

impl Position {
    /// Where an instruction is, or failing that its function.
    pub fn of(function: &FunctionInfo, instruction: Offset) -> Self {
        let offset = function.compiled().and_then(|code| code.positions.position_at(instruction));
        Self { source: function.source.clone(), offset: offset.unwrap_or(function.span.start) }
    }

    /// The inverse of `line_and_column`. What lies past the end of a line, or of the source, is taken for that end.
    pub fn at(vm: &mut Vm, source: Arc<SourceFile>, line: u32, column: u32) -> Self {
        let start = vm.extension::<LineTables>().of(&source).get(line.saturating_sub(1) as usize).copied();
        let mut position = Self { offset: start.unwrap_or(source.text.len() as u32).max(source.prologue), source };
        let (mut units, end) = (1, position.line(vm).1.end);
        for &byte in &position.source.text[position.offset as usize..end] {
            units += utf16_units(byte);
            if units > column {
                break;
            }
            position.offset += 1;
        }
        position
    }

    /// An evaluated string has a name only if it gives itself one.
    pub fn source_name(&self) -> Option<&str> {
        if self.source.name.is_empty() { source_url(&self.source.text) } else { Some(&self.source.name) }
    }

    pub fn file(&self) -> &str {
        self.source_name().unwrap_or("<anonymous>")
    }

    /// `eval at f (file:line:column)`, for a position in an evaluated string.
    pub fn eval_origin(&self, vm: &mut Vm) -> Option<String> {
        let origin = self.source.origin.get()?;
        let wrap = |place: String, name: &Text| match name.to_string() {
            name if name.is_empty() => format!("eval at <anonymous> ({place})"),
            name => format!("eval at {name} ({place})"),
        };
        let place = Self::of(&origin.caller, origin.offset).format(vm);
        Some([origin.caller.debug_name()].into_iter().chain(&origin.through).fold(place, wrap))
    }

    /// `file:line:column`, after the origin of a source without a name.
    pub fn format(&self, vm: &mut Vm) -> String {
        let (line, column) = self.line_and_column(vm);
        let origin = self.source_name().is_none().then(|| self.eval_origin(vm)).flatten();
        format!("{}{}:{line}:{column}", origin.map_or(String::new(), |it| it + ", "), self.file())
    }

    /// The line's number and its range of bytes, with its terminator.
    fn line(&self, vm: &mut Vm) -> (u32, std::ops::Range<usize>) {
        let starts = vm.extension::<LineTables>().of(&self.source);
        let line = starts.partition_point(|&start| start <= self.offset);
        let start = starts[line - 1].max(self.source.prologue.min(self.offset));
        (line as u32, start as usize..starts.get(line).map_or(self.source.text.len(), |&end| end as usize))
    }

    pub fn line_and_column(&self, vm: &mut Vm) -> (u32, u32) {
        let (line, range) = self.line(vm);
        let before = &self.source.text[range.start..range.end.min(self.offset as usize)];
        (line, 1 + before.iter().map(|&byte| utf16_units(byte)).sum::<u32>())
    }

    pub fn location(&self, vm: &mut Vm) -> Location {
        let (line, column) = self.line_and_column(vm);
        let source_line = String::from_utf8_lossy(&self.source.text[self.line(vm).1]).trim_end().into();
        Location { file: self.file().into(), line, column, source_line }
    }
}
