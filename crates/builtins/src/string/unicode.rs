//! Well-formedness, normalization and collation.

use std::cmp::Ordering;
use std::sync::LazyLock;

use icu_collator::CollatorBorrowed;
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
pub fn collate_ascii(left: &[u8], right: &[u8]) -> Option<Ordering> {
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

/// <https://tc39.es/ecma262/#sec-string.prototype.localecompare>
pub fn locale_compare(vm: &mut Vm, call: Call) -> Completion {
    static ROOT: LazyLock<CollatorBorrowed> = LazyLock::new(|| {
        CollatorBorrowed::try_new(Default::default(), Default::default()).expect("the root collation is compiled in")
    });
    let (left, right) = (this_string(vm, call)?, call.arg(0).to_js_string(vm)?);
    let quick = match (left.flat(vm)?.chars(), right.flat(vm)?.chars()) {
        (Chars::Latin1(left), Chars::Latin1(right)) => collate_ascii(left, right),
        _ => None,
    };
    gc::afford(vm, if quick.is_some() { 0 } else { 2 * (left.len() + right.len()) })?;
    Ok(Value::int(quick.unwrap_or_else(|| ROOT.compare_utf16(&left.to_utf16(), &right.to_utf16())) as i32))
}
