//! Guesses the exports of a CommonJS file from its text, since an import is linked before the file runs.
//!
//! It knows the forms that people and compilers write. A name too many is an export that is `undefined`, so the search
//! does not skip comments or strings.

use std::collections::BTreeSet;

use memchr::memmem;
use smallblock::HandleScope;

use super::resolution::{self, Found, Target};
use super::{Format, source};

#[derive(Debug, Default, PartialEq)]
struct Findings<'a> {
    names: Vec<&'a str>,
    /// The specifiers of the modules whose exports are passed on.
    forwarded: Vec<&'a str>,
}

/// No name is `default`, or needs an escape between quotes.
pub fn of_file(scope: &mut HandleScope, target: &Target) -> BTreeSet<String> {
    let (mut names, mut seen, mut pending) = (BTreeSet::new(), BTreeSet::new(), vec![target.clone()]);
    while let Some(file) = pending.pop() {
        if !file.is_script() || !seen.insert(file.path.clone()) {
            continue;
        }
        // A file that cannot be read or found fails again when it is required, with the right error.
        let text = source::read(scope, &file.path).unwrap_or_default();
        let findings = search(&text);
        names.extend(
            findings.names.into_iter().filter(|&name| !matches!(name, "default" | "module.exports")).map(String::from),
        );
        for specifier in findings.forwarded {
            if let Ok(Found::File(other)) = resolution::resolve(scope, specifier, &file.path, Format::CommonJs) {
                pending.push(other);
            }
        }
    }
    names
}

fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

/// What follows `token`, if that comes next.
fn after<'a>(text: &'a str, token: &str) -> Option<&'a str> {
    text.trim_start().strip_prefix(token)
}

fn after_assignment(text: &str) -> Option<&str> {
    after(text, "=").filter(|rest| !rest.starts_with(['=', '>']))
}

/// The name that comes next, and the rest.
fn name(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start();
    Some(text.split_at(text.find(|it| !is_name_part(it)).unwrap_or(text.len()))).filter(|(name, _)| !name.is_empty())
}

/// The content of the string without escapes that comes next, and the rest.
fn string(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start().strip_prefix(['"', '\''])?;
    let end = text.find(['"', '\'', '\\', '\n', '\r'])?;
    Some((&text[..end], text[end..].strip_prefix(['"', '\''])?))
}

fn required(text: &str) -> Option<&str> {
    string(after(after(text, "require")?, "(")?).map(|(specifier, _)| specifier)
}

/// The text before and after each occurrence.
fn around<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    memmem::find_iter(text.as_bytes(), word).map(|start| (&text[..start], &text[start + word.len()..]))
}

fn search(text: &str) -> Findings<'_> {
    let mut findings = Findings::default();
    for (before, rest) in around(text, "exports").filter(|(before, _)| !before.ends_with(is_name_part)) {
        let indexed = || after(rest, "[").and_then(string).and_then(|(name, rest)| Some((name, after(rest, "]")?)));
        if let Some((name, rest)) = after(rest, ".").and_then(name).or_else(indexed) {
            findings.names.extend(after_assignment(rest).map(|_| name));
        } else if let Some((name, _)) = after(rest, ",").and_then(string) {
            findings
                .names
                .extend(before.trim_end_matches("module.").trim_end().ends_with("defineProperty(").then_some(name));
        } else if let Some(value) = after_assignment(rest).filter(|_| before.ends_with("module.")) {
            findings.forwarded.extend(required(value));
            after(value, "{").and_then(|properties| search_literal(properties, &mut findings));
        }
    }
    // TypeScript and Babel compile `export *` to these.
    for (_, rest) in around(text, "__export") {
        findings.forwarded.extend(after(rest.trim_start_matches("Star"), "(").and_then(required));
    }
    for (_, rest) in around(text, "Object.keys(_") {
        let Some((alias, _)) = name(rest).filter(|(_, rest)| rest.starts_with(").forEach")) else { continue };
        let declaration = text.split_once(&format!("var _{alias} ="));
        findings.forwarded.extend(declaration.and_then(|(_, value)| required(value)));
    }
    findings
}

fn skip_comments(mut text: &str) -> &str {
    while let Some((_, rest)) =
        after(text, "//").and_then(|it| it.split_once('\n')).or_else(|| after(text, "/*")?.split_once("*/"))
    {
        text = rest;
    }
    text
}

/// Reads the properties of an object literal for as long as their values are simple.
fn search_literal<'a>(mut text: &'a str, findings: &mut Findings<'a>) -> Option<()> {
    loop {
        text = skip_comments(text);
        if let Some(spread) = after(text, "...") {
            findings.forwarded.extend(required(spread));
        } else {
            findings.names.push(name(text).or_else(|| string(text))?.0);
        }
        let end = text.find([',', '{', '}', '['])?;
        text = text[end..].strip_prefix(',').filter(|_| text[..end].contains('(') == text[..end].contains(')'))?;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_forms_are_found() {
        for (text, names, forwarded) in [
            ("exports.a = exports.é = 1; module.exports['b-c'] = 2; exports.d == 3; myexports.e = 4", "a é b-c", ""),
            ("Object.defineProperty(exports, \"a\", {}); f(exports, 'b')", "a", ""),
            ("module.exports = { a, b: c, // d\n 'e': f(1), ...require('x'), g() {}, h }", "a b e g", "x"),
            ("module.exports = require('x'); __exportStar(require(\"y\"), exports)", "", "x y"),
            ("var _z = require(\"./z\");\nObject.keys(_z).forEach(function (key) {})", "", "./z"),
        ] {
            let findings = search(text);
            assert_eq!((&*findings.names.join(" "), &*findings.forwarded.join(" ")), (names, forwarded), "{text}");
        }
    }
}
