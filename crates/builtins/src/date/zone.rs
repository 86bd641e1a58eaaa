//! The local time zone: the one that `TZ` names, or else the system's, when an isolate first needs it.

use std::ops::Range;
use std::{env, fs};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use smallblock_vm::Vm;
use smallblock_vm::record::Payload;

use super::calendar::{DAYS_PER_ERA, MAX_TIME, MS_PER_DAY};

const MS_PER_ERA: i64 = DAYS_PER_ERA * MS_PER_DAY;

struct Zone {
    rules: TimeZone,
    /// The latest spans of time in which the offset was wanted, each with that offset.
    recent: [(Range<i64>, i64); 2],
}

impl Payload for Zone {}

impl Default for Zone {
    fn default() -> Self {
        Self { rules: linked_rules().unwrap_or_else(TimeZone::system), recent: Default::default() }
    }
}

/// The rules that `/etc/localtime` links to. `TimeZone::system` lists the whole database to find them, which takes half a
/// millisecond.
fn linked_rules() -> Option<TimeZone> {
    const LINK: &str = "/etc/localtime";
    let target = fs::read_link(LINK).ok().filter(|_| env::var_os("TZ").is_none())?;
    TimeZone::tzif(target.to_str()?.rsplit_once("zoneinfo/")?.1, &fs::read(LINK).ok()?).ok()
}

/// The second that holds `time`, moved by whole eras if it is beyond the years that `jiff` can name.
pub fn timestamp(time: i64) -> Timestamp {
    const LAST_ERA: i64 = 16;
    let excess = time / MS_PER_ERA - (time / MS_PER_ERA).clamp(-LAST_ERA, LAST_ERA);
    Timestamp::from_second((time - excess * MS_PER_ERA).div_euclid(1000)).unwrap_or_default()
}

impl Zone {
    /// How many milliseconds local time is ahead.
    #[inline(always)]
    fn offset(&mut self, time: i64) -> i64 {
        match self.recent {
            [(ref span, offset), _] | [_, (ref span, offset)] if span.contains(&time) => offset,
            _ => self.look_up(time),
        }
    }

    #[inline(never)]
    fn look_up(&mut self, time: i64) -> i64 {
        let (at, after) = (timestamp(time), timestamp(time + 1000));
        let offset = i64::from(self.rules.to_offset(at).seconds()) * 1000;
        if at.as_second() == time.div_euclid(1000) && after > at {
            let start = self.rules.preceding(after).next().map_or(i64::MIN, |it| it.timestamp().as_millisecond());
            let end = self.rules.following(at).next().map_or(i64::MAX, |it| it.timestamp().as_millisecond());
            self.recent.swap(0, 1);
            self.recent[0] = (start..end, offset);
        }
        offset
    }
}

pub fn local_rules(vm: &mut Vm) -> TimeZone {
    vm.extension::<Zone>().rules.clone()
}

#[inline(always)]
pub fn to_local(vm: &mut Vm, time: i64) -> i64 {
    time + vm.extension::<Zone>().offset(time)
}

/// A local time that was skipped or repeated takes the offset from before the change.
///
/// <https://tc39.es/ecma262/#sec-utc-t>
pub fn to_utc(vm: &mut Vm, local: f64) -> f64 {
    if local.is_nan() || local.abs() > MAX_TIME + MS_PER_DAY as f64 {
        return f64::NAN;
    }
    exactly_to_utc(vm, local as i64) as f64
}

/// As `to_utc`. A time far out of range stays so.
#[inline(always)]
pub fn exactly_to_utc(vm: &mut Vm, local: i64) -> i64 {
    let zone = vm.extension::<Zone>();
    let (before, after) = (zone.offset(local - MS_PER_DAY), zone.offset(local + MS_PER_DAY));
    let has_changed = before != after && zone.offset(local - before) != before && zone.offset(local - after) == after;
    local - if has_changed { after } else { before }
}

/// The zone's English name at a time, if it is one of the most used.
pub fn name(vm: &mut Vm, time: i64) -> Option<&'static str> {
    let info = vm.extension::<Zone>().rules.to_offset_info(timestamp(time));
    Some(match (info.abbreviation(), info.offset().seconds() / 60) {
        ("UTC", 0) => "Coordinated Universal Time",
        ("GMT", 0) => "Greenwich Mean Time",
        ("BST", 60) => "British Summer Time",
        ("WET", 0) => "Western European Standard Time",
        ("WEST", 60) => "Western European Summer Time",
        ("CET", 60) => "Central European Standard Time",
        ("CEST", 120) => "Central European Summer Time",
        ("EET", 120) => "Eastern European Standard Time",
        ("EEST", 180) => "Eastern European Summer Time",
        ("MSK", 180) => "Moscow Standard Time",
        ("IST", 330) => "India Standard Time",
        ("CST", 480) => "China Standard Time",
        ("JST", 540) => "Japan Standard Time",
        ("KST", 540) => "Korean Standard Time",
        ("AEST", 600) => "Australian Eastern Standard Time",
        ("AEDT", 660) => "Australian Eastern Daylight Time",
        ("NZST", 720) => "New Zealand Standard Time",
        ("NZDT", 780) => "New Zealand Daylight Time",
        ("EST", -300) => "Eastern Standard Time",
        ("EDT", -240) => "Eastern Daylight Time",
        ("CST", -360) => "Central Standard Time",
        ("CDT", -300) => "Central Daylight Time",
        ("MST", -420) => "Mountain Standard Time",
        ("MDT", -360) => "Mountain Daylight Time",
        ("PST", -480) => "Pacific Standard Time",
        ("PDT", -420) => "Pacific Daylight Time",
        _ => return None,
    })
}
