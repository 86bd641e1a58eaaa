//! Closures, and a function's own prologue, parameters and end.

use std::sync::{Arc, OnceLock};

use smallblock_syntax::ast::{self, Expr, ExpressionKind as E, Function, FunctionCode as Tree, Method, Span};
use smallblock_syntax::scope::{Scope, Usage, Variable, VariableKind};
use smallblock_syntax::{self as syntax, Arena, Context, FunctionFlags, FunctionRecord, Limits, Name, Names};

use super::builder::{Builder, Literal};
use super::classes::Home;
use super::layout::{Link, Role};
use super::naming::Naming;
use super::outline::Outline;
use super::patterns::Mode;
use super::scopes::{Enclosure, Placement, Storage};
use super::{Generator, Unit};
use crate::budget::Budget;
use crate::function::Recipe;
use crate::opcode as op;
use crate::{
    CompileError, Constant, Destination, ErrorClass, FunctionCode, FunctionInfo, FunctionKind, Register, Runtime,
    Source, Text,
};

/// What it takes to compile a function later.
#[derive(Debug)]
pub(crate) struct Deferred {
    pub record: Arc<FunctionRecord>,
    pub names: Arc<Names>,
    pub outer: Option<Link>,
    pub in_module: bool,
    /// For a constructor, how many fields its class has.
    pub field_count: usize,
}

impl Deferred {
    pub(crate) fn compile(&self, info: &FunctionInfo, limits: Limits<'_>) -> Result<FunctionCode, CompileError> {
        self.compile_into(None, info, limits)
    }

    fn compile_into(
        &self,
        outline: Option<&Outline>,
        info: &FunctionInfo,
        limits: Limits<'_>,
    ) -> Result<FunctionCode, CompileError> {
        let arena = Arena::new();
        let parsed = syntax::parse_function(&arena, &info.source.text, &self.names, &self.record, limits)?;
        let Some(tree) = parsed.root.code else { unreachable!("the function that is asked for is never skipped") };
        let budget = &Budget::after(&parsed, &arena, limits);
        let unit = Unit {
            source: &info.source,
            names: &parsed.names,
            records: &parsed.functions,
            budget,
            in_module: self.in_module,
            outline,
        };
        // The record of a cached function is incomplete until this parse.
        let record = &parsed.functions[parsed.root.record as usize];
        self.generate(unit, info, record, tree).inspect(|_| budget.settle(&info.source))
    }

    fn generate<'a>(
        &self,
        unit: Unit<'a>,
        info: &'a FunctionInfo,
        record: &FunctionRecord,
        tree: &'a Tree<'a>,
    ) -> Result<FunctionCode, CompileError> {
        let mut generator = Generator::new(unit, info, self.outer.clone(), record.parameter_count as usize);
        if generator.needs_outer_scopes(record) {
            generator.load_outer_environment()
        } else {
            generator.outer = None
        }
        generator.function(tree, record.body_start);
        generator.finish(self.field_count)
    }
}

/// The only function of a source made by the `Function` constructor.
pub(crate) fn dynamic_function(unit: Unit<'_>, program: &ast::Program<'_>) -> Result<Arc<FunctionInfo>, CompileError> {
    let [
        ast::Statement {
            kind: ast::StatementKind::Expression(ast::Expression { kind: E::Function(function), .. }),
            ..
        },
    ] = program.block.body
    else {
        unreachable!("that goal yields one function expression")
    };
    unit.function_info(function, function.name.map_or(&[], |name| unit.names.text(name)), None, None).map(Arc::new)
}

impl Unit<'_> {
    /// A strict function without parameters or code, to be adjusted.
    pub(super) fn blank_info(&self, kind: FunctionKind, span: Span, name: &[u8]) -> FunctionInfo {
        FunctionInfo {
            source: self.source.clone(),
            span: span.start..span.end,
            name: Text::from_wtf8(name),
            inferred_name: None,
            length: 0,
            kind,
            is_strict: true,
            is_async: false,
            is_generator: false,
            has_simple_parameters: true,
            code: OnceLock::new(),
            recipe: Recipe::None,
        }
    }

    /// `class` gives a constructor the span and the number of fields of its class.
    pub(super) fn function_info(
        &self,
        function: &Function<'_>,
        name: &[u8],
        outer: Option<Link>,
        class: Option<(Span, usize)>,
    ) -> Result<FunctionInfo, CompileError> {
        use syntax::FunctionKind as K;
        let record = self.records[function.record as usize].clone();
        let kind = match record.kind {
            K::Declaration | K::Expression => FunctionKind::Normal,
            K::Arrow => FunctionKind::Arrow,
            K::Method | K::Getter | K::Setter => FunctionKind::Method,
            K::BaseConstructor => FunctionKind::BaseConstructor,
            K::DerivedConstructor => FunctionKind::DerivedConstructor,
        };
        let (span, field_count) = class.unwrap_or((record.span, 0));
        let mut info = self.blank_info(kind, span, name);
        info.length = record.length as u16;
        info.is_strict = record.context.contains(Context::STRICT);
        info.is_async = record.flags.contains(FunctionFlags::ASYNC);
        info.is_generator = record.flags.contains(FunctionFlags::GENERATOR);
        info.has_simple_parameters = record.flags.contains(FunctionFlags::SIMPLE_PARAMETERS);
        let deferred = Deferred { record, names: self.names.clone(), outer, in_module: self.in_module, field_count };
        match function.code {
            Some(tree) => info.code = Arc::new(deferred.generate(*self, &info, &deferred.record, tree)?).into(),
            None if self.outline.is_some() => {
                info.code = Arc::new(deferred.compile_into(self.outline, &info, self.budget.limits)?).into()
            }
            None => info.recipe = Recipe::Deferred(deferred),
        }
        Ok(info)
    }
}

