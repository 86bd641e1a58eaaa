//! `arguments` objects.

use crate::cell::Kind;
use crate::function::Function;
use crate::key::{PropertyKey, symbols};
use crate::object::{Array, Attributes, Descriptor, Exotic, Object, Ordinary, Property, own};
use crate::realm::{Intrinsic, Layout};
use crate::record::{Accessor, Environment, Record};
use crate::string::names;
use crate::{Completion, Value, Vm};

/// An object that does not alias any parameter.
pub fn unmapped(vm: &mut Vm, callee: Function, arguments: &[Value]) -> Object {
    let (layout, callee, attributes) =
        if callee.info().is_some_and(|info| !info.is_strict && info.has_simple_parameters) {
            (Layout::SloppyArguments, callee.into(), Attributes::HIDDEN)
        } else {
            let thrower = vm.intrinsic(Intrinsic::ThrowTypeError).into();
            (Layout::StrictArguments, Accessor::new(vm, thrower, thrower).into(), Attributes::ACCESSOR)
        };
    let shape =
        vm.realm().shape_with(vm, layout, Kind::Arguments, Intrinsic::ObjectPrototype, || properties(attributes));
    let values = [arguments.len().into(), callee, vm.intrinsic(Intrinsic::ArrayValues).into()];
    let object = Array::with_shape(vm, shape, &values);
    object.set_values(vm, arguments);
    *object
}

fn properties(callee: Attributes) -> [(PropertyKey, Attributes); 3] {
    [(names::length(), Attributes::HIDDEN), (names::callee(), callee), (symbols::iterator(), Attributes::HIDDEN)]
}

const ENVIRONMENT: usize = 0;
/// For each element, its slot in the environment, or -1 if it has none or has lost it.
const SLOTS: usize = 1;

/// Makes a new, sloppy `arguments` object alias parameters.
pub(crate) fn map(vm: &mut Vm, object: Object, environment: Value, slots: Array) {
    let elements = Array::of_layout(object);
    let count = elements.length().min(slots.length()) as usize;
    if count == 0 {
        return;
    }
    let slots = Record::new(vm, &slots.stored()[..count]);
    let shape =
        vm.realm().shape_with(vm, Layout::MappedArguments, Kind::MappedArguments, Intrinsic::ObjectPrototype, || {
            properties(Attributes::HIDDEN)
        });
    let holder = elements.slice(vm, 0..elements.length() as usize);
    let storage = object.reserve_slots(vm, 0);
    storage.0.write_some(vm, &storage.0.elements, holder);
    object.become_mapped(vm, shape, [environment, slots.into()]);
}

/// The environment and index of the parameter that `key` aliases.
fn alias(object: Object, key: PropertyKey) -> Option<(Record, usize)> {
    let slots: Record = object.field(SLOTS).cast()?;
    let index = Some(key.as_index()? as usize).filter(|&index| index < slots.length())?;
    let slot = usize::try_from(slots.get(index).as_int()?).ok()?;
    Some((object.field(ENVIRONMENT).cast()?, Environment::FIRST_SLOT + slot))
}

fn unalias(vm: &mut Vm, object: Object, key: PropertyKey) {
    if let Some((slots, index)) =
        object.field(SLOTS).cast::<Record>().zip(key.as_index()).filter(|_| alias(object, key).is_some())
    {
        slots.set(vm, index as usize, Value::int(-1));
    }
}

/// <https://tc39.es/ecma262/#sec-arguments-exotic-objects>
pub(crate) struct MappedMethods;

impl Exotic for MappedMethods {
    fn intercepts(&self, _vm: &mut Vm, _key: PropertyKey) -> bool {
        false
    }

    fn get_own(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> Completion<Option<Property>> {
        let aliased = alias(object, key).map(|(environment, index)| environment.get(index));
        Ok(own::get(vm, object, key).map(|property| Property { value: aliased.unwrap_or(property.value), ..property }))
    }

    fn define(&self, vm: &mut Vm, object: Object, key: PropertyKey, descriptor: &Descriptor) -> Completion<bool> {
        let Some((environment, index)) = alias(object, key) else {
            return Ordinary.define(vm, object, key, descriptor);
        };
        let value = descriptor.value.or((descriptor.writable == Some(false)).then(|| environment.get(index)));
        if !Ordinary.define(vm, object, key, &Descriptor { value, ..*descriptor })? {
            return Ok(false);
        }
        value.inspect(|&value| environment.set(vm, index, value));
        if descriptor.is_accessor() || descriptor.writable == Some(false) {
            unalias(vm, object, key);
        }
        Ok(true)
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> Completion<bool> {
        Ok(Ordinary.delete(vm, object, key)?.then(|| unalias(vm, object, key)).is_some())
    }
}
