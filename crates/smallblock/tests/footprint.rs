//! What idle isolates and dropped contexts cost. It is a process of its own, so that other tests add nothing to its memory.

#![cfg(target_os = "linux")]

mod process;

use process::resident_mib;
use smallblock::{Context, Isolate};

fn used_context(isolate: &Isolate) -> Context {
    let context = isolate.new_context();
    assert_eq!(context.eval::<i32>("1 + 1").unwrap(), 2);
    context
}

#[test]
fn dropped_contexts_leave_nothing_and_ten_thousand_isolates_fit_in_a_gibibyte() {
    let isolate = Isolate::new();
    let mut after_many = std::iter::repeat_with(|| {
        (0..50_000).for_each(|_| drop(used_context(&isolate)));
        resident_mib()
    });
    let (first, last) = (after_many.next().unwrap(), after_many.nth(1).unwrap());
    println!("{first} MiB after 50,000 contexts, {last} MiB after 150,000");
    assert!(last < first + 32);

    let live: Vec<_> = (0..10_000).map(|_| used_context(&Isolate::new())).collect();
    println!("{} MiB with {} isolates", resident_mib(), live.len());
    assert!(resident_mib() < 1024);
}
