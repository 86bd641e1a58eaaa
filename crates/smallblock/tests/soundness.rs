//! Safe Rust that tries to break the API. Each attempt ends in a value, an error or a panic, and the isolate works afterwards.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};
use serde::ser::{Serialize, SerializeSeq, SerializeStruct, Serializer};
use smallblock::debug::{self, collect_garbage};
use smallblock::{
    Array, ArrayBuffer, Context, Error, Function, Global, HandleScope, Isolate, Module, Object, Options, Promise,
    Result, Script, Serde, Uint8Array, Weak,
};

const CHURN: &str = "Array.from({ length: 3000 }, (_, i) => [i]).length";

fn stressed() -> Context {
    Isolate::with_options(Options { stress_gc: true, stress_jit: true, ..Options::default() }).new_context()
}

fn panics<T>(work: impl FnOnce() -> T) -> bool {
    catch_unwind(AssertUnwindSafe(work)).is_err()
}

/// Makes values and walks the heap, and gives what came of running a script.
fn use_scope(scope: &mut HandleScope) -> Result<i32> {
    let lists: Vec<_> = (0..3000).map(|number| Array::from_iter(scope, [number])).collect::<Result<_>>()?;
    assert!(debug::heap_graph(scope).nodes.len() > 3000);
    assert_eq!(lists[2999].get(scope, 0)?.to::<i32>(scope)?, 2999);
    scope.eval(CHURN)?.to(scope)
}

#[test]
fn a_scope_on_another_stack_refuses_scripts() -> Result<()> {
    // Mappings lie in order, so one of these stacks is above the isolate's and one below.
    let earlier = DefaultStack::new(64 << 20).unwrap();
    stressed().scope(|scope| {
        for stack in [earlier, DefaultStack::new(64 << 20).unwrap()] {
            let outcome = corosensei::on_stack(stack, || use_scope(scope));
            assert!(outcome.unwrap_err().to_string().starts_with("RangeError: A scope was used on another stack"));
        }
        use_scope(scope).map(|length| assert_eq!(length, 3000))
    })
}

#[test]
fn a_bridge_between_isolates_works_or_throws_at_any_depth() -> Result<()> {
    let (first, second) = (Context::new(), Context::new());
    first.scope(|scope| {
        let bridge = Function::with_scope(scope, "bridge", move |outer, _| {
            second.scope(|_| {
                collect_garbage(outer);
                outer.eval("1")
            })
        });
        scope.global().set(scope, "bridge", bridge)
    })?;
    let descent = "var levels = 0;
        const deep = new Proxy({}, { get: (_, key) => (++levels % 200 || bridge(), JSON.stringify({ toJSON: () => deep[key] })) });
        try { deep.x; } catch (error) { error instanceof RangeError && levels > 200 }";
    assert!(first.eval::<bool>(descent)?);
    Ok(())
}

#[test]
fn coroutines_interleave_isolates() {
    let start = |context: Context| {
        Coroutine::with_stack(DefaultStack::new(1 << 20).unwrap(), move |yielder: &Yielder<(), ()>, ()| {
            context.scope(|scope| {
                yielder.suspend(());
                use_scope(scope).unwrap()
            })
        })
    };
    let contexts = [stressed(), stressed()];
    let mut coroutines = contexts.clone().map(start);
    coroutines.iter_mut().for_each(|coroutine| assert_eq!(coroutine.resume(()), CoroutineResult::Yield(())));
    for (coroutine, context) in coroutines.iter_mut().zip(&contexts) {
        assert!(panics(|| context.eval::<()>("")), "the coroutine is inside");
        assert_eq!(coroutine.resume(()), CoroutineResult::Return(3000));
        assert_eq!(context.eval::<i32>(CHURN).unwrap(), 3000);
    }
}

#[test]
fn a_thread_s_destructors_can_run_scripts() {
    static SEEN: Mutex<Option<i32>> = Mutex::new(None);
    struct Farewell(Context);
    impl Drop for Farewell {
        fn drop(&mut self) {
            *SEEN.lock().unwrap() = self.0.eval(CHURN).ok();
        }
    }
    thread_local!(static KEPT: RefCell<Option<Farewell>> = const { RefCell::new(None) });
    // It is registered before the engine's own, and so is destroyed after them.
    std::thread::spawn(|| KEPT.with_borrow_mut(|kept| *kept = Some(Farewell(stressed())))).join().unwrap();
    assert_eq!(*SEEN.lock().unwrap(), Some(3000));
}

/// Goes on after a field has panicked half way.
struct Stubborn;

impl Serialize for Stubborn {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Broken;
        impl Serialize for Broken {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let mut list = serializer.serialize_seq(None)?;
                (0..100).try_for_each(|number| list.serialize_element(&number))?;
                panic!("half way")
            }
        }
        let mut fields = serializer.serialize_struct("Stubborn", 1)?;
        assert!(panics(|| fields.serialize_field("broken", &Broken)));
        fields.serialize_field("whole", &1)?;
        fields.end()
    }
}

