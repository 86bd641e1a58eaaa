//! `Debugger.CallFrame`, and the methods that act on one. A frame's id is its number, and lasts as long as the pause.

use serde_json::json;
use smallblock::debug::{CallFrame, Pause, Scope, ScopeKind};
use smallblock::{HandleScope, Local, Object, PropertyContent, PropertyDescriptor, Result, Value};

use crate::inspector::Call;
use crate::places::location;
use crate::protocol::{Failure, Outcome, done, put};
use crate::remote::{self, Role, Wrapper};
use crate::runtime::{self, Surroundings, exceptions};

/// After a stack overflow there are thousands, all alike.
const MOST_FRAMES: usize = 200;

pub fn describe_all(scope: &mut HandleScope, pause: &Pause, wrapper: &Wrapper) -> Outcome {
    let frames = pause.frames(scope).into_iter().take(MOST_FRAMES).enumerate();
    frames.map(|(index, frame)| scope.nested(|scope| describe(scope, pause, wrapper, index, &frame))).collect()
}

fn this<'s>(scope: &mut HandleScope<'s>, pause: &Pause, index: usize) -> Result<Local<'s, Value>> {
    Ok(pause.this(scope, index)?.unwrap_or_else(|| Value::undefined(scope)))
}

fn describe(scope: &mut HandleScope, pause: &Pause, wrapper: &Wrapper, index: usize, frame: &CallFrame) -> Outcome {
    let views = pause.scopes(scope, index)?;
    let local = views.iter().position(|view| view.kind == ScopeKind::Local);
    let scopes =
        views.iter().enumerate().map(|(at, view)| describe_scope(scope, wrapper, frame, view, Some(at) <= local));
    let (chain, this) = (scopes.collect::<Outcome>()?, this(scope, pause, index)?);
    let mut description = json!({
        "callFrameId": index.to_string(),
        "functionName": frame.name,
        "functionLocation": location(frame.script, frame.function_start),
        "location": location(frame.script, frame.point),
        "url": "",
        "scopeChain": chain,
        "this": wrapper.wrap(scope, this)?,
        "canBeRestarted": false,
    });
    put(&mut description, "returnValue", frame.result.map(|result| wrapper.wrap(scope, result)).transpose()?);
    Ok(description)
}

fn describe_scope(
    scope: &mut HandleScope,
    wrapper: &Wrapper,
    frame: &CallFrame,
    view: &Scope,
    is_own: bool,
) -> Outcome {
    let object = match (view.kind, view.object) {
        (ScopeKind::With | ScopeKind::Global, Some(object)) => wrapper.wrap(scope, object.as_value())?,
        _ => copy_variables(scope, view).map(|copy| wrapper.wrap_as(scope, copy.as_value(), Role::Scope))??,
    };
    let mut description = json!({ "type": format!("{:?}", view.kind).to_lowercase(), "object": object });
    put(&mut description, "name", Some(&*view.name).filter(|name| !name.is_empty()));
    // A client shows values beside the code only if each of the function's scopes has a range. A block's is not known.
    if is_own {
        description["startLocation"] = location(frame.script, frame.function_start);
        description["endLocation"] = location(frame.script, frame.function_end);
    }
    Ok(description)
}

fn copy_variables<'s>(scope: &mut HandleScope<'s>, view: &Scope) -> Result<Local<'s, Object>> {
    let copy = Object::with_prototype(scope, None);
    for variable in &view.variables {
        let content = match variable.value {
            Some(value) => PropertyContent::Data { value, writable: true },
            None => PropertyContent::Accessor { get: None, set: None },
        };
        copy.define_property(
            scope,
            &variable.name,
            PropertyDescriptor { content, enumerable: true, configurable: true },
        )?;
    }
    if let Some(declared) = view.object {
        for name in declared.keys(scope)? {
            let value = declared.get(scope, name)?;
            copy.define(scope, name, value)?;
        }
    }
    Ok(copy)
}

fn find_frame<'c>(call: &Call<'c>) -> Outcome<(&'c Pause, usize)> {
    let (pause, id) = (super::paused(call)?.pause, call.parameters.required::<&str>("callFrameId")?);
    Ok((pause, id.parse().map_err(|_| Failure::new("Invalid call frame id"))?))
}

pub fn evaluate_on_call_frame(scope: &mut HandleScope, call: &Call) -> Outcome {
    let ((pause, index), expression) = (find_frame(call)?, call.parameters.required("expression")?);
    let (wrapper, must_be_pure) =
        (Wrapper::requested(call.client, call.parameters, "")?, call.parameters.flag("throwOnSideEffect")?);
    let around = Surroundings { this: this(scope, pause, index)?, scopes: pause.scopes(scope, index)? };
    let permission = if must_be_pure { runtime::demand_purity(scope, expression, around) } else { Ok(()) };
    let outcome = permission.and_then(|()| pause.evaluate(scope, index, expression));
    runtime::answer(scope, call.inspector, &wrapper, outcome, exceptions::UNCAUGHT)
}

pub fn set_variable_value(scope: &mut HandleScope, call: &Call) -> Outcome {
    let ((pause, index), number) = (find_frame(call)?, call.parameters.required("scopeNumber")?);
    let value = remote::argument(scope, call.client, call.parameters.object("newValue")?)?;
    pause.set_variable(scope, (index, number), call.parameters.required("variableName")?, value)?;
    done()
}
