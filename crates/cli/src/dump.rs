//! `smallblock dump`.

use std::path::PathBuf;

use clap::{Args, Parser, ValueHint};
use smallblock::Context;
use smallblock::debug::{self, Source};

use crate::observation::{Program, print};
use crate::{arguments, report};

/// Shows what the engine makes of a file.
#[derive(Parser)]
#[command(bin_name = "smallblock dump", subcommand_value_name = "STAGE", subcommand_help_heading = "Stages")]
#[command(disable_help_subcommand = true)]
enum Stage {
    /// Each token's position, kind and text
    Tokens(Text),
    /// The syntax tree, as ESTree JSON
    Ast {
        #[command(flatten)]
        text: Text,

        /// Print the tree on one line
        #[arg(long)]
        compact: bool,
    },
    /// Each scope's variables: what is hoisted, has a dead zone or is captured, and where it lives
    Scopes(Text),
    /// Each function's instructions, beside the source lines
    Bytecode(Text),
    /// The optimizer's graphs from a run of the program, beside the source lines
    #[command(override_usage = "smallblock dump ir [OPTIONS] FILE [-- ARGUMENTS]...")]
    Ir(Run),
    /// The machine code from a run of the program, beside the source lines
    #[command(override_usage = "smallblock dump asm [OPTIONS] FILE [-- ARGUMENTS]...")]
    Asm(Run),
}

#[derive(Args)]
struct Text {
    /// A classic script, or a module
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,

    /// Read the file as an ES module, as a name that ends in .mjs does
    #[arg(long)]
    module: bool,
}

#[derive(Args)]
struct Run {
    /// Show only the functions with this name
    #[arg(long, value_name = "NAME")]
    function: Option<String>,

    #[command(flatten)]
    program: Program,
}

/// Gives the exit code, or why there is nothing to show.
pub fn run() -> Result<u8, String> {
    match arguments::of_subcommand() {
        Stage::Tokens(text) => text.show(debug::Stage::Tokens, false),
        Stage::Ast { text, compact } => text.show(debug::Stage::Ast, compact),
        Stage::Scopes(text) => text.show(debug::Stage::Scopes, false),
        Stage::Bytecode(text) => text.show(debug::Stage::Bytecode, false),
        Stage::Ir(run) => run.show(smallblock_explain::Stage::Graph, "optimized"),
        Stage::Asm(run) => run.show(smallblock_explain::Stage::MachineCode, "compiled to machine code"),
    }
}

impl Text {
    fn show(self, stage: debug::Stage, is_compact: bool) -> Result<u8, String> {
        let name = self.file.to_string_lossy();
        let is_module = self.module || name.ends_with(".mjs");
        let dump = Context::new().scope(|scope| {
            let text = crate::read(&name, std::fs::File::open(&self.file));
            let dump = text.and_then(|text| debug::dump(scope, stage, Source { name: &name, text: &text, is_module }));
            dump.map_err(|error| report::render(scope, error, None))
        })?;
        if is_compact { print(format_args!("{dump}")) } else { print(format_args!("{dump:#}")) }.map(|()| 0)
    }
}

impl Run {
    fn show(mut self, stage: smallblock_explain::Stage, done: &str) -> Result<u8, String> {
        // The hints of earlier runs would change what is compiled.
        self.program.arguments.no_cache = true;
        let observation = self.program.observe()?;
        let listing = smallblock_explain::listing(&observation.sources(), stage, self.function.as_deref());
        if listing.is_empty() && observation.exit_code == 0 {
            let named = self.function.map_or_else(String::new, |name| format!(" named {name}"));
            return Err(format!(
                "smallblock: no function{named} was {done}. That takes many calls or iterations, or --stress=jit."
            ));
        }
        print(format_args!("{listing}")).map(|()| observation.exit_code)
    }
}
