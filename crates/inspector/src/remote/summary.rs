//! What the protocol says of any value at a glance: its type, class and description. Nothing here runs a script.

use smallblock::debug::{Internals, internals};
use smallblock::{
    AnyBuffer, AnyView, Array, Date, Error, HandleScope, IntoJs, Local, Number, Object, PropertyContent, Proxy, Result,
    Symbol, Type, TypedArray, Value,
};

pub struct Summary {
    pub kind: &'static str,
    pub subtype: Option<&'static str>,
    /// Only an object has one.
    pub class: Option<String>,
    pub description: String,
}

impl Summary {
    pub fn of(scope: &mut HandleScope, value: Local<Value>) -> Result<Self> {
        let kind = match value.type_of() {
            Type::Undefined => "undefined",
            Type::Null | Type::Object => "object",
            Type::Boolean => "boolean",
            Type::Number => "number",
            Type::String => "string",
            Type::Symbol => "symbol",
            Type::BigInt => "bigint",
            Type::Function => "function",
        };
        let Some(object) = value.try_cast::<Object>() else {
            let description = describe_primitive(scope, value)?;
            return Ok(Self { kind, subtype: value.is_null().then_some("null"), class: None, description });
        };
        let class = class_name(scope, object)?;
        let description = describe_object(scope, object, &class)?;
        Ok(Self { kind, subtype: subtype(object), class: Some(class), description })
    }
}

fn subtype(object: Local<Object>) -> Option<&'static str> {
    Some(match object.builtin_class() {
        "Array" | "Arguments" => "array",
        "RegExp" => "regexp",
        "Date" => "date",
        "Map" => "map",
        "Set" => "set",
        "WeakMap" => "weakmap",
        "WeakSet" => "weakset",
        "Map Iterator" | "Set Iterator" => "iterator",
        "Generator" | "AsyncGenerator" => "generator",
        "Error" => "error",
        "Proxy" => "proxy",
        "Promise" => "promise",
        "ArrayBuffer" | "SharedArrayBuffer" => "arraybuffer",
        "DataView" => "dataview",
        _ => return object.is::<TypedArray>().then_some("typedarray"),
    })
}

pub fn describe_primitive(scope: &mut HandleScope, value: Local<Value>) -> Result<String> {
    if let Some(symbol) = value.try_cast::<Symbol>() {
        return Ok(format!("Symbol({})", symbol.description(scope).map(Local::to_rust).unwrap_or_default()));
    }
    if value.try_cast::<Number>().is_some_and(|number| number.value().to_bits() == (-0f64).to_bits()) {
        return Ok("-0".into());
    }
    let suffix = if value.type_of() == Type::BigInt { "n" } else { "" };
    Ok(value.to_string(scope)?.to_rust() + suffix)
}

/// The object and its prototypes, up to the first proxy.
pub fn lineage<'s>(scope: &mut HandleScope<'s>, object: Local<'s, Object>) -> Result<Vec<Local<'s, Object>>> {
    let (mut all, mut next) = (Vec::new(), Some(object));
    while let Some(object) = next.filter(|object| !object.is::<Proxy>()) {
        all.push(object);
        next = object.prototype(scope)?.try_cast();
    }
    Ok(all)
}

/// An own data property's value.
pub fn own_value<'s>(scope: &mut HandleScope<'s>, object: Local<Object>, key: impl IntoJs) -> Option<Local<'s, Value>> {
    match (!object.is::<Proxy>()).then(|| object.own_property(scope, key))?.ok()??.content {
        PropertyContent::Data { value, .. } => Some(value),
        PropertyContent::Accessor { .. } => None,
    }
}

fn own_text(scope: &mut HandleScope, object: Local<Object>, key: impl IntoJs) -> Option<String> {
    let text = own_value(scope, object, key)?.try_cast::<smallblock::String>()?.to_rust();
    Some(text).filter(|text| !text.is_empty())
}

fn class_name(scope: &mut HandleScope, object: Local<Object>) -> Result<String> {
    if scope.global().strict_equals(scope, object) {
        return Ok("global".into());
    }
    if let "Generator" | "AsyncGenerator" = object.builtin_class()
        && let Internals::Generator { function, .. } = internals(scope, object, 0)?
        && let Some(name) = own_text(scope, *function, "name")
    {
        return Ok(name);
    }
    let tag = smallblock::debug::to_string_tag(scope);
    let name = scope.nested(|scope| {
        let object = object.as_value().to_object(scope)?;
        let levels = lineage(scope, object)?;
        let constructor_name = |scope: &mut HandleScope, level| {
            let constructor = own_value(scope, level, "constructor")?.try_cast()?;
            own_text(scope, constructor, "name").filter(|name| name != "Object")
        };
        // A prototype is no instance of the constructor that it names.
        let by_constructor =
            |scope: &mut HandleScope, depth, level| constructor_name(scope, level).filter(|_| depth > 0);
        let name = |(depth, level)| own_text(scope, level, tag).or_else(|| by_constructor(scope, depth, level));
        Ok::<_, Error>(levels.into_iter().enumerate().find_map(name))
    })?;
    Ok(match (object.builtin_class(), name) {
        ("Map Iterator", _) => "MapIterator".into(),
        ("Set Iterator", _) => "SetIterator".into(),
        ("Arguments", _) => "Arguments".into(),
        ("Proxy", _) if object.type_of() == Type::Function => "Function".into(),
        (_, Some(name)) => name,
        ("Opaque" | "Proxy", _) => "Object".into(),
        (class, _) => class.into(),
    })
}

/// How many elements an array, a typed array or an `arguments` object has.
pub fn length_of(scope: &mut HandleScope, object: Local<Object>) -> Option<usize> {
    match object.builtin_class() {
        "Array" => object.try_cast::<Array>().map(|array| array.length() as usize),
        "Arguments" => own_value(scope, object, "length")?.try_cast::<Number>().map(|it| it.value() as usize),
        _ => object.try_cast::<TypedArray>().map(|array| array.length()),
    }
}

fn describe_object(scope: &mut HandleScope, object: Local<Object>, class: &str) -> Result<String> {
    let bytes = object.try_cast::<AnyBuffer>().map(|it| it.memory().len());
    let bytes = bytes.or_else(|| object.try_cast::<AnyView>().map(|it| it.memory().len()));
    if let Some(length) = length_of(scope, object).or(bytes) {
        return Ok(format!("{class}({length})"));
    }
    Ok(match (object.builtin_class(), internals(scope, object, 0)?) {
        (_, Internals::Function { text }) => text,
        _ if object.type_of() == Type::Function => "function () { [native code] }".into(),
        (_, Internals::RegExp { literal }) => literal,
        ("Map" | "Set", Internals::Entries { count, .. }) => format!("{class}({count})"),
        ("Error", _) => Error::from_value(scope, object).to_string(),
        ("Date", _) => crate::scratch::date_text(object.cast::<Date>()?.time())?,
        ("Proxy", _) => match object.cast::<Proxy>()?.target(scope) {
            Some(target) => format!("Proxy({})", class_name(scope, target)?),
            None => "Proxy".into(),
        },
        _ => class.into(),
    })
}
