//! `Temporal`. `temporal_rs` does the parsing and the arithmetic; this module reads a script's arguments in the order
//! that the specification makes observable, and wraps the results.

mod class;
mod convert;
mod duration;
mod fields;
mod instant;
#[cfg(feature = "intl")]
pub mod locale;
mod methods;
mod month_count;
mod now;
mod options;
mod plain_date;
mod plain_date_time;
mod plain_month_day;
mod plain_time;
mod plain_year_month;
mod zone;
mod zoned_date_time;

pub use instant::DATE_METHODS;
use smallblock_vm::library::{Definition, to_string_tag};
use smallblock_vm::supplied::link;

use crate::definition::ordinary_object;

pub static NAMESPACE: Definition = ordinary_object(&[&[
    link("Now", &now::NAMESPACE),
    link("PlainDate", &plain_date::CONSTRUCTOR),
    link("PlainTime", &plain_time::CONSTRUCTOR),
    link("PlainDateTime", &plain_date_time::CONSTRUCTOR),
    link("ZonedDateTime", &zoned_date_time::CONSTRUCTOR),
    link("Duration", &duration::CONSTRUCTOR),
    link("Instant", &instant::CONSTRUCTOR),
    link("PlainYearMonth", &plain_year_month::CONSTRUCTOR),
    link("PlainMonthDay", &plain_month_day::CONSTRUCTOR),
    to_string_tag("Temporal"),
]]);
