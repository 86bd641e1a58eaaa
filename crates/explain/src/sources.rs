//! A journal's positions as files, lines and columns.

use std::path::Path;

use serde::Serialize;
use smallblock::debug::Lines;
use smallblock::debug::journal::{FunctionIndex, Journal, ScriptIndex, Site};

use crate::expression;
use crate::words::printable;

/// How many bytes of a long line are shown on each side of a position.
const CONTEXT: u32 = 70;
/// How many are searched for the expression there.
const LONGEST_OPERAND: u32 = 200;

/// A journal, with the lines of its scripts.
pub struct Sources<'a> {
    pub(crate) journal: &'a Journal,
    lines: Vec<Lines<'a>>,
    names: Vec<String>,
}

/// A place in a script. Lines and columns count from one, and columns are in UTF-16 units.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Place {
    /// Tells apart scripts of the same name.
    pub script: usize,
    pub file: String,
    pub line: usize,
    pub column: u32,
    /// The line without its indentation, or the part of a long one that is near.
    pub source: String,
    /// How many characters of `source` come before the place.
    pub caret: usize,
}

impl Place {
    /// `line 3`, or `other.js:3` for a reader who is elsewhere.
    pub(crate) fn seen_from(&self, reader: &Self) -> String {
        let is_far_right = self.column > 2 * CONTEXT;
        let line = if is_far_right { format!("{}:{}", self.line, self.column) } else { self.line.to_string() };
        if self.script == reader.script { format!("line {line}") } else { format!("{}:{line}", self.file) }
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl<'a> Sources<'a> {
    /// Files under `folder` are named relative to it.
    pub fn new(journal: &'a Journal, folder: Option<&Path>) -> Self {
        let name = |name: &str| match folder.and_then(|folder| Path::new(name).strip_prefix(folder).ok()) {
            _ if name.is_empty() => "<evaluated string>".into(),
            Some(relative) => relative.to_string_lossy().into(),
            None => name.into(),
        };
        Self {
            journal,
            lines: journal.scripts.iter().map(|script| Lines::new(&script.text)).collect(),
            names: journal.scripts.iter().map(|script| name(&script.name)).collect(),
        }
    }

    pub(crate) fn lines(&self, script: ScriptIndex) -> &Lines<'a> {
        &self.lines[script.0]
    }

    pub(crate) fn file(&self, script: ScriptIndex) -> &str {
        &self.names[script.0]
    }

    pub(crate) fn script_of(&self, site: Site) -> ScriptIndex {
        self.journal[site.function].script
    }

    /// Whether the script is the program's, rather than the standard library's or the host's.
    pub(crate) fn is_own(&self, script: ScriptIndex) -> bool {
        !self.journal[script].is_builtin && !self.journal[script].name.starts_with("node:")
    }

    pub(crate) fn function_name(&self, function: FunctionIndex) -> &str {
        match &self.journal[function] {
            function if function.is_top_level => "(top level)",
            function if function.name.is_empty() => "(anonymous)",
            function => &function.name,
        }
    }

    pub(crate) fn function_place(&self, function: FunctionIndex) -> Place {
        self.place_in(self.journal[function].script, self.journal[function].span.start)
    }

    pub(crate) fn place(&self, site: Site) -> Place {
        self.place_in(self.script_of(site), site.position)
    }

    fn place_in(&self, script: ScriptIndex, position: u32) -> Place {
        let (line, column) = self.lines(script).line_and_column(position);
        let (before, after) = self.around(script, position, CONTEXT);
        let before = before.trim_start();
        let source = printable(format!("{before}{after}").trim_end());
        Place { script: script.0, file: self.file(script).into(), line, column, source, caret: before.chars().count() }
    }

    /// The line before and after a position, up to so many bytes each way.
    fn around(&self, script: ScriptIndex, position: u32, reach: u32) -> (String, String) {
        let (lines, partial) = (self.lines(script), char::REPLACEMENT_CHARACTER);
        let line = lines.line(position).1;
        let reach = if line.len() <= 2 * reach as usize { u32::MAX } else { reach };
        let before = lines.text(line.start.max(position.saturating_sub(reach))..position);
        let after = lines.text(position..line.end.min(position.saturating_add(reach)));
        (before.trim_start_matches(partial).into(), after.trim_end_matches(partial).into())
    }

    /// The expression of an instruction, in backticks. That of a call includes its arguments.
    pub(crate) fn expression(&self, site: Site, is_call: bool) -> String {
        let (before, after) = self.around(self.script_of(site), site.position, LONGEST_OPERAND);
        format!("`{}`", expression::between(&before, &after, is_call))
    }
}
