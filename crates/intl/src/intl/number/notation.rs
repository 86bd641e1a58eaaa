//! Scaling a number by a power of ten, for scientific and compact notation.

use fixed_decimal::Decimal;
use icu_plurals::PluralOperands;

use super::digits::Digits;
use crate::intl::data::Table;
use crate::intl::options::choices;

choices! {
    pub Notation { Standard = "standard", Scientific = "scientific", Engineering = "engineering", Compact = "compact" }
    pub CompactDisplay { Short = "short", Long = "long" }
}

/// A pattern such as `00K`, for the numbers of one magnitude and plural form.
struct Abbreviation {
    magnitude: i16,
    count: &'static str,
    pattern: &'static str,
}

pub struct Scale {
    pub notation: Notation,
    /// In order of magnitude.
    abbreviations: Vec<Abbreviation>,
}

pub struct Scaled {
    pub significand: Decimal,
    pub exponent: i16,
}

impl Scaled {
    pub fn operands(&self) -> PluralOperands {
        match u8::try_from(self.exponent) {
            Ok(exponent) => PluralOperands::from_significand_and_exponent(&self.significand, exponent),
            Err(_) => (&self.significand.absolute.clone().multiplied_pow10(self.exponent)).into(),
        }
    }
}

impl Scale {
    /// `kind` is `short`, `long` or `currency`.
    pub fn new(notation: Notation, table: &'static Table, system: &str, kind: &str) -> Self {
        let mut abbreviations = Vec::new();
        for system in [system, "latn"] {
            if notation == Notation::Compact && abbreviations.is_empty() {
                abbreviations.extend(table.under(&["number", system, "compact", kind]).filter_map(|(key, pattern)| {
                    let (power, count) = key.split_once('/')?;
                    Some(Abbreviation { magnitude: power.len() as i16 - 1, count, pattern })
                }));
            }
        }
        abbreviations.sort_by_key(|abbreviation| abbreviation.magnitude);
        Self { notation, abbreviations }
    }

    fn abbreviation(&self, magnitude: i16, count: &str) -> Option<&Abbreviation> {
        let magnitude = magnitude.min(self.abbreviations.last()?.magnitude);
        self.abbreviations
            .iter()
            .find(|it| it.magnitude == magnitude && it.count == count)
            .filter(|it| it.pattern != "0")
    }

    /// <https://tc39.es/ecma402/#sec-computeexponentformagnitude>
    fn exponent(&self, magnitude: i16) -> i16 {
        match self.notation {
            Notation::Standard => 0,
            Notation::Scientific => magnitude,
            Notation::Engineering => magnitude.div_euclid(3) * 3,
            Notation::Compact => self.abbreviation(magnitude, "other").map_or(0, |it| {
                it.magnitude + 1
                    - it.pattern.bytes().take_while(|&byte| byte != b';').filter(|&byte| byte == b'0').count() as i16
            }),
        }
    }

    /// <https://tc39.es/ecma402/#sec-computeexponent>
    pub fn apply(&self, digits: &Digits, decimal: Decimal) -> Scaled {
        if self.notation == Notation::Standard || decimal.is_zero() {
            return Scaled { significand: digits.round(decimal), exponent: 0 };
        }
        let scale = |magnitude| {
            let (exponent, mut significand) = (self.exponent(magnitude), decimal.clone());
            significand.multiply_pow10(-exponent);
            Scaled { significand: digits.round(significand), exponent }
        };
        let magnitude = decimal.nonzero_magnitude_start();
        let scaled = scale(magnitude);
        let has_carried = scaled.significand.nonzero_magnitude_start() + scaled.exponent > magnitude;
        if has_carried && !scaled.significand.is_zero() { scale(magnitude + 1) } else { scaled }
    }

    /// The compact pattern for the first of the plural forms that has one.
    pub fn pattern(&self, scaled: &Scaled, counts: [&str; 3]) -> Option<&'static str> {
        let magnitude = scaled.significand.nonzero_magnitude_start() + scaled.exponent;
        counts.into_iter().find_map(|count| self.abbreviation(magnitude, count)).map(|it| it.pattern)
    }
}
