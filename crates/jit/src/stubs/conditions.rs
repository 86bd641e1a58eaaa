//! Stubs for baseline code's two most common conditions.

use smallblock_bytecode::Opcode;
use smallblock_masm::Condition::{AboveOrEqual, Equal, NotEqual};
use smallblock_masm::Width::{W8, W32, W64};
use smallblock_masm::{Gpr, Label};
use smallblock_vm::cell::Header;
use smallblock_vm::feedback::Types;
use smallblock_vm::{JsString, Kind, Value};

use super::{KEY, Preserving, RECEIVER, SITE, Stub};
use crate::convention::{Masm, RESULT, SPARE, at, bits};

pub(super) fn to_boolean(masm: &mut Masm) {
    let [not_cell, number, slow, truthy] = masm.labels();
    masm.branch_cell(false, RESULT, not_cell);
    masm.branch(W8, AboveOrEqual, at(RESULT, Header::KIND), Kind::Object as u32, truthy);
    masm.branch_kind(false, RESULT, Kind::String, slow);
    masm.set(W32, NotEqual, RESULT, at(RESULT, JsString::LENGTH), 0);
    masm.bind(truthy);
    masm.ret();
    masm.bind(not_cell);
    masm.branch_number(true, RESULT, number);
    masm.set(W64, Equal, RESULT, RESULT, bits(Value::TRUE));
    masm.ret();
    masm.bind(number);
    masm.branch_int(false, RESULT, slow);
    masm.set(W32, NotEqual, RESULT, RESULT, 0);
    masm.ret();
    masm.bind(slow);
    masm.call_preserving(Preserving::ToBoolean, Some(RESULT), RESULT, 0);
    masm.ret();
}

/// Adds a value's `Types` to `types` if its bits say whether it equals another such value, and otherwise branches.
fn classify(masm: &mut Masm, value: Gpr, types: Gpr, otherwise: Label) {
    let [not_cell, string, oddball, done] = masm.labels();
    let add = |masm: &mut Masm, seen: Types| {
        masm.or(W32, types, types, u32::from(seen.bits()));
        masm.jump(done);
    };
    masm.branch_cell(false, value, not_cell);
    masm.branch_kind(true, value, Kind::String, string);
    masm.branch_kind(true, value, Kind::BigInt, otherwise);
    add(masm, Types::IDENTITY);
    masm.bind(string);
    masm.branch_test(W8, true, at(value, Header::FLAGS), u32::from(JsString::ATOM), otherwise);
    add(masm, Types::STRING);
    masm.bind(not_cell);
    masm.branch_number(false, value, oddball);
    masm.branch_int(false, value, otherwise);
    add(masm, Types::INT);
    masm.bind(oddball);
    masm.or(W32, types, types, u32::from(Types::ODDBALL.bits()));
    masm.bind(done);
}

pub(super) fn strict_equal(masm: &mut Masm) {
    let slow = masm.label();
    masm.mov(W32, SPARE[0], 0);
    classify(masm, RECEIVER, SPARE[0], slow);
    classify(masm, KEY, SPARE[0], slow);
    masm.or_to_memory(W8, at(SITE, Types::BYTE), SPARE[0]);
    masm.set(W64, Equal, RESULT, RECEIVER, KEY);
    masm.or(W32, RESULT, RESULT, bits(Value::FALSE));
    masm.ret();
    masm.bind(slow);
    masm.jump_stub(Stub::Handler(Opcode::JumpIfStrictEqual));
}
