//! `Intl.Collator`. <https://tc39.es/ecma402/#collator-objects>

use icu_collator::options::{AlternateHandling, CaseLevel, CollatorOptions, Strength};
use icu_collator::preferences::{CollationCaseFirst, CollationNumericOrdering, CollationType};
use icu_collator::provider::{Baked, CollationMetadataV1};
use icu_collator::{CollatorBorrowed, CollatorPreferences};
use icu_provider::DataLocale;
use smallblock_builtins::text;
use smallblock_vm::library::{Definition, Native, getter, method, to_string_tag};
use smallblock_vm::record::Payload;
use smallblock_vm::{Call, Completion, JsString, Vm, supplied};

use super::class::{self, Class, Service};
use super::data;
use super::locale::negotiation::Requested;
use super::locale::tag::BaseName;
use super::options::{Choice, Options, choices};
use super::report::Report;
use crate::definition::{constructor, ordinary_object};

pub static CONSTRUCTOR: Definition = constructor(
    "Collator",
    0,
    class::construct::<Collator>,
    &[&[supplied::prototype(&PROTOTYPE), class::SUPPORTED_LOCALES_OF]],
);

static PROTOTYPE: Definition = ordinary_object(&[&[
    supplied::link("constructor", &CONSTRUCTOR),
    method("resolvedOptions", 0, resolved_options),
    getter("compare", |vm, call| class::bound::<Collator>(vm, call, call.this(), &COMPARE)),
    to_string_tag(Collator::NAME),
]]);

static COMPARE: Native = Native::new("", 2, compare);

pub const COLLATIONS: [&str; 10] =
    ["compat", "dict", "emoji", "eor", "phonebk", "pinyin", "stroke", "trad", "unihan", "zhuyin"];

choices! {
    pub CaseFirst { Upper = "upper", Lower = "lower", Either = "false" }
    Usage { Sort = "sort", Search = "search" }
    Sensitivity { Base = "base", Accent = "accent", Case = "case", Variant = "variant" }
}

struct Collator {
    locale: String,
    usage: Usage,
    sensitivity: Sensitivity,
    collation: Option<&'static str>,
    collator: CollatorBorrowed<'static>,
    /// Whether it orders ASCII as the root locale does by default.
    is_plain: bool,
}

impl Payload for Collator {}

impl Class for Collator {
    const NAME: &str = "Intl.Collator";

    fn prototype() -> &'static Definition {
        &PROTOTYPE
    }
}

fn has_collation(locale: &DataLocale, collation: &str) -> bool {
    data::compiled::<CollationMetadataV1>(&Baked, locale, collation).is_some()
}

pub fn collations(name: &BaseName) -> Vec<&'static str> {
    let locale = name.to_icu().map(DataLocale::from).unwrap_or_default();
    COLLATIONS.into_iter().filter(|collation| has_collation(&locale, collation)).collect()
}

impl Service for Collator {
    const IS_CALLABLE: bool = true;
    const COERCES_OPTIONS: bool = true;

