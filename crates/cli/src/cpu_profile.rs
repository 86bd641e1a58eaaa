//! `--cpu-prof`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use smallblock::{Context, HandleScope, Result};
use smallblock_inspector::CpuProfiler;

#[derive(Args, Default)]
#[command(next_help_heading = "Debugging")]
pub struct ProfileOptions {
    /// On exit, write a profile that Chrome's DevTools and VS Code open
    #[arg(long)]
    cpu_prof: bool,

    /// The folder for the profile [default: the working directory]
    #[arg(long, value_name = "DIR", requires = "cpu_prof")]
    cpu_prof_dir: Option<PathBuf>,

    /// The profile's name [default: CPU.DATE.TIME.PID.0.001.cpuprofile]
    #[arg(long, value_name = "NAME", requires = "cpu_prof")]
    cpu_prof_name: Option<PathBuf>,

    /// The time between samples
    #[arg(long, value_name = "MICROSECONDS", requires = "cpu_prof", default_value_t = 1000)]
    cpu_prof_interval: u32,
}

/// Node's, with the local date and time.
fn default_name() -> Result<String> {
    const STAMP: &str = "const local = new Date(Date.now() - new Date().getTimezoneOffset() * 60_000);
        local.toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '.')";
    Ok(format!("CPU.{}.{}.0.001.cpuprofile", Context::new().eval::<String>(STAMP)?, std::process::id()))
}

/// Has the host's shutdown write the profile.
pub fn start(scope: &mut HandleScope, options: &ProfileOptions) -> Result<()> {
    if !options.cpu_prof {
        return Ok(());
    }
    let name = options.cpu_prof_name.clone().map_or_else(|| default_name().map(PathBuf::from), Ok)?;
    // The program may change its working directory.
    let folder = std::env::current_dir().unwrap_or_default().join(options.cpu_prof_dir.clone().unwrap_or_default());
    let profiler = CpuProfiler::start(scope, Duration::from_micros(options.cpu_prof_interval.into()))?;
    smallblock_host::at_exit(scope, move |scope| {
        let (text, path) = (profiler.stop(scope), folder.join(name));
        if let Err(cause) = std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&path, text)) {
            let _ = writeln!(io::stderr(), "smallblock: cannot write {}: {cause}", path.display());
        }
    });
    Ok(())
}
