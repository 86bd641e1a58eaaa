//! `console` and `print`. Primitives are printed from here, and `internal/format` is loaded only for the rest.

use std::io::{self, IsTerminal, Write};
use std::mem::take;

use smallblock::{
    Arguments, Array, ArrayBufferView, Function, Global, HandleScope, IntoJs, Local, Object, Result, Symbol, Type,
    Value,
};

use crate::encoding::append_utf8;
use crate::native::{self, Outcome, Table, int32, object, undefined};
use crate::node::errno::system_error;
use crate::stdio::Unbuffered;
use crate::{builtins, event_loop};

const OUTPUT: usize = 0;
const ERRORS: usize = 1;

/// A longer line's buffer is not kept for the next line.
const LONGEST_KEPT: usize = 1 << 16;

const METHODS: Table = &[
    ("log", log::<OUTPUT>),
    ("info", log::<OUTPUT>),
    ("debug", log::<OUTPUT>),
    ("warn", log::<ERRORS>),
    ("error", log::<ERRORS>),
    ("dirxml", log::<OUTPUT>),
];

/// The methods that `internal/console` has.
const SCRIPTED_METHODS: [&str; 13] = [
    "dir",
    "time",
    "timeEnd",
    "timeLog",
    "trace",
    "assert",
    "clear",
    "count",
    "countReset",
    "group",
    "groupCollapsed",
    "groupEnd",
    "table",
];

pub const NATIVES: Table = &[
    ("log", log::<OUTPUT>),
    ("warn", log::<ERRORS>),
    ("indent", indent),
    ("write", write),
    ("adopt", adopt),
    ("isTerminal", |scope, arguments| (stream_of(scope, arguments).is_terminal)().into_js(scope)),
    ("hasColors", |scope, arguments| stream_of(scope, arguments).has_colors().into_js(scope)),
    ("createConsole", |scope, _| create(scope)),
];

struct Stream {
    sink: Box<dyn Write + Send>,
    is_terminal: fn() -> bool,
    has_colors: Option<bool>,
    /// `process.stdout` or `process.stderr`, and the `write` that it started with.
    wrapper: Option<(Global<Object>, Global<Value>)>,
    /// The event loop's count of checkpoints at the last write that failed.
    failed_at: Option<u64>,
}

impl Stream {
    fn new(sink: Box<dyn Write + Send>, is_terminal: fn() -> bool) -> Self {
        Self { sink, is_terminal, has_colors: None, wrapper: None, failed_at: None }
    }

    fn has_colors(&mut self) -> bool {
        let variable = |name| std::env::var(name).ok();
        *self.has_colors.get_or_insert_with(|| match variable("FORCE_COLOR") {
            Some(level) => matches!(&*level, "" | "1" | "2" | "3" | "true"),
            None => {
                let is_refused =
                    ["NO_COLOR", "NODE_DISABLE_COLORS"].into_iter().filter_map(variable).any(|it| !it.is_empty());
                (self.is_terminal)() && !is_refused && variable("TERM").is_none_or(|kind| kind != "dumb")
            }
        })
    }
}

pub struct Console {
    streams: [Stream; 2],
    /// How many spaces the open groups put before each line.
    indentation: usize,
    line: Vec<u8>,
}

impl Default for Console {
    fn default() -> Self {
        let output = Stream::new(Box::new(Unbuffered(rustix::stdio::stdout())), || io::stdout().is_terminal());
        let errors = Stream::new(Box::new(Unbuffered(rustix::stdio::stderr())), || io::stderr().is_terminal());
        Self { streams: [output, errors], indentation: 0, line: Vec::new() }
    }
}

impl Console {
    pub fn writing_to(output: Box<dyn Write + Send>, errors: Box<dyn Write + Send>) -> Self {
        let streams = [output, errors].map(|sink| Stream { has_colors: Some(false), ..Stream::new(sink, || false) });
        Self { streams, indentation: 0, line: Vec::new() }
    }
}

pub fn install(scope: &mut HandleScope, console: Console) -> Result<()> {
    *scope.context_data() = console;
    let global = scope.global();
    global.define_lazily(scope, "console", create)?;
    global.define_lazily(scope, "print", |scope| Ok(Function::with_scope(scope, "print", print).as_value()))
}

fn create<'s>(scope: &mut HandleScope<'s>) -> Outcome<'s> {
    let console = native::instantiate(scope, METHODS)?;
    for name in SCRIPTED_METHODS {
        let method = Function::with_scope(scope, name, move |scope, arguments| {
            builtins::call(scope, "internal/console", name, &*Vec::from_iter(arguments.iter()))
        });
        console.define(scope, name, method)?;
    }
    Ok(console.as_value())
}

/// A value as `util.inspect` shows it.
pub fn inspect(scope: &mut HandleScope, value: Local<Value>, has_colors: bool) -> Result<String> {
    let options = object!(scope, { colors: has_colors });
    builtins::call(scope, "internal/inspect", "inspect", (value, options))?.to(scope)
}

/// As `console.log(value)`.
pub fn print_value(scope: &mut HandleScope, value: Local<Value>) -> Result<()> {
    Function::with_scope(scope, "log", log::<OUTPUT>).call(scope, (), (value,)).map(drop)
}

/// Appends a value as `String(value)` converts it.
fn append_plain(scope: &mut HandleScope, value: Local<Value>, line: &mut Vec<u8>) -> Result<()> {
    if let Some(symbol) = value.try_cast::<Symbol>() {
        line.extend(b"Symbol(");
        symbol.description(scope).inspect(|&description| append_utf8(scope, description, line));
        line.push(b')');
    } else {
        let text = value.to_string(scope)?;
        append_utf8(scope, text, line);
    }
    Ok(())
}

