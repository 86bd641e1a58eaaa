//! Modules, and where they come from. Each context has its own instance of a module, which ends with it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use futures_util::future::BoxFuture;
use smallblock_bytecode::{Goal, Program, SourceFile};
use smallblock_vm::module::{self, Loaded, RealmLoader, Supplier};
use smallblock_vm::record::Payload;
use smallblock_vm::{Completion, Vm, promise, script};

use crate::function::{Held, defer_panic};
use crate::{Code, Error, Global, HandleScope, IntoJs, Isolate, Loader, Local, Object, Promise, Result, tasks};

/// A module's source. Its imports come from the isolate's [`Loader`] or [`AsyncLoader`], and from [`Module::provide`].
///
/// ```
/// use smallblock::{Context, Module};
///
/// let context = Context::new();
/// context.scope(|scope| {
///     Module::new("main.js", "globalThis.answer = await Promise.resolve(42);").evaluate(scope)?;
///     scope.run_jobs()
/// })?;
/// assert_eq!(context.get::<i32>("answer")?, 42);
/// # Ok::<(), smallblock::Error>(())
/// ```
#[derive(Clone)]
pub struct Module {
    source: Arc<SourceFile>,
    program: Arc<OnceLock<Program>>,
}

impl Module {
    /// `name` is what the loader resolves imports of it to.
    pub fn new(name: &str, source: impl Into<String>) -> Self {
        Self { source: script::named_source(name, source.into()), program: Arc::default() }
    }

    /// As [`new`](Self::new), with bytes as for [`Script::compile_cached`](crate::Script::compile_cached).
    pub fn with_cache(name: &str, source: impl Into<String>, bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        let module = Self::new(name, source);
        Program::load(&module.source, Goal::Module, Held(Some(bytes))).map_or(module, Self::of)
    }

    pub(crate) fn of(program: Program) -> Self {
        Self { source: program.source().clone(), program: Arc::new(program.into()) }
    }

    /// Compiles the module, unless that has been done.
    pub fn code(&self, scope: &mut HandleScope) -> Result<Code> {
        scope.attempt(|vm| self.program(vm)).map(|program| Code(program.clone()))
    }

    fn program(&self, vm: &mut Vm) -> Completion<&Program> {
        let mut compile = || script::compile_program(vm, &self.source, Goal::Module);
        self.program.get().map_or_else(|| compile().map(|program| self.program.get_or_init(|| program)), Ok)
    }

    /// Loads what it imports and starts it, once for each context. The promise is of the end of its evaluation.
    pub fn evaluate<'s>(&self, scope: &mut HandleScope<'s>) -> Result<Local<'s, Promise>> {
        scope.attempt_value(|vm| self.program(vm).and_then(|program| module::run(vm, program)))
    }

    /// The module's exports in the current context. It is an error until [`evaluate`](Self::evaluate) has loaded all its imports.
    ///
    /// ```
    /// smallblock::Context::new().scope(|scope| {
    ///     let module = smallblock::Module::new("main.js", "export const answer = 42;");
    ///     module.evaluate(scope)?;
    ///     assert_eq!(module.namespace(scope)?.get(scope, "answer")?.to::<i32>(scope)?, 42);
    ///     Ok::<(), smallblock::Error>(())
    /// })?;
    /// # Ok::<(), smallblock::Error>(())
    /// ```
    pub fn namespace<'s>(&self, scope: &mut HandleScope<'s>) -> Result<Local<'s, Object>> {
        let namespace = module::namespace_of(scope.vm, &self.source.name).map(|namespace| scope.hold(namespace));
        namespace
            .ok_or_else(|| Error::new(format_args!("The module '{}' is not loaded in this context", self.source.name)))
    }

    /// As `import(specifier)`: the promise is of the module's namespace.
    pub fn import<'s>(scope: &mut HandleScope<'s>, specifier: &str) -> Result<Local<'s, Promise>> {
        let specifier = crate::String::new(scope, specifier)?.inner(scope);
        scope.attempt_value(|vm| module::import(vm, specifier))
    }

    /// Lets the current context import a native module by exactly this specifier, without asking a loader. It exports the
    /// enumerable properties that the object has now.
    ///
    /// ```
    /// use smallblock::{Context, Function, Module, Object};
    ///
    /// let context = Context::new();
    /// context.scope(|scope| {
    ///     let (exports, shout) = (Object::new(scope), Function::new(scope, "shout", |text: String| text.to_uppercase()));
    ///     exports.set(scope, "shout", shout)?;
    ///     Module::provide(scope, "host:text", exports)?;
    ///     Module::new("main.js", "import { shout } from 'host:text'; globalThis.said = shout('hi');").evaluate(scope).map(drop)
    /// })?;
    /// assert_eq!(context.get::<String>("said")?, "HI");
    /// # Ok::<(), smallblock::Error>(())
    /// ```
    pub fn provide(scope: &mut HandleScope, specifier: &str, exports: impl IntoJs) -> Result<()> {
        let exports = exports.into_js(scope)?.cast::<Object>()?.inner(scope);
        scope.attempt(|vm| module::provide(vm, specifier, exports))
    }
}

