//! The share of the processors that a thread gets.

/// Makes the current thread give way to those that others wait for. It does nothing where only a whole process can.
pub fn lower() {
    #[cfg(target_os = "linux")]
    // SAFETY: the call takes and returns plain numbers. On Linux, niceness belongs to a thread.
    unsafe {
        libc::nice(19);
    }
}
