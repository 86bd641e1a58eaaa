//! Contexts: a global object, its builtins, and its pending jobs.

use std::sync::Arc;

use smallblock_vm::{self as vm, Realm, Record, Vm, promise};

use crate::isolate::{host, shielded};
use crate::tasks::Tasks;
use crate::{FromJs, Function, Global, HandleScope, HostFunction, IntoJs, Isolate, Result, Value, test262};

// The fields of a context's record.
const REALM: usize = 0;
/// The jobs that were pending when the context was last left.
const JOBS: usize = 1;

/// A global object with builtins of its own. Clones refer to the same context, and its pending jobs end with the last of them.
///
/// Each method here enters the isolate, and panics if this thread is inside it already. There, use the open [`HandleScope`].
///
/// ```
/// let context = smallblock::Context::new();
/// context.set("limit", 10)?;
/// context.set_function("twice", |n: f64| n * 2.0)?;
/// assert_eq!(context.eval::<Vec<f64>>("[limit, twice(limit)]")?, [10.0, 20.0]);
/// # Ok::<(), smallblock::Error>(())
/// ```
#[derive(Clone)]
pub struct Context {
    isolate: Isolate,
    record: Global<Value>,
    pub(crate) tasks: Tasks,
}

impl Default for Context {
    fn default() -> Self {
        Self::new()
    }
}

impl Context {
    /// A context in an isolate of its own. Its scripts can reach nothing outside it.
    pub fn new() -> Self {
        Isolate::new().new_context()
    }

    pub(crate) fn in_isolate(isolate: &Isolate) -> Self {
        let record = isolate.enter(|vm| {
            let realm = Realm::new(vm);
            let record = Record::new(vm, &[realm.into(), vm::Value::UNDEFINED]);
            Global::of(vm, record.into())
        });
        Self { isolate: isolate.clone(), record, tasks: Tasks::default() }
    }

    pub fn isolate(&self) -> &Isolate {
        &self.isolate
    }

    fn record(&self, vm: &mut Vm) -> Record {
        self.record.value(host(vm).id).cast().expect("set when the context is made")
    }

    pub(crate) fn realm(&self, vm: &mut Vm) -> Realm {
        self.record(vm).get(REALM).cast().expect("set when the context is made")
    }

    /// Runs `work` with this context as the current one.
    pub fn scope<R>(&self, work: impl for<'s> FnOnce(&mut HandleScope<'s>) -> R) -> R {
        let result = self.scope_unannounced(work);
        self.tasks.wake_waiters();
        result
    }

    /// As `scope`, but does not wake those who await the context's promises.
    pub(crate) fn scope_unannounced<R>(&self, work: impl for<'s> FnOnce(&mut HandleScope<'s>) -> R) -> R {
        self.isolate.enter(|vm| {
            let enter = |work: &mut dyn FnMut(&mut Vm)| {
                let (record, realm) = (self.record(vm), self.realm(vm));
                promise::unpark_jobs(vm, record.get(JOBS));
                host(vm).tasks = Some(self.tasks.clone());
                vm.in_realm(realm, work);
                host(vm).tasks = None;
                let jobs = promise::park_jobs(vm);
                record.set(vm, JOBS, jobs);
            };
            shielded(enter, |vm| work(&mut HandleScope::open(vm)))
        })
    }

    /// Runs a script, and then its promise jobs, and converts its completion value.
    pub fn eval<T: FromJs>(&self, source: &str) -> Result<T> {
        self.scope(|scope| {
            scope.within_limit(|scope| {
                let result = scope.eval(source)?;
                scope.run_jobs()?;
                result.to(scope)
            })
        })
    }

    /// Reads a property of the global object.
    pub fn get<T: FromJs>(&self, name: &str) -> Result<T> {
        self.scope(|scope| scope.global().get(scope, name)?.to(scope))
    }

    /// Assigns a property of the global object.
    pub fn set(&self, name: &str, value: impl IntoJs) -> Result<()> {
        self.scope(|scope| scope.global().set(scope, name, value))
    }

    /// Makes a closure a global function. See [`Function::new`].
    pub fn set_function<Parameters>(&self, name: &str, function: impl HostFunction<Parameters>) -> Result<()> {
        self.scope(|scope| {
            let function = Function::new(scope, name, function);
            scope.global().set(scope, name, function)
        })
    }

    /// Makes the context a host for the test262 suite: scripts get `$262`, and may leave rejections unhandled.
    #[doc(hidden)]
    pub fn add_test262_host(&self) {
        self.isolate.on_unhandled_rejection(drop);
        self.scope(|scope| test262::install(scope.vm));
    }
}

type Step = dyn for<'s> Fn(&mut HandleScope<'s>) -> Result<()> + Send + Sync;

/// The globals that new contexts are to start with. It belongs to no isolate.
///
/// ```
/// use smallblock::{GlobalTemplate, Isolate};
///
/// let template = GlobalTemplate::new().value("version", "1.2").function("shout", |text: String| text.to_uppercase());
/// let context = Isolate::new().new_context_from(&template)?;
/// assert_eq!(context.eval::<String>("shout('v' + version)")?, "V1.2");
/// # Ok::<(), smallblock::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct GlobalTemplate(Vec<Arc<Step>>);

impl GlobalTemplate {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn value(self, name: &'static str, value: impl IntoJs + Clone + Send + Sync + 'static) -> Self {
        self.with(move |scope| scope.global().set(scope, name, value.clone()))
    }

    pub fn function<Parameters>(
        self,
        name: &'static str,
        function: impl HostFunction<Parameters> + Clone + Sync,
    ) -> Self {
        self.with(move |scope| {
            let function = Function::new(scope, name, function.clone());
            scope.global().set(scope, name, function)
        })
    }

    /// Does anything else to each new context.
    pub fn with(mut self, step: impl for<'s> Fn(&mut HandleScope<'s>) -> Result<()> + Send + Sync + 'static) -> Self {
        self.0.push(Arc::new(step));
        self
    }

    pub(crate) fn apply(&self, scope: &mut HandleScope) -> Result<()> {
        self.0.iter().try_for_each(|step| step(scope))
    }
}
