//! Whatever a script does, it ends in a result or a typed error, and its isolate runs the next one.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use smallblock::{Context, Error, Function, IntoJs, Isolate, Options, Tier};

fn in_every_tier(options: Options, check: impl Fn(&Context)) {
    let tiers = [Tier::Interpreter, Tier::Baseline, Tier::Optimizer].map(|max_tier| Options { max_tier, ..options });
    for options in tiers.into_iter().chain([Options { stress_jit: true, ..options }]) {
        let context = Isolate::with_options(options).new_context();
        check(&context);
        context.isolate().set_time_limit(None);
        assert_eq!(context.eval::<Vec<i32>>("Array.from({ length: 9999 }, (_, i) => [i]).at(-1)").unwrap(), [9998]);
    }
}

const ENDLESS: &[&str] = &[
    "for (;;);",
    "for (;;) try { for (;;); } catch {} finally { continue; }",
    "[1].forEach(() => { for (;;); })",
    "(function again() { Promise.resolve().then(again); })()",
    "(async () => { for (;;) await 0; })()",
    "(function twice(n) { if (n) twice(n - 1), twice(n - 1); })(200)",
    "for (const _ of { [Symbol.iterator]: () => ({ next: () => ({}), return() { for (;;); } }) });",
    "/^(a+)+$/.test('a'.repeat(40) + '!')",
    "Array.prototype.indexOf.call({ length: 2 ** 53 - 1 }, 1)",
    "for (;;) new Array(2 ** 32 - 1).indexOf(1)",
    "for (;;) Array.from({ length: 1e6 }, Math.random).sort()",
    "for (;;) (7n ** 50000000n).toString()",
];

#[test]
fn a_time_limit_ends_any_script() {
    in_every_tier(Options::default(), |context| {
        context.isolate().set_time_limit(Some(Duration::from_millis(20)));
        for source in ENDLESS {
            assert!(matches!(context.eval::<()>(source), Err(Error::TimedOut)), "{source}");
        }
    });
}

#[test]
fn another_thread_ends_a_script() {
    in_every_tier(Options::default(), |context| {
        let (handle, (started, has_started)) = (context.isolate().terminate_handle(), std::sync::mpsc::channel());
        assert!(!handle.terminate(), "nothing is running");
        context.set_function("started", move || started.send(())).unwrap();
        let stopper = std::thread::spawn(move || has_started.recv().is_ok() && handle.terminate());
        assert!(matches!(context.eval::<()>("started(); for (;;);"), Err(Error::Terminated)));
        assert!(stopper.join().unwrap());
    });
}

#[test]
fn a_heap_limit_ends_any_growth() {
    const LIMIT: usize = 16 << 20;
    in_every_tier(Options { heap_limit: LIMIT, ..Options::default() }, |context| {
        for source in [
            "for (let list; ; ) list = { list };",
            "for (const all = []; ; ) try { all.push('x'.repeat(1000)); } catch {}",
            "for (let text = 'x'; ; ) text += text;",
            "for (const all = []; ; ) all.push(0);",
            "new Array(1e8).fill(0)",
            "for (const all = []; ; ) all.push(new Uint8Array(1 << 20));",
            "new ArrayBuffer(1 << 30)",
            "new SharedArrayBuffer(1 << 30)",
            "for (const map = new Map(); ; ) map.set(map.size, 0);",
            "for (let object = {}, i = 0; ; i++) object['key' + i] = i;",
            "JSON.stringify(new Array(1e4).fill('x'.repeat(1e4)))",
            "(function spawn() { Promise.resolve().then(spawn); Promise.resolve().then(spawn); })()",
        ] {
            let outcome = context.eval::<()>(source);
            assert!(matches!(outcome, Err(Error::OutOfMemory)), "{source}: {outcome:?}");
            assert!(context.isolate().statistics().live_bytes <= LIMIT + LIMIT / 10 + (2 << 20), "{source}");
        }
    });
}

#[test]
fn depth_is_an_error_even_on_a_small_stack() {
    let check = |context: &Context| {
        let nested = format!("{}1{}", "(".repeat(100_000), ")".repeat(100_000));
        for source in [
            "(function f() { f(); })()",
            "(function f() { [1].map(f); })()",
            &nested,
            "JSON.stringify(JSON.parse('['.repeat(1e6) + ']'.repeat(1e6)))",
        ] {
            assert!(
                matches!(context.eval::<()>(source), Err(Error::Exception(thrown)) if thrown.class == "RangeError"),
                "{:.40}",
                source
            );
        }
    };
    std::thread::Builder::new()
        .stack_size(256 << 10)
        .spawn(move || in_every_tier(Options::default(), check))
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn a_host_function_s_panic_reaches_the_caller() {
    in_every_tier(Options::default(), |context| {
        context.set_function("check", |n: i32| assert!(n < 300_000, "too many")).unwrap();
        context
            .scope(|scope| {
                let relay = Function::with_scope(scope, "relay", |scope, arguments| {
                    let ignored = arguments.get(0).cast::<Function>()?.call(scope, (), ());
                    ignored.is_ok().into_js(scope)
                });
                scope.global().set(scope, "relay", relay)
            })
            .unwrap();
        let source = "try { relay(() => { for (let i = 0; ; i++) check(i); }); } finally { globalThis.went = true; }";
        let panic = catch_unwind(AssertUnwindSafe(|| context.eval::<()>(source))).unwrap_err();
        assert_eq!(panic.downcast_ref::<&str>(), Some(&"too many"));
        assert_eq!(context.get::<Option<bool>>("went").unwrap(), None);
    });
}
