//! A run with the journal and the profiler on, for `smallblock explain` and `smallblock dump`.

use std::io::{self, BufWriter, Write};

use clap::{Arg, ArgGroup, Args};
use smallblock::debug::journal::Journal;
use smallblock::{Options, Trace};
use smallblock_explain::{Sources, Stopwatch, Times};

use crate::arguments::Arguments;

// The usual arguments. Options may follow the file, so those of the program go after `--`.
#[derive(Args)]
#[command(after_help = None::<&str>, display_name = "smallblock", version, disable_version_flag = true)]
#[command(group = ArgGroup::new("input").args(["program", "code", "print", "script", "module"]).required(true).multiple(true))]
#[command(mut_arg("program", |it| it.trailing_var_arg(false)))]
#[command(mut_args(refuse_if_unusable))]
pub struct Program {
    #[command(flatten, next_help_heading = None::<&str>)]
    pub arguments: Arguments,
}

/// An isolate has one profiler, and the completion script runs no program.
fn refuse_if_unusable(option: Arg) -> Arg {
    let name = option.get_id().as_str();
    if name.starts_with("cpu_prof") || name == "completions" {
        option.conflicts_with("input").hide(true)
    } else {
        option
    }
}

/// A program that has run.
pub struct Observation {
    pub exit_code: u8,
    pub times: Times,
    journal: Journal,
}

fn complaint(error: impl std::fmt::Display) -> String {
    format!("smallblock: {error}")
}

impl Program {
    /// Optimizes on the program's own thread, so that each run has the same compilations and deoptimizations. What the program
    /// prints goes to standard error.
    pub fn observe(&self) -> Result<Observation, String> {
        let usual = self.arguments.options();
        let options = Options { compiles_in_background: false, trace: Trace { journal: true, ..usual.trace }, ..usual };
        let stdout = rustix::io::fcntl_dupfd_cloexec(io::stdout(), 0).map_err(complaint)?;
        rustix::stdio::dup2_stdout(io::stderr()).map_err(complaint)?;
        let observation = crate::in_new_isolate(&self.arguments, options, |context| {
            let stopwatch = context.scope(Stopwatch::start)?;
            let exit_code = crate::run(context, &self.arguments);
            context.scope(|scope| stopwatch.stop(scope)).map(|(journal, times)| Observation {
                exit_code,
                times,
                journal,
            })
        });
        rustix::stdio::dup2_stdout(stdout).map_err(complaint)?;
        observation.map_err(complaint)
    }
}

impl Observation {
    pub fn sources(&self) -> Sources<'_> {
        Sources::new(&self.journal, std::env::current_dir().ok().as_deref())
    }
}

/// A reader that has gone is no error.
pub fn print(text: std::fmt::Arguments) -> Result<(), String> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match out.write_fmt(text).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(complaint(error)),
        _ => Ok(()),
    }
}
