//! `Set` and `WeakSet`.

use smallblock_vm::iterator::{self, IteratorRecord};
use smallblock_vm::library::{
    Base, Builtin, Definition, Native, SPECIES, getter, link, method, prototype, to_string_tag,
};
use smallblock_vm::{Call, Completion, Intrinsic, Kind, Value, Vm, names, symbols};

use super::iteration::{self, iterate};
use super::{
    Class, Collection, algebra, clear, delete, for_each, has, has_quickly, insert_quickly, size, size_quickly,
};
use crate::array::iteration::Yields;

pub(super) struct Set;

impl Class for Set {
    const NAME: &str = "Set";
    const KIND: Kind = Kind::Set;
    const PROTOTYPE: Intrinsic = Intrinsic::SetPrototype;
}

struct WeakSet;

impl Class for WeakSet {
    const NAME: &str = "WeakSet";
    const KIND: Kind = Kind::WeakSet;
    const PROTOTYPE: Intrinsic = Intrinsic::WeakSetPrototype;
    const INVALID_KEY: Option<&str> = Some("Invalid value used in weak set");
}

pub static CONSTRUCTOR: Definition = Definition {
    base: Base::Function(Native::constructor("Set", 0, construct::<Set>)),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[&[prototype(Intrinsic::SetPrototype), SPECIES]],
};

pub static PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::ObjectPrototype),
    properties: &[&[
        link("constructor", Intrinsic::Set),
        method("has", 1, has::<Set>).with_quick(has_quickly::<Set>),
        method("add", 1, add::<Set>).with_quick(add_quickly::<Set>).known_as(Builtin::SetAdd),
        method("delete", 1, delete::<Set>),
        method("difference", 1, algebra::difference),
        method("clear", 0, clear::<Set>),
        method("entries", 0, |vm, call| iterate::<Set>(vm, call, Yields::Entries)),
        method("forEach", 1, for_each::<Set>),
        method("intersection", 1, algebra::intersection),
        method("isSubsetOf", 1, algebra::is_subset_of),
        method("isSupersetOf", 1, algebra::is_superset_of),
        method("isDisjointFrom", 1, algebra::is_disjoint_from),
        getter("size", size::<Set>).with_quick(size_quickly::<Set>),
        method("symmetricDifference", 1, algebra::symmetric_difference),
        method("union", 1, algebra::union),
        link("values", Intrinsic::SetValues),
        link("keys", Intrinsic::SetValues),
        to_string_tag("Set"),
        link("", Intrinsic::SetValues).keyed_by(symbols::iterator),
    ]],
};

pub static VALUES: Definition = Definition {
    base: Base::Function(Native::new("values", 0, |vm, call| iterate::<Set>(vm, call, Yields::Keys))),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[],
};

pub static WEAK_CONSTRUCTOR: Definition = Definition {
    base: Base::Function(Native::constructor("WeakSet", 0, construct::<WeakSet>)),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[&[prototype(Intrinsic::WeakSetPrototype)]],
};

pub static WEAK_PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::ObjectPrototype),
    properties: &[&[
        link("constructor", Intrinsic::WeakSet),
        method("delete", 1, delete::<WeakSet>),
        method("has", 1, has::<WeakSet>).with_quick(has_quickly::<WeakSet>),
        method("add", 1, add::<WeakSet>).with_quick(add_quickly::<WeakSet>),
        to_string_tag("WeakSet"),
    ]],
};

/// <https://tc39.es/ecma262/#sec-set-iterable>
fn construct<C: Class>(vm: &mut Vm, call: Call) -> Completion {
    let (set, values) = (Collection::construct::<C>(vm, call)?, call.arg(0));
    if !values.is_nullish() {
        let adder = set.adder(vm, names::add())?;
        if C::KIND != Kind::Set || adder.builtin() != Builtin::SetAdd {
            IteratorRecord::open(vm, values)?
                .for_each(vm, |vm, it| adder.call(vm, set.object.into(), &[it]).map(drop))?;
        } else if !iteration::fill_by_copying(vm, set, values) {
            let insert = |vm: &mut Vm, value| set.insert::<C>(vm, value, Value::UNDEFINED);
            match iterator::as_untouched_array(vm, values).filter(|array| array.is_packed(array.length().into())) {
                Some(array) => (0..array.length() as usize)
                    .filter_map(|index| array.element(index))
                    .try_for_each(|value| vm.poll().and_then(|()| insert(vm, value))),
                None => IteratorRecord::open(vm, values)?.for_each(vm, insert),
            }?;
        }
    }
    Ok(set.object.into())
}

extern "C" fn add_quickly<C: Class>(vm: &mut Vm, this: Value, key: Value, _: Value) -> Option<Value> {
    insert_quickly::<C>(vm, this, key, Value::UNDEFINED)
}

/// <https://tc39.es/ecma262/#sec-set.prototype.add>
fn add<C: Class>(vm: &mut Vm, call: Call) -> Completion {
    Collection::this::<C>(vm, call)?.insert::<C>(vm, call.arg(0), Value::UNDEFINED)?;
    Ok(call.this())
}
