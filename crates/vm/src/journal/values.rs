//! Describes values without touching them: no builtin is instantiated, no rope flattened, and no getter called.

use super::catalogue::Catalogue;
use super::records::Sample;
use crate::cell::Gc;
use crate::function::FunctionData;
use crate::object::dictionary::Dictionary;
use crate::string::names;
use crate::{Function, JsString, Kind, Object, PropertyKey, ShapeId, Value, Variant, Vm};

const LONGEST_STRING: usize = 24;

fn beginning(string: JsString) -> String {
    let text = string.excerpt();
    text.char_indices().nth(LONGEST_STRING).map_or_else(|| text.clone(), |(end, _)| format!("{}…", &text[..end]))
}

/// An own property as it is stored, which for a builtin that has not been made is a number.
fn peek(vm: &Vm, object: Object, key: PropertyKey) -> Option<Value> {
    if let Some(dictionary) = Dictionary::of(object) {
        let index = dictionary.find(key)?;
        return Some(dictionary.cell_at(index).map_or(dictionary.table().value_at(index), |cell| cell.value()));
    }
    let shape = &vm.shapes[object.shape()];
    shape.find(key).map(|(index, _)| object.read(shape.location(index)))
}

/// The name of a function, or of the data that closures share.
pub(super) fn function_name(value: Value) -> Option<String> {
    let function = value.cast::<Function>();
    let data = function.map(Function::data).or_else(|| value.cast::<Gc<FunctionData>>())?;
    let native = || function.filter(|it| it.kind() == Kind::NativeFunction)?.as_native().map(|it| it.name.into());
    Some(data.info.as_ref().map(|info| info.debug_name().to_string()).or_else(native).unwrap_or_default())
}

pub(super) fn class_of(vm: &Vm, shape: ShapeId) -> String {
    let root = vm.shapes[shape].root;
    let constructor = || function_name(peek(vm, root.prototype.as_object()?, names::constructor())?);
    match shape {
        ShapeId::NUMBER => "number".into(),
        ShapeId::BOOLEAN => "boolean".into(),
        _ if shape.is_primitive() => format!("{:?}", root.kind).to_lowercase(),
        _ if root.kind.is_callable() => "Function".into(),
        _ => constructor().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("{:?}", root.kind)),
    }
}

fn is_internal(value: Value) -> bool {
    value.is_hole() || value.kind().is_some_and(|kind| kind < Kind::String)
}

pub(super) fn sample(catalogue: &mut Catalogue, vm: &Vm, value: Value) -> Sample {
    if is_internal(value) {
        return Sample::Internal;
    }
    match value.variant() {
        Variant::Undefined => Sample::Undefined,
        Variant::Null => Sample::Null,
        Variant::Boolean(boolean) => Sample::Boolean(boolean),
        Variant::Number(number) => Sample::Number(number),
        Variant::String(string) => Sample::String(beginning(string)),
        Variant::Symbol(_) => Sample::Symbol,
        Variant::BigInt(_) => Sample::BigInt,
        Variant::Object(object) => {
            function_name(value).map_or_else(|| Sample::Object(catalogue.shape(vm, object.shape())), Sample::Function)
        }
    }
}

/// A constant in a listing: `"text"`, `null`, `<function f>`, `<Point>`.
pub fn name_of_value(vm: &Vm, value: Value) -> String {
    match (value.kind(), value.as_string(), function_name(value)) {
        _ if value.is_hole() => "hole".into(),
        (None, ..) => format!("{value:?}"),
        (_, Some(string), _) => format!("{:?}", beginning(string)),
        (Some(kind), _, Some(name)) => {
            let noun = if kind == Kind::FunctionData { "code" } else { "function" };
            format!("<{}>", [noun, &name.escape_debug().to_string()].join(" ").trim_end())
        }
        (Some(kind), ..) if kind.is_object() => format!("<{}>", class_of(vm, ShapeId::of(value)).escape_debug()),
        (Some(kind), ..) => format!("<{kind:?}>"),
    }
}

/// A shape in a listing, by its class and first keys: `Point{x, y}`.
pub fn name_of_shape(vm: &Vm, id: ShapeId) -> String {
    const MOST_KEYS: u16 = 4;
    let shape = &vm.shapes[id];
    let keys = (0..shape.count.min(MOST_KEYS)).map(|index| format!("{:#}", shape.property(index).0));
    let keys = Vec::from_iter(keys.chain((shape.count > MOST_KEYS).then(|| "…".into()))).join(", ");
    let class = class_of(vm, id);
    let class = if class == "Object" { "" } else { &class };
    format!("{}{{{}}}", class.escape_debug(), keys.escape_debug())
}
