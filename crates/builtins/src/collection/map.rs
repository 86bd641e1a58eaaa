//! `Map` and `WeakMap`.

use smallblock_vm::library::{
    Base, Builtin, Definition, Native, SPECIES, getter, link, method, prototype, to_string_tag,
};
use smallblock_vm::{Call, Completion, Intrinsic, Kind, Value, Vm, names, symbols};

use super::iteration::{self, iterate};
use super::{
    Class, Collection, check_key, clear, delete, for_each, has, has_quickly, incompatible, insert_quickly, size,
    size_quickly,
};
use crate::array::iteration::Yields;
use crate::{grouping, receiver};

struct Map;

impl Class for Map {
    const NAME: &str = "Map";
    const KIND: Kind = Kind::Map;
    const PROTOTYPE: Intrinsic = Intrinsic::MapPrototype;
}

struct WeakMap;

impl Class for WeakMap {
    const NAME: &str = "WeakMap";
    const KIND: Kind = Kind::WeakMap;
    const PROTOTYPE: Intrinsic = Intrinsic::WeakMapPrototype;
    const INVALID_KEY: Option<&str> = Some("Invalid value used as weak map key");
}

pub static CONSTRUCTOR: Definition = Definition {
    base: Base::Function(Native::constructor("Map", 0, construct::<Map>)),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[&[prototype(Intrinsic::MapPrototype), method("groupBy", 2, group_by), SPECIES]],
};

pub static PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::ObjectPrototype),
    properties: &[&[
        link("constructor", Intrinsic::Map),
        method("get", 1, get::<Map>).with_quick(get_quickly::<Map>),
        method("set", 2, set::<Map>).with_quick(insert_quickly::<Map>).known_as(Builtin::MapSet),
        method("has", 1, has::<Map>).with_quick(has_quickly::<Map>),
        method("delete", 1, delete::<Map>),
        method("clear", 0, clear::<Map>),
        link("entries", Intrinsic::MapEntries),
        method("forEach", 1, for_each::<Map>),
        method("keys", 0, |vm, call| iterate::<Map>(vm, call, Yields::Keys)),
        getter("size", size::<Map>).with_quick(size_quickly::<Map>),
        method("values", 0, |vm, call| iterate::<Map>(vm, call, Yields::Values)),
        method("getOrInsert", 2, get_or_insert::<Map>),
        method("getOrInsertComputed", 2, get_or_insert_computed::<Map>),
        to_string_tag("Map"),
        link("", Intrinsic::MapEntries).keyed_by(symbols::iterator),
    ]],
};

pub static ENTRIES: Definition = Definition {
    base: Base::Function(Native::new("entries", 0, |vm, call| iterate::<Map>(vm, call, Yields::Entries))),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[],
};

pub static WEAK_CONSTRUCTOR: Definition = Definition {
    base: Base::Function(Native::constructor("WeakMap", 0, construct::<WeakMap>)),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[&[prototype(Intrinsic::WeakMapPrototype)]],
};

pub static WEAK_PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::ObjectPrototype),
    properties: &[&[
        link("constructor", Intrinsic::WeakMap),
        method("delete", 1, delete::<WeakMap>),
        method("get", 1, get::<WeakMap>).with_quick(get_quickly::<WeakMap>),
        method("set", 2, set::<WeakMap>).with_quick(insert_quickly::<WeakMap>),
        method("has", 1, has::<WeakMap>).with_quick(has_quickly::<WeakMap>),
        method("getOrInsert", 2, get_or_insert::<WeakMap>),
        method("getOrInsertComputed", 2, get_or_insert_computed::<WeakMap>),
        to_string_tag("WeakMap"),
    ]],
};

/// <https://tc39.es/ecma262/#sec-map-iterable>
fn construct<C: Class>(vm: &mut Vm, call: Call) -> Completion {
    let (map, entries) = (Collection::construct::<C>(vm, call)?, call.arg(0));
    if !entries.is_nullish() {
        let adder = map.adder(vm, names::set())?;
        if C::KIND != Kind::Map || adder.builtin() != Builtin::MapSet {
            grouping::for_each_entry(vm, entries, |vm, key, value| {
                adder.call(vm, map.object.into(), &[key, value]).map(drop)
            })?;
        } else if !iteration::fill_by_copying(vm, map, entries) {
            grouping::for_each_entry(vm, entries, |vm, key, value| map.insert::<C>(vm, key, value))?;
        }
    }
    Ok(map.object.into())
}

/// <https://tc39.es/ecma262/#sec-map.groupby>
fn group_by(vm: &mut Vm, call: Call) -> Completion {
    let groups = grouping::group_by(vm, call, "Map", |_, key| Ok(key))?;
    Ok(Collection::with_table::<Map>(vm, groups).object.into())
}

/// <https://tc39.es/ecma262/#sec-map.prototype.get>
fn get<C: Class>(vm: &mut Vm, call: Call) -> Completion {
    get_quickly::<C>(vm, call.this(), call.arg(0), Value::UNDEFINED).ok_or_else(|| incompatible(vm, call, C::NAME))
}

extern "C" fn get_quickly<C: Class>(vm: &mut Vm, this: Value, key: Value, _: Value) -> Option<Value> {
    Some(Collection::of::<C>(this)?.table().get(vm, key).unwrap_or(Value::UNDEFINED))
}

/// <https://tc39.es/ecma262/#sec-map.prototype.set>
fn set<C: Class>(vm: &mut Vm, call: Call) -> Completion {
    Collection::this::<C>(vm, call)?.insert::<C>(vm, call.arg(0), call.arg(1))?;
    Ok(call.this())
}

/// <https://tc39.es/ecma262/#sec-map.prototype.getorinsert>
fn get_or_insert<C: Class>(vm: &mut Vm, call: Call) -> Completion {
    let (map, key, value) = (Collection::this::<C>(vm, call)?, call.arg(0), call.arg(1));
    map.table().get(vm, key).map_or_else(|| map.insert::<C>(vm, key, value).map(|()| value), Ok)
}

/// <https://tc39.es/ecma262/#sec-map.prototype.getorinsertcomputed>
fn get_or_insert_computed<C: Class>(vm: &mut Vm, call: Call) -> Completion {
    let map = Collection::this::<C>(vm, call)?;
    let key = if call.arg(0).as_number() == Some(0.0) { Value::int(0) } else { call.arg(0) };
    check_key::<C>(vm, key)?;
    let compute = receiver::callable(vm, call.arg(1))?;
    if let Some(value) = map.table().get(vm, key) {
        return Ok(value);
    }
    let value = compute.call(vm, Value::UNDEFINED, &[key])?;
    map.insert::<C>(vm, key, value).map(|()| value)
}
