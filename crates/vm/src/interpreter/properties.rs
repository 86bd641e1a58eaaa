//! Handlers for property access.

use smallblock_bytecode::opcode::{KeyedLoad, KeyedStore, NamedStore};

use super::handlers::{Context, handlers};
use crate::cache::{self, StoreMode, site};
use crate::{Completion, Value, Vm, error};

handlers! {
    GetProperty(it, vm, at) => site::load(vm, at.vector.property(it.0.feedback), at.read(it.0.object), at.name(it.0.name));
    SetProperty(it, vm, at) => store_named(vm, at, it.0, StoreMode::assignment(at.data.is_strict));
    DefineProperty(it, vm, at) => store_named(vm, at, it.0, StoreMode::Define);
    GetElement(it, vm, at) => load_keyed(vm, at, it.0);
    GetPrivate(it, vm, at) => load_keyed(vm, at, it.0);
    SetElement(it, vm, at) => store_keyed(vm, at, it.0, StoreMode::assignment(at.data.is_strict));
    DefineElement(it, vm, at) => store_keyed(vm, at, it.0, StoreMode::Define);
    SetPrivate(it, vm, at) => store_keyed(vm, at, it.0, StoreMode::SetPrivate);
    DefinePrivate(it, vm, at) => store_keyed(vm, at, it.0, StoreMode::DefinePrivate);
    In(it, vm, at) => {
        let site = at.vector.element(it.0.feedback);
        cache::test_element(vm, site, at.read(it.0.object), at.read(it.0.key)).map(Value::from)
    };
    Delete(it, vm, at) => delete(vm, at.read(it.object), at.read(it.key), at.data.is_strict);
    GetPrototype(it, vm, at) => {
        let prototype = at.read(it.0.operand).as_object().and_then(|object| object.direct_prototype(vm));
        Ok(prototype.map_or(Value::NULL, Value::from))
    };
}

#[inline(always)]
fn store_named(vm: &mut Vm, at: Context, it: NamedStore, mode: StoreMode) -> Completion {
    site::store(vm, at.vector.property(it.feedback), at.read(it.object), at.name(it.name), at.read(it.value), mode)?;
    Ok(Value::UNDEFINED)
}

#[inline(always)]
fn load_keyed(vm: &mut Vm, at: Context, it: KeyedLoad) -> Completion {
    cache::load_element(vm, at.vector.element(it.feedback), at.read(it.object), at.read(it.key))
}

#[inline(always)]
fn store_keyed(vm: &mut Vm, at: Context, it: KeyedStore, mode: StoreMode) -> Completion {
    cache::store_element(
        vm,
        at.vector.element(it.feedback),
        at.read(it.object),
        at.read(it.key),
        at.read(it.value),
        mode,
    )?;
    Ok(Value::UNDEFINED)
}

#[inline(never)]
pub(super) fn delete(vm: &mut Vm, object: Value, key: Value, is_strict: bool) -> Completion {
    let (object, key) = (object.to_object(vm)?, key.to_key(vm)?);
    let is_deleted = object.delete(vm, key)?;
    if is_deleted || !is_strict { Ok(is_deleted.into()) } else { Err(error::refused_deletion(vm, object, key)) }
}
