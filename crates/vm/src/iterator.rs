//! The synchronous iteration protocol, as its consumers use it.
//!
//! An array or string whose iteration nobody has touched is walked by index, with no iterator object, and a builtin `next` is
//! stepped without result objects.

use crate::cell::Kind;
use crate::function::Function;
use crate::key::symbols;
use crate::library::{Builtin, Native};
use crate::object::{Array, Attributes, List, Object};
use crate::realm::{Intrinsic, Layout};
use crate::record::Environment;
use crate::record::Record;
use crate::string::{Flat, JsString, names};
use crate::table;
use crate::typed_array::TypedArray;
use crate::{Completion, Throw, Value, Vm, error};
use smallblock_bytecode::opcode::IteratorSlot;

bitflags::bitflags! {
    /// How iterations went. It is the feedback of the instructions that open and step them.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Walk: u8 {
        /// By index, over dense elements.
        const ARRAY = 1;
        /// By index, over characters of one unit.
        const STRING = 2;
        /// Only for a step: the iterator of a map or an array yielded an entry.
        const ENTRIES = 4;
        /// Only for a step: another iterator that runs no script.
        const BUILTIN = 8;
        /// Only for a step: the iterator's `next` is a script's function.
        const SCRIPTED = 16;
        /// Only for a step: a generator with its builtin `next`.
        const GENERATOR = 32;
        const OTHER = 64;
    }
}

impl Walk {
    /// For a walk by index, what it stands in for: a prototype and its method, and the iterators' prototype and `next`.
    #[inline(always)]
    pub fn protocol(self) -> (Intrinsic, Builtin, Intrinsic, Builtin) {
        if self == Self::STRING {
            (
                Intrinsic::StringPrototype,
                Builtin::StringIterator,
                Intrinsic::StringIteratorPrototype,
                Builtin::SimpleNext(Kind::StringIterator),
            )
        } else {
            (
                Intrinsic::ArrayPrototype,
                Builtin::ArrayValues,
                Intrinsic::ArrayIteratorPrototype,
                Builtin::ArrayIteratorNext,
            )
        }
    }
}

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

#[inline(always)]
fn result_shape(vm: &mut Vm) -> crate::ShapeId {
    let properties = || [(names::value(), Attributes::DEFAULT), (names::done(), Attributes::DEFAULT)];
    vm.realm().shape_with(vm, Layout::IteratorResult, Kind::Object, Intrinsic::ObjectPrototype, properties)
}

/// The `next` method's result: `{ value, done }`.
#[inline]
pub fn result(vm: &mut Vm, value: Value, done: bool) -> Value {
    let shape = result_shape(vm);
    Object::of_kind(vm, Kind::Object, shape, &[value, done.into()]).into()
}

/// Reads the object that a `next` has returned. Without `wants_value`, the value is `undefined`.
#[inline]
pub fn value_unless_done(vm: &mut Vm, result: Value, wants_value: bool) -> Completion<Option<Value>> {
    if let Some(plain) = result.as_object().filter(|result| result.shape() == result_shape(vm)) {
        return Ok((!plain.value_at(vm, 1).to_boolean()).then(|| plain.value_at(vm, 0)));
    }
    if result.get(vm, names::done())?.to_boolean() {
        return Ok(None);
    }
    if wants_value { result.get(vm, names::value()).map(Some) } else { Ok(Some(Value::UNDEFINED)) }
}

/// What a native `next` returns for the outcome of its `Native::step`.
#[inline]
pub fn step_result(vm: &mut Vm, step: Option<Value>) -> Value {
    result(vm, step.unwrap_or(Value::UNDEFINED), step.is_none())
}

/// The array, if iterating `value` would just read its elements in order.
#[inline]
pub fn as_untouched_array(vm: &mut Vm, value: Value) -> Option<Array> {
    value.cast().filter(|_| has_untouched_iterator(vm, value, Walk::ARRAY))
}

