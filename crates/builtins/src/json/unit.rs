//! What reading and writing JSON need from a code unit of either width.

use smallblock_vm::Chars;

pub trait Unit: Copy + Eq + Into<u16> {
    fn chars(units: &[Self]) -> Chars<'_>;

    /// How many units come before the first quote, backslash, control character or surrogate.
    fn plain_length(units: &[Self]) -> usize;
}

const IS_PLAIN: &[bool; 256] = &{
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < table.len() {
        table[byte] = is_plain(byte as u16);
        byte += 1;
    }
    table
};

#[inline(always)]
const fn is_plain(unit: u16) -> bool {
    !matches!(unit, 0..0x20 | 0x22 | 0x5c | 0xd800..0xe000)
}

impl Unit for u8 {
    #[inline(always)]
    fn chars(bytes: &[u8]) -> Chars<'_> {
        Chars::Latin1(bytes)
    }

    /// Tests eight bytes at a time. A borrow can flag a plain byte, but only above one that is rightly flagged.
    #[inline(always)]
    fn plain_length(bytes: &[u8]) -> usize {
        const ONES: u64 = u64::MAX / 0xff;
        let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word & (ONES * 0x80);
        let (words, tail) = bytes.as_chunks();
        for (index, &word) in words.iter().enumerate() {
            let word = u64::from_le_bytes(word);
            let flagged = below(word, 0x20) | below(word ^ (ONES * 0x22), 1) | below(word ^ (ONES * 0x5c), 1);
            if flagged != 0 {
                return index * 8 + flagged.trailing_zeros() as usize / 8;
            }
        }
        words.len() * 8 + tail.iter().take_while(|&&byte| IS_PLAIN[usize::from(byte)]).count()
    }
}

impl Unit for u16 {
    #[inline(always)]
    fn chars(units: &[u16]) -> Chars<'_> {
        Chars::Utf16(units)
    }

    #[inline(always)]
    fn plain_length(units: &[u16]) -> usize {
        units.iter().take_while(|&&unit| is_plain(unit)).count()
    }
}
