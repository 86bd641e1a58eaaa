//! What keeps values alive, and what keeps isolates and contexts apart.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use smallblock::{Array, Context, Error, Function, Global, Isolate, Object, Options, Result, Script, Value, Weak};

fn stressed() -> Context {
    Isolate::with_options(Options { stress_gc: true, ..Options::default() }).new_context()
}

#[test]
fn misuse_does_not_compile() {
    trybuild::TestCases::new().compile_fail("tests/misuse/*.rs");
}

#[test]
fn handles_in_a_vector_survive_collections() -> Result<()> {
    stressed().scope(|scope| {
        let mut arrays = Vec::new();
        for number in 0..2000 {
            arrays.push(scope.escapable(|inner| {
                Object::new(inner);
                Array::from_iter(inner, [format!("text {number}")]).map(|array| inner.escape(array))
            })?);
        }
        for (number, array) in arrays.into_iter().enumerate() {
            assert_eq!(array.get(scope, 0)?.to::<String>(scope)?, format!("text {number}"));
        }
        Ok(())
    })
}

#[test]
fn a_weak_handle_lasts_as_long_as_a_global() -> Result<()> {
    let context = Context::new();
    let (mut globals, weaks): (Vec<_>, Vec<_>) = context.scope(|scope| {
        let objects: Vec<_> = (0..100).map(|_| Object::new(scope)).collect();
        objects.into_iter().map(|object| (Global::new(scope, object), Weak::new(scope, object))).unzip()
    });
    let survivors = || {
        context.isolate().collect_garbage();
        context.scope(|scope| weaks.iter().filter(|weak| weak.get(scope).is_some()).count())
    };
    assert_eq!(survivors(), 100);
    globals.clear();
    // A stale word on the stack may keep a few.
    assert!(survivors() < 10);
    Ok(())
}

#[test]
fn a_handle_of_another_isolate_is_refused() -> Result<()> {
    let (first, second) = (Context::new(), Context::new());
    let global: Global<Object> = first.eval("({})")?;
    assert!(catch_unwind(AssertUnwindSafe(|| second.set("stolen", &global))).is_err());
    let misuse = || {
        first.scope(|outer| {
            let object = Object::new(outer);
            second.scope(|inner| object.set(inner, "x", 1))
        })
    };
    assert!(catch_unwind(AssertUnwindSafe(misuse)).is_err());
    assert_eq!((first.eval::<i32>("1")?, second.eval::<i32>("2")?), (1, 2));
    Ok(())
}

#[test]
fn entering_twice_panics_instead_of_hanging() {
    let context = Context::new();
    assert!(catch_unwind(AssertUnwindSafe(|| context.scope(|_| context.eval::<()>("1")))).is_err());
    assert_eq!(context.eval::<i32>("3").unwrap(), 3);
}

#[test]
fn contexts_have_their_own_globals_and_jobs() -> Result<()> {
    let isolate = Isolate::new();
    let (first, second) = (isolate.new_context(), isolate.new_context());
    first.scope(|scope| {
        scope.eval("var ran = false; Array.mark = 1; Promise.resolve().then(() => ran = true)").map(drop)
    })?;
    isolate.collect_garbage();
    assert!(second.eval::<bool>("typeof ran === 'undefined' && !Array.mark")?);
    assert!(!first.get::<bool>("ran")?);
    first.eval::<()>("")?;
    assert!(first.get::<bool>("ran")?);
    first.scope(|scope| {
        let foreign = scope.in_context(&second, |inner| inner.eval("[]").map(|array| inner.escape(array)))?;
        scope.global().set(scope, "foreign", foreign)
    })?;
    assert!(first.eval::<bool>("Array.isArray(foreign) && !(foreign instanceof Array)")?);
    Ok(())
}

