//! Consumers of iterables that `Object` and the keyed collections share.

use smallblock_vm::iterator::IteratorRecord;
use smallblock_vm::table::Table;
use smallblock_vm::{Array, Call, Completion, Value, Vm, error};

use crate::receiver;

/// <https://tc39.es/ecma262/#sec-add-entries-from-iterable>
pub fn for_each_entry(
    vm: &mut Vm,
    iterable: Value,
    mut add: impl FnMut(&mut Vm, Value, Value) -> Completion<()>,
) -> Completion<()> {
    IteratorRecord::open(vm, iterable)?.for_each(vm, |vm, entry| {
        let Some(entry) = entry.as_object() else {
            return Err(receiver::complaint(vm, "Iterator value ", entry, " is not an entry object"));
        };
        let (key, value) = (entry.get_index(vm, 0)?, entry.get_index(vm, 1)?);
        add(vm, key, value)
    })
}

/// A table from each key to the array of its items. <https://tc39.es/ecma262/#sec-groupby>
pub fn group_by(vm: &mut Vm, call: Call, owner: &str, to_key: fn(&mut Vm, Value) -> Completion) -> Completion<Table> {
    if call.arg(0).is_nullish() {
        return Err(error::type_error(vm, &format!("{owner}.groupBy called on null or undefined")));
    }
    let callback = receiver::callable(vm, call.arg(1))?;
    let (mut groups, mut index) = (Table::new(vm, 0), 0_u64);
    IteratorRecord::open(vm, call.arg(0))?.for_each(vm, |vm, item| {
        let key = callback.call(vm, Value::UNDEFINED, &[item, index.into()])?;
        let key = to_key(vm, key)?;
        index += 1;
        if let Some(group) = groups.get(vm, key).and_then(Value::cast::<Array>) {
            return group.push(vm, item);
        }
        let group = Array::from_values(vm, &[item]);
        groups.afford_another(vm)?;
        groups = groups.insert(vm, key, group.into());
        Ok(())
    })?;
    Ok(groups)
}
