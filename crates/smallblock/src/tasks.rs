//! Async host functions, and awaiting a script's promise. Whoever awaits a context's promise drives that context's futures.

use std::future::poll_fn;
use std::sync::{Arc, Mutex};
use std::task::{self, Poll, Waker};

use futures_util::future::BoxFuture;
use futures_util::stream::{FuturesUnordered, StreamExt};
use smallblock_vm::library::Native;
use smallblock_vm::{Vm, promise};

use crate::convert::for_each_arity;
use crate::function::{make, serve};
use crate::isolate::{host, lock};
use crate::{Arguments, Context, FromJs, Function, Global, HandleScope, IntoJs, Local, Promise, Result, Value};

/// Settles the promise of a future that has finished.
type Delivery = Box<dyn for<'s> FnOnce(&mut HandleScope<'s>) -> Result<()> + Send>;
type Task = BoxFuture<'static, Delivery>;

#[derive(Default)]
struct Inbox {
    started: Vec<Task>,
    /// Those who await the context's promises. Any of them may have settled whenever a script has run.
    waiters: Vec<Waker>,
}

#[derive(Default)]
struct Shared {
    inbox: Mutex<Inbox>,
    /// Polled outside the isolate, so that a future may use it.
    running: Mutex<Option<FuturesUnordered<Task>>>,
}

/// A context's unfinished futures. They are dropped with it.
#[derive(Clone, Default)]
pub(crate) struct Tasks(Arc<Shared>);

impl Tasks {
    /// Wakes all who await a promise of the context.
    pub fn wake_waiters(&self) {
        let waiters = std::mem::take(&mut lock(&self.0.inbox).waiters);
        waiters.into_iter().for_each(Waker::wake);
    }

    fn poll_finished(&self, context: &mut task::Context) -> Vec<Delivery> {
        // Whoever is polling already, even further up this stack, delivers what finishes.
        let Ok(mut running) = self.0.running.try_lock() else { return Vec::new() };
        let running = running.get_or_insert_default();
        running.extend(std::mem::take(&mut lock(&self.0.inbox).started));
        std::iter::from_fn(
            || if let Poll::Ready(delivery) = running.poll_next_unpin(context) { delivery } else { None },
        )
        .collect()
    }
}

/// A waiter that leaves may be the one whom the futures would wake, so another takes over.
struct Handover<'a>(&'a Tasks);

impl Drop for Handover<'_> {
    fn drop(&mut self) {
        self.0.wake_waiters();
    }
}

impl Context {
    /// Runs a script, and awaits its completion value. See [`resolve`](Self::resolve).
    pub async fn eval_async<T: FromJs>(&self, source: &str) -> Result<T> {
        let value = self.scope(|scope| scope.eval(source).map(|value| Global::new(scope, value)))?;
        self.resolve(&value).await
    }

    /// Awaits a value as a script would, on any executor. Meanwhile it runs the context's jobs and async host functions.
    ///
    /// ```
    /// let context = smallblock::Context::new();
    /// context.scope(|scope| {
    ///     let double = smallblock::Function::new_async(scope, "double", async |n: i32| n * 2);
    ///     scope.global().set(scope, "double", double)
    /// })?;
    /// let sum = context.eval_async::<i32>("(async () => await double(1) + await double(2))()");
    /// assert_eq!(pollster::block_on(sum)?, 6);
    /// # Ok::<(), smallblock::Error>(())
    /// ```
    pub async fn resolve<T: FromJs, U>(&self, value: &Global<U>) -> Result<T> {
        let promise: Global<Promise> = self.scope(|scope| {
            let value = value.get(scope).raw(scope);
            let promise =
                scope.attempt_value(|vm| promise::Promise::of(vm, value).inspect(|promise| promise.mark_handled(vm)));
            promise.map(|promise| Global::new(scope, promise))
        })?;
        let _handover = Handover(&self.tasks);
        poll_fn(|context| self.advance(context, &promise).transpose().map_or(Poll::Pending, Poll::Ready)).await
    }

