//! Connects imports to the cells that they name.

use foldhash::HashSet;
use smallblock_bytecode::{Export, Import, Text};

use super::{ModuleId, Status, namespace};
use crate::coroutine::Coroutine;
use crate::object::PropertyCell;
use crate::record::Environment;
use crate::{Completion, List, Record, Value, Vm, error, script};

pub(super) enum Resolution {
    Cell(PropertyCell),
    Missing,
    Ambiguous,
}

pub(super) fn default_name() -> Text {
    Text::from_wtf8(b"default")
}

/// The modules that `export *` names.
fn starred(vm: &mut Vm, id: ModuleId) -> impl Iterator<Item = ModuleId> {
    let module = &*id.get(vm);
    module.code.iter().flat_map(|code| &code.exports).filter_map(|export| match export {
        Export::Star { request } => Some(module.dependencies[*request as usize]),
        _ => None,
    })
}

/// <https://tc39.es/ecma262/#sec-getexportednames>, in no order.
pub(super) fn exported_names(vm: &mut Vm, root: ModuleId) -> HashSet<Text> {
    let (mut names, mut seen, mut pending) = (HashSet::default(), HashSet::from_iter([root]), vec![root]);
    while let Some(id) = pending.pop() {
        names.extend(id.get(vm).export_indices.keys().cloned());
        pending.extend(starred(vm, id).filter(|&other| seen.insert(other)));
    }
    // A default export is never passed on by `export *`, so it will not resolve unless it is the root's.
    names.insert(default_name());
    names
}

/// <https://tc39.es/ecma262/#sec-resolveexport>
pub(super) fn resolve(vm: &mut Vm, root: ModuleId, name: &Text) -> Resolution {
    let (mut found, mut seen, mut pending) = (None, HashSet::default(), vec![(root, name.clone())]);
    while let Some((id, name)) = pending.pop() {
        let module = id.get(vm);
        let (code, cells, index) = (module.code.clone(), module.cells, module.export_indices.get(&name).copied());
        let cell = match code.as_ref().map(|code| (code.imports.len(), index.map(|index| &code.exports[index]))) {
            None => index.and_then(|index| cells.get(index).cast()),
            Some((imports, Some(Export::Local { slot, .. }))) => cells.get(*slot as usize - imports).cast(),
            Some(_) if !seen.insert((id, name.clone())) => None,
            Some((_, Some(Export::Indirect { import, .. }))) => {
                let target = module.dependencies[import.request as usize];
                pending.extend(import.name.clone().map(|name| (target, name)));
                import.name.is_none().then(|| namespace::cell(vm, target))
            }
            Some(_) => {
                pending.extend(starred(vm, id).filter(|_| name != default_name()).map(|other| (other, name.clone())));
                None
            }
        };
        if cell.is_some_and(|cell| *found.get_or_insert(cell) != cell) {
            return Resolution::Ambiguous;
        }
    }
    found.map_or(Resolution::Missing, Resolution::Cell)
}

fn resolve_import(vm: &mut Vm, importer: ModuleId, import: &Import, specifier: &Text) -> Completion<PropertyCell> {
    let target = importer.get(vm).dependencies[import.request as usize];
    let Some(name) = &import.name else { return Ok(namespace::cell(vm, target)) };
    let problem = match resolve(vm, target, name) {
        Resolution::Cell(cell) => return Ok(cell),
        Resolution::Missing => "does not provide an export named",
        Resolution::Ambiguous => "contains conflicting star exports for name",
    };
    Err(error::syntax_error(vm, &format!("The requested module '{specifier}' {problem} '{name}'")))
}

/// The environment that the module's function is closed over.
fn environment(vm: &mut Vm, id: ModuleId) -> Completion<Record> {
    let (code, cells) = (id.get(vm).code.clone().expect("only a module with code is unlinked"), id.get(vm).cells);
    let resolve = |vm: &mut Vm, import: &Import| {
        resolve_import(vm, id, import, &code.requests[import.request as usize].specifier)
    };
    for export in &code.exports {
        if let Export::Indirect { import, .. } = export {
            resolve(vm, import)?;
        }
    }
    let environment = Environment::create(vm, Value::UNDEFINED, code.imports.len() + cells.length(), 0);
    for (index, import) in code.imports.iter().enumerate() {
        let cell = resolve(vm, import)?;
        environment.set(vm, Environment::FIRST_SLOT + index, cell.into());
    }
    let first_local = Environment::FIRST_SLOT + code.imports.len();
    cells.iter().enumerate().for_each(|(index, cell)| environment.set(vm, first_local + index, cell));
    Ok(environment)
}

/// <https://tc39.es/ecma262/#sec-moduledeclarationlinking>. Links all of the modules or none.
pub(super) fn link(vm: &mut Vm, modules: &[ModuleId]) -> Completion<()> {
    let mut environments = List::new(vm);
    for &id in modules {
        let environment = environment(vm, id)?;
        environments.push(vm, environment)?;
    }
    for (&id, &environment) in modules.iter().zip(environments.iter()) {
        let Some(code) = id.get(vm).code.clone() else { continue };
        // The function hoists the module's own functions, and suspends.
        let function = script::instantiate(vm, code.function.clone(), environment);
        let coroutine = function.value().call(vm, Value::UNDEFINED, &[])?;
        id.get(vm).coroutine = Some(Coroutine::from_value(coroutine));
    }
    modules.iter().for_each(|id| id.get(vm).status = Status::Linked);
    Ok(())
}
