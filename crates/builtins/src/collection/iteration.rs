//! Iterators over maps and sets. <https://tc39.es/ecma262/#sec-map-iterator-objects>

use smallblock_vm::library::{Base, Builtin, Definition, Native, native_method, to_string_tag};
use smallblock_vm::table::{self, INDEX, SUBJECT, YIELDS};
use smallblock_vm::{Call, Completion, Intrinsic, Kind, Object, Value, Vm, iterator, symbols};

use super::{Class, Collection};
use crate::array::iteration::Yields;
use crate::receiver;

pub static MAP_ITERATOR_PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::IteratorPrototype),
    properties: &[&[native_method(next::<false>()), to_string_tag("Map Iterator")]],
};

pub static SET_ITERATOR_PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::IteratorPrototype),
    properties: &[&[native_method(next::<true>()), to_string_tag("Set Iterator")]],
};

/// <https://tc39.es/ecma262/#sec-createmapiterator>
pub(super) fn iterate<C: Class>(vm: &mut Vm, call: Call, yields: Yields) -> Completion {
    let this = Collection::this::<C>(vm, call)?;
    let iterator = match C::KIND {
        Kind::Set => Object::instance(vm, Kind::SetIterator, Intrinsic::SetIteratorPrototype),
        _ => Object::instance(vm, Kind::MapIterator, Intrinsic::MapIteratorPrototype),
    };
    iterator.set_field(vm, SUBJECT, this.table().into());
    iterator.set_field(vm, INDEX, Value::int(0));
    iterator.set_field(vm, YIELDS, yields.to_field());
    Ok(iterator.into())
}

/// For an iterator over a map or a set: another at the same place, and whether they yield entries.
pub fn copy_collection_iterator(vm: &mut Vm, iterator: Object) -> Option<(Object, bool)> {
    let copy = match iterator.kind() {
        Kind::SetIterator => Object::instance(vm, Kind::SetIterator, Intrinsic::SetIteratorPrototype),
        Kind::MapIterator => Object::instance(vm, Kind::MapIterator, Intrinsic::MapIteratorPrototype),
        _ => return None,
    };
    [SUBJECT, INDEX, YIELDS].into_iter().for_each(|field| copy.set_field(vm, field, iterator.field(field)));
    Some((copy, iterator.field(YIELDS) == Yields::Entries.to_field()))
}

/// Gives a new collection the contents of `source`, if that is of the same kind and iterating it would run no script.
pub(super) fn fill_by_copying(vm: &mut Vm, collection: Collection, source: Value) -> bool {
    let Some(object) = source.as_object().filter(|object| object.kind() == collection.object.kind()) else {
        return false;
    };
    let (method, prototype) = match object.kind() {
        Kind::Set => (Intrinsic::SetValues, Intrinsic::SetIteratorPrototype),
        _ => (Intrinsic::MapEntries, Intrinsic::MapIteratorPrototype),
    };
    let is_copyable = collection.table().count() == 0
        && source.peek(vm, symbols::iterator()) == Some(vm.intrinsic(method).into())
        && vm.intrinsic(prototype).is_unaltered();
    if is_copyable {
        // Any iterator that a getter made of the empty collection must find the new table.
        let table = Collection { object }.table().duplicate(vm);
        collection.table().hand_over(vm, table);
        collection.object.set_field(vm, 0, table.into());
    }
    is_copyable
}

/// <https://tc39.es/ecma262/#sec-%mapiteratorprototype%.next>
const fn next<const IS_SET: bool>() -> Native {
    let next =
        Native::new("next", 0, |vm, call| step::<IS_SET>(vm, call.this()).map(|it| iterator::step_result(vm, it)));
    Native { step: Some(step::<IS_SET>), ..next }.known_as(Builtin::SimpleNext(if IS_SET {
        Kind::SetIterator
    } else {
        Kind::MapIterator
    }))
}

fn step<const IS_SET: bool>(vm: &mut Vm, this: Value) -> Completion<Option<Value>> {
    let iterator = match IS_SET {
        true => receiver::of_kind(vm, this, Kind::SetIterator, "Set Iterator.prototype.next")?,
        false => receiver::of_kind(vm, this, Kind::MapIterator, "Map Iterator.prototype.next")?,
    };
    Ok(table::advance(vm, iterator).map(|(table, index)| {
        let (key, yields) = (table.key_at(index), Yields::from_field(iterator.field(YIELDS)));
        yields.select(vm, key, if IS_SET { key } else { table.value_at(index) })
    }))
}
