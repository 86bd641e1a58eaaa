//! Modules from files, by Node's rules: ES modules, CommonJS, JSON and addons, each able to load the others.
//!
//! A module is named by its real path. A built-in one is `node:NAME`.

mod commonjs;
mod esm;
mod export_names;
mod resolution;
mod source;

use std::path::Path;

pub use commonjs::{AddonLoader, NATIVES, define_require, set_addon_loader};
use resolution::Target;
use smallblock::{HandleScope, Local, Result, Script, Value};
use source::Compiled;

use crate::{NodeModule, lifecycle};

/// What a source is to be run as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Module,
    CommonJs,
}

pub fn install(scope: &mut HandleScope, reaches_files: bool) {
    resolution::configure(scope, reaches_files);
    scope.set_loader(esm::Loader);
}

pub fn close(scope: &mut HandleScope) {
    *scope.context_data() = commonjs::Modules::default();
}

/// Starts a program's main file. Without a `format`, its extension, its `package.json` or else its syntax decides. The
/// extension may be left out, and a folder stands for its main file. Pass the outcome to [`finish`](crate::finish).
pub fn run_file(scope: &mut HandleScope, path: &Path, format: Option<Format>) -> Result<()> {
    let mut target = resolution::entry(scope, path)?;
    target.format = format.or(target.format).or((!NodeModule::Module.is_enabled(scope)).then_some(Format::Module));
    esm::set_main(scope, &target.path);
    if !target.is_script() {
        return commonjs::run_main(scope, &target, None);
    }
    match source::compile_file(scope, &target.path, &target)? {
        Compiled::Module(module) => run_main_module(scope, &target.path, &module),
        Compiled::CommonJs(script) => commonjs::run_main(scope, &target, Some(script)),
    }
}

/// Starts a program that has no file, as if it were `name` in the working directory. As CommonJS it is a classic script
/// that has `require` and `module` as globals, and the result is its completion value.
pub fn run_code<'s>(
    scope: &mut HandleScope<'s>,
    name: &str,
    code: String,
    format: Option<Format>,
) -> Result<Local<'s, Value>> {
    if format != Some(Format::Module) {
        match Script::compile(scope, name, &*code) {
            Err(error) if format.is_none() && source::suggests_module(&error) => {}
            script => return define_require(scope, name).and(script)?.run(scope),
        }
    }
    let name = resolution::in_working_directory(name);
    esm::set_main(scope, &name);
    run_main_module(scope, &name, &smallblock::Module::new(&name, code)).map(|()| Value::undefined(scope))
}

/// Node runs the main module from a promise job, so the jobs that it starts come before its `process.nextTick` callbacks.
fn run_main_module(scope: &mut HandleScope, name: &str, module: &smallblock::Module) -> Result<()> {
    let evaluation = module.evaluate(scope)?;
    evaluation.outcome(scope).transpose()?;
    lifecycle::set_main(scope, name, evaluation);
    scope.drain_jobs()
}

impl Target {
    /// Whether the file is JavaScript.
    fn is_script(&self) -> bool {
        !self.path.ends_with(".json") && !self.path.ends_with(".node")
    }
}
