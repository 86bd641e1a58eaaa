//! Shapes in words: what one has, and how several differ.

use std::collections::BTreeSet;

use smallblock::debug::journal::{Journal, Shape, ShapeIndex, Storage};

use crate::words::{list, shortened};

const MOST_KEYS: usize = 6;

/// The shapes that added its properties, in order.
fn steps(journal: &Journal, shape: ShapeIndex) -> Vec<&Shape> {
    let lineage = std::iter::successors(Some(&journal[shape]), |shape| shape.parent.map(|parent| &journal[parent]));
    let mut steps = Vec::from_iter(lineage.filter(|shape| shape.parent.is_some()));
    steps.reverse();
    steps
}

fn keys(journal: &Journal, shape: ShapeIndex) -> Vec<&str> {
    steps(journal, shape).into_iter().map(|shape| &*shape.key).collect()
}

/// `{x, y}`, `Point {x, y}` or `string`. A long one is shown from where it parts from all of `others`.
pub fn describe(journal: &Journal, index: ShapeIndex, others: &[ShapeIndex]) -> String {
    let (shape, own) = (&journal[index], keys(journal, index));
    let class = if shape.class == "Object" { String::new() } else { format!("{} ", shape.class) };
    let shared = |&other: &ShapeIndex| own.iter().zip(keys(journal, other)).take_while(|(a, b)| *a == b).count();
    let shared = others.iter().filter(|&&other| other != index).map(shared).max().unwrap_or(0);
    let skipped = (shared + 2).min(own.len()).saturating_sub(MOST_KEYS);
    let shown = own[skipped..].iter().take(MOST_KEYS).map(|key| shortened(key, 24));
    let ellipsis = |is_needed: bool| is_needed.then(|| "…".to_owned());
    let all = ellipsis(skipped > 0).into_iter().chain(shown).chain(ellipsis(own.len() > skipped + MOST_KEYS));
    match shape.storage {
        Storage::Primitive => shape.class.clone(),
        Storage::Dictionary => format!("{class}{{dictionary}}"),
        Storage::Watched => format!("{class}{{watched}}"),
        Storage::Slots { .. } if own.is_empty() && !class.is_empty() => shape.class.clone(),
        Storage::Slots { .. } => format!("{class}{{{}}}", Vec::from_iter(all).join(", ")),
    }
}

/// The most basic way in which some shapes differ.
pub struct Difference {
    /// Follows "2 shapes".
    pub description: String,
    pub advice: String,
}

fn distinct<T: Ord>(shapes: &[ShapeIndex], part: impl Fn(ShapeIndex) -> T) -> BTreeSet<T> {
    shapes.iter().copied().map(part).collect()
}

fn quoted<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    list(names.into_iter().map(|name| format!("`{}`", shortened(name, 24))), "and")
}

pub fn difference(journal: &Journal, shapes: &[ShapeIndex]) -> Difference {
    let any = |storage| shapes.iter().any(|&shape| journal[shape].storage == storage);
    let classes = distinct(shapes, |shape| &*journal[shape].class);
    let key_sets = distinct(shapes, |shape| BTreeSet::from_iter(keys(journal, shape)));
    let attributes = |shape: ShapeIndex| {
        (journal[shape].is_extensible, Vec::from_iter(steps(journal, shape).iter().map(|it| it.is_plain)))
    };
    let (description, advice) = if any(Storage::Primitive) {
        (
            "of different types".into(),
            "Give this code one type of value, or give each type a function of its own.".into(),
        )
    } else if any(Storage::Dictionary) {
        (
            "of which some are dictionaries".into(),
            "Keep these objects in shape: delete none of their properties, and use a `Map` for keys that are data."
                .into(),
        )
    } else if classes.iter().eq(&["Function"]) {
        (
            "of functions that differ in their own properties".into(),
            "Call these functions directly, and keep their data on plain objects.".into(),
        )
    } else if any(Storage::Watched) {
        (
            "of which some belong to a single prototype or namespace, which the engine watches".into(),
            "Nothing, if this is one object; otherwise make these objects instances of one class.".into(),
        )
    } else if classes.len() > 1 {
        (
            format!("of the classes {}", quoted(classes)),
            "Use one class for these objects, or give each class its own copy of this code.".into(),
        )
    } else if distinct(shapes, |shape| journal[shape].prototype).len() > 1 {
        (
            "that differ in their prototypes".into(),
            "Make the class or prototype once, outside the code that makes the objects.".into(),
        )
    } else if key_sets.len() > 1 {
        let all = BTreeSet::from_iter(key_sets.iter().flatten().copied());
        let optional = quoted(all.into_iter().filter(|key| !key_sets.iter().all(|set| set.contains(key))));
        (
            format!("of which only some have {optional}"),
            format!(
                "Give every object {optional} when it is made, in one order, with `undefined` where there is no value."
            ),
        )
    } else if distinct(shapes, |shape| keys(journal, shape)).len() > 1 {
        (
            "with the same properties in different orders".into(),
            format!(
                "Create the properties in the same order everywhere, as in `{}`.",
                describe(journal, shapes[0], shapes)
            ),
        )
    } else if distinct(shapes, attributes).len() > 1 {
        (
            "that differ in their attributes".into(),
            "Freeze, seal or define the properties of all these objects alike, or of none.".into(),
        )
    } else {
        (
            "with the same properties, but made with room for different numbers of them".into(),
            "Make all these objects in one way, such as by a literal that lists every property.".into(),
        )
    };
    Difference { description, advice }
}
