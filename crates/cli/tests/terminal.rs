//! The interactive session, typed at through a pseudo-terminal.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;
use std::process::{Child, Command};

use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{self, OpenptFlags};

struct Session {
    terminal: File,
    child: Child,
}

impl Session {
    /// The time-out ends a session that never says what a test waits for.
    fn start(history: &Path) -> Self {
        let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        pty::grantpt(&master).and_then(|()| pty::unlockpt(&master)).unwrap();
        let name = pty::ptsname(&master, Vec::new()).unwrap();
        let end = || {
            File::from(rustix::fs::open(&name, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty()).unwrap())
        };
        let mut command = Command::new(env!("CARGO_BIN_EXE_smallblock"));
        command.arg("--timeout=60000").env_clear().env("TERM", "xterm").env("SMALLBLOCK_HISTORY", history);
        let child = command.stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();
        let mut session = Self { terminal: master.into(), child };
        session.wait_for("> ");
        session
    }

    fn wait_for(&mut self, expected: &str) {
        let (mut seen, mut byte) = (Vec::new(), [0]);
        while !seen.ends_with(expected.as_bytes()) {
            let is_open = self.terminal.read(&mut byte).is_ok_and(|count| count > 0);
            assert!(is_open, "wanted {expected:?} in {:?}", String::from_utf8_lossy(&seen));
            seen.extend(byte);
        }
    }

    fn enter(&mut self, keys: &str, answer: &str) {
        self.terminal.write_all(keys.as_bytes()).unwrap();
        self.wait_for(answer);
        self.wait_for(if answer == "\n" { "| " } else { "> " });
    }

    fn leave(mut self, keys: &str) -> Option<i32> {
        self.terminal.write_all(keys.as_bytes()).unwrap();
        self.child.wait().unwrap().code()
    }
}

#[test]
fn a_session_edits_awaits_is_interrupted_and_remembers() {
    let history = Path::new(env!("CARGO_TARGET_TMPDIR")).join("history");
    let _ = fs::remove_file(&history);
    let mut session = Session::start(&history);
    session.enter("{ a: 1 }\r", "{ a: \x1b[33m1\x1b[39m }\r\n");
    for unfinished in ["function twice(\r", "n) { /*\r", "*/ return `\r"] {
        session.enter(unfinished, "\n");
    }
    session.enter("` && n * 2 }\r", "undefined\x1b[39m\r\n");
    session.enter(
        "const { awaited } = await new Promise((f) => setTimeout(f, 1, { awaited: 8 })); awaited + 1\r",
        "9\x1b[39m\r\n",
    );
    session.enter("let lexical = await Promise.resolve(_)\r", "undefined\x1b[39m\r\n");
    session.enter("Math.sq\t(twic\t(awaite\t) + lexica\t)\r", "5\x1b[39m\r\n");
    session.enter("null.x\r", "Uncaught TypeError: Cannot read properties of null (reading 'x')\r\n");
    for endless in ["for (;;);", "await new Promise(() => {})"] {
        write!(session.terminal, "console.log('run' + 'ning'); {endless}\r").unwrap();
        session.wait_for("running\r\n");
        kill_process(Pid::from_child(&session.child), Signal::INT).unwrap();
        session.enter("", "interrupted by `SIGINT`");
    }
    session.enter("6 * 7\r", "42\x1b[39m\r\n");
    assert_eq!(session.leave("\x04"), Some(0));

    let mut session = Session::start(&history);
    session.enter("\x1b[A\r", "42\x1b[39m\r\n");
    assert_eq!(session.leave("setTimeout(process.exit, 1, 3)\r"), Some(3));
}
