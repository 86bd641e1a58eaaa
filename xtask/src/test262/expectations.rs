//! The committed lists: which tests do not run, and which are known to fail.
//!
//! In both, a line is a name and then its reason, and `#` starts a comment line.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Outcome;
use super::case::Case;

/// Folders and features whose tests run only for a filter that names them.
const OPT_IN: [&str; 1] = ["staging"];

const HEADER: &str = "\
# The test262 tests that fail: a path under test/, then the reason. A listed test that passes is an error too.
# `cargo xtask test262 --update` rewrites the entries of the tests that it ran, and keeps existing reasons.
";

fn read_list(file: &Path) -> Result<BTreeMap<String, String>> {
    let text = fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let entries = lines.map(|line| line.split_once(char::is_whitespace).unwrap_or((line, "")));
    Ok(entries.map(|(name, reason)| (name.into(), reason.trim().into())).collect())
}

pub struct Skips<'a> {
    features: BTreeMap<String, String>,
    filters: Vec<&'a str>,
}

impl<'a> Skips<'a> {
    pub fn read(file: &Path, filters: &'a [String]) -> Result<Self> {
        let filters = filters.iter().map(|filter| filter.strip_prefix("test/").unwrap_or(filter)).collect();
        Ok(Self { features: read_list(file)?, filters })
    }

    pub fn selects(&self, path: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| path.contains(filter))
    }

    pub fn excludes(&self, case: &Case) -> bool {
        let is_about = |name: &str| {
            case.path.split('/').any(|folder| folder == name) || case.features.iter().any(|feature| feature == name)
        };
        let is_named = |name: &str| self.filters.iter().any(|filter| filter.contains(name));
        OPT_IN.iter().any(|name| is_about(name) && !is_named(name))
            || case.features.iter().any(|feature| self.features.contains_key(feature))
            // These are for hosts whose main thread may not wait.
            || case.has_flag("CanBlockIsFalse")
    }
}

pub struct KnownFailures {
    file: PathBuf,
    reasons: BTreeMap<String, String>,
}

impl KnownFailures {
    pub fn read(file: PathBuf) -> Result<Self> {
        Ok(Self { reasons: read_list(&file)?, file })
    }

    pub fn contains(&self, path: &str) -> bool {
        self.reasons.contains_key(path)
    }

    /// Rewrites the file. Tests that did not run keep their entries for as long as they exist.
    pub(super) fn update(&mut self, outcomes: &[(&str, Outcome)], exists: impl Fn(&str) -> bool) -> Result<()> {
        for &(path, ref outcome) in outcomes {
            match outcome {
                Outcome::Failed(reason) => _ = self.reasons.entry(path.into()).or_insert_with(|| reason.clone()),
                Outcome::Passed => _ = self.reasons.remove(path),
                Outcome::Skipped => {}
            }
        }
        self.reasons.retain(|path, _| exists(path));
        let lines: String = self.reasons.iter().map(|(path, reason)| format!("{path}  {reason}\n")).collect();
        Ok(fs::write(&self.file, format!("{HEADER}{lines}"))?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_update_changes_only_what_the_run_showed() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, "# note\nfixed.js  old\ngone.js  old\nstill.js  explained\nunrun.js  old\n").unwrap();
        let failed = || Outcome::Failed("raw error".into());
        let outcomes = [("fixed.js", Outcome::Passed), ("still.js", failed()), ("new.js", failed())];
        KnownFailures::read(file.path().into()).unwrap().update(&outcomes, |path| path != "gone.js").unwrap();
        let expected = format!("{HEADER}new.js  raw error\nstill.js  explained\nunrun.js  old\n");
        assert_eq!(fs::read_to_string(&file).unwrap(), expected);
    }
}
