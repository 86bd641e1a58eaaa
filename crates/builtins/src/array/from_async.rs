//! `Array.fromAsync`: an async function written as the steps between its awaits.

use smallblock_vm::iterator::{self, IteratorRecord};
use smallblock_vm::library::Native;
use smallblock_vm::promise::{self, Outcome, Promise};
use smallblock_vm::{
    Call, Completion, Function, Intrinsic, Object, PropertyKey, Record, Value, Vm, generator, names, symbols,
};

use crate::promise::promised;
use crate::receiver;

/// The function's variables: a record of these fields.
#[derive(Clone, Copy)]
struct Task(Record);

const PROMISE: usize = 0;
const TARGET: usize = 1;
/// An async iterator, or an array-like.
const SOURCE: usize = 2;
/// The iterator's `next`, or the hole for an array-like.
const NEXT: usize = 3;
const LENGTH: usize = 4;
const INDEX: usize = 5;
const MAPPER: usize = 6;
const MAPPER_THIS: usize = 7;
/// Whether it is the mapper's result that is awaited, rather than the source.
const IS_MAPPING: usize = 8;

/// Each captures the task.
static RESUME: [Native; 2] = [
    Native::new("", 1, |vm, call| resume(vm, call, Ok(call.arg(0)))),
    Native::new("", 1, |vm, call| resume(vm, call, Err(call.arg(0)))),
];

/// <https://tc39.es/ecma262/#sec-array.fromasync>
pub fn from_async(vm: &mut Vm, call: Call) -> Completion {
    promised(vm, |vm, promise| {
        let items = call.arg(0);
        call.arg(1).defined().map(|mapper| receiver::callable(vm, mapper)).transpose()?;
        let async_method = items.get_method(vm, symbols::async_iterator())?;
        let method = if async_method.is_some() { async_method } else { items.get_method(vm, symbols::iterator())? };
        let constructor =
            call.this().as_constructor().map_or_else(|| vm.intrinsic(Intrinsic::Array).into(), Value::from);
        let (target, (source, next), length) = match method {
            Some(method) => {
                let target = constructor.construct(vm, &[], None)?;
                let mut record = IteratorRecord::from_method(vm, items, method)?;
                if async_method.is_none() {
                    let wrapper = generator::async_from_sync(vm, record);
                    record = IteratorRecord::direct(vm, wrapper)?;
                }
                (target, record.parts(), Value::UNDEFINED)
            }
            None => {
                let source = items.to_object(vm)?;
                let length = source.array_like_length(vm)?.into();
                (constructor.construct(vm, &[length], None)?, (source.into(), Value::HOLE), length)
            }
        };
        let fields = [
            promise.into(),
            target.into(),
            source,
            next,
            length,
            Value::int(0),
            call.arg(1),
            call.arg(2),
            Value::FALSE,
        ];
        Task(Record::new(vm, &fields)).fetch(vm)
    })
}

fn resume(vm: &mut Vm, call: Call, outcome: Outcome) -> Completion {
    let task = Task(call.capture(0).cast().expect("a handler captures its task"));
    let result = task.advance(vm, outcome).map(|()| Value::UNDEFINED);
    if let Err(reason) = promise::caught(vm, result)? {
        task.promise().settle(vm, Err(reason));
    }
    Ok(Value::UNDEFINED)
}

impl Task {
    fn promise(self) -> Promise {
        self.0.get(PROMISE).cast().expect("set when the task is made")
    }

    fn target(self) -> Object {
        self.0.get(TARGET).cast().expect("set when the task is made")
    }

    fn index(self) -> u64 {
        self.0.get(INDEX).as_number().unwrap_or(0.0) as u64
    }

    fn wait_for(self, vm: &mut Vm, value: Value, is_mapping: bool) -> Completion<()> {
        self.0.set(vm, IS_MAPPING, is_mapping.into());
        Promise::of(vm, value).map(|promise| promise.then_native(vm, &RESUME, &[self.0.into()]))
    }

    fn fetch(self, vm: &mut Vm) -> Completion<()> {
        let value = match self.0.get(NEXT).present() {
            Some(next) => next.call(vm, self.0.get(SOURCE), &[])?,
            None if self.0.get(INDEX).as_number() == self.0.get(LENGTH).as_number() => return self.finish(vm),
            None => self.0.get(SOURCE).to_object(vm)?.get_index(vm, self.index())?,
        };
        self.wait_for(vm, value, false)
    }

    fn finish(self, vm: &mut Vm) -> Completion<()> {
        self.target().set(vm, names::length(), self.0.get(INDEX))?;
        self.promise().resolve(vm, self.target().into())
    }

    fn advance(self, vm: &mut Vm, outcome: Outcome) -> Completion<()> {
        let is_mapped = self.0.get(IS_MAPPING).to_boolean();
        let mut value = match outcome {
            Err(reason) if is_mapped => return self.abandon(vm, reason),
            outcome => outcome.map_err(|reason| vm.throw(reason))?,
        };
        if !is_mapped && !self.0.get(NEXT).is_hole() {
            let result = iterator::expect_result(vm, value)?;
            if result.get(vm, names::done())?.to_boolean() {
                return self.finish(vm);
            }
            value = result.get(vm, names::value())?;
        }
        let mapper = self.0.get(MAPPER).defined().filter(|_| !is_mapped);
        let result = match mapper {
            Some(mapper) => mapper
                .call(vm, self.0.get(MAPPER_THIS), &[value, self.0.get(INDEX)])
                .and_then(|mapped| self.wait_for(vm, mapped, true)),
            None => {
                let key = PropertyKey::from_integer(vm, self.index());
                self.0.set(vm, INDEX, (self.index() + 1).into());
                self.target().create(vm, key, value)
            }
        };
        match result {
            Err(thrown) => vm.catch(thrown).and_then(|reason| self.abandon(vm, reason)),
            Ok(()) if mapper.is_some() => Ok(()),
            Ok(()) => self.fetch(vm),
        }
    }

    /// Closes the iterator, then fails with `reason` however that went.
    fn abandon(self, vm: &mut Vm, reason: Value) -> Completion<()> {
        static RETHROW: Native = Native::new("", 0, |vm, call| Err(vm.throw(call.capture(0))));
        let source = self.0.get(SOURCE);
        let mut close = || {
            let method = self.0.get(NEXT).present().and_then(|_| source.get_method(vm, names::return_()).ok()?)?;
            method.call(vm, source, &[]).and_then(|result| Promise::of(vm, result)).ok()
        };
        let Some(closing) = close() else { return Err(vm.throw(reason)) };
        let rethrow = Function::native(vm, &RETHROW, &[reason]).into();
        closing.then(vm, [rethrow; 2], Some(self.promise().into()));
        Ok(())
    }
}
