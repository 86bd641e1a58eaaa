//! Promises, and the queue of jobs that runs their reactions.

mod capability;
mod jobs;
pub mod waits;

pub use capability::Capability;
use jobs::Job;
pub(crate) use jobs::queue_size;
pub use jobs::{discard_jobs, enqueue_call, has_jobs, park_jobs, run_jobs, take_unhandled_rejection, unpark_jobs};

use crate::cell::Kind;
use crate::coroutine::Coroutine;
use crate::library::Native;
use crate::object::{Object, ObjectCell};
use crate::string::names;
use crate::{Call, Completion, Function, Intrinsic, Record, Value, Vm, error, extends_object, handle};

/// A value, or a reason for rejection.
pub type Outcome = Result<Value, Value>;

#[repr(C)]
pub struct PromiseCell(ObjectCell);

handle!(pub Promise(PromiseCell) if |kind| kind == Kind::Promise);
extends_object!(Promise);

/// `undefined` while pending, then whether the promise was fulfilled.
const STATE: usize = 0;
/// The first reaction while pending, if there is one; then the value or reason.
const RESULT: usize = 1;
/// `undefined` until the promise is handled. While it is pending, the last reaction.
const LAST_REACTION: usize = 2;

/// A reaction is a record of the next reaction and then either a coroutine, or two handlers and a capability.
const NEXT_REACTION: usize = 0;

static RESOLVE: Native = Native::new("", 1, |vm, call| {
    take_promise(vm, call.callee().into()).map_or(Ok(()), |promise| promise.resolve(vm, call.arg(0)))?;
    Ok(Value::UNDEFINED)
});

static REJECT: Native = Native::new("", 1, |vm, call: Call| {
    take_promise(vm, call.capture(0)).inspect(|promise| promise.settle(vm, Err(call.arg(0))));
    Ok(Value::UNDEFINED)
});

/// A resolve function holds its promise until it, or the reject function that holds it, is first called.
fn take_promise(vm: &mut Vm, resolve: Value) -> Option<Promise> {
    let captures = resolve.cast::<Function>()?.captures()?;
    captures.get(0).cast().inspect(|_| captures.set(vm, 0, Value::UNDEFINED))
}

/// Catches what `result` threw. Only termination remains an error.
#[inline]
pub fn caught(vm: &mut Vm, result: Completion) -> Completion<Outcome> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(thrown) => vm.catch(thrown).map(Err),
    }
}

impl Promise {
    #[inline]
    pub fn new(vm: &mut Vm) -> Self {
        Object::instance(vm, Kind::Promise, Intrinsic::PromisePrototype).cast().expect("made with a promise's kind")
    }

    /// `None` while pending.
    #[inline(always)]
    pub fn outcome(self) -> Option<Outcome> {
        self.field(STATE)
            .as_boolean()
            .map(|is_fulfilled| if is_fulfilled { Ok(self.field(RESULT)) } else { Err(self.field(RESULT)) })
    }

    #[inline(always)]
    fn is_handled(self) -> bool {
        !self.field(LAST_REACTION).is_undefined()
    }

    /// Says that the host looks after a rejection.
    #[inline(always)]
    pub fn mark_handled(self, vm: &mut Vm) {
        if !self.is_handled() {
            self.set_field(vm, LAST_REACTION, Value::TRUE);
        }
    }

    /// Whether its `then`, `constructor` and species are those that the current realm began with.
    #[inline(always)]
    pub fn is_untouched(self, vm: &mut Vm) -> bool {
        let realm = vm.realm();
        self.shape() == realm.instance_shape(vm, Kind::Promise, Intrinsic::PromisePrototype)
            && realm.existing(Intrinsic::Promise).is_none_or(Object::is_unaltered)
            && realm.existing(Intrinsic::PromisePrototype).is_none_or(Object::is_unaltered)
    }

