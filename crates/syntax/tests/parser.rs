//! Early errors, laziness and the stack guard, through the public API.

use std::sync::Arc;

use smallblock_syntax::scope::Usage;
use smallblock_syntax::{
    Arena, Error, ErrorKind, Goal, Limits, Options, Progress, StackLimit, Supervisor, Unsupervised, parse_function,
    parse_program,
};

fn options() -> Options<'static> {
    let limits = Limits { stack: StackLimit::below_here(512 * 1024), supervisor: &Unsupervised };
    Options { limits, validate_regexp: |_, _| Ok(()) }
}

fn check(source: &str) -> Result<(), Error> {
    parse_program(&Arena::new(), source.as_bytes(), Goal::Script, options(), &Progress::default()).map(drop)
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
fn an_error_covers_whole_characters() {
    for (source, culprit) in [("a §", "§"), ("a😀", "😀")] {
        let span = check(source).unwrap_err().span;
        assert_eq!(source.get(span.start as usize..span.end as usize), Some(culprit));
    }
}

#[test]
fn a_record_lists_free_variables_and_lets_the_function_be_parsed_alone() {
    let (arena, source) = (Arena::new(), b"function f(a, b) { return (c = b) => { d = c } }");
    let progress = Progress::default();
    let program = parse_program(&arena, source, Goal::Script, options(), &progress).unwrap();
    let record = &program.functions[0];
    let free = |reference: &smallblock_syntax::scope::Reference| (program.names.text(reference.name), reference.usage);
    assert_eq!(
        record.free_variables.iter().map(free).collect::<Vec<_>>(),
        [(&b"d"[..], Usage::CAPTURED | Usage::ASSIGNED)]
    );

    let function = parse_function(&arena, source, &program.names, record, options().limits).unwrap();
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

#[test]
fn the_supervisor_can_stop_every_kind_of_list() {
    struct Refusal;
    impl Supervisor for Refusal {
        fn allows(&self, _: usize) -> bool {
            false
        }
    }
    let options = Options { limits: Limits { supervisor: &Refusal, ..options().limits }, ..options() };
    for (start, item, end) in [
        ("", ";", ""),
        ("a", ".b", ""),
        ("[", ",", "]"),
        ("var a", ",a", ""),
        ("`", "${0}", "`"),
        ("class A {", "a;", "}"),
        ("switch (0) {", "case 0:", "}"),
        ("function f() {", "_=>_;", "}"),
    ] {
        let source = [start, &item.repeat(10_000), end].concat();
        let outcome =
            parse_program(&Arena::new(), source.as_bytes(), Goal::Script, options, &Progress::default()).map(drop);
        assert_eq!(outcome.unwrap_err().kind, ErrorKind::Stopped, "{item}");
    }
}

#[test]
fn parsing_prefixes_first_changes_nothing() {
    let parse = |source: &str, progress: &Progress| {
        let arena = Arena::new();
        let parsed = parse_program(&arena, source.as_bytes(), Goal::Script, options(), progress)?;
        let summary =
            |record: &smallblock_syntax::FunctionRecord| (record.span, record.free_variables.len(), record.inner.len());
        // A function that is called at once has a tree, unless a prefix held all of it.
        let is_inner =
            |record| parsed.functions.iter().flat_map(|outer| &outer.inner).any(|it| Arc::ptr_eq(it, record));
        Ok::<_, Error>(parsed.functions.iter().filter(|it| !is_inner(it)).map(|it| summary(it)).collect::<Vec<_>>())
    };
    for source in [
        "function f() { function g() { a; }\n b; }\n(function () { x => y;\n c = () => { d; }; })();",
        "a = x => y\n.z\n+ 1;\nb = x => `;\n${() => {}}`;\nc = x => y /* ;\n */ .z;",
        "class A { m() { this.#x; }\n n() {}\n #x; }\nf();",
        "class A { m() { this.#x; }\n n() {}\n o() {}\n}\nf();",
        "async (a = (await) => {},\nb,\nc) => {};",
        "function f() { 'use strict'; function g() {}\n a;\n with (a); }",
    ] {
        let mut progress = Progress::default();
        for length in 0..=source.len() {
            progress.advance(&source.as_bytes()[..length], Goal::Script, options());
            assert_eq!(parse(source, &progress), parse(source, &Progress::default()), "{length} bytes of {source}");
        }
    }
}
