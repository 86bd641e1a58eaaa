//! The host suite, whose programs run as `ENGINE FILE`. `bench/host/build.mjs` makes them.

use super::engine::Engine;
use super::program::{Program, Suite};

pub const START_UP: &str = "start-up";

/// Each program's name and output. Output that is too long to keep is given by its length.
pub const PROGRAMS: [(&str, &str); 10] = [
    (START_UP, "hello"),
    ("require-1000", "499500"),
    ("import-1000", "499500"),
    ("import-three", "443"),
    ("log-million", "11888890 bytes"),
    ("timers-100000", "100000"),
    ("read-100mb", "100000000"),
    ("read-100mb-text", "100000000"),
    ("addon-million", "499999500000"),
    ("tsc", "emitted 3 files"),
];

fn is_start_up(program: &Program) -> bool {
    program.suite == Suite::Host && program.name == START_UP
}

/// How many runs count as one. A single start is too short to time.
pub fn repetitions(program: &Program) -> usize {
    if is_start_up(program) { 100 } else { 1 }
}

/// QuickJS has none of Node's modules.
pub fn can_run(engine: &Engine, program: &Program) -> bool {
    program.suite != Suite::Host || engine.name != "qjs" || is_start_up(program)
}
