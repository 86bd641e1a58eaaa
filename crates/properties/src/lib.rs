//! What must hold for any input. `tests/seeded.rs` gives each check a fixed series of inputs, and `fuzz/` gives it libFuzzer's.
//!
//! Each module's `check` takes any bytes and panics at a fault. It returns whether the input got past the first refusal, by
//! which a test knows that its inputs reach the code behind that.

#![forbid(unsafe_code)]

pub mod cache;
pub mod date;
pub mod debugger;
mod functions;
pub mod json;
pub mod parser;
pub mod regexp;
mod scripted;