    /// <https://tc39.es/ecma402/#sec-intl.collator>
    fn new(vm: &mut Vm, locales: &Requested, options: Options) -> Completion<Self> {
        let usage = options.choice(vm, "usage")?.unwrap_or(Usage::Sort);
        options.check_matcher(vm)?;
        let collation = options.keyword(vm, "collation")?;
        let numeric = options.boolean(vm, "numeric")?.map(|it| it.to_string());
        let case_first = options.choice::<CaseFirst>(vm, "caseFirst")?;
        let sensitivity = options.choice(vm, "sensitivity")?.unwrap_or(Sensitivity::Variant);
        let ignores_punctuation = options.boolean(vm, "ignorePunctuation")?;

        let mut locale = locales.resolve();
        let data_locale = locale.data_locale;
        let collation = locale.keyword("co", collation.as_deref(), |name| {
            COLLATIONS.into_iter().find(|&it| it == name && usage == Usage::Sort && has_collation(&data_locale, it))
        });
        let is_numeric =
            locale.keyword("kn", numeric.as_deref(), |it| if it.is_empty() { Some(true) } else { it.parse().ok() });
        let case_first = locale.keyword("kf", case_first.map(Choice::name), CaseFirst::named);

        let mut preferences = CollatorPreferences::from(&locale.id);
        // ICU4X ships no search collations. German's treats umlauts as its phone books do.
        let tailoring =
            if usage == Usage::Search && locale.tag.base.language == "de" { Some("phonebk") } else { collation };
        preferences.collation_type = tailoring.and_then(|name| CollationType::try_from(&name.parse().ok()?).ok());
        preferences.numeric_ordering = (is_numeric == Some(true)).then_some(CollationNumericOrdering::True);
        preferences.case_first = case_first.map(|case_first| match case_first {
            CaseFirst::Upper => CollationCaseFirst::Upper,
            CaseFirst::Lower => CollationCaseFirst::Lower,
            CaseFirst::Either => CollationCaseFirst::False,
        });
        let mut settings = CollatorOptions::default();
        settings.strength = Some(match sensitivity {
            Sensitivity::Base | Sensitivity::Case => Strength::Primary,
            Sensitivity::Accent => Strength::Secondary,
            Sensitivity::Variant => Strength::Tertiary,
        });
        settings.case_level = (sensitivity == Sensitivity::Case).then_some(CaseLevel::On);
        settings.alternate_handling =
            ignores_punctuation.map(|it| if it { AlternateHandling::Shifted } else { AlternateHandling::NonIgnorable });

        let is_plain = matches!(locale.tag.base.language.as_str(), "de" | "en" | "fr" | "it" | "nl" | "pt")
            && (tailoring, case_first, sensitivity) == (None, None, Sensitivity::Variant)
            && ![is_numeric, ignores_punctuation].contains(&Some(true));
        let collator = CollatorBorrowed::try_new(preferences, settings).expect("the root collation is compiled in");
        Ok(Self { locale: locale.name(), usage, sensitivity, collation, collator, is_plain })
    }
}

impl Collator {
    /// <https://tc39.es/ecma402/#sec-collator-comparestrings>
    fn compare(&self, vm: &mut Vm, left: JsString, right: JsString) -> Completion {
        text::collate(vm, || &self.collator, self.is_plain, left, right)
    }
}

/// <https://tc39.es/ecma402/#sec-collator-compare-functions>
fn compare(vm: &mut Vm, call: Call) -> Completion {
    let (left, right) = (call.arg(0).to_js_string(vm)?, call.arg(1).to_js_string(vm)?);
    class::data_of::<Collator>(vm, call, call.capture(0))?.compare(vm, left, right)
}

/// <https://tc39.es/ecma402/#sup-String.prototype.localeCompare>
pub fn locale_compare(vm: &mut Vm, call: Call) -> Completion {
    let (left, right) = (text::this_string(vm, call)?, call.arg(0).to_js_string(vm)?);
    let (locales, options) = (call.arg(1), call.arg(2));
    let collator = class::reuse(vm, (), [locales, options], |vm| Collator::from_arguments(vm, locales, options))?;
    collator.compare(vm, left, right)
}

/// <https://tc39.es/ecma402/#sec-intl.collator.prototype.resolvedoptions>
fn resolved_options(vm: &mut Vm, call: Call) -> Completion {
    let this = class::this::<Collator>(vm, call)?;
    let settings = this.collator.resolved_options();
    let case_first = match settings.case_first {
        CollationCaseFirst::Upper => CaseFirst::Upper,
        CollationCaseFirst::Lower => CaseFirst::Lower,
        _ => CaseFirst::Either,
    };
    Report::new(vm)
        .text("locale", &this.locale)?
        .choice("usage", this.usage)?
        .choice("sensitivity", this.sensitivity)?
        .value("ignorePunctuation", (settings.alternate_handling == AlternateHandling::Shifted).into())?
        .text("collation", this.collation.unwrap_or("default"))?
        .value("numeric", (settings.numeric == CollationNumericOrdering::True).into())?
        .choice("caseFirst", case_first)?
        .finish()
}
