//! A stable merge of natural runs, which tolerates a comparison that throws or contradicts itself.

use smallblock_vm::Completion;

/// Shorter inputs are one run. Up to here, the comparisons are those that V8 makes, in the same order, so a script
/// with an inconsistent comparator gets the result that it expects.
const LONGEST_INSERTION: usize = 63;
const SHORTEST_RUN: usize = 32;
/// A merge that takes so many in a row from one side searches for the end of that side's lead.
const STREAK: usize = 8;

/// After a throw, `items` may have lost some and gained duplicates.
pub fn sort<T: Copy>(items: &mut [T], is_less: &mut impl FnMut(T, T) -> Completion<bool>) -> Completion<()> {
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
    bisect(sorted, |other| is_less(item, other).map(|is_less| !is_less))
}

/// How many items pass a test, given that those come first.
fn bisect<T: Copy>(items: &[T], mut passes: impl FnMut(T) -> Completion<bool>) -> Completion<usize> {
    let (mut low, mut high) = (0, items.len());
    while low < high {
        let middle = low.midpoint(high);
        if passes(items[middle])? { low = middle + 1 } else { high = middle }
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
        let (steps, first_right) = (STREAK.min(scratch.len() - left).min(items.len() - right), right);
        for _ in 0..steps {
            let takes_right = is_less(items[right], scratch[left])?;
            items[out] = if takes_right { items[right] } else { scratch[left] };
            right += usize::from(takes_right);
            left += usize::from(!takes_right);
            out += 1;
        }
        if right - first_right == STREAK {
            let count = gallop(&items[right..], |item| is_less(item, scratch[left]))?;
            items.copy_within(right..right + count, out);
            (right, out) = (right + count, out + count);
        } else if right == first_right && steps == STREAK {
            let count = gallop(&scratch[left..], |item| is_less(items[right], item).map(|is_less| !is_less))?;
            items[out..out + count].copy_from_slice(&scratch[left..left + count]);
            (left, out) = (left + count, out + count);
        }
    }
    items[out..right].copy_from_slice(&scratch[left..]);
    Ok(())
}

/// How many of the first items pass a test, in steps that grow with the logarithm of that.
fn gallop<T: Copy>(items: &[T], mut passes: impl FnMut(T) -> Completion<bool>) -> Completion<usize> {
    let (mut passed, mut probe) = (0, 0);
    while probe < items.len() && passes(items[probe])? {
        (passed, probe) = (probe + 1, 2 * probe + 2);
    }
    Ok(passed + bisect(&items[passed..probe.min(items.len())], passes)?)
}
