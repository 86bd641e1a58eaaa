//! Borrowed characters of either width.

use std::cmp::Ordering;
use std::hash::{BuildHasher, Hasher};

use smallblock_bytecode::Text;

#[derive(Clone, Copy, Debug)]
pub enum Chars<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

/// A code unit: `u8` or `u16`.
pub trait Unit: Copy + Into<u16> + sealed::Sealed {
    fn copy(from: Chars, to: &mut [Self]);
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for u8 {}
    impl Sealed for u16 {}
}

/// Most strings are so short that two moves, which may overlap, are quicker than a call.
#[inline(always)]
fn copy_bytes(from: &[u8], to: &mut [u8]) {
    #[inline(always)]
    fn copy_ends<const N: usize>(from: &[u8], to: &mut [u8]) {
        let last = from.len() - N;
        to[..N].copy_from_slice(&from[..N]);
        to[last..][..N].copy_from_slice(&from[last..][..N]);
    }
    let to = &mut to[..from.len()];
    match from.len() {
        0 => {}
        1 => to[0] = from[0],
        2..4 => copy_ends::<2>(from, to),
        4..8 => copy_ends::<4>(from, to),
        8..16 => copy_ends::<8>(from, to),
        16..=32 => copy_ends::<16>(from, to),
        _ => to.copy_from_slice(from),
    }
}

/// As `copy_bytes`, for comparing.
#[inline(always)]
pub(super) fn are_equal(left: &[u8], right: &[u8]) -> bool {
    #[inline(always)]
    fn have_same_ends<const N: usize>(left: &[u8], right: &[u8]) -> bool {
        let word = |bytes: &[u8]| {
            let mut word = [0; 8];
            word[..N].copy_from_slice(&bytes[..N]);
            u64::from_ne_bytes(word)
        };
        let last = left.len() - N;
        (word(left) ^ word(right)) | (word(&left[last..]) ^ word(&right[last..])) == 0
    }
    left.len() == right.len()
        && match left.len() {
            0 => true,
            1 => left[0] == right[0],
            2..4 => have_same_ends::<2>(left, right),
            4..8 => have_same_ends::<4>(left, right),
            8..=16 => have_same_ends::<8>(left, right),
            _ => left == right,
        }
}

impl Unit for u8 {
    #[inline(always)]
    fn copy(from: Chars, to: &mut [u8]) {
        match from {
            Chars::Latin1(bytes) => copy_bytes(bytes, to),
            Chars::Utf16(units) => to.iter_mut().zip(units).for_each(|(to, &from)| *to = from as u8),
        }
    }
}

impl Unit for u16 {
    #[inline(always)]
    fn copy(from: Chars, to: &mut [u16]) {
        match from {
            Chars::Latin1(bytes) => to.iter_mut().zip(bytes).for_each(|(to, &from)| *to = from.into()),
            Chars::Utf16(units) => to.copy_from_slice(units),
        }
    }
}

impl<'a> Chars<'a> {
    #[inline(always)]
    pub fn len(self) -> usize {
        match self {
            Self::Latin1(bytes) => bytes.len(),
            Self::Utf16(units) => units.len(),
        }
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Option<u16> {
        match self {
            Self::Latin1(bytes) => bytes.get(index).map(|&byte| byte.into()),
            Self::Utf16(units) => units.get(index).copied(),
        }
    }

    #[inline(always)]
    pub fn slice(self, range: std::ops::Range<usize>) -> Self {
        match self {
            Self::Latin1(bytes) => Self::Latin1(&bytes[range]),
            Self::Utf16(units) => Self::Utf16(&units[range]),
        }
    }

    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = u16> + ExactSizeIterator + Clone + 'a {
        (0..self.len()).map(move |index| self.get(index).unwrap_or(0))
    }

    /// The code point that starts at `index`; a lone surrogate is its own.
    #[inline]
    pub fn code_point_at(self, index: usize) -> Option<u32> {
        let first = u32::from(self.get(index)?);
        Some(match (first, self.get(index + 1).map(u32::from)) {
            (0xd800..0xdc00, Some(second @ 0xdc00..0xe000)) => 0x10000 + ((first - 0xd800) << 10) + (second - 0xdc00),
            _ => first,
        })
    }

    /// Fills `out`, which is as long. Units that do not fit are truncated.
    #[inline(always)]
    pub fn copy_to<T: Unit>(self, out: &mut [T]) {
        T::copy(self, out);
    }

