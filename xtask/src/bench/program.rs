//! The benchmark programs: fetching them, making each one self-contained script, and judging its output.
//!
//! Everything fetched or made stays under `target/bench`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use clap::ValueEnum;
use walkdir::WalkDir;

use super::host;
use crate::process::{self, Finished};
use crate::workspace;

/// Each program's name and files.
const OCTANE: [(&str, &[&str]); 15] = [
    ("richards", &["richards.js"]),
    ("deltablue", &["deltablue.js"]),
    ("crypto", &["crypto.js"]),
    ("raytrace", &["raytrace.js"]),
    ("earley-boyer", &["earley-boyer.js"]),
    ("regexp", &["regexp.js"]),
    ("splay", &["splay.js"]),
    ("navier-stokes", &["navier-stokes.js"]),
    ("pdfjs", &["pdfjs.js"]),
    ("mandreel", &["mandreel.js"]),
    ("gbemu", &["gbemu-part1.js", "gbemu-part2.js"]),
    ("code-load", &["code-load.js"]),
    ("box2d", &["box2d.js"]),
    ("zlib", &["zlib.js", "zlib-data.js"]),
    ("typescript", &["typescript.js", "typescript-input.js", "typescript-compiler.js"]),
];

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Suite {
    /// Peak speed, by Octane's own scores
    Octane,
    /// Real libraries run once, by the wall time of the whole process
    Workloads,
    /// The standard library and the language at two sizes, hot and cold, by the time for one element
    Builtins,
    /// The command line: start-up, modules, output, timers, files and addons, by the wall time of the whole process
    Host,
}

pub struct Program {
    pub suite: Suite,
    pub name: String,
    pub script: PathBuf,
    /// A version that is short enough for every tier.
    pub check_script: PathBuf,
    /// The last line of a correct run.
    expected: String,
}

/// One result of a correct run.
#[derive(Clone)]
pub struct Sample {
    /// The table's row.
    pub name: String,
    /// In the suite's unit.
    pub value: f64,
    /// The second score that some Octane programs give, for the evenness of their iterations.
    pub latency: Option<f64>,
    /// For a case of the builtins, its first run in a process.
    pub cold: Option<f64>,
    pub peak_bytes: u64,
}

impl Suite {
    pub fn name(self) -> &'static str {
        match self {
            Self::Octane => "octane",
            Self::Workloads => "workloads",
            Self::Builtins => "builtins",
            Self::Host => "host",
        }
    }

    pub fn unit(self) -> &'static str {
        match self {
            Self::Octane => "points",
            Self::Workloads | Self::Host => "ms",
            Self::Builtins => "ns",
        }
    }

    /// The programs whose name contains `filter`, ready to run.
    pub fn prepare(self, filter: &str) -> Result<Vec<Program>> {
        let source = workspace::root().join("bench").join(self.name());
        let package = workspace::target().join("bench/packages").join(self.name());
        let scripts = workspace::target().join("bench").join(self.name());
        let mut programs = self.list(&source, &scripts)?;
        programs.retain(|program| program.name.contains(filter));
        if self == Self::Builtins {
            fs::create_dir_all(&scripts)?;
            for Program { name, .. } in &programs {
                concatenate(&source, &[source.join(format!("families/{name}.js"))], &scripts, name)?;
            }
            return Ok(programs);
        }
        // The stamp is absent from the first change until the scripts are whole again.
        let stamp = scripts.join("complete");
        if !programs.is_empty() && (!stamp.exists() || !is_copy(&source, &package)?) {
            if scripts.exists() {
                fs::remove_dir_all(&scripts)?;
            }
            fs::create_dir_all(&scripts)?;
            install(&source, &package)?;
            if self == Self::Octane {
                concatenate_octane(&package, &scripts)?;
            } else {
                process::run(Command::new("node").arg(package.join("build.mjs")).arg(&scripts))?;
            }
            File::create(stamp)?;
        }
        Ok(programs)
    }

    fn list(self, source: &Path, scripts: &Path) -> Result<Vec<Program>> {
        let program = |name: &str, check_extension, expected: &str| Program {
            suite: self,
            name: name.into(),
            script: scripts.join(format!("{name}.js")),
            check_script: scripts.join(format!("{name}.{check_extension}")),
            expected: expected.trim_end().into(),
        };
        if self == Self::Octane {
            return Ok(OCTANE.iter().map(|(name, _)| program(name, "check.js", "done")).collect());
        }
        if self == Self::Host {
            return Ok(host::PROGRAMS.iter().map(|(name, expected)| program(name, "js", expected)).collect());
        }
        if self == Self::Builtins {
            let family =
                |file: &PathBuf| program(&file.file_stem().unwrap_or_default().to_string_lossy(), "check.js", "done");
            return Ok(files_in(&source.join("families"))?.iter().map(family).collect());
        }
        let expected = source.join("expected");
        let workload = |file: PathBuf| {
            let name = file.file_stem().unwrap_or_default().to_string_lossy();
            Ok(program(&name, "js", &fs::read_to_string(expected.join(&file))?))
        };
        files_in(&expected)?.into_iter().map(workload).collect()
    }
}

