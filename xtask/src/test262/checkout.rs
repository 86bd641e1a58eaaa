//! Finds or fetches the suite, and lists its files. The checkout is only ever read.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

use crate::process;

const REPOSITORY: &str = "https://github.com/tc39/test262.git";
const COMMIT: &str = "be13516fb6441b950ba8a3df97eb34062c186972";

/// Paths are relative to `test/`, with forward slashes.
pub struct Checkout {
    root: PathBuf,
    pub tests: Vec<String>,
    /// Files that tests import.
    pub fixtures: Vec<String>,
}

impl Checkout {
    pub fn find_or_fetch() -> Result<Self> {
        Self::open().context("TEST262 DID NOT RUN: no checkout could be had (set TEST262_DIR to use your own)")
    }

    pub fn test_file(&self, path: &str) -> PathBuf {
        self.root.join("test").join(path)
    }

    pub fn harness_file(&self, name: &str) -> PathBuf {
        self.root.join("harness").join(name)
    }

    fn open() -> Result<Self> {
        let cached = || Some(env::home_dir()?.join(".cache/smallblock/test262"));
        let root = env::var_os("TEST262_DIR").map(PathBuf::from).or_else(cached).context("no home directory")?;
        let root = std::path::absolute(root)?;
        if !root.exists() {
            fetch(&root)?;
        }
        ensure!(root.join("harness/assert.js").is_file(), "{} does not hold test262", root.display());
        let (mut tests, mut fixtures) = (Vec::new(), Vec::new());
        let directory = root.join("test");
        for entry in WalkDir::new(&directory).sort_by_file_name() {
            let path = entry?.path().strip_prefix(&directory)?.to_string_lossy().replace('\\', "/");
            if path.contains("_FIXTURE") {
                fixtures.push(path);
            } else if path.ends_with(".js") {
                tests.push(path);
            }
        }
        Ok(Self { root, tests, fixtures })
    }
}

/// Works beside `destination`, so that an interrupted fetch is never taken for a checkout.
fn fetch(destination: &Path) -> Result<()> {
    eprintln!("fetching test262 into {}", destination.display());
    let parent = destination.parent().context("the checkout needs a parent directory")?;
    fs::create_dir_all(parent)?;
    let partial = tempfile::tempdir_in(parent)?;
    let git = |arguments: &[&str]| process::run(Command::new("git").current_dir(&partial).args(arguments));
    git(&["init", "--quiet"])?;
    git(&["fetch", "--quiet", "--depth=1", REPOSITORY, COMMIT])?;
    git(&["-c", "core.autocrlf=false", "checkout", "--quiet", "FETCH_HEAD"])?;
    Ok(fs::rename(&partial, destination)?)
}
