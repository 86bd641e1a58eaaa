//! The cache of one instruction that always uses the same key.

use std::cell::Cell;

use super::planner::{self, Usage};
use super::{Plan, PlanCell, StoreMode, shared};
use crate::cell::{Header, Kind};
use crate::key::PropertyKey;
use crate::shape::ShapeId;
use crate::{Completion, Value, Vm, gc, journal};

const MOST_PLANS: usize = 6;
/// A site whose plans keep going stale gives up after this many.
const MOST_MISSES: u8 = 24;

#[inline(always)]
fn matching(mut site: &Cell<Plan>, receiver: Value) -> Option<Plan> {
    let shape = ShapeId::of(receiver);
    while site.get().shape != shape {
        site = site.get().next()?;
    }
    Some(site.get())
}

#[inline(always)]
pub fn load(vm: &mut Vm, site: &Cell<Plan>, receiver: Value, key: PropertyKey) -> Completion {
    matching(site, receiver)
        .and_then(|plan| plan.load(vm, receiver))
        .unwrap_or_else(|| load_missed(vm, site, receiver, key))
}

#[inline(never)]
fn load_missed(vm: &mut Vm, site: &Cell<Plan>, receiver: Value, key: PropertyKey) -> Completion {
    if site.get().misses == Plan::MEGAMORPHIC {
        return shared::load(vm, receiver, key);
    }
    let plan = planner::plan_load(vm, receiver, key, Usage::Named);
    learn(vm, site, key, plan)
        .and_then(|plan| plan.load(vm, receiver))
        .unwrap_or_else(|| planner::load_slowly(vm, receiver, key))
}

#[inline(always)]
pub fn store(
    vm: &mut Vm,
    site: &Cell<Plan>,
    receiver: Value,
    key: PropertyKey,
    value: Value,
    mode: StoreMode,
) -> Completion<()> {
    let outcome = matching(site, receiver).and_then(|plan| plan.store(vm, receiver, value));
    outcome.unwrap_or_else(|| store_missed(vm, site, receiver, key, value, mode))
}

#[inline(never)]
fn store_missed(
    vm: &mut Vm,
    site: &Cell<Plan>,
    receiver: Value,
    key: PropertyKey,
    value: Value,
    mode: StoreMode,
) -> Completion<()> {
    if site.get().misses == Plan::MEGAMORPHIC {
        return shared::store_as(vm, receiver, key, value, mode, Usage::Megamorphic);
    }
    let plan = planner::plan_store(vm, receiver, key, mode, Usage::Named);
    let outcome = learn(vm, site, key, plan).and_then(|plan| plan.store(vm, receiver, value));
    outcome.unwrap_or_else(|| planner::store_slowly(vm, receiver, key, value, mode))
}

/// Puts a plan first at the site, and drops those that it supersedes or that are stale.
fn learn(vm: &mut Vm, site: &Cell<Plan>, key: PropertyKey, plan: Option<Plan>) -> Option<Plan> {
    let old = site.get();
    let Some(plan) = plan else {
        site.set(Plan { has_failed: true, ..old });
        return None;
    };
    vm.shape_in_use = if plan.next_shape == ShapeId::NONE { plan.shape } else { plan.next_shape };
    let kept = || old.chain().filter(|other| other.shape != plan.shape && !other.is_stale());
    let gives_up = kept().count() >= MOST_PLANS || old.misses >= MOST_MISSES;
    journal::record(vm, |it, vm| it.planned(vm, key, plan, &Vec::from_iter(kept()), gives_up));
    if gives_up {
        site.set(Plan { misses: Plan::MEGAMORPHIC, ..Plan::EMPTY });
        return Some(plan);
    }
    let mut link = None;
    if kept().count() == old.chain().count() && old.shape != ShapeId::NONE {
        link = Some(boxed(vm, old));
    } else {
        kept().for_each(|other| link = Some(boxed(vm, Plan { link, ..other })));
    }
    site.set(Plan { link, misses: old.misses + 1, has_failed: old.has_failed, ..plan });
    site.get().keep(vm);
    Some(plan)
}

fn boxed(vm: &mut Vm, plan: Plan) -> Value {
    gc::allocate(vm, PlanCell { header: Header::new(Kind::Plan, 0, 0), plan: Cell::new(plan) }, 0).into()
}
