//! The symbols, names and precision of currencies.

use icu_experimental::dimension::provider::currency::extended::CurrencyExtendedDataV1;
use icu_experimental::dimension::provider::currency::patterns::CurrencyPatternsDataV1;
use icu_experimental::provider::Baked;
use icu_plurals::{PluralOperands, PluralRules};
use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};

use crate::intl::data;
use crate::intl::locale::negotiation::Resolved;
use crate::intl::locale::tag;
use crate::intl::parts::Parts;

pub fn is_code(text: &str) -> bool {
    tag::is_letters(text, 3..=3)
}

/// <https://tc39.es/ecma402/#sec-currencydigits>
pub fn fraction_digits(code: &str) -> i16 {
    let mut exceptions = Baked::SINGLETON_CURRENCY_FRACTIONS_V1.fractions.iter_copied_values();
    exceptions.find(|(it, _)| it.try_into_tinystr().is_ok_and(|it| it == code)).map_or(2, |(_, it)| it.digits.into())
}

pub fn symbol(locale: &Resolved, code: &str, is_narrow: bool) -> Option<&'static str> {
    let get = |width| locale.table().get(&["currency", width, code]).filter(|symbol| !symbol.is_empty());
    is_narrow.then(|| get("narrow")).flatten().or_else(|| get("short"))
}

/// Whether a symbol that ends in this character is kept apart from a digit beside it.
pub fn needs_space(edge: char) -> bool {
    let self_contained = GeneralCategoryGroup::Symbol.union(GeneralCategoryGroup::Separator);
    !self_contained.contains(CodePointMapData::<GeneralCategory>::new().get(edge))
}

/// An amount with the currency spelled out.
pub fn with_name(locale: &Resolved, code: &str, amount: &Parts, count: PluralOperands, rules: &PluralRules) -> Parts {
    let names = data::load::<CurrencyExtendedDataV1>(&Baked, &locale.data_locale, code);
    let mut name = Parts::default();
    name.push("currency", names.as_ref().map_or(code, |names| names.get().get(count, rules)));
    let patterns = data::load::<CurrencyPatternsDataV1>(&Baked, &locale.data_locale, "");
    let pattern = patterns.map(|patterns| patterns.get().get(count, rules).interpolate_to_string(("{0}", "{1}")));
    Parts::interpolate(pattern.as_deref().unwrap_or("{0} {1}"), [amount, &name])
}
