//! Prints an uncaught error: what it is, where, the source line with a caret, and the stack.

use std::fmt::Write;

use smallblock::{Error, ErrorObject, Exception, HandleScope, Location};

use crate::limits::Size;

/// How much of a long line is shown on each side of the caret, in characters.
const CONTEXT: usize = 100;

/// The messages that say all there is to say about a module that is not there.
const ONE_LINERS: [&str; 2] = ["Cannot find module '", "No such built-in module: "];

pub fn render(scope: &mut HandleScope, error: Error, heap_limit: Option<&Size>) -> String {
    match (error, heap_limit) {
        (Error::Exception(exception), _) => render_exception(scope, &exception),
        (Error::OutOfMemory, Some(Size { text, .. })) => {
            format!("smallblock: the heap grew larger than --max-heap={text}")
        }
        (other, _) => format!("smallblock: {other}"),
    }
}

/// Whether a file or a frame is part of the host's own JavaScript.
fn is_builtin(place: &str) -> bool {
    place.starts_with("node:") || place.contains("(node:")
}

fn render_exception(scope: &mut HandleScope, error: &Exception) -> String {
    let mut text = format!("Uncaught {}", error.summary());
    if ONE_LINERS.iter().any(|start| error.message.starts_with(start)) {
        return text;
    }
    let thrown = error.value.as_ref().map(|value| value.get(scope));
    let mut details = thrown.and_then(|thrown| smallblock_host::describe_error(scope, thrown));
    // Conformance harnesses throw objects that are errors only in name.
    if let Some(whole) = details.take_if(|_| thrown.is_some_and(|thrown| !thrown.is::<ErrorObject>()))
        && matches!(&*error.class, "" | "Object")
    {
        text = format!("Uncaught {whole}");
    }
    if let Some(location) = error.location.as_ref().filter(|location| !is_builtin(&location.file)) {
        let (line, indent) = excerpt(location);
        let _ = write!(text, "\n{}:{}:{}\n{line}\n{indent}^", location.file, location.line, location.column);
    }
    for frame in error.frames.iter().filter(|frame| !is_builtin(frame)) {
        let _ = write!(text, "\n    at {frame}");
    }
    text.extend(details.map(|details| format!("\n{details}")));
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
