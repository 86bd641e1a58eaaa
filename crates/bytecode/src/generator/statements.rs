//! Statements, other than loops.

use smallblock_syntax::Name;
use smallblock_syntax::ast::{
    Block, Declaration, DeclarationKind, Declarator, Expr, ExpressionKind as E, Function, Statement,
    StatementKind as S, Stmt, Switch, Try,
};
use smallblock_syntax::scope::VariableKind;

use super::builder::{Label, Literal};
use super::naming::Naming;
use super::patterns::Mode;
use super::scopes::Readiness;
use super::{Generator, disposal};
use crate::debug::StopKind;
use crate::opcode as op;
use crate::{Runtime, Source};

const MIN_TABLE_CASES: usize = 4;
const MAX_TABLE_ENTRIES_PER_CASE: usize = 8;

/// The function that a statement declares, behind any labels or `export`.
fn declared_function<'a>(mut statement: &Statement<'a>) -> Option<&'a Function<'a>> {
    loop {
        match statement.kind {
            S::Function(function) => return Some(function),
            S::Labeled { body, .. } | S::Export(body) => statement = body,
            _ => return None,
        }
    }
}

impl<'a> Generator<'a> {
    /// Creates the functions that `statements` declare. Their scope starts at `position`.
    pub(super) fn hoist_functions(&mut self, statements: &'a [Statement<'a>], position: u32) {
        for function in statements.iter().filter_map(declared_function) {
            self.scoped(|this| this.function_declaration(function, position));
        }
    }

    pub(super) fn statements(&mut self, statements: &'a [Statement<'a>]) {
        let (plain, disposing) = statements.split_at(disposal::first_using(statements).unwrap_or(statements.len()));
        plain.iter().for_each(|statement| self.statement(statement));
        if !disposing.is_empty() {
            self.disposing_statements(disposing);
        }
    }

    pub(super) fn statement(&mut self, statement: Stmt<'a>) {
        self.labeled_statement(Vec::new(), statement);
    }

    fn labeled_statement(&mut self, mut labels: Vec<Name>, statement: Stmt<'a>) {
        if self.must_stop() {
            return;
        }
        let _outlined = self.unit.outline.map(|outline| self.outline_statement(outline, statement.span.start));
        let mark = self.code.mark();
        if let S::If { .. }
        | S::While { .. }
        | S::DoWhile { .. }
        | S::For(_)
        | S::ForEach(_)
        | S::Switch(_)
        | S::Try(_)
        | S::With { .. } = statement.kind
        {
            self.reset_completion();
        }
        let is_simple =
            matches!(statement.kind, S::Expression(_) | S::Break(_) | S::Continue(_) | S::Return(_) | S::Throw(_));
        let has_head = matches!(statement.kind, S::If { .. } | S::Switch(_) | S::With { .. } | S::ExportDefault(_));
        if (is_simple || has_head) && labels.is_empty() {
            self.stop(statement.span.start);
        }
        match statement.kind {
            S::Labeled { label, body } => {
                labels.push(label);
                self.labeled_statement(labels, body);
            }
            S::While { test, body } => self.while_loop(labels, test, body),
            S::DoWhile { body, test } => self.do_while_loop(labels, body, test),
            S::For(it) => self.for_loop(labels, it, statement.span.start),
            S::ForEach(statement) => self.for_each_loop(labels, statement),
            _ if !labels.is_empty() => self.breakable(labels, false, None, |this| this.statement(statement)),
            S::Empty | S::ModuleLink => {}
            S::Debugger => self.stop_for(StopKind::Debugger, statement.span.start, None),
            S::Expression(expression) => match self.completion {
                Some(completion) => self.evaluate_into(expression, completion),
                None => self.effect(expression),
            },
            S::Declaration(declaration) => self.declaration(declaration),
            S::Function(function) => self.reach_function_declaration(function, statement.span.start),
            S::Class(class) => {
                let register = self.code.temporary();
                self.class(class, Naming::None, register);
                class.name.into_iter().for_each(|name| self.initialize(self.binding(name), register.into()));
            }
            S::Block(block) => self.block(block, statement.span.start),
            S::If { test, consequent, alternate } => self.if_statement(test, consequent, alternate),
            S::Switch(switch) => self.switch(switch),
            S::Try(it) => self.try_statement(it, statement.span.start),
            S::With { object, scope, body } => {
                let register = self.push(object);
                self.code.at(statement.span.start);
                self.code.runtime(Runtime::ToObject, &[register.into()], Some(register));
                self.in_scope(scope, |this| {
                    this.initialize(this.binding(Name::WITH_OBJECT), register.into());
                    this.statement(body);
                });
            }
            S::Break(label) | S::Continue(label) => {
                let target = self.jump_label(label, matches!(statement.kind, S::Break(_)));
                self.code.jump(target);
            }
            S::Return(operand) => self.return_statement(operand, statement.span.end),
            S::Throw(operand) => {
                let value = self.operand(operand);
                self.code.at(statement.span.start);
                self.code.note(|debug, here| debug.throw_statements.push(here));
                self.code.emit(op::Throw { value });
            }
            S::Export(declaration) => self.statement(declaration),
            S::ExportDefault(value) => {
                let value = self.named(value, Naming::Fixed(b"default"), None);
                self.initialize(self.binding(Name::DEFAULT_EXPORT), value);
            }
        }
        self.code.release(mark);
    }

    fn reset_completion(&mut self) {
        if let Some(completion) = self.completion {
            self.code.set(completion, Literal::Undefined);
        }
    }

    fn block(&mut self, block: &'a Block<'a>, position: u32) {
        self.in_scope(&block.scope, |this| {
            if !block.scope.variables.is_empty() {
                this.hoist_functions(block.body, position);
            }
            this.statements(block.body);
        });
    }

    pub(super) fn declaration(&mut self, declaration: Declaration<'a>) {
        let mode = if declaration.kind == DeclarationKind::Var { Mode::Assign } else { Mode::Initialize };
        for &Declarator { target, value } in declaration.declarators {
            if value.is_some() || mode == Mode::Initialize {
                self.stop(value.unwrap_or(target).span.start);
            }
            match value {
                Some(value) => {
                    self.bind(target, mode, value.span, |this, hint| this.named(value, this.naming_for(target), hint))
                }
                None if mode == Mode::Initialize => {
                    self.bind(target, mode, target.span, |this, _| this.code.undefined())
                }
                None => {}
            }
        }
    }

    fn return_statement(&mut self, operand: Option<Expr<'a>>, end: u32) {
        let mut value = self.operand_or_undefined(operand);
        if operand.is_some() && self.info.is_async && self.info.is_generator {
            let awaited = self.code.temporary();
            self.await_value(awaited, value);
            value = awaited.into();
        }
        self.stop_for(StopKind::Return, end, Some(value));
        self.return_value(value);
    }

    fn if_statement(&mut self, test: Expr<'a>, consequent: Stmt<'a>, alternate: Option<Stmt<'a>>) {
        let only = if let S::Block(Block { body: [only], .. }) = consequent.kind { only } else { consequent };
        if let S::Break(label) | S::Continue(label) = only.kind
            && !self.is_debuggable()
        {
            let target = self.jump_label(label, matches!(only.kind, S::Break(_)));
            self.branch(test, true, target);
            return alternate.into_iter().for_each(|alternate| self.statement(alternate));
        }
        let Some(alternate) = alternate else {
            let done = self.code.label();
            self.branch(test, false, done);
            self.statement(consequent);
            return self.code.bind(done);
        };
        self.if_else(
            |this, otherwise| this.branch(test, false, otherwise),
            |this| this.statement(consequent),
            |this| this.statement(alternate),
        );
    }

    fn switch(&mut self, switch: &'a Switch<'a>) {
        let tests: Vec<_> = switch.cases.iter().filter_map(|case| case.test).collect();
        let subject = self.operand_before(switch.subject, &tests, None);
        self.in_scope(&switch.scope, |this| {
            switch.cases.iter().for_each(|case| this.hoist_functions(case.body, switch.subject.span.end));
            this.breakable(Vec::new(), true, None, |this| {
                let labels: Vec<_> = switch.cases.iter().map(|_| this.code.label()).collect();
                let cases = || switch.cases.iter().zip(labels.iter().copied());
                let default = cases().find(|(case, _)| case.test.is_none()).map(|(_, label)| label);
                let default = default.unwrap_or_else(|| this.jump_label(None, true));
                let tested: Vec<_> = cases().filter_map(|(case, label)| Some((case.test?, label))).collect();
                this.dispatch(subject, &tested, default);
                for (case, label) in cases() {
                    this.code.bind(label);
                    this.statements(case.body);
                    this.forget_initializations(case.body);
                }
            });
        });
    }

    /// Notes that the next case of a `switch` can be reached without running the declarations in `body`.
    fn forget_initializations(&mut self, body: &[Statement<'a>]) {
        let declares = body.iter().any(|statement| matches!(statement.kind, S::Declaration(_) | S::Class(_)));
        for local in self.scopes.last_mut().filter(|_| declares).into_iter().flat_map(|scope| scope.locals.values_mut())
        {
            if matches!(local.kind, VariableKind::Let | VariableKind::Const) {
                local.readiness = Readiness::Unknown;
            }
        }
    }

    fn dispatch(&mut self, subject: Source, cases: &[(Expr<'a>, Label)], default: Label) {
        if let Some((low, table)) = self.jump_table(cases, default) {
            return self.code.switch(subject, low, table, default);
        }
        for &(test, label) in cases {
            self.scoped(|this| {
                let value = this.operand(test);
                this.code.compare(op::JumpIfStrictEqual, (subject, value), true, label);
            });
        }
        self.code.jump(default);
    }

    fn jump_table(&self, cases: &[(Expr<'a>, Label)], default: Label) -> Option<(i32, Vec<Label>)> {
        let integer = |&(test, _): &(Expr<'a>, Label)| match self.literal_of(test)? {
            Literal::NumberBits(bits) => {
                Some(f64::from_bits(bits) as i32).filter(|&it| f64::from(it) == f64::from_bits(bits))
            }
            _ => None,
        };
        let values: Vec<i32> = cases.iter().map(integer).collect::<Option<_>>()?;
        let (low, high) = (*values.iter().min()?, *values.iter().max()?);
        let length = high.abs_diff(low) as usize + 1;
        if cases.len() < MIN_TABLE_CASES || length > cases.len() * MAX_TABLE_ENTRIES_PER_CASE {
            return None;
        }
        let mut table = vec![default; length];
        for (value, &(_, label)) in values.iter().zip(cases).rev() {
            table[value.abs_diff(low) as usize] = label;
        }
        Some((low, table))
    }

    fn try_statement(&mut self, statement: &'a Try<'a>, position: u32) {
        let guarded = |this: &mut Self| {
            let Some(catch) = &statement.catch else { return this.block(&statement.block, position) };
            let thrown = this.code.temporary();
            let handler = |this: &mut Self| {
                this.code.note_catch_clause();
                this.reset_completion();
                this.in_scope(&catch.scope, |this| {
                    if let Some(parameter) = catch.parameter {
                        this.bind(parameter, Mode::Initialize, parameter.span, |_, _| thrown.into());
                    }
                    this.block(&catch.block, catch.parameter.map_or(position, |parameter| parameter.span.end));
                });
            };
            this.try_catch(thrown, |this| this.block(&statement.block, position), handler);
        };
        let Some(finally) = &statement.finally else { return guarded(self) };
        self.with_finalizer(guarded, |this, _, _| {
            // The block's own value counts only if it ends by jumping out.
            let saved = this.completion.map(|completion| (completion, this.code.copied(completion)));
            this.reset_completion();
            this.block(finally, position);
            saved.into_iter().for_each(|(completion, value)| this.code.copy(completion, value));
        });
    }

    /// The statements of a function's body, noting when a derived constructor is sure to have its `this`.
    pub(super) fn body_statements(&mut self, mut body: &'a [Statement<'a>]) {
        let calls_super = |statement: &Statement<'a>| matches!(statement.kind, S::Expression(it) if matches!(it.kind, E::Call { callee, .. } if matches!(callee.kind, E::Super)));
        if let Some(index) = body.iter().take(disposal::first_using(body).unwrap_or(body.len())).position(calls_super) {
            self.statements(&body[..=index]);
            self.has_called_super = true;
            body = &body[index + 1..];
        }
        self.statements(body);
    }
}
