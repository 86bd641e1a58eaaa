//! `cargo xtask cldr`: extracts from CLDR's JSON what `Intl` needs and ICU4X's compiled data lacks.
//!
//! The result is a series of tables. Each is a line with its name, its parent's name and a length, and then that many
//! bytes of deflated `key<TAB>value` lines. A locale's table holds only what differs from its parent's, with an empty
//! value for a currency symbol that it does without.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use clap::Args;
use serde_json::Value;

use crate::{process, workspace};

/// The release that ICU4X's own data comes from.
const VERSION: &str = "48.2.0";
const PACKAGES: [&str; 6] = ["core", "bcp47", "dates-full", "localenames-full", "numbers-full", "units-full"];
const ROOT: &str = "und";

/// <https://tc39.es/ecma402/#table-sanctioned-single-unit-identifiers>
const UNITS: &str = "acre bit byte celsius centimeter day degree fahrenheit fluid-ounce foot gallon gigabit gigabyte \
    gram hectare hour inch kilobit kilobyte kilogram kilometer liter megabit megabyte meter microsecond mile \
    mile-scandinavian milliliter millimeter millisecond minute month nanosecond ounce percent petabyte pound second \
    stone terabit terabyte week yard year";

#[derive(Args)]
pub struct Options {
    /// A `node_modules` folder that holds the `cldr-*` packages [default: install them with npm]
    #[arg(long, value_name = "PATH")]
    packages: Option<PathBuf>,
}

type Table = BTreeMap<String, String>;

pub fn run(options: &Options) -> Result<()> {
    let source = Source(options.packages.clone().map_or_else(install, Ok)?);
    let coverage = source.read("core/coverageLevels")?;
    let names = entries(&coverage["effectiveCoverageLevels"]).map(|(name, _)| name).chain([ROOT]);
    let names = names.filter(|name| source.0.join("cldr-numbers-full/main").join(name).exists());
    let mut locales = names.map(|name| Ok((name, source.locale(name)?))).collect::<Result<BTreeMap<_, _>>>()?;
    add_root_symbols(&mut locales);

    let mut output = Vec::new();
    write(&mut output, "supplemental", "-", source.supplemental()?.iter());
    let parents = &source.read("core/supplemental/parentLocales")?["supplemental"]["parentLocales"]["parentLocale"];
    let parent_of = |name: &str| {
        let truncated = name.rsplit_once('-').map(|(start, _)| start);
        let candidates = [parents[name].as_str(), truncated, Some(ROOT)];
        candidates.into_iter().flatten().find_map(|parent| locales.get_key_value(parent)).filter(|_| name != ROOT)
    };
    let empty = String::new();
    for (name, table) in &locales {
        let parent = parent_of(name);
        let own = table.iter().filter(|&(key, value)| parent.is_none_or(|(_, it)| it.get(key) != Some(value)));
        let inherited = parent.into_iter().flat_map(|(_, it)| it.keys());
        let dropped = inherited.filter(|key| key.starts_with("currency/") && !table.contains_key(*key));
        write(&mut output, name, parent.map_or("-", |(name, _)| name), own.chain(dropped.map(|key| (key, &empty))));
    }
    for name in source.read("core/defaultContent")?["defaultContent"].as_array().into_iter().flatten() {
        let name = name.as_str().unwrap_or_default();
        let mut ancestors = name.rmatch_indices('-').map(|(end, _)| &name[..end]);
        if let Some(parent) = ancestors.find(|it| locales.contains_key(it)).filter(|_| !locales.contains_key(name)) {
            write(&mut output, name, parent, [].into_iter());
        }
    }
    Ok(fs::write(workspace::root().join("crates/intl/data/cldr.bin"), output)?)
}

fn install() -> Result<PathBuf> {
    let folder = workspace::target().join("cldr");
    fs::create_dir_all(&folder)?;
    let packages = PACKAGES.map(|package| format!("cldr-{package}@{VERSION}"));
    process::run(Command::new("npm").args(["install", "--ignore-scripts", "--prefix"]).arg(&folder).args(packages))?;
    Ok(folder.join("node_modules"))
}

fn write<'a>(output: &mut Vec<u8>, name: &str, parent: &str, rows: impl Iterator<Item = (&'a String, &'a String)>) {
    let text: String = rows.map(|(key, value)| format!("{key}\t{value}\n")).collect();
    let bytes = miniz_oxide::deflate::compress_to_vec(text.as_bytes(), 10);
    output.extend(format!("{name} {parent} {}\n", bytes.len()).bytes().chain(bytes));
}

fn entries(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

fn words(value: &Value) -> impl Iterator<Item = &str> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str).flat_map(str::split_whitespace)
}

