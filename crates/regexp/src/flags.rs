//! The flags of a regular expression. `u` and `v` are never both set.

use std::fmt::{self, Write};

/// The letters in the order in which `flags` lists them; a letter's index is its bit.
const LETTERS: &str = "dgimsuvy";

/// A valid combination of flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(u8);

macro_rules! accessors {
    ($($name:ident $letter:literal $bit:literal,)*) => {$(
        #[doc = concat!("Whether `", $letter, "` is set.")]
        #[inline]
        pub const fn $name(self) -> bool {
            self.0 & (1 << $bit) != 0
        }
    )*};
}

impl Flags {
    accessors! {
        has_indices "d" 0,
        global "g" 1,
        ignore_case "i" 2,
        multiline "m" 3,
        dot_all "s" 4,
        unicode "u" 5,
        unicode_sets "v" 6,
        sticky "y" 7,
    }

    /// Returns `None` for an unknown or repeated letter, and for `u` with `v`.
    pub fn parse(text: &str) -> Option<Flags> {
        let mut bits = 0;
        for letter in text.chars() {
            let bit = Flags::bit(letter)?;
            if bits & bit != 0 {
                return None;
            }
            bits |= bit;
        }
        Flags::from_bits(bits)
    }

    /// Whether pattern and input are read as code points: `u` or `v`.
    #[inline]
    pub const fn either_unicode(self) -> bool {
        self.unicode() || self.unicode_sets()
    }

    /// One bit for each of `dgimsuvy`, starting from the lowest.
    #[inline]
    pub const fn bits(self) -> u8 {
        self.0
    }

    /// The inverse of [`Flags::bits`].
    #[inline]
    pub const fn from_bits(bits: u8) -> Option<Flags> {
        let flags = Flags(bits);
        if flags.unicode() && flags.unicode_sets() { None } else { Some(flags) }
    }

    pub(crate) fn bit(letter: char) -> Option<u8> {
        LETTERS.find(letter).map(|index| 1 << index)
    }

    /// The flags inside a group such as `(?i-m:...)`.
    pub(crate) fn modified(self, added: u8, removed: u8) -> Flags {
        Flags((self.0 | added) & !removed)
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        LETTERS.char_indices().filter(|(bit, _)| self.0 & (1 << bit) != 0).try_for_each(|(_, c)| out.write_char(c))
    }
}
