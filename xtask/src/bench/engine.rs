//! How to make each engine run a file as a classic script, or as a program.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::ValueEnum;

use super::program::Suite;
use crate::process::{self, Finished};
use crate::workspace;

#[derive(Clone, Copy, ValueEnum)]
pub enum Peer {
    Node,
    Bun,
    Qjs,
}

impl Peer {
    fn name(self) -> &'static str {
        match self {
            Self::Node => "node",
            Self::Bun => "bun",
            Self::Qjs => "qjs",
        }
    }

    pub fn find(self) -> Result<Engine> {
        let (name, variable) = (self.name(), self.name().to_uppercase());
        let on_path = || {
            let file = format!("{name}{}", env::consts::EXE_SUFFIX);
            env::split_paths(&env::var_os("PATH")?).map(|directory| directory.join(&file)).find(|path| path.is_file())
        };
        let binary = env::var_os(&variable).map(PathBuf::from).or_else(on_path);
        let binary = binary.with_context(|| format!("{name} is not on PATH, and ${variable} is not set"))?;
        let argument = match self {
            Self::Node | Self::Bun => workspace::root().join("bench/run-script.cjs").into(),
            Self::Qjs => "--script".into(),
        };
        eprintln!("{name} is {}", binary.display());
        Ok(Engine { name, binary, flags: Vec::new(), script_runner: argument })
    }
}

pub struct Engine {
    pub name: &'static str,
    binary: PathBuf,
    flags: Vec<String>,
    /// What comes just before a classic script.
    script_runner: OsString,
}

impl Engine {
    pub fn smallblock(binary: PathBuf, flags: &[String]) -> Self {
        let flags = [flags, &["--no-cache".into()]].concat();
        Self { name: "Smallblock", binary, flags, script_runner: "--script".into() }
    }

    /// The named peers, which must exist, or else all that do.
    pub fn peers(named: Option<&[Peer]>) -> Result<Vec<Self>> {
        match named {
            Some(peers) => peers.iter().map(|peer| peer.find()).collect(),
            None => Ok(Peer::value_variants().iter().filter_map(|peer| peer.find().ok()).collect()),
        }
    }

    pub fn binary(&self) -> &Path {
        &self.binary
    }

    pub fn run(&self, flags: &[&str], suite: Suite, script: &Path, timeout: Duration) -> Result<Finished> {
        let runner = (suite != Suite::Host).then_some(&self.script_runner);
        // A start is timed as people type it. So short a script never reaches the cache.
        let is_start_up = suite == Suite::Host && script.file_stem().is_some_and(|name| name == super::host::START_UP);
        let own_flags = self.flags.iter().filter(|&flag| !(is_start_up && flag == "--no-cache"));
        process::capture(Command::new(&self.binary).args(flags).args(own_flags).args(runner).arg(script), timeout)
    }
}
