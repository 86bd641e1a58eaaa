//! Strings: Latin-1 or UTF-16; flat, a slice of a flat string, or a rope.
//!
//! A string's characters never change or move. A rope becomes a slice when it is first read. A UTF-16 string may
//! hold only Latin-1 characters, so equality and hashing look at contents, never at width.

mod atoms;
mod builder;
mod chars;
pub mod names;
mod rope;

use std::cell::Cell;
use std::cmp::Ordering;
use std::mem::offset_of;

pub(crate) use atoms::Atoms;
pub use builder::StringBuilder;
pub use chars::Chars;
use smallblock_bytecode::Text;

use crate::cell::{Gc, Header, Kind, keep_alive};
use crate::shape::ShapeId;
use crate::{Completion, Value, Vm, error, gc, handle};

#[repr(C)]
pub struct StringCell {
    header: Header,
    length: u32,
    /// Zero until computed.
    hash: Cell<u32>,
    /// The characters; in a rope, the left half.
    data: Cell<*const u8>,
}

/// Follows the cell in a slice, where it is the owner of the characters, and in a rope, where it is the right half.
type Link = Cell<JsString>;

handle!(pub JsString(StringCell) if |kind| kind == Kind::String);

/// Shorter results are copied: a rope or slice would be no smaller.
const SHORTEST_ROPE: usize = 24;
/// A slice this short of a parent `PINNING_RATIO` times its size is copied, so that it does not keep the parent alive.
const LONGEST_COPIED_SLICE: usize = 256;
const PINNING_RATIO: usize = 1024;

impl JsString {
    pub const MAX_LENGTH: usize = (1 << 29) - 24;
    pub const LENGTH: usize = offset_of!(StringCell, length);
    pub const DATA: usize = offset_of!(StringCell, data);

    pub const WIDE: u8 = 1;
    pub const ROPE: u8 = 2;
    const SLICE: u8 = 4;
    /// The one string with these contents that property keys use.
    pub const ATOM: u8 = 8;

    #[inline(always)]
    fn allocate(vm: &mut Vm, length: usize, flags: u8, tail: usize) -> Self {
        let header = Header::new(Kind::String, ShapeId::STRING.0, flags);
        let cell = StringCell { header, length: length as u32, hash: Cell::new(0), data: Cell::new(std::ptr::null()) };
        Self(gc::allocate(vm, cell, tail))
    }

    /// A flat string of `length` units of `T` (`u8` or `u16`), which `fill` writes. It must not exceed `MAX_LENGTH`.
    #[inline(always)]
    #[expect(unsafe_code)]
    pub fn build<T: chars::Unit>(vm: &mut Vm, length: usize, fill: impl FnOnce(&mut [T])) -> Self {
        let string =
            Self::allocate(vm, length, if size_of::<T>() == 2 { Self::WIDE } else { 0 }, length * size_of::<T>());
        string.0.data.set(string.0.tail());
        // SAFETY: the cell has room for the units, which are zeroed, and nothing else refers to it.
        fill(unsafe { std::slice::from_raw_parts_mut(string.0.tail(), length) });
        string
    }

    #[inline]
    pub fn from_latin1(vm: &mut Vm, bytes: &[u8]) -> Self {
        Self::copy_latin1(vm, bytes)
    }

    #[inline(always)]
    fn copy_latin1(vm: &mut Vm, bytes: &[u8]) -> Self {
        match *bytes {
            [] => Self::empty(),
            [byte] => names::character(byte),
            _ => Self::build(vm, bytes.len(), |out: &mut [u8]| Chars::Latin1(bytes).copy_to(out)),
        }
    }

    /// Narrows to Latin-1 if it can.
    pub fn from_utf16(vm: &mut Vm, units: &[u16]) -> Self {
        if units.iter().fold(0, |all, unit| all | unit) > 0xff {
            return Self::build(vm, units.len(), |out| out.copy_from_slice(units));
        }
        match *units {
            [] => Self::empty(),
            [unit] => names::character(unit as u8),
            _ => Self::build(vm, units.len(), |out| out.iter_mut().zip(units).for_each(|(to, &from)| *to = from as u8)),
        }
    }

