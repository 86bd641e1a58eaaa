//! Methods that combine or compare a set with anything that has `size`, `has` and `keys`.

use smallblock_vm::iterator::IteratorRecord;
use smallblock_vm::table::Table;
use smallblock_vm::{Call, Completion, Value, Vm, error, names};

use super::Collection;
use super::set::Set;
use crate::receiver;

/// <https://tc39.es/ecma262/#sec-getsetrecord>
struct SetLike {
    value: Value,
    size: usize,
    has: Value,
    keys: Value,
}

impl SetLike {
    fn has(&self, vm: &mut Vm, key: Value) -> Completion<bool> {
        self.has.call(vm, self.value, &[key]).map(Value::to_boolean)
    }

    fn keys(&self, vm: &mut Vm) -> Completion<IteratorRecord> {
        IteratorRecord::from_method(vm, self.value, self.keys)
    }

    /// Whether `has` answers `expected` for every member of `set`.
    fn answers_for_all(&self, vm: &mut Vm, set: Collection, expected: bool) -> Completion {
        for (key, _) in set.table().cursor() {
            if self.has(vm, key)? != expected {
                return Ok(Value::FALSE);
            }
        }
        Ok(Value::TRUE)
    }

    /// Whether membership of `set` is as `expected` for every key.
    fn all_keys_are(&self, vm: &mut Vm, set: Collection, expected: bool) -> Completion {
        let keys = self.keys(vm)?;
        while let Some(key) = keys.step(vm)? {
            vm.poll()?;
            if set.has(vm, key) != expected {
                return keys.close(vm).map(|()| Value::FALSE);
            }
        }
        Ok(Value::TRUE)
    }
}

fn operands(vm: &mut Vm, call: Call) -> Completion<(Collection, SetLike)> {
    let (this, value) = (Collection::this::<Set>(vm, call)?, call.arg(0));
    if !value.is_object() {
        return Err(error::type_error(
            vm,
            &format!("Set.prototype.{} argument must be an object", receiver::method_name(call)),
        ));
    }
    let size = value.get(vm, names::size())?.to_number(vm)?.trunc();
    if size.is_nan() {
        return Err(error::type_error(vm, "The .size property is NaN"));
    }
    if size < 0.0 {
        return Err(error::range_error(vm, &format!("'{size}' is an invalid size")));
    }
    let mut method = |name| match value.get(vm, name)? {
        method if method.is_callable() => Ok(method),
        _ => Err(error::type_error(vm, &format!("The .{name} property is not a function"))),
    };
    Ok((this, SetLike { value, size: size as usize, has: method(names::has())?, keys: method(names::keys())? }))
}

fn copy(vm: &mut Vm, set: Collection) -> Collection {
    let table = set.table().duplicate(vm);
    Collection::with_table::<Set>(vm, table)
}

fn add(vm: &mut Vm, set: Collection, key: Value) -> Completion<()> {
    set.insert::<Set>(vm, key, Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-set.prototype.union>
pub fn union(vm: &mut Vm, call: Call) -> Completion {
    let (this, other) = operands(vm, call)?;
    let (keys, result) = (other.keys(vm)?, copy(vm, this));
    keys.for_each(vm, |vm, key| add(vm, result, key))?;
    Ok(result.object.into())
}

/// <https://tc39.es/ecma262/#sec-set.prototype.intersection>
pub fn intersection(vm: &mut Vm, call: Call) -> Completion {
    let ((this, other), table) = (operands(vm, call)?, Table::new(vm, 0));
    let result = Collection::with_table::<Set>(vm, table);
    if this.table().count() <= other.size {
        for (key, _) in this.table().cursor() {
            if other.has(vm, key)? {
                add(vm, result, key)?;
            }
        }
    } else {
        other.keys(vm)?.for_each(vm, |vm, key| if this.has(vm, key) { add(vm, result, key) } else { Ok(()) })?;
    }
    Ok(result.object.into())
}

/// <https://tc39.es/ecma262/#sec-set.prototype.difference>
pub fn difference(vm: &mut Vm, call: Call) -> Completion {
    let (this, other) = operands(vm, call)?;
    let result = copy(vm, this);
    if this.table().count() <= other.size {
        for (key, _) in result.table().cursor() {
            if other.has(vm, key)? {
                result.remove(vm, key);
            }
        }
    } else {
        other.keys(vm)?.for_each(vm, |vm, key| {
            result.remove(vm, key);
            Ok(())
        })?;
    }
    Ok(result.object.into())
}

/// <https://tc39.es/ecma262/#sec-set.prototype.symmetricdifference>
pub fn symmetric_difference(vm: &mut Vm, call: Call) -> Completion {
    let (this, other) = operands(vm, call)?;
    let (keys, result) = (other.keys(vm)?, copy(vm, this));
    keys.for_each(vm, |vm, key| {
        if !this.has(vm, key) {
            return add(vm, result, key);
        }
        result.remove(vm, key);
        Ok(())
    })?;
    Ok(result.object.into())
}

/// <https://tc39.es/ecma262/#sec-set.prototype.issubsetof>
pub fn is_subset_of(vm: &mut Vm, call: Call) -> Completion {
    let (this, other) = operands(vm, call)?;
    if this.table().count() > other.size { Ok(Value::FALSE) } else { other.answers_for_all(vm, this, true) }
}

/// <https://tc39.es/ecma262/#sec-set.prototype.issupersetof>
pub fn is_superset_of(vm: &mut Vm, call: Call) -> Completion {
    let (this, other) = operands(vm, call)?;
    if this.table().count() < other.size { Ok(Value::FALSE) } else { other.all_keys_are(vm, this, true) }
}

/// <https://tc39.es/ecma262/#sec-set.prototype.isdisjointfrom>
pub fn is_disjoint_from(vm: &mut Vm, call: Call) -> Completion {
    let (this, other) = operands(vm, call)?;
    if this.table().count() <= other.size {
        other.answers_for_all(vm, this, false)
    } else {
        other.all_keys_are(vm, this, false)
    }
}
