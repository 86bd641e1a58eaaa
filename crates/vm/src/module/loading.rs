//! Finds, reads and compiles modules through the host's loader.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use foldhash::HashMap;
use smallblock_bytecode::{Export, Goal, ModuleInfo, ModuleRequest, Program, Root, SourceFile, Text};

use super::{Module, ModuleId, Status, linking, registry};
use crate::object::PropertyCell;
use crate::promise::Promise;
use crate::record::Payload;
use crate::script::PendingModule;
use crate::{Completion, Intrinsic, JsString, Object, PropertyKey, Record, Throw, Value, Vm, error, script};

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

/// Starts to read the module of a name. The promise is of its text.
pub(super) type Fetch = fn(&mut Vm, &str) -> Promise;

/// Where all of an isolate's realms get modules.
pub struct Supplier {
    pub loader: Box<dyn Loader>,
    /// Takes the place of `Loader::read`.
    pub fetch: Option<Fetch>,
    /// Takes a panic of the loader's, and terminates the script.
    pub on_panic: fn(&mut Vm, Box<dyn Any + Send>),
}

impl Payload for Option<Supplier> {}

/// Without a supplier, only what `provide` has given can be imported.
pub fn set_supplier(vm: &mut Vm, supplier: Supplier) {
    *vm.extension() = Some(supplier);
}

/// A loader for one realm, which takes the place of the supplier there. Unlike a [`Loader`], it may run scripts.
pub struct RealmLoader {
    /// As [`Loader::resolve`].
    pub resolve: fn(&mut Vm, &str, &str) -> Completion<String>,
    /// Takes a name, and whether JSON is wanted.
    pub load: fn(&mut Vm, &str, bool) -> Completion<Loaded>,
    /// Gives the `import.meta` of the named module its properties.
    pub fill_meta: fn(&mut Vm, &str, Object) -> Completion<()>,
}

pub enum Loaded {
    /// It has the name that was asked for.
    Source(Arc<SourceFile>),
    /// As `Source`, for a module that is not JSON.
    Compiled(Program),
    /// See [`provide`].
    Exports(Object),
}

pub fn set_realm_loader(vm: &mut Vm, loader: &'static RealmLoader) {
    registry(vm).loader = Some(loader);
}

pub(super) fn fill_meta(vm: &mut Vm, name: &str, meta: Object) -> Completion<()> {
    if let Some(loader) = registry(vm).loader {
        return (loader.fill_meta)(vm, name, meta);
    }
    consult(vm, |loader| loader.meta(name))?.into_iter().flatten().try_for_each(|(name, text)| {
        let (key, value) = (PropertyKey::named(vm, name), JsString::new(vm, &text));
        meta.create(vm, key, value.into())
    })
}

/// `None` if there is no loader.
fn consult<T>(vm: &mut Vm, question: impl FnOnce(&mut dyn Loader) -> T) -> Completion<Option<T>> {
    let Some(Supplier { loader, on_panic, .. }) = vm.extension::<Option<Supplier>>() else { return Ok(None) };
    let (answer, on_panic) = (catch_unwind(AssertUnwindSafe(|| question(&mut **loader))), *on_panic);
    let answer = answer.map_err(|panic| on_panic(vm, panic)).ok();
    vm.poll().map(|()| answer)
}

