//! From a script's values to Rust.
//!
//! A `Deserialize` may keep what it is given anywhere, so whoever gives it a value keeps that value alive until it returns.

use serde_core::de::value::{SeqDeserializer, StrDeserializer};
use serde_core::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Visitor};
use serde_core::forward_to_deserialize_any;
use smallblock_vm::cell::keep_alive;
use smallblock_vm::{Array, Completion, JsString, Kind, List, Object, PropertyKey, Record, Value, Vm, gc};

use super::descend;
use crate::convert::integer;
use crate::{ArrayBuffer, BigInt, Error, HandleScope, Local, Result, Uint8Array};

/// Roughly what a value of unknown type takes in Rust.
const VALUE_SIZE: usize = 16;

pub(super) fn read<T: DeserializeOwned>(scope: &mut HandleScope, value: Value) -> Result<T> {
    Reader { scope, depth: 0, size: 0 }.member(value, |source| T::deserialize(source))
}

struct Reader<'a, 's> {
    scope: &'a mut HandleScope<'s>,
    depth: usize,
    /// Of the result so far. Holes and shared parts can make it far larger than the value.
    size: usize,
}

impl<'a, 's> Reader<'a, 's> {
    #[inline]
    fn attempt<T>(&mut self, work: impl FnOnce(&mut Vm) -> Completion<T>) -> Result<T> {
        work(self.scope.vm).map_err(|thrown| self.scope.error_of(thrown))
    }

    #[inline]
    fn charge(&mut self, bytes: usize) -> Result<()> {
        self.size = self.size.saturating_add(bytes);
        let size = self.size;
        self.attempt(|vm| gc::afford(vm, size))
    }

    #[inline]
    fn member<T>(&mut self, value: Value, read: impl FnOnce(Source<'_, 'a, 's>) -> Result<T>) -> Result<T> {
        descend(self.scope, self.depth)?;
        self.charge(VALUE_SIZE)?;
        self.depth += 1;
        let result = read(Source { reader: self, value });
        self.depth -= 1;
        keep_alive(value);
        result
    }

    #[inline]
    fn text<T>(&mut self, string: JsString, read: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        self.charge(string.len())?;
        let flat = self.attempt(|vm| string.flat(vm))?;
        match flat.as_ascii() {
            Some(text) => read(text),
            None => read(&string.to_utf8()),
        }
    }

    #[inline]
    fn key<'de, S: DeserializeSeed<'de>>(&mut self, key: PropertyKey, seed: S) -> Result<S::Value> {
        match key.as_name() {
            Some(name) => self.text(name, |text| seed.deserialize(Key(text))),
            None => seed.deserialize(Key(&key.to_string())),
        }
    }
}

struct Source<'r, 'a, 's> {
    reader: &'r mut Reader<'a, 's>,
    value: Value,
}

impl<'a, 's> Source<'_, 'a, 's> {
    fn local(&self) -> Local<'_, crate::Value> {
        Local::new(self.value, self.reader.scope.isolate)
    }

    #[cold]
    fn mismatch(&self, expected: &dyn de::Expected) -> Error {
        self.local().mismatch(&expected.to_string())
    }

    fn bytes(&self) -> Option<&[u8]> {
        let (local, scope) = (self.local(), &*self.reader.scope);
        let viewed = || local.is::<Uint8Array>().then(|| local.retype::<Uint8Array>().bytes(scope));
        local.is::<ArrayBuffer>().then(|| local.retype::<ArrayBuffer>().bytes(scope)).or_else(viewed)
    }

    fn with_bytes<T>(self, read: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
        self.reader.charge(self.bytes().map_or(0, <[u8]>::len))?;
        read(self.bytes().unwrap_or_default())
    }

    fn big_integer<'de, V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let wide = self.local().retype::<BigInt>().to_i128().ok_or_else(|| self.mismatch(&visitor))?;
        match (i64::try_from(wide), u64::try_from(wide)) {
            (_, Ok(unsigned)) => visitor.visit_u64(unsigned),
            (Ok(signed), _) => visitor.visit_i64(signed),
            _ => visitor.visit_i128(wide),
        }
    }

    fn elements<'de, V: Visitor<'de>>(self, array: Array, visitor: V) -> Result<V::Value> {
        let mut elements = Elements { reader: self.reader, array, indices: 0..array.length() as usize };
        let result = visitor.visit_seq(&mut elements)?;
        if elements.indices.is_empty() {
            Ok(result)
        } else {
            Err(de::Error::invalid_length(elements.indices.end, &"fewer elements"))
        }
    }

    #[inline]
    fn with_properties<T>(
        self,
        object: Object,
        read: impl FnOnce(&mut Properties<'_, 'a, 's>) -> Result<T>,
    ) -> Result<T> {
        let vm = &mut *self.reader.scope.vm;
        let keys = if object.kind() == Kind::Object && object.is_described_by_shape(vm) {
            Keys::OfShape(object.shape_keys(vm))
        } else {
            Keys::Listed(self.reader.attempt(|vm| object.enumerable_keys(vm))?)
        };
        let mut properties = Properties { reader: self.reader, object, keys, next: 0, value: Value::UNDEFINED };
        let result = read(&mut properties);
        // The collector finds the keys and the current value here.
        std::hint::black_box(&properties);
        result
    }
}

