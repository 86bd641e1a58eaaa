//! `require`, and the `module` objects of CommonJS. Requiring a file runs none of the host's JavaScript.

use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use smallblock::{
    Arguments, Array, Error, ErrorClass, Function, Global, HandleScope, IntoJs, Local, Module, Object,
    PropertyDescriptor, Result, Script, Value,
};

use super::resolution::{self, Found, Target, directory_of};
use super::source::{self, Compiled};
use super::{Format, esm};
use crate::native::{self, Outcome, Table, coded_error, object, undefined};
use crate::node::{self, fs::text};
use crate::{NodeModule, builtins};

pub const NATIVES: Table = &[
    ("shared", describe_shared),
    ("createRequire", create_require),
    ("builtinNames", |scope, _| Vec::from_iter(node::enabled_names(scope)).into_js(scope)),
    ("dlopen", dlopen),
];

/// The methods of a `module` object.
const METHODS: Table = &[
    ("require", |scope, arguments| {
        let module = arguments.this().cast::<Object>()?;
        let filename: String = module.get(scope, "filename")?.to(scope)?;
        require(scope, arguments.get(0), &filename)
    }),
    ("_compile", |scope, arguments| {
        let (text, path): (String, String) = (arguments.get(0).to(scope)?, arguments.get(1).to(scope)?);
        let compiled = source::compile(scope, &path, text, None)?;
        evaluate(scope, arguments.this().cast()?, &path, compiled).and_then(|()| undefined(scope))
    }),
];

/// Loads the native addon at a path, and sets the `exports` of the `module` object that it is given.
pub type AddonLoader = dyn Fn(&mut HandleScope, Local<Object>, &Path) -> Result<()> + Send + Sync;

/// What all of a context's modules and `require` functions have in common.
struct Shared {
    cache: Global<Object>,
    extensions: Global<Object>,
    /// What `extensions` starts with under each of its keys.
    default_handler: Global<Function>,
    prototype: Global<Object>,
}

#[derive(Default)]
pub struct Modules {
    shared: Option<Arc<Shared>>,
    main: Option<Global<Object>>,
    /// By the file that asked, and then by the specifier.
    resolved: HashMap<String, HashMap<String, Found>>,
    addon_loader: Option<Arc<AddonLoader>>,
}

/// Says how `require` loads a `.node` file, and what `process.dlopen` does. See [`AddonLoader`].
pub fn set_addon_loader(
    scope: &mut HandleScope,
    loader: impl Fn(&mut HandleScope, Local<Object>, &Path) -> Result<()> + Send + Sync + 'static,
) {
    scope.context_data::<Modules>().addon_loader = Some(Arc::new(loader));
}

fn load_addon(scope: &mut HandleScope, module: Local<Object>, path: &str) -> Result<()> {
    match scope.context_data::<Modules>().addon_loader.clone() {
        Some(loader) => loader(scope, module, Path::new(path)),
        None => {
            let message = format_args!("Cannot load {path}: this host does not load native addons");
            Err(coded_error(scope, ErrorClass::Error, "ERR_DLOPEN_DISABLED", message))
        }
    }
}

fn dlopen<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let path: String = arguments.get(1).to(scope)?;
    resolution::check_reach(scope, &path)?;
    load_addon(scope, arguments.get(0).cast()?, &path).and_then(|()| undefined(scope))
}

fn shared(scope: &mut HandleScope) -> Result<Arc<Shared>> {
    if let Some(shared) = scope.context_data::<Modules>().shared.clone() {
        return Ok(shared);
    }
    let handler = Function::with_scope(scope, "", |scope, arguments| {
        let path: String = arguments.get(1).to(scope)?;
        resolution::check_reach(scope, &path)?;
        fill(scope, arguments.get(0).cast()?, &Target { path, format: None }).and_then(|()| undefined(scope))
    });
    let [cache, extensions] = [(); 2].map(|()| Object::with_prototype(scope, None));
    resolution::EXTENSIONS.into_iter().try_for_each(|extension| extensions.define(scope, extension, handler))?;
    let prototype = native::instantiate(scope, METHODS)?;
    let [cache, extensions, prototype] = [cache, extensions, prototype].map(|object| Global::new(scope, object));
    let shared = Arc::new(Shared { cache, extensions, default_handler: Global::new(scope, handler), prototype });
    Ok(scope.context_data::<Modules>().shared.insert(shared).clone())
}

fn describe_shared<'s>(scope: &mut HandleScope<'s>, _: Arguments<'s>) -> Outcome<'s> {
    let Shared { cache, extensions, prototype, .. } = &*shared(scope)?;
    Ok(object!(scope, { cache: cache, extensions: extensions, prototype: prototype }).as_value())
}

