//! `String`.

pub mod case;
mod html;
mod iterator;
mod pattern;
mod scan;
pub mod search;
mod slice;
pub mod substitution;
pub mod unicode;

pub use iterator::ITERATOR_PROTOTYPE;
use smallblock_vm::library::{Base, Builtin, Definition, Native, link, method, native_method, prototype};
use smallblock_vm::{
    Call, Completion, Intrinsic, JsString, Kind, StringBuilder, Symbol, Throw, Value, Vm, error, names, symbols,
};

use crate::symbol::descriptive_string;
use crate::{primitive, receiver};

/// A method whose body takes `this` as a string and two arguments, and can throw only because of their types.
macro_rules! on_text {
    ($name:literal, $length:literal, $body:path) => {{
        extern "C" fn quickly(vm: &mut Vm, this: Value, first: Value, second: Value) -> Option<Value> {
            let text = this.as_string().filter(|_| first.converts_quietly() && second.converts_quietly())?;
            $body(vm, text, first, second).ok()
        }
        Native::new($name, $length, |vm, call| {
            let text = this_string(vm, call)?;
            $body(vm, text, call.arg(0), call.arg(1))
        })
        .with_quick(quickly)
    }};
}

pub static CONSTRUCTOR: Definition = Definition {
    base: Base::Function(Native::constructor("String", 1, construct).with_quick(convert_quickly)),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[&[
        prototype(Intrinsic::StringPrototype),
        method("fromCharCode", 1, from_char_code).known_as(Builtin::StringFromCharCode),
        method("fromCodePoint", 1, from_code_point),
        method("raw", 1, raw),
    ]],
};

pub static PROTOTYPE: Definition = Definition {
    base: Base::Custom(|vm, parent| primitive::prototype(vm, Kind::StringWrapper, parent, JsString::empty().into())),
    prototype: Some(Intrinsic::ObjectPrototype),
    properties: &[
        &[
            link("constructor", Intrinsic::String),
            native_method(on_text!("at", 1, slice::at)),
            method("charAt", 1, slice::char_at).known_as(Builtin::StringCharAt),
            method("charCodeAt", 1, slice::char_code_at).known_as(Builtin::StringCharCodeAt),
            method("codePointAt", 1, slice::code_point_at).known_as(Builtin::StringCodePointAt),
            method("concat", 1, concat),
            native_method(on_text!("endsWith", 1, search::ends_with).known_as(Builtin::StringEndsWith)),
            native_method(on_text!("includes", 1, search::includes)),
            native_method(on_text!("indexOf", 1, search::index_of)),
            method("isWellFormed", 0, unicode::is_well_formed),
            native_method(on_text!("lastIndexOf", 1, search::last_index_of)),
            method("localeCompare", 1, unicode::locale_compare),
            method("match", 1, pattern::match_),
            method("matchAll", 1, pattern::match_all),
            method("normalize", 0, unicode::normalize),
            method("padEnd", 1, pad::<false>),
            method("padStart", 1, pad::<true>),
            method("repeat", 1, repeat),
            method("replace", 2, pattern::replace::<false>),
            method("replaceAll", 2, pattern::replace::<true>),
            method("search", 1, pattern::search),
            native_method(on_text!("slice", 2, slice::slice)),
            method("split", 2, pattern::split),
            native_method(on_text!("substr", 2, slice::substr)),
            native_method(on_text!("substring", 2, slice::substring)),
            native_method(on_text!("startsWith", 1, search::starts_with).known_as(Builtin::StringStartsWith)),
            method("toString", 0, value_of),
            method("toWellFormed", 0, unicode::to_well_formed),
            native_method(on_text!("trim", 0, slice::trim::<true, true>)),
            link("trimStart", Intrinsic::StringTrimStart),
            link("trimLeft", Intrinsic::StringTrimStart),
            link("trimEnd", Intrinsic::StringTrimEnd),
            link("trimRight", Intrinsic::StringTrimEnd),
            method("toLocaleLowerCase", 0, case::convert::<false>),
            method("toLocaleUpperCase", 0, case::convert::<true>),
            method("toLowerCase", 0, case::convert::<false>).with_quick(case::convert_quickly::<false>),
            method("toUpperCase", 0, case::convert::<true>).with_quick(case::convert_quickly::<true>),
            method("valueOf", 0, value_of),
            method("[Symbol.iterator]", 0, iterator::create)
                .known_as(Builtin::StringIterator)
                .keyed_by(symbols::iterator),
        ],
        html::METHODS,
    ],
};

