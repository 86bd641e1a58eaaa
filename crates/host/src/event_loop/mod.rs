//! The event loop. A turn runs the timers that are due, then the tasks from other threads, then the immediates.
//!
//! Each callback is followed by a checkpoint: `process.nextTick` callbacks, promise jobs, and unhandled rejections. All
//! state is in the context and a callback leaves its queue before it runs, so the loop can be resumed after an error.

mod handle;
mod schedule;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

pub use handle::{KeepAlive, LoopHandle};
use schedule::Schedule;
use smallblock::{Arguments, Function, Global, HandleScope, IntoJs, Result, Value};

use crate::builtins::Globals;
use crate::lifecycle;
use crate::native::{Outcome, Table, int32, undefined};

pub const GLOBALS: Globals = &[(
    "internal/timers",
    &["setTimeout", "setInterval", "setImmediate", "clearTimeout", "clearInterval", "clearImmediate", "queueMicrotask"],
)];

/// Where these take a queue, it is 0 for timers and 1 for immediates.
pub const NATIVES: Table = &[
    ("setDispatcher", set_dispatcher),
    ("start", start),
    ("cancel", cancel),
    ("setReferenced", set_referenced),
    ("queueTick", queue_tick),
    ("queueJob", queue_job),
    ("now", |scope, _| (state(scope).origin.elapsed().as_nanos() as f64 / 1e6).into_js(scope)),
];

const TIMERS: usize = 0;
const IMMEDIATES: usize = 1;

struct State {
    origin: Instant,
    /// A timer's time is in milliseconds from `origin`. An immediate's is the count of `batches` when it was set.
    queues: [Schedule<Global<Value>>; 2],
    /// How many times the loop has come to the immediates.
    batches: u64,
    /// When the running timer's callback began.
    fired_at: u64,
    /// The delay and the time of each timer that has been set since then.
    set_since: Vec<(u64, u64)>,
    /// Runs the object that a queue holds.
    dispatcher: Option<Global<Function>>,
    ticks: VecDeque<Global<Function>>,
    checkpoints: u64,
}

impl Default for State {
    fn default() -> Self {
        let (origin, queues, ticks) = (Instant::now(), Default::default(), VecDeque::new());
        Self { origin, queues, batches: 0, fired_at: 0, set_since: Vec::new(), dispatcher: None, ticks, checkpoints: 0 }
    }
}

impl State {
    fn now(&self) -> u64 {
        self.origin.elapsed().as_millis() as u64
    }

    fn time_until(&self, time: u64) -> Duration {
        Duration::from_millis(time).saturating_sub(self.origin.elapsed())
    }

    fn is_referenced(&self) -> bool {
        self.queues.iter().any(Schedule::is_referenced)
    }
}

fn state<'a>(scope: &'a mut HandleScope) -> &'a mut State {
    scope.context_data()
}

/// Starts the clock of `performance.now`.
pub fn start_clock(scope: &mut HandleScope) {
    state(scope).origin = Instant::now();
}

/// A number that changes between one callback and the next.
pub fn checkpoints(scope: &mut HandleScope) -> u64 {
    state(scope).checkpoints
}

pub fn has_work(scope: &mut HandleScope) -> bool {
    state(scope).is_referenced() || scope.context_data::<LoopHandle>().has_work()
}

/// Drops every callback, and refuses further tasks.
pub fn close(scope: &mut HandleScope) {
    LoopHandle::of(scope).close();
    *state(scope) = State::default();
}

/// Runs callbacks until no timer and no [`KeepAlive`] is left, or one throws what no `uncaughtException` listener takes.
/// After an error, another call carries on. No script may be running.
pub fn run_event_loop(scope: &mut HandleScope) -> Result<()> {
    checkpoint(scope)?;
    await_first_timer(scope);
    let handle = LoopHandle::of(scope);
    while has_work(scope) {
        let now = state(scope).now();
        run_due(scope, TIMERS, now)?;
        let limit = longest_sleep(state(scope));
        for _ in 0..handle.wait(limit, state(scope).is_referenced()) {
            if let Some(task) = handle.take() {
                run_callback(scope, task)?;
            }
        }
        let batch = state(scope).batches;
        state(scope).batches += 1;
        run_due(scope, IMMEDIATES, batch)?;
    }
    Ok(())
}

