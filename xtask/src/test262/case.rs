//! One test: what its front matter asks for, and whether a finished run met that.

use std::fs;

use anyhow::{Context, Result};

use super::checkout::Checkout;
use crate::process::Finished;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Sloppy,
    Strict,
    Module,
}

pub struct Case<'a> {
    pub path: &'a str,
    pub source: String,
    pub features: Vec<String>,
    flags: Vec<String>,
    includes: Vec<String>,
    /// The class of the error that must go uncaught.
    expected_error: Option<String>,
}

impl<'a> Case<'a> {
    pub fn read(checkout: &Checkout, path: &'a str) -> Result<Self> {
        let source = fs::read_to_string(checkout.test_file(path)).with_context(|| format!("cannot read {path}"))?;
        Ok(Self::parse(path, source))
    }

    fn parse(path: &'a str, source: String) -> Self {
        let front = source.split_once("/*---").and_then(|(_, rest)| rest.split_once("---*/"));
        let front = front.map_or("", |(front, _)| front);
        let expected_error = entry(front, "negative").find_map(|line| Some(line.strip_prefix("type:")?.trim().into()));
        let [features, flags, includes] = ["features", "flags", "includes"].map(|key| list(front, key));
        Self { path, source, features, flags, includes, expected_error }
    }

    pub fn has_flag(&self, flag: &str) -> bool {
        self.flags.iter().any(|own| own == flag)
    }

    pub fn modes(&self) -> &'static [Mode] {
        if self.has_flag("module") {
            &[Mode::Module]
        } else if self.has_flag("onlyStrict") {
            &[Mode::Strict]
        } else if self.has_flag("noStrict") || self.has_flag("raw") {
            &[Mode::Sloppy]
        } else {
            &[Mode::Sloppy, Mode::Strict]
        }
    }

    /// The harness files to run first, in order.
    pub fn harness(&self) -> Vec<&str> {
        if self.has_flag("raw") {
            return Vec::new();
        }
        let done = self.has_flag("async").then_some("doneprintHandle.js");
        ["assert.js", "sta.js"].into_iter().chain(done).chain(self.includes.iter().map(String::as_str)).collect()
    }

    /// Why the run does not count as a pass.
    ///
    /// An early error needs no check of its phase: such a test throws something else if it starts to run.
    pub fn failure(&self, run: &Finished) -> Option<String> {
        if let Some(expected) = &self.expected_error {
            let class = run.first_error_line().strip_prefix("Uncaught ").and_then(|error| error.split(':').next());
            let threw = run.status.is_some_and(|status| status.code() == Some(1)) && class == Some(expected);
            return (!threw)
                .then(|| format!("expected {expected}, got {}", run.failure().unwrap_or("no error".into())));
        }
        if run.failure().is_some() || !self.has_flag("async") {
            return run.failure();
        }
        match run.stdout.lines().find_map(|line| line.strip_prefix("Test262:AsyncTestFailure:")) {
            Some(reason) => Some(reason.into()),
            None if run.stdout.lines().any(|line| line == "Test262:AsyncTestComplete") => None,
            None => Some("$DONE was never called".into()),
        }
    }
}

/// The trimmed lines of a top-level YAML key's value. The suite's linter keeps these keys simple.
fn entry<'a>(front: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    let mut lines = front.split(['\n', '\r']);
    let first = lines.find_map(|line| line.strip_prefix(key)?.strip_prefix(':'));
    let rest = lines.take_while(|line| line.is_empty() || line.starts_with([' ', '-']));
    first.into_iter().chain(rest).map(|line| line.split('#').next().unwrap_or_default().trim())
}

fn list(front: &str, key: &str) -> Vec<String> {
    let items = entry(front, key).flat_map(|line| line.trim_start_matches("- ").split(['[', ',', ']']));
    items.map(str::trim).filter(|item| !item.is_empty()).map(String::from).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::process::ExitStatusExt;
    use std::process::ExitStatus;
    use std::time::Duration;

    use super::*;

    fn case(front: &str) -> Case<'static> {
        Case::parse("a.js", format!("/*---\ninfo: |\n  flags: [raw]\n{front}\n---*/"))
    }

    fn passes(case: &Case, code: i32, stdout: &str, stderr: &str) -> bool {
        let status = Some(ExitStatus::from_raw(code << 8));
        let run = Finished {
            status,
            stdout: stdout.into(),
            stdout_length: 0,
            stderr: stderr.into(),
            elapsed: Duration::ZERO,
            peak_bytes: 0,
        };
        case.failure(&run).is_none()
    }

    #[test]
    fn both_list_styles_are_read() {
        let case = case("features:\r  - a-b # why\r  - C.d\rincludes: [x.js,\n  y.js]\nflags: [onlyStrict, async]");
        assert_eq!(case.features, ["a-b", "C.d"]);
        assert_eq!(case.harness(), ["assert.js", "sta.js", "doneprintHandle.js", "x.js", "y.js"]);
        assert_eq!(case.modes(), [Mode::Strict]);
    }

    #[test]
    fn a_negative_test_needs_its_own_error() {
        let case = case("negative:\n  phase: parse\n  type: SyntaxError");
        assert!(passes(&case, 1, "", "Uncaught SyntaxError: no\n  at a.js"));
        assert!(!passes(&case, 1, "", "Uncaught TypeError: SyntaxError"));
        assert!(!passes(&case, 101, "", "Uncaught SyntaxError: no"));
        assert!(!passes(&case, 0, "", ""));
    }

    #[test]
    fn an_async_test_must_complete_and_never_fail() {
        let case = case("flags: [async]");
        assert!(passes(&case, 0, "Test262:AsyncTestComplete\n", ""));
        assert!(!passes(&case, 0, "", ""));
        assert!(!passes(&case, 0, "Test262:AsyncTestComplete\nTest262:AsyncTestFailure:late\n", ""));
    }
}
