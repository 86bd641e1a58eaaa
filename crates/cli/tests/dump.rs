//! `smallblock dump`. Trees are compared with those of acorn, which the engine itself runs.

mod packages;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use smallblock::Context;
use smallblock::debug::{self, Source, Stage};

static PACKAGES: LazyLock<PathBuf> =
    LazyLock::new(|| packages::install("dump", &["acorn@8.19.2", "lodash@4.18.1", "marked@15.0.12"]));

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn smallblock<'a>(arguments: impl IntoIterator<Item = &'a str>) -> Output {
    Command::new(env!("CARGO_BIN_EXE_smallblock")).current_dir(repository("")).args(arguments).output().unwrap()
}

fn stdout<'a>(arguments: impl IntoIterator<Item = &'a str>) -> String {
    let output = smallblock(arguments);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn dump(stage: Stage, text: &str, is_module: bool) -> smallblock::Result<String> {
    let source = Source { name: "test.js", text, is_module };
    Context::new().scope(|scope| debug::dump(scope, stage, source)).map(|dump| dump.to_string())
}

/// Gives how many files acorn accepts. The other stages must accept whatever has a tree.
fn compare_with_acorn(name: &str, files: &[PathBuf]) -> usize {
    let line = |file: &PathBuf| {
        let text = std::fs::read_to_string(file).unwrap();
        let is_flagged = text.lines().any(|line| line.starts_with("flags:") && line.contains("module"));
        let is_module = is_flagged || file.extension().is_some_and(|it| it == "mjs");
        let tree = dump(Stage::Ast, &text, is_module).ok().inspect(|_| {
            for stage in [Stage::Scopes, Stage::Bytecode] {
                dump(stage, &text, is_module).unwrap();
            }
        });
        format!("[{file:?},{is_module},{}]\n", tree.as_deref().map_or("null", str::trim_end))
    };
    let (lines, acorn) = (PACKAGES.join(name), PACKAGES.join("node_modules/acorn"));
    std::fs::write(&lines, String::from_iter(files.iter().map(line))).unwrap();
    let report = stdout(["tests/dump/compare.cjs", acorn.to_str().unwrap(), lines.to_str().unwrap()]);
    report.trim().parse().unwrap_or_else(|_| panic!("{report}"))
}

#[test]
fn awkward_syntax_has_acorns_tree() {
    assert_eq!(compare_with_acorn("awkward", &["tests/dump/script.js", "tests/dump/module.mjs"].map(repository)), 2);
}

#[test]
fn real_libraries_have_acorns_tree() {
    let files = ["acorn/dist/acorn.mjs", "lodash/lodash.js", "lodash/lodash.min.js", "marked/lib/marked.umd.js"];
    assert_eq!(compare_with_acorn("libraries", &files.map(|file| PACKAGES.join("node_modules").join(file))), 4);
}

fn scripts_under(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let paths = entries.flat_map(|path| if path.is_dir() { scripts_under(&path) } else { vec![path] });
    paths.filter(|path| path.extension().is_some_and(|it| it == "js")).collect()
}

#[test]
fn a_sample_of_test262_has_acorns_tree() {
    let cached = || std::env::home_dir().unwrap_or_default().join(".cache/smallblock/test262");
    let checkout = std::env::var_os("TEST262_DIR").map_or_else(cached, PathBuf::from);
    let mut files = scripts_under(&checkout.join("test/language"));
    if files.is_empty() {
        return eprintln!("NOT COMPARED: `cargo xtask test262` has not fetched the suite");
    }
    files.sort();
    let sample = Vec::from_iter(files.into_iter().step_by(20));
    assert!(compare_with_acorn("test262", &sample) > sample.len() / 2);
}

/// Output that ends with `...` is the start of what the command prints.
#[test]
fn the_page_shows_what_the_commands_print() {
    let page = std::fs::read_to_string(repository("docs/dump.md")).unwrap();
    assert!(page.contains(&std::fs::read_to_string(repository("tests/dump/counter.js")).unwrap()));
    let examples = Vec::from_iter(page.split("```console\n$ smallblock ").skip(1));
    assert_eq!(examples.len(), 4);
    for example in examples {
        let (command, shown) = example.split("```").next().unwrap().split_once('\n').unwrap();
        let printed = stdout(command.split(' '));
        match shown.strip_suffix("...\n") {
            Some(start) => assert_eq!(&printed[..start.len()], start),
            None => assert_eq!(printed, shown),
        }
    }
}

#[test]
fn the_grammar_decides_what_a_token_is() {
    let tokens = dump(Stage::Tokens, "'😀'.if / /[/]/ /* c */\r\n`a${1n}\nb`; if (0);", false).unwrap();
    let tokens = Vec::from_iter(tokens.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ")));
    let expected = "1:1 String '😀'|1:5 Punctuator .|1:6 Identifier if|1:9 Punctuator /|1:11 RegExp /[/]/|\
                    2:1 Template `a${|2:5 BigInt 1n|2:7 Template }\\nb`|3:3 Punctuator ;|3:5 Keyword if";
    assert_eq!(tokens[..10].join("|"), expected);
}

#[test]
fn scopes_say_where_each_kind_of_variable_lives() {
    let expected = std::fs::read_to_string(repository("tests/dump/scopes.expected")).unwrap();
    assert_eq!(stdout(["dump", "scopes", "--module", "tests/dump/scopes.js"]), expected);
}

#[test]
fn a_bad_file_is_reported_and_nothing_is_printed() {
    for (file, complaint) in
        [("tests/dump/scopes.js", "SyntaxError: Cannot use import"), ("absent.js", "Cannot read absent.js")]
    {
        let output = smallblock(["dump", "ast", file]);
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(1), &[][..]));
        assert!(String::from_utf8_lossy(&output.stderr).contains(complaint));
    }
}

#[test]
fn a_tree_that_is_too_deep_is_a_range_error() {
    let error = dump(Stage::Ast, &("a+".repeat(200_000) + "a"), false).unwrap_err();
    assert!(error.to_string().starts_with("RangeError"), "{error}");
}
