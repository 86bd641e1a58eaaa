//! Scripts and modules.

use std::sync::Arc;

use smallblock_bytecode::{FunctionInfo, SourceFile};
use smallblock_vm::{module, script};

use crate::{HandleScope, Local, Promise, Result, Value};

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
pub struct Script(Arc<FunctionInfo>);

impl Script {
    /// Checks the whole source. Errors refer to it by `name`.
    pub fn compile(scope: &mut HandleScope, name: &str, source: impl Into<String>) -> Result<Self> {
        let source = script::named_source(name, source.into());
        scope.attempt(|vm| script::compile(vm, &source)).map(Self)
    }

    /// Runs it in the current context, and gives its completion value.
    pub fn run<'s>(&self, scope: &mut HandleScope<'s>) -> Result<Local<'s, Value>> {
        scope.attempt_value(|vm| script::run_compiled(vm, self.0.clone()))
    }
}

/// A module's source. Its imports come from the isolate's [`Loader`](crate::Loader).
///
/// ```
/// use smallblock::{Context, Module};
///
/// let context = Context::new();
/// context.scope(|scope| {
///     Module::new("main.js", "globalThis.answer = await Promise.resolve(42);").evaluate(scope)?;
///     scope.run_jobs()
/// })?;
/// assert_eq!(context.get::<i32>("answer")?, 42);
/// # Ok::<(), smallblock::Error>(())
/// ```
#[derive(Clone)]
pub struct Module(Arc<SourceFile>);

impl Module {
    /// `name` is what the loader resolves imports of it to.
    pub fn new(name: &str, source: impl Into<String>) -> Self {
        Self(script::named_source(name, source.into()))
    }

    /// Loads what it imports and starts it, once for each context. The promise is of the end of its evaluation.
    pub fn evaluate<'s>(&self, scope: &mut HandleScope<'s>) -> Result<Local<'s, Promise>> {
        scope.attempt_value(|vm| module::run(vm, self.0.clone()))
    }
}
