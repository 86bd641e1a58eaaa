//! Compiles and runs scripts and evaluated strings, with a cache by source.
//!
//! To run a compiled `FunctionInfo`: `Function::new(vm, FunctionData::new(vm, info), environment)`, then call it.

use std::sync::Arc;

use smallblock_bytecode::{CompileError, EvalScope, SourceFile};

use crate::{Completion, Throw, Value, Vm, error};

pub fn compile_error(vm: &mut Vm, _source: &Arc<SourceFile>, error: CompileError) -> Throw {
    match error {
        CompileError::Syntax { message, .. } => error::syntax_error(vm, &message),
        CompileError::TooDeep => error::stack_overflow(vm),
    }
}

/// `Runtime::DirectEval`.
pub(crate) fn direct_eval(_vm: &mut Vm, _source: Value, _environment: Value, _scope: &Arc<EvalScope>) -> Completion {
    todo!()
}
