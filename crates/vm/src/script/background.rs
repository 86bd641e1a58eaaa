//! The threads that parse and generate bytecode beside the script's own.
//!
//! They only get ahead of it. Whatever fails on one of them is done again on the script's thread, which reports the error.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;
use std::thread;
use std::time::Duration;

use smallblock_bytecode::{CompileError, Options, RegExpValidator, StackLimit, Supervisor};

use super::limits::is_limited;
use crate::Vm;

/// How long a thread waits for more work before it ends or goes to sleep.
pub(super) const PATIENCE: Duration = Duration::from_millis(50);
/// Less than the script's thread allows, so that it is the one to judge deep nesting.
const RECURSION: usize = 128 << 10;

/// Under a heap limit, whether a script fits must not depend on how far another thread has got.
pub(super) fn is_allowed(vm: &Vm) -> bool {
    vm.options.compiles_in_background && !vm.options.debuggable && !is_limited(vm)
}

/// Asking the system is slow, so this is for when there is work.
pub(super) fn spare_cores() -> usize {
    static SPARE: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(0, |all| all.get() - 1));
    *SPARE
}

/// Returns whether the system gave a thread.
pub(super) fn spawn(work: impl FnOnce() + Send + 'static) -> bool {
    thread::Builder::new().name("smallblock-parser".into()).stack_size(8 * RECURSION).spawn(work).is_ok()
}

struct While<F>(F);

impl<F: Fn() -> bool> Supervisor for While<F> {
    fn allows(&self, _: usize) -> bool {
        self.0()
    }
}

/// Runs a compilation on a background thread, for as long as it `is_wanted`.
pub(super) fn attempt<T>(
    validate_regexp: RegExpValidator,
    is_wanted: impl Fn() -> bool,
    compile: impl FnOnce(Options<'_>) -> Result<T, CompileError>,
) -> Option<T> {
    let stack_limit = StackLimit::below_here(RECURSION).0;
    let options = Options { stack_limit, supervisor: &While(is_wanted), validate_regexp };
    catch_unwind(AssertUnwindSafe(|| compile(options))).ok()?.ok()
}
