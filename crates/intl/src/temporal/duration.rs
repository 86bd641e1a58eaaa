//! `Temporal.Duration`.

use smallblock_vm::library::{Definition, getter, method};
use smallblock_vm::supplied::{link, prototype};
use smallblock_vm::{Call, Completion, Object, Value, Vm};
use temporal_rs::options::{RelativeTo, RoundingOptions, Unit};
use temporal_rs::{Duration, PlainDate, TemporalResult, ZonedDateTime};

use super::class::{Class, Fielded, argument, constructor, this, unwrap};
use super::convert::{self, OrThrow, ToValue, type_error};
use super::fields::{Fields, Parts};
use super::methods::{Shared, read, source_text};
use super::month_count;
use super::options::{Options, Resolution, TextOptions, out_of_range};
use super::zone::Zones;
use crate::definition::ordinary_object;

type Rows = Shared<Duration>;

pub static CONSTRUCTOR: Definition =
    constructor::<Duration>(0, &[&[prototype(&PROTOTYPE), Rows::FROM, method("compare", 2, compare)]]);

static PROTOTYPE: Definition = ordinary_object(&[
    &[
        link("constructor", &CONSTRUCTOR),
        getter("years", |vm, call| read(vm, call, Duration::years)),
        getter("months", |vm, call| read(vm, call, Duration::months)),
        getter("weeks", |vm, call| read(vm, call, Duration::weeks)),
        getter("days", |vm, call| read(vm, call, Duration::days)),
        getter("hours", |vm, call| read(vm, call, Duration::hours)),
        getter("minutes", |vm, call| read(vm, call, Duration::minutes)),
        getter("seconds", |vm, call| read(vm, call, Duration::seconds)),
        getter("milliseconds", |vm, call| read(vm, call, Duration::milliseconds)),
        getter("microseconds", |vm, call| read(vm, call, Duration::microseconds)),
        getter("nanoseconds", |vm, call| read(vm, call, Duration::nanoseconds)),
        getter("sign", |vm, call| read(vm, call, |it: &Duration| it.sign() as i32)),
        getter("blank", |vm, call| read(vm, call, Duration::is_zero)),
        method("with", 1, with),
        method("negated", 0, |vm, call| read(vm, call, Duration::negated)),
        method("abs", 0, |vm, call| read(vm, call, Duration::abs)),
        method("add", 1, |vm, call| this::<Duration>(vm, call)?.add(&argument(vm, call.arg(0))?).to_value(vm)),
        method("subtract", 1, |vm, call| {
            this::<Duration>(vm, call)?.subtract(&argument(vm, call.arg(0))?).to_value(vm)
        }),
        method("round", 1, round),
        method("total", 1, total),
    ],
    Rows::TEXT,
]);

/// From years to nanoseconds.
type Amounts = [i128; 10];

/// Each field's name and its place in `Amounts`.
const FIELDS: [(&str, usize); 10] = [
    ("days", 3),
    ("hours", 4),
    ("microseconds", 8),
    ("milliseconds", 7),
    ("minutes", 5),
    ("months", 1),
    ("nanoseconds", 9),
    ("seconds", 6),
    ("weeks", 2),
    ("years", 0),
];

impl Class for Duration {
    const TAG: &str = "Temporal.Duration";
    const PARTS: Parts = Parts::TIME;

    fn prototype() -> &'static Definition {
        &PROTOTYPE
    }

    fn from_arguments(vm: &mut Vm, call: Call) -> Completion<Self> {
        let mut amounts = Amounts::default();
        for (index, slot) in amounts.iter_mut().enumerate() {
            *slot = call.arg(index).defined().map_or(Ok(0), |value| amount(vm, value))?;
        }
        from_amounts(amounts).or_throw(vm)
    }

    /// <https://tc39.es/proposal-temporal/#sec-temporal-totemporalduration>
    fn convert(vm: &mut Vm, item: Value, _: Value) -> Completion<Self> {
        match item.as_object() {
            Some(bag) => unwrap(item).map_or_else(|| overwrite(vm, Amounts::default(), bag), Ok),
            None => source_text(vm, item, Self::TAG)?.parse().or_throw(vm),
        }
    }

    fn text(&self, options: TextOptions) -> TemporalResult<String> {
        self.as_temporal_string(options.rounding)
    }
}

/// An amount that is far too large for any unit is cut down to one that is still too large.
fn amount(vm: &mut Vm, value: Value) -> Completion<i128> {
    Ok(convert::whole_number(vm, value)?.clamp(-1e27, 1e27) as i128)
}

pub fn amounts(duration: &Duration) -> Amounts {
    [
        duration.years().into(),
        duration.months().into(),
        duration.weeks().into(),
        duration.days().into(),
        duration.hours().into(),
        duration.minutes().into(),
        duration.seconds().into(),
        duration.milliseconds().into(),
        duration.microseconds(),
        duration.nanoseconds(),
    ]
}

