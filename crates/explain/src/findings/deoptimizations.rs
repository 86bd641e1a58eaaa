//! Guesses of the optimizer that failed.

use std::collections::BTreeSet;

use smallblock::debug::journal::{Deoptimization, Guess, Journal, Sample, ShapeIndex, Site};

use super::{Draft, Kind, grouped};
use crate::words::{count, list};
use crate::{Sources, shapes};

/// For each time that optimized code is thrown away: the function runs slowly until it has been compiled again.
const DISCARD_WEIGHT: usize = 8;

pub fn find(sources: &Sources) -> Vec<Draft> {
    let journal = sources.journal;
    // Every loop that is optimized while it runs ends in code that had not run yet.
    let matters = |it: &&Deoptimization| it.guess != Guess::Unreached || journal[it.compilation].discarded.is_some();
    let all = journal.deoptimizations.iter().filter(matters);
    let groups = grouped(all.filter_map(|it| Some(((it.site?, it.guess == Guess::Unreached), (it.site?, it)))));
    groups.iter().map(|group| draft(sources, group)).collect()
}

fn draft(sources: &Sources, group: &[(Site, &Deoptimization)]) -> Draft {
    let (journal, site) = (sources.journal, group[0].0);
    let guesses = || group.iter().map(|it| &it.1.guess);
    let guess = guesses().find(|guess| !matches!(guess, Guess::Other { .. })).unwrap_or(&group[0].1.guess);
    let discarded = group.iter().map(|it| it.1.compilation).filter(|&it| journal[it].discarded.is_some());
    let discarded = BTreeSet::from_iter(discarded).len();
    let consequence = match discarded {
        0 => format!("{} to the interpreter", count(group.iter().map(|it| u64::from(it.1.count)).sum::<u64>(), "exit")),
        _ => format!("{} thrown away", count(discarded, "optimized compilation")),
    };
    let (message, advice) = explain(sources, Some(site), guess);
    let weight = if *guess == Guess::Unreached { 0 } else { 1 + discarded * DISCARD_WEIGHT };
    let message = format!("{message} ({consequence})");
    Draft { kind: Kind::Deoptimization, sites: vec![site], weight, message, shapes: shapes_of(guess), advice }
}

pub fn describe(sources: &Sources, deoptimization: &Deoptimization) -> String {
    explain(sources, deoptimization.site, &deoptimization.guess).0
}

/// Those that were expected, and then the one that came.
fn shapes_of(guess: &Guess) -> Vec<ShapeIndex> {
    match guess {
        Guess::Shapes { expected, got: Sample::Object(got) } => expected.iter().chain([got]).copied().collect(),
        Guess::Shapes { expected, .. } => expected.clone(),
        _ => Vec::new(),
    }
}

fn function(name: &str) -> String {
    if name.is_empty() { "an anonymous function".into() } else { format!("the function `{name}`") }
}

fn value(journal: &Journal, sample: &Sample, others: &[ShapeIndex]) -> String {
    match sample {
        Sample::Undefined => "`undefined`".into(),
        Sample::Null => "`null`".into(),
        Sample::Boolean(boolean) => format!("`{boolean}`"),
        Sample::Number(number) if number.is_infinite() => format!("{}Infinity", if *number < 0.0 { "-" } else { "" }),
        Sample::Number(number) if *number != 0.0 && !(1e-6..1e21).contains(&number.abs()) => format!("{number:e}"),
        Sample::Number(number) => number.to_string(),
        Sample::String(text) => format!("a string ({text:?})"),
        Sample::Symbol => "a symbol".into(),
        Sample::BigInt => "a BigInt".into(),
        Sample::Function(name) => function(name),
        Sample::Object(shape) => format!("`{}`", shapes::describe(journal, *shape, others)),
        Sample::Internal => "an uninitialized variable".into(),
    }
}

