//! Global bindings. A lookup starts at the realm's lexical bindings, whose prototype is the global object, and a site
//! caches the property cell that it found. A site that cannot holds `true`.

use smallblock_bytecode::{GlobalDeclaration, SiteFeedback};

use super::handlers::{Context, handlers};
use super::variables::uninitialized;
use crate::cache::{StoreMode, shared};
use crate::feedback::Vector;
use crate::key::PropertyKey;
use crate::object::{Array, Attributes, Descriptor, Object, Property, PropertyCell, own, watch};
use crate::realm::Intrinsic;
use crate::{Completion, Throw, Value, Vm, error};

handlers! {
    GetGlobal(it, vm, at) => match cached(at, it.0.feedback) {
        Some(cell) => Ok(cell.value()),
        None => load(vm, at.vector, it.0.feedback, at.name(it.0.name))?.ok_or_else(|| undeclared(vm, at.name(it.0.name))),
    };
    GetGlobalOrUndefined(it, vm, at) => match cached(at, it.0.feedback) {
        Some(cell) => Ok(cell.value()),
        None => Ok(load(vm, at.vector, it.0.feedback, at.name(it.0.name))?.unwrap_or(Value::UNDEFINED)),
    };
    SetGlobal(it, vm, at) => {
        match cached(at, it.feedback) {
            Some(cell) => cell.assign(vm, at.read(it.value)),
            None => store(vm, at.vector, it.feedback, at.name(it.name), at.read(it.value), at.data.is_strict)?,
        }
        Ok(Value::UNDEFINED)
    };
}

#[inline(always)]
fn cached(at: Context, slot: SiteFeedback) -> Option<PropertyCell> {
    at.vector.cached(slot)?.cast().filter(|cell: &PropertyCell| !cell.value().is_hole())
}

fn undeclared(vm: &mut Vm, name: PropertyKey) -> Throw {
    error::reference_error(vm, &format!("{name} is not defined"))
}

fn lexical(vm: &mut Vm, name: PropertyKey) -> Option<Property> {
    own::get(vm, vm.realm().lexicals(), name)
}

/// Caches the cell of a data property that `is_usable` accepts. Otherwise the site holds `true`.
fn remember(
    vm: &mut Vm,
    vector: Vector,
    slot: SiteFeedback,
    name: PropertyKey,
    is_usable: impl Fn(PropertyCell) -> bool,
) -> Option<PropertyCell> {
    let cell = watch::resolve(vm, vm.realm().lexicals().into(), name);
    let cell = cell.filter(|&cell| cell.holder().is_some() && cell.property().accessor().is_none() && is_usable(cell));
    vector.cache(vm, slot, cell.map_or(Value::TRUE, Value::from));
    cell
}

#[inline(never)]
fn load(vm: &mut Vm, vector: Vector, slot: SiteFeedback, name: PropertyKey) -> Completion<Option<Value>> {
    if let Some(cell) = remember(vm, vector, slot, name, |_| true) {
        return cell.value().present().map(Some).ok_or_else(|| uninitialized(vm, name));
    }
    let global = vm.intrinsic(Intrinsic::Global);
    global.has(vm, name)?.then(|| global.get(vm, name)).transpose()
}

fn check_assignable(vm: &mut Vm, name: PropertyKey, is_strict: bool) -> Completion<()> {
    match lexical(vm, name) {
        Some(binding) if binding.value.is_hole() => Err(uninitialized(vm, name)),
        Some(binding) if !binding.is_writable() => Err(error::type_error(vm, "Assignment to constant variable.")),
        None if is_strict && !vm.intrinsic(Intrinsic::Global).has(vm, name)? => Err(undeclared(vm, name)),
        _ => Ok(()),
    }
}

fn store_uncached(vm: &mut Vm, name: PropertyKey, value: Value, is_strict: bool) -> Completion<()> {
    let Some(global) = unless_shadowed(vm, name) else {
        initialize_lexical(vm, name, value);
        return Ok(());
    };
    shared::store(vm, global.into(), name, value, StoreMode::assignment(is_strict))
}

pub(super) fn store_strictly(vm: &mut Vm, name: PropertyKey, value: Value) -> Completion<()> {
    check_assignable(vm, name, true)?;
    store_uncached(vm, name, value, true)
}

