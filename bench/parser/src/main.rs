//! Prints how long Smallblock and oxc take to parse each classic script that is named on the command line.
//!
//! Both report every early error, regular expressions included. Each run makes its own arena, and frees all that it made.

use std::hint::black_box;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use oxc_allocator::Allocator;
use oxc_parser::{ParseOptions, Parser};
use oxc_semantic::SemanticBuilder;
use oxc_span::SourceType;
use smallblock_syntax::{self as syntax, Arena, FunctionRecord, Goal, Limits, Names, Options, Progress, StackLimit};

const ROUNDS: usize = 15;

/// It gives the number of functions in the source, or zero if it does not count them.
type Way = fn(&str) -> usize;

const WAYS: [(&str, Way); 5] = [
    ("full", full),
    ("one by one", one_by_one),
    ("lazy", lazy),
    ("oxc", |source| oxc(source, true)),
    ("oxc's parser alone", |source| oxc(source, false)),
];
/// How many of the ways are Smallblock's. The next is what they are compared with.
const OURS: usize = 3;

fn options() -> Options<'static> {
    let limits = Limits { stack: StackLimit::below_here(4 << 20), supervisor: &syntax::Unsupervised };
    Options { limits, validate_regexp: smallblock_regexp::validate }
}

/// One pass, which keeps every function's tree and scopes.
fn full(source: &str) -> usize {
    let arena = Arena::new();
    black_box(syntax::parse_in_full(&arena, source.as_bytes(), Goal::Script, options()).unwrap()).functions.len()
}

/// What the engine does before it runs a script.
fn lazy(source: &str) -> usize {
    let (arena, progress) = (Arena::new(), Progress::default());
    black_box(syntax::parse_program(&arena, source.as_bytes(), Goal::Script, options(), &progress).unwrap());
    0
}

/// What the engine has done once every function has been called: the lazy pass, and another parse of each that it skipped.
fn one_by_one(source: &str) -> usize {
    fn visit(source: &[u8], names: &Arc<Names>, record: &FunctionRecord) -> usize {
        black_box(syntax::parse_function(&Arena::new(), source, names, record, options().limits).unwrap());
        1 + record.inner.iter().map(|inner| visit(source, names, inner)).sum::<usize>()
    }
    let (arena, progress) = (Arena::new(), Progress::default());
    let parsed = syntax::parse_program(&arena, source.as_bytes(), Goal::Script, options(), &progress).unwrap();
    // A record comes after those inside it, and is among them only if the pass built its tree.
    let has_tree =
        |index: usize| index > 0 && parsed.functions[index - 1].span.start > parsed.functions[index].span.start;
    let visit_skipped = |(index, record): (usize, &Arc<_>)| {
        if has_tree(index) { 1 } else { visit(source.as_bytes(), &parsed.names, record) }
    };
    parsed.functions.iter().enumerate().map(visit_skipped).sum()
}

fn oxc(source: &str, checks_semantics: bool) -> usize {
    let (arena, options) =
        (Allocator::default(), ParseOptions { parse_regular_expression: true, ..Default::default() });
    let parsed = Parser::new(&arena, source, SourceType::script()).with_options(options).parse();
    assert!(parsed.diagnostics.is_empty());
    if checks_semantics {
        let analysed = SemanticBuilder::new().with_check_syntax_error(true).build(&parsed.program);
        assert!(black_box(analysed).diagnostics.is_empty());
    }
    black_box(parsed);
    0
}

/// Each way's best time in milliseconds. They take turns, so that a slow spell of the machine touches them all.
fn best_times(source: &str) -> [f64; WAYS.len()] {
    assert_eq!(full(source), one_by_one(source), "both reach every function");
    let mut best = [f64::INFINITY; WAYS.len()];
    for _ in 0..ROUNDS {
        for (best, (_, way)) in best.iter_mut().zip(WAYS) {
            let start = Instant::now();
            way(source);
            *best = best.min(start.elapsed().as_secs_f64() * 1e3);
        }
    }
    best
}

fn print_row(name: &str, times: [f64; WAYS.len()]) {
    let speeds = times[..OURS].iter().map(|time| times[OURS] / time);
    println!("| {name} | {} |", Vec::from_iter(speeds.chain(times).map(|figure| format!("{figure:.2}"))).join(" | "));
}

fn main() {
    let speeds = WAYS[..OURS].iter().map(|(name, _)| format!("{name} vs oxc"));
    let titles = Vec::from_iter(speeds.chain(WAYS.map(|(name, _)| format!("{name} ms"))));
    println!("| parser | {} |\n| --- |{}", titles.join(" | "), " ---: |".repeat(titles.len()));
    let mut rows = Vec::new();
    for path in std::env::args().skip(1) {
        let source = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"));
        let (name, times) = (Path::new(&path).file_name().unwrap_or_default(), best_times(&source));
        print_row(&format!("{} ({} KB)", name.display(), source.len() / 1000), times);
        rows.push(times);
    }
    let mean = |way: usize| (rows.iter().map(|row| row[way].ln()).sum::<f64>() / rows.len() as f64).exp();
    print_row("**Geometric mean**", std::array::from_fn(mean));
}
