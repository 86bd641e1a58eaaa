//! How the protocol names scripts, and places in them.

use serde_json::json;
use smallblock::HandleScope;
use smallblock::debug::{self, DebugScript, Place, Point, ScriptId, StackEntry};
use url::Url;

use crate::protocol::{Failure, Json, Outcome, Parameters};

/// The `file:` URL of a script whose name is an absolute path, and otherwise its name.
pub fn script_url(name: &str) -> String {
    Url::from_file_path(name).map_or_else(|()| name.into(), String::from)
}

/// `Debugger.Location`.
pub fn location(script: ScriptId, point: Point) -> Json {
    json!({ "scriptId": script.0.to_string(), "lineNumber": point.line, "columnNumber": point.column })
}

/// `Runtime.CallFrame`.
pub fn call_frame(function_name: &str, place: &Place) -> Json {
    let mut frame = location(place.script, place.point);
    (frame["functionName"], frame["url"]) = (function_name.into(), script_url(&place.source_name).into());
    frame
}

/// `Runtime.StackTrace`.
pub fn stack_trace(entries: &[StackEntry]) -> Json {
    json!({ "callFrames": Json::from_iter(entries.iter().map(|entry| call_frame(&entry.function_name, &entry.place))) })
}

/// The one that the member `scriptId` names.
pub fn find_script(scope: &mut HandleScope, parameters: Parameters) -> Outcome<DebugScript> {
    let id: &str = parameters.required("scriptId")?;
    let script = id.parse().ok().and_then(|id| debug::script(scope, ScriptId(id)));
    script.ok_or_else(|| Failure::new(format!("No script for id: {id}")))
}

pub fn point(parameters: Parameters) -> Outcome<Point> {
    Ok(Point { line: parameters.required("lineNumber")?, column: parameters.optional("columnNumber")?.unwrap_or(0) })
}
