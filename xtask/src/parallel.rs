//! Spreads independent jobs over threads.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::{iter, thread};

use anyhow::Result;

/// The results in the order of `items`. An error keeps further jobs from starting.
pub fn map<T: Sync, R: Send>(items: &[T], threads: usize, job: impl Fn(&T) -> Result<R> + Sync) -> Result<Vec<R>> {
    let next = AtomicUsize::new(0);
    let take_one = || {
        let index = next.fetch_add(1, Ordering::Relaxed);
        Some((index, job(items.get(index)?).inspect_err(|_| next.store(items.len(), Ordering::Relaxed))))
    };
    let mut results: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> =
            (0..threads).map(|_| scope.spawn(|| iter::from_fn(take_one).collect::<Vec<_>>())).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("a job panicked")).collect()
    });
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