/// Node takes over a millisecond to reach its first turn, so programs expect `setTimeout(f, 0)` to come before
/// `setImmediate(g)`.
fn await_first_timer(scope: &mut HandleScope) {
    let state = state(scope);
    let is_racing = state.batches == 0 && state.queues[IMMEDIATES].is_referenced();
    if let Some(time) = state.queues[TIMERS].earliest().filter(|&time| is_racing && time <= state.now() + 1) {
        std::thread::sleep(state.time_until(time));
    }
}

fn longest_sleep(state: &State) -> Duration {
    if state.queues[IMMEDIATES].is_referenced() {
        return Duration::ZERO;
    }
    state.queues[TIMERS].earliest().map_or(Duration::MAX, |time| state.time_until(time))
}

fn run_due(scope: &mut HandleScope, queue: usize, limit: u64) -> Result<()> {
    let Some(dispatcher) = state(scope).dispatcher.clone() else { return Ok(()) };
    while let Some(target) = state(scope).queues[queue].take_due(limit) {
        if queue == TIMERS {
            let state = state(scope);
            state.fired_at = state.now();
            state.set_since.clear();
        }
        run_callback(scope, |scope| dispatcher.get(scope).call(scope, (), (target,)).map(drop))?;
    }
    Ok(())
}

/// Runs `callback` and then a checkpoint.
pub fn run_callback(scope: &mut HandleScope, callback: impl FnOnce(&mut HandleScope) -> Result<()>) -> Result<()> {
    guarded(scope, callback)?;
    checkpoint(scope)
}

/// Offers what `callback` throws to the `uncaughtException` listeners. Returns whether it threw nothing.
fn guarded(scope: &mut HandleScope, callback: impl FnOnce(&mut HandleScope) -> Result<()>) -> Result<bool> {
    scope.nested(|scope| match callback(scope) {
        Ok(()) => Ok(true),
        Err(error) => lifecycle::offer_exception(scope, error, "uncaughtException").map(|()| false),
    })
}

fn checkpoint(scope: &mut HandleScope) -> Result<()> {
    state(scope).checkpoints += 1;
    loop {
        while let Some(tick) = state(scope).ticks.pop_front() {
            guarded(scope, |scope| tick.get(scope).call(scope, (), ()).map(drop))?;
        }
        while !guarded(scope, |scope| scope.drain_jobs())? {}
        if state(scope).ticks.is_empty() && !scope.nested(lifecycle::offer_rejections)? {
            return Ok(());
        }
    }
}

fn queue_of(arguments: Arguments) -> usize {
    usize::from(arguments.get(0).is_truthy())
}

fn set_dispatcher<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    state(scope).dispatcher = Some(arguments.get(0).to(scope)?);
    undefined(scope)
}

/// Takes a queue, a target, a delay, and whether that counts from the start of the running timer. Gives the id.
fn start<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let (queue, target) = (queue_of(arguments), Global::new(scope, arguments.get(1)));
    let (state, delay) = (state(scope), u64::from(int32(arguments.get(2)).unsigned_abs()));
    let time = match queue {
        IMMEDIATES => state.batches,
        // Timers with the same delay fire in the order in which they were set.
        _ if arguments.get(3).is_truthy() => {
            state.set_since.iter().rfind(|other| other.0 == delay).map_or(state.fired_at + delay, |other| other.1)
        }
        _ => {
            let time = state.now() + delay;
            state.set_since.push((delay, time));
            time
        }
    };
    state.queues[queue].add(time, target).into_js(scope)
}

fn cancel<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let id = arguments.get(1).to(scope)?;
    state(scope).queues[queue_of(arguments)].remove(id);
    undefined(scope)
}

fn set_referenced<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let id = arguments.get(1).to(scope)?;
    state(scope).queues[queue_of(arguments)].set_referenced(id, arguments.get(2).is_truthy());
    undefined(scope)
}

fn queue_tick<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let tick = arguments.get(0).to(scope)?;
    state(scope).ticks.push_back(tick);
    undefined(scope)
}

fn queue_job<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    scope.enqueue_job(arguments.get(0).cast()?);
    undefined(scope)
}
