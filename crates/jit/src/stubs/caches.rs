//! Stubs that execute the plans of inline caches. Whatever is rare, such as an accessor, goes to the VM's own code.

use smallblock_bytecode::Opcode;
use smallblock_masm::Condition::{AboveOrEqual, Below, Equal, NotEqual};
use smallblock_masm::Width::{W8, W16, W32, W64};
use smallblock_masm::registers::ARGUMENTS;
use smallblock_masm::{Address, Gpr, Label};
use smallblock_vm::cache::{Action, ElementSite, Plan, Seen, StoreMode, shared};
use smallblock_vm::cell::Header;
use smallblock_vm::object::{PropertyCell, Slots};
use smallblock_vm::{Array, JsString, Kind, Object, Value, Vm};

use super::{Stub, finish_in_rust};
use crate::convention::{Masm, RESULT, SPARE, VM, address_of, at};
use crate::runtime;

pub const RECEIVER: Gpr = ARGUMENTS[1];
pub const KEY: Gpr = ARGUMENTS[2];
/// The address of the instruction's feedback.
pub const SITE: Gpr = ARGUMENTS[3];
pub const VALUE: Gpr = ARGUMENTS[4];
pub const MODE: Gpr = ARGUMENTS[5];

const PLAN: Gpr = SPARE[0];
const OWNER: Gpr = SPARE[1];
const TEMPORARY: Gpr = ARGUMENTS[0];

/// Leaves in `PLAN` the site's plan for the receiver, a cell, and goes on to `found`.
fn search_site(masm: &mut Masm, is_store: bool, found: Label, miss: Label) {
    let [next, megamorphic] = masm.labels();
    masm.branch(W8, Equal, at(SITE, Plan::MISSES), u32::from(Plan::MEGAMORPHIC), megamorphic);
    masm.bind(next);
    masm.load(W64, PLAN, at(PLAN, Plan::LINK));
    masm.branch(W64, Equal, PLAN, 0, miss);
    masm.add(W64, PLAN, PLAN, Plan::IN_CELL);
    masm.branch(W32, NotEqual, RESULT, at(PLAN, Plan::SHAPE), next);
    masm.jump(found);
    masm.bind(megamorphic);
    search_shared(masm, is_store, found, miss);
}

/// As `search_site`, in the VM's shared table. The receiver's shape is in `RESULT`.
fn search_shared(masm: &mut Masm, is_store: bool, found: Label, miss: Label) {
    const { assert!(size_of::<Plan>() == 1 << shared::INDEX_SHIFT) };
    let (entries, first) =
        if is_store { (shared::STORE_ENTRIES, shared::LOAD_ENTRIES) } else { (shared::LOAD_ENTRIES, 0) };
    if is_store {
        let marked = masm.label();
        masm.branch(W8, Below, MODE, StoreMode::Define as u32, marked);
        masm.or(W32, RESULT, RESULT, shared::DEFINING);
        masm.bind(marked);
    }
    masm.mul(W32, PLAN, RESULT, shared::SHAPE_FACTOR);
    masm.xor(W32, PLAN, PLAN, KEY);
    masm.and(W32, PLAN, PLAN, (entries - 1) * size_of::<Plan>());
    masm.add(W64, PLAN, PLAN, at(VM, Vm::SHARED_CACHE + shared::ENTRIES));
    if first != 0 {
        masm.add(W64, PLAN, PLAN, first * size_of::<Plan>());
    }
    masm.branch(W32, NotEqual, RESULT, at(PLAN, Plan::SHAPE), miss);
    masm.branch(W64, Equal, KEY, at(PLAN, Plan::LINK), found);
    masm.jump(miss);
}

/// Finds the plan for a cell and executes it. Returns where the plan in `PLAN` is executed.
fn access(masm: &mut Masm, is_store: bool, miss: Label) -> Label {
    let [other, found] = masm.labels();
    masm.load(W32, RESULT, at(RECEIVER, Header::SHAPE));
    masm.mov(W64, PLAN, SITE);
    masm.branch(W32, NotEqual, RESULT, at(SITE, Plan::SHAPE), other);
    masm.bind(found);
    if is_store {
        execute_store(masm, miss)
    } else {
        execute_load(masm, miss)
    }
    masm.bind(other);
    search_site(masm, is_store, found, miss);
    found
}

