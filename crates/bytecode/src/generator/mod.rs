//! The bytecode generator: one pass over the tree of one function.
//!
//! A register that holds a variable is an operand as it stands, and is written only with an expression's final
//! result, so no operand or handler sees a half-computed value in it. Generation never stops midway: running out of
//! stack or budget records an error and skips the subtree, and the code is then thrown away.

mod builder;
mod calls;
mod classes;
mod closures;
mod conditions;
mod control;
mod coroutines;
mod disposal;
mod effects;
mod expressions;
mod functions;
mod layout;
mod literals;
mod loops;
mod modules;
mod naming;
pub(crate) mod outline;
mod patterns;
mod programs;
mod references;
mod scopes;
mod statements;
mod stops;
mod variables;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use smallblock_syntax::ast::Expr;
use smallblock_syntax::{FunctionRecord, Name, Names};

use crate::budget::Budget;
use crate::debug::DebugInfo;
use crate::opcode as op;
use crate::{CompileError, Destination, FunctionCode, FunctionInfo, Liveness, Register, Source, SourceFile};
use builder::{Builder, Label};
pub(crate) use closures::{Deferred, dynamic_function};
use control::Control;
pub(crate) use layout::{Layout, Link, Role, Slot, UNKNOWN_POSITION, chain};
pub(crate) use modules::module;
use naming::Naming;
use outline::Outline;
pub(crate) use programs::{eval, script};
use scopes::OpenScope;

/// What all the functions generated from one parse share.
#[derive(Clone, Copy)]
pub(crate) struct Unit<'a> {
    pub source: &'a Arc<SourceFile>,
    pub names: &'a Arc<Names>,
    pub records: &'a [Arc<FunctionRecord>],
    pub budget: &'a Budget<'a>,
    /// Whether the outermost code is a module, where `this` is `undefined`.
    pub in_module: bool,
    /// Present only for a tool that shows the scopes.
    pub outline: Option<&'a Outline>,
}

struct Generator<'a> {
    unit: Unit<'a>,
    info: &'a FunctionInfo,
    code: Builder<'a>,
    error: Option<CompileError>,
    /// The scopes around the function, and the environment of the innermost.
    outer: Option<Link>,
    outer_environment: Source,
    scopes: Vec<OpenScope<'a>>,
    controls: Vec<Control>,
    /// Differs from the function's strictness in the heritage and keys of a class.
    is_strict: bool,
    parameter_count: usize,
    coroutine: Option<Register>,
    /// The value of a script or `eval`, while the statements being generated can still decide it.
    completion: Option<Register>,
    /// Where the innermost optional chain goes when it is cut short.
    chain_exit: Option<Label>,
    /// The register of an `arguments` variable that holds the hole until the object is needed.
    lazy_arguments: Option<Register>,
    /// In a derived constructor, whether every path to here has called `super`.
    has_called_super: bool,
    /// The names assigned by `this.name = ...`.
    own_properties: HashSet<&'a [u8]>,
    /// Names for functions that are yet to be generated, by their records.
    suggestions: HashMap<u32, Naming<'a>>,
    /// The unfinished operators of left-nested chains.
    spine: Vec<Expr<'a>>,
}

impl<'a> Generator<'a> {
    fn new(unit: Unit<'a>, info: &'a FunctionInfo, outer: Option<Link>, parameter_count: usize) -> Self {
        let mut code = Builder::default();
        code.release(Register::FIRST_ARGUMENT.index() + parameter_count);
        code.name_register(Register::THIS, Name::THIS);
        code.name_register(Register::CALLEE, Name::ACTIVE_FUNCTION);
        code.at(info.span.start);
        code.debug = unit.source.is_debuggable.then(|| DebugInfo::begin(unit, info, &outer));
        Self {
            unit,
            info,
            outer_environment: code.undefined(),
            code,
            error: None,
            outer,
            scopes: Vec::new(),
            controls: Vec::new(),
            is_strict: info.is_strict,
            parameter_count,
            coroutine: None,
            completion: None,
            chain_exit: None,
            lazy_arguments: None,
            has_called_super: false,
            own_properties: HashSet::default(),
            suggestions: HashMap::default(),
            spine: Vec::new(),
        }
    }

    fn load_outer_environment(&mut self) {
        let register = self.code.temporary();
        self.code.emit(op::LoadEnvironment { destination: Destination(register) });
        self.outer_environment = register.into();
    }

    /// Whether to skip the subtree at hand, because generation has failed.
    fn must_stop(&mut self) -> bool {
        if let Err(error) = self.unit.budget.step(|| self.code.size()) {
            self.fail(error);
        }
        self.error.is_some()
    }

    fn fail(&mut self, error: CompileError) {
        self.error.get_or_insert(error);
    }

    /// Instructions take their strictness from their function, so such code needs runtime calls instead.
    fn is_stricter_than_function(&self) -> bool {
        self.is_strict && !self.info.is_strict
    }

    fn text(&self, name: Name) -> &'a [u8] {
        self.unit.names.text(name)
    }

    /// Frees the temporaries that `generate` allocates.
    fn scoped<T>(&mut self, generate: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.code.mark();
        let result = generate(self);
        self.code.release(mark);
        result
    }

    fn finish(self, field_count: usize) -> Result<FunctionCode, CompileError> {
        if let Some(error) = self.error {
            return Err(error);
        }
        let expected_properties = u16::try_from(self.own_properties.len() + field_count).unwrap_or(u16::MAX);
        let code = self.code.finish(self.parameter_count as u16, expected_properties).ok_or(CompileError::TooDeep)?;
        // Suspending a coroutine takes its liveness, which can be far larger than its code.
        let liveness_bytes = if self.coroutine.is_some() { Liveness::size_for(&code) } else { 0 };
        self.unit.budget.keep(code.size() + liveness_bytes);
        self.unit.budget.check(0)?;
        debug_assert_eq!(crate::verify(&code), Ok(()), "{}", crate::disassemble(&code));
        Ok(code)
    }
}