fn from_amounts(amounts: Amounts) -> TemporalResult<Duration> {
    let at = |index: usize| amounts[index].clamp((-i64::MAX).into(), i64::MAX.into()) as i64;
    Duration::new(at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7), amounts[8], amounts[9])
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-totemporalpartialdurationrecord>
fn overwrite(vm: &mut Vm, mut amounts: Amounts, bag: Object) -> Completion<Duration> {
    let mut is_empty = true;
    for (name, index) in FIELDS {
        if let Some(amount) = convert::property(vm, bag, name, amount)? {
            (amounts[index], is_empty) = (amount, false);
        }
    }
    if is_empty {
        return Err(type_error(vm, "Did not provide any valid Duration fields."));
    }
    from_amounts(amounts).or_throw(vm)
}

/// <https://tc39.es/proposal-temporal/#sec-temporal-gettemporalrelativetooption>
fn relative_to(vm: &mut Vm, options: Options) -> Completion<Option<RelativeTo>> {
    let Some(item) = options.get(vm, "relativeTo")? else { return Ok(None) };
    let Some(bag) = item.as_object() else {
        let text = source_text(vm, item, "relativeTo").and_then(|text| convert::definite_calendar(vm, text))?;
        return RelativeTo::try_from_str_with_provider(&text, &Zones).map(Some).or_throw(vm);
    };
    let instance = unwrap(item).map(RelativeTo::ZonedDateTime).or_else(|| PlainDate::extract(item).map(Into::into));
    if instance.is_some() {
        return Ok(instance);
    }
    let calendar = convert::calendar_of(vm, bag)?;
    let fields = Fields::read(vm, bag, &calendar, Parts::all())?;
    let relative_to = match fields.zone {
        Some(_) => ZonedDateTime::from_fields(fields, calendar, Resolution::default()).map(Into::into),
        None => PlainDate::from_fields(fields, calendar, Resolution::default()).map(Into::into),
    };
    relative_to.map(Some).or_throw(vm)
}

fn check_months(duration: &Duration, largest_unit: Option<Unit>, start: &Option<RelativeTo>) -> TemporalResult<()> {
    let calendar = match start {
        Some(RelativeTo::PlainDate(date)) => date.calendar(),
        Some(RelativeTo::ZonedDateTime(zoned)) => zoned.calendar(),
        None => return Ok(()),
    };
    month_count::check(calendar, largest_unit, || {
        let mut in_years = RoundingOptions::default();
        in_years.largest_unit = Some(Unit::Year);
        duration.round_with_provider(in_years, start.clone(), &Zones)
    })
}

/// <https://tc39.es/proposal-temporal/#sec-temporal.duration.compare>
fn compare(vm: &mut Vm, call: Call) -> Completion {
    let (one, two) = (argument::<Duration>(vm, call.arg(0))?, argument(vm, call.arg(1))?);
    let options = Options::new(vm, call.arg(2))?;
    one.compare_with_provider(&two, relative_to(vm, options)?, &Zones).map(|order| order as i32).to_value(vm)
}

/// <https://tc39.es/proposal-temporal/#sec-temporal.duration.prototype.with>
fn with(vm: &mut Vm, call: Call) -> Completion {
    let duration = this(vm, call)?;
    let bag = call.arg(0).as_object().ok_or_else(|| type_error(vm, "Argument to with() must be an object."))?;
    overwrite(vm, amounts(&duration), bag)?.to_value(vm)
}

/// <https://tc39.es/proposal-temporal/#sec-temporal.duration.prototype.round>
fn round(vm: &mut Vm, call: Call) -> Completion {
    let (duration, options) = (this::<Duration>(vm, call)?, Options::required(vm, call.arg(0), "smallestUnit")?);
    let (largest_unit, relative_to) = (options.choice(vm, "largestUnit")?, relative_to(vm, options)?);
    let mut rounding = options.rounding(vm)?;
    rounding.largest_unit = largest_unit;
    let existing_unit =
        if duration.years() != 0 { Some(Unit::Year) } else { (duration.months() != 0).then_some(Unit::Month) };
    let default_unit = existing_unit.max(rounding.smallest_unit);
    check_months(&duration, largest_unit.filter(|&unit| unit != Unit::Auto).or(default_unit), &relative_to)
        .or_throw(vm)?;
    duration.round_with_provider(rounding, relative_to, &Zones).to_value(vm)
}

/// <https://tc39.es/proposal-temporal/#sec-temporal.duration.prototype.total>
fn total(vm: &mut Vm, call: Call) -> Completion {
    let (duration, options) = (this::<Duration>(vm, call)?, Options::required(vm, call.arg(0), "unit")?);
    let (relative_to, unit) = (relative_to(vm, options)?, options.unit(vm, "unit")?);
    let unit = unit.ok_or_else(|| out_of_range(vm, "unit", "undefined"))?;
    check_months(&duration, Some(unit), &relative_to).or_throw(vm)?;
    duration.total_with_provider(unit, relative_to, &Zones).map(|total| total.as_inner()).to_value(vm)
}
