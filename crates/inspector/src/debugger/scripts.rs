//! Telling clients of scripts, and keeping steps out of those that they ignore.

use serde_json::json;
use sha2::{Digest, Sha256};
use smallblock::HandleScope;
use smallblock::debug::{self, DebugScript};

use super::{breakpoints, with_settings};
use crate::client::Client;
use crate::inspector::{Call, Inspector};
use crate::places::{self, find_script, script_url};
use crate::protocol::{Failure, Json, Outcome, done};
use crate::runtime::CONTEXT_ID;
use crate::scratch;

/// How the names of a host's own scripts start.
const HOST_PREFIX: &str = "node:";

/// Editors compare it with that of the file on disk.
pub fn hash(text: &str) -> String {
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// What the last comment of the form `//# name=value` says.
fn directive<'t>(text: &'t str, name: &str) -> Option<&'t str> {
    let value = |(start, _): (usize, &str)| {
        let (before, after) = (&text[..start], text[start + name.len()..].strip_prefix('=')?);
        let value = after.lines().next()?.trim();
        let is_comment = before.ends_with("//# ") || before.ends_with("//@ ");
        (is_comment && !value.contains([' ', '"', '\'', '`'])).then_some(value)
    };
    text.rmatch_indices(name).find_map(value)
}

/// Sends `Debugger.scriptParsed`, and sets the client's breakpoints in the script.
pub fn announce(scope: &mut HandleScope, client: &Client, script: &DebugScript) {
    let (name, text, end) = (script.name(), script.text(), script.end(scope));
    let resolved = breakpoints::resolve_all(scope, client, script);
    let event = json!({
        "scriptId": script.id().0.to_string(),
        "url": script_url(&name),
        "embedderName": script_url(&name),
        "startLine": 0,
        "startColumn": 0,
        "endLine": end.line,
        "endColumn": end.column,
        "executionContextId": CONTEXT_ID,
        "executionContextAuxData": { "isDefault": true },
        "hash": hash(&text),
        "buildId": "",
        "sourceMapURL": directive(&text, "sourceMappingURL").unwrap_or_default(),
        "hasSourceURL": directive(&text, "sourceURL") == Some(&name),
        "isModule": script.is_module(),
        "length": text.encode_utf16().count(),
        "scriptLanguage": "JavaScript",
        "resolvedBreakpoints": resolved,
    });
    client.notify("Debugger.scriptParsed", event);
    resolved.into_iter().for_each(|event| client.notify("Debugger.breakpointResolved", event));
}

/// A script is ignored if it is the host's or some client says so, unless it has a breakpoint.
pub fn review(scope: &mut HandleScope, inspector: &Inspector, script: &DebugScript) {
    let url = script_url(&script.name());
    let (mut is_ignored, mut has_breakpoint) = (url.starts_with(HOST_PREFIX), false);
    for settings in inspector.clients().iter().map(Client::state).filter_map(|state| state.debugger.clone()) {
        is_ignored |= settings.ignored_scripts.contains(&script.id())
            || match &settings.ignored_pattern {
                _ if url.is_empty() => settings.ignores_anonymous,
                Some(pattern) => scratch::is_match(pattern, &url).unwrap_or(false),
                None => false,
            };
        has_breakpoint |= settings.breakpoints.iter().any(|it| it.places.iter().any(|place| place.0 == script.id()));
    }
    script.ignore(scope, is_ignored && !has_breakpoint);
}

pub fn review_all(scope: &mut HandleScope, inspector: &Inspector) {
    debug::scripts(scope).iter().for_each(|script| review(scope, inspector, script));
}

pub fn set_blackbox_patterns(scope: &mut HandleScope, call: &Call) -> Outcome {
    let (patterns, skips): (Vec<&str>, _) =
        (call.parameters.required("patterns")?, call.parameters.flag("skipAnonymous")?);
    let pattern = (!patterns.is_empty()).then(|| patterns.join("|"));
    if let Some(Err(error)) = pattern.as_ref().map(|pattern| scratch::is_match(pattern, "")) {
        return Err(error.into());
    }
    with_settings(call.client, |it| (it.ignored_pattern, it.ignores_anonymous) = (pattern, skips))?;
    review_all(scope, call.inspector);
    done()
}

/// Each position turns ignoring on or off.
pub fn set_blackboxed_ranges(scope: &mut HandleScope, call: &Call) -> Outcome {
    let script = find_script(scope, call.parameters)?;
    let points = call.parameters.list("positions")?.map(places::point).collect::<Outcome<Vec<_>>>()?;
    let is_ignored = match &*points {
        [] => false,
        [start] if *start == debug::Point::default() => true,
        _ => return Err(Failure::new("Only a whole script can be ignored")),
    };
    with_settings(call.client, |settings| {
        settings.ignored_scripts.retain(|&id| id != script.id());
        settings.ignored_scripts.extend(is_ignored.then(|| script.id()));
    })?;
    review(scope, call.inspector, &script);
    done()
}

pub fn search_in_content(scope: &mut HandleScope, call: &Call) -> Outcome {
    let (text, query) = (find_script(scope, call.parameters)?.text(), call.parameters.required("query")?);
    let (is_pattern, heeds_case) = (call.parameters.flag("isRegex")?, call.parameters.flag("caseSensitive")?);
    let (numbers, lines) =
        (scratch::matching_lines(&text, query, is_pattern, heeds_case)?, Vec::from_iter(text.lines()));
    let found = |number: usize| json!({ "lineNumber": number, "lineContent": lines.get(number).unwrap_or(&"") });
    Ok(json!({ "result": Json::from_iter(numbers.into_iter().map(found)) }))
}
