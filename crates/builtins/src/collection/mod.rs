//! `Map`, `Set`, `WeakMap` and `WeakSet`. <https://tc39.es/ecma262/#sec-keyed-collections>
//!
//! Each holds a table in its one field. A set's values are the table's keys.

mod algebra;
pub mod iteration;
pub mod map;
pub mod set;

use smallblock_vm::table::Table;
use smallblock_vm::{Call, Completion, Intrinsic, Kind, Object, PropertyKey, Throw, Value, Vm, error, function};

use crate::{receiver, weak};

/// One of the four kinds of collection. Methods are generic over it, so each kind gets code of its own.
trait Class {
    const NAME: &str;
    const KIND: Kind;
    const PROTOTYPE: Intrinsic;
    /// For a weak collection, how it refuses a key.
    const INVALID_KEY: Option<&str> = None;
}

#[derive(Clone, Copy)]
struct Collection {
    object: Object,
}

impl Collection {
    #[inline(always)]
    fn this<C: Class>(vm: &mut Vm, call: Call) -> Completion<Self> {
        Self::of::<C>(call.this()).ok_or_else(|| incompatible(vm, call, C::NAME))
    }

    #[inline(always)]
    fn of<C: Class>(value: Value) -> Option<Self> {
        value.as_object().filter(|object| object.kind() == C::KIND).map(|object| Self { object })
    }

    fn with_table<C: Class>(vm: &mut Vm, table: Table) -> Self {
        let object = Object::instance(vm, C::KIND, C::PROTOTYPE);
        object.set_field(vm, 0, table.into());
        Self { object }
    }

    /// The empty collection that a constructor starts with.
    #[inline]
    fn construct<C: Class>(vm: &mut Vm, call: Call) -> Completion<Self> {
        let subclass = Some(receiver::new_target(vm, call, C::NAME)?).filter(|&target| target != *call.callee());
        let shape = function::instance_shape_for(vm, subclass, C::KIND, C::PROTOTYPE)?;
        let object = Object::with_shape(vm, shape, &[]);
        let table = if C::INVALID_KEY.is_some() { Table::new_weak(vm) } else { Table::new(vm, 0) };
        object.set_field(vm, 0, table.into());
        Ok(Self { object })
    }

    /// The method through which a constructor adds its argument's items.
    fn adder(self, vm: &mut Vm, name: PropertyKey) -> Completion {
        let adder = self.object.get(vm, name)?;
        if adder.is_callable() {
            return Ok(adder);
        }
        let owner = error::describe(vm, self.object.into());
        Err(receiver::complaint(
            vm,
            "'",
            adder,
            &format!("' returned for property '{name}' of object '{owner}' is not a function"),
        ))
    }

    #[inline(always)]
    fn table(self) -> Table {
        self.object.field(0).cast().expect("a collection has a table from the start")
    }

    #[inline(always)]
    fn has(self, vm: &mut Vm, key: Value) -> bool {
        self.table().find(vm, key).is_some()
    }

    #[inline(always)]
    fn insert<C: Class>(self, vm: &mut Vm, key: Value, value: Value) -> Completion<()> {
        check_key::<C>(vm, key)?;
        if self.table().count() >= Table::MAX_COUNT && !self.has(vm, key) {
            return Err(error::range_error(vm, &format!("{} maximum size exceeded", C::NAME)));
        }
        self.table().afford_another(vm)?;
        let table = self.table().insert(vm, key, value);
        self.object.set_field(vm, 0, table.into());
        Ok(())
    }

    #[inline]
    fn remove(self, vm: &mut Vm, key: Value) -> bool {
        let Some(index) = self.table().find(vm, key) else { return false };
        let table = self.table().remove_at(vm, index);
        self.object.set_field(vm, 0, table.into());
        true
    }
}

#[cold]
fn incompatible(vm: &mut Vm, call: Call, class: &str) -> Throw {
    let name = receiver::method_name(call);
    let prefix = if name == "size" { "get " } else { "" };
    receiver::incompatible(vm, &format!("{prefix}{class}.prototype.{name}"), call.this())
}

#[inline(always)]
fn check_key<C: Class>(vm: &mut Vm, key: Value) -> Completion<()> {
    match C::INVALID_KEY {
        Some(message) if !weak::can_be_held(key) => Err(error::type_error(vm, message)),
        _ => Ok(()),
    }
}

/// <https://tc39.es/ecma262/#sec-map.prototype.has>
fn has<C: Class>(vm: &mut Vm, call: Call) -> Completion {
    has_quickly::<C>(vm, call.this(), call.arg(0), Value::UNDEFINED).ok_or_else(|| incompatible(vm, call, C::NAME))
}

extern "C" fn has_quickly<C: Class>(vm: &mut Vm, this: Value, key: Value, _: Value) -> Option<Value> {
    Some(Collection::of::<C>(this)?.has(vm, key).into())
}

extern "C" fn insert_quickly<C: Class>(vm: &mut Vm, this: Value, key: Value, value: Value) -> Option<Value> {
    let collection = Collection::of::<C>(this).filter(|it| it.table().count() < Table::MAX_COUNT)?;
    (C::INVALID_KEY.is_none() || key.is_object()).then(|| collection.insert::<C>(vm, key, value).ok())?.map(|()| this)
}

extern "C" fn size_quickly<C: Class>(_: &mut Vm, this: Value, _: Value, _: Value) -> Option<Value> {
    Some(Collection::of::<C>(this)?.table().count().into())
}

/// <https://tc39.es/ecma262/#sec-map.prototype.delete>
fn delete<C: Class>(vm: &mut Vm, call: Call) -> Completion {
    Ok(Collection::this::<C>(vm, call)?.remove(vm, call.arg(0)).into())
}

/// <https://tc39.es/ecma262/#sec-get-map.prototype.size>
fn size<C: Class>(vm: &mut Vm, call: Call) -> Completion {
    size_quickly::<C>(vm, call.this(), Value::UNDEFINED, Value::UNDEFINED)
        .ok_or_else(|| incompatible(vm, call, C::NAME))
}

/// <https://tc39.es/ecma262/#sec-map.prototype.clear>
fn clear<C: Class>(vm: &mut Vm, call: Call) -> Completion {
    let this = Collection::this::<C>(vm, call)?;
    if this.table().count() > 0 {
        let table = this.table().clear(vm);
        this.object.set_field(vm, 0, table.into());
    }
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-map.prototype.foreach>
fn for_each<C: Class>(vm: &mut Vm, call: Call) -> Completion {
    let (this, callback) = (Collection::this::<C>(vm, call)?, receiver::callable(vm, call.arg(0))?);
    for (key, value) in this.table().cursor() {
        callback.call(vm, call.arg(1), &[if C::KIND == Kind::Set { key } else { value }, key, call.this()])?;
    }
    Ok(Value::UNDEFINED)
}
