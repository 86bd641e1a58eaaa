//! A function's own prologue, parameters and end.

use smallblock_syntax::ast::{self, Expr, ExpressionKind as E, FunctionCode as Tree};
use smallblock_syntax::scope::{Scope, Usage, Variable, VariableKind};
use smallblock_syntax::{FunctionFlags, FunctionRecord, Name};

use super::Generator;
use super::builder::{Builder, Literal};
use super::layout::Role;
use super::patterns::Mode;
use super::scopes::{Placement, Storage};
use crate::opcode as op;
use crate::{Constant, Destination, ErrorClass, FunctionKind, Register, Runtime};

impl<'a> Generator<'a> {
    fn is_constructor(&self) -> bool {
        matches!(self.info.kind, FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor)
    }

    /// A function that uses nothing but globals needs no environment, and its closures need not keep one alive.
    pub(super) fn needs_outer_scopes(&self, record: &FunctionRecord) -> bool {
        let is_outer = |name| name == Name::DIRECT_EVAL || !matches!(self.binding(name).storage, Storage::Global);
        self.outer.is_some()
            && (self.is_debuggable()
                || record.flags.contains(FunctionFlags::USES_HOME_OBJECT)
                || (self.is_constructor() && self.field_initializer().is_some())
                || self.may_search_objects()
                || record.free_variables.iter().any(|reference| is_outer(reference.name)))
    }

    /// Rejects a call without `new`, and gives a base class's instance its fields. Returns `new.target`.
    pub(super) fn constructor_prologue(&mut self) -> Register {
        let new_target = self.code.temporary();
        self.code.emit(op::LoadNewTarget { destination: Destination(new_target) });
        let message = match self.info.name.to_string() {
            name if name.is_empty() => "Class constructors cannot be invoked without 'new'".into(),
            name => format!("Class constructor {name} cannot be invoked without 'new'"),
        };
        self.throw_unless(
            |this, pass| this.code.test(op::JumpIfNullish, new_target, false, pass),
            ErrorClass::Type,
            &message,
        );
        if self.info.kind == FunctionKind::BaseConstructor {
            self.initialize_fields(Register::THIS.into());
        }
        new_target
    }

    pub(super) fn function(&mut self, tree: &'a Tree<'a>, body_start: u32) {
        if !self.is_async_function() {
            return self.parameters_and_body(tree, body_start);
        }
        let (coroutine, result) = (self.new_coroutine(), self.code.temporary());
        self.try_catch(
            result,
            |this| {
                this.parameters_and_body(tree, body_start);
                (0..this.scopes.len()).for_each(|_| this.leave_scope());
            },
            |this| {
                this.code.runtime(Runtime::AsyncReject, &[coroutine.into(), result.into()], Some(result));
                this.code.emit(op::Return { value: result.into() });
            },
        );
    }

    fn parameters_and_body(&mut self, tree: &'a Tree<'a>, body_start: u32) {
        let new_target = self.is_constructor().then(|| self.constructor_prologue());
        self.enter_function_scope(&tree.scope, tree.parameters, new_target);
        if let Some(scope) = &tree.body_scope {
            self.bind_parameters(tree.parameters);
            self.enter_body_scope(scope);
        }
        self.hoist_functions(tree.body, body_start);
        if self.info.is_generator {
            self.new_coroutine();
            self.suspend_at_start();
        }
        if self.info.kind == FunctionKind::DerivedConstructor {
            return self.derived_constructor_body(tree.body);
        }
        self.statements(tree.body);
        self.stop_at_end(None);
        let undefined = self.code.undefined();
        self.return_value(undefined);
    }