fn has_untouched_iterator(vm: &mut Vm, value: Value, walk: Walk) -> bool {
    let (_, method, prototype, _) = walk.protocol();
    if value.peek(vm, symbols::iterator()).is_none_or(|it| it.builtin() != method) {
        return false;
    }
    let prototype = vm.intrinsic(prototype);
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
    let is_own_iterator = method.builtin() == Builtin::Receiver;
    let iterator = if is_own_iterator { iterable } else { method.call_inline(vm, iterable, &[])? }.as_object();
    iterator.ok_or_else(|| error::type_error(vm, "Result of the Symbol.iterator method is not an object"))
}

pub fn expect_result(vm: &mut Vm, result: Value) -> Completion<Object> {
    result.as_object().ok_or_else(|| {
        let message = format!("Iterator result {} is not an object", error::describe(vm, result));
        error::type_error(vm, &message)
    })
}

impl IteratorRecord {
    /// The iterator, or the array or string that is walked by index.
    pub const SUBJECT: usize = Environment::FIRST_SLOT + IteratorSlot::Subject as usize;
    /// The next index in a walk, `undefined` for an iterator, or the hole once done.
    pub const POSITION: usize = Environment::FIRST_SLOT + IteratorSlot::Position as usize;
    const NEXT: usize = Environment::FIRST_SLOT + IteratorSlot::Next as usize;
    pub const LENGTH: usize = Self::NEXT + 1;
    /// For an iterator, the `Walk` that its kind and its `next` allow.
    const CLASS: usize = Environment::PARENT;

