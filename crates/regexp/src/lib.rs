//! ECMAScript regular expressions over Latin-1 and UTF-16 text.
//!
//! `parser` checks a pattern and builds an `ast`. On first use with each input width, `resolve` turns that into
//! `term`s and `lower` turns those into a `program`. The `matcher` picks start positions with a `prefilter` and runs
//! the program at each: in the `interpreter` at first, and as `native` code once the pattern is warm.
//!
//! ```
//! use smallblock_regexp::{Captures, Flags, Input, Matcher, Regex};
//! use std::sync::atomic::AtomicBool;
//!
//! let pattern: Vec<u16> = r"(\d+)px".encode_utf16().collect();
//! let regex = Regex::new(&pattern, Flags::parse("i").unwrap()).unwrap();
//! let mut captures = Captures::default();
//! let input = Input::Latin1(b"top: 12PX");
//! let found = Matcher::new(true).exec(&regex, input, 0, false, &mut captures, &AtomicBool::new(false));
//! assert_eq!((found, &*captures), (Ok(true), &[5, 9, 5, 7][..]));
//! ```

#![deny(unsafe_code)]

mod ast;
mod builder;
mod captures;
mod case;
mod charset;
mod class;
mod error;
mod flags;
mod input;
mod interpreter;
mod lower;
mod matcher;
#[cfg(native)]
mod native;
mod next;
mod parser;
mod prefilter;
mod program;
mod property;
mod resolve;
mod term;

use std::fmt;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

pub use ast::GroupName;
pub use captures::Captures;
pub use error::Error;
pub use flags::Flags;
pub use input::Input;
pub use matcher::{Abort, Matcher};

use input::Width;
use program::Program;

/// Checks a regular-expression literal. The error is the whole message of its `SyntaxError`.
pub fn validate(pattern: &[u16], flags: &str) -> Result<(), String> {
    let flags = Flags::parse(flags).ok_or("Invalid regular expression flags")?;
    parser::parse(pattern, flags).map(drop).map_err(|error| error.message(pattern, flags))
}

/// A valid pattern. It holds only its text until it is first run.
pub struct Regex {
    source: Box<[u16]>,
    flags: Flags,
    size: usize,
    capture_count: usize,
    names: Vec<GroupName>,
    programs: [OnceLock<Box<Program>>; 2],
}

impl Regex {
    pub fn new(pattern: &[u16], flags: Flags) -> Result<Regex, Error> {
        let ast::Pattern { size, capture_count, names, .. } = parser::parse(pattern, flags)?;
        Ok(Regex {
            source: pattern.into(),
            flags,
            size,
            capture_count: capture_count as usize,
            names,
            programs: Default::default(),
        })
    }

    #[inline]
    pub fn flags(&self) -> Flags {
        self.flags
    }

    /// The number of groups, including group 0, the whole match.
    #[inline]
    pub fn capture_count(&self) -> usize {
        self.capture_count
    }

    /// Each distinct name, in order of first appearance.
    #[inline]
    pub fn group_names(&self) -> &[GroupName] {
        &self.names
    }

    /// Its code units, and more for what expands to more. Compiling it takes time and memory in proportion.
    pub fn size(&self) -> usize {
        self.size
    }

    /// `None` if compiling it was interrupted.
    #[inline]
    fn program(&self, width: Width, interrupt: &AtomicBool) -> Option<&Program> {
        self.programs[width as usize].get().map(Box::as_ref).or_else(|| self.compile(width, interrupt))
    }

    #[cold]
    fn compile(&self, width: Width, interrupt: &AtomicBool) -> Option<&Program> {
        let pattern = parser::parse(&self.source, self.flags).expect("the pattern parsed when it was created");
        let root = resolve::resolve(&pattern, self.flags, width, interrupt)?;
        Some(self.programs[width as usize].get_or_init(|| Box::new(lower::lower(&pattern, &root, self.flags, width))))
    }
}

impl fmt::Debug for Regex {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "/{}/{}", String::from_utf16_lossy(&self.source), self.flags)
    }
}
