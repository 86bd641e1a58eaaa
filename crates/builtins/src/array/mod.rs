//! `Array`. <https://tc39.es/ecma262/#sec-array-objects>

pub mod callbacks;
mod constructor;
mod copying;
mod from_async;
pub mod iteration;
pub mod join;
mod like;
mod mutation;
mod search;
mod sort;

pub use constructor::CONSTRUCTOR;
pub use iteration::{ITERATOR_PROTOTYPE, VALUES, Yields, iterate};
pub use join::TO_STRING;
pub use like::ArrayLike;
use smallblock_vm::library::{ArrayLoop, Base, Builtin, Content, Definition, link, method, property};
use smallblock_vm::object::own;
use smallblock_vm::{Array, Attributes, Intrinsic, Kind, Object, Property, PropertyKey, Value, Vm, symbols};

/// A method whose body takes `this` as an `ArrayLike`.
macro_rules! generic {
    ($name:literal, $length:literal, $body:path) => {
        method($name, $length, |vm, call| {
            let this = ArrayLike::this(vm, call)?;
            $body(vm, call, this)
        })
    };
}

pub static PROTOTYPE: Definition = Definition {
    base: Base::Custom(|vm, _| {
        let prototype = vm.intrinsic(Intrinsic::ObjectPrototype);
        *Array::with_prototype(vm, prototype)
    }),
    prototype: None,
    properties: &[&[
        link("constructor", Intrinsic::Array),
        generic!("at", 1, search::at).known_as(Builtin::ArrayAt),
        method("concat", 1, copying::concat),
        generic!("copyWithin", 2, mutation::copy_within),
        generic!("fill", 1, mutation::fill),
        callbacks::declare("find", ArrayLoop::Find),
        callbacks::declare("findIndex", ArrayLoop::FindIndex),
        callbacks::declare("findLast", ArrayLoop::FindLast),
        callbacks::declare("findLastIndex", ArrayLoop::FindLastIndex),
        generic!("lastIndexOf", 1, search::last_index_of),
        generic!("pop", 0, mutation::pop).known_as(Builtin::ArrayPop),
        generic!("push", 1, mutation::push).known_as(Builtin::ArrayPush),
        generic!("reverse", 0, mutation::reverse),
        generic!("shift", 0, mutation::shift),
        generic!("unshift", 1, mutation::unshift),
        generic!("slice", 2, copying::slice).with_quick(copying::slice_quickly),
        method("sort", 1, sort::sort),
        generic!("splice", 2, mutation::splice),
        generic!("includes", 1, search::includes).with_quick(search::includes_quickly),
        generic!("indexOf", 1, search::index_of).with_quick(search::index_of_quickly),
        generic!("join", 1, join::join),
        method("keys", 0, |vm, call| iteration::iterate(vm, call, Yields::Keys)),
        method("entries", 0, |vm, call| iteration::iterate(vm, call, Yields::Entries))
            .with_quick(iteration::entries_quickly),
        link("values", Intrinsic::ArrayValues),
        callbacks::declare("forEach", ArrayLoop::ForEach),
        callbacks::declare("filter", ArrayLoop::Filter),
        generic!("flat", 0, copying::flat),
        generic!("flatMap", 1, copying::flat_map),
        callbacks::declare("map", ArrayLoop::Map),
        callbacks::declare("every", ArrayLoop::Every),
        callbacks::declare("some", ArrayLoop::Some),
        callbacks::declare("reduce", ArrayLoop::Reduce),
        callbacks::declare("reduceRight", ArrayLoop::ReduceRight),
        generic!("toReversed", 0, copying::to_reversed),
        method("toSorted", 1, sort::to_sorted),
        generic!("toSpliced", 2, copying::to_spliced),
        generic!("with", 2, copying::with),
        generic!("toLocaleString", 0, join::to_locale_string),
        link("toString", Intrinsic::ArrayToString),
        link("", Intrinsic::ArrayValues).keyed_by(symbols::iterator),
        property("", Content::Computed(unscopables), Attributes::CONFIGURABLE).keyed_by(symbols::unscopables),
    ]],
};

/// <https://tc39.es/ecma262/#sec-array.prototype-%symbol.unscopables%>
fn unscopables(vm: &mut Vm) -> Value {
    const NAMES: &str = "at copyWithin entries fill find findIndex findLast findLastIndex flat flatMap includes keys \
                         toReversed toSorted toSpliced values";
    let object = Object::new(vm, Kind::Object, None);
    for name in NAMES.split(' ') {
        let key = PropertyKey::named(vm, name);
        own::put(vm, object, key, Property::new(true, Attributes::DEFAULT));
    }
    object.into()
}
