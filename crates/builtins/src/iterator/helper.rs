//! The lazy iterators that adapters return. <https://tc39.es/ecma262/#sec-iterator-helper-objects>

use smallblock_vm::iterator::{self, IteratorRecord};
use smallblock_vm::library::{Base, Definition, Native, method, native_method, to_string_tag};
use smallblock_vm::{Call, Completion, Intrinsic, Kind, Object, Record, Value, Vm, error};

use super::{adapters, combining};
use crate::receiver;

pub static PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::IteratorPrototype),
    properties: &[&[
        native_method(Native { step: Some(step), ..Native::new("next", 0, next) }),
        method("return", 0, close),
        to_string_tag("Iterator Helper"),
    ]],
};

#[derive(Clone, Copy)]
pub enum Operation {
    Map,
    Filter,
    Take,
    Drop,
    FlatMap,
    Concat,
    Zip,
}

/// Produces the next value, or `None` at the end. Indexed by `Operation`.
type Step = fn(&mut Vm, Helper) -> Completion<Option<Value>>;
const STEPS: [Step; 7] = [
    adapters::step_map,
    adapters::step_filter,
    adapters::step_take,
    adapters::step_drop,
    adapters::step_flat_map,
    combining::step_concat,
    combining::step_zip,
];

// The object's fields.
const STATUS: usize = 0;
const STATE: usize = 1;

const UNSTARTED: Value = Value::int(0);
const SUSPENDED: Value = Value::int(1);
const RUNNING: Value = Value::int(2);
const DONE: Value = Value::int(3);

/// A helper's state.
#[derive(Clone, Copy)]
pub struct Helper(Record);

impl Helper {
    const OPERATION: usize = 0;
    const ARGUMENT: usize = 1;
    const COUNT: usize = 2;
    /// From here on: iterator records, outermost first, or `undefined` where none has been opened yet.
    const SOURCES: usize = 3;

    /// A helper object. `sources` must stay alive meanwhile.
    pub fn create(vm: &mut Vm, operation: Operation, argument: Value, sources: &[Value]) -> Value {
        let state = Record::filled(vm, Self::SOURCES + sources.len(), Value::int(0));
        state.set(vm, Self::OPERATION, Value::int(operation as i32));
        state.set(vm, Self::ARGUMENT, argument);
        (Self::SOURCES..).zip(sources).for_each(|(index, &source)| state.set(vm, index, source));
        let object = Object::instance(vm, Kind::IteratorHelper, Intrinsic::IteratorHelperPrototype);
        object.set_field(vm, STATUS, UNSTARTED);
        object.set_field(vm, STATE, state.into());
        object.into()
    }

    pub fn argument(self) -> Value {
        self.0.get(Self::ARGUMENT)
    }

    /// Counts from zero.
    pub fn next_index(self, vm: &mut Vm) -> f64 {
        let index = self.0.get(Self::COUNT).as_number().unwrap_or_default();
        self.0.set(vm, Self::COUNT, (index + 1.0).into());
        index
    }

    pub fn sources(self) -> impl DoubleEndedIterator<Item = Value> {
        self.0.iter().skip(Self::SOURCES)
    }

    pub fn source(self, index: usize) -> Option<IteratorRecord> {
        self.0.get(Self::SOURCES + index).cast().map(IteratorRecord)
    }

    pub fn set_source(self, vm: &mut Vm, index: usize, source: IteratorRecord) {
        self.0.set(vm, Self::SOURCES + index, source.0.into());
    }

    /// The next value of a source, if it is open and has one.
    pub fn pull(self, vm: &mut Vm, index: usize) -> Completion<Option<Value>> {
        vm.poll()?;
        self.source(index).map_or(Ok(None), |source| source.step(vm))
    }
}

/// Closes the unfinished iterator records among `sources`, last first. The earliest throw prevails.
/// <https://tc39.es/ecma262/#sec-iteratorcloseall>
pub fn close_all(
    vm: &mut Vm,
    sources: impl DoubleEndedIterator<Item = Value>,
    outcome: Completion<()>,
) -> Completion<()> {
    sources.rev().filter_map(Value::cast).map(IteratorRecord).fold(outcome, |outcome, source| match outcome {
        Ok(()) => source.close(vm),
        Err(thrown) => Err(source.abort(vm, thrown)),
    })
}

/// The helper object, and its state unless it is done.
fn resume(vm: &mut Vm, this: Value, method: &str) -> Completion<(Object, Option<Helper>)> {
    let object = receiver::of_kind(vm, this, Kind::IteratorHelper, method)?;
    if object.field(STATUS) == RUNNING {
        return Err(error::type_error(vm, "Generator is already running"));
    }
    vm.check_native_stack()?;
    Ok((object, object.field(STATE).cast().filter(|_| object.field(STATUS) != DONE).map(Helper)))
}

/// <https://tc39.es/ecma262/#sec-%iteratorhelperprototype%.next>
fn next(vm: &mut Vm, call: Call) -> Completion {
    step(vm, call.this()).map(|step| iterator::step_result(vm, step))
}

fn step(vm: &mut Vm, this: Value) -> Completion<Option<Value>> {
    let (object, Some(helper)) = resume(vm, this, "Iterator Helper.prototype.next")? else { return Ok(None) };
    object.set_field(vm, STATUS, RUNNING);
    let operation = helper.0.get(Helper::OPERATION).as_int().unwrap_or_default();
    let outcome = match STEPS[operation as usize](vm, helper) {
        Ok(Some(value)) => {
            object.set_field(vm, STATUS, SUSPENDED);
            return Ok(Some(value));
        }
        ending => close_all(vm, helper.sources(), ending.map(drop)),
    };
    object.set_field(vm, STATUS, DONE);
    outcome.map(|()| None)
}

/// <https://tc39.es/ecma262/#sec-%iteratorhelperprototype%.return>
fn close(vm: &mut Vm, call: Call) -> Completion {
    if let (object, Some(helper)) = resume(vm, call.this(), "Iterator Helper.prototype.return")? {
        object.set_field(vm, STATUS, if object.field(STATUS) == UNSTARTED { DONE } else { RUNNING });
        let outcome = close_all(vm, helper.sources(), Ok(()));
        object.set_field(vm, STATUS, DONE);
        outcome?;
    }
    Ok(iterator::step_result(vm, None))
}
