//! The state of one isolate, and the way into it.

#![expect(unsafe_code)]

use std::any::TypeId;
use std::cell::RefCell;
use std::hash::BuildHasher;
use std::mem::offset_of;
use std::ptr::NonNull;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use smallblock_heap::Heap;
use smallblock_platform::{memory, stack};

use crate::cache::SharedCache;
use crate::frame::Frame;
use crate::function::FunctionData;
use crate::gc::{self, Collector, Tracer};
use crate::library::Library;
use crate::object::PropertyCell;
use crate::realm::Realm;
use crate::record::Payload;
use crate::shape::{ShapeId, Shapes};
use crate::string::Atoms;
use crate::table::Table;
use crate::tiers::{STUB_COUNT, Tier, Tiers};
use crate::{Value, error, profiler};

/// Says that something was thrown. The VM holds the value.
#[derive(Debug)]
#[must_use]
pub struct Throw(pub(crate) ());

pub type Completion<T = Value> = Result<T, Throw>;

const REGISTER_STACK: usize = 1536 * 1024;
/// Lies past the limit: room for the frame that is found to overflow, whatever its size and arguments, and for the host's.
const REGISTER_MARGIN: usize = 2 * 1024 * 1024;
const NATIVE_STACK: usize = 6 * 1024 * 1024;
/// Machine code checks only the register stack. It uses 16 bytes of native stack for a frame of at least 40 there.
const NATIVE_MARGIN: usize = REGISTER_STACK / 2 + 256 * 1024;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub max_tier: Tier,
    /// Compile at the first chance, on the main thread.
    pub stress_jit: bool,
    /// Make optimized code exit at checks that hold.
    pub stress_deopt: bool,
    /// Collect very often, and verify the heap each time.
    pub stress_gc: bool,
    /// The most bytes that may be live. A script that needs more is terminated.
    pub heap_limit: usize,
    /// Whether the parser and the optimizer may start threads.
    pub compiles_in_background: bool,
    pub trace: Trace,
    /// What the optimizer is not to do.
    pub disabled_passes: Passes,
    /// Compile scripts so that a debugger can stop and inspect them.
    pub debuggable: bool,
}

bitflags::bitflags! {
    /// The optimizer's optional work.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Passes: u8 {
        const INLINING = 1;
        const PEELING = 2;
        const REDUNDANCY = 4;
        const ESCAPE = 8;
        const RANGES = 16;
        const FUSION = 32;
    }
}

/// What the compilers report as they work.
#[derive(Clone, Copy, Debug, Default)]
pub struct Trace {
    /// Each compilation and deoptimization, on standard error.
    pub tiers: bool,
    /// Each optimized graph, on standard error.
    pub graphs: bool,
    /// The names of machine code, in the file that Linux's `perf` reads.
    pub perf: bool,
    /// Compilations, deoptimizations, shapes, caches and collections, in a journal that grows for as long as the isolate lives.
    pub journal: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            max_tier: Tier::Optimizer,
            stress_jit: false,
            stress_deopt: false,
            stress_gc: false,
            heap_limit: usize::MAX,
            compiles_in_background: true,
            trace: Trace::default(),
            disabled_passes: Passes::empty(),
            debuggable: false,
        }
    }
}

/// Why a script was stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Termination {
    Requested,
    TimedOut,
    OutOfMemory,
}

/// What the pipeline has done so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counters {
    pub functions_linked: u64,
    pub compilation_cache_hits: u64,
    pub baseline_compilations: u64,
    pub optimizations: u64,
    pub deoptimizations: u64,
    pub invalidations: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct Stacks {
    pub native: stack::Bounds,
    pub register_base: usize,
}