    #[inline(always)]
    pub fn as_bytes(self) -> &'a [u8] {
        match self {
            Self::Latin1(bytes) => bytes,
            Self::Utf16(units) => bytemuck::cast_slice(units),
        }
    }

    /// Never zero, and the same for equal contents of either width.
    pub fn hash(self) -> u32 {
        static STATE: std::sync::OnceLock<foldhash::fast::RandomState> = std::sync::OnceLock::new();
        if self.len() > HASHED_BLOCK {
            let block = |start: usize| self.slice(start..self.len().min(start + HASHED_BLOCK)).hash();
            return hash_blocks((0..self.len()).step_by(HASHED_BLOCK).map(block));
        }
        let mut hasher = STATE.get_or_init(Default::default).build_hasher();
        match self {
            Self::Utf16(units) if units.iter().all(|&unit| unit <= 0xff) => {
                hasher.write(&units.iter().map(|&unit| unit as u8).collect::<Vec<_>>());
            }
            _ => hasher.write(self.as_bytes()),
        }
        (hasher.finish() as u32).max(1)
    }

    /// The array index that these characters spell canonically.
    #[inline]
    pub fn array_index(self) -> Option<u32> {
        let digit = |unit: u16| unit.checked_sub(b'0'.into()).filter(|&digit| digit < 10).map(u64::from);
        if digit(self.get(0)?)? == 0 && self.len() > 1 || self.len() > 10 {
            return None;
        }
        let index = self.iter().try_fold(0, |sum, unit| Some(sum * 10 + digit(unit)?))?;
        u32::try_from(index).ok().filter(|&index| index != u32::MAX)
    }

    /// UTF-8, but with lone surrogates encoded like other code points.
    pub fn to_wtf8(self) -> Vec<u8> {
        if let Self::Latin1(bytes) = self
            && bytes.is_ascii()
        {
            return bytes.to_vec();
        }
        let mut out = Vec::with_capacity(self.len());
        for decoded in char::decode_utf16(self.iter()) {
            match decoded.map_err(|error| error.unpaired_surrogate()) {
                Ok(character) => out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
                Err(unit) => out.extend([0xed, 0x80 | (unit >> 6) as u8 & 0x3f, 0x80 | unit as u8 & 0x3f]),
            }
        }
        out
    }
}

pub(super) fn decode_wtf8(bytes: &[u8]) -> Vec<u16> {
    let mut units = Vec::with_capacity(bytes.len());
    let mut rest = bytes;
    while let Some(chunk) = rest.utf8_chunks().next() {
        units.extend(chunk.valid().encode_utf16());
        rest = match rest[chunk.valid().len()..] {
            [0xed, second @ 0xa0..=0xbf, third, ref after @ ..] => {
                units.push(0xd000 | u16::from(second & 0x3f) << 6 | u16::from(third & 0x3f));
                after
            }
            [] => &[],
            ref invalid => {
                units.push(0xfffd);
                &invalid[chunk.invalid().len()..]
            }
        };
    }
    units
}

impl<'a> From<&'a Text> for Chars<'a> {
    #[inline]
    fn from(text: &'a Text) -> Self {
        match text {
            Text::Latin1(bytes) => Self::Latin1(bytes),
            Text::Utf16(units) => Self::Utf16(units),
        }
    }
}

impl PartialEq for Chars<'_> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Latin1(left), Self::Latin1(right)) => are_equal(left, right),
            (left, right) => are_equal_if_wide(left, right),
        }
    }
}

fn are_equal_if_wide(left: Chars, right: Chars) -> bool {
    match (left, right) {
        (Chars::Utf16(left), Chars::Utf16(right)) => left == right,
        _ => left.len() == right.len() && left.iter().eq(right.iter()),
    }
}

impl Eq for Chars<'_> {}

impl PartialOrd for Chars<'_> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// By code unit.
impl Ord for Chars<'_> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (*self, *other) {
            (Self::Latin1([left, ..]), Self::Latin1([right, ..])) if left != right => left.cmp(right),
            (Self::Latin1(left), Self::Latin1(right)) => left.cmp(right),
            (Self::Utf16(left), Self::Utf16(right)) => left.cmp(right),
            (left, right) => left.iter().cmp(right.iter()),
        }
    }
}

/// A longer string is hashed in blocks of this many units, so that a rope can be hashed without flattening it.
pub(super) const HASHED_BLOCK: usize = 4096;

#[cold]
pub(super) fn hash_blocks(hashes: impl Iterator<Item = u32>) -> u32 {
    hashes.reduce(|hash, next| hash.rotate_left(5).wrapping_mul(0x9e37_79b9) ^ next).unwrap_or(0).max(1)
}
