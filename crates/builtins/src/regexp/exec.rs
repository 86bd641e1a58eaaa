//! One match at a time: `exec`, `test` and match arrays.

use smallblock_regexp::Captures;
use smallblock_vm::realm::Layout;
use smallblock_vm::string::Flat;
use smallblock_vm::{
    Array, Attributes, Call, Chars, Completion, Intrinsic, JsString, Kind, List, Object, PropertyKey, Value, Vm, error,
    names,
};

use super::engine::{Pattern, group_range, group_text, match_range};
use super::{RegExp, incompatible};
use crate::receiver;

/// <https://tc39.es/ecma262/#sec-advancestringindex>
#[inline]
pub fn advance(subject: Chars, index: usize, is_unicode: bool) -> usize {
    index + 1 + usize::from(is_unicode && subject.code_point_at(index).is_some_and(|code| code > 0xffff))
}

/// Matches once, from `lastIndex` and updating it as the flags say. Returns the pattern, if it matched.
#[inline(always)]
pub fn step(vm: &mut Vm, regexp: RegExp, subject: &Flat, captures: &mut Captures) -> Completion<Option<Pattern>> {
    let last_index = regexp.last_index(vm)?;
    let (pattern, flags) = (regexp.pattern(), regexp.flags());
    let is_stateful = flags.global() || flags.sticky();
    let is_found = pattern.find(vm, subject, if is_stateful { last_index } else { 0 }, flags.sticky(), captures)?;
    if is_stateful {
        regexp.set_last_index(vm, if is_found { match_range(captures).end } else { 0 })?;
    }
    Ok(is_found.then_some(pattern))
}

/// The `groups` of a match, with what `value` makes of each group's number; `undefined` if none has a name.
#[inline]
pub fn named_groups(
    vm: &mut Vm,
    pattern: &Pattern,
    captures: &[u32],
    value: impl Fn(&mut Vm, usize) -> Value,
) -> Completion {
    let names = pattern.regex().group_names();
    if names.is_empty() {
        return Ok(Value::UNDEFINED);
    }
    let groups = Object::new(vm, Kind::Object, None);
    for name in names {
        let group = name.groups.iter().map(|&group| group as usize).find(|&it| group_range(captures, it).is_some());
        let (key, value) = (PropertyKey::named(vm, &name.name), group.map_or(Value::UNDEFINED, |it| value(vm, it)));
        groups.create(vm, key, value)?;
    }
    Ok(groups.into())
}

/// Calls `consume` with `count` values, which the collector can see meanwhile.
#[inline(always)]
pub fn with_values<R>(
    vm: &mut Vm,
    count: usize,
    value: impl Fn(&mut Vm, usize) -> Value,
    consume: impl FnOnce(&mut Vm, &[Value]) -> Completion<R>,
) -> Completion<R> {
    if let Some(few) = [Value::UNDEFINED; 16].get_mut(..count) {
        few.iter_mut().enumerate().for_each(|(index, slot)| *slot = value(vm, index));
        return consume(vm, few);
    }
    let mut many = List::new(vm);
    for index in 0..count {
        let value = value(vm, index);
        many.push(vm, value)?;
    }
    consume(vm, &many)
}

/// Gives a new array an element for each group, and returns their `groups` object.
#[inline]
fn fill(
    vm: &mut Vm,
    array: Array,
    pattern: &Pattern,
    captures: &[u32],
    value: impl Fn(&mut Vm, usize) -> Value,
) -> Completion {
    with_values(vm, captures.len() / 2, &value, |vm, values| {
        array.set_values(vm, values);
        Ok(())
    })?;
    named_groups(vm, pattern, captures, |_, group| array.element(group).unwrap_or(Value::UNDEFINED))
}

/// <https://tc39.es/ecma262/#sec-regexpbuiltinexec>
#[inline(always)]
pub fn builtin_exec(vm: &mut Vm, regexp: RegExp, subject: JsString) -> Completion<Option<Object>> {
    let (flat, mut captures) = (subject.flat(vm)?, Captures::default());
    let Some(pattern) = step(vm, regexp, &flat, &mut captures)? else { return Ok(None) };
    match_array(vm, &pattern, subject, &captures).map(Some)
}

