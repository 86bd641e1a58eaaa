//! `Date`. An instance's one field is its time value: whole milliseconds since 1970 in UTC, or NaN.

pub mod calendar;
mod format;
mod parse;
pub mod zone;

use std::time::{SystemTime, UNIX_EPOCH};

use calendar::{DAY, Fields, HOUR, MAX_TIME, MILLISECOND, MINUTE, MONTH, MS_PER_DAY, SECOND, YEAR};
use smallblock_vm::convert::{self, Hint};
use smallblock_vm::library::{Base, Declaration, Definition, Native, link, method, prototype};
use smallblock_vm::{
    Attributes, Call, Completion, Intrinsic, JsString, Kind, Object, Throw, Value, Vm, error, function, names, symbols,
};

use crate::receiver;

const TIME: usize = 0;
const LOCAL: bool = true;
const UTC: bool = false;
const WEEKDAY: usize = MILLISECOND + 1;
const YEAR_SINCE_1900: usize = MILLISECOND + 2;

pub static CONSTRUCTOR: Definition = Definition {
    base: Base::Function(Native::constructor("Date", 7, construct)),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[&[
        prototype(Intrinsic::DatePrototype),
        method("now", 0, |_, _| Ok(now().into())),
        method("parse", 1, |vm, call| call.arg(0).to_js_string(vm)?.flat(vm).map(|text| parse::parse(vm, text).into())),
        method("UTC", 7, |vm, call| from_arguments(vm, call).map(|time| calendar::clip(time).into())),
    ]],
};

pub static PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::ObjectPrototype),
    properties: &[&[
        link("constructor", Intrinsic::Date),
        method("toString", 0, |vm, call| show(vm, call, format::date_and_time)),
        method("toDateString", 0, |vm, call| show(vm, call, format::date)),
        method("toTimeString", 0, |vm, call| show(vm, call, format::time)),
        method("toISOString", 0, to_iso_string),
        link("toUTCString", Intrinsic::DateToUtcString),
        link("toGMTString", Intrinsic::DateToUtcString),
        getter::<LOCAL, DAY>("getDate"),
        method("setDate", 1, set::<LOCAL, DAY>),
        getter::<LOCAL, WEEKDAY>("getDay"),
        getter::<LOCAL, YEAR>("getFullYear"),
        method("setFullYear", 3, set::<LOCAL, YEAR>),
        getter::<LOCAL, HOUR>("getHours"),
        method("setHours", 4, set::<LOCAL, HOUR>),
        getter::<LOCAL, MILLISECOND>("getMilliseconds"),
        method("setMilliseconds", 1, set::<LOCAL, MILLISECOND>),
        getter::<LOCAL, MINUTE>("getMinutes"),
        method("setMinutes", 3, set::<LOCAL, MINUTE>),
        getter::<LOCAL, MONTH>("getMonth"),
        method("setMonth", 2, set::<LOCAL, MONTH>),
        getter::<LOCAL, SECOND>("getSeconds"),
        method("setSeconds", 2, set::<LOCAL, SECOND>),
        method("getTime", 0, value_of).with_quick(value_of_quickly),
        method("setTime", 1, set_time),
        method("getTimezoneOffset", 0, get_timezone_offset),
        getter::<UTC, DAY>("getUTCDate"),
        method("setUTCDate", 1, set::<UTC, DAY>),
        getter::<UTC, WEEKDAY>("getUTCDay"),
        getter::<UTC, YEAR>("getUTCFullYear"),
        method("setUTCFullYear", 3, set::<UTC, YEAR>),
        getter::<UTC, HOUR>("getUTCHours"),
        method("setUTCHours", 4, set::<UTC, HOUR>),
        getter::<UTC, MILLISECOND>("getUTCMilliseconds"),
        method("setUTCMilliseconds", 1, set::<UTC, MILLISECOND>),
        getter::<UTC, MINUTE>("getUTCMinutes"),
        method("setUTCMinutes", 3, set::<UTC, MINUTE>),
        getter::<UTC, MONTH>("getUTCMonth"),
        method("setUTCMonth", 2, set::<UTC, MONTH>),
        getter::<UTC, SECOND>("getUTCSeconds"),
        method("setUTCSeconds", 2, set::<UTC, SECOND>),
        method("valueOf", 0, value_of).with_quick(value_of_quickly),
        getter::<LOCAL, YEAR_SINCE_1900>("getYear"),
        method("setYear", 1, set_year),
        method("toJSON", 1, to_json),
        method("toLocaleString", 0, |vm, call| show(vm, call, format::locale_date_and_time)),
        method("toLocaleDateString", 0, |vm, call| show(vm, call, format::locale_date)),
        method("toLocaleTimeString", 0, |vm, call| show(vm, call, format::locale_time)),
        method("[Symbol.toPrimitive]", 1, to_primitive)
            .keyed_by(symbols::to_primitive)
            .with_attributes(Attributes::CONFIGURABLE),
    ]],
};