    #[inline]
    pub fn from_chars(vm: &mut Vm, chars: Chars) -> Self {
        match chars {
            Chars::Latin1(bytes) => Self::from_latin1(vm, bytes),
            Chars::Utf16(units) => Self::from_utf16(vm, units),
        }
    }

    pub fn new(vm: &mut Vm, text: &str) -> Self {
        Self::from_wtf8(vm, text.as_bytes())
    }

    /// From UTF-8 that may encode lone surrogates, as source text does.
    pub fn from_wtf8(vm: &mut Vm, bytes: &[u8]) -> Self {
        if bytes.is_ascii() { Self::from_latin1(vm, bytes) } else { Self::from_utf16(vm, &chars::decode_wtf8(bytes)) }
    }

    pub fn from_text(vm: &mut Vm, text: &Text) -> Self {
        Self::from_chars(vm, text.into())
    }

    #[inline]
    pub fn from_unit(vm: &mut Vm, unit: u16) -> Self {
        u8::try_from(unit).map_or_else(|_| Self::from_utf16(vm, &[unit]), names::character)
    }

    #[inline(always)]
    pub fn empty() -> Self {
        names::EMPTY.string()
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.length as usize
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.length == 0
    }

    #[inline(always)]
    pub fn is_wide(self) -> bool {
        self.0.header.has(Self::WIDE)
    }

    #[inline(always)]
    pub fn is_atom(self) -> bool {
        self.0.header.has(Self::ATOM)
    }

    #[inline(always)]
    #[expect(unsafe_code)]
    fn link(&self) -> &Link {
        // SAFETY: only ropes and slices are asked, and they were allocated with a link.
        unsafe { &*self.0.tail::<Link>() }
    }

    #[inline(always)]
    #[expect(unsafe_code)]
    fn halves(self) -> Option<(Self, Self)> {
        // SAFETY: a rope's data is its left half.
        let left = || Self(unsafe { Gc::from_address(self.0.data.get() as usize) });
        self.0.header.has(Self::ROPE).then(|| (left(), self.link().get()))
    }

    #[inline(always)]
    pub(crate) fn trace(self, tracer: &mut gc::Tracer) {
        if let Some((left, right)) = self.halves() {
            tracer.visit(left);
            tracer.visit(right);
        } else if self.0.header.has(Self::SLICE) {
            tracer.visit(self.link().get());
        }
    }

    /// The characters of a string that is not a rope. The caller keeps the string alive.
    #[inline(always)]
    #[expect(unsafe_code)]
    fn flat_chars<'a>(self) -> Chars<'a> {
        debug_assert!(self.halves().is_none());
        let (data, length) = (self.0.data.get(), self.len());
        // SAFETY: `data` points to `length` units of the string's width, which never change.
        unsafe {
            if self.is_wide() {
                Chars::Utf16(std::slice::from_raw_parts(data.cast(), length))
            } else {
                Chars::Latin1(std::slice::from_raw_parts(data, length))
            }
        }
    }

    /// Gives access to the characters, flattening a rope. Ends the script if the heap has no room for that.
    #[inline(always)]
    pub fn flat(self, vm: &mut Vm) -> Completion<Flat> {
        if self.0.header.has(Self::ROPE) {
            self.flatten(vm)?;
        }
        Ok(Flat(self))
    }

    /// The characters of a string that is known to be flat, short or paid for.
    #[inline(always)]
    pub fn flat_anyway(self, vm: &mut Vm) -> Flat {
        if self.0.header.has(Self::ROPE) {
            self.flatten_anyway(vm);
        }
        Flat(self)
    }

    /// The bytes that the characters take once they are flat.
    #[inline]
    pub fn flat_size(self) -> usize {
        self.len() << u8::from(self.is_wide())
    }

    #[inline]
    #[expect(unsafe_code)]
    pub fn concat(self, vm: &mut Vm, right: Self) -> Completion<Self> {
        if self.is_empty() {
            return Ok(right);
        }
        if right.is_empty() {
            return Ok(self);
        }
        let length = self.len() + right.len();
        let width = (self.0.header.flags.get() | right.0.header.flags.get()) & Self::WIDE;
        if length < SHORTEST_ROPE && width == 0 {
            return Ok(Self::build::<u8>(vm, length, |out| {
                let (front, back) = out.split_at_mut(self.len());
                self.flat_chars().copy_to(front);
                right.flat_chars().copy_to(back);
            }));
        }
        // A rope is paid for when it is flattened, so only one that could never be is refused.
        if length > Self::MAX_LENGTH.min(vm.options.heap_limit) {
            Self::check_length(vm, length)?;
        }
        let rope = Self::allocate(vm, length, Self::ROPE | width, size_of::<Link>());
        rope.0.data.set(self.0.address() as *const u8);
        // SAFETY: the cell has room for the link.
        unsafe { rope.0.tail::<Self>().write(right) };
        Ok(rope)
    }

