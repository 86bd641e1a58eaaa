//! What `replace` puts in the place of a match, and the string that results.

use std::ops::Range;

use smallblock_vm::string::Flat;
use smallblock_vm::{Chars, Completion, JsString, Object, PropertyKey, StringBuilder, Value, Vm};

use super::search::find;

/// The second argument of `replace`.
#[derive(Clone, Copy)]
pub enum Replacement {
    Function(Value),
    Text(JsString),
}

impl Replacement {
    #[inline]
    pub fn new(vm: &mut Vm, value: Value) -> Completion<Self> {
        if value.is_callable() { Ok(Self::Function(value)) } else { value.to_js_string(vm).map(Self::Text) }
    }
}

/// A match, as a template sees it.
pub trait Match {
    /// Where the match is. A script's own `exec` may report one that ends past the subject.
    fn range(&self) -> Range<usize>;
    /// Not counting the whole match.
    fn group_count(&self) -> usize;
    /// Appends a group's text, or the whole match for zero.
    fn push_group(&self, vm: &mut Vm, out: &mut StringBuilder, subject: Chars, group: usize);
    fn named_groups(&self, vm: &mut Vm) -> Completion<Option<Object>>;
}

impl Match for Range<usize> {
    fn range(&self) -> Range<usize> {
        self.clone()
    }

    fn group_count(&self) -> usize {
        0
    }

    fn push_group(&self, _: &mut Vm, out: &mut StringBuilder, subject: Chars, _: usize) {
        out.push_chars(subject.slice(self.clone()));
    }

    fn named_groups(&self, _: &mut Vm) -> Completion<Option<Object>> {
        Ok(None)
    }
}

const DOLLAR: Chars = Chars::Latin1(b"$");

/// A replacement text, in which `$` may refer to the match.
pub struct Template {
    text: Flat,
    /// Whether there is certainly no `$`.
    is_literal: bool,
}

impl Template {
    #[inline(always)]
    pub fn new(vm: &mut Vm, text: JsString) -> Completion<Self> {
        let text = text.flat(vm)?;
        Ok(Self { is_literal: !text.chars().as_bytes().contains(&b'$'), text })
    }

    /// The replacement for one match.
    #[inline]
    pub fn to_string(&self, vm: &mut Vm, subject: Chars, found: &impl Match) -> Completion<JsString> {
        if self.is_literal {
            return Ok(self.text.string());
        }
        let mut out = StringBuilder::default();
        self.expand(vm, &mut out, subject, found)?;
        out.to_js_string(vm)
    }

    /// <https://tc39.es/ecma262/#sec-getsubstitution>
    #[inline(always)]
    pub fn expand(&self, vm: &mut Vm, out: &mut StringBuilder, subject: Chars, found: &impl Match) -> Completion<()> {
        let mut rest = self.text.chars();
        while !self.is_literal
            && let Some(dollar) = rest.iter().position(|unit| unit == b'$'.into())
        {
            out.push_chars(rest.slice(0..dollar));
            rest = rest.slice(dollar + 1..rest.len());
            let used = expand_reference(vm, out, rest, subject, found)?;
            if used == 0 {
                out.push_chars(DOLLAR);
            }
            rest = rest.slice(used..rest.len());
        }
        out.push_chars(rest);
        Ok(())
    }
}

/// Appends what the text after a `$` refers to. Returns how many units the reference has: zero if there is none.
fn expand_reference(
    vm: &mut Vm,
    out: &mut StringBuilder,
    text: Chars,
    subject: Chars,
    found: &impl Match,
) -> Completion<usize> {
    let byte = |index| text.get(index).and_then(|unit| u8::try_from(unit).ok());
    match byte(0) {
        Some(b'$') => out.push_chars(DOLLAR),
        Some(b'&') => found.push_group(vm, out, subject, 0),
        Some(b'`') => out.push_chars(subject.slice(0..found.range().start)),
        Some(b'\'') => out.push_chars(subject.slice(found.range().end.min(subject.len())..subject.len())),
        Some(first @ b'0'..=b'9') => {
            let first = usize::from(first - b'0');
            let both = byte(1).filter(u8::is_ascii_digit).map(|second| first * 10 + usize::from(second - b'0'));
            let (group, used) = both.filter(|&both| both <= found.group_count()).map_or((first, 1), |both| (both, 2));
            if !(1..=found.group_count()).contains(&group) {
                return Ok(0);
            }
            found.push_group(vm, out, subject, group);
            return Ok(used);
        }
        Some(b'<') => {
            let Some(groups) = found.named_groups(vm)? else { return Ok(0) };
            vm.poll()?;
            let Some(end) = find(text, Chars::Latin1(b">"), 1) else { return Ok(0) };
            let name = PropertyKey::from_chars(vm, text.slice(1..end));
            if let Some(capture) = groups.get(vm, name)?.defined() {
                let capture = capture.to_js_string(vm)?;
                out.push_string(vm, capture);
            }
            return Ok(end + 1);
        }
        _ => return Ok(0),
    }
    Ok(1)
}

/// The subject with one stretch replaced. A long one shares its characters with the result.
pub fn splice(vm: &mut Vm, subject: JsString, range: Range<usize>, middle: JsString) -> Completion<JsString> {
    const LONGEST_COPIED: usize = 256;
    let length = subject.len() - range.len() + middle.len();
    if let (Chars::Latin1(old), Chars::Latin1(new)) = (subject.flat(vm)?.chars(), middle.flat(vm)?.chars())
        && (2..=LONGEST_COPIED).contains(&length)
    {
        return Ok(JsString::build(vm, length, |out: &mut [u8]| {
            Chars::Latin1(&old[..range.start]).copy_to(&mut out[..range.start]);
            Chars::Latin1(new).copy_to(&mut out[range.start..][..new.len()]);
            Chars::Latin1(&old[range.end..]).copy_to(&mut out[range.start + new.len()..]);
        }));
    }
    let (before, after) = (subject.substring(vm, 0..range.start), subject.substring(vm, range.end..subject.len()));
    before.concat(vm, middle)?.concat(vm, after)
}

/// Builds the subject with any number of stretches replaced, from left to right.
pub struct Splicer<'a> {
    subject: &'a Flat,
    out: StringBuilder,
    /// Where the last replaced stretch ends, if there is one.
    copied: Option<usize>,
}

impl<'a> Splicer<'a> {
    #[inline]
    pub fn new(subject: &'a Flat) -> Self {
        Self { subject, out: StringBuilder::default(), copied: None }
    }

    /// Whether a stretch that starts there would overlap one already replaced.
    pub fn has_passed(&self, position: usize) -> bool {
        self.copied.is_some_and(|copied| position < copied)
    }

    /// Leaves out a stretch. Its replacement is to be appended to the result.
    #[inline(always)]
    pub fn replace(&mut self, vm: &mut Vm, range: Range<usize>) -> Completion<&mut StringBuilder> {
        vm.poll()?;
        self.out.check_length(vm)?;
        let chars = self.subject.chars();
        if self.copied.is_none() {
            self.out.reserve(chars.len() + 32);
        }
        self.out.push_chars(chars.slice(self.copied.unwrap_or(0)..range.start));
        self.copied = Some(range.end);
        Ok(&mut self.out)
    }

    #[inline(always)]
    pub fn finish(&mut self, vm: &mut Vm) -> Completion<JsString> {
        let Some(copied) = self.copied else { return Ok(self.subject.string()) };
        let chars = self.subject.chars();
        self.out.push_chars(chars.slice(copied.min(chars.len())..chars.len()));
        self.out.to_js_string(vm)
    }
}
