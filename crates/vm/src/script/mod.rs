//! Compiles and runs scripts and evaluated strings. An evaluated string's source has an empty name.

mod background;
mod cache;
mod library;
mod limits;
mod parallel;
mod speculation;

pub(crate) use library::LIBRARY;
pub use library::{CompiledScript, compile_library};

use std::ops::Range;
use std::sync::Arc;

use cache::Evaluation;
pub use cache::{Store, compile, compile_program, set_store};
pub(crate) use limits::{code, compile_within_limits, hold, release};
pub(crate) use parallel::PendingModule;
use smallblock_bytecode::{CompileError, EvalScope, FunctionInfo, SourceFile, compile_eval};

use crate::Realm;
use crate::cell::Gc;
use crate::error::source::Position;
use crate::function::{self, FunctionData};
use crate::object::own;
use crate::record::Payload;
use crate::{Call, Completion, Function, Intrinsic, JsString, Termination, Throw, Value, Vm, error, gc};

/// What ends a source that has a prologue.
pub const EPILOGUE: &[u8] = b"\n})";

/// The bytes that are the user's, without the function that the host may have wrapped them in.
pub fn own_range(source: &SourceFile) -> Range<u32> {
    let epilogue = if source.prologue > 0 { EPILOGUE.len() } else { 0 };
    source.prologue..(source.text.len() - epilogue) as u32
}

pub fn compile_error(vm: &mut Vm, source: &Arc<SourceFile>, error: CompileError) -> Throw {
    let (message, span) = match error {
        CompileError::Syntax { message, span } => (message, span),
        CompileError::TooDeep => return error::stack_overflow(vm),
        CompileError::Stopped => {
            // Any earlier reason stands.
            vm.terminate(Termination::OutOfMemory);
            return vm.pending_throw();
        }
    };
    let error = error::new(vm, Intrinsic::SyntaxErrorPrototype, &message);
    error::stack::set_origin(vm, error, Position { source: source.clone(), offset: span.start });
    vm.throw(error.into())
}

/// A closure of the current realm.
pub(crate) fn instantiate(vm: &mut Vm, info: Arc<FunctionInfo>, environment: Value) -> Function {
    let data = FunctionData::new(vm, info);
    Function::new(vm, data, environment)
}

fn closure(vm: &mut Vm, source: Arc<SourceFile>, how: Evaluation, environment: Value) -> Completion<Function> {
    let info = cache::compile_evaluated(vm, &source, how)?;
    Ok(instantiate(vm, info, environment))
}

/// Direct `eval` for a debugger, which neither sees this code nor stops in it.
pub(crate) fn evaluate_unseen(vm: &mut Vm, code: &str, environment: Value, scope: &Arc<EvalScope>) -> Completion {
    let source = SourceFile::new("", code.as_bytes());
    let info = compile_within_limits(vm, &source, |options| compile_eval(source.clone(), Some(scope), options))?;
    instantiate(vm, info, environment).value().call(vm, Value::UNDEFINED, &[])
}

/// Returns the script's completion value.
pub fn run_compiled(vm: &mut Vm, script: Arc<FunctionInfo>) -> Completion {
    let (function, global) = (instantiate(vm, script, Value::UNDEFINED), vm.intrinsic(Intrinsic::Global));
    function.value().call(vm, global.into(), &[])
}

pub fn run(vm: &mut Vm, source: Arc<SourceFile>) -> Completion {
    compile(vm, &source).and_then(|script| run_compiled(vm, script))
}

/// A source that the host has read. A byte order mark is no part of it.
pub fn named_source(name: &str, mut text: String) -> Arc<SourceFile> {
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    SourceFile::new(name, text.into_bytes())
}

/// A source without a name.
pub fn anonymous_source(vm: &mut Vm, text: JsString) -> Completion<Arc<SourceFile>> {
    let text = text.flat(vm)?;
    gc::afford(vm, text.string().flat_size())?;
    Ok(SourceFile::new("", text.chars().to_wtf8()))
}

/// <https://tc39.es/ecma262/#sec-performeval>
fn evaluate(vm: &mut Vm, code: Value, environment: Value, scope: Option<&Arc<EvalScope>>) -> Completion {
    let Some(text) = code.as_string() else { return Ok(code) };
    let key = (code, scope.map_or(0, |scope| Arc::as_ptr(scope).addr()), vm.realm());
    let function = match vm.extension::<LastEvaluation>().0.filter(|last| last.0 == key) {
        Some((_, data)) => {
            vm.counters.compilation_cache_hits += 1;
            Function::new(vm, data, environment)
        }
        None => {
            let source = anonymous_source(vm, text)?;
            // Each evaluation has template objects of its own.
            let is_reusable = !source.text.contains(&b'`');
            let function = closure(vm, source, Evaluation::Eval(scope.cloned()), environment)?;
            vm.extension::<LastEvaluation>().0 = is_reusable.then_some((key, function.data()));
            function
        }
    };
    function.value().call(vm, Value::UNDEFINED, &[])
}

/// The string, scope and realm of the last `eval`, and its code with all that it has learned. No collection passes between
/// finding these and using them again, so their addresses tell them apart.
#[derive(Default)]
struct LastEvaluation(Option<((Value, usize, Realm), Gc<FunctionData>)>);

impl Payload for LastEvaluation {
    fn sweep(&mut self, _: &gc::Tracer) {
        self.0 = None;
    }
}

/// `Runtime::DirectEval`.
pub(crate) fn direct_eval(vm: &mut Vm, code: Value, environment: Value, scope: &Arc<EvalScope>) -> Completion {
    evaluate(vm, code, environment, Some(scope))
}

pub fn indirect_eval(vm: &mut Vm, code: Value) -> Completion {
    evaluate(vm, code, Value::UNDEFINED, None)
}

/// <https://tc39.es/ecma262/#sec-createdynamicfunction>
pub fn dynamic_function(vm: &mut Vm, call: Call, is_async: bool, is_generator: bool) -> Completion {
    let (keyword, fallback) = match (is_async, is_generator) {
        (false, false) => ("function", Intrinsic::FunctionPrototype),
        (false, true) => ("function*", Intrinsic::GeneratorFunctionPrototype),
        (true, false) => ("async function", Intrinsic::AsyncFunctionPrototype),
        (true, true) => ("async function*", Intrinsic::AsyncGeneratorFunctionPrototype),
    };
    let append = |vm: &mut Vm, text: &mut Vec<u8>, piece: Value| {
        let piece = piece.to_js_string(vm)?;
        JsString::check_length(vm, text.len() + piece.len())?;
        text.extend(piece.flat(vm)?.chars().to_wtf8());
        Ok(())
    };
    let mut text = format!("{keyword} anonymous(").into_bytes();
    let empty = Value::from(JsString::empty());
    let (&body, parameters) = call.args().split_last().unwrap_or((&empty, &[]));
    for (index, &parameter) in parameters.iter().enumerate() {
        text.extend((index > 0).then_some(b','));
        append(vm, &mut text, parameter)?;
    }
    let parameters_end = text.len() as u32 + 1;
    text.extend(b"\n) {\n");
    append(vm, &mut text, body)?;
    text.extend(b"\n}");

    let source = SourceFile::new("", text);
    let function = closure(vm, source, Evaluation::Function { parameters_end }, Value::UNDEFINED)?;
    if let Some(new_target) = call.new_target().filter(|&target| target != *call.callee()) {
        let prototype = function::prototype_for(vm, new_target, fallback)?;
        own::set_prototype(vm, *function, prototype.into());
    }
    Ok(function.into())
}