pub static TO_UTC_STRING: Definition = Definition {
    base: Base::Function(Native::new("toUTCString", 0, |vm, call| show(vm, call, |_, time| format::utc(time)))),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[],
};

pub fn now() -> i64 {
    let elapsed = SystemTime::now().duration_since(UNIX_EPOCH);
    elapsed.map_or_else(|before| -(before.duration().as_millis() as i64), |after| after.as_millis() as i64)
}

#[inline]
fn as_date(value: Value) -> Option<Object> {
    value.as_object().filter(|object| object.kind() == Kind::Date)
}

#[inline(always)]
fn time_of(date: Object) -> Option<i64> {
    date.field(TIME).as_number().filter(|time| !time.is_nan()).map(|time| time as i64)
}

#[cold]
fn incompatible(vm: &mut Vm, call: Call) -> Throw {
    match receiver::method_name(call) {
        name if name.starts_with("get") || name == "valueOf" => error::type_error(vm, "this is not a Date object."),
        name => receiver::incompatible(vm, &format!("Date.prototype.{name}"), call.this()),
    }
}

/// `this`, and its time unless it is invalid.
#[inline(always)]
pub fn this_date(vm: &mut Vm, call: Call) -> Completion<(Object, Option<i64>)> {
    let date = as_date(call.this()).ok_or_else(|| incompatible(vm, call))?;
    Ok((date, time_of(date)))
}

#[inline]
fn store(vm: &mut Vm, date: Object, time: f64) -> Value {
    let time = calendar::clip(time).into();
    date.set_field(vm, TIME, time);
    time
}

/// The time that a year, a month and so on stand for, in no particular zone.
fn from_arguments(vm: &mut Vm, call: Call) -> Completion<f64> {
    let mut fields: Fields<f64> = [f64::NAN, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0];
    for (field, argument) in fields.iter_mut().zip(call.args()) {
        *field = argument.to_number(vm)?;
    }
    fields[YEAR] = calendar::full_year(fields[YEAR]);
    Ok(calendar::join(fields))
}

/// <https://tc39.es/ecma262/#sec-date>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    if call.new_target().is_none() {
        let text = format::date_and_time(vm, now());
        return Ok(JsString::new(vm, &text).into());
    }
    let time = match *call.args() {
        [] => now() as f64,
        [value] => {
            if let Some(original) = as_date(value) {
                return create(vm, call, original.field(TIME));
            }
            let value = value.to_primitive(vm, Hint::Default)?;
            match value.as_string() {
                Some(text) => text.flat(vm).map(|text| parse::parse(vm, text))?,
                None => value.to_number(vm)?,
            }
        }
        _ => from_arguments(vm, call).map(|local| zone::to_utc(vm, local))?,
    };
    create(vm, call, calendar::clip(time).into())
}

