//! The two kinds of builtin object that `Intl` and `Temporal` are made of.

use smallblock_vm::Intrinsic;
use smallblock_vm::library::{Base, Declaration, Definition, Native, NativeFn};

pub type Properties = &'static [&'static [Declaration]];

pub const fn constructor(name: &'static str, length: u8, construct: NativeFn, properties: Properties) -> Definition {
    let base = Base::Function(Native::constructor(name, length, construct));
    Definition { base, prototype: Some(Intrinsic::FunctionPrototype), properties }
}

/// A prototype or a namespace.
pub const fn ordinary_object(properties: Properties) -> Definition {
    Definition { base: Base::Object, prototype: Some(Intrinsic::ObjectPrototype), properties }
}
