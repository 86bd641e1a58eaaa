//! The top level of scripts and `eval` code.
//!
//! The `var`s and functions of a script or sloppy `eval` are *shared*: they belong to the global object, or to the
//! function that called `eval`, and the code finds them by name like any outer variable.

use std::sync::Arc;

use smallblock_syntax::Name;
use smallblock_syntax::ast::{Function, Program, Span, StatementKind};
use smallblock_syntax::scope::{ScopeKind, Variable, VariableKind};

use super::builder::Literal;
use super::layout::{Link, Role, chain};
use super::references::PropertyKey;
use super::scopes::{Binding, Placement};
use super::{Generator, Unit};
use crate::opcode as op;
use crate::{CompileError, Constant, FunctionInfo, FunctionKind, GlobalDeclaration, Runtime, Source};

/// Where a shared `var` lives.
enum Owner {
    Global,
    /// The calling function declares it too.
    Variable(Binding),
    /// It is a property of the object in this variable of the calling function.
    Object(Binding),
    /// A lexical declaration around the `eval` forbids it.
    Conflict,
}

pub(crate) fn script(unit: Unit<'_>, program: &Program<'_>) -> Result<Arc<FunctionInfo>, CompileError> {
    unit.top_level(FunctionKind::Script, program, None, |generator, program| generator.program(program))
}

pub(crate) fn eval(
    unit: Unit<'_>,
    program: &Program<'_>,
    outer: Option<Link>,
) -> Result<Arc<FunctionInfo>, CompileError> {
    unit.top_level(FunctionKind::Eval, program, outer, |generator, program| generator.program(program))
}

impl Unit<'_> {
    pub(super) fn top_level(
        self,
        kind: FunctionKind,
        program: &Program<'_>,
        outer: Option<Link>,
        generate: impl for<'a> FnOnce(&mut Generator<'a>, &'a Program<'a>),
    ) -> Result<Arc<FunctionInfo>, CompileError> {
        let mut info = self.blank_info(kind, Span { start: 0, end: self.source.text.len() as u32 }, b"");
        info.is_strict = program.is_strict;
        info.is_async = program.has_top_level_await;
        let mut generator = Generator::new(self, &info, outer, 0);
        generate(&mut generator, program);
        info.code = Arc::new(generator.finish(0)?).into();
        Ok(Arc::new(info))
    }
}

impl<'a> Generator<'a> {
    fn program(&mut self, program: &'a Program<'a>) {
        if self.outer.is_some() {
            self.load_outer_environment();
        }
        let (scope, body) = (&program.block.scope, program.block.body);
        let is_sloppy = !self.info.is_strict;
        let is_shared =
            |variable: &Variable| scope.kind == ScopeKind::Script || (is_sloppy && !variable.kind.is_lexical());
        self.declare_shared(scope.variables.iter().filter(|variable| is_shared(variable)));
        self.enter_scope(scope, Role::Scope(scope.kind), |it| {
            if is_shared(it) { Placement::Elsewhere } else { Placement::Ordinary }
        });
        self.hoist_functions(body, 0);

        // What comes before the last expression statement cannot be the program's value.
        let last_value = body.iter().rposition(|statement| matches!(statement.kind, StatementKind::Expression(_)));
        let (ignored, counted) = body.split_at(last_value.unwrap_or(0));
        self.statements(ignored);
        let completion = self.code.temporary();
        self.code.name_register(completion, Name::COMPLETION);
        self.code.set(completion, Literal::Undefined);
        self.completion = Some(completion);
        self.statements(counted);
        self.stop_at_end(Some(completion.into()));
        self.code.emit(op::Return { value: completion.into() });
    }

    fn shares_vars(&self, kind: ScopeKind) -> bool {
        kind == ScopeKind::Script || (kind == ScopeKind::Eval && !self.info.is_strict)
    }

    pub(super) fn is_in_shared_var_scope(&self) -> bool {
        self.scopes.last().is_some_and(|scope| self.shares_vars(scope.kind))
    }