fn unless_action(masm: &mut Masm, action: Action) -> Label {
    let otherwise = masm.label();
    masm.branch(W8, NotEqual, at(PLAN, Plan::ACTION), action as u32, otherwise);
    otherwise
}

fn execute_load(masm: &mut Masm, miss: Label) {
    let mut case = |action: Action, body: &dyn Fn(&mut Masm)| {
        let otherwise = unless_action(masm, action);
        body(masm);
        masm.ret();
        masm.bind(otherwise);
    };
    case(Action::Inline, &|masm| {
        masm.load(W16, RESULT, at(PLAN, Plan::OFFSET));
        masm.load(W64, RESULT, Address::indexed(RECEIVER, RESULT, 0, 0));
    });
    case(Action::Cell, &|masm| {
        masm.load(W64, RESULT, at(PLAN, Plan::CELL));
        masm.load(W64, RESULT, at(RESULT, PropertyCell::VALUE));
        masm.branch_value(true, RESULT, Value::HOLE, miss);
    });
    case(Action::OutOfLine, &|masm| {
        masm.load(W16, RESULT, at(PLAN, Plan::OFFSET));
        masm.load(W64, OWNER, at(RECEIVER, Object::SLOTS));
        masm.load(W64, RESULT, Address::indexed(OWNER, RESULT, 0, 0));
    });
    for (action, offset) in [(Action::ArrayLength, Array::LENGTH), (Action::StringLength, JsString::LENGTH)] {
        case(action, &|masm| {
            masm.load(W32, RESULT, at(RECEIVER, offset));
            masm.branch(W32, Below, i32::MAX, RESULT, miss);
            masm.box_int(RESULT, RESULT);
        });
    }
    masm.jump(miss);
}

fn execute_store(masm: &mut Masm, miss: Label) {
    let [write, add] = masm.labels();
    let require_live_cell = |masm: &mut Masm| {
        masm.load(W64, TEMPORARY, at(PLAN, Plan::CELL));
        masm.branch_value(true, at(TEMPORARY, PropertyCell::VALUE), Value::HOLE, miss);
    };
    masm.load(W16, RESULT, at(PLAN, Plan::OFFSET));
    masm.mov(W64, OWNER, RECEIVER);
    let otherwise = unless_action(masm, Action::Inline);
    masm.bind(write);
    masm.store(W64, Address::indexed(OWNER, RESULT, 0, 0), VALUE);
    masm.barrier(OWNER, VALUE);
    masm.ret();

    masm.bind(otherwise);
    let otherwise = unless_action(masm, Action::AddInline);
    masm.bind(add);
    require_live_cell(masm);
    masm.load(W32, TEMPORARY, at(PLAN, Plan::NEXT_SHAPE));
    masm.store(W32, at(RECEIVER, Header::SHAPE), TEMPORARY);
    masm.jump(write);

    masm.bind(otherwise);
    masm.load(W64, OWNER, at(RECEIVER, Object::SLOTS));
    masm.branch(W8, Equal, at(PLAN, Plan::ACTION), Action::OutOfLine as u32, write);
    let otherwise = unless_action(masm, Action::AddOutOfLine);
    masm.branch(W64, Equal, OWNER, 0, miss);
    masm.load(W32, TEMPORARY, at(OWNER, Slots::CAPACITY));
    masm.shl(W32, TEMPORARY, TEMPORARY, 3);
    masm.add(W32, TEMPORARY, TEMPORARY, Slots::offset_of(0));
    masm.branch(W32, Below, RESULT, TEMPORARY, add);
    masm.jump(miss);

    masm.bind(otherwise);
    masm.branch(W8, NotEqual, at(PLAN, Plan::ACTION), Action::Cell as u32, miss);
    require_live_cell(masm);
    masm.mov(W64, OWNER, TEMPORARY);
    masm.mov(W32, RESULT, PropertyCell::VALUE);
    masm.jump(write);
}

