//! The modules that are written in JavaScript. Each is compiled when a context first needs it.
//!
//! One is a CommonJS module whose `require` finds the others, and finds a table of Rust functions as `native/NAME`.

use foldhash::HashMap;
use smallblock::{Arguments, Error, Function, Global, HandleScope, IntoArguments, Local, Object, Result, Script};

use crate::native::{self, Outcome, Table, object};
use crate::{console, encoding, event_loop, lifecycle, loader, node, reflection, web};

macro_rules! sources {
    ($($name:literal)*) => {
        fn source(name: &str) -> Option<&'static str> {
            match name {
                $($name => Some(include_str!(concat!("../js/", $name, ".js"))),)*
                _ => None,
            }
        }
    };
}

sources! {
    "assert" "assert/strict" "buffer" "console" "events" "fs" "fs/promises" "module" "os" "path" "path/posix"
    "perf_hooks" "process" "string_decoder" "timers" "timers/promises" "tty" "url" "util" "util/types"
    "internal/console" "internal/encodings" "internal/equality" "internal/errors" "internal/file-streams"
    "internal/format" "internal/inspect" "internal/layout" "internal/lifecycle" "internal/parse-args" "internal/stats"
    "internal/stdio" "internal/streams" "internal/structured-clone" "internal/text" "internal/timers" "internal/url"
    "internal/web"
}

fn table(name: &str) -> Option<Table> {
    Some(match name {
        "console" => console::NATIVES,
        "encoding" => encoding::NATIVES,
        "fs" => node::fs::NATIVES,
        "lifecycle" => lifecycle::NATIVES,
        "loader" => loader::NATIVES,
        "loop" => event_loop::NATIVES,
        "os" => node::os::NATIVES,
        "process" => node::process::NATIVES,
        "reflection" => reflection::NATIVES,
        "web" => web::NATIVES,
        _ => return None,
    })
}

/// Each module that has started to run, as its `module` object.
#[derive(Default)]
pub struct Instances(HashMap<String, Global<Object>>);

/// A module's exports, if it has been loaded.
pub fn loaded<'s>(scope: &mut HandleScope<'s>, name: &str) -> Result<Option<Local<'s, Object>>> {
    let module = scope.context_data::<Instances>().0.get(name).cloned();
    module.map(|module| module.get(scope).get(scope, "exports")?.cast()).transpose()
}

/// A module's exports.
pub fn load<'s>(scope: &mut HandleScope<'s>, name: &str) -> Result<Local<'s, Object>> {
    if let Some(exports) = loaded(scope, name)? {
        return Ok(exports);
    }
    let exports = match name.strip_prefix("native/").and_then(table) {
        Some(table) => native::instantiate(scope, table)?,
        None => Object::new(scope),
    };
    let module = object!(scope, { exports: exports });
    let instance = Global::new(scope, module);
    scope.context_data::<Instances>().0.insert(name.into(), instance);
    if !name.starts_with("native/") {
        // The stack may have overflowed, and then a later attempt can succeed.
        run(scope, name, module).inspect_err(|_| drop(scope.context_data::<Instances>().0.remove(name)))?;
    }
    module.get(scope, "exports")?.cast()
}

fn run(scope: &mut HandleScope, name: &str, module: Local<Object>) -> Result<()> {
    let source = source(name).ok_or_else(|| Error::new(format_args!("There is no built-in module '{name}'")))?;
    let script = Script::compile_function(scope, &format!("node:{name}"), "require, module", source)?;
    let require = Function::with_scope(scope, "require", require);
    script.run(scope)?.cast::<Function>()?.call(scope, (), (require, module)).map(drop)
}

fn require<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let name: String = arguments.get(0).to(scope)?;
    load(scope, &name).map(Local::as_value)
}

/// Calls a function that a module exports.
pub fn call<'s>(scope: &mut HandleScope<'s>, module: &str, name: &str, arguments: impl IntoArguments) -> Outcome<'s> {
    let exports = load(scope, module)?;
    native::invoke(scope, exports, name, arguments)
}

/// Modules, each with those of its exports that are globals.
pub type Globals = &'static [(&'static str, &'static [&'static str])];

pub fn define_globals(scope: &mut HandleScope, globals: Globals) -> Result<()> {
    let global = scope.global();
    for &(module, names) in globals {
        for &name in names {
            global.define_lazily(scope, name, move |scope| load(scope, module)?.get(scope, name))?;
        }
    }
    Ok(())
}
