//! Time zones. Their rules come from the source that `Date` uses, and their names from ICU4X.

use icu_datetime::NoCalendarFormatter;
use icu_datetime::fieldsets::enums::ZoneFieldSet;
use icu_datetime::fieldsets::zone;
use icu_time::zone::iana::IanaParserExtended;
use icu_time::zone::{UtcOffset, ZoneNameTimestamp};
use jiff::tz::{Offset, TimeZone};
use smallblock_builtins::time;
use smallblock_vm::Vm;

use super::pattern::Symbol;
use crate::intl::locale::negotiation::Resolved;
use crate::intl::number::symbols::NumberingSystem;

const UTC: &str = "UTC";

/// The zones that are not aliases, in order: all of them, or those of a region.
pub fn primary_names(region: Option<&str>) -> Vec<&'static str> {
    let zones = IanaParserExtended::new().iter().filter(|zone| !zone.time_zone.is_unknown());
    // A place's identifier begins with the code of its region.
    let is_in =
        |id: &str, region: &str| id.len() >= 5 && !id.starts_with("utc") && id[..2].eq_ignore_ascii_case(region);
    let zones = zones.filter(|zone| region.is_none_or(|region| is_in(zone.time_zone.as_str(), region)));
    let mut names: Vec<_> =
        zones.map(|zone| if matches!(zone.canonical, "Etc/UTC" | "Etc/GMT") { UTC } else { zone.canonical }).collect();
    // CLDR counts a few names such as `CST6CDT` as zones, which IANA has since made aliases.
    names.retain(|name| name.contains('/') || *name == UTC);
    names.sort_unstable();
    names.dedup();
    names
}

#[derive(Clone)]
pub struct Zone {
    pub name: String,
    rules: TimeZone,
    id: icu_time::TimeZone,
}

impl Zone {
    pub fn local(vm: &mut Vm) -> Self {
        let rules = time::local_rules(vm);
        let name = rules.iana_name().filter(|&name| name != "Etc/UTC").unwrap_or(UTC);
        let id = if rules.iana_name().is_some() || rules.is_unknown() {
            icu_time::TimeZone::from_iana_id(name)
        } else {
            icu_time::TimeZone::UNKNOWN
        };
        Self { name: name.into(), id, rules }
    }

    /// An IANA name in any case, or an offset such as `+05:30`.
    pub fn named(name: &str) -> Option<Self> {
        if let Some(minutes) = parse_offset(name) {
            let name =
                format!("{}{:02}:{:02}", if minutes < 0 { '-' } else { '+' }, minutes.abs() / 60, minutes.abs() % 60);
            let id =
                if minutes == 0 { icu_time::TimeZone::from_iana_id("Etc/GMT") } else { icu_time::TimeZone::UNKNOWN };
            return Some(Self { name, rules: Offset::from_seconds(minutes * 60).ok()?.to_time_zone(), id });
        }
        let known = Some(IanaParserExtended::new().parse(name)).filter(|known| !known.time_zone.is_unknown())?;
        // Some systems install the aliases separately.
        let rules = TimeZone::get(known.normalized).or_else(|_| TimeZone::get(known.canonical)).ok();
        let rules = rules.or((known.normalized == UTC).then_some(TimeZone::UTC))?;
        Some(Self { name: known.normalized.into(), rules, id: known.time_zone })
    }

    /// How many seconds local time is ahead, at a time in milliseconds.
    pub fn offset(&self, time: i64) -> i32 {
        self.rules.to_offset(time::timestamp(time)).seconds()
    }
}

/// In minutes.
fn parse_offset(text: &str) -> Option<i32> {
    let number =
        |tens: u8, ones: u8| Some((char::from(tens).to_digit(10)? * 10 + char::from(ones).to_digit(10)?) as i32);
    let (sign, hours, minutes) = match *text.as_bytes() {
        [sign, a, b] => (sign, number(a, b)?, 0),
        [sign, a, b, c, d] | [sign, a, b, b':', c, d] => (sign, number(a, b)?, number(c, d)?),
        _ => return None,
    };
    (hours < 24 && minutes < 60 && b"+-".contains(&sign))
        .then(|| (hours * 60 + minutes) * if sign == b'-' { -1 } else { 1 })
}

/// Names zones in one locale and form.
pub struct ZoneNamer {
    formatter: NoCalendarFormatter<ZoneFieldSet>,
    /// The plus and minus signs of numbers, which ICU4X puts in offsets, each with the one that CLDR has for them.
    signs: Vec<(&'static str, &'static str)>,
}

impl ZoneNamer {
    pub fn new(locale: &Resolved, symbol: Symbol) -> Option<Self> {
        let form = match (symbol.letter, symbol.length == 4) {
            (b'z', false) => ZoneFieldSet::SpecificShort(zone::SpecificShort),
            (b'z', true) => ZoneFieldSet::SpecificLong(zone::SpecificLong),
            (b'v', false) => ZoneFieldSet::GenericShort(zone::GenericShort),
            (b'v', true) => ZoneFieldSet::GenericLong(zone::GenericLong),
            (_, false) => ZoneFieldSet::LocalizedOffsetShort(zone::LocalizedOffsetShort),
            (_, true) => ZoneFieldSet::LocalizedOffsetLong(zone::LocalizedOffsetLong),
        };
        let table = locale.table();
        let of_offsets = table.text(&["zone/offset"]).split(';').filter_map(|pattern| pattern.split('H').next());
        let of_numbers = ["plusSign", "minusSign"].map(|sign| table.text(&["number/latn/symbol", sign]));
        let locale: icu_locale::Locale = format!("{}-u-nu-latn", locale.id).parse().ok()?;
        let formatter = NoCalendarFormatter::try_new(locale.into(), form).ok()?;
        Some(Self { formatter, signs: of_numbers.into_iter().zip(of_offsets).collect() })
    }

    pub fn name(&self, zone: &Zone, time: i64, system: &NumberingSystem) -> String {
        let info = zone.id.with_offset(Some(UtcOffset::from_seconds_unchecked(zone.offset(time))));
        let info = info.with_zone_name_timestamp(ZoneNameTimestamp::from_epoch_seconds(time.div_euclid(1000)));
        let name = self.formatter.format(&info).to_string();
        if !name.contains(|it: char| it.is_ascii_digit()) {
            return name;
        }
        system.localize(&self.signs.iter().fold(name, |name, (from, to)| name.replace(from, to)))
    }
}
