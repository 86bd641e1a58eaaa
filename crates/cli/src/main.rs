//! The `smallblock` command.

mod loader;
mod report;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{ArgGroup, Parser, ValueEnum};
use smallblock::{HandleScope, Isolate, Module, Options, Script, Tier, Trace};

/// Runs JavaScript.
#[derive(Parser)]
#[command(name = "smallblock", version, group(ArgGroup::new("input").required(true).multiple(true)))]
struct Arguments {
    /// Run these files, in order, as classic scripts in one global scope
    #[arg(long, value_name = "FILE", num_args = 1.., group = "input")]
    script: Vec<PathBuf>,

    /// Run this file as an ECMAScript module, after any scripts
    #[arg(long, value_name = "FILE", group = "input")]
    module: Option<PathBuf>,

    /// Run this code as a script, after any files
    #[arg(short = 'e', long = "eval", value_name = "CODE", allow_hyphen_values = true, group = "input")]
    code: Option<String>,

    /// The highest tier that code may reach
    #[arg(long, value_name = "TIER", default_value = "optimizer")]
    max_tier: MaxTier,

    /// Exercise part of the engine as hard as possible; may be repeated
    #[arg(long, value_name = "PART", value_delimiter = ',')]
    stress: Vec<Stress>,

    /// Report what the compilers do; may be repeated
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    trace: Vec<Traced>,

    /// On exit, print counts of compilations, deoptimizations and collections to standard error
    #[arg(long)]
    statistics: bool,

    /// Be a host for the test262 suite: define `$262`, and ignore unhandled rejections
    #[arg(long)]
    test262: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum MaxTier {
    /// Generate no machine code
    Interpreter,
    Baseline,
    Optimizer,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Stress {
    /// Compile at the first chance, on the main thread
    Jit,
    /// As `jit`, and force deoptimizations
    Deopt,
    /// Collect very often and verify the heap
    Gc,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Traced {
    /// Print each compilation and deoptimization to standard error
    Tiers,
    /// Print each optimized graph to standard error
    Graphs,
    /// Name machine code in /tmp/perf-PID.map, for Linux's perf
    Perf,
}

impl Arguments {
    fn options(&self) -> Options {
        Options {
            max_tier: match self.max_tier {
                MaxTier::Interpreter => Tier::Interpreter,
                MaxTier::Baseline => Tier::Baseline,
                MaxTier::Optimizer => Tier::Optimizer,
            },
            stress_jit: self.stress.contains(&Stress::Jit) || self.stress.contains(&Stress::Deopt),
            stress_deopt: self.stress.contains(&Stress::Deopt),
            stress_gc: self.stress.contains(&Stress::Gc),
            trace: Trace {
                tiers: self.trace.contains(&Traced::Tiers),
                graphs: self.trace.contains(&Traced::Graphs),
                perf: self.trace.contains(&Traced::Perf),
            },
            ..Options::default()
        }
    }
}

/// The error is what to print.
fn run(scope: &mut HandleScope, arguments: &Arguments) -> Result<(), String> {
    let unreadable = |path: &Path, cause| format!("smallblock: cannot read {}: {cause}", path.display());
    let read = |path| std::fs::read_to_string(path).map_err(|cause| unreadable(path, cause));
    let run_script = |scope: &mut HandleScope, name: &str, source: String| {
        Script::compile(scope, name, source)?.run(scope).map(drop)
    };
    for path in &arguments.script {
        run_script(scope, &path.to_string_lossy(), read(path)?).map_err(report::render)?;
    }
    if let Some(path) = &arguments.module {
        let name = loader::name_of(path).map_err(|cause| unreadable(path, cause))?;
        run_module(scope, &name, read(path)?).map_err(report::render)?;
    }
    if let Some(code) = &arguments.code {
        run_script(scope, "[eval]", code.clone()).map_err(report::render)?;
    }
    scope.run_jobs().map_err(report::render)
}

fn run_module(scope: &mut HandleScope, name: &str, source: String) -> smallblock::Result<()> {
    let evaluation = Module::new(name, source).evaluate(scope)?;
    evaluation.outcome(scope).transpose()?;
    scope.run_jobs()?;
    let unsettled = || Err(smallblock::Error::new(format_args!("A top-level await in {name} never settled")));
    evaluation.outcome(scope).unwrap_or_else(unsettled).map(drop)
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let isolate = Isolate::with_options(arguments.options());
    isolate.set_loader(loader::FileLoader);
    let context = isolate.new_context();
    context.add_console(std::io::stdout(), std::io::stderr());
    if arguments.test262 {
        context.add_test262_host();
    }
    let outcome = context.scope(|scope| run(scope, &arguments)).inspect_err(|message| eprintln!("{message}"));
    if arguments.statistics {
        eprintln!("{:#?}", isolate.statistics());
    }
    // The system frees the heap faster than its destructor would.
    std::mem::forget(isolate);
    if outcome.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
