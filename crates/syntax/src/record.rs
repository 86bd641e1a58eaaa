//! What is kept of a function once its tree is gone: enough to create closures of it, to analyse the scopes around
//! it without reading it again, and to parse it on its own.

use std::sync::Arc;

use bitflags::bitflags;

use crate::ast::Span;
use crate::names::Name;
use crate::scope::Reference;

bitflags! {
    /// What the grammar allows at a point in the source.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Context: u16 {
        const STRICT = 1;
        const MODULE = 1 << 1;
        /// `await` is an operator.
        const AWAIT = 1 << 2;
        /// `yield` is an operator.
        const YIELD = 1 << 3;
        const RETURN = 1 << 4;
        const NEW_TARGET = 1 << 5;
        const SUPER_PROPERTY = 1 << 6;
        const SUPER_CALL = 1 << 7;
        /// In a field initializer or static block, where `arguments` is an error.
        const CLASS_INITIALIZER = 1 << 8;
        /// Directly in a static block, where `await` is neither an operator nor an identifier.
        const STATIC_BLOCK = 1 << 9;
        const BREAK = 1 << 10;
        /// In a loop's body or declaration.
        const LOOP = 1 << 11;
        /// What direct `eval` code takes over from its caller.
        const INHERITED_BY_EVAL = Self::STRICT.bits() | Self::NEW_TARGET.bits() | Self::SUPER_PROPERTY.bits()
            | Self::SUPER_CALL.bits() | Self::CLASS_INITIALIZER.bits();
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Declaration,
    Expression,
    Arrow,
    Method,
    Getter,
    Setter,
    BaseConstructor,
    DerivedConstructor,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct FunctionFlags: u8 {
        const ASYNC = 1;
        const GENERATOR = 1 << 1;
        /// Every parameter is a plain name.
        const SIMPLE_PARAMETERS = 1 << 2;
        /// The function, an arrow in it or a direct `eval` may use `super.name`.
        const USES_HOME_OBJECT = 1 << 3;
        /// An arrow in the head of a `for`, whose body ends before an `in`.
        const STOPS_AT_IN = 1 << 4;
    }
}

#[derive(Debug)]
pub struct FunctionRecord {
    pub kind: FunctionKind,
    pub flags: FunctionFlags,
    /// The context of the function's body.
    pub context: Context,
    /// The name by which a function expression can refer to itself.
    pub own_name: Option<Name>,
    /// The text that `toString` shows.
    pub span: Span,
    /// Where the parameter list starts; for an arrow, where the function does.
    pub parameters_start: u32,
    pub body_start: u32,
    /// Parameters other than a rest parameter.
    pub parameter_count: u32,
    /// The value of the `length` property.
    pub length: u32,
    /// Each name that the function uses and does not declare, once.
    pub free_variables: Box<[Reference]>,
    /// The functions directly inside this one, in source order. Any that are left out are parsed again.
    pub inner: Box<[Arc<FunctionRecord>]>,
}

impl FunctionRecord {
    /// The bytes that the record occupies, without those of inner functions.
    pub(crate) fn size(&self) -> usize {
        const ALLOCATION_OVERHEAD: usize = 48;
        ALLOCATION_OVERHEAD + size_of::<Self>() + size_of_val(&*self.free_variables) + size_of_val(&*self.inner)
    }
}