fn named(masm: &mut Masm, is_store: bool, slow_path: usize) {
    let miss = masm.label();
    masm.branch_cell(false, RECEIVER, miss);
    access(masm, is_store, miss);
    masm.bind(miss);
    finish_in_rust(masm, slow_path);
}

pub(super) fn load(masm: &mut Masm) {
    named(masm, false, address_of!(runtime::load));
}

pub(super) fn store(masm: &mut Masm) {
    named(masm, true, address_of!(runtime::store));
}

/// `dense` accesses the array's element whose index is in `TEMPORARY`, and lies below the capacity.
fn keyed(masm: &mut Masm, is_store: bool, slow_path: usize, dense: impl FnOnce(&mut Masm, Address, Label)) {
    let [by_name, many_names, miss] = masm.labels();
    masm.branch_cell(false, RECEIVER, miss);
    masm.branch_int(false, KEY, by_name);
    masm.branch_kind(false, RECEIVER, Kind::Array, miss);
    masm.mov(W32, TEMPORARY, KEY);
    masm.branch(W32, AboveOrEqual, TEMPORARY, at(RECEIVER, Array::CAPACITY), miss);
    masm.load(W64, OWNER, at(RECEIVER, Array::DATA));
    dense(masm, Address::indexed(OWNER, TEMPORARY, 3, 0), miss);
    masm.or_to_memory(W8, at(SITE, ElementSite::SEEN), u32::from(Seen::ARRAY.bits()));
    masm.ret();

    masm.bind(by_name);
    masm.branch(W64, NotEqual, KEY, at(SITE, ElementSite::KEY), many_names);
    let found = access(masm, is_store, miss);
    masm.bind(many_names);
    masm.branch_test(W8, true, at(SITE, ElementSite::SEEN), u32::from(Seen::MANY_NAMES.bits()), miss);
    masm.load(W32, RESULT, at(RECEIVER, Header::SHAPE));
    search_shared(masm, is_store, found, miss);
    masm.bind(miss);
    finish_in_rust(masm, slow_path);
}

pub(super) fn load_element(masm: &mut Masm) {
    keyed(masm, false, address_of!(runtime::load_element), |masm, element, miss| {
        masm.load(W64, RESULT, element);
        masm.branch_value(true, RESULT, Value::HOLE, miss);
    });
}

pub(super) fn store_element(masm: &mut Masm) {
    keyed(masm, true, address_of!(runtime::store_element), |masm, element, miss| {
        let within = masm.label();
        masm.branch(W8, NotEqual, at(RECEIVER, Header::FLAGS), 0, miss);
        masm.load(W64, RESULT, at(VM, Vm::NO_PROTOTYPE_ELEMENTS));
        masm.branch_value(true, at(RESULT, PropertyCell::VALUE), Value::HOLE, miss);
        masm.store(W64, element, VALUE);
        masm.barrier(RECEIVER, VALUE);
        masm.branch(W32, Below, TEMPORARY, at(RECEIVER, Array::LENGTH), within);
        masm.add(W32, TEMPORARY, TEMPORARY, 1);
        masm.store(W32, at(RECEIVER, Array::LENGTH), TEMPORARY);
        masm.or_to_memory(W8, at(SITE, ElementSite::SEEN), u32::from(Seen::ABSENT.bits()));
        masm.bind(within);
    });
}

pub(super) fn get_global(masm: &mut Masm) {
    let miss = masm.label();
    masm.load(W64, RESULT, at(SITE, 0));
    masm.branch(W64, Below, RESULT, Value::TRUE.bits() + 1, miss);
    masm.load(W64, RESULT, at(RESULT, PropertyCell::VALUE));
    masm.branch_value(true, RESULT, Value::HOLE, miss);
    masm.ret();
    masm.bind(miss);
    masm.jump_stub(Stub::Handler(Opcode::GetGlobal));
}
