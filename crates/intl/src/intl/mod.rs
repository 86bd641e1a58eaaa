//! `Intl`. <https://tc39.es/ecma402/#intl-object>

mod case;
mod class;
mod collator;
mod data;
pub mod date_time;
mod display_names;
pub mod duration;
mod list;
mod locale;
mod number;
mod options;
mod parts;
mod plural;
mod relative_time;
mod report;
mod segmenter;

use data::Table;
use report::string_array;
use smallblock_vm::library::{Declaration, Definition, method, to_string_tag};
use smallblock_vm::supplied::link;
use smallblock_vm::{Call, Completion, Vm, error};

use crate::definition::ordinary_object;

pub static NAMESPACE: Definition = ordinary_object(&[&[
    method("getCanonicalLocales", 1, locale::negotiation::get_canonical_locales),
    method("supportedValuesOf", 1, supported_values_of),
    link("DateTimeFormat", &date_time::CONSTRUCTOR),
    link("NumberFormat", &number::CONSTRUCTOR),
    link("Collator", &collator::CONSTRUCTOR),
    link("PluralRules", &plural::CONSTRUCTOR),
    link("RelativeTimeFormat", &relative_time::CONSTRUCTOR),
    link("ListFormat", &list::CONSTRUCTOR),
    link("Locale", &locale::CONSTRUCTOR),
    link("DisplayNames", &display_names::CONSTRUCTOR),
    link("Segmenter", &segmenter::CONSTRUCTOR),
    link("DurationFormat", &duration::CONSTRUCTOR),
    to_string_tag("Intl"),
]]);

// These replace the core library's methods, which know only `en-US`.
pub const STRING_METHODS: &[Declaration] = &[
    method("localeCompare", 1, collator::locale_compare),
    method("toLocaleLowerCase", 0, case::convert::<false>),
    method("toLocaleUpperCase", 0, case::convert::<true>),
];
pub const NUMBER_METHODS: &[Declaration] = &[method("toLocaleString", 0, number::number_to_locale_string)];
pub const BIGINT_METHODS: &[Declaration] = &[method("toLocaleString", 0, number::bigint_to_locale_string)];
pub use date_time::DATE_METHODS;

/// <https://tc39.es/ecma402/#sec-intl.supportedvaluesof>
fn supported_values_of(vm: &mut Vm, call: Call) -> Completion {
    let table = Table::supplemental();
    let mut values: Vec<&str> = match options::to_string(vm, call.arg(0))?.as_str() {
        "calendar" => date_time::calendar::ids().collect(),
        "collation" => collator::COLLATIONS.into(),
        "currency" => table.text(&["currencies"]).split(' ').collect(),
        "numberingSystem" => table.under(&["digits"]).map(|(name, _)| name).collect(),
        "timeZone" => date_time::zone::primary_names(None),
        "unit" => number::unit::simple_units().collect(),
        key => return Err(error::range_error(vm, &format!("Invalid key : {key}"))),
    };
    values.sort_unstable();
    string_array(vm, values)
}
