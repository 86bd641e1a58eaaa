//! Runs emitted code and compares every register and some memory with a model in Rust.
#![cfg(all(target_arch = "x86_64", unix))]

mod control;
mod float;
mod installation;
mod integer;
mod machine;
