//! `RegExp.$1` and its relatives, which cut their text out of the last match only when they are read.
//!
//! <https://github.com/tc39/proposal-regexp-legacy-features>

use std::ops::Range;

use smallblock_vm::library::{Declaration, accessor, getter};
use smallblock_vm::{Call, Completion, Intrinsic, JsString, Value, Vm};

use super::engine::{Engine, LastMatch, group_range, match_range};
use crate::receiver;

pub const STATICS: &[Declaration] = &[
    accessor("input", input, set_input),
    accessor("$_", input, set_input),
    getter("lastMatch", group::<0>),
    getter("$&", group::<0>),
    getter("lastParen", last_group),
    getter("$+", last_group),
    getter("leftContext", left_context),
    getter("$`", left_context),
    getter("rightContext", right_context),
    getter("$'", right_context),
    getter("$1", group::<1>),
    getter("$2", group::<2>),
    getter("$3", group::<3>),
    getter("$4", group::<4>),
    getter("$5", group::<5>),
    getter("$6", group::<6>),
    getter("$7", group::<7>),
    getter("$8", group::<8>),
    getter("$9", group::<9>),
];

/// The current realm's last match, which is blank if another realm has matched since.
fn last_match(vm: &mut Vm, call: Call) -> Completion<&mut LastMatch> {
    if call.this() != vm.intrinsic(Intrinsic::RegExp).into() {
        return Err(receiver::incompatible(vm, &format!("RegExp.{}", receiver::method_name(call)), call.this()));
    }
    let realm = Some(vm.realm());
    let last = &mut vm.extension::<Engine>().last;
    if last.realm != realm {
        *last = LastMatch { realm, ..LastMatch::default() };
    }
    Ok(last)
}

fn input(vm: &mut Vm, call: Call) -> Completion {
    Ok(last_match(vm, call)?.input.unwrap_or_else(JsString::empty).into())
}

fn set_input(vm: &mut Vm, call: Call) -> Completion {
    last_match(vm, call)?;
    let input = call.arg(0).to_js_string(vm)?;
    last_match(vm, call)?.input = Some(input);
    Ok(Value::UNDEFINED)
}

/// The stretch that `choose` picks, given the positions and the subject's length.
fn stretch(vm: &mut Vm, call: Call, choose: impl FnOnce(&[u32], usize) -> Option<Range<usize>>) -> Completion {
    let last = last_match(vm, call)?;
    let chosen = last.subject.and_then(|text| Some((text, choose(&last.captures, text.len())?)));
    Ok(chosen.map_or(JsString::empty(), |(text, range)| text.substring(vm, range)).into())
}

fn group<const GROUP: usize>(vm: &mut Vm, call: Call) -> Completion {
    stretch(vm, call, |captures, _| group_range(captures, GROUP))
}

fn last_group(vm: &mut Vm, call: Call) -> Completion {
    stretch(vm, call, |captures, _| group_range(captures, (captures.len() / 2 - 1).max(1)))
}

fn left_context(vm: &mut Vm, call: Call) -> Completion {
    stretch(vm, call, |captures, _| Some(0..match_range(captures).start))
}

fn right_context(vm: &mut Vm, call: Call) -> Completion {
    stretch(vm, call, |captures, length| Some(match_range(captures).end..length))
}
