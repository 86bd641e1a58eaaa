//! Prints each cost of embedding for Smallblock and for rquickjs, and their ratio.

use std::hint::black_box;
use std::time::{Duration, Instant};

use embedding_bench::time;
use serde::{Deserialize, Serialize};
use smallblock::{Context, Error, Function, HandleScope, Isolate, Serde};

const CALLS: u32 = 1_000_000;
const HOT_LOOP: &str =
    "(function () { let sum = 0; for (let i = 0; i < 1e6; i++) sum = add(sum, 0.5); return sum; })()";

#[derive(Serialize, Deserialize, PartialEq)]
struct Line {
    product: String,
    quantity: u32,
    price: f64,
    tags: Vec<String>,
}

#[derive(Serialize, Deserialize, PartialEq)]
struct Order {
    customer: String,
    paid: bool,
    lines: Vec<Line>,
}

impl Order {
    /// About 1 KB as JSON.
    fn sample() -> Self {
        let line = |number| Line {
            product: format!("Product number {number}"),
            quantity: number,
            price: 19.99,
            tags: vec!["boxed".into(), "fragile".into()],
        };
        Self { customer: "Example Trading Company".into(), paid: true, lines: (0..12).map(line).collect() }
    }
}

fn resident_kib() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").expect("memory is measured on Linux");
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).expect("Linux reports it");
    line.trim_end_matches("kB").trim().parse().expect("a number")
}

/// What each of many takes. They are returned, so that the next measurement cannot reuse their memory.
fn kib_each<T>(count: u32, make: impl Fn() -> T) -> (f64, Vec<T>) {
    let (before, all) = (resident_kib(), (0..count).map(|_| make()).collect());
    ((resident_kib() - before) / f64::from(count), all)
}

fn row(name: &str, unit: &str, scale: f64, ours: f64, theirs: f64) {
    println!("{name:<38} {:>8.1} {:>8.1} {unit:<3} {:>6.3}", ours * scale, theirs * scale, ours / theirs);
}

fn ours_in(isolate: &Isolate) -> Context {
    let context = isolate.new_context();
    assert_eq!(context.eval::<i32>("1 + 1").unwrap(), 2);
    context
}

fn theirs_in(runtime: &rquickjs::Runtime) -> rquickjs::Context {
    let context = rquickjs::Context::full(runtime).unwrap();
    assert_eq!(context.with(|scope| scope.eval::<i32, _>("1 + 1")).unwrap(), 2);
    context
}

fn main() {
    let (new_ours, new_theirs) = (|| ours_in(&Isolate::new()), || theirs_in(&rquickjs::Runtime::new().unwrap()));
    println!("{:<38} {:>8} {:>8}      ratio", "", "ours", "rquickjs");
    let (ours, theirs) = (kib_each(10_000, new_ours), kib_each(1000, new_theirs));
    row("Idle isolate and context", "KiB", 1.0, ours.0, theirs.0);
    let _idle = (ours, theirs);
    row(
        "New isolate and context, 1 + 1, drop",
        "µs",
        1e6,
        time(500, || drop(new_ours())),
        time(500, || drop(new_theirs())),
    );

    let (isolate, runtime) = (Isolate::new(), rquickjs::Runtime::new().unwrap());
    row(
        "New context, 1 + 1, drop",
        "µs",
        1e6,
        time(10_000, || drop(ours_in(&isolate))),
        time(500, || drop(theirs_in(&runtime))),
    );

    let (ours, theirs) = (ours_in(&isolate), theirs_in(&runtime));
    ours.set_function("add", |a: f64, b: f64| a + b).unwrap();
    theirs
        .with(|scope| scope.globals().set("add", rquickjs::Function::new(scope.clone(), |a: f64, b: f64| a + b)))
        .unwrap();
    let our_loop = time(5, || assert_eq!(ours.eval::<f64>(HOT_LOOP).unwrap(), 5e5));
    let their_loop = time(1, || assert_eq!(theirs.with(|scope| scope.eval::<f64, _>(HOT_LOOP)).unwrap(), 5e5));
    row("Hot script calls host add", "ns", 1e9 / f64::from(CALLS), our_loop, their_loop);

    let our_call = ours.scope(|scope| {
        let add = scope.eval("(a, b) => a + b").unwrap().cast::<Function>().unwrap();
        time(CALLS, || assert_eq!(add.call(scope, (), (black_box(1), 2)).unwrap().to::<i32>(scope).unwrap(), 3))
    });
    let their_call = theirs.with(|scope| {
        let add: rquickjs::Function = scope.eval("(a, b) => a + b").unwrap();
        time(CALLS, || assert_eq!(add.call::<_, i32>((black_box(1), 2)).unwrap(), 3))
    });
    row("Host calls script add", "ns", 1e9, our_call, their_call);

    let order = Order::sample();
    let our_trip = ours.scope(|scope| {
        let identity = scope.eval("(x) => x").unwrap().cast::<Function>().unwrap();
        let trip = |scope: &mut HandleScope| identity.call(scope, (), (Serde(&order),))?.to::<Serde<Order>>(scope);
        time(2000, || assert!(scope.nested(trip).unwrap().0 == order))
    });
    let their_trip = theirs.with(|scope| {
        let identity: rquickjs::Function = scope.eval("(x) => x").unwrap();
        let trip = || identity.call((rquickjs_serde::to_value(scope.clone(), &order).unwrap(),)).unwrap();
        time(500, || assert!(rquickjs_serde::from_value::<Order>(trip()).unwrap() == order))
    });
    row("1 KB struct in and out", "µs", 1e6, our_trip, their_trip);

    let before = resident_kib();
    let churn = |count| {
        (0..count).for_each(|_| drop(ours_in(&isolate)));
        (resident_kib() - before) / 1024.0
    };
    println!(
        "\nGrowth after 100,000 contexts and after a million: {:.0} MiB, {:.0} MiB",
        churn(100_000),
        churn(900_000)
    );

    const LIMIT: Duration = Duration::from_millis(100);
    ours.isolate().set_time_limit(Some(LIMIT));
    for source in [
        "for (;;);",
        "/^(a+)+$/.test('a'.repeat(40) + '!')",
        "for (const a = Array.from({ length: 5e5 }, Math.random); ; ) a.slice().sort()",
        "for (const a = new Float64Array(5e6).map(Math.random); ; ) a.slice().sort()",
        "for (;;) new Array(2 ** 32 - 1).indexOf(1)",
        "for (;;) 7n ** 50000000n",
        "for (const n = 1n << 50000000n; ; ) n.toString()",
        "for (let source = 'a.b(c, [d]);'.repeat(1e6); ; ) Function(source += ';')",
    ] {
        let start = Instant::now();
        assert!(matches!(ours.eval::<()>(source), Err(Error::TimedOut)));
        println!("{:>6.1} ms past the limit: {source}", (start.elapsed() - LIMIT).as_secs_f64() * 1e3);
    }
}
