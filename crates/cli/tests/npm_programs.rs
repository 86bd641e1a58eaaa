//! Programs from npm, unmodified, must print and write what they do on Node, and exit as they do there.

mod packages;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

const PACKAGES: [&str; 4] = ["acorn@8.19.2", "js-yaml@4.4.0", "marked@15.0.12", "typescript@5.9.3"];

static INSTALLED: LazyLock<PathBuf> = LazyLock::new(|| packages::install("npm-programs", &PACKAGES));

#[derive(Debug, PartialEq)]
struct Effects {
    code: Option<i32>,
    output: String,
    errors: String,
    /// What is in the folder `out`.
    written: BTreeMap<PathBuf, String>,
}

/// Runs a package's command in a fresh folder with these files. The first is also standard input.
fn effects(engine: &str, command: &str, files: &[(&str, &str)]) -> Effects {
    let mut words = command.split(' ');
    let program = words.next().unwrap();
    let folder = INSTALLED.join(format!("run-{program}"));
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(folder.join("out")).unwrap();
    for (name, text) in files {
        fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        fs::write(folder.join(name), text).unwrap();
    }
    let mut process = Command::new(engine);
    process.current_dir(&folder).arg(INSTALLED.join("node_modules/.bin").join(program)).args(words);
    let finished = process.stdin(File::open(folder.join(files[0].0)).unwrap()).output().unwrap();
    let paths = fs::read_dir(folder.join("out")).unwrap().map(|entry| entry.unwrap().path());
    Effects {
        code: finished.status.code(),
        output: String::from_utf8(finished.stdout).unwrap(),
        errors: String::from_utf8(finished.stderr).unwrap(),
        written: paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect(),
    }
}

/// Each command comes with its exit code.
fn check(files: &[(&str, &str)], commands: &[(&str, i32)]) {
    for &(command, code) in commands {
        let ours = effects(env!("CARGO_BIN_EXE_smallblock"), command, files);
        assert_eq!(ours, effects("node", command, files), "{command}");
        assert_eq!(ours.code, Some(code), "{command}");
    }
}

#[test]
fn tsc_compiles_a_project_and_reports_its_errors() {
    let files = [
        ("tsconfig.json", include_str!("../../../bench/host/project/tsconfig.json")),
        ("src/events.ts", include_str!("../../../bench/host/project/src/events.ts")),
        ("src/stock.ts", include_str!("../../../bench/host/project/src/stock.ts")),
        ("src/main.ts", include_str!("../../../bench/host/project/src/main.ts")),
        ("wrong/tsconfig.json", r#"{ "compilerOptions": { "lib": ["es5"], "types": [], "outDir": "../out" } }"#),
        ("wrong/é.ts", "\u{feff}const count: number = 'é';\r\n"),
    ];
    check(&files, &[("tsc -p .", 0), ("tsc -p wrong --pretty", 2), ("tsc -p none", 1)]);
}

#[test]
fn acorn_parses() {
    let files = [("a.js", "class É { #x = 1n; m = () => `${/a/v}` }"), ("wrong.js", "let let;\n(")];
    let commands = [("acorn --ecma2024 --locations a.js", 0), ("acorn --ecma2024 --tokenize", 0)];
    check(&files, &commands);
    check(&files, &[("acorn --ecma2024 wrong.js", 1), ("acorn --unknown", 1), ("acorn --help", 0)]);
}

#[test]
fn js_yaml_converts() {
    let files = [
        ("a.yaml", "é: [1, 2.5]\nwhen: 2001-02-03\nbytes: !!binary aGk=\n"),
        ("a.json", "{\"a\": [null]}"),
        ("wrong.yaml", "a: ["),
    ];
    check(&files, &[("js-yaml a.yaml", 0), ("js-yaml", 0), ("js-yaml a.json", 0), ("js-yaml --help", 0)]);
    check(&files, &[("js-yaml wrong.yaml", 1), ("js-yaml none.yaml", 2), ("js-yaml --unknown", 2)]);
}

#[test]
fn marked_renders() {
    let files = [("a.md", "# É\n\n*a*\nb\n\n| a |\n| - |\n| 1 |\n"), ("options.json", "{ \"breaks\": true }")];
    check(&files, &[("marked", 0), ("marked -i a.md -o out/a.html", 0), ("marked --tokens -s *a*", 0)]);
    check(&files, &[("marked -c options.json a.md", 0), ("marked --version", 0), ("marked -i none.md", 1)]);
}
