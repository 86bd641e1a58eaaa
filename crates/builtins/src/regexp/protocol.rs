//! The symbol methods for any object, through its `exec`, `flags` and `lastIndex`.

use std::ops::Range;

use smallblock_vm::{
    Array, Chars, Completion, Intrinsic, JsString, List, Object, StringBuilder, Value, Vm, error, function, names,
    operators,
};

use super::exec::{advance, invoke_exec};
use super::{RegExp, direct};
use crate::receiver;
use crate::string::substitution::{Match, Replacement, Splicer, Template};

/// What an object gives as its `flags`.
#[derive(Clone, Copy)]
pub struct Letters(pub JsString);

impl Letters {
    pub fn of(vm: &mut Vm, object: Object) -> Completion<Self> {
        Ok(Self(object.get(vm, names::flags())?.to_js_string(vm)?.flat(vm)?.string()))
    }

    pub fn has(self, vm: &mut Vm, letter: u8) -> bool {
        self.0.flat_anyway(vm).chars().iter().any(|unit| unit == letter.into())
    }

    pub fn is_unicode(self, vm: &mut Vm) -> bool {
        self.has(vm, b'u') || self.has(vm, b'v')
    }
}

/// The text of a global match. If it is empty, moves `lastIndex` on, so that the search makes progress.
pub fn pass_match(vm: &mut Vm, object: Object, subject: JsString, result: Object, is_unicode: bool) -> Completion {
    let text = result.get_index(vm, 0)?.to_js_string(vm)?;
    if text.is_empty() {
        let index = object.get(vm, names::last_index())?.to_length(vm)?;
        let next = advance(subject.flat(vm)?.chars(), index as usize, is_unicode);
        object.set(vm, names::last_index(), next.into())?;
    }
    Ok(text.into())
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.match%>
pub fn match_(vm: &mut Vm, object: Object, subject: JsString) -> Completion {
    let letters = match RegExp::untouched(vm, object.into()) {
        Some(regexp) if regexp.flags().global() => return direct::match_globally(vm, regexp, subject),
        Some(_) => None,
        None => Some(Letters::of(vm, object)?),
    };
    let Some(letters) = letters.filter(|letters| letters.has(vm, b'g')) else {
        return Ok(invoke_exec(vm, object, subject)?.map_or(Value::NULL, Value::from));
    };
    let (is_unicode, matches) = (letters.is_unicode(vm), Array::new(vm));
    object.set(vm, names::last_index(), Value::int(0))?;
    while let Some(result) = invoke_exec(vm, object, subject)? {
        let text = pass_match(vm, object, subject, result, is_unicode)?;
        matches.push(vm, text)?;
    }
    Ok(if matches.length() == 0 { Value::NULL } else { matches.into() })
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.search%>
pub fn search(vm: &mut Vm, object: Object, subject: JsString) -> Completion {
    if let Some(regexp) = RegExp::untouched(vm, object.into()) {
        return direct::search(vm, regexp, subject);
    }
    let exchange = |vm: &mut Vm, wanted: Value| {
        let current = object.get(vm, names::last_index())?;
        if !operators::same_value(vm, current, wanted) {
            object.set(vm, names::last_index(), wanted)?;
        }
        Ok(current)
    };
    let previous = exchange(vm, Value::int(0))?;
    let result = invoke_exec(vm, object, subject)?;
    exchange(vm, previous)?;
    result.map_or(Ok(Value::int(-1)), |result| result.get(vm, names::index()))
}

/// The second argument of `split`.
pub fn split_limit(vm: &mut Vm, limit: Value) -> Completion<u32> {
    limit.defined().map_or(Ok(u32::MAX), |limit| limit.to_int32(vm).map(|int| int as u32))
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.split%>
pub fn split(vm: &mut Vm, object: Object, subject: JsString, limit: Value) -> Completion {
    if let Some(regexp) = RegExp::untouched_with_species(vm, object.into()).filter(|_| !limit.is_object()) {
        let limit = split_limit(vm, limit)?;
        return direct::split(vm, &regexp.pattern(), subject, limit);
    }
    let constructor = receiver::species_constructor(vm, object, Intrinsic::RegExp)?;
    let letters = Letters::of(vm, object)?;
    let sticky = if letters.has(vm, b'y') { letters.0 } else { letters.0.concat(vm, names::character(b'y'))? };
    let splitter = constructor.value().construct(vm, &[object.into(), sticky.into()], None)?;
    let (pieces, limit, is_unicode) = (Array::new(vm), split_limit(vm, limit)?, letters.is_unicode(vm));
    if limit == 0 || subject.is_empty() && invoke_exec(vm, splitter, subject)?.is_some() {
        return Ok(pieces.into());
    }
    let (mut start, mut position) = (0, 0);
    while position < subject.len() {
        splitter.set(vm, names::last_index(), position.into())?;
        let result = invoke_exec(vm, splitter, subject)?;
        let end = match result {
            Some(_) => subject.len().min(splitter.get(vm, names::last_index())?.to_length(vm)? as usize),
            None => start,
        };
        let Some(result) = result.filter(|_| end != start) else {
            position = advance(subject.flat(vm)?.chars(), position, is_unicode);
            continue;
        };
        let piece = subject.substring(vm, start..position);
        pieces.push(vm, piece.into())?;
        let count = if pieces.length() == limit { 0 } else { result.array_like_length(vm)? };
        for group in (1..count).take((limit - pieces.length()) as usize) {
            vm.poll()?;
            let capture = result.get_index(vm, group)?;
            pieces.push(vm, capture)?;
        }
        if pieces.length() == limit {
            return Ok(pieces.into());
        }
        (start, position) = (end, end);
    }
    let rest = subject.substring(vm, start..subject.len());
    pieces.push(vm, rest.into())?;
    Ok(pieces.into())
}

/// A match as some `exec` reported it.
struct Reported {
    range: Range<usize>,
    /// The match and its groups: strings, or `undefined`.
    texts: List,
    groups: Value,
}

impl Reported {
    fn read(vm: &mut Vm, result: Object, subject: JsString) -> Completion<Self> {
        let count = result.array_like_length(vm)?;
        let matched = result.get_index(vm, 0)?.to_js_string(vm)?;
        let start = subject.len().min(result.get(vm, names::index())?.to_integer(vm)? as usize);
        let mut texts = List::new(vm);
        texts.push(vm, matched)?;
        for group in 1..count {
            vm.poll()?;
            let capture = result.get_index(vm, group)?;
            let capture = if capture.is_undefined() { capture } else { capture.to_js_string(vm)?.into() };
            texts.push(vm, capture)?;
        }
        Ok(Self { range: start..start + matched.len(), texts, groups: result.get(vm, names::groups())? })
    }

    fn replacement(mut self, vm: &mut Vm, subject: JsString, replacement: Replacement) -> Completion<JsString> {
        match replacement {
            Replacement::Text(text) => {
                if let Some(groups) = self.groups.defined() {
                    self.groups = groups.to_object(vm)?.into();
                }
                let subject = subject.flat(vm)?;
                Template::new(vm, text)?.to_string(vm, subject.chars(), &self)
            }
            Replacement::Function(function) => {
                for argument in [self.range.start.into(), subject.into()].into_iter().chain(self.groups.defined()) {
                    self.texts.push(vm, argument)?;
                }
                if self.texts.len() > function::MAX_ARGUMENTS {
                    return Err(error::stack_overflow(vm));
                }
                function.call(vm, Value::UNDEFINED, &self.texts)?.to_js_string(vm)
            }
        }
    }
}

impl Match for Reported {
    fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    fn group_count(&self) -> usize {
        self.texts.len() - 1
    }

    fn push_group(&self, vm: &mut Vm, out: &mut StringBuilder, _: Chars, group: usize) {
        out.push_string(vm, self.texts[group].as_string().unwrap_or_else(JsString::empty));
    }

    fn named_groups(&self, _: &mut Vm) -> Completion<Option<Object>> {
        Ok(self.groups.as_object())
    }
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.replace%>
pub fn replace(vm: &mut Vm, object: Object, subject: JsString, replacement: Value) -> Completion {
    let replacement = Replacement::new(vm, replacement)?;
    if let Some(regexp) = RegExp::untouched(vm, object.into()) {
        return direct::replace(vm, regexp, subject, replacement).map(Value::from);
    }
    let letters = Letters::of(vm, object)?;
    let (is_global, is_unicode, mut results) = (letters.has(vm, b'g'), letters.is_unicode(vm), List::new(vm));
    if is_global {
        object.set(vm, names::last_index(), Value::int(0))?;
    }
    while let Some(result) = invoke_exec(vm, object, subject)? {
        results.push(vm, result)?;
        if !is_global {
            break;
        }
        pass_match(vm, object, subject, result, is_unicode)?;
    }
    let flat = subject.flat(vm)?;
    let mut splicer = Splicer::new(&flat);
    for result in results.iter().filter_map(|result| result.as_object()) {
        let reported = Reported::read(vm, result, subject)?;
        let (range, middle) = (reported.range(), reported.replacement(vm, subject, replacement)?);
        if !splicer.has_passed(range.start) {
            splicer.replace(vm, range)?.push_string(vm, middle);
        }
    }
    splicer.finish(vm).map(Value::from)
}
