//! What the parser says of a text that is not JSON, in V8's words.

use smallblock_vm::Chars;

pub fn located(text: Chars, position: usize, complaint: &str) -> String {
    let ends_line = |&index: &usize| match text.get(index) {
        Some(0x0d) => text.get(index + 1) != Some(0x0a),
        unit => unit == Some(0x0a),
    };
    let (line, start) = (0..position).filter(ends_line).fold((1, 0), |(line, _), index| (line + 1, index + 1));
    format!("{complaint} at position {position} (line {line} column {})", position - start + 1)
}

pub fn unexpected(text: Chars, position: usize) -> String {
    const CONTEXT: usize = 10;
    let show = |range| String::from_utf16_lossy(&text.slice(range).iter().collect::<Vec<_>>());
    let Some(unit) = text.get(position) else { return "Unexpected end of JSON input".to_owned() };
    match u8::try_from(unit) {
        Ok(b'"') => return located(text, position, "Unexpected string in JSON"),
        Ok(b'-' | b'0'..=b'9') => return located(text, position, "Unexpected number in JSON"),
        _ => {}
    }
    let excerpt = if text.len() <= 2 * CONTEXT {
        let whole = show(0..text.len());
        if ["undefined", "NaN", "Infinity", "[object Object]"].contains(&&*whole) {
            return format!("\"{whole}\" is not valid JSON");
        }
        format!("\"{whole}\"")
    } else {
        let (start, end) = (position.saturating_sub(CONTEXT), text.len().min(position + CONTEXT));
        let dots = |is_cut| if is_cut { "..." } else { "" };
        format!("{}\"{}\"{}", dots(position >= CONTEXT), show(start..end), dots(end < text.len()))
    };
    format!("Unexpected token '{}', {excerpt} is not valid JSON", show(position..position + 1))
}
