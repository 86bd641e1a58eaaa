//! Code is shared within the process, survives as bytes, and compiles while it arrives.

use std::io::{self, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use smallblock::{Code, CodeCache, Context, Error, Loader, Module, Result, Script};

const LIBRARY: &str = "
    (function () {
        let calls = 0;
        class Counter { #step = 2; bump() { return calls += this.#step; } }
        globalThis.early = () => new Counter().bump();
        globalThis.late = function named(n) { return n ? named(n - 1) : eval('calls') + [1].map((one) => one + calls)[0]; };
    })();";

/// Runs the library and then `source`, in an isolate of their own.
fn run(bytes: Vec<u8>, source: &str) -> (i32, Code) {
    let context = Context::new();
    let script = context.scope(|scope| Script::compile_cached(scope, source, LIBRARY, bytes)).unwrap();
    context.scope(|scope| script.run(scope).map(drop)).unwrap();
    (context.eval(source).unwrap(), script.code())
}

#[test]
fn the_bytes_gain_the_functions_that_each_run_calls() {
    let (result, first) = run(Vec::new(), "early()");
    assert_eq!((result, first.is_from_cache(), first.has_grown()), (2, false, true));
    let (result, second) = run(first.to_bytes(), "early(), early()");
    assert_eq!((result, second.is_from_cache(), second.has_grown()), (4, true, false));
    let (result, third) = run(second.to_bytes(), "early(), late(1)");
    assert_eq!((result, third.is_from_cache(), third.has_grown()), (5, true, true));
    let (result, fourth) = run(third.to_bytes(), "early(), early(), late(2)");
    assert_eq!((result, fourth.is_from_cache(), fourth.has_grown()), (9, true, false));
}

#[test]
fn a_cached_module_links_and_reports_positions() -> Result<()> {
    let source = "export let count = 1;\nexport function fail() { count++; null.x; }\nglobalThis.fail = fail;";
    let mut bytes = Vec::new();
    for is_cached in [false, true] {
        let (context, module) = (Context::new(), Module::with_cache("cached.mjs", source, bytes));
        context.scope(|scope| module.evaluate(scope).map(drop))?;
        let Err(Error::Exception(thrown)) = context.eval::<()>("fail()") else { panic!("it throws") };
        assert_eq!(thrown.frames[0], "fail (cached.mjs:2:40)");
        assert_eq!(context.scope(|scope| module.namespace(scope)?.get(scope, "count")?.to::<i32>(scope))?, 2);
        let code = context.scope(|scope| module.code(scope))?;
        assert_eq!(code.is_from_cache(), is_cached);
        bytes = code.to_bytes();
    }
    Ok(())
}

struct OneModule;

impl Loader for OneModule {
    fn resolve(&mut self, specifier: &str, _: &str) -> Result<String, String> {
        Ok(specifier.into())
    }

    fn read(&mut self, _: &str) -> Result<String, String> {
        Ok("globalThis.meta = typeof import.meta;".into())
    }
}

#[derive(Default)]
struct Log(Mutex<Vec<String>>);

impl CodeCache for Log {
    fn load(&self, name: &str, _: usize) -> Option<Vec<u8>> {
        assert_ne!(name, "panic.js");
        self.0.lock().unwrap().push(format!("load {name}"));
        None
    }

    fn track(&self, code: Code) {
        self.0.lock().unwrap().push(format!("track {}", code.name()));
    }
}

#[test]
fn a_second_isolate_compiles_nothing() -> Result<()> {
    for (hits, expected) in
        [(0, "load once.js,track once.js,load once.mjs,track once.mjs"), (2, "track once.js,track once.mjs")]
    {
        let (context, log) = (Context::new(), Arc::<Log>::default());
        context.isolate().set_loader(OneModule);
        context.isolate().set_code_cache(log.clone());
        context.scope(|scope| {
            Script::compile(scope, "once.js", "import('once.mjs')")?.run(scope).and_then(|_| scope.run_jobs())
        })?;
        assert_eq!(context.get::<String>("meta")?, "object");
        assert_eq!(context.isolate().statistics().pipeline.compilation_cache_hits, hits);
        assert_eq!(log.0.lock().unwrap().join(","), expected);
    }
    Ok(())
}

#[test]
fn a_cache_s_panic_reaches_the_caller() {
    let context = Context::new();
    context.isolate().set_code_cache(Arc::<Log>::default());
    assert!(catch_unwind(AssertUnwindSafe(|| context.scope(|scope| Script::compile(scope, "panic.js", "0")))).is_err());
    assert_eq!(context.eval::<i32>("1").unwrap(), 1);
}

/// Gives a few kilobytes at a time, cut anywhere.
struct Trickle(io::Cursor<Vec<u8>>);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(&mut buffer[..4099])
    }
}

fn stream(source: impl Into<Vec<u8>>) -> Result<i32> {
    let pending = Script::stream("streamed.js", Trickle(io::Cursor::new(source.into())));
    Context::new().scope(|scope| pending.finish(scope)?.run(scope)?.to(scope))
}

#[test]
fn a_streamed_source_is_checked_and_runs_like_any_other() {
    let functions: String =
        (0..5000).map(|i| format!("function f{i}() {{ return () => 'é'.length + base++; }}\n")).collect();
    let source = format!("\u{feff}(function () {{ let base = 1;\n{functions} return f0()() + f4999()(); }})()");
    assert_eq!(stream(&*source).unwrap(), 5);

    let Err(Error::Exception(thrown)) = stream(source.replace("f2500() {", "f2500() { break;")) else {
        panic!("it is wrong")
    };
    assert_eq!((&*thrown.class, thrown.location.map(|it| it.line)), ("SyntaxError", Some(2502)));
    assert!(stream([source.as_bytes(), b"\xff"].concat()).unwrap_err().to_string().contains("utf-8"));
}

#[test]
fn a_streamed_module_runs() -> Result<()> {
    let (pending, context) = (Module::stream("streamed.mjs", &b"globalThis.answer = await 42;"[..]), Context::new());
    context.scope(|scope| pending.finish(scope)?.evaluate(scope).and_then(|_| scope.run_jobs()))?;
    assert_eq!(context.get::<i32>("answer")?, 42);
    Ok(())
}
