//! What one run learns about a function for the next, through the code cache or within a process.

use std::sync::atomic::Ordering::Relaxed;

use smallblock_vm::function::FunctionData;

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    pub struct Hints: u32 {
        /// It was hot enough to optimize.
        const HOT = 1;
        /// Its optimized code reached an instruction that had never run.
        const SURPRISED = 2;
        /// A guess of its optimized code failed, so its first calls do not tell all.
        const MISLED = 4;
    }
}

impl Hints {
    pub fn of(data: &FunctionData) -> Self {
        Self::from_bits_truncate(data.code().hints.load(Relaxed))
    }

    pub fn add_to(self, data: &FunctionData) {
        data.code().hints.fetch_or(self.bits(), Relaxed);
    }
}
