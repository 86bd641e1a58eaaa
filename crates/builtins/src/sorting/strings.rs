//! Sorts values by their text, a few units at a time.
//!
//! A key is one number: some units of a text, how many are left from there, and the value's index. So the texts are read
//! once for each such stretch, not at each comparison, and equal texts keep their order.

use smallblock_vm::{Chars, Completion, List, Value, Vm, gc};

use super::keys;

const INDEX_BITS: u32 = 32;
const TEXT_BYTES: usize = 11;

pub fn sort(vm: &mut Vm, list: &mut List) -> Completion<()> {
    gc::afford(vm, list.len() * (size_of::<u128>() + size_of::<Value>()))?;
    let mut converted = None;
    let mut is_wide = false;
    for (index, &value) in list.iter().enumerate() {
        vm.poll()?;
        if value.as_int().is_none() {
            let text = value.to_js_string(vm)?.flat(vm)?.string();
            is_wide |= text.is_wide();
            if !value.is_string() {
                let copy = || list.duplicate(vm);
                converted.get_or_insert_with(copy).set(vm, index, text.into());
            }
        }
    }
    let (texts, stretch) = (converted.as_ref().unwrap_or(list), TEXT_BYTES >> u8::from(is_wide));
    let mut order = keys::Order::new();
    order.reserve_exact(list.len());
    order.extend(0..list.len() as u128);
    // Runs of keys whose texts agree up to an offset.
    let (mut tie, mut other_ties) = (Some((0..order.len(), 0)), Vec::new());
    while let Some((range, offset)) = tie {
        let (mut start, run) = (range.start, &mut order[range]);
        for key in run.iter_mut() {
            vm.poll()?;
            let index = *key as u32;
            let text_key = |text: Chars| key_of(text.slice(offset..text.len()), is_wide) | u128::from(index);
            *key = match (texts[index as usize].as_string(), texts[index as usize].as_int()) {
                (Some(text), _) => text_key(text.flat(vm)?.chars()),
                (_, integer) => text_key(Chars::Latin1(itoa::Buffer::new().format(integer.unwrap_or(0)).as_bytes())),
            };
        }
        keys::sort(vm, run)?;
        for equals in run.chunk_by(|left, right| left >> INDEX_BITS == right >> INDEX_BITS) {
            if equals.len() > 1 && usize::from((equals[0] >> INDEX_BITS) as u8) > stretch {
                other_ties.push((start..start + equals.len(), offset + stretch));
            }
            start += equals.len();
        }
        tie = other_ties.pop();
    }
    drop(converted);
    keys::arrange(list, &order);
    Ok(())
}

#[inline(always)]
fn key_of(rest: Chars, is_wide: bool) -> u128 {
    let text = match rest {
        Chars::Latin1(bytes) if !is_wide => leading_bytes(bytes),
        _ => rest
            .iter()
            .zip(1..=TEXT_BYTES / 2)
            .fold(0, |all, (unit, place)| all | u128::from(unit) << (128 - 16 * place)),
    };
    // Only a text that ends in this stretch may differ from another by its length.
    let left = rest.len().min((TEXT_BYTES >> u8::from(is_wide)) + 1);
    text & u128::MAX << (128 - 8 * TEXT_BYTES) | (left as u128) << INDEX_BITS
}

/// From the high end down, with zeros after the last.
#[inline(always)]
fn leading_bytes(bytes: &[u8]) -> u128 {
    let length = bytes.len();
    if let Some(&block) = bytes.first_chunk() {
        u128::from_be_bytes(block)
    } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        u128::from(u64::from_be_bytes(first)) << 64 | u128::from(u64::from_be_bytes(last)) << (128 - 8 * length)
    } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        u128::from(
            u64::from(u32::from_be_bytes(first)) << 32 | u64::from(u32::from_be_bytes(last)) << (64 - 8 * length),
        ) << 64
    } else {
        let byte = |index: usize| bytes.get(index).copied().unwrap_or(0);
        u128::from(u32::from_be_bytes([byte(0), byte(1), byte(2), 0])) << 96
    }
}
