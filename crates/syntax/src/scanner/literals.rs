//! Scanning numbers, strings, templates and regular expressions.

use super::{INVALID_TOKEN, Problem, Scanned, Scanner, is_line_terminator, is_name_part, is_name_start};
use crate::ast::Span;
use crate::token::{Kind, Legacy};
use crate::wtf8;

pub(super) const INVALID_UNICODE_ESCAPE: &str = "Invalid Unicode escape sequence";

/// A stretch of a template between substitutions. Its cooked value is in the scanner's buffer.
pub(crate) struct TemplateChunk {
    pub span: Span,
    pub is_last: bool,
    /// The first malformed escape, which only a tagged template may have.
    pub problem: Option<Problem>,
}

/// Reads digits of `bits` bits each, rounding once.
fn power_of_two_radix_value(digits: &[u8], bits: u32) -> f64 {
    let (mut mantissa, mut exponent) = (0u64, 0i32);
    for digit in digits.iter().filter_map(|&byte| char::from(byte).to_digit(16)) {
        if mantissa >> (64 - bits) == 0 {
            mantissa = mantissa << bits | u64::from(digit);
        } else {
            mantissa |= u64::from(digit != 0);
            exponent = exponent.saturating_add(bits as i32);
        }
    }
    mantissa as f64 * 2f64.powi(exponent)
}

fn decimal_value(text: &[u8]) -> f64 {
    if text.len() < 16 && text.iter().all(u8::is_ascii_digit) {
        return text.iter().fold(0i64, |value, digit| value * 10 + i64::from(digit - b'0')) as f64;
    }
    let text: String = text.iter().filter(|&&byte| byte != b'_').map(|&byte| char::from(byte)).collect();
    text.parse().unwrap_or(f64::NAN)
}

