//! Modules. A module's cells are `PropertyCell::new` cells in an `Environment`.

use crate::function::Function;
use crate::object::Exotic;
use crate::{Completion, Value, Vm};

pub(crate) struct NamespaceMethods;

impl Exotic for NamespaceMethods {}

/// `Runtime::DynamicImport`, from `referrer`'s source.
pub(crate) fn dynamic_import(_vm: &mut Vm, _referrer: Function, _specifier: Value, _options: Value) -> Completion {
    todo!()
}
/// `Runtime::ImportMeta`.
pub(crate) fn import_meta(_vm: &mut Vm, _referrer: Function) -> Completion {
    todo!()
}
