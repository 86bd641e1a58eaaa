//! The text that `JSON.stringify` writes.
//!
//! Latin-1 gathers in a small buffer, where a piece may be stored with whatever follows it and then cut to length.

use smallblock_vm::{Chars, Completion, JsString, StringBuilder, Vm, gc, number};

use super::unit::{Unit, is_plain, special_bytes};

const BUFFER: usize = 1024;
/// How many units of a string are written between two looks at the limits.
const UNPOLLED: usize = 1 << 14;
const LONGEST_ESCAPE: usize = 6;

/// For each byte, its form in a string from the low end up, and the length of that in the top byte.
const FORMS: &[u64; 256] = &{
    let (mut table, mut byte) = ([0; 256], 0);
    while byte < table.len() {
        table[byte] = u64::from_le_bytes(form(byte as u16));
        byte += 1;
    }
    table
};

/// For a byte or a lone surrogate.
const fn form(unit: u16) -> [u8; 8] {
    const fn hex(digit: u16) -> u8 {
        b"0123456789abcdef"[digit as usize & 15]
    }
    match unit {
        _ if is_plain(unit) => [unit as u8, 0, 0, 0, 0, 0, 0, 1],
        0x22 | 0x5c => [b'\\', unit as u8, 0, 0, 0, 0, 0, 2],
        8..=10 | 12 | 13 => [b'\\', b"btnvfr"[unit as usize - 8], 0, 0, 0, 0, 0, 2],
        _ => [b'\\', b'u', hex(unit >> 12), hex(unit >> 8), hex(unit >> 4), hex(unit), 0, 6],
    }
}

pub struct Output {
    buffer: [u8; BUFFER],
    length: usize,
    /// What comes before the buffer.
    earlier: StringBuilder,
    /// Whether that has grown since it was held to the limits.
    has_grown: bool,
}

impl Output {
    #[inline(always)]
    pub fn new() -> Self {
        Self { buffer: [0; _], length: 0, earlier: StringBuilder::default(), has_grown: false }
    }

    #[cold]
    fn flush(&mut self) {
        self.earlier.push_chars(Chars::Latin1(&self.buffer[..self.length]));
        (self.length, self.has_grown) = (0, true);
    }

    /// Lets `write` fill up to `N` bytes, and keeps as many as it says.
    #[inline(always)]
    fn write<const N: usize>(&mut self, write: impl FnOnce(&mut [u8; N]) -> usize) {
        let mut start = self.length;
        if start > BUFFER - N {
            self.flush();
            start = 0;
        }
        let room = self.buffer[start..].first_chunk_mut().expect("there is room after a flush");
        self.length = start + write(room);
    }

    #[inline(always)]
    pub fn push<const N: usize>(&mut self, bytes: &[u8; N]) {
        self.push_prefix(bytes, N);
    }

    #[inline(always)]
    pub fn push_prefix<const N: usize>(&mut self, bytes: &[u8; N], length: usize) {
        self.write(|room| {
            *room = *bytes;
            length
        });
    }

    /// At most 32 bytes, as the text of any number is.
    #[inline(always)]
    fn push_short(&mut self, bytes: &[u8]) {
        self.write::<32>(|room| {
            Chars::Latin1(bytes).copy_to(room);
            bytes.len()
        });
    }

    pub fn push_string(&mut self, vm: &mut Vm, string: JsString) {
        self.flush();
        self.earlier.push_string(vm, string);
    }

    #[inline(always)]
    pub fn push_integer(&mut self, integer: i32) {
        const BLOCK: u32 = 100_000_000;
        if integer < 0 {
            self.push(b"-");
        }
        let magnitude = integer.unsigned_abs();
        let leading = digits(if magnitude < BLOCK { magnitude } else { magnitude / BLOCK });
        let zeros = (leading | 1 << 56).trailing_zeros() / 8;
        self.push_prefix(&text(leading >> (8 * zeros)), 8 - zeros as usize);
        if magnitude >= BLOCK {
            self.push(&text(digits(magnitude % BLOCK)));
        }
    }

    /// Most fractions in data have few decimals. A numeral of at most 15 digits that gives the number is its shortest form.
    #[inline(never)]
    pub fn push_number(&mut self, finite: f64) {
        const SCALE: u32 = 1_000_000;
        let (magnitude, scale) = (finite.abs(), f64::from(SCALE));
        let scaled = (magnitude.min(1e9) * scale + 0.5) as i64;
        let (whole, decimals) = (scaled / i64::from(SCALE), scaled % i64::from(SCALE));
        if decimals == 0 || scaled as f64 / scale != magnitude {
            return number::with_text(finite, |text| self.push_short(text));
        }
        if finite < 0.0 {
            self.push(b"-");
        }
        self.push_integer(whole as i32);
        let decimals = digits(decimals as u32) >> 16;
        self.push(b".");
        self.push_prefix(&text(decimals), 8 - decimals.leading_zeros() as usize / 8);
    }

