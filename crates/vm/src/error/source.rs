//! Source positions as lines and columns.

use std::ops::Range;
use std::sync::{Arc, Weak};

use smallblock_bytecode::syntax::wtf8::Utf16Offsets;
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

/// Lines and columns of a text in WTF-8. A look-up never rereads a line, since a minified file may be all one.
pub struct LineTable {
    /// The last entry is the length of the text.
    starts: Box<[u32]>,
    offsets: Utf16Offsets,
}

impl LineTable {
    /// The first line begins at `first`.
    pub fn new(text: &[u8], first: u32) -> Self {
        let starts = memchr::memchr3_iter(b'\n', b'\r', 0xe2, text).filter_map(|at| match text[at..] {
            [b'\r', b'\n', ..] => None,
            [b'\r' | b'\n', ..] => Some(at + 1),
            [0xe2, 0x80, 0xa8 | 0xa9, ..] => Some(at + 3),
            _ => None,
        });
        let starts = [0].into_iter().chain(starts).chain([text.len()]).map(|at| first.max(at as u32));
        Self { starts: starts.collect(), offsets: Utf16Offsets::new(text) }
    }

    /// The bytes of a line, with its terminator. Lines count from one, and past the last they are empty.
    pub fn range(&self, line: u32) -> Range<u32> {
        let start = |index: u32| self.starts[(index as usize).min(self.starts.len() - 1)];
        start(line.max(1) - 1)..start(line.max(1))
    }

    /// Both count from one, and the column is in UTF-16 units.
    pub fn line_and_column(&self, offset: u32) -> (u32, u32) {
        let offset = offset.clamp(self.starts[0], self.starts[self.starts.len() - 1]);
        let line = self.starts[..self.starts.len() - 1].partition_point(|&start| start <= offset) as u32;
        (line, self.offsets.of(offset) - self.offsets.of(self.range(line).start) + 1)
    }
}

/// How many units the character that starts with this byte has; zero if none does.
fn utf16_units(byte: u8) -> u32 {
    u32::from(byte & 0xc0 != 0x80) + u32::from(byte >= 0xf0)
}

/// For the sources that were last asked about.
#[derive(Default)]
struct LineTables(Vec<(Weak<SourceFile>, LineTable)>);

impl Payload for LineTables {}

impl LineTables {
    fn of(&mut self, source: &Arc<SourceFile>) -> &LineTable {
        let index = self.0.iter().position(|entry| entry.0.as_ptr() == Arc::as_ptr(source)).unwrap_or_else(|| {
            if self.0.len() == CACHED_SOURCES {
                self.0.remove(0);
            }
            self.0.push((Arc::downgrade(source), LineTable::new(&source.text, source.prologue)));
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
        let Range { start, end } = vm.extension::<LineTables>().of(&source).range(line);
        let (mut position, mut units) = (Self { offset: start, source }, 1);
        for &byte in &position.source.text[start as usize..end as usize] {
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

    pub fn line_and_column(&self, vm: &mut Vm) -> (u32, u32) {
        vm.extension::<LineTables>().of(&self.source).line_and_column(self.offset)
    }

    pub fn location(&self, vm: &mut Vm) -> Location {
        let (line, column) = self.line_and_column(vm);
        let Range { start, end } = vm.extension::<LineTables>().of(&self.source).range(line);
        let source_line = String::from_utf8_lossy(&self.source.text[start as usize..end as usize]).trim_end().into();
        Location { file: self.file().into(), line, column, source_line }
    }
}