fn new_module<'s>(
    scope: &mut HandleScope<'s>,
    id: &str,
    path: &str,
    parent: Local<Value>,
) -> Result<Local<'s, Object>> {
    let prototype = shared(scope)?.prototype.get(scope);
    let (module, exports, directory) =
        (Object::with_prototype(scope, Some(prototype)), Object::new(scope), directory_of(path));
    let (children, folders) = (Array::new(scope), directory.ancestors().filter(|it| !it.ends_with("node_modules")));
    module.define(scope, "id", id)?;
    module.define(scope, "path", text(directory))?;
    module.define(scope, "exports", exports)?;
    module.define(scope, "filename", path)?;
    module.define(scope, "loaded", false)?;
    module.define(scope, "children", children)?;
    module.define(scope, "paths", Vec::from_iter(folders.map(|folder| text(folder.join("node_modules")))))?;
    module.define_property(scope, "parent", PropertyDescriptor::hidden(parent))?;
    Ok(module)
}

/// The `require` of the file at `path`.
fn new_require<'s>(scope: &mut HandleScope<'s>, path: &str) -> Result<Local<'s, Function>> {
    let (shared, referrer) = (shared(scope)?, Arc::<str>::from(path));
    let resolve = {
        let referrer = referrer.clone();
        Function::with_scope(scope, "resolve", move |scope, arguments| require_resolve(scope, arguments, &referrer))
    };
    let function =
        Function::with_scope(scope, "require", move |scope, arguments| require(scope, arguments.get(0), &referrer));
    function.define(scope, "resolve", resolve)?;
    let main = scope.context_data::<Modules>().main.clone();
    let main = main.map_or(Value::undefined(scope), |main| main.get(scope).as_value());
    function.define(scope, "main", main)?;
    function.define(scope, "extensions", &shared.extensions)?;
    function.define(scope, "cache", &shared.cache)?;
    Ok(function)
}

fn create_require<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let path: String = arguments.get(0).to(scope)?;
    new_require(scope, &path).map(Local::as_value)
}

/// Gives the global scope the `require` and `module` of a file called `name` in the working directory, and each of Node's
/// modules under its own name. It does nothing without [`NodeModule::Module`].
pub fn define_require(scope: &mut HandleScope, name: &str) -> Result<()> {
    if !NodeModule::Module.is_enabled(scope) {
        return Ok(());
    }
    let (global, path, parent) = (scope.global(), resolution::in_working_directory(name), Value::undefined(scope));
    for builtin in Vec::from_iter(node::enabled_names(scope)) {
        if !builtin.contains('/') && !global.has(scope, builtin)? {
            global.define_lazily(scope, builtin, move |scope| builtins::load(scope, builtin).map(Local::as_value))?;
        }
    }
    let module = new_module(scope, name, &path, parent)?;
    let variables = [
        ("module", module.as_value()),
        ("exports", module.get(scope, "exports")?),
        ("require", new_require(scope, &path)?.as_value()),
        ("__filename", name.into_js(scope)?),
        ("__dirname", ".".into_js(scope)?),
    ];
    variables
        .into_iter()
        .try_for_each(|(name, value)| global.define_property(scope, name, PropertyDescriptor::hidden(value)).map(drop))
}

fn resolve(scope: &mut HandleScope, specifier: Local<Value>, referrer: &str) -> Result<Found> {
    let Some(specifier) = specifier.try_cast::<smallblock::String>().map(Local::to_rust).filter(|it| !it.is_empty())
    else {
        let message = "The \"id\" argument must be a string that is not empty";
        let code = if specifier.is::<smallblock::String>() { "ERR_INVALID_ARG_VALUE" } else { "ERR_INVALID_ARG_TYPE" };
        return Err(coded_error(scope, ErrorClass::TypeError, code, message));
    };
    if let Some(found) = scope.context_data::<Modules>().resolved.get(referrer).and_then(|known| known.get(&specifier))
    {
        return Ok(found.clone());
    }
    let found = resolution::resolve(scope, &specifier, referrer, Format::CommonJs)?;
    scope.context_data::<Modules>().resolved.entry(referrer.into()).or_default().insert(specifier, found.clone());
    Ok(found)
}

fn require_resolve<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>, referrer: &str) -> Outcome<'s> {
    let folders = match arguments.get(1).try_cast::<Object>() {
        Some(options) => options.get(scope, "paths")?.to::<Option<Vec<String>>>(scope)?.unwrap_or_default(),
        None => Vec::new(),
    };
    let mut referrers = folders.iter().map(|folder| resolution::in_working_directory(folder) + "/");
    let first = resolve(scope, arguments.get(0), referrers.next().as_deref().unwrap_or(referrer));
    match referrers.fold(first, |found, other| found.or_else(|_| resolve(scope, arguments.get(0), &other)))? {
        Found::File(target) => target.path.into_js(scope),
        Found::Builtin(_) => Ok(arguments.get(0)),
    }
}

fn require<'s>(scope: &mut HandleScope<'s>, specifier: Local<Value>, referrer: &str) -> Outcome<'s> {
    match resolve(scope, specifier, referrer)? {
        Found::Builtin(name) => builtins::load(scope, name).map(Local::as_value),
        Found::File(target) => load(scope, &target, referrer),
    }
}

