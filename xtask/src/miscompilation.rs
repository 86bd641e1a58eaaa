//! `cargo xtask miscompilation`: finds every place where a bug of rustc's breaks a release build.
//!
//! Its `SimplifyComparisonIntegral` pass deletes a comparison with a constant once the branch on it is rewritten, even if an
//! earlier statement reads the result: <https://github.com/rust-lang/rust/issues/158206>. So in
//! `let found = byte == b'0'; position += usize::from(found); if found { .. }` the sum reads a `bool` that was never
//! assigned, also when the three parts meet only by inlining. No stable flag turns the pass off, and an embedder's build
//! would not inherit one. Overflow checks hide the fault, so tests do not see it, but the optimized MIR shows it plainly.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Result, ensure};
use clap::Args;

use crate::workspace;

#[derive(Args)]
pub struct Options {
    /// Flags for Cargo, such as --no-default-features
    #[arg(last = true, value_name = "CARGO_FLAGS")]
    flags: Vec<String>,
}

/// Returns whether the binary's crates, other people's included, are all sound.
pub fn run(options: &Options) -> Result<bool> {
    let mut cargo = workspace::cargo();
    cargo.current_dir(workspace::root()).env("CARGO_TARGET_DIR", workspace::target().join("mir"));
    // Naming the target keeps the flags from build scripts. The second spares LLVM's work, which comes after MIR.
    cargo.env("RUSTFLAGS", "--emit=mir -Cno-prepopulate-passes").args(["check", "--release", "--target", "host-tuple"]);
    cargo.args(["--package", "smallblock-cli", "--message-format=json-render-diagnostics"]).args(&options.flags);
    let build = cargo.stderr(Stdio::inherit()).output()?;
    ensure!(build.status.success(), "{cargo:?} ended with {}", build.status);
    let (mut crates, mut faults) = (0, 0);
    for path in str::from_utf8(&build.stdout)?.lines().filter_map(mir_file) {
        crates += 1;
        for function in broken_functions(&fs::read_to_string(&path)?) {
            println!("{}: {function}", path.file_name().unwrap_or_default().display());
            faults += 1;
        }
    }
    ensure!(crates > 0, "rustc wrote no MIR");
    println!("{faults} miscompiled functions in {crates} crates");
    Ok(faults == 0)
}

/// The MIR of the crate that a message of Cargo's is about. The folder also has that of earlier builds.
fn mir_file(message: &str) -> Option<PathBuf> {
    let message: serde_json::Value = serde_json::from_str(message).ok()?;
    let metadata = Path::new(message["filenames"][0].as_str()?);
    let name = metadata.file_stem()?.to_str()?.strip_prefix("lib")?;
    Some(metadata.with_file_name(format!("{name}.mir"))).filter(|path| path.is_file())
}

/// The signatures of the functions that read a `bool` local and never assign it.
fn broken_functions(mir: &str) -> impl Iterator<Item = &str> {
    mir.split("\nfn ").filter(|function| reads_unassigned_bool(function)).filter_map(|function| function.lines().next())
}

fn reads_unassigned_bool(function: &str) -> bool {
    let (mut unassigned, mut read) = (HashSet::new(), HashSet::new());
    // The function ends with the first line that is a brace alone.
    for line in function.lines().take_while(|&line| line != "}").map(str::trim_start) {
        if let Some(declared) = line.strip_prefix("let ").and_then(|rest| rest.strip_suffix(": bool;")) {
            unassigned.insert(declared.trim_start_matches("mut "));
        } else if let Some((assigned, _)) = line.split_once(" = ") {
            unassigned.remove(assigned);
        }
        let words = || line.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
        read.extend(
            words().zip(words().skip(1)).filter(|(verb, _)| matches!(*verb, "copy" | "move")).map(|pair| pair.1),
        );
    }
    !unassigned.is_disjoint(&read)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_read_without_an_assignment_is_a_fault() {
        let function = |name: &str, body: &str| format!("\nfn {name}() {{\n    let mut _2: bool;\n    {body}\n}}\n");
        let mir = function("sound", "_2 = Eq(copy _1, const 48_u8);\n    _3 = copy _2 as usize (IntToInt);")
            + &function("broken", "_3 = copy _2 as usize (IntToInt);")
            + &function("unread", "StorageLive(_2);");
        assert_eq!(broken_functions(&mir).collect::<Vec<_>>(), ["broken() {"]);
    }
}
