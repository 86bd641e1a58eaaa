//! Child processes: tools that must succeed, and engines that are measured and may hang.

use std::io::{self, Read};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

/// Bounds the memory that a script printing in an endless loop can take from us.
const OUTPUT_LIMIT: u64 = 1 << 20;

/// Runs a tool. Its output goes to stderr, which keeps stdout for the task's report.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.stdout(io::stderr()).status().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(())
}

pub struct Finished {
    /// `None` if the process ran out of time.
    pub status: Option<ExitStatus>,
    pub stdout: String,
    /// In bytes, with what `stdout` had no room for.
    pub stdout_length: u64,
    pub stderr: String,
    pub elapsed: Duration,
    pub peak_bytes: u64,
}

impl Finished {
    pub fn first_error_line(&self) -> &str {
        self.stderr.lines().find(|line| !line.trim().is_empty()).unwrap_or_default()
    }

    /// One line on why the process did not succeed.
    pub fn failure(&self) -> Option<String> {
        let line: String = self.first_error_line().chars().take(200).collect();
        match self.status {
            None => Some("timed out".into()),
            Some(status) if status.success() => None,
            Some(status) if status.code() == Some(1) && !line.is_empty() => Some(line),
            Some(status) => Some(format!("{status} {line}").trim_end().into()),
        }
    }
}

/// Runs a process to its end, or kills it after `timeout`.
pub fn capture(command: &mut Command, timeout: Duration) -> Result<Finished> {
    let start = Instant::now();
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().with_context(|| format!("cannot start {command:?}"))?;
    let readers = [drain(child.stdout.take().context("no stdout")?), drain(child.stderr.take().context("no stderr")?)];
    let [stdout, stderr] = readers.map(|reader| reader.recv_timeout(timeout.saturating_sub(start.elapsed())).ok());
    let in_time = stdout.is_some() && stderr.is_some();
    if !in_time {
        child.kill()?;
    }
    let usage = child.wait4()?;
    let [(stdout, stdout_length), (stderr, _)] = [stdout, stderr].map(Option::unwrap_or_default);
    Ok(Finished {
        status: in_time.then_some(usage.status),
        stdout,
        stdout_length,
        stderr,
        elapsed: start.elapsed(),
        peak_bytes: usage.rusage.maxrss,
    })
}

/// Delivers the text and its whole length once the pipe closes, which is when the process ends.
fn drain(mut pipe: impl Read + Send + 'static) -> Receiver<(String, u64)> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let _ = pipe.by_ref().take(OUTPUT_LIMIT).read_to_end(&mut bytes);
        let rest = io::copy(&mut pipe, &mut io::sink()).unwrap_or(0);
        let _ = sender.send((String::from_utf8_lossy(&bytes).into_owned(), bytes.len() as u64 + rest));
    });
    receiver
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn failure(script: &str, timeout: Duration) -> Option<String> {
        capture(Command::new("sh").args(["-c", script]), timeout).unwrap().failure()
    }

    #[test]
    fn each_way_of_ending_is_told_apart() {
        let long = Duration::from_secs(60);
        assert_eq!(failure("echo fine", long), None);
        assert_eq!(failure("echo first >&2; echo second >&2; exit 1", long).unwrap(), "first");
        assert_eq!(failure("echo panic >&2; exit 101", long).unwrap(), "exit status: 101 panic");
        assert_eq!(failure("exec yes", Duration::from_millis(50)).unwrap(), "timed out");
    }
}
