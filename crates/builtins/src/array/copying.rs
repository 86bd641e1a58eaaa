//! Methods that make a new array out of others.

use smallblock_vm::{Array, Call, Completion, Object, Value, Vm, error, proxy, symbols};

use super::like::{self, ArrayLike};
use super::mutation;
use crate::index::element_index;

/// <https://tc39.es/ecma262/#sec-array.prototype.slice>
pub fn slice(vm: &mut Vm, call: Call, this: ArrayLike) -> Completion {
    let start = call.arg(0).to_relative_index(vm, this.length, 0)?;
    let end = call.arg(1).to_relative_index(vm, this.length, this.length)?;
    extract(vm, this, start, end.saturating_sub(start))
}

/// `count` elements and holes from `start`, in an array of the same species.
#[inline]
pub(super) fn extract(vm: &mut Vm, this: ArrayLike, start: u64, count: u64) -> Completion {
    let constructor = like::species(vm, this.object)?;
    if let Some(elements) = this.readable(vm).filter(|_| constructor.is_none()) {
        return Ok(elements.slice(vm, start as usize..(start + count) as usize).into());
    }
    let result = like::create_with(vm, constructor, count)?;
    copy_elements(vm, this, start, count, result, 0)?;
    like::set_length(vm, result, count)?;
    Ok(result.into())
}

