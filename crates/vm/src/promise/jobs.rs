//! The isolate's queue of jobs, and its rejections that nothing has handled yet.

use std::cell::RefCell;
use std::collections::VecDeque;

use super::{Outcome, Promise, waits};
use crate::coroutine::Coroutine;
use crate::gc::Tracer;
use crate::record::{Owned, Payload};
use crate::{Completion, Record, Value, Vm, generator};

#[derive(Clone, Copy)]
pub(super) enum Job {
    React(Record, Outcome),
    Resume(Coroutine, Outcome),
    /// Makes a promise follow a thenable.
    Adopt {
        promise: Promise,
        thenable: Value,
        then: Value,
    },
    Call(Value),
}

#[derive(Default)]
pub(super) struct Queue {
    jobs: VecDeque<Job>,
    pub running: Option<Job>,
    /// Promises that had no handler when they were rejected.
    rejected: VecDeque<Promise>,
    pub waits: Vec<waits::Wait>,
}

impl Payload for Queue {
    fn trace(&self, tracer: &mut Tracer) {
        for &job in self.jobs.iter().chain(&self.running) {
            let values = match job {
                Job::React(record, Ok(value) | Err(value)) | Job::Resume(Coroutine(record), Ok(value) | Err(value)) => {
                    [record.into(), value, Value::UNDEFINED]
                }
                Job::Adopt { promise, thenable, then } => [promise.into(), thenable, then],
                Job::Call(function) => [function, Value::UNDEFINED, Value::UNDEFINED],
            };
            values.into_iter().for_each(|value| tracer.visit(value));
        }
        self.rejected
            .iter()
            .chain(self.waits.iter().map(|wait| &wait.promise))
            .for_each(|&promise| tracer.visit(promise));
    }

    fn size(&self) -> usize {
        self.jobs.len() * size_of::<Job>() + self.waits.len() * waits::Wait::SIZE
    }
}

#[inline(always)]
pub(super) fn enqueue(vm: &mut Vm, job: Job) {
    vm.extension::<Queue>().jobs.push_back(job);
}

/// What the queue occupies outside the heap.
pub(crate) fn queue_size(vm: &mut Vm) -> usize {
    vm.extension::<Queue>().size()
}

pub fn has_jobs(vm: &mut Vm) -> bool {
    !vm.extension::<Queue>().jobs.is_empty()
}

/// Forgets every job and unhandled rejection.
pub fn discard_jobs(vm: &mut Vm) {
    *vm.extension() = Queue::default();
}

/// Jobs that have been set aside.
struct Parked(RefCell<Queue>);

impl Payload for Parked {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.borrow().trace(tracer);
    }

    fn size(&self) -> usize {
        self.0.borrow().size()
    }
}

/// Empties the queue into a value that only `unpark_jobs` reads. The jobs die with that value.
pub fn park_jobs(vm: &mut Vm) -> Value {
    let queue = vm.extension::<Queue>();
    if queue.jobs.is_empty() && queue.rejected.is_empty() && queue.waits.is_empty() {
        return Value::UNDEFINED;
    }
    let owner = Owned::new(vm, Parked(RefCell::default()));
    owner.get::<Parked>().inspect(|parked| *parked.0.borrow_mut() = std::mem::take(vm.extension()));
    owner.into()
}

/// The queue must be empty.
pub fn unpark_jobs(vm: &mut Vm, parked: Value) {
    if let Some(parked) = parked.cast::<Owned>().as_ref().and_then(Owned::get::<Parked>) {
        *vm.extension() = parked.0.take();
    }
}

/// Calls `function` without arguments, after the jobs that are already waiting.
pub fn enqueue_call(vm: &mut Vm, function: Value) {
    enqueue(vm, Job::Call(function));
}

pub(super) fn note_rejection(vm: &mut Vm, promise: Promise) {
    let rejected = &mut vm.extension::<Queue>().rejected;
    if rejected.len() == rejected.capacity() {
        rejected.retain(|promise| !promise.is_handled());
        rejected.reserve(rejected.len());
    }
    rejected.push_back(promise);
}

/// The oldest rejected promise that still has no handler, and its reason. Each is given once.
pub fn take_unhandled_rejection(vm: &mut Vm) -> Option<(Promise, Value)> {
    let rejected = &mut vm.extension::<Queue>().rejected;
    let promise = std::iter::from_fn(|| rejected.pop_front()).find(|promise| !promise.is_handled())?;
    Some((promise, promise.outcome()?.err()?))
}

#[inline]
fn run(vm: &mut Vm, job: Job) -> Completion<()> {
    match job {
        Job::React(reaction, outcome) => super::react(vm, reaction, outcome),
        Job::Resume(coroutine, outcome) => generator::continue_after_await(vm, coroutine, outcome),
        Job::Adopt { promise, thenable, then } => super::adopt(vm, promise, thenable, then),
        Job::Call(function) => function.call(vm, Value::UNDEFINED, &[]).map(drop),
    }
}

/// Runs jobs until there are none and no `Atomics.waitAsync` is yet to time out. If one throws, the rest stay queued.
pub fn run_jobs(vm: &mut Vm) -> Completion<()> {
    loop {
        vm.poll()?;
        let queue = vm.extension::<Queue>();
        let (job, has_waits) = (queue.jobs.pop_front(), !queue.waits.is_empty());
        queue.running = job;
        job.map_or(Ok(()), |job| run(vm, job)).inspect_err(|_| vm.extension::<Queue>().running = None)?;
        let has_settled = has_waits && waits::settle_due(vm);
        if job.is_none() && !has_settled && !waits::sleep(vm) {
            return Ok(());
        }
    }
}
