//! `smallblock dump`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::{Parser, ValueEnum, ValueHint};
use smallblock::Context;
use smallblock::debug::{self, Source};

use crate::{arguments, report};

/// Shows what the engine makes of a file, without running it.
#[derive(Parser)]
#[command(bin_name = "smallblock dump")]
struct Arguments {
    /// What to show
    stage: Stage,

    /// A classic script, or a module
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,

    /// Read the file as an ES module, as a name that ends in .mjs does
    #[arg(long)]
    module: bool,

    /// Print the tree on one line
    #[arg(long)]
    compact: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Stage {
    /// Each token's position, kind and text
    Tokens,
    /// The syntax tree, as ESTree JSON
    Ast,
    /// Each scope's variables: what is hoisted, has a dead zone or is captured, and where it lives
    Scopes,
    /// Each function's instructions, beside the source lines
    Bytecode,
}

pub fn is_asked_for() -> bool {
    std::env::args_os().nth(1).is_some_and(|word| word == "dump")
}

/// Gives the exit code.
pub fn run() -> u8 {
    let arguments =
        Arguments::try_parse_from(std::env::args_os().skip(1)).unwrap_or_else(|error| arguments::refuse(error));
    let stage = match arguments.stage {
        Stage::Tokens => debug::Stage::Tokens,
        Stage::Ast => debug::Stage::Ast,
        Stage::Scopes => debug::Stage::Scopes,
        Stage::Bytecode => debug::Stage::Bytecode,
    };
    let name = arguments.file.to_string_lossy();
    let is_module = arguments.module || name.ends_with(".mjs");
    let dump = Context::new().scope(|scope| {
        let text = crate::read(&name, std::fs::File::open(&arguments.file));
        let dump = text.and_then(|text| debug::dump(scope, stage, Source { name: &name, text: &text, is_module }));
        dump.map_err(|error| report::render(scope, error, None))
    });
    let printed = dump.and_then(|dump| {
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        let written = if arguments.compact { write!(out, "{dump}") } else { write!(out, "{dump:#}") };
        match written.and_then(|()| out.flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(format!("smallblock: {error}")),
            _ => Ok(()),
        }
    });
    let Err(message) = printed else { return 0 };
    let _ = writeln!(io::stderr(), "{message}");
    1
}