/// Copies a string, or a tree of them with the paths as keys. Variants and grammatical cases are left out.
fn copy(table: &mut Table, key: &str, value: &Value) {
    if let Some(text) = value.get("_value").unwrap_or(value).as_str() {
        table.insert(key.into(), text.into());
    } else {
        for (name, child) in entries(value).filter(|(name, _)| !name.contains("-alt-")) {
            copy(table, &format!("{key}/{}", name.replace("-count-", "/")), child);
        }
    }
}

/// The JSON omits the symbols that the root locale has for these numbering systems.
fn add_root_symbols(locales: &mut BTreeMap<&str, Table>) {
    for (prefix, lender) in [("number/arab/symbol/", "ar-EG"), ("number/arabext/symbol/", "ur-IN")] {
        let is_wanted = |key: &str| key.starts_with(prefix) && !key.ends_with("nan");
        let symbols: Table = locales[lender].clone().into_iter().filter(|(key, _)| is_wanted(key)).collect();
        for table in locales.values_mut() {
            symbols.iter().for_each(|(key, value)| _ = table.entry(key.clone()).or_insert(value.clone()));
        }
    }
}

/// The identifier that locale tags use for a calendar.
fn calendar_id(name: &str) -> &str {
    match name {
        "gregorian" => "gregory",
        "ethiopic-amete-alem" => "ethioaa",
        _ => name,
    }
}

struct Source(PathBuf);

impl Source {
    fn read(&self, path: &str) -> Result<Value> {
        let file = self.0.join(format!("cldr-{path}.json"));
        Ok(serde_json::from_slice(&fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?)?)
    }

    fn locale(&self, name: &str) -> Result<Table> {
        let read = |package: &str, file: &str| {
            self.read(&format!("{package}-full/main/{name}/{file}")).map(|mut it| it["main"][name].take())
        };
        let mut table = Table::new();
        numbers(&mut table, &read("numbers", "numbers")?["numbers"]);
        // ICU4X has symbols, but shows the root locale's where a locale prefers the code.
        for (code, data) in entries(&read("numbers", "currencies")?["numbers"]["currencies"]) {
            for (width, key) in [("short", "symbol"), ("narrow", "symbol-alt-narrow")] {
                if data[key] != code || width == "narrow" {
                    copy(&mut table, &format!("currency/{width}/{code}"), &data[key]);
                }
            }
        }
        copy(&mut table, "zone/offset", &read("dates", "timeZoneNames")?["dates"]["timeZoneNames"]["hourFormat"]);
        units(&mut table, &read("units", "units")?["units"]);
        for calendar in ["gregorian", "generic"] {
            let patterns = &read("dates", &format!("ca-{calendar}"))?["dates"]["calendars"][calendar];
            dates(&mut table, calendar, patterns);
        }
        let fields = "era year quarter month week weekday day dayperiod hour minute second zone";
        for (field, data) in entries(&read("dates", "dateFields")?["dates"]["fields"]) {
            if fields.split(' ').any(|it| field.split('-').next() == Some(it)) && !field.contains("-alt-") {
                copy(&mut table, &format!("name/field/{field}"), &data["displayName"]);
            }
        }
        let names = &read("localenames", "localeDisplayNames").unwrap_or_default()["localeDisplayNames"];
        copy(&mut table, "name/pattern", &names["localeDisplayPattern"]["localePattern"]);
        copy(&mut table, "name/separator", &names["localeDisplayPattern"]["localeSeparator"]);
        for (calendar, text) in entries(&names["types"]["calendar"]).filter(|&(calendar, _)| calendar != "core") {
            copy(&mut table, &format!("name/calendar/{}", calendar_id(calendar)), text);
        }
        Ok(table)
    }

    fn supplemental(&self) -> Result<Table> {
        let read = |file: &str, key: &str| {
            self.read(&format!("core/supplemental/{file}")).map(|mut it| it["supplemental"][key].take())
        };
        let mut table = Table::from([("units".into(), UNITS.into())]);
        for (name, system) in entries(&read("numberingSystems", "numberingSystems")?) {
            copy(&mut table, &format!("digits/{name}"), &system["_digits"]);
        }
        for (region, data) in entries(&read("timeData", "timeData")?) {
            let letters: String = words(&data["_preferred"]).chain(words(&data["_allowed"])).collect();
            table.insert(format!("hours/{region}"), letters.replace(['b', 'B'], ""));
        }
        for (region, calendars) in entries(&read("calendarPreferenceData", "calendarPreferenceData")?) {
            table
                .insert(format!("calendars/{region}"), words(calendars).map(calendar_id).collect::<Vec<_>>().join(" "));
        }
        for (language, periods) in entries(&read("dayPeriods", "dayPeriodRuleSet")?) {
            for (period, hours) in entries(periods) {
                copy(&mut table, &format!("periods/{language}/{period}"), &hours["_from"]);
            }
        }
        let currencies = self.read("numbers-full/main/en/currencies")?;
        let currencies = entries(&currencies["main"]["en"]["numbers"]["currencies"]);
        let named = currencies.filter(|(_, it)| it["displayName"].is_string()).map(|(code, _)| code);
        table.insert("currencies".into(), named.collect::<Vec<_>>().join(" "));
        for file in fs::read_dir(self.0.join("cldr-bcp47/bcp47"))? {
            let path = file?.path();
            let stem = Path::file_stem(&path).unwrap_or_default().to_string_lossy();
            aliases(&mut table, &self.read(&format!("bcp47/bcp47/{stem}"))?["keyword"]);
        }
        Ok(table)
    }
}

