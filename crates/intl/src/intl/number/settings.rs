//! The options of `Intl.NumberFormat`.

use smallblock_vm::{Completion, Value, Vm, error};

use super::digits::{Digits, Mode};
use super::notation::{CompactDisplay, Notation};
use super::{currency, unit};
use crate::intl::options::{self, Choice, Options, Width, choices};
use crate::intl::report::Report;

choices! {
    StyleName { Decimal = "decimal", Percent = "percent", Currency = "currency", Unit = "unit" }
    pub CurrencyDisplay { Code = "code", Symbol = "symbol", NarrowSymbol = "narrowSymbol", Name = "name" }
    pub CurrencySign { Standard = "standard", Accounting = "accounting" }
    pub Grouping { Always = "always", Auto = "auto", Min2 = "min2" }
    pub SignDisplay { Auto = "auto", Never = "never", Always = "always", ExceptZero = "exceptZero", Negative = "negative" }
}

pub enum Style {
    Decimal,
    Percent,
    Currency { code: String, display: CurrencyDisplay, sign: CurrencySign },
    Unit { unit: String, width: Width },
}

impl Style {
    /// <https://tc39.es/ecma402/#sec-setnumberformatunitoptions>
    fn read(vm: &mut Vm, options: Options) -> Completion<Self> {
        let name = options.choice(vm, "style")?.unwrap_or(StyleName::Decimal);
        let code = match options.string(vm, "currency")? {
            None if name == StyleName::Currency => {
                return Err(error::type_error(vm, "Currency code is required with currency style."));
            }
            Some(code) if !currency::is_code(&code) => {
                return Err(error::range_error(vm, &format!("Invalid currency code : {code}")));
            }
            code => code.unwrap_or_default().to_ascii_uppercase(),
        };
        let display = options.choice(vm, "currencyDisplay")?.unwrap_or(CurrencyDisplay::Symbol);
        let sign = options.choice(vm, "currencySign")?.unwrap_or(CurrencySign::Standard);
        let unit = match options.string(vm, "unit")? {
            None if name == StyleName::Unit => return Err(error::type_error(vm, "Unit is required with unit style.")),
            Some(unit) if !unit::is_identifier(&unit) => {
                return Err(error::range_error(vm, &format!("Invalid unit argument for Intl.NumberFormat '{unit}'")));
            }
            unit => unit.unwrap_or_default(),
        };
        let width = options.choice(vm, "unitDisplay")?.unwrap_or(Width::Short);
        Ok(match name {
            StyleName::Decimal => Self::Decimal,
            StyleName::Percent => Self::Percent,
            StyleName::Currency => Self::Currency { code, display, sign },
            StyleName::Unit => Self::Unit { unit, width },
        })
    }
}

pub struct Settings {
    pub style: Style,
    pub notation: Notation,
    pub digits: Digits,
    pub compact_display: CompactDisplay,
    pub grouping: Option<Grouping>,
    pub sign_display: SignDisplay,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            style: Style::Decimal,
            notation: Notation::Standard,
            digits: Digits::fixed(1, 0..=3, Mode::HalfExpand),
            compact_display: CompactDisplay::Short,
            grouping: Some(Grouping::Auto),
            sign_display: SignDisplay::Auto,
        }
    }
}

impl Settings {
    /// <https://tc39.es/ecma402/#sec-intl.numberformat>
    pub fn read(vm: &mut Vm, options: Options) -> Completion<Self> {
        let style = Style::read(vm, options)?;
        let notation = options.choice(vm, "notation")?.unwrap_or(Notation::Standard);
        let fraction = match &style {
            Style::Currency { code, .. } if notation == Notation::Standard => {
                let count = currency::fraction_digits(code);
                count..=count
            }
            Style::Percent => 0..=0,
            _ => 0..=3,
        };
        Ok(Self {
            style,
            notation,
            digits: Digits::read(vm, options, fraction, notation)?,
            compact_display: options.choice(vm, "compactDisplay")?.unwrap_or(CompactDisplay::Short),
            grouping: read_grouping(vm, options, notation)?,
            sign_display: options.choice(vm, "signDisplay")?.unwrap_or(SignDisplay::Auto),
        })
    }

    pub fn report(&self, report: &mut Report) -> Completion {
        match &self.style {
            Style::Decimal => report.choice("style", StyleName::Decimal)?,
            Style::Percent => report.choice("style", StyleName::Percent)?,
            Style::Currency { code, display, sign } => report
                .choice("style", StyleName::Currency)?
                .text("currency", code)?
                .choice("currencyDisplay", *display)?
                .choice("currencySign", *sign)?,
            Style::Unit { unit, width } => {
                report.choice("style", StyleName::Unit)?.text("unit", unit)?.choice("unitDisplay", *width)?
            }
        };
        self.digits.report_counts(report)?;
        match self.grouping {
            Some(grouping) => report.choice("useGrouping", grouping)?,
            None => report.value("useGrouping", Value::FALSE)?,
        };
        report.choice("notation", self.notation)?;
        if self.notation == Notation::Compact {
            report.choice("compactDisplay", self.compact_display)?;
        }
        self.digits.report_rounding(report.choice("signDisplay", self.sign_display)?)
    }
}

/// <https://tc39.es/ecma402/#sec-getbooleanorstringnumberformatoption>
fn read_grouping(vm: &mut Vm, options: Options, notation: Notation) -> Completion<Option<Grouping>> {
    let usual = if notation == Notation::Compact { Grouping::Min2 } else { Grouping::Auto };
    Ok(Some(match options.get(vm, "useGrouping")? {
        None => usual,
        Some(value) if !value.to_boolean() => return Ok(None),
        Some(value) if value.as_boolean().is_some() => Grouping::Always,
        Some(value) => match options::to_string(vm, value)?.as_str() {
            "true" | "false" => usual,
            text => Grouping::named(text).ok_or_else(|| options.out_of_range(vm, "useGrouping", text))?,
        },
    }))
}
