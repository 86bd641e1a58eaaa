//! Declarations of variables, functions and classes, and the `for` heads that may contain one.

use super::expressions::In;
use super::{Parse, Parser, fail, is_word};
use crate::ast::{
    Declaration, DeclarationKind, Declarator, ExpressionKind, For, ForEach, ForEachKind, ForHead, StatementKind,
};
use crate::names::Name;
use crate::record::{Context, FunctionKind};
use crate::scope::{ScopeKind, VariableKind};
use crate::token::{Kind, Token};

impl<'a> Parser<'_, '_, 'a> {
    /// The kind of the variable declaration that starts here, if one does.
    #[inline]
    pub(super) fn declaration_ahead(&mut self, in_for: bool) -> Option<DeclarationKind> {
        match self.kind() {
            Kind::Var => Some(DeclarationKind::Var),
            Kind::Const => Some(DeclarationKind::Const),
            Kind::Identifier if self.token().name.is_well_known() => self.contextual_declaration_ahead(in_for),
            _ => None,
        }
    }

    fn contextual_declaration_ahead(&mut self, in_for: bool) -> Option<DeclarationKind> {
        let is_binding = |token: Token| token.kind == Kind::Identifier && !token.after_newline;
        if self.at_word(Name::LET) {
            let starts_binding = matches!(self.peek().kind, Kind::Identifier | Kind::LeftBracket | Kind::LeftBrace);
            return starts_binding.then_some(DeclarationKind::Let);
        }
        if self.at_word(Name::USING) {
            let next = self.peek();
            let is_loop_variable =
                in_for && is_word(&next, Name::OF) && self.state.scanner.look_ahead(2).kind != Kind::Assign;
            return (is_binding(next) && !is_loop_variable).then_some(DeclarationKind::Using);
        }
        if self.at_word(Name::AWAIT) && self.allows(Context::AWAIT) {
            let next = self.peek();
            let declares =
                is_word(&next, Name::USING) && !next.after_newline && is_binding(self.state.scanner.look_ahead(2));
            return declares.then_some(DeclarationKind::AwaitUsing);
        }
        None
    }

