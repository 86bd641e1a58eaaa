//! `Date.parse`: the standard format, and the loose ones that V8 accepts.
//!
//! Text is read in the standard format for as long as it fits. If it stops fitting before the `T`, the rest is read
//! loosely: each number goes to the clock, the zone or the calendar according to the punctuation around it.

use smallblock_vm::string::Flat;
use smallblock_vm::{Chars, Vm, number};
use smallvec::SmallVec;

use super::format::MONTHS;
use super::{calendar, zone};

/// Zone names, with their hours from UTC.
const ZONES: [(&str, i64); 11] = [
    ("ut", 0),
    ("utc", 0),
    ("gmt", 0),
    ("edt", -4),
    ("est", -5),
    ("cdt", -5),
    ("cst", -6),
    ("mdt", -6),
    ("mst", -7),
    ("pdt", -7),
    ("pst", -8),
];

#[derive(Clone, Copy, PartialEq)]
enum Token {
    /// `milliseconds` is what the digits would mean after a decimal point.
    Number {
        value: i64,
        length: usize,
        milliseconds: i64,
    },
    Symbol(u8),
    Month(i64),
    /// `AM` or `PM`, as the hours to add.
    Half(i64),
    Zone(i64),
    T,
    Z,
    Word,
    Space,
    Ignored,
    End,
}

struct Scanner<'a> {
    rest: Chars<'a>,
    token: Token,
}

impl<'a> Scanner<'a> {
    fn take_while(&mut self, mut accept: impl FnMut(u16) -> bool) -> Chars<'a> {
        let taken = self.rest.slice(0..self.rest.iter().take_while(|&unit| accept(unit)).count());
        self.rest = self.rest.slice(taken.len()..self.rest.len());
        taken
    }

    fn scan(&mut self) -> Token {
        let is_letter = |unit: u16| unit >= b'A'.into() && !number::is_space(unit);
        let Some(first) = self.rest.get(0).filter(|&unit| unit != 0) else { return Token::End };
        match u8::try_from(first) {
            Ok(b'0'..=b'9') => {
                let digits = self.take_while(|unit| (0x30..=0x39).contains(&unit));
                let values = digits.iter().map(|unit| i64::from(unit - 0x30));
                let append = |sum, digit| sum * 10 + digit;
                Token::Number {
                    value: values.clone().skip_while(|&digit| digit == 0).take(9).fold(0, append),
                    length: digits.len(),
                    milliseconds: values.chain([0, 0]).take(3).fold(0, append),
                }
            }
            Ok(b'(') => {
                let (mut depth, mut is_open) = (0, true);
                self.take_while(|unit| {
                    depth += i32::from(unit == b'('.into()) - i32::from(unit == b')'.into());
                    std::mem::replace(&mut is_open, depth > 0)
                });
                Token::Ignored
            }
            _ if is_letter(first) => word(self.take_while(is_letter)),
            _ => {
                self.rest = self.rest.slice(1..self.rest.len());
                match u8::try_from(first) {
                    Ok(symbol @ (b':' | b'-' | b'+' | b'.' | b')')) => Token::Symbol(symbol),
                    _ if number::is_space(first) => Token::Space,
                    _ => Token::Ignored,
                }
            }
        }
    }

    fn next(&mut self) -> Token {
        let following = self.scan();
        std::mem::replace(&mut self.token, following)
    }

    fn eat(&mut self, token: Token) -> bool {
        self.token == token && self.next() == token
    }

    fn eat_symbol(&mut self, symbol: u8) -> bool {
        self.eat(Token::Symbol(symbol))
    }

    fn sign(&mut self) -> Option<i64> {
        if self.eat_symbol(b'+') { Some(1) } else { self.eat_symbol(b'-').then_some(-1) }
    }

    /// A number of exactly `width` digits within `range`.
    fn field(&mut self, width: usize, range: std::ops::RangeInclusive<i64>) -> Option<i64> {
        let Token::Number { value, length, .. } = self.token else { return None };
        (length == width && range.contains(&value)).then(|| {
            self.next();
            value
        })
    }

    fn fraction(&mut self) -> Option<i64> {
        if let Token::Number { milliseconds, .. } = self.next() { Some(milliseconds) } else { None }
    }
}

