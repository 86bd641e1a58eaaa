//! Bytecode as text, one instruction a line. Constants are shown in place and feedback is left out.

use crate::{Constant, ConstantIndex, FunctionCode, Offset, Operand, Place, Register, Sources, Text};

pub fn disassemble(code: &FunctionCode) -> String {
    disassemble_with(code, |_| None)
}

/// `note` may give a line to put before the instruction at an offset.
pub fn disassemble_with(code: &FunctionCode, mut note: impl FnMut(Offset) -> Option<String>) -> String {
    let mut text = String::new();
    for (offset, instruction) in code.instructions() {
        text.extend(note(offset).map(|line| line + "\n"));
        let mut operands = Vec::new();
        instruction.visit(&mut |it| operands.extend(operand(code, it)));
        text += format!("{:4}  {:?} {}", offset.0, instruction.opcode(), operands.join(", ")).trim_end();
        text.push('\n');
    }
    for handler in &code.handlers {
        text += &format!("handler @{}..@{} -> @{}\n", handler.start.0, handler.end.0, handler.target.0);
    }
    for table in &code.jump_tables {
        text += &format!("table from {}: {}\n", table.low, list(&table.targets, |target| format!("@{}", target.0)));
    }
    text
}

fn operand(code: &FunctionCode, operand: Operand) -> Option<String> {
    let indexed = |index: ConstantIndex| code.constants.get(index.0 as usize).map_or_else(|| "?".into(), constant);
    Some(match operand {
        Operand::Destination(destination) => register_name(destination),
        Operand::Source(source) => match source.place() {
            Place::Register(source) => register_name(source),
            Place::Constant(index) => indexed(index),
        },
        Operand::Destinations(range) | Operand::Sources(range) => registers(range),
        Operand::Window(window) => registers(window.arguments()),
        Operand::Constant(index) => indexed(index),
        Operand::Target(target) => format!("@{}", target.0),
        Operand::Immediate(value) => format!("#{value}"),
        Operand::Runtime(function) => format!("{function:?}"),
        Operand::TypeName(name) => format!("{name:?}"),
        Operand::Feedback { .. } => return None,
    })
}

pub fn register_name(register: Register) -> String {
    match register {
        Register::CALLEE => "callee".into(),
        Register::THIS => "this".into(),
        _ => format!("r{}", register.0),
    }
}

fn registers(range: Sources) -> String {
    format!("({})", range.iter().map(register_name).collect::<Vec<_>>().join(" "))
}

fn list<T>(items: &[T], show: impl Fn(&T) -> String) -> String {
    format!("[{}]", items.iter().map(show).collect::<Vec<_>>().join(", "))
}

fn quoted(text: &Text) -> String {
    format!("{:?}", text.to_string())
}

fn constant(value: &Constant) -> String {
    match value {
        Constant::Undefined => "undefined".into(),
        Constant::Null => "null".into(),
        Constant::Hole => "hole".into(),
        Constant::Boolean(value) => value.to_string(),
        Constant::Number(value) => value.to_string(),
        Constant::String(text) => quoted(text),
        Constant::BigInt { digits, radix } => format!("{digits}n (base {radix})"),
        Constant::Array(items) => list(items, constant),
        Constant::Keys(texts) | Constant::Template { raw: texts, .. } => list(texts, quoted),
    }
}
