//! The symbol methods for a regular expression that is untouched.

use std::ops::Range;

use smallblock_vm::string::Flat;
use smallblock_vm::{Array, Chars, Completion, JsString, List, Object, StringBuilder, Value, Vm, error};

use super::RegExp;
use super::engine::{Captures, Pattern, copy_last_match, group_range, group_text, match_range};
use super::exec::{advance, named_groups, step};
use crate::string::search::position_value;
use crate::string::substitution::{Match, Replacement, Splicer, Template, splice};

/// The most positions that are gathered for a replacement function.
const MAX_POSITIONS: usize = 1 << 28;

/// Visits the positions of every match of a global regular expression. `visit` runs no script.
#[inline]
fn for_each_match(
    vm: &mut Vm,
    regexp: RegExp,
    subject: &Flat,
    mut visit: impl FnMut(&mut Vm, &[u32]) -> Completion<()>,
) -> Completion<()> {
    regexp.set_last_index(vm, 0)?;
    let (pattern, flags) = (regexp.pattern(), regexp.flags());
    let (mut start, mut captures) = (0, Captures::new());
    while pattern.find(vm, subject, start, flags.sticky())?.is_some() {
        copy_last_match(vm, &mut captures);
        vm.poll()?;
        visit(vm, &captures)?;
        let range = match_range(&captures);
        start = if range.is_empty() { advance(subject.chars(), range.end, flags.either_unicode()) } else { range.end };
    }
    Ok(())
}

pub fn match_globally(vm: &mut Vm, regexp: RegExp, subject: JsString) -> Completion {
    let (flat, mut matches) = (subject.flat(vm)?, None);
    for_each_match(vm, regexp, &flat, |vm, captures| {
        let text = subject.substring(vm, match_range(captures));
        matches.get_or_insert_with(|| Array::new(vm)).push(vm, text.into())
    })?;
    Ok(matches.map_or(Value::NULL, Value::from))
}

pub fn search(vm: &mut Vm, regexp: RegExp, subject: JsString) -> Completion {
    let subject = subject.flat(vm)?;
    let found = regexp.pattern().find(vm, &subject, 0, regexp.flags().sticky())?;
    Ok(position_value(found.map(|captures| match_range(captures).start)))
}

/// One search for the next separator stands for a sticky attempt at every position.
pub fn split(vm: &mut Vm, pattern: &Pattern, subject: JsString, limit: u32) -> Completion {
    let (flat, pieces, is_unicode) = (subject.flat(vm)?, Array::new(vm), pattern.regex().flags().either_unicode());
    if limit == 0 || subject.is_empty() && pattern.find(vm, &flat, 0, true)?.is_some() {
        return Ok(pieces.into());
    }
    let (mut start, mut from, mut captures) = (0, 0, Captures::new());
    while from < subject.len()
        && let Some(separator) = pattern.find(vm, &flat, from, false)?.map(match_range)
        && separator.start < subject.len()
    {
        copy_last_match(vm, &mut captures);
        vm.poll()?;
        if separator.end == start {
            from = advance(flat.chars(), from, is_unicode);
            continue;
        }
        for group in 0..captures.len() / 2 {
            let piece = match group {
                0 => subject.substring(vm, start..separator.start).into(),
                _ => group_text(vm, subject, &captures, group),
            };
            pieces.push(vm, piece)?;
            if pieces.length() == limit {
                return Ok(pieces.into());
            }
        }
        (start, from) = (separator.end, separator.end);
    }
    let rest = subject.substring(vm, start..subject.len());
    pieces.push(vm, rest.into())?;
    Ok(pieces.into())
}

struct Found<'a> {
    pattern: &'a Pattern,
    subject: JsString,
    captures: &'a [u32],
}

impl Match for Found<'_> {
    fn range(&self) -> Range<usize> {
        match_range(self.captures)
    }

    fn group_count(&self) -> usize {
        self.captures.len() / 2 - 1
    }

    fn push_group(&self, _: &mut Vm, out: &mut StringBuilder, subject: Chars, group: usize) {
        out.push_chars(subject.slice(group_range(self.captures, group).unwrap_or_default()));
    }

    fn named_groups(&self, vm: &mut Vm) -> Completion<Option<Object>> {
        let text = |vm: &mut Vm, group| group_text(vm, self.subject, self.captures, group);
        named_groups(vm, self.pattern, self.captures, text).map(Value::as_object)
    }
}

impl Found<'_> {
    /// What a replacement function returns for this match.
    fn pass_to(&self, vm: &mut Vm, function: Value) -> Completion<JsString> {
        let groups = self.named_groups(vm)?;
        let count = self.captures.len() / 2;
        let argument = |vm: &mut Vm, index: usize| match index.checked_sub(count) {
            None => group_text(vm, self.subject, self.captures, index),
            Some(0) => self.captures[0].into(),
            Some(1) => self.subject.into(),
            Some(_) => groups.map_or(Value::UNDEFINED, Value::from),
        };
        let total = count + 2 + usize::from(groups.is_some());
        let result = if let Some(few) = [Value::UNDEFINED; 16].get_mut(..total) {
            few.iter_mut().enumerate().for_each(|(index, slot)| *slot = argument(vm, index));
            function.call(vm, Value::UNDEFINED, few)?
        } else {
            let mut many = List::new(vm);
            for index in 0..total {
                let value = argument(vm, index);
                many.push(vm, value)?;
            }
            function.call(vm, Value::UNDEFINED, &many)?
        };
        result.to_js_string(vm)
    }
}

pub fn replace(vm: &mut Vm, regexp: RegExp, subject: JsString, replacement: Replacement) -> Completion<JsString> {
    let flat = subject.flat(vm)?;
    if regexp.flags().global() {
        return replace_all(vm, regexp, &flat, replacement);
    }
    let Some(pattern) = step(vm, regexp, &flat)? else { return Ok(subject) };
    let mut captures = Captures::new();
    copy_last_match(vm, &mut captures);
    let found = Found { pattern: &pattern, subject, captures: &captures };
    let middle = match replacement {
        Replacement::Text(text) => Template::new(vm, text)?.to_string(vm, flat.chars(), &found)?,
        Replacement::Function(function) => found.pass_to(vm, function)?,
    };
    splice(vm, subject, found.range(), middle)
}

fn replace_all(vm: &mut Vm, regexp: RegExp, flat: &Flat, replacement: Replacement) -> Completion<JsString> {
    let (pattern, subject, mut splicer) = (&regexp.pattern(), flat.string(), Splicer::new(flat));
    match replacement {
        Replacement::Text(text) => {
            let template = Template::new(vm, text)?;
            for_each_match(vm, regexp, flat, |vm, captures| {
                let out = splicer.replace(vm, match_range(captures))?;
                template.expand(vm, out, flat.chars(), &Found { pattern, subject, captures })
            })?;
        }
        Replacement::Function(function) => {
            // All matching comes before the first call, as the function can tell from the legacy statics.
            let mut positions = Captures::new();
            for_each_match(vm, regexp, flat, |vm, captures| {
                if positions.len() > MAX_POSITIONS {
                    return Err(error::range_error(vm, "Invalid array length"));
                }
                positions.extend_from_slice(captures);
                Ok(())
            })?;
            for captures in positions.chunks(pattern.regex().capture_count() * 2) {
                let middle = Found { pattern, subject, captures }.pass_to(vm, function)?;
                splicer.replace(vm, match_range(captures))?.push_string(vm, middle);
            }
        }
    }
    splicer.finish(vm)
}
