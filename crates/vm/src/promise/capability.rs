//! A promise of any class, with the means to settle it.

use super::{Outcome, Promise};
use crate::library::Native;
use crate::{Call, Completion, Function, Intrinsic, Record, Value, Vm, error};

/// A builtin promise whose resolving functions nobody has seen, which may be completed only once; or a record of a
/// promise and those two functions.
#[derive(Clone, Copy)]
pub struct Capability(Value);

impl From<Promise> for Capability {
    fn from(promise: Promise) -> Self {
        Self(promise.into())
    }
}

static EXECUTOR: Native = Native::new("", 2, store_functions);

fn store_functions(vm: &mut Vm, call: Call) -> Completion {
    if !call.capture(0).is_undefined() || !call.capture(1).is_undefined() {
        return Err(error::type_error(vm, "Promise executor has already been invoked with non-undefined arguments"));
    }
    (0..2).for_each(|index| call.set_capture(vm, index, call.arg(index)));
    Ok(Value::UNDEFINED)
}

impl Capability {
    /// <https://tc39.es/ecma262/#sec-newpromisecapability>
    pub fn new(vm: &mut Vm, constructor: Value) -> Completion<Self> {
        if constructor == vm.intrinsic(Intrinsic::Promise).into() {
            return Ok(Promise::new(vm).into());
        }
        let executor = Function::native(vm, &EXECUTOR, &[Value::UNDEFINED; 2]);
        let promise = constructor.construct(vm, &[executor.into()], None)?;
        let functions = executor.captures().map(|captures| [captures.get(0), captures.get(1)]);
        let Some([resolve, reject]) = functions.filter(|it| it.iter().all(|function| function.is_callable())) else {
            return Err(error::type_error(vm, "Promise resolve or reject function is not callable"));
        };
        Ok(Self(Record::new(vm, &[promise.into(), resolve, reject]).into()))
    }

    pub(super) fn raw(self) -> Value {
        self.0
    }

    pub(super) fn from_raw(raw: Value) -> Self {
        Self(raw)
    }

    pub fn promise(self) -> Value {
        self.0.cast::<Record>().map_or(self.0, |record| record.get(0))
    }

    /// The resolve and reject functions, which take the capability's place.
    pub fn into_functions(self, vm: &mut Vm) -> [Value; 2] {
        match self.0.cast::<Promise>() {
            Some(promise) => promise.resolving_functions(vm),
            None => [1, 2].map(|index| self.0.cast::<Record>().map_or(Value::UNDEFINED, |record| record.get(index))),
        }
    }

    /// Resolves with a value, or rejects with a reason.
    pub fn complete(self, vm: &mut Vm, outcome: Outcome) -> Completion<()> {
        if let Some(promise) = self.0.cast::<Promise>() {
            return promise.complete(vm, outcome);
        }
        let (Ok(argument) | Err(argument)) = outcome;
        self.into_functions(vm)[usize::from(outcome.is_err())].call(vm, Value::UNDEFINED, &[argument]).map(drop)
    }
}
