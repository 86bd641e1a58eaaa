//! What the command prints for modules, and for errors that nothing catches.

use std::path::Path;
use std::process::Command;

/// Writes `files` to a folder of their own, and runs the first. Paths in the output are relative to the folder.
fn run(folder: &str, flag: &str, files: &[(&str, &str)]) -> (bool, String) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(folder);
    std::fs::create_dir_all(&folder).unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.join(name), text).unwrap());
    let output =
        Command::new(env!("CARGO_BIN_EXE_smallblock")).current_dir(&folder).args([flag, files[0].0]).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.success(), text.replace(&format!("{}/", folder.canonicalize().unwrap().display()), ""))
}

#[test]
fn an_uncaught_error_shows_its_line_and_frames() {
    let result = run("uncaught", "--script", &[("a.js", "function f(o) {\n  o.g();\n}\nf({});")]);
    let expected =
        "Uncaught TypeError: o.g is not a function\na.js:2:5\n  o.g();\n    ^\n    at f (a.js:2:5)\n    at a.js:4:1\n";
    assert_eq!(result, (false, expected.into()));
}

#[test]
fn a_thrown_primitive_shows_where_it_was_thrown() {
    assert_eq!(
        run("primitive", "--script", &[("a.js", "\nthrow 1;")]),
        (false, "Uncaught 1\na.js:2:1\nthrow 1;\n^\n".into())
    );
}

#[test]
fn an_unhandled_rejection_fails_the_run() {
    let (succeeded, text) = run("rejection", "--script", &[("a.js", "Promise.reject(new RangeError('late'));")]);
    assert!(!succeeded && text.starts_with("Uncaught RangeError: late\na.js:1:16\n"), "{text}");
}

#[test]
fn modules_import_await_and_read_json() {
    let files = [
        ("a.js", "import { b } from './b.js'; print(b, (await import('./b.js')).b, import.meta.filename);"),
        ("b.js", "import data from './c.json' with { type: 'json' }; export const b = await data.c;"),
        ("c.json", "{ \"c\": 3 }"),
    ];
    assert_eq!(run("modules", "--module", &files), (true, "3 3 a.js\n".into()));
}

#[test]
fn a_syntax_error_is_shown_in_the_module_that_has_it() {
    let result = run("syntax", "--module", &[("a.js", "import './b.js';"), ("b.js", "let x = ;")]);
    assert_eq!(result, (false, "Uncaught SyntaxError: Unexpected token ';'\nb.js:1:9\nlet x = ;\n        ^\n".into()));
}

#[test]
fn a_missing_module_and_an_endless_await_are_errors() {
    let (succeeded, text) = run("missing", "--module", &[("a.js", "import './none.js';")]);
    assert!(
        !succeeded && text.starts_with("Uncaught Error: Cannot find module './none.js' imported from a.js"),
        "{text}"
    );
    let result = run("endless", "--module", &[("a.js", "await new Promise(() => {});")]);
    assert_eq!(result, (false, "Uncaught Error: A top-level await in a.js never settled\n".into()));
}

#[test]
fn a_source_may_have_a_byte_order_mark_a_shebang_and_any_line_ending() {
    for (index, start) in
        ["\n", "\u{feff}\n", "#!/usr/bin/env smallblock\n", "\u{feff}#!smallblock\n"].iter().enumerate()
    {
        for (ending, flag) in [("\n", "--script"), ("\r\n", "--script"), ("\r", "--script"), ("\r\n", "--module")] {
            let source = format!("{start}print(`a\nb`.length) // three\n  throw 1\n").replace('\n', ending);
            let result = run(&format!("start{index}"), flag, &[("a.js", &source)]);
            assert_eq!(result, (false, "3\nUncaught 1\na.js:4:3\n  throw 1\n  ^\n".into()), "{source:?}");
        }
    }
}

#[test]
fn a_byte_order_mark_takes_no_column() {
    let files = [("a.js", "\u{feff}import b from './b.json' with { type: 'json' }; throw b;"), ("b.json", "\u{feff}1")];
    let (_, text) = run("mark", "--module", &files);
    assert!(text.starts_with("Uncaught 1\na.js:1:49\n"), "{text}");
}

#[test]
fn scripts_share_one_global_scope_and_jobs_run_last() {
    let output = Command::new(env!("CARGO_BIN_EXE_smallblock"))
        .arg("--script")
        .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/js/prelude.js"))
        .args(["-e", "Promise.resolve('job').then(console.log); console.log(typeof assert)"])
        .output()
        .unwrap();
    assert_eq!((output.status.code(), &*output.stdout), (Some(0), &b"function\njob\n"[..]));
}
