//! Types, constants, numbers, BigInts, symbols and coercions.

use std::ffi::c_int;

use smallblock::{BigInt, Boolean, Error, External, IntoJs, Local, Number, String, Symbol, Type, Value};

use crate::abi::{self, Capacity, Elements, EnvPointer, Handle, Length, Out, Outcome, Room, Status, Text, ensure};
use crate::api::{Api, with_scripts, with_values};

/// `napi_valuetype`.
#[repr(C)]
enum ValueType {
    Undefined,
    Null,
    Boolean,
    Number,
    String,
    Symbol,
    Object,
    Function,
    External,
    BigInt,
}

#[unsafe(no_mangle)]
extern "C" fn napi_typeof(env: EnvPointer, value: Handle, result: Out<ValueType>) -> Status {
    with_values(env, |api| {
        let value = api.value(value)?;
        result.set(match value.type_of() {
            Type::Undefined => ValueType::Undefined,
            Type::Null => ValueType::Null,
            Type::Boolean => ValueType::Boolean,
            Type::Number => ValueType::Number,
            Type::String => ValueType::String,
            Type::Symbol => ValueType::Symbol,
            Type::BigInt => ValueType::BigInt,
            Type::Object if value.is::<External>() => ValueType::External,
            Type::Object => ValueType::Object,
            Type::Function => ValueType::Function,
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_strict_equals(env: EnvPointer, left: Handle, right: Handle, result: Out<bool>) -> Status {
    with_scripts(env, |api| {
        let (left, right) = (api.value(left)?, api.value(right)?);
        result.set(left.strict_equals(api.scope, right))
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_undefined(env: EnvPointer, result: Out<Handle>) -> Status {
    with_values(env, |api| result.set(Value::undefined(api.scope)))
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_null(env: EnvPointer, result: Out<Handle>) -> Status {
    with_values(env, |api| result.set(Value::null(api.scope)))
}

#[inline]
fn create(env: EnvPointer, value: impl IntoJs, result: Out<Handle>) -> Status {
    with_values(env, |api| result.set(api.attempt(|scope| value.into_js(scope))?))
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_boolean(env: EnvPointer, value: bool, result: Out<Handle>) -> Status {
    create(env, value, result)
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_double(env: EnvPointer, value: f64, result: Out<Handle>) -> Status {
    create(env, value, result)
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_int32(env: EnvPointer, value: i32, result: Out<Handle>) -> Status {
    create(env, value, result)
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_uint32(env: EnvPointer, value: u32, result: Out<Handle>) -> Status {
    create(env, value, result)
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_int64(env: EnvPointer, value: i64, result: Out<Handle>) -> Status {
    create(env, value as f64, result)
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_value_bool(env: EnvPointer, value: Handle, result: Out<bool>) -> Status {
    with_values(env, |api| {
        result.require()?;
        result.set(api.cast::<Boolean>(value, Status::BooleanExpected)?.value())
    })
}

#[inline]
fn read_number<T>(env: EnvPointer, value: Handle, result: Out<T>, convert: impl FnOnce(Local<Number>) -> T) -> Status {
    with_values(env, |api| {
        result.require()?;
        result.set(convert(api.cast(value, Status::NumberExpected)?))
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_value_double(env: EnvPointer, value: Handle, result: Out<f64>) -> Status {
    read_number(env, value, result, |number| number.value())
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_value_int32(env: EnvPointer, value: Handle, result: Out<i32>) -> Status {
    read_number(env, value, result, |number| number.to_int32())
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_value_uint32(env: EnvPointer, value: Handle, result: Out<u32>) -> Status {
    read_number(env, value, result, |number| number.to_int32() as u32)
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_value_int64(env: EnvPointer, value: Handle, result: Out<i64>) -> Status {
    read_number(env, value, result, |number| if number.value().is_finite() { number.value() as i64 } else { 0 })
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_bigint_int64(env: EnvPointer, value: i64, result: Out<Handle>) -> Status {
    with_values(env, |api| result.set(BigInt::new(api.scope, value.into())))
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_bigint_uint64(env: EnvPointer, value: u64, result: Out<Handle>) -> Status {
    with_values(env, |api| result.set(BigInt::new(api.scope, value.into())))
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_bigint_words(
    env: EnvPointer,
    sign: c_int,
    count: Length,
    words: Elements<u64>,
    result: Out<Handle>,
) -> Status {
    /// More than any BigInt has. An addon may claim such a count for a shorter array, to see the error.
    const TOO_MANY: usize = (1 << 24) + 1;
    with_scripts(env, |api| {
        ensure(!words.is_null() && result.is_wanted() && count.get() <= i32::MAX as usize, Status::InvalidArg)?;
        if count.get() >= TOO_MANY {
            return Err(api.env.throw(Error::range_error("Maximum BigInt size exceeded")));
        }
        let words = words.slice(count)?;
        result.set(api.attempt(|scope| BigInt::from_words(scope, sign % 2 != 0, words))?)
    })
}

/// Stores the BigInt modulo 2^64, and whether that is all of it.
fn read_bigint<T: Copy + Into<i128>>(
    env: EnvPointer,
    value: Handle,
    result: Out<T>,
    is_lossless: Out<bool>,
    from_bits: fn(u64) -> T,
) -> Status {
    with_values(env, |api| {
        result.require().and(is_lossless.require())?;
        let bigint = api.cast::<BigInt>(value, Status::BigIntExpected)?;
        let lowest = bigint.words().next().unwrap_or(0);
        let wrapped = from_bits(if bigint.is_negative() { lowest.wrapping_neg() } else { lowest });
        is_lossless.offer(bigint.to_i128() == Some(wrapped.into()));
        result.set(wrapped)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_value_bigint_int64(
    env: EnvPointer,
    value: Handle,
    result: Out<i64>,
    is_lossless: Out<bool>,
) -> Status {
    read_bigint(env, value, result, is_lossless, u64::cast_signed)
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_value_bigint_uint64(
    env: EnvPointer,
    value: Handle,
    result: Out<u64>,
    is_lossless: Out<bool>,
) -> Status {
    read_bigint(env, value, result, is_lossless, |bits| bits)
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_value_bigint_words(
    env: EnvPointer,
    value: Handle,
    sign: Out<c_int>,
    count: Capacity,
    words: Room<u64>,
) -> Status {
    with_values(env, |api| {
        count.require()?;
        let bigint = api.cast::<BigInt>(value, Status::BigIntExpected)?;
        ensure(sign.is_wanted() == words.is_wanted(), Status::InvalidArg)?;
        sign.offer(bigint.is_negative());
        words.fill(count, bigint.words().len(), bigint.words())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_symbol(env: EnvPointer, description: Handle, result: Out<Handle>) -> Status {
    with_values(env, |api| {
        result.require()?;
        let description =
            (!description.is_null()).then(|| api.cast(description, Status::StringExpected)).transpose()?;
        result.set(Symbol::with_description(api.scope, description))
    })
}

#[unsafe(no_mangle)]
extern "C" fn node_api_symbol_for(env: EnvPointer, name: Text, length: Length, result: Out<Handle>) -> Status {
    with_values(env, |api| {
        let name = abi::decode(name.units(length)?);
        result.set(api.attempt(|scope| String::new(scope, &name).map(|name| Symbol::registered(scope, name)))?)
    })
}

fn coerce(
    env: EnvPointer,
    value: Handle,
    result: Out<Handle>,
    failure: Status,
    convert: impl FnOnce(&mut Api, Local<Value>) -> Outcome<Handle>,
) -> Status {
    with_scripts(env, |api| {
        result.require()?;
        result.set(convert(api, api.value(value)?).or(Err(failure))?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_coerce_to_bool(env: EnvPointer, value: Handle, result: Out<Handle>) -> Status {
    with_scripts(env, |api| {
        let is_truthy = api.value(value)?.is_truthy();
        result.set(Boolean::new(api.scope, is_truthy))
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_coerce_to_number(env: EnvPointer, value: Handle, result: Out<Handle>) -> Status {
    coerce(env, value, result, Status::NumberExpected, |api, value| {
        api.attempt(|scope| value.to_number(scope)?.into_js(scope)).map(Handle::from)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_coerce_to_string(env: EnvPointer, value: Handle, result: Out<Handle>) -> Status {
    coerce(env, value, result, Status::StringExpected, |api, value| {
        api.attempt(|scope| value.to_string(scope)).map(Handle::from)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_coerce_to_object(env: EnvPointer, value: Handle, result: Out<Handle>) -> Status {
    with_scripts(env, |api| {
        result.require()?;
        result.set(api.coerce_to_object(value)?)
    })
}
