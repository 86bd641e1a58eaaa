//! What `import` finds. A CommonJS file is imported through a facade: a small module that requires it when its turn comes.

use std::fmt::Write;

use foldhash::HashMap;
use smallblock::{
    ContextLoader, ErrorClass, Function, HandleScope, IntoJs, Local, Module, ModuleContent, Object, Result,
};
use url::Url;

use super::resolution::{self, Found, Target, directory_of};
use super::source::{self, Compiled};
use super::{Format, commonjs, export_names};
use crate::native::{Outcome, coded_error, object};
use crate::node::fs::text;
use crate::{NodeModule, builtins};

/// A facade's name is this and a path. Reports leave out frames whose names start with `node:`.
const FACADE: &str = "node:commonjs";
/// As `FACADE`, for a module that passes on another's exports. It imports that one by the empty specifier.
const MARKED: &str = "node:required";

pub struct Loader;

#[derive(Default)]
struct Known {
    /// By module name, which is a path with any query and fragment, or a facade's.
    targets: HashMap<String, Target>,
    /// What files that do not declare a format have turned out to be.
    detected: HashMap<String, Format>,
    main: String,
}

pub fn set_main(scope: &mut HandleScope, name: &str) {
    scope.context_data::<Known>().main = name.into();
}

/// The namespace of a module, with the `__esModule` by which transpiled code knows to take its `default`.
pub fn marked_namespace<'s>(scope: &mut HandleScope<'s>, path: &str) -> Result<Local<'s, Object>> {
    let source = "export * from ''; export { default } from ''; export const __esModule = true;";
    let module = Module::new(&format!("{MARKED}{path}"), source);
    module.evaluate(scope)?;
    module.namespace(scope)
}

/// The file that a module or a script came from.
fn path_of(scope: &mut HandleScope, name: &str) -> String {
    match scope.context_data::<Known>().targets.get(name) {
        Some(target) => target.path.clone(),
        None => resolution::in_working_directory(if name.is_empty() { "[eval]" } else { name }),
    }
}

fn file_url(path: &str) -> String {
    Url::from_file_path(path).map_or_else(|()| path.into(), String::from)
}

/// Specifiers that name a file are URLs. This gives the path, and the query and fragment that make a module of their own.
fn split_url(scope: &mut HandleScope, specifier: &str, referrer: &str) -> Result<(String, String)> {
    let is_url = match resolution::is_path(specifier) {
        true => specifier.contains(['%', '?', '#']),
        false => specifier.contains(':') && !specifier.starts_with("node:") && Url::parse(specifier).is_ok(),
    };
    if !is_url {
        return Ok((specifier.into(), String::new()));
    }
    let url = Url::parse(&file_url(referrer)).and_then(|base| base.join(specifier)).ok();
    match url.filter(|url| url.scheme() == "file").and_then(|url| Some((url.to_file_path().ok()?, url))) {
        Some((path, url)) => Ok((text(path), url[url::Position::AfterPath..].into())),
        None => {
            let message = format_args!("Cannot import '{specifier}': only file: and node: URLs are supported");
            Err(coded_error(scope, ErrorClass::Error, "ERR_UNSUPPORTED_ESM_URL_SCHEME", message))
        }
    }
}

fn format_of(scope: &mut HandleScope, target: &Target) -> Result<Format> {
    if !NodeModule::Module.is_enabled(scope) || target.path.ends_with(".json") {
        return Ok(Format::Module);
    }
    let known = target.format.or((!target.is_script()).then_some(Format::CommonJs));
    if let Some(format) = known.or_else(|| scope.context_data::<Known>().detected.get(&target.path).copied()) {
        return Ok(format);
    }
    let format = match source::compile_file(scope, &target.path, target)? {
        Compiled::Module(_) => Format::Module,
        Compiled::CommonJs(_) => Format::CommonJs,
    };
    scope.context_data::<Known>().detected.insert(target.path.clone(), format);
    Ok(format)
}

