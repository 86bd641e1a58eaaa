//! The digits and signs that a locale writes numbers with.

use smallblock_vm::{Completion, Vm};

use crate::intl::data::Table;
use crate::intl::locale::negotiation::{Requested, Resolved};
use crate::intl::options::Options;

#[derive(Clone, Copy)]
pub struct NumberingSystem {
    pub name: &'static str,
    pub digits: [char; 10],
}

impl NumberingSystem {
    const LATIN: Self = Self { name: "latn", digits: ['0', '1', '2', '3', '4', '5', '6', '7', '8', '9'] };

    pub fn named(name: &str) -> Option<Self> {
        if name == Self::LATIN.name {
            return Some(Self::LATIN);
        }
        let (name, digits) = Table::supplemental().under(&["digits"]).find(|&(it, _)| it == name)?;
        Some(Self { name, digits: digits.chars().collect::<Vec<_>>().try_into().ok()? })
    }

    pub fn resolve(locale: &mut Resolved, option: Option<&str>) -> Self {
        let chosen = locale.keyword("nu", option, Self::named);
        chosen.or_else(|| Self::named(locale.table().text(&["number/system"]))).unwrap_or(Self::LATIN)
    }

    /// Resolves the locale of a service whose only keyword is the numbering system.
    pub fn negotiate(vm: &mut Vm, locales: &Requested, options: Options) -> Completion<(Resolved, Self)> {
        options.check_matcher(vm)?;
        let (option, mut locale) = (options.keyword(vm, "numberingSystem")?, locales.resolve());
        let system = Self::resolve(&mut locale, option.as_deref());
        Ok((locale, system))
    }

    /// Replaces the ASCII digits in a text.
    pub fn localize(&self, text: &str) -> String {
        text.chars().map(|it| it.to_digit(10).map_or(it, |digit| self.digits[digit as usize])).collect()
    }

    /// A pattern or symbol. Those that a locale has for Latin digits serve other systems too.
    pub fn find(&self, table: &Table, key: &str) -> Option<&'static str> {
        table.get(&["number", self.name, key]).or_else(|| table.get(&["number/latn", key]))
    }
}

pub struct Symbols {
    pub system: NumberingSystem,
    pub decimal: &'static str,
    pub group: &'static str,
    pub percent: &'static str,
    pub plus: &'static str,
    pub minus: &'static str,
    pub approximately: &'static str,
    pub exponential: &'static str,
    pub infinity: &'static str,
    pub nan: &'static str,
}

impl Symbols {
    pub fn new(table: &Table, system: NumberingSystem, is_currency: bool) -> Self {
        let symbol = |key| system.find(table, key).unwrap_or_default();
        let monetary = |key| is_currency.then(|| system.find(table, key)).flatten();
        Self {
            system,
            decimal: monetary("symbol/currencyDecimal").unwrap_or_else(|| symbol("symbol/decimal")),
            group: monetary("symbol/currencyGroup").unwrap_or_else(|| symbol("symbol/group")),
            percent: symbol("symbol/percentSign"),
            plus: symbol("symbol/plusSign"),
            minus: symbol("symbol/minusSign"),
            approximately: symbol("symbol/approximatelySign"),
            exponential: symbol("symbol/exponential"),
            infinity: symbol("symbol/infinity"),
            nan: symbol("symbol/nan"),
        }
    }
}