    /// Joins the values that are strings.
    #[inline]
    pub fn concat_all(vm: &mut Vm, pieces: &[Value]) -> Completion<Self> {
        let mut strings = pieces.iter().filter_map(|piece| piece.as_string());
        Self::concat_short(vm, pieces)
            .map_or_else(|| strings.try_fold(Self::empty(), |all, piece| all.concat(vm, piece)), Ok)
    }

    /// As `concat_all`, if the result is short and Latin-1.
    #[inline(always)]
    pub fn concat_short(vm: &mut Vm, pieces: &[Value]) -> Option<Self> {
        /// A longer result is a rope, since it may be a string that is being built up.
        const LONGEST_COPIED: usize = 96;
        let strings = || pieces.iter().filter_map(|piece| piece.as_string());
        let (length, flags) = strings().fold((0, 0), |all, it| (all.0 + it.len(), all.1 | it.0.header.flags.get()));
        if !(2..=LONGEST_COPIED).contains(&length) || flags & (Self::WIDE | Self::ROPE) != 0 {
            return None;
        }
        Some(Self::build::<u8>(vm, length, |out| {
            strings().fold(0, |start, piece| {
                piece.flat_chars().copy_to(&mut out[start..start + piece.len()]);
                start + piece.len()
            });
        }))
    }

    /// The parts with `separator` between them, given the total length, which is valid, and whether any is wide.
    pub fn join(vm: &mut Vm, parts: impl Iterator<Item = Self>, separator: Self, length: usize, is_wide: bool) -> Self {
        fn fill<T: chars::Unit>(out: &mut [T], parts: impl Iterator<Item = JsString>, separator: JsString) {
            let mut end = 0;
            let mut append = |part: JsString| {
                part.copy_to(&mut out[end..end + part.len()]);
                end += part.len();
            };
            for (index, part) in parts.enumerate() {
                if index > 0 && !separator.is_empty() {
                    append(separator);
                }
                append(part);
            }
        }
        match length {
            0 => Self::empty(),
            _ if is_wide => Self::build::<u16>(vm, length, |out| fill(out, parts, separator)),
            _ => Self::build::<u8>(vm, length, |out| fill(out, parts, separator)),
        }
    }

    #[inline]
    pub fn check_length(vm: &mut Vm, length: usize) -> Completion<()> {
        if length > Self::MAX_LENGTH {
            Err(error::range_error(vm, "Invalid string length"))
        } else {
            gc::afford(vm, length)
        }
    }

    /// The units in `range`, which must lie within the string. Long results share the characters. A rope of a script's
    /// choosing must go through `flat` first.
    pub fn substring(self, vm: &mut Vm, range: std::ops::Range<usize>) -> Self {
        let length = range.len();
        if length == self.len() {
            return self;
        }
        let flat = self.flat_anyway(vm);
        match flat.chars().slice(range) {
            Chars::Latin1(bytes) if length < SHORTEST_ROPE => Self::copy_latin1(vm, bytes),
            chars => self.share(vm, chars),
        }
    }

    /// A string of some of this flat string's own characters.
    #[inline(never)]
    #[expect(unsafe_code)]
    fn share(self, vm: &mut Vm, chars: Chars) -> Self {
        let length = chars.len();
        let owner = if self.0.header.has(Self::SLICE) { self.link().get() } else { self };
        if length < SHORTEST_ROPE || length <= LONGEST_COPIED_SLICE && owner.len() / PINNING_RATIO > length {
            return Self::from_chars(vm, chars);
        }
        let flags = Self::SLICE | self.0.header.flags.get() & Self::WIDE;
        let slice = Self::allocate(vm, length, flags, size_of::<Link>());
        slice.0.data.set(chars.as_bytes().as_ptr());
        // SAFETY: the cell has room for the link.
        unsafe { slice.0.tail::<Self>().write(owner) };
        slice
    }

