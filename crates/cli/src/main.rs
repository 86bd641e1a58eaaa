//! The `smallblock` command.

#![deny(unsafe_code)]
#![cfg_attr(all(target_os = "linux", target_env = "gnu"), no_main)]

#[cfg(unix)]
mod addons;
mod arguments;
mod cpu_profile;
mod dump;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod entry;
mod explain;
mod inspect;
mod limits;
mod observation;
mod repl;
mod report;
mod stepper;

use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;
use std::sync::Arc;

use arguments::Arguments;
use clap::CommandFactory;
use inspect::Inspection;
use smallblock::{Context, Error, HandleScope, Isolate, Options, Result, Script};
use smallblock_host::{DiskCache, Exit, Format, Host, NodeModule};

/// What runs after the files of `--script` and `--module`.
#[derive(PartialEq)]
enum Input<'a> {
    Nothing,
    File(&'a Path),
    Code { code: &'a str, is_printed: bool },
    Stdin,
    Interactive,
}

impl<'a> Input<'a> {
    fn of(arguments: &'a Arguments) -> Self {
        match (arguments.code.as_ref().or(arguments.print.as_ref()), arguments.program.first()) {
            (Some(code), _) => Self::Code { code, is_printed: arguments.print.is_some() },
            (_, Some(file)) if file == "-" => Self::Stdin,
            (_, Some(file)) => Self::File(Path::new(file)),
            _ if arguments.interactive => Self::Interactive,
            _ if !arguments.script.is_empty() || arguments.module.is_some() => Self::Nothing,
            _ if io::stdin().is_terminal() => Self::Interactive,
            _ => Self::Stdin,
        }
    }
}

fn host(arguments: &Arguments, input: &Input) -> Host {
    let host = Host::new().console().file_loader();
    if arguments.test262 {
        return host.allow_unhandled_rejections();
    }
    let host = host.timers().web_globals();
    if *input == Input::Nothing && arguments.module.is_none() {
        return host;
    }
    let mut engine = Vec::from_iter(std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()));
    engine.truncate(engine.len() - arguments.program.len());
    let mut script = Vec::from_iter(arguments.program.iter().map(|word| word.to_string_lossy().into_owned()));
    if let Input::File(path) = input {
        script[0] = std::path::absolute(path).as_deref().unwrap_or(path).to_string_lossy().into();
    }
    host.node_modules(NodeModule::ALL).arguments(engine, script)
}

fn read(name: &str, source: io::Result<impl Read>) -> Result<String> {
    let mut bytes = Vec::new();
    let outcome = source.and_then(|mut source| source.read_to_end(&mut bytes));
    outcome.map_err(|cause| Error::new(format_args!("Cannot read {name}: {cause}")))?;
    Ok(String::from_utf8(bytes).unwrap_or_else(|invalid| String::from_utf8_lossy(invalid.as_bytes()).into_owned()))
}

/// Runs the program up to its event loop.
fn start(scope: &mut HandleScope, context: &Context, arguments: &Arguments, input: &Input) -> Result<()> {
    if arguments.stresses_debugger() {
        stepper::attach(scope)?;
    }
    for path in &arguments.script {
        let name = path.to_string_lossy();
        let source = read(&name, std::fs::File::open(path))?;
        Script::compile(scope, &name, source)?.run(scope)?;
    }
    if let Some(path) = &arguments.module {
        smallblock_host::run_file(scope, path, Some(Format::Module))?;
    }
    match *input {
        Input::Nothing => Ok(()),
        Input::File(path) => smallblock_host::run_file(scope, path, None),
        Input::Code { code, is_printed } => {
            let format = arguments.input_format().or(is_printed.then_some(Format::CommonJs));
            let value = smallblock_host::run_code(scope, "[eval]", code.into(), format)?;
            if is_printed { smallblock_host::print_value(scope, value) } else { Ok(()) }
        }
        Input::Stdin => {
            let code = read("standard input", Ok(io::stdin()))?;
            smallblock_host::run_code(scope, "[stdin]", code, arguments.input_format()).map(drop)
        }
        Input::Interactive => repl::run(scope, context.isolate().terminate_handle()),
    }
}

fn run(context: &Context, arguments: &Arguments) -> u8 {
    let input = Input::of(arguments);
    let installed = host(arguments, &input).install(context);
    let file = if let Input::File(path) = input { Some(path) } else { None };
    let mut inspection = None;
    let installed =
        installed.and_then(|()| Inspection::start(context, &arguments.inspect, file).map(|it| inspection = it));
    context.scope(|scope| {
        #[cfg(unix)]
        smallblock_host::set_addon_loader(scope, addons::load);
        let installed = installed.and_then(|()| cpu_profile::start(scope, &arguments.profile));
        let started = installed.and_then(|()| start(scope, context, arguments, &input));
        let Exit { code, error } = smallblock_host::finish(scope, started);
        #[cfg(unix)]
        if error.is_none() {
            addons::shut_down(scope);
        }
        if let Some(error) = error.clone() {
            let _ = writeln!(io::stderr(), "{}", report::render(scope, error, arguments.max_heap.as_ref()));
        }
        if let Some(inspection) = inspection {
            inspection.finish(scope, error.as_ref());
        }
        smallblock_host::shut_down(scope);
        code
    })
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn main() -> std::process::ExitCode {
    run_command().into()
}

/// Gives the exit code.
fn run_command() -> u8 {
    let subcommand = match std::env::args_os().nth(1) {
        Some(word) if word == "dump" => Some(dump::run()),
        Some(word) if word == "explain" => Some(explain::run()),
        _ => None,
    };
    if let Some(outcome) = subcommand {
        return outcome.inspect_err(|message| _ = writeln!(io::stderr(), "{message}")).unwrap_or(1);
    }
    let arguments = Arguments::of_process();
    if let Some(shell) = arguments.completions {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Arguments::command(), "smallblock", &mut script);
        return io::stdout().write_all(&script).and_then(|()| io::stdout().flush()).is_err().into();
    }
    in_new_isolate(&arguments, arguments.options(), |context| {
        let code = run(context, &arguments);
        limits::note_end(code);
        code
    })
}

/// Gives `work` a context, with the limits and the code cache that the arguments ask for.
fn in_new_isolate<R>(arguments: &Arguments, options: Options, work: impl FnOnce(&Context) -> R) -> R {
    arguments.timeout.inspect(|&milliseconds| limits::start_clock(milliseconds));
    let isolate = Isolate::with_options(options);
    let cache = if arguments.no_cache { None } else { DiskCache::of_user().map(Arc::new) };
    cache.iter().for_each(|cache| isolate.set_code_cache(cache.clone()));
    let context = isolate.new_context();
    if arguments.test262 {
        context.add_test262_host();
    }
    let result = work(&context);
    if arguments.statistics {
        let _ = writeln!(io::stderr(), "{:#?}", isolate.statistics());
    }
    cache.iter().for_each(|cache| cache.save());
    // The system frees the heap faster than its destructor would.
    std::mem::forget(isolate);
    result
}
