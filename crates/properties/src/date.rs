//! `Date.parse` gives NaN or a valid time, which survives being printed and parsed again.

use crate::scripted::Scripted;

thread_local! {
    static SCRIPT: Scripted = Scripted::new(include_str!("date.js"));
}

pub fn check(input: &[u8]) -> bool {
    SCRIPT.with(|script| script.check(&String::from_utf8_lossy(input)))
}