fn numbers(table: &mut Table, numbers: &Value) {
    copy(table, "number/system", &numbers["defaultNumberingSystem"]);
    copy(table, "number/minimumGrouping", &numbers["minimumGroupingDigits"]);
    for system in entries(numbers).filter_map(|(key, _)| key.strip_prefix("symbols-numberSystem-")) {
        let part = |kind: &str| &numbers[format!("{kind}-numberSystem-{system}")];
        let mut put = |key: &str, value: &Value| copy(table, &format!("number/{system}/{key}"), value);
        let symbols = "decimal group currencyDecimal currencyGroup percentSign plusSign minusSign approximatelySign \
            exponential infinity nan";
        symbols.split(' ').for_each(|symbol| put(&format!("symbol/{symbol}"), &part("symbols")[symbol]));
        put("decimal", &part("decimalFormats")["standard"]);
        put("percent", &part("percentFormats")["standard"]);
        put("currency", &part("currencyFormats")["standard"]);
        put("accounting", &part("currencyFormats")["accounting"]);
        put("range", &part("miscPatterns")["range"]);
        put("compact/long", &part("decimalFormats")["long"]["decimalFormat"]);
        put("compact/short", &part("decimalFormats")["short"]["decimalFormat"]);
        put("compact/currency", &part("currencyFormats")["short"]["standard"]);
    }
}

fn units(table: &mut Table, units: &Value) {
    let is_sanctioned = |unit: &str| UNITS.split(' ').any(|it| it == unit);
    copy(table, "unit/clock", &units["durationUnit-type-hms"]["durationUnitPattern"]);
    for width in ["long", "short", "narrow"] {
        copy(table, &format!("unit/{width}/per"), &units[width]["per"]["compoundUnitPattern"]);
        for (key, patterns) in entries(&units[width]) {
            let unit = key.split_once('-').map_or("", |(_category, unit)| unit);
            if unit.split("-per-").all(is_sanctioned) {
                copy(table, &format!("unit/{width}/{unit}/per"), &patterns["perUnitPattern"]);
                for (name, pattern) in entries(patterns) {
                    if let Some(count) = name.strip_prefix("unitPattern-count-") {
                        copy(table, &format!("unit/{width}/{unit}/{count}"), pattern);
                    }
                }
            }
        }
    }
}

fn dates(table: &mut Table, calendar: &str, patterns: &Value) {
    let mut put = |key: &str, value: &Value| copy(table, &format!("{calendar}/{key}"), value);
    let combined = &patterns["dateTimeFormats"];
    put("date", &patterns["dateFormats"]);
    put("time", &patterns["timeFormats"]);
    put("at", &patterns["dateTimeFormats-atTime"]["standard"]);
    if calendar == "gregorian" {
        put("period", &patterns["dayPeriods"]["format"]);
    }
    put("glue", &combined["medium"]);
    put("append", &combined["appendItems"]);
    put("fallback", &combined["intervalFormats"]["intervalFormatFallback"]);
    // No option asks for quarters or weeks, and the keys that are not skeletons have other letters too.
    let is_wanted = |skeleton: &str| skeleton.chars().all(|letter| "GyMLEcdaBhHKkmsvz".contains(letter));
    for (kind, list) in [("skeleton", "availableFormats"), ("interval", "intervalFormats")] {
        for (skeleton, pattern) in entries(&combined[list]).filter(|(skeleton, _)| is_wanted(skeleton)) {
            put(&format!("{kind}/{skeleton}"), pattern);
        }
    }
}

/// The old names of the values of extension keys.
fn aliases(table: &mut Table, extensions: &Value) {
    let is_value = |name: &str| {
        name.split('-').all(|it| (3..=8).contains(&it.len()) && it.bytes().all(|byte| byte.is_ascii_alphanumeric()))
    };
    for (key, values) in entries(extensions).flat_map(|(_, keys)| entries(keys)) {
        for (name, data) in entries(values) {
            if let Some(preferred) = data["_preferred"].as_str() {
                table.insert(format!("alias/{key}/{name}"), preferred.into());
                continue;
            }
            for alias in words(&data["_alias"]).map(str::to_lowercase).filter(|it| is_value(it) && it != name) {
                table.entry(format!("alias/{key}/{alias}")).or_insert(name.into());
            }
        }
    }
}
