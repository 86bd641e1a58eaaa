//! What each of the eight classes says about itself, so that one body in `methods` serves all of them.

use std::cmp::Ordering;

use smallblock_builtins::receiver;
use smallblock_vm::library::Definition;
use smallblock_vm::record::Payload;
use smallblock_vm::{Call, Completion, Object, Value, Vm, supplied};
use temporal_rs::options::{DifferenceSettings, Overflow, RoundingOptions};
use temporal_rs::{Calendar, Duration, PlainDate, PlainTime, TemporalResult};

use super::convert::ToValue;
use super::fields::{Fields, Parts};
use super::options::{Resolution, TextOptions};
use crate::definition::{self, Properties};

pub trait Class: Clone + 'static {
    /// As in `Temporal.PlainDate`.
    const TAG: &'static str;
    /// Decides which fields and which options are read.
    const PARTS: Parts;

    fn prototype() -> &'static Definition;

    fn from_arguments(vm: &mut Vm, call: Call) -> Completion<Self>;

    /// Accepts an instance, a property bag or a string.
    fn convert(vm: &mut Vm, item: Value, options: Value) -> Completion<Self>;

    fn text(&self, options: TextOptions) -> TemporalResult<String>;

    fn calendar(&self) -> Calendar {
        Calendar::ISO
    }
}

/// A class whose values are named by calendar or clock fields.
pub trait Fielded: Class {
    /// A string's contents, before the checks that follow the reading of options.
    type Parsed;

    /// The value in an instance of this class, or of a class that holds more.
    fn extract(item: Value) -> Option<Self> {
        unwrap(item)
    }

    fn parse(text: &[u8]) -> TemporalResult<Self::Parsed>;

    fn from_parsed(parsed: Self::Parsed, resolution: Resolution) -> TemporalResult<Self>;

    fn from_fields(fields: Fields, calendar: Calendar, resolution: Resolution) -> TemporalResult<Self>;

    fn with(&self, fields: Fields, resolution: Resolution) -> TemporalResult<Self>;
}

/// A class whose values lie on a line.
pub trait Linear: Class {
    fn compare(&self, other: &Self) -> Ordering;

    fn add(&self, duration: &Duration, overflow: Overflow) -> TemporalResult<Self>;

    fn until(&self, other: &Self, settings: DifferenceSettings) -> TemporalResult<Duration>;
}

pub trait Rounded: Class {
    fn round(&self, options: RoundingOptions) -> TemporalResult<Self>;
}

/// A class whose values fall on one day.
pub trait Dated: Class {
    fn date(&self) -> PlainDate;

    fn with_calendar(&self, calendar: Calendar) -> Self;
}

/// A class whose values have a time of day.
pub trait Timed: Class {
    fn time(&self) -> PlainTime;
}

#[derive(Clone)]
struct Instance<T>(T);

impl<T: Class> Payload for Instance<T> {}

impl<T: Class> ToValue for T {
    fn to_value(self, vm: &mut Vm) -> Completion {
        let prototype = supplied::intrinsic(vm, T::prototype());
        Ok(wrap(vm, prototype, self))
    }
}

#[inline(never)]
fn wrap<T: Class>(vm: &mut Vm, prototype: Object, value: T) -> Value {
    supplied::instance(vm, prototype, Instance(value)).into()
}

#[inline(never)]
pub fn unwrap<T: Class>(value: Value) -> Option<T> {
    supplied::data::<Instance<T>>(value).map(|instance| instance.0)
}

pub fn this<T: Class>(vm: &mut Vm, call: Call) -> Completion<T> {
    unwrap(call.this()).ok_or_else(|| receiver::incompatible_with(vm, call, T::TAG, call.this()))
}

/// An argument that has no options of its own.
pub fn argument<T: Class>(vm: &mut Vm, item: Value) -> Completion<T> {
    T::convert(vm, item, Value::UNDEFINED)
}

pub fn optional_argument<T: Class>(vm: &mut Vm, item: Value) -> Completion<Option<T>> {
    item.defined().map(|item| argument(vm, item)).transpose()
}

fn construct<T: Class>(vm: &mut Vm, call: Call) -> Completion {
    let new_target = receiver::new_target(vm, call, T::TAG)?;
    let value = T::from_arguments(vm, call)?;
    let prototype = supplied::prototype_for(vm, new_target, T::prototype())?;
    Ok(wrap(vm, prototype, value))
}

pub const fn constructor<T: Class>(length: u8, properties: Properties) -> Definition {
    definition::constructor(T::TAG.split_at("Temporal.".len()).1, length, construct::<T>, properties)
}
