//! Interned identifiers.
//!
//! The first parse of a source meets every identifier in it, so later parses of its functions share that table
//! without adding to it, and a [`Name`] means the same in all of them. Well-known names are the same in every table.

use std::borrow::Cow;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, LazyLock};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(u32);

macro_rules! well_known_names {
    ($($name:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum WellKnown { $($name),* }
        impl Name { $(pub const $name: Name = Name(WellKnown::$name as u32);)* }
        const WELL_KNOWN: &[&str] = &[$($text),*];
    };
}

well_known_names! {
    // Reserved words, in the order of `token::KEYWORDS`.
    BREAK "break" CASE "case" CATCH "catch" CLASS "class" CONST "const" CONTINUE "continue" DEBUGGER "debugger"
    DEFAULT "default" DELETE "delete" DO "do" ELSE "else" ENUM "enum" EXPORT "export" EXTENDS "extends" FALSE "false"
    FINALLY "finally" FOR "for" FUNCTION "function" IF "if" IMPORT "import" IN "in" INSTANCEOF "instanceof" NEW "new"
    NULL "null" RETURN "return" SUPER "super" SWITCH "switch" THIS "this" THROW "throw" TRUE "true" TRY "try"
    TYPEOF "typeof" VAR "var" VOID "void" WHILE "while" WITH "with"
    // Reserved in strict code.
    IMPLEMENTS "implements" INTERFACE "interface" LET "let" PACKAGE "package" PRIVATE "private" PROTECTED "protected"
    PUBLIC "public" STATIC "static" YIELD "yield"
    // Restricted in some places.
    AWAIT "await" EVAL "eval" ARGUMENTS "arguments" ASYNC "async"
    AS "as" FROM "from" GET "get" META "meta" OF "of" SET "set" SOURCE "source" TARGET "target" USING "using" UNDEFINED "undefined"
    NAN "NaN" INFINITY "Infinity"
    // Variables that no source can spell.
    NEW_TARGET ".new.target" HOME_OBJECT ".home" ACTIVE_FUNCTION ".function" WITH_OBJECT ".with"
    EVAL_VARIABLES ".variables" DIRECT_EVAL ".eval" DEFAULT_EXPORT "*default*" FIELDS ".fields"
    COMPLETION ".completion"
}

impl Name {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// Whether the name means the same in every table.
    #[inline]
    pub fn is_well_known(self) -> bool {
        self.index() < WELL_KNOWN.len()
    }

    /// Whether the name is an identifier like any other wherever it stands.
    #[inline]
    pub(crate) fn is_ordinary(self) -> bool {
        self > Name::ASYNC
    }

    pub(crate) fn is_strict_reserved(self) -> bool {
        (Name::IMPLEMENTS..=Name::YIELD).contains(&self)
    }

    pub(crate) fn is_eval_or_arguments(self) -> bool {
        self == Name::EVAL || self == Name::ARGUMENTS
    }
}

/// Holds the first eight bytes, so that most look-ups never touch the text. Names are not empty: length 0 is a free slot.
#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    head: u64,
    length: u32,
    name: Name,
}

#[derive(Clone, Debug)]
pub struct Names {
    seed: u64,
    slots: Vec<Slot>,
    text: Vec<u8>,
    /// Name `n` is `text[bounds[n]..bounds[n + 1]]`.
    bounds: Vec<u32>,
}

static INITIAL: LazyLock<Arc<Names>> = LazyLock::new(|| {
    let seed = RandomState::new().hash_one(0);
    let mut names = Names { seed, slots: vec![Slot::default(); 256], text: Vec::new(), bounds: vec![0] };
    for text in WELL_KNOWN {
        names.insert(text.as_bytes());
    }
    Arc::new(names)
});

impl Names {
    /// The table of well-known names.
    pub(crate) fn initial() -> Arc<Names> {
        INITIAL.clone()
    }

    /// A table of the well-known names and of `texts`, none of which is empty, and the name of each text.
    pub fn of<'t>(texts: impl IntoIterator<Item = &'t [u8]>) -> (Arc<Names>, Vec<Name>) {
        let mut table = Self::initial();
        let names = texts.into_iter().map(|text| Self::intern(&mut table, text, 0, text.len())).collect();
        (table, names)
    }

    pub(crate) fn count(&self) -> usize {
        self.bounds.len() - 1
    }

    /// The bytes that the table occupies.
    pub(crate) fn size(&self) -> usize {
        size_of_val(&*self.slots) + self.text.len() + size_of_val(&*self.bounds)
    }

    #[inline]
    pub fn text(&self, name: Name) -> &[u8] {
        &self.text[self.bounds[name.index()] as usize..self.bounds[name.index() + 1] as usize]
    }

    pub fn display(&self, name: Name) -> Cow<'_, str> {
        String::from_utf8_lossy(self.text(name))
    }

    pub fn find(&self, text: &[u8]) -> Option<Name> {
        self.probe(text, head_of(text)).ok()
    }

    /// Interns `source[start..end]`, copying the table first if it is shared and lacks the name.
    #[inline(always)]
    pub(crate) fn intern(table: &mut Arc<Names>, source: &[u8], start: usize, end: usize) -> Name {
        let text = &source[start..end];
        let head = match source[start..].first_chunk() {
            Some(&word) => u64::from_le_bytes(word) & u64::MAX >> (64 - 8 * text.len().clamp(1, 8)),
            None => head_of(text),
        };
        table.probe(text, head).unwrap_or_else(|_| Arc::make_mut(table).insert(text))
    }

    /// The name, or else the free slot where it belongs.
    #[inline(always)]
    fn probe(&self, text: &[u8], head: u64) -> Result<Name, usize> {
        let mut hash = mix(self.seed ^ head);
        if let Some((_, &last)) = text.split_last_chunk().filter(|(before, _)| !before.is_empty()) {
            for &word in text[8..].as_chunks().0 {
                hash = mix(hash ^ u64::from_le_bytes(word));
            }
            hash = mix(hash ^ u64::from_le_bytes(last));
        }
        let mut index = hash as usize;
        loop {
            index &= self.slots.len() - 1;
            let slot = self.slots[index];
            if slot.length == 0 {
                return Err(index);
            }
            if slot.head == head
                && slot.length as usize == text.len()
                && (text.len() <= 8 || self.text(slot.name) == text)
            {
                return Ok(slot.name);
            }
            index += 1;
        }
    }

    #[cold]
    fn insert(&mut self, text: &[u8]) -> Name {
        let name = Name(self.bounds.len() as u32 - 1);
        self.text.extend_from_slice(text);
        self.bounds.push(self.text.len() as u32);
        if self.bounds.len() * 2 > self.slots.len() {
            self.slots = vec![Slot::default(); self.slots.len() * 2];
            (0..name.0).for_each(|older| self.place(Name(older)));
        }
        self.place(name);
        name
    }

    fn place(&mut self, name: Name) {
        let text = self.text(name);
        let slot = Slot { head: head_of(text), length: text.len() as u32, name };
        if let Err(index) = self.probe(text, slot.head) {
            self.slots[index] = slot;
        }
    }
}

fn head_of(text: &[u8]) -> u64 {
    text.iter().take(8).rev().fold(0, |head, &byte| head << 8 | u64::from(byte))
}

#[inline(always)]
fn mix(word: u64) -> u64 {
    let product = u128::from(word) * 0x9E37_79B9_7F4A_7C15;
    product as u64 ^ (product >> 64) as u64
}
