//! Finding one string in another, in time linear in their lengths.

use memchr::memmem;
use smallblock_vm::{Chars, Completion, JsString, Value, Vm, error};
use smallvec::SmallVec;

use super::scan::{GaveUp, scan};
use super::to_position;
use crate::regexp;

/// The longest text in which a plain loop beats a vectorized search.
const SHORT_TEXT: usize = 16;
/// How far a scan goes before the widest vectors are worth their preparation.
const NEAR: usize = 512;

/// The first place of a needle that is not empty, or with `BACKWARD` the last.
#[inline(always)]
fn search<const BACKWARD: bool>(haystack: Chars, needle: Chars) -> Option<usize> {
    match (haystack, needle) {
        (Chars::Latin1(haystack), Chars::Latin1(needle)) => search_narrow::<BACKWARD>(haystack, needle),
        _ => search_any::<BACKWARD>(haystack, needle),
    }
}

#[inline(always)]
fn search_narrow<const BACKWARD: bool>(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    let near = if BACKWARD { haystack.len() } else { haystack.len().min(NEAR) };
    match *needle {
        [byte] if BACKWARD => memchr::memrchr(byte, haystack),
        [byte] => memchr::memchr(byte, haystack),
        _ => match scan::<_, BACKWARD>(&haystack[..near], needle) {
            Ok(found) if found.is_some() || near == haystack.len() => found,
            _ if BACKWARD => memmem::rfind(haystack, needle),
            _ => memmem::find(haystack, needle),
        },
    }
}

#[inline(never)]
fn search_any<const BACKWARD: bool>(haystack: Chars, needle: Chars) -> Option<usize> {
    let widened: SmallVec<[u16; 32]>;
    let (haystack, needle) = match (haystack, needle) {
        (Chars::Latin1(haystack), _) => {
            let narrowed = needle.iter().map(|unit| unit.try_into().ok()).collect::<Option<SmallVec<[u8; 32]>>>()?;
            return search_narrow::<BACKWARD>(haystack, &narrowed);
        }
        (Chars::Utf16(haystack), Chars::Utf16(needle)) => (haystack, needle),
        (Chars::Utf16(haystack), Chars::Latin1(bytes)) => {
            widened = bytes.iter().map(|&byte| byte.into()).collect();
            // Bytes tell such a needle from wide text well, unless they match across the boundary between two units.
            if !BACKWARD
                && haystack.len() > NEAR
                && scan::<_, false>(&haystack[..NEAR], &widened).is_ok_and(|it| it.is_none())
            {
                let offset = memmem::find(Chars::Utf16(haystack).as_bytes(), Chars::Utf16(&widened).as_bytes())?;
                if offset.is_multiple_of(2) {
                    return Some(offset / 2);
                }
            }
            (haystack, &widened[..])
        }
    };
    scan::<_, BACKWARD>(haystack, needle).unwrap_or_else(|GaveUp| {
        let (units, wanted) = (haystack.iter().copied(), needle.iter().copied());
        match BACKWARD {
            true => find_units(units.rev(), wanted.rev()).map(|from_end| haystack.len() - needle.len() - from_end),
            false => find_units(units, wanted),
        }
    })
}

/// Knuth-Morris-Pratt, for wide text that is full of false starts.
#[cold]
fn find_units(mut haystack: impl Iterator<Item = u16>, needle: impl Iterator<Item = u16>) -> Option<usize> {
    let needle: Vec<_> = needle.collect();
    let extend = |borders: &[u32], mut matched: usize, unit| {
        while matched > 0 && needle[matched] != unit {
            matched = borders[matched - 1] as usize;
        }
        matched + usize::from(needle[matched] == unit)
    };
    let mut borders = vec![0; needle.len()];
    for index in 1..needle.len() {
        borders[index] = extend(&borders, borders[index - 1] as usize, needle[index]) as u32;
    }
    let mut matched = 0;
    let last = haystack.position(|unit| {
        matched = extend(&borders, matched, unit);
        matched == needle.len()
    });
    last.map(|last| last + 1 - needle.len())
}

