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

/// A line without what differs between runs and machines: times, shares, sizes of code, addresses and a finding's rank.
fn steady(line: &str) -> String {
    let words = Vec::from_iter(line.split_whitespace());
    let varies = |index: usize| {
        let (word, next) = (words[index], words.get(index + 1).map_or("", |it| it.trim_end_matches([',', ';', ')'])));
        let is_rank = index == 0 && word.strip_suffix('.').is_some_and(|it| it.parse::<u32>().is_ok());
        is_rank || word.starts_with("0x") || word.ends_with('%') && word.len() > 1 || ["ms", "bytes"].contains(&next)
    };
    if !(0..words.len()).any(varies) {
        return line.into();
    }
    Vec::from_iter((0..words.len()).map(|index| if varies(index) { "#" } else { words[index] })).join(" ")
}

/// A line of `...` stands for any lines. Rows of the table of functions may come in any order.
fn check_example(command: &str, shown: &str) {
    let printed = Vec::from_iter(stdout(command.split(' ')).lines().map(steady));
    let shown = Vec::from_iter(shown.lines().map(steady));
    let (rows, shown): (Vec<_>, Vec<_>) = shown.into_iter().partition(|line| line.starts_with("# ms #"));
    let report = format!("`smallblock {command}` prints\n{}", printed.join("\n"));
    assert!(rows.iter().all(|row| printed.contains(row)), "{report}");
    let printed = Vec::from_iter(printed.into_iter().filter(|line| !line.starts_with("# ms #")));
    let parts = Vec::from_iter(shown.split(|line| line == "..."));
    assert!(printed.starts_with(parts[0]) && printed.ends_with(parts[parts.len() - 1]), "{report}");
    assert!(parts.len() > 1 || printed == shown, "{report}");
    for part in parts.into_iter().filter(|part| !part.is_empty()) {
        assert!(printed.windows(part.len()).any(|window| window == part), "{report}\nwhich lacks\n{}", part.join("\n"));
    }
}

fn check_page(page: &str, program: &str, count: usize) {
    let page = std::fs::read_to_string(repository(page)).unwrap();
    assert!(page.contains(&std::fs::read_to_string(repository(program)).unwrap()));
    let examples = Vec::from_iter(page.split("```console\n$ smallblock ").skip(1));
    assert_eq!(examples.len(), count);
    for example in examples {
        let (command, shown) = example.split("```").next().unwrap().split_once('\n').unwrap();
        check_example(command, shown);
    }
}

#[test]
fn the_page_shows_what_the_commands_print() {
    check_page("docs/dump.md", "tests/dump/counter.js", 4);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_tour_shows_what_the_commands_print() {
    check_page("docs/tour.md", "tests/dump/tour.js", 9);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn compiled_code_is_chosen_by_name_and_an_absence_is_explained() {
    let titles = |arguments: &[&str]| {
        let listing = stdout(["dump"].into_iter().chain(arguments.iter().copied()).chain(["tests/dump/tour.js"]));
        let titles = listing.lines().filter(|line| line.starts_with("baseline") || line.starts_with("optimized"));
        std::collections::BTreeSet::from_iter(titles.map(|line| line.split(" at ").next().unwrap().to_owned()))
    };
    assert!(titles(&["asm", "--function", "norm"]).iter().eq(["baseline norm", "optimized norm"]));
    assert!(titles(&["ir"]).iter().eq(["optimized (top level)", "optimized norm"]));
    let output = smallblock(["dump", "ir", "tests/dump/tour.js", "--function", "absent"]);
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(1), &[][..]));
    assert!(String::from_utf8_lossy(&output.stderr).contains("no function named absent was optimized"));
}

#[test]
#[cfg(target_arch = "x86_64")]
fn jump_tables_and_constants_are_not_disassembled() {
    let program = "function pick(n) { switch (n) { case 0: return 0.5; case 1: return n * 1.5; case 2: return -n / 3;
        case 3: return 4; case 4: return 5; case 5: return 6; } } for (let i = 0; i < 9000; i++) pick(i % 7);";
    let listing = stdout(["dump", "asm", "--function", "pick", "-e", program]);
    assert!(listing.contains("optimized pick") && listing.contains("Switch"), "{listing}");
    assert!(!listing.contains("(bad)") && !listing.contains("add [rax], al"), "{listing}");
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
