//! `smallblock explain`. Nothing here depends on times, or on the order that they give.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::tempdir;

fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/explain").join(path)
}

/// Runs the command with `source` as `main.js`, in a folder that also holds its code cache.
fn in_folder(folder: &Path, source: &str, arguments: &[&str]) -> Output {
    fs::write(folder.join("main.js"), source).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_smallblock"));
    command.current_dir(folder).env("SMALLBLOCK_CACHE_DIR", folder.join("cache")).args(arguments).output().unwrap()
}

fn smallblock(source: &str, arguments: &[&str]) -> Output {
    in_folder(tempdir().unwrap().path(), source, arguments)
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

/// The report, and what the program printed.
fn explain(source: &str, options: &[&str]) -> (Value, String) {
    let output = smallblock(source, &[&["explain", "main.js", "--json"], options].concat());
    assert!(output.status.success(), "{}", text(&output.stderr));
    (serde_json::from_slice(&output.stdout).unwrap(), text(&output.stderr).into())
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

/// A file starts with part of a finding's message and advice. A comment marks its line with `here`, and those that made its
/// shapes with `made`. Each `// fix:` follows the advice, by replacing the line above.
fn check_planted(source: &str) -> Result<(), String> {
    let header = |name| source.lines().find_map(|line| line.strip_prefix(name)).unwrap();
    let marked = |word: &str| {
        let has_mark =
            |line: &str| line.split_once("; // ").or(line.split_once("} // ")).is_some_and(|it| it.1.contains(word));
        BTreeSet::from_iter((1..).zip(source.lines()).filter(|it| has_mark(it.1)).map(|it| it.0))
    };
    let (report, printed) = explain(source, &[]);
    let finding =
        items(&report["findings"]).find(|it| it["message"].as_str().unwrap().starts_with(header("// message: ")));
    let finding = finding.ok_or_else(|| format!("no such finding in {:#}", report["findings"]))?;
    let line = |place: &Value| place["line"].as_u64().unwrap();
    let origins = BTreeSet::from_iter(items(&finding["shapes"]).flat_map(|shape| items(&shape["madeAt"])).map(line));
    let is_advised = finding["advice"].as_str().unwrap().contains(header("// advice: "));
    if (BTreeSet::from([line(&finding["place"])]), origins, is_advised) != (marked("here"), marked("made"), true) {
        return Err(format!("wrong lines or advice in {finding:#}"));
    }

    let mut fixed = Vec::new();
    for line in source.lines() {
        match line.trim_start().strip_prefix("// fix:") {
            Some(replacement) => *fixed.last_mut().unwrap() = replacement,
            None => fixed.push(line),
        }
    }
    let (report, printed_when_fixed) = explain(&fixed.join("\n"), &[]);
    assert_eq!(printed_when_fixed, printed, "{source}");
    if report["findings"] == json!([]) { Ok(()) } else { Err(format!("the fix leaves {:#}", report["findings"])) }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn planted_problems_are_found_on_their_lines_and_the_advice_removes_them() {
    let files = Vec::from_iter(fs::read_dir(fixture("planted")).unwrap().map(|entry| entry.unwrap().path()));
    let check =
        |file: &PathBuf| check_planted(&fs::read_to_string(file).unwrap()).err().map(|it| format!("{file:?}: {it}\n"));
    assert!(files.len() > 20);
    let failures = String::from_iter(files.iter().filter_map(check));
    assert!(failures.is_empty(), "{failures}");
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_report_counts_functions_tiers_and_collections() {
    let source = "function hot(n) { return [n, n]; }
        function cold() {}
        function unused() { return () => {}; }
        const kept = [];
        for (let i = 0; i < 400000; i++) kept[i & 255] = hot(i);
        cold();";
    let (report, _) = explain(source, &[]);
    let pipeline = &report["pipeline"];
    assert_eq!([&pipeline["scripts"], &pipeline["functionsRun"], &pipeline["functionsNeverCompiled"]], [1, 2, 1]);
    assert!(report["collections"]["minor"].as_u64() > Some(0));
    let hot = |report: &Value| items(&report["functions"]).find(|it| it["name"] == "hot").unwrap().clone();
    assert_eq!((&hot(&report)["tier"], &hot(&report)["place"]["file"]), (&json!("optimizer"), &json!("main.js")));
    assert!(hot(&report)["tierSinceMs"].as_f64() >= hot(&report)["firstRunMs"].as_f64());
    assert_eq!(hot(&explain(source, &["--max-tier=baseline"]).0)["tier"], "baseline");
}

#[test]
fn a_second_run_counts_the_code_cache() {
    let (folder, source) =
        (tempdir().unwrap(), String::from_iter((0..2000).map(|it| format!("function f{it}() {{}} f{it}();\n"))));
    let cached = [(); 2].map(|()| {
        let output = in_folder(folder.path(), &source, &["explain", "--json", "main.js"]);
        serde_json::from_slice::<Value>(&output.stdout).unwrap()["pipeline"]["cachedScripts"].clone()
    });
    assert_eq!(cached, [0, 1]);
}

#[test]
fn shapes_are_told_apart_after_their_ids_are_reused() {
    let source = "for (let i = 0; i < 3000; i++) new (class { ['old' + i] = 1; })();
        for (let i = 0; i < 40; i++) new ArrayBuffer(8 << 20);
        for (const pair of [{ left: 1, right: 2 }, { right: 1, left: 2 }]) pair.left;";
    let (report, _) = explain(source, &["--max-heap=32M"]);
    assert!(report["collections"]["full"].as_u64() > Some(0));
    let finding = items(&report["findings"]).find(|it| it["place"]["line"] == 3).unwrap();
    assert_eq!(
        Vec::from_iter(items(&finding["shapes"]).map(|it| &it["description"])),
        ["{left, right}", "{right, left}"]
    );
}

#[test]
fn recording_calls_no_getter_or_trap_and_keeps_no_evaluated_string() {
    let source = "const handler = new Proxy({}, { get: (_, trap) => trap === 'get' ? () => 1 : console.log(trap) });
        class Sly { static get name() { console.log('name'); } }
        Object.defineProperty(Sly.prototype, 'constructor', { get() { console.log('constructor'); } });
        const read = (item) => item.size + 1;
        for (let i = 0; i < 3000; i++) read({ size: i });
        [new Sly(), Object.create(new Proxy({}, handler)), new Proxy({}, handler)].forEach(read);
        for (let i = 0; i < 200; i++) (0, eval)(`(() => ${i})() // ${'x'.repeat(100000)}`);
        console.log('done');";
    assert_eq!(explain(source, &["--max-heap=8M"]).1, "done\n");
}

#[test]
fn the_program_gets_its_arguments_and_gives_its_exit_code() {
    let source = "console.log(process.argv.slice(2).join()); process.exit(3);";
    let output = smallblock(source, &["explain", "main.js", "--top=1", "--", "--port", "80"]);
    assert_eq!((output.status.code(), text(&output.stderr)), (Some(3), "--port,80\n"));
    assert!(text(&output.stdout).ends_with("Findings: none\n"));
}

#[test]
fn a_program_that_throws_still_has_a_report() {
    let output = smallblock("const o = { a: 1, b: 2 }; delete o.a; /* \x1b[2J */ null.x", &["explain", "main.js"]);
    assert!(output.status.code() == Some(1) && text(&output.stderr).starts_with("Uncaught TypeError"));
    assert!(text(&output.stdout).contains("1. `delete o.a` put 1 object in dictionary mode"));
    assert!(!output.stdout.contains(&0x1b), "source text must not reach the terminal as a command");
}

#[test]
fn a_subcommand_gives_the_same_version_as_the_command() {
    for arguments in [&["explain", "-v"][..], &["dump", "ir", "-v"]] {
        assert_eq!(text(&smallblock("", arguments).stdout), text(&smallblock("", &["-v"]).stdout));
    }
}

#[test]
fn wrong_arguments_are_refused_before_anything_runs() {
    assert_eq!(smallblock("", &["explain", "--json"]).status.code(), Some(9));
    let help = smallblock("", &["explain", "--help"]).stdout;
    for option in ["--cpu-prof", "--cpu-prof-dir=a", "--cpu-prof-name=a", "--cpu-prof-interval=99", "--completions=zsh"]
    {
        assert_eq!(smallblock("", &["explain", option, "main.js"]).status.code(), Some(9), "{option}");
        assert!(!text(&help).contains(option.split('=').next().unwrap()), "{option}");
    }
    let output = smallblock("console.log('ran')", &["explain", "main.js", "--html", "absent/page.html"]);
    assert_eq!((output.status.code(), text(&output.stdout)), (Some(1), ""));
    assert!(text(&output.stderr).starts_with("smallblock: Cannot write absent/page.html"));
}

fn percent_decoded(encoded: &str) -> Vec<u8> {
    let mut pieces = encoded.split('%');
    let first = pieces.next().unwrap().bytes();
    first
        .chain(pieces.flat_map(|it| [u8::from_str_radix(&it[..2], 16).unwrap()].into_iter().chain(it[2..].bytes())))
        .collect()
}

/// The text that the page's body ends up with.
fn in_chromium(page: &Path) -> String {
    let mut chromium = Command::new("chromium");
    chromium.args(["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"]);
    chromium.args(["--disable-component-update", "--disable-sync", "--window-size=1400,900", "--dump-dom"]);
    // Chromium refuses to start its sandbox as root.
    chromium.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    chromium.arg(format!("--user-data-dir={}", page.with_file_name("profile").display())).arg(page);
    let output = chromium.output().expect("this test needs chromium on PATH");
    let body = text(&output.stdout).split_once("<body>").and_then(|it| it.1.split_once("</body>"));
    body.unwrap_or_else(|| panic!("{}", text(&output.stderr))).0.into()
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_page_links_its_parts_and_keeps_script_text_as_text() {
    let (folder, source) = (tempdir().unwrap(), fs::read_to_string(fixture("hostile.js")).unwrap());
    let path = folder.path().join("page.html");
    fs::write(&path, "an earlier page").unwrap();
    assert!(in_folder(folder.path(), &source, &["explain", "main.js", "--html", "page.html"]).status.success());
    let (page, tourist) = (fs::read_to_string(&path).unwrap(), fs::read_to_string(fixture("tourist.js")).unwrap());
    assert!(page.starts_with("<!doctype html>"));
    fs::write(&path, page.replace("</body>", &format!("<script type=module>{tourist}</script></body>"))).unwrap();

    let seen: Value = serde_json::from_slice(&percent_decoded(in_chromium(&path).trim())).unwrap();
    let has = |part: &str, wanted: &str| items(&seen[part]).any(|it| it.as_str().unwrap().contains(wanted));
    assert_eq!(seen["error"], Value::Null);
    assert_eq!((&seen["injected"], &seen["title"]), (&json!(0), &json!("main.js: smallblock explain")));
    assert_eq!(seen["firstLine"], format!("1{}", source.lines().next().unwrap()));
    let lines = ["findingLine", "originLine", "listingLine", "deoptimizationLine"].map(|it| seen[it][0].clone());
    assert_eq!(lines, ["4", "7", "6", "4"]);
    assert!(has("bytecode", "GetProperty") && has("machineCode", "cmp dword ptr"), "{seen:#}");
    assert!(
        has("markedShapes", "<img src=x") && has("lanes", "read: optimizer") && has("functions", "read"),
        "{seen:#}"
    );
}
