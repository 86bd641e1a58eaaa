//! `Temporal.PlainMonthDay`.

use smallblock_vm::library::{Definition, getter, method};
use smallblock_vm::supplied::{link, prototype};
use smallblock_vm::{Call, Completion, Value, Vm};
use temporal_rs::options::Overflow;
use temporal_rs::parsed_intermediates::ParsedDate;
use temporal_rs::{Calendar, PlainMonthDay, TemporalResult};

use super::class::{Class, Fielded, constructor, this};
use super::convert::{self, OrThrow, ToValue, integer, ordinal};
use super::fields::{Fields, Parts};
use super::methods::{self, Shared, read};
use super::options::{Resolution, TextOptions};
use crate::definition::ordinary_object;

type Rows = Shared<PlainMonthDay>;

pub static CONSTRUCTOR: Definition = constructor::<PlainMonthDay>(2, &[&[prototype(&PROTOTYPE), Rows::FROM]]);

static PROTOTYPE: Definition = ordinary_object(&[
    &[
        link("constructor", &CONSTRUCTOR),
        Rows::CALENDAR_ID,
        getter("monthCode", |vm, call| read(vm, call, PlainMonthDay::month_code)),
        getter("day", |vm, call| read(vm, call, PlainMonthDay::day)),
        Rows::WITH,
        Rows::EQUALS,
        method("toPlainDate", 1, to_plain_date),
    ],
    Rows::TEXT,
]);

impl Class for PlainMonthDay {
    const TAG: &str = "Temporal.PlainMonthDay";
    const PARTS: Parts = Parts::DATE;

    fn prototype() -> &'static Definition {
        &PROTOTYPE
    }

    fn from_arguments(vm: &mut Vm, call: Call) -> Completion<Self> {
        let (month, day) = (ordinal(vm, call.arg(0))?, ordinal(vm, call.arg(1))?);
        let calendar = convert::calendar_by_name(vm, call.arg(2))?;
        let year = call.arg(3).defined().map(|year| integer(vm, year)).transpose()?;
        Self::new_with_overflow(month, day, calendar, Overflow::Reject, year).or_throw(vm)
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

impl Fielded for PlainMonthDay {
    type Parsed = ParsedDate;

    fn parse(text: &[u8]) -> TemporalResult<ParsedDate> {
        ParsedDate::month_day_from_utf8(text)
    }

    fn from_parsed(parsed: ParsedDate, _: Resolution) -> TemporalResult<Self> {
        Self::from_parsed(parsed)
    }

    fn from_fields(fields: Fields, calendar: Calendar, resolution: Resolution) -> TemporalResult<Self> {
        calendar.month_day_from_fields(fields.date, resolution.overflow)
    }

    fn with(&self, fields: Fields, resolution: Resolution) -> TemporalResult<Self> {
        self.with(fields.date, Some(resolution.overflow))
    }
}

/// <https://tc39.es/proposal-temporal/#sec-temporal.plainmonthday.prototype.toplaindate>
fn to_plain_date(vm: &mut Vm, call: Call) -> Completion {
    let value = this::<PlainMonthDay>(vm, call)?;
    let bag = call.arg(0).as_object().ok_or_else(|| convert::type_error(vm, "The year must be given in an object."))?;
    value.to_plain_date(Some(Fields::read(vm, bag, value.calendar(), Parts::YEAR)?.date)).to_value(vm)
}