#[inline(never)]
fn match_array(vm: &mut Vm, pattern: &Pattern, subject: JsString, captures: &[u32]) -> Completion<Object> {
    const GROUPS: u16 = 2;
    let properties = || [names::index(), names::input(), names::groups()].map(|key| (key, Attributes::DEFAULT));
    let shape = vm.realm().shape_with(vm, Layout::MatchArray, Kind::Array, Intrinsic::ArrayPrototype, properties);
    let array = Array::with_shape(vm, shape, &[captures[0].into(), subject.into(), Value::UNDEFINED]);
    if let Some(groups) = fill(vm, array, pattern, captures, |vm, it| group_text(vm, subject, captures, it))?.defined()
    {
        array.set_value_at(vm, GROUPS, groups);
    }
    if pattern.regex().flags().has_indices() {
        let indices = Array::new(vm);
        let groups = fill(vm, indices, pattern, captures, |vm, group| {
            let range = group_range(captures, group);
            range.map_or(Value::UNDEFINED, |it| Array::from_values(vm, &[it.start.into(), it.end.into()]).into())
        })?;
        indices.create(vm, names::groups(), groups)?;
        array.create(vm, names::indices(), indices.into())?;
    }
    Ok(*array)
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.exec>
pub fn exec(vm: &mut Vm, call: Call) -> Completion {
    let regexp = RegExp::of(call.this()).ok_or_else(|| incompatible(vm, call))?;
    let subject = call.arg(0).to_js_string(vm)?;
    Ok(builtin_exec(vm, regexp, subject)?.map_or(Value::NULL, Value::from))
}

/// <https://tc39.es/ecma262/#sec-regexpexec>
pub fn invoke_exec(vm: &mut Vm, object: Object, subject: JsString) -> Completion<Option<Object>> {
    vm.poll()?;
    if let Some(regexp) = RegExp::untouched(vm, object.into()) {
        return builtin_exec(vm, regexp, subject);
    }
    let method = object.get(vm, names::exec())?;
    if !method.is_callable() {
        let regexp = RegExp::of(object.into());
        let regexp = regexp.ok_or_else(|| receiver::incompatible(vm, "RegExp.prototype.exec", object.into()))?;
        return builtin_exec(vm, regexp, subject);
    }
    let result = method.call(vm, object.into(), &[subject.into()])?;
    if !result.is_object() && !result.is_null() {
        let message = format!("{} is not an object or null", error::describe_bare(vm, result));
        return Err(error::type_error(vm, &message));
    }
    Ok(result.as_object())
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.test>
#[inline]
pub fn test(vm: &mut Vm, object: Object, subject: JsString) -> Completion {
    let Some(regexp) = RegExp::untouched(vm, object.into()) else {
        return Ok(invoke_exec(vm, object, subject)?.is_some().into());
    };
    let subject = subject.flat(vm)?;
    Ok(step(vm, regexp, &subject, &mut Captures::default())?.is_some().into())
}

/// Searches, if that neither runs a script nor writes `lastIndex`. `then` gets the match.
#[inline(always)]
fn match_quickly(
    vm: &mut Vm,
    (this, subject): (Value, Value),
    if_missed: Value,
    then: impl FnOnce(&mut Vm, &Pattern, JsString, &[u32]) -> Option<Value>,
) -> Option<Value> {
    let regexp = RegExp::untouched(vm, this).filter(|it| !it.flags().global() && !it.flags().sticky())?;
    let (subject, pattern, mut captures) = (subject.as_string()?.flat(vm).ok()?, regexp.pattern(), Captures::default());
    match pattern.find_quietly(vm, &subject, &mut captures)? {
        true => then(vm, &pattern, subject.string(), &captures),
        false => Some(if_missed),
    }
}

pub extern "C" fn test_quickly(vm: &mut Vm, this: Value, subject: Value, _: Value) -> Option<Value> {
    match_quickly(vm, (this, subject), Value::FALSE, |_, _, _, _| Some(Value::TRUE))
}

pub extern "C" fn exec_quickly(vm: &mut Vm, this: Value, subject: Value, _: Value) -> Option<Value> {
    match_quickly(vm, (this, subject), Value::NULL, |vm, pattern, subject, captures| {
        match_array(vm, pattern, subject, captures).ok().map(Value::from)
    })
}
