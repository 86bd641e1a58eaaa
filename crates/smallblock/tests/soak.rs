//! A rules service under abuse: threads share isolates, and requests time out, run out of memory, panic or are abandoned.
//! Nothing may grow. `SOAK_MINUTES` makes it go on for longer than its few rounds.

#![cfg(target_os = "linux")]

mod process;

use std::future::{Future, pending};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Mutex;
use std::task::Waker;
use std::time::{Duration, Instant};

use peak_alloc::PeakAlloc;
use process::resident_mib;
use smallblock::{Error, Function, GlobalTemplate, Isolate, Options};

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

const THREADS: u64 = 3;
const REQUESTS_PER_ROUND: u64 = 60;
const FEWEST_ROUNDS: u64 = 20;

fn new_isolate() -> Isolate {
    Isolate::with_options(Options { heap_limit: 8 << 20, ..Options::default() })
}

fn template() -> GlobalTemplate {
    GlobalTemplate::new().with(|scope| {
        let functions = [
            ("creditOf", Function::new_async(scope, "creditOf", async |name: String| name.len() as u32)),
            ("never", Function::new_async(scope, "never", async || pending::<u32>().await)),
            // This way of panicking prints nothing.
            ("fail", Function::new(scope, "fail", || -> u32 { resume_unwind(Box::new("fail")) })),
        ];
        functions.into_iter().try_for_each(|(name, function)| scope.global().set(scope, name, function))
    })
}

/// Every request has source text, names, shapes, a pattern and hot code of its own.
fn serve(isolate: &Isolate, template: &GlobalTemplate, serial: u64, choice: u64) {
    let context = isolate.new_context_from(template).unwrap();
    let work = format!(
        "class Order {{ key{serial} = 1; total(n) {{ return this.key{serial} + n }} }}
        let sum = 0;
        for (let i = 0; i < 4000; i++) sum = new Order().total(sum) + /x{serial}/.test('y' + (i & 1));"
    );
    let run = |ending: &str| pollster::block_on(context.eval_async::<u32>(&format!("{work} {ending}")));
    match choice % 12 {
        0 => {
            let stopper = isolate.terminate_handle();
            context.set_function("stop", move || stopper.terminate()).unwrap();
            assert!(matches!(run("stop(); for (;;);"), Err(Error::Terminated)));
        }
        1 => assert!(matches!(
            run("for (const all = []; ; ) all.push(new Array(1000).fill(sum));"),
            Err(Error::OutOfMemory)
        )),
        2 => assert!(catch_unwind(AssertUnwindSafe(|| run("[1].map(fail)"))).is_err()),
        3 => assert!(matches!(run("(function f() { f() })()"), Err(Error::Exception(_)))),
        4 => {
            let source = format!("{work} never()");
            let mut abandoned = Box::pin(context.eval_async::<u32>(&source));
            assert!(abandoned.as_mut().poll(&mut std::task::Context::from_waker(Waker::noop())).is_pending());
        }
        5 => {
            let own = new_isolate();
            own.set_time_limit(Some(Duration::from_micros(choice % 5000)));
            assert!(matches!(own.new_context().eval::<()>(&format!("{work} for (;;);")), Err(Error::TimedOut)));
        }
        _ => assert_eq!(run("creditOf('ada').then((credit) => sum + credit)").unwrap(), 4003),
    }
}

/// The first isolate lives throughout, and the second is replaced now and then while other threads use it.
fn round(isolates: &[Mutex<Isolate>; 2], template: &GlobalTemplate, number: u64) {
    let requests = |thread: u64| {
        for request in 0..REQUESTS_PER_ROUND {
            let serial = (number * THREADS + thread) * REQUESTS_PER_ROUND + request;
            let choice = serial.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
            if choice.is_multiple_of(31) {
                *isolates[1].lock().unwrap() = new_isolate();
            }
            let isolate = isolates[(choice >> 20) as usize % 2].lock().unwrap().clone();
            serve(&isolate, template, serial, choice);
        }
    };
    std::thread::scope(|scope| (0..THREADS).for_each(|thread| _ = scope.spawn(move || requests(thread))));
}

fn has_writable_code() -> bool {
    std::fs::read_to_string("/proc/self/maps").unwrap().lines().any(|line| line.contains(" rwx"))
}

#[test]
fn memory_code_shapes_and_atoms_stay_flat() {
    let minutes = std::env::var("SOAK_MINUTES").map_or(0, |minutes| minutes.parse().unwrap());
    let (isolates, template) = ([(); 2].map(|()| Mutex::new(new_isolate())), template());
    let (end, mut reported) = (Instant::now() + Duration::from_secs(60 * minutes), Instant::now());
    for number in (0..).take_while(|&number| number < FEWEST_ROUNDS || Instant::now() < end) {
        std::thread::scope(|scope| {
            let work = scope.spawn(|| round(&isolates, &template, number));
            while !work.is_finished() {
                assert!(!has_writable_code(), "a page is writable and executable");
                std::thread::sleep(Duration::from_millis(2));
            }
        });
        let isolate = isolates[0].lock().unwrap();
        isolate.collect_garbage();
        let now = isolate.statistics();
        let allocated = ALLOCATOR.current_usage() >> 10;
        let figures =
            [resident_mib(), allocated, now.live_bytes >> 10, now.machine_code_bytes >> 10, now.shapes, now.atoms];
        // Code is mapped a MiB at a time, and an isolate keeps up to 1,024 patterns with their sources.
        // A few dead contexts may linger, such as that of the last match, with about 30 shapes and 50 KiB each.
        // The process shares a table of sources. Most of what is resident has been freed: glibc keeps some in each arena.
        let bounds = [256, 48 << 10, 1280, 2048, 200, 1500];
        let report =
            format!("round {number}: [resident MiB, allocated KiB, heap KiB, code KiB, shapes, atoms] = {figures:?}");
        assert!(figures.iter().zip(bounds).all(|(&figure, bound)| figure <= bound), "{report}");
        if reported.elapsed() > Duration::from_secs(60) || number < FEWEST_ROUNDS {
            println!("{report}");
            reported = Instant::now();
        }
    }
}
