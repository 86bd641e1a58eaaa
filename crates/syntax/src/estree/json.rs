//! A JSON document as a flat list, so that neither printing it nor freeing it recurses.

use std::fmt::{self, Write};

use crate::ast::Span;
use crate::wtf8::{self, Utf16Offsets};

pub(super) enum Value {
    Null,
    Boolean(bool),
    Number(f64),
    /// A range of `Json::text`.
    Text(std::ops::Range<usize>),
    /// An object that begins with `type`, `start` and `end`.
    Node(&'static str, Span),
    Object,
    EndObject,
    Array,
    EndArray,
}

/// It displays on one line, or with `{:#}`, indented. Positions are in UTF-16 units.
pub struct Json {
    /// With the name of its field, which is empty outside an object.
    values: Vec<(&'static str, Value)>,
    text: Vec<u8>,
    offsets: Utf16Offsets,
    /// Added to each position but the start of the program, for a byte order mark that the source has lost.
    pub shift: u32,
    pub(super) next_field: &'static str,
}

pub(super) struct OpenNode(usize);

impl Json {
    pub(super) fn new(offsets: Utf16Offsets) -> Self {
        Self { values: Vec::new(), text: Vec::new(), offsets, shift: 0, next_field: "" }
    }

    pub(super) fn push(&mut self, value: Value) {
        self.values.push((std::mem::take(&mut self.next_field), value));
    }

    pub(super) fn push_text(&mut self, text: &[u8]) {
        self.text.extend_from_slice(text);
        self.push(Value::Text(self.text.len() - text.len()..self.text.len()));
    }

    /// An object whose fields are strings or `null`.
    pub(super) fn push_record(&mut self, fields: &[(&'static str, Option<&[u8]>)]) {
        self.push(Value::Object);
        for &(name, text) in fields {
            self.next_field = name;
            match text {
                Some(text) => self.push_text(text),
                None => self.push(Value::Null),
            }
        }
        self.push(Value::EndObject);
    }

    pub(super) fn open_node(&mut self, kind: &'static str, start: u32) -> OpenNode {
        self.push(Value::Node(kind, Span { start, end: start }));
        OpenNode(self.values.len() - 1)
    }

    pub(super) fn close_node(&mut self, node: OpenNode, end: u32) {
        if let (_, Value::Node(_, span)) = &mut self.values[node.0] {
            span.end = end;
        }
        self.push(Value::EndObject);
    }
}

fn write_text(out: &mut fmt::Formatter, mut text: &[u8]) -> fmt::Result {
    out.write_char('"')?;
    while !text.is_empty() {
        let (point, length) = wtf8::decode(text);
        match char::from_u32(point) {
            Some(character @ ('"' | '\\' | '\n' | '\r' | '\t')) => write!(out, "{}", character.escape_default()),
            Some(character @ ' '..) => out.write_char(character),
            _ => write!(out, "\\u{point:04x}"),
        }?;
        text = &text[length..];
    }
    out.write_char('"')
}

struct Printer<'a, 'f> {
    out: &'a mut fmt::Formatter<'f>,
    /// A line break and the current indentation, or nothing if the document is on one line.
    new_line: String,
    is_first: bool,
}

impl Printer<'_, '_> {
    fn begin(&mut self, field: &str) -> fmt::Result {
        if !std::mem::take(&mut self.is_first) {
            self.out.write_char(',')?;
        }
        self.out.write_str(&self.new_line)?;
        let colon = if self.out.alternate() { "\": " } else { "\":" };
        if field.is_empty() {
            Ok(())
        } else {
            ["\"", field, colon].iter().try_for_each(|part| self.out.write_str(part))
        }
    }

    fn open(&mut self, bracket: char) -> fmt::Result {
        if self.out.alternate() {
            self.new_line.push_str(if self.new_line.is_empty() { "\n  " } else { "  " });
        }
        self.is_first = true;
        self.out.write_char(bracket)
    }

    fn close(&mut self, bracket: char) -> fmt::Result {
        self.new_line.truncate(self.new_line.len().saturating_sub(2));
        if !std::mem::take(&mut self.is_first) {
            self.out.write_str(&self.new_line)?;
        }
        self.out.write_char(bracket)
    }
}

impl fmt::Display for Json {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut printer = Printer { out, new_line: String::new(), is_first: true };
        for (index, (field, value)) in self.values.iter().enumerate() {
            if !matches!(value, Value::EndObject | Value::EndArray) {
                printer.begin(field)?;
            }
            match *value {
                Value::Boolean(value) => write!(printer.out, "{value}"),
                Value::Number(value) if value == 0.0 || (1e-6..1e21).contains(&value) => write!(printer.out, "{value}"),
                Value::Number(value) if value.is_finite() => write!(printer.out, "{value:e}"),
                Value::Number(_) | Value::Null => printer.out.write_str("null"),
                Value::Text(ref range) => write_text(printer.out, &self.text[range.clone()]),
                Value::Node(kind, Span { start, end }) => {
                    let [start, end] = [start, end].map(|position| self.offsets.of(position) + self.shift);
                    printer.open('{')?;
                    printer.begin("type").and_then(|()| write!(printer.out, "\"{kind}\""))?;
                    printer
                        .begin("start")
                        .and_then(|()| write!(printer.out, "{}", if index == 0 { 0 } else { start }))?;
                    printer.begin("end").and_then(|()| write!(printer.out, "{end}"))
                }
                Value::Object => printer.open('{'),
                Value::EndObject => printer.close('}'),
                Value::Array => printer.open('['),
                Value::EndArray => printer.close(']'),
            }?;
        }
        Ok(())
    }
}
