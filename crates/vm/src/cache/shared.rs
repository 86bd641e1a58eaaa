//! The isolate's table of plans by shape and key, for megamorphic sites and for builtins.
//!
//! It holds nothing strongly, and is emptied at each full collection.

#![expect(unsafe_code)]

use std::mem::offset_of;
use std::ptr::NonNull;

use smallblock_platform::memory;

use super::planner::{self, Usage};
use super::{Action, Plan, StoreMode};
use crate::cell::Kind;
use crate::key::PropertyKey;
use crate::object::dictionary::Dictionary;
use crate::object::{Attributes, Object, Property, exotic, own, watch};
use crate::shape::{Mode, ShapeId};
use crate::{Completion, Value, Vm};

pub const LOAD_ENTRIES: usize = 8192;
pub const STORE_ENTRIES: usize = 2048;
/// An entry's index is `(shape * SHAPE_FACTOR ^ key) >> INDEX_SHIFT`, masked.
pub const SHAPE_FACTOR: u32 = 0x0001_9e37;
pub const INDEX_SHIFT: u32 = 5;
/// Is added to the shape of a plan that defines a property. A private name is never assigned, so it needs no mark of its own.
pub const DEFINING: u32 = 1 << 31;
/// Where the pointer to the entries is: those for loads, then those for stores.
pub const ENTRIES: usize = offset_of!(SharedCache, entries);

#[repr(C)]
pub(crate) struct SharedCache {
    entries: *mut Plan,
    /// A bit for each page that has entries. The others were zeroed by the system, and may not even be resident.
    used_pages: u128,
}

const SIZE: usize = (LOAD_ENTRIES + STORE_ENTRIES) * size_of::<Plan>();
const ENTRIES_PER_PAGE: usize = 4096 / size_of::<Plan>();
const _: () = assert!(LOAD_ENTRIES + STORE_ENTRIES <= u128::BITS as usize * ENTRIES_PER_PAGE);

impl Drop for SharedCache {
    fn drop(&mut self) {
        // SAFETY: mapped with this size, and nothing reads it after its VM.
        NonNull::new(self.entries.cast()).inspect(|&start| unsafe { memory::unmap(start, SIZE) });
    }
}

impl SharedCache {
    pub fn new() -> Self {
        let start = memory::map(SIZE, 1)
            .unwrap_or_else(|| std::alloc::handle_alloc_error(std::alloc::Layout::new::<[u8; SIZE]>()));
        Self { entries: start.as_ptr().cast(), used_pages: 0 }
    }

    pub fn clear(&mut self) {
        while self.used_pages != 0 {
            let first = self.used_pages.trailing_zeros() as usize * ENTRIES_PER_PAGE;
            (first..first + ENTRIES_PER_PAGE).for_each(|index| *self.entry(index) = Plan::EMPTY);
            self.used_pages &= self.used_pages - 1;
        }
    }

    #[inline(always)]
    fn entry(&mut self, index: usize) -> &mut Plan {
        // SAFETY: indices are masked to the table, and zeros are an empty plan.
        unsafe { &mut *self.entries.add(index) }
    }
}

#[inline(always)]
fn index(shape: ShapeId, key: PropertyKey, is_store: bool) -> usize {
    let hash = ((shape.0.wrapping_mul(SHAPE_FACTOR) ^ key.raw().bits() as u32) >> INDEX_SHIFT) as usize;
    if is_store { LOAD_ENTRIES + hash % STORE_ENTRIES } else { hash % LOAD_ENTRIES }
}

#[inline(always)]
fn find(vm: &mut Vm, receiver: Value, key: PropertyKey, is_store: bool) -> Option<Plan> {
    find_plan(vm, ShapeId::of(receiver), key, is_store)
}

/// The plan that the table happens to hold. It may be stale.
#[inline(always)]
pub fn find_plan(vm: &mut Vm, shape: ShapeId, key: PropertyKey, is_store: bool) -> Option<Plan> {
    Some(*vm.shared_cache.entry(index(shape, key, is_store)))
        .filter(|plan| plan.shape == shape && plan.link == Some(key.raw()))
}

fn insert(vm: &mut Vm, key: PropertyKey, plan: Plan, is_store: bool, mark: u32) -> Plan {
    // A primitive's prototype depends on the realm, which its shape does not say.
    if vm.realm_count == 1 || !plan.shape.is_primitive() {
        let mut entry = Plan { link: Some(key.raw()), ..plan };
        entry.keep(vm);
        entry.shape.0 |= mark;
        let index = index(entry.shape, key, is_store);
        vm.shared_cache.used_pages |= 1 << (index / ENTRIES_PER_PAGE);
        *vm.shared_cache.entry(index) = entry;
    }
    plan
}

#[inline(always)]
fn load_plan(vm: &mut Vm, receiver: Value, key: PropertyKey, usage: Usage) -> Option<Plan> {
    find(vm, receiver, key, false).filter(|plan| !plan.is_stale()).or_else(|| replan_load(vm, receiver, key, usage))
}

#[inline(never)]
fn replan_load(vm: &mut Vm, receiver: Value, key: PropertyKey, usage: Usage) -> Option<Plan> {
    planner::plan_load(vm, receiver, key, usage).map(|plan| insert(vm, key, plan, false, 0))
}

/// Where a plain object that is used as a hash table has a key. No plan would serve it.
#[inline(always)]
fn entry(receiver: Value, key: PropertyKey) -> Option<(Dictionary, usize)> {
    let dictionary = Dictionary::of(receiver.as_object().filter(|object| object.kind() == Kind::Object)?)?;
    Some((dictionary, dictionary.find(key)?))
}

