//! Sessions without a transport: malformed messages, and evaluation that must change nothing.

use std::sync::mpsc::{self, Receiver};

use serde_json::{Value as Json, json};
use smallblock::{Context, Isolate, Options};
use smallblock_inspector::{Inspector, Session};

struct Harness {
    context: Context,
    inspector: Inspector,
    session: Session,
    output: Receiver<String>,
}

impl Harness {
    fn with_options(options: Options, program: &str) -> Self {
        let context = Isolate::with_options(Options { debuggable: true, ..options }).new_context();
        let (inspector, (sender, output)) = (Inspector::new(&context, || {}).unwrap(), mpsc::channel());
        let session = inspector.connect(move |message| drop(sender.send(message)));
        context.eval::<()>(program).unwrap();
        Self { context, inspector, session, output }
    }

    fn new(program: &str) -> Self {
        Self::with_options(Options::default(), program)
    }

    fn replies(&self) -> Vec<Json> {
        let messages = self.output.try_iter().map(|text| serde_json::from_str::<Json>(&text).unwrap());
        messages.filter(|message| message.get("method").is_none()).collect()
    }

    /// Gives the one reply.
    fn send(&self, message: &str) -> Json {
        self.session.send(message);
        self.context.scope(|scope| self.inspector.serve(scope));
        let [reply] = &*self.replies() else { panic!("{message} did not get exactly one reply") };
        reply.clone()
    }

    fn call(&self, method: &str, parameters: Json) -> Json {
        self.send(&request(method, parameters))["result"].take()
    }
}

fn request(method: &str, parameters: Json) -> String {
    json!({ "id": 1, "method": method, "params": parameters }).to_string()
}

#[test]
fn an_isolate_must_be_debuggable() {
    assert!(Inspector::new(&Context::new(), || {}).is_err());
}

