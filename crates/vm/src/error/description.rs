//! How messages show values and expressions. Only `to_string` may run a script.

use crate::cell::Kind;
use crate::key::{PropertyKey, symbols};
use crate::object::{Object, Property, own};
use crate::string::{JsString, names};
use crate::{Completion, Function, Value, Variant, Vm, frame, number};

/// Longer function sources and expressions are not quoted whole.
const LONGEST_QUOTATION: usize = 128;

/// A value as V8's messages show it (`"text"`, `#<Foo>`, ...).
pub fn describe(vm: &mut Vm, value: Value) -> String {
    match value.variant() {
        Variant::String(string) => format!("\"{}\"", string.excerpt()),
        Variant::Number(number) => number::to_string(vm, number).to_string(),
        Variant::Symbol(symbol) => symbol.to_string(),
        Variant::BigInt(bigint) if bigint.digits().len() > LONGEST_QUOTATION => "<a very large BigInt>".into(),
        Variant::BigInt(bigint) => bigint.to_text(10),
        Variant::Object(object) => describe_object(vm, object),
        Variant::Undefined | Variant::Null | Variant::Boolean(_) => format!("{value:?}"),
    }
}

/// As `describe`, but a string has no quotes.
pub fn describe_bare(vm: &mut Vm, value: Value) -> String {
    value.as_string().map_or_else(|| describe(vm, value), JsString::excerpt)
}

/// `number 1`, `string "a"`, `object`, ...
pub(super) fn describe_with_type(vm: &mut Vm, value: Value) -> String {
    let type_name = describe_bare(vm, value.type_of());
    match value.variant() {
        Variant::Null | Variant::Boolean(_) | Variant::Number(_) | Variant::String(_) => {
            format!("{type_name} {}", describe(vm, value))
        }
        _ => type_name,
    }
}

fn describe_object(vm: &mut Vm, object: Object) -> String {
    if let Some(function) = object.cast::<Function>() {
        let Some(info) = function.info() else {
            return format!("function {}() {{ [native code] }}", function.original_name(vm));
        };
        let text = &info.source.text[info.span.start as usize..info.span.end as usize];
        let omission = if text.len() > LONGEST_QUOTATION { "...<omitted>... }" } else { "" };
        return format!("{}{omission}", String::from_utf8_lossy(&text[..text.len().min(LONGEST_QUOTATION)]));
    }
    match object.kind() {
        Kind::Error => {
            let parts = [names::name(), names::message()].map(|key| inherited_text(vm, object, key));
            parts.into_iter().flatten().collect::<Vec<_>>().join(": ")
        }
        Kind::Array => "[object Array]".into(),
        _ => match constructor_name(vm, object).filter(|_| object.kind() != Kind::ModuleNamespace) {
            Some(name) => format!("#<{name}>"),
            None => {
                let tag = inherited_text(vm, object, symbols::to_string_tag());
                format!("[object {}]", tag.as_deref().unwrap_or("Object"))
            }
        },
    }
}

/// The stored property of the object or of its nearest prototype that has one.
pub(super) fn inherited(vm: &mut Vm, mut object: Object, key: PropertyKey) -> Option<Property> {
    while !object.kind().is_proxy() {
        if let Some(property) = own::get(vm, object, key) {
            return Some(property);
        }
        object = object.direct_prototype(vm)?;
    }
    None
}

/// An inherited data property's value, if it is a string that is not empty.
pub(super) fn inherited_text(vm: &mut Vm, object: Object, key: PropertyKey) -> Option<String> {
    inherited(vm, object, key)?.value.as_string().filter(|text| !text.is_empty()).map(|text| text.to_string())
}

pub(super) fn constructor_name(vm: &mut Vm, object: Object) -> Option<String> {
    if object.kind().is_proxy() {
        return Some("Object".into());
    }
    let constructor = inherited(vm, object, names::constructor())?.value.as_object()?;
    inherited_text(vm, constructor, names::name())
}

/// <https://tc39.es/ecma262/#sec-error.prototype.tostring>
pub fn to_string(vm: &mut Vm, error: Object) -> Completion<JsString> {
    let mut part = |key, default| match error.get(vm, key)?.defined() {
        Some(value) => value.to_js_string(vm),
        None => Ok(JsString::new(vm, default)),
    };
    let (name, message) = (part(names::name(), "Error")?, part(names::message(), "")?);
    let separator = JsString::new(vm, if name.is_empty() || message.is_empty() { "" } else { ": " });
    name.concat(vm, separator)?.concat(vm, message)
}

/// The expression that the running instruction calls, constructs, iterates or destructures.
pub(super) fn subject(vm: &Vm) -> Option<String> {
    let activation = frame::activations(vm).next()?;
    let info = activation.function.info()?;
    let span = info.compiled()?.positions.subject_at(activation.offset?)?;
    let text = info.source.text.get(span.start as usize..span.end as usize)?;
    let text = abbreviate(&String::from_utf8_lossy(text));
    // Transpilers call an imported function as `(0, module.name)()`.
    if let Some(callee) = text.strip_prefix("0,") {
        return Some(format!("(0 , {})", callee.trim_start()));
    }
    // A pattern stands for a parameter, whose value says more.
    let is_pattern = text.starts_with('{') && text.ends_with('}') || text.starts_with('[') && text.ends_with(']');
    (!text.is_empty() && !is_pattern)
        .then(|| if text.len() > LONGEST_QUOTATION { "(intermediate value)".into() } else { text })
}

/// Leaves out the arguments of calls, and the white space around dots.
fn abbreviate(expression: &str) -> String {
    let (mut out, mut hidden_depth, mut quote, mut is_escaped) = (String::new(), 0, None, false);
    for character in expression.chars() {
        let is_code = quote.is_none();
        quote = match quote {
            Some(open) => (is_escaped || character != open).then_some(open),
            None => matches!(character, '"' | '\'' | '`').then_some(character),
        };
        is_escaped = !is_escaped && character == '\\';
        let follows_callee = || out.ends_with(|last: char| last.is_alphanumeric() || "_$)].".contains(last));
        match character {
            '(' if is_code && hidden_depth > 0 => hidden_depth += 1,
            '(' if is_code && follows_callee() => {
                hidden_depth = 1;
                out.push_str("(...)");
            }
            ')' if is_code && hidden_depth > 0 => hidden_depth -= 1,
            _ if hidden_depth > 0 => {}
            '.' if is_code => {
                out.truncate(out.trim_end().len());
                out.push('.');
            }
            _ if is_code && character.is_whitespace() => out.extend((!out.ends_with([' ', '.'])).then_some(' ')),
            _ => out.push(character),
        }
    }
    out
}
