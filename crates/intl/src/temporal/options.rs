//! Reads options. All of an operation's options are read, in alphabetical order, before any is checked against another.

use std::str::FromStr;

use smallblock_vm::{Completion, Object, Throw, Value, Vm, error};
use temporal_rs::TimeZone;
use temporal_rs::options::{
    DifferenceSettings, Disambiguation, DisplayCalendar, DisplayOffset, DisplayTimeZone, OffsetDisambiguation,
    Overflow, RoundingIncrement, RoundingOptions, ToStringRoundingOptions, Unit,
};
use temporal_rs::parsers::Precision;

use super::convert::{self, OrThrow, type_error};
use super::fields::Parts;

#[derive(Clone, Copy)]
pub enum Options {
    Absent,
    Object(Object),
    /// A string that stands for the one option of that name.
    Shorthand(&'static str, Value),
}

/// How fields that name no value, or several, are settled.
#[derive(Clone, Copy, Default)]
pub struct Resolution {
    pub disambiguation: Disambiguation,
    pub offset: Option<OffsetDisambiguation>,
    pub overflow: Overflow,
}

/// The options of `toString`.
#[derive(Default)]
pub struct TextOptions {
    pub calendar: DisplayCalendar,
    pub rounding: ToStringRoundingOptions,
    pub offset: DisplayOffset,
    pub zone_name: DisplayTimeZone,
    pub zone: Option<TimeZone>,
}

#[cold]
pub fn out_of_range(vm: &mut Vm, name: &str, text: &str) -> Throw {
    error::range_error(vm, &format!("Value {text} out of range for Temporal options property {name}"))
}

impl Options {
    /// <https://tc39.es/proposal-temporal/#sec-getoptionsobject>
    pub fn new(vm: &mut Vm, value: Value) -> Completion<Self> {
        match value.as_object() {
            Some(object) => Ok(Self::Object(object)),
            None if value.is_undefined() => Ok(Self::Absent),
            None => Err(type_error(vm, "Options must be an object.")),
        }
    }

    /// Options that must be given, and for which a string gives the option `name`.
    pub fn required(vm: &mut Vm, value: Value, name: &'static str) -> Completion<Self> {
        if value.is_undefined() {
            return Err(type_error(vm, &format!("Must specify {name} or an options object.")));
        }
        if value.is_string() { Ok(Self::Shorthand(name, value)) } else { Self::new(vm, value) }
    }

    pub fn get(self, vm: &mut Vm, name: &str) -> Completion<Option<Value>> {
        Ok(match self {
            Self::Absent => None,
            Self::Object(object) => convert::get(vm, object, name)?.defined(),
            Self::Shorthand(only, value) => (only == name).then_some(value),
        })
    }

    fn string(self, vm: &mut Vm, name: &str) -> Completion<Option<String>> {
        self.get(vm, name)?.map(|value| Ok(value.to_js_string(vm)?.to_string())).transpose()
    }

    pub fn choice<T: FromStr>(self, vm: &mut Vm, name: &str) -> Completion<Option<T>> {
        self.string(vm, name)?.map(|text| text.parse().map_err(|_| out_of_range(vm, name, &text))).transpose()
    }

    /// For an option that cannot be `auto`, which `temporal_rs` does not always check.
    pub fn unit(self, vm: &mut Vm, name: &str) -> Completion<Option<Unit>> {
        match self.choice(vm, name)? {
            Some(Unit::Auto) => Err(out_of_range(vm, name, "auto")),
            unit => Ok(unit),
        }
    }

    pub fn overflow(self, vm: &mut Vm) -> Completion<Overflow> {
        Ok(self.choice(vm, "overflow")?.unwrap_or_default())
    }

    pub fn disambiguation(self, vm: &mut Vm) -> Completion<Disambiguation> {
        Ok(self.choice(vm, "disambiguation")?.unwrap_or_default())
    }

    /// All but `largestUnit`, which comes before them.
    pub fn rounding(self, vm: &mut Vm) -> Completion<RoundingOptions> {
        let mut rounding = RoundingOptions::default();
        rounding.largest_unit = None;
        if let Some(increment) = self.get(vm, "roundingIncrement")? {
            rounding.increment = Some(RoundingIncrement::try_from(increment.to_number(vm)?).or_throw(vm)?);
        }
        rounding.rounding_mode = self.choice(vm, "roundingMode")?;
        rounding.smallest_unit = self.unit(vm, "smallestUnit")?;
        Ok(rounding)
    }

    /// <https://tc39.es/proposal-temporal/#sec-temporal-getdifferencesettings>
    pub fn difference(self, vm: &mut Vm) -> Completion<DifferenceSettings> {
        let mut settings = DifferenceSettings::default();
        settings.largest_unit = self.choice(vm, "largestUnit")?;
        let rounding = self.rounding(vm)?;
        settings.increment = rounding.increment;
        settings.rounding_mode = rounding.rounding_mode;
        settings.smallest_unit = rounding.smallest_unit;
        Ok(settings)
    }

    /// <https://tc39.es/proposal-temporal/#sec-temporal-gettemporalfractionalseconddigitsoption>
    fn precision(self, vm: &mut Vm) -> Completion<Precision> {
        const NAME: &str = "fractionalSecondDigits";
        let Some(value) = self.get(vm, NAME)? else { return Ok(Precision::Auto) };
        if let Some(digits) = value.as_number().filter(|digits| (0.0..10.0).contains(digits)) {
            return Ok(Precision::Digit(digits as u8));
        }
        match value.to_js_string(vm)?.to_string().as_str() {
            "auto" => Ok(Precision::Auto),
            text => Err(out_of_range(vm, NAME, text)),
        }
    }
}

impl Resolution {
    pub fn read(vm: &mut Vm, options: Value, parts: Parts) -> Completion<Self> {
        let options = Options::new(vm, options)?;
        let zoned = if parts.contains(Parts::ZONE) { options } else { Options::Absent };
        Ok(Self {
            disambiguation: zoned.disambiguation(vm)?,
            offset: zoned.choice(vm, "offset")?,
            overflow: options.overflow(vm)?,
        })
    }
}

impl TextOptions {
    pub fn read(vm: &mut Vm, options: Value, parts: Parts) -> Completion<Self> {
        let options = Options::new(vm, options)?;
        let of = |part| if parts.contains(part) { options } else { Options::Absent };
        let calendar = of(Parts::MONTH).choice(vm, "calendarName")?.unwrap_or_default();
        let precision = of(Parts::TIME).precision(vm)?;
        let offset = of(Parts::ZONE).choice(vm, "offset")?.unwrap_or_default();
        let rounding_mode = of(Parts::TIME).choice(vm, "roundingMode")?;
        let smallest_unit = of(Parts::TIME).choice(vm, "smallestUnit")?;
        let zone = of(Parts::OPTIONAL_ZONE).get(vm, "timeZone")?;
        let zone_name = of(Parts::ZONE).choice(vm, "timeZoneName")?.unwrap_or_default();
        let zone = zone.map(|zone| convert::time_zone(vm, zone)).transpose()?;
        let rounding = ToStringRoundingOptions { precision, smallest_unit, rounding_mode };
        Ok(Self { calendar, rounding, offset, zone_name, zone })
    }
}
