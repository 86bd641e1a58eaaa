//! The drivers of coroutines: generators, async functions and async generators.
//!
//! A coroutine's owner is its generator object, or the promise of an async function or of a module that awaits.

mod asynchronous;

pub use asynchronous::AsyncGenerator;
use smallblock_bytecode::{FunctionKind, SuspendReason};

use crate::cell::Kind;
use crate::coroutine::{Coroutine, Resumption, State};
use crate::function::{self, Function};
use crate::iterator::{self, IteratorRecord};
use crate::library::Native;
use crate::promise::{self, Outcome, Promise};
use crate::{Call, Completion, Intrinsic, Object, Value, Vm, error, symbols};

/// The first field of a generator object of either kind.
const COROUTINE: usize = 0;

/// `Runtime::NewCoroutine`: a `Coroutine::new` with its owner. A module's gets one when it is evaluated.
#[inline]
pub fn new_coroutine(vm: &mut Vm, function: Function) -> Completion<Coroutine> {
    let coroutine = Coroutine::new(vm, function);
    let (kind, prototype) = match function.info().filter(|info| info.kind != FunctionKind::Module) {
        None => return Ok(coroutine),
        Some(info) if !info.is_generator => {
            let promise = Promise::new(vm);
            coroutine.set_owner(vm, promise.into());
            return Ok(coroutine);
        }
        Some(info) if info.is_async => (Kind::AsyncGenerator, Intrinsic::AsyncGeneratorPrototype),
        Some(_) => (Kind::Generator, Intrinsic::GeneratorPrototype),
    };
    let shape = match function.generator_shape(vm, kind) {
        Some(shape) => shape,
        None => function::instance_shape_for(vm, Some(*function), kind, prototype)?,
    };
    let generator = Object::with_shape(vm, shape, &[]);
    generator.set_field(vm, COROUTINE, coroutine.0.into());
    coroutine.set_owner(vm, generator.into());
    Ok(coroutine)
}

/// Called by `Suspend` before the registers are saved. The result is what the function then returns to its caller or to
/// `Coroutine::resume`: the value at a yield, and otherwise the owner, or the coroutine itself if it has none.
/// A throw happens at the `Suspend` instruction.
#[inline]
pub fn suspended(vm: &mut Vm, coroutine: Coroutine, reason: SuspendReason, value: Value) -> Completion {
    match reason {
        SuspendReason::Yield | SuspendReason::YieldResult => Ok(value),
        SuspendReason::Start => Ok(coroutine.owner().defined().unwrap_or(coroutine.0.into())),
        SuspendReason::Await => promise::await_value(vm, coroutine, value).map(|()| coroutine.owner()),
    }
}

/// `Runtime::AsyncResolve` and `AsyncReject`.
#[inline]
pub fn settle(vm: &mut Vm, coroutine: Coroutine, outcome: Outcome) -> Completion {
    coroutine.owner().cast::<Promise>().map_or(Ok(()), |promise| promise.complete(vm, outcome))?;
    Ok(coroutine.owner())
}

/// Resumes a coroutine with the outcome of what it awaited.
pub(crate) fn continue_after_await(vm: &mut Vm, coroutine: Coroutine, outcome: Outcome) -> Completion<()> {
    let result = match outcome {
        Ok(value) => coroutine.resume(vm, Resumption::Next, value),
        Err(reason) => coroutine.resume(vm, Resumption::Throw, reason),
    };
    let outcome = promise::caught(vm, result)?;
    if let Some(generator) = coroutine.owner().cast::<AsyncGenerator>() {
        return generator.continue_after(vm, outcome);
    }
    // An async function settles its own promise, and returns it. A module does neither.
    if outcome != Ok(coroutine.owner()) {
        settle(vm, coroutine, outcome)?;
    }
    Ok(())
}

/// What resuming a generator came to.
#[derive(Clone, Copy)]
pub enum Step {
    Yielded(Value),
    /// A `yield*` passes on its inner iterator's result object.
    Delegated(Value),
    Returned(Value),
}

