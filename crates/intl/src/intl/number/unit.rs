//! Units of measurement.

use crate::intl::data::Table;
use crate::intl::options::{Choice, Width};
use crate::intl::parts::Parts;

pub fn simple_units() -> impl Iterator<Item = &'static str> {
    Table::supplemental().text(&["units"]).split(' ')
}

/// <https://tc39.es/ecma402/#sec-iswellformedunitidentifier>
pub fn is_identifier(text: &str) -> bool {
    text.splitn(2, "-per-").all(|unit| simple_units().any(|it| it == unit))
}

/// Such as `{0} meters per hour`, for a plural form.
fn pattern(table: &Table, unit: &str, width: Width, count: &str) -> Option<String> {
    let get = |unit, form| table.get(&["unit", width.name(), unit, form]);
    let counted = |unit, count| get(unit, count).or_else(|| get(unit, "other"));
    if let Some(pattern) = counted(unit, count) {
        return Some(pattern.into());
    }
    let (numerator, denominator) = unit.split_once("-per-")?;
    let per = match get(denominator, "per") {
        Some(per) => per.into(),
        None => {
            let name = counted(denominator, "one")?.replace("{0}", "");
            table.get(&["unit", width.name(), "per"])?.replace("{1}", name.trim())
        }
    };
    Some(per.replace("{0}", counted(numerator, count)?))
}

pub fn with_name(table: &Table, unit: &str, width: Width, amount: &Parts, count: &str) -> Parts {
    let pattern = pattern(table, unit, width, count).unwrap_or_else(|| format!("{{0}} {unit}"));
    let mut parts = Parts::default();
    // A form that implies the number, such as Arabic's dual, has no place for it.
    for (index, text) in pattern.split("{0}").enumerate() {
        if index > 0 {
            parts.append(amount, "");
        }
        parts.push_trimmed("unit", text);
    }
    parts
}
