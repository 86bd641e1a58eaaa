//! Builds a string piece by piece, staying Latin-1 for as long as it can.

use super::{Chars, JsString};
use crate::{Completion, Vm, gc};

/// How much spare room is zeroed at a time.
const ROOM: usize = 512;
const LEAST_CAPACITY: usize = 64;

/// Stops growing once it is too long for a string or for the heap, and reports that when finished.
#[derive(Default)]
pub struct StringBuilder {
    /// `length` characters, then room for more, so that a short piece is appended without a call.
    narrow: Vec<u8>,
    length: usize,
    /// In use instead of `narrow` once it is not empty. `narrow` then has no room.
    wide: Vec<u16>,
    is_too_long: bool,
}

impl StringBuilder {
    #[inline]
    pub fn with_capacity(capacity: usize) -> Self {
        let mut builder = Self::default();
        builder.reserve(capacity);
        builder
    }

    /// Makes room for so many more Latin-1 characters.
    #[inline]
    pub fn reserve(&mut self, count: usize) {
        if self.wide.is_empty() {
            self.narrow.reserve(count.min(JsString::MAX_LENGTH));
            self.narrow.resize(self.narrow.capacity().min(self.length + ROOM).min(JsString::MAX_LENGTH), 0);
        }
    }

    #[inline]
    pub fn chars(&self) -> Chars<'_> {
        if self.wide.is_empty() { Chars::Latin1(&self.narrow[..self.length]) } else { Chars::Utf16(&self.wide) }
    }

    #[inline]
    pub fn is_too_long(&self) -> bool {
        self.is_too_long
    }

    /// Inlined, so that a piece of constant length becomes a store.
    #[inline(always)]
    pub fn push_chars(&mut self, chars: Chars) {
        if let Chars::Latin1(bytes) = chars
            && let Some(room) = self.narrow.get_mut(self.length..self.length + bytes.len())
        {
            chars.copy_to(room);
            self.length += bytes.len();
        } else {
            self.push_slowly(chars);
        }
    }

    #[inline(never)]
    fn push_slowly(&mut self, chars: Chars) {
        if self.length + self.wide.len() + chars.len() > JsString::MAX_LENGTH {
            self.is_too_long = true;
            return;
        }
        self.narrow.truncate(self.length);
        match chars {
            Chars::Latin1(bytes) if self.wide.is_empty() => {
                self.narrow.reserve(bytes.len().max(LEAST_CAPACITY));
                self.narrow.extend_from_slice(bytes);
            }
            Chars::Latin1(bytes) => self.wide.extend(bytes.iter().map(|&byte| u16::from(byte))),
            Chars::Utf16(units) if self.wide.is_empty() && units.iter().all(|&unit| unit <= 0xff) => {
                self.narrow.extend(units.iter().map(|&unit| unit as u8));
            }
            Chars::Utf16(units) => {
                self.wide.extend(std::mem::take(&mut self.narrow).into_iter().map(u16::from));
                self.wide.extend_from_slice(units);
            }
        }
        self.length = self.narrow.len();
        if let Chars::Latin1(_) = chars {
            self.reserve(0);
        }
    }

    #[inline]
    pub fn push_unit(&mut self, unit: u16) {
        match u8::try_from(unit) {
            Ok(byte) => self.push_chars(Chars::Latin1(&[byte])),
            Err(_) => self.push_slowly(Chars::Utf16(&[unit])),
        }
    }

    /// Any code point, surrogates included.
    pub fn push_code_point(&mut self, code_point: u32) {
        match char::from_u32(code_point).filter(|_| code_point > 0xffff) {
            Some(character) => self.push_chars(Chars::Utf16(character.encode_utf16(&mut [0; 2]))),
            None => self.push_unit(code_point as u16),
        }
    }

    #[inline]
    pub fn push_str(&mut self, text: &str) {
        if text.is_ascii() {
            self.push_chars(Chars::Latin1(text.as_bytes()));
        } else {
            text.encode_utf16().for_each(|unit| self.push_unit(unit));
        }
    }

    #[inline]
    pub fn push_string(&mut self, vm: &mut Vm, string: JsString) {
        let size = (self.chars().len() + string.len()) << u8::from(string.is_wide() || !self.wide.is_empty());
        match gc::afford(vm, size.min(2 * JsString::MAX_LENGTH)).and_then(|()| string.flat(vm)) {
            Ok(flat) => self.push_chars(flat.chars()),
            Err(_) => self.is_too_long = true,
        }
    }

    /// For a loop whose length the script chooses: polls, and throws now if `finish` would.
    #[inline]
    pub fn poll(&self, vm: &mut Vm) -> Completion<()> {
        vm.poll().and_then(|()| self.check_length(vm))
    }

    /// Throws now if `finish` would.
    #[inline]
    pub fn check_length(&self, vm: &mut Vm) -> Completion<()> {
        JsString::check_length(vm, if self.is_too_long { usize::MAX } else { self.chars().len() })?;
        gc::afford(vm, size_of_val(&*self.wide))
    }

    #[inline(always)]
    pub fn finish(self, vm: &mut Vm) -> Completion<JsString> {
        self.to_js_string(vm)
    }

    /// As `finish`. Moving a builder that was just written to stalls the processor.
    pub fn to_js_string(&self, vm: &mut Vm) -> Completion<JsString> {
        self.check_length(vm)?;
        Ok(JsString::from_chars(vm, self.chars()))
    }
}
