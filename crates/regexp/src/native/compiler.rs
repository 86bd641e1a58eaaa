//! Translates a [`Program`] to one function that tries a range of start positions.
//!
//! A frame holds the address of the code that resumes it. The bottom frame's code moves to the next start position.

use std::mem::offset_of;

use smallblock_masm::Condition::{Above, AboveOrEqual, Below, BelowOrEqual, Equal, Greater, Less, NotEqual};
use smallblock_masm::Width::{W8, W16, W32, W64};
use smallblock_masm::{Address, Label};

use super::emitter::{
    Emitter, FLOOR, FRAME_SIZE, LENGTH, LIMIT, POSITION, TEXT, TOP, UNIT, address_of, field, frame_value, register,
};
use super::runtime::{self, Context, NO_POSITION};
use crate::ast::UNBOUNDED;
use crate::case::Case;
use crate::charset::{LAST_SURROGATE, LEAD_SURROGATES, TRAIL_SURROGATES};
use crate::input::Width;
use crate::program::{BACKTRACK, ENTRY, Frame, Instruction, Op, Outcome, Program, Register, Set, SetId};

/// Past this length, a span that few units end is finished by a vectorized search.
const LONGEST_STEPPED_SPAN: u32 = 24;

pub fn compile(program: &Program, width: Width) -> Vec<u8> {
    let mut out = Emitter::enter(&program.sets, width);
    let labels = program.instructions.iter().map(|_| out.asm.label()).collect();
    let mut compiler = Compiler { program, out, labels, resumes: Vec::new() };
    compiler.function();
    compiler.out.asm.finish()
}

/// The first instruction that may run with a frame of its own attempt on the stack.
fn first_with_frames(program: &Program) -> usize {
    let earliest = program.instructions.iter().enumerate().filter_map(|(index, instruction)| match instruction.op {
        Op::Choice | Op::Preserve(_) | Op::Span { retreat: Some(_), .. } => Some(index + 1),
        Op::Loop => Some(instruction.target as usize),
        _ => None,
    });
    earliest.min().unwrap_or(usize::MAX)
}

/// The Latin-1 units that a set lacks, packed for [`runtime::skip`], if there are one to three.
fn few_stops(set: &Set) -> Option<u32> {
    let mut stops = (0..=u8::MAX).filter(|&byte| !set.table[usize::from(byte)]);
    let first = stops.next()?;
    let bytes = [first, stops.next().unwrap_or(first), stops.next().unwrap_or(first), 0];
    stops.next().is_none().then_some(u32::from_le_bytes(bytes))
}

struct Compiler<'a> {
    program: &'a Program,
    out: Emitter<'a>,
    /// One for each instruction.
    labels: Vec<Label>,
    /// The instructions that push frames, and where those resume.
    resumes: Vec<(usize, Label)>,
}

