//! Syntax errors, in V8's wording.

use std::fmt;

use crate::Flags;

/// What is wrong with a pattern. It displays as the reason alone; see [`Error::message`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    TooDeep,
    TooLarge,
    UnterminatedGroup,
    UnmatchedParenthesis,
    EscapeAtEnd,
    PropertyName,
    Escape,
    DecimalEscape,
    UnicodeEscape,
    NothingToRepeat,
    LoneBracket,
    QuantifierOrder,
    IncompleteQuantifier,
    Quantifier,
    Group,
    MultipleDashes,
    RepeatedFlag,
    FlagGroup,
    TooManyCaptures,
    GroupName,
    DuplicateGroupName,
    NamedReference,
    UnknownGroupName,
    ClassPropertyName,
    Class,
    UnterminatedClass,
    RangeOrder,
    SetOperation,
    ClassCharacter,
    NegatedStrings,
}

impl Error {
    /// The whole message of the `SyntaxError`.
    pub fn message(self, pattern: &[u16], flags: Flags) -> String {
        format!("Invalid regular expression: /{}/{flags}: {self}", String::from_utf16_lossy(pattern))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Error::TooDeep => "Stack overflow",
            Error::TooLarge => "Regular expression too large",
            Error::UnterminatedGroup => "Unterminated group",
            Error::UnmatchedParenthesis => "Unmatched ')'",
            Error::EscapeAtEnd => "\\ at end of pattern",
            Error::PropertyName => "Invalid property name",
            Error::Escape => "Invalid escape",
            Error::DecimalEscape => "Invalid decimal escape",
            Error::UnicodeEscape => "Invalid Unicode escape",
            Error::NothingToRepeat => "Nothing to repeat",
            Error::LoneBracket => "Lone quantifier brackets",
            Error::QuantifierOrder => "numbers out of order in {} quantifier",
            Error::IncompleteQuantifier => "Incomplete quantifier",
            Error::Quantifier => "Invalid quantifier",
            Error::Group => "Invalid group",
            Error::MultipleDashes => "Multiple dashes in flag group",
            Error::RepeatedFlag => "Repeated flag in flag group",
            Error::FlagGroup => "Invalid flag group",
            Error::TooManyCaptures => "Too many captures",
            Error::GroupName => "Invalid capture group name",
            Error::DuplicateGroupName => "Duplicate capture group name",
            Error::NamedReference => "Invalid named reference",
            Error::UnknownGroupName => "Invalid named capture referenced",
            Error::ClassPropertyName => "Invalid property name in character class",
            Error::Class => "Invalid character class",
            Error::UnterminatedClass => "Unterminated character class",
            Error::RangeOrder => "Range out of order in character class",
            Error::SetOperation => "Invalid set operation in character class",
            Error::ClassCharacter => "Invalid character in character class",
            Error::NegatedStrings => "Negated character class may contain strings",
        })
    }
}

impl std::error::Error for Error {}
