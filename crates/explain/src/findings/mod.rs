//! What kept code slow, and what to change.

mod accesses;
mod deoptimizations;
mod dictionaries;

use std::collections::{HashMap, HashSet};
use std::time::Duration;

pub(crate) use deoptimizations::describe as describe_deoptimization;
use serde::Serialize;
use smallblock::debug::Point;
use smallblock::debug::journal::{Dictionary, FunctionIndex, ShapeIndex, Site, Storage};

use crate::sources::{Place, Sources};
use crate::words::milliseconds;
use crate::{Times, shapes};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    Polymorphic,
    Megamorphic,
    Deoptimization,
    Dictionary,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub kind: Kind,
    pub place: Place,
    /// The other accesses in the function that saw the same shapes.
    pub also: Vec<Place>,
    pub function: String,
    /// The time in the function's own code.
    pub function_ms: f64,
    /// A rough guess at how much of that the finding is to blame for. It gives findings their order.
    pub estimated_ms: f64,
    /// What happened. Here and in the advice, code is in backticks.
    pub message: String,
    pub shapes: Vec<SeenShape>,
    pub advice: String,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SeenShape {
    /// Its index in the journal.
    pub index: usize,
    pub description: String,
    pub made_at: Vec<Place>,
}

/// A finding before it has a cost.
struct Draft {
    kind: Kind,
    /// Not empty, and all in one function.
    sites: Vec<Site>,
    /// How many ordinary instructions it is taken to be worth.
    weight: usize,
    message: String,
    shapes: Vec<ShapeIndex>,
    advice: String,
}

/// The values of `items` by their keys, in the order that each key first comes.
fn grouped<K: Eq + std::hash::Hash, T>(items: impl Iterator<Item = (K, T)>) -> Vec<Vec<T>> {
    let (mut indices, mut groups) = (HashMap::new(), Vec::<Vec<T>>::new());
    for (key, item) in items {
        let index = *indices.entry(key).or_insert(groups.len());
        groups.resize_with(groups.len().max(index + 1), Vec::new);
        groups[index].push(item);
    }
    groups
}

/// One for each line. A dictionary's are the places that made dictionaries of objects with its prototype.
fn origins(sources: &Sources, shape: ShapeIndex) -> Vec<Place> {
    const MOST: usize = 4;
    let (journal, shape) = (sources.journal, &sources.journal[shape]);
    let is_related =
        |it: &&Dictionary| shape.storage == Storage::Dictionary && journal[it.shape].prototype == shape.prototype;
    let conversions = journal.dictionaries.iter().filter(is_related).map(|it| it.site);
    let sites = shape.origins.iter().copied().chain(conversions).take(MOST);
    let mut places = Vec::from_iter(sites.map(|site| sources.place(site)));
    places.dedup_by_key(|place| (place.script, place.line));
    places
}

/// The findings in the program's own scripts, most costly first.
///
/// A function's time is shared among its instructions and its findings by their weights. An access costs at least the
/// time that was sampled at it.
pub(crate) fn find(sources: &Sources, times: &Times) -> Vec<Finding> {
    let journal = sources.journal;
    let mut drafts = [accesses::find, deoptimizations::find, dictionaries::find]
        .map(|find| find(sources))
        .into_iter()
        .flatten()
        .collect::<Vec<_>>();
    drafts.retain(|draft| sources.is_own(sources.script_of(draft.sites[0])));
    drafts.sort_by_key(|draft| std::cmp::Reverse(draft.weight));
    let mut weights = HashMap::<FunctionIndex, usize>::new();
    for Draft { sites, weight, .. } in &drafts {
        *weights.entry(sites[0].function).or_insert_with(|| journal[sites[0].function].bytecode.len()) += weight;
    }
    let finish = |Draft { kind, sites, weight, message, shapes, advice }| {
        let (function, seen) = (sites[0].function, |&index: &ShapeIndex| SeenShape {
            index: index.0,
            description: shapes::describe(journal, index, &shapes),
            made_at: origins(sources, index),
        });
        let mut places = Vec::from_iter(sites.iter().map(|&site| sources.place(site)));
        let points =
            HashSet::<_>::from_iter(places.iter().map(|it| Point { line: it.line as u32 - 1, column: it.column - 1 }));
        let sampled: Duration = points.into_iter().filter_map(|point| times.points.get(&(function, point))).sum();
        let share = times.of(function).own.mul_f64(weight as f64 / weights[&function].max(1) as f64);
        Finding {
            kind,
            place: places.remove(0),
            also: places,
            function: sources.function_name(function).into(),
            function_ms: milliseconds(times.of(function).own),
            estimated_ms: milliseconds(if kind == Kind::Deoptimization { share } else { share.max(sampled) }),
            message,
            shapes: shapes.iter().map(seen).collect(),
            advice,
        }
    };
    let mut findings = Vec::from_iter(drafts.into_iter().map(finish));
    findings.sort_by(|a, b| b.estimated_ms.total_cmp(&a.estimated_ms));
    findings
}
