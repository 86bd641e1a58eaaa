//! Where things are in the checkout, and which `smallblock` binary a task runs.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use clap::Args;

use crate::process;

pub fn root() -> PathBuf {
    let xtask = env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into());
    Path::new(&xtask).parent().expect("xtask lies inside the workspace").to_owned()
}

pub fn target() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

pub fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
}

#[derive(Args)]
pub struct EngineOptions {
    /// Run this binary instead of a release build
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// Run the release binary as it is
    #[arg(long)]
    no_build: bool,
    /// Flags for Smallblock
    #[arg(last = true, value_name = "ENGINE_FLAGS")]
    pub flags: Vec<String>,
}

impl EngineOptions {
    /// The binary, built first unless the options say otherwise.
    pub fn binary(&self) -> Result<PathBuf> {
        if self.binary.is_none() && !self.no_build {
            process::run(cargo().current_dir(root()).args(["build", "--release", "--package", "smallblock-cli"]))?;
        }
        let release = || target().join("release/smallblock").with_extension(env::consts::EXE_EXTENSION);
        let binary = self.binary.clone().unwrap_or_else(release);
        ensure!(binary.is_file(), "there is no binary at {}", binary.display());
        Ok(std::path::absolute(binary)?)
    }
}
