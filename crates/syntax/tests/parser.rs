//! Early errors, laziness and the stack guard, through the public API.

use smallblock_syntax::scope::Usage;
use smallblock_syntax::{Arena, Error, ErrorKind, Goal, Options, StackLimit, parse_function, parse_program};

fn options() -> Options {
    Options { stack_limit: StackLimit::below_here(512 * 1024), validate_regexp: |_, _| Ok(()) }
}

fn check(source: &str) -> Result<(), Error> {
    parse_program(&Arena::new(), source.as_bytes(), Goal::Script, options()).map(drop)
}

#[test]
fn early_errors_are_reported_inside_skipped_functions() {
    for (source, message) in [
        ("let a; { var a }", "Identifier 'a' has already been declared"),
        ("({a = 1})", "Invalid shorthand property initializer"),
        ("(a, a) => 0", "Duplicate parameter name not allowed in this context"),
        ("a ?? b || c", "Unexpected token '||'"),
        ("'\\01'; 'use strict'", "Octal escape sequences are not allowed in strict mode."),
        ("class A { m() { this.#x } }", "Private field '#x' must be declared in an enclosing class"),
        ("a: { continue a }", "Illegal continue statement: 'a' does not denote an iteration statement"),
        ("await 1", "await is only valid in async functions and the top level bodies of modules"),
    ] {
        assert_eq!(check(&format!("function f() {{ {source} }}")).unwrap_err().message, message, "{source}");
    }
}

#[test]
fn a_record_lists_free_variables_and_lets_the_function_be_parsed_alone() {
    let (arena, source) = (Arena::new(), b"function f(a, b) { return (c = b) => { d = c } }");
    let program = parse_program(&arena, source, Goal::Script, options()).unwrap();
    let record = &program.functions[0];
    let free = |reference: &smallblock_syntax::scope::Reference| (program.names.text(reference.name), reference.usage);
    assert_eq!(
        record.free_variables.iter().map(free).collect::<Vec<_>>(),
        [(&b"d"[..], Usage::CAPTURED | Usage::ASSIGNED)]
    );

    let function = parse_function(&arena, source, &program.names, record, options().stack_limit).unwrap();
    let usage: Vec<_> = function.root.code.unwrap().scope.variables.iter().map(|variable| variable.usage).collect();
    assert_eq!(usage, [Usage::empty(), Usage::CAPTURED]);
}

#[test]
fn deep_nesting_is_an_error_but_long_chains_are_not() {
    for opener in ["(", "[", "{", "!", "a=>", "a=", "new ", "function f(){", "class a extends ", "`${", "2**"] {
        assert_eq!(check(&opener.repeat(100_000)).unwrap_err().kind, ErrorKind::TooDeep, "{opener}");
    }
    assert_eq!(check(&format!("a{}", "+a.b()".repeat(100_000))), Ok(()));
}
