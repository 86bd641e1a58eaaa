//! Date patterns, such as `MMM d, y`, and their skeletons, which say only which fields they show and how.
//!
//! <https://unicode.org/reports/tr35/tr35-dates.html#Date_Format_Patterns>

use std::ops::{Index, IndexMut};

/// V8 shows a plain space for this one, which broke sites that parse times.
pub const NARROW_SPACE: char = '\u{202f}';

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    Era,
    Year,
    Month,
    Weekday,
    Day,
    DayPeriod,
    Hour,
    Minute,
    Second,
    Fraction,
    Zone,
}

impl Field {
    pub const ALL: [Self; 11] = {
        use Field::{Day, DayPeriod, Era, Fraction, Hour, Minute, Month, Second, Weekday, Year, Zone};
        [Era, Year, Month, Weekday, Day, DayPeriod, Hour, Minute, Second, Fraction, Zone]
    };

    /// Its letters in a pattern, with the usual one first.
    pub fn letters(self) -> &'static [u8] {
        ["G", "yYurU", "ML", "Ece", "d", "abB", "HkhK", "m", "s", "S", "vzZO"][self as usize].as_bytes()
    }

    pub fn is_date(self) -> bool {
        self <= Self::Day
    }
}

/// A run of one letter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub letter: u8,
    pub length: u8,
}

impl Symbol {
    pub const fn new(letter: u8, length: u8) -> Self {
        Self { letter, length }
    }

    pub fn field(self) -> Option<Field> {
        Field::ALL.into_iter().find(|field| field.letters().contains(&self.letter))
    }

    pub fn is_numeric(self) -> bool {
        b"yYurdHkhKmsS".contains(&self.letter) || (b"ML".contains(&self.letter) && self.length <= 2)
    }

    /// A position on a line on which similar forms of a field lie close together, as they do in ICU.
    fn rank(self) -> i32 {
        let variant = self.field().and_then(|field| field.letters().iter().position(|&it| it == self.letter));
        let mut variant = 16 * variant.unwrap_or(0) as i32;
        if matches!(self.letter, b'H' | b'k') {
            variant += 160;
        }
        match self.length {
            length if self.is_numeric() => 256 + variant + i32::from(length),
            4 => -260 - variant,
            5.. => -257 - variant,
            _ => -259 - variant,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    Symbol(Symbol),
    Literal(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pattern(pub Vec<Item>);

impl Pattern {
    pub fn parse(text: &str) -> Self {
        Self::compose(text, &[])
    }

    /// Parses a pattern in which `{0}` and so on stand for others.
    pub fn compose(text: &str, arguments: &[&Self]) -> Self {
        let (mut items, mut characters, mut is_quoted) = (Vec::new(), text.chars().peekable(), false);
        while let Some(character) = characters.next() {
            if character == '\'' && characters.next_if_eq(&'\'').is_none() {
                is_quoted = !is_quoted;
            } else if character == '{' && !is_quoted {
                let index = characters.by_ref().take_while(|&it| it != '}').last().and_then(|it| it.to_digit(10));
                items.extend(
                    index.and_then(|index| arguments.get(index as usize)).into_iter().flat_map(|it| it.0.clone()),
                );
            } else if character.is_ascii_alphabetic() && !is_quoted {
                let repeats = std::iter::from_fn(|| characters.next_if_eq(&character)).count();
                // ICU4X marks a field that is spelled out in words by a longer run. Digits serve for it.
                items.push(Item::Symbol(Symbol::new(character as u8, if repeats < 6 { repeats as u8 + 1 } else { 1 })));
            } else {
                let character = if character == NARROW_SPACE { ' ' } else { character };
                match items.last_mut() {
                    Some(Item::Literal(text)) => text.push(character),
                    _ => items.push(Item::Literal(character.into())),
                }
            }
        }
        Self(items)
    }

    pub fn symbols_mut(&mut self) -> impl Iterator<Item = &mut Symbol> {
        self.0.iter_mut().filter_map(|item| if let Item::Symbol(symbol) = item { Some(symbol) } else { None })
    }

    pub fn skeleton(&self) -> Skeleton {
        let mut skeleton = Skeleton::default();
        for item in &self.0 {
            if let Item::Symbol(symbol) = *item
                && let Some(field) = symbol.field()
            {
                skeleton[field].get_or_insert(symbol);
            }
        }
        skeleton
    }

    pub fn with_hour_letter(mut self, letter: u8) -> Self {
        self.symbols_mut().filter(|it| it.field() == Some(Field::Hour)).for_each(|symbol| symbol.letter = letter);
        self
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Skeleton([Option<Symbol>; Field::ALL.len()]);

impl Skeleton {
    pub fn parse(text: &str) -> Self {
        let mut skeleton = Self::default();
        for run in text.as_bytes().chunk_by(|a, b| a == b) {
            let symbol = Symbol::new(run[0], run.len() as u8);
            symbol.field().inspect(|&field| skeleton[field] = Some(symbol));
        }
        skeleton
    }

    pub fn fields(self) -> impl DoubleEndedIterator<Item = Field> {
        Field::ALL.into_iter().filter(move |&field| self.has(field))
    }

    pub fn has(self, field: Field) -> bool {
        self[field].is_some()
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    pub fn only(self, is_kept: impl Fn(Field) -> bool) -> Self {
        Self(Field::ALL.map(|field| self[field].filter(|_| is_kept(field))))
    }

    /// With the other's symbols for the fields that this one lacks.
    pub fn or(self, other: Self) -> Self {
        Self(Field::ALL.map(|field| self[field].or(other[field])))
    }

    /// An hour of twelve needs a day period, and an hour of twenty-four has none.
    pub fn with_implied_period(mut self) -> Self {
        match self[Field::Hour].map(|hour| hour.letter) {
            Some(b'h' | b'K') => _ = self[Field::DayPeriod].get_or_insert(Symbol::new(b'a', 1)),
            Some(_) => self[Field::DayPeriod] = None,
            None => {}
        }
        self
    }

    /// How badly `offered` serves for this one. A field too many is worse than any number too few.
    pub fn distance(self, offered: Self) -> i32 {
        let costs = self.0.into_iter().zip(offered.0).map(|pair| match pair {
            (None, None) => 0,
            (None, Some(_)) => 0x10000,
            (Some(_), None) => 0x1000,
            (Some(wanted), Some(offered)) => (wanted.rank() - offered.rank()).abs(),
        });
        costs.sum()
    }
}

impl Index<Field> for Skeleton {
    type Output = Option<Symbol>;

    fn index(&self, field: Field) -> &Option<Symbol> {
        &self.0[field as usize]
    }
}

impl IndexMut<Field> for Skeleton {
    fn index_mut(&mut self, field: Field) -> &mut Option<Symbol> {
        &mut self.0[field as usize]
    }
}
