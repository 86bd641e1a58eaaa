//! Why a source was rejected.

use std::fmt;

use crate::ast::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// An early error, which a script sees as a `SyntaxError`.
    Syntax,
    /// The source nests deeper than the stack allows, which a script sees as a `RangeError`.
    TooDeep,
    /// The supervisor did not let the parse go on.
    Stopped,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub span: Span,
}

impl Error {
    pub fn syntax(span: Span, message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Syntax, message: message.into(), span }
    }

    pub fn stopped() -> Self {
        Self { kind: ErrorKind::Stopped, message: "Compilation was stopped".into(), span: Span::default() }
    }

    pub fn too_deep(span: Span) -> Self {
        Self { kind: ErrorKind::TooDeep, message: "Maximum call stack size exceeded".into(), span }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
