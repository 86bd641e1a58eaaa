//! `Intl.DisplayNames`. <https://tc39.es/ecma402/#intl-displaynames-objects>

use icu_experimental::dimension::provider::currency::displayname::CurrencyDisplaynameV1;
use icu_experimental::displaynames::provider::{
    LanguageDisplayNamesV1, LocaleDisplayNamesV1, RegionDisplayNamesV1, ScriptDisplayNamesV1, VariantDisplayNamesV1,
};
use icu_experimental::provider::Baked;
use smallblock_vm::library::{Definition, method, to_string_tag};
use smallblock_vm::record::Payload;
use smallblock_vm::{Call, Completion, JsString, Value, Vm, error, supplied};

use super::class::{self, Class, Service};
use super::data;
use super::locale::negotiation::{Requested, Resolved};
use super::locale::tag::{self, BaseName, Tag};
use super::number::currency;
use super::options::{self, Choice, Options, Width, choices};
use super::report::Report;
use crate::definition::{constructor, ordinary_object};

pub static CONSTRUCTOR: Definition = constructor(
    "DisplayNames",
    2,
    class::construct::<DisplayNames>,
    &[&[supplied::prototype(&PROTOTYPE), class::SUPPORTED_LOCALES_OF]],
);

static PROTOTYPE: Definition = ordinary_object(&[&[
    supplied::link("constructor", &CONSTRUCTOR),
    method("resolvedOptions", 0, resolved_options),
    method("of", 1, of),
    to_string_tag(DisplayNames::NAME),
]]);

choices! {
    Type {
        Language = "language", Region = "region", Script = "script",
        Currency = "currency", Calendar = "calendar", DateTimeField = "dateTimeField",
    }
    Fallback { Code = "code", Nothing = "none" }
    LanguageDisplay { Dialect = "dialect", Standard = "standard" }
}

/// Each field, and what CLDR calls it.
const FIELDS: [(&str, &str); 12] = [
    ("era", "era"),
    ("year", "year"),
    ("quarter", "quarter"),
    ("month", "month"),
    ("weekOfYear", "week"),
    ("weekday", "weekday"),
    ("day", "day"),
    ("dayPeriod", "dayperiod"),
    ("hour", "hour"),
    ("minute", "minute"),
    ("second", "second"),
    ("timeZoneName", "zone"),
];

struct DisplayNames {
    locale: Resolved,
    style: Width,
    kind: Type,
    fallback: Fallback,
    language_display: LanguageDisplay,
}

impl Payload for DisplayNames {}

impl Class for DisplayNames {
    const NAME: &str = "Intl.DisplayNames";

    fn prototype() -> &'static Definition {
        &PROTOTYPE
    }
}

impl Service for DisplayNames {
    const COERCES_OPTIONS: bool = false;

    /// <https://tc39.es/ecma402/#sec-Intl.DisplayNames>
    fn new(vm: &mut Vm, locales: &Requested, options: Options) -> Completion<Self> {
        options.check_matcher(vm)?;
        Ok(Self {
            locale: locales.resolve(),
            style: options.choice(vm, "style")?.unwrap_or(Width::Long),
            kind: options.choice(vm, "type")?.ok_or_else(|| error::type_error(vm, "invalid_argument"))?,
            fallback: options.choice(vm, "fallback")?.unwrap_or(Fallback::Code),
            language_display: options.choice(vm, "languageDisplay")?.unwrap_or(LanguageDisplay::Dialect),
        })
    }
}

