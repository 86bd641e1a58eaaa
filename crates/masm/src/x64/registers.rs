//! The registers, by their roles in the System V calling convention.

use crate::operand::{Fpr, Gpr};

pub(super) const RAX: Gpr = Gpr(0);
pub(super) const RCX: Gpr = Gpr(1);
pub(super) const RDX: Gpr = Gpr(2);
const RBX: Gpr = Gpr(3);
const RBP: Gpr = Gpr(5);
const RSI: Gpr = Gpr(6);
const RDI: Gpr = Gpr(7);

/// Any operation may overwrite it, so it must not be an operand.
pub const SCRATCH: Gpr = Gpr(11);
/// Any operation may overwrite it, so it must not be an operand.
pub const FLOAT_SCRATCH: Fpr = Fpr(15);
/// Any operation may overwrite the memory below it.
pub const STACK_POINTER: Gpr = Gpr(4);

pub const RETURN: Gpr = RAX;
/// The second word of a two-word result.
pub const RETURN2: Gpr = RDX;
pub const ARGUMENTS: [Gpr; 6] = [RDI, RSI, RDX, RCX, Gpr(8), Gpr(9)];
pub const CALLEE_SAVED: [Gpr; 6] = [RBX, RBP, Gpr(12), Gpr(13), Gpr(14), Gpr(15)];
pub const CALLER_SAVED: [Gpr; 8] = [RAX, RCX, RDX, RSI, RDI, Gpr(8), Gpr(9), Gpr(10)];

pub const FLOAT_RETURN: Fpr = Fpr(0);
pub const FLOAT_ARGUMENTS: [Fpr; 8] = first_floats();
/// Every floating-point register but the scratch. A call preserves none of them.
pub const FLOATS: [Fpr; 15] = first_floats();

const fn first_floats<const COUNT: usize>() -> [Fpr; COUNT] {
    let mut floats = [Fpr(0); COUNT];
    let mut index = 0;
    while index < COUNT {
        floats[index] = Fpr(index as u8);
        index += 1;
    }
    floats
}
