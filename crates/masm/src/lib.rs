//! A macro-assembler, and the executable memory that its output runs in.
//!
//! Operations are machine-level but name nothing peculiar to one CPU: they take three operands,
//! which may alias in any way, and none leaves flags for the next or needs a fixed register.
//! Each changes only its destination and the two scratch registers.

#![deny(unsafe_code)]

#[cfg(target_arch = "x86_64")]
#[expect(unsafe_code)]
mod executable;
#[cfg(target_arch = "x86_64")]
mod operand;
#[cfg(target_arch = "x86_64")]
mod x64;

#[cfg(target_arch = "x86_64")]
pub use {
    executable::{CodeBlock, ExecutableMemory},
    operand::{Address, Condition, FloatCondition, Fpr, Gpr, Label, Operand, RoundingMode, Width},
    x64::{Assembler, registers},
};