/// <https://tc39.es/ecma262/#sec-generatorresumeabrupt>, for an object of `Kind::Generator`.
#[inline(always)]
pub fn resume(vm: &mut Vm, generator: Object, how: Resumption, value: Value) -> Completion<Step> {
    let coroutine = Coroutine::from_value(generator.field(COROUTINE));
    match (coroutine.state(), how) {
        (State::Running, _) => Err(error::type_error(vm, "Generator is already running")),
        (State::Finished, Resumption::Next) => Ok(Step::Returned(Value::UNDEFINED)),
        (State::Finished | State::Suspended(SuspendReason::Start), Resumption::Throw | Resumption::Return) => {
            coroutine.finish(vm);
            if how == Resumption::Throw { Err(vm.throw(value)) } else { Ok(Step::Returned(value)) }
        }
        (State::Suspended(_), _) => coroutine.resume(vm, how, value).map(|value| match coroutine.state() {
            State::Suspended(SuspendReason::YieldResult) => Step::Delegated(value),
            State::Suspended(_) => Step::Yielded(value),
            State::Running | State::Finished => Step::Returned(value),
        }),
    }
}

/// The next value of an object of `Kind::Generator`, as its builtin `next` would give it.
#[inline(always)]
pub fn step(vm: &mut Vm, generator: Object) -> Completion<Option<Value>> {
    match resume(vm, generator, Resumption::Next, Value::UNDEFINED)? {
        Step::Yielded(value) => Ok(Some(value)),
        Step::Delegated(result) => iterator::value_unless_done(vm, result, true),
        Step::Returned(_) => Ok(None),
    }
}

/// `Runtime::GetAsyncIterator`. <https://tc39.es/ecma262/#sec-getiterator>
pub fn get_async_iterator(vm: &mut Vm, iterable: Value) -> Completion {
    let Some(method) = iterable.get_method(vm, symbols::async_iterator())? else {
        let iterator = iterator::get_iterator(vm, iterable)?;
        return IteratorRecord::direct(vm, iterator).map(|record| async_from_sync(vm, record).into());
    };
    let iterator = method.call(vm, iterable, &[])?;
    if iterator.is_object() {
        Ok(iterator)
    } else {
        Err(error::type_error(vm, "Result of the Symbol.asyncIterator method is not an object"))
    }
}

/// <https://tc39.es/ecma262/#sec-createasyncfromsynciterator>. Its fields are the iterator and its `next`.
pub fn async_from_sync(vm: &mut Vm, record: IteratorRecord) -> Object {
    let wrapper = Object::instance(vm, Kind::AsyncFromSyncIterator, Intrinsic::AsyncFromSyncIteratorPrototype);
    let (iterator, next) = record.parts();
    wrapper.set_field(vm, 0, iterator);
    wrapper.set_field(vm, 1, next);
    wrapper
}

/// `Runtime::GetDisposer`. <https://tc39.es/proposal-explicit-resource-management/#sec-getdisposemethod>
pub fn get_disposer(vm: &mut Vm, resource: Value, is_async: bool) -> Completion {
    static ADAPTER: Native = Native::new("", 0, dispose_synchronously);
    if resource.is_nullish() {
        return Ok(Value::UNDEFINED);
    }
    if !resource.is_object() {
        return Err(error::type_error(vm, "An object is expected with `using` declarations"));
    }
    if is_async && let Some(method) = resource.get_method(vm, symbols::async_dispose())? {
        return Ok(method);
    }
    match resource.get_method(vm, symbols::dispose())? {
        Some(method) if is_async => Ok(Function::native(vm, &ADAPTER, &[method]).into()),
        Some(method) => Ok(method),
        None => Err(error::type_error(vm, "Symbol(Symbol.dispose) is not a function")),
    }
}

fn dispose_synchronously(vm: &mut Vm, call: Call) -> Completion {
    let result = call.capture(0).call(vm, call.this(), &[]);
    let (outcome, promise) = (promise::caught(vm, result)?, Promise::new(vm));
    promise.settle(vm, outcome.map(|_| Value::UNDEFINED));
    Ok(promise.into())
}
