//! Compiling on another thread, while the source arrives.

use std::io::{self, ErrorKind, Read};
use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use smallblock_bytecode::{CompileError, Goal, Options, Program, Progress, SourceFile, StackLimit, Supervisor};
use smallblock_vm::script;

use crate::{Error, HandleScope, Module, Result, Script};

const STACK: usize = 6 << 20;
const STACK_MARGIN: usize = 512 << 10;
const READ_SIZE: usize = 256 << 10;
/// A prefix is parsed once this much has been added to the last, or an eighth of it if that is more. So the code between
/// functions, which each parse reads again, is read a bounded number of times on average.
const SMALLEST_STEP: usize = 32 << 10;

type Outcome = io::Result<(Arc<SourceFile>, Result<Program, CompileError>)>;

/// A [`Script`] or [`Module`] that a thread of its own is reading as UTF-8 and compiling. That thread checks functions as
/// they arrive, so little is left to do after the last byte. No isolate's limits apply to it, and dropping this stops it.
///
/// ```
/// use smallblock::{Context, Script};
///
/// let pending = Script::stream("answer.js", std::io::Cursor::new("6 * 7"));
/// let answer = Context::new().scope(|scope| pending.finish(scope)?.run(scope)?.to::<i32>(scope))?;
/// assert_eq!(answer, 42);
/// # Ok::<(), smallblock::Error>(())
/// ```
pub struct Streaming<T> {
    thread: io::Result<JoinHandle<Outcome>>,
    _interest: Interest,
    wrap: fn(Program) -> T,
}

impl Script {
    /// Starts to compile what `reader` gives.
    pub fn stream(name: &str, reader: impl Read + Send + 'static) -> Streaming<Self> {
        Streaming::start(name, Box::new(reader), Goal::Script, Self::of)
    }
}

impl Module {
    /// Starts to compile what `reader` gives.
    pub fn stream(name: &str, reader: impl Read + Send + 'static) -> Streaming<Self> {
        Streaming::start(name, Box::new(reader), Goal::Module, Self::of)
    }
}

impl<T> Streaming<T> {
    fn start(name: &str, mut reader: Box<dyn Read + Send>, goal: Goal, wrap: fn(Program) -> T) -> Self {
        let (name, abandoned) = (name.to_owned(), Arc::<Abandoned>::default());
        let interest = Interest(abandoned.clone());
        let builder = thread::Builder::new().name("smallblock-streaming".into()).stack_size(STACK);
        Self { thread: builder.spawn(move || compile(&name, &mut reader, goal, &abandoned)), _interest: interest, wrap }
    }

    /// Whether [`finish`](Self::finish) would return at once.
    pub fn is_finished(&self) -> bool {
        self.thread.as_ref().map_or(true, JoinHandle::is_finished)
    }

    /// Waits for the end. A syntax error is made in the current context, and a panic of the reader's continues from here.
    pub fn finish(self, scope: &mut HandleScope) -> Result<T> {
        let outcome = self.thread.and_then(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic)));
        let (source, compiled) = outcome.map_err(Error::new)?;
        scope.attempt(|vm| compiled.map_err(|error| script::compile_error(vm, &source, error))).map(self.wrap)
    }
}

#[derive(Default)]
struct Abandoned(AtomicBool);

impl Supervisor for Abandoned {
    fn allows(&self, _: usize) -> bool {
        !self.0.load(Ordering::Relaxed)
    }
}

struct Interest(Arc<Abandoned>);

impl Drop for Interest {
    fn drop(&mut self) {
        self.0.0.store(true, Ordering::Relaxed);
    }
}

fn compile(name: &str, reader: &mut dyn Read, goal: Goal, abandoned: &Abandoned) -> Outcome {
    let options = Options {
        stack_limit: StackLimit::below_here(STACK - STACK_MARGIN).0,
        supervisor: abandoned,
        validate_regexp: smallblock_builtins::LIBRARY.validate_regexp,
    };
    let (mut bytes, mut buffer, mut progress, mut parsed) = (Vec::new(), vec![0; READ_SIZE], Progress::default(), 0);
    loop {
        match reader.read(&mut buffer) {
            _ if !abandoned.allows(0) => return Err(ErrorKind::Interrupted.into()),
            Ok(0) => break,
            Ok(count) => bytes.extend_from_slice(&buffer[..count]),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        if bytes.len() - parsed >= SMALLEST_STEP.max(parsed / 8) {
            parsed = bytes.len();
            let valid = &bytes[..str::from_utf8(&bytes).map_or_else(|error| error.valid_up_to(), str::len)];
            goal.check_prefix(valid.strip_prefix("\u{feff}".as_bytes()).unwrap_or(valid), &mut progress, options);
        }
    }
    let text = String::from_utf8(bytes).map_err(|error| io::Error::new(ErrorKind::InvalidData, error.utf8_error()))?;
    let source = script::named_source(name, text);
    let compiled = Program::compile_rest(&source, goal, &progress, options);
    Ok((source, compiled))
}
