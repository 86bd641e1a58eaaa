//! `cargo xtask startup-order`: lists the functions that a one-line program runs, for the linker to put side by side.
//!
//! Scattered over the binary, nearly each costs a page fault. A stale list only makes the start slower.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::process;
use crate::workspace::{self, EngineOptions};

pub fn run(options: &EngineOptions) -> Result<()> {
    let (binary, folder) = (options.binary()?, tempfile::tempdir()?);
    let mut symbols = BTreeSet::new();
    for (program, flags) in [("a.js", &["--no-cache"][..]), ("a.js", &[]), ("a.mjs", &[])] {
        fs::write(folder.path().join(program), "console.log('text', 1);")?;
        let mut valgrind = Command::new("valgrind");
        valgrind.current_dir(&folder).args(["--quiet", "--tool=callgrind", "--callgrind-out-file=calls"]);
        valgrind.args(["--demangle=no", "--compress-strings=no"]).arg(&binary).args(flags).arg(program);
        process::run(&mut valgrind)?;
        let calls = fs::read_to_string(folder.path().join("calls"))?;
        symbols.extend(calls.lines().filter_map(|line| rust_symbol(line.strip_prefix("fn=")?)).map(str::to_owned));
    }
    ensure!(!symbols.is_empty(), "the binary has no symbols");
    let patterns: BTreeSet<_> = symbols.iter().filter_map(|symbol| pattern(symbol)).collect();
    let mut script = String::from("/* Written by `cargo xtask startup-order`. */\nSECTIONS { .text.start : {\n");
    // A pattern also takes every other instance of a generic function, so the exact names come first. They hold for the
    // compiler and the crate versions that they were listed with.
    for names in [symbols, patterns] {
        script += "*(\n";
        script.extend(names.iter().map(|name| format!(".text.{name}* .text.unlikely.{name}*\n")));
        script += ")\n";
    }
    script += "} } INSERT BEFORE .text;\n";
    Ok(fs::write(workspace::root().join("crates/cli/startup.ld"), script)?)
}

/// Callgrind marks recursion with a quote, and LLVM marks a function that it made visible.
fn rust_symbol(function: &str) -> Option<&str> {
    let symbol = function.split('\'').next()?.split(".llvm.").next()?;
    (symbol.starts_with("_ZN") || symbol.starts_with("_R")).then_some(symbol)
}

/// The start of a symbol, with wildcards for the hashes that differ between builds.
fn pattern(symbol: &str) -> Option<String> {
    if symbol.starts_with("_ZN") {
        return Some(format!("{}17h", symbol.rsplit_once("17h")?.0));
    }
    let mut parts = symbol.split("Cs");
    let start = parts.next()?.to_owned();
    Some(parts.fold(start, |all, part| all + "Cs*" + part.split_once('_').map_or("", |(_, rest)| rest)))
}

#[test]
fn patterns_leave_out_hashes() {
    let pattern = |function| pattern(rust_symbol(function)?);
    assert_eq!(pattern("_ZN2vm3new17h0123456789abcdefE.llvm.42'2").as_deref(), Some("_ZN2vm3new17h"));
    assert_eq!(pattern("_RNvNtCs1aB_3std2fs4read").as_deref(), Some("_RNvNtCs*3std2fs4read"));
    assert_eq!(pattern("memcpy"), None);
}