#[test]
fn a_field_that_panics_leaves_nothing_behind() -> Result<()> {
    let context = stressed();
    for _ in 0..2 {
        context.set("stubborn", Serde(Stubborn))?;
        assert_eq!(context.eval::<String>("JSON.stringify(stubborn)")?, r#"{"whole":1}"#);
    }
    Ok(())
}

#[test]
fn every_way_in_refuses_another_isolate_s_handle() -> Result<()> {
    let (first, second) = (stressed(), stressed());
    first.scope(|outer| {
        let (object, buffer, function) = (Object::new(outer), ArrayBuffer::new(outer, 8)?, outer.eval("(x) => x")?);
        let (function, weak) = (function.cast::<Function>()?, Weak::new(outer, object));
        let thrown = Error::from_value(outer, object);
        second.scope(|scope| {
            let (own, identity) = (Object::new(scope), scope.eval("(x) => x")?.cast::<Function>()?);
            assert!(panics(|| own.set(scope, "x", object)));
            assert!(panics(|| own.set_prototype(scope, Some(object))));
            assert!(panics(|| identity.call(scope, object, ())));
            assert!(panics(|| identity.call(scope, (), &[object][..])));
            assert!(panics(|| function.call(scope, (), ())));
            assert!(panics(|| buffer.bytes_mut(scope).len()));
            assert!(panics(|| Uint8Array::new(scope, buffer)));
            assert!(panics(|| Global::new(scope, object)));
            assert!(panics(|| weak.get(scope)));
            assert!(panics(|| scope.escapable(|inner| inner.escape(object))));
            assert!(panics(|| scope.in_context(&first, |_| ())));
            assert!(panics(|| scope.enqueue_job(function)));
            assert!(panics(|| debug::internals(scope, object, 1)));
            assert!(panics(|| smallblock::from_value::<()>(scope, object.as_value())));
            assert!(thrown.into_value(scope)?.is::<smallblock::ErrorObject>(), "only its message crosses");
            use_scope(scope)
        })?;
        use_scope(outer).map(drop)
    })
}

#[test]
fn handles_and_isolates_drop_in_any_order_on_any_thread() -> Result<()> {
    let context = stressed();
    let globals: Vec<Global<Object>> = context.eval("Array.from({ length: 5000 }, (_, i) => ({ i }))")?;
    let (last, handle) = (globals[4999].clone(), context.isolate().terminate_handle());
    let dropper = std::thread::spawn(move || globals.into_iter().for_each(|global| drop(global.clone())));
    while !dropper.is_finished() {
        context.isolate().collect_garbage();
    }
    assert_eq!(context.scope(|scope| last.get(scope).get(scope, "i")?.to::<i32>(scope))?, 4999);
    std::thread::spawn(move || drop(context)).join().unwrap();
    assert!(!handle.terminate());
    // A new isolate may well have the old one's address.
    assert!(panics(|| stressed().set("last", last)));
    Ok(())
}

#[test]
fn a_finalizer_cannot_enter_its_isolate() -> Result<()> {
    static WAS_REFUSED: Mutex<bool> = Mutex::new(false);
    struct Intruder(Context);
    impl Drop for Intruder {
        fn drop(&mut self) {
            *WAS_REFUSED.lock().unwrap() = panics(|| self.0.eval::<()>(CHURN));
            assert_eq!(stressed().eval::<i32>(CHURN).unwrap(), 3000);
        }
    }
    let context = stressed();
    for _ in 0..3 {
        context.scope(|scope| _ = smallblock::External::new(scope, Intruder(context.clone())));
    }
    context.isolate().collect_garbage();
    assert!(*WAS_REFUSED.lock().unwrap());
    context.eval::<i32>(CHURN).map(drop)
}

#[test]
fn the_host_may_settle_a_script_s_promise_early() -> Result<()> {
    stressed().scope(|scope| {
        let module = Module::new("waiting.js", "await new Promise((resolve) => globalThis.release = resolve);");
        let waiting = scope.eval("(async () => { await 1; return 'late'; })()")?.cast::<Promise>()?;
        for promise in [module.evaluate(scope)?, waiting] {
            promise.resolve(scope, "early")?;
        }
        scope.eval("release()")?;
        scope.run_jobs()?;
        assert_eq!(waiting.outcome(scope).unwrap()?.to::<String>(scope)?, "early");
        Ok(())
    })
}

#[test]
fn sizes_out_of_range_are_errors() -> Result<()> {
    stressed().scope(|scope| {
        let (count, one) = (scope.eval("(...all) => all.length")?.cast::<Function>()?, scope.eval("1")?);
        assert!(count.call(scope, (), &vec![one; 1 << 20][..]).is_err());
        assert!(ArrayBuffer::new(scope, usize::MAX).is_err());
        assert!(Uint8Array::from_bytes(scope, Vec::new())?.bytes(scope).is_empty());
        let longest = scope.eval("new Array(2 ** 32 - 1)")?.cast::<Array>()?;
        assert!(longest.push(scope, 1).is_err());
        Ok(())
    })
}

#[test]
fn a_mirror_shows_only_what_a_script_could_hold() -> Result<()> {
    stressed().scope(|scope| {
        let source = "new class { #field = 1; #method() {} get #accessor() { return 1; } static #shared = 2; }";
        let object = scope.eval(source)?.cast()?;
        let names = debug::private_fields(scope, object).into_iter().map(|field| (field.0, field.1.type_of()));
        assert_eq!(Vec::from_iter(names), [("#field".to_owned(), smallblock::Type::Number)]);
        Ok(())
    })
}

#[test]
fn code_moves_between_isolates_of_other_options() -> Result<()> {
    let debuggable = || Isolate::with_options(Options { debuggable: true, ..Options::default() }).new_context();
    for (maker, user) in [(stressed(), debuggable()), (debuggable(), stressed())] {
        let module = Module::new("shared.js", format!("globalThis.length = {CHURN}; debugger;"));
        let script =
            maker.scope(|scope| module.evaluate(scope).and_then(|_| Script::compile(scope, "shared.js", CHURN)))?;
        drop(maker);
        assert_eq!(user.scope(|scope| module.evaluate(scope).and_then(|_| script.run(scope))?.to::<i32>(scope))?, 3000);
        assert_eq!(user.get::<i32>("length")?, 3000);
    }
    Ok(())
}
