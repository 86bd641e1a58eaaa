//! Timers in the order in which they are to fire: by their time, and then by when they were set.

use std::collections::BTreeMap;

use foldhash::HashMap;

/// Timers that are set later have higher ids.
pub type TimerId = u64;

struct Timer<T> {
    target: T,
    is_referenced: bool,
}

pub struct Schedule<T> {
    timers: BTreeMap<(u64, TimerId), Timer<T>>,
    times: HashMap<TimerId, u64>,
    next_id: TimerId,
    referenced: usize,
}

impl<T> Default for Schedule<T> {
    fn default() -> Self {
        Self { timers: BTreeMap::new(), times: HashMap::default(), next_id: 1, referenced: 0 }
    }
}

impl<T> Schedule<T> {
    pub fn add(&mut self, time: u64, target: T) -> TimerId {
        let id = self.next_id;
        self.next_id += 1;
        self.referenced += 1;
        self.times.insert(id, time);
        self.timers.insert((time, id), Timer { target, is_referenced: true });
        id
    }

    pub fn remove(&mut self, id: TimerId) -> Option<T> {
        let timer = self.timers.remove(&(self.times.remove(&id)?, id))?;
        self.referenced -= usize::from(timer.is_referenced);
        Some(timer.target)
    }

    pub fn set_referenced(&mut self, id: TimerId, is_referenced: bool) {
        if let Some(timer) = self.times.get(&id).and_then(|&time| self.timers.get_mut(&(time, id))) {
            self.referenced = self.referenced + usize::from(is_referenced) - usize::from(timer.is_referenced);
            timer.is_referenced = is_referenced;
        }
    }

    /// Whether any timer keeps the loop running.
    pub fn is_referenced(&self) -> bool {
        self.referenced > 0
    }

    pub fn earliest(&self) -> Option<u64> {
        self.timers.first_key_value().map(|(key, _)| key.0)
    }

    /// Takes the first timer, if its time is at most `now`.
    pub fn take_due(&mut self, now: u64) -> Option<T> {
        let (&(_, id), _) = self.timers.first_key_value().filter(|(key, _)| key.0 <= now)?;
        self.remove(id)
    }
}
