//! Evaluates a class to the characters and strings that it matches.
//!
//! When case is ignored, every intermediate set is closed under case equivalence and every string is
//! canonical, so set operations and matching need not think about case.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::Flags;
use crate::ast::Class;
use crate::case::Case;
use crate::charset::CharSet;

const SPACES: [(u32, u32); 10] = [
    (0x09, 0x0D),
    (0x20, 0x20),
    (0xA0, 0xA0),
    (0x1680, 0x1680),
    (0x2000, 0x200A),
    (0x2028, 0x2029),
    (0x202F, 0x202F),
    (0x205F, 0x205F),
    (0x3000, 0x3000),
    (0xFEFF, 0xFEFF),
];

#[derive(Default)]
pub struct Members {
    pub characters: CharSet,
    /// Never one code point long.
    pub strings: BTreeSet<Vec<u32>>,
}

impl Members {
    fn new(characters: CharSet, strings: &[Vec<u32>], case: Case) -> Members {
        let singles = strings.iter().filter(|string| string.len() == 1).map(|string| string[0]..=string[0]).collect();
        let others = strings.iter().filter(|string| string.len() != 1);
        Members {
            characters: case.close(characters.union(&singles)),
            strings: others.map(|string| string.iter().map(|&c| case.canonical(c)).collect()).collect(),
        }
    }
}

pub fn word_characters(flags: Flags) -> CharSet {
    Case::of(flags).close(CharSet::new([(0x30, 0x39), (0x41, 0x5A), (0x5F, 0x5F), (0x61, 0x7A)]))
}

/// Once `interrupt` is set, the result means nothing.
pub fn evaluate(class: &Class, flags: Flags, interrupt: &AtomicBool) -> Members {
    let case = Case::of(flags);
    let characters = match class {
        &Class::Range(first, last) => case.close(CharSet::range(first, last)),
        Class::Digit => CharSet::range(0x30, 0x39),
        Class::Space => CharSet::new(SPACES),
        Class::Word => word_characters(flags),
        Class::Not(operand) => evaluate(operand, flags, interrupt).characters.complement(),
        Class::Property { property, negated: false } => {
            return Members::new(property.characters(), &property.strings(), case);
        }
        // `v` folds before it negates, and `u` afterwards.
        Class::Property { property, .. } if flags.unicode_sets() => case.close(property.characters()).complement(),
        Class::Property { property, .. } => case.close(property.characters().complement()),
        Class::Strings(strings) => return Members::new(CharSet::default(), strings, case),
        Class::Union(operands) => return union(operands, flags, interrupt),
        Class::Intersection(operands) => return filter(operands, flags, true, interrupt),
        Class::Difference(operands) => return filter(operands, flags, false, interrupt),
    };
    Members { characters, strings: BTreeSet::new() }
}

pub fn until<'a, T>(interrupt: &AtomicBool, items: &'a [T]) -> impl Iterator<Item = &'a T> {
    items.iter().take_while(|_| !interrupt.load(Ordering::Relaxed))
}

fn union(operands: &[Class], flags: Flags, interrupt: &AtomicBool) -> Members {
    let (mut plain, mut closed, mut strings) = (Vec::new(), Vec::new(), BTreeSet::new());
    for operand in until(interrupt, operands) {
        if let &Class::Range(first, last) = operand {
            plain.push((first, last));
        } else {
            let members = evaluate(operand, flags, interrupt);
            closed.extend_from_slice(members.characters.ranges());
            strings.extend(members.strings);
        }
    }
    closed.extend_from_slice(Case::of(flags).close(CharSet::new(plain)).ranges());
    Members { characters: CharSet::new(closed), strings }
}

/// The members of the first operand that are in all of the others, or in none of them.
fn filter(operands: &[Class], flags: Flags, keep_common: bool, interrupt: &AtomicBool) -> Members {
    let combine = |mut kept: Members, other: Members| {
        let removed = if keep_common { other.characters.complement() } else { other.characters };
        kept.characters = kept.characters.difference(&removed);
        kept.strings.retain(|string| other.strings.contains(string) == keep_common);
        kept
    };
    until(interrupt, operands).map(|operand| evaluate(operand, flags, interrupt)).reduce(combine).unwrap_or_default()
}
