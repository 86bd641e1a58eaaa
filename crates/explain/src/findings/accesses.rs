//! Accesses to properties that have seen more than one shape.

use std::collections::BTreeSet;

use smallblock::debug::journal::Access;

use super::{Draft, Kind, grouped};
use crate::Sources;
use crate::shapes::difference;

/// A look-up in the shared table, which optimized code makes by a call.
const MEGAMORPHIC_WEIGHT: usize = 12;

pub fn find(sources: &Sources) -> Vec<Draft> {
    let slow = sources.journal.accesses.iter().filter(|access| access.is_megamorphic || access.shapes.len() > 1);
    let key =
        |access: &Access| (access.site.function, access.is_megamorphic, BTreeSet::from_iter(access.shapes.clone()));
    grouped(slow.map(|access| (key(access), access))).iter().map(|group| draft(sources, group)).collect()
}

fn draft(sources: &Sources, group: &[&Access]) -> Draft {
    let Access { site, shapes, misses, is_megamorphic, key, .. } = group[0];
    let (expression, count) = (sources.expression(*site, false), shapes.len());
    // A cache that gives up for its number of shapes has missed about once for each.
    let (message, advice) = if *is_megamorphic && *misses as usize > 3 * count {
        (
            format!(
                "{expression} is megamorphic: what it had cached went out of date {} times",
                *misses as usize - count
            ),
            format!("Define `{key}` once, and do not go on deleting it, redefining it or changing prototypes."),
        )
    } else {
        let difference = difference(sources.journal, shapes);
        let (state, bound) = if *is_megamorphic { ("megamorphic", "at least ") } else { ("polymorphic", "") };
        (format!("{expression} is {state}: it saw {bound}{count} shapes {}", difference.description), difference.advice)
    };
    let (kind, weight) =
        if *is_megamorphic { (Kind::Megamorphic, MEGAMORPHIC_WEIGHT) } else { (Kind::Polymorphic, count - 1) };
    let sites = group.iter().map(|access| access.site).collect();
    Draft { kind, sites, weight: weight * group.len(), message, shapes: shapes.clone(), advice }
}
