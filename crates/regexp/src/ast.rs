//! The syntax tree of a pattern. Classes stay unevaluated, so that checking a pattern builds no Unicode set.
//!
//! The parser bounds the tree's depth, which lets every later stage recurse over it.

use crate::Flags;
use crate::property::Property;

/// The upper bound of `*` and `+`.
pub const UNBOUNDED: u32 = u32::MAX;

pub struct Pattern {
    pub root: Node,
    /// As [`Regex::size`](crate::Regex::size) gives it.
    pub size: usize,
    /// Includes group 0, the whole match.
    pub capture_count: u32,
    pub names: Vec<GroupName>,
    pub has_backreferences: bool,
}

/// A name and the groups that bear it. At most one of them takes part in a match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GroupName {
    pub name: String,
    pub groups: Vec<u32>,
}

#[derive(Clone, Copy)]
pub struct Quantifier {
    pub min: u32,
    pub max: u32,
    pub greedy: bool,
}

pub enum Node {
    Character(u32),
    Dot,
    Class(Class),
    Start,
    End,
    WordBoundary { negated: bool },
    Sequence(Vec<Node>),
    Alternatives(Vec<Node>),
    Capture(u32, Box<Node>),
    Modified(Flags, Box<Node>),
    Look { behind: bool, negated: bool, body: Box<Node> },
    Repeat(Quantifier, Box<Node>),
    Backreference(u32),
    NamedBackreference(String),
}

pub enum Class {
    Range(u32, u32),
    Digit,
    Space,
    Word,
    Property { property: Property, negated: bool },
    Strings(Vec<Vec<u32>>),
    Not(Box<Class>),
    Union(Vec<Class>),
    Intersection(Vec<Class>),
    Difference(Vec<Class>),
}

impl Class {
    /// The syntactic test that decides whether a class may be negated.
    pub fn may_contain_strings(&self) -> bool {
        match self {
            Class::Property { property, .. } => property.has_strings(),
            Class::Strings(strings) => strings.iter().any(|string| string.len() != 1),
            Class::Union(operands) => operands.iter().any(Class::may_contain_strings),
            Class::Intersection(operands) => operands.iter().all(Class::may_contain_strings),
            Class::Difference(operands) => operands.first().is_some_and(Class::may_contain_strings),
            _ => false,
        }
    }
}
