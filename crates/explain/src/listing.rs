//! Bytecode, graphs and machine code, beside the source lines that they come from.

use smallblock::Tier;
use smallblock::debug::journal::{Compilation, FunctionIndex, Line, Site};

use crate::Sources;
use crate::disassembly::disassemble;
use crate::words::{printable, shortened};

/// An array literal is one operand, however long.
const LONGEST_ROW: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// The optimizer's graphs.
    Graph,
    /// Baseline and optimized code.
    MachineCode,
}

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Style {
    Source,
    /// What the machine code that follows is for.
    Note,
    Code,
}

pub(crate) struct Row {
    pub style: Style,
    pub text: String,
    pub site: Option<Site>,
}

/// Adds rows, with a quotation before each that is from another line of source than the last.
struct Writer<'a> {
    sources: &'a Sources<'a>,
    function: FunctionIndex,
    rows: Vec<Row>,
    quoted: String,
}

impl<'a> Writer<'a> {
    fn new(sources: &'a Sources<'a>, function: FunctionIndex) -> Self {
        Self { sources, function, rows: Vec::new(), quoted: String::new() }
    }

    fn add(&mut self, style: Style, text: &str, site: Option<Site>) {
        if let Some(site) = site {
            let (script, own) = (self.sources.script_of(site), self.sources.journal[self.function].script);
            let file = if script == own { String::new() } else { format!("{}:", self.sources.file(script)) };
            let text = format!("; {file}{}", self.sources.lines(script).quote(site.position));
            if text != self.quoted {
                self.quoted.clone_from(&text);
                self.rows.push(Row { style: Style::Source, text, site: Some(site) });
            }
        }
        self.rows.push(Row { style, text: shortened(text, LONGEST_ROW), site });
    }
}

/// For a function's bytecode or graph.
pub(crate) fn rows(sources: &Sources, function: FunctionIndex, lines: &[Line]) -> Vec<Row> {
    let mut writer = Writer::new(sources, function);
    lines.iter().for_each(|line| writer.add(Style::Code, &line.text, line.site));
    writer.rows
}

pub(crate) fn machine_rows(sources: &Sources, compilation: &Compilation) -> Vec<Row> {
    let mut writer = Writer::new(sources, compilation.function);
    let (mut notes, mut site) = (compilation.listing.notes.iter().peekable(), None);
    for (offset, text) in disassemble(&compilation.listing) {
        while let Some((_, note)) = notes.next_if(|note| note.0 <= offset) {
            let is_empty = notes.peek().is_some_and(|next| next.0 <= offset);
            if !is_empty || note.text.ends_with(':') {
                site = note.site;
                writer.add(Style::Note, &format!("  {}", note.text), site);
            }
        }
        writer.add(Style::Code, &format!("{:>9}  {text}", format!("{offset:#x}")), site);
    }
    writer.rows
}

/// What sets a compilation apart from the function's others.
pub(crate) fn circumstances(sources: &Sources, compilation: &Compilation) -> String {
    let line = |site: Site| sources.lines(sources.script_of(site)).line(site.position).0;
    let inlined = Vec::from_iter(compilation.inlined.iter().map(|&it| sources.function_name(it))).join(", ");
    let parts = [
        Some(format!("{} bytes", compilation.listing.bytes.len())),
        compilation.entry.map(|site| format!("entered at line {}", line(site))),
        (!inlined.is_empty()).then(|| format!("inlines {inlined}")),
        compilation.discarded.map(|_| "later discarded".into()),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join("; ")
}

/// Each compilation of the program's own functions, or of those with one name, in the order that they were installed.
/// It is empty if there were none.
pub fn listing(sources: &Sources, stage: Stage, name: Option<&str>) -> String {
    let is_wanted = |it: &&Compilation| {
        let own = sources.function_name(it.function);
        let is_named = |name| own == name || own.rsplit(['.', ' ']).next() == Some(name);
        (stage == Stage::MachineCode || it.tier == Tier::Optimizer)
            && name.map_or(sources.is_own(sources.journal[it.function].script), is_named)
    };
    let section = |it: &Compilation| {
        let tier = if it.tier == Tier::Optimizer { "optimized" } else { "baseline" };
        let (name, place) = (sources.function_name(it.function), sources.function_place(it.function));
        let title = format!("{tier} {name} at {place} ({})", circumstances(sources, it));
        let rows = match stage {
            Stage::Graph => rows(sources, it.function, &it.listing.graph),
            Stage::MachineCode => machine_rows(sources, it),
        };
        String::from_iter(
            [title].into_iter().chain(rows.into_iter().map(|row| row.text)).map(|it| printable(&it) + "\n"),
        )
    };
    Vec::from_iter(sources.journal.compilations.iter().filter(is_wanted).map(section)).join("\n")
}
