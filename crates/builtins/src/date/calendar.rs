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
#[inline]
pub fn clip(time: f64) -> f64 {
    if time.abs() <= MAX_TIME { time as i64 as f64 } else { f64::NAN }
}

/// <https://tc39.es/ecma262/#sec-makefullyear>
#[inline]
pub fn full_year(year: f64) -> f64 {
    if year > -1.0 && year < 100.0 { f64::from(1900 + year as i32) } else { year }
}

/// Zero for Sunday.
#[inline]
pub fn weekday(time: i64) -> i64 {
    (time.div_euclid(MS_PER_DAY) + 4).rem_euclid(7)
}

/// The time must be within a few days of the range of dates.
#[inline(always)]
pub fn split(time: i64) -> Fields<i64> {
    // Counting from so long ago keeps every number positive and within 32 bits, where division is cheapest.
    const ERAS: i64 = 1000;
    let time = (time + (ERAS * DAYS_PER_ERA + DAYS_BEFORE_1970) * MS_PER_DAY) as u64;
    let (days, ms) = ((time / MS_PER_DAY as u64) as u32, (time % MS_PER_DAY as u64) as u32);
    // In quarters of a day, centuries and years each have one length.
    let (century, quarters) = ((4 * days + 3) / DAYS_PER_ERA as u32, ((4 * days + 3) % DAYS_PER_ERA as u32) | 3);
    let (year, day) = (100 * century + quarters / 1461, quarters % 1461 / 4);
    let month = (day * 5 + 2) / 153;
    let (year, day) = (year + u32::from(month >= 10), day - (month * 153 + 2) / 5 + 1);
    let month = if month >= 10 { month - 10 } else { month + 2 };
    let year = i64::from(year) - ERAS * 400;
    [
        year,
        month.into(),
        day.into(),
        (ms / 3_600_000).into(),
        (ms / 60_000 % 60).into(),
        (ms / 1000 % 60).into(),
        (ms % 1000).into(),
    ]
}

/// The days from 1970 to the start of a month.
#[inline(always)]
pub fn days_before(year: i64, month: i64) -> i64 {
    let months = year * 12 + month - 2;
    let (era, months) = (months.div_euclid(400 * 12), months.rem_euclid(400 * 12) as u32);
    let (year, month) = (months / 12, months % 12);
    era * DAYS_PER_ERA + i64::from(year * 365 + year / 4 - year / 100 + (month * 153 + 2) / 5) - DAYS_BEFORE_1970
}

/// As `join`, for a count of days and for fields that fit in 32 bits. A time far out of range is not exact.
#[inline(always)]
pub fn join_exactly(days: i64, [.., hour, minute, second, millisecond]: Fields<i64>) -> i64 {
    const FAR: i64 = 1 << 32;
    days.clamp(-FAR, FAR) * MS_PER_DAY + hour * 3_600_000 + minute * 60_000 + second * 1000 + millisecond
}

/// The time for fields of any size, or NaN. It is not clipped. <https://tc39.es/ecma262/#sec-makedate>
pub fn join(fields: Fields<f64>) -> f64 {
    // `f64::trunc` is a call on processors that lack an instruction for it.
    let [year, month, day, hour, minute, second, millisecond] =
        fields.map(|field| if field.abs() < MAX_TIME { field as i64 as f64 } else { field });
    if !fields.iter().all(|field| field.is_finite()) || year.abs() > MAX_YEAR || month.abs() > MAX_YEAR * 12.0 {
        return f64::NAN;
    }
    let first = days_before(year as i64, month as i64);
    (first as f64 + day - 1.0) * MS_PER_DAY as f64 + (hour * 3.6e6 + minute * 6e4 + second * 1e3 + millisecond)
}