    pub(super) fn declaration_statement(&mut self, kind: DeclarationKind) -> Parse<StatementKind<'a>> {
        if kind.is_using()
            && matches!(self.state.scopes.kind(), ScopeKind::Script | ScopeKind::Eval | ScopeKind::Switch)
        {
            self.advance();
            return self.unexpected();
        }
        let declaration = self.declaration(kind, In::Allowed)?;
        self.semicolon()?;
        Ok(StatementKind::Declaration(declaration))
    }

    fn declaration(&mut self, kind: DeclarationKind, mode: In) -> Parse<Declaration<'a>> {
        if kind == DeclarationKind::AwaitUsing {
            self.state.function.last_await = self.token().span;
            self.advance();
        }
        self.advance();
        let variable_kind = match kind {
            DeclarationKind::Var => VariableKind::Var,
            DeclarationKind::Let => VariableKind::Let,
            _ => VariableKind::Const,
        };
        let mut declarators = self.list();
        loop {
            if kind.is_using() && self.kind() != Kind::Identifier {
                return self.unexpected();
            }
            let first = self.state.scopes.declared_count();
            let target = self.binding_target(variable_kind)?;
            let value = if self.eat(Kind::Assign) { Some(self.assignment(mode)?) } else { None };
            if value.is_none() && !(mode == In::Stops && self.at_for_each_keyword()) {
                let missing = match kind {
                    _ if target.is_pattern() => Some("destructuring"),
                    DeclarationKind::Const => Some("const"),
                    DeclarationKind::Using => Some("using"),
                    DeclarationKind::AwaitUsing => Some("await using"),
                    DeclarationKind::Var | DeclarationKind::Let => None,
                };
                if let Some(what) = missing {
                    return fail(target.span, format!("Missing initializer in {what} declaration"));
                }
            }
            self.state.scopes.mark_initialized(first, self.state.scanner.previous_end);
            declarators.push(Declarator { target, value });
            if !self.eat(Kind::Comma) {
                return Ok(Declaration { kind, declarators: declarators.into_bump_slice() });
            }
        }
    }

    pub(super) fn at_async_function(&mut self) -> bool {
        self.at_word(Name::ASYNC) && matches!(self.peek(), Token { kind: Kind::Function, after_newline: false, .. })
    }

    #[inline(never)]
    pub(super) fn function_declaration(&mut self, is_default_export: bool) -> Parse<StatementKind<'a>> {
        let keyword = self.token().span;
        let flags = self.function_keyword()?;
        let (name, span) = match self.kind() {
            Kind::LeftParen if is_default_export => (Name::DEFAULT_EXPORT, keyword),
            Kind::LeftParen => return fail(keyword, "Function statements require a function name"),
            _ => self.identifier()?,
        };
        let kind = match self.state.scopes.kind() {
            ScopeKind::Module => VariableKind::LexicalFunction,
            scope if scope.holds_vars() => VariableKind::Function,
            _ if flags.is_empty() && !self.is_strict() => VariableKind::SloppyBlockFunction,
            _ => VariableKind::LexicalFunction,
        };
        self.check_writable_name(name, span)?;
        if self.state.scopes.declare(name, kind, keyword.start).is_err() {
            return self.already_declared(name, span);
        }
        Ok(StatementKind::Function(self.function(
            keyword.start,
            FunctionKind::Declaration,
            flags,
            Some((name, span)),
        )?))
    }

    #[inline(never)]
    pub(super) fn class_declaration(&mut self, is_default_export: bool) -> Parse<StatementKind<'a>> {
        let keyword = self.token().span;
        self.advance();
        let (name, span) = match self.class_name()? {
            Some(name) => name,
            None if is_default_export => (Name::DEFAULT_EXPORT, keyword),
            None => return self.unexpected(),
        };
        let first = self.state.scopes.declared_count();
        self.declare(name, span, VariableKind::Let)?;
        let class = self.class(keyword.start, Some(name))?;
        self.state.scopes.mark_initialized(first, class.span.end);
        Ok(StatementKind::Class(class))
    }

    fn at_for_each_keyword(&self) -> bool {
        self.kind() == Kind::In || self.at_word(Name::OF)
    }

    #[inline(never)]
    pub(super) fn for_statement(&mut self) -> Parse<StatementKind<'a>> {
        self.advance();
        let is_await = self.allows(Context::AWAIT) && self.at_word(Name::AWAIT);
        if is_await {
            self.state.function.last_await = self.token().span;
            self.advance();
        }
        self.expect(Kind::LeftParen)?;
        self.open_scope(ScopeKind::Block);
        let first = *self.token();
        let head = match self.declaration_ahead(true) {
            Some(kind) => Some(ForHead::Declaration(self.within(Context::LOOP, |it| it.declaration(kind, In::Stops))?)),
            None if self.kind() == Kind::Semicolon => None,
            None => Some(ForHead::Expression(self.assignment_or_pattern(In::Stops)?)),
        };
        match head {
            _ if is_await && !self.at_word(Name::OF) => self.unexpected(),
            Some(head) if is_await => self.for_each(ForEachKind::AwaitOf, &first, head),
            Some(head) if self.kind() == Kind::In => self.for_each(ForEachKind::In, &first, head),
            Some(head) if self.at_word(Name::OF) => self.for_each(ForEachKind::Of, &first, head),
            _ => self.counting_for(first.span.start, head),
        }
    }

    fn counting_for(&mut self, start: u32, mut head: Option<ForHead<'a>>) -> Parse<StatementKind<'a>> {
        self.reject_pattern_syntax()?;
        if let Some(ForHead::Expression(first)) = head
            && self.kind() == Kind::Comma
        {
            head = Some(ForHead::Expression(self.sequence(start, first, In::Stops)?));
        }
        self.expect(Kind::Semicolon)?;
        let test = if self.kind() == Kind::Semicolon { None } else { Some(self.expression()?) };
        self.expect(Kind::Semicolon)?;
        let update = if self.kind() == Kind::RightParen { None } else { Some(self.expression()?) };
        self.expect(Kind::RightParen)?;
        let body = self.loop_body()?;
        Ok(StatementKind::For(self.arena.alloc(For { scope: self.close_scope(), head, test, update, body })))
    }

    fn for_each(&mut self, kind: ForEachKind, first: &Token, head: ForHead<'a>) -> Parse<StatementKind<'a>> {
        self.check_for_each_head(kind, first, head)?;
        self.advance();
        let subject = if kind == ForEachKind::In { self.expression()? } else { self.assignment(In::Allowed)? };
        self.expect(Kind::RightParen)?;
        self.state.scopes.mark_initialized(0, self.state.scanner.previous_end);
        let body = self.loop_body()?;
        Ok(StatementKind::ForEach(self.arena.alloc(ForEach { kind, scope: self.close_scope(), head, subject, body })))
    }

    fn check_for_each_head(&mut self, kind: ForEachKind, first: &Token, head: ForHead<'a>) -> Parse<()> {
        let span = self.span_from(first.span.start);
        let name = match kind {
            ForEachKind::In => "for-in",
            ForEachKind::Of => "for-of",
            ForEachKind::AwaitOf => "for-await-of",
        };
        match head {
            ForHead::Declaration(declaration) => {
                let [Declarator { target, value }] = *declaration.declarators else {
                    return fail(span, format!("Invalid left-hand side in {name} loop: Must have a single binding."));
                };
                if kind == ForEachKind::In && declaration.kind.is_using() {
                    return fail(span, "Invalid 'using' in for-in loop");
                }
                let may_initialize = kind == ForEachKind::In
                    && declaration.kind == DeclarationKind::Var
                    && !target.is_pattern()
                    && !self.is_strict();
                if value.is_some() && !may_initialize {
                    return fail(span, format!("{name} loop variable declaration may not have an initializer."));
                }
                Ok(())
            }
            ForHead::Expression(_) if kind != ForEachKind::In && is_word(first, Name::LET) => {
                fail(first.span, "The left-hand side of a for-of loop may not be 'let'.")
            }
            ForHead::Expression(target)
                if kind == ForEachKind::Of
                    && is_word(first, Name::ASYNC)
                    && matches!(target.kind, ExpressionKind::Identifier(_)) =>
            {
                fail(first.span, "The left-hand side of a for-of loop may not be 'async'.")
            }
            ForHead::Expression(target) if target.is_pattern() => {
                self.state.unless_pattern = None;
                self.check_assignment_pattern(target)
            }
            ForHead::Expression(target) => self.check_simple_target(target, true, "Invalid left-hand side in for-loop"),
        }
    }
}
