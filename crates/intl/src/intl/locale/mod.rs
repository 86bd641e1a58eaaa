//! `Intl.Locale`. <https://tc39.es/ecma402/#locale-objects>

pub mod negotiation;
pub mod preferences;
pub mod tag;

use std::rc::Rc;

use icu_calendar::week::WeekInformation;
use icu_locale::LocaleDirectionality;
use smallblock_builtins::receiver;
use smallblock_vm::library::{Definition, getter, method, to_string_tag};
use smallblock_vm::record::Payload;
use smallblock_vm::{Array, Call, Completion, JsString, Value, Vm, error, supplied};
use tag::{BaseName, Tag};

use super::class::{self, Class};
use super::collator::{self, CaseFirst};
use super::date_time::zone;
use super::options::{self, Choice, Options};
use super::report::{Report, string_array};
use crate::definition::{constructor, ordinary_object};
use preferences::HourCycle;

pub static CONSTRUCTOR: Definition = constructor("Locale", 1, construct, &[&[supplied::prototype(&PROTOTYPE)]]);

static PROTOTYPE: Definition = ordinary_object(&[&[
    supplied::link("constructor", &CONSTRUCTOR),
    method("toString", 0, |vm, call| read(vm, call, |tag| Some(tag.to_string()))),
    method("maximize", 0, |vm, call| transform(vm, call, BaseName::maximized)),
    method("minimize", 0, |vm, call| transform(vm, call, BaseName::minimized)),
    getter("language", |vm, call| read(vm, call, |tag| Some(tag.base.language.clone()))),
    getter("script", |vm, call| read(vm, call, |tag| tag.base.script.clone())),
    getter("region", |vm, call| read(vm, call, |tag| tag.base.region.clone())),
    getter("variants", |vm, call| read(vm, call, |tag| Some(tag.base.variants.join("-")).filter(|it| !it.is_empty()))),
    getter("baseName", |vm, call| read(vm, call, |tag| Some(tag.base.to_string()))),
    getter("calendar", |vm, call| keyword(vm, call, "ca")),
    getter("caseFirst", |vm, call| keyword(vm, call, "kf")),
    getter("collation", |vm, call| keyword(vm, call, "co")),
    getter("firstDayOfWeek", |vm, call| keyword(vm, call, "fw")),
    getter("hourCycle", |vm, call| keyword(vm, call, "hc")),
    getter("numeric", |vm, call| Ok((class::this::<Locale>(vm, call)?.0.keyword("kn") == Some("")).into())),
    getter("numberingSystem", |vm, call| keyword(vm, call, "nu")),
    method("getCalendars", 0, |vm, call| list(vm, call, "ca", preferences::calendars)),
    method("getCollations", 0, |vm, call| list(vm, call, "co", |tag| collator::collations(&tag.base))),
    method("getHourCycles", 0, |vm, call| list(vm, call, "hc", |tag| vec![preferences::hour_cycles(tag)[0].name()])),
    method("getNumberingSystems", 0, |vm, call| list(vm, call, "nu", |tag| vec![preferences::numbering_system(tag)])),
    method("getTimeZones", 0, get_time_zones),
    method("getTextInfo", 0, get_text_info),
    method("getWeekInfo", 0, get_week_info),
    to_string_tag(Locale::NAME),
]]);

const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

pub struct Locale(Tag);

impl Payload for Locale {}

impl Class for Locale {
    const NAME: &str = "Intl.Locale";

    fn prototype() -> &'static Definition {
        &PROTOTYPE
    }
}

/// <https://tc39.es/ecma402/#sec-Intl.Locale>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    let new_target = receiver::new_target(vm, call, Locale::NAME)?;
    let prototype = supplied::prototype_for(vm, new_target, &PROTOTYPE)?;
    let text = match call.arg(0) {
        value if supplied::data::<Rc<Locale>>(value).is_some() => negotiation::to_tag(vm, value)?.to_string(),
        value if value.is_string() || value.is_object() => options::to_string(vm, value)?,
        _ => {
            let message = "First argument to Intl.Locale constructor can't be empty or missing";
            return Err(error::type_error(vm, message));
        }
    };
    let options = Options::coerce(vm, call.arg(1), Locale::NAME)?;
    let mut tag = Tag::parse(&text).ok_or_else(|| error::range_error(vm, "Incorrect locale information provided"))?;
    tag.base = updated(vm, tag.base, options)?;

    let is_first_day = |text: &str| matches!(text.as_bytes(), [b'0'..=b'7']) || tag::is_keyword_value(text);
    let day_name = |text: String| match text.as_bytes() {
        [digit] => WEEKDAYS[usize::from(digit - b'0' + 6) % 7].into(),
        _ => text,
    };
    let keywords = [
        ("ca", options.keyword(vm, "calendar")?),
        ("co", options.keyword(vm, "collation")?),
        ("fw", options.checked(vm, "firstDayOfWeek", is_first_day)?.map(day_name)),
        ("hc", options.choice::<HourCycle>(vm, "hourCycle")?.map(|it| it.name().into())),
        ("kf", options.choice::<CaseFirst>(vm, "caseFirst")?.map(|it| it.name().into())),
        ("kn", options.boolean(vm, "numeric")?.map(|it| it.to_string())),
        ("nu", options.keyword(vm, "numberingSystem")?),
    ];
    let given = keywords.into_iter().filter_map(|(key, value)| Some((key.into(), tag::canonical_value(key, &value?))));
    tag.keywords.extend(given);
    Ok(supplied::instance(vm, prototype, Rc::new(Locale(tag))).into())
}

