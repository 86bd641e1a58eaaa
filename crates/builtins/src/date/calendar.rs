//! The proleptic Gregorian calendar, over milliseconds since 1970.
//!
//! The conversions count years from March, which puts the leap day last, in eras of 400 years that all look alike.

/// A time by the indices below. Months count from zero and days from one.
pub type Fields<T> = [T; 7];

pub const YEAR: usize = 0;
pub const MONTH: usize = 1;
pub const DAY: usize = 2;
pub const HOUR: usize = 3;
pub const MINUTE: usize = 4;
pub const SECOND: usize = 5;
pub const MILLISECOND: usize = 6;

pub const MS_PER_DAY: i64 = 86_400_000;
pub const DAYS_PER_ERA: i64 = 146_097;
pub const MAX_TIME: f64 = 8.64e15;
/// From 1 March of year 0 to 1 January 1970.
const DAYS_BEFORE_1970: i64 = 719_468;
/// A year further off than this is out of range, whatever the other fields add.
const MAX_YEAR: f64 = 1e9;

/// <https://tc39.es/ecma262/#sec-timeclip>
pub fn clip(time: f64) -> f64 {
    if time.abs() <= MAX_TIME { time as i64 as f64 } else { f64::NAN }
}

/// <https://tc39.es/ecma262/#sec-makefullyear>
pub fn full_year(year: f64) -> f64 {
    if (0.0..=99.0).contains(&year.trunc()) { 1900.0 + year.trunc() } else { year }
}

/// Zero for Sunday.
pub fn weekday(time: i64) -> i64 {
    (time.div_euclid(MS_PER_DAY) + 4).rem_euclid(7)
}

#[inline(always)]
pub fn split(time: i64) -> Fields<i64> {
    let (days, ms) = (time.div_euclid(MS_PER_DAY) + DAYS_BEFORE_1970, time.rem_euclid(MS_PER_DAY));
    let (era, day) = (days.div_euclid(DAYS_PER_ERA), days.rem_euclid(DAYS_PER_ERA));
    let year = (day - day / 1460 + day / 36_524 - day / (DAYS_PER_ERA - 1)) / 365;
    let day = day - (year * 365 + year / 4 - year / 100);
    let month = (day * 5 + 2) / 153;
    let (year, day) = (era * 400 + year + (month + 2) / 12, day - (month * 153 + 2) / 5 + 1);
    [year, (month + 2) % 12, day, ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60, ms % 1000]
}

/// The time for fields of any size, or NaN. It is not clipped. <https://tc39.es/ecma262/#sec-makedate>
pub fn join(fields: Fields<f64>) -> f64 {
    let [year, month, day, hour, minute, second, millisecond] = fields.map(f64::trunc);
    if !fields.iter().all(|field| field.is_finite()) || year.abs() > MAX_YEAR || month.abs() > MAX_YEAR * 12.0 {
        return f64::NAN;
    }
    let months = year as i64 * 12 + month as i64 - 2;
    let (year, month) = (months.div_euclid(12), months.rem_euclid(12));
    let (era, year) = (year.div_euclid(400), year.rem_euclid(400));
    let first = era * DAYS_PER_ERA + year * 365 + year / 4 - year / 100 + (month * 153 + 2) / 5 - DAYS_BEFORE_1970;
    (first as f64 + day - 1.0) * MS_PER_DAY as f64 + (hour * 3.6e6 + minute * 6e4 + second * 1e3 + millisecond)
}
