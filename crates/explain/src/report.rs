//! The report as data. Times are in milliseconds, and moments count from the isolate's start.

use serde::Serialize;
use smallblock::Tier;
use smallblock::debug::journal::{Compilation, FunctionIndex, Journal, PauseKind, ScriptIndex};

use crate::findings::{self, Finding, describe_deoptimization};
use crate::words::{milliseconds, tier_name};
use crate::{Place, Sources, Times};

/// What a run came to. It serializes to what `smallblock explain --json` prints.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub duration_ms: f64,
    /// The part of that in the parser and the compilers.
    pub compiling_ms: f64,
    pub pipeline: Pipeline,
    pub inline_caches: InlineCaches,
    pub collections: Collections,
    /// Those that were sampled or got machine code, with the most time first.
    pub functions: Vec<HotFunction>,
    /// The most costly first.
    pub findings: Vec<Finding>,
    /// In the order that they happened, with those that are no cause for a finding.
    pub deoptimizations: Vec<Exit>,
}

/// Counts of the program's own code, without the standard library's or the host's.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pipeline {
    pub scripts: usize,
    /// Those whose bytecode came from the code cache.
    pub cached_scripts: usize,
    pub source_bytes: usize,
    pub functions_run: usize,
    /// It does not count the functions inside them, which were only skimmed.
    pub functions_never_compiled: usize,
    pub bytes_never_compiled: usize,
    pub baseline_compilations: usize,
    pub optimized_compilations: usize,
    pub discarded_compilations: usize,
}

/// The program's accesses by name, by the most shapes that each held.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct InlineCaches {
    pub monomorphic: usize,
    pub polymorphic: usize,
    pub megamorphic: usize,
    /// Of the caches that were not megamorphic. Hits are not counted, since that would slow them down.
    pub misses: u64,
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Collections {
    pub minor: usize,
    pub full: usize,
    pub increments: usize,
    pub total_pause_ms: f64,
    pub longest_pause_ms: f64,
    pub peak_live_bytes: usize,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HotFunction {
    /// Its index in the journal.
    pub index: usize,
    pub name: String,
    pub place: Place,
    /// In its own code and the builtins that it called.
    pub own_ms: f64,
    /// With the functions that it called.
    pub total_ms: f64,
    /// That of the best code that it had at the end, inlined or not: `interpreter`, `baseline` or `optimizer`.
    pub tier: &'static str,
    /// When it last got there.
    pub tier_since_ms: f64,
    pub first_run_ms: f64,
    /// With those that inlined it.
    pub optimized_compilations: usize,
    pub discarded_compilations: usize,
}

/// A place where optimized code was left or made invalid.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Exit {
    pub time_ms: f64,
    /// The function whose code it was. The place may be in one that it inlined, or that changed what it relied on.
    pub function: String,
    pub place: Option<Place>,
    pub message: String,
    pub count: u32,
}

