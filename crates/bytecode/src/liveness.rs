//! Which registers hold a value that may still be read.
//!
//! Inside a protected range, whatever the handler needs is live throughout. In debuggable code, so is whatever is in scope.

use crate::{FunctionCode, Instruction, Offset, Register};

/// A set of one function's registers.
#[derive(Clone, Copy, Debug)]
pub struct RegisterSet<'a>(&'a [u64]);

impl RegisterSet<'_> {
    #[inline]
    pub fn contains(self, register: Register) -> bool {
        self.0[register.index() / 64] >> (register.index() % 64) & 1 != 0
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Register> {
        let (mut words, mut bits, mut end) = (self.0.iter(), 0u64, 0);
        std::iter::from_fn(move || {
            while bits == 0 {
                (bits, end) = (*words.next()?, end + 64);
            }
            let register = Register((end - 64 + bits.trailing_zeros()) as u16);
            bits &= bits - 1;
            Some(register)
        })
    }
}

#[derive(Debug)]
pub struct Liveness {
    /// For each word of bytecode that starts an instruction, the instruction's number.
    numbers: Vec<u32>,
    words_per_set: usize,
    sets: Vec<u64>,
}

/// What one instruction does to liveness. The ranges index shared lists.
struct Step {
    falls_through: bool,
    writes: std::ops::Range<usize>,
    reads: std::ops::Range<usize>,
    targets: std::ops::Range<usize>,
    handler: Option<usize>,
    /// In debuggable code, the innermost scope.
    scope: Option<usize>,
}

impl Liveness {
    /// Roughly the bytes that `of` keeps.
    pub(crate) fn size_for(code: &FunctionCode) -> usize {
        const WORDS_PER_INSTRUCTION: usize = 4;
        let set = usize::from(code.register_count).div_ceil(64) * size_of::<u64>();
        code.words.len() * (size_of::<u32>() + set / WORDS_PER_INSTRUCTION)
    }

    pub fn of(code: &FunctionCode) -> Self {
        let mut numbers = vec![0; code.words.len()];
        let (mut steps, mut reads, mut targets) = (Vec::new(), Vec::new(), Vec::new());
        let mut has_loop = false;
        let mut handlers = vec![None; if code.handlers.is_empty() { 0 } else { code.words.len() }];
        for handler in code.handlers.iter().rev() {
            handlers[handler.start.0 as usize..handler.end.0 as usize].fill(Some(handler.target));
        }
        for (offset, instruction) in code.instructions() {
            numbers[offset.0 as usize] = steps.len() as u32;
            let (first_read, first_target) = (reads.len(), targets.len());
            instruction.for_each_read(|register| reads.push(register.index()));
            code.for_each_target(&instruction, |target| targets.push(target.0 as usize));
            has_loop |= matches!(instruction, Instruction::Loop(_));
            let writes = match instruction {
                Instruction::Clear(clear) => {
                    let range = clear.registers.0;
                    range.first.index()..range.first.plus(range.count).index()
                }
                _ => instruction.destination().map_or(0..0, |register| register.index()..register.index() + 1),
            };
            steps.push(Step {
                falls_through: instruction.falls_through(),
                writes,
                reads: first_read..reads.len(),
                targets: first_target..targets.len(),
                handler: handlers.get(offset.0 as usize).copied().flatten().map(|target| target.0 as usize),
                scope: code.debug.as_ref().and_then(|debug| debug.scope_at(offset)),
            });
        }

        let width = usize::from(code.register_count).div_ceil(64);
        let mut sets = vec![0; width * (steps.len() + 1)];
        let mut live = vec![0u64; width];
        let mut kept = (None, Vec::new());
        loop {
            let mut changed = false;
            for (number, step) in steps.iter().enumerate().rev() {
                let include = |live: &mut [u64], number: usize| {
                    live.iter_mut().zip(&sets[number * width..]).for_each(|(word, other)| *word |= other);
                };
                live.fill(0);
                if step.falls_through {
                    include(&mut live, number + 1);
                }
                for &target in &targets[step.targets.clone()] {
                    include(&mut live, numbers[target] as usize);
                }
                step.writes.clone().for_each(|register| live[register / 64] &= !(1 << (register % 64)));
                reads[step.reads.clone()].iter().for_each(|register| live[register / 64] |= 1 << (register % 64));
                if let Some(handler) = step.handler {
                    include(&mut live, numbers[handler] as usize);
                }
                if let Some(debug) = &code.debug {
                    if kept.0 != Some(step.scope) {
                        kept = (Some(step.scope), vec![0u64; width]);
                        debug.kept_registers(step.scope).for_each(|it| kept.1[it.index() / 64] |= 1 << (it.0 % 64));
                    }
                    live.iter_mut().zip(&kept.1).for_each(|(word, other)| *word |= other);
                }
                for (stored, &word) in sets[number * width..].iter_mut().zip(&live) {
                    changed |= std::mem::replace(stored, word) != word;
                }
            }
            if !changed || !has_loop {
                return Self { numbers, words_per_set: width, sets };
            }
        }
    }

    /// The registers that are live just before the instruction at `offset`.
    #[inline]
    pub fn before(&self, offset: Offset) -> RegisterSet<'_> {
        let start = self.numbers[offset.0 as usize] as usize * self.words_per_set;
        RegisterSet(&self.sets[start..start + self.words_per_set])
    }
}
