//! Dates as text. <https://tc39.es/ecma402/#sec-formatdatetimepattern>

use std::cell::RefCell;

use icu_calendar::Date;
use icu_calendar::types::{MonthInfo, RataDie, Weekday, YearInfo};

use super::calendar::{self, Calendar};
use super::generator::Generator;
use super::pattern::{Item, NARROW_SPACE, Pattern, Symbol};
use super::zone::{Zone, ZoneNamer};
use crate::intl::locale::negotiation::Resolved;
use crate::intl::number::symbols::NumberingSystem;
use crate::intl::parts::{LITERAL, Parts};

const MS_PER_DAY: i64 = 86_400_000;
const UNIX_EPOCH: RataDie = RataDie::new(719_163);

/// A time as a calendar and a clock show it.
pub struct Moment {
    /// Milliseconds since 1970 in UTC.
    time: i64,
    pub year: YearInfo,
    pub month: MonthInfo,
    pub day: u8,
    weekday: Weekday,
    pub hour: u8,
    pub minute: u8,
    pub second: u8,
    pub millisecond: u16,
}

/// All that it takes to fill in a pattern.
pub struct Writer {
    pub locale: Resolved,
    pub calendar: Calendar,
    pub system: NumberingSystem,
    pub zone: Zone,
    pub generator: Generator,
    zone_namer: RefCell<Option<(Symbol, ZoneNamer)>>,
}

impl Writer {
    pub fn new(locale: Resolved, calendar: Calendar, system: NumberingSystem, zone: Zone) -> Self {
        let generator =
            Generator::new(&locale, &calendar, system.find(locale.table(), "symbol/decimal").unwrap_or("."));
        Self { locale, calendar, system, zone, generator, zone_namer: RefCell::default() }
    }

    /// `offset` is in seconds.
    pub fn moment(&self, time: i64, offset: i32) -> Moment {
        let local = time + i64::from(offset) * 1000;
        let date =
            Date::from_rata_die(UNIX_EPOCH + local.div_euclid(MS_PER_DAY), icu_calendar::Ref(&self.calendar.rules));
        let clock = local.rem_euclid(MS_PER_DAY);
        Moment {
            time,
            year: date.year(),
            month: date.month(),
            day: date.day_of_month().0,
            weekday: date.weekday(),
            hour: (clock / 3_600_000) as u8,
            minute: (clock / 60_000 % 60) as u8,
            second: (clock / 1000 % 60) as u8,
            millisecond: (clock % 1000) as u16,
        }
    }

    pub fn format(&self, pattern: &Pattern, moment: &Moment) -> Parts {
        let mut parts = Parts::default();
        pattern.0.iter().for_each(|item| self.write(&mut parts, pattern, item, moment, ""));
        parts
    }

    pub fn write(&self, parts: &mut Parts, pattern: &Pattern, item: &Item, moment: &Moment, note: &'static str) {
        match item {
            Item::Literal(text) => parts.push_noted(LITERAL, text, note),
            Item::Symbol(symbol) => {
                let (kind, text) = self.field(pattern, *symbol, moment);
                parts.push_noted(kind, &text, note);
            }
        }
    }

    fn field(&self, pattern: &Pattern, symbol: Symbol, moment: &Moment) -> (&'static str, String) {
        let (locale, width) = (&self.locale.data_locale, usize::from(symbol.length));
        let number = |value: i32| self.system.localize(&format!("{value:0width$}"));
        let name = |name: Option<&str>| name.unwrap_or_default().replace(NARROW_SPACE, " ");
        let (year, hour) = (moment.year.era_year_or_related_iso(), i32::from(moment.hour));
        match symbol.letter {
            b'G' => ("era", name(self.calendar.year_name(locale, symbol, moment.year))),
            b'U' => ("yearName", name(self.calendar.year_name(locale, symbol, moment.year))),
            b'r' => ("relatedYear", number(year)),
            b'y' | b'Y' | b'u' => ("year", number(if width == 2 { year.rem_euclid(100) } else { year })),
            b'M' | b'L' => {
                let name = self.calendar.month_name(locale, &self.system, symbol, moment.month);
                ("month", name.unwrap_or_else(|| number(moment.month.number().into())))
            }
            b'E' | b'c' | b'e' => ("weekday", name(calendar::weekday_name(locale, symbol, moment.weekday))),
            b'd' => ("day", number(moment.day.into())),
            b'a' | b'b' | b'B' => {
                let is_zero = |letter, value| {
                    value == 0 || !pattern.0.iter().any(|item| matches!(item, Item::Symbol(it) if it.letter == letter))
                };
                let is_noon = hour == 12 && is_zero(b'm', moment.minute) && is_zero(b's', moment.second);
                ("dayPeriod", name(calendar::period_name(&self.locale, symbol, moment.hour, is_noon)))
            }
            b'K' => ("hour", number(hour % 12)),
            b'h' => ("hour", number((hour + 11) % 12 + 1)),
            b'H' => ("hour", number(hour)),
            b'k' => ("hour", number((hour + 23) % 24 + 1)),
            b'm' => ("minute", number(moment.minute.into())),
            b's' => ("second", number(moment.second.into())),
            b'S' => (
                "fractionalSecond",
                number(i32::from(moment.millisecond) / 10_i32.pow(3 - u32::from(symbol.length.min(3)))),
            ),
            _ => {
                let mut namer = self.zone_namer.borrow_mut();
                if namer.as_ref().is_none_or(|(it, _)| *it != symbol) {
                    *namer = ZoneNamer::new(&self.locale, symbol).map(|namer| (symbol, namer));
                }
                let text = namer.as_ref().map(|(_, namer)| namer.name(&self.zone, moment.time, &self.system));
                ("timeZoneName", text.unwrap_or_default())
            }
        }
    }
}
