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

pub fn run(vm: &mut Vm, source: Arc<SourceFile>) -> Completion {
    let info = smallblock_bytecode::compile_script(source.clone(), vm.compile_options())
        .map_err(|error| compile_error(vm, &source, error))?;
    let data = crate::function::FunctionData::new(vm, info);
    let (function, this) = (crate::Function::new(vm, data, Value::UNDEFINED), vm.intrinsic(crate::Intrinsic::Global));
    Value::from(function).call(vm, this.into(), &[])
}
