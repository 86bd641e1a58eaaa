//! When to collect, and how much.

const MIB: usize = 1024 * 1024;
const SMALLEST_NURSERY: usize = 2 * MIB;
/// Even if all of it survives, a minor collection stays short.
const LARGEST_NURSERY: usize = 16 * MIB;
/// Cells that are promoted unseen are still in the cache.
const TENURED_NURSERY: usize = MIB;
const MOST_TENURED_NURSERIES: usize = 12;
const FIRST_FULL_COLLECTION: usize = 48 * MIB;
const LARGEST_SLACK: usize = 128 * MIB;
/// A larger old generation is marked a piece at a time.
const LARGEST_MARKED_AT_ONCE: usize = 12 * MIB;
const ALLOCATED_PER_INCREMENT: usize = 160 * 1024;
const REFERENCES_PER_INCREMENT: usize = 64 * 1024;
/// How many times the live bytes are allocated before a heap that is not growing is searched for garbage.
const PATIENCE: std::ops::Range<usize> = 2..256;
const ALLOCATED_PER_TIDIED_BYTE: usize = 128;
const STRESS_NURSERY: usize = 24 * 1024;
const STRESS_MINORS_PER_FULL: u32 = 5;

/// What the collector does in one pause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    /// Collects the young generation, and the old one too if its marking turns out to be complete.
    Minor,
    /// A minor collection that starts the marking of the old generation.
    StartMarking,
    /// Marks some old cells.
    Increment,
    /// Marks all that is left to mark, and collects both generations.
    Full,
}

pub struct Policy {
    /// The bytes that may be allocated between collections.
    pub nursery: usize,
    /// The size of the old generation at which it is collected.
    pub old_limit: usize,
    minors_since_full: u32,
    fulls: u32,
    /// The bytes that the last full collection left, and those allocated since.
    live: usize,
    allocated: usize,
    patience: usize,
    /// How many nurseries in a row have mostly survived, and how many bytes are therefore to be promoted unseen.
    survivals: usize,
    tenured: usize,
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
        Self {
            limit,
            nursery: nursery.min(largest_nursery(limit)),
            old_limit: FIRST_FULL_COLLECTION,
            minors_since_full: 0,
            fulls: 0,
            live: 0,
            allocated: 0,
            patience: PATIENCE.start,
            survivals: 0,
            tenured: 0,
            is_stressed,
        }
    }

    /// Whether so much has been surviving that a minor collection keeps everything, which spares it the tracing.
    #[inline]
    pub fn is_tenuring(&self) -> bool {
        self.tenured > 0
    }

    #[inline]
    pub fn next_nursery(&self) -> usize {
        if self.is_tenuring() { self.nursery.min(TENURED_NURSERY) } else { self.nursery }
    }

    /// The bytes that are allocated between increments of marking or sweeping.
    pub fn increment(&self) -> usize {
        ALLOCATED_PER_INCREMENT.min(self.nursery / 4)
    }

    /// How many references an increment follows.
    pub fn budget(&self) -> isize {
        (if self.is_stressed { self.nursery / 256 } else { REFERENCES_PER_INCREMENT }) as isize
    }

    /// The collection for a full nursery. A marking or sweeping that `is_under_way` is not started again.
    pub fn next_collection(&self, old_bytes: usize, is_under_way: bool) -> Pause {
        if old_bytes >= self.limit || old_bytes / 3 >= self.old_limit {
            return Pause::Full;
        }
        // Dead old cells break free space into short runs. A small heap is cheap to rid of them.
        let likely_live = self.live + old_bytes.saturating_sub(self.live) / 8;
        let is_untidy =
            self.allocated / ALLOCATED_PER_TIDIED_BYTE > likely_live && old_bytes > self.live + self.live / 16;
        let may_have_died = old_bytes > LARGEST_MARKED_AT_ONCE && self.allocated / self.patience > old_bytes;
        let is_forced = self.is_stressed && self.minors_since_full >= STRESS_MINORS_PER_FULL;
        let is_due = old_bytes >= self.old_limit || is_untidy || may_have_died || is_forced;
        let is_short = if self.is_stressed { self.fulls % 2 == 1 } else { old_bytes <= LARGEST_MARKED_AT_ONCE };
        match is_due && !is_under_way {
            false => Pause::Minor,
            true if is_short => Pause::Full,
            true => Pause::StartMarking,
        }
    }

    pub fn learn_from_minor(&mut self, allocated: usize, old_before: usize, old_after: usize) {
        self.minors_since_full += 1;
        self.allocated = self.allocated.saturating_add(allocated);
        if self.is_tenuring() {
            self.tenured = self.tenured.saturating_sub(allocated);
            return;
        }
        let survivors = old_after.saturating_sub(old_before);
        self.survivals = if survivors > allocated * 2 / 3 { self.survivals + 1 } else { 0 };
        self.tenured = match self.is_stressed {
            true => usize::from(self.minors_since_full % 4 == 2),
            false => (self.nursery * (self.survivals.saturating_sub(2) * 2).min(MOST_TENURED_NURSERIES)).min(old_after),
        };
        // A small nursery stays in the cache; a large one gives cells time to die.
        let nursery = if self.is_stressed {
            // Each stressed collection checks the whole heap, so their number falls as it grows.
            STRESS_NURSERY.max(old_after / 8)
        } else if survivors > self.nursery / 16 {
            (self.nursery * 2).min(LARGEST_NURSERY)
        } else if survivors < self.nursery / 128 {
            (self.nursery * 3 / 4).max(SMALLEST_NURSERY)
        } else {
            self.nursery
        };
        self.nursery = nursery.min(largest_nursery(self.limit));
    }

    pub fn learn_from_full(&mut self, live: usize) {
        let is_steady = live.abs_diff(self.live) < self.live / 8;
        self.patience = if is_steady { (self.patience * 2).min(PATIENCE.end) } else { PATIENCE.start };
        // Where most that is allocated grows old and then dies, markings would follow each other closely.
        let is_churning = is_steady && self.allocated / 4 < live;
        let slack = if is_churning { live.min(LARGEST_SLACK) } else { live.min(FIRST_FULL_COLLECTION) / 2 };
        (self.live, self.allocated, self.minors_since_full) = (live, 0, 0);
        self.fulls = self.fulls.wrapping_add(1);
        self.old_limit = (live * 2 + slack).max(FIRST_FULL_COLLECTION);
    }
}
