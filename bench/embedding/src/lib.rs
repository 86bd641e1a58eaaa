//! What the benchmarks share.

use std::time::Instant;

pub const ROUNDS: u32 = 7;

/// The seconds that one run takes, at best of several rounds.
pub fn time(runs: u32, mut work: impl FnMut()) -> f64 {
    let round = |_| {
        let start = Instant::now();
        (0..runs).for_each(|_| work());
        start.elapsed().as_secs_f64() / f64::from(runs)
    };
    (0..ROUNDS).map(round).fold(f64::INFINITY, f64::min)
}
