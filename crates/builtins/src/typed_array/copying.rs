//! The methods that move elements in bulk.

use std::ops::Range;

use smallblock_vm::typed_array::{Element, TypedArray};
use smallblock_vm::{Array, Call, Completion, Object, Value, Vm, error};

use super::construction::{create, create_species};
use super::{get, length_of, this, validated};
use crate::index::relative_index;

pub fn check_content_type(vm: &mut Vm, one: TypedArray, other: TypedArray) -> Completion<()> {
    if one.element().is_bigint() == other.element().is_bigint() {
        return Ok(());
    }
    Err(error::type_error(vm, "Cannot mix BigInt and other types, use explicit conversions"))
}

/// Whether converting an element of `from` to `to` leaves its bits alone.
fn keeps_bits(from: Element, to: Element) -> bool {
    from == to
        || from.size() == to.size()
            && !from.is_float()
            && !to.is_float()
            && (from, to) != (Element::Int8, Element::Uint8Clamped)
}

/// Where some elements lie in their buffer.
fn byte_range(array: TypedArray, elements: Range<usize>) -> Range<usize> {
    let offset = |index| array.byte_offset() + index * array.element().size();
    offset(elements.start)..offset(elements.end)
}

/// Copies between arrays of one content type, within their bounds. Overlap is allowed for only if no bits change.
pub fn copy_elements(vm: &mut Vm, target: TypedArray, start: usize, source: TypedArray, range: Range<usize>) {
    let (from, to) = (source.element(), target.element());
    if keeps_bits(from, to) {
        return target.buffer().copy_from(
            vm,
            byte_range(target, start..start).start,
            source.buffer(),
            byte_range(source, range),
        );
    }
    for (offset, index) in range.enumerate() {
        let number = get(vm, source, index).as_number().unwrap_or(f64::NAN);
        target.write(vm, start + offset, to.encode_number(number));
    }
}

/// Stores the first `length` elements of an array-like.
pub fn store_all(vm: &mut Vm, target: TypedArray, start: usize, source: Object, length: usize) -> Completion<()> {
    let dense = source.cast::<Array>();
    for index in dense.map_or(0, |array| target.store_numbers(vm, start, array, length))..length {
        let value = match dense.and_then(|array| array.element(index)) {
            Some(value) => value,
            None => vm.poll().and_then(|()| source.get_index(vm, index as u64))?,
        };
        target.store(vm, start + index, value)?;
    }
    Ok(())
}