#[test]
fn a_malformed_envelope_gets_its_error() {
    let (harness, deep) = (Harness::new(""), "[".repeat(100_000));
    for (message, code) in [
        ("", -32700),
        (r#"{"id": 1"#, -32700),
        (&deep, -32700),
        ("[1]", -32600),
        ("null", -32600),
        (r#"{"id": 1.5, "method": "Runtime.enable"}"#, -32600),
        (r#"{"id": 1, "method": 2}"#, -32600),
        (r#"{"id": 1, "method": "Runtime.enable", "params": []}"#, -32600),
        (r#"{"id": 1, "method": "."}"#, -32601),
        (r#"{"id": 1, "method": "Runtime.evaluate"}"#, -32602),
    ] {
        assert_eq!(harness.send(message)["error"]["code"], code, "{message:.60}");
    }
}

/// Requests that succeed while a script is paused, but for those that end the pause.
fn valid_requests() -> Vec<(&'static str, Json)> {
    let place = json!({ "scriptId": "1", "lineNumber": 0, "columnNumber": 0 });
    let code = json!({ "callFrameId": "0", "expression": "a", "objectGroup": "g", "throwOnSideEffect": true, "replMode": true });
    vec![
        ("Runtime.evaluate", code.clone()),
        ("Runtime.getProperties", json!({ "objectId": "1", "ownProperties": true, "generatePreview": true })),
        (
            "Runtime.callFunctionOn",
            json!({ "objectId": "1", "functionDeclaration": "it => it", "arguments": [{ "unserializableValue": "1n" }] }),
        ),
        ("Runtime.compileScript", json!({ "expression": "(", "persistScript": false })),
        ("Debugger.evaluateOnCallFrame", code),
        (
            "Debugger.setVariableValue",
            json!({ "callFrameId": "0", "scopeNumber": 0, "variableName": "a", "newValue": { "value": 1 } }),
        ),
        (
            "Debugger.setBreakpointByUrl",
            json!({ "urlRegex": ".", "lineNumber": 0, "columnNumber": 3, "condition": "0" }),
        ),
        ("Debugger.setBreakpoint", json!({ "location": place })),
        ("Debugger.getPossibleBreakpoints", json!({ "start": place, "end": place })),
        ("Debugger.searchInContent", json!({ "scriptId": "1", "query": "a", "isRegex": true })),
        ("Debugger.setBlackboxPatterns", json!({ "patterns": ["x"] })),
        ("Debugger.setBlackboxedRanges", json!({ "scriptId": "1", "positions": [place] })),
        ("Profiler.setSamplingInterval", json!({ "interval": 100 })),
        ("HeapProfiler.getHeapObjectId", json!({ "objectId": "1" })),
    ]
}

/// Each copy of `value` in which one part has been replaced.
fn mutations(value: &Json) -> Vec<Json> {
    let mut all = vec![
        json!(null),
        json!(-1),
        json!(u32::MAX),
        json!(1e300),
        json!(""),
        json!("(é"),
        json!("4294967295"),
        json!([[]]),
        json!({}),
    ];
    let places = match value {
        Json::Object(members) => Vec::from_iter(members.keys().cloned()),
        Json::Array(items) => (0..items.len()).map(|index| index.to_string()).collect(),
        _ => Vec::new(),
    };
    for pointer in places.iter().map(|place| format!("/{place}")) {
        all.extend(mutations(value.pointer(&pointer).unwrap()).into_iter().map(|part| {
            let mut copy = value.clone();
            *copy.pointer_mut(&pointer).unwrap() = part;
            copy
        }));
    }
    all
}

#[test]
fn any_parameter_may_be_wrong() {
    let harness = Harness::new("function stop(a) { /* é😀 */ debugger; }");
    harness.call("Debugger.enable", json!({}));
    let (valid, mut count) = (valid_requests(), 0);
    // Messages that wait for a script are served before it pauses, so these wait for a request that pauses.
    harness.session.send(&request("Runtime.evaluate", json!({ "expression": "stop([1])" })));
    valid.iter().for_each(|(method, parameters)| harness.session.send(&request(method, parameters.clone())));
    for (method, parameters) in &valid {
        for mutation in mutations(parameters) {
            harness.session.send(&request(method, mutation));
            count += 1;
        }
    }
    harness.session.send(&request("Debugger.disable", json!({})));
    harness.context.scope(|scope| harness.inspector.serve(scope));
    let replies = harness.replies();
    assert_eq!(replies.len(), valid.len() + count + 2);
    valid
        .iter()
        .zip(&replies)
        .for_each(|(request, reply)| assert!(reply["result"].is_object(), "{request:?}: {reply}"));
}

const TRAPS: &str = "
    var effects = 0, plain = { list: [1, 'two'], key: 'list' };
    const effect = () => (effects++, 'x');
    const getter = { get x() { return effect(); } }, heir = Object.create(getter);
    const converter = { toString: effect, valueOf: effect, [Symbol.hasInstance]: effect, [Symbol.iterator]: effect };
    const proxy = new Proxy({}, new Proxy({}, { get: effect })), proxyHeir = Object.create(proxy);
    const error = Object.defineProperty(new Error(), 'message', { get: effect });
    const tagged = { get [Symbol.toStringTag]() { return effect(); }, __proto__: { get constructor() { return effect(); } } };
    const date = Object.assign(new Date(0), converter), pattern = Object.defineProperty(/a/, 'source', { get: effect });
    Error.prepareStackTrace = effect;
    Object.defineProperty(globalThis, 'lazy', { get: effect });
    Object.defineProperty(String.prototype, 'sly', { get: effect });";

#[test]
fn what_may_have_an_effect_is_not_run() {
    let harness = Harness::new(TRAPS);
    let evaluate = |expression: &str| {
        let parameters = json!({ "expression": expression, "throwOnSideEffect": true, "returnByValue": true });
        harness.call("Runtime.evaluate", parameters)["result"].take()
    };
    let impure = "effects++; effect(); effect`a`; new effect(); getter.x; heir?.x; proxy.x; proxyHeir.x; lazy; typeof lazy; 'a'.sly; \
        +converter; converter + 1; converter == 1; `${converter}`; plain[converter]; (0, getter).x; (true && converter) + 1; \
        1 instanceof converter; 'x' in proxy; [...converter]; ({ ...getter }); ({ [converter]: 1 }); delete plain.key; var fresh; \
        ({ toString: effect }) + 1; [converter] + 1; (class { static x = effect() }); if (1) effect(); import('a'); 1 ? effect() : 0";
    for expression in impure.split("; ") {
        assert_eq!(evaluate(expression)["className"], "EvalError", "{expression}");
    }
    assert!(evaluate("getter").is_null() && evaluate("[proxy]").is_null());
    assert_eq!(evaluate("plain[plain.key][1].length * 2 + `${typeof getter}`")["value"], "6object");
    assert_eq!(evaluate("[proxy === getter, plain.none?.x ?? !effects]")["value"], json!([false, true]));
    assert_eq!(harness.context.get::<i32>("effects").unwrap(), 0);
}

#[test]
fn looking_at_a_value_runs_nothing() {
    let harness = Harness::with_options(Options { stress_gc: true, ..Options::default() }, TRAPS);
    for name in ["getter", "heir", "converter", "proxy", "proxyHeir", "error", "tagged", "date", "pattern"] {
        for expression in [name.into(), format!("new Map([[{name}, [{name}]]]).entries()"), format!("throw {name}")] {
            let mut reply =
                harness.call("Runtime.evaluate", json!({ "expression": expression, "generatePreview": true }));
            let parameters = json!({ "objectId": reply["result"]["objectId"].take(), "generatePreview": true });
            assert!(harness.call("Runtime.getProperties", parameters)["result"].is_array(), "{expression}");
        }
    }
    assert_eq!(harness.call("HeapProfiler.takeHeapSnapshot", json!({})), json!({}));
    assert_eq!(harness.context.get::<i32>("effects").unwrap(), 0);
}

#[test]
fn an_object_lives_until_its_group_or_its_session_goes() {
    let harness = Harness::new(
        "var references = []; const make = () => { const it = {}; references.push(new WeakRef(it)); return it; };",
    );
    for group in ["a", "b"] {
        harness.call("Runtime.evaluate", json!({ "expression": "make()", "objectGroup": group }));
    }
    harness.call("Runtime.releaseObjectGroup", json!({ "objectGroup": "a" }));
    let Harness { context, inspector, session, .. } = harness;
    let living = || {
        context.scope(|scope| (inspector.serve(scope), scope.run_jobs())).1.unwrap();
        context.isolate().collect_garbage();
        context.eval::<Vec<bool>>("references.map((it) => it.deref() !== undefined)").unwrap()
    };
    assert_eq!(living(), [false, true]);
    drop(session);
    assert_eq!(living(), [false, false]);
}
