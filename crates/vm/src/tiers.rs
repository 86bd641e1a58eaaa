//! How the VM reaches the compilers, of which it knows nothing else.

use smallblock_bytecode::{Offset, Register};

use crate::cell::Gc;
use crate::frame::{Activation, Frame};
use crate::function::FunctionData;
use crate::object::PropertyCell;
use crate::{Value, Vm};

/// Room in the VM for the addresses of shared machine code.
pub const STUB_COUNT: usize = 128;
/// The stub that machine code calls to run a function in the interpreter.
pub const INTERPRET_STUB: usize = 0;
/// The stub that machine code calls to run a native function.
pub const NATIVE_STUB: usize = 1;
/// The stub that Rust calls to run machine code: an [`Enter`].
pub const ENTER_STUB: usize = 2;

/// Runs `code` on a frame whose header is complete, with the frame of its caller current. `None` is a throw.
pub type Enter = unsafe extern "C" fn(vm: &mut Vm, frame: Frame, code: usize) -> Option<Value>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    Interpreter,
    Baseline,
    Optimizer,
}

pub type Instructions = Vec<(Gc<FunctionData>, Offset)>;

pub type Registers = [(Register, Value)];

pub struct Tiers {
    /// Compiles a warm function. It may decline, and leave the function in the interpreter.
    pub compile_baseline: fn(&mut Vm, Gc<FunctionData>),
    /// Machine code that takes over the current frame, which is the function's, at a `Loop`, or just after a `Suspend`.
    /// It is entered as a function is.
    pub resumption: fn(&mut Vm, Gc<FunctionData>, Offset) -> Option<usize>,
    /// A cell that optimized code depends on has changed.
    pub invalidate: fn(&mut Vm, PropertyCell),
    /// The functions that an optimized frame stands for, innermost first.
    pub activations: fn(&Vm, Frame) -> Vec<Activation>,
    /// The registers of one of those, counting from the innermost. The frame's code must have been invalidated, and the
    /// interpreter will go on with whatever is written here.
    pub registers: fn(&mut Vm, Frame, usize) -> &mut Registers,
    /// The address of the current frame, if a thread's registers look like those of this VM's machine code.
    pub running_frame: fn(vm: usize, registers: &[usize; 16]) -> Option<usize>,
    /// Whether an address is in the function's machine code, or in a stub.
    pub is_running: fn(Gc<FunctionData>, usize) -> bool,
    /// The instructions that optimized code was in, innermost first, by the address that it had reached or else by its
    /// frame's site. Empty if the function has no such code.
    pub sampled: fn(Gc<FunctionData>, u32, Option<usize>) -> Instructions,
    /// Forgets the compilations that are waiting or under way, which keep their functions alive.
    pub abandon_jobs: fn(&mut Vm),
    /// The bytes that are mapped for the machine code of functions.
    pub code_bytes: fn(&mut Vm) -> usize,
    /// The function is dead: frees its machine code.
    pub release: fn(&mut Vm, Gc<FunctionData>),
}
