//! `--timeout` and `--max-heap`.

use std::io::{self, Write};
use std::str::FromStr;
use std::sync::OnceLock;
use std::thread;
use std::time::Duration;

/// A number of bytes, and how it was written.
#[derive(Clone)]
pub struct Size {
    pub bytes: usize,
    pub text: String,
}

impl FromStr for Size {
    type Err = &'static str;

    /// Units are powers of 1024, in either case, with or without `B` or `iB`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        let shift = match &*unit.to_ascii_lowercase() {
            "" | "b" => Some(0),
            "k" | "kb" | "kib" => Some(10),
            "m" | "mb" | "mib" => Some(20),
            "g" | "gb" | "gib" => Some(30),
            _ => None,
        };
        let bytes = shift.zip(number.trim().parse::<f64>().ok()).map(|(shift, count)| count * f64::from(1 << shift));
        let bytes =
            bytes.filter(|&bytes| bytes >= f64::from(1 << 20)).ok_or("expected at least 1M, such as 64M or 1.5G")?;
        Ok(Self { bytes: bytes as usize, text: text.into() })
    }
}

static EXIT_CODE: OnceLock<u8> = OnceLock::new();

/// The program has ended. If the time runs out during what is left to do, that is abandoned without complaint.
pub fn note_end(code: u8) {
    EXIT_CODE.get_or_init(|| code);
}

/// Ends the process when the time is up, whether it is running a script, waiting for a timer, or inside the system or an
/// addon. No output is buffered, so none is lost.
pub fn start_clock(milliseconds: u64) {
    /// How long the message may wait for room in a pipe.
    const GRACE: Duration = Duration::from_millis(200);
    thread::spawn(move || {
        thread::sleep(Duration::from_millis(milliseconds));
        if let Some(&code) = EXIT_CODE.get() {
            signal_hook::low_level::exit(code.into());
        }
        thread::spawn(|| {
            thread::sleep(GRACE);
            signal_hook::low_level::exit(1)
        });
        let message = format!("smallblock: the run took longer than --timeout={milliseconds} milliseconds\n");
        let _ = io::stderr().write_all(message.as_bytes());
        signal_hook::low_level::exit(1)
    });
}