#[inline(always)]
fn create(vm: &mut Vm, call: Call, time: Value) -> Completion {
    let shape = match call.new_target().filter(|&target| target != *call.callee()) {
        None => vm.realm().instance_shape(vm, Kind::Date, Intrinsic::DatePrototype),
        subclass => function::instance_shape_for(vm, subclass, Kind::Date, Intrinsic::DatePrototype)?,
    };
    let date = Object::of_kind(vm, Kind::Date, shape, &[]);
    date.set_field(vm, TIME, time);
    Ok(date.into())
}

/// <https://tc39.es/ecma262/#sec-date.prototype.valueof>
fn value_of(vm: &mut Vm, call: Call) -> Completion {
    this_date(vm, call).map(|(date, _)| date.field(TIME))
}

extern "C" fn value_of_quickly(_: &mut Vm, this: Value, _: Value, _: Value) -> Option<Value> {
    as_date(this).map(|date| date.field(TIME))
}

/// A method that reads a field, `WEEKDAY` or `YEAR_SINCE_1900`. <https://tc39.es/ecma262/#sec-date.prototype.getdate>
const fn getter<const IS_LOCAL: bool, const FIELD: usize>(name: &'static str) -> Declaration {
    method(name, 0, |vm, call| {
        get::<IS_LOCAL, FIELD>(vm, call.this(), Value::UNDEFINED, Value::UNDEFINED)
            .ok_or_else(|| incompatible(vm, call))
    })
    .with_quick(get::<IS_LOCAL, FIELD>)
}

extern "C" fn get<const IS_LOCAL: bool, const FIELD: usize>(
    vm: &mut Vm,
    this: Value,
    _: Value,
    _: Value,
) -> Option<Value> {
    let Some(time) = time_of(as_date(this)?) else { return Some(Value::NAN) };
    let time = if IS_LOCAL { zone::to_local(vm, time) } else { time };
    Some(Value::from(match FIELD {
        WEEKDAY => calendar::weekday(time),
        YEAR_SINCE_1900 => calendar::split(time)[YEAR] - 1900,
        _ => calendar::split(time)[FIELD.min(MILLISECOND)],
    }))
}

/// <https://tc39.es/ecma262/#sec-date.prototype.gettimezoneoffset>
fn get_timezone_offset(vm: &mut Vm, call: Call) -> Completion {
    Ok(this_date(vm, call)?.1.map_or(Value::NAN, |time| ((time - zone::to_local(vm, time)) as f64 / 60_000.0).into()))
}

/// Sets `FIRST`, and the smaller fields of its half that have an argument.
///
/// <https://tc39.es/ecma262/#sec-date.prototype.sethours>
fn set<const IS_LOCAL: bool, const FIRST: usize>(vm: &mut Vm, call: Call) -> Completion {
    let last = if FIRST <= DAY { DAY } else { MILLISECOND };
    let (date, Some(time)) = this_date(vm, call)? else { return set_slowly(vm, call, IS_LOCAL, FIRST, last) };
    let time = if IS_LOCAL { zone::to_local(vm, time) } else { time };
    let mut fields = calendar::split(time);
    for (index, field) in fields[FIRST..=last].iter_mut().enumerate() {
        match call.arg(index).as_exact_int() {
            Some(int) => *field = int.into(),
            None if index > 0 && index >= call.args().len() => {}
            None => return set_slowly(vm, call, IS_LOCAL, FIRST, last),
        }
    }
    let days = match fields {
        [year, month, day, ..] if FIRST <= DAY => calendar::days_before(year, month) + day - 1,
        _ => time.div_euclid(MS_PER_DAY),
    };
    let time = calendar::join_exactly(days, fields);
    let time = if IS_LOCAL { zone::exactly_to_utc(vm, time) } else { time };
    let time = if time.abs() <= MAX_TIME as i64 { time.into() } else { Value::NAN };
    date.set_field(vm, TIME, time);
    Ok(time)
}

