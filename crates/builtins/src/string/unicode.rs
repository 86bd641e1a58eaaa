//! Well-formedness, normalization and collation.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::LazyLock;

use icu_collator::CollatorBorrowed;
use icu_normalizer::properties::CanonicalCombiningClassMap;
use icu_normalizer::{ComposingNormalizerBorrowed as Composing, DecomposingNormalizerBorrowed as Decomposing};
use smallblock_vm::{Call, Chars, Completion, JsString, Value, Vm, error, gc};

use super::case::map_well_formed;
use super::this_string;

fn has_lone_surrogate(chars: Chars) -> bool {
    matches!(chars, Chars::Utf16(_)) && char::decode_utf16(chars.iter()).any(|decoded| decoded.is_err())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.iswellformed>
pub fn is_well_formed(vm: &mut Vm, call: Call) -> Completion {
    Ok((!has_lone_surrogate(this_string(vm, call)?.flat(vm)?.chars())).into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.towellformed>
pub fn to_well_formed(vm: &mut Vm, call: Call) -> Completion {
    let text = this_string(vm, call)?;
    Ok(if has_lone_surrogate(text.flat(vm)?.chars()) { JsString::new(vm, &text.to_string()) } else { text }.into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.normalize>
pub fn normalize(vm: &mut Vm, call: Call) -> Completion {
    let text = this_string(vm, call)?.flat(vm)?;
    let form = call.arg(0).defined().map(|form| form.to_js_string(vm)).transpose()?.map(|form| form.to_string());
    let normalize: fn(&str) -> String = match form.as_deref() {
        None | Some("NFC") => |text| Composing::new_nfc().normalize(text).into(),
        Some("NFD") => |text| Decomposing::new_nfd().normalize(text).into(),
        Some("NFKC") => |text| Composing::new_nfkc().normalize(text).into(),
        Some("NFKD") => |text| Decomposing::new_nfkd().normalize(text).into(),
        _ => return Err(error::range_error(vm, "The normalization form should be one of NFC, NFD, NFKC, NFKD.")),
    };
    match text.chars() {
        Chars::Latin1(bytes) if bytes.is_ascii() => Ok(text.string().into()),
        chars => map_well_formed(vm, chars, normalize),
    }
}

/// The primary rank of each ASCII character in the root collation; zero for those that it ignores.
const RANKS: [u8; 256] = {
    let order = b"\t\n\x0b\x0c\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz";
    let (mut ranks, mut index) = ([0; 256], 0);
    while index < order.len() {
        ranks[order[index] as usize] = index as u8 + 1;
        ranks[order[index].to_ascii_uppercase() as usize] = index as u8 + 1;
        index += 1;
    }
    ranks
};

/// The root collation, if the strings are ranked ASCII for as far as it takes to tell.
fn collate_ascii(left: &[u8], right: &[u8]) -> Option<Ordering> {
    let rank = |byte: u8| Some(RANKS[usize::from(byte)]).filter(|&rank| rank != 0);
    let mut by_case = Ordering::Equal;
    for (&left, &right) in left.iter().zip(right) {
        match rank(left)?.cmp(&rank(right)?) {
            Ordering::Equal => by_case = by_case.then(right.cmp(&left)),
            order => return Some(order),
        }
    }
    match left.get(right.len()).or(right.get(left.len())) {
        Some(&next) => rank(next).map(|_| left.len().cmp(&right.len())),
        None => Some(by_case),
    }
}

/// ICU4X collates a run of combining marks in quadratic time, and cannot be interrupted. A run far longer than any
/// language has is broken up with a character that collation ignores.
fn for_collation(units: &[u16]) -> Cow<'_, [u16]> {
    const LONGEST_RUN: usize = 256;
    const GRAPHEME_JOINER: u16 = 0x34f;
    let (mut broken, mut copied, mut run) = (Vec::new(), 0, 0);
    for index in (0..units.len()).take_while(|_| units.len() > LONGEST_RUN) {
        let is_mark = match Chars::Utf16(units).code_point_at(index).unwrap_or(0) {
            ..0x300 => false,
            0xdc00..0xe000 => continue,
            // These decompose into marks, or are collated as marks.
            0xf73 | 0xf75 | 0xf81 | 0xff9e | 0xff9f => true,
            point => CanonicalCombiningClassMap::new().get32_u8(point) != 0,
        };
        run = if is_mark { run + 1 } else { 0 };
        if run > LONGEST_RUN {
            broken.extend(units[copied..index].iter().chain([&GRAPHEME_JOINER]));
            (copied, run) = (index, 1);
        }
    }
    if copied == 0 { units.into() } else { [&broken, &units[copied..]].concat().into() }
}

/// -1, 0 or 1. `is_plain` says that the collator orders ASCII as the root collation does.
#[inline]
pub fn collate<'a>(
    vm: &mut Vm,
    collator: impl FnOnce() -> &'a CollatorBorrowed<'a>,
    is_plain: bool,
    left: JsString,
    right: JsString,
) -> Completion {
    /// ICU4X keeps the weights of all that it has read, until it finds a difference.
    const BYTES_PER_UNIT: usize = 64;
    let (left, right) = (left.flat(vm)?, right.flat(vm)?);
    if let (true, Chars::Latin1(left), Chars::Latin1(right)) = (is_plain, left.chars(), right.chars())
        && let Some(order) = collate_ascii(left, right)
    {
        return Ok(Value::int(order as i32));
    }
    gc::afford(vm, (left.chars().len() + right.chars().len()) * BYTES_PER_UNIT)?;
    let order = match (left.chars(), right.chars()) {
        (Chars::Latin1(left), Chars::Latin1(right)) => collator().compare_latin1(left, right),
        (Chars::Latin1(left), Chars::Utf16(right)) => collator().compare_latin1_utf16(left, &for_collation(right)),
        (Chars::Utf16(left), Chars::Latin1(right)) => {
            collator().compare_latin1_utf16(right, &for_collation(left)).reverse()
        }
        (Chars::Utf16(left), Chars::Utf16(right)) => {
            collator().compare_utf16(&for_collation(left), &for_collation(right))
        }
    };
    Ok(Value::int(order as i32))
}

/// <https://tc39.es/ecma262/#sec-string.prototype.localecompare>
pub fn locale_compare(vm: &mut Vm, call: Call) -> Completion {
    static ROOT: LazyLock<CollatorBorrowed> = LazyLock::new(|| {
        CollatorBorrowed::try_new(Default::default(), Default::default()).expect("the root collation is compiled in")
    });
    let (left, right) = (this_string(vm, call)?, call.arg(0).to_js_string(vm)?);
    collate(vm, || &ROOT, true, left, right)
}