/// A file's exports. It is run unless it is in the cache.
pub fn load<'s>(scope: &mut HandleScope<'s>, target: &Target, referrer: &str) -> Outcome<'s> {
    let cache = shared(scope)?.cache.get(scope);
    if let Some(module) = cache.get(scope, &target.path)?.try_cast::<Object>() {
        return module.get(scope, "exports");
    }
    let parent = cache.get(scope, referrer)?;
    let module = new_module(scope, &target.path, &target.path, parent)?;
    while_cached(scope, module, &target.path, |scope| match replaced_handler(scope, &target.path)? {
        Some(handler) => handler.call(scope, (), (module, &target.path)).map(drop),
        None => fill(scope, module, target),
    })?;
    if let Some(parent) = parent.try_cast::<Object>()
        && let Some(children) = parent.get(scope, "children")?.try_cast::<Array>()
    {
        children.push(scope, module)?;
    }
    module.get(scope, "exports")
}

/// What a program has put in `require.extensions` for a file.
fn replaced_handler<'s>(scope: &mut HandleScope<'s>, path: &str) -> Result<Option<Local<'s, Function>>> {
    let (shared, extension) = (shared(scope)?, path.rfind('.').map_or(".js", |dot| &path[dot..]));
    let (handler, default) = (shared.extensions.get(scope).get(scope, extension)?, shared.default_handler.get(scope));
    Ok(handler.try_cast().filter(|_| !handler.strict_equals(scope, default)))
}

/// A module is in the cache while it runs, so that a cycle finds it, and stays there unless it throws.
fn while_cached(
    scope: &mut HandleScope,
    module: Local<Object>,
    path: &str,
    run: impl FnOnce(&mut HandleScope) -> Result<()>,
) -> Result<()> {
    let cache = shared(scope)?.cache.get(scope);
    cache.define(scope, path, module)?;
    match run(scope) {
        Ok(()) => module.set_leniently(scope, "loaded", true),
        Err(error) => cache.delete(scope, path).and(Err(error)),
    }
}

/// Whether the program started from a CommonJS file.
pub fn has_main(scope: &mut HandleScope) -> bool {
    scope.context_data::<Modules>().main.is_some()
}

pub fn run_main(scope: &mut HandleScope, target: &Target, script: Option<Script>) -> Result<()> {
    let parent = Value::null(scope);
    let module = new_module(scope, ".", &target.path, parent)?;
    scope.context_data::<Modules>().main = Some(Global::new(scope, module));
    while_cached(scope, module, &target.path, |scope| match script {
        Some(script) => evaluate(scope, module, &target.path, Compiled::CommonJs(script)),
        None => fill(scope, module, target),
    })
}

/// Gives a module the exports of a file.
fn fill(scope: &mut HandleScope, module: Local<Object>, target: &Target) -> Result<()> {
    if target.is_script() {
        let compiled = source::compile_file(scope, &target.path, target)?;
        evaluate(scope, module, &target.path, compiled)
    } else if target.path.ends_with(".json") {
        let value = parse_json(scope, &target.path)?;
        module.set(scope, "exports", value)
    } else {
        load_addon(scope, module, &target.path)
    }
}

fn parse_json<'s>(scope: &mut HandleScope<'s>, path: &str) -> Outcome<'s> {
    let (text, json) = (source::read(scope, path)?, scope.global().get(scope, "JSON")?.cast()?);
    native::invoke(scope, json, "parse", (text.trim_start_matches('\u{feff}'),)).or_else(|error| match error {
        Error::Exception(invalid) if invalid.class == "SyntaxError" => {
            let error =
                native::error_object(scope, ErrorClass::SyntaxError, format_args!("{path}: {}", invalid.message))?;
            Err(Error::from_value(scope, error))
        }
        other => Err(other),
    })
}

fn evaluate(scope: &mut HandleScope, module: Local<Object>, path: &str, compiled: Compiled) -> Result<()> {
    match compiled {
        Compiled::CommonJs(script) => {
            let (exports, require) = (module.get(scope, "exports")?, new_require(scope, path)?);
            let arguments = (exports, require, module, path, text(directory_of(path)));
            script.run(scope)?.cast::<Function>()?.call(scope, exports, arguments).map(drop)
        }
        Compiled::Module(source) => {
            let exports = require_module(scope, path, &source)?;
            module.set(scope, "exports", exports)
        }
    }
}

/// What `require` gives for an ES module, which must end without waiting.
fn require_module<'s>(scope: &mut HandleScope<'s>, path: &str, source: &Module) -> Outcome<'s> {
    if source.evaluate(scope)?.outcome(scope).transpose()?.is_none() {
        let message = format_args!(
            "Cannot require {path}: it or one of its imports has a top-level await or is still running. Use import() instead"
        );
        return Err(coded_error(scope, ErrorClass::Error, "ERR_REQUIRE_ASYNC_MODULE", message));
    }
    let namespace = source.namespace(scope)?;
    if namespace.has(scope, "module.exports")? {
        namespace.get(scope, "module.exports")
    } else if namespace.has(scope, "default")? && !namespace.has(scope, "__esModule")? {
        esm::marked_namespace(scope, path).map(Local::as_value)
    } else {
        Ok(namespace.as_value())
    }
}
