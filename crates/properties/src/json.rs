//! `JSON.parse` accepts what `serde_json` does, gives what the same text gives as a literal, and undoes `JSON.stringify`.

use serde_core::de::IgnoredAny;

use crate::scripted::Scripted;

/// With fewer brackets than this, nothing runs out of stack.
const SHALLOW: usize = 200;

thread_local! {
    static SCRIPT: Scripted = Scripted::new(include_str!("json.js"));
}

pub fn check(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let is_accepted = SCRIPT.with(|script| script.check(&text));
    let is_valid = serde_json::from_str::<IgnoredAny>(&text).is_ok();
    assert!(is_accepted == is_valid || is_valid && text.matches(['[', '{']).count() >= SHALLOW, "valid: {is_valid}");
    is_accepted
}
