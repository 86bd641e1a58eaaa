//! The synchronous iteration protocol, as its consumers use it.
//!
//! An array whose iteration nobody has touched is walked by index, with no iterator object, and a builtin `next` is
//! stepped without result objects.

use crate::cell::Kind;
use crate::function::Function;
use crate::key::symbols;
use crate::library::{Builtin, StepFn};
use crate::object::{Array, Attributes, List, Object};
use crate::realm::{Intrinsic, Layout};
use crate::record::Record;
use crate::string::names;
use crate::table;
use crate::{Completion, Throw, Value, Vm, error};

/// An iterator that is being consumed. Scripts never see one, but it may be kept in a field as its `Record`.
#[derive(Clone, Copy)]
pub struct IteratorRecord(pub Record);

/// What an iterator over an array or a collection produces.
#[derive(Clone, Copy)]
pub enum Yields {
    Keys,
    Values,
    Entries,
}

impl Yields {
    #[inline]
    pub fn to_field(self) -> Value {
        Value::int(self as i32)
    }

    #[inline]
    pub fn from_field(field: Value) -> Self {
        [Self::Keys, Self::Values].into_iter().find(|it| it.to_field() == field).unwrap_or(Self::Entries)
    }

    #[inline]
    pub fn select(self, vm: &mut Vm, key: Value, value: Value) -> Value {
        match self {
            Self::Keys => key,
            Self::Values => value,
            Self::Entries => Array::pair(vm, key, value).into(),
        }
    }
}

/// The `next` method's result: `{ value, done }`.
pub fn result(vm: &mut Vm, value: Value, done: bool) -> Value {
    let properties = || [(names::value(), Attributes::DEFAULT), (names::done(), Attributes::DEFAULT)];
    let shape = vm.realm().shape_with(vm, Layout::IteratorResult, Kind::Object, Intrinsic::ObjectPrototype, properties);
    Object::of_kind(vm, Kind::Object, shape, &[value, done.into()]).into()
}

/// What a native `next` returns for the outcome of its `Native::step`.
#[inline]
pub fn step_result(vm: &mut Vm, step: Option<Value>) -> Value {
    result(vm, step.unwrap_or(Value::UNDEFINED), step.is_none())
}

/// The array, if iterating `value` would just read its elements in order.
#[inline]
pub fn as_untouched_array(vm: &mut Vm, value: Value) -> Option<Array> {
    let array = value.cast()?;
    (value.peek(vm, symbols::iterator())?.builtin() == Builtin::ArrayValues && has_untouched_array_iterator(vm))
        .then_some(array)
}

fn has_untouched_array_iterator(vm: &mut Vm) -> bool {
    let prototype = vm.intrinsic(Intrinsic::ArrayIteratorPrototype);
    prototype.is_unaltered() && prototype.value().peek(vm, names::return_()) == Some(Value::UNDEFINED)
}

/// Calls the iterable's `Symbol.iterator` method.
pub fn get_iterator(vm: &mut Vm, iterable: Value) -> Completion<Object> {
    let method = if iterable.is_nullish() { iterable } else { iterable.get(vm, symbols::iterator())? };
    if !method.is_callable() {
        return Err(error::not_iterable(vm, iterable));
    }
    call_for_iterator(vm, iterable, method)
}

fn call_for_iterator(vm: &mut Vm, iterable: Value, method: Value) -> Completion<Object> {
    let iterator = method.call(vm, iterable, &[])?.as_object();
    iterator.ok_or_else(|| error::type_error(vm, "Result of the Symbol.iterator method is not an object"))
}

pub fn expect_result(vm: &mut Vm, result: Value) -> Completion<Object> {
    result.as_object().ok_or_else(|| {
        let message = format!("Iterator result {} is not an object", error::describe(vm, result));
        error::type_error(vm, &message)
    })
}

impl IteratorRecord {
    /// The iterator, or the array that is walked by index.
    pub const SUBJECT: usize = 0;
    /// The next index if an array is walked, `undefined` for an iterator, or the hole once done.
    pub const POSITION: usize = 1;
    const NEXT: usize = 2;
    pub const LENGTH: usize = 3;

    /// <https://tc39.es/ecma262/#sec-getiterator>
    pub fn open(vm: &mut Vm, iterable: Value) -> Completion<Self> {
        if as_untouched_array(vm, iterable).is_some() {
            return Ok(Self(Record::new(vm, &[iterable, Value::int(0), Value::UNDEFINED])));
        }
        let iterator = get_iterator(vm, iterable)?;
        Self::direct(vm, iterator)
    }

    /// <https://tc39.es/ecma262/#sec-getiteratorfrommethod>
    pub fn from_method(vm: &mut Vm, iterable: Value, method: Value) -> Completion<Self> {
        let iterator = call_for_iterator(vm, iterable, method)?;
        Self::direct(vm, iterator)
    }

    /// <https://tc39.es/ecma262/#sec-getiteratordirect>
    pub fn direct(vm: &mut Vm, iterator: Object) -> Completion<Self> {
        let next = iterator.get(vm, names::next())?;
        Ok(Self(Record::new(vm, &[iterator.into(), Value::UNDEFINED, next])))
    }

