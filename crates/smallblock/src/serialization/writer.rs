//! From Rust to a script's values.
//!
//! A `Serialize` may keep what it is given anywhere, so it is given no values: each one goes on a stack that the collector sees.

use std::hash::{Hash, Hasher};

use foldhash::HashMap;
use serde_core::ser::{self, Serialize};
use smallblock_vm::gc::{self, Collection, Tracer};
use smallblock_vm::object::own::DEFINED_LIMIT;
use smallblock_vm::record::Payload;
use smallblock_vm::{Array, Completion, Intrinsic, JsString, Kind, List, Object, PropertyKey, ShapeId, Value, Vm};

use super::descend;
use crate::{Error, HandleScope, IntoJs, Result, Uint8Array};

/// A field's name, compared by its address.
#[derive(Clone, Copy, Eq)]
struct Name(&'static str);

impl PartialEq for Name {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Hash for Name {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_usize(self.0.as_ptr().addr());
    }
}

/// The shape of each list of fields. Only a full collection frees shapes, so that is when they are forgotten.
#[derive(Default)]
struct Shapes(HashMap<Box<[Name]>, ShapeId>);

impl Payload for Shapes {
    fn sweep(&mut self, tracer: &Tracer) {
        if tracer.collection() == Collection::Full {
            self.0.clear();
        }
    }
}

/// An object with a property for each name. There are as many values.
fn record(vm: &mut Vm, names: &[Name], values: &[Value]) -> Completion<Object> {
    let prototype = vm.intrinsic(Intrinsic::ObjectPrototype).into();
    let known = vm.extension::<Shapes>().0.get(names).copied();
    if let Some(shape) = known.filter(|&shape| vm.shapes.prototype(shape) == prototype) {
        return Ok(Object::with_shape(vm, shape, values));
    }
    let capacity = Object::rounded_capacity(if names.len() > DEFINED_LIMIT.into() { 0 } else { names.len() });
    let root = Object::root_shape(vm, Kind::Object, prototype, capacity);
    let object = Object::with_shape(vm, root, &[]);
    for (name, &value) in names.iter().zip(values) {
        let key = PropertyKey::named(vm, name.0);
        object.create(vm, key, value)?;
    }
    if object.is_described_by_shape(vm) && usize::from(vm.shapes[object.shape()].count) == names.len() {
        vm.extension::<Shapes>().0.insert(names.into(), object.shape());
    }
    Ok(object)
}

/// `entries` has each key followed by its value.
fn map(vm: &mut Vm, entries: &[Value]) -> Completion<Object> {
    let object = Object::plain(vm);
    for entry in entries.chunks_exact(2) {
        let key = entry[0].to_key(vm)?;
        object.create(vm, key, entry[1])?;
    }
    Ok(object)
}

pub(super) fn write<T: Serialize + ?Sized>(scope: &mut HandleScope, value: &T) -> Result<Value> {
    let mut writer = Writer { values: List::new(scope.vm), scope, names: Vec::new(), depth: 0 };
    value.serialize(&mut writer)?;
    Ok(writer.last())
}

struct Writer<'a, 's> {
    scope: &'a mut HandleScope<'s>,
    /// The members of the unfinished compounds, innermost last.
    values: List,
    /// The names of those members that are fields.
    names: Vec<Name>,
    depth: usize,
}

impl<'a, 's> Writer<'a, 's> {
    #[inline]
    fn push(&mut self, value: impl Into<Value>) -> Result<()> {
        self.values.push(self.scope.vm, value).map_err(|thrown| self.scope.error_of(thrown))
    }

    fn convert(&mut self, value: impl IntoJs) -> Result<()> {
        let value = self.scope.nested(|scope| value.into_js(scope).map(|value| value.raw(scope)))?;
        self.push(value)
    }

    fn last(&self) -> Value {
        self.values.last().copied().unwrap_or(Value::UNDEFINED)
    }

    /// Pushes one value, or leaves everything as it was.
    #[inline]
    fn member<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        descend(self.scope, self.depth + 1)?;
        self.depth += 1;
        let mut member = Member { unfinished: Some((self.values.len(), self.names.len())), writer: self };
        value.serialize(&mut *member.writer).map(|()| member.unfinished = None)
    }

    #[inline]
    fn truncate(&mut self, values: usize, names: usize) {
        self.values.truncate(self.scope.vm, values);
        self.names.truncate(names);
    }

    #[inline]
    fn open<'w>(&'w mut self, variant: Option<&'static str>) -> Result<Compound<'w, 'a, 's>> {
        Ok(Compound { first_value: self.values.len(), first_name: self.names.len(), variant, writer: self })
    }
}

/// Takes back what a member has pushed if it fails, or panics: a `Serialize` may catch that and go on.
struct Member<'w, 'a, 's> {
    writer: &'w mut Writer<'a, 's>,
    /// How many values and names there were before it.
    unfinished: Option<(usize, usize)>,
}

impl Drop for Member<'_, '_, '_> {
    #[inline]
    fn drop(&mut self) {
        self.writer.depth -= 1;
        self.unfinished.inspect(|&(values, names)| self.writer.truncate(values, names));
    }
}

struct Compound<'w, 'a, 's> {
    writer: &'w mut Writer<'a, 's>,
    first_value: usize,
    first_name: usize,
    /// The one property of an object that is to go around the result.
    variant: Option<&'static str>,
}

