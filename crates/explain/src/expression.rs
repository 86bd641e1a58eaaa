//! Finds the expression around an instruction's position, for a message to quote.
//!
//! Bytecode keeps one position for each instruction: an operator, a property's name or a bracket. The operands are found by
//! reading the line outward from there, since parsing a large script again for a quotation would take too long.

use std::ops::Range;

use crate::words::shortened;

const LONGEST: usize = 48;

/// From the loosest to the tightest.
const OPERATORS: [&str; 12] = [
    "= += -= *= /= %= **= <<= >>= >>>= &= |= ^= &&= ||= ??=",
    "|| ??",
    "&&",
    "|",
    "^",
    "&",
    "== != === !==",
    "< > <= >= in instanceof",
    "<< >> >>>",
    "+ -",
    "* / %",
    "**",
];
const PREFIXES: &str = "! ~ + - ++ -- typeof void delete await new";
const OTHER_PUNCTUATORS: &str = "?. ... => ++ --";
const KEYWORDS: &str = "case const do else for function if let of return switch throw var while with yield";

fn is_among(words: &str, token: &str) -> bool {
    words.split(' ').any(|word| word == token)
}

fn precedence(token: &str) -> Option<usize> {
    OPERATORS.iter().position(|level| is_among(level, token))
}

fn is_word_part(character: char) -> bool {
    character.is_alphanumeric() || "_$#".contains(character)
}

fn token_length(rest: &str, first: char) -> usize {
    if first.is_ascii_digit() {
        return rest.find(|it| !is_word_part(it) && it != '.').unwrap_or(rest.len());
    }
    if is_word_part(first) {
        return rest.find(|it| !is_word_part(it)).unwrap_or(rest.len());
    }
    if "\"'`".contains(first) {
        let mut is_escaped = true;
        let closes = |it: char| {
            let was_escaped = std::mem::replace(&mut is_escaped, false);
            is_escaped = !was_escaped && it == '\\';
            !was_escaped && it == first
        };
        return rest.find(closes).map_or(1, |end| end + 1);
    }
    let is_punctuator = |it: &str| precedence(it).is_some() || is_among(OTHER_PUNCTUATORS, it);
    (2..=4).rev().find(|&length| rest.get(..length).is_some_and(is_punctuator)).unwrap_or(first.len_utf8())
}

fn scan(text: &str, Range { mut start, end }: Range<usize>, tokens: &mut Vec<Range<usize>>) {
    while let Some(first) = text[start..end].chars().next() {
        let length = token_length(&text[start..end], first);
        tokens.extend((!first.is_whitespace()).then_some(start..start + length));
        start += length;
    }
}

/// Methods take and give indices of tokens. An end is one past the last token.
struct Line<'a> {
    text: &'a str,
    tokens: Vec<Range<usize>>,
}

