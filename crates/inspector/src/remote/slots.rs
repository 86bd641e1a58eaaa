//! An object's keys and internal slots, as previews and property lists both show them. Nothing here runs a script.

use smallblock::debug::{Internals, internals};
use smallblock::{Array, HandleScope, IntoJs, Local, Object, Promise, Proxy, Result, Value};

/// The keys that are not indices.
pub fn named_keys<'s>(scope: &mut HandleScope<'s>, object: Local<Object>) -> Result<Vec<Local<'s, Value>>> {
    let keys = object.named_keys(scope)?;
    (0..keys.length()).map(|index| keys.get(scope, index)).collect()
}

/// A proxy has none.
pub fn own_keys<'s>(scope: &mut HandleScope<'s>, object: Local<Object>) -> Result<Vec<Local<'s, Value>>> {
    if object.is::<Proxy>() { Ok(Vec::new()) } else { object.own_keys(scope) }
}

/// All but `[[Prototype]]`, `[[Entries]]` and those that are places in a script.
pub fn internal_slots<'s>(
    scope: &mut HandleScope<'s>,
    object: Local<Object>,
) -> Result<Vec<(&'static str, Local<'s, Value>)>> {
    if let Some(promise) = object.try_cast::<Promise>() {
        let (state, result) = match promise.settlement(scope) {
            None => ("pending", Value::undefined(scope)),
            Some(Ok(value)) => ("fulfilled", value),
            Some(Err(reason)) => ("rejected", reason),
        };
        return Ok(vec![("[[PromiseState]]", state.into_js(scope)?), ("[[PromiseResult]]", result)]);
    }
    if let Some(proxy) = object.try_cast::<Proxy>() {
        let parts = [proxy.handler(scope), proxy.target(scope)];
        let [handler, target] = parts.map(|part| part.map_or_else(|| Value::null(scope), Local::as_value));
        let is_revoked = target.is_null().into_js(scope)?;
        return Ok(vec![("[[Handler]]", handler), ("[[Target]]", target), ("[[IsRevoked]]", is_revoked)]);
    }
    Ok(match internals(scope, object, 0)? {
        Internals::BoundFunction { target, this, arguments } => {
            let arguments = Array::from_iter(scope, arguments)?.as_value();
            vec![("[[TargetFunction]]", target), ("[[BoundThis]]", this), ("[[BoundArgs]]", arguments)]
        }
        Internals::Wrapper(primitive) => vec![("[[PrimitiveValue]]", primitive)],
        Internals::WeakRef(target) => vec![("[[WeakRefTarget]]", target)],
        Internals::Generator { state, function } => {
            vec![("[[GeneratorState]]", state.into_js(scope)?), ("[[GeneratorFunction]]", function.as_value())]
        }
        _ => Vec::new(),
    })
}