impl Compound<'_, '_, '_> {
    #[inline]
    fn element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.writer.member(value)
    }

    #[inline]
    fn field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result<()> {
        self.writer.member(value).map(|()| self.writer.names.push(Name(name)))
    }

    /// Replaces the members with what `build` makes of them.
    #[inline]
    fn close(self, build: impl FnOnce(&mut Vm, &[Name], &[Value]) -> Completion<Object>) -> Result<()> {
        let Writer { scope, values, names, .. } = &mut *self.writer;
        let built = build(scope.vm, &names[self.first_name..], &values[self.first_value..]).and_then(|object| {
            self.variant.map_or(Ok(object), |variant| record(scope.vm, &[Name(variant)], &[object.into()]))
        });
        let object = built.map_err(|thrown| scope.error_of(thrown))?;
        self.writer.truncate(self.first_value, self.first_name);
        self.writer.push(object)
    }
}

macro_rules! scalars {
    ($($method:ident($type:ty) => $finish:ident($wide:ty),)*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Result<()> {
            self.$finish(<$wide>::from(value))
        }
    )*};
}

impl<'w, 'a, 's> ser::Serializer for &'w mut Writer<'a, 's> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Compound<'w, 'a, 's>;
    type SerializeTuple = Self::SerializeSeq;
    type SerializeTupleStruct = Self::SerializeSeq;
    type SerializeTupleVariant = Self::SerializeSeq;
    type SerializeMap = Self::SerializeSeq;
    type SerializeStruct = Self::SerializeSeq;
    type SerializeStructVariant = Self::SerializeSeq;

    scalars! {
        serialize_bool(bool) => push(bool),
        serialize_i8(i8) => push(i64),
        serialize_i16(i16) => push(i64),
        serialize_i32(i32) => push(i64),
        serialize_u8(u8) => push(i64),
        serialize_u16(u16) => push(i64),
        serialize_u32(u32) => push(i64),
        serialize_f32(f32) => push(f64),
        serialize_f64(f64) => push(f64),
        serialize_i64(i64) => serialize_i128(i128),
        serialize_u64(u64) => serialize_i128(i128),
    }

    #[inline]
    fn serialize_i128(self, value: i128) -> Result<()> {
        match i32::try_from(value) {
            Ok(small) => self.push(Value::int(small)),
            Err(_) => self.convert(value),
        }
    }

    fn serialize_u128(self, value: u128) -> Result<()> {
        self.serialize_i128(value.try_into().map_err(|_| Error::range_error("The integer does not fit i128"))?)
    }

    fn serialize_char(self, value: char) -> Result<()> {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    #[inline]
    fn serialize_str(self, text: &str) -> Result<()> {
        JsString::check_length(self.scope.vm, text.len()).map_err(|thrown| self.scope.error_of(thrown))?;
        let string = JsString::new(self.scope.vm, text);
        self.push(string)
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<()> {
        let array = self.scope.nested(|scope| Uint8Array::from_bytes(scope, bytes).map(|array| array.raw(scope)))?;
        self.push(array)
    }

    fn serialize_none(self) -> Result<()> {
        self.push(Value::NULL)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<()> {
        self.member(value)
    }

    fn serialize_unit(self) -> Result<()> {
        self.push(Value::NULL)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result<()> {
        self.push(Value::NULL)
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Result<()> {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Result<()> {
        self.member(value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<()> {
        let mut compound = self.open(None)?;
        compound.field(variant, value)?;
        compound.close(record)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self::SerializeSeq> {
        self.open(None)
    }

    fn serialize_tuple(self, _: usize) -> Result<Self::SerializeSeq> {
        self.open(None)
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Self::SerializeSeq> {
        self.open(None)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Self::SerializeSeq> {
        self.open(Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self::SerializeSeq> {
        self.open(None)
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Self::SerializeSeq> {
        self.open(None)
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Self::SerializeSeq> {
        self.open(Some(variant))
    }
}

fn array(vm: &mut Vm, _: &[Name], values: &[Value]) -> Completion<Object> {
    gc::afford(vm, size_of_val(values)).map(|()| *Array::from_values(vm, values))
}

macro_rules! compounds {
    ($($trait:ident: $method:ident($($name:ident)?) => $add:ident, $build:ident;)*) => {$(
        impl ser::$trait for Compound<'_, '_, '_> {
            type Ok = ();
            type Error = Error;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &'static str,)? value: &T) -> Result<()> {
                self.$add($($name,)? value)
            }

            fn end(self) -> Result<()> {
                self.close($build)
            }
        }
    )*};
}

compounds! {
    SerializeSeq: serialize_element() => element, array;
    SerializeTuple: serialize_element() => element, array;
    SerializeTupleStruct: serialize_field() => element, array;
    SerializeTupleVariant: serialize_field() => element, array;
    SerializeStruct: serialize_field(name) => field, record;
    SerializeStructVariant: serialize_field(name) => field, record;
}

impl ser::SerializeMap for Compound<'_, '_, '_> {
    type Ok = ();
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        self.element(key)?;
        if self.writer.last().is_object() {
            Err(Error::type_error("A map's key must be a string, a number or a boolean"))
        } else {
            Ok(())
        }
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.element(value)
    }

    fn end(self) -> Result<()> {
        self.close(|vm, _, entries| map(vm, entries))
    }
}
