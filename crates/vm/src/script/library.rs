//! Scripts that are part of the standard library.

use std::sync::Arc;

pub use smallblock_bytecode::FunctionInfo as CompiledScript;
use smallblock_bytecode::SourceFile;

use crate::{Completion, Vm};

/// The name of their source, which no file can have.
pub(crate) const LIBRARY: &str = "\0library";

/// A script whose frames no other script can see.
pub fn compile_library(vm: &mut Vm, text: &str) -> Completion<Arc<CompiledScript>> {
    super::compile(vm, &SourceFile::new(LIBRARY, text.as_bytes()))
}
