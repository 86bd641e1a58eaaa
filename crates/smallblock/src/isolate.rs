//! Isolates: one heap each, used by one thread at a time.

#![expect(unsafe_code)]

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use smallblock_vm::gc::{self, Collection, Tracer};
use smallblock_vm::library::Library;
use smallblock_vm::record::Payload;
use smallblock_vm::tiers::Tiers;
use smallblock_vm::{self as vm, Counters, Options, Termination, Vm};

use crate::roots::Roots;
use crate::{Context, Exception, GlobalTemplate, Result};

#[cfg(all(feature = "jit", target_arch = "x86_64", unix))]
const TIERS: Option<&Tiers> = Some(&smallblock_jit::TIERS);
#[cfg(not(all(feature = "jit", target_arch = "x86_64", unix)))]
const TIERS: Option<&Tiers> = None;

static LIBRARY: Library = Library {
    #[cfg(any(feature = "intl", feature = "temporal"))]
    additions: smallblock_intl::additions,
    has_intl: cfg!(feature = "intl"),
    ..smallblock_builtins::LIBRARY
};

/// Unique within the process.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct IsolateId(u64);

/// What the API keeps in a VM.
#[derive(Default)]
pub(crate) struct Host {
    pub id: IsolateId,
    /// The values of the open scopes' handles, innermost last.
    pub locals: Vec<vm::Value>,
    pub roots: Roots,
    /// How many calls from the host into scripts are under way.
    pub depth: usize,
    /// A host function's panic, on its way through the scripts that called it.
    pub panic: Option<Box<dyn Any + Send>>,
    pub time_limit: Option<Duration>,
    pub terminator: TerminateHandle,
    pub on_rejection: Option<Box<dyn FnMut(Exception) + Send>>,
    /// The futures of the context that was entered first.
    pub tasks: Option<crate::tasks::Tasks>,
}

impl Payload for Host {
    fn trace(&self, tracer: &mut Tracer) {
        self.locals.iter().for_each(|&value| tracer.visit(value));
        self.roots.trace(tracer);
    }

    fn sweep(&mut self, tracer: &Tracer) {
        self.roots.sweep(tracer);
    }
}

#[inline]
pub(crate) fn host(vm: &mut Vm) -> &mut Host {
    vm.extension()
}

/// The data behind these locks is whole whenever user code can panic.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `work` through `enter`, which a panic must not unwind.
pub(crate) fn shielded<R>(enter: impl FnOnce(&mut dyn FnMut(&mut Vm)), work: impl FnOnce(&mut Vm) -> R) -> R {
    let (mut work, mut outcome) = (Some(work), None);
    enter(&mut |vm| outcome = work.take().map(|work| catch_unwind(AssertUnwindSafe(|| work(vm)))));
    outcome.expect("entering runs the work").unwrap_or_else(|panic| resume_unwind(panic))
}

struct Machine(Box<Vm>);

// SAFETY: a VM shares nothing unsynchronized with another, has no stack while it is idle, and is given only `Send` data.
unsafe impl Send for Machine {}

struct Shared {
    machine: Mutex<Machine>,
    /// The thread that holds the lock, or zero. Only that thread can read its own number here.
    occupant: AtomicUsize,
}

/// A number that no other living thread has. Unlike a `ThreadId`, it costs nothing.
fn this_thread() -> usize {
    thread_local!(static PLACE: u8 = const { 0 });
    PLACE.with(|place| std::ptr::from_ref(place).addr())
}

/// A heap, with any number of contexts. Clones refer to the same isolate, which ends with the last of them and of its contexts.
///
/// It may move between threads. A thread that wants it while another is running it waits.
///
/// ```
/// use smallblock::{Error, Isolate, Options};
///
/// let isolate = Isolate::with_options(Options { heap_limit: 8 << 20, ..Options::default() });
/// let context = isolate.new_context();
/// let outcome = context.eval::<()>("{ const all = []; for (;;) all.push({}); }");
/// assert!(matches!(outcome, Err(Error::OutOfMemory)));
/// assert_eq!(context.eval::<i32>("6 * 7")?, 42);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct Isolate {
    shared: Arc<Shared>,
    terminator: TerminateHandle,
}

/// What the pipeline and the collector have done so far.
///
/// ```
/// let isolate = smallblock::Isolate::new();
/// isolate.collect_garbage();
/// assert_eq!(isolate.statistics().full_collections, 1);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Statistics {
    pub pipeline: Counters,
    pub minor_collections: u64,
    pub full_collections: u64,
    /// The bytes that were live after the last collection.
    pub live_bytes: usize,
    /// What is mapped for the machine code of functions.
    pub machine_code_bytes: usize,
    /// Hidden classes, and interned strings.
    pub shapes: usize,
    pub atoms: usize,
    /// The longest that the collector has kept a script waiting, and the sum of all such times.
    pub longest_pause: Duration,
    pub total_pause: Duration,
}

