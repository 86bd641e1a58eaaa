//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, ValueEnum, ValueHint};
use smallblock::{Options, Passes, Tier, Trace};
use smallblock_host::Format;

use crate::cpu_profile::ProfileOptions;
use crate::inspect::InspectOptions;
use crate::limits;

const EXAMPLES: &str = "Examples:
  smallblock app.js --port 80        Run a file, which gets the arguments after it
  smallblock -p '2 ** 10'            Print the value of an expression
  smallblock < app.js                Run standard input
  smallblock                         Start an interactive session
  smallblock --timeout=500 --max-heap=64M app.js";

/// Runs JavaScript: a file, a string, standard input or an interactive session.
#[derive(Default, Parser)]
#[command(name = "smallblock", version, disable_version_flag = true, after_help = EXAMPLES)]
#[command(
    override_usage = "smallblock [OPTIONS] [FILE | -] [ARGUMENTS]...\n       smallblock dump tokens|ast|scopes|bytecode|ir|asm FILE\n       smallblock explain [--json] [--html OUT] FILE"
)]
pub struct Arguments {
    /// The ES module or CommonJS file to run, or - for standard input, and then its arguments
    #[arg(value_name = "FILE", trailing_var_arg = true, value_hint = ValueHint::FilePath)]
    pub program: Vec<OsString>,

    /// Run this code
    #[arg(short = 'e', long = "eval", value_name = "CODE", allow_hyphen_values = true)]
    pub code: Option<String>,

    /// Run this code, and print its value
    #[arg(short, long, value_name = "CODE", allow_hyphen_values = true, conflicts_with = "code")]
    pub print: Option<String>,

    /// Start an interactive session even if standard input is not a terminal
    #[arg(short, long, conflicts_with_all = ["program", "code", "print"])]
    pub interactive: bool,

    /// How to run a string or standard input [default: by its syntax]
    #[arg(long, value_name = "TYPE")]
    input_type: Option<InputType>,

    /// Run these files, in order, as classic scripts in one global scope, without Node's modules
    #[arg(long, value_name = "FILE", num_args = 1..)]
    pub script: Vec<PathBuf>,

    /// Run this file as an ES module, whatever its name, after any scripts
    #[arg(long, value_name = "FILE")]
    pub module: Option<PathBuf>,

    /// Print the completion script for a shell
    #[arg(long, value_name = "SHELL", exclusive = true)]
    pub completions: Option<clap_complete::Shell>,

    /// Print the version
    #[arg(short = 'v', short_alias = 'V', long, action = clap::ArgAction::Version)]
    version: (),

    /// Exit with 1 if the whole run takes more than this many milliseconds
    #[arg(long, value_name = "MS", help_heading = "Limits", value_parser = clap::value_parser!(u64).range(1..))]
    pub timeout: Option<u64>,

    /// Exit with 1 if live values need more than this many bytes, such as 64M
    #[arg(long, value_name = "SIZE", help_heading = "Limits")]
    pub max_heap: Option<limits::Size>,

    /// Neither read nor write compiled code in $SMALLBLOCK_CACHE_DIR or the user's cache folder
    #[arg(long, help_heading = "Engine")]
    pub no_cache: bool,

    /// The highest tier that code may reach [default: optimizer]
    #[arg(long, value_name = "TIER", help_heading = "Engine")]
    max_tier: Option<MaxTier>,

    /// Exercise part of the engine as hard as possible; may be repeated
    #[arg(long, value_name = "PART", value_delimiter = ',', help_heading = "Engine")]
    stress: Vec<Stress>,

    /// Leave out part of the optimizer's work; may be repeated
    #[arg(long, value_name = "PASS", value_delimiter = ',', value_parser = pass_parser(), help_heading = "Engine")]
    disable: Vec<Passes>,

    /// Report what the compilers do; may be repeated
    #[arg(long, value_name = "WHAT", value_delimiter = ',', help_heading = "Engine")]
    trace: Vec<Traced>,

    /// On exit, print counts of compilations, deoptimizations and collections to standard error
    #[arg(long, help_heading = "Engine")]
    pub statistics: bool,

    /// Be a host for the test262 suite: define only `$262`, `print` and `console`, and ignore unhandled rejections
    #[arg(long, help_heading = "Engine")]
    pub test262: bool,

    #[command(flatten)]
    pub inspect: InspectOptions,

    #[command(flatten)]
    pub profile: ProfileOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum InputType {
    Module,
    Commonjs,
}

#[derive(Clone, Copy, ValueEnum)]
enum MaxTier {
    /// Generate no machine code
    Interpreter,
    /// Never optimize
    Baseline,
    /// Optimize hot code
    Optimizer,
}

fn pass_parser() -> impl TypedValueParser<Value = Passes> {
    let names = Passes::all().iter_names().map(|(name, _)| &*name.to_lowercase().leak());
    PossibleValuesParser::new(names).map(|name| Passes::from_name(&name.to_uppercase()).unwrap_or_default())
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Stress {
    /// Compile at the first chance, on the main thread
    Jit,
    /// As `jit`, and force deoptimizations
    Deopt,
    /// Collect very often and verify the heap
    Gc,
    /// As `jit`, and step through the first statements and throws, reading every scope
    Debugger,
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

/// Prints the help that was asked for, or what is wrong, and exits.
fn refuse(error: clap::Error) -> ! {
    /// Node's exit code for a wrong option.
    const INVALID: i32 = 9;
    let _ = error.print();
    std::process::exit(if error.use_stderr() { INVALID } else { 0 })
}

/// The arguments after the first word. Exits after `--help`, or for a wrong option.
pub fn of_subcommand<T: Parser>() -> T {
    T::try_parse_from(std::env::args_os().skip(1)).unwrap_or_else(|error| refuse(error))
}

impl Arguments {
    /// Exits after `--help`, or for a wrong option.
    pub fn of_process() -> Self {
        let words = Vec::from_iter(std::env::args_os().skip(1));
        // Everything after a file is the program's, so the commonest command needs no parser built.
        if words.first().is_some_and(|first| !first.as_encoded_bytes().starts_with(b"-")) {
            return Self { program: words, ..Self::default() };
        }
        Self::try_parse().unwrap_or_else(|error| refuse(error))
    }

    pub fn input_format(&self) -> Option<Format> {
        self.input_type.map(|kind| match kind {
            InputType::Module => Format::Module,
            InputType::Commonjs => Format::CommonJs,
        })
    }

    pub fn stresses_debugger(&self) -> bool {
        self.stress.contains(&Stress::Debugger)
    }

    pub fn options(&self) -> Options {
        let defaults = Options::default();
        Options {
            max_tier: match self.max_tier {
                Some(MaxTier::Interpreter) => Tier::Interpreter,
                Some(MaxTier::Baseline) => Tier::Baseline,
                Some(MaxTier::Optimizer) | None => Tier::Optimizer,
            },
            stress_jit: self.stress.iter().any(|&part| part != Stress::Gc),
            debuggable: self.stresses_debugger() || self.inspect.is_on(),
            stress_deopt: self.stress.contains(&Stress::Deopt),
            stress_gc: self.stress.contains(&Stress::Gc),
            heap_limit: self.max_heap.as_ref().map_or(defaults.heap_limit, |size| size.bytes),
            disabled_passes: self.disable.iter().copied().collect(),
            trace: Trace {
                tiers: self.trace.contains(&Traced::Tiers),
                graphs: self.trace.contains(&Traced::Graphs),
                perf: self.trace.contains(&Traced::Perf),
                journal: false,
            },
            ..defaults
        }
    }
}
