//! What the front end makes of a source, as text. Nothing here runs the source, and nothing else pays for it.
//!
//! ```
//! use smallblock::debug::{self, Source, Stage};
//!
//! let source = Source { name: "twice.js", text: "let twice = (n) => n * 2", is_module: false };
//! let tokens = smallblock::Context::new().scope(|scope| debug::dump(scope, Stage::Tokens, source))?;
//! assert_eq!(tokens.to_string().lines().nth(1), Some("1:5       Identifier   twice"));
//! # Ok::<(), smallblock::Error>(())
//! ```

mod bytecode;
mod debugger;
mod heap;
pub mod journal;
mod lines;
mod mirror;
mod pause;
mod profiler;
mod scopes;
mod traces;

use std::fmt::{self, Display};
use std::sync::Arc;

pub use debugger::{
    BreakLocation, DebugScript, Debugger, Point, attach, detach, interrupter, pause_on, request_pause, script, scripts,
};
pub use heap::{
    HeapEdge, HeapGraph, HeapLabel, HeapNode, HeapNodeKind, collect_garbage, heap_graph, heap_id, live_bytes,
};
pub use lines::Lines;
pub use mirror::{Internals, internals, on_settled, private_fields, to_string_tag};
pub use pause::{CallFrame, Pause, PauseReason, Scope, ScopeKind, Variable, script_variables};
pub use profiler::{Profile, ProfileNode, ProfiledFunction, start_profiling, stop_profiling};
use smallblock_bytecode::syntax::ast::Span;
use smallblock_bytecode::syntax::estree::{self, Description, Json};
use smallblock_bytecode::{CompileError, Goal, Options, SourceFile};
pub use smallblock_vm::debugger::{Exceptions, Interrupter, Resume, ScriptId};
pub use smallblock_vm::profiler::Sample;
use smallblock_vm::script;
pub use traces::{Place, StackEntry, origin_of, place_of, stack_trace, trace_of};

use crate::{HandleScope, Result};

/// A stage on the way from text to bytecode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Each token's position, kind and text.
    Tokens,
    /// The syntax tree as ESTree JSON, which displays on one line, or with `{:#}`, indented.
    Ast,
    /// Each scope with its variables, and where they live.
    Scopes,
    /// Each function's instructions, beside the source lines.
    Bytecode,
}

/// A script or module to show.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// What errors call it.
    pub name: &'a str,
    pub text: &'a str,
    pub is_module: bool,
}

/// A stage of a source. It displays as whole lines.
pub struct Dump(Content);

enum Content {
    Text(String),
    Tree(Json),
}

impl Display for Dump {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Content::Text(text) => out.write_str(text),
            Content::Tree(tree) => tree.fmt(out).and_then(|()| out.write_str("\n")),
        }
    }
}

/// Fails as running the source would, if it has a syntax error or nests too deeply.
pub fn dump(scope: &mut HandleScope, stage: Stage, source: Source) -> Result<Dump> {
    let file = script::named_source(source.name, source.text.into());
    scope.attempt(|vm| {
        let content = content(stage, source, &file, vm.compile_options());
        content.map(Dump).map_err(|error| script::compile_error(vm, &file, error))
    })
}

fn content(stage: Stage, source: Source, file: &Arc<SourceFile>, options: Options) -> Result<Content, CompileError> {
    let lines = || Lines::new(&file.text);
    let describe = || estree::describe(&file.text, source.is_module, options.for_parser());
    let goal = if source.is_module { Goal::Module } else { Goal::Script };
    Ok(match stage {
        Stage::Tokens => Content::Text(tokens(&describe()?, &lines())),
        Stage::Ast => {
            let mut tree = describe()?.tree;
            tree.shift = u32::from(file.text.len() < source.text.len());
            Content::Tree(tree)
        }
        Stage::Scopes => Content::Text(scopes::list(&goal.outline(file, options)?.1, &lines())),
        Stage::Bytecode => Content::Text(bytecode::list(&goal.outline(file, options)?.0, options, &lines())?),
    })
}

fn tokens(description: &Description, lines: &Lines) -> String {
    let line = |&(kind, span): &(_, Span)| {
        let text = lines.text(span.start..span.end).replace('\n', "\\n").replace('\r', "\\r");
        format!("{:9} {:12} {text}\n", lines.place(span.start), format!("{kind:?}"))
    };
    description.tokens.iter().map(line).collect()
}
