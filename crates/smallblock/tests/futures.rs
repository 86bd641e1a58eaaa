//! Async host functions, and awaiting promises from Rust.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use smallblock::{Context, Error, Function, Global, Promise, Result};

fn with_sleep() -> Result<Context> {
    let context = Context::new();
    context.scope(|scope| {
        let sleep = Function::new_async(scope, "sleep", async |millis: u64| {
            tokio::time::sleep(Duration::from_millis(millis)).await;
            if millis == 13 { Err(Error::range_error("unlucky")) } else { Ok(millis) }
        });
        scope.global().set(scope, "sleep", sleep)
    })?;
    Ok(context)
}

#[tokio::test(start_paused = true)]
async fn host_futures_run_side_by_side_without_busy_polling() -> Result<()> {
    let (context, polls) = (with_sleep()?, AtomicUsize::new(0));
    let source = "const order = []; Promise.all([300, 100, 200].map((n) => sleep(n).then((n) => order.push(n)))).then(() => order)";
    let mut future = std::pin::pin!(context.eval_async::<Vec<u32>>(source));
    let counted = std::future::poll_fn(|task| {
        polls.fetch_add(1, Ordering::Relaxed);
        future.as_mut().poll(task)
    });
    assert_eq!(counted.await?, [100, 200, 300]);
    assert!(polls.into_inner() < 10);
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn errors_cross_in_both_directions() -> Result<()> {
    let context = with_sleep()?;
    assert_eq!(context.eval_async::<String>("sleep(13).catch(String)").await?, "RangeError: unlucky");
    assert_eq!(context.eval_async::<String>("sleep('x').catch((error) => error.name)").await?, "TypeError");
    assert!(
        matches!(context.eval_async::<()>("sleep(1).then(() => null.x)").await, Err(Error::Exception(thrown)) if thrown.class == "TypeError")
    );
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn several_tasks_await_one_context() -> Result<()> {
    let context = with_sleep()?;
    let promise = Arc::new(context.scope(|scope| {
        let promise = Promise::new(scope);
        Global::new(scope, promise)
    }));
    let waiter = tokio::spawn({
        let (context, promise) = (context.clone(), promise.clone());
        async move { context.resolve::<u32, _>(&promise).await }
    });
    let sleepers = [50, 10, 30].map(|millis| {
        let context = context.clone();
        tokio::spawn(async move { context.eval_async::<u32>(&format!("sleep({millis}).then(sleep)")).await })
    });
    let mut total = 0;
    for sleeper in sleepers {
        total += sleeper.await.unwrap()?;
    }
    context.scope(|scope| promise.get(scope).resolve(scope, total))?;
    assert_eq!(waiter.await.unwrap()?, 90);
    Ok(())
}
