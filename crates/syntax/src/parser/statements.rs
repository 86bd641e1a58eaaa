//! Statements and labels.

use super::{Label, List, Parse, Parser, fail};
use crate::ast::{
    Block, Case, Catch, DeclarationKind, Expr, ExpressionKind, Statement, StatementKind as S, Stmt, Switch, Try,
};
use crate::names::Name;
use crate::record::Context;
use crate::scope::{ScopeKind, VariableKind};
use crate::token::Kind;

const LEXICAL_IN_SINGLE_STATEMENT: &str = "Lexical declaration cannot appear in a single-statement context";

impl<'a> Parser<'_, '_, 'a> {
    /// Adds statements to `body` until `close`, which is consumed.
    pub(super) fn statements_through(
        &mut self,
        close: Kind,
        mut body: List<'a, Statement<'a>>,
    ) -> Parse<&'a [Statement<'a>]> {
        while self.kind() != close {
            let statement = self.statement_list_item()?;
            if !self.is_skipping {
                body.push(statement);
            }
        }
        // `Progress` asks where the last real token ended.
        if close != Kind::End {
            self.eat(close);
        }
        Ok(body.into_bump_slice())
    }

    /// A statement or declaration.
    pub(super) fn statement_list_item(&mut self) -> Parse<Statement<'a>> {
        let start = self.start();
        let kind = if let Some(kind) = self.declaration_ahead(false) {
            self.declaration_statement(kind)?
        } else if self.kind() == Kind::Function || self.at_async_function() {
            self.function_declaration(false)?
        } else if self.kind() == Kind::Class {
            self.class_declaration(false)?
        } else {
            return self.statement(true);
        };
        Ok(Statement { kind, span: self.span_from(start) })
    }

    fn statement(&mut self, may_label_function: bool) -> Parse<Statement<'a>> {
        self.check_stack()?;
        let start = self.start();
        let kind = match self.kind() {
            Kind::LeftBrace => self.block().map(|block| S::Block(self.arena.alloc(block))),
            Kind::Semicolon => self.semicolon().map(|()| S::Empty),
            Kind::Var => self.declaration_statement(DeclarationKind::Var),
            Kind::If => self.if_statement(),
            Kind::For => self.for_statement(),
            Kind::While => self.while_statement(),
            Kind::Do => self.do_while_statement(),
            Kind::Switch => self.switch_statement(),
            Kind::Try => self.try_statement(),
            Kind::With => self.with_statement(),
            Kind::Break | Kind::Continue => self.jump_statement(),
            Kind::Return => self.return_statement(),
            Kind::Throw => self.throw_statement(),
            Kind::Debugger => {
                self.advance();
                self.semicolon().map(|()| S::Debugger)
            }
            Kind::Function => self.misplaced_function(),
            Kind::Class => self.unexpected(),
            _ => self.expression_or_labeled_statement(may_label_function),
        }?;
        Ok(Statement { kind, span: self.span_from(start) })
    }

    fn misplaced_function<T>(&self) -> Parse<T> {
        let message = if self.is_strict() {
            "In strict mode code, functions can only be declared at top level or inside a block."
        } else {
            "In non-strict mode code, functions can only be declared at top level, inside a block, \
             or as the body of an if statement."
        };
        fail(self.token().span, message)
    }

    fn expression_or_labeled_statement(&mut self, may_label_function: bool) -> Parse<S<'a>> {
        let first = *self.token();
        if self.at_word(Name::LET) {
            let next = self.peek();
            if next.kind == Kind::LeftBracket
                || (matches!(next.kind, Kind::Identifier | Kind::LeftBrace) && !next.after_newline)
            {
                return fail(first.span, LEXICAL_IN_SINGLE_STATEMENT);
            }
        } else if self.at_async_function() {
            return fail(first.span, "Async functions can only be declared at the top level or inside a block.");
        }
        let references = self.state.scopes.references.len();
        let expression = self.expression()?;
        if self.kind() == Kind::Colon
            && let ExpressionKind::Identifier(label) = expression.kind
            && !expression.parenthesized
        {
            self.state.scopes.references.truncate(references);
            return self.labeled_statement(label, expression, may_label_function);
        }
        self.semicolon()?;
        Ok(S::Expression(expression))
    }

    fn find_label(&self, name: Name) -> Option<&Label> {
        self.state.labels[self.state.function.first_label..].iter().find(|label| label.name == name)
    }

    #[inline(never)]
    fn labeled_statement(&mut self, name: Name, label: Expr<'a>, may_label_function: bool) -> Parse<S<'a>> {
        if self.find_label(name).is_some() {
            return fail(label.span, format!("Label '{}' has already been declared", self.names().display(name)));
        }
        self.advance();
        let (body_start, is_loop) = (self.start(), matches!(self.kind(), Kind::For | Kind::While | Kind::Do));
        for outer in self.state.labels.iter_mut().rev().take_while(|outer| outer.body_start == label.span.start) {
            (outer.body_start, outer.is_loop) = (body_start, is_loop);
        }
        self.state.labels.push(Label { name, body_start, is_loop });
        let body = if may_label_function && self.kind() == Kind::Function {
            self.sloppy_function()?
        } else {
            self.statement(may_label_function)?
        };
        self.state.labels.pop();
        Ok(S::Labeled { label: name, body: self.arena.alloc(body) })
    }

    /// A function declaration after a label or as a branch of an `if`.
    fn sloppy_function(&mut self) -> Parse<Statement<'a>> {
        if self.is_strict() {
            return self.misplaced_function();
        }
        let next = self.peek();
        if next.kind == Kind::Star {
            return fail(next.span, "Generators can only be declared at the top level or inside a block.");
        }
        self.statement_list_item()
    }

    fn block(&mut self) -> Parse<Block<'a>> {
        self.open_scope(ScopeKind::Block);
        self.expect(Kind::LeftBrace)?;
        let body = self.statements_through(Kind::RightBrace, self.list())?;
        Ok(Block { scope: self.close_scope(), body })
    }

    /// A keyword and the parenthesized expression after it.
    fn keyword_and_operand(&mut self, keyword: Kind) -> Parse<Expr<'a>> {
        self.expect(keyword)?;
        self.expect(Kind::LeftParen)?;
        let operand = self.expression()?;
        self.expect(Kind::RightParen)?;
        Ok(operand)
    }

    fn if_statement(&mut self) -> Parse<S<'a>> {
        let test = self.keyword_and_operand(Kind::If)?;
        let consequent = self.branch()?;
        let alternate = if self.eat(Kind::Else) { Some(self.branch()?) } else { None };
        Ok(S::If { test, consequent, alternate })
    }

    fn branch(&mut self) -> Parse<Stmt<'a>> {
        if self.kind() != Kind::Function {
            return Ok(self.arena.alloc(self.statement(false)?));
        }
        self.open_scope(ScopeKind::Block);
        let function = self.sloppy_function()?;
        let block = self.arena.alloc(Block { scope: self.close_scope(), body: self.arena.alloc([function]) });
        Ok(self.arena.alloc(Statement { kind: S::Block(block), span: function.span }))
    }

    pub(super) fn loop_body(&mut self) -> Parse<Statement<'a>> {
        self.within(Context::BREAK | Context::LOOP, |parser| parser.statement(false))
    }

    #[inline(never)]
    fn while_statement(&mut self) -> Parse<S<'a>> {
        let test = self.keyword_and_operand(Kind::While)?;
        Ok(S::While { test, body: self.arena.alloc(self.loop_body()?) })
    }

    #[inline(never)]
    fn do_while_statement(&mut self) -> Parse<S<'a>> {
        self.advance();
        let body = self.arena.alloc(self.loop_body()?);
        let test = self.keyword_and_operand(Kind::While)?;
        self.eat(Kind::Semicolon);
        Ok(S::DoWhile { body, test })
    }

    #[inline(never)]
    fn switch_statement(&mut self) -> Parse<S<'a>> {
        let subject = self.keyword_and_operand(Kind::Switch)?;
        self.open_scope(ScopeKind::Switch);
        self.expect(Kind::LeftBrace)?;
        let (mut cases, mut has_default) = (self.list(), false);
        while !self.eat(Kind::RightBrace) {
            if self.kind() == Kind::Default && std::mem::replace(&mut has_default, true) {
                return fail(self.token().span, "More than one default clause in switch statement");
            }
            cases.push(self.within(Context::BREAK, Self::case)?);
        }
        Ok(S::Switch(self.arena.alloc(Switch { subject, scope: self.close_scope(), cases: cases.into_bump_slice() })))
    }

    fn case(&mut self) -> Parse<Case<'a>> {
        let start = self.start();
        let mut test = None;
        if !self.eat(Kind::Default) {
            self.expect(Kind::Case)?;
            test = Some(self.expression()?);
        }
        self.expect(Kind::Colon)?;
        let mut body = self.list();
        while !matches!(self.kind(), Kind::Case | Kind::Default | Kind::RightBrace) {
            body.push(self.statement_list_item()?);
        }
        Ok(Case { test, body: body.into_bump_slice(), span: self.span_from(start) })
    }

    #[inline(never)]
    fn try_statement(&mut self) -> Parse<S<'a>> {
        self.advance();
        let block = self.block()?;
        let catch = if self.eat(Kind::Catch) { Some(self.catch_clause()?) } else { None };
        let finally = if self.eat(Kind::Finally) { Some(self.block()?) } else { None };
        if catch.is_none() && finally.is_none() {
            return fail(self.token().span, "Missing catch or finally after try");
        }
        Ok(S::Try(self.arena.alloc(Try { block, catch, finally })))
    }

    fn catch_clause(&mut self) -> Parse<Catch<'a>> {
        self.open_scope(ScopeKind::Catch);
        let mut parameter = None;
        if self.eat(Kind::LeftParen) {
            let kind = if self.kind() == Kind::Identifier { VariableKind::CatchParameter } else { VariableKind::Let };
            parameter = Some(self.binding_target(kind)?);
            self.state.scopes.mark_initialized(0, self.state.scanner.previous_end);
            self.expect(Kind::RightParen)?;
        }
        let block = self.block()?;
        Ok(Catch { scope: self.close_scope(), parameter, block })
    }

    #[inline(never)]
    fn with_statement(&mut self) -> Parse<S<'a>> {
        if self.is_strict() {
            return fail(self.token().span, "Strict mode code may not include a with statement");
        }
        let object = self.keyword_and_operand(Kind::With)?;
        self.open_scope(ScopeKind::With);
        self.state.scopes.add(Name::WITH_OBJECT, VariableKind::Implicit);
        let body = self.arena.alloc(self.statement(false)?);
        Ok(S::With { object, scope: self.arena.alloc(self.close_scope()), body })
    }

    #[inline(never)]
    fn jump_statement(&mut self) -> Parse<S<'a>> {
        let (keyword, is_break) = (self.token().span, self.kind() == Kind::Break);
        self.advance();
        let label = if self.at_statement_end() { None } else { Some(self.identifier()?) };
        match label {
            Some((name, span)) => match (self.find_label(name), self.names().display(name)) {
                (None, name) => return fail(span, format!("Undefined label '{name}'")),
                (Some(label), name) if !is_break && !label.is_loop => {
                    let message =
                        format!("Illegal continue statement: '{name}' does not denote an iteration statement");
                    return fail(span, message);
                }
                _ => {}
            },
            None if is_break && !self.allows(Context::BREAK) => return fail(keyword, "Illegal break statement"),
            None if !is_break && !self.allows(Context::LOOP) => {
                return fail(keyword, "Illegal continue statement: no surrounding iteration statement");
            }
            None => {}
        }
        self.semicolon()?;
        let label = label.map(|(name, _)| name);
        Ok(if is_break { S::Break(label) } else { S::Continue(label) })
    }

    fn return_statement(&mut self) -> Parse<S<'a>> {
        if !self.allows(Context::RETURN) {
            return fail(self.token().span, "Illegal return statement");
        }
        self.advance();
        let value = if self.at_statement_end() { None } else { Some(self.expression()?) };
        self.semicolon()?;
        Ok(S::Return(value))
    }

    fn throw_statement(&mut self) -> Parse<S<'a>> {
        let keyword = self.token().span;
        self.advance();
        if self.token().after_newline {
            return fail(keyword, "Illegal newline after throw");
        }
        let value = self.expression()?;
        self.semicolon()?;
        Ok(S::Throw(value))
    }
}
