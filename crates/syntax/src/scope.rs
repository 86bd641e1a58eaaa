//! The result of scope analysis: what each scope declares, and how inner code uses it.
//!
//! `this`, `new.target`, `arguments` and the like are variables too, declared by the nearest function that has them
//! and only if something uses them. A direct `eval` counts as capturing and assigning everything that it can see.

use bitflags::bitflags;

use crate::names::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    Script,
    Module,
    Eval,
    /// A function's parameters and, if those are simple, its body.
    Function,
    Arrow,
    /// The body of a function whose parameters are not simple.
    Body,
    /// One field initializer or static block, which has a `this` of its own.
    Initializer,
    Block,
    /// The cases of a `switch`, where control can jump over a declaration.
    Switch,
    Catch,
    With,
    /// A class's own name, or its private names.
    Class,
}

impl ScopeKind {
    /// Whether `var` declarations stop here.
    pub fn holds_vars(self) -> bool {
        !matches!(self, Self::Block | Self::Switch | Self::Catch | Self::With | Self::Class)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableKind {
    Var,
    /// A `var` that exists only because sloppy code declares a function of that name in a block.
    BlockFunctionVar,
    /// A function declared at the top of a function, script or `eval`.
    Function,
    /// A function declared in a block or module.
    LexicalFunction,
    /// A plain function declared in a block of sloppy code, which may be declared again there.
    SloppyBlockFunction,
    Parameter,
    /// A catch parameter that is a plain name. The names in a pattern are `Let`.
    CatchParameter,
    Let,
    Const,
    Import,
    /// A function expression's own name.
    OwnName,
    Arguments,
    /// One of the variables that no source can declare, such as `this`.
    Implicit,
    PrivateField,
    PrivateMethod {
        is_static: bool,
    },
    PrivateAccessor {
        is_static: bool,
        getter: bool,
        setter: bool,
    },
}

impl VariableKind {
    /// Whether a `var` of the same name may not be declared in the variable's scope.
    pub fn is_lexical(self) -> bool {
        matches!(self, Self::Let | Self::Const | Self::Import | Self::LexicalFunction | Self::SloppyBlockFunction)
    }
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Usage: u8 {
        /// Used by an inner function.
        const CAPTURED = 1;
        /// Written other than by a sole declaration that runs at most once each time its scope is entered.
        const ASSIGNED = 1 << 1;
        /// For `arguments`: used other than to read a property.
        const ESCAPES = 1 << 2;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Reference {
    pub name: Name,
    pub usage: Usage,
}

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub name: Name,
    pub kind: VariableKind,
    pub usage: Usage,
    /// The source position from which on a lexical variable or parameter has its value.
    pub initialized_at: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Scope<'a> {
    pub kind: ScopeKind,
    /// In order of declaration.
    pub variables: &'a [Variable],
    /// The start, ascending, of each function declared in an inner block that also assigns a `var` of this scope.
    pub block_functions: &'a [u32],
}
