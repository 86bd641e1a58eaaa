//! The `Debugger` domain. Each client has settings of its own, and a script pauses if any client wants it to.

mod breakpoints;
mod frames;
mod pausing;
mod scripts;

pub use pausing::{Hooks, Paused};
use serde_json::json;
use smallblock::HandleScope;
use smallblock::debug::{self, Exceptions, Resume, ScriptId};

use crate::client::Client;
use crate::inspector::{Call, Inspector, Methods, Situation};
use crate::places::find_script;
use crate::protocol::{Failure, Outcome, done};

/// The reason of a pause that has no better one.
pub const OTHER: &str = "other";

pub const METHODS: Methods = &[
    ("enable", enable),
    ("disable", |scope, call| {
        disable(scope, call.inspector, call.client);
        done()
    }),
    ("getScriptSource", |scope, call| Ok(json!({ "scriptSource": find_script(scope, call.parameters)?.text() }))),
    ("searchInContent", scripts::search_in_content),
    ("setBlackboxPatterns", scripts::set_blackbox_patterns),
    ("setBlackboxedRanges", scripts::set_blackboxed_ranges),
    ("setBreakpointByUrl", breakpoints::set_breakpoint_by_url),
    ("setBreakpoint", breakpoints::set_breakpoint),
    ("removeBreakpoint", breakpoints::remove_breakpoint),
    ("getPossibleBreakpoints", breakpoints::get_possible_breakpoints),
    ("continueToLocation", breakpoints::continue_to_location),
    ("setBreakpointsActive", |_, call| {
        let is_active: bool = call.parameters.required("active")?;
        with_settings(call.client, |settings| settings.mutes_breakpoints = !is_active).and(done())
    }),
    ("setSkipAllPauses", |_, call| {
        let skips = call.parameters.required("skip")?;
        with_settings(call.client, |settings| settings.skips_pauses = skips).and(done())
    }),
    ("setPauseOnExceptions", set_pause_on_exceptions),
    ("pause", pause),
    ("resume", |_, call| {
        let paused = paused(call)?;
        if call.parameters.flag("terminateOnResume")? {
            call.inspector.terminate_script(call.situation);
        }
        paused.resume(Resume::Continue);
        done()
    }),
    ("stepInto", |_, call| step(call, Resume::StepInto)),
    ("stepOver", |_, call| step(call, Resume::StepOver)),
    ("stepOut", |_, call| step(call, Resume::StepOut)),
    ("evaluateOnCallFrame", frames::evaluate_on_call_frame),
    ("setVariableValue", frames::set_variable_value),
    // It is an upper bound, which having no asynchronous stacks meets. Clients give up if it fails.
    ("setAsyncCallStackDepth", |_, _| done()),
];

#[derive(Clone, Default)]
pub struct Settings {
    /// Of those that existed when the domain was enabled.
    newest_script: ScriptId,
    breakpoints: Vec<breakpoints::Breakpoint>,
    mutes_breakpoints: bool,
    skips_pauses: bool,
    exceptions: Exceptions,
    ignored_pattern: Option<String>,
    ignores_anonymous: bool,
    ignored_scripts: Vec<ScriptId>,
}

/// `work` must not run a script.
fn with_settings<R>(client: &Client, work: impl FnOnce(&mut Settings) -> R) -> Outcome<R> {
    client.state().debugger.as_mut().map(work).ok_or_else(|| Failure::new("Debugger agent is not enabled"))
}

fn enabled_clients(inspector: &Inspector) -> Vec<Client> {
    inspector.clients().into_iter().filter(|client| client.state().debugger.is_some()).collect()
}

fn paused<'c>(call: &Call<'c>) -> Outcome<&'c Paused<'c>> {
    match call.situation {
        Situation::Paused(paused) if call.client.state().debugger.is_some() => Ok(paused),
        _ => Err(Failure::new("Can only perform operation while paused.")),
    }
}

fn enable(scope: &mut HandleScope, call: &Call) -> Outcome {
    if call.client.state().debugger.is_none() {
        let existing = debug::scripts(scope);
        let newest_script = existing.last().map(|script| script.id()).unwrap_or_default();
        call.client.state().debugger = Some(Settings { newest_script, ..Settings::default() });
        existing.iter().for_each(|script| scripts::announce(scope, call.client, script));
        if let Situation::Paused(paused) = call.situation {
            paused.announce(scope, call.client, &[])?;
        }
    }
    Ok(json!({ "debuggerId": call.inspector.0.unique_id }))
}

pub fn disable(scope: &mut HandleScope, inspector: &Inspector, client: &Client) {
    breakpoints::remove_where(scope, inspector, client, |_| true);
    if client.state().debugger.take().is_some() {
        update_exceptions(scope, inspector);
        scripts::review_all(scope, inspector);
    }
}

fn set_pause_on_exceptions(scope: &mut HandleScope, call: &Call) -> Outcome {
    let exceptions = match call.parameters.required("state")? {
        "none" => Exceptions::None,
        "caught" => Exceptions::Caught,
        "uncaught" => Exceptions::Uncaught,
        "all" => Exceptions::All,
        other => return Err(Failure::new(format!("Unknown pause on exceptions mode: {other}"))),
    };
    with_settings(call.client, |settings| settings.exceptions = exceptions)?;
    update_exceptions(scope, call.inspector);
    done()
}

/// Has the engine stop at every throw that some client wants.
fn update_exceptions(scope: &mut HandleScope, inspector: &Inspector) {
    let wishes = inspector.clients().into_iter().filter_map(|client| with_settings(&client, |it| it.exceptions).ok());
    let union = wishes.filter(|&it| it != Exceptions::None).reduce(|a, b| if a == b { a } else { Exceptions::All });
    debug::pause_on(scope, union.unwrap_or_default());
}

fn pause(scope: &mut HandleScope, call: &Call) -> Outcome {
    with_settings(call.client, |_| ())?;
    if !matches!(call.situation, Situation::Paused(_)) {
        call.inspector.request_pause(scope, OTHER);
    }
    done()
}

fn step(call: &Call, how: Resume) -> Outcome {
    paused(call)?.resume(how);
    done()
}
