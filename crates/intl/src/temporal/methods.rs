//! The methods and getters that several classes share, as tables of rows for any class with the right traits.

use std::marker::PhantomData;

use smallblock_vm::library::{Declaration, getter, method, to_string_tag};
use smallblock_vm::{Call, Completion, Object, Value, Vm, error};
use temporal_rs::options::{DifferenceSettings, Overflow, RoundingMode, Unit};
use temporal_rs::{Calendar, Duration, PlainTime};

use super::class::{Class, Dated, Fielded, Linear, Rounded, Timed, argument, this, unwrap};
use super::convert::{self, OrThrow, ToValue, range_error, type_error};
use super::fields::{Fields, Parts};
use super::month_count;
use super::options::{Options, Resolution, TextOptions};

pub struct Shared<T>(PhantomData<T>);

type Rows = &'static [Declaration];

impl<T: Class> Shared<T> {
    pub const FROM: Declaration = method("from", 1, |vm, call| T::convert(vm, call.arg(0), call.arg(1))?.to_value(vm));
    pub const CALENDAR_ID: Declaration =
        getter("calendarId", |vm, call| read(vm, call, |it: &T| it.calendar().identifier()));
    pub const TEXT: Rows = &[
        method("toString", 0, |vm, call| to_text::<T>(vm, call, call.arg(0))),
        method("toJSON", 0, |vm, call| to_text::<T>(vm, call, Value::UNDEFINED)),
        #[cfg(feature = "intl")]
        method("toLocaleString", 0, super::locale::to_locale_string::<T>),
        #[cfg(not(feature = "intl"))]
        method("toLocaleString", 0, |vm, call| to_text::<T>(vm, call, Value::UNDEFINED)),
        method("valueOf", 0, |vm, _| value_of(vm, T::TAG)),
        to_string_tag(T::TAG),
    ];
}

impl<T: Class + PartialEq> Shared<T> {
    pub const EQUALS: Declaration =
        method("equals", 1, |vm, call| Ok((this::<T>(vm, call)? == argument(vm, call.arg(0))?).into()));
}

impl<T: Fielded> Shared<T> {
    pub const WITH: Declaration = method("with", 1, with::<T>);
}

impl<T: Linear> Shared<T> {
    pub const COMPARE: Declaration = method("compare", 2, |vm, call| {
        Ok(Value::int(argument::<T>(vm, call.arg(0))?.compare(&argument(vm, call.arg(1))?) as i32))
    });
    pub const ARITHMETIC: Rows = &[
        method("add", 1, |vm, call| add::<T>(vm, call, Direction::Forward)),
        method("subtract", 1, |vm, call| add::<T>(vm, call, Direction::Backward)),
        method("until", 1, |vm, call| difference::<T>(vm, call, Direction::Forward)),
        method("since", 1, |vm, call| difference::<T>(vm, call, Direction::Backward)),
    ];
}

impl<T: Rounded> Shared<T> {
    pub const ROUND: Declaration = method("round", 1, |vm, call| {
        this::<T>(vm, call)?.round(Options::required(vm, call.arg(0), "smallestUnit")?.rounding(vm)?).to_value(vm)
    });
}

impl<T: Dated> Shared<T> {
    pub const DATE: Rows = &[
        Self::CALENDAR_ID,
        getter("era", |vm, call| read(vm, call, |it: &T| it.date().era())),
        getter("eraYear", |vm, call| read(vm, call, |it: &T| it.date().era_year())),
        getter("year", |vm, call| read(vm, call, |it: &T| it.date().year())),
        getter("month", |vm, call| read(vm, call, |it: &T| it.date().month())),
        getter("monthCode", |vm, call| read(vm, call, |it: &T| it.date().month_code())),
        getter("day", |vm, call| read(vm, call, |it: &T| it.date().day())),
        getter("dayOfWeek", |vm, call| read(vm, call, |it: &T| it.date().day_of_week())),
        getter("dayOfYear", |vm, call| read(vm, call, |it: &T| it.date().day_of_year())),
        getter("weekOfYear", |vm, call| read(vm, call, |it: &T| it.date().week_of_year())),
        getter("yearOfWeek", |vm, call| read(vm, call, |it: &T| it.date().year_of_week())),
        getter("daysInWeek", |vm, call| read(vm, call, |it: &T| it.date().days_in_week())),
        getter("daysInMonth", |vm, call| read(vm, call, |it: &T| it.date().days_in_month())),
        getter("daysInYear", |vm, call| read(vm, call, |it: &T| it.date().days_in_year())),
        getter("monthsInYear", |vm, call| read(vm, call, |it: &T| it.date().months_in_year())),
        getter("inLeapYear", |vm, call| read(vm, call, |it: &T| it.date().in_leap_year())),
        method("withCalendar", 1, |vm, call| {
            this::<T>(vm, call)?.with_calendar(convert::calendar(vm, call.arg(0))?).to_value(vm)
        }),
    ];
}

impl<T: Timed> Shared<T> {
    pub const TIME: Rows = &[
        getter("hour", |vm, call| read(vm, call, |it: &T| it.time().hour())),
        getter("minute", |vm, call| read(vm, call, |it: &T| it.time().minute())),
        getter("second", |vm, call| read(vm, call, |it: &T| it.time().second())),
        getter("millisecond", |vm, call| read(vm, call, |it: &T| it.time().millisecond())),
        getter("microsecond", |vm, call| read(vm, call, |it: &T| it.time().microsecond())),
        getter("nanosecond", |vm, call| read(vm, call, |it: &T| it.time().nanosecond())),
    ];
}