impl Report {
    pub fn new(sources: &Sources, times: &Times) -> Self {
        let journal = sources.journal;
        let exits = journal.deoptimizations.iter().map(|it| Exit {
            time_ms: milliseconds(it.time),
            function: sources.function_name(journal[it.compilation].function).into(),
            place: it.site.map(|site| sources.place(site)),
            message: describe_deoptimization(sources, it),
            count: it.count,
        });
        Self {
            duration_ms: milliseconds(times.duration),
            compiling_ms: milliseconds(journal.compiling.iter().map(|it| it.end - it.start).sum()),
            pipeline: pipeline(sources),
            inline_caches: inline_caches(sources),
            collections: collections(journal),
            functions: hot_functions(sources, times),
            findings: findings::find(sources, times),
            deoptimizations: exits.collect(),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("every key is a string")
    }
}

fn pipeline(sources: &Sources) -> Pipeline {
    let (journal, mut counts) = (sources.journal, Pipeline::default());
    for (_, script) in journal.scripts.iter().enumerate().filter(|it| sources.is_own(ScriptIndex(it.0))) {
        counts.scripts += 1;
        counts.cached_scripts += usize::from(script.is_cached);
        counts.source_bytes += script.text.len();
        counts.functions_never_compiled += script.uncompiled.len();
        counts.bytes_never_compiled += script.uncompiled.iter().map(|span| span.len()).sum::<usize>();
    }
    counts.functions_run = journal.functions.iter().filter(|it| sources.is_own(it.script) && !it.is_top_level).count();
    for compilation in journal.compilations.iter().filter(|it| sources.is_own(journal[it.function].script)) {
        counts.baseline_compilations += usize::from(compilation.tier == Tier::Baseline);
        counts.optimized_compilations += usize::from(compilation.tier == Tier::Optimizer);
        counts.discarded_compilations += usize::from(compilation.discarded.is_some());
    }
    counts
}

fn inline_caches(sources: &Sources) -> InlineCaches {
    let mut counts = InlineCaches::default();
    for access in sources.journal.accesses.iter().filter(|it| sources.is_own(sources.script_of(it.site))) {
        counts.misses += u64::from(access.misses);
        match access.shapes.len() {
            _ if access.is_megamorphic => counts.megamorphic += 1,
            1 => counts.monomorphic += 1,
            _ => counts.polymorphic += 1,
        }
    }
    counts
}

fn collections(journal: &Journal) -> Collections {
    let count = |kind| journal.pauses.iter().filter(|pause| pause.kind == kind).count();
    let durations = || journal.pauses.iter().map(|pause| pause.duration);
    Collections {
        minor: count(PauseKind::Minor),
        full: count(PauseKind::Full),
        increments: count(PauseKind::Increment),
        total_pause_ms: milliseconds(durations().sum()),
        longest_pause_ms: milliseconds(durations().max().unwrap_or_default()),
        peak_live_bytes: journal.pauses.iter().map(|pause| pause.live_bytes).max().unwrap_or(0),
    }
}

/// For each function, in order, its own compilations and those that inline it.
pub(crate) fn compilations_by_function(journal: &Journal) -> Vec<Vec<&Compilation>> {
    let mut all = vec![Vec::new(); journal.functions.len()];
    for compilation in &journal.compilations {
        compilation.inlined.iter().chain([&compilation.function]).for_each(|it| all[it.0].push(compilation));
    }
    all
}

fn hot_functions(sources: &Sources, times: &Times) -> Vec<HotFunction> {
    let describe = |(index, compilations): (usize, Vec<&Compilation>)| {
        let (function, first_run) = (FunctionIndex(index), sources.journal.functions[index].first_run);
        let (time, kept) = (times.of(function), compilations.iter().rev().filter(|it| it.discarded.is_none()));
        let (tier, installed) =
            kept.max_by_key(|it| it.tier).map_or((Tier::Interpreter, first_run), |it| (it.tier, it.installed));
        let demoted = compilations.iter().filter_map(|it| it.discarded).max().filter(|_| tier < Tier::Optimizer);
        (!time.total.is_zero() || !compilations.is_empty()).then(|| HotFunction {
            index,
            name: sources.function_name(function).into(),
            place: sources.function_place(function),
            own_ms: milliseconds(time.own),
            total_ms: milliseconds(time.total),
            tier: tier_name(tier),
            tier_since_ms: milliseconds(demoted.unwrap_or(installed)),
            first_run_ms: milliseconds(first_run),
            optimized_compilations: compilations.iter().filter(|it| it.tier == Tier::Optimizer).count(),
            discarded_compilations: compilations.iter().filter(|it| it.discarded.is_some()).count(),
        })
    };
    let mut functions =
        Vec::from_iter(compilations_by_function(sources.journal).into_iter().enumerate().filter_map(describe));
    functions.sort_by(|a, b| b.own_ms.total_cmp(&a.own_ms));
    functions
}
