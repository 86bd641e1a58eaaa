//! `Intl.PluralRules`. <https://tc39.es/ecma402/#pluralrules-objects>

use icu_plurals::{PluralCategory, PluralOperands, PluralRuleType, PluralRulesWithRanges};
use smallblock_vm::library::{Definition, method, to_string_tag};
use smallblock_vm::record::Payload;
use smallblock_vm::{Call, Completion, JsString, Vm, supplied};

use super::class::{self, Class, Service};
use super::locale::negotiation::{Requested, Resolved};
use super::number::digits::Digits;
use super::number::notation::{CompactDisplay, Notation, Scale};
use super::number::value::Number;
use super::options::{Choice, Options, choices};
use super::report::{Report, string_array};
use crate::definition::{constructor, ordinary_object};

pub static CONSTRUCTOR: Definition = constructor(
    "PluralRules",
    0,
    class::construct::<PluralRules>,
    &[&[supplied::prototype(&PROTOTYPE), class::SUPPORTED_LOCALES_OF]],
);

static PROTOTYPE: Definition = ordinary_object(&[&[
    supplied::link("constructor", &CONSTRUCTOR),
    method("resolvedOptions", 0, resolved_options),
    method("select", 1, select),
    method("selectRange", 2, select_range),
    to_string_tag(PluralRules::NAME),
]]);

choices! {
    Type { Cardinal = "cardinal", Ordinal = "ordinal" }
}

pub type Rules = PluralRulesWithRanges<icu_plurals::PluralRules>;

pub fn rules(locale: &Resolved, kind: PluralRuleType) -> Rules {
    Rules::try_new((&locale.id).into(), kind.into()).expect("the root locale has plural rules")
}

pub fn name(category: PluralCategory) -> &'static str {
    match category {
        PluralCategory::Zero => "zero",
        PluralCategory::One => "one",
        PluralCategory::Two => "two",
        PluralCategory::Few => "few",
        PluralCategory::Many => "many",
        PluralCategory::Other => "other",
    }
}

struct PluralRules {
    locale: String,
    kind: Type,
    compact_display: CompactDisplay,
    scale: Scale,
    digits: Digits,
    rules: Rules,
}

impl Payload for PluralRules {}

impl Class for PluralRules {
    const NAME: &str = "Intl.PluralRules";

    fn prototype() -> &'static Definition {
        &PROTOTYPE
    }
}

impl Service for PluralRules {
    const COERCES_OPTIONS: bool = true;

    /// <https://tc39.es/ecma402/#sec-intl.pluralrules>
    fn new(vm: &mut Vm, locales: &Requested, options: Options) -> Completion<Self> {
        options.check_matcher(vm)?;
        let locale = locales.resolve();
        let kind = options.choice(vm, "type")?.unwrap_or(Type::Cardinal);
        let notation = options.choice(vm, "notation")?.unwrap_or(Notation::Standard);
        let compact_display = options.choice(vm, "compactDisplay")?.unwrap_or(CompactDisplay::Short);
        Ok(Self {
            locale: locale.name(),
            kind,
            compact_display,
            scale: Scale::new(notation, locale.table(), "latn", compact_display.name()),
            digits: Digits::read(vm, options, 0..=3, notation)?,
            rules: rules(
                &locale,
                if kind == Type::Cardinal { PluralRuleType::Cardinal } else { PluralRuleType::Ordinal },
            ),
        })
    }
}

impl PluralRules {
    /// `None` for a number that is not finite.
    fn operands(&self, number: Number) -> Option<PluralOperands> {
        let Number::Finite(decimal) = number else { return None };
        Some(self.scale.apply(&self.digits, decimal).operands())
    }

    fn category(&self, operands: Option<PluralOperands>) -> PluralCategory {
        operands.map_or(PluralCategory::Other, |operands| self.rules.rules().category_for(operands))
    }
}

/// <https://tc39.es/ecma402/#sec-intl.pluralrules.prototype.select>
fn select(vm: &mut Vm, call: Call) -> Completion {
    let this = class::this::<PluralRules>(vm, call)?;
    let operands = this.operands(Number::from_value(vm, call.arg(0))?);
    Ok(JsString::new(vm, name(this.category(operands))).into())
}

/// <https://tc39.es/ecma402/#sec-intl.pluralrules.prototype.selectrange>
fn select_range(vm: &mut Vm, call: Call) -> Completion {
    let this = class::this::<PluralRules>(vm, call)?;
    let [start, end] = Number::range(vm, call)?.map(|number| this.operands(number));
    let category = match start == end {
        true => this.category(start),
        false => this.rules.resolve_range(this.category(start), this.category(end)),
    };
    Ok(JsString::new(vm, name(category)).into())
}

/// <https://tc39.es/ecma402/#sec-intl.pluralrules.prototype.resolvedoptions>
fn resolved_options(vm: &mut Vm, call: Call) -> Completion {
    let this = class::this::<PluralRules>(vm, call)?;
    let categories = string_array(vm, this.rules.rules().categories().map(name))?;
    let mut report = Report::new(vm);
    report.text("locale", &this.locale)?.choice("type", this.kind)?.choice("notation", this.scale.notation)?;
    if this.scale.notation == Notation::Compact {
        report.choice("compactDisplay", this.compact_display)?;
    }
    this.digits.report_counts(&mut report)?;
    report.value("pluralCategories", categories)?;
    this.digits.report_rounding(&mut report)
}