impl DisplayNames {
    fn by_style(&self, long: Option<&'static str>, short: Option<&'static str>) -> Option<&'static str> {
        short.filter(|_| self.style != Width::Long).or(long)
    }

    fn region(&self, code: &str) -> Option<&'static str> {
        let data = data::compiled::<RegionDisplayNamesV1>(&Baked, &self.locale.data_locale, "")?;
        let key = code.parse::<icu_locale::subtags::Region>().ok()?.to_tinystr().to_unvalidated();
        self.by_style(data.names.get(&key), data.short_names.get(&key))
    }

    fn script(&self, code: &str) -> Option<&'static str> {
        let data = data::compiled::<ScriptDisplayNamesV1>(&Baked, &self.locale.data_locale, "")?;
        let key = code.parse::<icu_locale::subtags::Script>().ok()?.to_tinystr().to_unvalidated();
        self.by_style(data.names.get(&key), data.short_names.get(&key))
    }

    fn variant(&self, code: &str) -> Option<&'static str> {
        let data = data::compiled::<VariantDisplayNamesV1>(&Baked, &self.locale.data_locale, "")?;
        data.names.get(&code.parse::<icu_locale::subtags::Variant>().ok()?.to_tinystr().to_unvalidated())
    }

    fn bare_language(&self, code: &str) -> Option<&'static str> {
        let data = data::compiled::<LanguageDisplayNamesV1>(&Baked, &self.locale.data_locale, "")?;
        let key = code.parse::<icu_locale::subtags::Language>().ok()?.to_tinystr().to_unvalidated();
        self.by_style(data.names.get(&key), data.short_names.get(&key))
    }

    /// A name of its own, such as "British English".
    fn dialect(&self, subtags: [Option<&str>; 3]) -> Option<&'static str> {
        let data = data::compiled::<LocaleDisplayNamesV1>(&Baked, &self.locale.data_locale, "")?;
        let key = subtags.into_iter().flatten().collect::<Vec<_>>().join("-");
        let name = self.by_style(data.names.get(key.as_str().into()), data.short_names.get(key.as_str().into()));
        name.filter(|_| self.language_display == LanguageDisplay::Dialect)
    }

    fn language(&self, name: &BaseName) -> Option<String> {
        let (language, script, region) = (name.language.as_str(), name.script.as_deref(), name.region.as_deref());
        let (language, script, region) = match self.dialect([Some(language), script, region]) {
            Some(dialect) => (dialect, None, None),
            None => (self.bare_language(language)?, script, region),
        };

        let or_code = |code, name: Option<&'static str>| name.or((self.fallback == Fallback::Code).then_some(code));
        let details = (script.map(|code| or_code(code, self.script(code))).into_iter())
            .chain(region.map(|code| or_code(code, self.region(code))))
            .chain(name.variants.iter().map(|code| or_code(code.as_str(), self.variant(code))));
        let details =
            details.map(|detail| Some(detail?.replace('(', "[").replace(')', "]"))).collect::<Option<Vec<_>>>()?;
        let fill = |pattern, first: &str, second: &str| {
            self.locale.table().text(&["name", pattern]).replace("{0}", first).replace("{1}", second)
        };
        let list = || details.join(&fill("separator", "", ""));
        Some(if details.is_empty() { language.into() } else { fill("pattern", language, &list()) })
    }

    fn currency(&self, code: &str) -> Option<String> {
        match self.style {
            Width::Long => data::load::<CurrencyDisplaynameV1>(&Baked, &self.locale.data_locale, code)
                .map(|it| String::from(&**it.get())),
            style => currency::symbol(&self.locale, code, style == Width::Narrow).map(String::from),
        }
    }

    /// The code in its usual case and the name for it, or `None` if the code is malformed.
    fn look_up(&self, code: &str) -> Option<(String, Option<String>)> {
        let table = self.locale.table();
        let code = match self.kind {
            Type::Language => {
                let base = Tag::parse(code).filter(|tag| !tag.has_extensions())?.base;
                return Some((base.to_string(), self.language(&base)));
            }
            Type::Region => tag::is_region(code).then(|| code.to_ascii_uppercase())?,
            Type::Script => tag::is_script(code).then(|| tag::title_case(code))?,
            Type::Currency => currency::is_code(code).then(|| code.to_ascii_uppercase())?,
            Type::Calendar => tag::is_keyword_value(code).then(|| code.to_ascii_lowercase())?,
            Type::DateTimeField => code.into(),
        };
        let name = match self.kind {
            Type::Region => self.region(&code),
            Type::Script => self.script(&code),
            Type::Currency => return Some((code.clone(), self.currency(&code))),
            Type::Calendar => table.get(&["name/calendar", &code]),
            Type::Language | Type::DateTimeField => {
                let (_, field) = FIELDS.into_iter().find(|&(name, _)| name == code)?;
                let abbreviated = table.get(&["name/field", &format!("{field}-{}", self.style.name())]);
                abbreviated.or_else(|| table.get(&["name/field", field]))
            }
        };
        Some((code, name.map(String::from)))
    }
}

/// <https://tc39.es/ecma402/#sec-Intl.DisplayNames.prototype.of>
fn of(vm: &mut Vm, call: Call) -> Completion {
    let (this, code) = (class::this::<DisplayNames>(vm, call)?, options::to_string(vm, call.arg(0))?);
    let (code, name) = this.look_up(&code).ok_or_else(|| error::range_error(vm, "invalid_argument"))?;
    let name = name.or((this.fallback == Fallback::Code).then_some(code));
    Ok(name.map_or(Value::UNDEFINED, |name| JsString::new(vm, &name).into()))
}

/// <https://tc39.es/ecma402/#sec-Intl.DisplayNames.prototype.resolvedOptions>
fn resolved_options(vm: &mut Vm, call: Call) -> Completion {
    let (this, mut report) = (class::this::<DisplayNames>(vm, call)?, Report::new(vm));
    report.text("locale", &this.locale.name())?.choice("style", this.style)?.choice("type", this.kind)?;
    report.choice("fallback", this.fallback)?;
    if this.kind == Type::Language {
        report.choice("languageDisplay", this.language_display)?;
    }
    report.finish()
}
