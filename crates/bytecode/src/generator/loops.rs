//! Loops. `continue` always jumps forward, so the backward jumps of a loop are all at its end.

use smallblock_syntax::Name;
use smallblock_syntax::ast::{DeclarationKind, Expr, For, ForEach, ForEachKind, ForHead, Stmt};
use smallblock_syntax::scope::Usage;

use super::Generator;
use super::builder::{Label, Literal};
use super::effects::may_capture;
use super::layout::Role;
use super::patterns::Mode;
use super::scopes::Placement;
use crate::opcode as op;
use crate::opcode::IteratorSlot;
use crate::{Destination, Place, Register, Source};

impl<'a> Generator<'a> {
    /// Generates a loop's header, `body`, and at the target of `continue`, `end`, which is to jump to the header.
    fn repeat(&mut self, labels: Vec<Name>, body: impl FnOnce(&mut Self), end: impl FnOnce(&mut Self, Label)) {
        let on_continue = self.code.label();
        self.breakable(labels, true, Some(on_continue), |this| {
            let header = this.code.loop_header();
            this.scoped(body);
            this.code.bind(on_continue);
            end(this, header);
        });
    }

    fn leave_unless(&mut self, test: Expr<'a>) {
        let exit = self.jump_label(None, true);
        self.stop(test.span.start);
        self.branch(test, false, exit);
    }

    pub(super) fn while_loop(&mut self, labels: Vec<Name>, test: Expr<'a>, body: Stmt<'a>) {
        let iteration = |this: &mut Self| {
            this.leave_unless(test);
            this.statement(body);
        };
        self.repeat(labels, iteration, |this, header| this.code.jump(header));
    }

    pub(super) fn do_while_loop(&mut self, labels: Vec<Name>, body: Stmt<'a>, test: Expr<'a>) {
        let end = |this: &mut Self, header| {
            this.stop(test.span.start);
            this.branch(test, true, header);
        };
        self.repeat(labels, |this| this.statement(body), end);
    }

    pub(super) fn for_loop(&mut self, mut labels: Vec<Name>, statement: &'a For<'a>, start: u32) {
        // Iterations that never assign the variables cannot tell their copies apart.
        let needs_copies =
            statement.scope.variables.iter().any(|it| it.usage.contains(Usage::CAPTURED | Usage::ASSIGNED));
        let mut run = |this: &mut Self| {
            let next_iteration = |this: &mut Self| {
                if needs_copies {
                    this.copy_environment();
                }
            };
            next_iteration(this);
            let iteration = |this: &mut Self| {
                match statement.test {
                    Some(test) => this.leave_unless(test),
                    None => this.stop(start),
                }
                this.statement(&statement.body);
            };
            this.repeat(std::mem::take(&mut labels), iteration, |this, header| {
                next_iteration(this);
                statement.update.into_iter().for_each(|update| this.clause(update));
                this.code.jump(header);
            });
        };
        self.in_scope(&statement.scope, |this| {
            match statement.head {
                Some(ForHead::Declaration(head)) if head.kind.is_using() => {
                    return this.using(head, &mut run);
                }
                Some(ForHead::Declaration(head)) => this.declaration(head),
                Some(ForHead::Expression(head)) => this.clause(head),
                None => {}
            }
            run(this);
        });
    }

    /// An expression in the head of a `for`.
    fn clause(&mut self, expression: Expr<'a>) {
        self.stop(expression.span.start);
        self.effect(expression);
    }

    fn copy_environment(&mut self) {
        if let Some((layout, environment)) = self.scopes.last().and_then(|scope| scope.layout.as_ref())
            && let Place::Register(register) = environment.place()
        {
            self.code.emit(op::CopyEnvironment {
                destination: Destination(register),
                environment: *environment,
                size: layout.size,
            });
        }
    }

    pub(super) fn for_each_loop(&mut self, labels: Vec<Name>, statement: &'a ForEach<'a>) {
        let ForEach { kind, scope, head, subject, .. } = statement;
        if let ForHead::Declaration(declaration) = head
            && declaration.declarators.iter().any(|declarator| declarator.value.is_some())
        {
            self.declaration(*declaration);
        }
        self.stop(subject.span.start);
        let record = self.code.temporary();
        if may_capture(subject) {
            self.enter_scope(scope, Role::Scope(scope.kind), |_| Placement::Ordinary);
        } else {
            self.enter_dead_zone(scope);
        }
        self.evaluate_into(subject, record);
        self.leave_scope();

        let exhausted = self.code.label();
        self.code.at(subject.span.start);
        match kind {
            ForEachKind::In => {
                self.code.unary(op::ForInOpen, record, record);
                self.iterate(labels, statement, |this, key| {
                    this.code.plain(op::ForInStep, key, record);
                    this.code.test(op::JumpIfHole, key, true, exhausted);
                });
            }
            ForEachKind::Of => {
                self.code.about(subject.span);
                self.code.unary(op::IteratorOpen, record, record);
                let step = |this: &mut Self, value| {
                    let stepped = this.code.label();
                    this.code.unary(op::IteratorStepOrDefer, value, record);
                    this.code.test(op::JumpIfHole, value, false, stepped);
                    this.scoped(|this| this.call_next(record, value, exhausted));
                    this.code.bind(stepped);
                };
                self.with_cleanup(
                    |this| this.iterate(labels, statement, step),
                    |this, is_throwing| {
                        this.code.emit(op::IteratorClose { record: record.into(), quiet: is_throwing.into() })
                    },
                );
            }
            ForEachKind::AwaitOf => self.for_await(labels, statement, record, exhausted),
        }
        self.code.bind(exhausted);
    }

