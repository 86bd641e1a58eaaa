//! What happens when the engine stops: whether any client wants the pause, and serving them until one ends it.

use std::cell::Cell;
use std::sync::atomic::Ordering;

use serde_json::json;
use smallblock::debug::{DebugScript, Debugger, Exceptions, Pause, PauseReason, Resume};
use smallblock::{HandleScope, Local};

use super::breakpoints::{self, TEMPORARY};
use super::{OTHER, Settings, enabled_clients, frames, scripts, with_settings};
use crate::client::Client;
use crate::inspector::{Inspector, Situation, lock};
use crate::protocol::{Json, Outcome};
use crate::remote::{Detail, Wrapper};

/// The object group of all that a `paused` event has.
const GROUP: &str = "backtrace";

pub struct Paused<'a> {
    pub pause: &'a Pause,
    step_reason: &'static str,
    resumption: Cell<Option<Resume>>,
}

impl Paused<'_> {
    /// Takes effect once the request has been answered.
    pub fn resume(&self, how: Resume) {
        self.resumption.set(Some(how));
    }

    /// Sends `Debugger.paused`.
    pub fn announce(&self, scope: &mut HandleScope, client: &Client, hits: &[String]) -> Outcome<()> {
        let wrapper = Wrapper::new(client, GROUP, Detail::Id);
        let hits = Json::from_iter(hits.iter().filter(|&id| id != TEMPORARY).cloned());
        let mut event = json!({ "reason": OTHER, "hitBreakpoints": hits });
        event["callFrames"] = frames::describe_all(scope, self.pause, &wrapper)?;
        match self.pause.reason(scope) {
            PauseReason::Exception { value, is_caught } => {
                (event["reason"], event["data"]) = ("exception".into(), wrapper.wrap(scope, value)?);
                event["data"]["uncaught"] = (!is_caught).into();
            }
            PauseReason::Step => event["reason"] = self.step_reason.into(),
            PauseReason::Breakpoint | PauseReason::DebuggerStatement => {}
        }
        client.notify("Debugger.paused", event);
        Ok(())
    }
}

/// The ids of the client's breakpoints that are hit, if it wants this pause.
fn interest(scope: &mut HandleScope, pause: &Pause, settings: &Settings) -> Option<Vec<String>> {
    let reason = (!settings.skips_pauses).then(|| pause.reason(scope))?;
    if let PauseReason::Exception { is_caught, .. } = reason {
        let wanted = [Exceptions::All, if is_caught { Exceptions::Caught } else { Exceptions::Uncaught }];
        return wanted.contains(&settings.exceptions).then(Vec::new);
    }
    let place = pause.frames(scope).first().map(|frame| (frame.script, frame.point))?;
    let here = settings.breakpoints.iter().filter(|it| it.places.contains(&place));
    let active = here.filter(|it| !settings.mutes_breakpoints || it.id == TEMPORARY);
    let holds = |it: &&breakpoints::Breakpoint| {
        it.condition.is_empty() || pause.evaluate(scope, 0, &it.condition).is_ok_and(Local::is_truthy)
    };
    let is_covered = active.clone().next().is_some();
    let hits = Vec::from_iter(active.filter(holds).map(|it| it.id.clone()));
    let is_wanted = match reason {
        PauseReason::Step => true,
        // A breakpoint that never holds is how clients silence a `debugger` statement.
        PauseReason::DebuggerStatement if !is_covered => !settings.mutes_breakpoints,
        _ => !hits.is_empty(),
    };
    is_wanted.then_some(hits)
}

/// The inspector as the engine sees it.
pub struct Hooks(pub Inspector);

impl Debugger for Hooks {
    fn script(&mut self, scope: &mut HandleScope, script: &DebugScript) {
        let is_new = |client: &Client| with_settings(client, |it| it.newest_script < script.id()).unwrap_or(false);
        self.0.clients().into_iter().filter(is_new).for_each(|client| scripts::announce(scope, &client, script));
        scripts::review(scope, &self.0, script);
    }

    fn interrupted(&mut self, scope: &mut HandleScope) {
        self.0.serve_all(scope, Situation::Running);
    }

    fn paused(&mut self, scope: &mut HandleScope, pause: &Pause) -> Resume {
        let inspector = &self.0;
        if inspector.0.is_quiet.load(Ordering::Relaxed) {
            return Resume::Ignore;
        }
        let mut interests = Vec::new();
        for client in enabled_clients(inspector) {
            let settings = client.state().debugger.clone();
            interests.push((client, settings.and_then(|settings| interest(scope, pause, &settings))));
        }
        if interests.iter().all(|(_, hits)| hits.is_none()) {
            return if matches!(pause.reason(scope), PauseReason::Step) { Resume::Continue } else { Resume::Ignore };
        }
        let paused = Paused { pause, step_reason: *lock(&inspector.0.step_reason), resumption: Cell::new(None) };
        for (client, hits) in interests {
            breakpoints::remove_where(scope, inspector, &client, |id| id == TEMPORARY);
            // The script is ending.
            if paused.announce(scope, &client, &hits.unwrap_or_default()).is_err() {
                paused.resume(Resume::Continue);
            }
        }
        let is_held = || paused.resumption.get().is_none() && !enabled_clients(inspector).is_empty();
        inspector.serve_while(scope, Situation::Paused(&paused), is_held);
        for client in enabled_clients(inspector) {
            client.state().objects.release_group(GROUP);
            client.notify("Debugger.resumed", json!({}));
        }
        *lock(&inspector.0.step_reason) = "step";
        paused.resumption.get().unwrap_or(Resume::Continue)
    }
}
