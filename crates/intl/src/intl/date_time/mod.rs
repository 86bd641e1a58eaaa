//! `Intl.DateTimeFormat`. <https://tc39.es/ecma402/#datetimeformat-objects>

pub mod calendar;
mod format;
mod generator;
mod pattern;
mod range;
mod request;
pub mod zone;

use std::borrow::Cow;

use calendar::Calendar;
use format::{Moment, Writer};
use pattern::Pattern;
use request::Request;
pub use request::Subject;
use smallblock_builtins::time;
use smallblock_vm::library::{Declaration, Definition, Native, getter, method, to_string_tag};
use smallblock_vm::record::Payload;
use smallblock_vm::{Call, Completion, JsString, Value, Vm, error, supplied};
use zone::Zone;

use super::class::{self, Class, Service};
use super::locale::negotiation::Requested;
use super::locale::preferences::{self, HourCycle};
use super::number::symbols::NumberingSystem;
use super::options::{Choice, Options};
use super::report::Report;
use crate::definition::{constructor, ordinary_object};

pub static CONSTRUCTOR: Definition = constructor(
    "DateTimeFormat",
    0,
    class::construct_or_chain::<DateTimeFormat>,
    &[&[supplied::prototype(&PROTOTYPE), class::SUPPORTED_LOCALES_OF]],
);

static PROTOTYPE: Definition = ordinary_object(&[&[
    supplied::link("constructor", &CONSTRUCTOR),
    method("resolvedOptions", 0, resolved_options),
    method("formatToParts", 1, |vm, call| format::<true>(vm, call, call.this())),
    getter("format", |vm, call| {
        let this = class::unwrap::<DateTimeFormat>(vm, call.this())?;
        class::bound::<DateTimeFormat>(vm, call, this, &FORMAT)
    }),
    method("formatRange", 2, format_range::<false>),
    method("formatRangeToParts", 2, format_range::<true>),
    to_string_tag(DateTimeFormat::NAME),
]]);

static FORMAT: Native = Native::new("", 1, |vm, call| format::<false>(vm, call, call.capture(0)));

pub const DATE_METHODS: &[Declaration] = &[
    method("toLocaleString", 0, |vm, call| date_to_locale_string(vm, call, Subject::DATE_AND_TIME)),
    method("toLocaleDateString", 0, |vm, call| date_to_locale_string(vm, call, Subject::DATE)),
    method("toLocaleTimeString", 0, |vm, call| date_to_locale_string(vm, call, Subject::TIME)),
];

/// A value to format.
#[derive(Clone, Copy)]
pub struct Input {
    pub subject: Subject,
    /// Milliseconds since 1970: in UTC, or on the wall clock for a value that belongs to no time zone.
    pub time: f64,
    /// The only calendar that it can be shown in.
    pub calendar: Option<&'static str>,
}

impl Input {
    /// <https://tc39.es/proposal-temporal/#sec-todatetimeformattable>
    fn from_value(vm: &mut Vm, value: Value) -> Completion<Self> {
        #[cfg(feature = "temporal")]
        if let Some(input) = crate::temporal::locale::date_time_input(value) {
            return Ok(input);
        }
        Ok(Self { subject: Subject::UNSPECIFIED, time: time::clip(value.to_number(vm)?), calendar: None })
    }
}

struct DateTimeFormat {
    writer: Writer,
    request: Request,
    subject: Subject,
    /// The pattern for that subject.
    pattern: Option<Pattern>,
}

impl Payload for DateTimeFormat {
    fn size(&self) -> usize {
        size_of::<Self>() + self.writer.generator.size()
    }
}

impl Class for DateTimeFormat {
    const NAME: &str = "Intl.DateTimeFormat";

    fn prototype() -> &'static Definition {
        &PROTOTYPE
    }
}

impl Service for DateTimeFormat {
    const IS_CALLABLE: bool = true;
    const COERCES_OPTIONS: bool = true;

    fn new(vm: &mut Vm, locales: &Requested, options: Options) -> Completion<Self> {
        Self::create(vm, locales, options, Subject::UNSPECIFIED, None)
    }
}

impl DateTimeFormat {
    /// `zone` is that of a value that has its own. <https://tc39.es/ecma402/#sec-createdatetimeformat>
    fn create(
        vm: &mut Vm,
        locales: &Requested,
        options: Options,
        subject: Subject,
        zone: Option<&str>,
    ) -> Completion<Self> {
        options.check_matcher(vm)?;
        let (calendar, system) = (options.keyword(vm, "calendar")?, options.keyword(vm, "numberingSystem")?);
        let (is_twelve_hour, hour_cycle) =
            (options.boolean(vm, "hour12")?, options.choice::<HourCycle>(vm, "hourCycle")?);

        let mut locale = locales.resolve();
        let calendar = locale.keyword("ca", calendar.as_deref(), Calendar::named);
        let calendar = calendar.or_else(|| Calendar::named(preferences::calendars(&locale.tag).first()?));
        let system = NumberingSystem::resolve(&mut locale, system.as_deref());
        let chosen =
            is_twelve_hour.is_none().then(|| locale.keyword("hc", hour_cycle.map(Choice::name), HourCycle::named));
        let mut cycles = chosen.flatten().into_iter().chain(preferences::hour_cycles(&locale.tag));
        let hour_cycle = cycles.find(|cycle| is_twelve_hour.is_none_or(|it| it == cycle.is_twelve_hour()));

        let chosen_zone = options.string(vm, "timeZone")?;
        if zone.is_some() && chosen_zone.is_some() {
            return Err(error::type_error(vm, "A ZonedDateTime is formatted in its own time zone"));
        }
        let zone = match zone.or(chosen_zone.as_deref()) {
            Some(name) => Zone::named(name)
                .ok_or_else(|| error::range_error(vm, &format!("Invalid time zone specified: {name}")))?,
            None => Zone::local(vm),
        };
        let request = Request::read(vm, options, subject, hour_cycle.unwrap_or(HourCycle::H23))?;
        let writer = Writer::new(locale, calendar.expect("every region has a calendar"), system, zone);
        Ok(Self { pattern: request.pattern(&writer.generator, subject), writer, request, subject })
    }

