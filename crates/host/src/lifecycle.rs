//! How a program ends: uncaught errors, `process.exit`, and the exit code.
//!
//! The events of `process` are in `internal/lifecycle`. A program that never touched `process` has no listeners, so that
//! module is asked only if it is loaded.

use smallblock::{
    Arguments, Error, Global, HandleScope, IntoArguments, Local, Object, Promise, Result, TerminateHandle, Value,
};

use crate::native::{self, Outcome, Table, int32, undefined};
use crate::{builtins, console, event_loop, loader, node};

pub const NATIVES: Table = &[("exit", exit)];

// Node's exit codes.
const UNCAUGHT: u8 = 1;
const LISTENER_FAILED: u8 = 7;
const UNSETTLED: u8 = 13;

type Hook = Box<dyn FnOnce(&mut HandleScope) + Send>;

#[derive(Default)]
struct State {
    terminator: TerminateHandle,
    allows_unhandled_rejections: bool,
    requested_exit: Option<u8>,
    has_listener_failed: bool,
    /// The name of the main module, and the promise of its end.
    main: Option<(String, Global<Promise>)>,
    hooks: Vec<Hook>,
}

fn state<'a>(scope: &'a mut HandleScope) -> &'a mut State {
    scope.context_data()
}

pub fn configure(scope: &mut HandleScope, terminator: TerminateHandle, allows_unhandled_rejections: bool) {
    *state(scope) = State { terminator, allows_unhandled_rejections, ..State::default() };
    event_loop::start_clock(scope);
}

pub fn set_main(scope: &mut HandleScope, name: &str, evaluation: Local<Promise>) {
    state(scope).main = Some((name.into(), Global::new(scope, evaluation)));
}

/// Calls a function of `internal/lifecycle`, if that is loaded.
fn notify<'s>(
    scope: &mut HandleScope<'s>,
    name: &str,
    arguments: impl IntoArguments,
) -> Result<Option<Local<'s, Value>>> {
    let module = builtins::loaded(scope, "internal/lifecycle")?;
    module.map(|module| native::invoke(scope, module, name, arguments)).transpose()
}

/// Gives the error back unless a listener takes it.
pub fn offer_exception(scope: &mut HandleScope, error: Error, origin: &str) -> Result<()> {
    let thrown = error.clone().into_value(scope)?;
    let answer =
        notify(scope, "uncaught", (thrown, origin)).inspect_err(|_| state(scope).has_listener_failed = true)?;
    if answer.is_some_and(Local::is_truthy) { Ok(()) } else { Err(error) }
}

/// Returns whether there were any rejections without a handler.
pub fn offer_rejections(scope: &mut HandleScope) -> Result<bool> {
    let mut has_found = false;
    while let Some(promise) = scope.take_unhandled_rejection() {
        let Some(Err(reason)) = promise.settlement(scope) else { continue };
        has_found = true;
        let main = state(scope).main.clone();
        let is_main = main.is_some_and(|(_, main)| main.get(scope).strict_equals(scope, promise));
        let is_taken = match is_main {
            true => Ok(false),
            false if state(scope).allows_unhandled_rejections => Ok(true),
            false => notify(scope, "rejected", (reason, promise)).map(|answer| answer.is_some_and(Local::is_truthy)),
        };
        match is_taken {
            Ok(true) => {}
            Ok(false) => {
                let error = Error::from_value(scope, reason);
                offer_exception(scope, error, "unhandledRejection")?;
            }
            Err(error) => offer_exception(scope, error, "uncaughtException")?,
        }
    }
    Ok(has_found)
}

/// How a program ended.
#[derive(Debug)]
pub struct Exit {
    pub code: u8,
    /// What ended it, if that is for the embedder to report.
    pub error: Option<Error>,
}

/// The code that `process.exit` was called with. That call ends the script with [`Error::Terminated`].
pub fn requested_exit(scope: &mut HandleScope) -> Option<u8> {
    state(scope).requested_exit
}

/// Takes a program from the outcome of its main script to its end, as Node does: the event loop, and then the
/// `beforeExit` and `exit` events.
pub fn finish(scope: &mut HandleScope, main: Result<()>) -> Exit {
    let (fallback, error) = match run_to_end(scope, main) {
        Ok(()) => unsettled_main(scope).map_or((0, None), |error| (UNSETTLED, Some(error))),
        Err(error @ Error::Exception(_)) if !state(scope).has_listener_failed => (UNCAUGHT, Some(error)),
        Err(error) => return abruptly(scope, error),
    };
    match notify(scope, "exiting", (fallback, fallback == UNCAUGHT)) {
        Ok(code) => Exit { code: code.map_or(fallback, |code| int32(code) as u8), error },
        Err(failure) => {
            let exit = abruptly(scope, failure);
            Exit { error: error.or(exit.error), ..exit }
        }
    }
}

fn abruptly(scope: &mut HandleScope, error: Error) -> Exit {
    match (state(scope).requested_exit, &error) {
        (Some(code), _) => Exit { code, error: None },
        (_, Error::Exception(_)) if state(scope).has_listener_failed => {
            Exit { code: LISTENER_FAILED, error: Some(error) }
        }
        _ => Exit { code: UNCAUGHT, error: Some(error) },
    }
}

fn run_to_end(scope: &mut HandleScope, main: Result<()>) -> Result<()> {
    event_loop::run_callback(scope, |_| main)?;
    loop {
        event_loop::run_event_loop(scope)?;
        event_loop::run_callback(scope, |scope| notify(scope, "idle", ()).map(drop))?;
        if !event_loop::has_work(scope) {
            return Ok(());
        }
    }
}

fn unsettled_main(scope: &mut HandleScope) -> Option<Error> {
    let (name, evaluation) = state(scope).main.take()?;
    let is_pending = evaluation.get(scope).settlement(scope).is_none();
    is_pending.then(|| Error::new(format_args!("A top-level await in {name} never settled")))
}

/// What a report of an uncaught value should say beyond its message and stack: an error's `code`, its `cause` and the
/// like, or the whole of any other object. It may run scripts.
pub fn describe_error(scope: &mut HandleScope, thrown: Local<Value>) -> Option<String> {
    thrown.try_cast::<Object>()?;
    builtins::call(scope, "internal/inspect", "describeThrown", (thrown,)).ok()?.to(scope).ok()
}

/// Has [`shut_down`] call `hook`, before the hooks that were added earlier.
pub fn at_exit(scope: &mut HandleScope, hook: impl FnOnce(&mut HandleScope) + Send + 'static) {
    state(scope).hooks.push(Box::new(hook));
}

/// Runs the hooks of [`at_exit`], and lets go of all that the host holds, so that the context can be collected.
pub fn shut_down(scope: &mut HandleScope) {
    while let Some(hook) = state(scope).hooks.pop() {
        scope.nested(|scope| hook(scope));
    }
    state(scope).main = None;
    event_loop::close(scope);
    loader::close(scope);
    node::close(scope);
    *scope.context_data() = console::Console::writing_to(Box::new(std::io::sink()), Box::new(std::io::sink()));
    *scope.context_data() = builtins::Instances::default();
}

fn exit<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let state = state(scope);
    state.requested_exit = Some(int32(arguments.get(0)) as u8);
    state.terminator.terminate();
    undefined(scope)
}
