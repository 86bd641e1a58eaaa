//! Which fields a script asks for.

use smallblock_vm::{Completion, Vm, error};

use super::generator::{Generator, Style};
use super::pattern::{Field, Pattern, Skeleton, Symbol};
use crate::intl::locale::preferences::HourCycle;
use crate::intl::options::{Options, choices};
use crate::intl::report::Report;

choices! {
    Form {
        TwoDigit = "2-digit", Numeric = "numeric", Narrow = "narrow", Short = "short", Long = "long",
        ShortOffset = "shortOffset", LongOffset = "longOffset", ShortGeneric = "shortGeneric", LongGeneric = "longGeneric",
    }
    Matcher { Basic = "basic", BestFit = "best fit" }
}

const NUMBERS: &[Form] = &[Form::TwoDigit, Form::Numeric];
const NAMES: &[Form] = &[Form::Narrow, Form::Short, Form::Long];
const MONTHS: &[Form] = &[Form::TwoDigit, Form::Numeric, Form::Narrow, Form::Short, Form::Long];
const ZONES: &[Form] =
    &[Form::Short, Form::Long, Form::ShortOffset, Form::LongOffset, Form::ShortGeneric, Form::LongGeneric];

/// Each option, with its field, its letter and its values. <https://tc39.es/ecma402/#table-datetimeformat-components>
const COMPONENTS: [(&str, Field, u8, &[Form]); 11] = [
    ("weekday", Field::Weekday, b'E', NAMES),
    ("era", Field::Era, b'G', NAMES),
    ("year", Field::Year, b'y', NUMBERS),
    ("month", Field::Month, b'M', MONTHS),
    ("day", Field::Day, b'd', NUMBERS),
    ("dayPeriod", Field::DayPeriod, b'B', NAMES),
    ("hour", Field::Hour, b'H', NUMBERS),
    ("minute", Field::Minute, b'm', NUMBERS),
    ("second", Field::Second, b's', NUMBERS),
    ("fractionalSecondDigits", Field::Fraction, b'S', &[]),
    ("timeZoneName", Field::Zone, b'z', ZONES),
];

impl Form {
    fn symbol(self, letter: u8) -> Symbol {
        let (letter, length) = match self {
            Self::Numeric => (letter, 1),
            Self::TwoDigit => (letter, 2),
            Self::Short => (letter, if letter == b'M' { 3 } else { 1 }),
            Self::Long => (letter, 4),
            Self::Narrow => (letter, 5),
            Self::ShortOffset => (b'O', 1),
            Self::LongOffset => (b'O', 4),
            Self::ShortGeneric => (b'v', 1),
            Self::LongGeneric => (b'v', 4),
        };
        Symbol::new(letter, length)
    }

    fn of(symbol: Symbol) -> Self {
        match (symbol.letter, symbol.length) {
            (_, 2) if symbol.is_numeric() => Self::TwoDigit,
            (letter, _) if symbol.is_numeric() || letter == b'U' => Self::Numeric,
            (b'O', 4) => Self::LongOffset,
            (b'O', _) => Self::ShortOffset,
            (b'v', 4) => Self::LongGeneric,
            (b'v', _) => Self::ShortGeneric,
            (_, 4) => Self::Long,
            (_, 5) => Self::Narrow,
            _ => Self::Short,
        }
    }
}

/// A kind of value to format, as skeletons.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Subject {
    /// The fields of which at least one must be shown.
    pub required: &'static str,
    /// The fields that are added otherwise.
    pub defaults: &'static str,
    /// For a value that belongs to no time zone, the only fields that it has.
    pub allowed: Option<&'static str>,
}

impl Subject {
    pub const UNSPECIFIED: Self = Self { required: "yMEdBHmsS", defaults: "yMd", allowed: None };
    pub const DATE_AND_TIME: Self = Self { defaults: "yMdHms", ..Self::UNSPECIFIED };
    pub const ZONED: Self = Self { defaults: "yMdHmsz", ..Self::UNSPECIFIED };
    pub const DATE: Self = Self { required: "yMEd", ..Self::UNSPECIFIED };
    pub const TIME: Self = Self { required: "BHmsS", defaults: "Hms", allowed: None };

    fn is_satisfied_by(self, fields: Skeleton) -> bool {
        Skeleton::parse(self.required).fields().any(|field| fields.has(field))
    }

