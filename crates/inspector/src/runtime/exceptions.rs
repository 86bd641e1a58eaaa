//! `Runtime.ExceptionDetails`.

use serde_json::json;
use smallblock::debug::{origin_of, trace_of};
use smallblock::{ErrorObject, HandleScope, Local, Value};

use crate::inspector::{Call, Inspector};
use crate::places;
use crate::protocol::{Failure, Outcome};
use crate::remote::{self, Depth, Detail, Wrapper};

pub const UNCAUGHT: &str = "Uncaught";
pub const IN_PROMISE: &str = "Uncaught (in promise)";

pub fn details(
    scope: &mut HandleScope,
    inspector: &Inspector,
    wrapper: &Wrapper,
    thrown: Local<Value>,
    heading: &str,
) -> Outcome {
    let detail = if thrown.is::<ErrorObject>() { Detail::Id } else { Detail::Preview(Depth::Usual) };
    let mut details = json!({
        "exceptionId": inspector.next_id(),
        "text": heading,
        "lineNumber": 0,
        "columnNumber": 0,
        "exception": wrapper.with(detail).wrap(scope, thrown)?,
    });
    if let Some(origin) = origin_of(scope, thrown) {
        let frame = places::call_frame("", &origin);
        for name in ["scriptId", "url", "lineNumber", "columnNumber"].into_iter().filter(|&name| frame[name] != "") {
            details[name] = frame[name].clone();
        }
    }
    let trace = trace_of(scope, thrown);
    if !trace.is_empty() {
        details["stackTrace"] = places::stack_trace(&trace);
    }
    Ok(details)
}

pub fn get_exception_details(scope: &mut HandleScope, call: &Call) -> Outcome {
    let stored = remote::find(call.client, call.parameters, "errorObjectId")?;
    let error = stored.value.get(scope);
    if !error.is::<ErrorObject>() {
        return Err(Failure::new("errorObjectId is not a JS error object"));
    }
    let wrapper = Wrapper::new(call.client, &stored.group, Detail::Id);
    Ok(json!({ "exceptionDetails": details(scope, call.inspector, &wrapper, error, UNCAUGHT)? }))
}
