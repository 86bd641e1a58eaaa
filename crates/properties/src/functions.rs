//! The functions of a program, and the options that compile them.

use std::sync::Arc;

use smallblock_bytecode::{CompileError, FunctionCode, FunctionInfo, Options, Program, StackLimit, Unsupervised};

pub fn options() -> Options<'static> {
    Options {
        stack_limit: StackLimit::below_here(1 << 20).0,
        supervisor: &Unsupervised,
        validate_regexp: smallblock_regexp::validate,
    }
}

/// Compiles or loads each function, outer ones first. In a forged image a function can contain itself, so there may be no end.
pub fn walk(
    program: &Program,
    options: Options<'static>,
) -> impl Iterator<Item = Result<Arc<FunctionInfo>, CompileError>> + use<> {
    let mut pending = std::collections::VecDeque::from([program.root.function().clone()]);
    std::iter::from_fn(move || {
        let function = pending.pop_front()?;
        let found = function.code(options).map(|code| pending.extend(code.functions.iter().cloned()));
        Some(found.map(|()| function))
    })
}

/// Of a function that `walk` gave.
pub fn code(function: &FunctionInfo) -> &FunctionCode {
    function.compiled().expect("the walk compiled it")
}
