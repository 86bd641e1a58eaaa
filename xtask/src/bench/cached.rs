//! `cargo xtask bench --cached`: what the code cache saves, beside Node with and without its own.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::engine::{Engine, Peer};
use super::program::{Program, Suite};
use super::table::median;
use crate::process::{self, Finished};
use crate::workspace;

/// The ways to run a script, in the order in which a round takes them.
const COLUMNS: [&str; 5] = ["no cache", "first run", "second run", "node", "node with cache"];
/// Each ratio's title, and the columns of Node's time and of Smallblock's.
const RATIOS: [(&str, usize, usize); 3] =
    [("no cache vs node", 3, 0), ("second run vs node", 3, 2), ("both cached", 4, 2)];
const COMPILER: &str = "bench/packages/workloads/node_modules/typescript/lib/typescript.js";

type Times = [f64; COLUMNS.len()];

struct Contest<'a> {
    smallblock: &'a Path,
    flags: &'a [String],
    node: Engine,
    timeout: Duration,
}

pub fn compare(
    smallblock: &Path,
    flags: &[String],
    programs: &[Program],
    runs: usize,
    timeout: Duration,
) -> Result<()> {
    let contest = Contest { smallblock, flags, node: Peer::Node.find()?, timeout };
    let titles: Vec<_> =
        RATIOS.map(|ratio| ratio.0.to_owned()).into_iter().chain(COLUMNS.map(|it| format!("{it} ms"))).collect();
    println!("| cached | {} |\n| --- |{}", titles.join(" | "), " ---: |".repeat(titles.len()));
    let mut rows = Vec::new();
    for program in programs {
        let times = contest.medians(&program.script, runs, &|run| program.validate(run))?;
        print_row(&program.name, times);
        rows.push(times);
    }
    let mean = |column: usize| (rows.iter().map(|row| row[column].ln()).sum::<f64>() / rows.len() as f64).exp();
    print_row("**Geometric mean**", std::array::from_fn(mean));
    let load = contest.medians(&workspace::target().join(COMPILER), runs, &|run| run.failure().map_or(Ok(()), Err))?;
    print_row("Load `typescript.js` and exit", load);
    Ok(())
}

fn print_row(name: &str, times: Times) {
    let ratios = RATIOS.map(|(_, node, smallblock)| format!("{:.2}", times[node] / times[smallblock]));
    println!("| {name} | {} | {} |", ratios.join(" | "), times.map(|time| format!("{time:.0}")).join(" | "));
}

type Validate<'a> = dyn Fn(&Finished) -> Result<(), String> + 'a;

impl Contest<'_> {
    fn medians(&self, script: &Path, runs: usize, validate: &Validate) -> Result<Times> {
        let node_cache = tempfile::tempdir()?;
        let node_cache = node_cache.path().join("cache");
        process::capture(&mut self.cached_node(&node_cache, script), self.timeout)?;
        let rounds = (0..runs).map(|_| self.round(script, &node_cache, validate)).collect::<Result<Vec<_>>>();
        let rounds = rounds.with_context(|| script.display().to_string())?;
        Ok(std::array::from_fn(|column| median(rounds.iter().map(|round| round[column]).collect()).unwrap_or(f64::NAN)))
    }

    fn cached_node(&self, cache: &Path, script: &Path) -> Command {
        let mut command = Command::new(self.node.binary());
        command.arg(workspace::root().join("bench/run-cached-script.cjs")).args([cache, script]);
        command
    }

    fn round(&self, script: &Path, node_cache: &Path, validate: &Validate) -> Result<Times> {
        let folder = tempfile::tempdir()?;
        let smallblock = |flags: &[&str]| {
            let mut command = Command::new(self.smallblock);
            command.env("SMALLBLOCK_CACHE_DIR", folder.path().join("code")).args(self.flags).args(flags);
            process::capture(command.arg("--script").arg(script), self.timeout)
        };
        let runs = [
            smallblock(&["--no-cache"])?,
            smallblock(&[])?,
            smallblock(&[])?,
            self.node.run(&[], Suite::Workloads, script, self.timeout)?,
            process::capture(&mut self.cached_node(node_cache, script), self.timeout)?,
        ];
        for (run, column) in runs.iter().zip(COLUMNS) {
            if let Err(reason) = validate(run) {
                bail!("{column}: {reason}");
            }
        }
        Ok(runs.map(|run| run.elapsed.as_secs_f64() * 1000.0))
    }
}