impl<'a> Generator<'a> {
    fn start_of(&self, function: &Function<'a>) -> u32 {
        self.unit.records[function.record as usize].span.start
    }

    pub(super) fn function_expression(
        &mut self,
        function: &'a Function<'a>,
        naming: Naming<'a>,
        destination: Register,
    ) {
        let enclosure = self.enclosure(Some(self.start_of(function)));
        let naming = self.suggestions.remove(&function.record).unwrap_or(naming);
        self.closure(function, self.own_naming(function.name, naming), ast::MethodKind::Method, enclosure, destination);
    }

    pub(super) fn method(
        &mut self,
        method: &'a Method<'a>,
        naming: Naming<'a>,
        home: Option<&Home>,
        destination: Register,
    ) {
        let position = self.start_of(method.function);
        let home = home.filter(|_| self.uses_home_object(method.function));
        let enclosure = home.map_or_else(|| self.enclosure(Some(position)), |home| home.enclosure(position));
        self.scoped(|this| this.closure(method.function, naming, method.kind, enclosure, destination));
    }

    pub(super) fn function_declaration(&mut self, function: &'a Function<'a>, scope_start: u32) {
        let Some(name) = function.name else { return };
        let binding = (!self.is_in_shared_var_scope()).then(|| self.binding(name));
        let register = match binding.map(|binding| binding.storage) {
            Some(Storage::Register(register)) => register,
            _ => self.code.temporary(),
        };
        let (naming, enclosure) = (self.own_naming(function.name, Naming::None), self.enclosure(Some(scope_start)));
        self.closure(function, naming, ast::MethodKind::Method, enclosure, register);
        match binding {
            Some(binding) => self.write(binding, register.into()),
            None => self.store_shared_var(name, register.into(), false),
        }
    }

    fn closure(
        &mut self,
        function: &'a Function<'a>,
        naming: Naming<'a>,
        kind: ast::MethodKind,
        enclosure: Enclosure,
        destination: Register,
    ) {
        let name = if let Naming::Fixed(name) = naming { name } else { &[] };
        let name = match kind {
            ast::MethodKind::Method => name,
            ast::MethodKind::Getter => &[b"get ", name].concat(),
            ast::MethodKind::Setter => &[b"set ", name].concat(),
        };
        let info = self.unit.function_info(function, name, enclosure.link, None);
        self.new_closure(info, naming, enclosure.environment, destination);
        self.name_at_run_time(destination, naming, kind);
    }

    pub(super) fn new_closure(
        &mut self,
        info: Result<FunctionInfo, CompileError>,
        naming: Naming<'a>,
        environment: Source,
        destination: Register,
    ) {
        match info {
            Ok(info) if self.code.is_reachable() => {
                let (function, feedback) = (self.code.functions.len() as u32, self.code.feedback());
                self.code.functions.push(Arc::new(FunctionInfo { inferred_name: self.inferred_name(naming), ..info }));
                self.code.emit(op::NewClosure {
                    destination: Destination(destination),
                    function,
                    environment,
                    feedback,
                });
            }
            Ok(_) => {}
            Err(error) => self.fail(error),
        }
    }

    pub(super) fn name_at_run_time(&mut self, closure: Register, naming: Naming<'a>, kind: ast::MethodKind) {
        if let Naming::Computed(key) = naming {
            let kind = self.method_kind(kind);
            self.code.runtime(Runtime::SetFunctionName, &[closure.into(), key, kind], None);
        }
    }

    fn is_constructor(&self) -> bool {
        matches!(self.info.kind, FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor)
    }

    /// A function that uses nothing but globals needs no environment, and its closures need not keep one alive.
    fn needs_outer_scopes(&self, record: &FunctionRecord) -> bool {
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

    fn function(&mut self, tree: &'a Tree<'a>, body_start: u32) {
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
