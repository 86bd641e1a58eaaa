//! Pausing, stepping and looking into frames, in every tier.

use std::sync::{Arc, Mutex};

use smallblock::debug::{self, DebugScript, Debugger, Exceptions, Pause, PauseReason, Point, Resume, ScopeKind};
use smallblock::{Context, HandleScope, Isolate, Options, Script, Tier};

type Log = Arc<Mutex<Vec<String>>>;
type OnPause = fn(&mut HandleScope, &Pause, usize) -> (String, Resume);

struct Recorder {
    log: Log,
    breakpoints: &'static [u32],
    on_pause: OnPause,
}

impl Debugger for Recorder {
    fn script(&mut self, scope: &mut HandleScope, script: &DebugScript) {
        for &line in self.breakpoints.iter().filter(|_| script.name() == "test.js") {
            script.set_breakpoint(scope, Point { line, column: 0 }).unwrap().unwrap();
        }
    }

    fn paused(&mut self, scope: &mut HandleScope, pause: &Pause) -> Resume {
        let count = self.log.lock().unwrap().len();
        let (entry, resume) = (self.on_pause)(scope, pause, count);
        self.log.lock().unwrap().push(entry);
        resume
    }

    fn interrupted(&mut self, scope: &mut HandleScope) {
        debug::request_pause(scope);
    }
}

fn contexts() -> impl Iterator<Item = Context> {
    let plain = Options { debuggable: true, compiles_in_background: false, ..Options::default() };
    let modes = [
        plain,
        Options { max_tier: Tier::Interpreter, ..plain },
        Options { max_tier: Tier::Baseline, stress_jit: true, ..plain },
        Options { stress_jit: true, ..plain },
        Options { stress_deopt: true, stress_jit: true, ..plain },
    ];
    modes.into_iter().map(|options| Isolate::with_options(options).new_context())
}

/// Checks what each pause logs, and last the script's value.
fn check(source: &str, breakpoints: &'static [u32], on_pause: OnPause, expected: &[&str]) {
    for context in contexts() {
        let log = Log::default();
        let result = context.scope(|scope| {
            debug::attach(scope, Recorder { log: log.clone(), breakpoints, on_pause })?;
            debug::pause_on(scope, if source.contains("throw") { Exceptions::All } else { Exceptions::None });
            let result = Script::compile(scope, "test.js", source)?.run(scope)?.to::<String>(scope);
            scope.drain_jobs().and(result)
        });
        log.lock().unwrap().push(result.unwrap());
        assert_eq!(*log.lock().unwrap(), expected);
    }
}

fn line(scope: &mut HandleScope, pause: &Pause) -> String {
    let frame = &pause.frames(scope)[0];
    format!("{}{}", frame.point.line, if frame.result.is_some() { "r" } else { "" })
}

fn text(scope: &mut HandleScope, pause: &Pause, frame: usize, code: &str) -> String {
    let result = pause.evaluate(scope, frame, &format!("String({code})")).and_then(|it| it.to(scope));
    result.unwrap_or_else(|error| error.to_string().lines().next().unwrap().into())
}

fn variables(scope: &mut HandleScope, pause: &Pause, frame: usize) -> String {
    let scopes = pause.scopes(scope, frame).unwrap().into_iter().filter(|it| it.kind != ScopeKind::Global);
    let describe = |it: debug::Scope| {
        let variable = |it: debug::Variable| match it.value {
            None => format!("{}=dead", it.name),
            Some(value) => format!("{}={}", it.name, value.to::<i32>(scope).map_or("_".into(), |it| it.to_string())),
        };
        format!("{:?}({})", it.kind, Vec::from_iter(it.variables.into_iter().map(variable)).join(" "))
    };
    Vec::from_iter(scopes.map(describe)).join(" ")
}

#[test]
fn scopes_show_registers_environments_and_dead_zones() {
    let source = "let top = 1;
        function outer(a, unseen) {
          const b = 3;
          return function inner(c) {
            var d = 5;
            try { null.x } catch (e) { let f = 6; debugger; let g = () => f }
            let h = a + b;
          };
        }
        outer(2, 0)(4); 'end'";
    let expected = "Block(g=dead f=6) Catch(e=_) Local(c=4 d=5 h=dead) Closure(b=3 a=2) Script(top=1)";
    check(source, &[], |scope, pause, _| (variables(scope, pause, 0), Resume::Continue), &[expected, "end"]);
}

#[test]
fn evaluation_sees_and_changes_the_frame() {
    let source = "class A { #p = 7; m(x) { const k = 1; let y = 2; { let x = 9, z = () => x; debugger; } let late; return `${y}` + this.#p } }
        new A().m(1)";
    let on_pause: OnPause = |scope, pause, _| {
        let results = ["x + k + this.#p", "y = 40", "k = 2", "late"].map(|code| text(scope, pause, 0, code));
        (results.join("; "), Resume::Continue)
    };
    let expected = "17; 40; TypeError: Assignment to constant variable.; ReferenceError: Cannot access 'late' before initialization";
    check(source, &[], on_pause, &[expected, "407"]);
}