    /// The step that `IteratorStepOrDefer` leaves to bytecode. The record counts as done meanwhile, in case it throws.
    fn call_next(&mut self, record: Register, value: Register, exhausted: Label) {
        let (environment, other) = (record.into(), self.code.temporary());
        let get = |this: &mut Self, destination, slot: IteratorSlot| {
            let load =
                op::VariableLoad { destination: Destination(destination), environment, depth: 0, slot: slot as u32 };
            this.code.emit(op::GetVariable(load));
        };
        let set_position = |this: &mut Self, position: Literal<'a>| {
            let value = this.code.literal(position);
            this.code.emit(op::SetVariable { environment, depth: 0, slot: IteratorSlot::Position as u32, value });
        };
        get(self, other, IteratorSlot::Position);
        self.code.test(op::JumpIfHole, other, true, exhausted);
        set_position(self, Literal::Hole);
        get(self, other, IteratorSlot::Subject);
        get(self, value, IteratorSlot::Next);
        self.call_values(value, value.into(), other.into(), &[]);
        self.settle_iterator_result(value, false);
        self.get_named(other, value, b"done");
        self.code.test(op::JumpIfTruthy, other, true, exhausted);
        self.get_named(value, value, b"value");
        set_position(self, Literal::Undefined);
    }

    fn for_await(&mut self, labels: Vec<Name>, statement: &'a ForEach<'a>, iterable: Register, exhausted: Label) {
        let (iterator, next) = self.open_iterator(iterable.into(), statement.subject, true);
        // A throw from the iterator itself does not close it.
        let in_body = self.code.temporary();
        self.code.set(in_body, Literal::Boolean(false));
        let step = |this: &mut Self, value| {
            let result = this.code.temporary();
            this.code.set(in_body, Literal::Boolean(false));
            this.call_values(result, next.into(), iterator.into(), &[]);
            this.settle_iterator_result(result, true);
            this.get_named(value, result, b"done");
            this.code.test(op::JumpIfTruthy, value, true, exhausted);
            this.get_named(value, result, b"value");
            this.code.set(in_body, Literal::Boolean(true));
        };
        let close = |this: &mut Self, is_throwing: bool| {
            if !is_throwing {
                return this.close_iterator(iterator, true);
            }
            let (ignored, done) = (this.code.temporary(), this.code.label());
            this.code.test(op::JumpIfTruthy, in_body, false, done);
            this.try_catch(ignored, |this| this.close_iterator(iterator, true), |_| {});
            this.code.bind(done);
        };
        self.with_cleanup(|this| this.iterate(labels, statement, step), close);
    }

    /// The loop proper. `step` puts the next value in the register that it is given, or jumps out.
    fn iterate(&mut self, labels: Vec<Name>, statement: &'a ForEach<'a>, step: impl FnOnce(&mut Self, Register)) {
        let (target, kind) = match statement.head {
            ForHead::Declaration(declaration) => (declaration.declarators[0].target, declaration.kind),
            ForHead::Expression(target) => (target, DeclarationKind::Var),
        };
        let fetch = |this: &mut Self, hint| -> Register {
            let register = this.code.or_temporary(hint);
            this.code.at(target.span.start);
            this.scoped(|this| step(this, register));
            register
        };
        let iteration = |this: &mut Self| {
            this.stop(target.span.start);
            match kind {
                DeclarationKind::Let | DeclarationKind::Const => {
                    this.bind(target, Mode::Initialize, target.span, |this, hint| fetch(this, hint).into());
                }
                DeclarationKind::Var => {
                    let value: Source = fetch(this, None).into();
                    this.bind(target, Mode::Assign, target.span, |_, _| value);
                }
                DeclarationKind::Using | DeclarationKind::AwaitUsing => {
                    let resource = fetch(this, None);
                    return this.with_resource(resource, kind, None, |this| {
                        this.bind(target, Mode::Initialize, target.span, |_, _| resource.into());
                        this.statement(&statement.body);
                    });
                }
            }
            this.statement(&statement.body);
        };
        self.repeat(labels, |this| this.in_scope(&statement.scope, iteration), |this, header| this.code.jump(header));
    }
}
