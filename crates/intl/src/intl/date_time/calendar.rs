//! Calendars, and a locale's names for their months, eras and days.

use icu_calendar::types::{LeapStatus, MonthInfo, Weekday, YearInfo};
use icu_calendar::{AnyCalendar, AnyCalendarKind as Kind};
use icu_datetime::provider::names::{self, MonthNames, YearNames};
use icu_datetime::provider::packed_pattern::PackedPatternsBuilder;
use icu_datetime::provider::{Baked, semantic_skeletons as patterns};
use icu_pattern::SinglePlaceholderPattern;
use icu_provider::DataLocale;

use super::pattern::{Field, Skeleton, Symbol};
use crate::intl::data::{Table, compiled};
use crate::intl::locale::negotiation::Resolved;
use crate::intl::number::symbols::NumberingSystem;

const CALENDARS: [(&str, Kind); 16] = [
    ("buddhist", Kind::Buddhist),
    ("chinese", Kind::Chinese),
    ("coptic", Kind::Coptic),
    ("dangi", Kind::Dangi),
    ("ethioaa", Kind::EthiopianAmeteAlem),
    ("ethiopic", Kind::Ethiopian),
    ("gregory", Kind::Gregorian),
    ("hebrew", Kind::Hebrew),
    ("indian", Kind::Indian),
    ("islamic-civil", Kind::HijriTabularTypeIIFriday),
    ("islamic-tbla", Kind::HijriTabularTypeIIThursday),
    ("islamic-umalqura", Kind::HijriUmmAlQura),
    ("iso8601", Kind::Gregorian),
    ("japanese", Kind::Japanese),
    ("persian", Kind::Persian),
    ("roc", Kind::Roc),
];

pub fn ids() -> impl Iterator<Item = &'static str> {
    CALENDARS.into_iter().map(|(id, _)| id)
}

/// The attribute under which ICU4X keeps the names for a symbol.
fn width(symbol: Symbol) -> &'static str {
    match (symbol.length, matches!(symbol.letter, b'L' | b'c')) {
        _ if symbol.is_numeric() => "1",
        (4, false) => "5",
        (4, true) => "5s",
        (5.., false) => "4",
        (5.., true) => "4s",
        (_, false) => "3",
        (_, true) => "3s",
    }
}

pub struct Calendar {
    pub id: &'static str,
    kind: Kind,
    pub rules: AnyCalendar,
}

impl Calendar {
    pub fn named(id: &str) -> Option<Self> {
        let id = if matches!(id, "islamic" | "islamic-rgsa") { "islamic-tbla" } else { id };
        let (id, kind) = CALENDARS.into_iter().find(|&(it, _)| it == id)?;
        Some(Self { id, kind, rules: AnyCalendar::new(kind) })
    }