    /// The result is checked after the body, where none of the body's handlers can catch the error.
    fn derived_constructor_body(&mut self, body: &'a [ast::Statement<'a>]) {
        let result = self.code.temporary();
        let returns = self.region(result, |this| this.body_statements(body));
        self.stop_at_end(None);
        let instance = self.implicit(Name::THIS, None);
        if !self.has_called_super {
            let (present, undefined) = (self.code.label(), self.code.undefined());
            self.code.test(op::JumpIfHole, instance, false, present);
            self.code.at(self.info.span.start);
            self.code.runtime(Runtime::DerivedResult, &[undefined, instance], Some(result));
            self.code.emit(op::Return { value: result.into() });
            self.code.bind(present);
        }
        self.code.emit(op::Return { value: instance });
        for (_, label) in returns {
            self.code.bind(label);
            let instance = self.implicit(Name::THIS, None);
            self.code.runtime(Runtime::DerivedResult, &[result.into(), instance], Some(result));
            self.code.emit(op::Return { value: result.into() });
        }
    }

    /// Enters the scope of a function or class initializer, and gives values to all that it declares implicitly.
    pub(super) fn enter_function_scope(
        &mut self,
        scope: &Scope<'a>,
        parameters: &'a [Expr<'a>],
        new_target: Option<Register>,
    ) {
        let is_simple = self.info.has_simple_parameters;
        let positions: foldhash::HashMap<Name, usize> = (parameters.iter().enumerate())
            .filter_map(|(index, parameter)| {
                let target = if let E::Assign { target, .. } = parameter.kind { target } else { parameter };
                if let E::Identifier(name) = target.kind { Some((name, index)) } else { None }
            })
            .collect();
        let argument =
            |name| positions.get(&name).map(|index| Builder::register(Register::FIRST_ARGUMENT.index() + index));
        // An unmapped object behaves the same as long as neither it nor a parameter is written.
        let arguments = scope.variables.iter().find(|variable| variable.kind == VariableKind::Arguments);
        let is_written = |it: &Variable| it.kind == VariableKind::Parameter && it.usage.contains(Usage::ASSIGNED);
        let is_mapped = !self.info.is_strict
            && is_simple
            && !parameters.is_empty()
            && arguments.is_some_and(|it| it.usage.contains(Usage::ESCAPES) || scope.variables.iter().any(is_written));
        let place = |variable: &Variable| match (variable.kind, variable.name) {
            (VariableKind::Parameter, _) if is_mapped => Placement::Aliased,
            (VariableKind::Parameter, name) => argument(name).map_or(Placement::Ordinary, Placement::Arrives),
            (VariableKind::OwnName, _) | (_, Name::ACTIVE_FUNCTION) => Placement::Arrives(Register::CALLEE),
            (_, Name::THIS) => Placement::Arrives(Register::THIS),
            (_, Name::NEW_TARGET) => new_target.map_or(Placement::Ordinary, Placement::Arrives),
            (_, Name::HOME_OBJECT) => Placement::Elsewhere,
            _ => Placement::Ordinary,
        };
        self.enter_scope(scope, if is_simple { Role::Scope(scope.kind) } else { Role::Parameters }, place);

        for variable in scope.variables {
            let arriving = match (variable.kind, variable.name) {
                (VariableKind::Parameter, name) => argument(name).filter(|_| is_simple),
                (_, Name::THIS) if self.info.kind == FunctionKind::DerivedConstructor => None,
                _ => match place(variable) {
                    Placement::Arrives(register) => Some(register),
                    _ => None,
                },
            };
            if variable.name == Name::THIS && !self.info.is_strict {
                self.code.unary(op::ToThis, Register::THIS, Register::THIS);
            }
            match (arriving, variable.kind) {
                (Some(register), _) => {
                    let slot = self.scopes.last().and_then(|scope| scope.find_slot(variable.name, 0));
                    slot.into_iter().for_each(|slot| self.write(slot, register.into()));
                }
                (None, VariableKind::Arguments) if is_mapped => self.map_arguments(parameters, &positions),
                (None, VariableKind::Arguments | VariableKind::Implicit) => self.create_implicit(variable.name),
                (None, _) => {}
            }
        }
    }

    /// Gives an implicit variable of the innermost scope a value that does not arrive in a register.
    fn create_implicit(&mut self, name: Name) {
        let Some(binding) = self.scopes.last().and_then(|scope| scope.find(name, 0)) else { return };
        let mark = self.code.mark();
        let own = if let Storage::Register(register) = binding.storage { Some(register) } else { None };
        let register = self.code.or_temporary(own);
        match name {
            Name::NEW_TARGET => self.code.emit(op::LoadNewTarget { destination: Destination(register) }),
            Name::EVAL_VARIABLES => self.code.runtime(Runtime::NewVariableObject, &[], Some(register)),
            Name::ARGUMENTS
                if own.is_some() && !self.info.is_async && !self.info.is_generator && !self.is_debuggable() =>
            {
                self.code.keeps_arguments = true;
                self.lazy_arguments = own;
                self.code.set(register, Literal::Hole);
            }
            Name::ARGUMENTS => self.new_arguments(register),
            _ => return self.code.release(mark),
        }
        self.write(binding, register.into());
        self.code.release(mark);
    }

    fn map_arguments(&mut self, parameters: &[Expr<'a>], positions: &foldhash::HashMap<Name, usize>) {
        let slot = |(index, parameter): (usize, &Expr<'a>)| match parameter.kind {
            E::Identifier(name) if positions.get(&name) == Some(&index) => match self.binding(name).storage {
                Storage::Slot(address) => Constant::Number(address.slot.into()),
                _ => Constant::Number(-1.0),
            },
            _ => Constant::Number(-1.0),
        };
        let slots = Constant::Array(parameters.iter().enumerate().map(slot).collect());
        self.scoped(|this| {
            let (object, slots) = (this.code.temporary(), this.code.unshared(slots));
            this.new_arguments(object);
            this.code.runtime(Runtime::MapArguments, &[object.into(), this.enclosure(None).environment, slots], None);
            this.write(this.binding(Name::ARGUMENTS), object.into());
        });
    }

    fn bind_parameters(&mut self, parameters: &'a [Expr<'a>]) {
        for (index, &parameter) in parameters.iter().enumerate() {
            if let E::Spread(rest) = parameter.kind {
                self.code.keeps_arguments = true;
                self.bind(rest, Mode::Initialize, rest.span, |this, hint| {
                    let array = this.code.or_temporary(hint);
                    this.code.emit(op::NewRest { destination: Destination(array), first: index as u16 });
                    array.into()
                });
            } else {
                let argument = Builder::register(Register::FIRST_ARGUMENT.index() + index);
                self.bind(parameter, Mode::Initialize, parameter.span, |_, _| argument.into());
            }
        }
    }

    /// A `var` in the body starts with the value of the parameter of its name.
    fn enter_body_scope(&mut self, scope: &Scope<'a>) {
        let parameter = |this: &Self, variable: &Variable| {
            let found = this.scopes.last()?.find(variable.name, 0)?;
            (variable.kind == VariableKind::Var && found.kind != VariableKind::OwnName).then_some(found)
        };
        let copies: foldhash::HashMap<_, _> =
            scope.variables.iter().filter_map(|it| Some((it.name, parameter(self, it)?))).collect();
        self.enter_scope(scope, Role::Scope(scope.kind), |variable| {
            let is_written_twice = copies.contains_key(&variable.name) && variable.usage.contains(Usage::CAPTURED);
            if is_written_twice { Placement::Aliased } else { Placement::Ordinary }
        });
        self.create_implicit(Name::EVAL_VARIABLES);
        for &parameter in scope.variables.iter().filter_map(|variable| copies.get(&variable.name)) {
            self.scoped(|this| {
                let value = this.read_unchecked(parameter, None);
                this.write(this.binding(parameter.name), value);
            });
        }
    }
}