    /// <https://tc39.es/ecma262/#sec-getiterator>
    pub fn open(vm: &mut Vm, iterable: Value) -> Completion<Self> {
        if as_untouched_array(vm, iterable).is_some()
            || iterable.is_string() && has_untouched_iterator(vm, iterable, Walk::STRING)
        {
            return Ok(Self(Record::new(vm, &[Value::UNDEFINED, iterable, Value::int(0), Value::UNDEFINED])));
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
        let is_simple = |native: &Native| match native.id {
            Builtin::ArrayIteratorNext => iterator.kind() == Kind::ArrayIterator,
            id => id == Builtin::SimpleNext(iterator.kind()),
        };
        let has_entries = || {
            matches!(iterator.kind(), Kind::MapIterator | Kind::ArrayIterator)
                && iterator.field(table::YIELDS) == Yields::Entries.to_field()
        };
        let class = match next.cast::<Function>().map(Function::as_native) {
            Some(None) => Walk::SCRIPTED,
            Some(Some(native)) if native.id == Builtin::GeneratorNext && iterator.kind() == Kind::Generator => {
                Walk::GENERATOR
            }
            Some(Some(native)) if is_simple(native) && has_entries() => Walk::ENTRIES,
            Some(Some(native)) if is_simple(native) => Walk::BUILTIN,
            _ => Walk::OTHER,
        };
        Ok(Self(Record::new(vm, &[Value::int(class.bits().into()), iterator.into(), Value::UNDEFINED, next])))
    }

    /// The iterator object and its `next`, for a record made by `direct` or `from_method`.
    pub fn parts(self) -> (Value, Value) {
        (self.0.get(Self::SUBJECT), self.0.get(Self::NEXT))
    }

    /// How the next step will go, but for a character of two units.
    #[inline]
    pub(crate) fn walk(self) -> Walk {
        let subject = self.0.get(Self::SUBJECT);
        match (self.0.get(Self::POSITION).as_int(), subject.cast::<Array>()) {
            (Some(index), Some(array)) if index as u32 >= array.length() || array.element(index as usize).is_some() => {
                Walk::ARRAY
            }
            (Some(_), None) => Walk::STRING,
            _ => self.class(),
        }
    }

    /// How the next step of an iterator will go.
    #[inline(always)]
    fn class(self) -> Walk {
        let class = self.0.get(Self::CLASS).as_int().filter(|_| self.0.get(Self::POSITION).is_undefined());
        let is_plain = |iterator: Object| iterator.kind() != Kind::ArrayIterator || has_plain_step(iterator);
        match class.map_or(Walk::OTHER, |bits| Walk::from_bits_retain(bits as u8)) {
            Walk::ENTRIES | Walk::BUILTIN if !self.0.get(Self::SUBJECT).as_object().is_some_and(is_plain) => {
                Walk::OTHER
            }
            class => class,
        }
    }

    /// The next value, or `None` at the end and ever after. A throw ends the iteration too.
    #[inline]
    pub fn step(self, vm: &mut Vm) -> Completion<Option<Value>> {
        self.advance(vm, true)
    }

    /// The next value or the hole, if that takes no script. The caller marks the record as done.
    #[inline]
    pub fn step_builtin(self, vm: &mut Vm) -> Option<Value> {
        let (iterator, next) = (Walk::ENTRIES | Walk::BUILTIN).contains(self.class()).then(|| self.parts())?;
        Some(next.cast().and_then(Function::as_native)?.step?(vm, iterator).ok()?.unwrap_or(Value::HOLE))
    }

    /// As `step_builtin`, for an iterator of entries: the halves of the next, if there is one.
    #[inline(always)]
    pub fn step_entries(self, vm: &mut Vm) -> Option<Option<[Value; 2]>> {
        let is_open = self.0.get(Self::POSITION).is_undefined();
        let yields_entries = self.0.get(Self::CLASS) == Value::int(Walk::ENTRIES.bits().into());
        let iterator = self.0.get(Self::SUBJECT).as_object().filter(|_| is_open && yields_entries)?;
        if iterator.kind() == Kind::MapIterator {
            return Some(
                table::advance(vm, iterator).map(|(table, index)| [table.key_at(index), table.value_at(index)]),
            );
        }
        let (subject, index) = (iterator.field(table::SUBJECT), iterator.field(table::INDEX).as_int()?);
        let mut element = subject.cast::<Array>().and_then(|array| array.element(index as usize));
        if element.is_none() {
            has_plain_step(iterator).then_some(())?;
            element = subject.cast::<TypedArray>().and_then(|view| view.load(vm, index as usize));
        }
        match element {
            Some(_) => iterator.set_field(vm, table::INDEX, (index as u32 + 1).into()),
            None => iterator.set_field(vm, table::SUBJECT, Value::UNDEFINED),
        }
        Some(element.map(|element| [Value::int(index), element]))
    }

    /// As `step`, and quicker if the iterator is a generator.
    #[inline(always)]
    pub fn step_generator(self, vm: &mut Vm) -> Completion<Option<Value>> {
        let is_open = self.0.get(Self::POSITION).is_undefined();
        let is_generator = self.0.get(Self::CLASS) == Value::int(Walk::GENERATOR.bits().into());
        match self.0.get(Self::SUBJECT).as_object().filter(|_| is_open && is_generator) {
            Some(generator) => {
                let outcome = crate::generator::step(vm, generator);
                self.finish_unless_yielded(vm, outcome)
            }
            None => self.step(vm),
        }
    }

    #[inline(always)]
    fn finish_unless_yielded(self, vm: &mut Vm, outcome: Completion<Option<Value>>) -> Completion<Option<Value>> {
        if !matches!(outcome, Ok(Some(_))) {
            self.0.set(vm, Self::POSITION, Value::HOLE);
        }
        outcome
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
            None if position.is_number() => {
                step_text(vm, subject, position, |vm, end| self.0.set(vm, Self::POSITION, end))
            }
            None if !position.is_hole() => Self::call_next(vm, subject, self.0.get(Self::NEXT), wants_value),
            _ => Ok(None),
        };
        self.finish_unless_yielded(vm, outcome)
    }