/// Where an integer is wanted, negative zero is one.
macro_rules! integers {
    ($($method:ident)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            match integer(self.value) {
                Some(exact) => visitor.visit_i64(exact),
                None => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for Source<'_, '_, '_> {
    type Error = Error;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let value = self.value;
        if let Some(number) = value.as_number() {
            return match integer::<i64>(value) {
                Some(exact @ 0..) if exact > 0 || number.is_sign_positive() => visitor.visit_u64(exact as u64),
                Some(exact @ ..0) => visitor.visit_i64(exact),
                _ => visitor.visit_f64(number),
            };
        }
        if let Some(string) = value.as_string() {
            return self.reader.text(string, |text| visitor.visit_str(text));
        }
        match (value.kind(), value.as_object()) {
            (None, _) => match value.as_boolean() {
                Some(boolean) => visitor.visit_bool(boolean),
                None => visitor.visit_unit(),
            },
            (Some(Kind::BigInt), _) => self.big_integer(visitor),
            (Some(Kind::Array), _) => self.elements(value.cast().expect("its kind is that of an array"), visitor),
            // The content of other kinds, such as a `Map`, is not in their properties.
            (Some(Kind::Object | Kind::Error | Kind::Proxy | Kind::ModuleNamespace), Some(object)) => {
                self.with_properties(object, |properties| visitor.visit_map(properties))
            }
            _ if self.bytes().is_some() => self.with_bytes(|bytes| visitor.visit_bytes(bytes)),
            _ => Err(self.mismatch(&visitor)),
        }
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.value.is_nullish() {
            visitor.visit_none()
        } else {
            self.reader.member(self.value, |source| visitor.visit_some(source))
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        self.reader.member(self.value, |source| visitor.visit_newtype_struct(source))
    }

    #[inline]
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.value.cast() {
            Some(array) if self.value.kind() == Some(Kind::Array) => self.elements(array, visitor),
            _ if self.bytes().is_some() => {
                self.with_bytes(|bytes| SeqDeserializer::new(bytes.iter().copied()).deserialize_any(visitor))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        match (self.value.as_string(), self.value.as_object()) {
            (Some(name), _) => self.reader.text(name, |name| visitor.visit_enum(StrDeserializer::new(name))),
            (_, Some(object)) => self.with_properties(object, |properties| match properties.keys.len() {
                1 => visitor.visit_enum(de::value::MapAccessDeserializer::new(properties)),
                count => Err(de::Error::invalid_length(count, &"an object whose one property names a variant")),
            }),
            _ => Err(self.mismatch(&visitor)),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    integers!(deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128);
    integers!(deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128);

    forward_to_deserialize_any! {
        bool f32 f64 char str string bytes byte_buf unit unit_struct tuple tuple_struct map struct identifier
    }
}

struct Elements<'r, 'a, 's> {
    reader: &'r mut Reader<'a, 's>,
    array: Array,
    indices: std::ops::Range<usize>,
}

impl<'de> de::SeqAccess<'de> for Elements<'_, '_, '_> {
    type Error = Error;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(index) = self.indices.next() else { return Ok(None) };
        let array = self.array;
        let value =
            self.reader.attempt(|vm| array.element(index).map_or_else(|| array.get_index(vm, index as u64), Ok))?;
        self.reader.member(value, |source| seed.deserialize(source)).map(Some)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.indices.len())
    }
}

enum Keys {
    /// Each is likely to be at the same index in the shape.
    OfShape(Record),
    Listed(List),
}

impl Keys {
    #[inline]
    fn len(&self) -> usize {
        match self {
            Self::OfShape(keys) => keys.length(),
            Self::Listed(keys) => keys.len(),
        }
    }
}

struct Properties<'r, 'a, 's> {
    reader: &'r mut Reader<'a, 's>,
    object: Object,
    keys: Keys,
    next: usize,
    /// Of the key that was read last.
    value: Value,
}

impl<'de> de::MapAccess<'de> for Properties<'_, '_, '_> {
    type Error = Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        while self.next < self.keys.len() {
            let (object, index, vm) = (self.object, self.next, &*self.reader.scope.vm);
            self.next += 1;
            let key = PropertyKey::from_raw(match &self.keys {
                Keys::OfShape(keys) => keys.get(index),
                Keys::Listed(keys) => keys[index],
            });
            // A getter further in may have changed the object.
            let shape = &vm.shapes[object.shape()];
            let is_in_place = matches!(self.keys, Keys::OfShape(_))
                && index < shape.count.into()
                && shape.property(index as u16).0 == key;
            let stored = is_in_place
                .then(|| object.value_at(vm, index as u16))
                .filter(|value| value.kind() != Some(Kind::Accessor));
            self.value = self.reader.attempt(|vm| stored.map_or_else(|| object.get(vm, key), Ok))?;
            if !self.value.is_undefined() {
                return self.reader.key(key, seed).map(Some);
            }
        }
        Ok(None)
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        self.reader.member(self.value, |source| seed.deserialize(source))
    }
}

/// A property's name, which may spell the number or boolean that a map's key is.
struct Key<'a>(&'a str);

macro_rules! parsed_keys {
    ($($method:ident => $visit:ident,)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            match self.0.parse() {
                Ok(parsed) => visitor.$visit(parsed),
                Err(_) => visitor.visit_str(self.0),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for Key<'_> {
    type Error = Error;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_str(self.0)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        visitor.visit_enum(StrDeserializer::new(self.0))
    }

    parsed_keys! {
        deserialize_bool => visit_bool,
        deserialize_i8 => visit_i64,
        deserialize_i16 => visit_i64,
        deserialize_i32 => visit_i64,
        deserialize_i64 => visit_i64,
        deserialize_i128 => visit_i128,
        deserialize_u8 => visit_u64,
        deserialize_u16 => visit_u64,
        deserialize_u32 => visit_u64,
        deserialize_u64 => visit_u64,
        deserialize_u128 => visit_u128,
        deserialize_f32 => visit_f64,
        deserialize_f64 => visit_f64,
    }

    forward_to_deserialize_any! {
        char str string bytes byte_buf option unit unit_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}
