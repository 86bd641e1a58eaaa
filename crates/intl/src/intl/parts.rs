//! Formatted text, with the labels that `formatToParts` reports.

use smallblock_vm::{Array, Completion, JsString, Vm};

use super::report::Report;

pub const LITERAL: &str = "literal";
pub const SHARED: &str = "shared";
pub const RANGE_ENDS: [&str; 2] = ["startRange", "endRange"];

#[derive(Clone, Copy, PartialEq, Eq)]
struct Span {
    end: usize,
    kind: &'static str,
    /// The part's `source` or `unit`. Empty if it has none.
    note: &'static str,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Parts {
    text: String,
    spans: Vec<Span>,
}

impl Parts {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn push(&mut self, kind: &'static str, text: &str) {
        self.push_noted(kind, text, "");
    }

    /// Adjacent parts of one kind become one.
    pub fn push_noted(&mut self, kind: &'static str, text: &str, note: &'static str) {
        if !text.is_empty() {
            self.spans.pop_if(|last| last.kind == kind && last.note == note);
            self.text.push_str(text);
            self.spans.push(Span { end: self.text.len(), kind, note });
        }
    }

    /// Spaces and direction marks at either end of the text become literals.
    pub fn push_trimmed(&mut self, kind: &'static str, text: &str) {
        let is_padding = |it: char| it.is_whitespace() || matches!(it, '\u{61c}' | '\u{200e}' | '\u{200f}');
        let rest = text.trim_start_matches(is_padding);
        let core = rest.trim_end_matches(is_padding);
        self.push(LITERAL, &text[..text.len() - rest.len()]);
        self.push(kind, core);
        self.push(LITERAL, &rest[core.len()..]);
    }

    /// Appends parts, and gives `note` to those that have none.
    pub fn append(&mut self, other: &Self, note: &'static str) {
        for (text, span) in other.iter() {
            self.push_noted(span.kind, text, if span.note.is_empty() { note } else { span.note });
        }
    }

    pub fn noted(&self, note: &'static str) -> Self {
        let mut noted = Self::default();
        noted.append(self, note);
        noted
    }

    /// A pattern with its `{0}` and `{1}` replaced.
    pub fn interpolate(pattern: &str, arguments: [&Self; 2]) -> Self {
        let (mut parts, mut rest) = (Self::default(), pattern);
        while let Some((before, after)) = rest.split_once('{')
            && let Some((index, after)) = after.split_once('}')
        {
            parts.push(LITERAL, before);
            parts.append(arguments[usize::from(index == "1")], "");
            rest = after;
        }
        parts.push(LITERAL, rest);
        parts
    }

    fn iter(&self) -> impl Iterator<Item = (&str, Span)> {
        let starts = std::iter::once(0).chain(self.spans.iter().map(|span| span.end));
        starts.zip(&self.spans).map(|(start, &span)| (&self.text[start..span.end], span))
    }

    pub fn to_js_string(&self, vm: &mut Vm) -> Completion {
        Ok(JsString::new(vm, &self.text).into())
    }

    /// `note` is the property that notes go in.
    pub fn to_array(&self, vm: &mut Vm, note: &str) -> Completion {
        let array = Array::new(vm);
        for (text, span) in self.iter() {
            let mut report = Report::new(vm);
            report.text("type", span.kind)?.text("value", text)?;
            if !span.note.is_empty() {
                report.text(note, span.note)?;
            }
            let part = report.finish()?;
            array.push(vm, part)?;
        }
        Ok(array.into())
    }

    /// For the methods that come in pairs, such as `format` and `formatToParts`.
    pub fn to_value<const AS_PARTS: bool>(&self, vm: &mut Vm, note: &str) -> Completion {
        if AS_PARTS { self.to_array(vm, note) } else { self.to_js_string(vm) }
    }
}
