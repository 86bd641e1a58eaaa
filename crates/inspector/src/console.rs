//! `Runtime.consoleAPICalled`. Each method of a context's `console` is replaced by one that reports, and then calls it.

use std::collections::{HashMap, VecDeque};
use std::sync::Mutex;
use std::time::{Instant, SystemTime};

use serde_json::json;
use smallblock::debug::stack_trace;
use smallblock::{Arguments, Function, Global, HandleScope, IntoJs, Local, Object, Result, Value};

use crate::client::Client;
use crate::inspector::{Inspector, lock};
use crate::places;
use crate::protocol::{Json, Outcome};
use crate::remote::{Depth, Detail, Wrapper, describe_primitive};
use crate::runtime::CONTEXT_ID;

/// The object group of the arguments.
pub const GROUP: &str = "console";
/// How many messages are kept for a client that comes later.
const BACKLOG: usize = 1000;
const MOST_FRAMES: usize = 200;

/// Each method, and the protocol's type for it.
const METHODS: [(&str, &str); 19] = [
    ("log", "log"),
    ("debug", "debug"),
    ("info", "info"),
    ("error", "error"),
    ("warn", "warning"),
    ("dir", "dir"),
    ("dirxml", "dirxml"),
    ("table", "table"),
    ("trace", "trace"),
    ("clear", "clear"),
    ("group", "startGroup"),
    ("groupCollapsed", "startGroupCollapsed"),
    ("groupEnd", "endGroup"),
    ("assert", "assert"),
    ("count", "count"),
    ("countReset", "count"),
    ("time", "timeEnd"),
    ("timeLog", "log"),
    ("timeEnd", "timeEnd"),
];

#[derive(Clone)]
struct Message {
    arguments: Vec<Global<Value>>,
    /// The event, but for its arguments.
    event: Json,
}

#[derive(Default)]
struct State {
    backlog: VecDeque<Message>,
    counts: HashMap<String, u64>,
    starts: HashMap<String, Instant>,
}

#[derive(Default)]
pub struct Console(Mutex<State>);

/// `Runtime.Timestamp`.
pub fn timestamp() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64() * 1e3
}

pub fn watch(scope: &mut HandleScope, inspector: &Inspector, console: Local<Object>) -> Result<()> {
    for (name, kind) in METHODS {
        let Some(original) = console.get(scope, name)?.try_cast::<Function>() else { continue };
        let (original, inspector) = (Global::new(scope, original), inspector.clone());
        let method = Function::with_scope(scope, name, move |scope, arguments| {
            report(scope, &inspector, name, kind, arguments)?;
            original.get(scope).call(scope, arguments.this(), &*Vec::from_iter(arguments.iter()))
        });
        console.set(scope, name, method)?;
    }
    Ok(())
}

fn report<'s>(
    scope: &mut HandleScope<'s>,
    inspector: &Inspector,
    name: &str,
    kind: &str,
    arguments: Arguments<'s>,
) -> Result<()> {
    let values = inspector.0.console.values_shown(scope, name, arguments)?;
    if values.is_empty() {
        return Ok(());
    }
    let trace = places::stack_trace(&stack_trace(scope, MOST_FRAMES));
    let message = Message {
        arguments: values.into_iter().map(|value| Global::new(scope, value)).collect(),
        event: json!({ "type": kind, "executionContextId": CONTEXT_ID, "timestamp": timestamp(), "stackTrace": trace }),
    };
    for client in inspector.clients().iter().filter(|client| client.state().has_runtime) {
        message.send(scope, client);
    }
    let backlog = &mut lock(&inspector.0.console.0).backlog;
    backlog.drain(..if name == "clear" { backlog.len() } else { (backlog.len() + 1).saturating_sub(BACKLOG) });
    backlog.push_back(message);
    Ok(())
}

impl Message {
    fn send(&self, scope: &mut HandleScope, client: &Client) {
        let depth = if self.event["type"] == "table" { Depth::Table } else { Depth::Usual };
        let wrapper = Wrapper::new(client, GROUP, Detail::Preview(depth));
        let wrap = |value: &Global<Value>| {
            let value = value.get(scope);
            wrapper.wrap(scope, value)
        };
        // Wrapping fails only if the script is ending.
        if let Ok(arguments) = self.arguments.iter().map(wrap).collect::<Outcome>() {
            let mut event = self.event.clone();
            event["args"] = arguments;
            client.notify("Runtime.consoleAPICalled", event);
        }
    }
}

impl Console {
    pub fn replay(&self, scope: &mut HandleScope, client: &Client) {
        let backlog = lock(&self.0).backlog.clone();
        backlog.iter().for_each(|message| scope.nested(|scope| message.send(scope, client)));
    }

    pub fn discard(&self) {
        lock(&self.0).backlog.clear();
    }

    /// It is empty if the call is not to be reported.
    fn values_shown<'s>(
        &self,
        scope: &mut HandleScope<'s>,
        name: &str,
        arguments: Arguments<'s>,
    ) -> Result<Vec<Local<'s, Value>>> {
        let skipped = match name {
            "assert" if arguments.get(0).is_truthy() => return Ok(Vec::new()),
            "count" | "countReset" | "time" | "timeLog" | "timeEnd" => {
                let Some(text) = self.measure(name, label(scope, arguments.get(0))?) else { return Ok(Vec::new()) };
                let others = arguments.iter().skip(1).filter(|_| name == "timeLog");
                return Ok([text.into_js(scope)?].into_iter().chain(others).collect());
            }
            "assert" => 1,
            _ => 0,
        };
        let values = Vec::from_iter(arguments.iter().skip(skipped));
        match name {
            "assert" | "trace" | "clear" | "group" | "groupCollapsed" | "groupEnd" if values.is_empty() => {
                Ok(vec![format!("console.{name}").into_js(scope)?])
            }
            _ => Ok(values),
        }
    }

    /// Keeps the count or the time with the label, and gives what is to be shown of it.
    fn measure(&self, name: &str, label: String) -> Option<String> {
        let state = &mut *lock(&self.0);
        let elapsed = |start: Instant| format!("{label}: {} ms", start.elapsed().as_micros() as f64 / 1e3);
        match name {
            "count" => {
                Some(format!("{label}: {}", state.counts.entry(label.clone()).and_modify(|it| *it += 1).or_insert(1)))
            }
            "timeLog" => state.starts.get(&label).copied().map(elapsed),
            "timeEnd" => state.starts.remove(&label).map(elapsed),
            "time" => {
                state.starts.entry(label).or_insert_with(Instant::now);
                None
            }
            _ => {
                state.counts.remove(&label);
                None
            }
        }
    }
}

/// The console itself converts an object, which must not happen twice.
fn label(scope: &mut HandleScope, value: Local<Value>) -> Result<String> {
    match value.try_cast::<Object>() {
        Some(object) => Ok(format!("[object {}]", object.builtin_class())),
        None if value.is_undefined() => Ok("default".into()),
        None => describe_primitive(scope, value),
    }
}
