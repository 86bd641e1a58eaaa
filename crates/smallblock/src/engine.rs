//! One isolate with one global scope.

use std::io::Write;

use smallblock_vm::gc::Tracer;
use smallblock_vm::library::Library;
use smallblock_vm::record::Payload;
use smallblock_vm::tiers::Tiers;
use smallblock_vm::{Completion, Counters, Intrinsic, Options, Realm, Vm, error, module, promise, script};

use crate::{Error, Loader, console, test262};

#[cfg(all(feature = "jit", target_arch = "x86_64", unix))]
const TIERS: Option<&Tiers> = Some(&smallblock_jit::TIERS);
#[cfg(not(all(feature = "jit", target_arch = "x86_64", unix)))]
const TIERS: Option<&Tiers> = None;

static LIBRARY: Library = Library {
    #[cfg(any(feature = "intl", feature = "temporal"))]
    additions: smallblock_intl::additions,
    ..smallblock_builtins::LIBRARY
};

pub struct Engine {
    pub(crate) vm: Box<Vm>,
    realm: Realm,
    reports_rejections: bool,
}

/// What the pipeline and the collector have done so far.
#[derive(Clone, Copy, Debug)]
pub struct Statistics {
    pub pipeline: Counters,
    pub minor_collections: u64,
    pub full_collections: u64,
    /// The bytes that were live after the last collection.
    pub live_bytes: usize,
}

/// Keeps the engine's realm alive.
#[derive(Default)]
struct Root(Option<Realm>);

impl Payload for Root {
    fn trace(&self, tracer: &mut Tracer) {
        self.0.inspect(|&realm| tracer.visit(realm));
    }
}

impl Engine {
    /// An engine whose scripts can reach nothing outside it.
    pub fn new(options: Options) -> Self {
        let mut vm = Vm::new(&LIBRARY, TIERS, options);
        let realm = vm.enter(|vm| {
            let realm = Realm::new(vm);
            *vm.extension::<Root>().0.insert(realm)
        });
        Self { vm, realm, reports_rejections: true }
    }

    /// Gives scripts `console` and `print`. `console.error` and `console.warn` write to `errors`.
    pub fn add_console(&mut self, output: Box<dyn Write>, errors: Box<dyn Write>) {
        self.vm.in_realm(self.realm, |vm| console::install(vm, output, errors));
    }

    /// Makes the engine a host for the test262 suite: scripts get `$262`, and may leave rejections unhandled.
    pub fn add_test262_host(&mut self) {
        self.reports_rejections = false;
        self.vm.in_realm(self.realm, test262::install);
    }

    /// Runs a classic script in the global scope. Errors refer to it by `name`.
    pub fn run_script(&mut self, name: &str, source: impl Into<String>) -> Result<(), Error> {
        let source = script::named_source(name, source.into());
        self.attempt(|vm| script::run(vm, source).map(drop))
    }

    /// Lets scripts and modules import modules.
    pub fn set_loader(&mut self, loader: impl Loader + 'static) {
        module::set_loader(&mut self.vm, Box::new(loader));
    }

    /// Runs a module, and then jobs until there are none. `name` is what the loader resolves imports of it to.
    pub fn run_module(&mut self, name: &str, source: impl Into<String>) -> Result<(), Error> {
        let source = script::named_source(name, source.into());
        self.attempt(|vm| {
            let evaluation = module::run(vm, source)?;
            evaluation.mark_handled(vm);
            if !matches!(evaluation.outcome(), Some(Err(_))) {
                promise::run_jobs(vm)?;
            }
            match evaluation.outcome() {
                Some(outcome) => outcome.map(drop).map_err(|reason| vm.throw(reason)),
                None => Err(error::throw(
                    vm,
                    Intrinsic::ErrorPrototype,
                    &format!("A top-level await in {name} never settled"),
                )),
            }
        })
    }

    /// Runs promise jobs until there are none. A rejection that is still unhandled then is an error.
    pub fn run_jobs(&mut self) -> Result<(), Error> {
        let reports_rejections = self.reports_rejections;
        self.attempt(|vm| {
            promise::run_jobs(vm)?;
            while smallblock_builtins::clean_up_weak_references(vm)? {
                promise::run_jobs(vm)?;
            }
            promise::take_unhandled_rejection(vm)
                .filter(|_| reports_rejections)
                .map_or(Ok(()), |reason| Err(vm.throw(reason)))
        })
    }

    pub fn statistics(&self) -> Statistics {
        let heap = self.vm.heap.statistics();
        Statistics {
            pipeline: self.vm.counters,
            minor_collections: heap.minor_collections,
            full_collections: heap.full_collections,
            live_bytes: heap.old_bytes,
        }
    }

    /// Frees everything that is unreachable.
    pub fn collect_garbage(&mut self) {
        self.vm.enter(|vm| smallblock_vm::gc::collect(vm, smallblock_vm::gc::Collection::Full));
    }

    fn attempt(&mut self, work: impl FnOnce(&mut Vm) -> Completion<()>) -> Result<(), Error> {
        self.vm.in_realm(self.realm, |vm| {
            work(vm).map_err(|thrown| {
                let value = vm.catch(thrown).unwrap_or(smallblock_vm::Value::UNDEFINED);
                error::report(vm, value)
            })
        })
    }
}
