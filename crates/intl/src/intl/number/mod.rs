//! `Intl.NumberFormat`. <https://tc39.es/ecma402/#numberformat-objects>

pub mod currency;
pub mod digits;
pub mod format;
pub mod notation;
pub mod settings;
pub mod symbols;
pub mod unit;
pub mod value;

use format::Formatter;
use settings::Settings;
use smallblock_builtins::primitive;
use smallblock_vm::library::{Definition, Native, getter, method, to_string_tag};
use smallblock_vm::record::Payload;
use smallblock_vm::{Call, Completion, Kind, Value, Vm, supplied};
use symbols::NumberingSystem;
use value::Number;

use super::class::{self, Class, Service};
use super::locale::negotiation::Requested;
use super::options::Options;
use super::report::Report;
use crate::definition::{constructor, ordinary_object};

pub static CONSTRUCTOR: Definition = constructor(
    "NumberFormat",
    0,
    class::construct_or_chain::<Formatter>,
    &[&[supplied::prototype(&PROTOTYPE), class::SUPPORTED_LOCALES_OF]],
);

static PROTOTYPE: Definition = ordinary_object(&[&[
    supplied::link("constructor", &CONSTRUCTOR),
    method("resolvedOptions", 0, resolved_options),
    method("formatToParts", 1, |vm, call| format::<true>(vm, call, call.this())),
    getter("format", |vm, call| {
        class::unwrap::<Formatter>(vm, call.this()).and_then(|this| class::bound::<Formatter>(vm, call, this, &FORMAT))
    }),
    method("formatRange", 2, format_range::<false>),
    method("formatRangeToParts", 2, format_range::<true>),
    to_string_tag(Formatter::NAME),
]]);

static FORMAT: Native = Native::new("", 1, |vm, call| format::<false>(vm, call, call.capture(0)));

impl Payload for Formatter {}

impl Class for Formatter {
    const NAME: &str = "Intl.NumberFormat";

    fn prototype() -> &'static Definition {
        &PROTOTYPE
    }
}

impl Service for Formatter {
    const IS_CALLABLE: bool = true;
    const COERCES_OPTIONS: bool = true;

    fn new(vm: &mut Vm, locales: &Requested, options: Options) -> Completion<Self> {
        let (locale, system) = NumberingSystem::negotiate(vm, locales, options)?;
        Ok(Self::new(locale, system, Settings::read(vm, options)?))
    }
}

/// <https://tc39.es/ecma402/#sec-number-format-functions>
fn format<const AS_PARTS: bool>(vm: &mut Vm, call: Call, this: Value) -> Completion {
    let this = class::data_of::<Formatter>(vm, call, this)?;
    this.format(Number::from_value(vm, call.arg(0))?).to_value::<AS_PARTS>(vm, "")
}

/// <https://tc39.es/ecma402/#sec-intl.numberformat.prototype.formatrange>
fn format_range<const AS_PARTS: bool>(vm: &mut Vm, call: Call) -> Completion {
    let this = class::this::<Formatter>(vm, call)?;
    this.format_range(Number::range(vm, call)?).to_value::<AS_PARTS>(vm, "source")
}

/// <https://tc39.es/ecma402/#sec-intl.numberformat.prototype.resolvedoptions>
fn resolved_options(vm: &mut Vm, call: Call) -> Completion {
    let this = class::unwrap::<Formatter>(vm, call.this())?;
    let (this, mut report) = (class::data_of::<Formatter>(vm, call, this)?, Report::new(vm));
    report.text("locale", &this.locale.name())?.text("numberingSystem", this.symbols.system.name)?;
    this.settings.report(&mut report)
}

/// <https://tc39.es/ecma402/#sup-number.prototype.tolocalestring>
pub fn number_to_locale_string(vm: &mut Vm, call: Call) -> Completion {
    let number = primitive::this(vm, call, Kind::NumberWrapper, "Number", |it| it.is_number().then_some(it))?;
    to_locale_string(vm, call, number)
}

/// <https://tc39.es/ecma402/#sup-bigint.prototype.tolocalestring>
pub fn bigint_to_locale_string(vm: &mut Vm, call: Call) -> Completion {
    let as_bigint = |it: Value| (it.kind() == Some(Kind::BigInt)).then_some(it);
    let bigint = primitive::this(vm, call, Kind::BigIntWrapper, "BigInt", as_bigint)?;
    to_locale_string(vm, call, bigint)
}

fn to_locale_string(vm: &mut Vm, call: Call, value: Value) -> Completion {
    let (locales, options) = (call.arg(0), call.arg(1));
    let formatter = class::reuse(vm, (), [locales, options], |vm| Formatter::from_arguments(vm, locales, options))?;
    formatter.format(Number::from_value(vm, value)?).to_js_string(vm)
}
