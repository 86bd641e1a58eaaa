//! Whatever a script does, it ends in a result or a typed error, and its isolate runs the next one.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use smallblock::{Context, Error, Function, IntoJs, Isolate, Options, Script, Tier};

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
    r"RegExp('[\\0-\\u{10ffff}]'.repeat(1e5), 'iu').test('€')",
    "/a{99999}b/.test('a'.repeat(1e7))",
    "RegExp('(?=a*$)'.repeat(3e4)).test('a'.repeat(1e7))",
    "'a'.replace(/(?<n>a)/, '$<'.repeat(2e6))",
    "Array(1e6).fill('a'.repeat(1e6)).indexOf('a'.repeat(1e6 - 1) + 'b')",
    "Array(1e6).fill(1n << 8000000n).includes((1n << 8000000n) + 1n)",
    "var [a, b] = ['a'.repeat(3e7), 'a'.repeat(3e7)]; Function('x = a === b;'.repeat(2e4))()",
    "new BigInt64Array(Array(1e6).fill('0'.repeat(1e6)))",
    "Math.max(...Array(1e5).fill('1'.repeat(1e6)))",
    "{ let proxy = {}; for (let i = 0; i < 60; i++) proxy = new Proxy(proxy, proxy); proxy.x }",
    "Array.prototype.indexOf.call({ length: 2 ** 53 - 1 }, 1)",
    "for (;;) new Array(2 ** 32 - 1).indexOf(1)",
    "for (;;) Array.from({ length: 1e6 }, Math.random).sort()",
    "var source = 'function f() { a.b(c, [d]); }'.repeat(1e6); for (let i = 0; ; i++) Function(source + i)",
    "for (;;) (7n ** 50000000n).toString()",
];

#[test]
fn a_time_limit_ends_any_script() {
    in_every_tier(Options::default(), |context| {
        context.isolate().set_time_limit(Some(Duration::from_millis(100)));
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
            "Array.from({ length: 40 }, () => new SharedArrayBuffer(0, { maxByteLength: 4 << 20 })).forEach((it) => it.grow(4 << 20))",
            "for (const cells = new Int32Array(new SharedArrayBuffer(4)); ; ) Atomics.waitAsync(cells, 0, 0);",
            "{ const x = (1n << 30_000_000n) - 1n; x * x }",
            "Error.stackTraceLimit = 9e3; eval(`(function ${'f'.repeat(3e4)}(n) { n ? arguments.callee(n - 1) : new Error().stack })(9e3)`)",
            "RegExp('a|'.repeat(3e6)).test('')",
            "eval(`() => /${'a|'.repeat(1e6)}/`)",
            "RegExp('(?:'.repeat(200) + '(a)'.repeat(1e4) + ')*'.repeat(200)).test('')",
            r"RegExp('(?<n>a)|'.repeat(1e3) + '\\k<n>'.repeat(1e3)).test('')",
            "('a' + 'é'.repeat(4e6)).localeCompare('A' + 'é'.repeat(4e6))",
            "for (const map = new Map(); ; ) map.set(map.size, 0);",
            "for (let object = {}, i = 0; ; i++) object['key' + i] = i;",
            "JSON.stringify(new Array(1e4).fill('x'.repeat(1e4)))",
            "JSON.parse('['.repeat(8e6))",
            "new Uint8Array(4e6).sort((a, b) => Math.sign(a - b))",
            "new Array(1e6).fill(1.5).sort()",
            "'\\ufdfa'.repeat(2e6).normalize('NFKD')",
            "eval(`function* g() { let ${Array.from({ length: 6e3 }, (_, i) => 'a' + i)}; ${'yield a0.b;'.repeat(2e4)} } g()`)",
            "(function spawn() { Promise.resolve().then(spawn); Promise.resolve().then(spawn); })()",
        ] {
            let outcome = context.eval::<()>(source);
            assert!(matches!(outcome, Err(Error::OutOfMemory)), "{source}: {outcome:?}");
            assert!(context.isolate().statistics().live_bytes <= LIMIT + LIMIT / 10 + (2 << 20), "{source}");
        }
    });
}

#[test]
fn backtracking_takes_no_more_than_the_heap_may() {
    let source = "/^(?:ab|a)*c/.test('ab'.repeat(1e6))";
    assert!(!Context::new().eval::<bool>(source).unwrap());
    let limited = Isolate::with_options(Options { heap_limit: 4 << 20, ..Options::default() }).new_context();
    assert!(matches!(limited.eval::<bool>(source), Err(Error::Exception(thrown)) if thrown.class == "RangeError"));
}

