//! Looks a property up once, and says how to repeat the access for any receiver of the same shape.

use super::{Action, Plan, StoreMode};
use crate::cell::Kind;
use crate::key::PropertyKey;
use crate::object::dictionary::Dictionary;
use crate::object::{Attributes, Object, Property, PropertyCell, exotic, own, watch};
use crate::shape::{Location, ShapeId};
use crate::string::names;
use crate::{Completion, Value, Vm, error, function, wrapper};

/// What the access says about how the receiver is used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    /// By name, at a site with few shapes: a dictionary is worth watching.
    Named,
    /// By name, at a site with many shapes.
    Megamorphic,
    Keyed,
}

fn slot_plan(shape: ShapeId, location: Location, inline: Action, out_of_line: Action) -> Plan {
    match location {
        Location::Inline(offset) => Plan::new(shape, inline, offset, None),
        Location::OutOfLine(offset) => Plan::new(shape, out_of_line, offset, None),
    }
}

fn own_plan(vm: &Vm, shape: ShapeId, index: u16, attributes: Attributes) -> Plan {
    let location = vm.shapes[shape].location(index);
    if attributes.contains(Attributes::ACCESSOR) {
        slot_plan(shape, location, Action::InlineAccessor, Action::OutOfLineAccessor)
    } else {
        slot_plan(shape, location, Action::Inline, Action::OutOfLine)
    }
}

fn cell_plan(shape: ShapeId, cell: PropertyCell) -> Plan {
    let is_accessor = cell.property().attributes.contains(Attributes::ACCESSOR);
    Plan::new(shape, if is_accessor { Action::CellAccessor } else { Action::Cell }, 0, Some(cell))
}

/// The cell for an access to a dictionary, if it should have one.
fn dictionary_cell(vm: &mut Vm, object: Object, key: PropertyKey, usage: Usage) -> Option<PropertyCell> {
    let is_worthwhile = usage == Usage::Named || usage == Usage::Megamorphic && watch::is_watched(vm, object);
    let is_own = || Dictionary::of(object).is_some_and(|dictionary| dictionary.find(key).is_some());
    (is_worthwhile && (!key.is_private() || is_own())).then(|| watch::resolve(vm, object.into(), key))?
}

pub fn plan_load(vm: &mut Vm, receiver: Value, key: PropertyKey, usage: Usage) -> Option<Plan> {
    if key.as_index().is_some() {
        return None;
    }
    let is_length = key == names::length();
    let prototype = match receiver.as_object() {
        None if receiver.is_string() && is_length => {
            return Some(Plan::new(ShapeId::STRING, Action::StringLength, 0, None));
        }
        None if key.is_private() => return None,
        None => vm.intrinsic(wrapper::class_of(receiver)?.1).into(),
        Some(object) if object.kind() == Kind::Array && is_length => {
            return Some(Plan::new(object.shape(), Action::ArrayLength, 0, None));
        }
        Some(object) if exotic::intercepts(vm, object, key) => return None,
        Some(object) if object.is(Object::DICTIONARY) => {
            return dictionary_cell(vm, object, key, usage).map(|cell| cell_plan(object.shape(), cell));
        }
        Some(object) => {
            function::materialize_for(vm, object, key);
            match vm.shapes[object.shape()].find(key) {
                Some((index, attributes)) => return Some(own_plan(vm, object.shape(), index, attributes)),
                None if key.is_private() => return None,
                None => vm.shapes.prototype(object.shape()),
            }
        }
    };
    watch::resolve(vm, prototype, key).map(|cell| cell_plan(ShapeId::of(receiver), cell))
}

