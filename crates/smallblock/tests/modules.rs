//! Modules, and the loaders that supply them.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use smallblock::{AsyncLoader, Context, Function, Global, Isolate, Loader, Module, Object, Options, Result};

const FILES: [(&str, &str); 6] = [
    ("left", "import { base } from 'base'; export const left = base + 1;"),
    (
        "right",
        "import { base } from 'base'; import data from 'data' with { type: 'json' }; export const right = base + data.n;",
    ),
    ("base", "import 'left'; export { base } from 'host';"),
    ("data", r#"{ "n": 2 }"#),
    ("broken", "import 'absent'; import 'left';"),
    ("invalid", "export {"),
];

/// Lists what it has read.
#[derive(Clone, Default)]
struct Files(Arc<Mutex<Vec<String>>>);

impl Loader for Files {
    fn resolve(&mut self, specifier: &str, referrer: &str) -> Result<String, String> {
        AsyncLoader::resolve(self, specifier, referrer)
    }

    fn read(&mut self, name: &str) -> Result<String, String> {
        self.0.lock().unwrap().push(name.into());
        FILES.iter().find(|file| file.0 == name).map(|file| file.1.into()).ok_or(format!("no {name}"))
    }
}

impl AsyncLoader for Files {
    fn resolve(&self, specifier: &str, _: &str) -> Result<String, String> {
        assert_ne!(specifier, "panic");
        Ok(specifier.into())
    }

    async fn read(&self, name: &str) -> Result<String, String> {
        tokio::time::sleep(Duration::from_secs(name.len() as u64)).await;
        Loader::read(&mut self.clone(), name)
    }
}

fn context_in(isolate: &Isolate, base: i32) -> Result<Context> {
    let context = isolate.new_context();
    context.scope(|scope| Module::provide(scope, "host", BTreeMap::from([("base", base)]))).map(|()| context)
}

#[test]
fn each_context_has_its_own_modules() -> Result<()> {
    let isolate = Isolate::with_options(Options { stress_gc: true, ..Options::default() });
    isolate.set_loader(Files::default());
    let module = Module::new("main", "export * from 'left'; export * from 'right'; export const meta = import.meta;");
    let (first, second) = (context_in(&isolate, 10)?, context_in(&isolate, 20)?);
    let [one, two] = [&first, &second].map(|context| {
        context.scope(|scope| {
            assert!(module.namespace(scope).is_err());
            module.evaluate(scope).and_then(|_| module.namespace(scope)).map(|exports| Global::new(scope, exports))
        })
    });
    drop(first);
    isolate.collect_garbage();
    second.set("one", one?).and(second.set("two", two?))?;
    assert_eq!(second.eval::<Vec<i32>>("[one.left, one.right, two.left, two.right]")?, [11, 12, 21, 22]);
    Ok(())
}

#[test]
fn modules_end_with_their_context() -> Result<()> {
    let (isolate, census) = (Isolate::new(), Arc::new(()));
    for _ in 0..100 {
        let counted = census.clone();
        isolate.new_context().scope(|scope| {
            let function = Function::new(scope, "count", move || Arc::strong_count(&counted));
            Module::provide(scope, "host", BTreeMap::from([("default", function)]))?;
            Module::new("main", "import count from 'host'; export const kept = () => count();")
                .evaluate(scope)
                .map(drop)
        })?;
    }
    isolate.collect_garbage();
    assert!(Arc::strong_count(&census) < 10);
    Ok(())
}

#[test]
fn a_panic_in_a_loader_reaches_the_caller() -> Result<()> {
    let context = context_in(&Isolate::new(), 0)?;
    context.isolate().set_loader(Files::default());
    assert!(catch_unwind(AssertUnwindSafe(|| context.eval::<()>("import('panic').catch(() => {})"))).is_err());
    context.isolate().set_async_loader(Files::default());
    assert!(catch_unwind(AssertUnwindSafe(|| context.eval::<()>("[0].map(() => import('panic'))"))).is_err());
    assert_eq!(context.eval::<i32>("1 + 1")?, 2);
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn an_async_loader_reads_each_module_once_and_side_by_side() -> Result<()> {
    let (isolate, files) = (Isolate::with_options(Options { stress_gc: true, ..Options::default() }), Files::default());
    isolate.set_async_loader(files.clone());
    let (context, start) = (context_in(&isolate, 10)?, tokio::time::Instant::now());
    let module = Module::new(
        "main",
        "import { left } from 'left'; import { right } from 'right'; export const sum = left + right;",
    );
    let (evaluation, import) = context.scope(|scope| {
        let (evaluation, import) = (module.evaluate(scope)?, Module::import(scope, "right")?);
        Result::<_>::Ok((Global::new(scope, evaluation), Global::new(scope, import)))
    })?;
    context.resolve::<(), _>(&evaluation).await?;
    let right: Global<Object> = context.resolve(&import).await?;
    context.scope(|scope| {
        assert_eq!(module.namespace(scope)?.get(scope, "sum")?.to::<i32>(scope)?, 23);
        right.get(scope).get(scope, "right")?.to(scope).map(|right: i32| assert_eq!(right, 12))
    })?;
    assert_eq!(*files.0.lock().unwrap(), ["left", "right", "base", "data"]);
    assert_eq!(start.elapsed().as_secs(), 9);
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn a_failed_read_rejects_only_its_importers() -> Result<()> {
    let context = context_in(&Isolate::new(), 0)?;
    context.isolate().set_async_loader(Files::default());
    let source = "Promise.all(['broken', 'invalid', 'left'].map((name) => import(name).then(Object.keys, (error) => error.name))).then(String)";
    for _ in 0..2 {
        assert_eq!(context.eval_async::<String>(source).await?, "Error,SyntaxError,left");
    }
    Ok(())
}
