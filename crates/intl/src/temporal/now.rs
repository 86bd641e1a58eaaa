//! `Temporal.Now`.

use jiff::Timestamp;
use smallblock_builtins::time;
use smallblock_vm::library::{Definition, method, to_string_tag};
use smallblock_vm::{Call, Completion, Vm};
use temporal_rs::{Instant, TimeZone, UtcOffset, ZonedDateTime};

use super::convert::{self, OrThrow, ToValue};
use super::zone::Zones;
use crate::definition::ordinary_object;

pub static NAMESPACE: Definition = ordinary_object(&[&[
    method("instant", 0, |vm, _| Instant::try_new(nanoseconds()).to_value(vm)),
    method("timeZoneId", 0, |vm, _| local_zone(vm).identifier_with_provider(&Zones).to_value(vm)),
    method("plainDateTimeISO", 0, |vm, call| zoned(vm, call)?.to_plain_date_time().to_value(vm)),
    method("zonedDateTimeISO", 0, |vm, call| zoned(vm, call)?.to_value(vm)),
    method("plainDateISO", 0, |vm, call| zoned(vm, call)?.to_plain_date().to_value(vm)),
    method("plainTimeISO", 0, |vm, call| zoned(vm, call)?.to_plain_time().to_value(vm)),
    to_string_tag("Temporal.Now"),
]]);

/// Whole microseconds: a finer clock would only help a script to time the machine's caches.
fn nanoseconds() -> i128 {
    i128::from(Timestamp::now().as_microsecond()) * 1000
}

/// `Date`'s zone, or its present offset if it has no name.
fn local_zone(vm: &mut Vm) -> TimeZone {
    let rules = time::local_rules(vm);
    let named = rules.iana_name().and_then(|name| TimeZone::try_from_identifier_str_with_provider(name, &Zones).ok());
    match named {
        Some(zone) => zone.primary_identifier_with_provider(&Zones).unwrap_or(zone),
        None => match rules.to_offset(Timestamp::now()).seconds() / 60 {
            0 => TimeZone::utc_with_provider(&Zones),
            minutes => UtcOffset::from_minutes(minutes.clamp(-1439, 1439) as i16).into(),
        },
    }
}

fn zoned(vm: &mut Vm, call: Call) -> Completion<ZonedDateTime> {
    let zone = if call.arg(0).is_undefined() { local_zone(vm) } else { convert::time_zone(vm, call.arg(0))? };
    ZonedDateTime::try_new_iso_with_provider(nanoseconds(), zone, &Zones).or_throw(vm)
}
