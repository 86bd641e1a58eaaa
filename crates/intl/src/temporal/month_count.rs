//! A limit on counting months in the Chinese and Korean calendars.
//!
//! ICU4X takes time for it that grows with the square of the span, hours at the extreme, and cannot be interrupted.
//! Counting years is cheap, so that is done first.

use temporal_rs::options::Unit;
use temporal_rs::{Calendar, Duration, TemporalError, TemporalResult};

const MAX_YEARS: i64 = 5000;

/// `in_years` gives the same span with years as its largest unit.
pub fn check(
    calendar: &Calendar,
    largest_unit: Option<Unit>,
    in_years: impl FnOnce() -> TemporalResult<Duration>,
) -> TemporalResult<()> {
    let is_slow = largest_unit == Some(Unit::Month) && [Calendar::CHINESE, Calendar::DANGI].contains(calendar);
    if is_slow && in_years()?.years().abs() > MAX_YEARS {
        return Err(TemporalError::range().with_message("Too many months to count in this calendar."));
    }
    Ok(())
}
