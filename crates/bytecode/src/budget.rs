//! Keeps one compilation within its limits, and counts the memory that it leaves behind.

use std::cell::Cell;

use smallblock_syntax::{Arena, Limits, Parsed};

use crate::{CompileError, SourceFile};

/// How many nodes are generated between two questions to the supervisor.
const SUPERVISED_STEPS: u32 = 1024;

pub(crate) struct Budget<'l> {
    pub limits: Limits<'l>,
    tree_bytes: usize,
    kept_bytes: Cell<usize>,
    steps: Cell<u32>,
}

impl<'l> Budget<'l> {
    /// For generating the code of a tree.
    pub(crate) fn after<T>(parsed: &Parsed<T>, arena: &Arena, limits: Limits<'l>) -> Self {
        let tree_bytes = arena.allocated_bytes() - arena.chunk_capacity();
        Self { limits, tree_bytes, kept_bytes: Cell::new(parsed.kept_bytes), steps: Cell::new(0) }
    }

    /// Notes memory that will outlive the compilation.
    pub(crate) fn keep(&self, bytes: usize) {
        self.kept_bytes.set(self.kept_bytes.get() + bytes);
    }

    /// Whether generation may go on to another node.
    #[inline]
    pub(crate) fn step(&self, unfinished_bytes: impl FnOnce() -> usize) -> Result<(), CompileError> {
        if self.limits.stack.is_exceeded() {
            return Err(CompileError::TooDeep);
        }
        self.steps.set(self.steps.get().wrapping_add(1));
        if self.steps.get().is_multiple_of(SUPERVISED_STEPS) { self.check(unfinished_bytes()) } else { Ok(()) }
    }

    pub(crate) fn check(&self, unfinished_bytes: usize) -> Result<(), CompileError> {
        let is_allowed = self.limits.supervisor.allows(self.tree_bytes + self.kept_bytes.get() + unfinished_bytes);
        if is_allowed { Ok(()) } else { Err(CompileError::Stopped) }
    }

    /// Adds what was kept to the source's footprint.
    pub(crate) fn settle(&self, source: &SourceFile) {
        source.grow(self.kept_bytes.get());
    }
}
