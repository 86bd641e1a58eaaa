//! `Temporal.ZonedDateTime`.

use std::cmp::Ordering;

use smallblock_vm::library::{Definition, getter, method};
use smallblock_vm::supplied::{link, prototype};
use smallblock_vm::{Call, Completion, Value, Vm};
use temporal_rs::fields::ZonedDateTimeFields;
use temporal_rs::options::{DifferenceSettings, OffsetDisambiguation, Overflow, RoundingOptions};
use temporal_rs::parsed_intermediates::ParsedZonedDateTime;
use temporal_rs::partial::PartialZonedDateTime;
use temporal_rs::{Calendar, Duration, Instant, PlainDate, PlainTime, TemporalResult, TimeZone, ZonedDateTime};

use super::class::{Class, Dated, Fielded, Linear, Rounded, Timed, argument, constructor, optional_argument, this};
use super::convert::{self, OrThrow, ToValue};
use super::fields::{Fields, Parts};
use super::methods::{self, Shared, read};
use super::options::{Options, Resolution, TextOptions, out_of_range};
use super::zone::Zones;
use crate::definition::ordinary_object;

type Rows = Shared<ZonedDateTime>;

pub static CONSTRUCTOR: Definition =
    constructor::<ZonedDateTime>(2, &[&[prototype(&PROTOTYPE), Rows::FROM, Rows::COMPARE]]);

static PROTOTYPE: Definition = ordinary_object(&[
    &[
        link("constructor", &CONSTRUCTOR),
        getter("timeZoneId", |vm, call| {
            read(vm, call, |it: &ZonedDateTime| it.time_zone().identifier_with_provider(&Zones))
        }),
        getter("epochNanoseconds", epoch_nanoseconds),
        getter("epochMilliseconds", |vm, call| read(vm, call, ZonedDateTime::epoch_milliseconds)),
        getter("offsetNanoseconds", |vm, call| read(vm, call, ZonedDateTime::offset_nanoseconds)),
        getter("offset", |vm, call| read(vm, call, ZonedDateTime::offset)),
        getter("hoursInDay", |vm, call| read(vm, call, |it: &ZonedDateTime| it.hours_in_day_with_provider(&Zones))),
        Rows::WITH,
        Rows::ROUND,
        method("equals", 1, equals),
        method("withPlainTime", 0, with_plain_time),
        method("withTimeZone", 1, with_time_zone),
        method("startOfDay", 0, |vm, call| read(vm, call, |it: &ZonedDateTime| it.start_of_day_with_provider(&Zones))),
        method("getTimeZoneTransition", 1, get_time_zone_transition),
        method("toInstant", 0, |vm, call| read(vm, call, ZonedDateTime::to_instant)),
        method("toPlainDateTime", 0, |vm, call| read(vm, call, ZonedDateTime::to_plain_date_time)),
    ],
    Rows::DATE,
    Rows::TIME,
    Rows::ARITHMETIC,
    Rows::HALVES,
    Rows::TEXT,
]);

impl Class for ZonedDateTime {
    const TAG: &str = "Temporal.ZonedDateTime";
    const PARTS: Parts = Parts::all().difference(Parts::OPTIONAL_ZONE);

    fn prototype() -> &'static Definition {
        &PROTOTYPE
    }

    fn from_arguments(vm: &mut Vm, call: Call) -> Completion<Self> {
        let (instant, zone) = (Instant::from_arguments(vm, call)?, convert::string(vm, call.arg(1), "Time zone")?);
        let zone = TimeZone::try_from_identifier_str_with_provider(&zone, &Zones).or_throw(vm)?;
        let calendar = convert::calendar_by_name(vm, call.arg(2))?;
        Self::try_new_from_instant_with_provider(instant, zone, calendar, &Zones).or_throw(vm)
    }

    fn convert(vm: &mut Vm, item: Value, options: Value) -> Completion<Self> {
        methods::convert(vm, item, options)
    }

    fn text(&self, options: TextOptions) -> TemporalResult<String> {
        self.to_ixdtf_string_with_provider(
            options.offset,
            options.zone_name,
            options.calendar,
            options.rounding,
            &Zones,
        )
    }

    fn calendar(&self) -> Calendar {
        self.calendar().clone()
    }
}

impl Fielded for ZonedDateTime {
    type Parsed = ParsedZonedDateTime;

    fn parse(text: &[u8]) -> TemporalResult<ParsedZonedDateTime> {
        ParsedZonedDateTime::from_utf8_with_provider(text, &Zones)
    }

