//! The `Runtime` domain.

mod evaluation;
pub mod exceptions;
mod purity;
mod repl;
mod syntax;

pub use evaluation::{answer, demand_purity};
pub use purity::Surroundings;
use serde_json::json;
use smallblock::{HandleScope, debug};

use crate::inspector::{Call, Methods};
use crate::protocol::{Failure, Outcome, Parameters, done};
use crate::remote;

/// An inspector has one context.
pub const CONTEXT_ID: i32 = 1;

pub const METHODS: Methods = &[
    ("enable", enable),
    ("disable", |_, call| {
        call.client.state().has_runtime = false;
        done()
    }),
    ("evaluate", evaluation::evaluate),
    ("callFunctionOn", evaluation::call_function_on),
    ("awaitPromise", evaluation::await_promise),
    ("compileScript", evaluation::compile_script),
    ("getProperties", remote::get_properties),
    ("getExceptionDetails", exceptions::get_exception_details),
    ("releaseObject", |_, call| {
        call.client.state().objects.release(call.parameters.required("objectId")?);
        done()
    }),
    ("releaseObjectGroup", |_, call| {
        call.client.state().objects.release_group(call.parameters.required("objectGroup")?);
        done()
    }),
    ("globalLexicalScopeNames", |scope, _| {
        Ok(json!({ "names": Vec::from_iter(debug::script_variables(scope).into_iter().map(|it| it.name)) }))
    }),
    ("discardConsoleEntries", |_, call| {
        call.inspector.0.console.discard();
        call.client.state().objects.release_group(crate::console::GROUP);
        done()
    }),
    ("runIfWaitingForDebugger", |_, call| {
        call.inspector.stop_waiting();
        done()
    }),
    ("terminateExecution", |_, call| {
        call.inspector.terminate_script(call.situation);
        done()
    }),
    ("getIsolateId", |_, call| Ok(json!({ "id": call.inspector.0.unique_id }))),
    ("getHeapUsage", |scope, _| {
        let bytes = debug::live_bytes(scope);
        Ok(json!({ "usedSize": bytes, "totalSize": bytes, "embedderHeapUsedSize": 0, "backingStorageSize": 0 }))
    }),
];

fn enable(scope: &mut HandleScope, call: &Call) -> Outcome {
    if !std::mem::replace(&mut call.client.state().has_runtime, true) {
        let context = json!({
            "id": CONTEXT_ID,
            "origin": "",
            "name": format!("smallblock[{}]", std::process::id()),
            "uniqueId": call.inspector.0.unique_id,
            "auxData": { "isDefault": true },
        });
        call.client.notify("Runtime.executionContextCreated", json!({ "context": context }));
        call.inspector.0.console.replay(scope, call.client);
    }
    done()
}

/// Says whether the request names the context, by the parameter `name` or by its unique id.
fn check_context(parameters: Parameters, name: &str) -> Outcome<bool> {
    match parameters.optional::<i32>(name)? {
        Some(CONTEXT_ID) => Ok(true),
        Some(_) => Err(Failure::new("Cannot find context with specified id")),
        None => Ok(parameters.optional::<&str>("uniqueContextId")?.is_some()),
    }
}