    fn advance<T: FromJs>(&self, context: &mut task::Context, promise: &Global<Promise>) -> Result<Option<T>> {
        let deliveries = self.tasks.poll_finished(context);
        self.scope_unannounced(|scope| {
            let (has_news, promise) = (!deliveries.is_empty() || promise::has_jobs(scope.vm), promise.get(scope));
            // One that fails must not cost the others their results.
            let outcomes: Vec<_> = deliveries.into_iter().map(|deliver| scope.nested(deliver)).collect();
            outcomes.into_iter().collect::<Result<()>>()?;
            scope.run_jobs()?;
            let mut inbox = lock(&self.tasks.0.inbox);
            inbox.waiters.retain(|waiter| !waiter.will_wake(context.waker()));
            let others = if has_news { std::mem::take(&mut inbox.waiters) } else { Vec::new() };
            let has_started = !inbox.started.is_empty();
            inbox.waiters.push(context.waker().clone());
            drop(inbox);
            others.into_iter().chain(has_started.then(|| context.waker().clone())).for_each(Waker::wake);
            promise.outcome(scope).map(|outcome| outcome?.to(scope)).transpose()
        })
    }
}

/// A closure that [`Function::new_async`] takes. `Parameters` is the tuple of its parameters' types.
///
/// ```
/// let context = smallblock::Context::new();
/// context.scope(|scope| {
///     let twice = smallblock::Function::new_async(scope, "twice", |n: i32| async move { n * 2 });
///     scope.global().set(scope, "twice", twice)
/// })?;
/// assert_eq!(pollster::block_on(context.eval_async::<i32>("twice(21)"))?, 42);
/// # Ok::<(), smallblock::Error>(())
/// ```
pub trait AsyncHostFunction<Parameters>: Send + 'static {
    #[doc(hidden)]
    fn start(&self, scope: &mut HandleScope, arguments: Arguments, promise: Global<Promise>) -> Result<Task>;
}

impl Function {
    /// As [`new`](Self::new), for a closure that returns a future. The function returns a promise.
    ///
    /// The future runs while a promise of the context is awaited: see [`Context::resolve`].
    pub fn new_async<'s, Parameters, F: AsyncHostFunction<Parameters>>(
        scope: &mut HandleScope<'s>,
        name: &str,
        function: F,
    ) -> Local<'s, Self> {
        make(scope, name, &const { Native::new("", 0, |vm, call| serve(vm, call, start::<Parameters, F>)) }, function)
    }
}

/// A task that settles the promise with what `pending` gives.
pub(crate) fn settling(
    promise: Global<Promise>,
    pending: impl Future<Output: IntoJs + Send + 'static> + Send + 'static,
) -> Task {
    Box::pin(async move {
        let output = pending.await;
        Box::new(move |scope: &mut HandleScope| promise.get(scope).resolve(scope, output)) as Delivery
    })
}

/// Gives the task to the context that was entered first.
pub(crate) fn spawn(vm: &mut Vm, task: Task) {
    host(vm).tasks.iter().zip([task]).for_each(|(tasks, task)| lock(&tasks.0.inbox).started.push(task));
}

fn start<'c, Parameters, F: AsyncHostFunction<Parameters>>(
    function: &F,
    scope: &mut HandleScope<'c>,
    arguments: Arguments<'c>,
) -> Result<Local<'c, Value>> {
    let promise = Promise::new(scope);
    let global = Global::new(scope, promise);
    match function.start(scope, arguments, global) {
        Ok(task) => spawn(scope.vm, task),
        Err(error) => promise.reject(scope, error)?,
    }
    Ok(promise.as_value())
}

macro_rules! async_host_function {
    ($($type:ident $name:ident),*) => {
        impl<Closure, Pending, $($type: FromJs),*> AsyncHostFunction<($($type,)*)> for Closure
        where
            Closure: Fn($($type),*) -> Pending + Send + 'static,
            Pending: Future<Output: IntoJs + Send> + Send + 'static,
        {
            #[allow(unused_variables, unused_mut)]
            fn start(&self, scope: &mut HandleScope, arguments: Arguments, promise: Global<Promise>) -> Result<Task> {
                let mut indices = 0..;
                $(let $name = arguments.get(indices.next().unwrap_or(0)).to(scope)?;)*
                Ok(settling(promise, self($($name),*)))
            }
        }
    };
}
for_each_arity!(async_host_function);
