//! The search for a match: picks start positions, runs an attempt at each, and owns the memory that attempts use.
//!
//! The backtrack stack never moves during an attempt. One that fills it is run again on a much larger stack.

use std::fmt;
use std::sync::atomic::AtomicBool;

use crate::input::{Input, Unit, pair_around};
use crate::prefilter::Prefilter;
use crate::program::{Frame, Outcome, Program, UNSET};
use crate::{Regex, interpreter};

const INITIAL_FRAMES: usize = 1 << 8;
/// Steep, so that reruns cost little; pages that are never reached cost nothing.
const GROWTH_FACTOR: usize = 16;
/// A larger stack is released when the search ends.
const RETAINED_FRAMES: usize = 1 << 16;
/// 256 MiB.
const MAX_FRAMES: usize = 1 << 24;

/// Why a search ended without an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abort {
    Interrupted,
    OutOfBacktrackSpace,
}

impl fmt::Display for Abort {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Abort::Interrupted => "the match was interrupted",
            Abort::OutOfBacktrackSpace => "the match ran out of backtracking space",
        })
    }
}

impl std::error::Error for Abort {}

/// Runs any number of [`Regex`]es, one at a time. It allocates nothing until it is used.
///
/// A pattern's machine code belongs to the first matcher that finds the pattern warm; any other interprets it.
pub struct Matcher {
    registers: Vec<u32>,
    stack: Vec<Frame>,
    #[cfg(native)]
    code_space: Option<crate::native::CodeSpace>,
}

impl Matcher {
    /// With `native` false, no machine code is ever generated or run.
    #[cfg_attr(not(native), expect(unused_variables))]
    pub fn new(native: bool) -> Matcher {
        Matcher {
            registers: Vec::new(),
            stack: Vec::new(),
            #[cfg(native)]
            code_space: native.then(Default::default),
        }
    }

    /// Finds the first match at or after `start`, or only at `start` if `sticky`; the `g` and `y` flags are not read.
    ///
    /// On a match, `captures` receives as many as it has room for of each group's start and end, `u32::MAX` for a
    /// group that took no part; otherwise it is untouched. `interrupt` is polled but never cleared.
    #[inline]
    pub fn exec(
        &mut self,
        regex: &Regex,
        input: Input,
        start: usize,
        sticky: bool,
        captures: &mut [u32],
        interrupt: &AtomicBool,
    ) -> Result<bool, Abort> {
        let result = match input {
            Input::Latin1(text) => self.search(regex, text, start, sticky, interrupt),
            Input::Utf16(text) => self.search(regex, text, start, sticky, interrupt),
        };
        if result == Ok(true) {
            let found = self.registers[..2 * regex.capture_count()].as_chunks::<2>().0;
            captures.as_chunks_mut().0.iter_mut().zip(found).for_each(|(capture, found)| *capture = *found);
        }
        if self.stack.capacity() > RETAINED_FRAMES {
            self.stack = Vec::new();
        }
        result
    }

    fn search<U: Unit>(
        &mut self,
        regex: &Regex,
        text: &[U],
        mut start: usize,
        sticky: bool,
        interrupt: &AtomicBool,
    ) -> Result<bool, Abort> {
        if text.len() > i32::MAX as usize {
            return Err(Abort::OutOfBacktrackSpace);
        }
        let program = regex.program(U::WIDTH);
        let Some(mut last) = text.len().checked_sub(program.min_length) else { return Ok(false) };
        if regex.flags().either_unicode() && pair_around(text, start).is_some() {
            start -= 1;
        }
        let mut prefilter = program.prefilter.as_ref();
        if sticky || program.anchored {
            (last, prefilter) = (last.min(start), None);
        }
        start = start.max(text.len().saturating_sub(program.reach));
        if self.registers.len() < program.register_count {
            self.registers.resize(program.register_count, UNSET);
        }
        let groups = 2..2 * regex.capture_count();
        if !groups.is_empty() {
            self.registers[groups.clone()].fill(UNSET);
        }

        while start <= last {
            match self.advance(program, prefilter, text, start, last, interrupt) {
                Outcome::Matched => return Ok(true),
                Outcome::Failed => start = self.registers[program.exhausted as usize] as usize + 1,
                Outcome::Interrupted => return Err(Abort::Interrupted),
                Outcome::StackFull => {
                    self.grow_stack()?;
                    self.registers[groups.clone()].fill(UNSET);
                }
            }
        }
        Ok(false)
    }

    /// Tries one or more of the start positions from `start` to `last`.
    #[inline(always)]
    fn advance<U: Unit>(
        &mut self,
        program: &Program,
        prefilter: Option<&Prefilter>,
        text: &[U],
        mut start: usize,
        last: usize,
        interrupt: &AtomicBool,
    ) -> Outcome {
        let exhausted = program.exhausted as usize;
        #[cfg(native)]
        let code = self.code_space.as_mut().and_then(|space| space.code_for(program, U::WIDTH, text.len() - start));
        #[cfg(native)]
        if let Some(code) = &code
            && !prefilter.is_some_and(|prefilter| prefilter.is_vectorized(text.len() - start))
        {
            return code.run(text, start, last, &mut self.registers, &mut self.stack, interrupt);
        }
        if let Some(prefilter) = prefilter {
            let Some(candidate) = prefilter.find(text, start).filter(|&candidate| candidate <= last) else {
                self.registers[exhausted] = last as u32;
                return Outcome::Failed;
            };
            start = candidate;
        }
        #[cfg(native)]
        if let Some(code) = code {
            return code.run(text, start, start, &mut self.registers, &mut self.stack, interrupt);
        }
        self.registers[exhausted] = start as u32;
        interpreter::attempt(program, text, start, &mut self.registers, &mut self.stack, interrupt)
    }

    #[cold]
    fn grow_stack(&mut self) -> Result<(), Abort> {
        let frames = (self.stack.capacity() * GROWTH_FACTOR).max(INITIAL_FRAMES);
        self.stack = Vec::new();
        if frames <= MAX_FRAMES && self.stack.try_reserve_exact(frames).is_ok() {
            Ok(())
        } else {
            Err(Abort::OutOfBacktrackSpace)
        }
    }
}
