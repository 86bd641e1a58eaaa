//! `Date`. An instance's one field is its time value: whole milliseconds since 1970 in UTC, or NaN.

pub mod calendar;
mod format;
mod parse;
pub mod zone;

use std::time::{SystemTime, UNIX_EPOCH};

use calendar::{DAY, Fields, HOUR, MILLISECOND, MINUTE, MONTH, SECOND, YEAR};
use smallblock_vm::convert::{self, Hint};
use smallblock_vm::library::{Base, Definition, Native, link, method, prototype};
use smallblock_vm::{
    Attributes, Call, Completion, Intrinsic, JsString, Kind, Object, Throw, Value, Vm, error, function, names, symbols,
};

use crate::receiver;

const TIME: usize = 0;
const LOCAL: bool = true;
const UTC: bool = false;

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
        method("getDate", 0, |vm, call| get(vm, call, LOCAL, DAY)),
        method("setDate", 1, |vm, call| set(vm, call, LOCAL, DAY)),
        method("getDay", 0, |vm, call| read(vm, call, LOCAL, calendar::weekday)),
        method("getFullYear", 0, |vm, call| get(vm, call, LOCAL, YEAR)),
        method("setFullYear", 3, |vm, call| set(vm, call, LOCAL, YEAR)),
        method("getHours", 0, |vm, call| get(vm, call, LOCAL, HOUR)),
        method("setHours", 4, |vm, call| set(vm, call, LOCAL, HOUR)),
        method("getMilliseconds", 0, |vm, call| get(vm, call, LOCAL, MILLISECOND)),
        method("setMilliseconds", 1, |vm, call| set(vm, call, LOCAL, MILLISECOND)),
        method("getMinutes", 0, |vm, call| get(vm, call, LOCAL, MINUTE)),
        method("setMinutes", 3, |vm, call| set(vm, call, LOCAL, MINUTE)),
        method("getMonth", 0, |vm, call| get(vm, call, LOCAL, MONTH)),
        method("setMonth", 2, |vm, call| set(vm, call, LOCAL, MONTH)),
        method("getSeconds", 0, |vm, call| get(vm, call, LOCAL, SECOND)),
        method("setSeconds", 2, |vm, call| set(vm, call, LOCAL, SECOND)),
        method("getTime", 0, value_of),
        method("setTime", 1, set_time),
        method("getTimezoneOffset", 0, get_timezone_offset),
        method("getUTCDate", 0, |vm, call| get(vm, call, UTC, DAY)),
        method("setUTCDate", 1, |vm, call| set(vm, call, UTC, DAY)),
        method("getUTCDay", 0, |vm, call| read(vm, call, UTC, calendar::weekday)),
        method("getUTCFullYear", 0, |vm, call| get(vm, call, UTC, YEAR)),
        method("setUTCFullYear", 3, |vm, call| set(vm, call, UTC, YEAR)),
        method("getUTCHours", 0, |vm, call| get(vm, call, UTC, HOUR)),
        method("setUTCHours", 4, |vm, call| set(vm, call, UTC, HOUR)),
        method("getUTCMilliseconds", 0, |vm, call| get(vm, call, UTC, MILLISECOND)),
        method("setUTCMilliseconds", 1, |vm, call| set(vm, call, UTC, MILLISECOND)),
        method("getUTCMinutes", 0, |vm, call| get(vm, call, UTC, MINUTE)),
        method("setUTCMinutes", 3, |vm, call| set(vm, call, UTC, MINUTE)),
        method("getUTCMonth", 0, |vm, call| get(vm, call, UTC, MONTH)),
        method("setUTCMonth", 2, |vm, call| set(vm, call, UTC, MONTH)),
        method("getUTCSeconds", 0, |vm, call| get(vm, call, UTC, SECOND)),
        method("setUTCSeconds", 2, |vm, call| set(vm, call, UTC, SECOND)),
        method("valueOf", 0, value_of),
        method("getYear", 0, |vm, call| read(vm, call, LOCAL, |time| calendar::split(time)[YEAR] - 1900)),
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

/// `this`, and its time unless it is invalid.
#[inline]
pub fn this_date(vm: &mut Vm, call: Call) -> Completion<(Object, Option<i64>)> {
    #[cold]
    fn incompatible(vm: &mut Vm, call: Call) -> Throw {
        match receiver::method_name(call) {
            name if name.starts_with("get") || name == "valueOf" => error::type_error(vm, "this is not a Date object."),
            name => receiver::incompatible(vm, &format!("Date.prototype.{name}"), call.this()),
        }
    }
    let date = as_date(call.this()).ok_or_else(|| incompatible(vm, call))?;
    Ok((date, date.field(TIME).as_number().filter(|time| !time.is_nan()).map(|time| time as i64)))
}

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
            let value = as_date(value).map_or(value, |date| date.field(TIME)).to_primitive(vm, Hint::Default)?;
            match value.as_string() {
                Some(text) => text.flat(vm).map(|text| parse::parse(vm, text))?,
                None => value.to_number(vm)?,
            }
        }
        _ => from_arguments(vm, call).map(|local| zone::to_utc(vm, local))?,
    };
    let subclass = call.new_target().filter(|&target| target != *call.callee());
    let shape = function::instance_shape_for(vm, subclass, Kind::Date, Intrinsic::DatePrototype)?;
    let date = Object::with_shape(vm, shape, &[]);
    store(vm, date, time);
    Ok(date.into())
}

/// <https://tc39.es/ecma262/#sec-date.prototype.valueof>
fn value_of(vm: &mut Vm, call: Call) -> Completion {
    this_date(vm, call).map(|(date, _)| date.field(TIME))
}

#[inline(always)]
fn read(vm: &mut Vm, call: Call, is_local: bool, part: impl FnOnce(i64) -> i64) -> Completion {
    let time = this_date(vm, call)?.1.map(|time| if is_local { zone::to_local(vm, time) } else { time });
    Ok(time.map_or(Value::NAN, |time| part(time).into()))
}

/// <https://tc39.es/ecma262/#sec-date.prototype.getdate>
#[inline(always)]
fn get(vm: &mut Vm, call: Call, is_local: bool, field: usize) -> Completion {
    read(vm, call, is_local, |time| calendar::split(time)[field])
}

/// <https://tc39.es/ecma262/#sec-date.prototype.gettimezoneoffset>
fn get_timezone_offset(vm: &mut Vm, call: Call) -> Completion {
    Ok(this_date(vm, call)?.1.map_or(Value::NAN, |time| ((time - zone::to_local(vm, time)) as f64 / 60_000.0).into()))
}

/// Sets `first`, and the smaller fields of its half that have an argument.
///
/// <https://tc39.es/ecma262/#sec-date.prototype.sethours>
fn set(vm: &mut Vm, call: Call, is_local: bool, first: usize) -> Completion {
    let last = if first <= DAY { DAY } else { MILLISECOND };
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
    convert::ordinary_to_primitive(vm, object, hint)
}
