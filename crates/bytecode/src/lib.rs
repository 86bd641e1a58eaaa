//! Smallblock's bytecode: a register machine without an accumulator.
//!
//! `opcode` defines the instructions, `function` holds them, and `compile` has the entry points.
//! `cache` keeps compiled code between processes.

#![forbid(unsafe_code)]

mod budget;
mod cache;
mod captures;
mod compile;
pub mod debug;
mod disassemble;
mod function;
mod generator;
mod liveness;
mod mentions;
pub mod opcode;
mod operand;
mod positions;
mod program;
mod runtime;
mod verify;

pub use compile::*;
pub use disassemble::{disassemble, disassemble_with, register_name};
pub use function::*;
pub use generator::outline::{DeadZone, EnvironmentOutline, Home, ScopeOutline, VariableOutline};
pub use liveness::{Liveness, RegisterSet};
pub use opcode::{Instruction, MAX_LITERAL_VALUES, Opcode, Operation, SuspendReason};
pub use operand::*;
pub use positions::Positions;
pub use program::{Goal, Program, Root};
pub use runtime::{ErrorClass, GlobalDeclaration, MethodKind, Runtime};
pub use smallblock_syntax::{self as syntax, Progress, StackLimit, Supervisor, Unsupervised};
pub use verify::verify;