    /// The iterator object and its `next`, for a record made by `direct` or `from_method`.
    pub fn parts(self) -> (Value, Value) {
        (self.0.get(Self::SUBJECT), self.0.get(Self::NEXT))
    }

    /// Whether the record walks an array by index and has not reached the end.
    #[inline]
    pub fn walks_array(self) -> bool {
        self.0.get(Self::POSITION).is_number()
    }

    /// The next value, or `None` at the end and ever after. A throw ends the iteration too.
    #[inline]
    pub fn step(self, vm: &mut Vm) -> Completion<Option<Value>> {
        self.advance(vm, true)
    }

    /// The step function of an unfinished iterator, if it is sure to run no script.
    #[inline]
    pub(crate) fn simple_step(self) -> Option<StepFn> {
        let (iterator, next) = self.parts();
        let native = next.cast().and_then(Function::as_native).filter(|_| self.0.get(Self::POSITION).is_undefined())?;
        native.step.filter(|_| iterator.kind().is_some_and(|kind| native.id == Builtin::SimpleNext(kind)))
    }

    /// The next value or the hole, if that takes no script. The caller marks the record as done.
    #[inline]
    pub fn step_builtin(self, vm: &mut Vm) -> Option<Value> {
        Some(self.simple_step()?(vm, self.0.get(Self::SUBJECT)).ok()?.unwrap_or(Value::HOLE))
    }

    /// The iterator, if it yields a map's entries and is not finished.
    #[inline]
    pub fn map_entries(self) -> Option<Object> {
        let iterator = self.simple_step().and(self.0.get(Self::SUBJECT).as_object())?;
        (iterator.kind() == Kind::MapIterator && iterator.field(table::YIELDS) == Yields::Entries.to_field())
            .then_some(iterator)
    }

    /// As `step`, without reading a result's `value`. Returns false at the end.
    pub fn skip(self, vm: &mut Vm) -> Completion<bool> {
        self.advance(vm, false).map(|value| value.is_some())
    }

    #[inline]
    fn advance(self, vm: &mut Vm, wants_value: bool) -> Completion<Option<Value>> {
        let (subject, position) = (self.0.get(Self::SUBJECT), self.0.get(Self::POSITION));
        let outcome = match position.as_number().zip(subject.cast::<Array>()) {
            Some((index, array)) if index < array.length().into() => {
                self.0.set(vm, Self::POSITION, (index + 1.0).into());
                array.get_index(vm, index as u64).map(Some)
            }
            None if !position.is_hole() => Self::call_next(vm, subject, self.0.get(Self::NEXT), wants_value),
            _ => Ok(None),
        };
        if !matches!(outcome, Ok(Some(_))) {
            self.0.set(vm, Self::POSITION, Value::HOLE);
        }
        outcome
    }

    fn call_next(vm: &mut Vm, iterator: Value, next: Value, wants_value: bool) -> Completion<Option<Value>> {
        if let Some(step) = next.cast().and_then(Function::as_native).and_then(|native| native.step) {
            return step(vm, iterator);
        }
        let result = next.call(vm, iterator, &[])?;
        let result = expect_result(vm, result)?;
        if result.get(vm, names::done())?.to_boolean() {
            return Ok(None);
        }
        if wants_value { result.get(vm, names::value()).map(Some) } else { Ok(Some(Value::UNDEFINED)) }
    }

    /// Tells an unfinished iterator that it is no longer wanted.
    #[inline]
    pub fn close(self, vm: &mut Vm) -> Completion<()> {
        if !self.0.get(Self::POSITION).is_undefined() {
            return Ok(());
        }
        self.0.set(vm, Self::POSITION, Value::HOLE);
        close(vm, self.0.get(Self::SUBJECT))
    }

    /// Closes the iterator because of a throw, which prevails over any other.
    pub fn abort(self, vm: &mut Vm, thrown: Throw) -> Throw {
        let Ok(error) = vm.catch(thrown) else { return vm.pending_throw() };
        let _superseded = self.close(vm);
        vm.throw(error)
    }

    /// Calls `visit` with each remaining value, and closes the iterator if it throws.
    #[inline]
    pub fn for_each(self, vm: &mut Vm, mut visit: impl FnMut(&mut Vm, Value) -> Completion<()>) -> Completion<()> {
        while let Some(value) = self.step(vm)? {
            vm.poll()?;
            visit(vm, value).map_err(|thrown| self.abort(vm, thrown))?;
        }
        Ok(())
    }

    pub fn collect(self, vm: &mut Vm) -> Completion<List> {
        let mut list = List::new(vm);
        self.for_each(vm, |vm, value| list.push(vm, value))?;
        Ok(list)
    }
}

/// Calls an iterator's `return`, if it has one.
pub fn close(vm: &mut Vm, iterator: Value) -> Completion<()> {
    let Some(method) = iterator.get_method(vm, names::return_())? else { return Ok(()) };
    let result = method.call(vm, iterator, &[])?;
    expect_result(vm, result).map(drop)
}