impl Scanner<'_> {
    fn digit(&self, at: usize, radix: u32) -> Option<u32> {
        char::from(self.byte(at)).to_digit(radix)
    }

    /// The end of one or more digits with separators between them.
    fn digits(&self, mut at: usize, radix: u32) -> Result<usize, Problem> {
        if self.digit(at, radix).is_none() {
            return Err(Problem::new(at, at, INVALID_TOKEN));
        }
        loop {
            at += 1;
            if self.digit(at, radix).is_some() {
                continue;
            }
            if self.byte(at) != b'_' {
                return Ok(at);
            }
            at += 1;
            if self.byte(at) == b'_' {
                return Err(Problem::new(at, at + 1, "Only one underscore is allowed as numeric separator"));
            }
            if self.digit(at, radix).is_none() {
                return Err(Problem::new(
                    at - 1,
                    at,
                    "Numeric separators are not allowed at the end of numeric literals",
                ));
            }
        }
    }

    pub(super) fn number(&mut self, start: usize) -> Scanned {
        self.token.legacy = None;
        let (mut end, may_be_bigint) = match self.source[start..] {
            [b'0', b'x' | b'X', ..] => self.prefixed_number(start, 4)?,
            [b'0', b'o' | b'O', ..] => self.prefixed_number(start, 3)?,
            [b'0', b'b' | b'B', ..] => self.prefixed_number(start, 1)?,
            [b'0', b'_', ..] => {
                return Err(Problem::new(start + 1, start + 2, "Numeric separator can not be used after leading 0."));
            }
            [b'0', b'0'..=b'9', ..] => (self.legacy_number(start)?, false),
            [b'.', ..] => (self.finish_decimal(start, start)?, false),
            _ => {
                let integer_end = self.digits(start, 10)?;
                let end = self.finish_decimal(start, integer_end)?;
                (end, end == integer_end)
            }
        };
        let is_bigint = may_be_bigint && self.byte(end) == b'n';
        end += usize::from(is_bigint);
        let next = wtf8::decode(&self.source[end..]).0;
        if is_name_start(next) || matches!(self.byte(end), b'0'..=b'9' | b'\\') {
            return Err(Problem::new(start, end, INVALID_TOKEN));
        }
        Ok((if is_bigint { Kind::BigInt } else { Kind::Number }, end))
    }

    fn prefixed_number(&mut self, start: usize, bits: u32) -> Result<(usize, bool), Problem> {
        let end = self.digits(start + 2, 1 << bits)?;
        self.token.number = power_of_two_radix_value(&self.source[start + 2..end], bits);
        Ok((end, true))
    }

    fn legacy_number(&mut self, start: usize) -> Result<usize, Problem> {
        let end = start + self.source[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let digits = &self.source[start..end];
        if digits.iter().any(|&digit| digit > b'7') {
            self.token.legacy = Some(Legacy::LeadingZero);
            return self.finish_decimal(start, end);
        }
        self.token.legacy = Some(Legacy::OctalLiteral);
        self.token.number = power_of_two_radix_value(digits, 3);
        Ok(end)
    }

    /// Reads the fraction and exponent that may follow the integer part `start..at`.
    fn finish_decimal(&mut self, start: usize, mut at: usize) -> Result<usize, Problem> {
        if self.byte(at) == b'.' {
            at += 1;
            if self.byte(at).is_ascii_digit() {
                at = self.digits(at, 10)?;
            }
        }
        if matches!(self.byte(at), b'e' | b'E') {
            at = self.digits(at + 1 + usize::from(matches!(self.byte(at + 1), b'+' | b'-')), 10)?;
        }
        self.token.number = decimal_value(&self.source[start..at]);
        Ok(at)
    }

    pub(super) fn string(&mut self, start: usize, quote: u8) -> Scanned {
        self.token.legacy = None;
        self.token.escaped = false;
        let mut at = start + 1;
        loop {
            let rest = &self.source[at..];
            let plain = rest.iter().position(|&byte| byte == quote || matches!(byte, b'\\' | b'\n' | b'\r'));
            let plain = &rest[..plain.unwrap_or(rest.len())];
            at += plain.len();
            let stop = self.byte(at);
            if stop == b'\\' && !self.token.escaped {
                self.token.escaped = true;
                self.buffer.clear();
            }
            if self.token.escaped {
                self.append(plain);
            }
            match stop {
                b'\\' => at = self.escape(at)?,
                _ if stop == quote => return Ok((Kind::String, at + 1)),
                _ => return Err(Problem::new(start, at, INVALID_TOKEN)),
            }
        }
    }

    /// Appends source text to the buffer; its first character may complete a surrogate pair.
    fn append(&mut self, text: &[u8]) {
        if !text.is_empty() {
            let (point, length) = wtf8::decode(text);
            wtf8::push(&mut self.buffer, point);
            self.buffer.extend_from_slice(&text[length..]);
        }
    }

    /// Appends the value of the escape whose backslash is at `start`, and returns its end.
    fn escape(&mut self, start: usize) -> Result<usize, Problem> {
        let at = start + 1;
        let (point, end) = match self.source[at..] {
            [] => return Err(Problem::new(start, at, INVALID_TOKEN)),
            [b'\r', b'\n', ..] => return Ok(at + 2),
            [b'b', ..] => (0x08, at + 1),
            [b't', ..] => (0x09, at + 1),
            [b'n', ..] => (0x0A, at + 1),
            [b'v', ..] => (0x0B, at + 1),
            [b'f', ..] => (0x0C, at + 1),
            [b'r', ..] => (0x0D, at + 1),
            [b'u', ..] => self.unicode_escape(start)?,
            [b'x', ..] => {
                let problem = Problem::new(start, at + 1, "Invalid hexadecimal escape sequence");
                (self.hexadecimal(at + 1, 2).ok_or(problem)?, at + 3)
            }
            [b'0', ..] if !self.byte(at + 1).is_ascii_digit() => (0, at + 1),
            [first @ b'0'..=b'7', ..] => {
                self.token.legacy = Some(Legacy::OctalEscape);
                let longest = if first <= b'3' { 3 } else { 2 };
                let digits = (at..at + longest).map_while(|at| self.digit(at, 8));
                digits.fold((0, at), |(value, end), digit| (value * 8 + digit, end + 1))
            }
            [digit @ (b'8' | b'9'), ..] => {
                self.token.legacy = Some(Legacy::DecimalEscape);
                (digit.into(), at + 1)
            }
            _ => match wtf8::decode(&self.source[at..]) {
                (point, length) if is_line_terminator(point) => return Ok(at + length),
                (point, length) => (point, at + length),
            },
        };
        wtf8::push(&mut self.buffer, point);
        Ok(end)
    }

    fn hexadecimal(&self, start: usize, count: usize) -> Option<u32> {
        (start..start + count).try_fold(0, |value, at| Some(value * 16 + self.digit(at, 16)?))
    }

    /// The value and end of the `\u` escape whose backslash is at `start`.
    pub(super) fn unicode_escape(&self, start: usize) -> Result<(u32, usize), Problem> {
        let invalid = Problem::new(start, start + 1, INVALID_UNICODE_ESCAPE);
        if self.byte(start + 1) != b'u' {
            return Err(invalid);
        }
        if self.byte(start + 2) != b'{' {
            return Ok((self.hexadecimal(start + 2, 4).ok_or(invalid)?, start + 6));
        }
        let (mut point, mut at) = (0, start + 3);
        while let Some(digit) = self.digit(at, 16) {
            point = point * 16 + digit;
            at += 1;
            if point > 0x10FFFF {
                return Err(Problem::new(start, at, "Undefined Unicode code-point"));
            }
        }
        if at > start + 3 && self.byte(at) == b'}' { Ok((point, at + 1)) } else { Err(invalid) }
    }

    /// Extends the current token, a backtick or `}`, through the next `${` or backtick. `None` if there is neither.
    pub(crate) fn template_chunk(&mut self) -> Option<TemplateChunk> {
        let start = self.token.span.end;
        let (mut at, mut problem) = (start as usize, None);
        self.buffer.clear();
        let (is_last, delimiter_length) = loop {
            let rest = &self.source[at..];
            let plain = rest.iter().position(|byte| matches!(byte, b'`' | b'$' | b'\\' | b'\r'))?;
            self.append(&rest[..plain]);
            at += plain;
            match rest[plain..] {
                [b'`', ..] => break (true, 1),
                [b'$', b'{', ..] => break (false, 2),
                [b'\\', ..] => match self.template_escape(at) {
                    Ok(end) => at = end,
                    Err(malformed) => {
                        problem.get_or_insert(malformed);
                        at += 1;
                    }
                },
                [b'\r', b'\n', ..] => at += 1,
                _ => {
                    self.buffer.push(if rest[plain] == b'\r' { b'\n' } else { b'$' });
                    at += 1;
                }
            }
        };
        self.token.span.end = at as u32 + delimiter_length;
        Some(TemplateChunk { span: Span { start, end: at as u32 }, is_last, problem })
    }

    fn template_escape(&mut self, start: usize) -> Result<usize, Problem> {
        self.token.legacy = None;
        let end = self.escape(start)?;
        let message = match self.token.legacy {
            None => return Ok(end),
            Some(Legacy::DecimalEscape) => "\\8 and \\9 are not allowed in template strings.",
            Some(_) => "Octal escape sequences are not allowed in template strings.",
        };
        Err(Problem::new(start, end, message))
    }

    /// Reads the current token, a `/` or `/=`, as a regular expression. Returns where its closing `/` is.
    pub(crate) fn regular_expression(&mut self) -> Option<u32> {
        let mut at = self.token.span.start as usize + 1;
        let (mut in_class, mut escaped) = (false, false);
        loop {
            let (point, length) = wtf8::decode(&self.source[at..]);
            if at == self.source.len() || is_line_terminator(point) {
                return None;
            }
            match self.source[at] {
                _ if escaped => escaped = false,
                b'\\' => escaped = true,
                b'[' => in_class = true,
                b']' => in_class = false,
                b'/' if !in_class => break,
                _ => {}
            }
            at += length;
        }
        let mut end = at + 1;
        while let (point, length) = wtf8::decode(&self.source[end..])
            && is_name_part(point)
        {
            end += length;
        }
        self.token.span.end = end as u32;
        Some(at as u32)
    }
}
