//! What native code reads from its caller, and the functions that it calls for rare or long-winded steps.

use std::slice;
use std::sync::atomic::AtomicBool;

use crate::input::{Unit, step_capture, step_code_point};
use crate::program::{Frame, Op, Program, Set};

/// What [`step`] returns when the instruction fails.
pub const NO_POSITION: usize = usize::MAX;

#[repr(C)]
pub struct Context {
    pub text: *const u8,
    /// In code units.
    pub length: usize,
    /// The last start position to try.
    pub last: usize,
    pub registers: *mut u32,
    pub stack_base: *mut Frame,
    pub stack_limit: *mut Frame,
    pub interrupt: *const AtomicBool,
}

pub extern "C" fn contains(set: &Set, c: u32) -> bool {
    set.contains(c)
}

/// The position of the next of three bytes, packed with the first lowest, or else the end.
///
/// # Safety
/// The context must be that of a running search in Latin-1 text.
pub unsafe extern "C" fn skip(context: &Context, position: usize, stops: u32) -> usize {
    // SAFETY: the search borrows the text, and its code is waiting for this call.
    let rest = &unsafe { slice::from_raw_parts(context.text, context.length) }[position..];
    let [a, b, c, _] = stops.to_le_bytes();
    let found = if a == b && a == c { memchr::memchr(a, rest) } else { memchr::memchr3(a, b, c, rest) };
    position + found.unwrap_or(rest.len())
}

/// Runs a backreference or code-point instruction, and returns the new position.
///
/// # Safety
/// The context must be that of a running search for `program` in a text of `U`.
pub unsafe extern "C" fn step<U: Unit>(context: &Context, position: usize, program: &Program, op: &Op) -> usize {
    // SAFETY: the search borrows the text, and its code is waiting for this call.
    let (text, registers) = unsafe {
        let text = slice::from_raw_parts(context.text.cast::<U>(), context.length);
        (text, slice::from_raw_parts(context.registers, program.register_count))
    };
    let next = match *op {
        Op::Backreference { start, case, backward } => {
            step_capture(text, position, &registers[start as usize..], case, backward)
        }
        Op::CodePoint { set, backward } => step_code_point(text, position, &program.sets[set.0 as usize], backward),
        _ => None,
    };
    next.unwrap_or(NO_POSITION)
}
