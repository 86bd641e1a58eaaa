//! The `eval` function, as it behaves when it is not called directly.

use smallblock_vm::library::{Base, Definition, Native};
use smallblock_vm::{Intrinsic, script};

/// <https://tc39.es/ecma262/#sec-eval-x>
pub static FUNCTION: Definition = Definition {
    base: Base::Function(Native::new("eval", 1, |vm, call| script::indirect_eval(vm, call.arg(0)))),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[],
};
