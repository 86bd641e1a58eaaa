//! The methods that hand the work to a regular expression if they are given one.

use smallblock_vm::{Array, Call, Chars, Completion, JsString, Object, PropertyKey, Value, Vm, error, names, symbols};

use super::coercible_this;
use super::search::find;
use super::substitution::{Replacement, Splicer, Template, splice};
use crate::regexp::{self, RegExp};

/// Calls the pattern's method, if the pattern is an object that has it.
#[inline]
fn delegate(vm: &mut Vm, pattern: Value, key: PropertyKey, arguments: &[Value]) -> Completion<Option<Value>> {
    if !pattern.is_object() {
        return Ok(None);
    }
    pattern.get_method(vm, key)?.map(|method| method.call(vm, pattern, arguments)).transpose()
}

/// Goes straight to the builtin method for an untouched regular expression and a string.
#[inline(always)]
fn untouched(vm: &mut Vm, call: Call) -> Option<(Object, JsString)> {
    RegExp::untouched(vm, call.arg(0)).map(RegExp::object).zip(call.this().as_string())
}

/// Delegates to the pattern, or else to a regular expression made from it.
fn delegate_or_compile(vm: &mut Vm, call: Call, key: PropertyKey, flags: Value) -> Completion {
    let this = coercible_this(vm, call)?;
    if let Some(result) = delegate(vm, call.arg(0), key, &[this])? {
        return Ok(result);
    }
    let text = this.to_js_string(vm)?;
    regexp::create(vm, call.arg(0), flags)?.invoke(vm, key, &[text.into()])
}

fn require_global(vm: &mut Vm, pattern: Value, message: &str) -> Completion<()> {
    if regexp::is_regexp(vm, pattern)? {
        let flags = pattern.get(vm, names::flags())?;
        if flags.is_nullish() || find(flags.to_js_string(vm)?.flat(vm)?.chars(), Chars::Latin1(b"g"), 0).is_none() {
            return Err(error::type_error(vm, message));
        }
    }
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.match>
pub fn match_(vm: &mut Vm, call: Call) -> Completion {
    match untouched(vm, call) {
        Some((regexp, text)) => regexp::match_(vm, regexp, text),
        None => delegate_or_compile(vm, call, symbols::match_(), Value::UNDEFINED),
    }
}

/// <https://tc39.es/ecma262/#sec-string.prototype.matchall>
pub fn match_all(vm: &mut Vm, call: Call) -> Completion {
    coercible_this(vm, call)?;
    require_global(vm, call.arg(0), "String.prototype.matchAll called with a non-global RegExp argument")?;
    delegate_or_compile(vm, call, symbols::match_all(), names::character(b'g').into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.search>
pub fn search(vm: &mut Vm, call: Call) -> Completion {
    match untouched(vm, call) {
        Some((regexp, text)) => regexp::search(vm, regexp, text),
        None => delegate_or_compile(vm, call, symbols::search(), Value::UNDEFINED),
    }
}

/// <https://tc39.es/ecma262/#sec-string.prototype.replace>
pub fn replace<const ALL: bool>(vm: &mut Vm, call: Call) -> Completion {
    let this = coercible_this(vm, call)?;
    if ALL {
        require_global(vm, call.arg(0), "String.prototype.replaceAll called with a non-global RegExp argument")?;
    }
    if let Some((regexp, text)) = untouched(vm, call) {
        return regexp::replace(vm, regexp, text, call.arg(1));
    }
    if let Some(result) = delegate(vm, call.arg(0), symbols::replace(), &[this, call.arg(1)])? {
        return Ok(result);
    }
    let (text, needle) = (this.to_js_string(vm)?.flat(vm)?, call.arg(0).to_js_string(vm)?.flat(vm)?);
    let replacement = Replacement::new(vm, call.arg(1))?;
    let mut splicer = Splicer::new(&text);
    let mut from = 0;
    while let Some(start) = find(text.chars(), needle.chars(), from) {
        let range = start..start + needle.chars().len();
        let middle = match replacement {
            Replacement::Text(template) => Template::new(vm, template)?.to_string(vm, text.chars(), &range)?,
            Replacement::Function(function) => {
                let arguments = [needle.string().into(), start.into(), text.string().into()];
                function.call(vm, Value::UNDEFINED, &arguments)?.to_js_string(vm)?
            }
        };
        if !ALL {
            return splice(vm, text.string(), range, middle).map(Value::from);
        }
        from = range.end.max(start + 1);
        splicer.replace(vm, range)?.push_string(vm, middle);
    }
    splicer.finish(vm).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.split>
pub fn split(vm: &mut Vm, call: Call) -> Completion {
    let this = coercible_this(vm, call)?;
    if let Some(result) = delegate(vm, call.arg(0), symbols::split(), &[this, call.arg(1)])? {
        return Ok(result);
    }
    let text = this.to_js_string(vm)?.flat(vm)?;
    let limit = regexp::split_limit(vm, call.arg(1))?;
    let separator = call.arg(0).to_js_string(vm)?.flat(vm)?;
    let (chars, pieces) = (text.chars(), Array::new(vm));
    if separator.chars().is_empty() {
        pieces.reserve(vm, chars.len().min(limit as usize))?;
        for (index, unit) in chars.iter().take(limit as usize).enumerate() {
            let piece = JsString::from_unit(vm, unit);
            pieces.store(vm, index, piece.into());
        }
        return Ok(pieces.into());
    }
    let mut start = 0;
    while start <= chars.len() && pieces.length() < limit {
        vm.poll()?;
        let end = call.arg(0).defined().and_then(|_| find(chars, separator.chars(), start)).unwrap_or(chars.len());
        let piece = text.string().substring(vm, start..end);
        pieces.push(vm, piece.into())?;
        start = end + separator.chars().len();
    }
    Ok(pieces.into())
}
