//! The names that anonymous functions and classes take from where they stand.

use smallblock_syntax::Name;
use smallblock_syntax::ast::{Expr, ExpressionKind as E};

use super::Generator;
use crate::{Register, Source, Text};

/// A longer chain of properties gives only its end to an inferred name.
const MOST_INFERRED_PARTS: usize = 8;

#[derive(Clone, Copy)]
pub(super) enum Naming<'a> {
    None,
    Fixed(&'a [u8]),
    Computed(Source),
    /// The function has no `name`, but stack traces call it after this target of an assignment.
    Inferred(Expr<'a>),
    /// Likewise, after a name that it would have taken but for an operator in between.
    Suggested(&'a [u8]),
}

impl<'a> Generator<'a> {
    /// Evaluates an expression, naming it if it is an anonymous function or class.
    pub(super) fn named(&mut self, expression: Expr<'a>, naming: Naming<'a>, hint: Option<Register>) -> Source {
        if !matches!(expression.kind, E::Function(_) | E::Class(_)) || self.must_stop() {
            self.suggest_name(expression, naming);
            return self.evaluate(expression, hint);
        }
        let destination = self.code.or_temporary(hint);
        self.scoped(|this| match expression.kind {
            E::Function(function) => this.function_expression(function, naming, destination),
            E::Class(class) => this.class(class, naming, destination),
            _ => {}
        });
        destination.into()
    }

    /// Notes a name for the functions in `a || function () {}` and `a ? function () {} : function () {}`.
    fn suggest_name(&mut self, expression: Expr<'a>, naming: Naming<'a>) {
        let results = match expression.kind {
            E::Logical { left, right, .. } => [left, right],
            E::Conditional { consequent, alternate, .. } => [consequent, alternate],
            _ => return,
        };
        let naming = match naming {
            Naming::Fixed(name) => Naming::Suggested(name),
            Naming::Inferred(_) => naming,
            _ => return,
        };
        for result in results {
            if let E::Function(function) = result.kind {
                self.suggestions.insert(function.record, naming);
            }
        }
    }

    /// A function's or class's own name takes precedence over that of its place.
    pub(super) fn own_naming(&self, name: Option<Name>, naming: Naming<'a>) -> Naming<'a> {
        name.map_or(naming, |name| {
            Naming::Fixed(if name == Name::DEFAULT_EXPORT { b"default" } else { self.text(name) })
        })
    }

    /// The name that an anonymous function assigned to `target` takes.
    pub(super) fn naming_for(&self, target: Expr<'a>) -> Naming<'a> {
        match target.kind {
            E::Identifier(name) if !target.parenthesized => Naming::Fixed(self.text(name)),
            _ => Naming::Inferred(target),
        }
    }

    /// As in V8, `a.prototype.b` gives `a.b`, `a[b]` gives `a.<computed>`, and `this.b` in a function `A` gives `A.b`.
    pub(super) fn inferred_name(&self, naming: Naming<'a>) -> Option<Text> {
        let target = match naming {
            Naming::Inferred(target) => target,
            Naming::Suggested(name) => return Some(Text::from_wtf8(name)),
            _ => return None,
        };
        let chain = std::iter::successors(Some(target), |link| match link.kind {
            E::Member { object, .. } | E::Index { object, .. } => Some(object),
            _ => None,
        });
        let enclosing = match &self.info.name {
            Text::Latin1(name) if name.is_ascii() && name.first().is_some_and(u8::is_ascii_uppercase) => Some(&**name),
            _ => None,
        };
        let part = |link: Expr<'a>| match link.kind {
            E::Identifier(name) => Some(self.text(name)),
            E::Member { name, .. } => Some(name).filter(|&name| name != b"prototype"),
            E::Index { key, .. } => Some(if let E::String(name) = key.kind { name } else { b"<computed>" }),
            E::This => enclosing,
            _ => None,
        };
        let mut parts: Vec<_> = chain.take(MOST_INFERRED_PARTS).filter_map(part).collect();
        parts.reverse();
        (!parts.is_empty()).then(|| Text::from_wtf8(&parts.join(&b'.')))
    }
}
