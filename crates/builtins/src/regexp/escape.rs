//! Escaping text for a pattern, and a pattern for a literal.

use smallblock_vm::{Call, Completion, JsString, StringBuilder, Value, Vm, error, number};

/// <https://tc39.es/ecma262/#sec-regexp.escape>
pub fn escape(vm: &mut Vm, call: Call) -> Completion {
    let text = call.arg(0).as_string().ok_or_else(|| error::type_error(vm, "input argument must be a string"))?;
    let mut out = StringBuilder::with_capacity(text.len());
    for (index, decoded) in char::decode_utf16(text.flat(vm)?.chars().iter()).enumerate() {
        out.poll(vm)?;
        let code = decoded.as_ref().map_or_else(|error| error.unpaired_surrogate().into(), |&it| u32::from(it));
        let is_coded = |it: char| {
            index == 0 && it.is_ascii_alphanumeric()
                || ",-=<>#&!%:;@~'`\"".contains(it)
                || u16::try_from(code).is_ok_and(number::is_space)
        };
        match decoded {
            Ok('\t'..='\r') => out.push_str([r"\t", r"\n", r"\v", r"\f", r"\r"][code as usize - 9]),
            Ok(character) if !is_coded(character) => {
                if r"^$\.*+?()[]{}|/".contains(character) {
                    out.push_str(r"\");
                }
                out.push_code_point(code);
            }
            _ if code <= 0xff => out.push_str(&format!(r"\x{code:02x}")),
            _ => out.push_str(&format!(r"\u{code:04x}")),
        }
    }
    out.finish(vm).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-escaperegexppattern>
pub fn as_literal(vm: &mut Vm, source: JsString) -> Completion<JsString> {
    if source.is_empty() {
        return Ok(JsString::new(vm, "(?:)"));
    }
    let replacement = |unit: u16| match char::from_u32(unit.into())? {
        '/' => Some("/"),
        '\n' => Some("n"),
        '\r' => Some("r"),
        '\u{2028}' => Some("u2028"),
        '\u{2029}' => Some("u2029"),
        _ => None,
    };
    let flat = source.flat(vm)?;
    if flat.chars().iter().all(|unit| replacement(unit).is_none()) {
        return Ok(source);
    }
    let (mut out, mut is_escaped, mut is_in_class) = (StringBuilder::with_capacity(source.len()), false, false);
    for unit in flat.chars().iter() {
        match replacement(unit).filter(|&text| text != "/" || !is_in_class) {
            Some(text) => {
                out.push_str(if is_escaped { "" } else { r"\" });
                out.push_str(text);
            }
            None => out.push_unit(unit),
        }
        if !is_escaped {
            is_in_class = unit == b'['.into() || is_in_class && unit != b']'.into();
        }
        is_escaped = !is_escaped && unit == b'\\'.into();
    }
    out.finish(vm)
}
