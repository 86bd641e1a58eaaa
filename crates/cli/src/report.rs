//! Prints an uncaught error: what it is, where, the source line with a caret, and the stack.

use std::fmt::Write;

use smallblock::{Error, Location};

/// How much of a long line is shown on each side of the caret, in characters.
const CONTEXT: usize = 100;

pub fn render(error: Error) -> String {
    let Error::Exception(error) = error else { return format!("smallblock: {error}") };
    let mut text = format!("Uncaught {}", error.summary());
    if let Some(location) = &error.location {
        let (line, indent) = excerpt(location);
        let _ = write!(text, "\n{}:{}:{}\n{line}\n{indent}^", location.file, location.line, location.column);
    }
    for frame in &error.frames {
        let _ = write!(text, "\n    at {frame}");
    }
    text
}

/// The part of the line around the column, and the white space that leads up to the column.
fn excerpt(location: &Location) -> (String, String) {
    let mut units = 0;
    let is_before = |character: &char| {
        units += character.len_utf16() as u32;
        units < location.column
    };
    let before = location.source_line.chars().take_while(is_before).count();
    let shown = || location.source_line.chars().skip(before.saturating_sub(CONTEXT));
    let indent = shown().take(before.min(CONTEXT)).map(|character| if character == '\t' { '\t' } else { ' ' });
    (shown().take(before.min(CONTEXT) + CONTEXT).collect(), indent.collect())
}
