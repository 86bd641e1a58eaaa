//! Closures, as the function around them sees them: what describes each, and what it takes to compile one later.

use std::sync::{Arc, OnceLock};

use smallblock_syntax::ast::{self, ExpressionKind as E, Function, FunctionCode as Tree, Method, Span};
use smallblock_syntax::{self as syntax, Arena, Context, FunctionFlags, FunctionRecord, Limits, Names};

use super::classes::Home;
use super::layout::Link;
use super::naming::Naming;
use super::outline::Outline;
use super::scopes::{Enclosure, Storage};
use super::{Generator, Unit};
use crate::budget::Budget;
use crate::function::Recipe;
use crate::opcode as op;
use crate::{CompileError, Destination, FunctionCode, FunctionInfo, FunctionKind, Register, Runtime, Source, Text};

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
}