    #[inline]
    pub fn unit_at(self, vm: &mut Vm, index: usize) -> Option<u16> {
        self.flat(vm).map_or_else(|_| self.find_unit(index), |flat| flat.chars().get(index))
    }

    /// The one-unit string at `index`.
    #[inline]
    pub fn char_at(self, vm: &mut Vm, index: usize) -> Option<Self> {
        self.unit_at(vm, index).map(|unit| Self::from_unit(vm, unit))
    }

    #[inline(always)]
    pub fn equals(self, vm: &mut Vm, other: Self) -> bool {
        if self == other || self.len() != other.len() {
            return self == other;
        }
        let flags = [self, other].map(|it| it.0.header.flags.get());
        match (flags[0] & flags[1] & Self::ATOM, (flags[0] | flags[1]) & (Self::WIDE | Self::ROPE)) {
            (0, 0) => chars::are_equal(self.flat_chars().as_bytes(), other.flat_chars().as_bytes()),
            (0, _) => self.has_same_units(vm, other),
            _ => false,
        }
    }

    #[inline(never)]
    fn has_same_units(self, vm: &mut Vm, other: Self) -> bool {
        match (self.flat(vm), other.flat(vm)) {
            (Ok(left), Ok(right)) => left.chars() == right.chars(),
            _ => self.compare_leaves(other).is_eq(),
        }
    }

    /// The order of code units.
    #[inline]
    pub fn compare(self, vm: &mut Vm, other: Self) -> Ordering {
        match (self.flat(vm), other.flat(vm)) {
            (Ok(left), Ok(right)) => left.chars().cmp(&right.chars()),
            _ => self.compare_leaves(other),
        }
    }

    /// A hash of the contents, seeded per process.
    #[inline]
    pub fn hash(self, vm: &mut Vm) -> u32 {
        if self.0.hash.get() == 0 && self.flat(vm).is_err() {
            self.0.hash.set(self.hash_leaves());
        }
        self.flat_hash()
    }

    #[inline]
    fn flat_hash(self) -> u32 {
        match self.0.hash.get() {
            0 => {
                let hash = self.flat_chars().hash();
                if self.0.header.state() != smallblock_heap::State::STATIC {
                    self.0.hash.set(hash);
                }
                hash
            }
            hash => hash,
        }
    }

    /// Lone surrogates become U+FFFD.
    #[expect(unsafe_code)]
    pub fn to_utf8(self) -> String {
        let bytes = match self.halves().is_none().then(|| self.flat_chars()) {
            Some(Chars::Utf16(units)) => return String::from_utf16_lossy(units),
            None if self.is_wide() => return String::from_utf16_lossy(&self.to_utf16()),
            Some(Chars::Latin1(bytes)) => bytes.to_vec(),
            None => {
                let mut bytes = vec![0; self.len()];
                self.copy_to(&mut bytes);
                bytes
            }
        };
        if !bytes.is_ascii() {
            return bytes.into_iter().map(char::from).collect();
        }
        // SAFETY: ASCII is UTF-8.
        unsafe { String::from_utf8_unchecked(bytes) }
    }

    pub fn to_utf16(self) -> Vec<u16> {
        let mut units = vec![0; self.len()];
        self.copy_to(&mut units);
        units
    }
}

/// Lone surrogates become U+FFFD.
impl std::fmt::Display for JsString {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.to_utf8())
    }
}

/// A string whose characters are contiguous. It keeps them alive until it is dropped, across any allocation or call.
pub struct Flat(JsString);

impl Flat {
    #[inline(always)]
    pub fn chars(&self) -> Chars<'_> {
        self.0.flat_chars()
    }

    /// The text, if it is stored as ASCII.
    #[inline]
    #[expect(unsafe_code)]
    pub fn as_ascii(&self) -> Option<&str> {
        match self.chars() {
            // SAFETY: ASCII is UTF-8.
            Chars::Latin1(bytes) if bytes.is_ascii() => Some(unsafe { str::from_utf8_unchecked(bytes) }),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn string(&self) -> JsString {
        self.0
    }
}

impl Drop for Flat {
    #[inline(always)]
    fn drop(&mut self) {
        keep_alive(Value::from(self.0));
    }
}