/// As [`Loader`], for a host that reads modules asynchronously. Reads run side by side, while a promise of the importing
/// context is awaited: see [`Context::resolve`](crate::Context::resolve).
///
/// ```
/// use smallblock::{AsyncLoader, Context};
///
/// struct Echo;
///
/// impl AsyncLoader for Echo {
///     fn resolve(&self, specifier: &str, _referrer: &str) -> Result<String, String> {
///         Ok(specifier.to_owned())
///     }
///
///     async fn read(&self, name: &str) -> Result<String, String> {
///         Ok(format!("export default {name:?};"))
///     }
/// }
/// let context = Context::new();
/// context.isolate().set_async_loader(Echo);
/// let echoed = context.eval_async::<String>("import('hello').then((module) => module.default)");
/// assert_eq!(pollster::block_on(echoed)?, "hello");
/// # Ok::<(), smallblock::Error>(())
/// ```
pub trait AsyncLoader: Send + Sync + 'static {
    /// See [`Loader::resolve`]. It is asked more than once, and must give the same answer.
    fn resolve(&self, specifier: &str, referrer: &str) -> Result<String, String>;

    /// The text of a module that `resolve` has named.
    fn read(&self, name: &str) -> impl Future<Output = Result<String, String>> + Send;

    /// The properties of a module's `import.meta`.
    fn meta(&self, _name: &str) -> Vec<(&'static str, String)> {
        Vec::new()
    }
}

/// What a [`ContextLoader`] finds under a name.
pub enum ModuleContent<'s> {
    /// A module with that same name. Its source is JSON if that was asked for.
    Source(Module),
    /// A native module, as for [`Module::provide`].
    Exports(Local<'s, Object>),
}

/// As [`Loader`], for one context. It works with handles, so it can make native modules on demand and throw any value.
///
/// ```
/// use smallblock::{Context, ContextLoader, HandleScope, Module, ModuleContent, Object, Result};
///
/// struct Lengths;
///
/// impl ContextLoader for Lengths {
///     fn resolve(&self, _: &mut HandleScope, specifier: &str, _referrer: &str) -> Result<String> {
///         Ok(specifier.to_owned())
///     }
///
///     fn load<'s>(&self, scope: &mut HandleScope<'s>, name: &str, _is_json: bool) -> Result<ModuleContent<'s>> {
///         let exports = Object::new(scope);
///         exports.set(scope, "length", name.len())?;
///         Ok(ModuleContent::Exports(exports))
///     }
/// }
/// let context = Context::new();
/// context.scope(|scope| {
///     scope.set_loader(Lengths);
///     Module::new("main.js", "import { length } from 'four'; globalThis.length = length;").evaluate(scope).map(drop)
/// })?;
/// assert_eq!(context.get::<u32>("length")?, 4);
/// # Ok::<(), smallblock::Error>(())
/// ```
pub trait ContextLoader: Send + Sync + 'static {
    /// See [`Loader::resolve`].
    fn resolve(&self, scope: &mut HandleScope, specifier: &str, referrer: &str) -> Result<String>;

    /// `is_json` says whether the import has `type: "json"`.
    fn load<'s>(&self, scope: &mut HandleScope<'s>, name: &str, is_json: bool) -> Result<ModuleContent<'s>>;

    /// Gives a module's `import.meta` its properties.
    fn fill_meta(&self, _scope: &mut HandleScope, _name: &str, _meta: Local<Object>) -> Result<()> {
        Ok(())
    }
}

