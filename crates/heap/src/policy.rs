//! When to collect, and how much.

use crate::Collection;

const MIB: usize = 1024 * 1024;
const SMALLEST_NURSERY: usize = 4 * MIB;
const LARGEST_NURSERY: usize = 32 * MIB;
const FIRST_FULL_COLLECTION: usize = 48 * MIB;
const ALLOCATED_PER_TIDIED_BYTE: usize = 128;
const STRESS_NURSERY: usize = 24 * 1024;
const STRESS_MINORS_PER_FULL: u32 = 6;

pub struct Policy {
    /// The bytes that may be allocated between collections.
    pub nursery: usize,
    old_limit: usize,
    minors_since_full: u32,
    /// The bytes that the last full collection left, and those allocated since.
    live: usize,
    allocated: usize,
    pub is_stressed: bool,
    /// The most that may be live.
    pub limit: usize,
}

/// The heap can pass its limit by two nurseries before that is noticed.
fn largest_nursery(limit: usize) -> usize {
    (limit / 32).max(256 * 1024)
}

impl Policy {
    pub fn new(is_stressed: bool, limit: usize) -> Self {
        let nursery = if is_stressed { STRESS_NURSERY } else { SMALLEST_NURSERY };
        let nursery = nursery.min(largest_nursery(limit));
        Self {
            limit,
            nursery,
            old_limit: FIRST_FULL_COLLECTION,
            minors_since_full: 0,
            live: 0,
            allocated: 0,
            is_stressed,
        }
    }

    pub fn next_collection(&self, old_bytes: usize) -> Collection {
        let is_due = old_bytes >= self.old_limit.min(self.limit)
            || self.is_stressed && self.minors_since_full >= STRESS_MINORS_PER_FULL;
        // Dead old cells break free space into short runs. A small heap is cheap to rid of them.
        let likely_live = self.live + old_bytes.saturating_sub(self.live) / 8;
        let is_worthwhile =
            self.allocated / ALLOCATED_PER_TIDIED_BYTE > likely_live && old_bytes > self.live + self.live / 16;
        if is_due || is_worthwhile { Collection::Full } else { Collection::Minor }
    }

    pub fn learn(&mut self, collection: Collection, old_before: usize, old_after: usize) {
        self.minors_since_full += 1;
        self.allocated = self.allocated.saturating_add(self.nursery);
        if collection == Collection::Full {
            (self.live, self.allocated) = (old_after, 0);
            self.minors_since_full = 0;
            self.old_limit = (old_after * 2 + old_after.min(FIRST_FULL_COLLECTION)).max(FIRST_FULL_COLLECTION);
        }
        if self.is_stressed {
            // Each stressed collection checks the whole heap, so their number falls as it grows.
            self.nursery = STRESS_NURSERY.max(old_after / 8);
        } else if collection == Collection::Minor {
            // A small nursery stays in the cache; a large one gives cells time to die.
            let survivors = old_after.saturating_sub(old_before);
            if survivors > self.nursery / 16 {
                self.nursery = (self.nursery * 2).min(LARGEST_NURSERY);
            } else if survivors < self.nursery / 128 {
                self.nursery = (self.nursery * 3 / 4).max(SMALLEST_NURSERY);
            }
        }
        self.nursery = self.nursery.min(largest_nursery(self.limit));
    }
}
