//! What patterns match, in every tier and input width, and which patterns are rejected.

use std::sync::atomic::{AtomicBool, Ordering};

use smallblock_regexp::{Abort, Captures, Error, Flags, Input, Matcher, Regex, validate};

fn utf16(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}

fn compile(pattern: &str, flags: &str) -> Result<Regex, Error> {
    Regex::new(&utf16(pattern), Flags::parse(flags).unwrap())
}

/// The groups of the first match, separated by commas, with `-` for an unset one.
fn groups(pattern: &str, flags: &str, text: &str) -> Option<String> {
    let regex = compile(pattern, flags).unwrap();
    let wide = utf16(text);
    let narrow: Option<Vec<u8>> = wide.iter().map(|&unit| unit.try_into().ok()).collect();
    let mut results = Vec::new();
    for input in narrow.as_deref().map(Input::Latin1).into_iter().chain([Input::Utf16(&wide)]) {
        let mut matcher = Matcher::new(true);
        // Enough runs to pass from the interpreter to native code.
        for _ in 0..if wide.len() < 10_000 { 40 } else { 1 } {
            let mut captures = Captures::default();
            let found = matcher.exec(&regex, input, 0, regex.flags().sticky(), &mut captures, &AtomicBool::new(false));
            results.push(found.unwrap().then(|| captures.to_vec()));
        }
    }
    results.dedup();
    assert_eq!(results.len(), 1, "{regex:?} gave {results:?}");
    let show = |span: &[u32]| wide.get(span[0] as usize..span[1] as usize).map_or("-".into(), String::from_utf16_lossy);
    Some(results.pop()??.chunks(2).map(show).collect::<Vec<_>>().join(","))
}

#[test]
fn patterns_match_as_specified() {
    for (pattern, flags, text, expected) in [
        ("(z)((a+)?(b+)?(c))*", "", "zaacbbbcac", Some("zaacbbbcac,z,ac,a,-,c")),
        ("(a*)*", "", "b", Some(",-")),
        ("(a*)+", "", "b", Some(",")),
        ("a[a-z]{2,4}?", "", "abcdefghi", Some("abc")),
        ("(?:ab){2,3}", "", "ab ababababab", Some("ababab")),
        (r"(?=(a+))a*b\1", "", "baaabac", Some("aba,a")),
        (r"(?<=(\d+)(\d+))$", "", "1053", Some(",1,053")),
        (r"(?<=\1(a))b", "", "ab aab", Some("b,a")),
        (r"(?:(?<x>a)|(?<x>b))\k<x>", "", "abb", Some("bb,-,b")),
        ("if|in|for|var|while|int", "", "an int", Some("in")),
        ("(?i:a)b", "", "AB Ab", Some("Ab")),
        ("^b$", "m", "a\nb\nc", Some("b")),
        ("b", "y", "ab", None),
        (r"\8\101\c{", "", r"8A\c{", Some(r"8A\c{")),
        ("k", "i", "\u{212A}", None),
        ("k", "iu", "\u{212A}", Some("\u{212A}")),
        ("Ÿ", "i", "ÿ", Some("ÿ")),
        (r"(𐐀)\1", "iu", "𐐀𐐨", Some("𐐀𐐨,𐐀")),
        ("^(.*)(.)$", "u", "😀😁", Some("😀😁,😀,😁")),
        (r"\ude00", "u", "😀", None),
        (r"\p{Script=Greek}+", "u", "abγδe", Some("γδ")),
        (r"\P{Lu}", "iu", "A", Some("A")),
        (r"\P{Lu}", "iv", "A", None),
        (r"[\w--[a-c]]+", "v", "abcde", Some("de")),
        (r"[\q{a|abc|ab}&&\q{ab|a}]", "v", "abc", Some("ab")),
        (r"\p{RGI_Emoji}", "v", "a👍🏽", Some("👍🏽")),
    ] {
        assert_eq!(groups(pattern, flags, text).as_deref(), expected, "/{pattern}/{flags}");
    }
}

#[test]
fn errors_use_v8_wording() {
    for (pattern, flags, reason) in [
        ("(", "", "Unterminated group"),
        ("a**", "gi", "Nothing to repeat"),
        ("[b-a]", "", "Range out of order in character class"),
        ("(?<a>.)(?:x|(?<a>.))", "", "Duplicate capture group name"),
        (r"\p{RGI_Emoji}", "u", "Invalid property name"),
        (r"[^\q{ab}]", "v", "Negated character class may contain strings"),
    ] {
        let message = format!("Invalid regular expression: /{pattern}/{flags}: {reason}");
        assert_eq!(validate(&utf16(pattern), flags), Err(message));
    }
    for flags in ["gg", "uv", "x"] {
        assert_eq!(validate(&utf16("a"), flags).unwrap_err(), "Invalid regular expression flags");
    }
}

#[test]
fn nesting_is_bounded() {
    assert_eq!(compile(&"(".repeat(100_000), "").unwrap_err(), Error::TooDeep);
    assert_eq!(compile(&"[".repeat(100_000), "v").unwrap_err(), Error::TooDeep);
    let deepest = format!("{}a{}", "(?:b|c?".repeat(256), ")+".repeat(256));
    assert_eq!(groups(&deepest, "", "b").as_deref(), Some("b"));
}

#[test]
fn megabytes_of_input_are_searched() {
    let text = "ab".repeat(500_000);
    assert_eq!(groups("(a|b)*", "", &text), Some(format!("{text},b")));
    assert_eq!(groups(".*x", "", &text), None);
}

#[test]
fn runaway_matches_abort() {
    let exponential = compile("(a+)+$", "").unwrap();
    let bottomless = compile("(a?){1000000000}", "").unwrap();
    let text = format!("{}b", "a".repeat(5000));
    let input = Input::Latin1(text.as_bytes());
    for native in [false, true] {
        let mut matcher = Matcher::new(native);
        let interrupt = AtomicBool::new(false);
        assert_eq!(
            matcher.exec(&bottomless, input, 0, false, &mut Captures::default(), &interrupt),
            Err(Abort::OutOfBacktrackSpace)
        );
        std::thread::scope(|scope| {
            scope.spawn(|| {
                std::thread::sleep(std::time::Duration::from_millis(20));
                interrupt.store(true, Ordering::Relaxed);
            });
            assert_eq!(
                matcher.exec(&exponential, input, 0, false, &mut Captures::default(), &interrupt),
                Err(Abort::Interrupted)
            );
        });
    }
}