impl HandleScope<'_> {
    /// Takes the place of the isolate's loader in the current context.
    pub fn set_loader(&mut self, loader: impl ContextLoader) {
        static FORWARD: RealmLoader = RealmLoader {
            resolve: |vm, specifier, referrer| consult(vm, |loader, scope| loader.resolve(scope, specifier, referrer)),
            load: |vm, name, is_json| {
                consult(vm, |loader, scope| match loader.load(scope, name, is_json)? {
                    ModuleContent::Source(module) => Ok(module
                        .program
                        .get()
                        .cloned()
                        .filter(|_| !is_json)
                        .map_or(Loaded::Source(module.source), Loaded::Compiled)),
                    ModuleContent::Exports(exports) => Ok(Loaded::Exports(exports.inner(scope))),
                })
            },
            fill_meta: |vm, name, meta| {
                consult(vm, |loader, scope| {
                    let meta = scope.hold(meta);
                    loader.fill_meta(scope, name, meta)
                })
            },
        };
        self.context_data::<OwnLoader>().0 = Some(Arc::new(loader));
        module::set_realm_loader(self.vm, &FORWARD);
    }
}

#[derive(Default)]
struct OwnLoader(Option<Arc<dyn ContextLoader>>);

fn consult<T>(vm: &mut Vm, question: impl FnOnce(&dyn ContextLoader, &mut HandleScope) -> Result<T>) -> Completion<T> {
    let answer = catch_unwind(AssertUnwindSafe(|| {
        let scope = &mut HandleScope::open(vm);
        let loader = scope.context_data::<OwnLoader>().0.clone().expect("set before the VM can ask for it");
        question(&*loader, scope)
    }));
    let answer = answer.unwrap_or_else(|panic| {
        defer_panic(vm, panic);
        Err(Error::Terminated)
    });
    answer.map_err(|error| error.throw(vm))
}

impl<L: Loader + Send> Loader for Held<L> {
    fn resolve(&mut self, specifier: &str, referrer: &str) -> Result<String, String> {
        self.0.as_mut().map_or(Err(String::new()), |loader| loader.resolve(specifier, referrer))
    }

    fn read(&mut self, name: &str) -> Result<String, String> {
        self.0.as_mut().map_or(Err(String::new()), |loader| loader.read(name))
    }

    fn meta(&mut self, name: &str) -> Vec<(&'static str, String)> {
        self.0.as_mut().map(|loader| loader.meta(name)).unwrap_or_default()
    }
}

/// The part of an async loader that answers at once.
struct Resolver<L>(Arc<L>);

impl<L: AsyncLoader> Loader for Resolver<L> {
    fn resolve(&mut self, specifier: &str, referrer: &str) -> Result<String, String> {
        self.0.resolve(specifier, referrer)
    }

    fn read(&mut self, name: &str) -> Result<String, String> {
        Err(format!("The loader resolved an import to '{name}', after resolving it to another name"))
    }

    fn meta(&mut self, name: &str) -> Vec<(&'static str, String)> {
        self.0.meta(name)
    }
}

/// Makes a future, and runs none of the host's code until that is polled.
type Read = Box<dyn Fn(String) -> BoxFuture<'static, Result<String, String>> + Send>;

/// The other part.
struct Reader(Held<Read>);

impl Default for Reader {
    fn default() -> Self {
        Self(Held(None))
    }
}

impl Payload for Reader {}

fn fetch(vm: &mut Vm, name: &str) -> promise::Promise {
    let promise = promise::Promise::new(vm);
    if let Some(text) = vm.extension::<Reader>().0.0.as_ref().map(|read| read(name.into())) {
        let task = tasks::settling(Global::of(vm, promise.into()), text);
        tasks::spawn(vm, task);
    }
    promise
}

impl Isolate {
    /// Lets scripts and modules import modules. A panic in the loader is like one in a [host function](crate::Function::new).
    pub fn set_loader(&self, loader: impl Loader + Send + 'static) {
        self.supply(loader, None);
    }

    /// Takes the place of any other loader.
    pub fn set_async_loader(&self, loader: impl AsyncLoader) {
        let loader = Arc::new(loader);
        let resolver = Resolver(loader.clone());
        let read = move |name: String| {
            let loader = loader.clone();
            Box::pin(async move { loader.read(&name).await }) as BoxFuture<_>
        };
        self.supply(resolver, Some(Box::new(read)));
    }

    fn supply(&self, loader: impl Loader + Send + 'static, read: Option<Read>) {
        let (loader, fetch) = (Box::new(Held(Some(loader))), read.is_some().then_some(fetch as fn(&mut Vm, &str) -> _));
        self.enter(|vm| {
            module::set_supplier(vm, Supplier { loader, fetch, on_panic: defer_panic });
            *vm.extension() = Reader(Held(read));
        });
    }
}
