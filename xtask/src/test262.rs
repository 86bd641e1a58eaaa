//! `cargo xtask test262`. Counts are of test files: one passes only if it does in each of its modes.

mod case;
mod checkout;
mod expectations;
mod runner;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};

use crate::parallel;
use crate::workspace::{self, EngineOptions};
use case::Case;
use checkout::Checkout;
use expectations::{KnownFailures, Skips};
use runner::Runner;

#[derive(Args)]
pub struct Options {
    /// Only the tests whose path contains one of these. `staging` runs only if named.
    #[arg(value_name = "PATH_FILTER")]
    filters: Vec<String>,
    /// Record this run's results in the list of known failures
    #[arg(long)]
    update: bool,
    /// The limit for one process
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    timeout: u64,
    /// Tests to run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Warn and succeed if there is no checkout and none can be fetched
    #[arg(long)]
    allow_missing: bool,
    #[command(flatten)]
    engine: EngineOptions,
}

enum Outcome {
    Passed,
    Failed(String),
    Skipped,
}

/// Returns whether the results were the expected ones.
pub fn run(options: &Options) -> Result<bool> {
    let checkout = match Checkout::find_or_fetch() {
        Ok(checkout) => checkout,
        Err(error) if options.allow_missing => {
            eprintln!("warning: {error:#}");
            return Ok(true);
        }
        Err(error) => return Err(error),
    };
    let lists = workspace::root().join("tests/test262");
    let skips = Skips::read(&lists.join("skipped-features.txt"), &options.filters)?;
    let mut known = KnownFailures::read(lists.join("known-failures.txt"))?;
    let paths: Vec<&str> = checkout.tests.iter().map(String::as_str).filter(|path| skips.selects(path)).collect();
    ensure!(!paths.is_empty(), "no test matches the filters");

    let timeout = Duration::from_secs(options.timeout);
    let runner = Runner::new(&checkout, options.engine.binary()?, &options.engine.flags, timeout)?;
    let jobs = options.jobs.or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left")?;
    let progress = ProgressBar::new(paths.len() as u64).with_style(style);
    let outcomes = parallel::map(&paths, jobs, |&path| {
        let case = Case::read(&checkout, path)?;
        let outcome = if skips.excludes(&case) { Outcome::Skipped } else { runner.run(&case)? };
        if let Outcome::Failed(reason) = &outcome
            && !known.contains(path)
        {
            progress.suspend(|| println!("FAIL {path}: {reason}"));
        }
        progress.inc(1);
        Ok((path, outcome))
    })?;
    progress.finish_and_clear();

    let as_expected = report(&outcomes, &known);
    if options.update {
        known.update(&outcomes, |path| checkout.test_file(path).exists())?;
    }
    Ok(as_expected || options.update)
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    skipped: usize,
}

impl Tally {
    fn count(&mut self, outcome: &Outcome) {
        match outcome {
            Outcome::Passed => self.passed += 1,
            Outcome::Failed(_) => self.failed += 1,
            Outcome::Skipped => self.skipped += 1,
        }
    }
}

/// Prints the summary, and returns whether it holds no surprise.
fn report(outcomes: &[(&str, Outcome)], known: &KnownFailures) -> bool {
    let mut folders = BTreeMap::<&str, Tally>::new();
    let mut total = Tally::default();
    let (mut new_failures, mut new_passes) = (0, 0);
    for &(path, ref outcome) in outcomes {
        let folder_end = path.match_indices('/').take(2).last().map_or(0, |(index, _)| index);
        folders.entry(&path[..folder_end]).or_default().count(outcome);
        total.count(outcome);
        match (outcome, known.contains(path)) {
            (Outcome::Failed(_), false) => new_failures += 1,
            (Outcome::Passed, true) => {
                println!("UNEXPECTED PASS {path}");
                new_passes += 1;
            }
            _ => {}
        }
    }
    println!("\n{:<48} {:>7} {:>7} {:>7}", "folder", "passed", "failed", "skipped");
    for (folder, Tally { passed, failed, skipped }) in folders {
        println!("{folder:<48} {passed:>7} {failed:>7} {skipped:>7}");
    }
    println!("\n{new_failures} unexpected failures, {new_passes} unexpected passes, {} skipped", total.skipped);
    println!("{} passed, {} failed", total.passed, total.failed);
    new_failures + new_passes == 0
}
