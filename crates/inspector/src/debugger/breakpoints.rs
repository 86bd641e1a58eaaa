//! Breakpoints. The engine has one at each place where any client does, and knows nothing of conditions.

use serde_json::json;
use smallblock::HandleScope;
use smallblock::debug::{self, DebugScript, Point, ScriptId};

use super::{scripts, with_settings};
use crate::client::Client;
use crate::inspector::{Call, Inspector};
use crate::places::{self, find_script, location, script_url};
use crate::protocol::{Failure, Json, Outcome, done, put};
use crate::scratch;

/// The id of the one that `continueToLocation` sets, which lasts until the next pause.
pub const TEMPORARY: &str = "";

/// Which scripts a breakpoint is for, now and later.
#[derive(Clone)]
enum Selector {
    Url(String),
    Pattern(String),
    Hash(String),
    Script(ScriptId),
}

impl Selector {
    fn accepts(&self, script: &DebugScript) -> bool {
        match self {
            Self::Url(url) => *url == script.name() || *url == script_url(&script.name()),
            Self::Pattern(pattern) => scratch::is_match(pattern, &script_url(&script.name())).unwrap_or(false),
            Self::Hash(hash) => *hash == scripts::hash(&script.text()),
            Self::Script(id) => *id == script.id(),
        }
    }

    fn breakpoint_id(&self, Point { line, column }: Point) -> String {
        match self {
            Self::Url(url) => format!("1:{line}:{column}:{url}"),
            Self::Pattern(pattern) => format!("2:{line}:{column}:{pattern}"),
            Self::Hash(hash) => format!("3:{line}:{column}:{hash}"),
            Self::Script(id) => format!("4:{line}:{column}:{}", id.0),
        }
    }
}

#[derive(Clone)]
pub struct Breakpoint {
    pub id: String,
    selector: Selector,
    wanted: Point,
    /// Empty if there is none.
    pub condition: String,
    pub places: Vec<(ScriptId, Point)>,
}

impl Breakpoint {
    fn new(selector: Selector, wanted: Point, condition: Option<&str>) -> Self {
        let (id, condition) = (selector.breakpoint_id(wanted), condition.unwrap_or_default().into());
        Self { id, selector, wanted, condition, places: Vec::new() }
    }

    /// Sets it in the script, if it belongs there, and gives the location. It runs no script.
    fn resolve(&mut self, scope: &mut HandleScope, script: &DebugScript) -> Option<Json> {
        let belongs = self.selector.accepts(script) && self.wanted.line <= script.end(scope).line;
        let point = belongs.then(|| script.set_breakpoint(scope, self.wanted))?.ok()??;
        self.places.push((script.id(), point));
        Some(location(script.id(), point))
    }
}

/// Gives a `Debugger.ResolvedBreakpoint` for each of the client's that belongs in a new script.
pub fn resolve_all(scope: &mut HandleScope, client: &Client, script: &DebugScript) -> Vec<Json> {
    let resolve = |breakpoint: &mut Breakpoint| {
        breakpoint.resolve(scope, script).map(|location| json!({ "breakpointId": breakpoint.id, "location": location }))
    };
    with_settings(client, |settings| settings.breakpoints.iter_mut().filter_map(resolve).collect()).unwrap_or_default()
}

/// Gives the locations. One that is for a single script is kept only if it has one.
fn add(scope: &mut HandleScope, call: &Call, mut breakpoint: Breakpoint) -> Outcome<Vec<Json>> {
    if with_settings(call.client, |settings| settings.breakpoints.iter().any(|other| other.id == breakpoint.id))? {
        return Err(Failure::new("Breakpoint at specified location already exists."));
    }
    let locations = Vec::from_iter(debug::scripts(scope).iter().filter_map(|script| breakpoint.resolve(scope, script)));
    if locations.is_empty() && matches!(breakpoint.selector, Selector::Script(_)) {
        return Err(Failure::new("Could not resolve breakpoint"));
    }
    let places = breakpoint.places.clone();
    with_settings(call.client, |settings| settings.breakpoints.push(breakpoint))?;
    refresh(scope, call.inspector, &places);
    Ok(locations)
}