impl<'a> Compiler<'a> {
    fn set(&self, id: SetId) -> &'a Set {
        &self.program.sets[id.0 as usize]
    }

    fn function(&mut self) {
        let (program, out) = (self.program, &mut self.out);
        let (last, exhausted) = (field(offset_of!(Context, last)), register(program.exhausted));
        let [unwound, failed, no_candidate, no_match] = [(); 4].map(|()| out.asm.label());
        out.push_frame(unwound, &[]);
        let next_start = out.here();
        self.seek(no_candidate);
        self.out.asm.store(W32, exhausted, POSITION);

        let first_with_frames = first_with_frames(program);
        for (index, instruction) in program.instructions.iter().enumerate().skip(ENTRY) {
            self.out.asm.bind(self.labels[index]);
            let target = match instruction.target as usize {
                BACKTRACK if index < first_with_frames => failed,
                target => self.labels[target],
            };
            self.instruction(index, &instruction.op, target);
        }
        for (index, label) in std::mem::take(&mut self.resumes) {
            self.out.asm.bind(label);
            self.resume(index);
        }
        self.out.asm.bind(self.labels[BACKTRACK]);
        self.backtrack();

        let out = &mut self.out;
        out.asm.bind(unwound);
        out.asm.add(W64, TOP, TOP, FRAME_SIZE);
        out.asm.bind(failed);
        out.asm.load(W32, POSITION, exhausted);
        out.asm.branch(W64, AboveOrEqual, POSITION, last, no_match);
        out.asm.add(W64, POSITION, POSITION, 1);
        out.poll();
        out.asm.jump(next_start);

        out.asm.bind(no_candidate);
        out.asm.store(W32, exhausted, LENGTH);
        for (label, outcome) in
            [(no_match, Outcome::Failed), (out.interrupted, Outcome::Interrupted), (out.stack_full, Outcome::StackFull)]
        {
            out.asm.bind(label);
            out.leave(outcome as u32);
        }
    }

    /// The prefilter's shift-or scan, unless only one start position is left.
    fn seek(&mut self, no_candidate: Label) {
        let Some(prefilter) = &self.program.prefilter else { return };
        let out = &mut self.out;
        let (state, table, found) = (FLOOR, LENGTH, out.asm.label());
        out.asm.load(W64, LIMIT, field(offset_of!(Context, last)));
        out.asm.branch(W64, Equal, POSITION, LIMIT, found);
        out.asm.add(W64, LIMIT, LIMIT, prefilter.window);
        out.asm.mov(W32, state, u32::MAX);
        out.asm.mov(W64, table, address_of(&prefilter.excluded));
        let [step, candidate] = [(); 2].map(|()| out.asm.label());
        out.asm.align(16);
        out.asm.bind(step);
        out.load_bucket();
        out.asm.load(W8, UNIT, Address::indexed(table, UNIT, 0, 0));
        out.asm.add(W64, POSITION, POSITION, 1);
        if prefilter.window == 1 {
            out.asm.branch(W32, Equal, UNIT, 0, candidate);
        } else {
            out.asm.add(W32, state, state, state);
            out.asm.or(W32, state, state, UNIT);
            out.asm.branch_test(W32, true, state, 1 << (prefilter.window - 1), candidate);
        }
        out.asm.branch(W64, Below, POSITION, LIMIT, step);
        out.asm.load(W64, LENGTH, field(offset_of!(Context, length)));
        out.asm.jump(no_candidate);
        out.asm.bind(candidate);
        out.asm.load(W64, LENGTH, field(offset_of!(Context, length)));
        out.asm.sub(W64, POSITION, POSITION, prefilter.window);
        out.asm.bind(found);
    }

    fn backtrack(&mut self) {
        self.out.poll();
        self.pop_frame();
    }

    fn pop_frame(&mut self) {
        self.out.asm.sub(W64, TOP, TOP, FRAME_SIZE);
        self.out.asm.jump_to(Address::new(TOP, offset_of!(Frame, resume) as i32));
    }

    fn resume_label(&mut self, index: usize) -> Label {
        let label = self.out.asm.label();
        self.resumes.push((index, label));
        label
    }

    fn instruction(&mut self, index: usize, op: &'a Op, target: Label) {
        let next = self.labels.get(index + 1).copied().unwrap_or(target);
        let sets = &self.program.sets;
        let out = &mut self.out;
        match *op {
            Op::Backtrack => self.backtrack(),
            Op::Accept => out.leave(Outcome::Matched as u32),
            Op::Jump if target == next => {}
            Op::Jump => out.asm.jump(target),
            Op::Loop => {
                out.poll();
                out.asm.jump(target);
            }
            Op::Switch(table) => {
                out.asm.branch(W64, Equal, POSITION, LENGTH, target);
                out.load_bucket();
                out.asm
                    .jump_table(UNIT, &self.program.switches[table as usize].map(|index| self.labels[index as usize]));
            }
            Op::Choice => {
                let resume = self.resume_label(index);
                self.out.push_frame(resume, &[POSITION.into()]);
            }
            Op::Advance(offset) => out.asm.add(W64, POSITION, POSITION, offset),
            Op::Require(1) => out.asm.branch(W64, AboveOrEqual, POSITION, LENGTH, target),
            Op::Require(offset @ ..=0) => out.asm.branch(W64, Less, POSITION, -offset, target),
            Op::Require(offset) => {
                out.asm.lea(UNIT, Address::new(POSITION, offset));
                out.asm.branch(W64, Greater, UNIT, LENGTH, target);
            }
            Op::Literal { offset, count, value, ignored } => {
                let width = [W8, W16, W32][(usize::from(count) * out.width.size()).ilog2() as usize];
                let address = out.unit_address(offset);
                out.asm.load(width, UNIT, address);
                if ignored != 0 {
                    out.asm.or(W32, UNIT, UNIT, ignored);
                }
                out.asm.branch(W32, NotEqual, UNIT, value, target);
            }
            Op::Class { offset, set } => {
                out.load_unit(offset);
                out.branch_on_set(&sets[set.0 as usize], false, target);
            }
            Op::Peek { set, behind, edge } => {
                out.load_adjacent(behind, if edge { next } else { target });
                out.branch_on_set(&sets[set.0 as usize], false, target);
            }
            Op::Boundary { word, negated } => self.boundary(self.set(word), negated, target),
            Op::OutsidePair => {
                out.load_adjacent(false, next);
                out.branch_on_range((TRAIL_SURROGATES, LAST_SURROGATE), false, next);
                out.load_adjacent(true, next);
                out.branch_on_range((LEAD_SURROGATES, TRAIL_SURROGATES - 1), true, target);
            }
            Op::CodePoint { set, backward } => {
                let surrogate = out.asm.label();
                out.load_adjacent(backward, target);
                out.branch_on_range((LEAD_SURROGATES, LAST_SURROGATE), true, surrogate);
                out.load_unit(-i32::from(backward));
                out.branch_on_set(&sets[set.0 as usize], false, target);
                out.asm.add(W64, POSITION, POSITION, if backward { -1 } else { 1 });
                out.asm.jump(next);
                out.asm.bind(surrogate);
                self.step_in_runtime(op, target);
            }
            Op::Span { set, min, max, retreat, exhausts } => {
                out.asm.lea(FLOOR, Address::new(POSITION, min as i32));
                self.span(self.set(set), max);
                if exhausts {
                    self.out.asm.store(W32, register(self.program.exhausted), POSITION);
                }
                if min > 0 {
                    self.out.asm.branch(W64, Below, POSITION, FLOOR, target);
                }
                if retreat.is_some() {
                    let resume = self.resume_label(index);
                    self.out.asm.branch(W64, Equal, POSITION, FLOOR, next);
                    self.out.push_frame(resume, &[POSITION.into(), FLOOR.into()]);
                }
            }
            Op::Backreference { start, case: Case::Sensitive, backward: false } => self.backreference(start, target),
            Op::Backreference { .. } => self.step_in_runtime(op, target),
            Op::Preserve(first) => {
                let resume = self.resume_label(index);
                self.out.push_frame(resume, &[register(first).into(), register(first + 1).into()]);
            }
            Op::StorePosition { register: index, offset: 0 } => out.asm.store(W32, register(index), POSITION),
            Op::StorePosition { register: index, offset } => {
                out.asm.lea(UNIT, Address::new(POSITION, offset));
                out.asm.store(W32, register(index), UNIT);
            }
            Op::LoadPosition(index) => {
                out.poll();
                out.asm.load(W32, POSITION, register(index));
            }
            Op::Set(index, value) => out.asm.store(W32, register(index), value),
            Op::Increment(index) => out.asm.add_to_memory(W32, register(index), 1),
            Op::JumpIfBelow(index, bound) => out.asm.branch(W32, Below, register(index), bound, target),
            Op::JumpIfAtLeast(index, bound) => out.asm.branch(W32, AboveOrEqual, register(index), bound, target),
            Op::JumpIfAtPosition(index) => out.asm.branch(W32, Equal, register(index), POSITION, target),
            Op::Mark(index) => {
                out.asm.sub(W64, UNIT, TOP, field(offset_of!(Context, stack_base)));
                out.asm.store(W32, register(index), UNIT);
            }
            Op::Cut(index) => {
                out.asm.load(W32, TOP, register(index));
                out.asm.add(W64, TOP, TOP, field(offset_of!(Context, stack_base)));
            }
        }
    }

    /// What runs when backtracking has popped a frame of this instruction.
    fn resume(&mut self, index: usize) {
        let Instruction { op, target } = self.program.instructions[index];
        let out = &mut self.out;
        match op {
            Op::Preserve(first) => {
                out.asm.store(W32, register(first), frame_value(0));
                out.asm.store(W32, register(first + 1), frame_value(1));
                self.pop_frame();
            }
            Op::Span { retreat: Some(stops), .. } => {
                out.asm.load(W32, POSITION, frame_value(0));
                out.asm.load(W32, FLOOR, frame_value(1));
                let step = out.here();
                out.asm.sub(W64, POSITION, POSITION, 1);
                out.asm.branch(W64, BelowOrEqual, POSITION, FLOOR, self.labels[index + 1]);
                out.load_unit(0);
                out.branch_on_set(&self.program.sets[stops.0 as usize], false, step);
                out.asm.store(W32, frame_value(0), POSITION);
                out.asm.add(W64, TOP, TOP, FRAME_SIZE);
                out.asm.jump(self.labels[index + 1]);
            }
            _ => {
                out.asm.load(W32, POSITION, frame_value(0));
                out.asm.jump(self.labels[target as usize]);
            }
        }
    }

    /// Moves the position over at most `max` members of `set`.
    fn span(&mut self, set: &Set, max: u32) {
        let out = &mut self.out;
        let stops = few_stops(set).filter(|_| max == UNBOUNDED && out.width == Width::Latin1);
        let max = if stops.is_some() { LONGEST_STEPPED_SPAN } else { max };
        let limit = if max == UNBOUNDED { LENGTH } else { LIMIT };
        if max != UNBOUNDED {
            out.asm.lea(LIMIT, Address::new(POSITION, max as i32));
            out.asm.select(W64, Above, LIMIT, LENGTH, LIMIT, LENGTH, LIMIT);
        }
        if set.members.covers(0, out.width.max_unit()) {
            return out.asm.mov(W64, POSITION, limit);
        }
        let done = out.asm.label();
        out.asm.branch(W64, AboveOrEqual, POSITION, limit, done);
        let step = out.here();
        out.load_unit(0);
        out.branch_on_set(set, false, done);
        out.asm.add(W64, POSITION, POSITION, 1);
        out.asm.branch(W64, Below, POSITION, limit, step);
        if let Some(stops) = stops {
            out.asm.branch(W64, Equal, POSITION, LENGTH, done);
            out.call(runtime::skip as *const (), &[(2, stops.into())]);
            out.asm.mov(W64, POSITION, UNIT);
        }
        out.asm.bind(done);
    }

    /// Exact and forward. An unset group's registers are equal, like those of an empty one.
    fn backreference(&mut self, start: Register, failure: Label) {
        let (out, source) = (&mut self.out, FLOOR);
        let (width, scale) = (out.unit_width(), out.width.size().ilog2() as u8);
        let done = out.asm.label();
        out.asm.load(W32, source, register(start));
        out.asm.load(W32, LIMIT, register(start + 1));
        out.asm.branch(W64, AboveOrEqual, source, LIMIT, done);
        let step = out.here();
        out.load_adjacent(false, failure);
        out.asm.branch(width, NotEqual, UNIT, Address::indexed(TEXT, source, scale, 0), failure);
        out.asm.add(W64, POSITION, POSITION, 1);
        out.asm.add(W64, source, source, 1);
        out.asm.branch(W64, Below, source, LIMIT, step);
        out.asm.bind(done);
    }

    fn boundary(&mut self, word: &Set, negated: bool, failure: Label) {
        let (out, parity) = (&mut self.out, FLOOR);
        out.asm.mov(W32, parity, u32::from(negated));
        for behind in [true, false] {
            let other = out.asm.label();
            out.load_adjacent(behind, other);
            out.branch_on_set(word, false, other);
            out.asm.xor(W32, parity, parity, 1);
            out.asm.bind(other);
        }
        out.asm.branch(W32, Equal, parity, 0, failure);
    }

    /// The context and the position are already in the first two argument registers.
    fn step_in_runtime(&mut self, op: &'a Op, failure: Label) {
        let step = match self.out.width {
            Width::Latin1 => runtime::step::<u8> as *const (),
            Width::Utf16 => runtime::step::<u16> as *const (),
        };
        self.out.call(step, &[(2, address_of(self.program).into()), (3, address_of(op).into())]);
        self.out.asm.branch(W64, Equal, UNIT, NO_POSITION, failure);
        self.out.asm.mov(W64, POSITION, UNIT);
    }
}
