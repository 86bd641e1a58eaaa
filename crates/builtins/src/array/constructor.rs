//! The `Array` constructor and its functions.

use smallblock_vm::iterator::{self, IteratorRecord};
use smallblock_vm::library::{Base, Builtin, Definition, Native, SPECIES, method, prototype};
use smallblock_vm::{Array, Call, Completion, Intrinsic, Kind, Object, Value, Vm, error, function, proxy, symbols};

use super::like::{self, ArrayLike};
use crate::receiver;

pub static CONSTRUCTOR: Definition = Definition {
    base: Base::Function(Native::constructor("Array", 1, construct).known_as(Builtin::ArrayConstructor)),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[&[
        prototype(Intrinsic::ArrayPrototype),
        method("isArray", 1, is_array).known_as(Builtin::ArrayIsArray),
        method("from", 1, from),
        method("fromAsync", 1, super::from_async::from_async),
        method("of", 0, of),
        SPECIES,
    ]],
};

/// <https://tc39.es/ecma262/#sec-array>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    let subclass = call.new_target().filter(|&target| target != *call.callee());
    let shape = function::instance_shape_for(vm, subclass, Kind::Array, Intrinsic::ArrayPrototype)?;
    let array = Array::with_shape(vm, shape, &[]);
    match call.arg(0).as_number().filter(|_| call.args().len() == 1) {
        Some(length) if length != f64::from(length as u32) => Err(like::invalid_length(vm)),
        Some(length) => like::presize(vm, array, length as u64).map(Value::from),
        None => {
            array.set_values(vm, call.args());
            Ok(array.into())
        }
    }
}

/// <https://tc39.es/ecma262/#sec-array.isarray>
fn is_array(vm: &mut Vm, call: Call) -> Completion {
    proxy::is_array(vm, call.arg(0)).map(Value::from)
}

/// `this`, if it is a constructor other than `Array`.
pub(super) fn custom_constructor(vm: &mut Vm, this: Value) -> Option<Value> {
    this.as_constructor().filter(|&constructor| *constructor != vm.intrinsic(Intrinsic::Array)).map(Value::from)
}

pub(super) fn create_empty(vm: &mut Vm, constructor: Option<Value>) -> Completion<Object> {
    match constructor {
        Some(constructor) => constructor.construct(vm, &[], None),
        None => Ok(*Array::new(vm)),
    }
}

/// <https://tc39.es/ecma262/#sec-array.from>
fn from(vm: &mut Vm, call: Call) -> Completion {
    let (items, constructor) = (call.arg(0), custom_constructor(vm, call.this()));
    let mapper = call.arg(1).defined().map(|mapper| receiver::callable(vm, mapper)).transpose()?;
    if items.is_nullish() {
        return Err(error::not_iterable(vm, items));
    }
    let mut count = 0;
    let mut append = |vm: &mut Vm, result: Object, value: Value| {
        let value = mapper.map_or(Ok(value), |mapper| mapper.call(vm, call.arg(2), &[value, count.into()]))?;
        like::create_element(vm, result, count, value)?;
        count += 1;
        Ok(())
    };
    let result;
    if let Some(array) = iterator::as_untouched_array(vm, items).filter(|_| constructor.is_none()) {
        if mapper.is_none() && array.is_plain(vm) {
            return super::copying::without_holes(vm, array.into()).map(Value::from);
        }
        result = *Array::new(vm);
        IteratorRecord::open(vm, items)?.for_each(vm, |vm, value| append(vm, result, value))?;
    } else if let Some(method) = items.get_method(vm, symbols::iterator())? {
        result = create_empty(vm, constructor)?;
        IteratorRecord::from_method(vm, items, method)?.for_each(vm, |vm, value| append(vm, result, value))?;
    } else {
        let source = items.to_object(vm).and_then(|object| ArrayLike::of(vm, object))?;
        result = like::create_with(vm, constructor, source.length)?;
        for index in 0..source.length {
            let value = source.get(vm, index)?;
            append(vm, result, value)?;
        }
    }
    like::set_length(vm, result, count)?;
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-array.of>
fn of(vm: &mut Vm, call: Call) -> Completion {
    let (constructor, length) = (custom_constructor(vm, call.this()), call.args().len() as u64);
    let result = like::create_with(vm, constructor, length)?;
    (0..).zip(call.args()).try_for_each(|(index, &value)| like::create_element(vm, result, index, value))?;
    like::set_length(vm, result, length)?;
    Ok(result.into())
}
