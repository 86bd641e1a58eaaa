//! `WeakRef` and `FinalizationRegistry`. <https://tc39.es/ecma262/#sec-managing-memory>
//!
//! Both are made of weak tables, so the collector knows nothing of them.

use std::collections::HashSet;

use smallblock_vm::gc::Tracer;
use smallblock_vm::library::{Base, Definition, Native, link, method, prototype, to_string_tag};
use smallblock_vm::record::Payload;
use smallblock_vm::table::Table;
use smallblock_vm::{
    Array, Call, Completion, Intrinsic, Kind, List, Object, Record, Symbol, Value, Vm, error, function,
};

use crate::receiver;

pub static REFERENCE: Definition = Definition {
    base: Base::Function(Native::constructor("WeakRef", 1, construct_reference)),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[&[prototype(Intrinsic::WeakRefPrototype)]],
};

pub static REFERENCE_PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::ObjectPrototype),
    properties: &[&[link("constructor", Intrinsic::WeakRef), method("deref", 0, deref), to_string_tag("WeakRef")]],
};

pub static REGISTRY: Definition = Definition {
    base: Base::Function(Native::constructor("FinalizationRegistry", 1, construct_registry)),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[&[prototype(Intrinsic::FinalizationRegistryPrototype)]],
};

pub static REGISTRY_PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::ObjectPrototype),
    properties: &[&[
        link("constructor", Intrinsic::FinalizationRegistry),
        method("register", 2, register),
        method("unregister", 1, unregister),
        to_string_tag("FinalizationRegistry"),
    ]],
};

// A registry's fields. Targets and registrations are known by serial numbers, which keep nothing alive.
const CALLBACK: usize = 0;
/// Weak: from a target to its number.
const TARGETS: usize = 1;
/// Weak: from a token to an array of its registrations' numbers.
const TOKENS: usize = 2;
/// From a registration's number to a record of its target's number and its held value.
const REGISTRATIONS: usize = 3;

#[derive(Default)]
struct State {
    /// What `WeakRef`s have shown since the jobs last ran out.
    kept: HashSet<Value>,
    /// Weak, with every registry as a key.
    registries: Option<Table>,
    serial_number: u64,
    /// How many full collections there had been at the last clean-up.
    collections_seen: u64,
}

impl Payload for State {
    fn trace(&self, tracer: &mut Tracer) {
        self.kept.iter().copied().chain(self.registries.map(Value::from)).for_each(|value| tracer.visit(value));
    }
}

/// <https://tc39.es/ecma262/#sec-canbeheldweakly>
#[inline]
pub fn can_be_held(value: Value) -> bool {
    value.is_object() || value.cast().is_some_and(|symbol: Symbol| !symbol.is_registered())
}

fn holdable(vm: &mut Vm, value: Value, complaint: &str) -> Completion {
    if can_be_held(value) { Ok(value) } else { Err(receiver::complaint(vm, complaint, value, "")) }
}

fn table(owner: Object, field: usize) -> Table {
    owner.field(field).cast().expect("the constructor made the table")
}

fn insert(vm: &mut Vm, owner: Object, field: usize, key: Value, value: Value) -> Completion<()> {
    table(owner, field).afford_another(vm)?;
    let table = table(owner, field).insert(vm, key, value);
    owner.set_field(vm, field, table.into());
    Ok(())
}

fn remove(vm: &mut Vm, owner: Object, field: usize, key: Value) -> Option<Value> {
    let index = table(owner, field).find(vm, key)?;
    let (value, table) = (table(owner, field).value_at(index), table(owner, field).remove_at(vm, index));
    owner.set_field(vm, field, table.into());
    Some(value)
}

/// <https://tc39.es/ecma262/#sec-weak-ref-target>
fn construct_reference(vm: &mut Vm, call: Call) -> Completion {
    let new_target = receiver::new_target(vm, call, "WeakRef")?;
    let target = holdable(vm, call.arg(0), "Invalid WeakRef: target must be an object or non-registered symbol: ")?;
    let shape = function::instance_shape_for(vm, Some(new_target), Kind::WeakRef, Intrinsic::WeakRefPrototype)?;
    let reference = Object::with_shape(vm, shape, &[]);
    let table = Table::new_weak(vm).insert(vm, target, Value::UNDEFINED);
    reference.set_field(vm, 0, table.into());
    vm.extension::<State>().kept.insert(target);
    Ok(reference.into())
}

/// <https://tc39.es/ecma262/#sec-weak-ref.prototype.deref>
fn deref(vm: &mut Vm, call: Call) -> Completion {
    let reference = receiver::of_kind(vm, call.this(), Kind::WeakRef, "WeakRef.prototype.deref")?;
    let target = table(reference, 0).cursor().next().map(|(target, _)| target);
    vm.extension::<State>().kept.extend(target);
    Ok(target.unwrap_or(Value::UNDEFINED))
}

