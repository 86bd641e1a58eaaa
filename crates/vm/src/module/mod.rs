//! Modules: each realm's registry of them, and the ways in. A module lasts as long as its realm.
//!
//! A binding is a `PropertyCell`, which the exporting module and all its importers have in their environments.

mod evaluation;
mod fetching;
mod graph;
mod linking;
mod loading;
mod namespace;

use std::sync::Arc;

use foldhash::HashMap;
pub use loading::{Loaded, Loader, RealmLoader, Supplier, provide, set_realm_loader, set_supplier};
pub(crate) use namespace::NamespaceMethods;
use smallblock_bytecode::{ModuleInfo, Program, SourceFile, Text};

use crate::coroutine::Coroutine;
use crate::function::Function;
use crate::gc::Tracer;
use crate::library::Native;
use crate::object::PropertyCell;
use crate::promise::{self, Promise};
use crate::record::{Owned, Payload};
use crate::script::PendingModule;
use crate::supplied::Key;
use crate::{Call, Completion, Intrinsic, JsString, Kind, Object, PropertyKey, Record, Value, Vm, error, frame};

/// An index in the current realm's registry.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ModuleId(usize);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Unlinked,
    Linked,
    Evaluating,
    EvaluatingAsync,
    Evaluated,
}

struct Module {
    name: Box<str>,
    /// `None` for JSON and for the host's modules, which have a cell for each export.
    code: Option<Arc<ModuleInfo>>,
    /// What the code's requests have loaded so far, in order.
    dependencies: Vec<ModuleId>,
    /// The cells of the local bindings that are exported.
    cells: Record,
    /// Where each name is in `ModuleInfo::exports`, or else in `cells`.
    export_indices: HashMap<Text, usize>,
    coroutine: Option<Coroutine>,
    namespace: Option<PropertyCell>,
    meta: Option<Object>,
    status: Status,
    progress: evaluation::Progress,
}

#[derive(Default)]
struct Registry {
    modules: Vec<Module>,
    /// By the name, and whether the module is JSON.
    by_name: HashMap<(Box<str>, bool), ModuleId>,
    by_source: HashMap<*const SourceFile, ModuleId>,
    /// The host's modules, by the specifier that imports them.
    provided: HashMap<Box<str>, ModuleId>,
    /// The promises of the texts that are on their way, by name.
    fetches: HashMap<Box<str>, Promise>,
    /// The texts that have just arrived, by name.
    compiling: HashMap<Box<str>, PendingModule>,
    /// How many modules have had to wait, which orders them.
    async_count: u64,
    loader: Option<&'static RealmLoader>,
}

impl Payload for Registry {
    fn trace(&self, tracer: &mut Tracer) {
        for module in &self.modules {
            let (coroutine, progress) = (module.coroutine.map(|it| it.0.into()), &module.progress);
            let optional = [
                coroutine,
                module.namespace.map(Value::from),
                module.meta.map(Value::from),
                progress.error,
                progress.promise.map(Value::from),
            ];
            optional.into_iter().flatten().chain([module.cells.into()]).for_each(|value| tracer.visit(value));
        }
        self.fetches.values().for_each(|&promise| tracer.visit(promise));
    }

    fn size(&self) -> usize {
        // Once a module has a function, its source is counted with the others.
        let unlinked = self.modules.iter().filter(|module| module.status == Status::Unlinked);
        let texts = unlinked.filter_map(|module| Some(module.code.as_ref()?.function.source.footprint()));
        size_of::<Self>() + size_of_val(&*self.modules) + texts.sum::<usize>()
    }
}

/// The current realm's.
fn registry(vm: &mut Vm) -> &mut Registry {
    Owned::of_realm(vm, Key::Modules, Registry::default)
}

impl ModuleId {
    fn get(self, vm: &mut Vm) -> &mut Module {
        &mut registry(vm).modules[self.0]
    }

    fn to_value(self) -> Value {
        self.0.into()
    }

    fn from_value(value: Value) -> Self {
        Self(value.as_int().unwrap_or(0) as usize)
    }

    /// Loads what the module needs, links it, and starts to evaluate it.
    fn start(self, vm: &mut Vm) -> Completion<Promise> {
        let unlinked = graph::load(vm, self)?;
        linking::link(vm, &unlinked)?;
        evaluation::evaluate(vm, self)
    }
}

/// Runs a module, which others can import by its source's name. The promise is of the end of its evaluation.
pub fn run(vm: &mut Vm, program: &Program) -> Completion<Promise> {
    static START: Native = Native::new("", 0, |vm, call| {
        let evaluation = ModuleId::from_value(call.capture(1)).start(vm).map(Value::from);
        promise::caught(vm, evaluation).and_then(|outcome| finish_import(vm, call, outcome))
    });
    let module =
        loading::find(vm, &program.source().name, false).map_or_else(|| loading::register_compiled(vm, program), Ok)?;
    if !fetching::is_needed(vm) {
        return module.start(vm);
    }
    let promise = Promise::new(vm);
    let job = Function::native(vm, &START, &[promise.into(), module.to_value()]);
    fetching::fetch_then(vm, fetching::Wanted::ImportsOf(module), job.into(), promise).map(|()| promise)
}

