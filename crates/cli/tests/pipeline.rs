//! What gets compiled, optimized and freed, as the engine's own counters tell it.

use smallblock::{Context, Counters, Isolate, Options, Tier};

fn run(context: &Context, source: &str) -> Counters {
    context.eval::<()>(source).unwrap_or_else(|error| panic!("{error}"));
    context.isolate().statistics().pipeline
}

fn context_up_to(max_tier: Tier) -> Context {
    Isolate::with_options(Options { max_tier, ..Options::default() }).new_context()
}

const HOT_LOOP: &str = "
    function add(x, y) { return x + y; }
    var sum = 0;
    for (var i = 0; i < 100000; i++) sum = add(sum, /b+/.exec('abbc').index);
    if (sum !== 100000) throw new Error(sum);";

#[test]
fn a_function_is_compiled_at_its_first_call_only() {
    let context = context_up_to(Tier::Optimizer);
    let declared = run(&context, "function a() { function inner() {} } var b = () => 1; class C { m() {} }");
    assert_eq!(declared.functions_linked, 1, "only the script has run");
    assert_eq!(run(&context, "a(); a(); a();").functions_linked, 3, "two scripts and `a` have run");
}

#[test]
fn the_same_source_is_compiled_once() {
    for (source, hits) in [
        ("1 + 1", 0),
        ("for (var i = 0; i < 5; i++) (0, eval)('1 + 1')", 4),
        ("function f(x) { return eval('x + 1') } for (var i = 0; i < 5; i++) f(i)", 4),
        ("for (var i = 0; i < 5; i++) new Function('x', 'return x')", 4),
    ] {
        let context = context_up_to(Tier::Optimizer);
        assert_eq!(run(&context, source).compilation_cache_hits, hits, "{source}");
        assert_eq!(run(&context, source).compilation_cache_hits, hits * 2 + 1 + hits.min(1), "again: {source}");
    }
}

#[test]
fn an_environment_is_freed_with_its_closure() {
    const MIB: usize = 1 << 20;
    let context = context_up_to(Tier::Interpreter);
    let live_after = |source| {
        run(&context, source);
        context.isolate().collect_garbage();
        context.isolate().statistics().live_bytes
    };
    let held = live_after(
        "function make() { const big = new Array(1 << 17).fill(0); return () => big; }
         var closures = Array.from({ length: 32 }, make);",
    );
    // A stale word on the stack may keep one or two alive.
    let released = live_after("closures.fill(null)");
    assert!(held > 32 * MIB && released < 4 * MIB, "{held} bytes, then {released}");
}

#[test]
fn the_interpreter_tier_makes_no_machine_code() {
    let counters = run(&context_up_to(Tier::Interpreter), HOT_LOOP);
    assert_eq!((counters.baseline_compilations, counters.optimizations), (0, 0));
}

#[cfg(all(target_arch = "x86_64", unix))]
mod machine_code {
    use super::*;

    #[test]
    fn the_baseline_tier_never_optimizes() {
        let counters = run(&context_up_to(Tier::Baseline), HOT_LOOP);
        assert_eq!((counters.baseline_compilations, counters.optimizations), (2, 0));
    }

    /// The optimizer has a thread of its own, so no number of calls is sure to be enough.
    fn run_until_optimized(context: &Context, source: &str) -> Counters {
        let before = context.isolate().statistics().pipeline.optimizations;
        let mut rounds = (0..100_000).map(|_| run(context, source));
        rounds.find(|counters| counters.optimizations > before).expect("hot code is optimized")
    }

    #[test]
    fn a_hot_function_is_optimized_and_recovers_from_a_wrong_guess() {
        // Only native builtins drive the calls, so that `add` is the one function that gets hot.
        let integers = "if (ones.values().reduce(add) !== 1000) throw new Error('wrong sum')";
        let strings = "if (letters.values().reduce(add) !== letters.join('')) throw new Error('wrong text')";
        let context = context_up_to(Tier::Optimizer);
        run(&context, "function add(x, y) { return x + y; }");
        run(&context, "var ones = Array(1000).fill(1), letters = Array(1000).fill('a');");

        run_until_optimized(&context, integers);
        assert_eq!(run(&context, integers).deoptimizations, 0);
        let recompiled = run_until_optimized(&context, strings);
        assert!(recompiled.deoptimizations > 0);

        let later = (0..50).fold(recompiled, |_, round| run(&context, [integers, strings][round % 2]));
        assert_eq!((later.optimizations, later.deoptimizations), (2, recompiled.deoptimizations));
    }

    #[test]
    fn a_hot_loop_is_optimized_while_it_runs() {
        let context = Isolate::with_options(Options { stress_jit: true, ..Options::default() }).new_context();
        assert!(run(&context, "for (var i = 0, sum = 0; i < 1000; i++) sum += i;").optimizations > 0);
    }

    #[test]
    fn stress_forces_deoptimizations() {
        let context =
            Isolate::with_options(Options { stress_jit: true, stress_deopt: true, ..Options::default() }).new_context();
        assert!(run(&context, HOT_LOOP).deoptimizations > 0);
    }
}
