//! The scanner: white space, comments, punctuators and names.
//!
//! It holds one token and has read nothing beyond it, so the parser can have a `/` or a `}` read again as a regular
//! expression or as the rest of a template. A malformed token is `Illegal`, with the reason in `problem`.

mod literals;

use std::sync::Arc;

use crate::ast::Span;
use crate::names::{Name, Names};
use crate::token::{KEYWORDS, Kind, Token};
use crate::wtf8;

pub(crate) const INVALID_TOKEN: &str = "Invalid or unexpected token";

#[derive(Clone, Copy)]
pub(crate) struct Problem {
    pub span: Span,
    pub message: &'static str,
}

impl Problem {
    fn new(start: usize, end: usize, message: &'static str) -> Self {
        Self { span: Span { start: start as u32, end: end as u32 }, message }
    }
}

/// A token's kind and end.
type Scanned = Result<(Kind, usize), Problem>;

pub(crate) struct Scanner<'s> {
    pub source: &'s [u8],
    pub token: Token,
    pub previous_end: u32,
    pub names: Arc<Names>,
    pub problem: Problem,
    /// The value of the current token, if it has escapes.
    pub buffer: Vec<u8>,
    is_module: bool,
}

static IS_NAME_PART: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'$' || byte == b'_';
        byte += 1;
    }
    table
};

fn is_name_start(point: u32) -> bool {
    char::from_u32(point).is_some_and(|c| c == '$' || c == '_' || unicode_id_start::is_id_start(c))
}

fn is_name_part(point: u32) -> bool {
    char::from_u32(point)
        .is_some_and(|c| matches!(c, '$' | '_' | '\u{200C}' | '\u{200D}') || unicode_id_start::is_id_continue(c))
}

fn is_line_terminator(point: u32) -> bool {
    matches!(point, 0x0A | 0x0D | 0x2028 | 0x2029)
}

fn is_wide_space(point: u32) -> bool {
    matches!(point, 0xA0 | 0x1680 | 0x2000..=0x200A | 0x202F | 0x205F | 0x3000 | 0xFEFF)
}

/// The offset of the first line terminator in `text`, or its length.
fn line_length(text: &[u8]) -> usize {
    memchr::memchr3_iter(b'\n', b'\r', 0xE2, text)
        .find(|&at| is_line_terminator(wtf8::decode(&text[at..]).0))
        .unwrap_or(text.len())
}

impl<'s> Scanner<'s> {
    pub(crate) fn new(source: &'s [u8], names: Arc<Names>, is_module: bool) -> Self {
        let token = Token {
            kind: Kind::End,
            span: Span::default(),
            after_newline: false,
            escaped: false,
            compound: Kind::End,
            name: Name::default(),
            number: 0.0,
            legacy: None,
        };
        let problem = Problem::new(0, 0, INVALID_TOKEN);
        Self { source, token, previous_end: 0, names, problem, buffer: Vec::new(), is_module }
    }

    /// Reads the first token of the source.
    pub(crate) fn start(&mut self) {
        self.seek(if self.source.starts_with(b"#!") { line_length(self.source) as u32 } else { 0 });
    }

    /// Reads the first token at or after `position`.
    pub(crate) fn seek(&mut self, position: u32) {
        self.token.span.end = position;
        self.advance();
    }

    /// The token after the current one.
    pub(crate) fn peek(&mut self) -> Token {
        self.look_ahead(1)
    }

    pub(crate) fn look_ahead(&mut self, distance: usize) -> Token {
        let saved = (self.token, self.previous_end, std::mem::take(&mut self.buffer));
        (0..distance).for_each(|_| self.advance());
        let ahead = self.token;
        (self.token, self.previous_end, self.buffer) = saved;
        ahead
    }

