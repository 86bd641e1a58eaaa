//! Machine code for warm programs: when to compile, who owns the code, and how to enter it.
//!
//! Code lives in one matcher's [`CodeSpace`] and is entered only through it, so it never runs on another thread or
//! after the space is gone. A program may be dropped anywhere; its code is freed when the space next compiles.

mod compiler;
mod emitter;
#[expect(unsafe_code)]
mod runtime;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use smallblock_masm::{CodeBlock, ExecutableMemory};

use crate::input::{Unit, Width};
use crate::program::{Frame, Outcome, Program};
use runtime::Context;

/// The heat at which a program is compiled. Each attempt adds the length of the text ahead, and a fixed amount.
const WARM: usize = 1024;
const HEAT_PER_ATTEMPT: usize = 32;
/// Larger programs stay interpreted, which also keeps every displacement within 32 bits.
const MAX_INSTRUCTIONS: usize = 1 << 18;

/// Blocks whose programs are gone. Its address also identifies the space.
type Retired = Arc<Mutex<Vec<CodeBlock>>>;

/// A program's progress toward machine code.
#[derive(Default)]
pub struct Slot {
    heat: AtomicUsize,
    installed: OnceLock<Installed>,
}

struct Installed {
    /// `None` if the program could not be compiled.
    block: Option<CodeBlock>,
    owner: Retired,
}

impl Drop for Installed {
    fn drop(&mut self) {
        if let Ok(mut retired) = self.owner.lock() {
            retired.extend(self.block.take());
        }
    }
}

#[derive(Default)]
pub struct CodeSpace {
    memory: ExecutableMemory,
    retired: Retired,
}

impl CodeSpace {
    /// The code of `program`, which was lowered for `width`, if it is warm enough to have any.
    #[inline]
    pub fn code_for<'a>(&'a mut self, program: &'a Program, width: Width, length: usize) -> Option<Code<'a>> {
        let installed = program.native.installed.get().or_else(|| self.warm_up(program, width, length))?;
        let block = installed.block.as_ref().filter(|_| Arc::ptr_eq(&installed.owner, &self.retired))?;
        Some(Code { block, program, width })
    }

    #[inline(never)]
    fn warm_up<'a>(&mut self, program: &'a Program, width: Width, length: usize) -> Option<&'a Installed> {
        let slot = &program.native;
        let heat = slot.heat.load(Ordering::Relaxed) + HEAT_PER_ATTEMPT + length;
        slot.heat.store(heat, Ordering::Relaxed);
        (heat >= WARM).then(|| slot.installed.get_or_init(|| self.install(program, width)))
    }

    fn install(&mut self, program: &Program, width: Width) -> Installed {
        if let Ok(mut retired) = self.retired.lock() {
            retired.drain(..).for_each(|block| self.memory.free(block));
        }
        let code = (program.instructions.len() <= MAX_INSTRUCTIONS).then(|| compiler::compile(program, width));
        Installed { block: code.and_then(|code| self.memory.install(&code)), owner: self.retired.clone() }
    }
}

/// Code that can run, because its space and its program, whose addresses it embeds, are both borrowed.
pub struct Code<'a> {
    block: &'a CodeBlock,
    program: &'a Program,
    width: Width,
}

impl Code<'_> {
    /// Tries each start position from `start` to `last`.
    #[inline(always)]
    #[expect(unsafe_code)]
    pub fn run<U: Unit>(
        &self,
        text: &[U],
        start: usize,
        last: usize,
        registers: &mut [u32],
        stack: &mut Vec<Frame>,
        interrupt: &AtomicBool,
    ) -> Outcome {
        assert!(U::WIDTH == self.width && registers.len() >= self.program.register_count);
        assert!(start <= last && last + self.program.min_length <= text.len());
        stack.clear();
        let frames = stack.spare_capacity_mut().as_mut_ptr_range();
        let context = Context {
            text: text.as_ptr().cast(),
            length: text.len(),
            last,
            registers: registers.as_mut_ptr(),
            stack_base: frames.start.cast(),
            stack_limit: frames.end.cast(),
            interrupt,
        };
        // SAFETY: the block holds a function of this type. It checks its pushes against the limit, and its reads against
        // the length, or else they are of a group that this attempt matched. The assertions cover the registers and the
        // prefilter's window.
        unsafe {
            let address = std::ptr::with_exposed_provenance::<u8>(self.block.address());
            std::mem::transmute::<*const u8, unsafe extern "C" fn(&Context, usize) -> Outcome>(address)(&context, start)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Flags, Regex};

    fn address(space: &mut CodeSpace, regex: &Regex, length: usize) -> Option<usize> {
        space
            .code_for(regex.program(Width::Latin1, &AtomicBool::new(false))?, Width::Latin1, length)
            .map(|code| code.block.address())
    }

    fn regex() -> Regex {
        Regex::new(&[b'a'.into()], Flags::default()).unwrap()
    }

    #[test]
    fn only_warm_patterns_get_code_and_only_in_one_space() {
        let (mut space, regex) = (CodeSpace::default(), regex());
        assert_eq!(address(&mut space, &regex, 1), None);
        assert!(address(&mut space, &regex, WARM).is_some());
        assert_eq!(address(&mut CodeSpace::default(), &regex, WARM), None);
    }

    #[test]
    fn the_code_of_a_dropped_pattern_is_reused() {
        let mut space = CodeSpace::default();
        let first = address(&mut space, &regex(), WARM).unwrap();
        assert_eq!(address(&mut space, &regex(), WARM), Some(first));
    }
}
