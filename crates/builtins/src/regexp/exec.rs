//! One match at a time: `exec`, `test` and match arrays.

use smallblock_vm::realm::Layout;
use smallblock_vm::string::Flat;
use smallblock_vm::{
    Array, Attributes, Call, Chars, Completion, Intrinsic, JsString, Kind, Object, PropertyKey, Value, Vm, error, names,
};

use super::engine::{Captures, Pattern, copy_last_match, group_range, group_text, match_range};
use super::{RegExp, incompatible};
use crate::receiver;

/// <https://tc39.es/ecma262/#sec-advancestringindex>
#[inline]
pub fn advance(subject: Chars, index: usize, is_unicode: bool) -> usize {
    index + 1 + usize::from(is_unicode && subject.code_point_at(index).is_some_and(|code| code > 0xffff))
}

/// Matches once, from `lastIndex` and updating it as the flags say. Returns the pattern, if it matched.
#[inline(always)]
pub fn step(vm: &mut Vm, regexp: RegExp, subject: &Flat) -> Completion<Option<Pattern>> {
    let last_index = regexp.last_index(vm)?;
    let (pattern, flags) = (regexp.pattern(), regexp.flags());
    let is_stateful = flags.global() || flags.sticky();
    let found = pattern.find(vm, subject, if is_stateful { last_index } else { 0 }, flags.sticky())?;
    let end = found.map(|captures| match_range(captures).end);
    if is_stateful {
        regexp.set_last_index(vm, end.unwrap_or(0))?;
    }
    Ok(end.map(|_| pattern))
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

/// Gives a new array an element for each group, and returns their `groups` object.
#[inline]
fn fill(
    vm: &mut Vm,
    array: Array,
    pattern: &Pattern,
    captures: &[u32],
    value: impl Fn(&mut Vm, usize) -> Value,
) -> Completion {
    array.make_storage(vm, captures.len() / 2);
    for group in 0..captures.len() / 2 {
        let value = value(vm, group);
        array.store(vm, group, value);
    }
    named_groups(vm, pattern, captures, |_, group| array.element(group).unwrap_or(Value::UNDEFINED))
}

/// <https://tc39.es/ecma262/#sec-regexpbuiltinexec>
pub fn builtin_exec(vm: &mut Vm, regexp: RegExp, subject: JsString) -> Completion<Option<Object>> {
    let flat = subject.flat(vm)?;
    let Some(pattern) = step(vm, regexp, &flat)? else { return Ok(None) };
    match_array(vm, &pattern, subject).map(Some)
}

/// Describes the match that was just made.
#[inline(never)]
fn match_array(vm: &mut Vm, pattern: &Pattern, subject: JsString) -> Completion<Object> {
    const GROUPS: u16 = 2;
    let mut captures = Captures::new();
    copy_last_match(vm, &mut captures);
    let properties = || [names::index(), names::input(), names::groups()].map(|key| (key, Attributes::DEFAULT));
    let shape = vm.realm().shape_with(vm, Layout::MatchArray, Kind::Array, Intrinsic::ArrayPrototype, properties);
    let array = Array::with_shape(vm, shape, &[captures[0].into(), subject.into(), Value::UNDEFINED]);
    if let Some(groups) =
        fill(vm, array, pattern, &captures, |vm, it| group_text(vm, subject, &captures, it))?.defined()
    {
        array.set_value_at(vm, GROUPS, groups);
    }
    if pattern.regex().flags().has_indices() {
        let indices = Array::new(vm);
        let groups = fill(vm, indices, pattern, &captures, |vm, group| {
            let range = group_range(&captures, group);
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
    Ok(step(vm, regexp, &subject)?.is_some().into())
}
