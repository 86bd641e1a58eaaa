//! Turns the syntax tree into [`Term`]s: applies the flags, evaluates classes, drops the characters that the
//! input cannot hold, and rewrites constructs that have a cheaper equivalent.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::Flags;
use crate::ast::{Class, Node, Pattern, Quantifier};
use crate::case::Case;
use crate::charset::{CharSet, LAST_SURROGATE, LEAD_SURROGATES, MAX_CODE_POINT};
use crate::class::{self, Members, until, word_characters};
use crate::input::Width;
use crate::term::{Kind, Term};

/// The longest exact repetition of one code unit that is spelled out.
const MAX_UNROLLED: u32 = 8;

/// `None` if it was interrupted. Operations on classes can take far longer than their text suggests.
pub fn resolve(pattern: &Pattern, flags: Flags, width: Width, interrupt: &AtomicBool) -> Option<Term> {
    let term = Resolver { pattern, flags, width, backward: false, interrupt }.node(&pattern.root);
    (!interrupt.load(Ordering::Relaxed)).then_some(term)
}

#[derive(Clone, Copy)]
struct Resolver<'a> {
    pattern: &'a Pattern,
    flags: Flags,
    width: Width,
    backward: bool,
    interrupt: &'a AtomicBool,
}

impl Resolver<'_> {
    fn node(&self, node: &Node) -> Term {
        match node {
            Node::Sequence(nodes) => sequence(self.nodes(nodes)),
            Node::Alternatives(nodes) => alternatives(self.nodes(nodes)),
            Node::Capture(group, body) => Term::new(Kind::Capture(*group, Box::new(self.node(body)))),
            Node::Modified(flags, body) => Resolver { flags: *flags, ..*self }.node(body),
            Node::Look { behind, negated, body } => {
                self.look(*behind, *negated, Resolver { backward: *behind, ..*self }.node(body))
            }
            Node::Repeat(quantifier, body) => repeat(*quantifier, self.node(body)),
            Node::Character(c) => self.character(*c),
            Node::Dot => self.dot(),
            Node::Class(class) => self.class(class),
            Node::Start => self.line_edge(true),
            Node::End => self.line_edge(false),
            Node::WordBoundary { negated } => self.boundary(*negated),
            Node::Backreference(group) => self.backreference(*group),
            Node::NamedBackreference(name) => self.named_backreference(name),
        }
    }

    fn nodes(&self, nodes: &[Node]) -> Vec<Term> {
        let mut terms = Vec::with_capacity(nodes.len());
        terms.extend(until(self.interrupt, nodes).map(|node| self.node(node)));
        terms
    }

    fn units(&self, set: CharSet) -> CharSet {
        set.up_to(self.width.max_unit())
    }

    fn character(&self, c: u32) -> Term {
        self.one_of(Case::of(self.flags).close(CharSet::range(c, c)))
    }

    fn one_of(&self, set: CharSet) -> Term {
        if self.width == Width::Utf16 && self.flags.either_unicode() {
            if let Some(c) = set.single().and_then(char::from_u32).filter(|c| c.len_utf16() == 2) {
                let unit = |&unit: &u16| Term::new(Kind::Unit(CharSet::range(unit.into(), unit.into())));
                return sequence(c.encode_utf16(&mut [0; 2]).iter().map(unit).collect());
            }
            if set.overlaps(LEAD_SURROGATES, LAST_SURROGATE) || set.overlaps(0x10000, MAX_CODE_POINT) {
                return Term::new(Kind::CodePoint(set));
            }
        }
        Term::new(Kind::Unit(self.units(set)))
    }

    fn dot(&self) -> Term {
        let excluded = if self.flags.dot_all() { CharSet::default() } else { CharSet::line_terminators() };
        self.one_of(excluded.complement())
    }

    /// A class tries its longest members first.
    #[inline(never)]
    fn class(&self, class: &Class) -> Term {
        let Members { characters, mut strings } = class::evaluate(class, self.flags, self.interrupt);
        let has_empty = strings.remove(&Vec::new());
        let mut strings: Vec<_> = strings.into_iter().collect();
        // Strings compete only if they share the character that is read first, so that one is tested once.
        let head = |string: &Vec<u32>| string[if self.backward { string.len() - 1 } else { 0 }];
        strings.sort_by_key(|string| (head(string), std::cmp::Reverse(string.len())));
        let mut choices = Vec::new();
        for family in strings.chunk_by(|a, b| head(a) == head(b)) {
            let tail = |string: &Vec<u32>| {
                let rest = if self.backward { &string[..string.len() - 1] } else { &string[1..] };
                sequence(rest.iter().map(|&c| self.character(c)).collect())
            };
            let mut parts = vec![self.character(head(&family[0])), alternatives(family.iter().map(tail).collect())];
            if self.backward {
                parts.reverse();
            }
            choices.push(sequence(parts));
        }
        choices.push(self.one_of(characters));
        choices.extend(has_empty.then(|| sequence(Vec::new())));
        alternatives(choices)
    }

    fn line_edge(&self, behind: bool) -> Term {
        let set = if self.flags.multiline() { self.units(CharSet::line_terminators()) } else { CharSet::default() };
        Term::new(Kind::Peek { set, behind, edge: true })
    }

    fn boundary(&self, negated: bool) -> Term {
        Term::new(Kind::Boundary { word: self.units(word_characters(self.flags)), negated })
    }

    fn look(&self, behind: bool, negated: bool, body: Term) -> Term {
        Term::new(match body.kind {
            Kind::Unit(set) if negated => Kind::Peek { set: self.units(set.complement()), behind, edge: true },
            Kind::Unit(set) => Kind::Peek { set, behind, edge: false },
            _ => Kind::Look { behind, negated, body: Box::new(body) },
        })
    }

    fn backreference(&self, group: u32) -> Term {
        Term::new(Kind::Backreference(group, Case::of(self.flags)))
    }

    /// All but one of the groups with this name are unset, and so match nothing.
    fn named_backreference(&self, name: &str) -> Term {
        let groups = self.pattern.names.iter().filter(|entry| entry.name == name).flat_map(|entry| &entry.groups);
        sequence(groups.map(|&group| self.backreference(group)).collect())
    }
}

