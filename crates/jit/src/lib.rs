//! Smallblock's compilers: a one-pass baseline compiler, and a speculating optimizer with its deoptimizer.
//!
//! `convention` says how machine code uses registers and frames, and `tiering` when a function moves between tiers.

#![deny(unsafe_code)]
#![cfg(all(target_arch = "x86_64", unix))]

mod baseline;
mod code;
mod convention;
mod deoptimizer;
mod hints;
mod invalidation;
mod listing;
mod optimizer;
mod runtime;
mod sampling;
mod stubs;
mod tiering;
mod trace;
mod worker;

use smallblock_vm::tiers::Tiers;

pub static TIERS: Tiers = Tiers {
    compile_baseline: tiering::compile_baseline,
    resumption: tiering::resumption,
    invalidate: invalidation::invalidate,
    activations: deoptimizer::activations,
    registers: deoptimizer::registers,
    running_frame: sampling::running_frame,
    is_running: sampling::is_running,
    sampled: sampling::sampled,
    abandon_jobs: tiering::abandon_jobs,
    code_bytes: tiering::code_bytes,
    release: invalidation::release,
};
