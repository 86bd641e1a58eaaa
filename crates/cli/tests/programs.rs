//! The command as people use it: its inputs, its limits, how it ends, and how it finds modules.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};

/// A folder with these files and nothing else.
fn project(name: &str, files: &[(&str, &str)]) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("programs").join(name);
    let _ = std::fs::remove_dir_all(&folder);
    for (name, text) in files {
        std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.join(name), text).unwrap();
    }
    folder.canonicalize().unwrap()
}

fn spawn(folder: &Path, arguments: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_smallblock"));
    command.current_dir(folder).args(arguments).env_remove("FORCE_COLOR");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// The exit code, and standard output followed by standard error, with the folder as `.`.
fn run_in(folder: &Path, arguments: &[&str], input: &str) -> (i32, String) {
    let mut child = spawn(folder, arguments);
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), text.replace(folder.to_str().unwrap(), "."))
}

fn run(arguments: &[&str]) -> (i32, String) {
    run_in(Path::new(env!("CARGO_TARGET_TMPDIR")), arguments, "")
}

fn first_line(child: &mut Child) -> String {
    BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap()
}

#[test]
fn the_timeout_covers_loops_jobs_timers_and_blocking_calls() {
    for code in [
        "try { for (;;); } finally { for (;;); }",
        "(function again() { Promise.resolve().then(again); })()",
        "setInterval(() => {}, 1)",
        "setTimeout(() => {}, 1e9)",
        "process.on('exit', () => { for (;;); })",
        "fs.readSync(0, Buffer.alloc(1))",
    ] {
        let mut child = spawn(Path::new("."), &["--timeout=100", "-e", code]);
        let _open_input = child.stdin.take();
        let output = child.wait_with_output().unwrap();
        let expected = "smallblock: the run took longer than --timeout=100 milliseconds\n";
        assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(1), expected), "{code}");
    }
    assert_eq!(run(&["--timeout=600000", "-p", "1"]), (0, "1\n".into()));
}

#[test]
fn the_heap_limit_is_named_and_cannot_be_caught() {
    for code in [
        "for (const all = []; ; ) all.push({})",
        "Buffer.alloc(1e9)",
        "new Array(5e7).fill(0)",
        "for (;;) process.nextTick(Object)",
    ] {
        let code =
            format!("process.on('uncaughtException', () => {{}}); setTimeout(() => {{ try {{ {code} }} catch {{}} }})");
        let expected = "smallblock: the heap grew larger than --max-heap=16M\n";
        assert_eq!(run(&["--max-heap=16M", "-e", &code]), (1, expected.into()), "{code}");
    }
    for size in ["16777216", "16m", "16MiB", "0.5G"] {
        assert_eq!(run(&["--max-heap", size, "-p", "new Uint8Array(8e6).length"]), (0, "8000000\n".into()));
    }
    for wrong in ["--max-heap=64", "--max-heap=lots", "--timeout=0", "--timeout=1s", "--unknown"] {
        assert_eq!(run(&[wrong, "-e", ""]).0, 9, "{wrong}");
    }
}

