//! `sort` and `toSorted`.

use smallblock_vm::{Array, Call, Completion, List, Value, Vm, gc};

use super::like::{self, ArrayLike};
use crate::receiver;
use crate::sorting::difference::Difference;
use crate::sorting::{merge, strings};

/// The first argument of a sorting method.
fn comparator(vm: &mut Vm, call: Call) -> Completion<Option<Value>> {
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
fn sorted_elements(vm: &mut Vm, this: ArrayLike, comparator: Option<Value>) -> Completion<List> {
    let (mut list, mut undefined_count) = (List::new(vm), 0);
    let mut unread = 0..this.length;
    if let Some(elements) = this.readable(vm) {
        gc::afford(vm, this.length as usize * size_of::<Value>())?;
        let is_usual = |value: &Value| !value.is_hole() && !value.is_undefined();
        if elements.dense(vm).len() as u64 == this.length && elements.dense(vm).iter().all(is_usual) {
            (list, unread) = (List::copy_of(vm, elements), 0..0);
        }
    }
    for index in unread {
        match if this.has_holes { this.find(vm, index)? } else { Some(this.get(vm, index)?) } {
            Some(Value::UNDEFINED) => undefined_count += 1,
            Some(element) => list.push(vm, element)?,
            None => {}
        }
    }
    match comparator {
        _ if list.len() < 2 => {}
        Some(comparator) => sort_by_function(vm, &mut list, comparator)?,
        None => strings::sort(vm, &mut list)?,
    }
    (0..undefined_count).try_for_each(|_| list.push(vm, Value::UNDEFINED))?;
    Ok(list)
}

fn sort_by_function(vm: &mut Vm, list: &mut List, comparator: Value) -> Completion<()> {
    if let Some(difference) = Difference::of(vm, comparator)
        && difference.sort(vm, list)?
    {
        return Ok(());
    }
    // The copy, and as much again for merging.
    gc::afford(vm, 2 * list.len() * size_of::<Value>())?;
    // The list keeps the copy's values alive.
    let mut values = list.to_vec();
    merge::sort(&mut values, &mut |left, right| {
        Ok(comparator.call_inline(vm, Value::UNDEFINED, &[left, right])?.to_number(vm)? < 0.0)
    })?;
    list.permute().copy_from_slice(&values);
    Ok(())
}
