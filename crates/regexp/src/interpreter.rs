//! The portable matcher: runs a [`Program`] at one start position. It never grows the stack.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::input::{Unit, pair_around, step_capture, step_code_point};
use crate::next::bucket;
use crate::program::{ENTRY, Frame, Instruction, Op, Outcome, Program, SetId};

#[inline(never)]
pub fn attempt<U: Unit>(
    program: &Program,
    text: &[U],
    mut position: usize,
    registers: &mut [u32],
    stack: &mut Vec<Frame>,
    interrupt: &AtomicBool,
) -> Outcome {
    let holds = |set: SetId, unit: U| program.sets[set.0 as usize].contains(unit.into());
    let mut index = ENTRY;
    stack.clear();

    macro_rules! push {
        ($resume:expr, $first:expr, $second:expr) => {{
            if stack.len() == stack.capacity() {
                return Outcome::StackFull;
            }
            stack.push(Frame { resume: $resume, values: [$first as u32, $second as u32] });
            true
        }};
    }

    loop {
        let Instruction { ref op, target } = program.instructions[index];
        let at = move |offset: i32| position.wrapping_add_signed(offset as isize);
        let proceed = match *op {
            Op::Backtrack | Op::Loop | Op::LoadPosition(_) if interrupt.load(Ordering::Relaxed) => {
                return Outcome::Interrupted;
            }
            Op::Backtrack => {
                let Some(resumed) = backtrack(program, text, registers, stack) else { return Outcome::Failed };
                (index, position) = resumed;
                continue;
            }
            Op::Accept => return Outcome::Matched,
            Op::Jump | Op::Loop => false,
            Op::Switch(table) => {
                let table = &program.switches[table as usize];
                index = text.get(position).map_or(target, |&unit| table[bucket(unit.into())]) as usize;
                continue;
            }
            Op::Choice => push!(index, position, 0),
            Op::Advance(offset) => {
                position = at(offset);
                true
            }
            Op::Require(offset) => at(offset) <= text.len(),
            Op::Literal { offset, count, value, ignored } => {
                let units = text[at(offset)..][..count.into()].iter().rev();
                units.fold(0, |packed, &unit| (packed << (8 * U::WIDTH.size())) | unit.into()) | ignored == value
            }
            Op::Class { offset, set } => holds(set, text[at(offset)]),
            Op::Peek { set, behind, edge } => text.get(at(-i32::from(behind))).map_or(edge, |&unit| holds(set, unit)),
            Op::Boundary { word, negated } => {
                let is_word = |offset| text.get(at(offset)).is_some_and(|&unit| holds(word, unit));
                (is_word(-1) == is_word(0)) == negated
            }
            Op::OutsidePair => pair_around(text, position).is_none(),
            Op::CodePoint { set, backward } => step_code_point(text, position, &program.sets[set.0 as usize], backward)
                .map(|next| position = next)
                .is_some(),
            Op::Span { set, min, max, retreat, exhausts } => {
                let set = &program.sets[set.0 as usize];
                let floor = position + min as usize;
                let run = &text[position..text.len().min(position + max as usize)];
                position += run.iter().position(|&unit| !set.contains(unit.into())).unwrap_or(run.len());
                if exhausts {
                    registers[program.exhausted as usize] = position as u32;
                }
                if retreat.is_some() && position > floor { push!(index, position, floor) } else { position >= floor }
            }
            Op::Backreference { start, case, backward } => {
                let capture = &registers[start as usize..];
                step_capture(text, position, capture, case, backward).map(|next| position = next).is_some()
            }
            Op::Preserve(register) => push!(index, registers[register as usize], registers[register as usize + 1]),
            Op::StorePosition { register, offset } => {
                registers[register as usize] = at(offset) as u32;
                true
            }
            Op::LoadPosition(register) => {
                position = registers[register as usize] as usize;
                true
            }
            Op::Set(register, value) => {
                registers[register as usize] = value;
                true
            }
            Op::Increment(register) => {
                registers[register as usize] += 1;
                true
            }
            Op::JumpIfBelow(register, bound) => registers[register as usize] >= bound,
            Op::JumpIfAtLeast(register, bound) => registers[register as usize] < bound,
            Op::JumpIfAtPosition(register) => registers[register as usize] as usize != position,
            Op::Mark(register) => {
                registers[register as usize] = stack.len() as u32;
                true
            }
            Op::Cut(register) => {
                stack.truncate(registers[register as usize] as usize);
                true
            }
        };
        index = if proceed { index + 1 } else { target as usize };
    }
}

/// Unwinds to the latest choice, and returns the instruction and the position from which to go on.
#[inline]
fn backtrack<U: Unit>(
    program: &Program,
    text: &[U],
    registers: &mut [u32],
    stack: &mut Vec<Frame>,
) -> Option<(usize, usize)> {
    loop {
        let Frame { resume, values } = stack.pop()?;
        let instruction = &program.instructions[resume];
        match instruction.op {
            Op::Preserve(register) => registers[register as usize..][..2].copy_from_slice(&values),
            Op::Span { retreat: Some(stops), .. } => {
                let [position, floor] = values.map(|value| value as usize);
                let stops = &program.sets[stops.0 as usize];
                let kept = text[floor..position].iter().rposition(|&unit| stops.contains(unit.into())).unwrap_or(0);
                if kept > 0 {
                    stack.push(Frame { resume, values: [(floor + kept) as u32, values[1]] });
                }
                return Some((resume + 1, floor + kept));
            }
            _ => return Some((instruction.target as usize, values[0] as usize)),
        }
    }
}
