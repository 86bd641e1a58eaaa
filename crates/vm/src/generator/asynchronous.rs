//! Async generators. <https://tc39.es/ecma262/#sec-asyncgenerator-objects>
//!
//! A request stays queued until its promise is resolved, so a generator is busy exactly when its queue is not empty.

use smallblock_bytecode::SuspendReason;

use super::COROUTINE;
use crate::cell::Kind;
use crate::coroutine::{Coroutine, Resumption, State};
use crate::library::Native;
use crate::object::ObjectCell;
use crate::promise::{self, Outcome, Promise};
use crate::{Call, Completion, Record, Value, Vm, extends_object, handle, iterator};

#[repr(C)]
pub struct AsyncGeneratorCell(ObjectCell);

handle!(pub AsyncGenerator(AsyncGeneratorCell) if |kind| kind == Kind::AsyncGenerator);
extends_object!(AsyncGenerator);

const FIRST_REQUEST: usize = 1;
const LAST_REQUEST: usize = 2;

// A request is a record of these.
const NEXT: usize = 0;
const PROMISE: usize = 1;
const RESUMPTION: usize = 2;
const ARGUMENT: usize = 3;

static AFTER_RETURN: [Native; 2] = [
    Native::new("", 1, |vm, call| after_return(vm, call, Ok(call.arg(0)))),
    Native::new("", 1, |vm, call| after_return(vm, call, Err(call.arg(0)))),
];

fn after_return(vm: &mut Vm, call: Call, outcome: Outcome) -> Completion {
    call.capture(0).cast::<AsyncGenerator>().map_or(Ok(()), |generator| generator.continue_after(vm, outcome))?;
    Ok(Value::UNDEFINED)
}

impl AsyncGenerator {
    fn coroutine(self) -> Coroutine {
        Coroutine::from_value(self.field(COROUTINE))
    }

    /// `next`, `throw` or `return`.
    pub fn request(self, vm: &mut Vm, how: Resumption, argument: Value) -> Completion<Promise> {
        let promise = Promise::new(vm);
        let request = Record::new(vm, &[Value::UNDEFINED, promise.into(), Value::int(how as i32), argument]);
        let last = self.field(LAST_REQUEST).cast::<Record>();
        self.set_field(vm, LAST_REQUEST, request.into());
        match last {
            Some(last) => last.set(vm, NEXT, request.into()),
            None => {
                self.set_field(vm, FIRST_REQUEST, request.into());
                self.serve(vm)?;
            }
        }
        Ok(promise)
    }

    /// Serves requests until there are none, or one has to wait.
    fn serve(self, vm: &mut Vm) -> Completion<()> {
        let coroutine = self.coroutine();
        while let Some(request) = self.field(FIRST_REQUEST).cast::<Record>() {
            let abrupt = [Resumption::Throw, Resumption::Return]
                .into_iter()
                .find(|&how| request.get(RESUMPTION) == Value::int(how as i32));
            let (how, argument) = (abrupt.unwrap_or(Resumption::Next), request.get(ARGUMENT));
            if abrupt.is_some() && coroutine.state() == State::Suspended(SuspendReason::Start) {
                coroutine.finish(vm);
            }
            let result = match (coroutine.state(), how) {
                (State::Finished, Resumption::Next) => Ok(Value::UNDEFINED),
                (State::Finished, Resumption::Throw) => Err(vm.throw(argument)),
                (State::Finished, Resumption::Return) => match Promise::of(vm, argument) {
                    Ok(promise) => {
                        promise.then_native(vm, &AFTER_RETURN, &[self.into()]);
                        break;
                    }
                    Err(thrown) => Err(thrown),
                },
                _ => coroutine.resume(vm, how, argument),
            };
            let outcome = promise::caught(vm, result)?;
            if !self.answer(vm, outcome)? {
                break;
            }
        }
        Ok(())
    }

    /// Answers the first request with what the coroutine came to, unless it is awaiting. Returns whether it did.
    fn answer(self, vm: &mut Vm, outcome: Outcome) -> Completion<bool> {
        let state = self.coroutine().state();
        let request = self.field(FIRST_REQUEST).cast::<Record>();
        let Some(request) = request.filter(|_| state != State::Suspended(SuspendReason::Await)) else {
            return Ok(false);
        };
        let realm = self.coroutine().function().data().realm;
        let outcome =
            vm.in_realm(realm, |vm| outcome.map(|value| iterator::result(vm, value, state == State::Finished)));
        request.get(PROMISE).cast::<Promise>().map_or(Ok(()), |promise| promise.complete(vm, outcome))?;
        self.set_field(vm, FIRST_REQUEST, request.get(NEXT));
        if request.get(NEXT).is_undefined() {
            self.set_field(vm, LAST_REQUEST, Value::UNDEFINED);
        }
        Ok(true)
    }

    /// Goes on once the first request has stopped waiting, and has come to `outcome`.
    pub(super) fn continue_after(self, vm: &mut Vm, outcome: Outcome) -> Completion<()> {
        if self.answer(vm, outcome)? { self.serve(vm) } else { Ok(()) }
    }
}
