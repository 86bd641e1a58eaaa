//! `RegExp`.
//!
//! Each symbol method has two bodies. The one in `protocol` does all that a script could observe. The one in `direct`
//! serves an untouched regular expression, and works on positions instead of match arrays.

mod direct;
mod engine;
mod escape;
mod exec;
mod iterator;
mod legacy;
mod object;
mod protocol;

pub use engine::compile_literal;
pub use iterator::ITERATOR_PROTOTYPE;
pub use object::{RegExp, instantiate_literal};
pub use protocol::{match_, replace, search, split_limit};
use smallblock_regexp::Flags;
use smallblock_vm::library::{Base, Definition, Native, SPECIES, getter, link, method, prototype};
use smallblock_vm::{
    Call, Completion, Intrinsic, JsString, Object, PropertyKey, Throw, Value, Vm, error, function, names, symbols,
};

use crate::receiver;
use engine::Pattern;

pub static CONSTRUCTOR: Definition = Definition {
    base: Base::Function(Native::constructor("RegExp", 2, construct)),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[
        &[prototype(Intrinsic::RegExpPrototype)],
        legacy::STATICS,
        &[method("escape", 1, escape::escape), SPECIES],
    ],
};

pub static PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::ObjectPrototype),
    properties: &[&[
        link("constructor", Intrinsic::RegExp),
        method("exec", 1, exec::exec).with_quick(exec::exec_quickly),
        getter("dotAll", |vm, call| flag(vm, call, Flags::dot_all)),
        getter("flags", flags),
        getter("global", |vm, call| flag(vm, call, Flags::global)),
        getter("hasIndices", |vm, call| flag(vm, call, Flags::has_indices)),
        getter("ignoreCase", |vm, call| flag(vm, call, Flags::ignore_case)),
        getter("multiline", |vm, call| flag(vm, call, Flags::multiline)),
        getter("source", source),
        getter("sticky", |vm, call| flag(vm, call, Flags::sticky)),
        getter("unicode", |vm, call| flag(vm, call, Flags::unicode)),
        getter("unicodeSets", |vm, call| flag(vm, call, Flags::unicode_sets)),
        method("compile", 2, compile),
        method("toString", 0, to_string),
        method("test", 1, |vm, call| on_string(vm, call, exec::test)).with_quick(exec::test_quickly),
        method("[Symbol.match]", 1, |vm, call| on_string(vm, call, match_)).keyed_by(symbols::match_),
        method("[Symbol.matchAll]", 1, |vm, call| on_string(vm, call, iterator::create)).keyed_by(symbols::match_all),
        method("[Symbol.replace]", 2, |vm, call| {
            on_string(vm, call, |vm, it, text| replace(vm, it, text, call.arg(1)))
        })
        .keyed_by(symbols::replace),
        method("[Symbol.search]", 1, |vm, call| on_string(vm, call, search)).keyed_by(symbols::search),
        method("[Symbol.split]", 2, |vm, call| {
            on_string(vm, call, |vm, it, text| protocol::split(vm, it, text, call.arg(1)))
        })
        .keyed_by(symbols::split),
    ]],
};

#[cold]
fn incompatible(vm: &mut Vm, call: Call) -> Throw {
    receiver::incompatible_with(vm, call, "RegExp", call.this())
}

#[inline]
fn this_object(vm: &mut Vm, call: Call) -> Completion<Object> {
    call.this().as_object().ok_or_else(|| incompatible(vm, call))
}

/// Runs a method that takes any object as `this`, and a string.
#[inline]
fn on_string(vm: &mut Vm, call: Call, method: impl FnOnce(&mut Vm, Object, JsString) -> Completion) -> Completion {
    let (object, text) = (this_object(vm, call)?, call.arg(0).to_js_string(vm)?);
    method(vm, object, text)
}

/// <https://tc39.es/ecma262/#sec-isregexp>
#[inline]
pub fn is_regexp(vm: &mut Vm, value: Value) -> Completion<bool> {
    let Some(object) = value.as_object() else { return Ok(false) };
    Ok(object.get(vm, symbols::match_())?.defined().map_or(RegExp::of(value).is_some(), Value::to_boolean))
}

/// <https://tc39.es/ecma262/#sec-regexpinitialize>
fn to_pattern(vm: &mut Vm, source: Value, flags: Value) -> Completion<Pattern> {
    let mut to_text = |value: Value| value.defined().map_or(Ok(JsString::empty()), |value| value.to_js_string(vm));
    let (source, flags) = (to_text(source)?, to_text(flags)?);
    Pattern::compile(vm, source, flags)
}

/// <https://tc39.es/ecma262/#sec-regexpcreate>
pub fn create(vm: &mut Vm, source: Value, flags: Value) -> Completion {
    to_pattern(vm, source, flags).map(|pattern| RegExp::new(vm, &pattern).object().into())
}

