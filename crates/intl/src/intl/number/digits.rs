//! How many digits a number shows, and how it is rounded to them.

use std::ops::RangeInclusive;

use fixed_decimal::{Decimal, RoundingIncrement, SignedRoundingMode, UnsignedRoundingMode};
use smallblock_vm::{Completion, Vm, error};

use super::notation::Notation;
use crate::intl::options::{self, Options, choices};
use crate::intl::report::Report;

const INCREMENTS: [i16; 15] = [1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000, 2500, 5000];

choices! {
    pub Mode {
        Ceil = "ceil", Floor = "floor", Expand = "expand", Trunc = "trunc", HalfCeil = "halfCeil",
        HalfFloor = "halfFloor", HalfExpand = "halfExpand", HalfTrunc = "halfTrunc", HalfEven = "halfEven",
    }
    Priority { Auto = "auto", More = "morePrecision", Less = "lessPrecision" }
    TrailingZeros { Auto = "auto", StripIfInteger = "stripIfInteger" }
}

impl From<Mode> for SignedRoundingMode {
    fn from(mode: Mode) -> Self {
        match mode {
            Mode::Ceil => Self::Ceil,
            Mode::Floor => Self::Floor,
            Mode::HalfCeil => Self::HalfCeil,
            Mode::HalfFloor => Self::HalfFloor,
            Mode::Expand => Self::Unsigned(UnsignedRoundingMode::Expand),
            Mode::Trunc => Self::Unsigned(UnsignedRoundingMode::Trunc),
            Mode::HalfExpand => Self::Unsigned(UnsignedRoundingMode::HalfExpand),
            Mode::HalfTrunc => Self::Unsigned(UnsignedRoundingMode::HalfTrunc),
            Mode::HalfEven => Self::Unsigned(UnsignedRoundingMode::HalfEven),
        }
    }
}

/// At least one of `fraction` and `significant` is present. If both are, `priority` chooses for each number.
#[derive(Clone)]
pub struct Digits {
    minimum_integer: i16,
    fraction: Option<RangeInclusive<i16>>,
    significant: Option<RangeInclusive<i16>>,
    priority: Priority,
    increment: i16,
    mode: Mode,
    trailing_zeros: TrailingZeros,
}

impl Digits {
    pub fn fixed(minimum_integer: i16, fraction: RangeInclusive<i16>, mode: Mode) -> Self {
        let (priority, trailing_zeros) = (Priority::Auto, TrailingZeros::Auto);
        Self {
            minimum_integer,
            fraction: Some(fraction),
            significant: None,
            priority,
            increment: 1,
            mode,
            trailing_zeros,
        }
    }

