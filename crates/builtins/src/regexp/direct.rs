//! The symbol methods for a regular expression that is untouched.

use std::ops::Range;

use smallblock_regexp::Captures;
use smallblock_vm::string::Flat;
use smallblock_vm::{Array, Chars, Completion, JsString, Object, StringBuilder, Value, Vm, error};
use smallvec::SmallVec;

use super::RegExp;
use super::engine::{Pattern, group_range, group_text, match_range};
use super::exec::{advance, named_groups, step, with_values};
use crate::string::search::position_value;
use crate::string::substitution::{Match, Replacement, Splicer, Template, splice};

/// The most positions that are gathered for a replacement function.
const MAX_POSITIONS: usize = 1 << 28;

/// The matches of a global regular expression, of which the first has been found.
struct Matches<'a> {
    pattern: &'a Pattern,
    subject: &'a Flat,
    captures: &'a mut Captures,
}

impl Matches<'_> {
    /// Runs `then` if there is a match. Many searches find none, and so need nothing else prepared.
    #[inline(always)]
    fn find<R>(
        vm: &mut Vm,
        regexp: RegExp,
        subject: &Flat,
        then: impl FnOnce(&mut Vm, Matches) -> Completion<R>,
    ) -> Completion<Option<R>> {
        regexp.set_last_index(vm, 0)?;
        let (pattern, captures) = (&regexp.pattern(), &mut Captures::default());
        if !pattern.find(vm, subject, 0, regexp.flags().sticky(), captures)? {
            return Ok(None);
        }
        then(vm, Matches { pattern, subject, captures }).map(Some)
    }

    /// Visits the positions of each. `visit` runs no script.
    #[inline(always)]
    fn for_each(self, vm: &mut Vm, mut visit: impl FnMut(&mut Vm, &[u32]) -> Completion<()>) -> Completion<()> {
        let Self { pattern, subject, captures } = self;
        let flags = pattern.regex().flags();
        loop {
            vm.poll()?;
            visit(vm, captures)?;
            let Range { start, end } = match_range(captures);
            let next = if start == end { advance(subject.chars(), end, flags.either_unicode()) } else { end };
            if !pattern.find(vm, subject, next, flags.sticky(), captures)? {
                return Ok(());
            }
        }
    }
}

pub fn match_globally(vm: &mut Vm, regexp: RegExp, subject: JsString) -> Completion {
    let flat = subject.flat(vm)?;
    let texts = Matches::find(vm, regexp, &flat, |vm, matches| {
        let texts = Array::new(vm);
        matches.for_each(vm, |vm, captures| {
            let text = subject.substring(vm, match_range(captures));
            texts.push(vm, text.into())
        })?;
        Ok(texts)
    })?;
    Ok(texts.map_or(Value::NULL, Value::from))
}

pub fn search(vm: &mut Vm, regexp: RegExp, subject: JsString) -> Completion {
    let (subject, mut captures) = (subject.flat(vm)?, Captures::default());
    let is_found = regexp.pattern().find(vm, &subject, 0, regexp.flags().sticky(), &mut captures)?;
    Ok(position_value(is_found.then(|| match_range(&captures).start)))
}

/// One search for the next separator stands for a sticky attempt at every position.
pub fn split(vm: &mut Vm, pattern: &Pattern, subject: JsString, limit: u32) -> Completion {
    let (flat, pieces, is_unicode) = (subject.flat(vm)?, Array::new(vm), pattern.regex().flags().either_unicode());
    let mut captures = Captures::default();
    if limit == 0 || subject.is_empty() && pattern.find(vm, &flat, 0, true, &mut captures)? {
        return Ok(pieces.into());
    }
    let (mut start, mut from) = (0, 0);
    while from < subject.len()
        && pattern.find(vm, &flat, from, false, &mut captures)?
        && let separator = match_range(&captures)
        && separator.start < subject.len()
    {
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
        with_values(vm, total, argument, |vm, arguments| function.call(vm, Value::UNDEFINED, arguments))?
            .to_js_string(vm)
    }
}

#[inline]
pub fn replace(vm: &mut Vm, regexp: RegExp, subject: JsString, replacement: Replacement) -> Completion<JsString> {
    let flat = subject.flat(vm)?;
    if regexp.flags().global() {
        let replaced = Matches::find(vm, regexp, &flat, |vm, matches| replace_all(vm, matches, replacement))?;
        return Ok(replaced.unwrap_or(subject));
    }
    let mut captures = Captures::default();
    let Some(pattern) = step(vm, regexp, &flat, &mut captures)? else { return Ok(subject) };
    replace_one(vm, &flat, &Found { pattern: &pattern, subject, captures: &captures }, replacement)
}

#[inline(never)]
fn replace_one(vm: &mut Vm, flat: &Flat, found: &Found, replacement: Replacement) -> Completion<JsString> {
    let middle = match replacement {
        Replacement::Text(text) => Template::new(vm, text)?.to_string(vm, flat.chars(), found)?,
        Replacement::Function(function) => found.pass_to(vm, function)?,
    };
    splice(vm, found.subject, found.range(), middle)
}

#[inline(never)]
fn replace_all(vm: &mut Vm, matches: Matches, replacement: Replacement) -> Completion<JsString> {
    let (pattern, flat, subject) = (matches.pattern, matches.subject, matches.subject.string());
    let mut splicer = Splicer::new(flat);
    match replacement {
        Replacement::Text(text) => {
            let template = Template::new(vm, text)?;
            matches.for_each(vm, |vm, captures| {
                let out = splicer.replace(vm, match_range(captures))?;
                template.expand(vm, out, flat.chars(), &Found { pattern, subject, captures })
            })?;
        }
        Replacement::Function(function) => {
            // All matching comes before the first call, as the function can tell from the legacy statics.
            let mut positions = SmallVec::<[u32; 32]>::new();
            matches.for_each(vm, |vm, captures| {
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
