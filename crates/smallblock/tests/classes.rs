//! Rust types as classes.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use smallblock::{
    Arguments, Context, Error, Function, GlobalTemplate, HandleScope, Instance, Isolate, Local, Options, Result,
    Traced, Tracer, Value,
};

struct Counter {
    count: i32,
    listeners: Vec<Traced<Function>>,
    _census: Arc<()>,
}

#[smallblock::class]
impl Counter {
    #[js(constructor)]
    fn new(count: i32, listeners: Option<Vec<Traced<Function>>>) -> Result<Self> {
        let counter = Self { listeners: listeners.unwrap_or_default(), ..Self::counted(count, Arc::default()) };
        if count < 0 { Err(Error::range_error("negative")) } else { Ok(counter) }
    }

    #[js(skip)]
    fn counted(count: i32, census: Arc<()>) -> Self {
        Self { count, listeners: Vec::new(), _census: census }
    }

    fn from_all(arguments: Arguments) -> Self {
        Self::counted(arguments.len() as i32, Arc::default())
    }

    #[js(get)]
    fn count(&self) -> i32 {
        self.count
    }

    #[js(set)]
    fn set_count(&mut self, count: i32) {
        self.count = count;
    }

    #[js(name = "on")]
    fn listen(&mut self, listener: Traced<Function>) {
        self.listeners.push(listener);
    }

    fn absorb(&mut self, scope: &mut HandleScope, other: Local<Instance<Self>>) -> Result<()> {
        other.with(scope, |other, _| self.count += other.count)
    }

    fn announce(&self, scope: &mut HandleScope) -> Result<Vec<i32>> {
        self.listeners.iter().map(|listener| listener.get(scope)?.call(scope, (), ())?.to(scope)).collect()
    }

    fn while_changing<'s>(&mut self, scope: &mut HandleScope<'s>, work: Local<Function>) -> Result<Local<'s, Value>> {
        work.call(scope, (), ())
    }

    fn fail(&mut self) {
        panic!("in a method");
    }

    #[js(trace)]
    fn trace(&self, tracer: &mut Tracer) {
        self.listeners.iter().for_each(|listener| tracer.visit(listener));
    }
}

fn context_with(options: Options) -> Result<Context> {
    Isolate::with_options(options).new_context_from(&GlobalTemplate::new().class::<Counter>())
}

fn thrown(context: &Context, source: &str) -> Result<String> {
    context.eval(&format!("try {{ {source} }} catch (error) {{ String(error) }}"))
}

#[test]
fn a_class_has_members_and_subclasses() -> Result<()> {
    let context = context_with(Options::default())?;
    let source = "
        class Named extends Counter { name = 'n'; constructor() { super(2); } get count() { return super.count * 10; } }
        const named = new Named(), made = Counter.fromAll(0, 0, 0);
        named.absorb(made);
        for (let i = 0; i < 100000; i++) made.count += 1;
        [named.name, named.count, made.count, named instanceof Counter, made, Counter.name, Counter.length, made.on.length, Object.keys(made)].join()";
    assert_eq!(context.eval::<String>(source)?, "n,50,100003,true,[object Counter],Counter,2,1,");
    Ok(())
}

#[test]
fn misuse_and_reentry_are_errors() -> Result<()> {
    let context = context_with(Options::default())?;
    context.eval::<()>("var counter = new Counter(1, [() => counter.count])")?;
    let in_use = "TypeError: This Counter is in use by a method that has not returned";
    for (source, message) in [
        ("Counter(1)", "TypeError: Class constructor Counter cannot be invoked without 'new'"),
        ("new Counter(-1)", "RangeError: negative"),
        ("Counter.prototype.count", "TypeError: Expected Counter, but got an object"),
        ("counter.absorb(counter)", in_use),
        ("counter.whileChanging(() => counter.count)", in_use),
        ("const other = new Counter(0, [() => other.count++]); other.announce()", in_use),
    ] {
        assert_eq!(thrown(&context, source)?, message);
    }
    assert!(catch_unwind(AssertUnwindSafe(|| context.eval::<()>("counter.fail()"))).is_err());
    assert_eq!(context.eval::<Vec<i32>>("counter.announce()")?, [1]);
    Ok(())
}

#[test]
fn held_values_survive_every_collection() -> Result<()> {
    let context = context_with(Options { stress_gc: true, ..Options::default() })?;
    let source = "
        const fresh = (n) => ({ get: () => () => n }), churn = () => Array.from({ length: 300 }, String);
        const counter = new Counter(0, Object.defineProperties([], { 0: fresh(1), 1: fresh(2), 2: { get: () => churn() && (() => 3) } }));
        counter.on(() => 4);
        counter.whileChanging(churn);
        churn()";
    context.eval::<()>(source)?;
    context.isolate().collect_garbage();
    assert_eq!(context.eval::<Vec<i32>>("counter.announce()")?, [1, 2, 3, 4]);
    Ok(())
}

#[test]
fn cycles_through_instances_are_collected() -> Result<()> {
    let (context, census) = (context_with(Options { heap_limit: 8 << 20, ..Options::default() })?, Arc::new(()));
    let counted = census.clone();
    context.set_function("counted", move || Counter::counted(0, counted.clone()))?;
    context.eval::<()>("for (let i = 0; i < 100000; i++) { const counter = counted(); counter.on(() => counter); }")?;
    context.isolate().collect_garbage();
    assert!(Arc::strong_count(&census) < 20);
    Ok(())
}

struct Careless(Traced<Value>);

#[smallblock::class(name = "Box")]
impl Careless {
    #[js(constructor)]
    fn new(value: Traced<Value>) -> Self {
        Self(value)
    }

    fn open(&self) -> &Traced<Value> {
        &self.0
    }

    #[js(trace)]
    fn trace(&self, _: &mut Tracer) {
        panic!("in trace");
    }
}

impl Drop for Careless {
    fn drop(&mut self) {
        panic!("in drop");
    }
}

#[test]
fn a_class_that_fails_to_trace_only_loses_its_values() -> Result<()> {
    let context = Context::new();
    context.set_class::<Careless>()?;
    context.eval::<()>("var boxes = Array.from({ length: 10 }, () => new Box({}))")?;
    context.isolate().collect_garbage();
    assert_eq!(
        thrown(&context, "boxes.map((box) => box.open())")?,
        "TypeError: The value was collected, because its owner did not trace it"
    );
    Ok(())
}
