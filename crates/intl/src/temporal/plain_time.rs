//! `Temporal.PlainTime`.

use std::cmp::Ordering;

use smallblock_vm::library::Definition;
use smallblock_vm::supplied::{link, prototype};
use smallblock_vm::{Call, Completion, Value, Vm};
use temporal_rs::options::{DifferenceSettings, Overflow, RoundingOptions};
use temporal_rs::{Calendar, Duration, PlainDateTime, PlainTime, TemporalResult, ZonedDateTime};

use super::class::{Class, Fielded, Linear, Rounded, Timed, constructor, unwrap};
use super::convert::OrThrow;
use super::fields::{Fields, Parts, time_arguments};
use super::methods::{self, Shared};
use super::options::{Resolution, TextOptions};
use crate::definition::ordinary_object;

type Rows = Shared<PlainTime>;

pub static CONSTRUCTOR: Definition =
    constructor::<PlainTime>(0, &[&[prototype(&PROTOTYPE), Rows::FROM, Rows::COMPARE]]);

static PROTOTYPE: Definition = ordinary_object(&[
    &[link("constructor", &CONSTRUCTOR), Rows::WITH, Rows::EQUALS, Rows::ROUND],
    Rows::TIME,
    Rows::ARITHMETIC,
    Rows::TEXT,
]);

impl Class for PlainTime {
    const TAG: &str = "Temporal.PlainTime";
    const PARTS: Parts = Parts::TIME;

    fn prototype() -> &'static Definition {
        &PROTOTYPE
    }

    fn from_arguments(vm: &mut Vm, call: Call) -> Completion<Self> {
        time_arguments(vm, call, 0)?.or_throw(vm)
    }

    fn convert(vm: &mut Vm, item: Value, options: Value) -> Completion<Self> {
        methods::convert(vm, item, options)
    }

    fn text(&self, options: TextOptions) -> TemporalResult<String> {
        self.to_ixdtf_string(options.rounding)
    }
}

impl Fielded for PlainTime {
    type Parsed = Self;

    fn extract(item: Value) -> Option<Self> {
        unwrap(item)
            .or_else(|| unwrap::<PlainDateTime>(item).map(|it| it.to_plain_time()))
            .or_else(|| unwrap::<ZonedDateTime>(item).map(|it| it.to_plain_time()))
    }

    fn parse(text: &[u8]) -> TemporalResult<Self> {
        Self::from_utf8(text)
    }

    fn from_parsed(parsed: Self, _: Resolution) -> TemporalResult<Self> {
        Ok(parsed)
    }

    fn from_fields(fields: Fields, _: Calendar, resolution: Resolution) -> TemporalResult<Self> {
        Self::from_partial(fields.time(resolution.overflow), Some(resolution.overflow))
    }

    fn with(&self, fields: Fields, resolution: Resolution) -> TemporalResult<Self> {
        self.with(fields.time(resolution.overflow), Some(resolution.overflow))
    }
}

impl Linear for PlainTime {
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

impl Rounded for PlainTime {
    fn round(&self, options: RoundingOptions) -> TemporalResult<Self> {
        self.round(options)
    }
}

impl Timed for PlainTime {
    fn time(&self) -> PlainTime {
        *self
    }
}