/// Only the first three letters of a month count.
fn word(letters: Chars) -> Token {
    let prefix: SmallVec<[u8; 3]> =
        letters.iter().take(3).map(|it| (it.min(0xff) as u8).to_ascii_lowercase()).collect();
    if let Some(month) = MONTHS.iter().position(|name| name.as_bytes().eq_ignore_ascii_case(&prefix)) {
        return Token::Month(month as i64 + 1);
    }
    match &prefix[..] {
        _ if letters.len() > 3 => Token::Word,
        b"t" => Token::T,
        b"z" => Token::Z,
        b"am" => Token::Half(0),
        b"pm" => Token::Half(12),
        name => ZONES.iter().find(|zone| zone.0.as_bytes() == name).map_or(Token::Word, |zone| Token::Zone(zone.1)),
    }
}

#[derive(Clone, Copy)]
struct Offset {
    sign: i64,
    hours: i64,
    /// `None` while they are still to come.
    minutes: Option<i64>,
}

impl Offset {
    fn whole(hours: i64) -> Option<Self> {
        Some(Self { sign: hours.signum(), hours: hours.abs(), minutes: Some(0) })
    }

    fn milliseconds(self) -> i64 {
        self.sign * (self.hours * 60 + self.minutes.unwrap_or(0)) * 60_000
    }
}

struct Parser<'a> {
    scanner: Scanner<'a>,
    /// Up to three numbers, whose meaning is settled at the end.
    date: SmallVec<[i64; 3]>,
    named_month: Option<i64>,
    /// Hours, minutes, seconds and milliseconds, as far as they are known.
    clock: SmallVec<[i64; 4]>,
    half: Option<i64>,
    offset: Option<Offset>,
    is_standard: bool,
}