/// <https://tc39.es/ecma262/#sec-regexp-pattern-flags>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    let (mut source, mut flags) = (call.arg(0), call.arg(1));
    let is_like_regexp = is_regexp(vm, source)?;
    if call.new_target().is_none()
        && is_like_regexp
        && flags.is_undefined()
        && source.get(vm, names::constructor())? == call.callee().into()
    {
        return Ok(source);
    }
    let mut same = None;
    if let Some(original) = RegExp::of(source) {
        source = original.pattern().source().into();
        same = flags.is_undefined().then(|| original.pattern());
    } else if is_like_regexp {
        source = source.get(vm, names::source())?;
        if flags.is_undefined() {
            flags = call.arg(0).get(vm, names::flags())?;
        }
    }
    let subclass = call.new_target().filter(|&target| target != *call.callee());
    let prototype = subclass.map(|it| function::prototype_for(vm, it, Intrinsic::RegExpPrototype)).transpose()?;
    let pattern = same.map_or_else(|| to_pattern(vm, source, flags), Ok)?;
    Ok(match prototype {
        Some(prototype) => RegExp::with_prototype(vm, &pattern, prototype),
        None => RegExp::new(vm, &pattern),
    }
    .object()
    .into())
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.compile>
fn compile(vm: &mut Vm, call: Call) -> Completion {
    let prototype = vm.intrinsic(Intrinsic::RegExpPrototype);
    let regexp = RegExp::of(call.this()).filter(|regexp| regexp.object().direct_prototype(vm) == Some(prototype));
    let regexp = regexp.ok_or_else(|| incompatible(vm, call))?;
    let pattern = match RegExp::of(call.arg(0)) {
        Some(original) if call.arg(1).is_undefined() => original.pattern(),
        Some(_) => return Err(error::type_error(vm, "Cannot supply flags when constructing one RegExp from another")),
        None => to_pattern(vm, call.arg(0), call.arg(1))?,
    };
    regexp.set_pattern(vm, &pattern);
    regexp.set_last_index(vm, 0)?;
    Ok(call.this())
}

/// `this` for a getter; `None` for the prototype itself.
fn this_or_prototype(vm: &mut Vm, call: Call) -> Completion<Option<RegExp>> {
    let regexp = RegExp::of(call.this());
    if regexp.is_some() || call.this() == vm.intrinsic(Intrinsic::RegExpPrototype).into() {
        return Ok(regexp);
    }
    let receiver = match call.this() {
        this if this.is_object() => "non-RegExp object".to_owned(),
        this => format!("non-object {}", error::describe_bare(vm, this)),
    };
    Err(error::type_error(vm, &format!("RegExp.prototype.{} getter called on {receiver}", receiver::method_name(call))))
}

/// <https://tc39.es/ecma262/#sec-regexphasflag>
fn flag(vm: &mut Vm, call: Call, is_set: fn(Flags) -> bool) -> Completion {
    Ok(this_or_prototype(vm, call)?.map_or(Value::UNDEFINED, |regexp| is_set(regexp.flags()).into()))
}

/// <https://tc39.es/ecma262/#sec-get-regexp.prototype.source>
fn source(vm: &mut Vm, call: Call) -> Completion {
    let source = this_or_prototype(vm, call)?.map_or(JsString::empty(), |regexp| regexp.pattern().source());
    escape::as_literal(vm, source).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-get-regexp.prototype.flags>
fn flags(vm: &mut Vm, call: Call) -> Completion {
    const PROPERTIES: [(u8, fn() -> PropertyKey); 8] = [
        (b'd', names::has_indices),
        (b'g', names::global),
        (b'i', names::ignore_case),
        (b'm', names::multiline),
        (b's', names::dot_all),
        (b'u', names::unicode),
        (b'v', names::unicode_sets),
        (b'y', names::sticky),
    ];
    let object = this_object(vm, call)?;
    let known = RegExp::untouched(vm, object.into()).map(|regexp| regexp.flags().bits());
    let mut letters = smallvec::SmallVec::<[u8; 8]>::new();
    for (bit, (letter, key)) in PROPERTIES.into_iter().enumerate() {
        if known.map_or_else(|| object.get(vm, key()).map(Value::to_boolean), |bits| Ok(bits >> bit & 1 != 0))? {
            letters.push(letter);
        }
    }
    Ok(JsString::from_latin1(vm, &letters).into())
}

/// A regular expression as a literal, whatever a script has done to its properties.
pub fn regexp_literal(vm: &mut Vm, value: Value) -> Option<Completion<String>> {
    let regexp = RegExp::of(value)?;
    Some(escape::as_literal(vm, regexp.pattern().source()).map(|source| format!("/{source}/{}", regexp.flags())))
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.tostring>
fn to_string(vm: &mut Vm, call: Call) -> Completion {
    let (object, slash) = (this_object(vm, call)?, names::character(b'/'));
    let source = object.get(vm, names::source())?.to_js_string(vm)?;
    let flags = object.get(vm, names::flags())?.to_js_string(vm)?;
    slash.concat(vm, source)?.concat(vm, slash)?.concat(vm, flags).map(Value::from)
}
