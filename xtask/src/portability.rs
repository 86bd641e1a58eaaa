//! `cargo xtask portability`: compiles for other systems, and tests the engine where it has no machine code.
//!
//! It uses the toolchain that runs it, which must have the standard library of each target.

use std::process::Command;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};

use crate::{process, workspace};

const LINUX_ARM: &str = "aarch64-unknown-linux-gnu";
const MACOS: &str = "aarch64-apple-darwin";
const WINDOWS: &str = "x86_64-pc-windows-msvc";
const LINKER: &str = "aarch64-linux-gnu-gcc";
const EMULATOR: &str = "qemu-aarch64";
/// That test is of the compiler's messages, which depend on its version and not on the platform.
const TEST_OPTIONS: [&str; 4] = ["--no-fail-fast", "--", "--skip", "misuse_does_not_compile"];

#[derive(Clone, Copy, ValueEnum)]
enum Step {
    /// `cargo check` for macOS, Windows and AArch64 Linux
    Check,
    /// The library's tests without the `jit` feature
    NoJit,
    /// The library's tests and the behaviour scripts on AArch64 Linux, under qemu-user
    Aarch64,
}

#[derive(Args)]
pub struct Options {
    /// Run only this step
    step: Option<Step>,
}

pub fn run(options: &Options) -> Result<()> {
    let steps = options.step.as_ref().map_or(Step::value_variants(), std::slice::from_ref);
    steps.iter().try_for_each(|step| match step {
        Step::Check => check(),
        Step::NoJit => process::run(cargo("test --package smallblock --no-default-features").args(TEST_OPTIONS)),
        Step::Aarch64 => emulate(),
    })
}

fn cargo(arguments: &str) -> Command {
    let mut cargo = workspace::cargo();
    cargo.current_dir(workspace::root()).args(arguments.split(' '));
    cargo
}

fn check() -> Result<()> {
    for target in [LINUX_ARM, MACOS, WINDOWS] {
        let mut command = cargo("check --all-features --package smallblock --package smallblock-inspector");
        // The host crate, which the command is built on, needs Unix.
        command.args((target != WINDOWS).then_some("--package=smallblock-cli"));
        process::run(command.args(["--target", target]))?;
    }
    Ok(())
}

fn emulate() -> Result<()> {
    for tool in [LINKER, EMULATOR] {
        Command::new(tool).arg("--version").output().with_context(|| format!("this step needs {tool}"))?;
    }
    for arguments in [
        "test --package smallblock --tests",
        "test --package smallblock-cli --no-default-features --test behaviour interpreter::",
    ] {
        let mut command = cargo(arguments);
        command.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", LINKER);
        command.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER", EMULATOR);
        command.env("SMALLBLOCK_EMULATOR", EMULATOR).env("QEMU_LD_PREFIX", "/usr/aarch64-linux-gnu");
        process::run(command.args(["--target", LINUX_ARM]).args(TEST_OPTIONS))?;
    }
    Ok(())
}