#[test]
fn code_comes_from_a_file_a_string_or_standard_input() {
    let folder = project("inputs", &[("a.js", "console.log(process.argv.slice(1), process.execArgv)")]);
    for (arguments, input, expected) in [
        (&["a", "--help", "-e"][..], "", "[ './a', '--help', '-e' ] []\n"),
        (&["--stress=jit", "a.js", "--", "-v"], "", "[\n  './a.js',\n  '--',\n  '-v'\n] [ '--stress=jit' ]\n"),
        (&["-p", "process.argv.slice(1)", "x"], "", "[ 'x' ]\n"),
        (&["-p", "path.basename(__filename)"], "", "[eval]\n"),
        (&["-e", "import { sep } from 'path'; console.log(await sep)"], "", "/\n"),
        (&["--input-type=module"], "console.log(this)", "undefined\n"),
        (&[], "console.log(typeof require)", "function\n"),
        (&["-", "x"], "console.log(process.argv.slice(1))", "[ '-', 'x' ]\n"),
        (&["-e", "process.stdin.pipe(process.stdout)"], "é\n", "é\n"),
        (&["-e", "for await (const part of process.stdin) console.log(part)"], "a", "<Buffer 61>\n"),
        (&["-e", "process.stdin.on('readable', () => console.log(process.stdin.read()))"], "a", "<Buffer 61> null"),
        (&["-p", "fs.readFileSync(0, 'utf8')"], "a", "a\n"),
    ] {
        let (code, text) = run_in(&folder, arguments, input);
        let squeeze = |text: &str| text.split_whitespace().collect::<String>();
        assert_eq!((code, squeeze(&text)), (0, squeeze(expected)), "{arguments:?}");
    }
    assert!(run(&["--completions", "zsh"]).1.contains("--max-heap"));
    assert_eq!(run(&["-v"]), (0, format!("smallblock {}\n", env!("CARGO_PKG_VERSION"))));
}

#[test]
fn exit_codes_are_nodes() {
    for (code, expected) in [
        ("process.exitCode = 3", 3),
        ("try { process.exit(4) } finally { process.exit(5) }", 4),
        ("process.exit(257)", 1),
        ("Promise.resolve().then(() => process.exit('6')); setTimeout(() => process.exit(7))", 6),
        ("process.on('exit', (code) => { process.exitCode = code + 1 }); process.exit(1)", 2),
        ("process.on('exit', () => process.exit(8)); throw 1", 8),
        ("process.exitCode = 3; throw 1", 1),
        ("setTimeout(() => Promise.reject())", 1),
        ("process.on('uncaughtException', () => {}); Promise.reject(); throw 1", 0),
        ("process.on('uncaughtException', () => { throw 2 }); throw 1", 7),
        ("process.on('unhandledRejection', () => {}); await new Promise(setImmediate); throw 1", 1),
        ("await new Promise(() => {})", 13),
    ] {
        assert_eq!(run(&["-e", code]).0, expected, "{code}");
    }
}

#[test]
fn a_line_reaches_its_reader_at_once_and_ctrl_c_ends_the_process() {
    let mut child = spawn(Path::new("."), &["-e", "console.log('ready'); for (;;);"]);
    assert_eq!(first_line(&mut child), "ready");
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(Signal::INT.as_raw()));
}

#[test]
fn a_listener_takes_a_signal_until_it_is_removed() {
    let code = "process.once('SIGINT', (name) => console.log(name)); console.log('ready'); setInterval(() => {}, 1e6)";
    let mut child = spawn(Path::new("."), &["-e", code]);
    for expected in ["ready", "SIGINT"] {
        assert_eq!(first_line(&mut child), expected);
        kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    }
    assert_eq!(child.wait().unwrap().signal(), Some(Signal::INT.as_raw()));
}

#[test]
fn statistics_that_nobody_reads_leave_the_exit_code_alone() {
    let mut child = spawn(Path::new(env!("CARGO_TARGET_TMPDIR")), &["--statistics"]);
    // The program is standard input, which `wait` closes, so it cannot end before this.
    drop(child.stderr.take());
    assert_eq!(child.wait().unwrap().code(), Some(0));
}

#[test]
fn a_closed_pipe_ends_only_a_program_that_goes_on_writing() {
    for (code, expected) in [
        ("for (let i = 0; i < 1e5; i++) console.log(i)", 0),
        ("setInterval(() => console.log(0))", 1),
        ("setInterval(() => process.stdout.write('0\\n'))", 1),
        ("process.stdout.on('error', (error) => process.exit(-error.errno)); setInterval(() => console.log(0))", 32),
    ] {
        let (mut child, mut errors) = (spawn(Path::new("."), &["-e", code]), String::new());
        first_line(&mut child);
        drop(child.stdout.take());
        child.stderr.take().unwrap().read_to_string(&mut errors).unwrap();
        assert_eq!((child.wait().unwrap().code(), errors.contains("EPIPE")), (Some(expected), expected == 1), "{code}");
    }
}

