//! Counts, lists and times, as a sentence gives them.

use std::time::Duration;

use smallblock::Tier;

/// `1 shape`, `2 shapes`.
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `a, b and c`. Of a long list it gives the first few.
pub fn list(items: impl IntoIterator<Item = String>, conjunction: &str) -> String {
    const MOST: usize = 4;
    let mut items = Vec::from_iter(items);
    if items.len() > MOST {
        let rest = items.split_off(MOST - 1);
        items.push(format!("{} more", rest.len()));
    }
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {conjunction} {last}", items.join(", ")) }
}

/// The first `length` characters.
pub fn shortened(text: &str, length: usize) -> String {
    text.char_indices().nth(length).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// Text that cannot move a terminal's cursor. It has as many characters as before.
pub fn printable(text: &str) -> String {
    let harmless = |character: char| match character {
        '\t' => ' ',
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    text.chars().map(harmless).collect()
}

/// To the microsecond.
pub fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

pub fn tier_name(tier: Tier) -> &'static str {
    match tier {
        Tier::Interpreter => "interpreter",
        Tier::Baseline => "baseline",
        Tier::Optimizer => "optimizer",
    }
}
