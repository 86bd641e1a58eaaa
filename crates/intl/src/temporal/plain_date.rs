//! `Temporal.PlainDate`.

use std::cmp::Ordering;

use smallblock_vm::library::{Definition, method};
use smallblock_vm::supplied::{link, prototype};
use smallblock_vm::{Call, Completion, Value, Vm};
use temporal_rs::options::{DifferenceSettings, Overflow};
use temporal_rs::parsed_intermediates::ParsedDate;
use temporal_rs::{Calendar, Duration, PlainDate, PlainDateTime, TemporalResult, ZonedDateTime};

use super::class::{Class, Dated, Fielded, Linear, constructor, optional_argument, this, unwrap};
use super::convert::{self, OrThrow, ToValue, integer, ordinal};
use super::fields::{Fields, Parts};
use super::methods::{self, Shared, read};
use super::options::{Resolution, TextOptions};
use super::zone::Zones;
use crate::definition::ordinary_object;

type Rows = Shared<PlainDate>;

pub static CONSTRUCTOR: Definition =
    constructor::<PlainDate>(3, &[&[prototype(&PROTOTYPE), Rows::FROM, Rows::COMPARE]]);

static PROTOTYPE: Definition = ordinary_object(&[
    &[
        link("constructor", &CONSTRUCTOR),
        Rows::WITH,
        Rows::EQUALS,
        method("toPlainYearMonth", 0, |vm, call| read(vm, call, PlainDate::to_plain_year_month)),
        method("toPlainMonthDay", 0, |vm, call| read(vm, call, PlainDate::to_plain_month_day)),
        method("toPlainDateTime", 0, to_plain_date_time),
        method("toZonedDateTime", 1, to_zoned_date_time),
    ],
    Rows::DATE,
    Rows::ARITHMETIC,
    Rows::TEXT,
]);

impl Class for PlainDate {
    const TAG: &str = "Temporal.PlainDate";
    const PARTS: Parts = Parts::DATE;

    fn prototype() -> &'static Definition {
        &PROTOTYPE
    }

    fn from_arguments(vm: &mut Vm, call: Call) -> Completion<Self> {
        let (year, month, day) = (integer(vm, call.arg(0))?, ordinal(vm, call.arg(1))?, ordinal(vm, call.arg(2))?);
        Self::try_new(year, month, day, convert::calendar_by_name(vm, call.arg(3))?).or_throw(vm)
    }

    fn convert(vm: &mut Vm, item: Value, options: Value) -> Completion<Self> {
        methods::convert(vm, item, options)
    }

    fn text(&self, options: TextOptions) -> TemporalResult<String> {
        Ok(self.to_ixdtf_string(options.calendar))
    }

    fn calendar(&self) -> Calendar {
        self.calendar().clone()
    }
}

impl Fielded for PlainDate {
    type Parsed = ParsedDate;

    fn extract(item: Value) -> Option<Self> {
        unwrap(item)
            .or_else(|| unwrap::<PlainDateTime>(item).map(|it| it.to_plain_date()))
            .or_else(|| unwrap::<ZonedDateTime>(item).map(|it| it.to_plain_date()))
    }

    fn parse(text: &[u8]) -> TemporalResult<ParsedDate> {
        ParsedDate::from_utf8(text)
    }

    fn from_parsed(parsed: ParsedDate, _: Resolution) -> TemporalResult<Self> {
        Self::from_parsed(parsed)
    }

    fn from_fields(fields: Fields, calendar: Calendar, resolution: Resolution) -> TemporalResult<Self> {
        calendar.date_from_fields(fields.date, resolution.overflow)
    }

    fn with(&self, fields: Fields, resolution: Resolution) -> TemporalResult<Self> {
        self.with(fields.date, Some(resolution.overflow))
    }
}

impl Linear for PlainDate {
    fn compare(&self, other: &Self) -> Ordering {
        self.compare_iso(other)
    }

    fn add(&self, duration: &Duration, overflow: Overflow) -> TemporalResult<Self> {
        self.add(duration, Some(overflow))
    }

    fn until(&self, other: &Self, settings: DifferenceSettings) -> TemporalResult<Duration> {
        self.until(other, settings)
    }
}

impl Dated for PlainDate {
    fn date(&self) -> PlainDate {
        self.clone()
    }

    fn with_calendar(&self, calendar: Calendar) -> Self {
        self.with_calendar(calendar)
    }
}

/// <https://tc39.es/proposal-temporal/#sec-temporal.plaindate.prototype.toplaindatetime>
fn to_plain_date_time(vm: &mut Vm, call: Call) -> Completion {
    this::<PlainDate>(vm, call)?.to_plain_date_time(optional_argument(vm, call.arg(0))?).to_value(vm)
}

/// <https://tc39.es/proposal-temporal/#sec-temporal.plaindate.prototype.tozoneddatetime>
fn to_zoned_date_time(vm: &mut Vm, call: Call) -> Completion {
    let (date, item) = (this::<PlainDate>(vm, call)?, call.arg(0));
    let mut zone_and_time = None;
    if let Some(bag) = item.as_object()
        && let Some(zone) = convert::property(vm, bag, "timeZone", convert::time_zone)?
    {
        zone_and_time = Some((zone, convert::get(vm, bag, "plainTime")?));
    }
    let (zone, time) = match zone_and_time {
        Some(both) => both,
        None => (convert::time_zone(vm, item)?, Value::UNDEFINED),
    };
    date.to_zoned_date_time_with_provider(zone, optional_argument(vm, time)?, &Zones).to_value(vm)
}