    fn from_parsed(parsed: ParsedZonedDateTime, resolution: Resolution) -> TemporalResult<Self> {
        let offset = resolution.offset.unwrap_or(OffsetDisambiguation::Reject);
        Self::from_parsed_with_provider(parsed, resolution.disambiguation, offset, &Zones)
    }

    fn from_fields(fields: Fields, calendar: Calendar, resolution: Resolution) -> TemporalResult<Self> {
        let Resolution { disambiguation, offset, overflow } = resolution;
        let partial = PartialZonedDateTime { timezone: fields.zone, fields: zoned_fields(fields, overflow), calendar };
        Self::from_partial_with_provider(partial, Some(overflow), Some(disambiguation), offset, &Zones)
    }

    fn with(&self, fields: Fields, resolution: Resolution) -> TemporalResult<Self> {
        let Resolution { disambiguation, offset, overflow } = resolution;
        let offset = offset.or(Some(OffsetDisambiguation::Prefer));
        self.with_with_provider(zoned_fields(fields, overflow), Some(disambiguation), offset, Some(overflow), &Zones)
    }
}

impl Linear for ZonedDateTime {
    fn compare(&self, other: &Self) -> Ordering {
        self.compare_instant(other)
    }

    fn add(&self, duration: &Duration, overflow: Overflow) -> TemporalResult<Self> {
        self.add_with_provider(duration, Some(overflow), &Zones)
    }

    fn until(&self, other: &Self, settings: DifferenceSettings) -> TemporalResult<Duration> {
        self.until_with_provider(other, settings, &Zones)
    }
}

impl Rounded for ZonedDateTime {
    fn round(&self, options: RoundingOptions) -> TemporalResult<Self> {
        self.round_with_provider(options, &Zones)
    }
}

impl Dated for ZonedDateTime {
    fn date(&self) -> PlainDate {
        self.to_plain_date()
    }

    fn with_calendar(&self, calendar: Calendar) -> Self {
        self.with_calendar(calendar)
    }
}

impl Timed for ZonedDateTime {
    fn time(&self) -> PlainTime {
        self.to_plain_time()
    }
}

fn zoned_fields(fields: Fields, overflow: Overflow) -> ZonedDateTimeFields {
    ZonedDateTimeFields { time: fields.time(overflow), calendar_fields: fields.date, offset: fields.offset }
}

/// <https://tc39.es/proposal-temporal/#sec-get-temporal.zoneddatetime.prototype.epochnanoseconds>
fn epoch_nanoseconds(vm: &mut Vm, call: Call) -> Completion {
    this::<ZonedDateTime>(vm, call).map(|value| convert::bigint(vm, value.epoch_nanoseconds().0))
}

/// <https://tc39.es/proposal-temporal/#sec-temporal.zoneddatetime.prototype.withplaintime>
fn with_plain_time(vm: &mut Vm, call: Call) -> Completion {
    this::<ZonedDateTime>(vm, call)?
        .with_plain_time_and_provider(optional_argument(vm, call.arg(0))?, &Zones)
        .to_value(vm)
}

/// <https://tc39.es/proposal-temporal/#sec-temporal.zoneddatetime.prototype.withtimezone>
fn with_time_zone(vm: &mut Vm, call: Call) -> Completion {
    this::<ZonedDateTime>(vm, call)?
        .with_time_zone_with_provider(convert::time_zone(vm, call.arg(0))?, &Zones)
        .to_value(vm)
}

/// <https://tc39.es/proposal-temporal/#sec-temporal.zoneddatetime.prototype.gettimezonetransition>
fn get_time_zone_transition(vm: &mut Vm, call: Call) -> Completion {
    let value = this::<ZonedDateTime>(vm, call)?;
    let direction = Options::required(vm, call.arg(0), "direction")?.choice(vm, "direction")?;
    let direction = direction.ok_or_else(|| out_of_range(vm, "direction", "undefined"))?;
    let transition = value.get_time_zone_transition_with_provider(direction, &Zones).or_throw(vm)?;
    transition.map_or(Ok(Value::NULL), |transition| transition.to_value(vm))
}

/// <https://tc39.es/proposal-temporal/#sec-temporal.zoneddatetime.prototype.equals>
fn equals(vm: &mut Vm, call: Call) -> Completion {
    this::<ZonedDateTime>(vm, call)?.equals_with_provider(&argument(vm, call.arg(0))?, &Zones).to_value(vm)
}
