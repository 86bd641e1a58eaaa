//! The syntax tree. Nodes live in an arena and own nothing, so freeing a tree never recurses.
//!
//! Patterns are expressions: an array or object literal in the place of a target is a pattern, and an `Assign` inside
//! one is a default value. Text is WTF-8 with escapes resolved.

use crate::names::Name;
use crate::record::Context;
use crate::scope::Scope;

pub type Text<'a> = &'a [u8];
pub type Expr<'a> = &'a Expression<'a>;
pub type Stmt<'a> = &'a Statement<'a>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Expression<'a> {
    pub kind: ExpressionKind<'a>,
    /// Without enclosing parentheses.
    pub span: Span,
    pub parenthesized: bool,
    /// Whether an assignment to a variable, outside inner functions, is part of this expression.
    pub assigns: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum ExpressionKind<'a> {
    Null,
    Boolean(bool),
    Number(f64),
    /// Digits with any radix prefix, without separators or the `n`.
    BigInt(Text<'a>),
    String(Text<'a>),
    RegExp(&'a RegExp<'a>),
    Template(&'a Template<'a>),
    TaggedTemplate {
        tag: Expr<'a>,
        template: &'a Template<'a>,
    },
    Identifier(Name),
    This,
    /// Only as the object of a member access or as a callee.
    Super,
    NewTarget,
    ImportMeta,
    Array {
        elements: &'a [Expr<'a>],
        trailing_comma: bool,
    },
    /// An elision in an array.
    Hole,
    /// `...operand` among elements, arguments or parameters.
    Spread(Expr<'a>),
    Object {
        properties: &'a [Property<'a>],
        trailing_comma: bool,
    },
    Function(&'a Function<'a>),
    Class(&'a Class<'a>),
    Member {
        object: Expr<'a>,
        name: Text<'a>,
        optional: bool,
    },
    Index {
        object: Expr<'a>,
        key: Expr<'a>,
        optional: bool,
    },
    PrivateMember {
        object: Expr<'a>,
        name: Name,
        optional: bool,
    },
    Call {
        callee: Expr<'a>,
        arguments: &'a [Expr<'a>],
        optional: bool,
    },
    /// A call of the name `eval`.
    Eval {
        callee: Expr<'a>,
        arguments: &'a [Expr<'a>],
        context: Context,
    },
    New {
        callee: Expr<'a>,
        arguments: &'a [Expr<'a>],
    },
    Import {
        specifier: Expr<'a>,
        options: Option<Expr<'a>>,
        /// `import.source(...)`.
        is_source: bool,
    },
    /// The extent that an optional access or call inside it cuts short.
    OptionalChain(Expr<'a>),
    Unary {
        operator: UnaryOperator,
        operand: Expr<'a>,
    },
    Update {
        increment: bool,
        prefix: bool,
        target: Expr<'a>,
    },
    Binary {
        operator: BinaryOperator,
        left: Expr<'a>,
        right: Expr<'a>,
        position: u32,
    },
    Logical {
        operator: LogicalOperator,
        left: Expr<'a>,
        right: Expr<'a>,
    },
    PrivateIn {
        name: Name,
        object: Expr<'a>,
    },
    Conditional {
        test: Expr<'a>,
        consequent: Expr<'a>,
        alternate: Expr<'a>,
    },
    Assign {
        target: Expr<'a>,
        value: Expr<'a>,
        position: u32,
    },
    CompoundAssign {
        operator: BinaryOperator,
        target: Expr<'a>,
        value: Expr<'a>,
        position: u32,
    },
    LogicalAssign {
        operator: LogicalOperator,
        target: Expr<'a>,
        value: Expr<'a>,
    },
    Sequence(&'a [Expr<'a>]),
    Yield(Option<Expr<'a>>),
    YieldAll(Expr<'a>),
    Await(Expr<'a>),
    /// What stands before a `=>`. Never part of a finished tree.
    ArrowHead {
        parameters: &'a [Expr<'a>],
        is_async: bool,
    },
}

/// The radix of an [`ExpressionKind::BigInt`], and its digits without the prefix.
pub fn radix_and_digits(literal: Text<'_>) -> (u32, Text<'_>) {
    match literal {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', b'o' | b'O', digits @ ..] => (8, digits),
        [b'0', b'b' | b'B', digits @ ..] => (2, digits),
        _ => (10, literal),
    }
}

impl Expression<'_> {
    /// Whether this is an array or object literal that could be, or is, a pattern.
    #[inline]
    pub fn is_pattern(&self) -> bool {
        matches!(self.kind, ExpressionKind::Array { .. } | ExpressionKind::Object { .. }) && !self.parenthesized
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    Negate,
    Plus,
    Not,
    BitNot,
    Typeof,
    Void,
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Exponent,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    BitAnd,
    BitOr,
    BitXor,
    Equal,
    NotEqual,
    StrictEqual,
    StrictNotEqual,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    In,
    Instanceof,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogicalOperator {
    And,
    Or,
    Coalesce,
}

#[derive(Clone, Copy, Debug)]
pub struct RegExp<'a> {
    pub pattern: Text<'a>,
    pub flags: Text<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Template<'a> {
    /// One more than there are substitutions.
    pub chunks: &'a [TemplateChunk<'a>],
    pub substitutions: &'a [Expr<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct TemplateChunk<'a> {
    /// `None` after a malformed escape.
    pub cooked: Option<Text<'a>>,
    pub raw: Text<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum Key<'a> {
    /// An identifier name or a string.
    Named(Text<'a>),
    /// A number or BigInt literal.
    Numeric(Expr<'a>),
    Computed(Expr<'a>),
    Private(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MethodKind {
    Method,
    Getter,
    Setter,
}

#[derive(Clone, Copy, Debug)]
pub enum Property<'a> {
    Value { key: Key<'a>, value: Expr<'a>, shorthand: bool, span: Span },
    Method(Method<'a>),
    Spread(Expr<'a>),
}

impl Property<'_> {
    /// Whether this is `__proto__: value`, which in a literal sets the prototype.
    pub fn sets_prototype(&self) -> bool {
        matches!(self, Property::Value { key: Key::Named(b"__proto__"), shorthand: false, .. })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Method<'a> {
    pub key: Key<'a>,
    pub kind: MethodKind,
    pub function: &'a Function<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    pub name: Option<Name>,
    /// An index into [`Parsed::functions`](crate::Parsed::functions).
    pub record: u32,
    /// `None` if the function was skipped.
    pub code: Option<&'a FunctionCode<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct FunctionCode<'a> {
    pub scope: Scope<'a>,
    pub parameters: &'a [Expr<'a>],
    /// Present unless the parameters are simple.
    pub body_scope: Option<Scope<'a>>,
    /// An arrow's expression body is one `return`.
    pub body: &'a [Statement<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Class<'a> {
    pub name: Option<Name>,
    pub span: Span,
    /// Declares the name, for the heritage and the members.
    pub scope: Scope<'a>,
    pub heritage: Option<Expr<'a>>,
    /// Declares the private names, for the members.
    pub private_scope: Scope<'a>,
    pub constructor: Option<&'a Function<'a>>,
    pub members: &'a [ClassMember<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct ClassMember<'a> {
    pub kind: ClassMemberKind<'a>,
    pub is_static: bool,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum ClassMemberKind<'a> {
    Method(Method<'a>),
    Field { key: Key<'a>, initializer: Option<(Scope<'a>, Expr<'a>)> },
    StaticBlock(Block<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct Statement<'a> {
    pub kind: StatementKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum StatementKind<'a> {
    Empty,
    Debugger,
    Expression(Expr<'a>),
    Declaration(Declaration<'a>),
    /// A default export without a name is called [`Name::DEFAULT_EXPORT`], here and in `Class`.
    Function(&'a Function<'a>),
    Class(&'a Class<'a>),
    Block(&'a Block<'a>),
    If {
        test: Expr<'a>,
        consequent: Stmt<'a>,
        alternate: Option<Stmt<'a>>,
    },
    While {
        test: Expr<'a>,
        body: Stmt<'a>,
    },
    DoWhile {
        body: Stmt<'a>,
        test: Expr<'a>,
    },
    For(&'a For<'a>),
    ForEach(&'a ForEach<'a>),
    Switch(&'a Switch<'a>),
    Try(&'a Try<'a>),
    With {
        object: Expr<'a>,
        scope: &'a Scope<'a>,
        body: Stmt<'a>,
    },
    Labeled {
        label: Name,
        body: Stmt<'a>,
    },
    Break(Option<Name>),
    Continue(Option<Name>),
    Return(Option<Expr<'a>>),
    Throw(Expr<'a>),
    /// An exported declaration.
    Export(Stmt<'a>),
    ExportDefault(Expr<'a>),
    /// An import or a list of exports, all of which is in [`Program::module`].
    ModuleLink,
}

#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    pub scope: Scope<'a>,
    pub body: &'a [Statement<'a>],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeclarationKind {
    Var,
    Let,
    Const,
    Using,
    AwaitUsing,
}

impl DeclarationKind {
    pub fn is_using(self) -> bool {
        matches!(self, Self::Using | Self::AwaitUsing)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Declaration<'a> {
    pub kind: DeclarationKind,
    pub declarators: &'a [Declarator<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Declarator<'a> {
    pub target: Expr<'a>,
    pub value: Option<Expr<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub enum ForHead<'a> {
    Declaration(Declaration<'a>),
    Expression(Expr<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct For<'a> {
    pub scope: Scope<'a>,
    pub head: Option<ForHead<'a>>,
    pub test: Option<Expr<'a>>,
    pub update: Option<Expr<'a>>,
    pub body: Statement<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ForEachKind {
    In,
    Of,
    AwaitOf,
}

#[derive(Clone, Copy, Debug)]
pub struct ForEach<'a> {
    pub kind: ForEachKind,
    /// Covers the subject too, which sees the variables uninitialized.
    pub scope: Scope<'a>,
    pub head: ForHead<'a>,
    pub subject: Expr<'a>,
    pub body: Statement<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Switch<'a> {
    pub subject: Expr<'a>,
    pub scope: Scope<'a>,
    pub cases: &'a [Case<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Case<'a> {
    pub test: Option<Expr<'a>>,
    pub body: &'a [Statement<'a>],
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Try<'a> {
    pub block: Block<'a>,
    pub catch: Option<Catch<'a>>,
    pub finally: Option<Block<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Catch<'a> {
    pub scope: Scope<'a>,
    pub parameter: Option<Expr<'a>>,
    pub block: Block<'a>,
}

#[derive(Debug)]
pub struct Program<'a> {
    pub block: Block<'a>,
    pub is_strict: bool,
    pub has_top_level_await: bool,
    /// Empty unless the program is a module.
    pub module: ModuleLinks<'a>,
}

#[derive(Debug, Default)]
pub struct ModuleLinks<'a> {
    /// One for each declaration that names a module, in source order.
    pub requests: Vec<ModuleRequest<'a>>,
    pub imports: Vec<Import<'a>>,
    pub exports: Vec<Export<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct ModuleRequest<'a> {
    pub specifier: Text<'a>,
    /// Sorted by key.
    pub attributes: &'a [(Text<'a>, Text<'a>)],
    /// `import source name from ...`.
    pub is_source: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Import<'a> {
    pub request: u32,
    /// `None` for the namespace.
    pub imported: Option<Text<'a>>,
    pub local: Name,
}

#[derive(Clone, Copy, Debug)]
pub enum Export<'a> {
    Local {
        exported: Text<'a>,
        local: Name,
        span: Span,
    },
    /// `imported` is `None` for the namespace.
    Indirect {
        exported: Text<'a>,
        request: u32,
        imported: Option<Text<'a>>,
        span: Span,
    },
    Star {
        request: u32,
    },
}