/// Brings the engine up to date with places that have gained or lost a breakpoint.
fn refresh(scope: &mut HandleScope, inspector: &Inspector, places: &[(ScriptId, Point)]) {
    for place in places {
        let Some(script) = debug::script(scope, place.0) else { continue };
        let has_one = |client: &Client| {
            with_settings(client, |it| it.breakpoints.iter().any(|it| it.places.contains(place))).unwrap_or(false)
        };
        if !inspector.clients().iter().any(has_one) {
            // It fails only if the script is ending, and a pause at no client's breakpoint is ignored.
            let _ = script.remove_breakpoint(scope, place.1);
        }
        scripts::review(scope, inspector, &script);
    }
}

pub fn remove_where(scope: &mut HandleScope, inspector: &Inspector, client: &Client, is_doomed: impl Fn(&str) -> bool) {
    let removed = with_settings(client, |it| Vec::from_iter(it.breakpoints.extract_if(.., |it| is_doomed(&it.id))));
    removed.into_iter().flatten().for_each(|breakpoint| refresh(scope, inspector, &breakpoint.places));
}

pub fn set_breakpoint_by_url(scope: &mut HandleScope, call: &Call) -> Outcome {
    let text = |name| call.parameters.optional::<String>(name);
    let selector = match (text("url")?, text("urlRegex")?, text("scriptHash")?) {
        (Some(url), None, None) => Selector::Url(url),
        (None, Some(pattern), None) => scratch::is_match(&pattern, "").map(|_| Selector::Pattern(pattern))?,
        (None, None, Some(hash)) => Selector::Hash(hash),
        _ => return Err(Failure::new("Either url or urlRegex or scriptHash must be specified.")),
    };
    let breakpoint = Breakpoint::new(selector, places::point(call.parameters)?, call.parameters.optional("condition")?);
    Ok(json!({ "breakpointId": breakpoint.id.clone(), "locations": add(scope, call, breakpoint)? }))
}

fn at_location(scope: &mut HandleScope, call: &Call) -> Outcome<Breakpoint> {
    let location = call.parameters.object("location")?;
    let selector = Selector::Script(find_script(scope, location)?.id());
    Ok(Breakpoint::new(selector, places::point(location)?, call.parameters.optional("condition")?))
}

pub fn set_breakpoint(scope: &mut HandleScope, call: &Call) -> Outcome {
    let breakpoint = at_location(scope, call)?;
    Ok(json!({ "breakpointId": breakpoint.id.clone(), "actualLocation": add(scope, call, breakpoint)?.pop() }))
}

pub fn remove_breakpoint(scope: &mut HandleScope, call: &Call) -> Outcome {
    let id: &str = call.parameters.required("breakpointId")?;
    remove_where(scope, call.inspector, call.client, |other| other == id);
    done()
}

pub fn continue_to_location(scope: &mut HandleScope, call: &Call) -> Outcome {
    let (paused, breakpoint) = (super::paused(call)?, at_location(scope, call)?);
    add(scope, call, Breakpoint { id: TEMPORARY.into(), ..breakpoint })?;
    paused.resume(debug::Resume::Continue);
    done()
}

pub fn get_possible_breakpoints(scope: &mut HandleScope, call: &Call) -> Outcome {
    let start = call.parameters.object("start")?;
    let end =
        call.parameters.0.get("end").map(|_| call.parameters.object("end").and_then(places::point)).transpose()?;
    let script = find_script(scope, start)?;
    let locations = script.break_locations(scope, places::point(start)?, end)?.into_iter().map(|stop| {
        let mut location = location(script.id(), stop.point);
        put(
            &mut location,
            "type",
            stop.is_return.then_some("return").or(stop.is_debugger_statement.then_some("debuggerStatement")),
        );
        location
    });
    Ok(json!({ "locations": Json::from_iter(locations) }))
}
