//! Handlers for `for...of`, destructuring and `for...in`.

use smallblock_bytecode::opcode::{IteratorClose, Unary};

use super::handlers::{Context, handlers};
use crate::cache::shared;
use crate::feedback::Types;
use crate::iterator::{IteratorRecord, Walk};
use crate::key::PropertyKey;
use crate::object::dictionary::Dictionary;
use crate::object::{Attributes, List, Object, exotic};
use crate::record::Record;
use crate::{Completion, Value, Vm};

handlers! {
    IteratorOpen(it, vm, at) => {
        let record = IteratorRecord::open(vm, at.read(it.0.operand))?;
        let walk = record.walk() & (Walk::ARRAY | Walk::STRING);
        at.vector.record(it.0.feedback, Types::from_bits_retain(if walk.is_empty() { Walk::OTHER } else { walk }.bits()));
        Ok(record.0.into())
    };
    IteratorStep(it, vm, at) => step(vm, at, it.0, false);
    IteratorStepOrDefer(it, vm, at) => step(vm, at, it.0, true);
    IteratorClose(it, vm, at) => close(vm, at, it);
    ForInOpen(it, vm, at) => {
        let quick = ForIn::open_quickly(vm, at.read(it.0.operand));
        at.vector.record(it.0.feedback, if quick.is_some() { Types::IDENTITY } else { Types::OTHER });
        quick.map_or_else(|| ForIn::open(vm, at.read(it.0.operand)), Ok).map(Value::from)
    };
    ForInStep(it, vm, at) => ForIn::step(vm, record(at.read(it.0.operand)));
}

fn record(value: Value) -> Record {
    value.cast().expect("bytecode keeps iteration records apart from other values")
}

#[inline(never)]
fn step(vm: &mut Vm, at: Context, it: Unary, may_defer: bool) -> Completion {
    let record = IteratorRecord(record(at.read(it.operand)));
    let walk = Some(record.walk()).filter(|&walk| may_defer || walk != Walk::SCRIPTED).unwrap_or(Walk::OTHER);
    at.vector.record(it.feedback, Types::from_bits_retain(walk.bits()));
    Ok(if walk == Walk::SCRIPTED { None } else { record.step(vm)? }.unwrap_or(Value::HOLE))
}

#[inline(never)]
fn close(vm: &mut Vm, at: Context, it: IteratorClose) -> Completion {
    match IteratorRecord(record(at.read(it.record))).close(vm) {
        Err(thrown) if it.quiet != 0 => vm.catch(thrown),
        outcome => outcome.map(|()| Value::UNDEFINED),
    }
}

/// The fields of a `for...in` loop's record.
pub struct ForIn;

impl ForIn {
    pub const OBJECT: usize = 0;
    /// A record of raw keys.
    pub const KEYS: usize = 1;
    pub const POSITION: usize = 2;

    #[inline(never)]
    fn open(vm: &mut Vm, subject: Value) -> Completion<Record> {
        let (object, keys) = if subject.is_nullish() {
            (subject, Record::new(vm, &[]))
        } else {
            let object = subject.to_object(vm)?;
            (object.into(), Self::keys(vm, object)?)
        };
        Ok(Record::new(vm, &[object, keys.into(), Value::int(0)]))
    }

    /// The record, if the subject is an object whose shape says all.
    #[inline]
    pub fn open_quickly(vm: &mut Vm, subject: Value) -> Option<Record> {
        let object =
            subject.as_object().filter(|&object| object.is_described_by_shape(vm) && inherits_no_keys(vm, object))?;
        let keys = vm.shapes[object.shape()].enumerable_keys.unwrap_or_else(|| object.shape_keys(vm));
        Some(Record::new(vm, &[subject, keys.into(), Value::int(0)]))
    }

    fn keys(vm: &mut Vm, object: Object) -> Completion<Record> {
        let is_alone = inherits_no_keys(vm, object);
        let keys = if is_alone { object.enumerable_keys(vm)? } else { Self::keys_with_inherited(vm, object)? };
        Ok(Record::new(vm, &keys))
    }

    /// A key is listed if its nearest holder has it enumerable.
    fn keys_with_inherited(vm: &mut Vm, object: Object) -> Completion<List> {
        let (mut keys, mut nearer, mut next) = (List::new(vm), List::new(vm), Some(object));
        let mut proxies = 0;
        while let Some(holder) = next {
            vm.poll()?;
            'keys: for key in holder.enumerable_keys(vm)?.keys() {
                for other in nearer.iter().filter_map(|other| other.as_object()) {
                    if other.get_own(vm, key)?.is_some() {
                        continue 'keys;
                    }
                }
                keys.push_key(vm, key)?;
            }
            nearer.push(vm, holder)?;
            next = holder.next_in_chain(vm, &mut proxies)?;
        }
        Ok(keys)
    }

    /// The next key or the hole, unless it takes a script to tell whether that key is still there.
    #[inline]
    pub fn step_quickly(vm: &mut Vm, state: Record) -> Option<Value> {
        let (keys, position) = (record(state.get(Self::KEYS)), state.get(Self::POSITION).as_int()? as usize);
        if position >= keys.length() {
            return Some(Value::HOLE);
        }
        let (object, key) = (state.get(Self::OBJECT).as_object()?, PropertyKey::from_raw(keys.get(position)));
        #[inline(never)]
        fn look_up(vm: &mut Vm, object: Object, key: PropertyKey) -> Option<Value> {
            shared::has_quickly(vm, object, key, false)?.then(|| key.to_value(vm))
        }
        // A shape lists only names.
        let is_unchanged = vm.shapes[object.shape()].enumerable_keys == Some(keys);
        let name = if is_unchanged { key.raw() } else { look_up(vm, object, key)? };
        state.set(vm, Self::POSITION, Value::int(position as i32 + 1));
        Some(name)
    }

    #[inline(never)]
    fn step(vm: &mut Vm, state: Record) -> Completion {
        if let Some(key) = Self::step_quickly(vm, state) {
            return Ok(key);
        }
        let (keys, first) = (record(state.get(Self::KEYS)), state.get(Self::POSITION).as_int().unwrap_or(0) as usize);
        let Some(object) = state.get(Self::OBJECT).as_object() else { return Ok(Value::HOLE) };
        for position in first..keys.length() {
            state.set(vm, Self::POSITION, (position + 1).into());
            let key = PropertyKey::from_raw(keys.get(position));
            if object.kind().is_proxy() || object.has(vm, key)? {
                return Ok(key.to_value(vm));
            }
        }
        Ok(Value::HOLE)
    }
}

#[inline(always)]
fn inherits_no_keys(vm: &Vm, object: Object) -> bool {
    let mut prototypes = std::iter::successors(object.direct_prototype(vm), |it| it.direct_prototype(vm));
    !object.kind().is_proxy() && !prototypes.any(|prototype| may_have_enumerable(vm, prototype))
}

#[inline(always)]
fn may_have_enumerable(vm: &Vm, object: Object) -> bool {
    let is_enumerable = |attributes: Attributes| attributes.contains(Attributes::ENUMERABLE);
    let shape = &vm.shapes[object.shape()];
    object.may_have_elements()
        || exotic::of(object.kind()).is_some()
        || match Dictionary::of(object) {
            Some(dictionary) => dictionary.may_have_enumerable(),
            None => (0..shape.count).any(|index| is_enumerable(shape.property(index).1)),
        }
}
