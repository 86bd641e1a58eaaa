//! `Symbol`. <https://tc39.es/ecma262/#sec-symbol-objects>

use smallblock_vm::library::{
    Base, Content, Declaration, Definition, Native, getter, link, method, property, prototype, to_string_tag,
};
use smallblock_vm::{
    Attributes, Call, Completion, Intrinsic, JsString, Kind, StringBuilder, Symbol, Value, Vm, error, symbols,
};

use crate::{primitive, receiver};

pub static CONSTRUCTOR: Definition = Definition {
    base: Base::Function(Native::constructor("Symbol", 0, construct)),
    prototype: Some(Intrinsic::FunctionPrototype),
    properties: &[&[
        prototype(Intrinsic::SymbolPrototype),
        method("for", 1, registered),
        method("keyFor", 1, key_for),
        well_known("asyncIterator", |_| symbols::async_iterator().raw()),
        well_known("hasInstance", |_| symbols::has_instance().raw()),
        well_known("isConcatSpreadable", |_| symbols::is_concat_spreadable().raw()),
        well_known("iterator", |_| symbols::iterator().raw()),
        well_known("match", |_| symbols::match_().raw()),
        well_known("matchAll", |_| symbols::match_all().raw()),
        well_known("replace", |_| symbols::replace().raw()),
        well_known("search", |_| symbols::search().raw()),
        well_known("species", |_| symbols::species().raw()),
        well_known("split", |_| symbols::split().raw()),
        well_known("toPrimitive", |_| symbols::to_primitive().raw()),
        well_known("toStringTag", |_| symbols::to_string_tag().raw()),
        well_known("unscopables", |_| symbols::unscopables().raw()),
        well_known("dispose", |_| symbols::dispose().raw()),
        well_known("asyncDispose", |_| symbols::async_dispose().raw()),
    ]],
};

pub static PROTOTYPE: Definition = Definition {
    base: Base::Object,
    prototype: Some(Intrinsic::ObjectPrototype),
    properties: &[&[
        link("constructor", Intrinsic::Symbol),
        method("toString", 0, to_string),
        method("valueOf", 0, value_of),
        getter("description", description),
        to_string_tag("Symbol"),
        method("[Symbol.toPrimitive]", 1, value_of)
            .keyed_by(symbols::to_primitive)
            .with_attributes(Attributes::CONFIGURABLE),
    ]],
};

const fn well_known(name: &'static str, symbol: fn(&mut Vm) -> Value) -> Declaration {
    property(name, Content::Computed(symbol), Attributes::empty())
}

/// <https://tc39.es/ecma262/#sec-symbol-description>
fn construct(vm: &mut Vm, call: Call) -> Completion {
    if call.new_target().is_some() {
        return Err(error::type_error(vm, "Symbol is not a constructor"));
    }
    let description = call.arg(0).defined().map(|it| it.to_js_string(vm)).transpose()?;
    Ok(Symbol::new(vm, description).into())
}

/// <https://tc39.es/ecma262/#sec-symbol.for>
fn registered(vm: &mut Vm, call: Call) -> Completion {
    let name = call.arg(0).to_js_string(vm)?;
    Symbol::afford_registered(vm)?;
    Ok(Symbol::registered(vm, name).into())
}

/// <https://tc39.es/ecma262/#sec-symbol.keyfor>
fn key_for(vm: &mut Vm, call: Call) -> Completion {
    let Some(symbol) = call.arg(0).cast::<Symbol>() else {
        return Err(receiver::complaint(vm, "", call.arg(0), " is not a symbol"));
    };
    Ok(symbol.description(vm).filter(|_| symbol.is_registered()).map_or(Value::UNDEFINED, Value::from))
}

fn this_symbol(vm: &mut Vm, call: Call) -> Completion<Symbol> {
    primitive::this(vm, call, Kind::SymbolWrapper, "Symbol", Value::cast)
}

/// <https://tc39.es/ecma262/#sec-symbol.prototype.tostring>
fn to_string(vm: &mut Vm, call: Call) -> Completion {
    this_symbol(vm, call).and_then(|symbol| descriptive_string(vm, symbol)).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-symboldescriptivestring>
pub fn descriptive_string(vm: &mut Vm, symbol: Symbol) -> Completion<JsString> {
    let mut text = StringBuilder::default();
    text.push_str("Symbol(");
    if let Some(description) = symbol.description(vm) {
        text.push_string(vm, description);
    }
    text.push_str(")");
    text.finish(vm)
}

/// <https://tc39.es/ecma262/#sec-symbol.prototype.valueof>
fn value_of(vm: &mut Vm, call: Call) -> Completion {
    this_symbol(vm, call).map(Value::from)
}

/// <https://tc39.es/ecma262/#sec-symbol.prototype.description>
fn description(vm: &mut Vm, call: Call) -> Completion {
    Ok(this_symbol(vm, call)?.description(vm).map_or(Value::UNDEFINED, Value::from))
}
