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

#[cfg(test)]
mod tests {
    use smallblock::debug::{ProfileNode, Sample};
    use smallblock::{Isolate, Options, Trace};

    use super::*;
    use crate::{Report, Sources};

    /// `outer` calls `inner`, which calls a builtin. Each has a polymorphic access. A sample is a millisecond in one of the
    /// three, or in the collector on its behalf.
    fn report(samples: &[(usize, bool)]) -> Report {
        let options = Options { trace: Trace { journal: true, ..Trace::default() }, ..Options::default() };
        let context = Isolate::with_options(options).new_context();
        let source = "const inner = (o) => o.a, outer = (o) => o.a + inner(o); outer({ a: 1 }); outer({ b: 1, a: 1 })";
        context.eval::<()>(source).unwrap();
        let mut journal = context.scope(journal::read).unwrap();
        journal.compiling = vec![Duration::from_micros(9500)..Duration::from_micros(10_500)];
        let indices = ["outer", "inner", "builtin"];
        let indices = indices.map(|name| journal.functions.iter().position(|it| it.name == name).map(FunctionIndex));
        let node = |function: usize| ProfileNode {
            caller: function.checked_sub(1),
            function,
            point: Point::default(),
            is_optimized: false,
        };
        let sample = |(end, &(node, is_collecting))| Sample {
            time: Duration::from_millis(end),
            node: Some(node),
            is_collecting,
        };
        let (nodes, samples) = ((0..3).map(node).collect(), (1..).zip(samples).map(sample).collect());
        let mut times = Times::default();
        let profile = Profile { functions: Vec::new(), nodes, samples, duration: Duration::ZERO };
        times.add(&journal, &profile, &indices, Duration::ZERO);
        Report::new(&Sources::new(&journal, None), &times)
    }

    #[test]
    fn own_time_has_builtins_but_neither_the_collector_nor_the_compilers() {
        let samples = [[(0, false); 2], [(1, false); 2], [(2, false); 2], [(1, true); 2], [(1, false); 2]].concat();
        let times =
            report(&samples).functions.into_iter().map(|it| format!("{} {} {}", it.name, it.own_ms, it.total_ms));
        assert_eq!(Vec::from_iter(times), ["inner 5 8", "outer 2 10"]);
    }

    #[test]
    fn the_finding_in_the_hotter_function_comes_first() {
        let first = |node| report(&[(node, false); 3]).findings.remove(0).function;
        assert_eq!([first(0), first(1)], ["outer", "inner"]);
    }
}
