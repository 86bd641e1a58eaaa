//! Finds a needle by testing a block of places at once for its first and last unit. It needs no preparation.

use wide::{i16x16, u8x16, u16x16};

const LANES: usize = 16;

pub trait Unit: Copy + Eq {
    /// A bit for each of the first `LANES` places where both slices have their unit.
    fn both_match(firsts: &[Self], first: Self, lasts: &[Self], last: Self) -> u32;
}

impl Unit for u8 {
    #[inline(always)]
    fn both_match(firsts: &[u8], first: u8, lasts: &[u8], last: u8) -> u32 {
        let matches = |units: &[u8], unit| u8x16::from_array(block(units)).simd_eq(u8x16::splat(unit));
        (matches(firsts, first) & matches(lasts, last)).to_bitmask()
    }
}

impl Unit for u16 {
    #[inline(always)]
    fn both_match(firsts: &[u16], first: u16, lasts: &[u16], last: u16) -> u32 {
        let matches = |units: &[u16], unit| u16x16::from_array(block(units)).simd_eq(u16x16::splat(unit));
        wide::bytemuck::cast::<_, i16x16>(matches(firsts, first) & matches(lasts, last)).to_bitmask()
    }
}

#[inline(always)]
fn block<U: Unit>(units: &[U]) -> [U; LANES] {
    *units.first_chunk().expect("a whole block is left")
}

/// The false starts have cost more than a linear search may.
pub struct GaveUp;

/// The first place of a needle that is not empty, or with `BACKWARD` the last.
#[inline(always)]
pub fn scan<U: Unit, const BACKWARD: bool>(haystack: &[U], needle: &[U]) -> Result<Option<usize>, GaveUp> {
    /// How many units may be compared in vain, beside one for each place that has been passed.
    const ALLOWANCE: usize = 256;
    let (first, last, lasts) = (needle[0], needle[needle.len() - 1], haystack.get(needle.len() - 1..).unwrap_or(&[]));
    let (places, mut passed, mut compared) = (lasts.len(), 0, 0);
    while passed < places {
        // The final block overlaps the one before it, where nothing was found.
        let skipped = passed.min(places.saturating_sub(LANES));
        let start = if BACKWARD { places.saturating_sub(skipped + LANES) } else { skipped };
        let mut candidates = match places < LANES {
            true => (0..places).fold(0, |all, at| all | u32::from((haystack[at] == first) & (lasts[at] == last)) << at),
            false => U::both_match(&haystack[start..], first, &lasts[start..], last),
        };
        while candidates != 0 {
            let lane = if BACKWARD { candidates.ilog2() } else { candidates.trailing_zeros() };
            let place = start + lane as usize;
            let common = common_length(&haystack[place..], needle);
            if common == needle.len() {
                return Ok(Some(place));
            }
            compared += common;
            if compared > passed + ALLOWANCE {
                return Err(GaveUp);
            }
            candidates ^= 1 << lane;
        }
        passed += LANES;
    }
    Ok(None)
}

/// How much of the needle begins the text, which is no shorter.
#[inline(always)]
fn common_length<U: Unit>(text: &[U], needle: &[U]) -> usize {
    let mut length = 0;
    while let (Some(left), Some(right)) = (text[length..].first_chunk::<8>(), needle[length..].first_chunk())
        && left == right
    {
        length += 8;
    }
    while length < needle.len() && text[length] == needle[length] {
        length += 1;
    }
    length
}