    fn owner(&self, name: Name) -> Owner {
        for seen in chain(self.outer.as_ref()) {
            let found = self.find_outer(seen, name).filter(|binding| binding.kind != VariableKind::OwnName);
            if found.is_some_and(|binding| binding.kind.is_lexical() || seen.layout.role == Role::Parameters) {
                return Owner::Conflict;
            }
            if let Some(object) = self.find_outer(seen, Name::EVAL_VARIABLES) {
                return found.map_or(Owner::Object(object), Owner::Variable);
            }
        }
        Owner::Global
    }

    fn declare_shared(&mut self, variables: impl Iterator<Item = &'a Variable>) {
        let mut globals = Vec::new();
        for &Variable { name, kind, .. } in variables {
            let declaration = match kind {
                VariableKind::Function => GlobalDeclaration::Function,
                VariableKind::BlockFunctionVar => GlobalDeclaration::BlockFunction,
                VariableKind::Let => GlobalDeclaration::Let,
                VariableKind::Const => GlobalDeclaration::Const,
                _ => GlobalDeclaration::Var,
            };
            match self.owner(name) {
                Owner::Global => {
                    globals.extend(
                        [Literal::String(self.text(name)), Literal::number(declaration as u8)]
                            .map(Literal::to_constant),
                    );
                }
                Owner::Object(object) => self.scoped(|this| this.add_eval_variable(object, name)),
                Owner::Conflict if declaration != GlobalDeclaration::BlockFunction => {
                    let message = format!("Identifier '{}' has already been declared", self.unit.names.display(name));
                    self.fail(CompileError::Syntax { message, span: 0..0 });
                }
                Owner::Conflict | Owner::Variable(_) => {}
            }
        }
        if !globals.is_empty() {
            let arguments = [self.code.unshared(Constant::Array(globals.into())), self.deletable()];
            self.code.runtime(Runtime::DeclareGlobals, &arguments, None);
        }
    }

    fn deletable(&mut self) -> Source {
        self.code.literal(Literal::Boolean(self.info.kind == FunctionKind::Eval))
    }

    fn add_eval_variable(&mut self, object: Binding, name: Name) {
        let (object, key) = (self.read(object, None), self.code.literal(Literal::String(self.text(name))));
        let (found, done, undefined) = (self.code.temporary(), self.code.label(), self.code.undefined());
        self.get_keyed(op::In, found, object, key);
        self.code.test(op::JumpIfTruthy, found, true, done);
        self.set(object, PropertyKey::Name(self.text(name)), undefined);
        self.code.bind(done);
    }

    /// Stores a declared function in a shared `var`.
    pub(super) fn store_shared_var(&mut self, name: Name, closure: Source, is_from_block: bool) {
        match self.owner(name) {
            Owner::Global => {
                let name = self.code.literal(Literal::String(self.text(name)));
                if is_from_block {
                    return self.code.runtime(Runtime::SetGlobalBlockFunction, &[name, closure], None);
                }
                let deletable = self.deletable();
                self.code.runtime(Runtime::InitializeGlobalFunction, &[name, closure, deletable], None);
            }
            Owner::Variable(binding) => self.write(binding, closure),
            Owner::Object(object) => {
                let object = self.read(object, None);
                self.set(object, PropertyKey::Name(self.text(name)), closure);
            }
            Owner::Conflict => {}
        }
    }

    /// Where sloppy code reaches a function declared in a block, the function is copied to the `var` of its name.
    pub(super) fn reach_function_declaration(&mut self, function: &Function<'a>, start: u32) {
        let var_scope = self.scopes.iter().rev().find(|scope| scope.kind.holds_vars());
        let Some((name, scope)) = function.name.zip(var_scope) else { return };
        if scope.block_functions.binary_search(&start).is_err() {
            return;
        }
        let own = if self.shares_vars(scope.kind) { None } else { scope.find(name, start) };
        let closure = self.read_unchecked(self.binding(name), None);
        match own {
            Some(variable) => self.write(variable, closure),
            None => self.store_shared_var(name, closure, true),
        }
    }
}
