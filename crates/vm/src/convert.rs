//! Type conversion. <https://tc39.es/ecma262/#sec-type-conversion>

use smallblock_bytecode::TypeName;

use crate::bigint::BigInt;
use crate::key::{PropertyKey, symbols};
use crate::object::Object;
use crate::string::{JsString, names};
use crate::value::Variant;
use crate::{Completion, Value, Vm, error, number, wrapper};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hint {
    Default,
    Number,
    String,
}

pub const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

impl Value {
    #[inline(always)]
    pub fn to_boolean(self) -> bool {
        if let Some(boolean) = self.as_boolean() {
            boolean
        } else if self.is_cell() {
            self.is_object()
                || self
                    .as_string()
                    .map_or_else(|| self.cast().is_none_or(|it: BigInt| !it.digits().is_empty()), |it| !it.is_empty())
        } else {
            self.as_number().is_some_and(|number| number != 0.0 && !number.is_nan())
        }
    }

    #[inline]
    pub fn type_name(self) -> TypeName {
        match self.kind() {
            Some(kind) => kind.type_name(),
            None if self.is_number() => TypeName::Number,
            None if self.is_null() => TypeName::Object,
            None if self.as_boolean().is_some() => TypeName::Boolean,
            None => TypeName::Undefined,
        }
    }

    /// The result of `typeof`.
    #[inline]
    pub fn type_of(self) -> Value {
        Self::name_of_type(self.type_name())
    }

    #[inline]
    pub fn name_of_type(name: TypeName) -> Value {
        match name {
            TypeName::Undefined => names::undefined(),
            TypeName::Object => names::object(),
            TypeName::Boolean => names::boolean(),
            TypeName::Number => names::number(),
            TypeName::String => names::string(),
            TypeName::Symbol => names::symbol(),
            TypeName::BigInt => names::bigint(),
            TypeName::Function => names::function(),
        }
        .raw()
    }

    /// Whether conversion to a number or a string is sure to run no script and not to throw.
    #[inline(always)]
    pub fn converts_quietly(self) -> bool {
        !self.is_cell() || self.is_string()
    }

    #[inline]
    pub fn to_primitive(self, vm: &mut Vm, hint: Hint) -> Completion {
        self.as_object().map_or(Ok(self), |object| object_to_primitive(vm, object, hint))
    }

    #[inline(always)]
    pub fn to_number(self, vm: &mut Vm) -> Completion<f64> {
        self.as_number().map_or_else(|| self.convert_to_number(vm), Ok)
    }

    fn convert_to_number(self, vm: &mut Vm) -> Completion<f64> {
        match self.variant() {
            Variant::Undefined => Ok(f64::NAN),
            Variant::Null => Ok(0.0),
            Variant::Boolean(boolean) => Ok(u8::from(boolean).into()),
            Variant::Number(number) => Ok(number),
            Variant::String(string) => vm.poll().and_then(|()| Ok(number::parse(string.flat(vm)?.chars()))),
            Variant::Symbol(_) => Err(error::type_error(vm, "Cannot convert a Symbol value to a number")),
            Variant::BigInt(_) => Err(error::type_error(vm, "Cannot convert a BigInt value to a number")),
            Variant::Object(object) => object_to_primitive(vm, object, Hint::Number)?.to_number(vm),
        }
    }

    /// A number or a BigInt.
    #[inline]
    pub fn to_numeric(self, vm: &mut Vm) -> Completion {
        if self.is_number() {
            return Ok(self);
        }
        let primitive = self.to_primitive(vm, Hint::Number)?;
        if primitive.cast::<BigInt>().is_some() { Ok(primitive) } else { primitive.to_number(vm).map(Value::number) }
    }

    /// Cast the result for the other 8-, 16- and 32-bit conversions.
    #[inline]
    pub fn to_int32(self, vm: &mut Vm) -> Completion<i32> {
        self.as_int().map_or_else(|| self.to_number(vm).map(|it| number::to_int32(it)), Ok)
    }

    /// An integer or an infinity, and never -0.
    #[inline]
    pub fn to_integer(self, vm: &mut Vm) -> Completion<f64> {
        match self.as_int() {
            Some(int) => Ok(int.into()),
            None => self.to_number(vm).map(|number| if number.is_nan() { 0.0 } else { number.trunc() + 0.0 }),
        }
    }

