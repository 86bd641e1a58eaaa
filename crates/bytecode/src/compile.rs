//! Entry points: source text to compiled functions.
//!
//! CONTRACT. These signatures are what the VM calls; the bodies, and private fields of the types, are the generator's.
//! Add `verify(&FunctionCode) -> Result<(), String>` (operands in range,
//! loop structure, nothing but callee/this/parameters live at entry; run it in debug builds) and `disassemble(&FunctionCode) -> String`.

use std::sync::Arc;

use crate::{FunctionCode, FunctionInfo, ModuleInfo, SourceFile};

/// Checks a regular-expression literal's pattern and flags.
pub type RegExpValidator = fn(&[u16], &str) -> Result<(), String>;

#[derive(Clone, Copy)]
pub struct Options {
    /// Recursion stops with `CompileError::TooDeep` when the native stack falls below this address.
    pub stack_limit: usize,
    pub validate_regexp: RegExpValidator,
}

#[derive(Clone, Debug)]
pub enum CompileError {
    Syntax { message: String, span: std::ops::Range<u32> },
    TooDeep,
}

/// What a direct eval can see.
#[derive(Debug)]
pub struct EvalScope {}

pub fn compile_script(_source: Arc<SourceFile>, _options: Options) -> Result<Arc<FunctionInfo>, CompileError> {
    Err(CompileError::TooDeep)
}

pub fn compile_module(_source: Arc<SourceFile>, _options: Options) -> Result<ModuleInfo, CompileError> {
    Err(CompileError::TooDeep)
}

/// A direct eval if there is a scope, else an indirect one.
pub fn compile_eval(
    _source: Arc<SourceFile>,
    _scope: Option<&Arc<EvalScope>>,
    _options: Options,
) -> Result<Arc<FunctionInfo>, CompileError> {
    Err(CompileError::TooDeep)
}

/// For `new Function` and its kin. The source is `[async ]function[*] anonymous(PARAMETERS\n) {\nBODY\n}`, and the closing
/// parenthesis must be the one at `parameters_end`. Yields the function itself, to be closed over `undefined`.
pub fn compile_dynamic_function(
    _source: Arc<SourceFile>,
    _parameters_end: u32,
    _options: Options,
) -> Result<Arc<FunctionInfo>, CompileError> {
    Err(CompileError::TooDeep)
}

impl FunctionInfo {
    /// The bytecode, generated on the first request.
    pub fn code(&self, _options: Options) -> Result<&FunctionCode, CompileError> {
        self.code.get().ok_or(CompileError::TooDeep)
    }

    /// The bytecode, if it has been generated.
    pub fn compiled(&self) -> Option<&FunctionCode> {
        self.code.get()
    }
}
