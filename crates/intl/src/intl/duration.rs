//! `Intl.DurationFormat`. <https://tc39.es/ecma402/#durationformat-objects>

use fixed_decimal::{Decimal, Sign};
use smallblock_vm::library::{Definition, method, to_string_tag};
use smallblock_vm::record::Payload;
use smallblock_vm::{Call, Completion, PropertyKey, Value, Vm, error, supplied};

use super::class::{self, Class, Service};
use super::list::{self, ListFormat};
use super::locale::negotiation::{Requested, Resolved};
use super::number::digits::{Digits, Mode};
use super::number::format::Formatter;
use super::number::settings::{self, Settings};
use super::number::symbols::NumberingSystem;
use super::number::value::Number;
use super::options::{Choice, Options, Width, choices};
use super::parts::{LITERAL, Parts};
use super::report::Report;
use crate::definition::{constructor, ordinary_object};

pub static CONSTRUCTOR: Definition = constructor(
    "DurationFormat",
    0,
    class::construct::<DurationFormat>,
    &[&[supplied::prototype(&PROTOTYPE), class::SUPPORTED_LOCALES_OF]],
);

static PROTOTYPE: Definition = ordinary_object(&[&[
    supplied::link("constructor", &CONSTRUCTOR),
    method("resolvedOptions", 0, resolved_options),
    method("format", 1, format::<false>),
    method("formatToParts", 1, format::<true>),
    to_string_tag(DurationFormat::NAME),
]]);

const UNITS: [&str; 10] =
    ["years", "months", "weeks", "days", "hours", "minutes", "seconds", "milliseconds", "microseconds", "nanoseconds"];
const DAYS: usize = 3;
const HOURS: usize = 4;
const MINUTES: usize = 5;
const SECONDS: usize = 6;

/// A count for each of `UNITS`. None is positive if another is negative.
pub type Duration = [i128; 10];

choices! {
    BaseStyle { Long = "long", Short = "short", Narrow = "narrow", Digital = "digital" }
    /// A numeric unit below the second shows as the fraction of the one before it.
    Style { Long = "long", Short = "short", Narrow = "narrow", Numeric = "numeric", TwoDigit = "2-digit" }
    Display { Auto = "auto", Always = "always" }
}

pub struct DurationFormat {
    locale: Resolved,
    system: NumberingSystem,
    style: BaseStyle,
    units: Vec<(Style, Display)>,
    fractional_digits: Option<i16>,
}

impl Payload for DurationFormat {}

impl Class for DurationFormat {
    const NAME: &str = "Intl.DurationFormat";

    fn prototype() -> &'static Definition {
        &PROTOTYPE
    }
}

impl Service for DurationFormat {
    const COERCES_OPTIONS: bool = false;

    /// <https://tc39.es/ecma402/#sec-Intl.DurationFormat>
    fn new(vm: &mut Vm, locales: &Requested, options: Options) -> Completion<Self> {
        let (locale, system) = NumberingSystem::negotiate(vm, locales, options)?;
        let style = options.choice(vm, "style")?.unwrap_or(BaseStyle::Short);
        let mut units: Vec<(Style, Display)> = Vec::new();
        for unit in 0..UNITS.len() {
            let follows_numeric = units.last().is_some_and(|&(previous, _)| previous >= Style::Numeric);
            units.push(read_unit(vm, options, unit, style, follows_numeric)?);
        }
        Ok(Self { locale, system, style, units, fractional_digits: options.number(vm, "fractionalDigits", 0..=9)? })
    }
}

/// <https://tc39.es/ecma402/#sec-getdurationunitoptions>
fn read_unit(
    vm: &mut Vm,
    options: Options,
    unit: usize,
    base: BaseStyle,
    follows_numeric: bool,
) -> Completion<(Style, Display)> {
    let (is_clock, is_in_hour) = ((HOURS..=SECONDS).contains(&unit), (MINUTES..=SECONDS).contains(&unit));
    let allowed = &Style::ALL[..3 + usize::from(unit >= HOURS) + usize::from(is_clock)];
    let (style, is_shown) = match options.choice_among(vm, UNITS[unit], allowed)? {
        Some(style) => (style, true),
        None if base == BaseStyle::Digital => (if unit < HOURS { Style::Short } else { Style::Numeric }, is_clock),
        None if follows_numeric => (Style::Numeric, is_in_hour),
        None => (Style::ALL[base as usize], false),
    };
    let (is_fraction, name) = (style == Style::Numeric && unit > SECONDS, format!("{}Display", UNITS[unit]));
    let usual = if is_shown && !is_fraction { Display::Always } else { Display::Auto };
    match options.choice(vm, &name)?.unwrap_or(usual) {
        Display::Always if is_fraction => Err(options.out_of_range(vm, &name, Display::Always.name())),
        _ if follows_numeric && style < Style::Numeric => Err(options.out_of_range(vm, UNITS[unit], style.name())),
        display => Ok((if follows_numeric && is_in_hour { Style::TwoDigit } else { style }, display)),
    }
}

/// <https://tc39.es/ecma402/#sec-todurationrecord>
fn to_duration(vm: &mut Vm, value: Value) -> Completion<Duration> {
    #[cfg(feature = "temporal")]
    if let Some(duration) = crate::temporal::locale::duration_input(vm, value)? {
        return Ok(duration);
    }
    let invalid = |vm: &mut Vm| error::range_error(vm, "Invalid time value");
    let Some(object) = value.as_object() else {
        return Err(if value.is_string() { invalid(vm) } else { error::type_error(vm, "invalid_argument") });
    };
    let (mut duration, mut is_empty) = ([0; 10], true);
    let mut alphabetical: [usize; 10] = std::array::from_fn(|unit| unit);
    alphabetical.sort_by_key(|&unit| UNITS[unit]);
    for unit in alphabetical {
        let key = PropertyKey::named(vm, UNITS[unit]);
        if let Some(count) = object.get(vm, key)?.defined() {
            let count = Some(count.to_number(vm)?).filter(|count| count.fract() == 0.0).ok_or_else(|| invalid(vm))?;
            (duration[unit], is_empty) = (count as i128, false);
        }
    }
    if is_empty {
        return Err(error::type_error(vm, "invalid_argument"));
    }
    if is_valid(&duration) { Ok(duration) } else { Err(invalid(vm)) }
}

