//! Targets of assignments and bindings: parsed as such after a declaring keyword, and otherwise checked afterwards.

use super::expressions::In;
use super::{Parse, Parser, STRICT_EVAL_OR_ARGUMENTS, fail};
use crate::ast::{Expr, ExpressionKind as E, Property, Span};
use crate::names::Name;
use crate::record::Context;
use crate::scope::{ScopeKind, Usage, VariableKind};
use crate::token::Kind;

const INVALID_TARGET: &str = "Invalid destructuring assignment target";
const REST_NOT_LAST: &str = "Rest element must be last element";

impl<'a> Parser<'_, '_, 'a> {
    pub(super) fn check_simple_target(&mut self, target: Expr<'a>, allows_call: bool, message: &str) -> Parse<()> {
        match target.kind {
            E::Identifier(name) => {
                self.check_writable_name(name, target.span)?;
                self.note_assignment(name, target.span);
            }
            E::Member { .. } | E::Index { .. } | E::PrivateMember { .. } => self.note_exposed_object(target),
            // Sloppy code may assign to a call, and fails only when it runs.
            E::Call { callee, .. } | E::Eval { callee, .. }
                if allows_call && !self.is_strict() && !matches!(callee.kind, E::Super) => {}
            _ => return fail(target.span, message),
        }
        Ok(())
    }

    fn note_assignment(&mut self, name: Name, span: Span) {
        self.state.scopes.refer(name, Usage::ASSIGNED);
        self.state.function.last_assignment = self.state.function.last_assignment.max(span.end);
    }

    pub(super) fn check_writable_name(&self, name: Name, span: Span) -> Parse<()> {
        if name.is_eval_or_arguments() && self.is_strict() { fail(span, STRICT_EVAL_OR_ARGUMENTS) } else { Ok(()) }
    }