impl Program {
    pub fn label(&self) -> String {
        format!("{}/{}", self.suite.name(), self.name)
    }

    /// Says why the run was wrong, if it was.
    pub fn validate(&self, run: &Finished) -> Result<(), String> {
        if let Some(reason) = run.failure() {
            return Err(reason);
        }
        let length = format!("{} bytes", run.stdout_length);
        let output = match self.suite {
            Suite::Host if run.stdout_length > run.stdout.len() as u64 => &length,
            Suite::Octane | Suite::Builtins => run.stdout.lines().last().unwrap_or_default(),
            Suite::Workloads | Suite::Host => run.stdout.trim_end(),
        };
        if output == self.expected { Ok(()) } else { Err(format!("printed {output:?}, not {:?}", self.expected)) }
    }

    pub fn measure(&self, run: &Finished) -> Result<Vec<Sample>, String> {
        self.validate(run)?;
        let sample = |name, value, latency| Sample { name, value, latency, cold: None, peak_bytes: run.peak_bytes };
        let mut figures = run.stdout.lines().filter_map(|line| {
            let (name, figure) = line.split_once(": ")?;
            Some((name, figure.parse::<f64>().ok()?))
        });
        Ok(match self.suite {
            Suite::Workloads | Suite::Host => vec![sample(self.name.clone(), run.elapsed.as_secs_f64() * 1000.0, None)],
            Suite::Octane => {
                let (_, score) = figures.next().ok_or("printed no score")?;
                vec![sample(self.name.clone(), score, figures.next().map(|(_, latency)| latency))]
            }
            Suite::Builtins => {
                figures.map(|(case, time)| sample(format!("{}: {case}", self.name), time, None)).collect()
            }
        })
    }
}

/// Sorted, and relative to `directory`.
fn files_in(directory: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let walk = WalkDir::new(directory).sort_by_file_name();
    for entry in walk.into_iter().filter_entry(|entry| entry.file_name() != "node_modules") {
        let entry = entry?;
        if entry.file_type().is_file() {
            files.push(entry.path().strip_prefix(directory)?.to_owned());
        }
    }
    Ok(files)
}

fn is_copy(source: &Path, copy: &Path) -> Result<bool> {
    Ok(files_in(source)?.iter().all(|file| fs::read(source.join(file)).ok() == fs::read(copy.join(file)).ok()))
}

/// Copies an npm package and fetches its dependencies into the copy.
fn install(source: &Path, package: &Path) -> Result<()> {
    if package.exists() {
        for stale in files_in(package)? {
            fs::remove_file(package.join(stale))?;
        }
    }
    for file in files_in(source)? {
        let copy = package.join(&file);
        fs::create_dir_all(copy.parent().unwrap_or(package))?;
        fs::copy(source.join(file), copy)?;
    }
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    npm.current_dir(package).args(["install", "--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund"]);
    process::run(&mut npm).context("cannot fetch the benchmark programs")
}

fn concatenate_octane(package: &Path, scripts: &Path) -> Result<()> {
    let octane = package.join("node_modules/benchmark-octane/lib/octane");
    OCTANE.iter().try_for_each(|(name, files)| {
        let own: Vec<_> = ["base.js"].iter().chain(*files).map(|file| octane.join(file)).collect();
        concatenate(package, &own, scripts, name)
    })
}

/// Makes a program's timed and checking scripts, by putting its `own` files between those of the `driver` folder.
fn concatenate(driver: &Path, own: &[PathBuf], scripts: &Path, name: &str) -> Result<()> {
    for (extension, last) in [("js", "score.js"), ("check.js", "check.js")] {
        let mut script = File::create(scripts.join(format!("{name}.{extension}")))?;
        for part in [&driver.join("prelude.js")].into_iter().chain(own).chain([&driver.join(last)]) {
            io::copy(&mut File::open(part).with_context(|| part.display().to_string())?, &mut script)?;
            script.write_all(b"\n;\n")?;
        }
    }
    Ok(())
}
