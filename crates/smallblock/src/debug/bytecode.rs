//! Every function's bytecode, beside its source.

use smallblock_bytecode::{CompileError, FunctionInfo, FunctionKind, Options, Root, disassemble_with};

use super::lines::Lines;

/// A function comes before those inside it.
pub fn list(root: &Root, options: Options, lines: &Lines) -> Result<String, CompileError> {
    let (mut pending, mut listings) = (vec![root.function().clone()], Vec::new());
    while let Some(function) = pending.pop() {
        let code = function.code(options)?;
        let mut shown = None;
        let instructions = disassemble_with(code, |offset| {
            let quote = lines.quote(code.positions.position_at(offset)?);
            (shown.replace(quote.clone()).as_ref() != Some(&quote)).then(|| format!("; {quote}"))
        });
        let (title, place) = (title(&function), lines.place(function.span.start));
        let (parameters, registers) = (code.parameter_count, code.register_count);
        listings.push(format!("{title} at {place} (parameters: {parameters}, registers: {registers})\n{instructions}"));
        pending.extend(code.functions.iter().rev().cloned());
    }
    Ok(listings.join("\n"))
}

fn title(function: &FunctionInfo) -> String {
    match (function.kind, function.debug_name().to_string()) {
        (FunctionKind::Script, _) => "script".into(),
        (FunctionKind::Module, _) => "module".into(),
        (_, name) if name.is_empty() => "function".into(),
        (_, name) => format!("function {name}"),
    }
}
