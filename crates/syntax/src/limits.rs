//! What bounds a compilation: the native stack, and whoever watches its time and memory.

/// Is asked now and then whether a long compilation may go on.
pub trait Supervisor {
    /// `bytes` is all that the compilation holds so far.
    fn allows(&self, bytes: usize) -> bool;
}

pub struct Unsupervised;

impl Supervisor for Unsupervised {
    fn allows(&self, _: usize) -> bool {
        true
    }
}

#[derive(Clone, Copy)]
pub struct Limits<'l> {
    pub stack: StackLimit,
    pub supervisor: &'l dyn Supervisor,
}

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
