//! What the page's timeline draws.

use serde_json::{Value, json};
use smallblock::Tier;
use smallblock::debug::journal::{Compilation, Journal, PauseKind};

use crate::report::compilations_by_function;
use crate::times::Activity;
use crate::words::{milliseconds, tier_name};
use crate::{HotFunction, Report, Times};

const SLICES: usize = 240;
const LANES: usize = 4;

pub fn timeline(journal: &Journal, times: &Times, report: &Report) -> Value {
    let compilations = compilations_by_function(journal);
    let lane = |it: &HotFunction| json!({ "function": it.index, "tiers": tiers(it, &compilations[it.index]) });
    let pauses = journal.pauses.iter().map(|pause| {
        let kind = match pause.kind {
            PauseKind::Minor => "minor collection",
            PauseKind::Increment => "increment",
            PauseKind::Full => "full collection",
        };
        json!([kind, milliseconds(pause.start), milliseconds(pause.duration)])
    });
    json!({
        "slices": slices(times),
        "lanes": Vec::from_iter(report.functions.iter().take(LANES).map(lane)),
        "pauses": Vec::from_iter(pauses),
    })
}

/// For each equal part of the run, the share of each activity, in the order of `ACTIVITIES` in `timeline.js`.
fn slices(times: &Times) -> Vec<[f32; 6]> {
    let (mut slices, mut start) = (vec![[0.0; 6]; SLICES], 0.0);
    for &(moment, activity) in &times.activities {
        let end = moment.div_duration_f32(times.duration) * SLICES as f32;
        let column = match activity {
            Activity::Running(tier) => Some(tier as usize),
            Activity::Builtin => Some(3),
            Activity::Compiling => Some(4),
            Activity::Collecting => Some(5),
            Activity::Outside => None,
        };
        for (index, slice) in slices.iter_mut().enumerate().take(end.ceil() as usize).skip(start as usize) {
            column.inspect(|&column| slice[column] += end.min(index as f32 + 1.0) - f32::max(start, index as f32));
        }
        start = end;
    }
    slices
}

/// Each moment when the best code that a function has changes, with the new tier.
fn tiers(function: &HotFunction, compilations: &[&Compilation]) -> Vec<(f64, &'static str)> {
    let mut moments = Vec::from_iter(compilations.iter().flat_map(|it| [Some(it.installed), it.discarded]).flatten());
    moments.sort();
    let changes = moments.into_iter().map(|moment| {
        let valid =
            compilations.iter().filter(|it| it.installed <= moment && it.discarded.is_none_or(|end| end > moment));
        (milliseconds(moment), tier_name(valid.map(|it| it.tier).max().unwrap_or(Tier::Interpreter)))
    });
    let mut tiers = Vec::from_iter([(function.first_run_ms, tier_name(Tier::Interpreter))].into_iter().chain(changes));
    tiers.dedup_by_key(|change| change.1);
    tiers
}