#[inline(never)]
pub(super) fn load_as(vm: &mut Vm, receiver: Value, key: PropertyKey, usage: Usage) -> Completion {
    if usage == Usage::Keyed
        && let Some((dictionary, index)) = entry(receiver, key)
    {
        let property = dictionary.get_at(vm, index);
        if !property.attributes.contains(Attributes::ACCESSOR) {
            return Ok(property.value);
        }
    }
    let outcome = load_plan(vm, receiver, key, usage).and_then(|plan| plan.load(vm, receiver));
    outcome.unwrap_or_else(|| planner::load_slowly(vm, receiver, key))
}

/// What the table says at a glance of a data property.
#[inline(always)]
fn glance(vm: &mut Vm, receiver: Value, key: PropertyKey) -> Option<Value> {
    let shape = ShapeId::of(receiver);
    let plan = &*vm.shared_cache.entry(index(shape, key, false));
    let is_simple = matches!(plan.action, Action::Inline | Action::Cell);
    (plan.shape == shape && plan.link == Some(key.raw()) && is_simple).then(|| plan.find(receiver))?
}

pub fn load(vm: &mut Vm, receiver: Value, key: PropertyKey) -> Completion {
    glance(vm, receiver, key).map_or_else(|| load_as(vm, receiver, key, Usage::Megamorphic), Ok)
}

/// As `load`, for an object that is worth watching if it is a dictionary, such as a class.
#[inline]
pub(crate) fn load_watching(vm: &mut Vm, receiver: Value, key: PropertyKey) -> Completion {
    glance(vm, receiver, key).map_or_else(|| load_as(vm, receiver, key, Usage::Named), Ok)
}

pub fn peek(vm: &mut Vm, receiver: Value, key: PropertyKey) -> Option<Value> {
    #[inline(never)]
    fn slowly(vm: &mut Vm, receiver: Value, key: PropertyKey) -> Option<Value> {
        load_plan(vm, receiver, key, Usage::Megamorphic).filter(|plan| !plan.calls_accessor())?.find(receiver)
    }
    glance(vm, receiver, key).or_else(|| slowly(vm, receiver, key))
}

/// As `peek`, for a well-known symbol, but it makes no plan that would change a shape.
#[inline]
pub fn peek_quickly(vm: &mut Vm, receiver: Value, key: PropertyKey) -> Option<Value> {
    if let Some(plan) = find(vm, receiver, key, false).filter(|plan| !plan.is_stale()) {
        return (!plan.calls_accessor()).then(|| plan.find(receiver))?;
    }
    let mut next = receiver.as_object().or_else(|| Some(vm.intrinsic(crate::wrapper::class_of(receiver)?.1)));
    let mut prototypes =
        std::iter::successors(next, |it| it.direct_prototype(vm)).skip(usize::from(receiver.is_object()));
    if prototypes.all(|prototype| watch::is_watched(vm, prototype))
        && let Some(value) = peek(vm, receiver, key)
    {
        return Some(value);
    }
    while let Some(object) = next {
        if object.kind().is_proxy() {
            return None;
        }
        if let Some(property) = own::get(vm, object, key) {
            return property.accessor().is_none().then_some(property.value);
        }
        next = object.direct_prototype(vm);
    }
    Some(Value::UNDEFINED)
}

/// Whether the object has or inherits the key, if a plan can tell.
#[inline]
pub(crate) fn has(vm: &mut Vm, object: Object, key: PropertyKey) -> Option<bool> {
    let plan = load_plan(vm, object.into(), key, Usage::Keyed)?;
    Some(plan.action != Action::Cell || plan.cell?.holder().is_some())
}

/// Whether the object has the key, or, unless `must_be_own`, inherits it. `None` where that takes a script or changes a shape.
#[inline]
pub fn has_quickly(vm: &mut Vm, object: Object, key: PropertyKey, must_be_own: bool) -> Option<bool> {
    if let Some(plan) = find(vm, object.into(), key, false).filter(|plan| !plan.is_stale()) {
        return Some(
            plan.cell
                .is_none_or(|cell| if must_be_own { cell.holder() == Some(object) } else { cell.holder().is_some() }),
        );
    }
    let is_plain = exotic::of(object.kind()).is_none() && vm.shapes[object.shape()].root.mode != Mode::Unmaterialized;
    is_plain.then(|| own::get(vm, object, key).is_some()).filter(|&is_own| is_own || must_be_own)
}

pub(super) fn store_as(
    vm: &mut Vm,
    receiver: Value,
    key: PropertyKey,
    value: Value,
    mode: StoreMode,
    usage: Usage,
) -> Completion<()> {
    if mode.is_assignment()
        && usage == Usage::Keyed
        && let Some((dictionary, index)) =
            entry(receiver, key).filter(|it| it.0.attributes_at(it.1) == Attributes::DEFAULT)
    {
        dictionary.put_at(vm, index, Property::new(value, Attributes::DEFAULT));
        return Ok(());
    }
    let mark = if mode as u8 >= StoreMode::Define as u8 { DEFINING } else { 0 };
    let plan = find_plan(vm, ShapeId(ShapeId::of(receiver).0 | mark), key, true).filter(|plan| !plan.is_stale());
    let plan =
        plan.or_else(|| planner::plan_store(vm, receiver, key, mode, usage).map(|it| insert(vm, key, it, true, mark)));
    let outcome = plan.and_then(|plan| plan.store(vm, receiver, value));
    outcome.unwrap_or_else(|| planner::store_slowly(vm, receiver, key, value, mode))
}

pub fn store(vm: &mut Vm, receiver: Value, key: PropertyKey, value: Value, mode: StoreMode) -> Completion<()> {
    store_as(vm, receiver, key, value, mode, Usage::Keyed)
}