    /// `usual` is the default count of fraction digits. <https://tc39.es/ecma402/#sec-setnumberformatdigitoptions>
    pub fn read(vm: &mut Vm, options: Options, usual: RangeInclusive<i16>, notation: Notation) -> Completion<Self> {
        let minimum_integer = options.number(vm, "minimumIntegerDigits", 1..=21)?.unwrap_or(1);
        let fraction = [options.get(vm, "minimumFractionDigits")?, options.get(vm, "maximumFractionDigits")?];
        let significant = [options.get(vm, "minimumSignificantDigits")?, options.get(vm, "maximumSignificantDigits")?];
        let increment = options.number(vm, "roundingIncrement", 1..=5000)?.unwrap_or(1);
        if !INCREMENTS.contains(&increment) {
            return Err(options::number_out_of_range(vm, "roundingIncrement"));
        }
        let mode = options.choice(vm, "roundingMode")?.unwrap_or(Mode::HalfExpand);
        let priority = options.choice(vm, "roundingPriority")?.unwrap_or(Priority::Auto);
        let trailing_zeros = options.choice(vm, "trailingZeroDisplay")?.unwrap_or(TrailingZeros::Auto);
        let mut digits =
            Self { minimum_integer, fraction: None, significant: None, priority, increment, mode, trailing_zeros };

        let [has_fraction, has_significant] = [fraction, significant].map(|pair| pair.iter().any(Option::is_some));
        if has_significant || priority != Priority::Auto {
            let least = options::to_bounded(vm, significant[0], "minimumSignificantDigits", 1..=21)?.unwrap_or(1);
            let most = options::to_bounded(vm, significant[1], "maximumSignificantDigits", least..=21)?;
            digits.significant = Some(least..=most.unwrap_or(21));
        }
        if priority != Priority::Auto || (!has_significant && (has_fraction || notation != Notation::Compact)) {
            let least = options::to_bounded(vm, fraction[0], "minimumFractionDigits", 0..=100)?;
            let most = options::to_bounded(vm, fraction[1], "maximumFractionDigits", least.unwrap_or(0)..=100)?;
            let least = least.unwrap_or(most.unwrap_or(100).min(*usual.start()));
            let usual_most = if increment == 1 { usual.end() } else { usual.start() };
            digits.fraction = Some(least..=most.unwrap_or(least.max(*usual_most)));
        } else if !has_significant {
            digits = Self { fraction: Some(0..=0), significant: Some(1..=2), priority: Priority::More, ..digits };
        }

        if increment != 1 && digits.significant.is_some() {
            return Err(error::type_error(vm, "RoundingType is not fractionDigits"));
        }
        if increment != 1 && digits.fraction.as_ref().is_some_and(|range| range.start() != range.end()) {
            return Err(options::number_out_of_range(vm, "maximumFractionDigits"));
        }
        Ok(digits)
    }

    /// The result has exactly the digits to show. <https://tc39.es/ecma402/#sec-formatnumerictostring>
    pub fn round(&self, mut decimal: Decimal) -> Decimal {
        let magnitude = decimal.nonzero_magnitude_start();
        let significant = self.significant.as_ref().filter(|significant| {
            self.fraction.as_ref().is_none_or(|fraction| {
                (magnitude - significant.end() < -fraction.end()) == (self.priority == Priority::More)
            })
        });
        let last_shown = if let Some(significant) = significant {
            decimal.round_with_mode(magnitude - significant.end() + 1, self.mode.into());
            decimal.nonzero_magnitude_start() - significant.start() + 1
        } else {
            let fraction = self.fraction.clone().unwrap_or(0..=0);
            let (mut position, mut multiple) = (-fraction.end(), self.increment);
            while multiple % 10 == 0 {
                (position, multiple) = (position + 1, multiple / 10);
            }
            let increment = match multiple {
                2 => RoundingIncrement::MultiplesOf2,
                5 => RoundingIncrement::MultiplesOf5,
                25 => RoundingIncrement::MultiplesOf25,
                _ => RoundingIncrement::MultiplesOf1,
            };
            decimal.round_with_mode_and_increment(position, self.mode.into(), increment);
            -fraction.start()
        };
        decimal.trim_end();
        if self.trailing_zeros == TrailingZeros::Auto || decimal.nonzero_magnitude_end() < 0 {
            decimal.pad_end(last_shown);
        }
        decimal.trim_start();
        decimal.pad_start(self.minimum_integer);
        decimal
    }

    pub fn report_counts(&self, report: &mut Report) -> Completion<()> {
        report.number("minimumIntegerDigits", self.minimum_integer)?;
        if let Some(range) = &self.fraction {
            report.number("minimumFractionDigits", *range.start())?.number("maximumFractionDigits", *range.end())?;
        }
        if let Some(range) = &self.significant {
            report.number("minimumSignificantDigits", *range.start())?;
            report.number("maximumSignificantDigits", *range.end())?;
        }
        Ok(())
    }

    /// Adds the last properties of `resolvedOptions`.
    pub fn report_rounding(&self, report: &mut Report) -> Completion {
        report
            .number("roundingIncrement", self.increment)?
            .choice("roundingMode", self.mode)?
            .choice("roundingPriority", self.priority)?
            .choice("trailingZeroDisplay", self.trailing_zeros)?
            .finish()
    }
}
