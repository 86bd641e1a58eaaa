//! Checks what the interpreter and the compilers take on trust: that operands are in range, that control flow has the
//! shape that `opcode` promises, and that no register is read before it is written or after a call has destroyed it.

use std::collections::BTreeMap;

use crate::{
    Constant, ConstantIndex, FunctionCode, Instruction, Liveness, MAX_LITERAL_VALUES, Offset, Opcode, Operand, Place,
    Register, Runtime, Sources,
};

type Verdict = Result<(), String>;

#[inline]
fn require(condition: bool, offset: Offset, problem: &str) -> Verdict {
    if condition { Ok(()) } else { Err(format!("at {}: {problem}", offset.0)) }
}

pub fn verify(code: &FunctionCode) -> Verdict {
    verify_structure(code)?;
    check_liveness(code, first_local(code))
}

fn first_local(code: &FunctionCode) -> usize {
    Register::FIRST_ARGUMENT.index() + usize::from(code.parameter_count)
}

/// Everything but liveness, in one pass over the instructions.
pub(crate) fn verify_structure(code: &FunctionCode) -> Verdict {
    require((first_local(code)..Register::LIMIT).contains(&code.register_count.into()), Offset(0), "bad frame size")?;
    // For each word that starts an instruction, its opcode.
    let mut opcodes = vec![None; code.words.len()];
    let (mut at, mut is_fallen_into, mut edges) = (0, true, Vec::new());
    while let Some(&word) = code.words.get(at) {
        let opcode = Opcode::ALL.get(usize::from(word)).filter(|opcode| at + opcode.words() <= code.words.len());
        let Some(&opcode) = opcode else { return Err(format!("at {at}: not an instruction")) };
        let offset = Offset(at as u32);
        // The operation follows the opcode and the destination.
        let is_known = opcode != Opcode::CallRuntime || usize::from(code.words[at + 2]) < Runtime::ALL.len();
        require(is_known, offset, "no such rare operation")?;
        let instruction = Instruction::read(&code.words[at..]);
        let (mut in_range, mut names_only_strings) = (true, true);
        instruction.visit(&mut |operand| {
            in_range &= is_in_range(code, operand);
            if let Operand::Constant(index) = operand {
                names_only_strings &= matches!(code.constants.get(index.0 as usize), Some(Constant::String(_)));
            }
        });
        let fits = in_range && has_fitting_tables(code, &instruction).unwrap_or(names_only_strings);
        require(fits, offset, "an operand is out of range or of the wrong kind")?;
        require(!is_fallen_into || opcode != Opcode::Catch, offset, "control falls into a handler")?;
        is_fallen_into = instruction.falls_through();
        code.for_each_target(&instruction, |target| edges.push((offset, target)));
        opcodes[at] = Some(opcode);
        at += opcode.words();
    }
    require(!is_fallen_into, Offset(at as u32), "control runs off the end")?;
    check_control_flow(code, &opcodes, edges)
}

#[inline(always)]
fn is_in_range(code: &FunctionCode, operand: Operand) -> bool {
    let fits = |first: usize, count: u16| {
        first >= Register::CALLEE.index() && first + usize::from(count) <= code.register_count.into()
    };
    let is_constant = |index: ConstantIndex| (index.0 as usize) < code.constants.len();
    match operand {
        Operand::Destination(register) => register != Register::CALLEE && fits(register.index(), 1),
        Operand::Source(source) => match source.place() {
            Place::Register(register) => fits(register.index(), 1),
            Place::Constant(index) => is_constant(index),
        },
        Operand::Destinations(Sources { first, count }) | Operand::Sources(Sources { first, count }) => {
            fits(first.index(), count)
        }
        Operand::Window(window) => {
            window.base >= Register::FIRST_ARGUMENT
                && fits(window.base.index() + Register::FIRST_ARGUMENT.index(), window.count)
        }
        Operand::Constant(index) => is_constant(index),
        Operand::Feedback { first, words } => u64::from(first) + u64::from(words) <= code.feedback_words.into(),
        Operand::Target(_) | Operand::Immediate(_) | Operand::Runtime(_) | Operand::TypeName(_) => true,
    }
}

/// Whether the constants and table entries that an instruction names exist and are what it expects.
/// `None` for an instruction that expects only strings.
#[inline]
fn has_fitting_tables(code: &FunctionCode, instruction: &Instruction) -> Option<bool> {
    use Instruction as I;
    let constant = |index: ConstantIndex| code.constants.get(index.0 as usize);
    Some(match instruction {
        I::LoadConstant(_) => true,
        I::NewObject(it) => {
            matches!(constant(it.keys), Some(Constant::Keys(keys)) if keys.len() == it.values.count.into())
                && it.values.count <= MAX_LITERAL_VALUES
        }
        I::NewArray(it) => it.values.count <= MAX_LITERAL_VALUES,
        I::CloneArray(it) => matches!(constant(it.elements), Some(Constant::Array(_))),
        I::GetTemplate(it) => matches!(constant(it.template), Some(Constant::Template { .. })),
        I::NewClosure(it) => (it.function as usize) < code.functions.len(),
        I::Switch(it) => (it.table as usize) < code.jump_tables.len(),
        I::Stop(_) => code.debug.is_some(),
        I::NewEnvironment(it) => it.holes <= it.size,
        I::ArgumentCount(_)
        | I::GetArgument(_)
        | I::NewArguments(_)
        | I::NewRest(_)
        | I::CallForwarding(_)
        | I::ConstructForwarding(_) => code.keeps_arguments,
        _ => return None,
    })
}

