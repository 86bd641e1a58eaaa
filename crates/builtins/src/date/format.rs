//! Dates as text. The locale forms are those of `en-US`.

use smallblock_vm::Vm;
use smallvec::SmallVec;

use super::{calendar, zone};

pub const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

fn weekday(time: i64) -> &'static str {
    ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"][calendar::weekday(time) as usize]
}

fn padded_year(year: i64) -> String {
    format!("{}{:04}", if year < 0 { "-" } else { "" }, year.abs())
}

fn clock(time: i64) -> String {
    let [.., hour, minute, second, _] = calendar::split(time);
    format!("{hour:02}:{minute:02}:{second:02}")
}

/// <https://tc39.es/ecma262/#sec-datestring>
pub fn date(vm: &mut Vm, time: i64) -> String {
    let local = zone::to_local(vm, time);
    let [year, month, day, ..] = calendar::split(local);
    format!("{} {} {day:02} {}", weekday(local), MONTHS[month as usize], padded_year(year))
}

/// <https://tc39.es/ecma262/#sec-date.prototype.totimestring>
pub fn time(vm: &mut Vm, time: i64) -> String {
    let local = zone::to_local(vm, time);
    let (sign, offset) = (if local < time { '-' } else { '+' }, (local - time).abs() / 60_000);
    let (hours, minutes) = (offset / 60, offset % 60);
    let name = zone::name(vm, time).map_or_else(|| format!("GMT{sign}{hours:02}:{minutes:02}"), str::to_owned);
    format!("{} GMT{sign}{hours:02}{minutes:02} ({name})", clock(local))
}

pub fn date_and_time(vm: &mut Vm, instant: i64) -> String {
    format!("{} {}", date(vm, instant), time(vm, instant))
}

/// <https://tc39.es/ecma262/#sec-date.prototype.toutcstring>
pub fn utc(time: i64) -> String {
    let [year, month, day, ..] = calendar::split(time);
    format!("{}, {day:02} {} {} {} GMT", weekday(time), MONTHS[month as usize], padded_year(year), clock(time))
}

/// <https://tc39.es/ecma262/#sec-date-time-string-format>
pub fn iso(time: i64) -> SmallVec<[u8; 32]> {
    let [year, month, day, hour, minute, second, millisecond] = calendar::split(time);
    let mut text = SmallVec::from_slice(match year {
        ..0 => b"-000000",
        0..10_000 => b"0000",
        _ => b"+000000",
    });
    text.extend_from_slice(b"-00-00T00:00:00.000Z");
    let fields = [millisecond, second, minute, hour, day, month + 1, year.abs()];
    for (digits, mut field) in text.rsplit_mut(|&byte| byte != b'0').skip(1).zip(fields) {
        for digit in digits.iter_mut().rev() {
            *digit += (field % 10) as u8;
            field /= 10;
        }
    }
    text
}

pub fn locale_date(vm: &mut Vm, time: i64) -> String {
    let [year, month, day, ..] = calendar::split(zone::to_local(vm, time));
    format!("{}/{day}/{}", month + 1, if year > 0 { year } else { 1 - year })
}

pub fn locale_time(vm: &mut Vm, time: i64) -> String {
    let [.., hour, minute, second, _] = calendar::split(zone::to_local(vm, time));
    format!("{}:{minute:02}:{second:02} {}", (hour + 11) % 12 + 1, if hour < 12 { "AM" } else { "PM" })
}

pub fn locale_date_and_time(vm: &mut Vm, time: i64) -> String {
    format!("{}, {}", locale_date(vm, time), locale_time(vm, time))
}
