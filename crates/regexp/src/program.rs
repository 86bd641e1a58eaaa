//! The lowered form of a pattern, which both the interpreter and the native compiler read.
//!
//! The machine has a position, 32-bit registers and a stack of [`Frame`]s. A frame names the instruction that
//! pushed it, and backtracking pops it and resumes that instruction. A test that fails jumps to its instruction's
//! target. Every read at an offset comes after an [`Op::Require`] that covers it, and an [`Op::Backreference`] finds
//! its group's registers both set or both unset: native code relies on those.

use crate::case::Case;
use crate::charset::CharSet;
use crate::prefilter::Prefilter;

/// A register of a group that has not matched.
pub const UNSET: u32 = u32::MAX;
/// The index of the program's only [`Op::Backtrack`].
pub const BACKTRACK: usize = 0;
/// The index of the first instruction to run.
pub const ENTRY: usize = 1;

/// Group `n` owns registers `2n` and `2n + 1`. Loops and lookarounds own a pair each, after those.
pub type Register = u32;

#[derive(Clone, Copy, Debug)]
pub struct SetId(pub u32);

#[derive(Clone, Copy, Debug)]
pub enum Op {
    Backtrack,
    Accept,
    Jump,
    /// Jumps backward, and polls the interrupt flag.
    Loop,
    /// Jumps by the bucket of the next code unit, through one of [`Program::switches`]; fails at the end of the input.
    Switch(u32),
    /// Pushes a frame that resumes at the target, from the current position.
    Choice,
    Advance(i32),
    /// Tests that the position plus this offset lies within the input or at its end.
    Require(i32),
    /// Tests that `count` code units, packed with the first lowest, equal `value` once the bits of `ignored` are set.
    Literal {
        offset: i32,
        count: u8,
        value: u32,
        ignored: u32,
    },
    Class {
        offset: i32,
        set: SetId,
    },
    /// Tests the adjacent code unit; `edge` is the verdict if there is none.
    Peek {
        set: SetId,
        behind: bool,
        edge: bool,
    },
    Boundary {
        word: SetId,
        negated: bool,
    },
    /// Tests that the position does not split a surrogate pair.
    OutsidePair,
    /// Consumes one code point of the set.
    CodePoint {
        set: SetId,
        backward: bool,
    },
    /// Consumes from `min` to `max` code units, as many as it can. With `retreat`, one frame gives them back,
    /// stopping only before units of that set and at the minimum.
    /// With `exhausts`, it records where it stopped in [`Program::exhausted`].
    Span {
        set: SetId,
        min: u32,
        max: u32,
        retreat: Option<SetId>,
        exhausts: bool,
    },
    Backreference {
        start: Register,
        case: Case,
        backward: bool,
    },
    /// Pushes a frame that restores this register and the next.
    Preserve(Register),
    StorePosition {
        register: Register,
        offset: i32,
    },
    /// Polls the interrupt flag too, since what follows may read the same text again.
    LoadPosition(Register),
    Set(Register, u32),
    Increment(Register),
    JumpIfBelow(Register, u32),
    JumpIfAtLeast(Register, u32),
    JumpIfAtPosition(Register),
    /// Records the height of the stack.
    Mark(Register),
    /// Discards the frames above a recorded height.
    Cut(Register),
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub op: Op,
    pub target: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Frame {
    /// An instruction's index in the interpreter, an address in native code.
    pub resume: usize,
    pub values: [u32; 2],
}

/// How an attempt at one start position ended.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum Outcome {
    Matched,
    Failed,
    Interrupted,
    StackFull,
}

pub struct Set {
    /// Membership of the Latin-1 characters.
    pub table: [bool; 256],
    pub members: CharSet,
}

impl Set {
    pub fn new(members: CharSet) -> Set {
        let mut table = [false; 256];
        for &(first, last) in members.ranges().iter().take_while(|range| range.0 < 256) {
            table[first as usize..=last.min(255) as usize].fill(true);
        }
        Set { table, members }
    }

    #[inline]
    pub fn contains(&self, c: u32) -> bool {
        self.table.get(c as usize).copied().unwrap_or_else(|| self.members.contains(c))
    }
}

/// Tries one start position. A failure leaves the groups ready for the next attempt.
pub struct Program {
    pub instructions: Vec<Instruction>,
    pub sets: Vec<Set>,
    pub switches: Vec<[u32; 256]>,
    pub register_count: usize,
    /// Holds the start position on entry, and after a failure the last start position that is known to fail.
    pub exhausted: Register,
    pub min_length: usize,
    /// Whether a match can only start at 0.
    pub anchored: bool,
    /// How far from the end of the input a match can start.
    pub reach: usize,
    pub prefilter: Option<Prefilter>,
    #[cfg(native)]
    pub native: crate::native::Slot,
}