/// <https://tc39.es/ecma262/#sec-stringindexof>
#[inline(always)]
pub fn find(haystack: Chars, needle: Chars, from: usize) -> Option<usize> {
    let last = haystack.len().checked_sub(needle.len()).filter(|&last| from <= last)?;
    if let (Chars::Latin1(bytes), Chars::Latin1(&[first, ref rest @ ..])) = (haystack, needle)
        && last - from < SHORT_TEXT
    {
        for (at, &byte) in bytes[..=last].iter().enumerate().skip(from) {
            if byte == first
                && (rest.is_empty() || Chars::Latin1(&bytes[at + 1..][..rest.len()]) == Chars::Latin1(rest))
            {
                return Some(at);
            }
        }
        return None;
    }
    find_far(haystack, needle, from)
}

#[inline(never)]
fn find_far(haystack: Chars, needle: Chars, from: usize) -> Option<usize> {
    if needle.is_empty() {
        return Some(from);
    }
    search::<false>(haystack.slice(from..haystack.len()), needle).map(|offset| from + offset)
}

fn find_last(haystack: Chars, needle: Chars) -> Option<usize> {
    if needle.is_empty() { Some(haystack.len()) } else { search::<true>(haystack, needle) }
}

/// What a script gets for a position that may not have been found.
#[inline]
pub fn position_value(position: Option<usize>) -> Value {
    Value::int(position.map_or(-1, |position| position as i32))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.indexof>
#[inline(always)]
pub fn index_of(vm: &mut Vm, text: JsString, needle: Value, from: Value) -> Completion {
    let needle = needle.to_js_string(vm)?;
    let from = to_position(vm, from, text.len(), 0)?;
    Ok(position_value(find(text.flat(vm)?.chars(), needle.flat(vm)?.chars(), from)))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.lastindexof>
#[inline]
pub fn last_index_of(vm: &mut Vm, text: JsString, needle: Value, last: Value) -> Completion {
    let (needle, last) = (needle.to_js_string(vm)?, last.to_number(vm)?);
    let end = if last.is_nan() { text.len() } else { (last as usize).saturating_add(needle.len()).min(text.len()) };
    Ok(position_value(find_last(text.flat(vm)?.chars().slice(0..end), needle.flat(vm)?.chars())))
}

/// What a method searches for, which must not be a regular expression.
#[inline(always)]
fn to_needle(vm: &mut Vm, needle: Value, method: &str) -> Completion<JsString> {
    if needle.is_object() && regexp::is_regexp(vm, needle)? {
        let message = format!("First argument to String.prototype.{method} must not be a regular expression");
        return Err(error::type_error(vm, &message));
    }
    needle.to_js_string(vm)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.includes>
#[inline(always)]
pub fn includes(vm: &mut Vm, text: JsString, needle: Value, from: Value) -> Completion {
    let needle = to_needle(vm, needle, "includes")?;
    let from = to_position(vm, from, text.len(), 0)?;
    Ok(find(text.flat(vm)?.chars(), needle.flat(vm)?.chars(), from).is_some().into())
}

#[inline(always)]
fn occurs_at(vm: &mut Vm, text: JsString, needle: JsString, start: usize) -> Completion<bool> {
    let end = start + needle.len();
    Ok(end <= text.len() && text.flat(vm)?.chars().slice(start..end) == needle.flat(vm)?.chars())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.startswith>
#[inline]
pub fn starts_with(vm: &mut Vm, text: JsString, needle: Value, start: Value) -> Completion {
    let needle = to_needle(vm, needle, "startsWith")?;
    let start = to_position(vm, start, text.len(), 0)?;
    occurs_at(vm, text, needle, start).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.endswith>
#[inline]
pub fn ends_with(vm: &mut Vm, text: JsString, needle: Value, end: Value) -> Completion {
    let needle = to_needle(vm, needle, "endsWith")?;
    let end = to_position(vm, end, text.len(), text.len())?;
    end.checked_sub(needle.len()).map_or(Ok(false), |start| occurs_at(vm, text, needle, start)).map(Value::from)
}