impl Line<'_> {
    fn at(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |token| &self.text[token.clone()])
    }

    fn before(&self, index: usize) -> &str {
        index.checked_sub(1).map_or("", |index| self.at(index))
    }

    /// Whether the token is a name or a literal.
    fn is_atom(&self, index: usize) -> bool {
        let token = self.at(index);
        let is_reserved = is_among(KEYWORDS, token) || is_among(PREFIXES, token) || precedence(token).is_some();
        token.starts_with(|it| is_word_part(it) || "\"'`".contains(it))
            && (!is_reserved || is_among(". ?.", self.before(index)))
    }

    /// The bracket that matches the first of `indices`.
    fn partner(&self, mut indices: impl Iterator<Item = usize>) -> Option<usize> {
        let mut depth = 0;
        indices.find(|&index| {
            depth += i32::from(is_among("( [ {", self.at(index))) - i32::from(is_among(") ] }", self.at(index)));
            depth == 0
        })
    }

    /// The start of the name, literal or bracket that ends at `end`.
    fn piece_before(&self, end: usize) -> Option<usize> {
        let last = end.checked_sub(1)?;
        if !is_among(") ]", self.at(last)) {
            return self.is_atom(last).then_some(last);
        }
        self.partner((0..end).rev()).filter(|&start| !is_among("if while for with", self.before(start)))
    }

    /// The start of the chain of properties and calls that the piece at `start` continues.
    fn chain_start(&self, mut start: usize) -> usize {
        loop {
            let end = match self.at(start) {
                _ if is_among(". ?.", self.before(start)) => start - 1,
                "(" | "[" | "." | "?." => start,
                _ => return start,
            };
            let Some(earlier) = self.piece_before(end) else { return start };
            start = earlier;
        }
    }

    /// The start of what ends at `end`, and has only operators of at least this precedence.
    fn operand_start(&self, end: usize, least: usize) -> usize {
        let end_of_chain = end - usize::from(is_among("++ --", self.before(end)));
        let Some(mut start) = self.piece_before(end_of_chain).map(|it| self.chain_start(it)) else { return end };
        while is_among(PREFIXES, self.before(start)) && self.piece_before(start - 1).is_none() {
            start -= 1;
        }
        let goes_on = precedence(self.before(start)).is_some_and(|it| it >= least);
        let earlier = goes_on.then(|| self.operand_start(start - 1, least));
        earlier.filter(|&earlier| earlier < start - 1).unwrap_or(start)
    }

    fn piece_end(&self, start: usize) -> Option<usize> {
        if is_among("( [ {", self.at(start)) {
            return self.partner(start..self.tokens.len()).map(|last| last + 1);
        }
        self.is_atom(start).then_some(start + 1)
    }

    /// The end of what begins at `start`, and has only operators of at least this precedence.
    fn operand_end(&self, start: usize, least: usize) -> Option<usize> {
        let mut end = self.piece_end((start..).find(|&index| !is_among(PREFIXES, self.at(index)))?)?;
        while let Some(next) = match self.at(end) {
            "." | "?." => self.piece_end(end + 1),
            "(" | "[" => self.piece_end(end),
            "++" | "--" => Some(end + 1),
            token if precedence(token).is_some_and(|it| it >= least) => self.operand_end(end + 1, least),
            _ => None,
        } {
            end = next;
        }
        Some(end)
    }

    fn expression(&self, index: usize, is_call: bool) -> Range<usize> {
        let token = self.at(index);
        let right = |start, least| self.operand_end(start, least).unwrap_or(index + 1);
        let left = precedence(token).map(|level| (level, self.operand_start(index, level.max(1))));
        match left {
            Some((level, start)) if start < index => start..right(index + 1, level + 1),
            _ if self.before(index) == "delete" => index - 1..right(index, usize::MAX),
            _ if is_among(PREFIXES, token) => index..right(index, usize::MAX),
            _ => {
                let end = self.piece_end(index + usize::from(is_among(". ?.", token))).unwrap_or(index + 1);
                let goes_on = is_call && self.at(end) == "(" && token != "(";
                let end = if goes_on { self.piece_end(end).unwrap_or(end) } else { end };
                self.chain_start(index)..end + usize::from(is_among("++ --", self.at(end)))
            }
        }
    }
}

/// `before` and `after` are the line on each side of the position.
pub fn between(before: &str, after: &str, is_call: bool) -> String {
    let text = format!("{before}{after}");
    let mut tokens = Vec::new();
    scan(&text, 0..before.len(), &mut tokens);
    let index = tokens.len();
    scan(&text, before.len()..text.len(), &mut tokens);
    if index == tokens.len() {
        return String::new();
    }
    let line = Line { text: &text, tokens };
    if line.at(index) == "{" && line.piece_end(index).is_none() {
        return "{…}".into();
    }
    let Range { start, end } = line.expression(index, is_call);
    let (start, own, end) = (line.tokens[start].start, line.tokens[index].start, line.tokens[end - 1].end);
    let from = text.ceil_char_boundary(own.saturating_sub(LONGEST / 2));
    if end - start <= LONGEST || from <= start {
        return shortened(&text[start..end], LONGEST);
    }
    format!("…{}", shortened(&text[from..end], LONGEST))
}

#[cfg(test)]
mod tests {
    fn quote(line: &str, is_call: bool) -> String {
        let (before, after) = line.split_once('@').unwrap();
        super::between(before, after, is_call)
    }

    #[test]
    fn operands_reach_as_far_as_precedence_allows() {
        for (line, expected) in [
            ("  return x @+ y;", "x + y"),
            ("let a = b * c[i + 1] @+ d.e(f) * -2 - g", "b * c[i + 1] + d.e(f) * -2"),
            ("a + b @* c + d", "b * c"),
            ("if (ready) total @+= cost(item), next();", "total += cost(item)"),
            ("f(a, !b @< 'x, \\'y' && c)", "!b < 'x, \\'y'"),
            ("x = y - @-z.w;", "-z.w"),
            ("return this.items[0].@name.length", "this.items[0].name"),
            ("sum + list@[i].x", "list[i]"),
            ("if (a) delete @user.new;", "delete user.new"),
            ("for (;; @i++) {", "i++"),
            ("a @+", "a +"),
            ("f(a, @{", "{…}"),
            ("@", ""),
        ] {
            assert_eq!(quote(line, false), expected, "{line}");
        }
    }

    #[test]
    fn a_call_has_its_arguments() {
        assert_eq!(quote("n += shape.@area(2).x", true), "shape.area(2)");
        assert_eq!(quote("n += all[i]@(2)(3)", true), "all[i](2)");
    }

    #[test]
    fn a_long_expression_keeps_its_operator() {
        let quoted = quote(&format!("{} @+ {}", "é".repeat(60), "b".repeat(60)), false);
        assert!(quoted.starts_with("…é") && quoted.contains(" + b") && quoted.ends_with("b…"), "{quoted}");
    }
}