pub fn plan_store(vm: &mut Vm, receiver: Value, key: PropertyKey, mode: StoreMode, usage: Usage) -> Option<Plan> {
    let object = receiver.as_object()?;
    if key.as_index().is_some()
        || exotic::intercepts(vm, object, key)
        || object.kind() == Kind::Array && key == names::length()
    {
        return None;
    }
    let may_overwrite = |attributes: Attributes| match mode {
        StoreMode::Sloppy | StoreMode::Strict => attributes.intersects(Attributes::WRITABLE | Attributes::ACCESSOR),
        StoreMode::Define | StoreMode::SetPrivate => attributes == Attributes::DEFAULT,
        StoreMode::DefinePrivate => false,
    };
    function::materialize(vm, object);
    if let Some(dictionary) = Dictionary::of(object) {
        // A property's first value is stored the slow way, which leaves its cell constant.
        let current = dictionary.find(key).map(|index| dictionary.get_at(vm, index));
        current.filter(|it| may_overwrite(it.attributes) && !it.value.is_undefined())?;
        let cell = dictionary_cell(vm, object, key, usage)?;
        object.become_(Object::ALTERED);
        if cell.property().is_writable() {
            cell.make_mutable(vm);
        }
        return Some(cell_plan(object.shape(), cell));
    }
    if let Some((index, attributes)) = vm.shapes[object.shape()].find(key) {
        let is_change = !object.value_at(vm, index).is_undefined();
        vm.shapes[object.shape()].is_overwritten.update(|old| old || is_change);
        return may_overwrite(attributes).then(|| own_plan(vm, object.shape(), index, attributes));
    }
    let prototype = if mode.is_assignment() { vm.shapes.prototype(object.shape()) } else { Value::NULL };
    let (cell, shape) = (watch::resolve(vm, prototype, key)?, object.shape());
    if cell.property().accessor().is_some() {
        return Some(cell_plan(shape, cell));
    }
    if !cell.property().is_writable() || !own::is_extensible(object) || mode == StoreMode::SetPrivate {
        return None;
    }
    let limit = if usage == Usage::Keyed { own::KEYED_LIMIT } else { own::NAMED_LIMIT };
    let next_shape = own::next_shape(vm, shape, key, Attributes::DEFAULT, limit)?;
    let plan = slot_plan(
        shape,
        vm.shapes[next_shape].location(vm.shapes[shape].count),
        Action::AddInline,
        Action::AddOutOfLine,
    );
    Some(Plan { cell: Some(cell), next_shape, ..plan })
}

/// A load without any cache. A private key must be present.
pub fn load_slowly(vm: &mut Vm, receiver: Value, key: PropertyKey) -> Completion {
    if key.is_private() && !receiver.is_nullish() {
        let property = receiver.as_object().and_then(|object| own::get(vm, object, key));
        return property.map(|it| it.value).ok_or_else(|| error::missing_private(vm, key, false));
    }
    if let Some(object) = receiver.as_object() {
        return object.get_with_receiver(vm, key, receiver);
    }
    if let Some(property) = receiver.as_string().and_then(|string| wrapper::string_property(vm, string, key)) {
        return Ok(property.value);
    }
    match wrapper::class_of(receiver) {
        Some((_, prototype)) => vm.intrinsic(prototype).get_with_receiver(vm, key, receiver),
        None => Err(error::nullish_load(vm, receiver, Some(key))),
    }
}

pub fn store_slowly(vm: &mut Vm, receiver: Value, key: PropertyKey, value: Value, mode: StoreMode) -> Completion<()> {
    if receiver.is_nullish() {
        return Err(error::nullish_store(vm, receiver, Some(key)));
    }
    let object = receiver.to_object(vm)?;
    match mode {
        StoreMode::Sloppy | StoreMode::Strict => {
            let is_done = object.set_with_receiver(vm, key, value, receiver)?;
            if is_done || mode == StoreMode::Sloppy {
                Ok(())
            } else {
                Err(error::refused_assignment(vm, receiver, key))
            }
        }
        StoreMode::Define => object.create(vm, key, value),
        StoreMode::SetPrivate if own::get(vm, object, key).is_none() => Err(error::missing_private(vm, key, true)),
        StoreMode::DefinePrivate if own::get(vm, object, key).is_some() => Err(error::duplicate_private(vm, key)),
        StoreMode::SetPrivate | StoreMode::DefinePrivate => {
            own::try_put(vm, object, key, Property::new(value, Attributes::DEFAULT), own::DEFINED_LIMIT)
        }
    }
}
