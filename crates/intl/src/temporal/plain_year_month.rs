//! `Temporal.PlainYearMonth`.

use std::cmp::Ordering;

use smallblock_vm::library::{Definition, getter, method};
use smallblock_vm::supplied::{link, prototype};
use smallblock_vm::{Call, Completion, Value, Vm};
use temporal_rs::options::{DifferenceSettings, Overflow};
use temporal_rs::parsed_intermediates::ParsedDate;
use temporal_rs::{Calendar, Duration, PlainYearMonth, TemporalResult};

use super::class::{Class, Fielded, Linear, constructor, this};
use super::convert::{self, OrThrow, ToValue, integer, ordinal};
use super::fields::{Fields, Parts};
use super::methods::{self, Shared, read};
use super::options::{Resolution, TextOptions};
use crate::definition::ordinary_object;

type Rows = Shared<PlainYearMonth>;

pub static CONSTRUCTOR: Definition =
    constructor::<PlainYearMonth>(2, &[&[prototype(&PROTOTYPE), Rows::FROM, Rows::COMPARE]]);

static PROTOTYPE: Definition = ordinary_object(&[
    &[
        link("constructor", &CONSTRUCTOR),
        Rows::CALENDAR_ID,
        getter("era", |vm, call| read(vm, call, PlainYearMonth::era)),
        getter("eraYear", |vm, call| read(vm, call, PlainYearMonth::era_year)),
        getter("year", |vm, call| read(vm, call, PlainYearMonth::year)),
        getter("month", |vm, call| read(vm, call, PlainYearMonth::month)),
        getter("monthCode", |vm, call| read(vm, call, PlainYearMonth::month_code)),
        getter("daysInYear", |vm, call| read(vm, call, PlainYearMonth::days_in_year)),
        getter("daysInMonth", |vm, call| read(vm, call, PlainYearMonth::days_in_month)),
        getter("monthsInYear", |vm, call| read(vm, call, PlainYearMonth::months_in_year)),
        getter("inLeapYear", |vm, call| read(vm, call, PlainYearMonth::in_leap_year)),
        Rows::WITH,
        Rows::EQUALS,
        method("toPlainDate", 1, to_plain_date),
    ],
    Rows::ARITHMETIC,
    Rows::TEXT,
]);

impl Class for PlainYearMonth {
    const TAG: &str = "Temporal.PlainYearMonth";
    const PARTS: Parts = Parts::YEAR.union(Parts::MONTH);

    fn prototype() -> &'static Definition {
        &PROTOTYPE
    }

    fn from_arguments(vm: &mut Vm, call: Call) -> Completion<Self> {
        let (year, month) = (integer(vm, call.arg(0))?, ordinal(vm, call.arg(1))?);
        let calendar = convert::calendar_by_name(vm, call.arg(2))?;
        let day = call.arg(3).defined().map(|day| ordinal(vm, day)).transpose()?;
        Self::try_new(year, month, day, calendar).or_throw(vm)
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

impl Fielded for PlainYearMonth {
    type Parsed = ParsedDate;

    fn parse(text: &[u8]) -> TemporalResult<ParsedDate> {
        ParsedDate::year_month_from_utf8(text)
    }

    fn from_parsed(parsed: ParsedDate, _: Resolution) -> TemporalResult<Self> {
        Self::from_parsed(parsed)
    }

    fn from_fields(fields: Fields, calendar: Calendar, resolution: Resolution) -> TemporalResult<Self> {
        calendar.year_month_from_fields(fields.date.into(), resolution.overflow)
    }

    fn with(&self, fields: Fields, resolution: Resolution) -> TemporalResult<Self> {
        self.with(fields.date.into(), Some(resolution.overflow))
    }
}

impl Linear for PlainYearMonth {
    fn compare(&self, other: &Self) -> Ordering {
        self.compare_iso(other)
    }

    fn add(&self, duration: &Duration, overflow: Overflow) -> TemporalResult<Self> {
        self.add(duration, overflow)
    }

    fn until(&self, other: &Self, settings: DifferenceSettings) -> TemporalResult<Duration> {
        self.until(other, settings)
    }
}

/// <https://tc39.es/proposal-temporal/#sec-temporal.plainyearmonth.prototype.toplaindate>
fn to_plain_date(vm: &mut Vm, call: Call) -> Completion {
    let value = this::<PlainYearMonth>(vm, call)?;
    let bag = call.arg(0).as_object().ok_or_else(|| convert::type_error(vm, "The day must be given in an object."))?;
    value.to_plain_date(Some(Fields::read(vm, bag, value.calendar(), Parts::DAY)?.date)).to_value(vm)
}
