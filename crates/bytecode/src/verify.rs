//! Checks what the interpreter and the compilers take on trust: that operands are in range, that control flow has the
//! shape that `opcode` promises, and that no register is read before it is written or after a call has destroyed it.

use std::collections::BTreeMap;

use crate::{
    Constant, ConstantIndex, FunctionCode, Instruction, Liveness, MAX_LITERAL_VALUES, Offset, Opcode, Operand, Place,
    Register, Runtime, Sources,
};

type Verdict = Result<(), String>;

fn require(condition: bool, offset: Offset, problem: &str) -> Verdict {
    if condition { Ok(()) } else { Err(format!("at {}: {problem}", offset.0)) }
}

pub fn verify(code: &FunctionCode) -> Verdict {
    let opcodes = decode(code)?;
    let first_local = Register::FIRST_ARGUMENT.index() + usize::from(code.parameter_count);
    require((first_local..Register::LIMIT).contains(&code.register_count.into()), Offset(0), "bad frame size")?;
    for (offset, instruction) in code.instructions() {
        let mut in_range = has_fitting_tables(code, &instruction);
        instruction.visit(&mut |operand| in_range &= is_in_range(code, operand));
        require(in_range, offset, "an operand is out of range or of the wrong kind")?;
    }
    check_control_flow(code, &opcodes)?;
    check_liveness(code, first_local)
}

/// For each word that starts an instruction, its opcode.
fn decode(code: &FunctionCode) -> Result<Vec<Option<Opcode>>, String> {
    let mut opcodes = vec![None; code.words.len()];
    let mut at = 0;
    while let Some(&word) = code.words.get(at) {
        let opcode = Opcode::ALL.get(usize::from(word)).filter(|opcode| at + opcode.words() <= code.words.len());
        let Some(&opcode) = opcode else { return Err(format!("at {at}: not an instruction")) };
        // The operation follows the opcode and the destination.
        let is_known = opcode != Opcode::CallRuntime || usize::from(code.words[at + 2]) < Runtime::ALL.len();
        require(is_known, Offset(at as u32), "no such rare operation")?;
        opcodes[at] = Some(opcode);
        at += opcode.words();
    }
    Ok(opcodes)
}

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
fn has_fitting_tables(code: &FunctionCode, instruction: &Instruction) -> bool {
    use Instruction as I;
    let constant = |index: ConstantIndex| code.constants.get(index.0 as usize);
    match instruction {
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
        I::NewEnvironment(it) => it.holes <= it.size,
        I::ArgumentCount(_)
        | I::GetArgument(_)
        | I::NewArguments(_)
        | I::NewRest(_)
        | I::CallForwarding(_)
        | I::ConstructForwarding(_) => code.keeps_arguments,
        _ => {
            let mut all_strings = true;
            instruction.visit(&mut |operand| {
                if let Operand::Constant(index) = operand {
                    all_strings &= matches!(constant(index), Some(Constant::String(_)));
                }
            });
            all_strings
        }
    }
}

fn check_control_flow(code: &FunctionCode, opcodes: &[Option<Opcode>]) -> Verdict {
    let opcode_at = |offset: Offset| opcodes.get(offset.0 as usize).copied().flatten();
    let (mut forward_edges, mut loop_ends) = (Vec::new(), BTreeMap::new());
    let mut is_fallen_into = true;
    for (offset, instruction) in code.instructions() {
        require(!is_fallen_into || instruction.opcode() != Opcode::Catch, offset, "control falls into a handler")?;
        is_fallen_into = instruction.falls_through();
        let mut targets = Vec::new();
        code.for_each_target(&instruction, |target| targets.push(target));
        for target in targets {
            require(opcode_at(target).is_some_and(|opcode| opcode != Opcode::Catch), offset, "bad jump target")?;
            if target > offset {
                forward_edges.push((offset, target));
            } else {
                let is_back_edge = opcode_at(target) == Some(Opcode::Loop) && instruction.opcode() != Opcode::Switch;
                require(is_back_edge, offset, "a backward jump that does not close a loop")?;
                loop_ends.insert(target, offset);
            }
        }
    }
    require(!is_fallen_into, Offset(code.words.len() as u32), "control runs off the end")?;
    for handler in &code.handlers {
        let is_ordered = handler.start < handler.end && handler.end <= handler.target;
        let is_aligned = opcode_at(handler.start).and(opcode_at(handler.end)).is_some();
        require(
            is_ordered && is_aligned && opcode_at(handler.target) == Some(Opcode::Catch),
            handler.start,
            "bad handler",
        )?;
        forward_edges.push((handler.start, handler.target));
    }

    // An edge enters a loop from the side if it starts before the header of the innermost loop body around its target.
    let mut enclosing = vec![None; opcodes.len()];
    let mut open: Vec<(Offset, Offset)> = Vec::new();
    for (offset, _) in code.instructions() {
        while open.pop_if(|(_, end)| *end < offset).is_some() {}
        enclosing[offset.0 as usize] = open.last().map(|&(header, _)| header);
        if let Some(&end) = loop_ends.get(&offset) {
            require(open.last().is_none_or(|&(_, outer_end)| end < outer_end), offset, "loops overlap")?;
            open.push((offset, end));
        }
    }
    forward_edges.into_iter().try_for_each(|(from, target)| {
        require(enclosing[target.0 as usize].is_none_or(|header| header <= from), from, "a jump into a loop")
    })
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
