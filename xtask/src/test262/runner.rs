//! Runs a test in each of its modes, one process for each.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use tempfile::TempDir;

use super::Outcome;
use super::case::{Case, Mode};
use super::checkout::Checkout;
use crate::process;

pub struct Runner<'a> {
    checkout: &'a Checkout,
    binary: PathBuf,
    flags: &'a [String],
    timeout: Duration,
    /// Holds the strict copies of tests. It mirrors the suite's fixtures, so that `import()` finds them.
    mirror: TempDir,
}

impl<'a> Runner<'a> {
    pub fn new(checkout: &'a Checkout, binary: PathBuf, flags: &'a [String], timeout: Duration) -> Result<Self> {
        let runner = Self { checkout, binary, flags, timeout, mirror: TempDir::with_prefix("test262-")? };
        for fixture in &checkout.fixtures {
            runner.write_to_mirror(fixture, &fs::read(checkout.test_file(fixture))?)?;
        }
        Ok(runner)
    }

    pub(super) fn run(&self, case: &Case) -> Result<Outcome> {
        for &mode in case.modes() {
            let mut command = Command::new(&self.binary);
            command.args(self.flags).args(["--no-cache", "--test262"]);
            let harness = case.harness();
            if mode != Mode::Module || !harness.is_empty() {
                command.arg("--script").args(harness.iter().map(|name| self.checkout.harness_file(name)));
            }
            if mode == Mode::Module {
                command.arg("--module");
            }
            let file = match mode {
                Mode::Strict => {
                    self.write_to_mirror(case.path, format!("\"use strict\";{}", case.source).as_bytes())?
                }
                Mode::Sloppy | Mode::Module => self.checkout.test_file(case.path),
            };
            let finished = process::capture(command.arg(&file), self.timeout)?;
            if mode == Mode::Strict {
                fs::remove_file(file)?;
            }
            if let Some(reason) = case.failure(&finished) {
                return Ok(Outcome::Failed(if mode == Mode::Strict { format!("(strict) {reason}") } else { reason }));
            }
        }
        Ok(Outcome::Passed)
    }

    fn write_to_mirror(&self, path: &str, contents: &[u8]) -> Result<PathBuf> {
        let file = self.mirror.path().join(path);
        fs::create_dir_all(file.parent().unwrap_or(self.mirror.path()))?;
        fs::write(&file, contents)?;
        Ok(file)
    }
}