pub static TRIM_START: Definition = Definition {
    base: Base::Function(on_text!("trimStart", 0, slice::trim::<true, false>)),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[],
};

pub static TRIM_END: Definition = Definition {
    base: Base::Function(on_text!("trimEnd", 0, slice::trim::<false, true>)),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[],
};

#[inline(always)]
fn coercible_this(vm: &mut Vm, call: Call) -> Completion {
    #[cold]
    fn nullish(vm: &mut Vm, call: Call) -> Throw {
        error::type_error(vm, &format!("String.prototype.{} called on null or undefined", receiver::method_name(call)))
    }
    if call.this().is_nullish() { Err(nullish(vm, call)) } else { Ok(call.this()) }
}

#[inline(always)]
pub fn this_string(vm: &mut Vm, call: Call) -> Completion<JsString> {
    call.this().as_string().map_or_else(|| coercible_this(vm, call)?.to_js_string(vm), Ok)
}

/// A position clamped to `0..=length`; `default` for `undefined`.
#[inline(always)]
fn to_position(vm: &mut Vm, position: Value, length: usize, default: usize) -> Completion<usize> {
    match position.as_int() {
        Some(int) => Ok(length.min(int.max(0) as usize)),
        None if position.is_undefined() => Ok(default),
        None => Ok(length.min(position.to_number(vm)? as usize)),
    }
}

/// <https://tc39.es/ecma262/#sec-string-constructor-string-value>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    let string = match (call.args().first(), call.arg(0).cast::<Symbol>()) {
        (None, _) => JsString::empty(),
        (_, Some(symbol)) if call.new_target().is_none() => descriptive_string(vm, symbol)?,
        (Some(value), _) => value.to_js_string(vm)?,
    };
    primitive::construct(vm, call, string.into())
}