impl<T: Dated + Timed> Shared<T> {
    pub const HALVES: Rows = &[
        method("toPlainDate", 0, |vm, call| read(vm, call, T::date)),
        method("toPlainTime", 0, |vm, call| read(vm, call, T::time)),
    ];
}

/// The body of a getter, or of a method without arguments.
#[inline(never)]
pub fn read<T: Class, R: ToValue>(vm: &mut Vm, call: Call, part: fn(&T) -> R) -> Completion {
    part(&this(vm, call)?).to_value(vm)
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-totemporaldate>
pub fn convert<T: Fielded>(vm: &mut Vm, item: Value, options: Value) -> Completion<T> {
    let Some(bag) = item.as_object() else {
        let text = source_text(vm, item, T::TAG)?;
        let text = if T::PARTS == Parts::TIME { text } else { convert::definite_calendar(vm, text)? };
        let parsed = T::parse(text.as_bytes()).or_throw(vm)?;
        return T::from_parsed(parsed, Resolution::read(vm, options, T::PARTS)?).or_throw(vm);
    };
    if let Some(value) = T::extract(item) {
        return Resolution::read(vm, options, T::PARTS).map(|_| value);
    }
    let (calendar, fields) = if T::PARTS == Parts::TIME {
        (Calendar::ISO, Fields::read_some(vm, bag, &Calendar::ISO, T::PARTS)?)
    } else {
        let calendar = convert::calendar_of(vm, bag)?;
        (calendar.clone(), Fields::read(vm, bag, &calendar, T::PARTS)?)
    };
    T::from_fields(fields, calendar, Resolution::read(vm, options, T::PARTS)?).or_throw(vm)
}

/// An argument that is not an object.
pub fn source_text(vm: &mut Vm, item: Value, tag: &str) -> Completion<String> {
    let text = item.as_string().map(|text| text.to_string());
    text.ok_or_else(|| type_error(vm, &format!("{tag} argument must be object or string.")))
}

/// <https://tc39.es/proposal-temporal/#sec-temporal.plaindate.prototype.with>
fn with<T: Fielded>(vm: &mut Vm, call: Call) -> Completion {
    let (value, bag) = (this::<T>(vm, call)?, partial_bag(vm, call.arg(0))?);
    let fields = Fields::read_some(vm, bag, &value.calendar(), T::PARTS.difference(Parts::ZONE))?;
    value.with(fields, Resolution::read(vm, call.arg(1), T::PARTS)?).to_value(vm)
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-ispartialtemporalobject>
fn partial_bag(vm: &mut Vm, value: Value) -> Completion<Object> {
    let is_instance = convert::own_calendar(value).is_some() || unwrap::<PlainTime>(value).is_some();
    let Some(bag) = value.as_object().filter(|_| !is_instance) else {
        return Err(type_error(vm, "Argument to with() must be an object with some date/time fields."));
    };
    for name in ["calendar", "timeZone"] {
        if !convert::get(vm, bag, name)?.is_undefined() {
            return Err(type_error(vm, &format!("Argument to with() must not have a {name}.")));
        }
    }
    Ok(bag)
}

#[derive(Clone, Copy)]
enum Direction {
    Forward,
    Backward,
}

impl Direction {
    fn apply(self, duration: Duration) -> Duration {
        match self {
            Self::Forward => duration,
            Self::Backward => duration.negated(),
        }
    }
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-adddurationtodate>
fn add<T: Linear>(vm: &mut Vm, call: Call, direction: Direction) -> Completion {
    let (value, duration) = (this::<T>(vm, call)?, direction.apply(argument(vm, call.arg(0))?));
    let overflow = if T::PARTS.contains(Parts::MONTH) {
        Options::new(vm, call.arg(1))?.overflow(vm)?
    } else {
        Overflow::Constrain
    };
    value.add(&duration, overflow).to_value(vm)
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-differencetemporalplaindate>
fn difference<T: Linear>(vm: &mut Vm, call: Call, direction: Direction) -> Completion {
    let (value, other) = (this::<T>(vm, call)?, argument::<T>(vm, call.arg(0))?);
    if value.calendar() != other.calendar() {
        return Err(range_error(vm, "Mismatched calendars."));
    }
    let mut settings = Options::new(vm, call.arg(1))?.difference(vm)?;
    if let Direction::Backward = direction {
        settings.rounding_mode = settings.rounding_mode.map(RoundingMode::negate);
    }
    let default_unit = if T::PARTS.contains(Parts::DAY) { settings.smallest_unit } else { None };
    month_count::check(
        &value.calendar(),
        settings.largest_unit.filter(|&unit| unit != Unit::Auto).or(default_unit),
        || {
            let mut in_years = DifferenceSettings::default();
            in_years.largest_unit = Some(Unit::Year);
            value.until(&other, in_years)
        },
    )
    .or_throw(vm)?;
    direction.apply(value.until(&other, settings).or_throw(vm)?).to_value(vm)
}

fn to_text<T: Class>(vm: &mut Vm, call: Call, options: Value) -> Completion {
    this::<T>(vm, call)?.text(TextOptions::read(vm, options, T::PARTS)?).to_value(vm)
}

fn value_of(vm: &mut Vm, tag: &str) -> Completion {
    let alternative = if tag.ends_with("MonthDay") { "prototype.equals" } else { "compare" };
    Err(error::type_error(vm, &format!("Do not use {tag}.prototype.valueOf; use {tag}.{alternative} for comparison.")))
}