    /// Fulfils or rejects a pending promise, without looking for a `then`.
    pub fn settle(self, vm: &mut Vm, outcome: Outcome) {
        if self.outcome().is_some() {
            return;
        }
        let mut next = self.field(RESULT);
        while let Some(reaction) = next.cast::<Record>() {
            next = reaction.get(NEXT_REACTION);
            reaction.set(vm, NEXT_REACTION, Value::UNDEFINED);
            jobs::enqueue(vm, Job::React(reaction, outcome));
        }
        let (Ok(result) | Err(result)) = outcome;
        self.set_field(vm, STATE, outcome.is_ok().into());
        self.set_field(vm, RESULT, result);
        if self.is_handled() {
            self.set_field(vm, LAST_REACTION, Value::TRUE);
        } else if outcome.is_err() {
            jobs::note_rejection(vm, self);
        }
    }

    /// <https://tc39.es/ecma262/#sec-promise-resolve-functions>. Fails only if the script is terminated.
    pub fn resolve(self, vm: &mut Vm, value: Value) -> Completion<()> {
        let then = match value.as_object() {
            Some(object) if object == *self => {
                Err(error::type_error(vm, "Chaining cycle detected for promise #<Promise>"))
            }
            Some(object) => object.get(vm, names::then()),
            None => Ok(Value::UNDEFINED),
        };
        match caught(vm, then)? {
            Ok(then) if then.is_callable() => jobs::enqueue(vm, Job::Adopt { promise: self, thenable: value, then }),
            outcome => self.settle(vm, outcome.map(|_| value)),
        }
        Ok(())
    }

