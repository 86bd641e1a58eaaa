//! Why a source was rejected, and the guard that keeps recursion inside the native stack.

use std::fmt;

use crate::ast::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// An early error, which a script sees as a `SyntaxError`.
    Syntax,
    /// The source nests deeper than the stack allows, which a script sees as a `RangeError`.
    TooDeep,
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

/// The lowest native stack address at which recursion may go on. A few kilobytes must remain below it.
#[derive(Clone, Copy, Debug)]
pub struct StackLimit(pub usize);

impl StackLimit {
    /// Allows `bytes` more of the current thread's stack.
    pub fn below_here(bytes: usize) -> Self {
        Self(stack_position().saturating_sub(bytes))
    }

    #[inline]
    pub fn is_exceeded(self) -> bool {
        stack_position() < self.0
    }
}

#[inline(always)]
fn stack_position() -> usize {
    let local = 0u8;
    (&raw const local).addr()
}
