//! Each check, on a fixed series of inputs made by mutating its seeds.

use std::fs;
use std::panic::catch_unwind;

use fastrand::Rng;
use smallblock_properties::{cache, date, debugger, json, parser, regexp};

fn read(folder: &str, name: &str) -> String {
    fs::read_to_string(format!("{}/{folder}/{name}.txt", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn passes(check: fn(&[u8]) -> bool, input: &[u8]) -> bool {
    catch_unwind(|| check(input)).unwrap_or_else(|_| panic!("the input was b\"{}\"", input.escape_ascii()))
}

/// Most inputs are refused early, but enough must get further.
fn run(check: fn(&[u8]) -> bool, count: usize, mut generate: impl FnMut(&mut Rng) -> Vec<u8>) {
    let mut random = Rng::with_seed(1);
    let accepted = (0..count).filter(|_| passes(check, &generate(&mut random))).count();
    assert!((count / 20..count).contains(&accepted), "{accepted} of {count} inputs were accepted");
}

fn run_on_mutants(name: &str, check: fn(&[u8]) -> bool, count: usize) {
    let (seeds, words) = (read("seeds", name), read("dictionaries", name));
    let (seeds, words): (Vec<_>, Vec<_>) = (seeds.lines().collect(), words.split_whitespace().collect());
    seeds.iter().for_each(|seed| assert!(passes(check, seed.as_bytes()), "a seed was refused: {seed}"));
    run(check, count, |random| {
        let mut input = random.choice(&seeds).unwrap().as_bytes().to_vec();
        for _ in 0..random.u8(1..4) {
            let new = match random.u8(..4) {
                0 => &[],
                1 => random.choice(random.clone().choice(&seeds).unwrap().as_bytes().chunks(7)).unwrap(),
                _ => random.choice(&words).unwrap().as_bytes(),
            };
            let start = random.usize(..=input.len());
            let end = input.len().min(start + random.usize(..8).saturating_sub(3));
            input.splice(start..end, new.iter().copied());
        }
        input
    });
}

#[test]
fn sources() {
    run_on_mutants("parser", parser::check, 3000);
}

#[test]
fn patterns() {
    run_on_mutants("regexp", regexp::check, 1000);
}

#[test]
fn json_texts() {
    run_on_mutants("json", json::check, 5000);
}

#[test]
fn dates() {
    run_on_mutants("date", date::check, 5000);
}

#[test]
fn debugger_messages() {
    run_on_mutants("debugger", debugger::check, 300);
}

#[test]
fn damaged_images() {
    run(cache::check, 3000, |random| (0..1 + 4 * random.u8(1..4)).map(|_| random.u8(..)).collect());
}
