//! `using` declarations. Each resource is a `finally` around all that follows it in its scope.
//!
//! A nullish `await using` resource has nothing to await, but its scope must still await once. Where a scope has several
//! resources, a *debt* register follows that. <https://tc39.es/proposal-explicit-resource-management/#sec-disposeresources>

use smallblock_syntax::ast::{Declaration, DeclarationKind, Declarator, Statement, StatementKind as S};

use super::Generator;
use super::builder::Literal;
use super::control::THROWN;
use super::patterns::Mode;
use crate::{Register, Runtime, opcode as op};

const NOTHING_OWED: Literal<'static> = Literal::Undefined;
const AWAIT_OWED: Literal<'static> = Literal::Boolean(true);
const HAS_AWAITED: Literal<'static> = Literal::Boolean(false);

fn as_using<'a>(statement: &Statement<'a>) -> Option<Declaration<'a>> {
    if let S::Declaration(declaration) = statement.kind {
        Some(declaration).filter(|it| it.kind.is_using())
    } else {
        None
    }
}

pub(super) fn first_using(statements: &[Statement<'_>]) -> Option<usize> {
    statements.iter().position(|statement| as_using(statement).is_some())
}

impl<'a> Generator<'a> {
    /// The statements of a scope, from its first `using` on.
    pub(super) fn disposing_statements(&mut self, statements: &'a [Statement<'a>]) {
        let declarations: Vec<_> = statements.iter().filter_map(as_using).collect();
        self.with_debt(&declarations, |this, debt| this.statements_with_debt(statements, debt));
    }

    /// The only `using` declaration of its scope, and `rest` as the code that uses its resources.
    pub(super) fn using(&mut self, declaration: Declaration<'a>, rest: &mut dyn FnMut(&mut Self)) {
        self.with_debt(&[declaration], |this, debt| this.resources(declaration, debt, rest));
    }

    fn with_debt(&mut self, declarations: &[Declaration<'a>], body: impl FnOnce(&mut Self, Option<Register>)) {
        let count: usize = declarations.iter().map(|it| it.declarators.len()).sum();
        if count == 1 || declarations.iter().all(|it| it.kind == DeclarationKind::Using) {
            return body(self, None);
        }
        let debt = self.code.temporary();
        self.code.set(debt, NOTHING_OWED);
        self.with_finalizer(|this| body(this, Some(debt)), |this, _, _| this.pay(debt));
    }

    fn pay(&mut self, debt: Register) {
        let (done, undefined) = (self.code.label(), self.code.undefined());
        self.code.compare_to(debt, AWAIT_OWED, false, done);
        self.await_value(debt, undefined);
        self.code.set(debt, NOTHING_OWED);
        self.code.bind(done);
    }

    fn statements_with_debt(&mut self, statements: &'a [Statement<'a>], debt: Option<Register>) {
        for (index, statement) in statements.iter().enumerate() {
            if let Some(declaration) = as_using(statement) {
                let rest = &statements[index + 1..];
                return self.resources(declaration, debt, &mut |this| this.statements_with_debt(rest, debt));
            }
            self.statement(statement);
        }
    }

    fn resources(&mut self, declaration: Declaration<'a>, debt: Option<Register>, rest: &mut dyn FnMut(&mut Self)) {
        if self.must_stop() {
            return;
        }
        let [Declarator { target, value: Some(value) }, others @ ..] = declaration.declarators else {
            return rest(self);
        };
        let resource = self.code.temporary();
        self.named_into(value, self.naming_for(target), resource);
        self.code.at(value.span.start);
        self.with_resource(resource, declaration.kind, debt, |this| {
            this.bind(target, Mode::Initialize, value.span, |_, _| resource.into());
            this.resources(Declaration { declarators: others, ..declaration }, debt, rest);
        });
    }

    /// Disposes of a resource after `rest`.
    pub(super) fn with_resource(
        &mut self,
        resource: Register,
        kind: DeclarationKind,
        debt: Option<Register>,
        rest: impl FnOnce(&mut Self),
    ) {
        let is_async = kind == DeclarationKind::AwaitUsing;
        let (disposer, flag) = (self.code.temporary(), self.code.literal(Literal::Boolean(is_async)));
        self.code.runtime(Runtime::GetDisposer, &[resource.into(), flag], Some(disposer));
        self.with_finalizer(rest, |this, way, value| {
            this.try_catch(
                disposer,
                |this| this.dispose(resource, disposer, is_async, debt),
                |this| {
                    let alone = this.code.label();
                    this.code.compare_to(way, Literal::number(THROWN), false, alone);
                    this.code.runtime(Runtime::NewSuppressedError, &[disposer.into(), value.into()], Some(disposer));
                    this.code.bind(alone);
                    this.code.emit(op::Throw { value: disposer.into() });
                },
            );
        });
    }

    /// Overwrites `disposer`.
    fn dispose(&mut self, resource: Register, disposer: Register, is_async: bool, debt: Option<Register>) {
        let (absent, done) = (self.code.label(), self.code.label());
        self.code.test(op::JumpIfNullish, disposer, true, absent);
        if let Some(debt) = debt.filter(|_| !is_async) {
            self.pay(debt);
        }
        self.call_values(disposer, disposer.into(), resource.into(), &[]);
        if let Some(debt) = debt.filter(|_| is_async) {
            self.code.set(debt, HAS_AWAITED);
            self.await_value(disposer, disposer.into());
            self.code.jump(done);
            self.code.bind(absent);
            self.code.compare_to(debt, HAS_AWAITED, true, done);
            self.code.set(debt, AWAIT_OWED);
        } else {
            self.code.bind(absent);
            if is_async {
                self.await_value(disposer, disposer.into());
            }
        }
        self.code.bind(done);
    }
}
