//! `cargo xtask fuzz`: runs the targets of `fuzz/` under libFuzzer, one at a time.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use clap::Args;
use walkdir::WalkDir;

use crate::{process, workspace};

const TARGETS: [&str; 6] = ["parser", "regexp", "json", "date", "cache", "debugger"];
const MAX_INPUT: usize = 4096;

#[derive(Args)]
pub struct Options {
    /// How long to run each target
    #[arg(long, default_value_t = 20.0, value_name = "N")]
    minutes: f64,
    /// Run only this target
    #[arg(value_parser = TARGETS)]
    target: Option<String>,
}

pub fn run(options: &Options) -> Result<bool> {
    process::run(&mut cargo_fuzz("build")).context("the task needs `cargo install cargo-fuzz` and a C++ compiler")?;
    let mut is_clean = true;
    for target in TARGETS.into_iter().filter(|&target| options.target.as_ref().is_none_or(|only| only == target)) {
        let folder = workspace::target().join("fuzz").join(target);
        let (corpus, dictionary) = (folder.join("corpus"), folder.join("dictionary"));
        write_seeds(target, &corpus)?;
        let mut command = cargo_fuzz("run");
        command.arg(target).arg(corpus).arg("--").args([
            // Zero would mean for ever.
            format!("-max_total_time={}", (options.minutes * 60.0).max(1.0) as u64),
            format!("-max_len={MAX_INPUT}"),
            format!("-artifact_prefix={}/", folder.display()),
            "-timeout=20".into(),
        ]);
        if let Some(words) = committed("dictionaries", target)? {
            fs::write(&dictionary, words.split_whitespace().map(dictionary_line).collect::<String>())?;
            command.arg(format!("-dict={}", dictionary.display()));
        }
        match process::run(&mut command) {
            Ok(()) => println!("{target}: no fault"),
            Err(_) => {
                println!("{target}: FAILED; the input is in {}", folder.display());
                is_clean = false;
            }
        }
    }
    Ok(is_clean)
}

fn cargo_fuzz(verb: &str) -> Command {
    let mut cargo = workspace::cargo();
    // The sanitizers need a nightly compiler.
    cargo.current_dir(workspace::root()).args(["fuzz", verb, "--sanitizer=none", "--debug-assertions"]);
    cargo.args(["--codegen-units=16", "--strip-dead-code", "--target-dir"]).arg(workspace::target().join("fuzz"));
    cargo
}

/// `None` if the target has no such file.
fn committed(folder: &str, target: &str) -> Result<Option<String>> {
    let path = workspace::root().join(format!("crates/properties/{folder}/{target}.txt"));
    Ok(path.exists().then(|| fs::read_to_string(path)).transpose()?)
}

fn dictionary_line(word: &str) -> String {
    format!("\"{}\"\n", word.bytes().map(|byte| format!("\\x{byte:02x}")).collect::<String>())
}

/// Adds to what earlier runs have left in the corpus.
fn write_seeds(target: &str, corpus: &Path) -> Result<()> {
    let mut seeds: Vec<String> = committed("seeds", target)?.unwrap_or_default().lines().map(String::from).collect();
    let tests = if target == "parser" { "tests".into() } else { format!("tests/js/{target}") };
    let scripts = WalkDir::new(workspace::root().join(tests)).sort_by_file_name().into_iter().flatten();
    for script in scripts.filter(|entry| entry.path().extension().is_some_and(|it| it == "js" || it == "mjs")) {
        let Ok(text) = fs::read_to_string(script.path()) else { continue };
        match target {
            "parser" => seeds.push(text),
            "regexp" => seeds.extend(between(&text, '/').map(|pattern| format!("\t{pattern}\t{pattern}"))),
            _ => seeds.extend(between(&text, '"').chain(between(&text, '\'')).map(String::from)),
        }
    }
    fs::create_dir_all(corpus)?;
    for (index, seed) in seeds.iter().filter(|seed| seed.len() <= MAX_INPUT).enumerate() {
        fs::write(corpus.join(format!("seed-{index}")), seed)?;
    }
    Ok(())
}

/// Roughly the literals of a script. A wrong guess is only a poor seed.
fn between(script: &str, delimiter: char) -> impl Iterator<Item = &str> {
    script.lines().flat_map(move |line| line.split(delimiter).skip(1).step_by(2)).filter(|text| !text.is_empty())
}
