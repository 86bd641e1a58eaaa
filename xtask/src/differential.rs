//! `cargo xtask differential`: generated programs must print the same in every tier and stress mode as in the interpreter.

mod generator;

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Args;

use crate::workspace::{self, EngineOptions};
use crate::{parallel, process};
use generator::Program;

const REFERENCE: &str = "--max-tier=interpreter";
const MODES: [&str; 5] =
    ["--max-tier=baseline", "--max-tier=optimizer", "--stress=jit", "--stress=deopt", "--stress=jit,gc"];

#[derive(Args)]
pub struct Options {
    /// The first program's seed
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many programs to run
    #[arg(long, default_value_t = 200)]
    count: u64,
    /// How many to run at once
    #[arg(long, default_value_t = 2)]
    jobs: usize,
    #[command(flatten)]
    engine: EngineOptions,
}

/// Returns whether all agreed. A program that does not is shrunk, and left in `target/differential`.
pub fn run(options: &Options) -> Result<bool> {
    let (binary, directory) = (options.engine.binary()?, workspace::target().join("differential"));
    std::fs::create_dir_all(&directory)?;
    let seeds: Vec<u64> = (options.seed..options.seed + options.count).collect();
    let outcomes =
        parallel::map(&seeds, options.jobs, |&seed| check(&binary, &directory.join(format!("{seed}.js")), seed))?;
    let agreed = outcomes.iter().filter(|&&has_agreed| has_agreed).count();
    println!("{agreed} of {} programs agree in every mode", seeds.len());
    Ok(agreed == seeds.len())
}

/// What the program prints, and how it ends.
fn observe(binary: &Path, file: &Path, mode: &str) -> Result<(String, Option<String>)> {
    let finished = process::capture(
        Command::new(binary).args([mode, "--no-cache", "--script"]).arg(file),
        Duration::from_secs(60),
    )?;
    let failure = finished.failure();
    Ok((finished.stdout, failure))
}

fn check(binary: &Path, file: &Path, seed: u64) -> Result<bool> {
    let mut program = Program::generate(seed);
    std::fs::write(file, program.source())?;
    let expected = observe(binary, file, REFERENCE)?;
    ensure!(expected.1.is_none(), "{} fails in the interpreter: {}", file.display(), expected.1.unwrap_or_default());
    for mode in MODES {
        if observe(binary, file, mode)? != expected {
            shrink(&mut program, |program| {
                std::fs::write(file, program.source())?;
                Ok(observe(binary, file, mode)? != observe(binary, file, REFERENCE)?)
            })?;
            std::fs::write(file, program.source())?;
            println!("{} differs under {mode}", file.display());
            return Ok(false);
        }
    }
    std::fs::remove_file(file)?;
    Ok(true)
}

/// Leaves out each statement that the program still fails without.
fn shrink(program: &mut Program, fails: impl Fn(&Program) -> Result<bool>) -> Result<()> {
    for function in (0..program.functions.len()).rev() {
        for index in (0..program.functions[function].len()).rev() {
            let statement = program.functions[function].remove(index);
            if !fails(program)? {
                program.functions[function].insert(index, statement);
            }
        }
    }
    Ok(())
}