#[test]
fn traces_that_nobody_reads_do_not_end_a_program() {
    let code = "fs.readFileSync(0); for (let i = 0; i < 100; i++) ((n) => n + 1)(i)";
    let mut child =
        spawn(Path::new("."), &["--stress=jit", "--trace=tiers", "--trace=graphs", "--statistics", "-e", code]);
    drop((child.stderr.take(), child.stdin.take()));
    assert_eq!(child.wait().unwrap().code(), Some(0));
}

#[test]
fn only_programs_get_nodes_globals_and_test262_gets_none() {
    let folder = project(
        "globals",
        &[("a.js", "print(typeof process, typeof setTimeout, typeof URL, Object.keys(globalThis))")],
    );
    assert_eq!(run_in(&folder, &["a.js"], "").1, "object function function \n");
    assert_eq!(run_in(&folder, &["--script", "a.js"], "").1, "undefined function function \n");
    assert_eq!(run_in(&folder, &["--test262", "--module", "a.js"], "").1, "undefined undefined undefined \n");
}

#[test]
fn each_kind_of_module_loads_the_others() {
    let dual = r#"{ "exports": { ".": { "import": "./a.mjs", "require": "./a.cjs" }, "./data": "./data.json" } }"#;
    let files = [
        ("package.json", r##"{ "name": "self", "exports": "./lib/index.js", "imports": { "#path": "path" } }"##),
        ("node_modules/dual/package.json", dual),
        ("node_modules/dual/a.mjs", "export default 'imported'"),
        ("node_modules/dual/a.cjs", "module.exports = 'required'"),
        ("node_modules/dual/data.json", "\u{feff}[1]"),
        ("node_modules/old/package.json", r#"{ "main": "lib/main" }"#),
        ("node_modules/old/lib/main.js", "module.exports = require('./other')"),
        ("node_modules/old/lib/other.js", "exports.named = 'forwarded'; return;"),
        ("lib/index.js", "exports.early = 1; exports.seen = { ...require('../cycle') }"),
        ("cycle.js", "exports.early = require('./lib').early"),
        ("first.mjs", "globalThis.order = ['module']"),
        ("second.js", "order.push('CommonJS')"),
        ("detected.js", "export default 1; export const url = import.meta.url.split('/').pop()"),
        ("waits.mjs", "await 0"),
        ("ü #?/é.js", "module.exports = __filename"),
        (
            "main.js",
            "import './first.mjs'; import './second.js';
             import dual from 'dual'; import { named } from 'old'; import { sep } from '#path';
             import data from 'dual/data' with { type: 'json' };
             import { createRequire } from 'node:module';
             const require = createRequire(import.meta.url), code = (error) => error.code;
             console.log(order, dual, require('dual'), named, sep, data === require('dual/data'), require('self'));
             console.log(require('./detected'), (await import('./detected.js?again')).url, import.meta.main);
             console.log(require('./ü #?/é'), (await import('./%C3%BC %23%3F/é.js')).default);
             console.log(await Promise.all(['dual/a.mjs', './lib', './cycle', 'dual/data', 'http', '#no'].map((it) => import(it).catch(code))));
             try { require('./waits.mjs'); } catch (error) { console.log(error.code); }
             try { require('./made'); } catch (error) { console.log(error.code); }
             require('fs').writeFileSync('made.js', 'module.exports = 2'); console.log(require('./made'));",
        ),
    ];
    let expected = "[ 'module', 'CommonJS' ] imported required forwarded / true { early: 1, seen: { early: 1 } }
[Module: null prototype] {
  __esModule: true,
  default: 1,
  url: 'detected.js'
} detected.js?again true
./ü #?/é.js ./ü #?/é.js
[
  'ERR_PACKAGE_PATH_NOT_EXPORTED',
  'ERR_UNSUPPORTED_DIR_IMPORT',
  'ERR_MODULE_NOT_FOUND',
  'ERR_IMPORT_ATTRIBUTE_MISSING',
  'ERR_UNKNOWN_BUILTIN_MODULE',
  'ERR_PACKAGE_IMPORT_NOT_DEFINED'
]
ERR_REQUIRE_ASYNC_MODULE
MODULE_NOT_FOUND
2
";
    assert_eq!(run_in(&project("modules", &files), &["main.js"], ""), (0, expected.into()));
}

#[test]
fn what_is_missing_gets_one_line() {
    let folder =
        project("missing", &[("a.js", "require('left-pad')"), ("b.js", "require('http')"), ("empty/note", "")]);
    for (file, expected) in [
        ("none", "Cannot find module 'none': looked for ./none, also with .js, .json, .node"),
        ("empty", "Cannot find module 'empty': ./empty is a folder, with no index.js"),
        ("a.js", "Cannot find module 'left-pad' required from ./a.js: looked in node_modules in . and"),
        ("b.js", "No such built-in module: node:http"),
    ] {
        let (code, text) = run_in(&folder, &[file], "");
        assert!(code == 1 && text.lines().count() == 1 && text.contains(expected), "{text}");
    }
}

#[test]
fn commonjs_has_the_lines_and_columns_of_its_file() {
    for (source, expected) in [
        ("null.x", "é.js:1:6\nnull.x\n     ^\n"),
        ("\u{feff}'😀'; null.x", "é.js:1:12\n"),
        ("\u{feff}#!/usr/bin/env node\r\n\r\n  null.x\r\n", "é.js:3:8\n  null.x\n       ^\n"),
        ("if (true) {\n", "SyntaxError: Unexpected end of input\n./é.js:2:1\n"),
        ("}\n", "SyntaxError: Unexpected token '}'\n./é.js:1:1\n"),
    ] {
        let (code, text) = run_in(&project("places", &[("é.js", source)]), &["é.js"], "");
        assert!(code == 1 && text.contains(expected), "{source:?} gave {text}");
    }
}

#[test]
fn the_documentation_lists_exactly_what_modules_export() {
    let list = "for (const name of require('module').builtinModules)
        for (const key of Object.keys(require(name))) if (name !== 'process' || key[0] !== '_') console.log(name, key)";
    let actual = BTreeSet::from_iter(run(&["-e", list]).1.lines().map(String::from));
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/host.md")).unwrap();
    let rows = page.lines().skip_while(|&line| line != "| Module | Exports |").take_while(|line| !line.is_empty());
    let quoted = |cell: &str| Vec::from_iter(cell.split('`').skip(1).step_by(2).map(String::from));
    let mut listed = BTreeSet::new();
    for (modules, names) in rows.filter_map(|row| row.split_once(" | ")) {
        for (module, name) in
            quoted(modules).iter().flat_map(|it| quoted(names).into_iter().map(move |name| (it, name)))
        {
            listed.extend(["", "Sync"].map(|suffix| format!("{module} {}", name.replace("[Sync]", suffix))));
        }
    }
    assert_eq!(Vec::from_iter(actual.symmetric_difference(&listed)), Vec::<&String>::new());
}

#[test]
fn a_file_never_takes_the_place_of_a_closed_stream() {
    let folder = project("closed", &[("a.js", "require('fs').openSync('log', 'w'); console.log('stray')")]);
    let mut shell = Command::new("sh");
    shell.current_dir(&folder).args(["-c", "exec \"$0\" a.js >&-", env!("CARGO_BIN_EXE_smallblock")]);
    assert!(shell.status().unwrap().success());
    assert_eq!(std::fs::read(folder.join("log")).unwrap(), b"");
}
