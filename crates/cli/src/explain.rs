//! `smallblock explain`.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Parser, ValueHint};
use smallblock_explain::Report;

use crate::arguments;
use crate::observation::{Program, print};

/// Runs a program, and reports where its time went and what kept it slow
#[derive(Parser)]
#[command(bin_name = "smallblock explain", override_usage = "smallblock explain [OPTIONS] FILE [-- ARGUMENTS]...")]
struct Explain {
    /// Print the whole report as JSON
    #[arg(long, help_heading = "Report")]
    json: bool,

    /// Also write the report as one page, with the source, its machine code, a timeline and the shapes
    #[arg(long, value_name = "OUT", value_hint = ValueHint::FilePath, help_heading = "Report")]
    html: Option<PathBuf>,

    /// Show this many functions and findings in the text
    #[arg(long, value_name = "N", default_value_t = 10, help_heading = "Report")]
    top: usize,

    #[command(flatten)]
    program: Program,
}

fn cannot_write(path: &Path, error: io::Error) -> String {
    format!("smallblock: Cannot write {}: {error}", path.display())
}

fn title(run: &arguments::Arguments) -> String {
    let main = run.program.first().map(Path::new).or(run.module.as_deref()).or(run.script.last().map(|it| &**it));
    main.and_then(Path::file_name).map_or("[eval]".into(), |name| name.to_string_lossy().into())
}

/// Gives the program's exit code, or why there is no report.
pub fn run() -> Result<u8, String> {
    let Explain { json, html, top, program } = arguments::of_subcommand();
    // The file is opened first, since the program may take long or change its folder. It keeps its contents until the end.
    let open = |path| File::options().append(true).create(true).open(path).map_err(|error| cannot_write(path, error));
    let page = html.as_deref().map(|path| open(path).map(|file| (path, file))).transpose()?;
    let observation = program.observe()?;
    let (sources, times) = (observation.sources(), &observation.times);
    let report = Report::new(&sources, times);
    if let Some((path, mut file)) = page {
        let page = smallblock_explain::page(&title(&program.arguments), &sources, times, &report);
        // A pipe has no length to set.
        let _ = file.set_len(0);
        file.write_all(page.as_bytes()).map_err(|error| cannot_write(path, error))?;
    }
    print(format_args!("{}", if json { report.to_json() + "\n" } else { report.to_text(top) }))?;
    Ok(observation.exit_code)
}
