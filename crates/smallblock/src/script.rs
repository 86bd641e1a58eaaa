//! Classic scripts.

use std::sync::Arc;

use smallblock_bytecode::FunctionInfo;
use smallblock_vm::script;

use crate::{HandleScope, Local, Result, Value};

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
