//! `cargo xtask bench`. A run counts only if its output was right, and timed runs never overlap.

mod cached;
mod cold;
mod driver;
pub mod engine;
mod host;
mod program;
mod table;

use std::num::NonZeroUsize;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};

use crate::parallel;
use crate::workspace::EngineOptions;
use driver::Driver;
use engine::{Engine, Peer};
use program::{Program, Suite};
use table::Table;

const CHECKED_MODES: [&str; 4] =
    ["--max-tier=interpreter", "--max-tier=baseline", "--max-tier=optimizer", "--stress=jit"];

#[derive(Args)]
pub struct Options {
    /// Only the programs whose name contains this
    filter: Option<String>,
    /// Only this suite
    #[arg(long)]
    suite: Option<Suite>,
    /// Report the median of this many runs
    #[arg(long, value_name = "N", default_value = "1")]
    runs: NonZeroUsize,
    /// The engines to compare with, from $NODE, $BUN and $QJS or else PATH [default: all that are found]
    #[arg(long, value_delimiter = ',', num_args = 0..=1)]
    peers: Option<Vec<Peer>>,
    /// Time nothing: check Smallblock's results in every tier and under stress
    #[arg(long, conflicts_with_all = ["runs", "peers"])]
    check: bool,
    /// Run nothing: make the scripts and print their paths
    #[arg(long, conflicts_with = "check")]
    prepare: bool,
    /// Time the workloads, and loading TypeScript, with and without Smallblock's and Node's code caches
    #[arg(long, conflicts_with_all = ["suite", "peers", "check"])]
    cached: bool,
    /// Build and run one of the benchmarks that are written in Rust
    #[arg(long, exclusive = true)]
    driver: Option<Driver>,
    /// Leave out the builtins' cold figures, each of which takes processes of its own
    #[arg(long)]
    hot_only: bool,
    /// The limit for one run
    #[arg(long, value_name = "SECONDS", default_value_t = 600)]
    timeout: u64,
    #[command(flatten)]
    engine: EngineOptions,
}

/// Returns whether every run gave the right output.
pub fn run(options: &Options) -> Result<bool> {
    if let Some(driver) = options.driver {
        return driver.run().map(|()| true);
    }
    let mut programs = Vec::new();
    let only = options.suite.or(options.cached.then_some(Suite::Workloads));
    for &suite in Suite::value_variants().iter().filter(|&&suite| only.is_none_or(|only| only == suite)) {
        programs.extend(suite.prepare(options.filter.as_deref().unwrap_or_default())?);
    }
    ensure!(!programs.is_empty(), "no program matches the filter");
    if options.prepare {
        programs.iter().for_each(|program| println!("{}", program.script.display()));
        return Ok(true);
    }
    let smallblock = Engine::smallblock(options.engine.binary()?, &options.engine.flags);
    let timeout = Duration::from_secs(options.timeout);
    if options.check {
        return check(&smallblock, &programs, timeout);
    }
    if options.cached {
        let (flags, runs) = (&options.engine.flags, options.runs.get());
        return cached::compare(smallblock.binary(), flags, &programs, runs, timeout).map(|()| true);
    }
    let mut engines = vec![smallblock];
    engines.extend(Engine::peers(options.peers.as_deref())?);
    let mut all_right = true;
    for suite in programs.chunk_by(|a, b| a.suite == b.suite) {
        all_right &= compare(&engines, suite, options, timeout)?;
    }
    Ok(all_right)
}

/// Prints one suite's table. Engines take turns, so that a slow spell of the machine touches them all.
fn compare(engines: &[Engine], programs: &[Program], options: &Options, timeout: Duration) -> Result<bool> {
    let mut table = Table::new(programs[0].suite, engines.iter().map(|engine| engine.name).collect());
    let mut all_right = true;
    for program in programs {
        let mut samples = vec![Some(Vec::new()); engines.len()];
        for _ in 0..options.runs.get() * host::repetitions(program) {
            for (engine, samples) in engines.iter().zip(&mut samples) {
                let Some(so_far) = samples.as_mut().filter(|_| host::can_run(engine, program)) else { continue };
                let mut measured = program.measure(&engine.run(&[], program.suite, &program.script, timeout)?);
                if program.suite == Suite::Builtins
                    && !options.hot_only
                    && let Ok(hot) = measured
                {
                    measured = cold::add(engine, program, hot, timeout)?;
                }
                match measured {
                    Ok(results) => {
                        let unit = program.suite.unit();
                        results
                            .iter()
                            .filter(|_| so_far.len() % host::repetitions(program) == 0)
                            .for_each(|it| eprintln!("{} on {}: {:.0} {unit}", it.name, engine.name, it.value));
                        so_far.extend(results);
                    }
                    Err(reason) => {
                        eprintln!("FAIL {} on {}: {reason}", program.label(), engine.name);
                        *samples = None;
                        all_right = false;
                    }
                }
            }
        }
        table.add(&program.name, &samples);
    }
    println!("{table}");
    Ok(all_right)
}

fn check(smallblock: &Engine, programs: &[Program], timeout: Duration) -> Result<bool> {
    let runs: Vec<_> = programs.iter().flat_map(|program| CHECKED_MODES.map(|mode| (program, mode))).collect();
    let results = parallel::map(&runs, 2, |&(program, mode)| {
        let finished = smallblock.run(&[mode], program.suite, &program.check_script, timeout)?;
        let verdict = program.validate(&finished);
        match &verdict {
            Ok(()) => println!("pass {} {mode} ({:.1} s)", program.label(), finished.elapsed.as_secs_f64()),
            Err(reason) => println!("FAIL {} {mode}: {reason}", program.label()),
        }
        Ok(verdict.is_ok())
    })?;
    let passed = results.iter().filter(|&&passed| passed).count();
    println!("{passed} passed, {} failed", results.len() - passed);
    Ok(passed == results.len())
}
