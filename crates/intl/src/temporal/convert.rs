//! Conversions between script values and the numbers, names and errors of `temporal_rs`.

use smallblock_vm::bigint::BigInt;
use smallblock_vm::{Completion, JsString, Object, PropertyKey, Throw, Value, Vm, error};
use temporal_rs::error::ErrorKind;
use temporal_rs::{
    Calendar, MonthCode, PlainDate, PlainDateTime, PlainMonthDay, PlainYearMonth, TemporalError, TemporalResult,
    TimeZone, TinyAsciiStr, ZonedDateTime,
};

use super::class::unwrap;
use super::zone::Zones;

#[cold]
pub fn type_error(vm: &mut Vm, message: &str) -> Throw {
    error::type_error(vm, &format!("Temporal error: {message}"))
}

#[cold]
pub fn range_error(vm: &mut Vm, message: &str) -> Throw {
    error::range_error(vm, &format!("Temporal error: {message}"))
}

#[cold]
fn throw(vm: &mut Vm, error: TemporalError) -> Throw {
    match error.kind() {
        ErrorKind::Type => type_error(vm, error.into_message()),
        _ => range_error(vm, error.into_message()),
    }
}

pub trait OrThrow<T> {
    fn or_throw(self, vm: &mut Vm) -> Completion<T>;
}

impl<T> OrThrow<T> for TemporalResult<T> {
    fn or_throw(self, vm: &mut Vm) -> Completion<T> {
        self.map_err(|error| throw(vm, error))
    }
}

/// What a builtin may return.
pub trait ToValue {
    fn to_value(self, vm: &mut Vm) -> Completion;
}

macro_rules! to_value {
    ($($($type:ty),* => |$value:ident, $vm:pat_param| $body:expr;)*) => {$($(
        impl ToValue for $type {
            fn to_value(self, $vm: &mut Vm) -> Completion {
                let $value = self;
                Ok($body.into())
            }
        }
    )*)*};
}

to_value! {
    bool, i32, i64, f64 => |value, _| value;
    u8, u16 => |value, _| i32::from(value);
    i128 => |value, _| value as f64;
    &str => |text, vm| JsString::new(vm, text);
    String, MonthCode, TinyAsciiStr<16> => |text, vm| JsString::new(vm, text.as_str());
}

impl<T: ToValue> ToValue for Option<T> {
    fn to_value(self, vm: &mut Vm) -> Completion {
        self.map_or(Ok(Value::UNDEFINED), |value| value.to_value(vm))
    }
}

impl<T: ToValue> ToValue for TemporalResult<T> {
    fn to_value(self, vm: &mut Vm) -> Completion {
        self.or_throw(vm)?.to_value(vm)
    }
}

pub fn get(vm: &mut Vm, object: Object, name: &str) -> Completion {
    let key = PropertyKey::named(vm, name);
    object.get(vm, key)
}

/// A property's converted value, unless it is `undefined`.
pub fn property<T>(
    vm: &mut Vm,
    object: Object,
    name: &str,
    convert: fn(&mut Vm, Value) -> Completion<T>,
) -> Completion<Option<T>> {
    get(vm, object, name)?.defined().map(|value| convert(vm, value)).transpose()
}

/// Refuses whatever is not already a string.
pub fn string(vm: &mut Vm, value: Value, what: &str) -> Completion<String> {
    value.as_string().map(|text| text.to_string()).ok_or_else(|| type_error(vm, &format!("{what} must be string.")))
}

/// <https://tc39.es/proposal-temporal/#sec-tointegerwithtruncation>
pub fn integer(vm: &mut Vm, value: Value) -> Completion<i32> {
    let number = value.to_number(vm)?;
    if number.is_finite() { Ok(number as i32) } else { Err(range_error(vm, "Expected finite integer.")) }
}

