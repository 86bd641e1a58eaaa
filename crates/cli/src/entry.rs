//! The process's entry point, in place of the one that Rust supplies.
//!
//! Rust's has glibc find the main thread's stack, for a message on overflow, and glibc parses `/proc/self/maps` to do so.
//! That is a large part of a start of about a millisecond, and scripts run on a stack of the engine's anyway.

#![expect(unsafe_code)]

use std::ffi::c_int;
use std::fs::File;

use rustix::stdio::{stderr, stdin, stdout};

/// What Rust's own entry point exits with.
const PANICKED: u8 = 101;

// SAFETY: the crate is `no_main`, so nothing else has this name. With glibc, `std` gets the arguments by itself.
#[unsafe(no_mangle)]
extern "C" fn main() -> c_int {
    // SAFETY: no other thread exists yet, and this installs no handler.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    // A file that took the number of a closed standard stream would get what is printed.
    for _ in [stdin(), stdout(), stderr()].into_iter().filter(|stream| rustix::io::fcntl_getfd(stream).is_err()) {
        std::mem::forget(File::options().read(true).write(true).open("/dev/null"));
    }
    std::panic::catch_unwind(crate::run_command).unwrap_or(PANICKED).into()
}