    /// <https://tc39.es/proposal-temporal/#sec-temporal-handledatetimevalue>
    fn prepare(&self, vm: &mut Vm, input: Input) -> Completion<(Cow<'_, Pattern>, Moment)> {
        if input.time.is_nan() {
            return Err(error::range_error(vm, "Invalid time value"));
        }
        if input.calendar.is_some_and(|calendar| calendar != self.writer.calendar.id) {
            return Err(error::range_error(vm, "Mismatched calendars."));
        }
        let pattern = match input.subject {
            subject if subject == self.subject => self.pattern.as_ref().map(Cow::Borrowed),
            Subject::ZONED => None,
            subject => self.request.pattern(&self.writer.generator, subject).map(Cow::Owned),
        };
        let pattern = pattern.ok_or_else(|| error::type_error(vm, "Invalid argument for Temporal"))?;
        let time = input.time as i64;
        let offset = if input.subject.allowed.is_some() { 0 } else { self.writer.zone.offset(time) };
        Ok((pattern, self.writer.moment(time, offset)))
    }

    fn format<const AS_PARTS: bool>(&self, vm: &mut Vm, input: Input) -> Completion {
        let (pattern, moment) = self.prepare(vm, input)?;
        self.writer.format(&pattern, &moment).to_value::<AS_PARTS>(vm, "")
    }
}

/// <https://tc39.es/ecma402/#sec-datetime-format-functions>
fn format<const AS_PARTS: bool>(vm: &mut Vm, call: Call, this: Value) -> Completion {
    let this = class::data_of::<DateTimeFormat>(vm, call, this)?;
    let input = Input::from_value(vm, call.arg(0).defined().unwrap_or_else(|| time::now().into()))?;
    this.format::<AS_PARTS>(vm, input)
}

/// <https://tc39.es/ecma402/#sec-intl.datetimeformat.prototype.formatRange>
fn format_range<const AS_PARTS: bool>(vm: &mut Vm, call: Call) -> Completion {
    let this = class::this::<DateTimeFormat>(vm, call)?;
    if let Some(index) = (0..2).find(|&index| call.arg(index).is_undefined()) {
        return Err(error::type_error(vm, &format!("Invalid {} : undefined", ["startDate", "endDate"][index])));
    }
    let (start, end) = (Input::from_value(vm, call.arg(0))?, Input::from_value(vm, call.arg(1))?);
    if start.subject != end.subject {
        return Err(error::type_error(vm, "Invalid argument for Temporal"));
    }
    let ((pattern, start), (_, end)) = (this.prepare(vm, start)?, this.prepare(vm, end)?);
    range::format(&this.writer, &pattern, [&start, &end]).to_value::<AS_PARTS>(vm, "source")
}

/// <https://tc39.es/ecma402/#sec-intl.datetimeformat.prototype.resolvedoptions>
fn resolved_options(vm: &mut Vm, call: Call) -> Completion {
    let this = class::unwrap::<DateTimeFormat>(vm, call.this())?;
    let (this, mut report) = (class::data_of::<DateTimeFormat>(vm, call, this)?, Report::new(vm));
    let Writer { locale, calendar, system, zone, .. } = &this.writer;
    report.text("locale", &locale.name())?.text("calendar", calendar.id)?.text("numberingSystem", system.name)?;
    this.request
        .report(report.text("timeZone", &zone.name)?, this.pattern.as_ref().map(Pattern::skeleton).unwrap_or_default())
}

/// <https://tc39.es/ecma402/#sup-date.prototype.tolocalestring>
fn date_to_locale_string(vm: &mut Vm, call: Call, subject: Subject) -> Completion {
    match time::this_date(vm, call)? {
        (_, Some(time)) => to_locale_string(vm, call, Input { subject, time: time as f64, calendar: None }, None),
        (_, None) => Ok(JsString::new(vm, "Invalid Date").into()),
    }
}

/// Formats a value by the locales and options that are a call's arguments.
pub fn to_locale_string(vm: &mut Vm, call: Call, input: Input, zone: Option<&str>) -> Completion {
    let key = (input.subject, zone.map(String::from));
    let format = class::reuse(vm, key, [call.arg(0), call.arg(1)], |vm| {
        let locales = Requested::from_value(vm, call.arg(0))?;
        let options = Options::coerce(vm, call.arg(1), DateTimeFormat::NAME)?;
        DateTimeFormat::create(vm, &locales, options, input.subject, zone)
    })?;
    format.format::<false>(vm, input)
}