#[test]
fn dropped_contexts_are_freed_with_their_jobs_and_closures() -> Result<()> {
    let (isolate, witness) = (Isolate::new(), Arc::new(()));
    for _ in 0..2000 {
        let (context, held) = (isolate.new_context(), witness.clone());
        context.set_function("count", move || Arc::strong_count(&held))?;
        context.scope(|scope| {
            scope.eval("const big = new Array(1000).fill(count()); Promise.reject(big).then(() => big)").map(drop)
        })?;
    }
    isolate.collect_garbage();
    assert!(isolate.statistics().live_bytes < 1 << 20 && Arc::strong_count(&witness) < 10);
    Ok(())
}

#[test]
fn isolates_and_scripts_move_between_threads() -> Result<()> {
    let mut context = Context::new();
    let script = context.scope(|scope| {
        Script::compile(scope, "sum.js", "for (var i = 0; i < 1e5; i++) this.sum = (this.sum ?? 0) + 1; sum")
    })?;
    let kept: Global<Value> = context.eval("({})")?;
    for round in 1..=3 {
        let script = script.clone();
        let work = move || context.scope(|scope| script.run(scope)?.to::<i32>(scope)).map(|sum| (context, sum));
        let sum;
        (context, sum) = std::thread::spawn(work).join().unwrap()?;
        assert_eq!(sum, round * 100_000);
    }
    drop(context);
    drop(kept);
    Ok(())
}

#[test]
fn a_thrown_value_passes_through_the_host_unchanged() -> Result<()> {
    let context = stressed();
    context.scope(|scope| {
        let relay = Function::with_scope(scope, "relay", |scope, arguments| {
            arguments.get(0).cast::<Function>()?.call(scope, (), ())
        });
        scope.global().set(scope, "relay", relay)
    })?;
    assert!(
        context
            .eval::<bool>("const mine = {}; try { relay(() => { throw mine; }); } catch (error) { error === mine }")?
    );
    assert_eq!(
        context.eval::<String>("try { relay(1) } catch (error) { `${error}` }")?,
        "TypeError: Expected a function, but got 1"
    );
    Ok(())
}

#[test]
fn a_hot_host_function_is_called_once_for_each_call() -> Result<()> {
    let (context, calls) = (
        Isolate::with_options(Options { stress_jit: true, ..Options::default() }).new_context(),
        Arc::new(Mutex::new(0)),
    );
    let counter = calls.clone();
    context.set_function("add", move |a: f64, b: i32| {
        *counter.lock().unwrap() += 1;
        a + f64::from(b)
    })?;
    let source = "var sum = 0; for (let i = 0; i < 100; i++) try { sum = add(sum, i === 50 ? 'no' : 1); } catch { sum += 0.5; } sum";
    assert_eq!((context.eval::<f64>(source)?, *calls.lock().unwrap()), (99.5, 99));
    Ok(())
}

#[test]
fn unhandled_rejections_go_to_the_hook_or_the_caller() -> Result<()> {
    let (context, seen) = (Context::new(), Arc::new(Mutex::new(Vec::new())));
    assert!(
        matches!(context.eval::<()>("Promise.reject(new RangeError('a'))"), Err(Error::Exception(thrown)) if thrown.class == "RangeError")
    );
    let log = seen.clone();
    context.isolate().on_unhandled_rejection(move |thrown| log.lock().unwrap().push(thrown.message));
    context.eval::<()>("Promise.reject(new Error('b')); Promise.reject(new Error('c')).catch(() => {})")?;
    assert_eq!(*seen.lock().unwrap(), ["b"]);
    Ok(())
}

#[test]
fn strings_of_every_form_convert_to_rust() -> Result<()> {
    let context = Context::new();
    for piece in ["ascii", "é", "λ😀"] {
        let (flat, rope) = (format!("Array(40).fill('{piece}').join('')"), format!("'{piece}'.repeat(39) + '{piece}'"));
        assert_eq!(context.eval::<Vec<String>>(&format!("[{flat}, {rope}]"))?, [piece.repeat(40), piece.repeat(40)]);
    }
    Ok(())
}
