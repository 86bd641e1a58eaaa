//! A profile's samples, as time in the journal's functions.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use smallblock::debug::journal::{self, FunctionIndex, Journal};
use smallblock::debug::{self, Point, Profile};
use smallblock::{Error, HandleScope, Result, Tier};

const INTERVAL: Duration = Duration::from_micros(500);

/// Where a run's time went. The default is for a run that was not sampled.
#[derive(Default)]
pub struct Times {
    /// From the isolate's start.
    pub(crate) duration: Duration,
    functions: HashMap<FunctionIndex, FunctionTime>,
    /// Without the time in builtins.
    pub(crate) points: HashMap<(FunctionIndex, Point), Duration>,
    /// The moment that each sample ends at, in order.
    pub(crate) activities: Vec<(Duration, Activity)>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct FunctionTime {
    /// With the builtins that it called, but not the collector or the compilers.
    pub own: Duration,
    pub total: Duration,
}

#[derive(Clone, Copy)]
pub(crate) enum Activity {
    Running(Tier),
    Builtin,
    Collecting,
    Compiling,
    Outside,
}

/// Samples an isolate that has [`Trace::journal`](smallblock::Trace::journal).
pub struct Stopwatch(Instant);

impl Stopwatch {
    pub fn start(scope: &mut HandleScope) -> Result<Self> {
        let start = Instant::now();
        debug::start_profiling(scope, INTERVAL).map(|()| Self(start))
    }

    /// Fails if the journal is off, or something else has stopped the profiler.
    pub fn stop(self, scope: &mut HandleScope) -> Result<(Journal, Times)> {
        let end = Instant::now();
        let profile = debug::stop_profiling(scope).ok_or_else(|| Error::new("The profiler has been stopped"))?;
        let mut journal = journal::read(scope).ok_or_else(|| Error::new("The isolate keeps no journal"))?;
        let mut times = Times { duration: end.saturating_duration_since(journal.started), ..Times::default() };
        // Stopping the profiler takes a collection, which is none of the program's.
        journal.pauses.retain(|pause| pause.start < times.duration);
        let indices = Vec::from_iter(profile.functions.iter().map(|function| journal::index_of(scope, function)));
        times.add(&journal, &profile, &indices, self.0.saturating_duration_since(journal.started));
        Ok((journal, times))
    }
}

impl Times {
    pub(crate) fn of(&self, function: FunctionIndex) -> FunctionTime {
        self.functions.get(&function).copied().unwrap_or_default()
    }

    /// `indices` are those of the profile's functions, and `start` is when it began.
    fn add(&mut self, journal: &Journal, profile: &Profile, indices: &[Option<FunctionIndex>], start: Duration) {
        let baselines = journal.compilations.iter().filter(|it| it.tier == Tier::Baseline);
        let baselines = HashMap::<_, _>::from_iter(baselines.map(|it| (it.function, it.installed)));
        let (mut previous, mut seen) = (Duration::ZERO, HashSet::new());
        self.activities.push((start, Activity::Outside));
        for sample in &profile.samples {
            let (length, moment) = (sample.time.saturating_sub(previous), start + sample.time);
            previous = sample.time;
            let stack =
                std::iter::successors(sample.node, |&node| profile.nodes[node].caller).map(|it| profile.nodes[it]);
            let functions = stack.enumerate().filter_map(|(depth, node)| Some((indices[node.function]?, depth, node)));
            seen.clear();
            for (function, ..) in functions.clone().filter(|it| seen.insert(it.0)) {
                self.functions.entry(function).or_default().total += length;
            }
            let latest = journal.compiling[..journal.compiling.partition_point(|it| it.start <= moment)].last();
            let is_compiling = latest.is_some_and(|it| it.contains(&moment));
            let innermost = functions.clone().next().filter(|_| !sample.is_collecting && !is_compiling);
            innermost.inspect(|it| self.functions.entry(it.0).or_default().own += length);
            let activity = match innermost {
                Some((function, 0, node)) => {
                    *self.points.entry((function, node.point)).or_default() += length;
                    Activity::Running(match baselines.get(&function) {
                        _ if node.is_optimized => Tier::Optimizer,
                        Some(&installed) if installed <= moment => Tier::Baseline,
                        _ => Tier::Interpreter,
                    })
                }
                _ if sample.is_collecting => Activity::Collecting,
                _ if is_compiling => Activity::Compiling,
                _ if sample.node.is_some() => Activity::Builtin,
                _ => Activity::Outside,
            };
            self.activities.push((moment, activity));
        }
    }
}
