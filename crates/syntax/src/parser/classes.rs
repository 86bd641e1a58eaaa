//! Classes and their private names.

use super::expressions::In;
use super::literals::PropertyHead;
use super::{Parse, Parser, fail};
use crate::ast::{Block, Class, ClassMember, ClassMemberKind, Expr, ExpressionKind, Function, Key, MethodKind, Span};
use crate::names::Name;
use crate::record::{Context, FunctionFlags, FunctionKind};
use crate::scope::{Scope, ScopeKind, Usage, VariableKind};
use crate::token::Kind;

impl<'a> Parser<'_, '_, 'a> {
    #[inline(never)]
    pub(super) fn class_expression(&mut self) -> Parse<Expr<'a>> {
        let start = self.start();
        self.advance();
        let name = self.class_name()?;
        let class = self.class(start, name.map(|(name, _)| name))?;
        Ok(self.node(start, ExpressionKind::Class(class)))
    }

    pub(super) fn class_name(&mut self) -> Parse<Option<(Name, Span)>> {
        if matches!(self.kind(), Kind::LeftBrace | Kind::Extends) {
            return Ok(None);
        }
        self.within(Context::STRICT, |parser| {
            let (name, span) = parser.identifier()?;
            parser.check_writable_name(name, span)?;
            Ok(Some((name, span)))
        })
    }

    /// What follows a class's name.
    pub(super) fn class(&mut self, start: u32, name: Option<Name>) -> Parse<&'a Class<'a>> {
        self.within(Context::STRICT, |parser| parser.strict_class(start, name))
    }

    fn strict_class(&mut self, start: u32, name: Option<Name>) -> Parse<&'a Class<'a>> {
        self.open_scope(ScopeKind::Class);
        if let Some(name) = name {
            self.state.scopes.add(name, VariableKind::Const);
        }
        let earlier_problem = self.state.unless_pattern.take();
        let heritage = if self.eat(Kind::Extends) { Some(self.left_hand_side()?) } else { None };
        self.reject_pattern_syntax()?;

        self.open_scope(ScopeKind::Class);
        let first_private_use = self.state.private_uses.len();
        self.expect(Kind::LeftBrace)?;
        let (mut members, mut constructor) = (self.list(), None);
        while !self.eat(Kind::RightBrace) {
            if !self.eat(Kind::Semicolon) {
                members.extend(self.class_member(heritage.is_some(), &mut constructor)?);
            }
        }
        let mut uses = self.state.private_uses.split_off(first_private_use);
        uses.retain(|&(name, _)| self.state.scopes.local(name).is_none());
        self.state.private_uses.append(&mut uses);
        let private_scope = self.close_scope();

        self.state.unless_pattern = earlier_problem;
        let span = self.span_from(start);
        self.state.scopes.mark_initialized(0, span.end);
        let (scope, members) = (self.close_scope(), members.into_bump_slice());
        Ok(self.arena.alloc(Class { name, span, scope, heritage, private_scope, constructor, members }))
    }

    /// A member, or `None` for the constructor.
    fn class_member(
        &mut self,
        is_derived: bool,
        constructor: &mut Option<&'a Function<'a>>,
    ) -> Parse<Option<ClassMember<'a>>> {
        let start = self.start();
        let is_static = self.at_word(Name::STATIC)
            && !matches!(self.peek().kind, Kind::LeftParen | Kind::Assign | Kind::Semicolon | Kind::RightBrace)
            && self.eat(Kind::Identifier);
        let kind = if is_static && self.eat(Kind::LeftBrace) {
            let (scope, body) = self.initializer(Context::STATIC_BLOCK, |parser| {
                parser.statements_through(Kind::RightBrace, parser.list())
            })?;
            ClassMemberKind::StaticBlock(Block { scope, body })
        } else {
            let head = self.property_head(true)?;
            if self.check_member_name(&head, is_static)? {
                if constructor.is_some() {
                    return fail(head.key_token.span, "A class may only have one constructor");
                }
                let kind = if is_derived { FunctionKind::DerivedConstructor } else { FunctionKind::BaseConstructor };
                *constructor = Some(self.function(start, kind, head.flags, None)?);
                return Ok(None);
            }
            match head.method {
                Some(kind) => ClassMemberKind::Method(self.method(&head, kind)?),
                None => self.field(head.key)?,
            }
        };
        Ok(Some(ClassMember { kind, is_static, span: self.span_from(start) }))
    }

    fn field(&mut self, key: Key<'a>) -> Parse<ClassMemberKind<'a>> {
        let mut initializer = None;
        if self.eat(Kind::Assign) {
            initializer = Some(self.initializer(Context::empty(), |parser| parser.assignment(In::Allowed))?);
        }
        self.semicolon()?;
        Ok(ClassMemberKind::Field { key, initializer })
    }

    /// Parses code that runs as a method of the instance or class.
    fn initializer<T>(&mut self, added: Context, rule: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<(Scope<'a>, T)> {
        let inherited = self.state.function.context & (Context::STRICT | Context::MODULE);
        let own = Context::NEW_TARGET | Context::SUPER_PROPERTY | Context::CLASS_INITIALIZER;
        let outer = self.enter_function(inherited | own | added);
        self.open_scope(ScopeKind::Initializer);
        let code = rule(self)?;
        self.state.function = outer;
        Ok((self.close_scope(), code))
    }

    /// Checks a member's name and declares it if it is private. Says whether the member is the constructor.
    fn check_member_name(&mut self, head: &PropertyHead<'a>, is_static: bool) -> Parse<bool> {
        let span = head.key_token.span;
        let message = match (head.key, head.method) {
            (Key::Private(name), _) if self.names().text(name) == b"#constructor" => {
                "Classes may not have a field named 'constructor'"
            }
            (Key::Private(name), method) => return self.declare_private(name, span, method, is_static).map(|()| false),
            (Key::Named(b"prototype"), _) if is_static => "Classes may not have a static property named 'prototype'",
            (Key::Named(b"constructor"), None) => "Classes may not have a field named 'constructor'",
            (Key::Named(b"constructor"), Some(kind)) if !is_static => match kind {
                MethodKind::Getter | MethodKind::Setter => "Class constructor may not be an accessor",
                _ if head.flags.contains(FunctionFlags::GENERATOR) => "Class constructor may not be a generator",
                _ if head.flags.contains(FunctionFlags::ASYNC) => "Class constructor may not be an async method",
                _ => return Ok(true),
            },
            _ => return Ok(false),
        };
        fail(span, message)
    }

    fn declare_private(&mut self, name: Name, span: Span, method: Option<MethodKind>, is_static: bool) -> Parse<()> {
        let accessor = |getter, setter| VariableKind::PrivateAccessor { is_static, getter, setter };
        let (kind, complement) = match method {
            None => (VariableKind::PrivateField, None),
            Some(MethodKind::Method) => (VariableKind::PrivateMethod { is_static }, None),
            Some(MethodKind::Getter) => (accessor(true, false), Some(accessor(false, true))),
            Some(MethodKind::Setter) => (accessor(false, true), Some(accessor(true, false))),
        };
        match self.state.scopes.local(name) {
            // The code that adds the member to an object is a function of its own.
            None => self.state.scopes.add(name, kind).usage = Usage::CAPTURED,
            Some(other) if Some(other.kind) == complement => other.kind = accessor(true, true),
            Some(_) => return self.already_declared(name, span),
        }
        Ok(())
    }
}