/// As `integer`, but refuses a fraction instead of dropping it.
pub fn whole_number(vm: &mut Vm, value: Value) -> Completion<f64> {
    let number = value.to_number(vm)?;
    if number.fract() == 0.0 { Ok(number) } else { Err(range_error(vm, "Expected finite integer.")) }
}

/// Makes what does not fit a month, a day or a unit of time too large for one.
pub fn narrow<T: TryFrom<i32>>(integer: i32, too_large: T) -> T {
    integer.try_into().unwrap_or(too_large)
}

/// A constructor's month or day.
pub fn ordinal(vm: &mut Vm, value: Value) -> Completion<u8> {
    Ok(narrow(integer(vm, value)?, u8::MAX))
}

/// A count of nanoseconds, which is out of range if the BigInt is.
pub fn nanoseconds(vm: &mut Vm, value: Value) -> Completion<i128> {
    let bigint = value.to_bigint(vm)?;
    let magnitude = match bigint.bit_length() {
        ..100 => bigint.digits().iter().rfold(0, |high, &digit| high << 64 | i128::from(digit)),
        _ => 1 << 100,
    };
    Ok(if bigint.is_negative() { -magnitude } else { magnitude })
}

pub fn bigint(vm: &mut Vm, value: i128) -> Value {
    let magnitude = value.unsigned_abs();
    BigInt::from_digits(vm, &[magnitude as u64, (magnitude >> 64) as u64], value < 0).into()
}

/// The calendar of an instance that has one.
pub fn own_calendar(value: Value) -> Option<Calendar> {
    None.or_else(|| unwrap::<PlainDate>(value).map(Calendar::from))
        .or_else(|| unwrap::<PlainDateTime>(value).map(Calendar::from))
        .or_else(|| unwrap::<ZonedDateTime>(value).map(Calendar::from))
        .or_else(|| unwrap::<PlainYearMonth>(value).map(Calendar::from))
        .or_else(|| unwrap::<PlainMonthDay>(value).map(Calendar::from))
}

/// Passes on a calendar's name or a date's text, unless the calendar is `islamic`. `temporal_rs` would pick one of the
/// several, which only `Intl` may do.
pub fn definite_calendar(vm: &mut Vm, text: String) -> Completion<String> {
    let name = text.split_once("u-ca=").and_then(|(_, rest)| rest.split(']').next()).unwrap_or(&text);
    if name.eq_ignore_ascii_case("islamic") { Err(range_error(vm, "Unknown calendar type islamic.")) } else { Ok(text) }
}

fn calendar_text(vm: &mut Vm, value: Value) -> Completion<String> {
    string(vm, value, "Calendar").and_then(|text| definite_calendar(vm, text))
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-totemporalcalendaridentifier>
pub fn calendar(vm: &mut Vm, value: Value) -> Completion<Calendar> {
    own_calendar(value).map_or_else(|| calendar_text(vm, value)?.parse().or_throw(vm), Ok)
}

/// A constructor's calendar, which only its name can give.
pub fn calendar_by_name(vm: &mut Vm, value: Value) -> Completion<Calendar> {
    match value.defined() {
        Some(name) => Calendar::try_from_utf8(calendar_text(vm, name)?.as_bytes()).or_throw(vm),
        None => Ok(Calendar::ISO),
    }
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-gettemporalcalendarslotvaluewithisodefault>
pub fn calendar_of(vm: &mut Vm, item: Object) -> Completion<Calendar> {
    own_calendar(item.into()).map_or_else(|| Ok(property(vm, item, "calendar", calendar)?.unwrap_or_default()), Ok)
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-totemporaltimezoneidentifier>
pub fn time_zone(vm: &mut Vm, value: Value) -> Completion<TimeZone> {
    match unwrap::<ZonedDateTime>(value) {
        Some(zoned) => Ok(*zoned.time_zone()),
        None => TimeZone::try_from_str_with_provider(&string(vm, value, "Time zone")?, &Zones).or_throw(vm),
    }
}
