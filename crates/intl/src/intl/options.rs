//! Reading an options argument.

use std::ops::RangeInclusive;

use smallblock_vm::{Completion, Object, PropertyKey, Throw, Value, Vm, error};

use super::locale::tag;

/// An enum whose variants scripts name by strings.
pub trait Choice: Copy + PartialEq + 'static {
    const ALL: &[Self];

    fn name(self) -> &'static str;

    fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|choice| choice.name() == name)
    }
}

macro_rules! choices {
    ($($(#[$doc:meta])* $visibility:vis $type:ident { $($variant:ident = $name:literal),* $(,)? })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        $visibility enum $type { $($variant),* }

        impl $crate::intl::options::Choice for $type {
            const ALL: &[Self] = &[$(Self::$variant),*];

            fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }
        }
    )*};
}
pub(crate) use choices;

choices! {
    pub Width { Long = "long", Short = "short", Narrow = "narrow" }
    Matcher { Lookup = "lookup", BestFit = "best fit" }
}

#[derive(Clone, Copy)]
pub struct Options {
    object: Option<Object>,
    /// The function that reads them, for error messages.
    owner: &'static str,
}

impl Options {
    /// <https://tc39.es/ecma402/#sec-coerceoptionstoobject>
    pub fn coerce(vm: &mut Vm, value: Value, owner: &'static str) -> Completion<Self> {
        if value.is_null() {
            return Err(error::type_error(vm, &format!("{owner} called on null or undefined")));
        }
        Ok(Self { object: value.defined().map(|value| value.to_object(vm)).transpose()?, owner })
    }

    /// <https://tc39.es/ecma262/#sec-getoptionsobject>
    pub fn expect(vm: &mut Vm, value: Value, owner: &'static str) -> Completion<Self> {
        match value.as_object() {
            None if !value.is_undefined() => Err(error::type_error(vm, "Incorrect options information provided")),
            object => Ok(Self { object, owner }),
        }
    }

    pub fn get(self, vm: &mut Vm, name: &str) -> Completion<Option<Value>> {
        let Some(object) = self.object else { return Ok(None) };
        let key = PropertyKey::named(vm, name);
        Ok(object.get(vm, key)?.defined())
    }

    pub fn boolean(self, vm: &mut Vm, name: &str) -> Completion<Option<bool>> {
        Ok(self.get(vm, name)?.map(Value::to_boolean))
    }

    pub fn string(self, vm: &mut Vm, name: &str) -> Completion<Option<String>> {
        self.get(vm, name)?.map(|value| to_string(vm, value)).transpose()
    }

    /// A string that must pass a test.
    pub fn checked(self, vm: &mut Vm, name: &str, is_valid: fn(&str) -> bool) -> Completion<Option<String>> {
        match self.string(vm, name)? {
            Some(text) if !is_valid(&text) => Err(error::range_error(vm, &format!("Invalid {name} : {text}"))),
            text => Ok(text),
        }
    }

    /// What could be the value of a key in a locale's Unicode extension.
    pub fn keyword(self, vm: &mut Vm, name: &str) -> Completion<Option<String>> {
        self.checked(vm, name, tag::is_keyword_value)
    }

    pub fn choice<C: Choice>(self, vm: &mut Vm, name: &str) -> Completion<Option<C>> {
        self.choice_among(vm, name, C::ALL)
    }

    pub fn choice_among<C: Choice>(self, vm: &mut Vm, name: &str, allowed: &[C]) -> Completion<Option<C>> {
        let Some(text) = self.string(vm, name)? else { return Ok(None) };
        C::named(&text).filter(|it| allowed.contains(it)).map(Some).ok_or_else(|| self.out_of_range(vm, name, &text))
    }

    /// Both matchers are served by lookup, so the option is only checked.
    pub fn check_matcher(self, vm: &mut Vm) -> Completion<()> {
        self.choice::<Matcher>(vm, "localeMatcher").map(drop)
    }

    pub fn number(self, vm: &mut Vm, name: &str, range: RangeInclusive<i16>) -> Completion<Option<i16>> {
        let value = self.get(vm, name)?;
        to_bounded(vm, value, name, range)
    }

    pub fn out_of_range(self, vm: &mut Vm, name: &str, text: &str) -> Throw {
        error::range_error(vm, &format!("Value {text} out of range for {} options property {name}", self.owner))
    }
}

pub fn to_string(vm: &mut Vm, value: Value) -> Completion<String> {
    Ok(value.to_js_string(vm)?.to_string())
}

/// <https://tc39.es/ecma402/#sec-defaultnumberoption>
pub fn to_bounded(
    vm: &mut Vm,
    value: Option<Value>,
    name: &str,
    range: RangeInclusive<i16>,
) -> Completion<Option<i16>> {
    match value.map(|value| value.to_number(vm)).transpose()? {
        Some(number) if !(f64::from(*range.start())..=f64::from(*range.end())).contains(&number) => {
            Err(number_out_of_range(vm, name))
        }
        number => Ok(number.map(|number| number as i16)),
    }
}

pub fn number_out_of_range(vm: &mut Vm, name: &str) -> Throw {
    error::range_error(vm, &format!("{name} value is out of range."))
}