/// Returns false if some argument needs more than its conversion to a string.
fn append_primitives(scope: &mut HandleScope, stream: usize, arguments: Arguments, line: &mut Vec<u8>) -> Result<bool> {
    for (index, value) in arguments.iter().enumerate() {
        let kind = value.type_of();
        if matches!(kind, Type::Object | Type::Function)
            || index == 1 && line.contains(&b'%')
            || kind != Type::String && scope.context_data::<Console>().streams[stream].has_colors()
        {
            return Ok(false);
        }
        line.extend((index > 0).then_some(b' '));
        let is_minus_zero = value.try_cast::<smallblock::Number>().is_some_and(|it| it.value().to_bits() == 1 << 63);
        line.extend(is_minus_zero.then_some(b'-'));
        append_plain(scope, value, line)?;
        line.extend((kind == Type::BigInt).then_some(b'n'));
    }
    Ok(true)
}

fn log<'s, const STREAM: usize>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let mut line = take(&mut scope.context_data::<Console>().line);
    if !append_primitives(scope, STREAM, arguments, &mut line)? {
        let has_colors = scope.context_data::<Console>().streams[STREAM].has_colors();
        let (options, values) = (object!(scope, { colors: has_colors }), Array::from_iter(scope, arguments.iter())?);
        let text = builtins::call(scope, "internal/format", "formatList", (options, values))?;
        line.clear();
        append_plain(scope, text, &mut line)?;
    }
    line.push(b'\n');
    let indentation = scope.context_data::<Console>().indentation;
    if indentation > 0 {
        let indented = |part: &[u8]| [&vec![b' '; indentation], part].concat();
        line = line.split_inclusive(|&byte| byte == b'\n').flat_map(indented).collect();
    }
    emit(scope, STREAM, line)
}

fn print<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let mut line = take(&mut scope.context_data::<Console>().line);
    for (index, value) in arguments.iter().enumerate() {
        line.extend((index > 0).then_some(b' '));
        append_plain(scope, value, &mut line)?;
    }
    line.push(b'\n');
    emit(scope, OUTPUT, line)
}

/// Programs capture what the console prints by replacing `process.stdout.write`.
fn emit<'s>(scope: &mut HandleScope<'s>, stream: usize, line: Vec<u8>) -> Outcome<'s> {
    if let Some((wrapper, original)) = scope.context_data::<Console>().streams[stream].wrapper.clone() {
        let (wrapper, original) = (wrapper.get(scope), original.get(scope));
        if !wrapper.get(scope, "write")?.strict_equals(scope, original) {
            native::invoke(scope, wrapper, "write", (&*String::from_utf8_lossy(&line),))?;
            return undefined(scope);
        }
    }
    if let Err(cause) = send(scope, stream, line) {
        note_failure(scope, stream, &cause)?;
    }
    undefined(scope)
}

fn send(scope: &mut HandleScope, stream: usize, mut bytes: Vec<u8>) -> io::Result<()> {
    let console = scope.context_data::<Console>();
    let sink = &mut console.streams[stream].sink;
    let outcome = sink.write_all(&bytes).and_then(|()| sink.flush());
    if bytes.capacity() <= LONGEST_KEPT {
        bytes.clear();
        console.line = bytes;
    }
    outcome
}

/// As in Node, the callback that first finds the stream closed is left alone, so `app | head` ends quietly. If a later
/// callback prints too, the stream gets an `error` event.
#[cold]
fn note_failure(scope: &mut HandleScope, stream: usize, cause: &io::Error) -> Result<()> {
    let now = event_loop::checkpoints(scope);
    if scope.context_data::<Console>().streams[stream].failed_at.replace(now).is_some_and(|before| before != now) {
        let error = system_error(scope, cause, "write", &[]).into_value(scope)?;
        builtins::call(scope, "internal/stdio", "fail", (stream + 1, error))?;
    }
    Ok(())
}

/// Scripts name a stream by its descriptor.
fn index_of(descriptor: Local<Value>) -> usize {
    if int32(descriptor) == 2 { ERRORS } else { OUTPUT }
}

fn stream_of<'a>(scope: &'a mut HandleScope, arguments: Arguments) -> &'a mut Stream {
    &mut scope.context_data::<Console>().streams[index_of(arguments.get(0))]
}

fn indent<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let indentation = &mut scope.context_data::<Console>().indentation;
    *indentation = indentation.saturating_add_signed(int32(arguments.get(0)) as isize);
    undefined(scope)
}

/// Takes a descriptor, and a string or a view.
fn write<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let mut bytes = take(&mut scope.context_data::<Console>().line);
    match arguments.get(1).try_cast::<smallblock::String>() {
        Some(text) => append_utf8(scope, text, &mut bytes),
        None => bytes.extend_from_slice(arguments.get(1).cast::<ArrayBufferView>()?.bytes(scope)),
    }
    send(scope, index_of(arguments.get(0)), bytes).map_err(|cause| system_error(scope, &cause, "write", &[]))?;
    undefined(scope)
}

/// Takes a descriptor, and the stream object that scripts have for it.
fn adopt<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let wrapper = arguments.get(1).cast::<Object>()?;
    let write = wrapper.get(scope, "write")?;
    let both = (Global::new(scope, wrapper), Global::new(scope, write));
    scope.context_data::<Console>().streams[index_of(arguments.get(0))].wrapper = Some(both);
    undefined(scope)
}
