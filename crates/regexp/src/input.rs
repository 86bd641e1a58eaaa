//! The text that is searched, in either of the engine's string representations.

use wide::{bytemuck, u8x16, u16x8};

use crate::case::Case;
use crate::charset::join_surrogates;
use crate::program::Set;

/// A string to search. It must be shorter than 2^31 code units.
#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Width {
    Latin1,
    Utf16,
}

impl Width {
    /// Bytes per code unit.
    #[inline]
    pub const fn size(self) -> usize {
        self as usize + 1
    }

    pub const fn max_unit(self) -> u32 {
        (1 << (8 * self.size())) - 1
    }
}

pub trait Unit: Copy + Eq + From<u8> + Into<u32> {
    const WIDTH: Width;

    fn bytes(text: &[Self]) -> &[u8];

    /// Bit `n` is set if unit `n` is one of the three.
    fn positions(block: &[Self; 16], wanted: [u8; 3]) -> u32;
}

impl Unit for u8 {
    const WIDTH: Width = Width::Latin1;

    #[inline]
    fn bytes(text: &[u8]) -> &[u8] {
        text
    }

    #[inline(always)]
    fn positions(block: &[u8; 16], [a, b, c]: [u8; 3]) -> u32 {
        let equal = |byte| u8x16::from_array(*block).simd_eq(u8x16::splat(byte));
        (equal(a) | equal(b) | equal(c)).to_bitmask()
    }
}

impl Unit for u16 {
    const WIDTH: Width = Width::Utf16;

    #[inline]
    fn bytes(text: &[u16]) -> &[u8] {
        bytemuck::cast_slice(text)
    }

    #[inline(always)]
    fn positions(block: &[u16; 16], [a, b, c]: [u8; 3]) -> u32 {
        let half = |index: usize| {
            let equal = |byte: u8| u16x8::from_array(block.as_chunks().0[index]).simd_eq(u16x8::splat(byte.into()));
            (equal(a) | equal(b) | equal(c)).to_bitmask()
        };
        half(0) | half(1) << 8
    }
}

/// The code point of the surrogate pair whose halves lie on either side of `position`.
#[inline]
pub fn pair_around<U: Unit>(text: &[U], position: usize) -> Option<u32> {
    join_surrogates((*text.get(position.wrapping_sub(1))?).into(), (*text.get(position)?).into())
}

/// Matches a member of `set` after or before `position`, and returns the position on its other side.
#[inline]
pub fn step_code_point<U: Unit>(text: &[U], position: usize, set: &Set, backward: bool) -> Option<usize> {
    let step = if backward { -1 } else { 1 };
    let unit = *text.get(position.wrapping_sub(usize::from(backward)))?;
    let next = position.wrapping_add_signed(step);
    let (c, next) = pair_around(text, next).map_or((unit.into(), next), |c| (c, next.wrapping_add_signed(step)));
    set.contains(c).then_some(next)
}

/// Matches the text between `capture[0]` and `capture[1]` again at `position`, and returns the position on its other side.
pub fn step_capture<U: Unit>(
    text: &[U],
    position: usize,
    capture: &[u32],
    case: Case,
    backward: bool,
) -> Option<usize> {
    let Some(expected) = text.get(capture[0] as usize..capture[1] as usize) else { return Some(position) };
    let start = if backward { position.checked_sub(expected.len())? } else { position };
    let found = text.get(start..start + expected.len())?;
    let canonical = |text: &[U], index: usize| {
        let pair = if case == Case::Fold { pair_around(text, index).or(pair_around(text, index + 1)) } else { None };
        case.canonical(pair.unwrap_or(text[index].into()))
    };
    let equal = found == expected
        || (case != Case::Sensitive && (0..found.len()).all(|i| canonical(found, i) == canonical(expected, i)));
    equal.then_some(if backward { start } else { start + found.len() })
}
