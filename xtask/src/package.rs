//! `cargo xtask package`: packages every crate, then builds and runs the library and the binary as a user would get them.
//!
//! All that is built lies outside the checkout, so none of its profiles, configuration or loose files can help.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Args;
use wait4::Wait4;

use crate::{process, workspace};

const HELLO: &str = "crates/smallblock/examples/hello.rs";

#[derive(Args)]
pub struct Options {
    /// Build the binary with Intl and Temporal, which takes minutes longer
    #[arg(long)]
    default_features: bool,
    /// Only make a clean release build of hello world, and report its size and time
    #[arg(long, conflicts_with = "default_features")]
    measure: bool,
}

struct Trial {
    outside: tempfile::TempDir,
    /// Shared by every build, so that other people's crates are built once.
    target: PathBuf,
    features: &'static [&'static str],
}

pub fn run(options: &Options) -> Result<()> {
    let features: &[&str] = if options.default_features { &[] } else { &["--no-default-features"] };
    let trial = Trial { outside: tempfile::tempdir()?, target: workspace::target().join("packaging"), features };
    if options.measure {
        return trial.measure();
    }
    let binary = trial.unpack()?;
    trial.use_library("from-packages", &format!("version = \"{}\"", env!("CARGO_PKG_VERSION")))?;
    trial.use_binary("from-packages", &["--path", &binary.to_string_lossy()])?;

    fs::remove_dir_all(trial.outside.path().join(".cargo"))?;
    let url = format!("file://{}", workspace::root().display());
    let commit = Command::new("git").current_dir(workspace::root()).args(["rev-parse", "HEAD"]).output()?.stdout;
    let commit = str::from_utf8(&commit)?.trim();
    trial.use_library("from-git", &format!("git = {url:?}, rev = {commit:?}"))?;
    trial.use_binary("from-git", &["--git", &url, "--rev", commit, "smallblock-cli"])
}

fn expect_output(command: &mut Command, expected: &str) -> Result<()> {
    let finished = process::capture(command, Duration::from_secs(60))?;
    let printed = finished.failure().unwrap_or(finished.stdout);
    ensure!(printed.trim_end() == expected, "{command:?} printed {printed:?}, not {expected:?}");
    Ok(())
}

impl Trial {
    fn cargo(&self, folder: &Path) -> Command {
        let mut cargo = workspace::cargo();
        cargo.current_dir(folder).env("CARGO_TARGET_DIR", &self.target).env("CARGO_INCREMENTAL", "0");
        cargo.env("CARGO_PROFILE_DEV_DEBUG", "false");
        cargo
    }

    /// Makes the packages, and has them stand in for the registry's outside the checkout. Returns the binary's.
    fn unpack(&self) -> Result<PathBuf> {
        let (packages, outside) = (self.target.join("package"), self.outside.path());
        if packages.exists() {
            fs::remove_dir_all(&packages)?;
        }
        // Cargo's own check would build each crate twice, and prove less than what follows.
        let arguments = ["package", "--workspace", "--allow-dirty", "--no-verify"];
        let unpublished = ["--exclude=xtask", "--exclude=smallblock-properties"];
        process::run(self.cargo(&workspace::root()).args(arguments).args(unpublished))?;
        let (suffix, mut patches) = (concat!("-", env!("CARGO_PKG_VERSION")), String::from("[patch.crates-io]\n"));
        for archive in fs::read_dir(packages)? {
            let archive = archive?;
            let name = archive.file_name().to_string_lossy().into_owned();
            let Some(name) = name.strip_suffix(".crate").and_then(|stem| stem.strip_suffix(suffix)) else { continue };
            process::run(Command::new("tar").current_dir(outside).arg("-xzf").arg(archive.path()))?;
            for licence in ["LICENSE-MIT", "LICENSE-APACHE"] {
                ensure!(outside.join(format!("{name}{suffix}/{licence}")).is_file(), "{name} lacks {licence}");
            }
            patches += &format!("{name} = {{ path = \"{name}{suffix}\" }}\n");
            println!("packaged {name}: {} KiB", archive.metadata()?.len() / 1024);
        }
        fs::create_dir(outside.join(".cargo"))?;
        fs::write(outside.join(".cargo/config.toml"), patches)?;
        Ok(outside.join(format!("smallblock-cli{suffix}")))
    }

    /// A crate whose one dependency is the library.
    fn hello_world(&self, name: &str, dependency: &str) -> Result<PathBuf> {
        let folder = self.outside.path().join(name);
        fs::create_dir_all(folder.join("src"))?;
        fs::copy(workspace::root().join(HELLO), folder.join("src/main.rs"))?;
        let manifest = format!(
            "[package]\nname = \"hello\"\nedition = \"2024\"\n[dependencies]\nsmallblock = {{ {dependency} }}\n"
        );
        fs::write(folder.join("Cargo.toml"), manifest)?;
        Ok(folder)
    }

    fn use_library(&self, name: &str, dependency: &str) -> Result<()> {
        process::run(self.cargo(&self.hello_world(name, dependency)?).arg("build"))?;
        expect_output(&mut Command::new(self.target.join("debug/hello")), "Hello, World!")?;
        println!("the library runs {name}");
        Ok(())
    }

    fn use_binary(&self, name: &str, source: &[&str]) -> Result<()> {
        let root = self.outside.path().join(name);
        process::run(self.cargo(&root).args(["install", "--debug", "--root", "."]).args(self.features).args(source))?;
        fs::write(root.join("main.mjs"), "import { basename } from 'node:path'; console.log([basename('/a/b')]);")?;
        expect_output(Command::new(root.join("bin/smallblock")).current_dir(&root).arg("main.mjs"), "[ 'b' ]")?;
        println!("the binary runs {name}");
        Ok(())
    }

    fn measure(&self) -> Result<()> {
        let folder = self.hello_world("hello", &format!("path = {:?}", workspace::root().join("crates/smallblock")))?;
        process::run(self.cargo(&folder).arg("fetch"))?;
        let mut build = self.cargo(&folder);
        build.env_remove("CARGO_TARGET_DIR").env_remove("RUSTC_WRAPPER").args(["build", "--release"]);
        let usage = build.spawn().context("cannot start Cargo")?.wait4()?;
        ensure!(usage.status.success(), "the build ended with {}", usage.status);
        let hello = folder.join("target/release/hello");
        process::run(Command::new("strip").arg(&hello))?;
        expect_output(&mut Command::new(&hello), "Hello, World!")?;
        let seconds = (usage.rusage.utime + usage.rusage.stime).as_secs_f64();
        println!("hello world: {:.1} MB stripped, {seconds:.0} CPU-seconds", fs::metadata(hello)?.len() as f64 / 1e6);
        Ok(())
    }
}