#[repr(C)]
pub struct Vm {
    /// A frame or loop at or above this address calls `poll`. An interrupt lowers it to zero.
    frame_limit: AtomicUsize,
    /// As `frame_limit`, for debuggable code: zero while the debugger wants the next `Stop`, and otherwise past every frame.
    pub(crate) stop_limit: AtomicUsize,
    /// The innermost frame, whenever Rust code is running.
    pub top_frame: Frame,
    /// Addresses of shared machine code, which the compilers own. They are zero until some function is compiled.
    pub stubs: [usize; STUB_COUNT],
    pub(crate) shared_cache: SharedCache,
    /// Alive while no prototype has an indexed property.
    pub no_prototype_elements: PropertyCell,
    /// Alive while no array buffer has been detached.
    pub no_detached_buffers: PropertyCell,
    /// Where a call from machine code leaves two results. It keeps nothing alive.
    pub pair: [Value; 2],
    pub heap: Heap,
    pub shapes: Shapes,
    /// Alive until some prototype's own prototype changes; then replaced.
    pub prototype_chains: PropertyCell,
    /// Stands for a property that an object without a prototype lacks. Never killed.
    pub(crate) absence: PropertyCell,
    /// The shape that is being given to a new object, which nothing else may refer to yet.
    pub(crate) shape_in_use: ShapeId,
    pub(crate) atoms: Atoms,
    pub(crate) symbol_registry: Table,
    pub(crate) collector: Collector,
    pub(crate) number_strings: crate::number::Cache,
    stacks: Option<Stacks>,
    /// Recursion may use the `native_room` bytes above this address.
    native_limit: usize,
    native_room: usize,
    pub(crate) realm_count: usize,
    /// The first realm, until there is a second. It is read only while a function runs, which keeps it alive.
    pub(crate) only_realm: Option<Realm>,
    exception: Value,
    is_terminating: AtomicBool,
    termination: OnceLock<Termination>,
    extensions: Vec<(TypeId, Box<dyn Payload>)>,
    /// Where in `extensions` a type was last found, by the hash of its id.
    extension_hints: [u8; 256],
    pub library: &'static Library,
    pub tiers: Option<&'static Tiers>,
    /// The compilers' own state.
    pub tier_state: Option<Box<dyn Payload>>,
    pub options: Options,
    pub counters: Counters,
    pub(crate) recording: Option<Box<profiler::Recording>>,
}

/// A register stack that belongs to the thread.
struct RegisterStack(NonNull<u8>);

impl Drop for RegisterStack {
    fn drop(&mut self) {
        // SAFETY: mapped with this size, and no isolate is running on it.
        unsafe { memory::unmap(self.0, REGISTER_STACK + REGISTER_MARGIN) };
    }
}

thread_local!(static SPARE_STACKS: RefCell<Vec<RegisterStack>> = const { RefCell::new(Vec::new()) });

impl Vm {
    pub const FRAME_LIMIT: usize = offset_of!(Self, frame_limit);
    pub const STOP_LIMIT: usize = offset_of!(Self, stop_limit);
    pub const TOP_FRAME: usize = offset_of!(Self, top_frame);
    pub const STUBS: usize = offset_of!(Self, stubs);
    pub const SHARED_CACHE: usize = offset_of!(Self, shared_cache);
    pub const NO_PROTOTYPE_ELEMENTS: usize = offset_of!(Self, no_prototype_elements);
    pub const HEAP: usize = offset_of!(Self, heap);
    pub const PROTOTYPE_TABLE: usize = offset_of!(Self, shapes) + Shapes::PROTOTYPE_TABLE;

    /// Without `tiers`, or with the interpreter as the highest tier, no machine code is ever made.
    pub fn new(library: &'static Library, tiers: Option<&'static Tiers>, options: Options) -> Box<Self> {
        crate::table::seed_hashes();
        // SAFETY: the dangling cells are replaced below, and nothing collects or reads them before `enter`.
        let (cell, table) =
            unsafe { (PropertyCell(crate::cell::Gc::from_address(8)), Table(crate::cell::Gc::from_address(8))) };
        let mut vm = Box::new(Self {
            frame_limit: AtomicUsize::new(0),
            stop_limit: AtomicUsize::new(usize::MAX),
            top_frame: Frame::NONE,
            stubs: [0; STUB_COUNT],
            shared_cache: SharedCache::new(),
            no_prototype_elements: cell,
            no_detached_buffers: cell,
            pair: [Value::UNDEFINED; 2],
            heap: Heap::new(options.stress_gc, options.heap_limit),
            shapes: Shapes::new(),
            prototype_chains: cell,
            absence: cell,
            shape_in_use: ShapeId::NONE,
            atoms: Atoms::new(),
            symbol_registry: table,
            collector: Collector::default(),
            number_strings: crate::number::Cache::default(),
            stacks: None,
            native_limit: 0,
            native_room: 0,
            realm_count: 0,
            only_realm: None,
            exception: Value::UNDEFINED,
            is_terminating: AtomicBool::new(false),
            termination: OnceLock::new(),
            extensions: Vec::new(),
            extension_hints: [0; _],
            library,
            tiers: tiers.filter(|_| options.max_tier > Tier::Interpreter),
            tier_state: None,
            options,
            counters: Counters::default(),
            recording: None,
        });
        [vm.no_prototype_elements, vm.no_detached_buffers, vm.prototype_chains, vm.absence] =
            [(); 4].map(|()| PropertyCell::new(&mut vm, Value::UNDEFINED));
        vm.symbol_registry = Table::new(&mut vm, 0);
        vm
    }

