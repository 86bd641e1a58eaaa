//! `cargo xtask differential`: generated programs must give the same in every tier and stress mode as in the interpreter, or in Node.

mod awkward;
mod grammar;
mod hot;
mod international;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};

use crate::bench::engine::Peer;
use crate::workspace::{self, EngineOptions};
use crate::{parallel, process};

/// How many of the brief programs one process runs.
const BATCH: usize = 200;
const REFERENCE: &str = "--max-tier=interpreter";
/// The first of these serve only programs that run long enough to get hot unaided.
const MODES: [&str; 6] = [
    "--max-tier=baseline",
    "--max-tier=optimizer",
    "--stress=debugger",
    "--stress=jit",
    "--stress=deopt",
    "--stress=jit,gc",
];

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Kind {
    /// Six functions get hot, and then their inputs, prototypes and builtins change
    Long,
    /// The same for two functions and few calls, which only the stress modes compile
    Short,
    /// Builtins are called with awkward arguments
    Builtins,
}

#[derive(Args)]
pub struct Options {
    #[arg(long, default_value = "long")]
    kind: Kind,
    /// The first program's seed
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many programs to run
    #[arg(long, default_value_t = 200)]
    count: u64,
    /// Compare with Node, from $NODE or else PATH, and not the modes with each other
    #[arg(long)]
    node: bool,
    /// How many processes to run at once
    #[arg(long, default_value_t = 2)]
    jobs: usize,
    #[command(flatten)]
    engine: EngineOptions,
}

/// Its lines, each with whether the rest can do without it.
type Program = Vec<(String, bool)>;