/// A new array of the same type, with the current contents.
pub fn duplicate(vm: &mut Vm, array: TypedArray) -> Completion<TypedArray> {
    let length = array.length();
    let copy = create(vm, array.element(), length)?;
    copy_elements(vm, copy, 0, array, 0..length);
    Ok(copy)
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.set>
pub fn set(vm: &mut Vm, call: Call) -> Completion {
    let out_of_bounds = |vm: &mut Vm| error::range_error(vm, "offset is out of bounds");
    let (target, offset) = (this(vm, call)?, call.arg(1).to_integer(vm)?);
    if offset < 0.0 {
        return Err(out_of_bounds(vm));
    }
    let (offset, room) = (offset as usize, length_of(vm, call, target)?);
    let (source, typed) = (call.arg(0).to_object(vm)?, call.arg(0).cast::<TypedArray>());
    let length = match typed {
        Some(source) => length_of(vm, call, source)?,
        None => source.array_like_length(vm)? as usize,
    };
    typed.map_or(Ok(()), |source| check_content_type(vm, target, source))?;
    if offset.saturating_add(length) > room {
        return Err(out_of_bounds(vm));
    }
    match typed {
        Some(mut source) => {
            let may_overlap =
                source.buffer() == target.buffer() || source.buffer().is_shared() && target.buffer().is_shared();
            if may_overlap && !keeps_bits(source.element(), target.element()) {
                source = duplicate(vm, source)?;
            }
            copy_elements(vm, target, offset, source, 0..length);
        }
        None => store_all(vm, target, offset, source, length)?,
    }
    Ok(Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.slice>
pub fn slice(vm: &mut Vm, call: Call) -> Completion {
    let (array, length) = validated(vm, call)?;
    let (start, end) = (relative_index(vm, call.arg(0), length, 0)?, relative_index(vm, call.arg(1), length, length)?);
    let copy = create_species(vm, call, array, &[end.saturating_sub(start).into()])?;
    if start < end {
        let end = end.min(length_of(vm, call, array)?).min(start + copy.length());
        if copy.buffer() == array.buffer() {
            // A species that shares the buffer sees the copy go forward, one element at a time.
            for index in start..end {
                let value = get(vm, array, index);
                copy.store(vm, index - start, value)?;
            }
        } else if start < end {
            copy_elements(vm, copy, 0, array, start..end);
        }
    }
    Ok(copy.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.subarray>
pub fn subarray(vm: &mut Vm, call: Call) -> Completion {
    let array = this(vm, call)?;
    let length = array.length();
    let (start, end) = (relative_index(vm, call.arg(0), length, 0)?, relative_index(vm, call.arg(1), length, length)?);
    let arguments =
        [array.buffer().into(), byte_range(array, start..end).start.into(), end.saturating_sub(start).into()];
    let count = if array.is_length_tracking() && call.arg(1).is_undefined() { 2 } else { 3 };
    create_species(vm, call, array, &arguments[..count]).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.copywithin>
pub fn copy_within(vm: &mut Vm, call: Call) -> Completion {
    let (array, length) = validated(vm, call)?;
    let (to, from) = (relative_index(vm, call.arg(0), length, 0)?, relative_index(vm, call.arg(1), length, 0)?);
    let count = relative_index(vm, call.arg(2), length, length)?.saturating_sub(from).min(length - to);
    if count > 0 {
        let count = count.min(length_of(vm, call, array)?.saturating_sub(from.max(to)));
        if count > 0 {
            copy_elements(vm, array, to, array, from..from + count);
        }
    }
    Ok(array.into())
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.fill>
pub fn fill(vm: &mut Vm, call: Call) -> Completion {
    let (array, length) = validated(vm, call)?;
    let (bits, size) = (array.element().encode(vm, call.arg(0))?, array.element().size());
    let (start, end) = (relative_index(vm, call.arg(1), length, 0)?, relative_index(vm, call.arg(2), length, length)?);
    let end = end.min(length_of(vm, call, array)?);
    let bytes = array.bytes_mut(vm).get_mut(start * size..end * size).unwrap_or_default();
    match size {
        1 => bytes.fill(bits as u8),
        2 => bytes.as_chunks_mut().0.fill((bits as u16).to_ne_bytes()),
        4 => bytes.as_chunks_mut().0.fill((bits as u32).to_ne_bytes()),
        _ => bytes.as_chunks_mut().0.fill(bits.to_ne_bytes()),
    }
    Ok(array.into())
}

fn reversed(vm: &mut Vm, array: TypedArray) -> Value {
    let bytes = array.bytes_mut(vm);
    match array.element().size() {
        1 => bytes.reverse(),
        2 => bytes.as_chunks_mut::<2>().0.reverse(),
        4 => bytes.as_chunks_mut::<4>().0.reverse(),
        _ => bytes.as_chunks_mut::<8>().0.reverse(),
    }
    array.into()
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.reverse>
pub fn reverse(vm: &mut Vm, call: Call) -> Completion {
    validated(vm, call).map(|(array, _)| reversed(vm, array))
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.toreversed>
pub fn to_reversed(vm: &mut Vm, call: Call) -> Completion {
    let (array, _) = validated(vm, call)?;
    duplicate(vm, array).map(|copy| reversed(vm, copy))
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.with>
pub fn with(vm: &mut Vm, call: Call) -> Completion {
    let (array, length) = validated(vm, call)?;
    let relative = call.arg(0).to_integer(vm)?;
    let index = if relative < 0.0 { relative + length as f64 } else { relative };
    let bits = array.element().encode(vm, call.arg(1))?;
    if !(0.0..array.length() as f64).contains(&index) {
        return Err(error::range_error(vm, "Invalid typed array index"));
    }
    let (copy, kept) = (create(vm, array.element(), length)?, length.min(array.length()));
    copy_elements(vm, copy, 0, array, 0..kept);
    (kept..length).try_for_each(|index| copy.store(vm, index, Value::UNDEFINED))?;
    copy.write(vm, index as usize, bits);
    Ok(copy.into())
}
