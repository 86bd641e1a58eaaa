//! Any pattern is refused, or finds the same match in the interpreter and in machine code, in both widths of text.
//!
//! An input is flags, a pattern and texts, with tabs between. U+E000 to U+E7FF stand for the surrogates.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use smallblock_regexp::{Captures, Flags, Input, Matcher, Regex, validate};

/// Raised at intervals, since a search can take exponential time.
static INTERRUPT: AtomicBool = AtomicBool::new(false);

pub fn check(input: &[u8]) -> bool {
    let input = String::from_utf8_lossy(input);
    let mut fields = input.split('\t');
    let (Some(letters), Some(pattern)) = (fields.next(), fields.next().map(units)) else { return false };
    let regex = Flags::parse(letters).and_then(|flags| Regex::new(&pattern, flags).ok());
    assert_eq!(regex.is_some(), validate(&pattern, letters).is_ok());
    let Some(regex) = regex else { return false };

    let mut matchers = [Matcher::new(false), Matcher::new(true)];
    // A long input makes a pattern warm at once, and the interrupt keeps that search short.
    for input in [Input::Latin1(&[0; 2000]), Input::Utf16(&[0; 2000])] {
        let _ = matchers[1].exec(&regex, input, 0, true, &mut Captures::default(), &AtomicBool::new(true));
    }
    start_clock();
    let mut has_matched = false;
    for text in fields.map(units) {
        for start in [0, text.len().min(1), text.len() / 2] {
            has_matched |= compare(&regex, &mut matchers, &text, start);
        }
    }
    has_matched
}

/// Whether there is a match. Searches that are cut short have no say.
fn compare(regex: &Regex, matchers: &mut [Matcher], text: &[u16], start: usize) -> bool {
    let narrow: Option<Vec<u8>> = text.iter().map(|&unit| unit.try_into().ok()).collect();
    let mut answers = Vec::new();
    for input in narrow.as_deref().map(Input::Latin1).into_iter().chain([Input::Utf16(text)]) {
        for matcher in &mut *matchers {
            let mut captures = Captures::default();
            if let Ok(is_found) = matcher.exec(regex, input, start, regex.flags().sticky(), &mut captures, &INTERRUPT) {
                answers.push(is_found.then(|| captures.to_vec()));
            }
        }
    }
    assert!(answers.iter().all(|answer| *answer == answers[0]), "{regex:?} on {text:?} from {start}: {answers:?}");
    let Some(Some(captures)) = answers.first() else { return false };
    assert!(captures[0] <= captures[1] && captures[1] as usize <= text.len(), "{regex:?} on {text:?}: {captures:?}");
    true
}

fn start_clock() {
    static CLOCK: Once = Once::new();
    CLOCK.call_once(|| {
        thread::spawn(|| {
            loop {
                thread::sleep(Duration::from_millis(50));
                INTERRUPT.store(true, Relaxed);
            }
        });
    });
    INTERRUPT.store(false, Relaxed);
}

fn units(text: &str) -> Vec<u16> {
    text.encode_utf16().map(|unit| if (0xe000..0xe800).contains(&unit) { unit - 0x800 } else { unit }).collect()
}