/// A command line, up to the file that it runs.
struct Runner(PathBuf, Vec<&'static str>);

struct Comparison {
    kind: Kind,
    builtins: Vec<String>,
    reference: Runner,
    others: Vec<Runner>,
    directory: PathBuf,
}

impl Runner {
    fn smallblock(binary: &Path, mode: &'static str) -> Self {
        Self(binary.into(), vec![mode, "--no-cache", "--test262", "--script"])
    }

    /// What the file prints, and how it fails, if it does.
    fn observe(&self, file: &Path) -> Result<(String, Option<String>)> {
        let finished =
            process::capture(Command::new(&self.0).args(&self.1).arg(file).env("TZ", "UTC"), Duration::from_secs(60))?;
        let failure = finished.failure();
        Ok((finished.stdout, failure))
    }
}

/// Returns whether all agreed. A program that does not is shrunk, and left in `target/differential`.
pub fn run(options: &Options) -> Result<bool> {
    let comparison = Comparison::new(options)?;
    let seeds: Vec<u64> = (options.seed..options.seed + options.count).collect();
    let batches = Vec::from_iter(seeds.chunks(if options.kind == Kind::Long { 1 } else { BATCH }));
    let agreed: usize = parallel::map(&batches, options.jobs, |seeds| comparison.check(seeds))?.into_iter().sum();
    println!("{agreed} of {} programs agree {}", seeds.len(), if options.node { "with Node" } else { "in every mode" });
    if agreed == seeds.len() {
        std::fs::remove_dir(&comparison.directory)?;
    }
    Ok(agreed == seeds.len())
}

impl Comparison {
    fn new(options: &Options) -> Result<Self> {
        let (binary, directory) =
            (options.engine.binary()?, workspace::target().join("differential").join(std::process::id().to_string()));
        // Runs side by side would otherwise write the same files.
        std::fs::create_dir_all(&directory)?;
        let (reference, modes) = match (options.node, options.kind) {
            (true, _) => (Runner(Peer::Node.find()?.binary().into(), Vec::new()), &MODES[3..4]),
            (false, Kind::Long) => (Runner::smallblock(&binary, REFERENCE), &MODES[..]),
            (false, _) => (Runner::smallblock(&binary, REFERENCE), &MODES[3..]),
        };
        let others = modes.iter().map(|mode| Runner::smallblock(&binary, mode)).collect();
        let (paths, failure) = reference.observe(&workspace::root().join("xtask/src/differential/list-builtins.js"))?;
        ensure!(failure.is_none(), "cannot list the builtins: {}", failure.unwrap_or_default());
        let builtins =
            paths.lines().filter(|path| awkward::is_comparable(path, options.node)).map(String::from).collect();
        Ok(Self { kind: options.kind, builtins, reference, others, directory })
    }

    fn generate(&self, seed: u64) -> Program {
        match self.kind {
            Kind::Long => hot::lines(seed, 6, 700),
            Kind::Short => hot::lines(seed, 2, 10),
            Kind::Builtins => {
                let probes = awkward::probes(seed, &self.builtins).into_iter().map(|probe| (probe, true));
                [("run([".into(), false)].into_iter().chain(probes).chain([("]);".into(), false)]).collect()
            }
        }
    }

    fn write(&self, file: &Path, programs: &[Program]) -> Result<()> {
        let quote = |text: &str| format!("`{}`", text.replace('\\', "\\\\").replace('`', "\\`").replace("${", "\\${"));
        let text = |program: &Program| quote(&String::from_iter(program.iter().flat_map(|line| ["\n", &line.0])));
        let programs = Vec::from_iter(programs.iter().map(text)).join(",\n");
        // Under stress, compiling a prelude costs more than a program does. Hot programs leave their realm changed, so fewer share one.
        let (prelude, sharing) =
            if self.kind == Kind::Builtins { (awkward::PRELUDE, BATCH) } else { (hot::PRELUDE, 3) };
        let constants =
            format!("programs = [{programs}],\nprelude = {},\nprogramsPerRealm = {sharing}", quote(prelude));
        // A function keeps these names out of the way of a program that runs in this realm.
        let driver = include_str!("differential/driver.js");
        Ok(std::fs::write(file, format!("(() => {{\nconst {constants};\n{driver}}})();\n"))?)
    }

    /// The first runner that disagrees with the reference, or the reference itself if it fails.
    fn dissenter(&self, file: &Path, programs: &[Program]) -> Result<Option<&Runner>> {
        self.write(file, programs)?;
        let expected = self.reference.observe(file)?;
        if expected.1.is_some() {
            return Ok(Some(&self.reference));
        }
        for runner in &self.others {
            if runner.observe(file)? != expected {
                return Ok(Some(runner));
            }
        }
        Ok(None)
    }

    /// How many of the programs agree. A batch that does not is halved until a single program is to blame, or none alone is.
    fn check(&self, seeds: &[u64]) -> Result<usize> {
        let file = self.directory.join(format!("{}+{}.cjs", seeds[0], seeds.len()));
        let mut programs = Vec::from_iter(seeds.iter().map(|&seed| self.generate(seed)));
        let Some(runner) = self.dissenter(&file, &programs)? else {
            std::fs::remove_file(file)?;
            return Ok(seeds.len());
        };
        if let [program] = &mut *programs {
            self.shrink(&file, program)?;
        } else {
            let (first, second) = seeds.split_at(seeds.len() / 2);
            let agreed = self.check(first)? + self.check(second)?;
            if agreed < seeds.len() {
                std::fs::remove_file(file)?;
                return Ok(agreed);
            }
        }
        println!("{} differs or fails under {} {}", file.display(), runner.0.display(), runner.1.join(" "));
        Ok(seeds.len() - 1)
    }

    /// Leaves out each line that the program still fails without.
    fn shrink(&self, file: &Path, program: &mut Program) -> Result<()> {
        for index in (0..program.len()).rev() {
            if program[index].1 {
                let line = program.remove(index);
                if self.dissenter(file, std::slice::from_ref(program))?.is_none() {
                    program.insert(index, line);
                }
            }
        }
        self.write(file, std::slice::from_ref(program))
    }
}