/// As `set`, for an invalid date, or arguments that are not all small integers.
#[inline(never)]
fn set_slowly(vm: &mut Vm, call: Call, is_local: bool, first: usize, last: usize) -> Completion {
    update(vm, call, is_local, first == YEAR, |vm, fields| {
        for (index, field) in fields[first..=last].iter_mut().take(call.args().len().max(1)).enumerate() {
            *field = call.arg(index).to_number(vm)?;
        }
        Ok(())
    })
}

/// <https://tc39.es/ecma262/#sec-date.prototype.setyear>
fn set_year(vm: &mut Vm, call: Call) -> Completion {
    update(vm, call, LOCAL, true, |vm, fields| {
        call.arg(0).to_number(vm).map(|it| fields[YEAR] = calendar::full_year(it))
    })
}

/// Lets `edit` change the fields that the date had when the call began. With `revives`, an invalid date counts as 1970.
fn update(
    vm: &mut Vm,
    call: Call,
    is_local: bool,
    revives: bool,
    edit: impl FnOnce(&mut Vm, &mut Fields<f64>) -> Completion<()>,
) -> Completion {
    let (date, time) = this_date(vm, call)?;
    let start = time.map_or(0, |time| if is_local { zone::to_local(vm, time) } else { time });
    let mut fields = calendar::split(start).map(|field| field as f64);
    edit(vm, &mut fields)?;
    if time.is_none() && !revives {
        return Ok(Value::NAN);
    }
    let time = if is_local { zone::to_utc(vm, calendar::join(fields)) } else { calendar::join(fields) };
    Ok(store(vm, date, time))
}

/// <https://tc39.es/ecma262/#sec-date.prototype.settime>
fn set_time(vm: &mut Vm, call: Call) -> Completion {
    let ((date, _), time) = (this_date(vm, call)?, call.arg(0).to_number(vm)?);
    Ok(store(vm, date, time))
}

/// <https://tc39.es/ecma262/#sec-date.prototype.tostring>
fn show(vm: &mut Vm, call: Call, format: fn(&mut Vm, i64) -> String) -> Completion {
    let text = this_date(vm, call)?.1.map(|time| format(vm, time));
    Ok(JsString::new(vm, text.as_deref().unwrap_or("Invalid Date")).into())
}

/// <https://tc39.es/ecma262/#sec-date.prototype.toisostring>
fn to_iso_string(vm: &mut Vm, call: Call) -> Completion {
    let time = this_date(vm, call)?.1.ok_or_else(|| error::range_error(vm, "Invalid time value"))?;
    Ok(JsString::from_latin1(vm, &format::iso(time)).into())
}

/// <https://tc39.es/ecma262/#sec-date.prototype.tojson>
fn to_json(vm: &mut Vm, call: Call) -> Completion {
    let object = call.this().to_object(vm)?.value();
    if object.to_primitive(vm, Hint::Number)?.as_number().is_some_and(|time| !time.is_finite()) {
        return Ok(Value::NULL);
    }
    object.invoke(vm, names::to_iso_string(), &[])
}

/// <https://tc39.es/ecma262/#sec-date.prototype-%symbol.toprimitive%>
fn to_primitive(vm: &mut Vm, call: Call) -> Completion {
    let Some(object) = call.this().as_object() else {
        return Err(receiver::incompatible(vm, "Date.prototype [ @@toPrimitive ]", call.this()));
    };
    let hint =
        match call.arg(0).as_string().filter(|name| name.len() <= "default".len()).map(|name| name.intern(vm).into()) {
            name if name == Some(names::number().raw()) => Hint::Number,
            name if name == Some(names::string().raw()) || name == Some(names::default().raw()) => Hint::String,
            _ => return Err(receiver::complaint(vm, "Invalid hint: ", call.arg(0), "")),
        };
    if hint == Hint::Number
        && object.shape() == vm.realm().instance_shape(vm, Kind::Date, Intrinsic::DatePrototype)
        && vm.intrinsic(Intrinsic::DatePrototype).is_unaltered()
    {
        return Ok(object.field(TIME));
    }
    convert::ordinary_to_primitive(vm, object, hint)
}
