//! Reads property bags such as `{ year: 2024, month: 2 }`, whose fields are visited in alphabetical order.

use smallblock_vm::convert::Hint;
use smallblock_vm::{Call, Completion, Object, Value, Vm};
use temporal_rs::fields::CalendarFields;
use temporal_rs::options::Overflow;
use temporal_rs::partial::PartialTime;
use temporal_rs::{Calendar, MonthCode, PlainTime, TemporalResult, TimeZone, TinyAsciiStr, UtcOffset};

use super::convert::{self, OrThrow, integer, narrow, property, range_error, string, type_error};

bitflags::bitflags! {
    /// What a value is made of.
    #[derive(Clone, Copy, PartialEq)]
    pub struct Parts: u8 {
        const YEAR = 1;
        const MONTH = 1 << 1;
        const DAY = 1 << 2;
        const TIME = 1 << 3;
        const OFFSET = 1 << 4;
        const ZONE = 1 << 5;
        /// A zone that may be left out: that of a `relativeTo` bag, or the one in which an instant is written.
        const OPTIONAL_ZONE = 1 << 6;
        const DATE = Self::YEAR.bits() | Self::MONTH.bits() | Self::DAY.bits();
    }
}

#[derive(Default)]
pub struct Fields {
    pub date: CalendarFields,
    /// From the hour to the nanosecond. They may be negative until the `overflow` option is known.
    clock: [Option<i32>; 6],
    pub offset: Option<UtcOffset>,
    pub zone: Option<TimeZone>,
}

impl Fields {
    /// <https://tc39.es/proposal-temporal/#sec-temporal-preparecalendarfields>
    pub fn read(vm: &mut Vm, bag: Object, calendar: &Calendar, parts: Parts) -> Completion<Self> {
        let mut fields = Self::default();
        let (date, [hour, minute, second, millisecond, microsecond, nanosecond]) =
            (&mut fields.date, &mut fields.clock);
        let clock = |vm: &mut Vm, name| {
            if parts.contains(Parts::TIME) { property(vm, bag, name, integer) } else { Ok(None) }
        };
        if parts.contains(Parts::DAY) {
            date.day = property(vm, bag, "day", positive)?;
        }
        if parts.contains(Parts::YEAR) && ![Calendar::ISO, Calendar::CHINESE, Calendar::DANGI].contains(calendar) {
            date.era = property(vm, bag, "era", era)?;
            date.era_year = property(vm, bag, "eraYear", integer)?;
        }
        *hour = clock(vm, "hour")?;
        *microsecond = clock(vm, "microsecond")?;
        *millisecond = clock(vm, "millisecond")?;
        *minute = clock(vm, "minute")?;
        if parts.contains(Parts::MONTH) {
            date.month = property(vm, bag, "month", positive)?;
            date.month_code = property(vm, bag, "monthCode", month_code)?;
        }
        *nanosecond = clock(vm, "nanosecond")?;
        if parts.contains(Parts::OFFSET) {
            fields.offset = property(vm, bag, "offset", offset)?;
        }
        *second = clock(vm, "second")?;
        if parts.contains(Parts::ZONE) {
            fields.zone = property(vm, bag, "timeZone", convert::time_zone)?;
            if fields.zone.is_none() && !parts.contains(Parts::OPTIONAL_ZONE) {
                return Err(type_error(vm, "Must specify time zone."));
            }
        }
        if parts.contains(Parts::YEAR) {
            date.year = property(vm, bag, "year", integer)?;
        }
        Ok(fields)
    }

    /// As `read`, for a bag that must give something.
    pub fn read_some(vm: &mut Vm, bag: Object, calendar: &Calendar, parts: Parts) -> Completion<Self> {
        let fields = Self::read(vm, bag, calendar, parts)?;
        if fields.date.is_empty() && fields.clock == [None; 6] && fields.offset.is_none() {
            return Err(type_error(vm, "Must specify at least one field."));
        }
        Ok(fields)
    }

    pub fn time(&self, overflow: Overflow) -> PartialTime {
        let floor = if overflow == Overflow::Constrain { 0 } else { i32::MIN };
        let large = |index: usize| self.clock[index].map(|value| narrow(value.max(floor), u8::MAX));
        let small = |index: usize| self.clock[index].map(|value| narrow(value.max(floor), u16::MAX));
        PartialTime {
            hour: large(0),
            minute: large(1),
            second: large(2),
            millisecond: small(3),
            microsecond: small(4),
            nanosecond: small(5),
        }
    }
}

/// A constructor's six arguments from `first` on. A range error waits until the other arguments have been read.
pub fn time_arguments(vm: &mut Vm, call: Call, first: usize) -> Completion<TemporalResult<PlainTime>> {
    let mut fields = Fields::default();
    for (index, field) in fields.clock.iter_mut().enumerate() {
        *field = Some(call.arg(first + index).defined().map_or(Ok(0), |value| integer(vm, value))?);
    }
    Ok(PlainTime::from_partial(fields.time(Overflow::Reject), Some(Overflow::Reject)))
}

fn positive(vm: &mut Vm, value: Value) -> Completion<u8> {
    match integer(vm, value)? {
        ..=0 => Err(range_error(vm, "Expected positive integer.")),
        integer => Ok(narrow(integer, u8::MAX)),
    }
}

/// A name that cannot be an era's is replaced by another that is not, so that the calendar refuses it in its turn.
fn era(vm: &mut Vm, value: Value) -> Completion<TinyAsciiStr<19>> {
    let name = value.to_js_string(vm)?.to_string();
    Ok(name.parse().unwrap_or_else(|_| "?".parse().expect("short and ASCII")))
}

fn primitive_string(vm: &mut Vm, value: Value, what: &str) -> Completion<String> {
    let primitive = value.to_primitive(vm, Hint::String)?;
    string(vm, primitive, what)
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-parsemonthcode>
fn month_code(vm: &mut Vm, value: Value) -> Completion<MonthCode> {
    match primitive_string(vm, value, "Month code")?.as_str() {
        "M00" => Err(range_error(vm, "Month code out of range.")),
        code => code.parse().or_throw(vm),
    }
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-tooffsetstring>
fn offset(vm: &mut Vm, value: Value) -> Completion<UtcOffset> {
    primitive_string(vm, value, "Offset")?.parse().or_throw(vm)
}
