//! Finding one string in another, in time linear in their lengths.

use memchr::memmem;
use smallblock_vm::{Chars, Completion, JsString, Value, Vm, error};
use smallvec::SmallVec;

use super::to_position;
use crate::regexp;

/// How many false starts a search by first character tolerates before it prepares a better one.
const FALSE_STARTS: usize = 8;
/// The longest text in which a plain loop beats a vectorized search.
const SHORT_TEXT: usize = 16;

/// Calls `search` with the needle in the haystack's width, unless it has a character that does not fit.
#[inline]
fn in_same_width(haystack: Chars, needle: Chars, search: impl FnOnce(&[u8]) -> Option<usize>) -> Option<usize> {
    match (haystack, needle) {
        (Chars::Latin1(_), Chars::Latin1(_)) | (Chars::Utf16(_), Chars::Utf16(_)) => search(needle.as_bytes()),
        (Chars::Latin1(_), Chars::Utf16(units)) => {
            search(&units.iter().map(|&unit| unit.try_into().ok()).collect::<Option<SmallVec<[u8; 32]>>>()?)
        }
        (Chars::Utf16(_), Chars::Latin1(_)) => {
            search(Chars::Utf16(&needle.iter().collect::<SmallVec<[u16; 32]>>()).as_bytes())
        }
    }
}

/// The first offset of `needle`, which is not empty, that is a multiple of `WIDTH`.
fn find_aligned<const WIDTH: usize>(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    // The zero half of a wide character would match nearly everywhere.
    let probe = usize::from(WIDTH == 2 && needle[0] == 0);
    let mut from = 0;
    for _ in 0..FALSE_STARTS {
        from += memchr::memchr(needle[probe], haystack.get(from + probe..)?)?;
        if from.is_multiple_of(WIDTH) && (needle.len() == 1 || haystack[from..].starts_with(needle)) {
            return Some(from / WIDTH);
        }
        from += 1;
    }
    let offset = from + memmem::find(&haystack[from..], needle)?;
    if offset.is_multiple_of(WIDTH) { Some(offset / WIDTH) } else { find_units(units(haystack), units(needle)) }
}

fn units(bytes: &[u8]) -> impl DoubleEndedIterator<Item = [u8; 2]> {
    bytes.as_chunks().0.iter().copied()
}

/// Knuth-Morris-Pratt, for wide text whose bytes have matched across the boundary between two units.
#[cold]
fn find_units(mut haystack: impl Iterator<Item = [u8; 2]>, needle: impl Iterator<Item = [u8; 2]>) -> Option<usize> {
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
    let found = in_same_width(haystack, needle, |needle| match haystack.slice(from..haystack.len()) {
        _ if needle.is_empty() => Some(0),
        Chars::Latin1(bytes) => find_aligned::<1>(bytes, needle),
        wide => find_aligned::<2>(wide.as_bytes(), needle),
    });
    found.map(|offset| from + offset)
}

fn find_last(haystack: Chars, needle: Chars) -> Option<usize> {
    in_same_width(haystack, needle, |needle| match (haystack, needle) {
        (Chars::Latin1(bytes), &[byte]) => memchr::memrchr(byte, bytes),
        (Chars::Latin1(bytes), _) => memmem::rfind(bytes, needle),
        (Chars::Utf16(_), _) => match memmem::rfind(haystack.as_bytes(), needle)? {
            offset if offset.is_multiple_of(2) => Some(offset / 2),
            _ => find_units(units(haystack.as_bytes()).rev(), units(needle).rev())
                .map(|from_end| haystack.len() - needle.len() / 2 - from_end),
        },
    })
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
