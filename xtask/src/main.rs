//! The project's tasks, run as `cargo xtask`. They drive the `smallblock` binary and link no engine crate.

mod bench;
mod cldr;
mod differential;
mod fuzz;
mod miscompilation;
mod package;
mod parallel;
mod portability;
mod process;
mod startup_order;
mod test262;
mod workspace;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Smallblock's project tasks")]
enum Task {
    /// Compare speed and memory with other engines, or check the benchmarks' results in every tier
    Bench(bench::Options),
    /// Check that generated programs behave alike in every tier and stress mode
    Differential(differential::Options),
    /// Fuzz the parser, regular expressions, JSON, dates, the cache loader and the debugger; needs cargo-fuzz
    Fuzz(fuzz::Options),
    /// Rebuild the locale data that `Intl` needs beyond ICU4X's
    Cldr(cldr::Options),
    /// Check that a release build is free of a known bug of the Rust compiler
    Miscompilation(miscompilation::Options),
    /// Package every crate, and use the library and the binary from the packages and from git
    Package(package::Options),
    /// Compile for macOS, Windows and AArch64, and test without machine code and under qemu-user
    Portability(portability::Options),
    /// Rewrite the list of functions that the linker gathers for a quick start; needs Valgrind
    StartupOrder(workspace::EngineOptions),
    /// Run the ECMAScript conformance suite and compare with the known failures
    Test262(test262::Options),
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Bench(options) => bench::run(&options),
        Task::Differential(options) => differential::run(&options),
        Task::Fuzz(options) => fuzz::run(&options),
        Task::Cldr(options) => cldr::run(&options).map(|()| true),
        Task::Miscompilation(options) => miscompilation::run(&options),
        Task::Package(options) => package::run(&options).map(|()| true),
        Task::Portability(options) => portability::run(&options).map(|()| true),
        Task::StartupOrder(options) => startup_order::run(&options).map(|()| true),
        Task::Test262(options) => test262::run(&options),
    };
    match result {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