    fn restrict(self, fields: Skeleton) -> Skeleton {
        self.allowed.map(Skeleton::parse).map_or(fields, |allowed| fields.only(|field| allowed.has(field)))
    }
}

/// Either fields or styles.
pub struct Request {
    fields: Skeleton,
    date_style: Option<Style>,
    time_style: Option<Style>,
    hour_cycle: HourCycle,
}

impl Request {
    /// <https://tc39.es/ecma402/#sec-createdatetimeformat>
    pub fn read(vm: &mut Vm, options: Options, subject: Subject, hour_cycle: HourCycle) -> Completion<Self> {
        let mut fields = Skeleton::default();
        for (name, field, letter, forms) in COMPONENTS {
            fields[field] = match field {
                Field::Fraction => options.number(vm, name, 1..=3)?.map(|count| Symbol::new(letter, count as u8)),
                _ => options.choice_among(vm, name, forms)?.map(|form| form.symbol(letter)),
            };
        }
        options.choice::<Matcher>(vm, "formatMatcher")?;
        let (date_style, time_style) = (options.choice(vm, "dateStyle")?, options.choice(vm, "timeStyle")?);
        let required = Skeleton::parse(subject.required);
        for (name, style, is_date) in [("dateStyle", date_style, true), ("timeStyle", time_style, false)] {
            if style.is_some() && !fields.is_empty() {
                return Err(error::type_error(vm, "Invalid option : option"));
            }
            if style.is_some() && !required.fields().any(|field| field.is_date() == is_date) {
                return Err(error::type_error(vm, &format!("Invalid option : {name}")));
            }
        }
        Ok(Self { fields, date_style, time_style, hour_cycle })
    }

    /// `None` if the subject has none of the fields that are asked for.
    pub fn pattern(&self, generator: &Generator, subject: Subject) -> Option<Pattern> {
        if self.date_style.or(self.time_style).is_none() {
            let fields = subject.restrict(self.fields);
            if subject.is_satisfied_by(fields) {
                return Some(self.best(generator, fields));
            }
            let is_in_conflict = subject.allowed.is_some() && Subject::UNSPECIFIED.is_satisfied_by(self.fields);
            return (!is_in_conflict).then(|| self.best(generator, fields.or(Skeleton::parse(subject.defaults))));
        }
        let fit = |pattern: Pattern| {
            let (shown, kept) = (pattern.skeleton(), subject.restrict(pattern.skeleton()));
            let cycle = shown[Field::Hour].and_then(|hour| HourCycle::from_letter(hour.letter));
            if kept == shown && cycle.is_none_or(|it| it.is_twelve_hour() == self.hour_cycle.is_twelve_hour()) {
                return Some(pattern.with_hour_letter(self.hour_cycle.letter()));
            }
            (!kept.is_empty()).then(|| self.best(generator, kept.only(|field| field != Field::DayPeriod)))
        };
        let date = self.date_style.and_then(|style| Some((fit(generator.date_style(style))?, style)));
        match (date, self.time_style.and_then(|style| fit(generator.time_style(style)))) {
            (Some((date, style)), Some(time)) => Some(generator.join(&date, &time, style)),
            (date, time) => date.map(|(date, _)| date).or(time),
        }
    }

    fn best(&self, generator: &Generator, mut fields: Skeleton) -> Pattern {
        let letter = if self.hour_cycle.is_twelve_hour() { b'h' } else { b'H' };
        fields[Field::Hour] = fields[Field::Hour].map(|hour| Symbol { letter, ..hour });
        generator.best(fields).with_hour_letter(self.hour_cycle.letter())
    }

    /// Adds the last properties of `resolvedOptions`, given the fields that the pattern shows.
    pub fn report(&self, report: &mut Report, shown: Skeleton) -> Completion {
        if shown.has(Field::Hour) {
            report.choice("hourCycle", self.hour_cycle)?.value("hour12", self.hour_cycle.is_twelve_hour().into())?;
        }
        for (name, field, ..) in COMPONENTS {
            match shown[field].filter(|it| it.letter != b'a' && self.date_style.or(self.time_style).is_none()) {
                Some(symbol) if field == Field::Fraction => report.number(name, symbol.length.into())?,
                Some(symbol) => report.choice(name, Form::of(symbol))?,
                None => continue,
            };
        }
        for (name, style) in [("dateStyle", self.date_style), ("timeStyle", self.time_style)] {
            style.map(|style| report.choice(name, style)).transpose()?;
        }
        report.finish()
    }
}
