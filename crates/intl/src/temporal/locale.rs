//! What `Intl` needs in order to format Temporal's values.

use smallblock_vm::{Call, Completion, Value, Vm};
use temporal_rs::unix_time::EpochNanoseconds;
use temporal_rs::{
    Calendar, Duration, Instant, PlainDate, PlainDateTime, PlainMonthDay, PlainTime, PlainYearMonth, ZonedDateTime,
};

use super::class::{Class, argument, this, unwrap};
use super::convert::OrThrow;
use super::duration::amounts;
use super::zone::Zones;
use crate::intl::date_time::{self, Input, Subject};
use crate::intl::duration;

/// <https://tc39.es/proposal-temporal/#sec-getdatetimeformat>
const PLAIN_DATE: Subject = Subject { allowed: Some("GyMEd"), ..Subject::DATE };
const PLAIN_TIME: Subject = Subject { allowed: Some("BHmsS"), ..Subject::TIME };
const PLAIN_DATE_TIME: Subject = Subject { allowed: Some("GyMEdBHmsS"), ..Subject::DATE_AND_TIME };
const YEAR_MONTH: Subject = Subject { required: "yM", defaults: "yM", allowed: Some("GyM") };
const MONTH_DAY: Subject = Subject { required: "Md", defaults: "Md", allowed: Some("Md") };

pub fn date_time_input(value: Value) -> Option<Input> {
    let input = |subject, time: EpochNanoseconds, calendar: &Calendar| Input {
        subject,
        time: time.0.div_euclid(1_000_000) as f64,
        // Without a day or a year, a date in one calendar cannot be shown in another.
        calendar: (!calendar.is_iso() || [YEAR_MONTH, MONTH_DAY].contains(&subject)).then(|| calendar.identifier()),
    };
    None.or_else(|| unwrap(value).map(|it: PlainDate| input(PLAIN_DATE, it.epoch_ns_for_utc(), it.calendar())))
        .or_else(|| unwrap(value).map(|it: PlainTime| input(PLAIN_TIME, it.epoch_ns_for_utc(), &Calendar::ISO)))
        .or_else(|| unwrap(value).map(|it: PlainDateTime| input(PLAIN_DATE_TIME, it.epoch_ns_for_utc(), it.calendar())))
        .or_else(|| unwrap(value).map(|it: PlainYearMonth| input(YEAR_MONTH, it.epoch_ns_for_utc(), it.calendar())))
        .or_else(|| unwrap(value).map(|it: PlainMonthDay| input(MONTH_DAY, it.epoch_ns_for_utc(), it.calendar())))
        .or_else(|| {
            unwrap(value).map(|it: Instant| input(Subject::DATE_AND_TIME, *it.epoch_nanoseconds(), &Calendar::ISO))
        })
        .or_else(|| {
            unwrap(value).map(|it: ZonedDateTime| input(Subject::ZONED, *it.epoch_nanoseconds(), it.calendar()))
        })
}

/// The counts, from years to nanoseconds, if the value is a `Duration` or a string.
pub fn duration_input(vm: &mut Vm, value: Value) -> Completion<Option<duration::Duration>> {
    let duration: Option<Duration> = if value.is_string() { Some(argument(vm, value)?) } else { unwrap(value) };
    Ok(duration.as_ref().map(amounts))
}

/// <https://tc39.es/proposal-temporal/#sup-temporal.plaindate.prototype.tolocalestring>
pub fn to_locale_string<T: Class>(vm: &mut Vm, call: Call) -> Completion {
    this::<T>(vm, call)?;
    let Some(input) = date_time_input(call.this()) else { return duration::to_locale_string(vm, call) };
    let zone =
        unwrap(call.this()).map(|it: ZonedDateTime| it.time_zone().identifier_with_provider(&Zones).or_throw(vm));
    date_time::to_locale_string(vm, call, input, zone.transpose()?.as_deref())
}