    /// The byte at `at`, or zero past the end.
    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        self.source.get(at).copied().unwrap_or(0)
    }

    pub(crate) fn advance(&mut self) {
        self.previous_end = self.token.span.end;
        self.token.after_newline = false;
        let mut at = self.previous_end as usize;
        at += usize::from(self.byte(at) == b' ');
        let (kind, end) = loop {
            break match self.byte(at) {
                b' ' | b'\t' | 0x0B | 0x0C => {
                    at += 1;
                    continue;
                }
                b'\n' | b'\r' => {
                    self.token.after_newline = true;
                    at = self.skip_indentation(at + 1);
                    continue;
                }
                b'a'..=b'z' | b'A'..=b'Z' | b'$' | b'_' => self.name(at),
                b'(' => (Kind::LeftParen, at + 1),
                b')' => (Kind::RightParen, at + 1),
                b'[' => (Kind::LeftBracket, at + 1),
                b']' => (Kind::RightBracket, at + 1),
                b'{' => (Kind::LeftBrace, at + 1),
                b'}' => (Kind::RightBrace, at + 1),
                b';' => (Kind::Semicolon, at + 1),
                b',' => (Kind::Comma, at + 1),
                b':' => (Kind::Colon, at + 1),
                b'~' => (Kind::Tilde, at + 1),
                b'`' => (Kind::Backtick, at + 1),
                b'.' if !matches!(self.byte(at + 1), b'.' | b'0'..=b'9') => (Kind::Dot, at + 1),
                b'=' => match (self.byte(at + 1), self.byte(at + 2)) {
                    (b'=', b'=') => (Kind::StrictEqual, at + 3),
                    (b'=', _) => (Kind::Equal, at + 2),
                    (b'>', _) => (Kind::Arrow, at + 2),
                    _ => (Kind::Assign, at + 1),
                },
                _ => match self.skip_rare_trivia(at) {
                    Some(end) => {
                        at = end;
                        continue;
                    }
                    None => self.other_token(at),
                },
            };
        };
        self.token.kind = kind;
        self.token.span = Span { start: at as u32, end: end as u32 };
    }

    /// Moves past a `.`. A name after it is only ever a property key, so it is an `Identifier` and is not interned.
    #[inline]
    pub(crate) fn advance_to_property(&mut self) {
        let start = self.token.span.end as usize;
        match self.plain_name_end(start) {
            Some(end) if end > start && !self.byte(start).is_ascii_digit() => {
                self.previous_end = start as u32;
                self.token.kind = Kind::Identifier;
                self.token.escaped = false;
                self.token.span = Span { start: start as u32, end: end as u32 };
            }
            _ => self.advance(),
        }
    }

    #[inline(always)]
    fn skip_indentation(&self, mut at: usize) -> usize {
        while let Some(&word) = self.source[at..].first_chunk() {
            let spaces = (u64::from_le_bytes(word) ^ u64::from_le_bytes([b' '; 8])).trailing_zeros() / 8;
            at += spaces as usize;
            if spaces < 8 {
                break;
            }
        }
        at
    }

    /// The end of the comment or non-ASCII white space at `at`, if there is one.
    #[inline]
    fn skip_rare_trivia(&mut self, at: usize) -> Option<usize> {
        let rest = &self.source[at..];
        let starts_line = self.token.after_newline || self.previous_end == 0;
        let length = match rest {
            [b'/', b'/', ..] => line_length(rest),
            [b'/', b'*', text @ ..] => {
                let close = memchr::memchr_iter(b'/', text).find(|&slash| text[..slash].ends_with(b"*"))?;
                self.token.after_newline = self.token.after_newline || line_length(&text[..close]) < close;
                close + 3
            }
            [b'<', b'!', b'-', b'-', ..] if !self.is_module => line_length(rest),
            [b'-', b'-', b'>', ..] if !self.is_module && starts_line => line_length(rest),
            [0x80..=0xFF, ..] => {
                let (point, length) = wtf8::decode(rest);
                self.token.after_newline |= is_line_terminator(point);
                (is_line_terminator(point) || is_wide_space(point)).then_some(length)?
            }
            _ => return None,
        };
        Some(at + length)
    }

    fn other_token(&mut self, at: usize) -> (Kind, usize) {
        let scanned = match self.source[at..] {
            [] => Ok((Kind::End, at)),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => self.number(at),
            [quote @ (b'"' | b'\''), ..] => self.string(at, quote),
            [b'#' | b'\\' | 0x80..=0xFF, ..] => self.unusual_name(at),
            _ => self.operator(at),
        };
        self.or_illegal(at, scanned)
    }

    fn or_illegal(&mut self, at: usize, scanned: Scanned) -> (Kind, usize) {
        scanned.unwrap_or_else(|problem| {
            self.problem = problem;
            (Kind::Illegal, at)
        })
    }

    fn operator(&mut self, at: usize) -> Scanned {
        let (kind, length, compounds) = match self.source[at..] {
            [b'.', b'.', b'.', ..] => (Kind::Ellipsis, 3, false),
            [b'.', ..] => (Kind::Dot, 1, false),
            [b'!', b'=', b'=', ..] => (Kind::StrictNotEqual, 3, false),
            [b'!', b'=', ..] => (Kind::NotEqual, 2, false),
            [b'!', ..] => (Kind::Bang, 1, false),
            [b'?', b'?', ..] => (Kind::Coalesce, 2, true),
            [b'?', b'.', ..] if !self.byte(at + 2).is_ascii_digit() => (Kind::QuestionDot, 2, false),
            [b'?', ..] => (Kind::Question, 1, false),
            [b'+', b'+', ..] => (Kind::Increment, 2, false),
            [b'+', ..] => (Kind::Plus, 1, true),
            [b'-', b'-', ..] => (Kind::Decrement, 2, false),
            [b'-', ..] => (Kind::Minus, 1, true),
            [b'*', b'*', ..] => (Kind::StarStar, 2, true),
            [b'*', ..] => (Kind::Star, 1, true),
            // A comment that closes has been skipped already.
            [b'/', b'*', ..] => return Err(Problem::new(at, self.source.len(), INVALID_TOKEN)),
            [b'/', ..] => (Kind::Slash, 1, true),
            [b'%', ..] => (Kind::Percent, 1, true),
            [b'^', ..] => (Kind::Caret, 1, true),
            [b'&', b'&', ..] => (Kind::And, 2, true),
            [b'&', ..] => (Kind::Ampersand, 1, true),
            [b'|', b'|', ..] => (Kind::Or, 2, true),
            [b'|', ..] => (Kind::Bar, 1, true),
            [b'<', b'<', ..] => (Kind::ShiftLeft, 2, true),
            [b'<', b'=', ..] => (Kind::LessEqual, 2, false),
            [b'<', ..] => (Kind::Less, 1, false),
            [b'>', b'>', b'>', ..] => (Kind::ShiftRightUnsigned, 3, true),
            [b'>', b'>', ..] => (Kind::ShiftRight, 2, true),
            [b'>', b'=', ..] => (Kind::GreaterEqual, 2, false),
            [b'>', ..] => (Kind::Greater, 1, false),
            _ => return Err(Problem::new(at, at + 1, INVALID_TOKEN)),
        };
        if compounds && self.byte(at + length) == b'=' {
            self.token.compound = kind;
            return Ok((Kind::CompoundAssign, at + length + 1));
        }
        Ok((kind, at + length))
    }

    /// The end of the name at `start`, if it is all ASCII and has no escapes.
    #[inline(always)]
    fn plain_name_end(&self, start: usize) -> Option<usize> {
        let rest = &self.source[start..];
        let end = start + rest.iter().position(|&byte| !IS_NAME_PART[usize::from(byte)]).unwrap_or(rest.len());
        (!matches!(self.byte(end), b'\\' | 0x80..=0xFF)).then_some(end)
    }

    #[inline(always)]
    fn name(&mut self, start: usize) -> (Kind, usize) {
        let Some(end) = self.plain_name_end(start) else {
            let scanned = self.unusual_name(start);
            return self.or_illegal(start, scanned);
        };
        self.token.name = Names::intern(&mut self.names, self.source, start, end);
        self.token.escaped = false;
        (KEYWORDS.get(self.token.name.index()).copied().unwrap_or(Kind::Identifier), end)
    }

    /// A private name, or a name with escapes or non-ASCII characters.
    #[inline(never)]
    fn unusual_name(&mut self, start: usize) -> Scanned {
        let is_private = self.byte(start) == b'#';
        let first = start + usize::from(is_private);
        self.buffer.clear();
        self.buffer.extend_from_slice(&self.source[start..first]);
        self.token.escaped = false;
        let mut at = first;
        loop {
            let fits = if at == first { is_name_start } else { is_name_part };
            let (mut point, length) = wtf8::decode(&self.source[at..]);
            let mut end = at + length;
            if point == u32::from(b'\\') {
                self.token.escaped = true;
                (point, end) = self.unicode_escape(at)?;
                if !fits(point) {
                    return Err(Problem::new(at, end, literals::INVALID_UNICODE_ESCAPE));
                }
            } else if !fits(point) {
                break;
            }
            wtf8::push(&mut self.buffer, point);
            at = end;
        }
        if at == first {
            return Err(Problem::new(start, start + 1, INVALID_TOKEN));
        }
        self.token.name = Names::intern(&mut self.names, &self.buffer, 0, self.buffer.len());
        let kind = match KEYWORDS.get(self.token.name.index()) {
            Some(_) if self.token.escaped => Kind::EscapedKeyword,
            Some(&keyword) => keyword,
            None if is_private => Kind::PrivateName,
            None => Kind::Identifier,
        };
        Ok((kind, at))
    }
}
