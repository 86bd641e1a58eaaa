//! Promises and the job queue.

use crate::{Completion, Value, Vm};

pub fn run_jobs(_vm: &mut Vm) -> Completion<()> {
    Ok(())
}

pub fn take_unhandled_rejection(_vm: &mut Vm) -> Option<Value> {
    None
}
