//! Values that travel as JSON, in both directions.

use serde_json::Map;
use smallblock::{Array, BigInt, HandleScope, IntoJs, Local, Number, Object, PropertyContent, Proxy, Type, Value};

use crate::protocol::{Failure, Json, Outcome};

const DEEPEST: usize = 200;
/// A sparse array may have billions of holes.
const LONGEST_ARRAY: u32 = 1 << 24;

/// JSON has no room for some numbers.
pub fn number(value: f64) -> Option<Json> {
    let whole = value as i64;
    match value {
        _ if value.to_bits() == (-0f64).to_bits() => None,
        _ if whole as f64 == value && whole.unsigned_abs() < 1 << 53 => Some(whole.into()),
        _ => serde_json::Number::from_f64(value).map(Json::Number),
    }
}

/// Copies enumerable own properties. Unless it `may_run` scripts, it fails at a getter or a proxy.
pub fn to_json(scope: &mut HandleScope, value: Local<Value>, may_run: bool) -> Outcome {
    copy(scope, value, may_run, DEEPEST)
}

fn copy(scope: &mut HandleScope, value: Local<Value>, may_run: bool, room: usize) -> Outcome {
    let refusal = || Failure::new("Object couldn't be returned by value");
    let object = match value.type_of() {
        Type::Undefined | Type::Null => return Ok(Json::Null),
        Type::Boolean => return Ok(value.is_truthy().into()),
        // Adding zero makes -0 positive.
        Type::Number => return Ok(number(value.cast::<Number>()?.value() + 0.0).unwrap_or_default()),
        Type::String => return Ok(value.to::<String>(scope)?.into()),
        Type::Object | Type::Function if may_run || !value.is::<Proxy>() => value.cast::<Object>()?,
        _ => return Err(refusal()),
    };
    let room = room.checked_sub(1).ok_or_else(|| Failure::new("Object reference chain is too long"))?;
    let member = |scope: &mut HandleScope, key: &str| {
        scope.nested(|scope| {
            let value = match object.own_property(scope, key)?.map(|descriptor| descriptor.content) {
                _ if may_run => object.get(scope, key)?,
                Some(PropertyContent::Data { value, .. }) => value,
                Some(PropertyContent::Accessor { .. }) => return Err(refusal()),
                None => return Ok(None),
            };
            (!value.is_undefined()).then(|| copy(scope, value, may_run, room)).transpose()
        })
    };
    if let Some(array) = object.try_cast::<Array>() {
        let length = Some(array.length()).filter(|&length| length <= LONGEST_ARRAY).ok_or_else(refusal)?;
        return (0..length).map(|index| Ok(member(scope, &index.to_string())?.unwrap_or_default())).collect();
    }
    let mut members = Map::new();
    for key in object.keys(scope)?.into_iter().map(Local::to_rust) {
        members.extend(member(scope, &key)?.map(|value| (key, value)));
    }
    Ok(members.into())
}

/// The parser has bounded the depth.
pub fn from_json<'s>(scope: &mut HandleScope<'s>, json: &Json) -> smallblock::Result<Local<'s, Value>> {
    match json {
        Json::Null => Ok(Value::null(scope)),
        Json::Bool(value) => value.into_js(scope),
        Json::Number(number) => number.as_f64().into_js(scope),
        Json::String(text) => text.into_js(scope),
        Json::Array(items) => {
            items.iter().map(|item| from_json(scope, item)).collect::<Result<Vec<_>, _>>()?.into_js(scope)
        }
        Json::Object(members) => {
            let object = Object::new(scope);
            for (key, member) in members {
                let value = from_json(scope, member)?;
                object.define(scope, key, value)?;
            }
            Ok(object.as_value())
        }
    }
}

/// `Runtime.UnserializableValue`.
pub fn from_unserializable<'s>(scope: &mut HandleScope<'s>, text: &str) -> Outcome<Local<'s, Value>> {
    let refusal = || Failure::new("Couldn't parse value object in call argument");
    if let "NaN" | "Infinity" | "-Infinity" | "-0" = text {
        return Ok(text.parse::<f64>().map_err(|_| refusal())?.into_js(scope)?);
    }
    let digits = text.strip_suffix('n').map(|it| it.strip_prefix('-').unwrap_or(it));
    let mut words = Vec::new();
    for digit in digits.filter(|digits| !digits.is_empty()).ok_or_else(refusal)?.chars() {
        let mut carry = u128::from(digit.to_digit(10).ok_or_else(refusal)?);
        for word in &mut words {
            carry += u128::from(*word) * 10;
            (*word, carry) = (carry as u64, carry >> 64);
        }
        words.extend((carry > 0).then_some(carry as u64));
    }
    Ok(BigInt::from_words(scope, text.starts_with('-'), &words)?.as_value())
}
