//! Classic scripts.

use smallblock_bytecode::{Goal, Program, SourceFile};
use smallblock_vm::{debugger, script};

use crate::function::Held;
use crate::{Code, HandleScope, Local, Result, Value};

/// A compiled classic script. It belongs to no isolate, so any context on any thread can run it without compiling it again.
///
/// ```
/// use smallblock::{Context, Script};
///
/// let script = Context::new().scope(|scope| Script::compile(scope, "count.js", "globalThis.count = (globalThis.count ?? 0) + 1"))?;
/// for context in [Context::new(), Context::new()] {
///     assert_eq!(context.scope(|scope| script.run(scope)?.to::<i32>(scope))?, 1);
/// }
/// # Ok::<(), smallblock::Error>(())
/// ```
#[derive(Clone)]
pub struct Script(Program);

impl Script {
    pub(crate) fn of(program: Program) -> Self {
        Self(program)
    }

    /// Checks the whole source. Errors refer to it by `name`.
    pub fn compile(scope: &mut HandleScope, name: &str, source: impl Into<String>) -> Result<Self> {
        let source = script::named_source(name, source.into());
        scope.attempt(|vm| script::compile_program(vm, &source, Goal::Script)).map(Self)
    }

    /// As [`compile`](Self::compile), with what [`Code::to_bytes`] gave for the same source. Each function is read from the
    /// bytes when it is first called. Any that are stale, damaged or from another build are ignored.
    pub fn compile_cached(
        scope: &mut HandleScope,
        name: &str,
        source: impl Into<String>,
        bytes: impl AsRef<[u8]> + Send + Sync + 'static,
    ) -> Result<Self> {
        let source = script::named_source(name, source.into());
        let compile = || scope.attempt(|vm| script::compile_program(vm, &source, Goal::Script));
        Program::load(&source, Goal::Script, Held(Some(bytes))).map_or_else(compile, Ok).map(Self)
    }

    pub fn code(&self) -> Code {
        Code(self.0.clone())
    }

    /// A script whose value is a function with `body` and the comma-separated `parameters`, as a CommonJS module is. Lines
    /// and columns are the body's own, and it may start as a file does, with a byte order mark or `#!`.
    ///
    /// ```
    /// smallblock::Context::new().scope(|scope| {
    ///     let script = smallblock::Script::compile_function(scope, "sum.js", "a, b", "return a + b")?;
    ///     let sum = script.run(scope)?.cast::<smallblock::Function>()?;
    ///     assert_eq!(sum.call(scope, (), (1, 2))?.to::<i32>(scope)?, 3);
    ///     Ok::<(), smallblock::Error>(())
    /// })?;
    /// # Ok::<(), smallblock::Error>(())
    /// ```
    pub fn compile_function(scope: &mut HandleScope, name: &str, parameters: &str, body: &str) -> Result<Self> {
        let (prologue, body) = (format!("(function ({parameters}) {{"), body.strip_prefix('\u{feff}').unwrap_or(body));
        let mut text = [prologue.as_bytes(), body.as_bytes(), script::EPILOGUE].concat();
        if body.starts_with("#!") {
            text[prologue.len()..][..2].copy_from_slice(b"//");
        }
        let source = SourceFile::with_prologue(name, text, prologue.len() as u32);
        scope.attempt(|vm| script::compile_program(vm, &source, Goal::Script)).map(Self)
    }

    /// Runs it in the current context, and gives its completion value.
    pub fn run<'s>(&self, scope: &mut HandleScope<'s>) -> Result<Local<'s, Value>> {
        scope.attempt_value(|vm| {
            let function = debugger::prepare(vm, &self.0)?.root.function().clone();
            script::run_compiled(vm, function)
        })
    }
}
