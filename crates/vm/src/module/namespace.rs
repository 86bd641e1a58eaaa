//! Namespace objects. <https://tc39.es/ecma262/#sec-module-namespace-exotic-objects>

use super::ModuleId;
use super::linking::{self, Resolution};
use crate::object::{Exotic, Ordinary, PropertyCell, own};
use crate::table::Table;
use crate::{
    Attributes, Chars, Completion, Descriptor, JsString, Kind, List, Object, Property, PropertyKey, Record, Value, Vm,
    error, symbols,
};

/// A record of the module's realm and id.
const MODULE: usize = 0;
/// A table of cells by key, in the order of their names. It is made on first use, once the whole graph is loaded.
const EXPORTS: usize = 1;

/// The cell that holds a module's namespace.
pub(super) fn cell(vm: &mut Vm, module: ModuleId) -> PropertyCell {
    module.get(vm).namespace.unwrap_or_else(|| {
        let (namespace, tag) = (Object::new(vm, Kind::ModuleNamespace, None), JsString::new(vm, "Module"));
        let origin = Record::new(vm, &[vm.realm().into(), module.to_value()]);
        namespace.set_field(vm, MODULE, origin.into());
        own::put(vm, namespace, symbols::to_string_tag(), Property::new(tag, Attributes::empty()));
        own::restrict(vm, namespace, Attributes::empty());
        let cell = PropertyCell::new(vm, namespace.into());
        *module.get(vm).namespace.insert(cell)
    })
}

fn exports(vm: &mut Vm, namespace: Object) -> Table {
    namespace.field(EXPORTS).cast().unwrap_or_else(|| {
        let origin: Record = namespace.field(MODULE).cast().expect("set when the namespace is made");
        let realm = origin.get(0).cast().expect("set when the namespace is made");
        let table = vm.in_realm(realm, |vm| list_exports(vm, ModuleId::from_value(origin.get(1))));
        namespace.set_field(vm, EXPORTS, table.into());
        table
    })
}

fn list_exports(vm: &mut Vm, module: ModuleId) -> Table {
    let mut names = Vec::from_iter(linking::exported_names(vm, module));
    names.sort_unstable_by(|left, right| Chars::from(left).cmp(&right.into()));
    let mut table = Table::new(vm, 0);
    for name in &names {
        if let Resolution::Cell(cell) = linking::resolve(vm, module, name) {
            let key = PropertyKey::from_chars(vm, name.into());
            table = table.insert(vm, key.raw(), cell.into());
        }
    }
    table
}

fn binding(vm: &mut Vm, namespace: Object, key: PropertyKey) -> Option<PropertyCell> {
    exports(vm, namespace).get(vm, key.raw())?.cast()
}

pub(crate) struct NamespaceMethods;

impl Exotic for NamespaceMethods {
    fn get_own(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> Completion<Option<Property>> {
        let Some(cell) = binding(vm, object, key) else { return Ok(own::get(vm, object, key)) };
        match cell.value().present() {
            Some(value) => Ok(Some(Property::new(value, Attributes::WRITABLE | Attributes::ENUMERABLE))),
            None => Err(error::reference_error(vm, &format!("Cannot access '{key}' before initialization"))),
        }
    }

    fn define(&self, vm: &mut Vm, object: Object, key: PropertyKey, descriptor: &Descriptor) -> Completion<bool> {
        Ok(self.get_own(vm, object, key)?.is_some_and(|current| {
            let constant = Property::new(current.value, current.attributes - Attributes::WRITABLE);
            descriptor.writable.is_none_or(|writable| writable == current.is_writable())
                && Descriptor { writable: None, ..*descriptor }.is_compatible(vm, constant)
        }))
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> Completion<bool> {
        self.has(vm, object, key).map(|has| !has)
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> Completion<List> {
        let (table, mut keys) = (exports(vm, object), List::new(vm));
        table.indices().try_for_each(|index| keys.push(vm, table.key_at(index)))?;
        keys.push_key(vm, symbols::to_string_tag())?;
        Ok(keys)
    }

    fn has(&self, vm: &mut Vm, object: Object, key: PropertyKey) -> Completion<bool> {
        Ok(binding(vm, object, key).is_some() || Ordinary.has(vm, object, key)?)
    }

    fn set(
        &self,
        _vm: &mut Vm,
        _object: Object,
        _key: PropertyKey,
        _value: Value,
        _receiver: Value,
    ) -> Completion<bool> {
        Ok(false)
    }
}
