//! The ways of making a typed array.

use smallblock_vm::iterator::{self, IteratorRecord};
use smallblock_vm::typed_array::{ArrayBuffer, Element, TypedArray, View};
use smallblock_vm::{Call, Completion, List, Object, Value, Vm, error, function, symbols};

use super::copying::{check_content_type, copy_elements, store_all};
use super::{expect, length_of};
use crate::array_buffer::detached;
use crate::index::{out_of_range, to_index};
use crate::receiver;

pub const INVALID_LENGTH: &str = "Invalid typed array length: {}";

/// A zeroed array with the current realm's prototype.
pub fn create(vm: &mut Vm, element: Element, length: usize) -> Completion<TypedArray> {
    let prototype = vm.intrinsic(element.prototype());
    TypedArray::new(vm, element, prototype, length)
}

/// <https://tc39.es/ecma262/#sec-typedarray>
pub fn construct(vm: &mut Vm, call: Call, element: Element) -> Completion {
    let new_target = receiver::new_target(vm, call, element.class_name())?;
    let Some(source) = call.arg(0).as_object() else {
        let length = to_index(vm, call.arg(0), INVALID_LENGTH)?;
        let prototype = function::prototype_for(vm, new_target, element.prototype())?;
        return TypedArray::new(vm, element, prototype, length).map(Value::from);
    };
    let prototype = function::prototype_for(vm, new_target, element.prototype())?;
    if let Some(buffer) = source.cast() {
        return over_buffer(vm, element, prototype, buffer, call.arg(1), call.arg(2));
    }
    if let Some(source) = source.cast::<TypedArray>() {
        let length = source.checked_length().ok_or_else(|| detached(vm, "Construct"))?;
        let array = TypedArray::new(vm, element, prototype, length)?;
        check_content_type(vm, array, source)?;
        copy_elements(vm, array, 0, source, 0..length);
        return Ok(array.into());
    }
    let (source, length) = elements_of(vm, source.into(), false)?;
    let array = TypedArray::new(vm, element, prototype, length)?;
    store_all(vm, array, 0, source, length).map(|()| array.into())
}

/// <https://tc39.es/ecma262/#sec-initializetypedarrayfromarraybuffer>
fn over_buffer(
    vm: &mut Vm,
    element: Element,
    prototype: Object,
    buffer: ArrayBuffer,
    offset: Value,
    length: Value,
) -> Completion {
    const INVALID_OFFSET: &str = "Start offset {} is outside the bounds of the buffer";
    let (size, offset) = (element.size(), to_index(vm, offset, INVALID_OFFSET)?);
    let misaligned = |vm: &mut Vm, what: &str| {
        error::range_error(vm, &format!("{what} of {} should be a multiple of {size}", element.class_name()))
    };
    if !offset.is_multiple_of(size) {
        return Err(misaligned(vm, "start offset"));
    }
    let length = length.defined().map(|length| to_index(vm, length, INVALID_LENGTH)).transpose()?;
    if buffer.is_detached() {
        return Err(detached(vm, "Construct"));
    }
    let available = buffer.byte_length();
    match length {
        Some(length) if offset + length * size > available => Err(out_of_range(vm, INVALID_LENGTH, length as f64)),
        None if buffer.max_byte_length().is_none() && !available.is_multiple_of(size) => {
            Err(misaligned(vm, "byte length"))
        }
        None if offset > available => Err(out_of_range(vm, INVALID_OFFSET, offset as f64)),
        _ => Ok(View::new(vm, element.kind(), prototype, buffer, offset, length).into()),
    }
}

/// An array-like with what `source` yields, or `source` itself if it is not iterable, and its length.
/// `runs_scripts` says whether the caller will before it has read all the elements.
fn elements_of(vm: &mut Vm, source: Value, runs_scripts: bool) -> Completion<(Object, usize)> {
    let is_inert = |value: &Value| !value.is_hole() && !value.is_object();
    // Numbers are the rule, and a loop that does not stop early tests many at once.
    let are_inert =
        |values: &[Value]| values.iter().fold(true, |all, it| all & it.is_number()) || values.iter().all(is_inert);
    let untouched = iterator::as_untouched_array(vm, source)
        .filter(|array| array.dense(vm).len() == array.length() as usize && are_inert(array.dense(vm)));
    let elements = match untouched {
        Some(array) if runs_scripts => *List::copy_of(vm, array).into_array(),
        Some(array) => *array,
        None => match source.get_method(vm, symbols::iterator())? {
            Some(method) => *IteratorRecord::from_method(vm, source, method)?.collect(vm)?.into_array(),
            None => source.to_object(vm)?,
        },
    };
    Ok((elements, elements.array_like_length(vm)? as usize))
}

/// <https://tc39.es/ecma262/#sec-typedarraycreatefromctor>
fn create_with(vm: &mut Vm, call: Call, constructor: Value, arguments: &[Value]) -> Completion<TypedArray> {
    let object = constructor.construct(vm, arguments, None)?;
    let array = expect(vm, object.into())?;
    let length = length_of(vm, call, array)?;
    match arguments {
        [wanted] if wanted.as_number() > Some(length as f64) => {
            Err(error::type_error(vm, "Derived TypedArray constructor created an array which was too small"))
        }
        _ => Ok(array),
    }
}

/// <https://tc39.es/ecma262/#typedarray-species-create>. The arguments are a length, or a buffer and a range.
pub fn create_species(vm: &mut Vm, call: Call, exemplar: TypedArray, arguments: &[Value]) -> Completion<TypedArray> {
    let constructor = receiver::species_constructor(vm, **exemplar, exemplar.element().constructor())?;
    let element = exemplar.element();
    // The builtin constructor's `prototype` cannot change, so calling it would run no script.
    if Value::from(constructor) == vm.intrinsic(element.constructor()).into()
        && let Some(buffer) = arguments[0].cast()
    {
        let (prototype, length) = (vm.intrinsic(element.prototype()), arguments.get(2).copied());
        let view = over_buffer(vm, element, prototype, buffer, arguments[1], length.unwrap_or(Value::UNDEFINED))?;
        return expect(vm, view);
    }
    let array = create_with(vm, call, constructor.into(), arguments)?;
    check_content_type(vm, array, exemplar).map(|()| array)
}

fn this_constructor(vm: &mut Vm, call: Call) -> Completion {
    call.this().as_constructor().map(Value::from).ok_or_else(|| error::not_constructor(vm, call.this()))
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.from>
pub fn from(vm: &mut Vm, call: Call) -> Completion {
    let constructor = this_constructor(vm, call)?;
    let mapper = call.arg(1).defined().map(|mapper| receiver::callable(vm, mapper)).transpose()?;
    let (source, length) = elements_of(vm, call.arg(0), true)?;
    let array = create_with(vm, call, constructor, &[length.into()])?;
    let Some(mapper) = mapper else { return store_all(vm, array, 0, source, length).map(|()| array.into()) };
    for index in 0..length {
        let value = source.get_index(vm, index as u64)?;
        let mapped = mapper.call(vm, call.arg(2), &[value, index.into()])?;
        array.store(vm, index, mapped)?;
    }
    Ok(array.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.of>
pub fn of(vm: &mut Vm, call: Call) -> Completion {
    let constructor = this_constructor(vm, call)?;
    let array = create_with(vm, call, constructor, &[call.args().len().into()])?;
    call.args().iter().enumerate().try_for_each(|(index, &value)| array.store(vm, index, value))?;
    Ok(array.into())
}
