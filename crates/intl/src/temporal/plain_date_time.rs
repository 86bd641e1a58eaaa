//! `Temporal.PlainDateTime`.

use std::cmp::Ordering;

use smallblock_vm::library::{Definition, method};
use smallblock_vm::supplied::{link, prototype};
use smallblock_vm::{Call, Completion, Value, Vm};
use temporal_rs::fields::DateTimeFields;
use temporal_rs::options::{DifferenceSettings, Overflow, RoundingOptions};
use temporal_rs::parsed_intermediates::ParsedDateTime;
use temporal_rs::partial::PartialDateTime;
use temporal_rs::{Calendar, Duration, PlainDate, PlainDateTime, PlainTime, TemporalResult, ZonedDateTime};

use super::class::{Class, Dated, Fielded, Linear, Rounded, Timed, constructor, optional_argument, this, unwrap};
use super::convert::{self, OrThrow, ToValue, integer, ordinal};
use super::fields::{Fields, Parts, time_arguments};
use super::methods::{self, Shared};
use super::options::{Options, Resolution, TextOptions};
use super::zone::Zones;
use crate::definition::ordinary_object;

type Rows = Shared<PlainDateTime>;

pub static CONSTRUCTOR: Definition =
    constructor::<PlainDateTime>(3, &[&[prototype(&PROTOTYPE), Rows::FROM, Rows::COMPARE]]);

static PROTOTYPE: Definition = ordinary_object(&[
    &[
        link("constructor", &CONSTRUCTOR),
        Rows::WITH,
        Rows::EQUALS,
        Rows::ROUND,
        method("withPlainTime", 0, with_plain_time),
        method("toZonedDateTime", 1, to_zoned_date_time),
    ],
    Rows::DATE,
    Rows::TIME,
    Rows::ARITHMETIC,
    Rows::HALVES,
    Rows::TEXT,
]);

impl Class for PlainDateTime {
    const TAG: &str = "Temporal.PlainDateTime";
    const PARTS: Parts = Parts::DATE.union(Parts::TIME);

    fn prototype() -> &'static Definition {
        &PROTOTYPE
    }

    fn from_arguments(vm: &mut Vm, call: Call) -> Completion<Self> {
        let (year, month, day) = (integer(vm, call.arg(0))?, ordinal(vm, call.arg(1))?, ordinal(vm, call.arg(2))?);
        let (time, calendar) = (time_arguments(vm, call, 3)?, convert::calendar_by_name(vm, call.arg(9))?);
        PlainDate::try_new(year, month, day, calendar)
            .and_then(|date| date.to_plain_date_time(Some(time?)))
            .or_throw(vm)
    }

    fn convert(vm: &mut Vm, item: Value, options: Value) -> Completion<Self> {
        methods::convert(vm, item, options)
    }

    fn text(&self, options: TextOptions) -> TemporalResult<String> {
        self.to_ixdtf_string(options.rounding, options.calendar)
    }

    fn calendar(&self) -> Calendar {
        self.calendar().clone()
    }
}

impl Fielded for PlainDateTime {
    type Parsed = ParsedDateTime;

    fn extract(item: Value) -> Option<Self> {
        unwrap(item)
            .or_else(|| unwrap::<ZonedDateTime>(item).map(|it| it.to_plain_date_time()))
            .or_else(|| unwrap::<PlainDate>(item)?.to_plain_date_time(None).ok())
    }

    fn parse(text: &[u8]) -> TemporalResult<ParsedDateTime> {
        ParsedDateTime::from_utf8(text)
    }

    fn from_parsed(parsed: ParsedDateTime, _: Resolution) -> TemporalResult<Self> {
        Self::from_parsed(parsed)
    }

    fn from_fields(fields: Fields, calendar: Calendar, resolution: Resolution) -> TemporalResult<Self> {
        let fields = DateTimeFields { time: fields.time(resolution.overflow), calendar_fields: fields.date };
        Self::from_partial(PartialDateTime { fields, calendar }, Some(resolution.overflow))
    }

    fn with(&self, fields: Fields, resolution: Resolution) -> TemporalResult<Self> {
        let fields = DateTimeFields { time: fields.time(resolution.overflow), calendar_fields: fields.date };
        self.with(fields, Some(resolution.overflow))
    }
}

impl Linear for PlainDateTime {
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

impl Rounded for PlainDateTime {
    fn round(&self, options: RoundingOptions) -> TemporalResult<Self> {
        self.round(options)
    }
}

impl Dated for PlainDateTime {
    fn date(&self) -> PlainDate {
        self.to_plain_date()
    }

    fn with_calendar(&self, calendar: Calendar) -> Self {
        self.with_calendar(calendar)
    }
}

impl Timed for PlainDateTime {
    fn time(&self) -> PlainTime {
        self.to_plain_time()
    }
}

/// <https://tc39.es/proposal-temporal/#sec-temporal.plaindatetime.prototype.withplaintime>
fn with_plain_time(vm: &mut Vm, call: Call) -> Completion {
    this::<PlainDateTime>(vm, call)?.with_time(optional_argument(vm, call.arg(0))?).to_value(vm)
}

/// <https://tc39.es/proposal-temporal/#sec-temporal.plaindatetime.prototype.tozoneddatetime>
fn to_zoned_date_time(vm: &mut Vm, call: Call) -> Completion {
    let (value, zone) = (this::<PlainDateTime>(vm, call)?, convert::time_zone(vm, call.arg(0))?);
    let disambiguation = Options::new(vm, call.arg(1))?.disambiguation(vm)?;
    value.to_zoned_date_time_with_provider(zone, disambiguation, &Zones).to_value(vm)
}