    pub fn section(&self) -> &'static str {
        if self.kind == Kind::Gregorian { "gregorian" } else { "generic" }
    }

    /// ICU4X's patterns for a set of fields, in a calendar other than the Gregorian.
    pub fn patterns(&self, locale: &DataLocale, fields: &str) -> Option<PackedPatternsBuilder<'static>> {
        let packed = match self.kind {
            Kind::Gregorian => None,
            Kind::Buddhist => compiled::<patterns::DatetimePatternsDateBuddhistV1>(&Baked, locale, fields),
            Kind::Chinese => compiled::<patterns::DatetimePatternsDateChineseV1>(&Baked, locale, fields),
            Kind::Coptic => compiled::<patterns::DatetimePatternsDateCopticV1>(&Baked, locale, fields),
            Kind::Dangi => compiled::<patterns::DatetimePatternsDateDangiV1>(&Baked, locale, fields),
            Kind::Ethiopian | Kind::EthiopianAmeteAlem => {
                compiled::<patterns::DatetimePatternsDateEthiopianV1>(&Baked, locale, fields)
            }
            Kind::Hebrew => compiled::<patterns::DatetimePatternsDateHebrewV1>(&Baked, locale, fields),
            Kind::Indian => compiled::<patterns::DatetimePatternsDateIndianV1>(&Baked, locale, fields),
            Kind::Japanese => compiled::<patterns::DatetimePatternsDateJapaneseV1>(&Baked, locale, fields),
            Kind::Persian => compiled::<patterns::DatetimePatternsDatePersianV1>(&Baked, locale, fields),
            Kind::Roc => compiled::<patterns::DatetimePatternsDateRocV1>(&Baked, locale, fields),
            _ => compiled::<patterns::DatetimePatternsDateHijriV1>(&Baked, locale, fields),
        };
        packed.map(|packed| packed.to_builder())
    }

    /// What a pattern with these fields answers. Outside the Gregorian calendar, a year comes with its era unasked.
    pub fn request_for(&self, mut skeleton: Skeleton) -> Skeleton {
        if self.kind != Kind::Gregorian && skeleton.has(Field::Year) {
            (skeleton[Field::Era], skeleton[Field::Year]) = (None, Some(Symbol::new(b'y', 1)));
        }
        skeleton
    }

    pub fn has_eras(&self) -> bool {
        !matches!(self.kind, Kind::Chinese | Kind::Dangi)
    }

    /// The name of the era, or of the year itself in a calendar of cycles.
    pub fn year_name(&self, locale: &DataLocale, symbol: Symbol, year: YearInfo) -> Option<&'static str> {
        let width = width(symbol);
        let names = match self.kind {
            Kind::Buddhist => compiled::<names::DatetimeNamesYearBuddhistV1>(&Baked, locale, width),
            Kind::Chinese => compiled::<names::DatetimeNamesYearChineseV1>(&Baked, locale, width),
            Kind::Coptic => compiled::<names::DatetimeNamesYearCopticV1>(&Baked, locale, width),
            Kind::Dangi => compiled::<names::DatetimeNamesYearDangiV1>(&Baked, locale, width),
            Kind::Ethiopian | Kind::EthiopianAmeteAlem => {
                compiled::<names::DatetimeNamesYearEthiopianV1>(&Baked, locale, width)
            }
            Kind::Gregorian => compiled::<names::DatetimeNamesYearGregorianV1>(&Baked, locale, width),
            Kind::Hebrew => compiled::<names::DatetimeNamesYearHebrewV1>(&Baked, locale, width),
            Kind::Indian => compiled::<names::DatetimeNamesYearIndianV1>(&Baked, locale, width),
            Kind::Japanese => compiled::<names::DatetimeNamesYearJapaneseV1>(&Baked, locale, width),
            Kind::Persian => compiled::<names::DatetimeNamesYearPersianV1>(&Baked, locale, width),
            Kind::Roc => compiled::<names::DatetimeNamesYearRocV1>(&Baked, locale, width),
            _ => compiled::<names::DatetimeNamesYearHijriV1>(&Baked, locale, width),
        };
        match (names?, year) {
            (YearNames::FixedEras(names), YearInfo::Era(year)) => names.get(year.era_index?.into()),
            (YearNames::Cyclic(names), YearInfo::Cyclic(year)) => names.get(usize::from(year.year) - 1),
            _ => None,
        }
    }

    /// `None` where a plain number serves.
    pub fn month_name(
        &self,
        locale: &DataLocale,
        system: &NumberingSystem,
        symbol: Symbol,
        month: MonthInfo,
    ) -> Option<String> {
        let width = width(symbol);
        let names = match self.kind {
            Kind::Chinese => compiled::<names::DatetimeNamesMonthChineseV1>(&Baked, locale, width),
            Kind::Dangi => compiled::<names::DatetimeNamesMonthDangiV1>(&Baked, locale, width),
            Kind::Hebrew => compiled::<names::DatetimeNamesMonthHebrewV1>(&Baked, locale, width),
            _ if symbol.is_numeric() => None,
            Kind::Coptic => compiled::<names::DatetimeNamesMonthCopticV1>(&Baked, locale, width),
            Kind::Ethiopian | Kind::EthiopianAmeteAlem => {
                compiled::<names::DatetimeNamesMonthEthiopianV1>(&Baked, locale, width)
            }
            Kind::Indian => compiled::<names::DatetimeNamesMonthIndianV1>(&Baked, locale, width),
            Kind::Persian => compiled::<names::DatetimeNamesMonthPersianV1>(&Baked, locale, width),
            Kind::Buddhist | Kind::Gregorian | Kind::Japanese | Kind::Roc => {
                compiled::<names::DatetimeNamesMonthGregorianV1>(&Baked, locale, width)
            }
            _ => compiled::<names::DatetimeNamesMonthHijriV1>(&Baked, locale, width),
        };
        let index = usize::from(month.number()) - 1;
        let leap_index = [LeapStatus::Leap, LeapStatus::Base].iter().position(|&it| it == month.leap_status());
        let numbered = |pattern: &SinglePlaceholderPattern, shift: i8| {
            system.localize(&pattern.interpolate_to_string([month.number().saturating_add_signed(shift)]))
        };
        match (names?, leap_index) {
            (MonthNames::Linear(names), _) | (MonthNames::LeapPattern(names), None) => {
                names.get(index).map(String::from)
            }
            (MonthNames::LeapPattern(names), Some(leap)) => {
                let pattern = SinglePlaceholderPattern::from_ref_store(names.get(names.len() - 2 + leap)?).ok()?;
                Some(pattern.interpolate_to_string([names.get(index)?]))
            }
            (MonthNames::LeapNumeric(pattern), Some(0)) => Some(numbered(pattern, 0)),
            (MonthNames::LeapNumericWithBase(patterns), Some(leap)) => {
                patterns.get(leap).map(|it| numbered(&it.variable, it.sized))
            }
            _ => None,
        }
    }
}

pub fn weekday_name(locale: &DataLocale, symbol: Symbol, day: Weekday) -> Option<&'static str> {
    compiled::<names::DatetimeNamesWeekdayV1>(&Baked, locale, width(symbol))?.get(day)
}

/// Such as "PM", or for the letter `B`, "in the evening". ICU4X has the latter for few locales.
pub fn period_name(locale: &Resolved, symbol: Symbol, hour: u8, is_noon: bool) -> Option<&'static str> {
    let width = ["abbreviated", "wide", "narrow"][usize::from(symbol.length.clamp(3, 5) - 3)];
    let name = |period| locale.table().get(&["gregorian/period", width, period]);
    let flexible = || {
        let starts = Table::supplemental().under(&["periods", &locale.tag.base.language]);
        let starts = starts.filter_map(|(period, start)| Some((period, start.get(..2)?.parse::<u8>().ok()?)));
        let (period, _) = starts.min_by_key(|&(_, start)| (hour + 24 - start) % 24)?;
        name("noon").filter(|_| is_noon).or_else(|| name(period))
    };
    (symbol.letter == b'B').then(flexible).flatten().or_else(|| name(if hour < 12 { "am" } else { "pm" }))
}
