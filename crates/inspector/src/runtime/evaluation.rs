//! Running a client's code, and answering with its value or its exception, at once or when a promise settles.

use serde_json::json;
use smallblock::debug::on_settled;
use smallblock::{
    Error, ErrorClass, ErrorObject, Function, Global, HandleScope, Local, Object, Promise, Result, Script, Value,
};

use super::exceptions;
use super::purity::{Surroundings, is_pure};
use super::repl::rewrite;
use crate::inspector::{Call, DEFERRED, Inspector};
use crate::protocol::{Failure, Outcome, reply};
use crate::remote::{self, Wrapper};

/// Runs `work` without pausing where the request's `silent`, `disableBreaks` or `throwOnSideEffect` forbid it.
fn run<'s>(
    scope: &mut HandleScope<'s>,
    call: &Call,
    work: impl FnOnce(&mut HandleScope<'s>) -> Result<Local<'s, Value>>,
) -> Outcome<Result<Local<'s, Value>>> {
    let is_quiet = call.parameters.flag("disableBreaks")? || call.parameters.flag("throwOnSideEffect")?;
    let is_quiet = is_quiet || call.parameters.flag("silent")?;
    Ok(if is_quiet { call.inspector.quietly(|| work(scope)) } else { work(scope) })
}

/// Gives the error that a client takes for a refusal, unless the expression is sure to have no effect.
pub fn demand_purity<'s>(scope: &mut HandleScope<'s>, expression: &str, around: Surroundings<'s>) -> Result<()> {
    if is_pure(scope, expression, around)? { Ok(()) } else { Err(side_effect(scope)?) }
}

fn side_effect(scope: &mut HandleScope) -> Result<Error> {
    let message = smallblock::String::new(scope, "Possible side-effect in debug-evaluate")?;
    let error = ErrorObject::new(scope, ErrorClass::EvalError, message);
    Ok(Error::from_value(scope, error))
}

/// The result of a method that evaluates.
pub fn answer<'s>(
    scope: &mut HandleScope<'s>,
    inspector: &Inspector,
    wrapper: &Wrapper,
    outcome: Result<Local<'s, Value>>,
    heading: &str,
) -> Outcome {
    let error = match outcome {
        Ok(value) => return Ok(json!({ "result": wrapper.wrap(scope, value)? })),
        Err(error) => error,
    };
    let thrown = error.into_value(scope)?;
    let details = exceptions::details(scope, inspector, wrapper, thrown, heading)?;
    Ok(json!({ "result": details["exception"], "exceptionDetails": details }))
}

/// How to answer once a promise has settled.
#[derive(Clone, Copy, PartialEq)]
enum Awaited {
    Promise,
    /// The value is the first element of an array.
    Entry,
}

fn answer_when_settled(scope: &mut HandleScope, call: &Call, wrapper: Wrapper, promise: Local<Promise>, what: Awaited) {
    let (inspector, id, held) = (call.inspector.clone(), call.id, Global::new(scope, promise));
    let finish = move |scope: &mut HandleScope| {
        let outcome = held.get(scope).outcome(scope)?.and_then(|value| match what {
            Awaited::Promise => Ok(value),
            Awaited::Entry => value.cast::<Object>()?.get(scope, 0),
        });
        let heading = if what == Awaited::Promise { exceptions::IN_PROMISE } else { exceptions::UNCAUGHT };
        wrapper.client.send(reply(Some(id), answer(scope, &inspector, &wrapper, outcome, heading)));
        Some(())
    };
    // No job runs while a script is paused.
    if finish(scope).is_none() {
        let callback = Function::with_scope(scope, "", move |scope, _| {
            finish(scope);
            Ok(Value::undefined(scope))
        });
        on_settled(scope, promise, callback);
    }
}

fn conclude<'s>(
    scope: &mut HandleScope<'s>,
    call: &Call,
    wrapper: Wrapper,
    outcome: Result<Local<'s, Value>>,
    awaited: Option<Awaited>,
) -> Outcome {
    let Some((promise, what)) = outcome.as_ref().ok().and_then(|value| value.try_cast()).zip(awaited) else {
        return answer(scope, call.inspector, &wrapper, outcome, exceptions::UNCAUGHT);
    };
    answer_when_settled(scope, call, wrapper, promise, what);
    Ok(DEFERRED)
}