/// <https://tc39.es/ecma262/#sec-finalization-registry-cleanup-callback>
fn construct_registry(vm: &mut Vm, call: Call) -> Completion {
    let new_target = Some(receiver::new_target(vm, call, "FinalizationRegistry")?);
    if !call.arg(0).is_callable() {
        return Err(error::type_error(vm, "FinalizationRegistry: cleanup must be callable"));
    }
    let prototype = Intrinsic::FinalizationRegistryPrototype;
    let shape = function::instance_shape_for(vm, new_target, Kind::FinalizationRegistry, prototype)?;
    let registry = Object::with_shape(vm, shape, &[]);
    registry.set_field(vm, CALLBACK, call.arg(0));
    for field in [TARGETS, TOKENS, REGISTRATIONS] {
        let table = if field == REGISTRATIONS { Table::new(vm, 0) } else { Table::new_weak(vm) };
        registry.set_field(vm, field, table.into());
    }
    let registries = vm.extension::<State>().registries.unwrap_or_else(|| Table::new_weak(vm));
    vm.extension::<State>().registries = Some(registries.insert(vm, registry.into(), Value::UNDEFINED));
    Ok(registry.into())
}

/// <https://tc39.es/ecma262/#sec-finalization-registry.prototype.register>
fn register(vm: &mut Vm, call: Call) -> Completion {
    let method = "FinalizationRegistry.prototype.register";
    let registry = receiver::of_kind(vm, call.this(), Kind::FinalizationRegistry, method)?;
    let (target, held) =
        (holdable(vm, call.arg(0), "FinalizationRegistry.prototype.register: invalid target ")?, call.arg(1));
    if target == held {
        return Err(error::type_error(vm, &format!("{method}: target and holdings must not be same")));
    }
    let token = call.arg(2).defined().map(|token| holdable(vm, token, "Invalid unregisterToken: ")).transpose()?;

    let state = vm.extension::<State>();
    state.serial_number += 1;
    let number = Value::from(state.serial_number);
    let target_number = table(registry, TARGETS).get(vm, target).unwrap_or(number);
    insert(vm, registry, TARGETS, target, target_number)?;
    let registration = Record::new(vm, &[target_number, held]);
    insert(vm, registry, REGISTRATIONS, number, registration.into())?;
    if let Some(token) = token {
        let numbers = table(registry, TOKENS).get(vm, token).and_then(Value::cast).unwrap_or_else(|| Array::new(vm));
        numbers.push(vm, number)?;
        insert(vm, registry, TOKENS, token, numbers.into())?;
    }
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-finalization-registry.prototype.unregister>
fn unregister(vm: &mut Vm, call: Call) -> Completion {
    let method = "FinalizationRegistry.prototype.unregister";
    let registry = receiver::of_kind(vm, call.this(), Kind::FinalizationRegistry, method)?;
    let token = holdable(vm, call.arg(0), "Invalid unregisterToken: ")?;
    let Some(numbers) = remove(vm, registry, TOKENS, token).and_then(Value::cast) else { return Ok(Value::FALSE) };
    let mut removed_any = false;
    for &number in List::copy_of(vm, numbers).iter() {
        removed_any |= remove(vm, registry, REGISTRATIONS, number).is_some();
    }
    Ok(removed_any.into())
}

/// For the host to call when the jobs have run out: lets go of the targets that `WeakRef`s have shown, and calls the
/// registries back for targets that have died. Returns whether it called any, since they may have queued jobs.
pub fn clean_up_weak_references(vm: &mut Vm) -> Completion<bool> {
    let collections = vm.heap.statistics().full_collections;
    let state = vm.extension::<State>();
    state.kept.clear();
    let is_due = std::mem::replace(&mut state.collections_seen, collections) != collections;
    let mut called_any = false;
    for (registry, _) in state.registries.filter(|_| is_due).into_iter().flat_map(Table::cursor) {
        called_any |= registry.as_object().map_or(Ok(false), |registry| clean_up(vm, registry))?;
    }
    Ok(called_any)
}

/// <https://tc39.es/ecma262/#sec-cleanup-finalization-registry>
fn clean_up(vm: &mut Vm, registry: Object) -> Completion<bool> {
    let live: HashSet<Value> = table(registry, TARGETS).cursor().map(|(_, number)| number).collect();
    let is_orphan = |registration: Value| registration.cast().is_some_and(|it: Record| !live.contains(&it.get(0)));
    let orphans: Vec<Value> =
        table(registry, REGISTRATIONS).cursor().filter(|entry| is_orphan(entry.1)).map(|(number, _)| number).collect();
    for &number in &orphans {
        if let Some(registration) = remove(vm, registry, REGISTRATIONS, number).and_then(Value::cast::<Record>) {
            registry.field(CALLBACK).call(vm, Value::UNDEFINED, &[registration.get(1)])?;
        }
    }
    Ok(!orphans.is_empty())
}
