//! Handlers for literals, closures and the other instructions that make objects.

use smallblock_bytecode::opcode::{GetTemplate, NewClosure, NewObject, NewRegExp};
use smallblock_bytecode::{Constant, Text};

use super::handlers::{Context, handlers};
use crate::cell::{Gc, Kind};
use crate::feedback::Types;
use crate::function::{Function, FunctionData};
use crate::key::PropertyKey;
use crate::object::{Array, Attributes, Integrity, Object, Property, own};
use crate::realm::Intrinsic;
use crate::shape::ShapeId;
use crate::string::{JsString, names};
use crate::{Completion, Value, Vm, arguments, journal};

handlers! {
    NewObject(it, vm, at) => {
        let shape = at.vector.cached_shape(it.feedback).unwrap_or_else(|| literal_shape(vm, at, it));
        Ok(Object::with_shape(vm, shape, at.read_all(it.values)).into())
    };
    NewArray(it, vm, at) => Ok(Array::from_values(vm, at.read_all(it.values)).into());
    CloneArray(it, vm, at) => {
        let elements = at.vector.constant(it.elements).cast::<Array>();
        Ok(Array::from_values(vm, elements.map_or(&[], |elements| elements.stored())).into())
    };
    Append(it, vm, at) => {
        at.read(it.array).cast::<Array>().map_or(Ok(()), |array| array.push(vm, at.read(it.value)))?;
        Ok(Value::UNDEFINED)
    };
    NewClosure(it, vm, at) => {
        let data = at.vector.cached(it.feedback).and_then(Value::cast).unwrap_or_else(|| closure_data(vm, at, it));
        Ok(Function::new(vm, data, at.read(it.environment)).into())
    };
    NewRegExp(it, vm, at) => {
        let compiled = at.vector.cached(it.feedback).map_or_else(|| compile_regexp(vm, at, it), Ok)?;
        Ok((vm.library.new_regexp)(vm, compiled).into())
    };
    GetTemplate(it, vm, at) => at.vector.cached(it.feedback).map_or_else(|| template(vm, at, it), Ok);
    NewArguments(it, vm, at) => {
        at.vector.record(it.feedback, Types::OTHER);
        Ok(new_arguments(vm, vm.top_frame.callee(), vm.top_frame.kept_arguments()))
    };
    NewRest(it, vm, _) => Ok(new_rest(vm, it.first.into()).into());
}

#[inline]
pub fn new_rest(vm: &mut Vm, first: usize) -> Array {
    Array::from_values(vm, vm.top_frame.kept_arguments().get(first..).unwrap_or_default())
}

#[inline(never)]
pub fn new_arguments(vm: &mut Vm, callee: Function, values: &[Value]) -> Value {
    arguments::unmapped(vm, callee, values).into()
}

#[cold]
fn literal_shape(vm: &mut Vm, at: Context, it: NewObject) -> ShapeId {
    let capacity = match usize::from(it.values.count) + usize::from(it.spare) {
        0 => Object::DEFAULT_CAPACITY,
        total => Object::rounded_capacity(total),
    };
    let prototype = vm.intrinsic(Intrinsic::ObjectPrototype);
    let mut shape = Object::root_shape(vm, Kind::Object, prototype.into(), capacity);
    if let Constant::Keys(keys) = &at.data.code().constants[it.keys.0 as usize] {
        for key in keys {
            vm.shape_in_use = shape;
            let key = PropertyKey::from_chars(vm, key.into());
            shape = vm.shapes.add(shape, key, Attributes::DEFAULT);
        }
    }
    journal::record(vm, |it, vm| it.shape_given(vm, shape));
    at.vector.cache(vm, it.feedback, Value::int(vm.shapes.keep(shape).0 as i32));
    shape
}

#[cold]
fn closure_data(vm: &mut Vm, at: Context, it: NewClosure) -> Gc<FunctionData> {
    let data = FunctionData::new(vm, at.data.code().functions[it.function as usize].clone());
    at.vector.cache(vm, it.feedback, data.into());
    data
}

#[cold]
fn compile_regexp(vm: &mut Vm, at: Context, it: NewRegExp) -> Completion {
    let (pattern, flags) =
        (at.vector.constant(it.pattern).to_js_string(vm)?, at.vector.constant(it.flags).to_js_string(vm)?);
    (vm.library.compile_regexp)(vm, pattern, flags).inspect(|&compiled| at.vector.cache(vm, it.feedback, compiled))
}

/// <https://tc39.es/ecma262/#sec-gettemplateobject>
#[cold]
fn template(vm: &mut Vm, at: Context, it: GetTemplate) -> Completion {
    let (strings, raw_strings) = (Array::new(vm), Array::new(vm));
    let push = |vm: &mut Vm, array: Array, text: Option<&Text>| {
        let value = text.map_or(Value::UNDEFINED, |text| JsString::from_text(vm, text).into());
        array.push(vm, value)
    };
    if let Constant::Template { cooked, raw } = &at.data.code().constants[it.template.0 as usize] {
        cooked.iter().try_for_each(|text| push(vm, strings, text.as_ref()))?;
        raw.iter().try_for_each(|text| push(vm, raw_strings, Some(text)))?;
    }
    own::put(vm, *strings, names::raw(), Property::new(raw_strings, Attributes::empty()));
    raw_strings.set_integrity(vm, Integrity::Frozen)?;
    strings.set_integrity(vm, Integrity::Frozen)?;
    at.vector.cache(vm, it.feedback, strings.into());
    Ok(strings.into())
}