fn awaited(call: &Call) -> Outcome<Option<Awaited>> {
    Ok(call.parameters.flag("awaitPromise")?.then_some(Awaited::Promise))
}

pub fn evaluate(scope: &mut HandleScope, call: &Call) -> Outcome {
    let expression: &str = call.parameters.required("expression")?;
    let (wrapper, mut awaited) = (Wrapper::requested(call.client, call.parameters, "")?, awaited(call)?);
    let must_be_pure = call.parameters.flag("throwOnSideEffect")?;
    super::check_context(call.parameters, "contextId")?;
    let rewritten = (call.parameters.flag("replMode")? && !must_be_pure).then(|| rewrite(scope, expression)).flatten();
    if rewritten.as_ref().is_some_and(|it| it.awaits) {
        awaited = Some(Awaited::Entry);
    }
    let outcome = run(scope, call, |scope| {
        if must_be_pure {
            let around = Surroundings::global(scope);
            demand_purity(scope, expression, around)?;
        }
        Script::compile(scope, "", rewritten.map_or(expression.into(), |it| it.script))?.run(scope)
    })?;
    conclude(scope, call, wrapper, outcome, awaited)
}

pub fn call_function_on(scope: &mut HandleScope, call: &Call) -> Outcome {
    let declaration: &str = call.parameters.required("functionDeclaration")?;
    let has_context = super::check_context(call.parameters, "executionContextId")?;
    let (this, group) = match (call.parameters.optional::<&str>("objectId")?, has_context) {
        (Some(_), false) => {
            remote::find(call.client, call.parameters, "objectId").map(|it| (it.value.get(scope), it.group))?
        }
        (None, true) => (scope.global().as_value(), String::new()),
        _ => return Err(Failure::invalid("objectId", "exactly one of it and a context is needed")),
    };
    let (wrapper, awaited) = (Wrapper::requested(call.client, call.parameters, &group)?, awaited(call)?);
    let arguments = call.parameters.list("arguments")?.map(|it| remote::argument(scope, call.client, it));
    let arguments = arguments.collect::<Outcome<Vec<_>>>()?;
    let outcome = if call.parameters.flag("throwOnSideEffect")? {
        Err(side_effect(scope)?)
    } else {
        let source = format!("({declaration}\n)");
        match call.inspector.quietly(|| Script::compile(scope, "", source)?.run(scope)).map(Local::try_cast::<Function>)
        {
            Ok(Some(function)) => run(scope, call, |scope| function.call(scope, this, &*arguments))?,
            Ok(None) => return Err(Failure::new("Given expression does not evaluate to a function")),
            Err(error) => Err(error),
        }
    };
    conclude(scope, call, wrapper, outcome, awaited)
}

pub fn await_promise(scope: &mut HandleScope, call: &Call) -> Outcome {
    let stored = remote::find(call.client, call.parameters, "promiseObjectId")?;
    let promise =
        stored.value.get(scope).try_cast().ok_or_else(|| Failure::new("Could not find promise with given id"))?;
    let wrapper = Wrapper::requested(call.client, call.parameters, &stored.group)?;
    answer_when_settled(scope, call, wrapper, promise, Awaited::Promise);
    Ok(DEFERRED)
}

/// A console asks this to learn whether an entry is complete.
pub fn compile_script(scope: &mut HandleScope, call: &Call) -> Outcome {
    let expression: &str = call.parameters.required("expression")?;
    if call.parameters.required("persistScript")? {
        return Err(Failure::new("Scripts cannot be kept for later"));
    }
    let Err(error) = call.inspector.quietly(|| Script::compile(scope, "", expression)) else { return Ok(json!({})) };
    let (thrown, wrapper) = (error.into_value(scope)?, Wrapper::new(call.client, "", remote::Detail::Id));
    Ok(
        json!({ "exceptionDetails": exceptions::details(scope, call.inspector, &wrapper, thrown, exceptions::UNCAUGHT)? }),
    )
}
