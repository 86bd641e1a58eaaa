//! Compiled code as bytes, and the hook by which a host keeps them between processes.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use smallblock_bytecode::Program;
use smallblock_vm::Vm;
use smallblock_vm::record::Payload;
use smallblock_vm::script::{self, Store};

use crate::Isolate;
use crate::function::{Held, defer_panic};

/// The compiled form of a [`Script`](crate::Script) or [`Module`](crate::Module). It grows as any isolate calls more of its
/// functions, so it is best saved after a run.
///
/// Loading finds bytes that are stale or damaged, but not bytes that were forged, and those can do whatever native code
/// can. Keep them where only those who may change your program can write.
///
/// ```
/// use smallblock::{Context, Script};
///
/// let source = "function answer() { return 42; } answer()";
/// let bytes = Context::new().scope(|scope| {
///     let script = Script::compile(scope, "answer.js", source)?;
///     script.run(scope).map(|_| script.code().to_bytes())
/// })?;
/// // Later, in another process:
/// Context::new().scope(|scope| {
///     let script = Script::compile_cached(scope, "answer.js", source, bytes)?;
///     assert_eq!(script.run(scope)?.to::<i32>(scope)?, 42);
///     assert!(script.code().is_from_cache() && !script.code().has_grown());
///     Ok::<(), smallblock::Error>(())
/// })?;
/// # Ok::<(), smallblock::Error>(())
/// ```
#[derive(Clone)]
pub struct Code(pub(crate) Program);

impl Code {
    /// The name of its script or module.
    pub fn name(&self) -> &str {
        &self.0.source().name
    }

    /// The length of its source in bytes.
    pub fn source_length(&self) -> usize {
        self.0.source().text.len()
    }

    /// Every function that has been compiled, and what runs have learned about it. The source is not included.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    /// Whether it was loaded from bytes, rather than compiled for want of usable ones.
    pub fn is_from_cache(&self) -> bool {
        self.0.is_loaded()
    }

    /// Whether [`to_bytes`](Self::to_bytes) would improve on what it was loaded from. True if it was not loaded.
    pub fn has_grown(&self) -> bool {
        self.0.has_grown()
    }
}

/// Keeps the code of an isolate's scripts and modules between processes, including those that a loader reads.
///
/// ```
/// use std::collections::HashMap;
/// use std::sync::{Arc, Mutex};
/// use smallblock::{Code, CodeCache, Context};
///
/// #[derive(Default)]
/// struct Shelf {
///     saved: HashMap<String, Vec<u8>>,
///     in_use: Mutex<Vec<Code>>,
/// }
///
/// impl CodeCache for Shelf {
///     fn load(&self, name: &str, _source_length: usize) -> Option<Vec<u8>> {
///         self.saved.get(name).cloned()
///     }
///
///     fn track(&self, code: Code) {
///         self.in_use.lock().unwrap().push(code);
///     }
/// }
/// let (context, shelf) = (Context::new(), Arc::new(Shelf::default()));
/// context.isolate().set_code_cache(shelf.clone());
/// context.eval::<i32>("6 * 7")?;
/// let to_save: Vec<_> = shelf.in_use.lock().unwrap().iter().filter(|code| code.has_grown()).map(Code::to_bytes).collect();
/// assert_eq!(to_save.len(), 1);
/// # Ok::<(), smallblock::Error>(())
/// ```
pub trait CodeCache: Send + Sync + 'static {
    /// What [`Code::to_bytes`] gave for this name. Bytes for another source or build are ignored. It is not asked about a
    /// source that the process has compiled lately.
    fn load(&self, name: &str, source_length: usize) -> Option<Vec<u8>>;

    /// Is given the code of each script and module, however the isolate came by it, to save once it has run.
    fn track(&self, code: Code);
}

/// A collection may be what drops the host's bytes.
impl<B: AsRef<[u8]> + Send> AsRef<[u8]> for Held<B> {
    fn as_ref(&self) -> &[u8] {
        self.0.as_ref().map_or(&[], B::as_ref)
    }
}

struct Installed(Held<Arc<dyn CodeCache>>);

impl Default for Installed {
    fn default() -> Self {
        Self(Held(None))
    }
}

impl Payload for Installed {}

fn consult<T>(vm: &mut Vm, question: impl FnOnce(&dyn CodeCache) -> T) -> Option<T> {
    let cache = vm.extension::<Installed>().0.0.as_deref()?;
    catch_unwind(AssertUnwindSafe(|| question(cache))).map_err(|panic| defer_panic(vm, panic)).ok()
}

impl Isolate {
    /// Takes the place of any other. A panic in the cache is like one in a [host function](crate::Function::new).
    pub fn set_code_cache(&self, cache: Arc<impl CodeCache>) {
        static FORWARD: Store = Store {
            load: |vm, source, goal| {
                Program::load(source, goal, consult(vm, |cache| cache.load(&source.name, source.text.len()))??)
            },
            track: |vm, program| consult(vm, |cache| cache.track(Code(program.clone()))).unwrap_or(()),
        };
        self.enter(|vm| {
            *vm.extension() = Installed(Held(Some(cache)));
            script::set_store(vm, &FORWARD);
        });
    }
}
