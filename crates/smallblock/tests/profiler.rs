//! The sampling profiler finds the running function in every tier.

#![cfg(unix)]

use std::time::Duration;

use smallblock::debug::{self, Profile};
use smallblock::{Isolate, Options, Tier};

fn stacks(profile: &Profile) -> impl Iterator<Item = String> {
    profile.samples.iter().map(|sample| {
        let nodes = std::iter::successors(sample.node, |&node| profile.nodes[node].caller);
        Vec::from_iter(nodes.map(|node| &*profile.functions[profile.nodes[node].function].name)).join("<")
    })
}

#[test]
fn samples_name_scripts_builtins_and_inlined_calls() {
    let source = "
        function inner(list) { let sum = 0; for (let i = 0; i < list.length; i++) sum += list[i] % 7; return sum }
        function outer(list) { return inner(list) + JSON.stringify(list).length }
        var list = Array.from({ length: 50 }, (_, i) => i);";
    for max_tier in [Tier::Interpreter, Tier::Baseline, Tier::Optimizer] {
        let options = Options { max_tier, compiles_in_background: false, ..Options::default() };
        let mut missing = vec!["inner<outer<", "stringify<outer<"];
        Isolate::with_options(options).new_context().scope(|scope| {
            scope.eval(source).unwrap();
            // However busy the machine is, samples come in the end.
            for _ in 0..1000 {
                debug::start_profiling(scope, Duration::from_micros(100)).unwrap();
                scope.eval("for (let i = 0; i < 10000; i++) outer(list)").unwrap();
                let profile = debug::stop_profiling(scope).unwrap();
                stacks(&profile).for_each(|stack| missing.retain(|wanted| *wanted != stack));
                if missing.is_empty() {
                    break;
                }
            }
            assert!(missing.is_empty(), "{max_tier:?} never showed {missing:?}");
            assert!(debug::stop_profiling(scope).is_none());
        });
    }
}
