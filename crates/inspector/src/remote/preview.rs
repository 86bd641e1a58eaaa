//! `Runtime.ObjectPreview`: the first few properties and entries, which a client shows before it is asked to expand.

use serde_json::json;
use smallblock::debug::{Internals, internals, private_fields};
use smallblock::{HandleScope, IntoJs, Local, Object, PropertyContent, Proxy, Result, Type, Value};

use super::slots::{internal_slots, named_keys, own_keys};
use super::summary::{Summary, describe_primitive, length_of};
use crate::protocol::{Json, put};

const MOST_NAMES: usize = 5;
const MOST_INDICES: usize = 100;
const MOST_ENTRIES: usize = 5;
const MOST_ROWS: usize = 1000;
const LONGEST_TEXT: usize = 100;
const PREVIEWED_SLOTS: [&str; 5] =
    ["[[PromiseState]]", "[[PromiseResult]]", "[[PrimitiveValue]]", "[[GeneratorState]]", "[[WeakRefTarget]]"];

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// Without entries, for a value that is one.
    Shallow,
    Usual,
    /// With a preview of each property, for `console.table`.
    Table,
}

pub fn preview<'s>(scope: &mut HandleScope<'s>, mut value: Local<'s, Value>, depth: Depth) -> Result<Json> {
    let Summary { kind, subtype, description, .. } = Summary::of(scope, value)?;
    let mut preview = json!({ "type": kind, "description": description, "overflow": false, "properties": [] });
    put(&mut preview, "subtype", subtype);
    while let Some(target) = value.try_cast::<Proxy>().and_then(|proxy| proxy.target(scope)) {
        value = target.as_value();
    }
    let Some(object) = value.try_cast::<Object>().filter(|_| value.type_of() == Type::Object) else {
        return Ok(preview);
    };
    let (properties, mut overflows) = properties(scope, object, depth)?;
    preview["properties"] = properties.into();
    if let Internals::Entries { count: count @ 1.., first } = internals(scope, object, MOST_ENTRIES)? {
        overflows |= count > MOST_ENTRIES || depth == Depth::Shallow;
        if depth != Depth::Shallow {
            preview["entries"] = first.into_iter().map(|it| entry(scope, it)).collect::<Result<_>>()?;
        }
    }
    preview["overflow"] = overflows.into();
    Ok(preview)
}

fn entry<'s>(scope: &mut HandleScope<'s>, (key, value): (Option<Local<'s, Value>>, Local<'s, Value>)) -> Result<Json> {
    let mut entry = json!({ "value": preview(scope, value, Depth::Shallow)? });
    put(&mut entry, "key", key.map(|key| preview(scope, key, Depth::Shallow)).transpose()?);
    Ok(entry)
}

/// The keys worth looking at. A long array's are not all listed.
fn keys<'s>(scope: &mut HandleScope<'s>, object: Local<Object>) -> Result<Vec<Local<'s, Value>>> {
    match (length_of(scope, object), object.builtin_class()) {
        (_, "String") => Ok(Vec::new()),
        (Some(length), _) if length > MOST_ROWS => {
            let indices = (0..=MOST_ROWS).map(|index| index.to_string().into_js(scope));
            Ok([indices.collect::<Result<_>>()?, named_keys(scope, object)?].concat())
        }
        _ => own_keys(scope, object),
    }
}

/// Also says whether some were left out.
fn properties<'s>(scope: &mut HandleScope<'s>, object: Local<'s, Object>, depth: Depth) -> Result<(Vec<Json>, bool)> {
    let (mut names, mut indices) =
        if depth == Depth::Table { (MOST_ROWS, MOST_ROWS) } else { (MOST_NAMES, MOST_INDICES) };
    let has_length = length_of(scope, object).is_some();
    let mut shown = Vec::new();
    let slots = internal_slots(scope, object)?.into_iter().filter(|(name, _)| PREVIEWED_SLOTS.contains(name));
    for (name, value) in slots.map(|(name, value)| (name.into(), value)).chain(private_fields(scope, object)) {
        let Some(left) = names.checked_sub(1) else { return Ok((shown, true)) };
        names = left;
        shown.push(property(scope, &name, value, depth)?);
    }
    for key in keys(scope, object)? {
        let name = describe_primitive(scope, key)?;
        let Ok(Some(descriptor)) = object.own_property(scope, key) else { continue };
        if has_length && name == "length" || matches!(descriptor.content, PropertyContent::Accessor { get: None, .. }) {
            continue;
        }
        let room = if name.parse::<u32>().is_ok() { &mut indices } else { &mut names };
        let Some(left) = room.checked_sub(1) else { return Ok((shown, true)) };
        *room = left;
        shown.push(match descriptor.content {
            PropertyContent::Data { value, .. } => property(scope, &name, value, depth)?,
            PropertyContent::Accessor { .. } if name == "stack" && object.builtin_class() == "Error" => {
                let stack = Summary::of(scope, *object)?.description.into_js(scope)?;
                property(scope, &name, stack, depth)?
            }
            PropertyContent::Accessor { .. } => json!({ "name": name, "type": "accessor" }),
        });
    }
    Ok((shown, false))
}

fn property<'s>(scope: &mut HandleScope<'s>, name: &str, value: Local<'s, Value>, depth: Depth) -> Result<Json> {
    let Summary { kind, subtype, description, .. } = Summary::of(scope, value)?;
    let text = if kind == "function" { String::new() } else { abbreviate(description) };
    let mut property = json!({ "name": name, "type": kind, "value": text });
    put(&mut property, "subtype", subtype);
    if depth == Depth::Table && value.type_of() == Type::Object {
        property["valuePreview"] = preview(scope, value, Depth::Shallow)?;
    }
    Ok(property)
}

/// Leaves out the middle of a long text.
fn abbreviate(text: String) -> String {
    if text.chars().nth(LONGEST_TEXT).is_none() {
        return text;
    }
    let tail = text.char_indices().nth_back(LONGEST_TEXT / 2 - 2).map_or("", |(start, _)| &text[start..]);
    text.chars().take(LONGEST_TEXT / 2).chain(['…']).chain(tail.chars()).collect()
}
