//! The process's own descriptors.
//!
//! Nothing is buffered. What a script has printed is with the system, so no crash or signal can lose it, and it stays in
//! order with the other stream and with whatever an addon prints.

use std::io::{self, Write};
use std::os::fd::BorrowedFd;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;

/// Standard input, output or error, by its number.
pub fn standard(number: i32) -> Option<BorrowedFd<'static>> {
    [rustix::stdio::stdin(), rustix::stdio::stdout(), rustix::stdio::stderr()].get(number as usize).copied()
}

/// Repeats a system call until it is done. Another process may have made a shared descriptor non-blocking.
pub fn patiently<T>(
    descriptor: BorrowedFd,
    readiness: PollFlags,
    mut attempt: impl FnMut() -> rustix::io::Result<T>,
) -> io::Result<T> {
    loop {
        match attempt() {
            Err(Errno::INTR) => {}
            Err(Errno::AGAIN) => drop(poll(&mut [PollFd::new(&descriptor, readiness)], None)),
            outcome => return Ok(outcome?),
        }
    }
}

pub struct Unbuffered<'a>(pub BorrowedFd<'a>);

impl Write for Unbuffered<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        patiently(self.0, PollFlags::OUT, || rustix::io::write(self.0, bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
