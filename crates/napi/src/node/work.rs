//! Async work: a step on a pool of threads, and then a step on the event loop.

use std::sync::{Arc, LazyLock, Mutex};

use rayon_core::{ThreadPool, ThreadPoolBuilder};

use super::callbacks::check_resource;
use crate::abi::{Data, EnvPointer, Handle, Out, Returned, Status, ensure, required};
use crate::api::{with_env, with_values};
use crate::env::Env;
use crate::runtime::lock;

type Execute = extern "C" fn(&'static Env, Data);
type Complete = extern "C" fn(&'static Env, Status, Data);

/// Work often blocks, so the pool has libuv's size and stacks, whatever the number of cores.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let size = std::env::var("UV_THREADPOOL_SIZE").ok().and_then(|size| size.parse().ok()).unwrap_or(4usize);
    let builder = ThreadPoolBuilder::new().num_threads(size.clamp(1, 1024)).stack_size(8 << 20);
    builder.thread_name(|_| "addon work".into()).build().ok()
});

#[derive(Clone, Copy)]
struct Steps {
    env: &'static Env,
    execute: Execute,
    complete: Option<Complete>,
    data: Data,
}

/// One queueing of some work. Whoever takes it, a thread of the pool or a cancellation, completes it.
struct Job {
    steps: Steps,
    keep_alive: Box<dyn Send>,
}

impl Job {
    fn complete(self, status: Status) {
        let Self { steps: Steps { env, complete, data, .. }, keep_alive } = self;
        env.runtime.post(move |scope| {
            let _keep_alive = keep_alive;
            env.runtime.unfinished_work.update(|count| count - 1);
            env.enter(scope, || complete.map_or((), |complete| complete(env, status, data)))
        });
    }
}

/// What a `napi_async_work` points to. The addon owns it, and may delete it or queue it again as it completes.
struct Work {
    steps: Steps,
    waiting: Arc<Mutex<Option<Job>>>,
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_async_work(
    env: EnvPointer,
    resource: Handle,
    name: Handle,
    execute: Option<Execute>,
    complete: Option<Complete>,
    data: Data,
    result: Out<Box<Work>>,
) -> Status {
    with_values(env, |api| {
        let steps = Steps { env: api.env, execute: required(execute)?, complete, data };
        check_resource(api, resource, name)?;
        result.set(Work { steps, waiting: Arc::default() })
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_delete_async_work(env: EnvPointer, work: Returned<Work>) -> Status {
    with_env(env, |_| work.take().map(drop))
}

#[unsafe(no_mangle)]
extern "C" fn napi_queue_async_work(env: EnvPointer, work: Option<&Work>) -> Status {
    with_env(env, |env| {
        let (work, pool) = (required(work)?, POOL.as_ref().ok_or(Status::GenericFailure)?);
        ensure(lock(&work.waiting).is_none(), Status::GenericFailure)?;
        *lock(&work.waiting) = Some(Job { steps: work.steps, keep_alive: env.runtime.host.keep_alive() });
        env.runtime.unfinished_work.update(|count| count + 1);
        let waiting = work.waiting.clone();
        pool.spawn_fifo(move || {
            let Some(job) = lock(&waiting).take() else { return };
            (job.steps.execute)(job.steps.env, job.steps.data);
            job.complete(Status::Ok);
        });
        Ok(())
    })
}

/// Only work that has not begun can be cancelled.
#[unsafe(no_mangle)]
extern "C" fn napi_cancel_async_work(env: EnvPointer, work: Option<&Work>) -> Status {
    with_env(env, |_| {
        let job = lock(&required(work)?.waiting).take();
        job.map(|job| job.complete(Status::Cancelled)).ok_or(Status::GenericFailure)
    })
}
