//! `Intl.RelativeTimeFormat`. <https://tc39.es/ecma402/#relativetimeformat-objects>

use icu_experimental::provider::Baked;
use icu_experimental::relativetime::provider::{self as markers, RelativeTimePatternData};
use icu_provider::DataLocale;
use smallblock_builtins::receiver;
use smallblock_vm::library::{Definition, method, to_string_tag};
use smallblock_vm::record::Payload;
use smallblock_vm::{Call, Completion, Vm, error, supplied};

use super::class::{self, Class, Service};
use super::data;
use super::locale::negotiation::Requested;
use super::number::format::Formatter;
use super::number::settings::Settings;
use super::number::symbols::NumberingSystem;
use super::number::value::Number;
use super::options::{self, Choice, Options, Width, choices};
use super::parts::{LITERAL, Parts};
use super::report::Report;
use crate::definition::{constructor, ordinary_object};

pub static CONSTRUCTOR: Definition = constructor(
    "RelativeTimeFormat",
    0,
    class::construct::<RelativeTimeFormat>,
    &[&[supplied::prototype(&PROTOTYPE), class::SUPPORTED_LOCALES_OF]],
);

static PROTOTYPE: Definition = ordinary_object(&[&[
    supplied::link("constructor", &CONSTRUCTOR),
    method("resolvedOptions", 0, resolved_options),
    method("format", 2, format::<false>),
    method("formatToParts", 2, format::<true>),
    to_string_tag(RelativeTimeFormat::NAME),
]]);

choices! {
    Numeric { Always = "always", Auto = "auto" }
    Unit {
        Second = "second", Minute = "minute", Hour = "hour", Day = "day",
        Week = "week", Month = "month", Quarter = "quarter", Year = "year",
    }
}

fn patterns(locale: &DataLocale, unit: Unit, style: Width) -> Option<&'static RelativeTimePatternData<'static>> {
    macro_rules! by_style {
        ($long:ident, $short:ident, $narrow:ident) => {
            match style {
                Width::Long => data::compiled::<markers::$long>(&Baked, locale, ""),
                Width::Short => data::compiled::<markers::$short>(&Baked, locale, ""),
                Width::Narrow => data::compiled::<markers::$narrow>(&Baked, locale, ""),
            }
        };
    }
    match unit {
        Unit::Second => by_style!(LongSecondRelativeV1, ShortSecondRelativeV1, NarrowSecondRelativeV1),
        Unit::Minute => by_style!(LongMinuteRelativeV1, ShortMinuteRelativeV1, NarrowMinuteRelativeV1),
        Unit::Hour => by_style!(LongHourRelativeV1, ShortHourRelativeV1, NarrowHourRelativeV1),
        Unit::Day => by_style!(LongDayRelativeV1, ShortDayRelativeV1, NarrowDayRelativeV1),
        Unit::Week => by_style!(LongWeekRelativeV1, ShortWeekRelativeV1, NarrowWeekRelativeV1),
        Unit::Month => by_style!(LongMonthRelativeV1, ShortMonthRelativeV1, NarrowMonthRelativeV1),
        Unit::Quarter => by_style!(LongQuarterRelativeV1, ShortQuarterRelativeV1, NarrowQuarterRelativeV1),
        Unit::Year => by_style!(LongYearRelativeV1, ShortYearRelativeV1, NarrowYearRelativeV1),
    }
}

struct RelativeTimeFormat {
    style: Width,
    numeric: Numeric,
    numbers: Formatter,
}

impl Payload for RelativeTimeFormat {}

impl Class for RelativeTimeFormat {
    const NAME: &str = "Intl.RelativeTimeFormat";

    fn prototype() -> &'static Definition {
        &PROTOTYPE
    }
}

impl Service for RelativeTimeFormat {
    const COERCES_OPTIONS: bool = true;

    /// <https://tc39.es/ecma402/#sec-Intl.RelativeTimeFormat>
    fn new(vm: &mut Vm, locales: &Requested, options: Options) -> Completion<Self> {
        let (locale, system) = NumberingSystem::negotiate(vm, locales, options)?;
        Ok(Self {
            style: options.choice(vm, "style")?.unwrap_or(Width::Long),
            numeric: options.choice(vm, "numeric")?.unwrap_or(Numeric::Always),
            numbers: Formatter::new(locale, system, Settings::default()),
        })
    }
}

/// <https://tc39.es/ecma402/#sec-PartitionRelativeTimePattern>
fn format<const AS_PARTS: bool>(vm: &mut Vm, call: Call) -> Completion {
    let this = class::this::<RelativeTimeFormat>(vm, call)?;
    let (value, name) = (call.arg(0).to_number(vm)?, options::to_string(vm, call.arg(1))?);
    let method = || receiver::qualified_name(RelativeTimeFormat::NAME, call) + "()";
    let Number::Finite(magnitude) = Number::from(value.abs()) else {
        return Err(error::range_error(vm, &format!("Value need to be finite number for {}", method())));
    };
    let Some(unit) = Unit::named(name.strip_suffix('s').unwrap_or(&name)) else {
        return Err(error::range_error(vm, &format!("Invalid unit argument for {} '{name}'", method())));
    };
    let patterns = patterns(&this.numbers.locale.data_locale, unit, this.style).expect("the root locale has them");
    let (offset, mut parts) = (value as i8, Parts::default());
    match patterns.relatives.get(&offset) {
        Some(phrase) if this.numeric == Numeric::Auto && f64::from(offset) == value => parts.push(LITERAL, phrase),
        _ => {
            let (number, operands) = this.numbers.format_with_operands(magnitude);
            let forms = if value.is_sign_negative() { &patterns.past } else { &patterns.future };
            let pattern = forms.get(operands, this.numbers.plurals.rules()).interpolate_to_string(["{0}"]);
            parts = Parts::interpolate(&pattern, [&number.noted(unit.name()); 2]);
        }
    }
    parts.to_value::<AS_PARTS>(vm, "unit")
}

/// <https://tc39.es/ecma402/#sec-intl.relativetimeformat.prototype.resolvedoptions>
fn resolved_options(vm: &mut Vm, call: Call) -> Completion {
    let this = class::this::<RelativeTimeFormat>(vm, call)?;
    Report::new(vm)
        .text("locale", &this.numbers.locale.name())?
        .choice("style", this.style)?
        .choice("numeric", this.numeric)?
        .text("numberingSystem", this.numbers.symbols.system.name)?
        .finish()
}
