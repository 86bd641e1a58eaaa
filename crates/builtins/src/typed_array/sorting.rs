//! `sort` and `toSorted`. The elements are sorted in a copy, which no comparator or other thread can reach.

use smallblock_vm::typed_array::{Element, TypedArray};
use smallblock_vm::{Call, Completion, Value, Vm, error, gc};

use super::copying::duplicate;
use super::validated;
use crate::sorting::difference::Difference;
use crate::sorting::keys::{self, UNPOLLED};

fn comparator(vm: &mut Vm, call: Call) -> Completion<Option<Value>> {
    match call.arg(0).defined() {
        Some(value) if !value.is_callable() => {
            Err(error::type_error(vm, "The comparison function must be either a function or undefined"))
        }
        comparator => Ok(comparator),
    }
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.sort>
pub fn sort(vm: &mut Vm, call: Call) -> Completion {
    let (comparator, (array, _)) = (comparator(vm, call)?, validated(vm, call)?);
    sorted(vm, array, comparator)
}

/// <https://tc39.es/ecma262/#sec-%typedarray%.prototype.tosorted>
pub fn to_sorted(vm: &mut Vm, call: Call) -> Completion {
    let (comparator, (array, _)) = (comparator(vm, call)?, validated(vm, call)?);
    let copy = duplicate(vm, array)?;
    sorted(vm, copy, comparator)
}

fn sorted(vm: &mut Vm, array: TypedArray, comparator: Option<Value>) -> Completion {
    let difference = comparator.and_then(|comparator| Difference::of(vm, comparator));
    let difference = difference.filter(|it| it.is_of_the_values() && differences_give_the_order(array));
    let is_descending = difference.is_some_and(|it| it.is_descending);
    match (comparator.filter(|_| difference.is_none()), array.element().size()) {
        (Some(comparator), _) => merge_sort(vm, array, comparator),
        (None, 1) => sort_keys(vm, array, is_descending, |key| key as u8),
        (None, 2) => sort_keys(vm, array, is_descending, |key| key as u16),
        (None, 4) => sort_keys(vm, array, is_descending, |key| key as u32),
        (None, _) => sort_keys(vm, array, is_descending, |key| key),
    }?;
    Ok(array.into())
}

/// The difference of two BigInts is no number, and subtraction neither places NaN nor tells the zeros apart.
fn differences_give_the_order(array: TypedArray) -> bool {
    let element = array.element();
    if !element.is_float() {
        return !matches!(element, Element::BigInt64 | Element::BigUint64);
    }
    let (sign, infinity) = (element.mask() / 2 + 1, element.encode_number(f64::INFINITY));
    (0..array.length()).filter_map(|index| array.read(index)).all(|bits| bits != sign && bits & !sign <= infinity)
}

/// The elements' bits, each through `convert`.
fn gather<T>(vm: &mut Vm, array: TypedArray, convert: impl Fn(u64) -> T) -> Completion<Vec<T>> {
    let (mut items, length) = (Vec::new(), array.length());
    gc::afford(vm, length * size_of::<T>())?;
    items.try_reserve_exact(length).map_err(|_| error::range_error(vm, "Array buffer allocation failed"))?;
    for start in (0..length).step_by(UNPOLLED) {
        vm.poll()?;
        items.extend((start..length.min(start + UNPOLLED)).filter_map(|index| array.read(index)).map(&convert));
    }
    Ok(items)
}

/// Sorts numerically, as unsigned keys that are in the same order as the numbers. NaNs lose their sign, and come last.
fn sort_keys<T: Ord + Copy + Into<u64>>(
    vm: &mut Vm,
    array: TypedArray,
    is_descending: bool,
    narrow: impl Fn(u64) -> T,
) -> Completion<()> {
    let element = array.element();
    let (is_float, sign) = (element.is_float(), element.mask() / 2 + 1);
    let is_signed = is_float || matches!(element, Element::Int8 | Element::Int16 | Element::Int32 | Element::BigInt64);
    let (bias, infinity) = (if is_signed { sign } else { 0 }, element.encode_number(f64::INFINITY));
    let mut keys = gather(vm, array, |bits| {
        narrow(match bits & !sign {
            magnitude if is_float && magnitude > infinity => bits | sign,
            _ if is_float && bits & sign != 0 => !bits,
            _ => bits ^ bias,
        })
    })?;
    keys::sort(vm, &mut keys)?;
    if is_descending {
        keys.reverse();
    }
    for (index, key) in keys.into_iter().map(Into::into).enumerate() {
        vm.poll()?;
        array.write(vm, index, if is_float && key & sign == 0 { !key } else { key ^ bias });
    }
    Ok(())
}

/// A stable sort that any comparator, however inconsistent, leaves a permutation.
fn merge_sort(vm: &mut Vm, array: TypedArray, comparator: Value) -> Completion<()> {
    gc::afford(vm, 2 * array.length() * size_of::<u64>())?;
    let (element, mut items) = (array.element(), gather(vm, array, |bits| bits)?);
    let mut scratch = gather(vm, array, |bits| bits)?;
    let mut is_after = |left: u64, right: u64| {
        let arguments = [element.decode(vm, left), element.decode(vm, right)];
        Ok(comparator.call_inline(vm, Value::UNDEFINED, &arguments)?.to_number(vm)? > 0.0)
    };
    let mut width = 1;
    while width < items.len() {
        for run in items.chunks_mut(2 * width).filter(|run| run.len() > width) {
            let left = &mut scratch[..width];
            left.copy_from_slice(&run[..width]);
            let (mut taken, mut right) = (0, width);
            while taken < width {
                let to = taken + right - width;
                if right < run.len() && is_after(left[taken], run[right])? {
                    run[to] = run[right];
                    right += 1;
                } else {
                    run[to] = left[taken];
                    taken += 1;
                }
            }
        }
        width *= 2;
    }
    items.into_iter().enumerate().for_each(|(index, bits)| array.write(vm, index, bits));
    Ok(())
}
