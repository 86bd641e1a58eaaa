//! Statements and declarations.

use super::{Walk, Walker};
use crate::ast::{
    Case, Declaration, DeclarationKind, Expr, ExpressionKind, ForEach, ForEachKind, ForHead, Span, Statement,
    StatementKind as S, Try,
};
use crate::token::Kind;

fn node_type(kind: S) -> &'static str {
    match kind {
        S::Empty => "EmptyStatement",
        S::Debugger => "DebuggerStatement",
        S::Expression(_) => "ExpressionStatement",
        S::Declaration(_) => "VariableDeclaration",
        S::Class(_) => "ClassDeclaration",
        S::Block(_) => "BlockStatement",
        S::If { .. } => "IfStatement",
        S::While { .. } => "WhileStatement",
        S::DoWhile { .. } => "DoWhileStatement",
        S::For(_) => "ForStatement",
        S::ForEach(ForEach { kind: ForEachKind::In, .. }) => "ForInStatement",
        S::ForEach(_) => "ForOfStatement",
        S::Switch(_) => "SwitchStatement",
        S::Try(_) => "TryStatement",
        S::With { .. } => "WithStatement",
        S::Labeled { .. } => "LabeledStatement",
        S::Break(_) => "BreakStatement",
        S::Continue(_) => "ContinueStatement",
        S::Return(_) => "ReturnStatement",
        S::Throw(_) => "ThrowStatement",
        S::Function(_) | S::Export(_) | S::ExportDefault(_) | S::ModuleLink => {
            unreachable!("these are written as a whole")
        }
    }
}

fn as_directive<'a>(statement: &Statement<'a>) -> Option<Expr<'a>> {
    let S::Expression(only) = statement.kind else { return None };
    (matches!(only.kind, ExpressionKind::String(_)) && !only.parenthesized).then_some(only)
}

impl Walker<'_> {
    /// The field `body`.
    pub(super) fn body(&mut self, statements: &[Statement], mut may_have_directives: bool) -> Walk {
        self.field("body").list(statements, |walker, statement| {
            let Some(directive) = as_directive(statement).filter(|_| may_have_directives) else {
                may_have_directives = false;
                return walker.statement(statement);
            };
            walker.node_at("ExpressionStatement", statement.span, |walker| {
                let raw = walker.source(Span { start: directive.span.start + 1, end: directive.span.end - 1 });
                walker.field("directive").json.push_text(raw);
                walker.field("expression").expression(directive)
            })
        })
    }

    /// The block that the next `{` opens.
    pub(super) fn braced(&mut self, statements: &[Statement], may_have_directives: bool) -> Walk {
        self.skip_until(Kind::LeftBrace);
        self.node("BlockStatement", |walker| {
            walker.body(statements, may_have_directives).map(|()| walker.skip_past(Kind::RightBrace))
        })
    }

    pub(super) fn statement(&mut self, statement: &Statement) -> Walk {
        self.skip_to(statement.span.start);
        match statement.kind {
            S::Function(function) => self.function(function),
            // The parser puts a block around a function that is a branch of an `if`.
            S::Block(block) if self.kind() != Kind::LeftBrace => self.statement(&block.body[0]),
            S::Export(_) | S::ExportDefault(_) | S::ModuleLink => self.module_item(statement),
            kind => self.node_at(node_type(kind), statement.span, |walker| walker.statement_fields(kind)),
        }
    }

    fn statement_fields(&mut self, kind: S) -> Walk {
        match kind {
            S::Expression(expression) => self.field("expression").expression(expression),
            S::Declaration(declaration) => self.declaration(declaration),
            S::Class(class) => self.class(class),
            S::Block(block) => self.body(block.body, false),
            S::If { test, consequent, alternate } => {
                self.field("test").expression(test)?;
                self.field("consequent").statement(consequent)?;
                self.field("alternate").optional(alternate, Self::statement)
            }
            S::While { test, body } => {
                self.field("test").expression(test).and_then(|()| self.field("body").statement(body))
            }
            S::DoWhile { body, test } => {
                self.field("body").statement(body).and_then(|()| self.field("test").expression(test))
            }
            S::For(it) => {
                self.field("init").optional(it.head, |walker, head| walker.for_head(head, Self::expression))?;
                self.field("test").optional(it.test, Self::expression)?;
                self.field("update").optional(it.update, Self::expression)?;
                self.field("body").statement(&it.body)
            }
            S::ForEach(it) => {
                if it.kind != ForEachKind::In {
                    self.flag("await", it.kind == ForEachKind::AwaitOf);
                }
                self.field("left").for_head(it.head, Self::pattern)?;
                self.field("right").expression(it.subject)?;
                self.field("body").statement(&it.body)
            }
            S::Switch(switch) => {
                self.field("discriminant").expression(switch.subject)?;
                self.field("cases").list(switch.cases, Self::case)
            }
            S::Try(statement) => self.try_statement(statement),
            S::With { object, body, .. } => {
                self.field("object").expression(object).and_then(|()| self.field("body").statement(body))
            }
            S::Labeled { body, .. } => self.field("label").name().and_then(|()| self.field("body").statement(body)),
            S::Break(label) | S::Continue(label) => {
                self.advance();
                self.field("label").optional(label, |walker, _| walker.name())
            }
            S::Return(value) => self.field("argument").optional(value, Self::expression),
            S::Throw(value) => self.field("argument").expression(value),
            _ => Ok(()),
        }
    }

    fn declaration(&mut self, declaration: Declaration) -> Walk {
        let kind = match declaration.kind {
            DeclarationKind::Var => "var",
            DeclarationKind::Let => "let",
            DeclarationKind::Const => "const",
            DeclarationKind::Using => "using",
            DeclarationKind::AwaitUsing => "await using",
        };
        self.word("kind", kind);
        self.field("declarations").list(declaration.declarators, |walker, declarator| {
            walker.node_at("VariableDeclarator", declarator.target.span, |walker| {
                walker.field("id").pattern(declarator.target)?;
                walker
                    .field("init")
                    .optional(declarator.value, Self::expression)
                    .map(|()| walker.skip_closing_parentheses())
            })
        })
    }

    fn for_head(&mut self, head: ForHead, expression: fn(&mut Self, Expr) -> Walk) -> Walk {
        self.skip_past(Kind::LeftParen);
        match head {
            ForHead::Declaration(declaration) => {
                self.node("VariableDeclaration", |walker| walker.declaration(declaration))
            }
            ForHead::Expression(head) => expression(self, head),
        }
    }

    fn case(&mut self, case: &Case) -> Walk {
        self.node_at("SwitchCase", case.span, |walker| {
            walker.field("test").optional(case.test, Self::expression)?;
            walker.field("consequent").list(case.body, Self::statement)
        })
    }

    fn try_statement(&mut self, statement: &Try) -> Walk {
        self.field("block").braced(statement.block.body, false)?;
        self.field("handler").optional(statement.catch, |walker, catch| {
            walker.node("CatchClause", |walker| {
                walker.field("param").optional(catch.parameter, Self::pattern)?;
                walker.field("body").braced(catch.block.body, false)
            })
        })?;
        self.field("finalizer").optional(statement.finally, |walker, block| walker.braced(block.body, false))
    }
}