/// As `import(specifier)` in code that has no name.
pub fn import(vm: &mut Vm, specifier: JsString) -> Completion {
    dynamic_import(vm, vm.realm().host(), specifier.into(), Value::UNDEFINED, false)
}

/// The namespace of the current realm's module of this name, once all that it imports is loaded.
pub fn namespace_of(vm: &mut Vm, name: &str) -> Option<Value> {
    let module = loading::find(vm, name, false).filter(|module| module.get(vm).status != Status::Unlinked)?;
    Some(namespace::cell(vm, module).value())
}

/// `Runtime::DynamicImport`. <https://tc39.es/ecma262/#sec-evaluate-import-call>
pub(crate) fn dynamic_import(
    vm: &mut Vm,
    referrer: Function,
    specifier: Value,
    options: Value,
    is_source: bool,
) -> Completion {
    static IMPORT: Native = Native::new("", 0, import_job);
    let promise = Promise::new(vm);
    let request = specifier.to_js_string(vm).and_then(|specifier| {
        let attributes = import_attributes(vm, options)?;
        let is_json = loading::is_json(vm, attributes, Intrinsic::TypeErrorPrototype)?;
        // Evaluated code has no name, and imports on behalf of the code that runs it.
        let mut functions = std::iter::once(referrer).chain(frame::activations(vm).map(|it| it.function));
        let name = functions.find_map(|it| Some(it.info()?.source.name.clone()).filter(|name| !name.is_empty()));
        drop(functions);
        let referrer = name.unwrap_or_default();
        let name = JsString::new(vm, &referrer);
        let captures = [promise.into(), specifier.into(), name.into(), is_json.into(), is_source.into()];
        let job = Function::native(vm, &IMPORT, &captures).into();
        if fetching::is_needed(vm) {
            let wanted = fetching::Wanted::Import { specifier: &specifier.to_utf8(), referrer: &referrer, is_json };
            fetching::fetch_then(vm, wanted, job, promise)?;
        } else {
            promise::enqueue_call(vm, job);
        }
        Ok(Value::UNDEFINED)
    });
    if let Err(reason) = promise::caught(vm, request)? {
        promise.settle(vm, Err(reason));
    }
    Ok(promise.into())
}

fn import_attributes(vm: &mut Vm, options: Value) -> Completion<Vec<(String, String)>> {
    let Some(options) = options.defined() else { return Ok(Vec::new()) };
    let options = options
        .as_object()
        .ok_or_else(|| error::type_error(vm, "The second argument of import() must be an object"))?;
    let key = PropertyKey::named(vm, "with");
    let Some(table) = options.get(vm, key)?.defined() else { return Ok(Vec::new()) };
    let table = table.as_object().ok_or_else(|| error::type_error(vm, "The 'with' option must be an object"))?;
    let mut attributes = Vec::new();
    table.for_each_enumerable(
        vm,
        |key| key.as_symbol().is_none(),
        |_, key, value| {
            attributes.push(value.as_string().map(|value| (key.to_string(), value.to_string())));
            Ok(())
        },
    )?;
    attributes
        .into_iter()
        .collect::<Option<_>>()
        .ok_or_else(|| error::type_error(vm, "Import attribute value must be a string"))
}

/// Its captures are the promise, the specifier, the referrer's name, and whether JSON and the source are wanted.
fn import_job(vm: &mut Vm, call: Call) -> Completion {
    static AFTER_EVALUATION: [Native; 2] = [
        Native::new("", 1, |vm, call| {
            let namespace = namespace::cell(vm, ModuleId::from_value(call.capture(1))).value();
            finish_import(vm, call, Ok(namespace))
        }),
        Native::new("", 1, |vm, call| finish_import(vm, call, Err(call.arg(0)))),
    ];
    let [specifier, referrer] = [1, 2].map(|index| error::describe_bare(vm, call.capture(index)));
    let started = loading::load(vm, &specifier, &referrer, call.capture(3).to_boolean()).and_then(|module| {
        if call.capture(4).to_boolean() {
            return Err(loading::no_source(vm, module));
        }
        module.start(vm)?.then_native(vm, &AFTER_EVALUATION, &[call.capture(0), module.to_value()]);
        Ok(Value::UNDEFINED)
    });
    promise::caught(vm, started)?.or_else(|reason| finish_import(vm, call, Err(reason)))
}

fn finish_import(vm: &mut Vm, call: Call, outcome: promise::Outcome) -> Completion {
    call.capture(0).cast::<Promise>().map_or(Ok(()), |promise| promise.complete(vm, outcome))?;
    Ok(Value::UNDEFINED)
}

/// `Runtime::ImportMeta`.
pub(crate) fn import_meta(vm: &mut Vm, referrer: Function) -> Completion {
    let registry = registry(vm);
    let module = referrer.info().and_then(|info| registry.by_source.get(&Arc::as_ptr(&info.source)).copied());
    let module = module.expect("the parser allows `import.meta` only in a module's own source");
    if let Some(meta) = registry.modules[module.0].meta {
        return Ok(meta.into());
    }
    let name = registry.modules[module.0].name.clone();
    let meta = Object::new(vm, Kind::Object, None);
    loading::fill_meta(vm, &name, meta)?;
    module.get(vm).meta = Some(meta);
    Ok(meta.into())
}