    /// Checks the shape of a literal as a pattern, and calls `visit` with each element, default included.
    fn check_elements(&mut self, pattern: Expr<'a>, visit: fn(&mut Self, Expr<'a>) -> Parse<()>) -> Parse<()> {
        self.check_stack()?;
        let check_rest = |rest: Expr<'a>, is_last: bool| match rest.kind {
            _ if !is_last => fail(rest.span, REST_NOT_LAST),
            E::Assign { .. } => fail(rest.span, INVALID_TARGET),
            _ => Ok(rest),
        };
        match pattern.kind {
            E::Array { elements, trailing_comma } => {
                for (index, &element) in elements.iter().enumerate() {
                    match element.kind {
                        E::Hole => {}
                        E::Spread(rest) => {
                            visit(self, check_rest(rest, index + 1 == elements.len() && !trailing_comma)?)?
                        }
                        _ => visit(self, element)?,
                    }
                }
            }
            E::Object { properties, trailing_comma } => {
                for (index, property) in properties.iter().enumerate() {
                    match *property {
                        Property::Value { value, .. } => visit(self, value)?,
                        Property::Spread(rest) if rest.is_pattern() => {
                            let message = "`...` must be followed by an assignable reference in assignment contexts";
                            return fail(rest.span, message);
                        }
                        Property::Spread(rest) => {
                            visit(self, check_rest(rest, index + 1 == properties.len() && !trailing_comma)?)?;
                        }
                        Property::Method(_) => return fail(pattern.span, INVALID_TARGET),
                    }
                }
            }
            _ => return fail(pattern.span, INVALID_TARGET),
        }
        Ok(())
    }

    pub(super) fn check_assignment_pattern(&mut self, pattern: Expr<'a>) -> Parse<()> {
        self.check_elements(pattern, |parser, element| match element.kind {
            // The target was checked when its `=` was read, but as that of a plain assignment.
            E::Assign { target, .. }
                if !element.parenthesized && !matches!(target.kind, E::Call { .. } | E::Eval { .. }) =>
            {
                Ok(())
            }
            _ if element.is_pattern() => parser.check_assignment_pattern(element),
            _ => parser.check_simple_target(element, false, INVALID_TARGET),
        })
    }

    /// Declares the names in an arrow parameter that was parsed as an expression.
    pub(super) fn declare_arrow_parameter(&mut self, parameter: Expr<'a>) -> Parse<()> {
        match parameter.kind {
            _ if parameter.parenthesized => fail(parameter.span, INVALID_TARGET),
            E::Identifier(name) => self.declare(name, parameter.span, VariableKind::Parameter),
            E::Assign { target, .. } => self.declare_arrow_parameter(target),
            E::Member { .. } | E::Index { .. } => fail(parameter.span, "Illegal property in declaration context"),
            _ => self.check_elements(parameter, Self::declare_arrow_parameter),
        }
    }

    pub(super) fn declare(&mut self, name: Name, span: Span, kind: VariableKind) -> Parse<()> {
        self.check_writable_name(name, span)?;
        if self.state.scopes.declare(name, kind, span.start).is_ok() {
            return Ok(());
        }
        if kind == VariableKind::Parameter {
            self.state.function.duplicate_parameter.get_or_insert(span);
            return Ok(());
        }
        self.already_declared(name, span)
    }

    pub(super) fn already_declared<T>(&self, name: Name, span: Span) -> Parse<T> {
        fail(span, format!("Identifier '{}' has already been declared", self.names().display(name)))
    }

    /// A name or pattern that declares variables of this kind.
    pub(super) fn binding_target(&mut self, kind: VariableKind) -> Parse<Expr<'a>> {
        self.check_stack()?;
        match self.kind() {
            Kind::LeftBracket => self.bracketed(|parser| parser.binding_element(kind, Kind::RightBracket)),
            Kind::LeftBrace => self.braced(|parser| parser.binding_property(kind)),
            _ => {
                let (name, span) = self.identifier()?;
                self.bind(name, span, kind)
            }
        }
    }

    fn bind(&mut self, name: Name, span: Span, kind: VariableKind) -> Parse<Expr<'a>> {
        if name == Name::LET && matches!(kind, VariableKind::Let | VariableKind::Const) && !self.in_catch_parameter() {
            return fail(span, "let is disallowed as a lexically bound name");
        }
        self.declare(name, span, kind)?;
        if kind == VariableKind::Var && self.allows(Context::LOOP) {
            self.note_assignment(name, span);
        }
        Ok(self.node(span.start, E::Identifier(name)))
    }

    fn in_catch_parameter(&self) -> bool {
        self.state.scopes.kind() == ScopeKind::Catch
    }

    /// An element or parameter: a target with a default, or a rest target, which `close` must follow.
    pub(super) fn binding_element(&mut self, kind: VariableKind, close: Kind) -> Parse<Expr<'a>> {
        let start = self.start();
        let is_rest = self.eat(Kind::Ellipsis);
        let target = self.binding_target(kind)?;
        if !is_rest {
            return self.with_default(target);
        }
        match (self.kind(), close) {
            (Kind::Assign, _) => fail(self.token().span, REST_WITH_DEFAULT),
            (Kind::Comma, Kind::RightParen) => fail(target.span, REST_PARAMETER_NOT_LAST),
            (Kind::Comma, _) => fail(target.span, REST_NOT_LAST),
            _ => Ok(self.node(start, E::Spread(target))),
        }
    }

    #[inline]
    pub(super) fn with_default(&mut self, target: Expr<'a>) -> Parse<Expr<'a>> {
        let position = self.start();
        if !self.eat(Kind::Assign) {
            return Ok(target);
        }
        let value = self.assignment(In::Allowed)?;
        Ok(self.node(target.span.start, E::Assign { target, value, position }))
    }

    fn binding_property(&mut self, kind: VariableKind) -> Parse<Property<'a>> {
        if self.eat(Kind::Ellipsis) {
            if matches!(self.kind(), Kind::LeftBrace | Kind::LeftBracket) {
                return fail(self.token().span, "`...` must be followed by an identifier in declaration contexts");
            }
            let rest = self.binding_target(kind)?;
            return if self.kind() == Kind::Comma {
                fail(rest.span, REST_NOT_LAST)
            } else {
                Ok(Property::Spread(rest))
            };
        }
        let token = *self.token();
        let key = self.key(false)?;
        let shorthand = !self.eat(Kind::Colon);
        let target = if !shorthand {
            self.binding_target(kind)?
        } else if token.kind == Kind::Identifier {
            self.check_identifier(token.name, token.span)?;
            self.bind(token.name, token.span, kind)?
        } else {
            return self.unexpected();
        };
        let value = self.with_default(target)?;
        Ok(Property::Value { key, value, shorthand, span: self.span_from(token.span.start) })
    }
}

pub(super) const REST_WITH_DEFAULT: &str = "Rest parameter may not have a default initializer";
pub(super) const REST_PARAMETER_NOT_LAST: &str = "Rest parameter must be last formal parameter";
