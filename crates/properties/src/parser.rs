//! Any text is refused, or compiles to code that verifies. Every way of compiling it gives the same verdict.

use smallblock_bytecode::{CompileError, FunctionInfo, Goal, Program, Progress, SourceFile, compile_eval, verify};

use crate::functions::{code, options, walk};

pub fn check(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    check_goal(&text, Goal::Script) | check_goal(&text, Goal::Module)
}

fn check_goal(text: &str, goal: Goal) -> bool {
    let source = SourceFile::new("input.js", text.as_bytes());
    let mut progress = Progress::default();
    goal.check_prefix(&source.text[..text.floor_char_boundary(text.len() / 2)], &mut progress, options());
    let results = [
        Program::compile(&source, goal, options()),
        Program::compile(&source.debuggable_copy(), goal, options()),
        Program::compile_rest(&source, goal, &progress, options()),
    ];
    // This one builds a tree of every function, where the others pre-parse.
    let eager = goal.outline(&source, options()).map(drop);
    if let Err(CompileError::Syntax { span, .. }) = &eager {
        assert!(text.get(span.start as usize..span.end as usize).is_some(), "{span:?} is no part of the text");
    }
    let errors: Vec<_> = results.iter().map(|result| result.as_ref().err()).chain([eager.as_ref().err()]).collect();
    if errors.iter().any(|error| matches!(error, Some(CompileError::TooDeep))) {
        return false;
    }
    assert!(errors.iter().all(|error| error.is_some() == eager.is_err()), "{errors:?}");
    let [Ok(lazy), Ok(debuggable), Ok(streamed)] = results else { return false };

    // Saved before its inner functions are compiled, so that they have to be from the image's description.
    let loaded = Program::load(&source, goal, lazy.to_bytes()).expect("a sound image loads");
    let [Some(expected), Some(_), Some(streamed), Some(loaded)] = [&lazy, &debuggable, &streamed, &loaded].map(words)
    else {
        return false;
    };
    assert!(streamed == expected, "streaming changed the code");
    assert!(loaded == expected, "the cache changed the code");
    if let (Goal::Script, Ok(function)) = (goal, compile_eval(source, None, options())) {
        verified_words(&function);
    }
    true
}

/// `None` if a function nests too deeply.
fn words(program: &Program) -> Option<Vec<Box<[u16]>>> {
    walk(program, options())
        .map(|function| match function {
            Ok(function) => Some(verified_words(&function)),
            Err(CompileError::TooDeep) => None,
            Err(error) => panic!("an error was not found until its function was compiled: {error:?}"),
        })
        .collect()
}

fn verified_words(function: &FunctionInfo) -> Box<[u16]> {
    assert_eq!(verify(code(function)), Ok(()));
    code(function).words.clone()
}
