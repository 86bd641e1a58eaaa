//! What the optimizer knows of a value without looking at the heap.

use smallblock_bytecode::TypeName;
use smallblock_vm::{Kind, Value};

bitflags::bitflags! {
    /// The set of things that a value may be. A value's type never changes.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Type: u16 {
        const NUMBER = 1;
        const TRUE = 1 << 1;
        const FALSE = 1 << 2;
        const NULL = 1 << 3;
        const UNDEFINED = 1 << 4;
        const HOLE = 1 << 5;
        const STRING = 1 << 6;
        const SYMBOL = 1 << 7;
        const BIGINT = 1 << 8;
        const ARRAY = 1 << 9;
        const CALLABLE = 1 << 10;
        const OTHER_OBJECT = 1 << 11;
        /// A cell that scripts never see.
        const INTERNAL = 1 << 12;
    }
}

impl Type {
    pub const BOOLEAN: Self = Self::TRUE.union(Self::FALSE);
    pub const NULLISH: Self = Self::NULL.union(Self::UNDEFINED);
    pub const ODDBALL: Self = Self::BOOLEAN.union(Self::NULLISH);
    pub const OBJECT: Self = Self::ARRAY.union(Self::CALLABLE).union(Self::OTHER_OBJECT);
    pub const CELL: Self =
        Self::OBJECT.union(Self::STRING).union(Self::SYMBOL).union(Self::BIGINT).union(Self::INTERNAL);
    /// Anything that a script can hold.
    pub const VISIBLE: Self = Self::all().difference(Self::HOLE).difference(Self::INTERNAL);
    /// Values that are strictly equal only to the same bits.
    pub const UNIQUE: Self = Self::all().difference(Self::NUMBER).difference(Self::STRING).difference(Self::BIGINT);

    /// The types that have one value each.
    pub const SINGLETONS: [(Self, Value); 5] = [
        (Self::TRUE, Value::TRUE),
        (Self::FALSE, Value::FALSE),
        (Self::UNDEFINED, Value::UNDEFINED),
        (Self::NULL, Value::NULL),
        (Self::HOLE, Value::HOLE),
    ];

    pub fn of(value: Value) -> Self {
        let singleton = || Self::SINGLETONS.into_iter().find(|it| it.1 == value).map_or(Self::NUMBER, |it| it.0);
        value.kind().map_or_else(singleton, Self::of_kind)
    }

    pub fn of_kind(kind: Kind) -> Self {
        match kind {
            Kind::String => Self::STRING,
            Kind::Symbol => Self::SYMBOL,
            Kind::BigInt => Self::BIGINT,
            Kind::Array => Self::ARRAY,
            _ if kind.is_callable() => Self::CALLABLE,
            _ if kind.is_object() => Self::OTHER_OBJECT,
            _ => Self::INTERNAL,
        }
    }

    pub fn named(name: TypeName) -> Self {
        match name {
            TypeName::Undefined => Self::UNDEFINED,
            TypeName::Object => Self::NULL | Self::ARRAY | Self::OTHER_OBJECT,
            TypeName::Boolean => Self::BOOLEAN,
            TypeName::Number => Self::NUMBER,
            TypeName::String => Self::STRING,
            TypeName::Symbol => Self::SYMBOL,
            TypeName::BigInt => Self::BIGINT,
            TypeName::Function => Self::CALLABLE,
        }
    }

    /// Whether a value of this type is in `set`, if the type settles that.
    pub fn is_in(self, set: Self) -> Option<bool> {
        if set.contains(self) { Some(true) } else { (!self.intersects(set)).then_some(false) }
    }
}
