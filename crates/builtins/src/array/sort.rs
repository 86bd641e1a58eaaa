//! Sorting: a stable merge of natural runs, which tolerates a comparison that throws or contradicts itself.

use smallblock_vm::{Array, Call, Completion, JsString, List, Value, Vm, gc};

use super::like::{self, ArrayLike};
use crate::receiver;

/// The first argument of a sorting method.
pub fn comparator(vm: &mut Vm, call: Call) -> Completion<Option<Value>> {
    match call.arg(0).defined() {
        Some(other) if !other.is_callable() => {
            Err(receiver::complaint(vm, "The comparison function must be either a function or undefined: ", other, ""))
        }
        comparator => Ok(comparator),
    }
}

/// <https://tc39.es/ecma262/#sec-array.prototype.sort>
pub fn sort(vm: &mut Vm, call: Call) -> Completion {
    let (comparator, this) = (comparator(vm, call)?, ArrayLike::this(vm, call)?);
    let sorted = sorted_elements(vm, this, comparator)?;
    match this.as_dense(vm) {
        Some(array) => array.edit(vm, None, |values| {
            let (present, holes) = values.split_at_mut(sorted.len());
            present.copy_from_slice(&sorted);
            holes.fill(Value::HOLE);
        }),
        None => (0..this.length).try_for_each(|index| this.put(vm, index, sorted.get(index as usize).copied()))?,
    }
    Ok(this.object.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.tosorted>
pub fn to_sorted(vm: &mut Vm, call: Call) -> Completion {
    let (comparator, this) = (comparator(vm, call)?, ArrayLike::this(vm, call)?);
    if this.length > Array::MAX_CAPACITY as u64 {
        return Err(like::invalid_length(vm));
    }
    Ok(sorted_elements(vm, ArrayLike { has_holes: false, ..this }, comparator)?.into_array().into())
}

/// <https://tc39.es/ecma262/#sec-sortindexedproperties>
pub fn sorted_elements(vm: &mut Vm, this: ArrayLike, comparator: Option<Value>) -> Completion<List> {
    let (mut list, mut undefined_count) = (List::new(vm), 0);
    if this.readable(vm).is_some() {
        list.reserve(vm, this.length as usize)?;
    }
    for index in 0..this.length {
        match if this.has_holes { this.find(vm, index)? } else { Some(this.get(vm, index)?) } {
            Some(Value::UNDEFINED) => undefined_count += 1,
            Some(element) => list.push(vm, element)?,
            None => {}
        }
    }
    match comparator {
        _ if list.len() < 2 => {}
        Some(comparator) => sort_by_function(vm, &mut list, comparator)?,
        None => sort_as_strings(vm, &mut list)?,
    }
    (0..undefined_count).try_for_each(|_| list.push(vm, Value::UNDEFINED))?;
    Ok(list)
}

fn sort_by_function(vm: &mut Vm, list: &mut List, comparator: Value) -> Completion<()> {
    // The copy, and as much again for merging.
    gc::afford(vm, 2 * list.len() * size_of::<Value>())?;
    // The list keeps the copy's values alive.
    let mut values = list.to_vec();
    merge_sort(&mut values, &mut |left, right| {
        Ok(comparator.call_inline(vm, Value::UNDEFINED, &[left, right])?.to_number(vm)? < 0.0)
    })?;
    list.permute().copy_from_slice(&values);
    Ok(())
}

fn sort_as_strings(vm: &mut Vm, list: &mut List) -> Completion<()> {
    let scratch_bytes = 2 * list.len() * size_of::<(JsString, Value)>();
    gc::afford(vm, scratch_bytes)?;
    // The two lists keep the pairs alive.
    let mut strings = List::new(vm);
    let mut pairs: Vec<(JsString, Value)> = Vec::with_capacity(list.len());
    for &value in list.iter() {
        let string = value.to_js_string(vm)?;
        if !value.is_string() {
            strings.push(vm, string)?;
        }
        pairs.push((string, value));
    }
    merge_sort(&mut pairs, &mut |left, right| {
        vm.poll()?;
        Ok(left.0.compare(vm, right.0).is_lt())
    })?;
    list.permute().iter_mut().zip(pairs).for_each(|(slot, pair)| *slot = pair.1);
    Ok(())
}

/// Shorter inputs are one run. Up to here, the comparisons are those that V8 makes, in the same order, so a script
/// with an inconsistent comparator gets the result that it expects.
const LONGEST_INSERTION: usize = 63;
const SHORTEST_RUN: usize = 32;

/// After a throw, `items` may have lost some and gained duplicates.
fn merge_sort<T: Copy>(items: &mut [T], is_less: &mut impl FnMut(T, T) -> Completion<bool>) -> Completion<()> {
    let shortest = if items.len() <= LONGEST_INSERTION { items.len() } else { SHORTEST_RUN };
    // The starts of the runs that wait for a merge. Each is over twice as long as the next.
    let (mut starts, mut scratch, mut end) = (Vec::new(), Vec::new(), 0);
    while end < items.len() {
        let mut start = end;
        end += make_run(&mut items[start..], shortest, is_less)?;
        while let Some(previous) = starts.pop_if(|it| end == items.len() || start - *it <= 2 * (end - start)) {
            merge(&mut items[previous..end], start - previous, &mut scratch, is_less)?;
            start = previous;
        }
        if end < items.len() {
            starts.push(start);
        }
    }
    Ok(())
}

/// Sorts a prefix of at least `shortest` items, if there are so many, and returns its length.
fn make_run<T: Copy>(
    items: &mut [T],
    shortest: usize,
    is_less: &mut impl FnMut(T, T) -> Completion<bool>,
) -> Completion<usize> {
    let [first, second, ..] = *items else { return Ok(items.len()) };
    let (is_descending, mut natural) = (is_less(second, first)?, 2);
    while natural < items.len() && is_less(items[natural], items[natural - 1])? == is_descending {
        natural += 1;
    }
    if is_descending {
        items[..natural].reverse();
    }
    let length = shortest.clamp(natural, items.len());
    for index in natural..length {
        let item = items[index];
        let place = insertion_point(&items[..index], item, is_less)?;
        items.copy_within(place..index, place + 1);
        items[place] = item;
    }
    Ok(length)
}

/// The place after every item that `item` is not less than.
fn insertion_point<T: Copy>(
    sorted: &[T],
    item: T,
    is_less: &mut impl FnMut(T, T) -> Completion<bool>,
) -> Completion<usize> {
    let (mut low, mut high) = (0, sorted.len());
    while low < high {
        let middle = low.midpoint(high);
        if is_less(item, sorted[middle])? { high = middle } else { low = middle + 1 }
    }
    Ok(low)
}

/// Merges the sorted halves on either side of `middle`.
fn merge<T: Copy>(
    items: &mut [T],
    middle: usize,
    scratch: &mut Vec<T>,
    is_less: &mut impl FnMut(T, T) -> Completion<bool>,
) -> Completion<()> {
    let mut out = insertion_point(&items[..middle], items[middle], is_less)?;
    scratch.clear();
    scratch.extend_from_slice(&items[out..middle]);
    let (mut left, mut right) = (0, middle);
    while left < scratch.len() && right < items.len() {
        let takes_right = is_less(items[right], scratch[left])?;
        items[out] = if takes_right { items[right] } else { scratch[left] };
        right += usize::from(takes_right);
        left += usize::from(!takes_right);
        out += 1;
    }
    items[out..right].copy_from_slice(&scratch[left..]);
    Ok(())
}