#[test]
fn optimized_and_inlined_frames_are_like_any_other() {
    let source = "function rare() { debugger }
        function inlined(n) { const point = { x: n, y: 0.5 }; let unused = n + 1; if (n % 1000 == 0) stop(); return point.x + point.y + unused }
        function hot(n) { let twice = n * 2; return inlined(n) + twice }
        var stop = new Proxy(rare, { apply: () => armed && rare() }), armed = false;
        for (var i = 1; i < 50000; i++) hot(i);
        armed = true;
        String(hot(3000))";
    let on_pause: OnPause = |scope, pause, _| {
        let names = Vec::from_iter(pause.frames(scope).into_iter().map(|frame| frame.name)).join(",");
        let seen = format!("{names} {} {}", variables(scope, pause, 2), variables(scope, pause, 3));
        pause.evaluate(scope, 2, "point.x = 1; unused = 10").unwrap();
        let value = scope.eval("100").unwrap();
        pause.set_variable(scope, (3, 0), "twice", value).unwrap();
        (seen, Resume::Continue)
    };
    let expected = "rare,apply,inlined,hot, Local(n=3000 point=_ unused=3001) Local(n=3000 twice=6000)";
    check(source, &[], on_pause, &[expected, "111.5"]);
}

const CALLS: &str = "function f(n) {
      if (n > 0) f(n - 1);
      return n;
    }
    for (let i = 0; i < 3000; i++) f(1);
    debugger;
    f(1);
    'end'";

#[test]
fn steps_go_into_over_and_out() {
    let into = ["5", "6", "1", "1", "1", "2", "2r", "2", "2r", "7", "7r", "end"];
    check(CALLS, &[], |scope, pause, _| (line(scope, pause), Resume::StepInto), &into);
    let over: OnPause =
        |scope, pause, n| (line(scope, pause), if n == 1 { Resume::StepInto } else { Resume::StepOver });
    check(CALLS, &[], over, &["5", "6", "1", "1", "2", "2r", "7", "7r", "end"]);
    let out: OnPause = |scope, pause, n| (line(scope, pause), if n < 4 { Resume::StepInto } else { Resume::StepOut });
    check(CALLS, &[], out, &["5", "6", "1", "1", "1", "2", "7", "end"]);
}

#[test]
fn a_step_follows_its_own_call_across_await() {
    let source = "async function f(n) {
          if (n == 2) debugger;
          await 0;
          n;
        }
        f(1); f(2); f(3); 'end'";
    let on_pause: OnPause = |scope, pause, n| {
        (
            format!("{} n={}", line(scope, pause), text(scope, pause, 0, "n")),
            [Resume::StepOver, Resume::Continue][n / 2],
        )
    };
    check(source, &[], on_pause, &["1 n=2", "2 n=2", "3 n=2", "end"]);
}

#[test]
fn a_breakpoint_set_while_paused_stops_code_that_is_already_hot() {
    let source = "function add(a, b) {
          return a + b;
        }
        let sum = 0;
        for (let i = 0; i < 30002; i++) { sum = add(sum, 1); if (i == 29999) debugger }
        String(sum)";
    let on_pause: OnPause = |scope, pause, n| {
        let script = debug::scripts(scope).remove(0);
        let point = script.set_breakpoint(scope, Point { line: 1, column: 0 }).unwrap().unwrap();
        assert_eq!(point, Point { line: 1, column: 10 });
        (text(scope, pause, 0, if n == 0 { "i" } else { "a" }), Resume::Continue)
    };
    check(source, &[], on_pause, &["29999", "30000", "30001", "30002"]);
}

#[test]
fn a_breakpoint_moves_to_the_next_statement() {
    let source = "\n\nfunction f() {\n\n  return 'end' }\n\nf()";
    check(source, &[0, 5], |scope, pause, _| (line(scope, pause), Resume::Continue), &["6", "4", "end"]);
}

#[test]
fn each_throw_pauses_once_and_says_whether_it_is_caught() {
    let source = "function thrower(n) { if (n) null.x }
        function middle(n) { try { thrower(n) } finally { n++ } }
        for (let i = 0; i < 3000; i++) middle(0);
        try { middle(1) } catch {}
        for (const _ of 'ab') (async () => { throw 1 })();
        'end'";
    let on_pause: OnPause = |scope, pause, _| {
        let PauseReason::Exception { is_caught, .. } = pause.reason(scope) else { panic!() };
        (format!("{} {is_caught}", line(scope, pause)), Resume::Continue)
    };
    check(source, &[], on_pause, &["0 true", "4 false", "4 false", "end"]);
}

#[test]
fn another_thread_pauses_a_hot_loop() {
    for context in contexts() {
        let on_pause: OnPause = |scope, pause, _| (text(scope, pause, 0, "goes = false"), Resume::Continue);
        let interrupter = context.scope(|scope| {
            debug::attach(scope, Recorder { log: Log::default(), breakpoints: &[], on_pause }).unwrap();
            debug::interrupter(scope)
        });
        let later = move || {
            let interrupter = interrupter.clone();
            std::thread::spawn(move || {
                std::thread::sleep(std::time::Duration::from_millis(50));
                interrupter.interrupt();
            });
        };
        context.set_function("later", later).unwrap();
        let source = "(function () { let goes = true, n = 0; later(); while (goes) n = n + 1 | 0; return goes })()";
        assert!(!context.eval::<bool>(source).unwrap());
    }
}

#[test]
fn only_a_debuggable_isolate_takes_a_debugger() {
    let recorder = Recorder { log: Log::default(), breakpoints: &[], on_pause: |_, _, _| unreachable!() };
    assert!(Context::new().scope(|scope| debug::attach(scope, recorder)).is_err());
}
