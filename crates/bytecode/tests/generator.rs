//! The code generated for small programs, and the generator's limits.

use std::sync::Arc;

use insta::assert_snapshot;
use smallblock_bytecode::{
    CompileError, FunctionInfo, Goal, Options, Program, SourceFile, StackLimit, Unsupervised, compile_eval,
    disassemble, verify,
};

fn options() -> Options<'static> {
    Options {
        stack_limit: StackLimit::below_here(1 << 20).0,
        supervisor: &Unsupervised,
        validate_regexp: |_, _| Ok(()),
    }
}

fn compile_script(source: Arc<SourceFile>, options: Options<'_>) -> Result<Arc<FunctionInfo>, CompileError> {
    Program::compile(&source, Goal::Script, options).map(|program| program.root.function().clone())
}

fn file(text: &str) -> Arc<SourceFile> {
    SourceFile::new("test.js", text.as_bytes())
}

/// The disassembly of every function inside `outer`.
fn inner_functions(outer: &FunctionInfo) -> String {
    let listing = |function: &Arc<FunctionInfo>| {
        let code = function.code(options()).unwrap();
        assert_eq!(verify(code), Ok(()));
        format!("function {}\n{}{}", function.name, disassemble(code), inner_functions(function))
    };
    outer.code(options()).unwrap().functions.iter().map(listing).collect()
}

fn listing(text: &str) -> String {
    inner_functions(&compile_script(file(text), options()).unwrap())
}

#[test]
fn locals_are_operands_and_conditions_are_jumps() {
    assert_snapshot!(listing(
        "function sum(a) { let s = 0; for (let i = 0; i < a.length && s != null; i++) s += a[i]; return s }"
    ));
}

#[test]
fn an_operand_is_copied_only_if_it_is_assigned_later() {
    assert_snapshot!(listing("function f(a, b) { a = a + (b = 1); b = b + (b = 2); a = b || a; return a.m(a++) }"));
}

#[test]
fn only_captured_variables_get_slots_and_checks() {
    assert_snapshot!(listing(
        "function f(a) { function early() { return c } const c = a; var v = 1, w; return () => w = c + v }"
    ));
}

#[test]
fn jumps_close_iterators_and_run_finally_blocks() {
    assert_snapshot!(listing("function f(list) { for (const x of list) try { if (x) return x } finally { g() } }"));
}

#[test]
fn dense_switches_use_a_table() {
    assert_snapshot!(listing(
        "function f(x) { switch (x) { case 1: case 2: return [x]; case 3: break; case 5: return { x } } }"
    ));
}

#[test]
fn classes_keep_fields_and_private_names_in_scopes() {
    assert_snapshot!(listing(
        "function f(B) { return class extends B { #x = 1; constructor() { super(); this.y = super.z } #m() { this.#m(this.#x) } } }"
    ));
}

#[test]
fn arguments_are_not_made_until_needed() {
    assert_snapshot!(listing("function f() { return arguments.length ? g.apply(this, arguments) : 0 }"));
}

#[test]
fn direct_eval_sees_the_scopes_of_its_caller() {
    let script = compile_script(file("function f(a) { let b; eval('') }"), options()).unwrap();
    let scope = &script.code(options()).unwrap().functions[0].code(options()).unwrap().eval_scopes[0];
    assert!(matches!(compile_eval(file("var b"), Some(scope), options()), Err(CompileError::Syntax { .. })));
    let code = compile_eval(file("var c = a"), Some(scope), options()).unwrap();
    assert_snapshot!(disassemble(code.code(options()).unwrap()));
}

#[test]
fn long_chains_compile_and_deep_ones_fail_cleanly() {
    for operator in ["+a", "<a", "||a", "??a", ",a"] {
        compile_script(file(&format!("if (a{0}) a{0}", operator.repeat(100_000))), options()).unwrap();
    }
    let deep = compile_script(file(&format!("a{}", ".b()".repeat(100_000))), options());
    assert!(matches!(deep, Err(CompileError::TooDeep)));
}