    /// <https://tc39.es/ecma262/#sec-quotejsonstring>
    #[inline(always)]
    pub fn quote(&mut self, vm: &mut Vm, text: Chars) -> Completion<()> {
        if let Chars::Latin1(bytes) = text
            && bytes.len() <= 16
            && special_bytes(sample(bytes)) == 0
        {
            self.write::<18>(|room| {
                room[0] = b'"';
                text.copy_to(&mut room[1..]);
                room[bytes.len() + 1] = b'"';
                bytes.len() + 2
            });
            return Ok(());
        }
        self.quote_any(vm, text)
    }

    #[inline(never)]
    fn quote_any(&mut self, vm: &mut Vm, text: Chars) -> Completion<()> {
        gc::afford(vm, text.as_bytes().len())?;
        self.push(b"\"");
        match text {
            Chars::Latin1(bytes) => bytes.chunks(UNPOLLED).try_for_each(|part| {
                self.escape_bytes(part);
                self.poll(vm)
            }),
            Chars::Utf16(units) => self.escape_units(vm, units),
        }?;
        self.push(b"\"");
        Ok(())
    }

    #[inline(always)]
    fn escape_bytes(&mut self, bytes: &[u8]) {
        let (blocks, tail) = bytes.as_chunks();
        for block in blocks {
            if special_bytes(*block) == 0 { self.push(block) } else { self.escape_each(block) }
        }
        if special_bytes(sample(tail)) == 0 { self.push_short(tail) } else { self.escape_each(tail) }
    }

    /// At most 16 bytes.
    #[inline(always)]
    fn escape_each(&mut self, bytes: &[u8]) {
        self.write::<{ 16 * LONGEST_ESCAPE + 2 }>(|room| {
            bytes.iter().fold(0, |end, &byte| {
                let form = FORMS[usize::from(byte)];
                room[end..end + 8].copy_from_slice(&form.to_le_bytes());
                end + (form >> 56) as usize
            })
        });
    }

    fn escape_units(&mut self, vm: &mut Vm, mut rest: &[u16]) -> Completion<()> {
        loop {
            let mut length = u16::plain_length(rest);
            while let [0xd800..0xdc00, 0xdc00..0xe000, after @ ..] = &rest[length..] {
                length += 2 + u16::plain_length(after);
            }
            if length > 0 {
                self.flush();
                self.earlier.push_chars(Chars::Utf16(&rest[..length]));
            }
            self.poll(vm)?;
            let [special, after @ ..] = &rest[length..] else { return Ok(()) };
            let form = form(*special);
            self.push_prefix(&form, form[7].into());
            rest = after;
        }
    }

    /// Throws if the script is to end, or the text has passed a limit.
    #[inline(always)]
    pub fn poll(&mut self, vm: &mut Vm) -> Completion<()> {
        if self.has_grown {
            self.has_grown = false;
            self.earlier.check_length(vm)?;
        }
        vm.poll()
    }

    pub fn finish(&mut self, vm: &mut Vm) -> Completion<JsString> {
        if self.earlier.chars().is_empty() && !self.earlier.is_too_long() {
            return Ok(JsString::from_latin1(vm, &self.buffer[..self.length]));
        }
        self.flush();
        self.earlier.to_js_string(vm)
    }
}

/// The eight decimal digits of a number below 10^8, the first in the low byte. Each step halves every lane at once.
#[inline(always)]
fn digits(number: u32) -> u64 {
    let fours = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
    let hundreds = (fours * 5243) >> 19 & 0x7f_0000_007f;
    let twos = hundreds | (fours - hundreds * 100) << 16;
    let tens = (twos * 103) >> 10 & 0x000f_000f_000f_000f;
    tens | (twos - tens * 10) << 8
}

#[inline(always)]
fn text(digits: u64) -> [u8; 8] {
    (digits | u64::from_le_bytes([b'0'; 8])).to_le_bytes()
}

/// A block that has each of at most 16 bytes, and no other that is special.
#[inline(always)]
fn sample(bytes: &[u8]) -> [u8; 16] {
    let words = if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        [first, last].map(u64::from_le_bytes)
    } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        [u64::from(u32::from_le_bytes(first)) | u64::from(u32::from_le_bytes(last)) << 32; 2]
    } else {
        let byte = |index: usize| bytes.get(index).copied().unwrap_or(b' ');
        [u64::from_le_bytes([byte(0), byte(1), byte(2), b' ', b' ', b' ', b' ', b' ']); 2]
    };
    wide::bytemuck::cast(words)
}