/// <https://tc39.es/ecma402/#sec-updatelanguageid>
fn updated(vm: &mut Vm, base: BaseName, options: Options) -> Completion<BaseName> {
    fn parse_variants(text: &str) -> Option<Vec<String>> {
        tag::parse_variants(&text.to_ascii_lowercase())
    }
    let language = options.checked(vm, "language", tag::is_language)?.map(|it| it.to_ascii_lowercase());
    let script = options.checked(vm, "script", tag::is_script)?.map(|it| tag::title_case(&it));
    let region = options.checked(vm, "region", tag::is_region)?.map(|it| it.to_ascii_uppercase());
    let variants = options.checked(vm, "variants", |text| parse_variants(text).is_some())?;
    let base = BaseName {
        language: language.unwrap_or(base.language),
        script: script.or(base.script),
        region: region.or(base.region),
        variants: variants.and_then(|text| parse_variants(&text)).unwrap_or(base.variants),
    };
    Ok(base.canonical())
}

fn read(vm: &mut Vm, call: Call, part: impl FnOnce(&Tag) -> Option<String>) -> Completion {
    let text = part(&class::this::<Locale>(vm, call)?.0);
    Ok(text.map_or(Value::UNDEFINED, |text| JsString::new(vm, &text).into()))
}

fn keyword(vm: &mut Vm, call: Call, key: &str) -> Completion {
    read(vm, call, |tag| tag.keywords.get(key).cloned())
}

fn transform(vm: &mut Vm, call: Call, change: fn(&BaseName) -> BaseName) -> Completion {
    let mut tag = class::this::<Locale>(vm, call)?.0.clone();
    tag.base = change(&tag.base);
    Ok(class::instance(vm, Locale(tag)).into())
}

/// The value that the tag gives a key, or else those in use in the locale.
fn list(vm: &mut Vm, call: Call, key: &str, in_use: fn(&Tag) -> Vec<&'static str>) -> Completion {
    let tag = &class::this::<Locale>(vm, call)?.0;
    string_array(vm, tag.keyword(key).map_or_else(|| in_use(tag), |value| vec![value]))
}

/// <https://tc39.es/ecma402/#sec-Intl.Locale.prototype.getTimeZones>
fn get_time_zones(vm: &mut Vm, call: Call) -> Completion {
    match &class::this::<Locale>(vm, call)?.0.base.region {
        Some(region) => string_array(vm, zone::primary_names(Some(region))),
        None => Ok(Value::UNDEFINED),
    }
}

/// <https://tc39.es/ecma402/#sec-Intl.Locale.prototype.getTextInfo>
fn get_text_info(vm: &mut Vm, call: Call) -> Completion {
    let id = class::this::<Locale>(vm, call)?.0.base.to_icu();
    let is_right_to_left = id.is_some_and(|id| LocaleDirectionality::new_extended().is_right_to_left(&id));
    Report::new(vm).text("direction", if is_right_to_left { "rtl" } else { "ltr" })?.finish()
}

/// <https://tc39.es/ecma402/#sec-Intl.Locale.prototype.getWeekInfo>
fn get_week_info(vm: &mut Vm, call: Call) -> Completion {
    let tag = &class::this::<Locale>(vm, call)?.0;
    let region: icu_locale::Locale = format!("und-{}", preferences::region(tag)).parse().expect("a region is valid");
    let week = WeekInformation::try_new(region.into()).expect("every region has week data");
    let chosen = WEEKDAYS.iter().position(|&day| tag.keyword("fw") == Some(day));
    let mut weekend: Vec<_> = week.weekend().map(|day| day as i32).collect();
    weekend.sort_unstable();
    let array = Array::new(vm);
    weekend.into_iter().try_for_each(|day| array.push(vm, Value::int(day)))?;
    let first_day = chosen.map_or(week.first_weekday as i16, |index| index as i16 + 1);
    Report::new(vm).number("firstDay", first_day)?.value("weekend", array.into())?.finish()
}
