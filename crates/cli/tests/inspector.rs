//! A real client of the DevTools protocol attaches to the command. The scenarios are in the folder `inspector`.

mod packages;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

static INSTALLED: LazyLock<PathBuf> =
    LazyLock::new(|| packages::install("inspector", &["chrome-remote-interface@0.34.0"]));

/// `$NODE` may name another Node than the one on the path.
fn run(file: &str) {
    let mut node = Command::new(std::env::var_os("NODE").unwrap_or("node".into()));
    node.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/inspector").join(file));
    node.env("NODE_PATH", INSTALLED.join("node_modules")).env("SMALLBLOCK", env!("CARGO_BIN_EXE_smallblock"));
    let output = node.output().expect("these tests need Node");
    let [report, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{report}{errors}");
}

#[test]
fn replies_are_those_of_node() {
    run("comparison.cjs");
}

#[test]
fn the_server_is_found_and_guarded() {
    run("server.cjs");
}

#[test]
fn programs_are_debugged() {
    run("debugging.cjs");
}

#[test]
fn programs_are_profiled() {
    run("profiling.cjs");
}
