//! Runs each script under `tests/` in every tier and stress mode, as a test named like `stress-gc::js/array/NAME`.
//!
//! A script in `tests/js` runs after `prelude.js`, and passes if it throws nothing. One in `tests/cases` must also
//! print exactly its `.out` file, as must a program in `tests/host`, whose `.out` is what Node prints. A line
//! `// TZ=ZONE` in any of them sets the time zone, which is otherwise UTC. `$SMALLBLOCK_EMULATOR` names a program
//! that runs a binary built for another CPU.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, io, thread};

use libtest_mimic::{Arguments, Failed, Trial};
use wait4::Wait4;

const MODES: [(&str, &[&str]); 7] = [
    ("interpreter", &["--max-tier=interpreter"]),
    ("baseline", &["--max-tier=baseline"]),
    ("optimizer", &[]),
    ("stress-jit", &["--stress=jit"]),
    ("stress-deopt", &["--stress=deopt"]),
    ("stress-gc", &["--stress=gc"]),
    ("stress-debugger", &["--stress=debugger"]),
];

const INTL_FOLDERS: [&str; 2] = ["js/intl", "js/temporal"];

/// Long enough for a busy machine, and far too short for the quadratic behaviour that some cases look for.
const TIME_LIMIT: Duration = Duration::from_secs(120);
const MEMORY_LIMIT: u64 = 1 << 30;

/// The scripts in and below `folder`, in order.
fn scripts(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let paths = paths.into_iter().flat_map(|path| if path.is_dir() { scripts(&path) } else { vec![path] });
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "js" || extension == "mjs")).collect()
}

/// Runs the command within the limits, and returns all that it printed.
fn output_of(mut command: Command) -> Result<String, Failed> {
    let (shown, (reader, writer)) = (format!("{command:?}"), io::pipe()?);
    let mut child = command.stdout(writer.try_clone()?).stderr(writer).spawn()?;
    // The pipe must close when the child ends, and the command holds it open too.
    drop(command);
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(io::read_to_string(reader)));
    let output = receiver.recv_timeout(TIME_LIMIT).inspect_err(|_| drop(child.kill()));
    let finished = child.wait4()?;
    let output = output.map_err(|_| format!("{shown} timed out"))??;
    if !finished.status.success() {
        return Err(format!("{shown} ended with {}\n{output}", finished.status).into());
    }
    if finished.rusage.maxrss > MEMORY_LIMIT {
        return Err(format!("{shown} used {} MiB", finished.rusage.maxrss >> 20).into());
    }
    Ok(output)
}

fn check(flags: &[&str], is_classic: bool, prelude: Option<&Path>, script: &Path) -> Result<(), Failed> {
    let source = fs::read_to_string(script)?;
    let zone = source.lines().find_map(|line| line.strip_prefix("// TZ=")).unwrap_or("UTC");
    let (binary, emulator) = (env!("CARGO_BIN_EXE_smallblock"), std::env::var("SMALLBLOCK_EMULATOR").ok());
    let mut command = Command::new(emulator.as_deref().unwrap_or(binary));
    command
        .args(emulator.map(|_| binary))
        .env("TZ", zone)
        .arg("--no-cache")
        .args(flags)
        .args(is_classic.then_some("--script"))
        .args(prelude)
        .arg(script);
    let output = output_of(command)?;
    let expected = if prelude.is_some() { String::new() } else { fs::read_to_string(script.with_extension("out"))? };
    if output == expected { Ok(()) } else { Err(format!("expected:\n{expected}\ngot:\n{output}").into()) }
}

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests").canonicalize().unwrap();
    let prelude = root.join("js/prelude.js");
    let mut trials = Vec::new();
    for (folder, prelude) in [("cases", None), ("host", None), ("js", Some(&prelude))] {
        for script in scripts(&root.join(folder)).into_iter().filter(|script| Some(script) != prelude) {
            let is_ignored = !cfg!(feature = "intl") && INTL_FOLDERS.iter().any(|it| script.starts_with(root.join(it)));
            for (mode, flags) in MODES {
                let name = format!("{mode}::{}", script.strip_prefix(&root).unwrap().with_extension("").display());
                let (prelude, script) = (prelude.cloned(), script.clone());
                trials.push(
                    Trial::test(name, move || check(flags, folder != "host", prelude.as_deref(), &script))
                        .with_ignored_flag(is_ignored),
                );
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