    /// Takes the addresses of shared machine code, before any other is made.
    pub fn set_stubs(&mut self, stubs: &[usize; STUB_COUNT]) {
        self.stubs = *stubs;
        self.collector
            .functions()
            .for_each(|data| data.entry.set(FunctionData::first_entry(self, data.info.is_some())));
    }

    /// Runs `work` with stacks for scripts. Values may be held in local variables only inside it.
    pub fn enter<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        if self.stacks.is_some() {
            return work(self);
        }
        // There are no spares while the thread's destructors run.
        let registers = SPARE_STACKS.try_with(|spare| spare.borrow_mut().pop()).ok().flatten().unwrap_or_else(|| {
            let mapping = memory::map(REGISTER_STACK + REGISTER_MARGIN, memory::page_size());
            RegisterStack(mapping.unwrap_or_else(|| std::alloc::handle_alloc_error(std::alloc::Layout::new::<u8>())))
        });
        let register_base = registers.0.as_ptr() as usize;
        let result = stack::with_room(NATIVE_STACK, |bounds| {
            self.stacks = Some(Stacks { native: bounds, register_base });
            self.native_limit = bounds.low + NATIVE_MARGIN;
            self.native_room = bounds.high - self.native_limit;
            self.frame_limit.store(register_base + REGISTER_STACK, Ordering::SeqCst);
            if self.is_terminating.load(Ordering::SeqCst) {
                self.frame_limit.store(0, Ordering::Relaxed);
            }
            profiler::follow_thread(self);
            work(self)
        });
        self.stacks = None;
        profiler::follow_thread(self);
        let _ = SPARE_STACKS.try_with(|spare| spare.borrow_mut().push(registers));
        result
    }

    pub fn atom_count(&self) -> usize {
        self.atoms.count()
    }

    /// `None` unless the thread is on the native stack that `enter` chose. A host may have switched to another, whose
    /// bounds are unknown, so nothing can be collected there and no script can run.
    pub(crate) fn current_stacks(&self) -> Option<Stacks> {
        self.stacks.filter(|stacks| (stacks.native.low..stacks.native.high).contains(&stack::pointer()))
    }

    /// Where a frame can begin, while a thread is inside.
    pub(crate) fn register_stack(&self) -> Option<std::ops::Range<usize>> {
        self.stacks.map(|it| it.register_base..it.register_base + REGISTER_STACK)
    }

    /// Where the next frame that Rust code pushes goes.
    #[inline(always)]
    pub(crate) fn stack_top(&self) -> *mut u64 {
        if self.top_frame == Frame::NONE {
            self.stacks.map_or(0, |it| it.register_base) as *mut u64
        } else {
            self.top_frame.end()
        }
    }

    /// The realm of the running function.
    #[inline(always)]
    pub fn realm(&self) -> Realm {
        self.only_realm.unwrap_or_else(|| self.top_frame.data().realm)
    }

    /// Runs `work` with `realm` as the current one.
    pub fn in_realm<R>(&mut self, realm: Realm, work: impl FnOnce(&mut Self) -> R) -> R {
        if self.top_frame != Frame::NONE && self.realm() == realm {
            return work(self);
        }
        self.enter(|vm| {
            let caller = vm.top_frame;
            vm.top_frame = Frame::push(vm, realm.host().into(), Value::UNDEFINED, &[], None);
            let result = work(vm);
            vm.top_frame = caller;
            result
        })
    }

    #[inline]
    pub fn throw(&mut self, value: Value) -> Throw {
        self.exception = value;
        Throw(())
    }

    /// Takes the thrown value. Termination cannot be caught, and comes back as an error.
    #[inline]
    pub fn catch(&mut self, thrown: Throw) -> Completion {
        if self.is_terminating() { Err(thrown) } else { Ok(std::mem::replace(&mut self.exception, Value::UNDEFINED)) }
    }

    /// For machine code that has returned zero: the throw that is in flight.
    #[inline]
    pub fn pending_throw(&self) -> Throw {
        Throw(())
    }

    #[inline]
    pub fn is_terminating(&self) -> bool {
        self.is_terminating.load(Ordering::Relaxed)
    }

    /// Ends the script at its next poll. The first reason stands. It touches only atomics, so another thread may call it.
    pub fn terminate(&self, reason: Termination) {
        self.termination.get_or_init(|| reason);
        self.is_terminating.store(true, Ordering::SeqCst);
        self.frame_limit.store(0, Ordering::SeqCst);
    }

    /// Why the script is being ended, if it is.
    pub fn termination(&self) -> Option<Termination> {
        self.termination.get().copied()
    }

    /// Why the script was ended, if it was. Scripts can run again afterwards. No other thread may be terminating it.
    pub fn take_termination(&mut self) -> Option<Termination> {
        *self.is_terminating.get_mut() = false;
        *self.frame_limit.get_mut() = self.stacks.map_or(0, |stacks| stacks.register_base + REGISTER_STACK);
        self.termination.take()
    }

    /// Whether a frame that reaches `address` must take the slow path: the stack is full, or the script must stop.
    #[inline(always)]
    pub fn is_past_limit(&self, address: *mut u64) -> bool {
        address as usize >= self.frame_limit.load(Ordering::Relaxed)
    }

    /// Whether the debugger wants to hear of the next `Stop`, armed or not.
    #[inline(always)]
    pub fn stops_anywhere(&self) -> bool {
        self.stop_limit.load(Ordering::Relaxed) == 0
    }

    /// What to throw once `is_past_limit`.
    #[cold]
    pub fn limit_reached(&mut self) -> Throw {
        if self.is_terminating() { Throw(()) } else { error::stack_overflow(self) }
    }

    /// For a builtin's loop whose length the script chooses.
    #[inline]
    pub fn poll(&mut self) -> Completion<()> {
        if self.is_terminating() { Err(Throw(())) } else { Ok(()) }
    }

    /// For Rust code that recurses as deeply as the script chooses.
    #[inline(always)]
    pub fn check_native_stack(&mut self) -> Completion<()> {
        if stack::pointer().wrapping_sub(self.native_limit) >= self.native_room {
            Err(error::stack_overflow(self))
        } else {
            Ok(())
        }
    }

    /// How many more bytes of native stack may be used.
    #[inline(always)]
    pub fn native_stack_left(&self) -> usize {
        stack::pointer().saturating_sub(self.native_limit)
    }

    /// What the parser and bytecode generator need.
    pub fn compile_options(&self) -> smallblock_bytecode::Options<'_> {
        smallblock_bytecode::Options {
            stack_limit: self.current_stacks().map_or(usize::MAX, |_| self.native_limit - 128 * 1024),
            supervisor: self,
            validate_regexp: self.library.validate_regexp,
        }
    }

    #[inline(always)]
    pub fn prototypes_lack_elements(&self) -> bool {
        !self.no_prototype_elements.value().is_hole()
    }

    pub(crate) fn renew_prototype_chains(&mut self) {
        self.prototype_chains.kill(self);
        self.prototype_chains = PropertyCell::new(self, Value::UNDEFINED);
    }

    /// The isolate's one `T`, made on first use. What it holds is a root of every collection, and needs no barrier.
    #[inline(always)]
    pub fn extension<T: Payload + Default>(&mut self) -> &mut T {
        self.extension_and_termination_flag().0
    }

    /// As `extension`, with a flag that is true when the script should stop, for long work that cannot call `poll`.
    #[inline(always)]
    pub fn extension_and_termination_flag<T: Payload + Default>(&mut self) -> (&mut T, &AtomicBool) {
        let bucket = usize::from(foldhash::fast::FixedState::default().hash_one(TypeId::of::<T>()) as u8);
        let mut index = usize::from(self.extension_hints[bucket]);
        if self.extensions.get(index).is_none_or(|entry| entry.0 != TypeId::of::<T>()) {
            index = self.find_extension::<T>(bucket);
        }
        let extension = &mut *self.extensions[index].1;
        // SAFETY: the entry's type id is `T`'s.
        (unsafe { &mut *std::ptr::from_mut(extension).cast() }, &self.is_terminating)
    }

    pub(crate) fn sweep_extensions(&mut self, tracer: &Tracer) {
        self.extensions.iter_mut().for_each(|entry| entry.1.sweep(tracer));
    }

    #[cold]
    fn find_extension<T: Payload + Default>(&mut self, bucket: usize) -> usize {
        let index = self.extensions.iter().position(|entry| entry.0 == TypeId::of::<T>()).unwrap_or_else(|| {
            self.extensions.push((TypeId::of::<T>(), Box::<T>::default()));
            self.extensions.len() - 1
        });
        self.extension_hints[bucket] = index as u8;
        index
    }

    pub(crate) fn trace_roots(&mut self, tracer: &mut Tracer) {
        [self.no_prototype_elements, self.no_detached_buffers, self.prototype_chains, self.absence]
            .into_iter()
            .for_each(|cell| tracer.visit(cell));
        tracer.visit(self.symbol_registry);
        tracer.visit(self.exception);
        tracer.visit_shape(self.shape_in_use);
        self.number_strings.clear();
        self.extensions.iter().map(|entry| &entry.1).chain(&self.tier_state).for_each(|payload| payload.trace(tracer));
    }
}

impl Drop for Vm {
    fn drop(&mut self) {
        gc::finalize_all(self);
    }
}
