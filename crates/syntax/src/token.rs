//! Tokens. Only reserved words have a kind of their own; contextual keywords are identifiers with well-known names.

use crate::ast::{BinaryOperator, LogicalOperator, Span};
use crate::names::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub(crate) enum Kind {
    End, Illegal, PrivateName, Number, BigInt, String, Backtick,
    LeftParen, RightParen, LeftBracket, RightBracket, LeftBrace, RightBrace,
    Dot, Ellipsis, Semicolon, Comma, Colon, Question, QuestionDot, Arrow,
    Bang, Tilde, Increment, Decrement,
    Plus, Minus, Star, Slash, Percent, StarStar, ShiftLeft, ShiftRight, ShiftRightUnsigned, Ampersand, Bar, Caret,
    Less, Greater, LessEqual, GreaterEqual, Equal, NotEqual, StrictEqual, StrictNotEqual,
    And, Or, Coalesce,
    Assign,
    /// An operator followed by `=`; the operator is [`Token::compound`].
    CompoundAssign,
    // Everything from here on is an identifier name.
    Identifier, EscapedKeyword,
    Break, Case, Catch, Class, Const, Continue, Debugger, Default, Delete, Do, Else, Enum, Export, Extends, False,
    Finally, For, Function, If, Import, In, Instanceof, New, Null, Return, Super, Switch, This, Throw, True, Try,
    Typeof, Var, Void, While, With,
}

/// The kind of each reserved word, indexed by its name.
#[rustfmt::skip]
pub(crate) const KEYWORDS: [Kind; 36] = {
    use Kind::*;
    [
        Break, Case, Catch, Class, Const, Continue, Debugger, Default, Delete, Do, Else, Enum, Export, Extends, False,
        Finally, For, Function, If, Import, In, Instanceof, New, Null, Return, Super, Switch, This, Throw, True, Try,
        Typeof, Var, Void, While, With,
    ]
};

#[derive(Clone, Copy)]
pub(crate) enum Infix {
    Binary(BinaryOperator),
    Logical(LogicalOperator),
}

pub(crate) const BITWISE_OR_PRECEDENCE: u8 = 4;
pub(crate) const RELATIONAL_PRECEDENCE: u8 = 8;

impl Kind {
    pub(crate) fn is_identifier_name(self) -> bool {
        self as u8 >= Kind::Identifier as u8
    }

    /// The operator that this token is between two operands, with its precedence (at least 1).
    #[inline]
    pub(crate) fn infix(self) -> Option<(Infix, u8)> {
        use BinaryOperator as B;
        let (operator, precedence) = match self {
            Kind::Coalesce => return Some((Infix::Logical(LogicalOperator::Coalesce), 1)),
            Kind::Or => return Some((Infix::Logical(LogicalOperator::Or), 2)),
            Kind::And => return Some((Infix::Logical(LogicalOperator::And), 3)),
            Kind::Bar => (B::BitOr, BITWISE_OR_PRECEDENCE),
            Kind::Caret => (B::BitXor, 5),
            Kind::Ampersand => (B::BitAnd, 6),
            Kind::Equal => (B::Equal, 7),
            Kind::NotEqual => (B::NotEqual, 7),
            Kind::StrictEqual => (B::StrictEqual, 7),
            Kind::StrictNotEqual => (B::StrictNotEqual, 7),
            Kind::Less => (B::Less, RELATIONAL_PRECEDENCE),
            Kind::Greater => (B::Greater, RELATIONAL_PRECEDENCE),
            Kind::LessEqual => (B::LessEqual, RELATIONAL_PRECEDENCE),
            Kind::GreaterEqual => (B::GreaterEqual, RELATIONAL_PRECEDENCE),
            Kind::In => (B::In, RELATIONAL_PRECEDENCE),
            Kind::Instanceof => (B::Instanceof, RELATIONAL_PRECEDENCE),
            Kind::ShiftLeft => (B::ShiftLeft, 9),
            Kind::ShiftRight => (B::ShiftRight, 9),
            Kind::ShiftRightUnsigned => (B::ShiftRightUnsigned, 9),
            Kind::Plus => (B::Add, 10),
            Kind::Minus => (B::Subtract, 10),
            Kind::Star => (B::Multiply, 11),
            Kind::Slash => (B::Divide, 11),
            Kind::Percent => (B::Remainder, 11),
            Kind::StarStar => (B::Exponent, 12),
            _ => return None,
        };
        Some((Infix::Binary(operator), precedence))
    }
}

/// Fields other than `kind`, `span` and `after_newline` hold stale values unless the kind is one they describe.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    pub span: Span,
    pub after_newline: bool,
    /// A name or string was spelled with escapes, and its value is in the scanner's buffer.
    pub escaped: bool,
    pub compound: Kind,
    pub name: Name,
    pub number: f64,
    /// Why strict code may not contain this number or string.
    pub legacy: Option<Legacy>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Legacy {
    OctalLiteral,
    LeadingZero,
    OctalEscape,
    DecimalEscape,
}

impl Legacy {
    pub(crate) fn message(self) -> &'static str {
        match self {
            Legacy::OctalLiteral => "Octal literals are not allowed in strict mode.",
            Legacy::LeadingZero => "Decimals with leading zeros are not allowed in strict mode.",
            Legacy::OctalEscape => "Octal escape sequences are not allowed in strict mode.",
            Legacy::DecimalEscape => "\\8 and \\9 are not allowed in strict mode.",
        }
    }
}
