//! The search for a match: picks start positions, runs an attempt at each, and owns the memory that attempts use.
//!
//! The backtrack stack never moves during an attempt. One that fills it is run again on a much larger stack.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::input::{Input, Unit, Width, pair_around};
use crate::program::{Frame, Outcome, UNSET};
use crate::{Captures, Regex, interpreter};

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
    stack: Vec<Frame>,
    most_frames: usize,
    #[cfg(native)]
    code_space: Option<crate::native::CodeSpace>,
}

impl Matcher {
    /// With `native` false, no machine code is ever generated or run.
    #[cfg_attr(not(native), expect(unused_variables))]
    pub fn new(native: bool) -> Matcher {
        Matcher {
            stack: Vec::new(),
            most_frames: MAX_FRAMES,
            #[cfg(native)]
            code_space: native.then(Default::default),
        }
    }

    /// Lowers the memory that backtracking may take from 256 MiB.
    pub fn limited_to(self, bytes: usize) -> Matcher {
        Matcher { most_frames: self.most_frames.min(bytes / size_of::<Frame>()), ..self }
    }

    /// Finds the first match at or after `start`, or only at `start` if `sticky`; the `g` and `y` flags are not read.
    ///
    /// `captures` means nothing unless there is a match. `interrupt` is polled but never cleared.
    #[inline(always)]
    pub fn exec(
        &mut self,
        regex: &Regex,
        input: Input,
        start: usize,
        sticky: bool,
        captures: &mut Captures,
        interrupt: &AtomicBool,
    ) -> Result<bool, Abort> {
        let result = match input {
            Input::Latin1(text) => self.search(regex, text, start, sticky, captures, interrupt),
            Input::Utf16(text) => self.search(regex, text, start, sticky, captures, interrupt),
        };
        if self.stack.capacity() > RETAINED_FRAMES {
            self.stack = Vec::new();
        }
        result
    }

    #[inline(always)]
    fn search<U: Unit>(
        &mut self,
        regex: &Regex,
        text: &[U],
        mut start: usize,
        sticky: bool,
        captures: &mut Captures,
        interrupt: &AtomicBool,
    ) -> Result<bool, Abort> {
        if text.len() > i32::MAX as usize {
            return Err(Abort::OutOfBacktrackSpace);
        }
        let program = regex.program(U::WIDTH, interrupt).ok_or(Abort::Interrupted)?;
        let Some(mut last) = text.len().checked_sub(program.min_length) else { return Ok(false) };
        if U::WIDTH == Width::Utf16 && regex.flags().either_unicode() && pair_around(text, start).is_some() {
            start -= 1;
        }
        let mut prefilter = program.prefilter.as_ref();
        if sticky || program.anchored {
            if prefilter.take().is_some_and(|prefilter| !prefilter.may_start_at(text, start)) {
                return Ok(false);
            }
            last = last.min(start);
        }
        start = start.max(text.len().saturating_sub(program.reach));
        let registers = captures.prepare(regex.capture_count(), program.register_count);

        while start <= last {
            #[cfg(native)]
            let code = self.code_space.as_mut().and_then(|space| space.code_for(program, U::WIDTH, text.len() - start));
            // Machine code tries a whole range of starts, unless vector instructions would find them sooner.
            #[cfg(native)]
            let is_range = code.is_some() && !prefilter.is_some_and(|it| it.is_vectorized(text.len() - start));
            #[cfg(not(native))]
            let is_range = false;
            if let Some(prefilter) = prefilter.filter(|_| !is_range) {
                let Some(candidate) = prefilter.find(text, start).filter(|&candidate| candidate <= last) else { break };
                start = candidate;
            }
            #[cfg_attr(not(native), expect(unused_labels))]
            let outcome = 'attempt: {
                #[cfg(native)]
                if let Some(code) = code {
                    let last = if is_range { last } else { start };
                    break 'attempt code.run(text, start, last, registers, &mut self.stack, interrupt);
                }
                registers[program.exhausted as usize] = start as u32;
                interpreter::attempt(program, text, start, registers, &mut self.stack, interrupt)
            };
            if outcome == Outcome::Matched {
                return Ok(true);
            } else if outcome == Outcome::Failed {
                if interrupt.load(Ordering::Relaxed) {
                    return Err(Abort::Interrupted);
                }
                start = registers[program.exhausted as usize] as usize + 1;
            } else {
                self.recover(outcome, registers)?;
            }
        }
        Ok(false)
    }

    /// Prepares to run an unfinished attempt again, on a larger stack.
    #[cold]
    fn recover(&mut self, outcome: Outcome, registers: &mut [u32]) -> Result<(), Abort> {
        if outcome == Outcome::Interrupted {
            return Err(Abort::Interrupted);
        }
        registers.fill(UNSET);
        let old = std::mem::take(&mut self.stack).capacity();
        let frames = (old * GROWTH_FACTOR).max(INITIAL_FRAMES).min(self.most_frames);
        if frames > old && self.stack.try_reserve_exact(frames).is_ok() {
            Ok(())
        } else {
            Err(Abort::OutOfBacktrackSpace)
        }
    }
}
