//! Native addons, compiled from C or installed from npm. Each `.expected` file is what Node 26 prints.
//!
//! With `ADDON_REFERENCE` set to the path of a `node`, the same tests check that.

#![cfg(target_os = "linux")]

mod packages;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

const SMALLBLOCK: &str = env!("CARGO_BIN_EXE_smallblock");

static PACKAGES: LazyLock<PathBuf> = LazyLock::new(|| {
    packages::install(
        "addons",
        &["node-api-headers@1.9.0", "@node-rs/crc32@1.10.8", "@node-rs/xxhash@1.7.8", "chrome-remote-interface@0.34.0"],
    )
});

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn stdout(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{command:?}: {status}\n{}", String::from_utf8_lossy(&[&*stdout, &stderr].concat()));
    String::from_utf8(stdout).unwrap()
}

fn compile(source: &str, name: &str, options: &[&str]) -> PathBuf {
    let (addon, headers) = (PACKAGES.join(name), PACKAGES.join("node_modules/node-api-headers/include"));
    let mut compiler = Command::new("cc");
    compiler.args(["-shared", "-fPIC", "-pthread", "-Werror", "-I"]).arg(headers).args(options);
    stdout(compiler.arg(repository(source)).arg("-o").arg(&addon));
    addon
}

/// `options` are the engine's, which Node does not get.
fn run(options: &[&str], script: &str) -> Command {
    let reference = std::env::var_os("ADDON_REFERENCE");
    let mut command = Command::new(reference.as_deref().unwrap_or(SMALLBLOCK.as_ref()));
    command.args(if reference.is_some() { &[] } else { options }).arg(repository(script));
    command
}

fn check(name: &str, options: &[&str], arguments: &[&Path]) {
    let actual = stdout(run(options, &format!("tests/addons/{name}.cjs")).args(arguments));
    let expected = std::fs::read_to_string(repository(&format!("tests/addons/{name}.expected"))).unwrap();
    for (index, (actual, expected)) in actual.lines().zip(expected.lines()).enumerate() {
        assert_eq!(actual, expected, "line {} of {name}.expected, with {options:?}", index + 1);
    }
    assert_eq!(actual, expected);
}

#[test]
fn the_example_runs() {
    let addon = compile("examples/addon/addon.c", "example.node", &["-Wall"]);
    assert_eq!(
        stdout(run(&[], "examples/addon/main.cjs").arg(addon)),
        "5\n1 2\nTypeError: A number was expected\n1229\n"
    );
}

#[test]
fn the_binary_exports_every_function_of_the_headers_and_little_else() {
    let definitions = PACKAGES.join("node_modules/node-api-headers/def/node_api.def");
    let definitions = std::fs::read_to_string(definitions).unwrap();
    let is_api = |name: &&str| name.starts_with("napi_") || name.starts_with("node_api_");
    let declared = BTreeSet::from_iter(definitions.lines().filter(is_api));
    let symbols = stdout(Command::new("nm").args(["--dynamic", "--defined-only", "--format=just-symbols", SMALLBLOCK]));
    let exported = BTreeSet::from_iter(symbols.lines());
    assert_eq!(declared.len(), 155);
    assert_eq!(Vec::from_iter(declared.difference(&exported)), [&""; 0]);
    assert!(exported.len() < declared.len() + 20, "{:?}", exported.difference(&declared));
}

#[test]
fn statuses_and_results_are_nodes() {
    let addon = compile("tests/addons/values.c", "values.node", &["-Wall"]);
    for options in [&[][..], &["--stress=jit"], &["--stress=gc"]] {
        check("values", options, &[&addon]);
    }
}

#[test]
fn finalizers_threads_and_hooks_behave_as_in_node() {
    check("lifetime", &[], &[&compile("tests/addons/lifetime.c", "lifetime.node", &["-Wall"])]);
}

#[test]
fn a_script_cannot_break_what_a_correct_addon_relies_on() {
    let addon = compile("tests/addons/hazards.c", "hazards.node", &["-Wall"]);
    for options in [&["--timeout=60000"][..], &["--timeout=60000", "--stress=jit"]] {
        check("hazards", options, &[&addon]);
    }
}

#[test]
fn a_debugger_sees_no_memory_that_an_addon_has_freed() {
    let addon = compile("tests/addons/hazards.c", "debugged.node", &[]);
    let mut node = Command::new(std::env::var_os("NODE").unwrap_or("node".into()));
    node.arg(repository("tests/addons/debugger.cjs")).arg(addon);
    stdout(node.env("NODE_PATH", PACKAGES.join("node_modules")).env("SMALLBLOCK", SMALLBLOCK));
}

#[test]
fn a_fatal_error_aborts() {
    let addon = compile("tests/addons/lifetime.c", "fatal.node", &[]);
    let output =
        run(&[], "tests/addons/lifetime.cjs").arg(addon).arg("fatal_error").current_dir(&*PACKAGES).output().unwrap();
    assert_eq!(output.status.code(), None);
    assert!(String::from_utf8_lossy(&output.stderr).contains("FATAL ERROR: here it broke\n"));
}

#[test]
fn an_addon_may_register_from_a_constructor_and_other_files_are_refused() {
    let legacy = compile("tests/addons/legacy.c", "legacy.node", &[]);
    check("legacy", &[], &[&legacy, &compile("tests/addons/legacy.c", "silent.node", &["-DSILENT"])]);
}

#[test]
fn prebuilt_addons_from_npm_give_nodes_results() {
    check("prebuilt", &[], &[&PACKAGES]);
}