/// The only term, or `combine` of them all.
fn combined(terms: Vec<Term>, combine: fn(Vec<Term>) -> Kind) -> Term {
    match <[Term; 1]>::try_from(terms) {
        Ok([term]) => term,
        Err(terms) => Term::new(combine(terms)),
    }
}

#[inline(never)]
fn sequence(terms: Vec<Term>) -> Term {
    let mut flat = Vec::with_capacity(terms.len());
    for term in terms {
        match term.kind {
            Kind::Sequence(inner) => flat.extend(inner),
            _ => flat.push(term),
        }
    }
    combined(flat, Kind::Sequence)
}

/// Neighbours that each match one code unit become one class.
#[inline(never)]
fn alternatives(mut terms: Vec<Term>) -> Term {
    let are_units = |first: &Term, second: &Term| first.unit().is_some() && second.unit().is_some();
    for units in terms.chunk_by_mut(are_units).filter(|units| units.len() > 1) {
        let ranges = Vec::from_iter(units.iter().filter_map(Term::unit).flat_map(CharSet::ranges).copied());
        units[0] = Term::new(Kind::Unit(CharSet::new(ranges)));
    }
    terms.dedup_by(|next, kept| are_units(next, kept));
    combined(terms, Kind::Alternatives)
}

#[inline(never)]
fn repeat(quantifier: Quantifier, body: Term) -> Term {
    let Quantifier { min, max, .. } = quantifier;
    // An optional iteration that consumes nothing is rejected, and required ones all do the same.
    if max == 0 || (body.max_length == 0 && min == 0) {
        return sequence(Vec::new());
    }
    if body.max_length == 0 || (min, max) == (1, 1) {
        return body;
    }
    match body.unit() {
        Some(set) if min == max && min <= MAX_UNROLLED => {
            sequence((0..min).map(|_| Term::new(Kind::Unit(set.clone()))).collect())
        }
        _ => Term::new(Kind::Repeat(quantifier, Box::new(body))),
    }
}
