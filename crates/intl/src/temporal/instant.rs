//! `Temporal.Instant`, and the method of `Date` that makes one.

use std::cmp::Ordering;

use smallblock_builtins::receiver;
use smallblock_vm::convert::Hint;
use smallblock_vm::library::{Declaration, Definition, getter, method};
use smallblock_vm::supplied::{link, prototype};
use smallblock_vm::{Call, Completion, Kind, Value, Vm};
use temporal_rs::options::{DifferenceSettings, Overflow, RoundingOptions};
use temporal_rs::{Duration, Instant, TemporalResult, ZonedDateTime};

use super::class::{Class, Linear, Rounded, constructor, this, unwrap};
use super::convert::{self, OrThrow, ToValue};
use super::fields::Parts;
use super::methods::{Shared, read, source_text};
use super::options::TextOptions;
use super::zone::Zones;
use crate::definition::ordinary_object;

type Rows = Shared<Instant>;

pub static CONSTRUCTOR: Definition = constructor::<Instant>(
    1,
    &[&[
        prototype(&PROTOTYPE),
        Rows::FROM,
        Rows::COMPARE,
        method("fromEpochMilliseconds", 1, |vm, call| from_milliseconds(vm, call.arg(0))),
        method("fromEpochNanoseconds", 1, |vm, call| Instant::from_arguments(vm, call)?.to_value(vm)),
    ]],
);

static PROTOTYPE: Definition = ordinary_object(&[
    &[
        link("constructor", &CONSTRUCTOR),
        getter("epochMilliseconds", |vm, call| read(vm, call, Instant::epoch_milliseconds)),
        getter("epochNanoseconds", |vm, call| this::<Instant>(vm, call).map(|it| convert::bigint(vm, it.as_i128()))),
        Rows::ROUND,
        Rows::EQUALS,
        method("toZonedDateTimeISO", 1, to_zoned_date_time_iso),
    ],
    Rows::ARITHMETIC,
    Rows::TEXT,
]);

pub const DATE_METHODS: &[Declaration] = &[method("toTemporalInstant", 0, from_date)];

impl Class for Instant {
    const TAG: &str = "Temporal.Instant";
    const PARTS: Parts = Parts::TIME.union(Parts::OPTIONAL_ZONE);

    fn prototype() -> &'static Definition {
        &PROTOTYPE
    }

    fn from_arguments(vm: &mut Vm, call: Call) -> Completion<Self> {
        Self::try_new(convert::nanoseconds(vm, call.arg(0))?).or_throw(vm)
    }

    /// <https://tc39.es/proposal-temporal/#sec-temporal-totemporalinstant>
    fn convert(vm: &mut Vm, item: Value, _: Value) -> Completion<Self> {
        if let Some(instant) = unwrap(item).or_else(|| unwrap::<ZonedDateTime>(item).map(|it| it.to_instant())) {
            return Ok(instant);
        }
        let primitive = item.to_primitive(vm, Hint::String)?;
        source_text(vm, primitive, Self::TAG)?.parse().or_throw(vm)
    }

    fn text(&self, options: TextOptions) -> TemporalResult<String> {
        self.to_ixdtf_string_with_provider(options.zone, options.rounding, &Zones)
    }
}

impl Linear for Instant {
    fn compare(&self, other: &Self) -> Ordering {
        self.cmp(other)
    }

    fn add(&self, duration: &Duration, _: Overflow) -> TemporalResult<Self> {
        self.add(duration)
    }

    fn until(&self, other: &Self, settings: DifferenceSettings) -> TemporalResult<Duration> {
        self.until(other, settings)
    }
}

impl Rounded for Instant {
    fn round(&self, options: RoundingOptions) -> TemporalResult<Self> {
        self.round(options)
    }
}

/// <https://tc39.es/proposal-temporal/#sec-temporal.instant.fromepochmilliseconds>
fn from_milliseconds(vm: &mut Vm, value: Value) -> Completion {
    Instant::from_epoch_milliseconds(convert::whole_number(vm, value)? as i64).to_value(vm)
}

/// <https://tc39.es/proposal-temporal/#sec-date.prototype.totemporalinstant>
fn from_date(vm: &mut Vm, call: Call) -> Completion {
    let time = receiver::of_kind(vm, call.this(), Kind::Date, "Date.prototype.toTemporalInstant")?.field(0);
    from_milliseconds(vm, time)
}

/// <https://tc39.es/proposal-temporal/#sec-temporal.instant.prototype.tozoneddatetimeiso>
fn to_zoned_date_time_iso(vm: &mut Vm, call: Call) -> Completion {
    let (instant, zone) = (this::<Instant>(vm, call)?, convert::time_zone(vm, call.arg(0))?);
    instant.to_zoned_date_time_iso_with_provider(zone, &Zones).to_value(vm)
}