fn check_control_flow(code: &FunctionCode, opcodes: &[Option<Opcode>], mut edges: Vec<(Offset, Offset)>) -> Verdict {
    let opcode_at = |offset: Offset| opcodes.get(offset.0 as usize).copied().flatten();
    let mut loop_ends = BTreeMap::new();
    for &(from, target) in &edges {
        require(opcode_at(target).is_some_and(|opcode| opcode != Opcode::Catch), from, "bad jump target")?;
        if target <= from {
            let is_back_edge = opcode_at(target) == Some(Opcode::Loop) && opcode_at(from) != Some(Opcode::Switch);
            require(is_back_edge, from, "a backward jump that does not close a loop")?;
            loop_ends.insert(target, from);
        }
    }
    for handler in &code.handlers {
        let is_ordered = handler.start < handler.end && handler.end <= handler.target;
        let is_aligned = opcode_at(handler.start).and(opcode_at(handler.end)).is_some();
        require(
            is_ordered && is_aligned && opcode_at(handler.target) == Some(Opcode::Catch),
            handler.start,
            "bad handler",
        )?;
        edges.push((handler.start, handler.target));
    }
    if loop_ends.is_empty() { Ok(()) } else { check_loops(loop_ends, edges) }
}

/// An edge enters a loop from the side if it starts before the header of the innermost loop body around its target.
fn check_loops(loop_ends: BTreeMap<Offset, Offset>, mut edges: Vec<(Offset, Offset)>) -> Verdict {
    edges.retain(|(from, target)| from < target);
    edges.sort_unstable_by_key(|&(_, target)| target);
    let past_all_loops = (Offset(u32::MAX), Offset(u32::MAX));
    let (mut loops, mut open) = (loop_ends.into_iter().peekable(), Vec::<(Offset, Offset)>::new());
    for (from, target) in edges.into_iter().chain([past_all_loops]) {
        while let Some((header, end)) = loops.next_if(|&(header, _)| header < target) {
            while open.pop_if(|(_, end)| *end < header).is_some() {}
            require(open.last().is_none_or(|&(_, outer_end)| end < outer_end), header, "loops overlap")?;
            open.push((header, end));
        }
        while open.pop_if(|(_, end)| *end < target).is_some() {}
        require(open.last().is_none_or(|&(header, _)| header <= from), from, "a jump into a loop")?;
    }
    Ok(())
}

fn check_liveness(code: &FunctionCode, first_local: usize) -> Verdict {
    let liveness = Liveness::of(code);
    if let Some(register) = liveness.before(Offset(0)).iter().find(|register| register.index() >= first_local) {
        return Err(format!("r{} may be read before it is written", register.0));
    }
    for (offset, instruction) in code.instructions() {
        let mut base = None;
        instruction.visit(&mut |operand| {
            if let Operand::Window(window) = operand {
                base = Some(window.base);
            }
        });
        if let Some(base) = base {
            let mut live = liveness.before(code.instruction_at(offset).1).iter();
            let survives = live.all(|register| register < base || Some(register) == instruction.destination());
            require(survives, offset, "a call destroys a live register")?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opcode::{Jump, Return};
    use crate::{Operation, Positions};

    fn check(operation: impl Operation) -> Verdict {
        let mut words = Vec::new();
        operation.write(&mut words);
        verify(&FunctionCode {
            debug: None,
            words: words.into(),
            constants: Box::default(),
            functions: Box::default(),
            handlers: Box::default(),
            jump_tables: Box::default(),
            eval_scopes: Box::default(),
            positions: Positions::default(),
            parameter_count: 1,
            register_count: 7,
            feedback_words: 0,
            keeps_arguments: false,
            expected_properties: 0,
            hints: Default::default(),
        })
    }

    #[test]
    fn malformed_code_is_rejected() {
        let returning = |register| check(Return { value: Register(register).into() });
        assert_eq!(returning(5), Ok(()));
        assert_eq!(returning(6).unwrap_err(), "r6 may be read before it is written");
        assert!(returning(7).unwrap_err().contains("out of range"));
        assert!(check(Jump { target: Offset(0) }).unwrap_err().contains("backward jump"));
        assert!(check(Jump { target: Offset(1) }).unwrap_err().contains("bad jump target"));
    }
}