/// <https://tc39.es/ecma262/#sec-date.parse>
pub fn parse(vm: &mut Vm, flat: Flat) -> f64 {
    let mut parser = Parser {
        scanner: Scanner { rest: flat.chars(), token: Token::End },
        date: SmallVec::new(),
        named_month: None,
        clock: SmallVec::new(),
        half: None,
        offset: None,
        is_standard: false,
    };
    let Some(local) = parser.read().and_then(|()| parser.local_time()) else { return f64::NAN };
    calendar::clip(parser.offset.map_or_else(|| zone::to_utc(vm, local), |it| local - it.milliseconds() as f64))
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

impl Parser<'_> {
    fn read(&mut self) -> Option<()> {
        self.scanner.next();
        self.is_standard = self.standard_date().is_some() && matches!(self.scanner.token, Token::T | Token::End);
        if !self.is_standard {
            return self.loose();
        }
        if self.scanner.eat(Token::T) {
            self.standard_time()?;
        } else {
            self.offset = Offset::whole(0);
        }
        require(self.scanner.token == Token::End)
    }

    fn standard_date(&mut self) -> Option<()> {
        let year = match self.scanner.sign() {
            Some(sign) => sign * self.scanner.field(6, 0..=i64::MAX).filter(|&year| year != 0 || sign > 0)?,
            None => self.scanner.field(4, 0..=i64::MAX)?,
        };
        self.date.push(year);
        for last in [12, 31] {
            if self.scanner.eat_symbol(b'-') {
                self.date.push(self.scanner.field(2, 1..=last)?);
            }
        }
        Some(())
    }

    fn standard_time(&mut self) -> Option<()> {
        let scanner = &mut self.scanner;
        self.clock.push(scanner.field(2, 0..=24)?);
        require(scanner.eat_symbol(b':'))?;
        self.clock.push(scanner.field(2, 0..=59)?);
        if scanner.eat_symbol(b':') {
            self.clock.push(scanner.field(2, 0..=59)?);
            if scanner.eat_symbol(b'.') {
                self.clock.push(scanner.fraction()?);
            }
        }
        if scanner.eat(Token::Z) {
            self.offset = Offset::whole(0);
        } else if let Some(sign) = scanner.sign() {
            let (hours, minutes) = match scanner.field(4, 0..=2359) {
                Some(both) => (both / 100, both % 100),
                None => (scanner.field(2, 0..=23).filter(|_| scanner.eat_symbol(b':'))?, scanner.field(2, 0..=59)?),
            };
            require(minutes < 60)?;
            self.offset = Some(Offset { sign, hours, minutes: Some(minutes) });
        }
        Some(())
    }

    fn loose(&mut self) -> Option<()> {
        // Anything may come before the first number.
        let mut has_number = !self.date.is_empty();
        loop {
            let takes_offset = !self.clock.is_empty() || self.offset.is_some_and(|it| it.milliseconds() == 0);
            match self.scanner.next() {
                Token::End => return Some(()),
                Token::Number { value, .. } => {
                    has_number = true;
                    self.loose_number(value)?;
                }
                Token::Half(hours) if !self.clock.is_empty() => self.half = Some(hours),
                Token::Month(month) => {
                    self.named_month = Some(month);
                    self.scanner.eat_symbol(b'-');
                }
                Token::Z if has_number => self.offset = Offset::whole(0),
                Token::Zone(hours) if has_number => self.offset = Offset::whole(hours),
                Token::Half(_) | Token::Zone(_) | Token::T | Token::Z | Token::Word => {
                    require(!has_number && !matches!(self.scanner.token, Token::Number { .. }))?;
                }
                Token::Symbol(sign @ (b'+' | b'-')) if takes_offset => {
                    self.loose_offset(if sign == b'+' { 1 } else { -1 })?
                }
                Token::Symbol(b'+' | b'-' | b')') => require(!has_number)?,
                Token::Symbol(_) | Token::Space | Token::Ignored => {}
            }
        }
    }

    fn loose_number(&mut self, value: i64) -> Option<()> {
        let fits_clock = [0, 60, 60, 1000, 0].get(self.clock.len()).is_some_and(|&limit| value < limit);
        if self.scanner.eat_symbol(b':') {
            self.clock.push(value);
            if self.scanner.eat_symbol(b':') {
                require(self.clock.len() == 1)?;
                self.clock.push(0);
            } else {
                self.scanner.eat_symbol(b'.');
            }
            return require(self.clock.len() <= 4);
        }
        if self.scanner.eat_symbol(b'.') && fits_clock {
            self.clock.extend([value, self.scanner.fraction()?]);
            self.clock.resize(4, 0);
        } else if let Some(Offset { minutes: minutes @ None, .. }) = self.offset.as_mut().filter(|_| value < 60) {
            *minutes = Some(value);
        } else if fits_clock {
            self.clock.push(value);
            self.clock.resize(4, 0);
            require(matches!(self.scanner.token, Token::End | Token::Space | Token::Z | Token::Symbol(b'+' | b'-')))?;
        } else {
            require(self.date.len() < 3)?;
            self.date.push(value);
            self.scanner.eat_symbol(b'-');
        }
        Some(())
    }

    fn loose_offset(&mut self, sign: i64) -> Option<()> {
        let Token::Number { value, length, .. } = self.scanner.next() else { return None };
        let (hours, minutes) = match length {
            _ if self.scanner.token == Token::Symbol(b':') => (value, None),
            1 | 2 => (value, Some(0)),
            3 | 4 => (value / 100, Some(value % 100)),
            _ => return None,
        };
        self.offset = Some(Offset { sign, hours, minutes });
        Some(())
    }

    /// Settles what the numbers mean, and checks their ranges.
    fn local_time(&self) -> Option<f64> {
        let is_day = |number| (1..=31).contains(&number);
        let first = *self.date.first()?;
        let [second, third] = [1, 2].map(|index| self.date.get(index).copied().unwrap_or(1));
        let (year, month, day) = match (self.named_month, self.is_standard || !is_day(first)) {
            (None, true) => (first, second, third),
            (None, false) => (third, first, second),
            (Some(month), true) => (first, month, second),
            (Some(month), false) => (second, month, first),
        };
        let century = match year {
            0..50 if !self.is_standard => 2000,
            50..100 if !self.is_standard => 1900,
            _ => 0,
        };
        let [hour, minute, second, ms] = [0, 1, 2, 3].map(|index| self.clock.get(index).copied().unwrap_or(0));
        let hour = self.half.map_or(Some(hour), |half| (hour <= 12).then_some(hour % 12 + half))?;
        let is_time =
            hour < 24 && minute < 60 && second < 60 && ms < 1000 || [hour, minute, second, ms] == [24, 0, 0, 0];
        require((1..=12).contains(&month) && is_day(day) && is_time)?;
        Some(calendar::join([century + year, month - 1, day, hour, minute, second, ms].map(|field| field as f64)))
    }
}
