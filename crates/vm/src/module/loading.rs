//! Finds, reads and compiles modules through the host's loader.

use std::sync::Arc;

use foldhash::HashSet;
use smallblock_bytecode::{Export, SourceFile, compile_module};

use super::{Module, ModuleId, Registry, Status};
use crate::object::PropertyCell;
use crate::{Completion, Intrinsic, JsString, Record, Throw, Value, Vm, error, script};

/// How the host supplies modules. An error is a message, which the importer gets as an `Error`.
pub trait Loader {
    /// The name of the module that `specifier` means in the script or module named `referrer`.
    /// A name stands for one module, which is read and evaluated once.
    fn resolve(&mut self, specifier: &str, referrer: &str) -> Result<String, String>;

    /// The text of a module that `resolve` has named.
    fn read(&mut self, name: &str) -> Result<String, String>;

    /// The properties of a module's `import.meta`.
    fn meta(&mut self, _name: &str) -> Vec<(&'static str, String)> {
        Vec::new()
    }
}

/// Without a loader, every import fails.
pub fn set_loader(vm: &mut Vm, loader: Box<dyn Loader>) {
    vm.extension::<Registry>().loader = Some(loader);
}

fn ask(vm: &mut Vm, question: impl FnOnce(&mut dyn Loader) -> Result<String, String>) -> Completion<String> {
    let answer = vm.extension::<Registry>().loader.as_mut().map(|loader| question(&mut **loader));
    let answer = answer.unwrap_or_else(|| Err("This host does not load modules".into()));
    answer.map_err(|message| error::throw(vm, Intrinsic::ErrorPrototype, &message))
}

/// Checks import attributes, of which only `type: "json"` is supported. An unknown key throws `key_error`.
pub(super) fn is_json(
    vm: &mut Vm,
    attributes: impl IntoIterator<Item = (String, String)>,
    key_error: Intrinsic,
) -> Completion<bool> {
    attributes.into_iter().try_fold(false, |_, (key, value)| match (&*key, &*value) {
        ("type", "json") => Ok(true),
        _ => {
            let class = if key == "type" { Intrinsic::TypeErrorPrototype } else { key_error };
            Err(error::throw(vm, class, &format!("Import attribute \"{key}\" with value \"{value}\" is not supported")))
        }
    })
}

pub(super) fn find(vm: &mut Vm, name: &str, is_json: bool) -> Option<ModuleId> {
    let key = (Value::from(vm.realm()).bits(), name.into(), is_json);
    vm.extension::<Registry>().by_name.get(&key).copied()
}

/// One module, without what it imports.
pub(super) fn load(vm: &mut Vm, specifier: &str, referrer: &str, is_json: bool) -> Completion<ModuleId> {
    let name = ask(vm, |loader| loader.resolve(specifier, referrer))?;
    if let Some(module) = find(vm, &name, is_json) {
        return Ok(module);
    }
    let text = ask(vm, |loader| loader.read(&name))?;
    register(vm, script::named_source(&name, text), is_json)
}

pub(super) fn register(vm: &mut Vm, source: Arc<SourceFile>, is_json: bool) -> Completion<ModuleId> {
    let (code, initial) = if is_json {
        JsString::check_length(vm, source.text.len())?;
        let text = JsString::from_wtf8(vm, &source.text);
        (None, (vm.library.parse_json)(vm, text)?)
    } else {
        let code = compile_module(source.clone(), vm.compile_options());
        (Some(Arc::new(code.map_err(|error| script::compile_error(vm, &source, error))?)), Value::HOLE)
    };
    let cells = Record::filled(vm, code.as_ref().map_or(1, |code| code.local_cells as usize), Value::UNDEFINED);
    for index in 0..cells.length() {
        let cell = PropertyCell::new(vm, initial);
        cells.set(vm, index, cell.into());
    }
    let exports = code.iter().flat_map(|code| code.exports.iter().enumerate());
    let export_indices = exports.filter_map(|(index, export)| match export {
        Export::Local { name, .. } | Export::Indirect { name, .. } => Some((name.clone(), index)),
        Export::Star { .. } => None,
    });
    let (export_indices, realm) = (export_indices.collect(), vm.realm());

    let registry = vm.extension::<Registry>();
    let id = ModuleId(registry.modules.len());
    registry.by_name.insert((Value::from(realm).bits(), source.name.clone(), is_json), id);
    registry.by_source.extend(code.as_ref().map(|_| (Arc::as_ptr(&source), id)));
    registry.modules.push(Module {
        name: source.name.clone(),
        realm,
        code,
        dependencies: Vec::new(),
        cells,
        export_indices,
        coroutine: None,
        namespace: None,
        meta: None,
        status: if is_json { Status::Evaluated } else { Status::Unlinked },
        progress: Default::default(),
    });
    Ok(id)
}

/// Loads everything that `root` needs, and lists the modules that are not linked yet, dependencies first.
pub(super) fn load_graph(vm: &mut Vm, root: ModuleId) -> Completion<Vec<ModuleId>> {
    let (mut unlinked, mut seen, mut path) = (Vec::new(), HashSet::from_iter([root]), vec![(root, 0)]);
    let mut wanted_source = None;
    while let Some((id, next)) = path.pop() {
        let module = id.get(vm);
        let Some(code) = module.code.clone().filter(|_| module.status == Status::Unlinked) else { continue };
        let Some(request) = code.requests.get(next) else {
            unlinked.push(id);
            continue;
        };
        if next == module.dependencies.len() {
            let attributes = request.attributes.iter().map(|(key, value)| (key.to_string(), value.to_string()));
            let is_json = is_json(vm, attributes, Intrinsic::SyntaxErrorPrototype)?;
            let dependency = load(vm, &request.specifier.to_string(), &code.function.source.name, is_json)?;
            id.get(vm).dependencies.push(dependency);
        }
        let dependency = id.get(vm).dependencies[next];
        path.push((id, next + 1));
        if request.is_source {
            wanted_source = Some(dependency);
        } else if seen.insert(dependency) {
            path.push((dependency, 0));
        }
    }
    wanted_source.map_or(Ok(unlinked), |module| Err(no_source(vm, module)))
}

/// Neither JavaScript nor JSON modules have a source object.
pub(super) fn no_source(vm: &mut Vm, module: ModuleId) -> Throw {
    let message = format!("Source phase import object is not defined for module '{}'", module.get(vm).name);
    error::syntax_error(vm, &message)
}