#[inline(never)]
fn store(
    vm: &mut Vm,
    vector: Vector,
    slot: SiteFeedback,
    name: PropertyKey,
    value: Value,
    is_strict: bool,
) -> Completion<()> {
    check_assignable(vm, name, is_strict)?;
    let (global, lexicals) = (vm.intrinsic(Intrinsic::Global), vm.realm().lexicals());
    let is_own = |cell: PropertyCell| [Some(global), Some(lexicals)].contains(&cell.holder());
    // Machine code writes a cached cell without asking, so a first value, which leaves the cell constant, is not cached.
    let is_usable = |cell: PropertyCell| {
        is_own(cell) && cell.property().is_writable() && !(cell.is_constant() && cell.value().is_undefined())
    };
    match remember(vm, vector, slot, name, is_usable) {
        Some(cell) => {
            cell.make_mutable(vm);
            cell.assign(vm, value);
        }
        None => store_uncached(vm, name, value, is_strict)?,
    }
    Ok(())
}

pub(super) fn initialize_lexical(vm: &mut Vm, name: PropertyKey, value: Value) {
    if let Some(binding) = lexical(vm, name) {
        own::put(vm, vm.realm().lexicals(), name, Property { value, ..binding });
    }
}

fn variable_attributes(is_deletable: bool) -> Attributes {
    if is_deletable { Attributes::DEFAULT } else { Attributes::WRITABLE | Attributes::ENUMERABLE }
}

/// <https://tc39.es/ecma262/#sec-globaldeclarationinstantiation>
pub(super) fn declare(vm: &mut Vm, declarations: Array, is_deletable: bool) -> Completion<()> {
    use GlobalDeclaration::{BlockFunction, Const, Function, Let, Var};
    let global = vm.intrinsic(Intrinsic::Global);
    let entries = || {
        let kind = |value: Value| {
            [Var, Function, Let, Const, BlockFunction].into_iter().find(|&kind| value == Value::int(kind as i32))
        };
        declarations.stored().chunks(2).filter_map(move |pair| Some((PropertyKey::from_raw(pair[0]), kind(pair[1])?)))
    };
    for (name, kind) in entries().filter(|entry| entry.1 != BlockFunction) {
        let is_fixed = own::get(vm, global, name).is_some_and(|property| !property.is_configurable());
        if lexical(vm, name).is_some() || is_fixed && matches!(kind, Let | Const) {
            return Err(error::syntax_error(vm, &format!("Identifier '{name}' has already been declared")));
        }
    }
    for (name, kind) in entries().filter(|entry| matches!(entry.1, Var | Function)) {
        let is_possible = own::get(vm, global, name).map_or(own::is_extensible(global), |property| {
            kind == Var || property.is_configurable() || property.is_writable() && property.is_enumerable()
        });
        if !is_possible {
            return Err(error::refused_definition(vm, global, name));
        }
    }
    for (name, kind) in entries() {
        if let Let | Const = kind {
            let attributes = if kind == Let { Attributes::WRITABLE } else { Attributes::empty() };
            own::put(vm, vm.realm().lexicals(), name, Property::new(Value::HOLE, attributes));
        } else if lexical(vm, name).is_none() && own::get(vm, global, name).is_none() {
            global.define(vm, name, &Descriptor::data(Value::UNDEFINED, variable_attributes(is_deletable)))?;
        }
    }
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-createglobalfunctionbinding>
pub(super) fn initialize_function(
    vm: &mut Vm,
    name: PropertyKey,
    function: Value,
    is_deletable: bool,
) -> Completion<()> {
    let global = vm.intrinsic(Intrinsic::Global);
    let fixed = own::get(vm, global, name).filter(|property| !property.is_configurable());
    let attributes = fixed.map_or(variable_attributes(is_deletable), |property| property.attributes);
    global.define_or_throw(vm, name, &Descriptor::data(function, attributes))
}

/// The global object, unless a lexical binding hides its property `name`.
pub(super) fn unless_shadowed(vm: &mut Vm, name: PropertyKey) -> Option<Object> {
    lexical(vm, name).is_none().then(|| vm.intrinsic(Intrinsic::Global))
}
