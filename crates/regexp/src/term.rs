//! A pattern for one input width, free of flags, with the facts that lowering needs cached on each term.
//!
//! Lengths count code units. `first` and `transparent` describe matching forward only.

use std::ops::Range;

use crate::ast::{Quantifier, UNBOUNDED};
use crate::case::Case;
use crate::charset::CharSet;
use crate::next::Next;

pub enum Kind {
    /// One code unit.
    Unit(CharSet),
    /// One code point of UTF-16 input, from a set with surrogates or astral characters.
    CodePoint(CharSet),
    /// Tests the adjacent code unit without consuming it; `edge` is the verdict if there is none.
    Peek {
        set: CharSet,
        behind: bool,
        edge: bool,
    },
    Boundary {
        word: CharSet,
        negated: bool,
    },
    Sequence(Vec<Term>),
    Alternatives(Vec<Term>),
    Capture(u32, Box<Term>),
    Look {
        behind: bool,
        negated: bool,
        body: Box<Term>,
    },
    Repeat(Quantifier, Box<Term>),
    Backreference(u32, Case),
}

pub struct Term {
    pub kind: Kind,
    /// What comes next when the term matches, apart from the matches that `transparent` admits.
    pub first: Next,
    /// Whether the term may match without consuming anything, whatever comes next.
    pub transparent: bool,
    pub min_length: u32,
    pub max_length: u32,
    /// The capture groups inside.
    pub groups: Range<u32>,
}

impl Term {
    pub fn new(kind: Kind) -> Term {
        let (first, transparent) = first(&kind);
        let (min_length, max_length) = lengths(&kind);
        let groups = groups(&kind);
        Term { kind, first, transparent, min_length, max_length, groups }
    }

    /// What comes next if this term and then `follow` are to match.
    pub fn first_before(&self, follow: Next) -> Next {
        if self.transparent { self.first | follow } else { self.first }
    }

    pub fn unit(&self) -> Option<&CharSet> {
        if let Kind::Unit(set) = &self.kind { Some(set) } else { None }
    }

    /// Whether every match begins at the start of the input or, if not `at_start`, ends at its end.
    pub fn is_anchored(&self, at_start: bool) -> bool {
        match &self.kind {
            Kind::Peek { set, behind, .. } => *behind == at_start && set.is_empty(),
            Kind::Sequence(terms) => {
                (if at_start { terms.first() } else { terms.last() }).is_some_and(|term| term.is_anchored(at_start))
            }
            Kind::Alternatives(terms) => terms.iter().all(|term| term.is_anchored(at_start)),
            Kind::Capture(_, body) => body.is_anchored(at_start),
            _ => false,
        }
    }

    /// Whether every match of this term sets `group`.
    pub fn always_captures(&self, group: u32) -> bool {
        match &self.kind {
            _ if !self.groups.contains(&group) => false,
            Kind::Capture(own, body) => *own == group || body.always_captures(group),
            Kind::Sequence(terms) => terms.iter().any(|term| term.always_captures(group)),
            _ => false,
        }
    }
}

fn first(kind: &Kind) -> (Next, bool) {
    match kind {
        Kind::Unit(set) | Kind::CodePoint(set) => (Next::of(set, false), false),
        Kind::Peek { set, behind: false, edge } => (Next::of(set, *edge), false),
        Kind::Look { behind: false, negated: false, body } if !body.transparent => (body.first, false),
        Kind::Peek { .. } | Kind::Boundary { .. } | Kind::Look { .. } => (Next::NOTHING, true),
        Kind::Sequence(terms) => {
            let opaque = terms.iter().position(|term| !term.transparent);
            let leading = &terms[..opaque.map_or(terms.len(), |index| index + 1)];
            (leading.iter().fold(Next::NOTHING, |first, term| first | term.first), opaque.is_none())
        }
        Kind::Alternatives(terms) => {
            terms.iter().fold((Next::NOTHING, false), |(first, any), term| (first | term.first, any | term.transparent))
        }
        Kind::Capture(_, body) => (body.first, body.transparent),
        Kind::Repeat(quantifier, body) => (body.first, body.transparent || quantifier.min == 0),
        Kind::Backreference(..) => (Next::ANYTHING, true),
    }
}

fn lengths(kind: &Kind) -> (u32, u32) {
    match kind {
        Kind::Unit(_) => (1, 1),
        Kind::CodePoint(_) => (1, 2),
        Kind::Peek { .. } | Kind::Boundary { .. } | Kind::Look { .. } => (0, 0),
        Kind::Sequence(terms) => terms.iter().fold((0, 0), |(min, max), term| {
            (term.min_length.saturating_add(min), term.max_length.saturating_add(max))
        }),
        Kind::Alternatives(terms) => {
            terms.iter().fold((UNBOUNDED, 0), |(min, max), term| (term.min_length.min(min), term.max_length.max(max)))
        }
        Kind::Capture(_, body) => (body.min_length, body.max_length),
        Kind::Repeat(Quantifier { min, max, .. }, body) => {
            (body.min_length.saturating_mul(*min), body.max_length.saturating_mul(*max))
        }
        Kind::Backreference(..) => (0, UNBOUNDED),
    }
}

fn groups(kind: &Kind) -> Range<u32> {
    match kind {
        Kind::Sequence(terms) | Kind::Alternatives(terms) => {
            let ranges = terms.iter().map(|term| term.groups.clone()).filter(|groups| !groups.is_empty());
            ranges.reduce(|first, last| first.start..last.end).unwrap_or(0..0)
        }
        Kind::Capture(group, body) => *group..body.groups.end.max(group + 1),
        Kind::Look { body, .. } | Kind::Repeat(_, body) => body.groups.clone(),
        _ => 0..0,
    }
}
