//! What `util.inspect`, `util.types` and `structuredClone` ask about a value.

use smallblock::{Arguments, Array, HandleScope, IntoJs, Local, Object, Promise, Proxy, Units};
use unicode_width::UnicodeWidthStr;

use crate::native::{Outcome, Table, undefined};

pub const NATIVES: Table = &[
    ("classOf", class_of),
    ("namedKeys", |scope, arguments| arguments.get(0).cast::<Object>()?.named_keys(scope).map(Local::as_value)),
    ("proxyParts", proxy_parts),
    ("settlement", settlement),
    ("copyIterator", copy_iterator),
    ("textWidth", text_width),
];

/// The empty string for a primitive.
fn class_of<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let class = arguments.get(0).try_cast::<Object>().map_or("", Local::builtin_class);
    smallblock::String::interned(scope, class).map(Local::as_value)
}

/// The target and the handler, which are `null` once the proxy is revoked.
fn proxy_parts<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let proxy = arguments.get(0).cast::<Proxy>()?;
    vec![proxy.target(scope), proxy.handler(scope)].into_js(scope)
}

/// Whether the promise was rejected, and its value or reason. `undefined` while it is pending.
fn settlement<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let Some(outcome) = arguments.get(0).cast::<Promise>()?.settlement(scope) else { return undefined(scope) };
    pair(scope, outcome.is_err(), outcome.unwrap_or_else(|reason| reason))
}

/// A copy of an iterator over a map or a set, and whether it yields entries.
fn copy_iterator<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    match arguments.get(0).cast::<Object>()?.copy_collection_iterator(scope) {
        Some((copy, yields_entries)) => pair(scope, copy, yields_entries),
        None => undefined(scope),
    }
}

fn pair<'s>(scope: &mut HandleScope<'s>, first: impl IntoJs, second: impl IntoJs) -> Outcome<'s> {
    let array = Array::from_iter(scope, [first])?;
    array.push(scope, second).map(|()| array.as_value())
}

/// In a terminal's columns.
fn text_width<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let width = arguments.get(0).cast::<smallblock::String>()?.with_units(scope, |units| match units {
        Units::Latin1(bytes) => bytes.iter().filter(|&&byte| !char::from(byte).is_control()).count(),
        Units::Utf16(units) => String::from_utf16_lossy(units).split(char::is_control).map(str::width).sum(),
    });
    width.into_js(scope)
}
