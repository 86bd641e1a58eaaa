//! Compiles modules on other threads, while the script's thread reads the next ones.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use smallblock_bytecode::{Goal, Program, RegExpValidator, SourceFile};

use super::{background, cache};
use crate::record::Payload;
use crate::{Completion, Vm};

/// A thread is started once so much text waits for it, and an idle one is woken for a quarter of that.
const BYTES_PER_THREAD: usize = 64 << 10;
/// One thread reads all the texts, and cannot feed more.
const MOST_THREADS: usize = 3;
const POLL_INTERVAL: Duration = Duration::from_millis(1);

/// A module on its way to being compiled. Dropping it gives up the work.
pub(crate) struct PendingModule(Stage);

enum Stage {
    Cached(Program),
    Unshared(Arc<SourceFile>),
    Shared(Arc<Task>),
}

/// Its `PendingModule` has one reference, and the queue or whoever took it from there has the other.
struct Task {
    source: Arc<SourceFile>,
    /// `None` if the attempt failed.
    outcome: OnceLock<Option<Program>>,
}

fn is_wanted(task: &Arc<Task>) -> bool {
    Arc::strong_count(task) > 1
}

#[derive(Default)]
struct Queue {
    tasks: VecDeque<Arc<Task>>,
    bytes: usize,
    threads: usize,
    /// The threads that sleep and have not been woken.
    idle: usize,
}

#[derive(Default)]
struct Pool {
    queue: Mutex<Queue>,
    has_work: Condvar,
    has_result: Condvar,
}

impl Payload for Arc<Pool> {}

impl Queue {
    fn take(&mut self, index: usize) -> Option<Arc<Task>> {
        self.tasks.remove(index).inspect(|task| self.bytes -= task.source.text.len())
    }
}

impl Pool {
    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn submit(self: &Arc<Self>, task: Arc<Task>, validate_regexp: RegExpValidator) {
        let mut queue = self.queue();
        while queue.tasks.front().is_some_and(|old| !is_wanted(old)) {
            queue.take(0);
        }
        queue.bytes += task.source.text.len();
        queue.tasks.push_back(task);
        // The script's thread may be about to ask for a task that is alone.
        if queue.tasks.len() < 2 {
            return;
        }
        if queue.idle > 0 && queue.bytes >= BYTES_PER_THREAD / 4 {
            queue.idle -= 1;
            drop(queue);
            self.has_work.notify_one();
        } else if queue.bytes >= BYTES_PER_THREAD * (queue.threads + 1)
            && queue.threads < background::spare_cores().min(MOST_THREADS)
        {
            let pool = self.clone();
            queue.threads += usize::from(background::spawn(move || pool.serve(validate_regexp)));
        }
    }

    fn serve(&self, validate_regexp: RegExpValidator) {
        while let Some(task) = self.next_task() {
            let is_wanted = || is_wanted(&task);
            let compile = |options: smallblock_bytecode::Options| Program::compile(&task.source, Goal::Module, options);
            task.outcome
                .get_or_init(|| is_wanted().then(|| background::attempt(validate_regexp, is_wanted, compile))?);
            // The lock keeps this from falling between the waiter's look and its sleep.
            drop(self.queue());
            self.has_result.notify_one();
        }
    }

    /// `None` tells the thread to end.
    fn next_task(&self) -> Option<Arc<Task>> {
        let mut queue = self.queue();
        while queue.tasks.is_empty() {
            queue.idle = queue.threads.min(queue.idle + 1);
            let waited =
                self.has_work.wait_timeout(queue, background::PATIENCE).unwrap_or_else(PoisonError::into_inner);
            queue = waited.0;
            if waited.1.timed_out() {
                queue.idle = queue.idle.saturating_sub(1);
                if queue.tasks.is_empty() {
                    queue.threads -= 1;
                    return None;
                }
            }
        }
        queue.take(0)
    }

    /// What another thread makes of the task, or `None` if none has taken it. Meanwhile this thread does later tasks.
    fn wait_for(&self, vm: &mut Vm, task: &Arc<Task>) -> Completion<Option<Program>> {
        loop {
            let mut queue = self.queue();
            if let Some(outcome) = task.outcome.get() {
                return Ok(outcome.clone());
            }
            if let Some(index) = queue.tasks.iter().position(|queued| Arc::ptr_eq(queued, task)) {
                queue.take(index);
                return Ok(None);
            }
            match queue.take(0) {
                Some(later) => {
                    drop(queue);
                    later
                        .outcome
                        .get_or_init(|| Program::compile(&later.source, Goal::Module, vm.compile_options()).ok());
                }
                None => drop(self.has_result.wait_timeout(queue, POLL_INTERVAL)),
            }
            vm.poll()?;
        }
    }
}

impl PendingModule {
    /// It fails only if the script is terminated. An error in the source waits for [`finish`](Self::finish).
    pub(crate) fn start(vm: &mut Vm, source: Arc<SourceFile>) -> Completion<Self> {
        if !background::is_allowed(vm) {
            return Ok(Self(Stage::Unshared(source)));
        }
        let store = *vm.extension();
        if let Some(program) = cache::find(vm, &source, Goal::Module, store)? {
            return Ok(Self(Stage::Cached(program)));
        }
        let (task, validate_regexp) = (Arc::new(Task { source, outcome: OnceLock::new() }), vm.library.validate_regexp);
        vm.extension::<Arc<Pool>>().submit(task.clone(), validate_regexp);
        Ok(Self(Stage::Shared(task)))
    }

    pub(crate) fn source(&self) -> &Arc<SourceFile> {
        match &self.0 {
            Stage::Cached(program) => program.source(),
            Stage::Unshared(source) => source,
            Stage::Shared(task) => &task.source,
        }
    }

    pub(crate) fn finish(self, vm: &mut Vm) -> Completion<Program> {
        let task = match self.0 {
            Stage::Cached(program) => return Ok(program),
            Stage::Unshared(source) => return cache::compile_program(vm, &source, Goal::Module),
            Stage::Shared(task) => task,
        };
        let store = *vm.extension();
        let Some(program) = vm.extension::<Arc<Pool>>().clone().wait_for(vm, &task)? else {
            return cache::compile_anew(vm, &task.source, Goal::Module, store);
        };
        vm.heap.charge(task.source.footprint() - task.source.text.len());
        cache::keep(vm, program, store)
    }
}