impl Default for Isolate {
    fn default() -> Self {
        Self::new()
    }
}

impl Isolate {
    pub fn new() -> Self {
        Self::with_options(Options::default())
    }

    pub fn with_options(options: Options) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(1);
        let (id, terminator) = (IsolateId(COUNT.fetch_add(1, Ordering::Relaxed)), TerminateHandle::default());
        let mut vm = Vm::new(&LIBRARY, TIERS, options);
        *host(&mut vm) = Host { id, terminator: terminator.clone(), ..Host::default() };
        Self { shared: Arc::new(Shared { machine: Mutex::new(Machine(vm)), occupant: 0.into() }), terminator }
    }

    /// A context whose scripts can reach nothing outside it.
    pub fn new_context(&self) -> Context {
        Context::in_isolate(self)
    }

    /// A context with the template's globals.
    pub fn new_context_from(&self, template: &GlobalTemplate) -> Result<Context> {
        let context = self.new_context();
        context.scope(|scope| template.apply(scope)).map(|()| context)
    }

    /// Ends with [`Error::TimedOut`](crate::Error::TimedOut) any call into a script that lasts longer. One thread, which the
    /// first limit starts, keeps the time for the whole process.
    pub fn set_time_limit(&self, limit: Option<Duration>) {
        self.enter(|vm| host(vm).time_limit = limit);
    }

    /// Lets another thread stop the isolate's scripts.
    pub fn terminate_handle(&self) -> TerminateHandle {
        self.terminator.clone()
    }

    /// Tells `hook` of each promise that is still rejected without a handler when its context runs out of jobs. Without a
    /// hook, the first such rejection is the error of [`HandleScope::run_jobs`](crate::HandleScope::run_jobs).
    pub fn on_unhandled_rejection(&self, hook: impl FnMut(Exception) + Send + 'static) {
        self.enter(|vm| host(vm).on_rejection = Some(Box::new(hook)));
    }

    pub fn statistics(&self) -> Statistics {
        self.enter(|vm| {
            let heap = vm.heap.statistics();
            Statistics {
                pipeline: vm.counters,
                minor_collections: heap.minor_collections,
                full_collections: heap.full_collections,
                live_bytes: heap.old_bytes,
                machine_code_bytes: vm.tiers.map_or(0, |tiers| (tiers.code_bytes)(vm)),
                shapes: vm.shapes.count(),
                atoms: vm.atom_count(),
                longest_pause: heap.longest_pause,
                total_pause: heap.total_pause,
            }
        })
    }

    /// Frees everything that is unreachable.
    pub fn collect_garbage(&self) {
        self.enter(|vm| gc::collect(vm, Collection::Full));
    }

    /// # Panics
    /// If this thread is already inside the isolate, where it would wait for itself.
    pub(crate) fn enter<R>(&self, work: impl FnOnce(&mut Vm) -> R) -> R {
        let Shared { machine, occupant } = &*self.shared;
        assert!(
            occupant.load(Ordering::Relaxed) != this_thread(),
            "this thread is already inside the isolate: use the HandleScope that is open"
        );
        let enter = |work: &mut dyn FnMut(&mut Vm)| {
            let vm = &mut *lock(machine).0;
            occupant.store(this_thread(), Ordering::Relaxed);
            *lock(&self.terminator.0) = Some(Running(vm));
            vm.enter(work);
            *lock(&self.terminator.0) = None;
            vm.take_termination();
            occupant.store(0, Ordering::Relaxed);
        };
        shielded(enter, work)
    }
}

struct Running(*const Vm);

// SAFETY: the pointer is used only for `Vm::terminate`, under the lock that its thread takes before it lets go of the VM.
unsafe impl Send for Running {}

/// Stops an isolate's script from any thread. It does not keep the isolate alive.
///
/// ```
/// use smallblock::{Context, Error};
///
/// let context = Context::new();
/// let handle = context.isolate().terminate_handle();
/// context.set_function("stop", move || handle.terminate())?;
/// assert!(matches!(context.eval::<()>("try { stop(); } finally { for (;;); }"), Err(Error::Terminated)));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Default)]
pub struct TerminateHandle(Arc<Mutex<Option<Running>>>);

impl TerminateHandle {
    /// Ends the running script with [`Error::Terminated`](crate::Error::Terminated), which no script can catch. Returns
    /// false, and does nothing, if no thread is inside the isolate.
    pub fn terminate(&self) -> bool {
        self.terminate_for(Termination::Requested)
    }

    pub(crate) fn terminate_for(&self, reason: Termination) -> bool {
        // SAFETY: see `Running`.
        lock(&self.0).as_ref().inspect(|running| unsafe { (*running.0).terminate(reason) }).is_some()
    }

    /// Makes the VM able to run scripts again, and says why it could not.
    pub(crate) fn recover(&self, vm: &mut Vm) -> Option<Termination> {
        let _no_other_thread = lock(&self.0);
        vm.take_termination()
    }
}
