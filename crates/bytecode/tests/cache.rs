//! Whatever the bytes are, a loaded program is refused or has the code that its source compiles to.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use smallblock_bytecode::{FunctionInfo, Goal, Options, Program, SourceFile, StackLimit, Unsupervised, disassemble};

const SCRIPT: &str = r#"
    var total = 0n;
    function outer(a, { b = () => a } = {}) {
        let later = function own(n) { return n ? own(n - 1) + later + b : tag`x${n}\u{1F600}` };
        class Box extends Object { #size = [1, , 'é']; static { a++ } get size() { return () => this.#size + super.x } }
        with (a) for (const item of a) try { (async x => await item + x)() } finally { switch (a) { case 1: case 2: case 3: case 4: } }
        return function* () { yield eval('later') + -0.5 };
    }
    (function () { const kept = { one: 1, two() { return kept } } })();
"#;
const MODULE: &str =
    "import a, * as b from 'a' with { type: 'json' }; export * from 'b'; export let c = () => a + b + c;";

fn options() -> Options<'static> {
    Options {
        stack_limit: StackLimit::below_here(1 << 20).0,
        supervisor: &Unsupervised,
        validate_regexp: |_, _| Ok(()),
    }
}

fn file(text: &str) -> Arc<SourceFile> {
    SourceFile::new("test.js", text.as_bytes())
}

fn compile(text: &str, goal: Goal) -> Program {
    Program::compile(&file(text), goal, options()).unwrap()
}

fn load(bytes: Vec<u8>) -> Option<Program> {
    Program::load(&file(SCRIPT), Goal::Script, bytes)
}

/// All that is known of the functions down to `depth`, which this compiles or loads.
fn listing(info: &FunctionInfo, depth: usize) -> String {
    let FunctionInfo { span, name, inferred_name, length, kind, is_strict, is_async, is_generator, .. } = info;
    let head = format!("{span:?} {name} {inferred_name:?} {length} {kind:?} {is_strict} {is_async} {is_generator}\n");
    let Some(depth) = depth.checked_sub(1) else { return head };
    let code = info.code(options()).unwrap();
    let inner: String = code.functions.iter().map(|inner| listing(inner, depth)).collect();
    format!(
        "{head}{}{:?} {:?} {}\n{inner}",
        disassemble(code),
        code.constants,
        code.positions,
        code.expected_properties
    )
}

fn whole(program: &Program) -> String {
    listing(program.root.function(), usize::MAX)
}

#[test]
fn functions_that_the_bytes_lack_are_compiled_and_can_be_added() {
    for (text, goal) in [(SCRIPT, Goal::Script), (MODULE, Goal::Module)] {
        let (expected, mut bytes) = (whole(&compile(text, goal)), compile(text, goal).to_bytes());
        let load = |bytes: &[u8]| Program::load(&file(text), goal, bytes.to_vec()).unwrap();
        for depth in 1..6 {
            assert_eq!(whole(&load(&bytes)), expected);
            let program = load(&bytes);
            assert_eq!(program.to_bytes(), bytes, "what was not used is kept");
            listing(program.root.function(), depth);
            assert_eq!(program.has_grown(), program.to_bytes() != bytes);
            bytes = program.to_bytes();
        }
        let program = load(&bytes);
        assert_eq!(whole(&program), expected);
        assert!(!program.has_grown());
    }
}

#[test]
fn another_source_or_goal_and_any_truncation_are_refused() {
    let bytes = compile(SCRIPT, Goal::Script).to_bytes();
    assert!(Program::load(&file(&SCRIPT.replace("0n", "1n")), Goal::Script, bytes.clone()).is_none());
    assert!(Program::load(&file(SCRIPT), Goal::Module, bytes.clone()).is_none());
    assert!((0..bytes.len()).all(|length| load(bytes[..length].to_vec()).is_none()));
}

#[test]
fn damage_to_any_byte_is_found_and_repaired() {
    let program = compile(SCRIPT, Goal::Script);
    listing(program.root.function(), 2);
    let (bytes, expected) = (program.to_bytes(), whole(&program));
    for index in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[index] ^= 1 << (index % 8);
        let Some(program) = load(damaged) else { continue };
        assert_eq!(whole(&program), expected, "byte {index}");
        let repaired = load(program.to_bytes()).unwrap();
        assert_eq!(whole(&repaired), expected, "byte {index}");
    }
}

#[test]
fn hints_are_restored_and_only_new_bits_count_as_growth() {
    let set =
        |program: &Program, bits| program.root.function().code(options()).unwrap().hints.swap(bits, Ordering::Relaxed);
    let program = compile(SCRIPT, Goal::Script);
    set(&program, 0b011);
    let program = load(program.to_bytes()).unwrap();
    assert_eq!(set(&program, 0b001), 0b011);
    assert!(!program.has_grown());
    set(&program, 0b101);
    assert!(program.has_grown());
    assert_eq!(set(&load(program.to_bytes()).unwrap(), 0), 0b101);
}
