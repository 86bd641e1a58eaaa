//! `--stress=debugger`: a debugger that looks at everything and changes nothing.

use smallblock::HandleScope;
use smallblock::debug::{self, Debugger, Exceptions, Pause, Resume};

/// After this many pauses, the script is left to run.
const PAUSES: usize = 400;
const DEEPEST: usize = 4;

struct Stepper {
    pauses: usize,
}

impl Debugger for Stepper {
    fn paused(&mut self, scope: &mut HandleScope, pause: &Pause) -> Resume {
        for frame in 0..DEEPEST {
            // There may be no such frame, or no stack left.
            let _ = (pause.scopes(scope, frame), pause.this(scope, frame), pause.evaluate(scope, frame, "0"));
        }
        self.pauses += 1;
        if self.pauses >= PAUSES {
            debug::pause_on(scope, Exceptions::None);
            return Resume::Continue;
        }
        [Resume::StepInto, Resume::StepInto, Resume::StepOver, Resume::StepInto][self.pauses % 4]
    }
}

pub fn attach(scope: &mut HandleScope) -> smallblock::Result<()> {
    debug::attach(scope, Stepper { pauses: 0 })?;
    debug::pause_on(scope, Exceptions::All);
    debug::request_pause(scope);
    Ok(())
}