fn copy_elements(vm: &mut Vm, source: ArrayLike, from: u64, count: u64, target: Object, to: u64) -> Completion<()> {
    for offset in 0..count {
        if let Some(value) = source.find(vm, from + offset)? {
            like::create_element(vm, target, to + offset, value)?;
        }
    }
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-isconcatspreadable>
fn as_spreadable(vm: &mut Vm, value: Value) -> Completion<Option<ArrayLike>> {
    let Some(object) = value.as_object() else { return Ok(None) };
    let is_spreadable = match object.get(vm, symbols::is_concat_spreadable())?.defined() {
        Some(flag) => flag.to_boolean(),
        None => proxy::is_array(vm, value)?,
    };
    is_spreadable.then(|| ArrayLike::of(vm, object)).transpose()
}

/// <https://tc39.es/ecma262/#sec-array.prototype.concat>
pub fn concat(vm: &mut Vm, call: Call) -> Completion {
    let this = like::this_object(vm, call)?;
    let constructor = like::species(vm, this)?;
    let result = like::create_with(vm, constructor, 0)?;
    let items = || std::iter::once(this.value()).chain(call.args().iter().copied());
    // No script can reach an ordinary result, so nothing but this function changes it.
    let private = result.cast::<Array>().filter(|_| constructor.is_none());
    if let Some(array) = private {
        let estimate: usize = items().map(|item| item.cast().map_or(1, |it: Array| it.dense(vm).len())).sum();
        array.reserve(vm, estimate)?;
    }
    let mut length = 0;
    for item in items() {
        let spread = as_spreadable(vm, item)?;
        let end = like::check_safe_length(vm, length + spread.map_or(1, |source| source.length))?;
        let appendable = private.and(ArrayLike { object: result, length, has_holes: true }.as_dense(vm));
        match spread {
            None => like::create_element(vm, result, length, item)?,
            Some(source) => match appendable.zip(source.readable(vm)) {
                Some((array, elements)) => array.extend_from(vm, elements, 0..source.length as usize)?,
                None => copy_elements(vm, source, 0, source.length, result, length)?,
            },
        }
        length = end;
    }
    like::set_length(vm, result, length)?;
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-flattenintoarray>
struct Flattening {
    target: Object,
    length: u64,
}

impl Flattening {
    /// Appends the value, or, if it is an array and `depth` is positive, its elements.
    fn add(&mut self, vm: &mut Vm, value: Value, depth: u64) -> Completion<()> {
        if let Some(object) = value.as_object()
            && depth > 0
            && proxy::is_array(vm, value)?
        {
            let source = ArrayLike::of(vm, object)?;
            return self.add_elements(vm, source, depth - 1);
        }
        like::create_element(vm, self.target, self.length, value)?;
        self.length += 1;
        Ok(())
    }

    fn add_elements(&mut self, vm: &mut Vm, source: ArrayLike, depth: u64) -> Completion<()> {
        vm.check_native_stack()?;
        vm.poll()?;
        (0..source.length).try_for_each(|index| source.find(vm, index)?.map_or(Ok(()), |it| self.add(vm, it, depth)))
    }
}

/// <https://tc39.es/ecma262/#sec-array.prototype.flat>
pub fn flat(vm: &mut Vm, call: Call, this: ArrayLike) -> Completion {
    let depth = call.arg(0).defined().map_or(Ok(1.0), |depth| depth.to_integer(vm))?;
    let target = like::species_create(vm, this.object, 0)?;
    Flattening { target, length: 0 }.add_elements(vm, this, depth as u64)?;
    Ok(target.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.flatmap>
pub fn flat_map(vm: &mut Vm, call: Call, this: ArrayLike) -> Completion {
    if !call.arg(0).is_callable() {
        return Err(error::type_error(vm, "flatMap mapper function is not callable"));
    }
    let mut result = Flattening { target: like::species_create(vm, this.object, 0)?, length: 0 };
    for index in 0..this.length {
        if let Some(element) = this.find(vm, index)? {
            let mapped = call.arg(0).call_inline(vm, call.arg(1), &[element, index.into(), this.object.into()])?;
            result.add(vm, mapped, 1)?;
        }
    }
    Ok(result.target.into())
}

/// An ordinary array with an element for each index.
#[inline]
fn tabulate(vm: &mut Vm, length: u64, mut element: impl FnMut(&mut Vm, u64) -> Completion) -> Completion<Array> {
    if length > Array::MAX_CAPACITY as u64 {
        return Err(like::invalid_length(vm));
    }
    let array = Array::new(vm);
    array.reserve(vm, length as usize)?;
    for index in 0..length {
        let value = element(vm, index)?;
        array.store(vm, index as usize, value);
    }
    Ok(array)
}

/// A copy in which holes have become `undefined`.
pub(super) fn without_holes(vm: &mut Vm, source: ArrayLike) -> Completion<Array> {
    if let Some(elements) = source.readable(vm).filter(|elements| elements.is_packed(source.length)) {
        return Ok(elements.slice(vm, 0..source.length as usize));
    }
    tabulate(vm, source.length, |vm, index| source.get(vm, index))
}

/// <https://tc39.es/ecma262/#sec-array.prototype.toreversed>
pub fn to_reversed(vm: &mut Vm, _: Call, this: ArrayLike) -> Completion {
    if this.readable(vm).is_some() {
        let copy = without_holes(vm, this)?;
        copy.edit(vm, Some(&[]), <[Value]>::reverse);
        return Ok(copy.into());
    }
    tabulate(vm, this.length, |vm, index| this.get(vm, this.length - 1 - index)).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.tospliced>
pub fn to_spliced(vm: &mut Vm, call: Call, this: ArrayLike) -> Completion {
    let ((start, removed, length), items) = (mutation::splice_extent(vm, call, this.length)?, call.rest(2));
    let element = |vm: &mut Vm, index: u64| match index.checked_sub(start).map(|offset| items.get(offset as usize)) {
        None => this.get(vm, index),
        Some(Some(&item)) => Ok(item),
        Some(None) => this.get(vm, index + removed - items.len() as u64),
    };
    tabulate(vm, length, element).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-array.prototype.with>
pub fn with(vm: &mut Vm, call: Call, this: ArrayLike) -> Completion {
    let Some(replaced) = element_index(vm, call.arg(0), this.length)? else {
        let message = format!("Invalid index : {}", error::describe_bare(vm, call.arg(0)));
        return Err(error::range_error(vm, &message));
    };
    tabulate(vm, this.length, |vm, index| if index == replaced { Ok(call.arg(1)) } else { this.get(vm, index) })
        .map(Value::from)
}

pub extern "C" fn slice_quickly(vm: &mut Vm, this: Value, start: Value, end: Value) -> Option<Value> {
    let this = ArrayLike::from(this.cast::<Array>().filter(|_| start.converts_quietly() && end.converts_quietly())?);
    let elements = this.readable(vm).filter(|_| like::has_ordinary_species(vm, this.object))?;
    let start = start.to_relative_index(vm, this.length, 0).ok()?;
    let end = end.to_relative_index(vm, this.length, this.length).ok()?;
    Some(elements.slice(vm, start as usize..end.max(start) as usize).into())
}