/// <https://tc39.es/ecma402/#sec-isvalidduration>
fn is_valid(duration: &Duration) -> bool {
    let counts = duration[DAYS..].iter().zip([1, 24, 60, 60, 1000, 1000, 1000]);
    let nanoseconds = counts.fold(0_i128, |total, (&count, ratio)| total.saturating_mul(ratio).saturating_add(count));
    (duration.iter().all(|&count| count >= 0) || duration.iter().all(|&count| count <= 0))
        && duration[..DAYS].iter().all(|count| count.unsigned_abs() < 1 << 32)
        && nanoseconds.unsigned_abs() < (1 << 53) * 1_000_000_000
}

impl DurationFormat {
    /// <https://tc39.es/ecma402/#sec-partitiondurationformatpattern>
    fn format(&self, duration: &Duration) -> Parts {
        let is_shown =
            |unit: usize, rest: &[i128]| self.units[unit].1 == Display::Always || rest.iter().any(|&it| it != 0);
        let last = (SECONDS..UNITS.len() - 1)
            .find(|&unit| self.units[unit + 1].0 == Style::Numeric)
            .unwrap_or(UNITS.len() - 1);
        let (mut elements, mut is_in_clock) = (Vec::<Parts>::new(), false);
        for unit in 0..=last {
            let counts = if unit == last { &duration[unit..] } else { &duration[unit..=unit] };
            let bridges_clock = unit == MINUTES && is_in_clock && is_shown(SECONDS, &duration[SECONDS..]);
            if !is_shown(unit, counts) && !bridges_clock {
                continue;
            }
            let mut amount = Decimal::from(counts.iter().fold(0, |total, count| total * 1000 + count.unsigned_abs()));
            amount.multiply_pow10(3 - 3 * counts.len() as i16);
            if elements.is_empty() && duration.iter().any(|&count| count < 0) {
                amount.sign = Sign::Negative;
            }
            let parts = self.format_amount(unit, amount, counts.len() > 1);
            match elements.last_mut().filter(|_| is_in_clock) {
                Some(clock) => {
                    clock.push(
                        LITERAL,
                        self.locale
                            .table()
                            .text(&["unit/clock"])
                            .split(['h', 'm'])
                            .find(|it| !it.is_empty())
                            .unwrap_or(":"),
                    );
                    clock.append(&parts, "");
                }
                None => elements.push(parts),
            }
            is_in_clock = self.units[unit].0 >= Style::Numeric;
        }

        let list =
            ListFormat::with(&self.locale, list::Type::Unit, Width::named(self.style.name()).unwrap_or(Width::Short));
        let mut parts = Parts::default();
        for (index, separator) in
            list.separators(&elements.iter().map(Parts::text).collect::<Vec<_>>()).iter().enumerate()
        {
            parts.push(LITERAL, separator);
            elements.get(index).inspect(|element| parts.append(element, ""));
        }
        parts
    }

    fn format_amount(&self, unit: usize, amount: Decimal, has_fraction: bool) -> Parts {
        let (style, name) = (self.units[unit].0, UNITS[unit].trim_end_matches('s'));
        let fraction = self.fractional_digits.filter(|_| has_fraction).map_or(0..=9, |count| count..=count);
        let digits = Digits::fixed(if style == Style::TwoDigit { 2 } else { 1 }, fraction, Mode::Trunc);
        let settings = match Width::named(style.name()) {
            Some(width) => {
                Settings { style: settings::Style::Unit { unit: name.into(), width }, digits, ..Settings::default() }
            }
            None => Settings { grouping: None, digits, ..Settings::default() },
        };
        Formatter::new(self.locale.clone(), self.system, settings).format(Number::Finite(amount)).noted(name)
    }
}

/// <https://tc39.es/ecma402/#sec-Intl.DurationFormat.prototype.format>
fn format<const AS_PARTS: bool>(vm: &mut Vm, call: Call) -> Completion {
    let this = class::this::<DurationFormat>(vm, call)?;
    this.format(&to_duration(vm, call.arg(0))?).to_value::<AS_PARTS>(vm, "unit")
}

/// <https://tc39.es/proposal-temporal/#sup-temporal.duration.prototype.tolocalestring>
#[cfg(feature = "temporal")]
pub fn to_locale_string(vm: &mut Vm, call: Call) -> Completion {
    DurationFormat::from_arguments(vm, call.arg(0), call.arg(1))?
        .format(&to_duration(vm, call.this())?)
        .to_js_string(vm)
}

/// <https://tc39.es/ecma402/#sec-Intl.DurationFormat.prototype.resolvedOptions>
fn resolved_options(vm: &mut Vm, call: Call) -> Completion {
    let (this, mut report) = (class::this::<DurationFormat>(vm, call)?, Report::new(vm));
    report
        .text("locale", &this.locale.name())?
        .text("numberingSystem", this.system.name)?
        .choice("style", this.style)?;
    for (name, &(style, display)) in UNITS.into_iter().zip(&this.units) {
        report.choice(name, style)?.choice(&format!("{name}Display"), display)?;
    }
    if let Some(count) = this.fractional_digits {
        report.number("fractionalDigits", count)?;
    }
    report.finish()
}
