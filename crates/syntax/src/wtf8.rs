//! WTF-8: UTF-8 that also admits lone surrogates.
//!
//! Text built with [`push`] never holds a surrogate pair in two pieces, so equal strings have equal bytes.

const REPLACEMENT: u32 = 0xFFFD;

/// The code point that `bytes` starts with, and its length. A malformed byte reads as U+FFFD.
pub fn decode(bytes: &[u8]) -> (u32, usize) {
    let (length, smallest) = match bytes.first() {
        Some(&byte @ 0..0x80) => return (byte.into(), 1),
        Some(0xC2..0xE0) => (2, 0x80),
        Some(0xE0..0xF0) => (3, 0x800),
        Some(0xF0..0xF5) => (4, 0x10000),
        _ => return (REPLACEMENT, 1),
    };
    let Some(tail) = bytes.get(1..length).filter(|tail| tail.iter().all(|byte| byte & 0xC0 == 0x80)) else {
        return (REPLACEMENT, 1);
    };
    let lead = u32::from(bytes[0]) & (0x7F >> length);
    let point = tail.iter().fold(lead, |point, byte| point << 6 | u32::from(byte & 0x3F));
    if (smallest..=0x10FFFF).contains(&point) { (point, length) } else { (REPLACEMENT, 1) }
}

/// Appends a code point, joining a trailing surrogate to a leading one before it.
pub fn push(text: &mut Vec<u8>, mut point: u32) {
    if (0xDC00..0xE000).contains(&point) && matches!(text[..], [.., 0xED, 0xA0..0xB0, _]) {
        let start = text.len() - 3;
        point = 0x10000 + ((decode(&text[start..]).0 & 0x3FF) << 10) + (point & 0x3FF);
        text.truncate(start);
    }
    let tail = |shift: u32| 0x80 | (point >> shift & 0x3F) as u8;
    match point {
        0..0x80 => text.push(point as u8),
        0x80..0x800 => text.extend([0xC0 | (point >> 6) as u8, tail(0)]),
        0x800..0x10000 => text.extend([0xE0 | (point >> 12) as u8, tail(6), tail(0)]),
        _ => text.extend([0xF0 | (point >> 18) as u8, tail(12), tail(6), tail(0)]),
    }
}

pub fn to_utf16(mut bytes: &[u8]) -> Vec<u16> {
    let mut units = Vec::with_capacity(bytes.len());
    while !bytes.is_empty() {
        let (point, length) = decode(bytes);
        match point.checked_sub(0x10000) {
            Some(high) => units.extend([0xD800 | (high >> 10) as u16, 0xDC00 | (high & 0x3FF) as u16]),
            None => units.push(point as u16),
        }
        bytes = &bytes[length..];
    }
    units
}

/// Turns a text's byte offsets into counts of UTF-16 units.
pub struct Utf16Offsets {
    /// The end of each character beyond ASCII, and how many more bytes than units there are up to it.
    surpluses: Vec<(u32, u32)>,
}

fn first_beyond_ascii(text: &[u8]) -> Option<usize> {
    const BLOCK: usize = 64;
    let start = text.chunks(BLOCK).position(|block| !block.is_ascii())? * BLOCK;
    text[start..].iter().position(|byte| !byte.is_ascii()).map(|index| start + index)
}

impl Utf16Offsets {
    pub fn new(text: &[u8]) -> Self {
        let (mut surpluses, mut end, mut surplus) = (Vec::new(), 0, 0);
        while let Some(plain) = first_beyond_ascii(&text[end..]) {
            let (point, length) = decode(&text[end + plain..]);
            end += plain + length;
            surplus += length as u32 - if point > 0xFFFF { 2 } else { 1 };
            surpluses.push((end as u32, surplus));
        }
        Self { surpluses }
    }

    pub fn of(&self, offset: u32) -> u32 {
        let before = &self.surpluses[..self.surpluses.partition_point(|&(end, _)| end <= offset)];
        offset - before.last().map_or(0, |&(_, surplus)| surplus)
    }
}
