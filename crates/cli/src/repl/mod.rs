//! The interactive session. The editor has a thread of its own, so timers and promises run while the prompt waits.

mod editor;

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, Sender};

use signal_hook::consts::SIGINT;
use signal_hook::iterator::Signals;
use smallblock::{
    Arguments, Error, Function, Global, HandleScope, IntoArguments, IntoJs, Local, Object, Result, Script,
    TerminateHandle, Value,
};
use smallblock_host::LoopHandle;

/// What the editor's thread can ask of the engine's. Each call waits for its answer.
#[derive(Clone)]
struct Engine(LoopHandle);

#[derive(Default)]
struct Session {
    /// What `session.js` returns.
    script: Option<Global<Object>>,
    /// While an entry runs or is awaited. Dropping it brings the prompt back.
    running: Option<Sender<()>>,
}

fn call<'s>(scope: &mut HandleScope<'s>, name: &str, arguments: impl IntoArguments) -> Result<Local<'s, Value>> {
    let script = scope.context_data::<Session>().script.clone().ok_or(Error::Terminated)?;
    script.get(scope).get(scope, name)?.cast::<Function>()?.call(scope, (), arguments)
}

impl Engine {
    /// The default if the question fails.
    fn ask<T: Default + Send + 'static>(
        &self,
        question: impl FnOnce(&mut HandleScope) -> Result<T> + Send + 'static,
    ) -> T {
        let (sender, receiver) = mpsc::channel();
        self.0.post(move |scope| {
            let _ = sender.send(question(scope).unwrap_or_default());
            Ok(())
        });
        receiver.recv().unwrap_or_default()
    }

    fn is_unfinished(&self, entry: String) -> bool {
        self.ask(|scope| call(scope, "isUnfinished", (entry,))?.to(scope))
    }

    /// The names that can follow a chain of properties, such as `a.b`, or else the globals.
    fn names_in(&self, chain: String) -> Vec<String> {
        self.ask(|scope| call(scope, "namesIn", (chain,))?.to(scope))
    }

    /// Runs an entry, and prints its value.
    fn run(&self, entry: String) {
        let (sender, receiver) = mpsc::channel();
        self.0.post(move |scope| {
            scope.context_data::<Session>().running = Some(sender);
            call(scope, "evaluate", (entry,)).map(drop)
        });
        let _ = receiver.recv();
    }
}

/// Gives `undefined` for a valid script, and otherwise whether more text may mend it.
fn check<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Result<Local<'s, Value>> {
    let source: String = arguments.get(0).to(scope)?;
    let last_line = source.lines().count() as u32;
    let Err(Error::Exception(error)) = Script::compile(scope, "REPL", source + "\n\n") else {
        return ().into_js(scope);
    };
    let is_at_end = error.location.is_some_and(|location| location.line > last_line + 1);
    (is_at_end || ["Unterminated template", "end of input"].iter().any(|sign| error.message.contains(sign)))
        .into_js(scope)
}

fn set_up(scope: &mut HandleScope) -> Result<()> {
    smallblock_host::define_require(scope, "<repl>")?;
    let run = Function::with_scope(scope, "run", |scope, arguments| {
        let source: String = arguments.get(0).to(scope)?;
        Script::compile(scope, "REPL", source)?.run(scope)
    });
    let check = Function::with_scope(scope, "check", check);
    let done = Function::with_scope(scope, "done", |scope, _| {
        scope.context_data::<Session>().running = None;
        Ok(Value::undefined(scope))
    });
    let script = Script::compile_function(scope, "node:repl", "run, check, done", include_str!("session.js"))?;
    let script = script.run(scope)?.cast::<Function>()?.call(scope, (), (run, check, done))?.to(scope)?;
    scope.context_data::<Session>().script = Some(script);
    Ok(())
}

/// While the editor waits, Ctrl-C is a key. While an entry runs, it is this signal.
fn watch_interrupts(handle: LoopHandle, terminator: TerminateHandle) -> io::Result<()> {
    let mut signals = Signals::new([SIGINT])?;
    std::thread::spawn(move || {
        for _ in signals.forever() {
            terminator.terminate();
            // A loop that sleeps for an `await` must wake to notice.
            handle.post(|_| Ok(()));
        }
    });
    Ok(())
}

/// Ends by `process.exit`, which the editor calls at the end of its input.
pub fn run(scope: &mut HandleScope, terminator: TerminateHandle) -> Result<()> {
    set_up(scope)?;
    let handle = LoopHandle::of(scope);
    let _open = handle.keep_alive();
    watch_interrupts(handle.clone(), terminator).map_err(Error::new)?;
    // The editor may be waiting for a key, with the terminal in raw mode, when a timer ends the process.
    let modes = rustix::termios::tcgetattr(io::stdin()).ok();
    smallblock_host::at_exit(scope, move |_| {
        if let Some(modes) = modes {
            let _ = rustix::termios::tcsetattr(io::stdin(), rustix::termios::OptionalActions::Now, &modes);
        }
    });
    if io::stdin().is_terminal() {
        let _ = writeln!(io::stdout(), "Smallblock {}. Type .help for help.", env!("CARGO_PKG_VERSION"));
    }
    std::thread::spawn(move || {
        if let Err(cause) = editor::run(&Engine(handle.clone())) {
            let _ = writeln!(io::stderr(), "smallblock: cannot read the terminal: {cause}");
        }
        handle.post(|scope| call(scope, "leave", ()).map(drop));
    });
    loop {
        let Err(error) = smallblock_host::run_event_loop(scope) else { continue };
        if smallblock_host::requested_exit(scope).is_some() || matches!(error, Error::OutOfMemory) {
            return Err(error);
        }
        scope.nested(|scope| match error.into_value(scope) {
            Ok(thrown) => drop(call(scope, "report", (thrown,))),
            Err(_) => drop(call(scope, "interrupted", ())),
        });
    }
}
