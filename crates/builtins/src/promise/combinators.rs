//! `Promise.all`, `allSettled`, `any` and `race`.

use smallblock_vm::iterator::IteratorRecord;
use smallblock_vm::library::Native;
use smallblock_vm::object::own;
use smallblock_vm::promise::{Capability, Promise};
use smallblock_vm::{
    Array, Attributes, Call, Completion, Function, Intrinsic, Object, Property, PropertyKey, Record, Value, Vm, error,
    names,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Combinator {
    All,
    AllSettled,
    Any,
    Race,
}

/// What the handlers of one combination share: a record of these fields.
#[derive(Clone, Copy)]
struct Tally(Record);

/// An array with a hole for each element that has not reported.
const RESULTS: usize = 0;
/// The elements that have not reported, plus one until the iteration ends.
const REMAINING: usize = 1;
/// The function to call when none remain.
const FINISH: usize = 2;
const GATHERS_ERRORS: usize = 3;

// Each captures the tally and an index.
static STORE: Native = Native::new("", 1, |vm, call| report(vm, call, call.arg(0)));
static STORE_FULFILLED: Native =
    Native::new("", 1, |vm, call| report_settled(vm, call, names::fulfilled(), names::value()));
static STORE_REJECTED: Native =
    Native::new("", 1, |vm, call| report_settled(vm, call, names::rejected(), names::reason()));

impl Tally {
    fn results(self) -> Array {
        self.0.get(RESULTS).cast().expect("set when the tally is made")
    }

    fn remaining(self) -> i32 {
        self.0.get(REMAINING).as_int().unwrap_or(0)
    }

    /// Makes room for one more element, and returns its index.
    fn add(self, vm: &mut Vm) -> Completion {
        self.results().push(vm, Value::HOLE)?;
        self.0.set(vm, REMAINING, Value::int(self.remaining() + 1));
        Ok((self.results().length() - 1).into())
    }

    /// The combination's value or reason, if nothing else remains.
    fn count_down(self, vm: &mut Vm) -> Option<Value> {
        self.0.set(vm, REMAINING, Value::int(self.remaining() - 1));
        (self.remaining() == 0).then(|| {
            if self.0.get(GATHERS_ERRORS) == Value::FALSE {
                return self.results().into();
            }
            let error = error::new(vm, Intrinsic::AggregateErrorPrototype, "All promises were rejected");
            own::put(vm, error, names::errors(), Property::new(self.results(), Attributes::HIDDEN));
            error.into()
        })
    }
}

fn report(vm: &mut Vm, call: Call, result: Value) -> Completion {
    let tally = Tally(call.capture(0).cast().expect("a handler captures its tally"));
    let index = call.capture(1).as_int().unwrap_or(0) as usize;
    // Once nothing remains, scripts have the array, and its holes say nothing.
    if tally.remaining() == 0 || tally.results().element(index).is_some() {
        return Ok(Value::UNDEFINED);
    }
    tally.results().store(vm, index, result);
    tally.count_down(vm).map_or(Ok(Value::UNDEFINED), |total| tally.0.get(FINISH).call(vm, Value::UNDEFINED, &[total]))
}

fn report_settled(vm: &mut Vm, call: Call, status: PropertyKey, key: PropertyKey) -> Completion {
    let entry = Object::plain(vm);
    entry.create(vm, names::status(), status.raw())?;
    entry.create(vm, key, call.arg(0))?;
    report(vm, call, entry.into())
}

/// <https://tc39.es/ecma262/#sec-promise.all>
pub fn combine(vm: &mut Vm, call: Call, combinator: Combinator) -> Completion {
    let capability = Capability::new(vm, call.this())?;
    let functions @ [_, reject] = capability.into_functions(vm);
    if let Err(thrown) = subscribe(vm, call, combinator, functions) {
        let reason = vm.catch(thrown)?;
        reject.call(vm, Value::UNDEFINED, &[reason])?;
    }
    Ok(capability.promise())
}

fn subscribe(vm: &mut Vm, call: Call, combinator: Combinator, [resolve, reject]: [Value; 2]) -> Completion<()> {
    let (constructor, is_any) = (call.this(), combinator == Combinator::Any);
    let wrap = constructor.get(vm, names::resolve())?;
    if !wrap.is_callable() {
        return Err(error::type_error(vm, "Promise resolve or reject function is not callable"));
    }
    let (results, is_builtin) = (Array::new(vm), constructor == vm.intrinsic(Intrinsic::Promise).into());
    let is_wrap_builtin = is_builtin && vm.intrinsic(Intrinsic::Promise).is_unaltered();
    let tally =
        Tally(Record::new(vm, &[results.into(), Value::int(1), if is_any { reject } else { resolve }, is_any.into()]));
    IteratorRecord::open(vm, call.arg(0))?.for_each(vm, |vm, element| {
        let next =
            if is_wrap_builtin { Promise::of(vm, element)?.into() } else { wrap.call(vm, constructor, &[element])? };
        let index = if combinator == Combinator::Race { Value::UNDEFINED } else { tally.add(vm)? };
        let mut handler = |native| Value::from(Function::native(vm, native, &[tally.0.into(), index]));
        let handlers = match combinator {
            Combinator::All => [handler(&STORE), reject],
            Combinator::AllSettled => [handler(&STORE_FULFILLED), handler(&STORE_REJECTED)],
            Combinator::Any => [resolve, handler(&STORE)],
            Combinator::Race => [resolve, reject],
        };
        // Builtin resolving functions neither throw nor return anything, so nothing could tell that `then` made no promise.
        match next.cast::<Promise>().filter(|promise| is_builtin && promise.is_untouched(vm)) {
            Some(promise) => promise.then(vm, handlers, None),
            None => next.invoke(vm, names::then(), &handlers).map(drop)?,
        }
        Ok(())
    })?;
    match tally.count_down(vm).filter(|_| combinator != Combinator::Race) {
        Some(error) if is_any => Err(vm.throw(error)),
        Some(values) => resolve.call(vm, Value::UNDEFINED, &[values]).map(drop),
        None => Ok(()),
    }
}