/// `undefined` may stand for no argument, which has another result.
extern "C" fn convert_quickly(vm: &mut Vm, _: Value, value: Value, _: Value) -> Option<Value> {
    value.defined().filter(|value| value.converts_quietly())?.to_js_string(vm).ok().map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-string.fromcharcode>
fn from_char_code(vm: &mut Vm, call: Call) -> Completion {
    if let [code] = call.args() {
        let unit = code.to_int32(vm)? as u16;
        return Ok(JsString::from_unit(vm, unit).into());
    }
    let mut units = smallvec::SmallVec::<[u16; 32]>::with_capacity(call.args().len());
    for code in call.args() {
        units.push(code.to_int32(vm)? as u16);
    }
    Ok(JsString::from_utf16(vm, &units).into())
}

/// <https://tc39.es/ecma262/#sec-string.fromcodepoint>
fn from_code_point(vm: &mut Vm, call: Call) -> Completion {
    let mut units = smallvec::SmallVec::<[u16; 32]>::new();
    for &argument in call.args() {
        let number = argument.to_number(vm)?;
        let code = number as u32;
        if f64::from(code) != number || code > char::MAX.into() {
            let message = format!("Invalid code point {}", error::describe_bare(vm, argument));
            return Err(error::range_error(vm, &message));
        }
        match char::from_u32(code) {
            Some(character) => units.extend_from_slice(character.encode_utf16(&mut [0; 2])),
            None => units.push(code as u16),
        }
    }
    Ok(JsString::from_utf16(vm, &units).into())
}

/// <https://tc39.es/ecma262/#sec-string.raw>
fn raw(vm: &mut Vm, call: Call) -> Completion {
    let literals = call.arg(0).to_object(vm)?.get(vm, names::raw())?.to_object(vm)?;
    let mut out = StringBuilder::default();
    for index in 0..literals.array_like_length(vm)? {
        vm.poll()?;
        if let Some(substitution) = call.args().get(index as usize).filter(|_| index > 0) {
            let text = substitution.to_js_string(vm)?;
            out.push_string(vm, text);
        }
        let literal = literals.get_index(vm, index)?.to_js_string(vm)?;
        out.push_string(vm, literal);
        if out.is_too_long() {
            break;
        }
    }
    out.finish(vm).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.valueof>
fn value_of(vm: &mut Vm, call: Call) -> Completion {
    primitive::this(vm, call, Kind::StringWrapper, "String", Value::as_string).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.concat>
fn concat(vm: &mut Vm, call: Call) -> Completion {
    let mut result = this_string(vm, call)?;
    for argument in call.args() {
        let next = argument.to_js_string(vm)?;
        result = result.concat(vm, next)?;
    }
    Ok(result.into())
}

/// `length` units of `piece` over and over. `piece` is not empty.
fn cycle(vm: &mut Vm, piece: JsString, length: usize) -> Completion<JsString> {
    /// A longer result is a rope of two shared halves, which costs nothing until it is read.
    const LONGEST_FLAT: usize = 4096;

    fn spread<T: Copy>(out: &mut [T], mut filled: usize) {
        while filled < out.len() {
            let count = filled.min(out.len() - filled);
            out.copy_within(..count, filled);
            filled += count;
        }
    }

    JsString::check_length(vm, length)?;
    if length <= piece.len() {
        return Ok(piece.flat(vm)?.string().substring(vm, 0..length));
    }
    if length > LONGEST_FLAT {
        let half = cycle(vm, piece, (length / 2 / piece.len()).max(1) * piece.len())?;
        let front = if half.len() * 2 <= length { half.concat(vm, half)? } else { half };
        let rest = cycle(vm, piece, length - front.len())?;
        return front.concat(vm, rest);
    }
    let flat = piece.flat(vm)?;
    Ok(if piece.is_wide() {
        JsString::build::<u16>(vm, length, |out| {
            flat.chars().copy_to(&mut out[..piece.len()]);
            spread(out, piece.len());
        })
    } else {
        JsString::build::<u8>(vm, length, |out| {
            flat.chars().copy_to(&mut out[..piece.len()]);
            spread(out, piece.len());
        })
    })
}

/// <https://tc39.es/ecma262/#sec-string.prototype.repeat>
fn repeat(vm: &mut Vm, call: Call) -> Completion {
    let (text, count) = (this_string(vm, call)?, call.arg(0).to_integer(vm)?);
    if count < 0.0 || count.is_infinite() {
        let message = format!("Invalid count value: {}", error::describe_bare(vm, call.arg(0)));
        return Err(error::range_error(vm, &message));
    }
    cycle(vm, text, text.len().saturating_mul(count as usize)).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-stringpaddingbuiltinsimpl>
fn pad<const AT_START: bool>(vm: &mut Vm, call: Call) -> Completion {
    let text = this_string(vm, call)?;
    let missing = (call.arg(0).to_length(vm)? as usize).saturating_sub(text.len());
    if missing == 0 {
        return Ok(text.into());
    }
    let filler = call.arg(1).defined().map_or(Ok(names::character(b' ')), |filler| filler.to_js_string(vm))?;
    let padding = if filler.is_empty() { filler } else { cycle(vm, filler, missing)? };
    if AT_START { padding.concat(vm, text) } else { text.concat(vm, padding) }.map(Value::from)
}