    /// Resolves with a value, or rejects with a reason.
    #[inline]
    pub fn complete(self, vm: &mut Vm, outcome: Outcome) -> Completion<()> {
        if let Ok(value) = outcome {
            return self.resolve(vm, value);
        }
        self.settle(vm, outcome);
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-createresolvingfunctions>
    pub fn resolving_functions(self, vm: &mut Vm) -> [Value; 2] {
        let resolve = Function::native(vm, &RESOLVE, &[self.into()]).into();
        [resolve, Function::native(vm, &REJECT, &[resolve]).into()]
    }

    /// Calls `executor` with a pair of resolving functions, and the second of them with anything that it throws.
    pub fn run_executor(self, vm: &mut Vm, executor: Value, this: Value) -> Completion<()> {
        let functions @ [_, reject] = self.resolving_functions(vm);
        let result = executor.call_inline(vm, this, &functions);
        caught(vm, result)?.or_else(|reason| reject.call(vm, Value::UNDEFINED, &[reason])).map(drop)
    }

    fn add_reaction(self, vm: &mut Vm, reaction: Record) {
        if let Some(outcome) = self.outcome() {
            self.mark_handled(vm);
            return jobs::enqueue(vm, Job::React(reaction, outcome));
        }
        match self.field(LAST_REACTION).cast::<Record>() {
            Some(last) => last.set(vm, NEXT_REACTION, reaction.into()),
            None => self.set_field(vm, RESULT, reaction.into()),
        }
        self.set_field(vm, LAST_REACTION, reaction.into());
    }

    /// <https://tc39.es/ecma262/#sec-performpromisethen>. A handler that is not callable passes the outcome on.
    pub fn then(self, vm: &mut Vm, [on_fulfilled, on_rejected]: [Value; 2], derived: Option<Capability>) {
        let derived = derived.map_or(Value::UNDEFINED, Capability::raw);
        let reaction = Record::new(vm, &[Value::UNDEFINED, on_fulfilled, on_rejected, derived]);
        self.add_reaction(vm, reaction);
    }

    /// Calls `handlers` with the outcome, as native functions that have `captures`.
    pub fn then_native(self, vm: &mut Vm, handlers: &'static [Native; 2], captures: &[Value]) {
        let handlers = handlers.each_ref().map(|handler| Function::native(vm, handler, captures).into());
        self.then(vm, handlers, None);
    }

    /// The promise that `await value` waits for.
    #[inline(always)]
    pub fn of(vm: &mut Vm, value: Value) -> Completion<Self> {
        if let Some(promise) = value.cast::<Self>()
            && (promise.is_untouched(vm)
                || value.get(vm, names::constructor())? == vm.intrinsic(Intrinsic::Promise).into())
        {
            return Ok(promise);
        }
        let promise = Self::new(vm);
        promise.resolve(vm, value).map(|()| promise)
    }
}

/// <https://tc39.es/ecma262/#await>
pub(crate) fn await_value(vm: &mut Vm, coroutine: Coroutine, value: Value) -> Completion<()> {
    let promise = value.is_object().then(|| Promise::of(vm, value)).transpose()?;
    match promise.map(|promise| (promise, promise.outcome())) {
        None => jobs::enqueue(vm, Job::Resume(coroutine, Ok(value))),
        Some((promise, Some(outcome))) => {
            promise.mark_handled(vm);
            jobs::enqueue(vm, Job::Resume(coroutine, outcome));
        }
        Some((promise, None)) => {
            let reaction = Record::new(vm, &[Value::UNDEFINED, coroutine.0.into()]);
            promise.add_reaction(vm, reaction);
        }
    }
    Ok(())
}

fn coroutine_of(reaction: Record) -> Option<Coroutine> {
    reaction.get(1).cast().filter(|_| reaction.length() == 2).map(Coroutine)
}

/// The promise that a resolving function has yet to settle.
fn promise_behind(function: Value) -> Option<Value> {
    let function = function.cast::<Function>()?;
    match function.as_native()? {
        native if std::ptr::eq(native, &RESOLVE) => Some(function.captures()?.get(0)),
        native if std::ptr::eq(native, &REJECT) => promise_behind(function.captures()?.get(0)),
        _ => None,
    }
}

/// What a reaction goes on to settle. `Promise.all` and its kin show their promise only through a resolving function.
fn result_of(reaction: Record) -> Value {
    match coroutine_of(reaction) {
        Some(coroutine) => coroutine.owner(),
        None => [1, 2].into_iter().find_map(|index| promise_behind(reaction.get(index))).unwrap_or(reaction.get(3)),
    }
}

/// The coroutines that wait, each for the one before, for the result of the running job.
pub(crate) fn waiting_coroutines(vm: &mut Vm) -> impl Iterator<Item = Coroutine> + use<> {
    /// Promises can wait for each other in a circle.
    const MOST_LINKS: usize = 256;
    let only_reaction = |promise: Value| {
        let promise = promise.cast::<Promise>().filter(|promise| promise.outcome().is_none())?;
        promise.field(RESULT).cast::<Record>().filter(|reaction| reaction.get(NEXT_REACTION).is_undefined())
    };
    let first = match vm.extension::<jobs::Queue>().running {
        Some(Job::React(reaction, _)) => only_reaction(result_of(reaction)),
        Some(Job::Resume(coroutine, _)) => only_reaction(coroutine.owner()),
        _ => None,
    };
    let reactions = std::iter::successors(first, move |&reaction| only_reaction(result_of(reaction)));
    reactions.take(MOST_LINKS).filter_map(coroutine_of)
}

/// <https://tc39.es/ecma262/#sec-newpromisereactionjob>
fn react(vm: &mut Vm, reaction: Record, mut outcome: Outcome) -> Completion<()> {
    if let Some(coroutine) = coroutine_of(reaction) {
        return crate::generator::continue_after_await(vm, coroutine, outcome);
    }
    let (handler, Ok(argument) | Err(argument)) = (reaction.get(if outcome.is_ok() { 1 } else { 2 }), outcome);
    if handler.is_callable() {
        let result = handler.call_inline(vm, Value::UNDEFINED, &[argument]);
        outcome = caught(vm, result)?;
    }
    reaction.get(3).defined().map_or(Ok(()), |derived| Capability::from_raw(derived).complete(vm, outcome))
}

/// <https://tc39.es/ecma262/#sec-newpromiseresolvethenablejob>
fn adopt(vm: &mut Vm, promise: Promise, thenable: Value, then: Value) -> Completion<()> {
    match thenable.cast::<Promise>() {
        Some(source) if source.is_untouched(vm) && thenable.peek(vm, names::then()) == Some(then) => {
            source.then(vm, [Value::UNDEFINED; 2], Some(promise.into()));
            Ok(())
        }
        _ => promise.run_executor(vm, then, thenable),
    }
}
