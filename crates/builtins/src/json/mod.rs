//! `JSON`.

mod fields;
mod messages;
mod output;
pub mod parse;
mod revive;
mod stringify;
mod unit;

use smallblock_vm::library::{Base, Definition, method, to_string_tag};
use smallblock_vm::object::Integrity;
use smallblock_vm::{Call, Completion, Intrinsic, Kind, Object, PropertyKey, Vm, error};

pub static JSON: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::ObjectPrototype),
    properties: &[&[
        method("parse", 2, parse),
        method("stringify", 3, stringify::stringify),
        method("rawJSON", 1, raw_json),
        method("isRawJSON", 1, |_, call| Ok((call.arg(0).kind() == Some(Kind::RawJson)).into())),
        to_string_tag("JSON"),
    ]],
};

/// <https://tc39.es/ecma262/#sec-json.parse>
fn parse(vm: &mut Vm, call: Call) -> Completion {
    let text = call.arg(0).to_js_string(vm)?;
    if call.arg(1).is_callable() { revive::parse(vm, text, call.arg(1)) } else { parse::parse::<false>(vm, text) }
}

/// <https://tc39.es/ecma262/#sec-json.rawjson>
fn raw_json(vm: &mut Vm, call: Call) -> Completion {
    let text = call.arg(0).to_js_string(vm)?;
    let ends = [0, text.len().saturating_sub(1)].map(|index| text.unit_at(vm, index).unwrap_or(0));
    if ends.iter().any(|&unit| u8::try_from(unit).is_ok_and(|byte| b"\0\t\n\r [{".contains(&byte))) {
        return Err(error::syntax_error(vm, "Invalid value for JSON.rawJSON"));
    }
    parse::parse::<false>(vm, text)?;
    let (object, key) = (Object::new(vm, Kind::RawJson, None), raw_key(vm));
    object.create(vm, key, text.into())?;
    object.set_integrity(vm, Integrity::Frozen)?;
    Ok(object.into())
}

fn raw_key(vm: &mut Vm) -> PropertyKey {
    PropertyKey::named(vm, "rawJSON")
}