#[test]
fn an_error_s_frames_are_bounded() {
    let source = "Error.stackTraceLimit = 9e3; eval(`(function ${'f'.repeat(3e4)}(n) { n ? arguments.callee(n - 1) : null.x })(9e3)`)";
    let Err(Error::Exception(thrown)) = Context::new().eval::<()>(source) else { panic!("it throws") };
    assert!((10..100).contains(&thrown.frames.len()));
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

/// Each script keeps what it makes in `kept`, so that a collection afterwards shows how far it got.
#[test]
fn no_single_step_passes_the_heap_limit() {
    const LIMIT: usize = 16 << 20;
    const ROPES: &str = "kept = Array.from({ length: 9 }, (_, i) => 'x'.repeat(6e6) + i); var [a, b, c, d, e] = kept;";
    let reads = [
        "seen = [a[0], b[0], c[0], d[0], e[0]]",
        "kept.sort()",
        "kept.indexOf(a.slice(1) + 'y')",
        "kept.join('')",
        "new Set(kept)",
        "({ [a]: 0, [b]: 0, [c]: 0, [d]: 0, [e]: 0 })",
        "kept.map(String.prototype.trim.call, String.prototype.trim)",
        "a.toUpperCase(), /y/.test(b), c.substring(1), +d, Date.parse(e)",
        "const unit = (text) => text.charCodeAt(0); for (let i = 0; i < 1e5; i++) unit('ab'); seen = kept.map(unit)",
    ];
    let growths = [
        "kept = '\\u1234'.repeat(15e6); kept[0]",
        "kept = {}; for (let i = 0; ; i++) Object.defineProperty(kept, -i, { value: 0 });",
        "kept = []; for (let i = 0; ; i++) Reflect.set(kept, i, 0);",
        "kept = new Array(1e6).fill(0); Object.defineProperty(kept, 0, { writable: false })",
        "kept = []; kept.length = 3e7; Object.defineProperty(kept, 2e7, Object.getOwnPropertyDescriptor([0], 0))",
        "kept = eval(`() => [${'a,'.repeat(2e6)}]`)",
        "kept = []; for (const source = '_=>_,'.repeat(1e3); ; ) kept.push(eval(`() => [${source + kept.length}]`));",
    ];
    in_every_tier(Options { heap_limit: LIMIT, ..Options::default() }, |context| {
        for source in reads.map(|read| format!("{ROPES} {{ {read} }}")).into_iter().chain(growths.map(String::from)) {
            let outcome = context.eval::<()>(&source);
            assert!(matches!(outcome, Err(Error::OutOfMemory)), "{source}: {outcome:?}");
            context.isolate().collect_garbage();
            let live = context.isolate().statistics().live_bytes;
            assert!(live <= LIMIT + LIMIT / 10 + (2 << 20), "{source}: {live}");
            ["kept", "a", "b", "c", "d", "e"].into_iter().for_each(|name| context.set(name, 0).unwrap());
            context.isolate().collect_garbage();
        }
    });
}

#[test]
fn a_rope_that_the_heap_has_no_room_for_still_reads_truly() {
    in_every_tier(Options { heap_limit: 8 << 20, ..Options::default() }, |context| {
        let source = "var a = 'xy'.repeat(2e6), b = 'xy'.repeat(2e6), c = a + 'z', ballast = new ArrayBuffer(5e6);
            var unit = c[4e6], same = a === b, less = b < c";
        assert!(matches!(context.eval::<()>(source), Err(Error::OutOfMemory)));
        let is_true = "(unit ?? 'z') === 'z' && same !== false && less !== false && c.length === 4e6 + 1";
        assert!(context.eval::<bool>(is_true).unwrap());
    });
}

#[test]
fn sources_that_a_script_keeps_count_toward_the_heap_limit() {
    const LIMIT: usize = 8 << 20;
    in_every_tier(Options { heap_limit: LIMIT, ..Options::default() }, |context| {
        for keep in ["kept.push(Function(source + count))", "try { eval(source + ')'); } catch (e) { kept.push(e); }"] {
            let source = format!("{{ const kept = [], source = ' '.repeat(1e5); for (count = 0; ; count++) {keep} }}");
            assert!(matches!(context.eval::<()>(&source), Err(Error::OutOfMemory)), "{keep}");
            let kept = context.get::<usize>("count").unwrap() * 100_000;
            assert!((LIMIT / 2..=LIMIT + LIMIT / 10 + (2 << 20)).contains(&kept), "{keep}: {kept}");
        }
    });
}

#[test]
fn code_that_is_dropped_stops_counting() {
    in_every_tier(Options { heap_limit: 4 << 20, ..Options::default() }, |context| {
        context.eval::<()>("for (let i = 0; i < 200; i++) eval(' '.repeat(1e5) + `(() => ${i})()`);").unwrap();
        (0..100).for_each(|i| context.eval::<()>(&format!("{i}{}", " ".repeat(100_000))).unwrap());
    });
}

#[test]
fn a_time_limit_ends_a_compilation() {
    let context = Context::new();
    context.isolate().set_time_limit(Some(Duration::from_millis(1)));
    // Only a parse that went on to the end would find the error.
    let source = "a.b(c, [d]);".repeat(4_000_000) + ")";
    assert!(matches!(context.scope(|scope| Script::compile(scope, "long.js", source)), Err(Error::TimedOut)));
}