    #[inline]
    pub fn to_length(self, vm: &mut Vm) -> Completion<u64> {
        self.to_integer(vm).map(|integer| (integer as u64).min(MAX_SAFE_INTEGER))
    }

    /// An index that counts from the end when negative, clamped to `0..=length`; `default` for `undefined`.
    #[inline(always)]
    pub fn to_relative_index(self, vm: &mut Vm, length: u64, default: u64) -> Completion<u64> {
        if self.is_undefined() {
            return Ok(default);
        }
        let index = match self.as_int() {
            Some(int) => int.into(),
            None => self.to_number(vm)? as i64,
        };
        Ok(if index < 0 { length.saturating_sub(index.unsigned_abs()) } else { length.min(index as u64) })
    }

    #[inline(always)]
    pub fn to_js_string(self, vm: &mut Vm) -> Completion<JsString> {
        self.as_string().map_or_else(|| self.convert_to_string(vm), Ok)
    }

    fn convert_to_string(self, vm: &mut Vm) -> Completion<JsString> {
        let name = match self.variant() {
            Variant::Undefined => names::undefined(),
            Variant::Null => names::null(),
            Variant::Boolean(true) => names::true_(),
            Variant::Boolean(false) => names::false_(),
            Variant::Number(number) => return Ok(number::to_string(vm, number)),
            Variant::String(string) => return Ok(string),
            Variant::Symbol(_) => return Err(error::type_error(vm, "Cannot convert a Symbol value to a string")),
            Variant::BigInt(bigint) => return bigint.to_js_string(vm, 10),
            Variant::Object(object) => return object_to_primitive(vm, object, Hint::String)?.to_js_string(vm),
        };
        name.raw().to_js_string(vm)
    }

    #[inline]
    pub fn to_key(self, vm: &mut Vm) -> Completion<PropertyKey> {
        if let Some(string) = self.as_string() {
            string.flat(vm).map(|flat| PropertyKey::from_string(vm, flat.string()))
        } else if let Some(index) = self.as_exact_int().filter(|&int| int >= 0) {
            Ok(PropertyKey::from_index(index as u32))
        } else {
            self.convert_to_key(vm)
        }
    }

    fn convert_to_key(self, vm: &mut Vm) -> Completion<PropertyKey> {
        let primitive = self.to_primitive(vm, Hint::String)?;
        match primitive.variant() {
            Variant::Symbol(symbol) => Ok(symbol.into()),
            _ => Value::from(primitive.to_js_string(vm)?).to_key(vm),
        }
    }

    #[inline]
    pub fn to_object(self, vm: &mut Vm) -> Completion<Object> {
        self.as_object()
            .or_else(|| wrapper::wrap(vm, self))
            .ok_or_else(|| error::type_error(vm, "Cannot convert undefined or null to object"))
    }
}

fn object_to_primitive(vm: &mut Vm, object: Object, hint: Hint) -> Completion {
    let Some(method) = object.value().get_method(vm, symbols::to_primitive())? else {
        return ordinary_to_primitive(vm, object, hint);
    };
    let name = match hint {
        Hint::Default => names::default(),
        Hint::Number => names::number(),
        Hint::String => names::string(),
    };
    let result = method.call(vm, object.into(), &[name.raw()])?;
    if result.is_object() { Err(no_primitive(vm)) } else { Ok(result) }
}

/// <https://tc39.es/ecma262/#sec-ordinarytoprimitive>
pub fn ordinary_to_primitive(vm: &mut Vm, object: Object, hint: Hint) -> Completion {
    let order = if hint == Hint::String {
        [names::to_string(), names::value_of()]
    } else {
        [names::value_of(), names::to_string()]
    };
    for name in order {
        let method = object.get(vm, name)?;
        if method.is_callable() {
            let result = method.call(vm, object.into(), &[])?;
            if !result.is_object() {
                return Ok(result);
            }
        }
    }
    Err(no_primitive(vm))
}

fn no_primitive(vm: &mut Vm) -> crate::Throw {
    error::type_error(vm, "Cannot convert object to primitive value")
}