    fn call_next(vm: &mut Vm, iterator: Value, next: Value, wants_value: bool) -> Completion<Option<Value>> {
        if let Some(step) = next.cast().and_then(Function::as_native).and_then(|native| native.step) {
            return step(vm, iterator);
        }
        let result = next.call(vm, iterator, &[])?;
        expect_result(vm, result)?;
        value_unless_done(vm, result, wants_value)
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
        let list = List::new(vm);
        self.append_to(vm, list.as_array()).map(|()| list)
    }

    /// Pushes each remaining value on an array that no script can see.
    pub fn append_to(self, vm: &mut Vm, target: Array) -> Completion<()> {
        let (subject, position) =
            (self.0.get(Self::SUBJECT), self.0.get(Self::POSITION).as_int().map(|it| it as usize));
        if let Some((source, start)) = subject.cast::<Array>().zip(position) {
            let (stored, length) = (source.dense(vm), source.length() as usize);
            if stored.get(start..length).is_some_and(|rest| rest.iter().all(|value| !value.is_hole())) {
                self.0.set(vm, Self::POSITION, Value::HOLE);
                return target.extend_from(vm, source, start..length);
            }
        } else if let Some((text, mut start)) = subject.as_string().zip(position) {
            self.0.set(vm, Self::POSITION, Value::HOLE);
            let text = text.flat(vm)?;
            target.reserve(vm, target.length() as usize + (text.chars().len() - start).min(Array::MAX_CAPACITY / 2))?;
            while let Some(character) = character_at(vm, &text, start) {
                start += character.len();
                target.push(vm, character.into())?;
                vm.poll()?;
            }
        } else if let Some(iterator) = subject.as_object().filter(|_| self.class() == Walk::BUILTIN)
            && matches!(iterator.kind(), Kind::MapIterator | Kind::SetIterator)
            && table::append_rest(vm, iterator, target)?
        {
            self.0.set(vm, Self::POSITION, Value::HOLE);
            return Ok(());
        }
        self.for_each(vm, |vm, value| target.push(vm, value))
    }
}

/// Whether an array iterator is at a dense element, at one of a typed array, or at the end of either.
#[inline]
fn has_plain_step(iterator: Object) -> bool {
    let (subject, index) = (iterator.field(table::SUBJECT), iterator.field(table::INDEX).as_int().unwrap_or(-1));
    let is_dense = |array: Array| index as u32 >= array.length() || array.element(index as usize).is_some();
    index >= 0
        && (subject.cast().is_some_and(is_dense)
            || subject.cast().is_some_and(|it: TypedArray| it.checked_length().is_some()))
}

/// The code point at a position in a string, as a string. `advance` is given the position after it.
#[inline]
pub fn step_text(
    vm: &mut Vm,
    text: Value,
    position: Value,
    advance: impl FnOnce(&mut Vm, Value),
) -> Completion<Option<Value>> {
    let Some((text, start)) = text.as_string().zip(position.as_int().map(|it| it as usize)) else { return Ok(None) };
    let text = text.flat(vm)?;
    let Some(character) = character_at(vm, &text, start) else { return Ok(None) };
    advance(vm, (start + character.len()).into());
    Ok(Some(character.into()))
}

/// The code point at an index, as a string.
#[inline(always)]
pub fn character_at(vm: &mut Vm, text: &Flat, index: usize) -> Option<JsString> {
    let code = text.chars().code_point_at(index)?;
    Some(match u16::try_from(code) {
        Ok(unit) => JsString::from_unit(vm, unit),
        Err(_) => JsString::build::<u16>(vm, 2, |pair| text.chars().slice(index..index + 2).copy_to(pair)),
    })
}

/// Calls an iterator's `return`, if it has one.
pub fn close(vm: &mut Vm, iterator: Value) -> Completion<()> {
    let Some(method) = iterator.get_method(vm, names::return_())? else { return Ok(()) };
    let result = method.call(vm, iterator, &[])?;
    expect_result(vm, result).map(drop)
}
