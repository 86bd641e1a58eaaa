//! Sorts plain numbers, with polls on the way.

use smallblock_vm::{Completion, List, Value, Vm, gc};
use smallvec::SmallVec;

/// How many elements are dealt with between two polls. Sorting them takes a few milliseconds.
pub const UNPOLLED: usize = 1 << 18;

/// Keys whose low 32 bits are indices in a list.
pub type Order = SmallVec<[u128; 32]>;

/// Puts the list in the order of the keys.
pub fn arrange(list: &mut List, order: &[u128]) {
    let (values, mut old) = (list.permute(), SmallVec::<[Value; 32]>::new());
    old.extend_from_slice(values);
    values.iter_mut().zip(order).for_each(|(value, &key)| *value = old[key as u32 as usize]);
}

/// Sorts keys that are a rank in the high half and an index in the low, and may lose the ranks.
/// Often the bits that differ fit in half the space.
pub fn sort_ranked(vm: &mut Vm, order: &mut [u128]) -> Completion<()> {
    const SHORTEST_NARROWED: usize = 64;
    let index_bits = usize::BITS - order.len().leading_zeros();
    let differing = order.iter().fold(0, |all, key| all | ((key ^ order[0]) >> 64) as u64);
    if order.len() < SHORTEST_NARROWED || differing.leading_zeros() + differing.trailing_zeros() < index_bits {
        return sort(vm, order);
    }
    gc::afford(vm, order.len() * size_of::<u64>())?;
    let mask = (1 << index_bits) - 1;
    let narrow = |&key: &u128| ((key >> 64) as u64).wrapping_shl(differing.leading_zeros()) & !mask | key as u64;
    let mut narrowed = Vec::from_iter(order.iter().map(narrow));
    sort(vm, &mut narrowed)?;
    order.iter_mut().zip(narrowed).for_each(|(key, narrow)| *key = (narrow & mask).into());
    Ok(())
}

/// Splits the keys as quicksort does until each part is short enough to be sorted between two polls.
pub fn sort<T: Ord + Copy>(vm: &mut Vm, keys: &mut [T]) -> Completion<()> {
    if keys.len() <= UNPOLLED {
        keys.sort_unstable();
        return Ok(());
    }
    let mut parts = vec![keys];
    while let Some(part) = parts.pop() {
        vm.poll()?;
        if part.len() <= UNPOLLED || part.is_sorted() {
            part.sort_unstable();
            continue;
        }
        let mut sample: [T; 63] = std::array::from_fn(|index| part[part.len() / 63 * index]);
        let pivot = *sample.select_nth_unstable(31).1;
        let (less, rest) = partition(vm, part, |key| key < pivot)?;
        // A pivot that is the least key is taken out with its equals, so that every round makes progress.
        let greater = if less.is_empty() { partition(vm, rest, |key| key == pivot)?.1 } else { rest };
        parts.extend([less, greater]);
    }
    Ok(())
}

/// The keys that pass the test, and the others.
fn partition<'k, T: Copy>(
    vm: &mut Vm,
    keys: &'k mut [T],
    passes: impl Fn(T) -> bool,
) -> Completion<(&'k mut [T], &'k mut [T])> {
    let mut passed = 0;
    for start in (0..keys.len()).step_by(UNPOLLED) {
        vm.poll()?;
        for index in start..keys.len().min(start + UNPOLLED) {
            keys.swap(passed, index);
            passed += usize::from(passes(keys[passed]));
        }
    }
    Ok(keys.split_at_mut(passed))
}
