//! `Intl`. <https://tc39.es/ecma402/#intl-object>

use smallblock_vm::Intrinsic;
use smallblock_vm::library::{Base, Definition, to_string_tag};

pub static NAMESPACE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::ObjectPrototype),
    properties: &[&[to_string_tag("Intl")]],
};
