//! Each part can be had alone, and a context reaches only what it was given.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use smallblock::{ArrayBuffer, Context, Error, Weak};
use smallblock_host::{Host, LoopHandle, NodeModule, at_exit, finish, run_code, run_event_loop, shut_down};

fn context_with(host: Host) -> Context {
    let context = Context::new();
    host.install(&context).unwrap();
    context
}

#[derive(Clone, Default)]
struct Capture(Arc<Mutex<Vec<u8>>>);

impl Write for Capture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_part_brings_only_its_own_globals() {
    let present = "['console', 'setTimeout', 'URL', 'Buffer', 'process'].filter((name) => globalThis[name]).join()";
    for (host, expected) in [
        (Host::new(), ""),
        (Host::new().console(), "console"),
        (Host::new().timers(), "setTimeout"),
        (Host::new().web_globals(), "URL"),
        (Host::new().file_loader(), ""),
        (Host::new().node_modules(&[NodeModule::Buffer]), "Buffer"),
        (Host::new().node_modules(&[NodeModule::Process]), "process"),
    ] {
        assert_eq!(context_with(host).eval::<String>(present).unwrap(), expected);
    }
}

#[test]
fn only_what_is_switched_on_can_be_loaded() {
    let context = context_with(Host::new().node_modules(&[NodeModule::Module, NodeModule::Path]));
    let load = |specifier: &str| {
        let code = format!("typeof require('{specifier}')");
        context.scope(|scope| run_code(scope, "test", code, None)?.to::<String>(scope))
    };
    assert_eq!(load("node:path").unwrap(), "object");
    let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/js/path.js");
    for refused in ["fs", "node:fs", "node:internal/errors", "native/fs", manifest] {
        assert!(load(refused).is_err(), "{refused}");
    }
    let handler = format!("require.extensions['.js'](module, '{manifest}')");
    assert!(context.eval::<()>(&handler).unwrap_err().to_string().contains("does not load files"));
}

#[test]
fn printing_primitives_compiles_nothing_but_the_script() {
    let (output, errors) = (Capture::default(), Capture::default());
    let context =
        context_with(Host::new().console_to(output.clone(), errors.clone()).timers().node_modules(NodeModule::ALL));
    context.eval::<()>("console.log('a', 1, -0, 2n, null, Symbol('s'))").unwrap();
    assert_eq!(context.isolate().statistics().pipeline.functions_linked, 1);
    context.eval::<()>("console.error([1])").unwrap();
    assert_eq!(*output.0.lock().unwrap(), b"a 1 -0 2n null Symbol(s)\n");
    assert_eq!(*errors.0.lock().unwrap(), b"[ 1 ]\n");
}

#[test]
fn the_loop_carries_on_after_an_error() {
    context_with(Host::new().timers()).scope(|scope| {
        scope.eval("setTimeout(() => { throw 1; }); setTimeout(() => { globalThis.ran = true; })").unwrap();
        assert!(matches!(run_event_loop(scope), Err(Error::Exception(_))));
        run_event_loop(scope).unwrap();
        assert!(scope.eval("ran").unwrap().is_truthy());
    });
}

#[test]
fn exit_ends_the_script_and_not_the_embedder() {
    let context = context_with(Host::new().timers().node_modules(&[NodeModule::Process]));
    let exit = context.scope(|scope| {
        let main = scope.eval("setInterval(() => process.exit(3))").map(drop);
        finish(scope, main)
    });
    assert_eq!((exit.code, exit.error.is_none()), (3, true));
    assert_eq!(context.eval::<i32>("1 + 1").unwrap(), 2);
}

#[test]
fn shutting_down_runs_hooks_in_reverse_and_refuses_tasks() {
    let order = Arc::new(Mutex::new(Vec::new()));
    context_with(Host::new()).scope(|scope| {
        let bytes = ArrayBuffer::from_bytes(scope, *b"hi").unwrap();
        let buffer = smallblock_host::buffer_from(scope, bytes).unwrap();
        assert_eq!(buffer.to_string(scope).unwrap().to_rust(), "hi");
        for (name, order) in [("first", order.clone()), ("second", order.clone())] {
            at_exit(scope, move |_| order.lock().unwrap().push(name));
        }
        shut_down(scope);
        assert!(!LoopHandle::of(scope).post(|_| Ok(())));
    });
    assert_eq!(*order.lock().unwrap(), ["second", "first"]);
}

#[test]
fn a_context_that_is_shut_down_can_be_collected() {
    let isolate = smallblock::Isolate::new();
    let use_a_context = |_| {
        let context = isolate.new_context();
        Host::new().console().timers().node_modules(NodeModule::ALL).install(&context).unwrap();
        context.scope(|scope| {
            run_code(scope, "test", "setTimeout(() => {}, 1e9); process.stdout; require('fs')".into(), None).unwrap();
            shut_down(scope);
            let global = scope.global();
            Weak::new(scope, global)
        })
    };
    let globals = Vec::from_iter((0..20).map(use_a_context));
    isolate.collect_garbage();
    // A stale word on the stack may keep a few alive.
    let kept = isolate.new_context().scope(|scope| globals.iter().filter(|global| global.get(scope).is_some()).count());
    assert!(kept < 5, "{kept} contexts were kept");
}