/// What happened, and what to change.
fn explain(sources: &Sources, site: Option<Site>, guess: &Guess) -> (String, String) {
    let (journal, shapes) = (sources.journal, shapes_of(guess));
    let quote = |is_call| site.map_or_else(|| "The host".into(), |site| sources.expression(site, is_call));
    let (it, call) = (quote(false), quote(true));
    let one = |sample: &Sample| value(journal, sample, &shapes);
    let all = |samples: &[Sample]| list(samples.iter().map(|sample| value(journal, sample, &[])), "and");
    let (message, advice) = match guess {
        Guess::Unreached => (
            format!("{call} had never run when the function was optimized"),
            "Nothing, unless the pause matters: then have this path run once before the function is hot.",
        ),
        Guess::Types { expected, got } => (
            format!("{it} expected {}, got {}", list(expected.iter().map(|&it| it.into()), "or"), one(got)),
            match got {
                Sample::Number(_) if expected == &["integers"] => {
                    "Keep these values 32-bit integers, or let other numbers reach this code from the start."
                }
                _ => "Convert the value before it gets here, so that this operator sees one type.",
            },
        ),
        Guess::IntegerResult { operands } => (
            format!("{it} expected a 32-bit integer, got an overflow, a fraction or -0 from {}", all(operands)),
            "Keep the result within 32 bits, with `| 0` or `Math.imul` if it may wrap, or use fractions from the start.",
        ),
        Guess::Shapes { expected, got } => {
            let expected = match expected[..] {
                [_] | [_, _] => list(expected.iter().map(|&shape| one(&Sample::Object(shape))), "or"),
                _ => format!("one of {} shapes", expected.len()),
            };
            let message = format!("{it} expected {expected}, got {}", one(got));
            if let Sample::Object(_) = got {
                return (message, shapes::difference(journal, &shapes).advice);
            }
            (message, "Deal with other types of value before they get here.")
        }
        Guess::Callee { expected, got: Sample::Function(name) } if name == expected => (
            format!("{call} expected one closure of {}, got another", function(name)),
            "Define the function once, outside the code that runs again.",
        ),
        Guess::Callee { expected, got } => (
            format!("{call} expected {}, got {}", function(expected), one(got)),
            "Give each function that is called here a call of its own, or let all of them come from the start.",
        ),
        Guess::Arguments { callee, got } => (
            format!(
                "{call} expected what the fast path of `{callee}` takes, got {}",
                if got.is_empty() { "another receiver".into() } else { all(got) }
            ),
            "Pass this builtin the same types each time, and indices that are in range.",
        ),
        Guess::Indexed { expected, got } => (
            format!(
                "{it} expected to index {}, got {}",
                list(expected.iter().map(|it| format!("`{it}`")), "or"),
                one(got)
            ),
            "Use one kind of array here.",
        ),
        Guess::Key { expected: Some(name), got } => (
            format!("{it} expected the key `{name}`, got {}", one(got)),
            "Name each property in an access of its own, or use a `Map`.",
        ),
        Guess::Key { expected: None, got } => (
            format!("{it} expected an integer as the index, got {}", one(got)),
            "Convert the index to an integer first.",
        ),
        Guess::Present { index, length } if *index < 0 || *index as usize >= *length => (
            format!("{it} expected an index below the length, {length}, got {index}"),
            "Compare the index with the length first, and grow an array with `push`.",
        ),
        Guess::Present { index, .. } => (
            format!("{it} expected an element at index {index}, got a hole"),
            "Fill the array when it is made, so that it has no holes.",
        ),
        Guess::Element { got } => (
            format!("{it} expected an element like the earlier ones, got {}", one(got)),
            "Keep the elements of this array to one type.",
        ),
        Guess::Iterated { got } => (
            format!("{it} expected to iterate over the same kind of thing as before, got {}", one(got)),
            "Iterate over one kind of collection here, and give arrays no named properties.",
        ),
        Guess::OneClosure => (
            "The function was optimized for its only closure, and then another was made".into(),
            "Define the function once, outside the code that runs again, or make its closures before it is hot.",
        ),
        Guess::Constant { key } => (
            format!(
                "{call} changed {}, which optimized code took for constant",
                key.as_ref().map_or("a variable or prototype".into(), |key| format!("`{key}`"))
            ),
            "Make this change before the code that reads it is hot, or pass the value as an argument.",
        ),
        Guess::BarePrototypes => (
            format!("{call} gave a prototype an element, where optimized code expected none to have any"),
            "Keep elements off prototypes, since one slows down every array in the program.",
        ),
        Guess::PrototypeChains => (
            format!("{call} changed a chain of prototypes that optimized code relied on"),
            "Set up prototypes before the code that uses them is hot.",
        ),
        Guess::AttachedBuffers => (
            format!("{call} detached a buffer, where optimized code expected none to be detached"),
            "Copy the buffer instead, since detaching one slows down every typed array in the program.",
        ),
        Guess::Other { operands } => (
            format!(
                "{call} met a case that it was not compiled for{}",
                if operands.is_empty() { String::new() } else { format!(", with {}", all(operands)) }
            ),
            "Let this code see the same kinds of value throughout the run.",
        ),
    };
    (message, advice.into())
}