fn ask(vm: &mut Vm, question: impl FnOnce(&mut dyn Loader) -> Result<String, String>) -> Completion<String> {
    let answer = consult(vm, question)?.unwrap_or_else(|| Err("This host does not load modules".into()));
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

/// As `is_json`, for an `import` declaration.
pub(super) fn wants_json(vm: &mut Vm, request: &ModuleRequest) -> Completion<bool> {
    let attributes = request.attributes.iter().map(|(key, value)| (key.to_string(), value.to_string()));
    is_json(vm, attributes, Intrinsic::SyntaxErrorPrototype)
}

pub(super) fn find(vm: &mut Vm, name: &str, is_json: bool) -> Option<ModuleId> {
    registry(vm).by_name.get(&(name.into(), is_json)).copied()
}

pub(super) enum Lookup {
    Known(ModuleId),
    /// The name of a module that has yet to be read.
    Unread(String),
}

pub(super) fn look_up(vm: &mut Vm, specifier: &str, referrer: &str, is_json: bool) -> Completion<Lookup> {
    if let Some(&module) = registry(vm).provided.get(specifier).filter(|_| !is_json) {
        return Ok(Lookup::Known(module));
    }
    let name = match registry(vm).loader {
        Some(loader) => (loader.resolve)(vm, specifier, referrer)?,
        None => ask(vm, |loader| loader.resolve(specifier, referrer))?,
    };
    Ok(find(vm, &name, is_json).map_or(Lookup::Unread(name), Lookup::Known))
}

/// One module, without what it imports.
pub(super) fn load(vm: &mut Vm, specifier: &str, referrer: &str, is_json: bool) -> Completion<ModuleId> {
    let read = match look_up(vm, specifier, referrer, is_json)? {
        Lookup::Known(module) => return Ok(module),
        Lookup::Unread(name) => read(vm, &name, is_json)?,
    };
    match read {
        Read::Registered(module) => Ok(module),
        Read::Compiling(pending) => register_pending(vm, pending),
    }
}

pub(super) enum Read {
    Registered(ModuleId),
    Compiling(PendingModule),
}

pub(super) fn read(vm: &mut Vm, name: &str, is_json: bool) -> Completion<Read> {
    let loaded = match registry(vm).loader {
        Some(loader) => (loader.load)(vm, name, is_json)?,
        None => Loaded::Source(script::named_source(name, ask(vm, |loader| loader.read(name))?)),
    };
    Ok(Read::Registered(match loaded {
        Loaded::Source(source) if !is_json => return PendingModule::start(vm, source).map(Read::Compiling),
        Loaded::Source(source) => register(vm, source, is_json)?,
        Loaded::Compiled(program) => register_compiled(vm, &program)?,
        Loaded::Exports(exports) => {
            let id = add_synthetic(vm, name, exports)?;
            registry(vm).by_name.insert((name.into(), is_json), id);
            id
        }
    }))
}

/// A script that a loader ran meanwhile may have imported the same module.
pub(super) fn register_pending(vm: &mut Vm, pending: PendingModule) -> Completion<ModuleId> {
    let program = pending.finish(vm)?;
    find(vm, &program.source().name, false).map_or_else(|| register_compiled(vm, &program), Ok)
}

/// Makes `specifier` mean, in the current realm, a module that exports the object's enumerable properties as they are now.
pub fn provide(vm: &mut Vm, specifier: &str, exports: Object) -> Completion<()> {
    let id = add_synthetic(vm, specifier, exports)?;
    registry(vm).provided.insert(specifier.into(), id);
    Ok(())
}

fn add_synthetic(vm: &mut Vm, name: &str, exports: Object) -> Completion<ModuleId> {
    let (keys, mut indices) = (exports.enumerable_keys(vm)?, HashMap::default());
    let values = Record::filled(vm, keys.len(), Value::UNDEFINED);
    for (index, key) in keys.keys().enumerate() {
        let value = exports.get(vm, key)?;
        values.set(vm, index, value);
        indices.insert(Text::from_wtf8(key.to_string().as_bytes()), index);
    }
    Ok(add(vm, name, None, values, indices))
}

pub(super) fn register(vm: &mut Vm, source: Arc<SourceFile>, is_json: bool) -> Completion<ModuleId> {
    if !is_json {
        return script::compile_program(vm, &source, Goal::Module).and_then(|program| register_compiled(vm, &program));
    }
    JsString::check_length(vm, source.text.len())?;
    let text = JsString::from_wtf8(vm, &source.text);
    let value = (vm.library.parse_json)(vm, text)?;
    let values = Record::new(vm, &[value]);
    let id = add(vm, &source.name, None, values, HashMap::from_iter([(linking::default_name(), 0)]));
    registry(vm).by_name.insert((source.name.clone(), true), id);
    Ok(id)
}

pub(super) fn register_compiled(vm: &mut Vm, program: &Program) -> Completion<ModuleId> {
    let program = crate::debugger::prepare(vm, program)?;
    let (Root::Module(code), source) = (&program.root, program.source()) else { unreachable!("the goal was a module") };
    let values = Record::filled(vm, code.local_cells as usize, Value::HOLE);
    let indices = code.exports.iter().enumerate().filter_map(|(index, export)| match export {
        Export::Local { name, .. } | Export::Indirect { name, .. } => Some((name.clone(), index)),
        Export::Star { .. } => None,
    });
    let id = add(vm, &source.name, Some(code.clone()), values, indices.collect());
    registry(vm).by_source.insert(Arc::as_ptr(source), id);
    registry(vm).by_name.insert((source.name.clone(), false), id);
    Ok(id)
}

/// Each value in `cells` is replaced with a cell that holds it.
fn add(
    vm: &mut Vm,
    name: &str,
    code: Option<Arc<ModuleInfo>>,
    cells: Record,
    export_indices: HashMap<Text, usize>,
) -> ModuleId {
    for index in 0..cells.length() {
        let cell = PropertyCell::new(vm, cells.get(index));
        cells.set(vm, index, cell.into());
    }
    let modules = &mut registry(vm).modules;
    modules.push(Module {
        name: name.into(),
        status: if code.is_some() { Status::Unlinked } else { Status::Evaluated },
        code,
        dependencies: Vec::new(),
        cells,
        export_indices,
        coroutine: None,
        namespace: None,
        meta: None,
        progress: Default::default(),
    });
    ModuleId(modules.len() - 1)
}

/// Neither JavaScript nor JSON modules have a source object.
pub(super) fn no_source(vm: &mut Vm, module: ModuleId) -> Throw {
    let message = format!("Source phase import object is not defined for module '{}'", module.get(vm).name);
    error::syntax_error(vm, &message)
}
