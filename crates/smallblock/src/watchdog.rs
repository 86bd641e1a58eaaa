//! The process's one thread that ends scripts whose time is up.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, Once, PoisonError};
use std::time::{Duration, Instant};

use smallblock_vm::Termination;

use crate::TerminateHandle;
use crate::isolate::lock;

/// The number tells apart deadlines that fall together.
type Key = (Instant, u64);

struct Schedule {
    deadlines: BTreeMap<Key, TerminateHandle>,
    count: u64,
    /// When the thread will next look, unless it is woken.
    wakes_at: Option<Instant>,
}

static SCHEDULE: Mutex<Schedule> = Mutex::new(Schedule { deadlines: BTreeMap::new(), count: 0, wakes_at: None });
static CHANGED: Condvar = Condvar::new();

/// Once this is dropped, it ends no script.
pub struct Deadline(Key);

impl Deadline {
    /// `None` if the limit is too far off to come.
    pub fn after(limit: Duration, target: TerminateHandle) -> Option<Self> {
        static START: Once = Once::new();
        START.call_once(|| {
            std::thread::Builder::new()
                .name("smallblock-watchdog".into())
                .spawn(watch)
                .expect("a time limit needs a thread");
        });
        let (time, mut schedule) = (Instant::now().checked_add(limit)?, lock(&SCHEDULE));
        schedule.count += 1;
        let key = (time, schedule.count);
        schedule.deadlines.insert(key, target);
        if schedule.wakes_at.is_none_or(|wake| time < wake) {
            schedule.wakes_at = Some(time);
            CHANGED.notify_one();
        }
        Some(Self(key))
    }
}

impl Drop for Deadline {
    fn drop(&mut self) {
        lock(&SCHEDULE).deadlines.remove(&self.0);
    }
}

fn watch() {
    let mut schedule = lock(&SCHEDULE);
    loop {
        let now = Instant::now();
        while let Some(due) = schedule.deadlines.first_entry().filter(|first| first.key().0 <= now) {
            due.remove().terminate_for(Termination::TimedOut);
        }
        schedule.wakes_at =
            schedule.deadlines.keys().next().map(|key| key.0).or(schedule.wakes_at.filter(|&wake| wake > now));
        schedule = match schedule.wakes_at {
            Some(wake) => CHANGED.wait_timeout(schedule, wake - now).unwrap_or_else(PoisonError::into_inner).0,
            None => CHANGED.wait(schedule).unwrap_or_else(PoisonError::into_inner),
        };
    }
}