impl ContextLoader for Loader {
    fn resolve(&self, scope: &mut HandleScope, specifier: &str, referrer: &str) -> Result<String> {
        if let Some(path) = referrer.strip_prefix(MARKED) {
            return Ok(path.into());
        }
        let referrer = path_of(scope, referrer);
        let (specifier, suffix) = split_url(scope, specifier, &referrer)?;
        let mut target = match resolution::resolve(scope, &specifier, &referrer, Format::Module)? {
            Found::Builtin(name) => return Ok(format!("node:{name}")),
            Found::File(target) => target,
        };
        let is_running = target.path == scope.context_data::<Known>().main && !commonjs::has_main(scope);
        let format = if is_running { Format::Module } else { format_of(scope, &target)? };
        let name = match format {
            Format::Module => format!("{}{suffix}", target.path),
            Format::CommonJs => format!("{FACADE}{}", target.path),
        };
        target.format = Some(format);
        scope.context_data::<Known>().targets.insert(name.clone(), target);
        Ok(name)
    }

    fn load<'s>(&self, scope: &mut HandleScope<'s>, name: &str, is_json: bool) -> Result<ModuleContent<'s>> {
        let target = scope.context_data::<Known>().targets.get(name).cloned();
        if is_json != target.as_ref().is_some_and(|target| target.path.ends_with(".json")) {
            let (code, problem) = match is_json {
                true => ("ERR_IMPORT_ATTRIBUTE_TYPE_INCOMPATIBLE", "is not of type \"json\""),
                false => ("ERR_IMPORT_ATTRIBUTE_MISSING", "needs an import attribute of \"type: json\""),
            };
            return Err(coded_error(scope, ErrorClass::TypeError, code, format_args!("Module \"{name}\" {problem}")));
        }
        let Some(target) = target else { return builtin_exports(scope, name).map(ModuleContent::Exports) };
        if is_json {
            return Ok(ModuleContent::Exports(object!(scope, { default: commonjs::load(scope, &target, "")? })));
        }
        let compiled = if target.format == Some(Format::Module) {
            Some(source::compile_file(scope, name, &target)?)
        } else {
            None
        };
        Ok(ModuleContent::Source(match compiled {
            Some(Compiled::Module(module)) => module,
            _ => Module::new(name, facade(scope, &target)),
        }))
    }

    fn fill_meta(&self, scope: &mut HandleScope, name: &str, meta: Local<Object>) -> Result<()> {
        let path = path_of(scope, name);
        if name.starts_with(FACADE) {
            let target = Target { path, format: Some(Format::CommonJs) };
            let require = Function::with_scope(scope, "require", move |scope, _| commonjs::load(scope, &target, ""));
            return meta.define(scope, "require", require);
        }
        let url = file_url(&path) + name.strip_prefix(&path).unwrap_or_default();
        let is_main = scope.context_data::<Known>().main == name;
        meta.define(scope, "dirname", text(directory_of(&path)))?;
        meta.define(scope, "filename", &path)?;
        meta.define(scope, "main", is_main)?;
        let resolve = Function::with_scope(scope, "resolve", move |scope, arguments| {
            let specifier = arguments.get(0).to_string(scope)?.to_rust();
            resolve_to_url(scope, &specifier, &path)
        });
        meta.define(scope, "resolve", resolve)?;
        meta.define(scope, "url", url)
    }
}

/// `import.meta.resolve`. A path or a URL need not exist.
fn resolve_to_url<'s>(scope: &mut HandleScope<'s>, specifier: &str, referrer: &str) -> Outcome<'s> {
    let base = Url::parse(&file_url(referrer)).ok().filter(|_| resolution::is_path(specifier));
    match Url::options().base_url(base.as_ref()).parse(specifier) {
        Ok(url) => url.into(),
        Err(_) => match resolution::resolve(scope, specifier, referrer, Format::Module)? {
            Found::Builtin(name) => format!("node:{name}"),
            Found::File(target) => file_url(&target.path),
        },
    }
    .into_js(scope)
}

fn builtin_exports<'s>(scope: &mut HandleScope<'s>, name: &str) -> Result<Local<'s, Object>> {
    let (module, exports) = (builtins::load(scope, name.trim_start_matches("node:"))?, Object::new(scope));
    for key in module.keys(scope)? {
        let value = module.get(scope, key)?;
        exports.define(scope, key, value)?;
    }
    exports.define(scope, "default", module).map(|()| exports)
}

fn facade(scope: &mut HandleScope, target: &Target) -> String {
    let mut source = String::from(
        "const all = import.meta.require(); export { all as default, all as 'module.exports' };
         const own = (name) => { try { if (Object.hasOwn(all, name)) return all[name]; } catch {} };",
    );
    for (index, name) in export_names::of_file(scope, target).into_iter().enumerate() {
        let _ = write!(source, "const _{index} = own('{name}'); export {{ _{index} as '{name}' }};");
    }
    source
}
