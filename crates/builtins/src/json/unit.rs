//! What reading and writing JSON need from a code unit of either width.

use smallblock_vm::Chars;
use wide::{i16x8, u8x16, u16x8};

pub trait Unit: Copy + Eq + Into<u16> {
    fn chars(units: &[Self]) -> Chars<'_>;

    /// How many units come before the first quote, backslash, control character or surrogate.
    fn plain_length(units: &[Self]) -> usize;
}

#[inline(always)]
pub const fn is_plain(unit: u16) -> bool {
    !matches!(unit, 0..0x20 | 0x22 | 0x5c | 0xd800..0xe000)
}

/// A bit for each byte that is not plain.
#[inline(always)]
pub fn special_bytes(block: [u8; 16]) -> u32 {
    let (bytes, all) = (u8x16::from_array(block), u8x16::splat);
    (bytes.min(all(0x1f)).simd_eq(bytes) | bytes.simd_eq(all(b'"')) | bytes.simd_eq(all(b'\\'))).to_bitmask()
}

#[inline(always)]
fn special_units(block: [u16; 8]) -> u32 {
    let (units, all) = (u16x8::from_array(block), u16x8::splat);
    let ranges = (units & all(!0x1f)).simd_eq(all(0)) | (units & all(0xf800)).simd_eq(all(0xd800));
    wide::bytemuck::cast::<_, i16x8>(ranges | units.simd_eq(all(0x22)) | units.simd_eq(all(0x5c))).to_bitmask()
}

#[inline(always)]
fn plain_length<U: Unit, const N: usize>(units: &[U], special: impl Fn([U; N]) -> u32) -> usize {
    let (blocks, tail) = units.as_chunks();
    for (index, &block) in blocks.iter().enumerate() {
        let flags = special(block);
        if flags != 0 {
            return index * N + flags.trailing_zeros() as usize;
        }
    }
    match units.last_chunk() {
        Some(&last) => units.len() - N + (special(last) | 1 << N).trailing_zeros() as usize,
        None => tail.iter().take_while(|&&unit| is_plain(unit.into())).count(),
    }
}

impl Unit for u8 {
    #[inline(always)]
    fn chars(bytes: &[u8]) -> Chars<'_> {
        Chars::Latin1(bytes)
    }

    #[inline(always)]
    fn plain_length(bytes: &[u8]) -> usize {
        plain_length(bytes, special_bytes)
    }
}

impl Unit for u16 {
    #[inline(always)]
    fn chars(units: &[u16]) -> Chars<'_> {
        Chars::Utf16(units)
    }

    #[inline(always)]
    fn plain_length(units: &[u16]) -> usize {
        plain_length(units, special_units)
    }
}
