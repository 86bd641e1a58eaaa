//! Prints the cost of a fresh context that loads a library and makes one call, for Smallblock and for V8.
//!
//! The arguments are Node, the library's file, and an expression that is true once it has loaded.

use std::process::{Command, Stdio};

use embedding_bench::{ROUNDS, time};
use smallblock::{Context, Isolate, Script};

/// Enough that a round pays for collecting them.
const CONTEXTS: u32 = 200;

/// Microseconds.
fn ours(new_context: impl Fn() -> Context, sources: &[&str]) -> f64 {
    let compile = |source: &&str| Context::new().scope(|scope| Script::compile(scope, "script.js", *source).unwrap());
    let scripts = Vec::from_iter(sources.iter().map(compile));
    let run = || {
        new_context().scope(|scope| {
            let last = scripts.iter().fold(None, |_, script| Some(script.run(scope).unwrap()));
            assert!(last.unwrap().to::<bool>(scope).unwrap());
        })
    };
    time(CONTEXTS, run) * 1e6
}

fn main() {
    let [node, file, expression] = &Vec::from_iter(std::env::args().skip(1))[..] else {
        panic!("expected Node, a file and an expression")
    };
    let mut command = Command::new(node);
    command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../fresh-context.cjs")).args([file, expression]);
    let output = command.args([ROUNDS, CONTEXTS].map(|count| count.to_string())).stderr(Stdio::inherit()).output();
    let output = String::from_utf8(output.unwrap().stdout).unwrap();
    let theirs = Vec::from_iter(output.split_whitespace().map(|time| time.parse::<f64>().unwrap()));
    let [empty, loaded] = theirs[..] else { panic!("Node failed") };

    let (library, isolate) = (std::fs::read_to_string(file).unwrap(), Isolate::new());
    let row = |name, ours: f64, theirs: f64| println!("| {name} | {:.2} | {ours:.0} | {theirs:.0} |", theirs / ours);
    println!("| fresh context | speed vs node | Smallblock µs | node µs |\n| --- | ---: | ---: | ---: |");
    row("Empty", ours(|| isolate.new_context(), &["true"]), empty);
    row("Loads the library and makes one call", ours(|| isolate.new_context(), &[&library, expression]), loaded);
    row("The same, with a fresh isolate for Smallblock", ours(Context::new, &[&library, expression]), loaded);
}
