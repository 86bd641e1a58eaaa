//! The Rust half of `process`.

use std::env;

use rustix::event::PollFlags;
use rustix::time::{ClockId, clock_gettime};
use smallblock::{Arguments, ArrayBuffer, Error, Function, Global, HandleScope, IntoJs, Object};

use super::errno::system_error;
use super::fs::{on_path, text};
use super::signals;
use crate::native::{Outcome, Table, int32, object, undefined};
use crate::stdio::patiently;
use crate::{KeepAlive, LoopHandle};

/// What a pipe holds.
const INPUT_CHUNK: usize = 1 << 16;

pub const NATIVES: Table = &[
    ("describe", describe),
    ("environment", environment),
    ("cwd", cwd),
    ("chdir", |scope, arguments| on_path(scope, arguments, "chdir", |path| env::set_current_dir(path))),
    ("umask", |scope, arguments| {
        let mask = rustix::fs::Mode::from_bits_truncate(int32(arguments.get(0)) as _);
        rustix::process::umask(mask).bits().into_js(scope)
    }),
    ("hrtime", |scope, _| {
        let time = clock_gettime(ClockId::Monotonic);
        vec![time.tv_sec, time.tv_nsec].into_js(scope)
    }),
    ("memory", memory),
    ("readInput", read_input),
    ("holdInput", hold_input),
    ("signalNumbers", signals::numbers),
    ("listenForSignal", signals::listen),
    ("kill", signals::kill),
];

#[derive(Clone, Default)]
pub struct CommandLine {
    pub engine: Vec<String>,
    pub script: Vec<String>,
}

fn describe<'s>(scope: &mut HandleScope<'s>, _: Arguments<'s>) -> Outcome<'s> {
    let CommandLine { engine, script } = scope.context_data::<CommandLine>().clone();
    let description = object!(scope, {
        execArgv: engine,
        scriptArguments: script,
        execPath: env::current_exe().map(text).unwrap_or_default(),
        argv0: env::args_os().next().map(text),
        pid: std::process::id(),
        ppid: std::os::unix::process::parent_id(),
        uid: rustix::process::getuid().as_raw(),
        gid: rustix::process::getgid().as_raw(),
        version: env!("CARGO_PKG_VERSION"),
    });
    Ok(description.as_value())
}

fn environment<'s>(scope: &mut HandleScope<'s>, _: Arguments<'s>) -> Outcome<'s> {
    let variables = Object::new(scope);
    env::vars_os().try_for_each(|(name, value)| variables.define(scope, text(name), text(value)))?;
    Ok(variables.as_value())
}

fn cwd<'s>(scope: &mut HandleScope<'s>, _: Arguments<'s>) -> Outcome<'s> {
    env::current_dir().map(text).map_err(|cause| system_error(scope, &cause, "uv_cwd", &[]))?.into_js(scope)
}

/// The resident size, which is zero where the system has no `/proc`.
fn memory<'s>(scope: &mut HandleScope<'s>, _: Arguments<'s>) -> Outcome<'s> {
    let sizes = std::fs::read_to_string("/proc/self/statm").unwrap_or_default();
    let pages: usize = sizes.split(' ').nth(1).and_then(|pages| pages.parse().ok()).unwrap_or(0);
    (pages * rustix::param::page_size()).into_js(scope)
}

/// Keeps the loop running while a script wants standard input.
#[derive(Default)]
pub struct Input(Option<KeepAlive>);

fn hold_input<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    scope.context_data::<Input>().0 = arguments.get(0).is_truthy().then(|| LoopHandle::of(scope).keep_alive());
    undefined(scope)
}

/// Reads once from standard input on another thread, and calls back with an error or an `ArrayBuffer`.
fn read_input<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let (callback, handle): (Global<Function>, _) = (arguments.get(0).to(scope)?, LoopHandle::of(scope));
    let read = move || {
        let (input, mut bytes) = (rustix::stdio::stdin(), vec![0; INPUT_CHUNK]);
        let count = patiently(input, PollFlags::IN, || rustix::io::read(input, &mut bytes));
        handle.post(move |scope| {
            let (error, chunk) = match count {
                Ok(count) => (None, Some(ArrayBuffer::from_bytes(scope, &bytes[..count])?)),
                Err(cause) => (Some(system_error(scope, &cause, "read", &[]).into_value(scope)?), None),
            };
            callback.get(scope).call(scope, (), (error, chunk)).map(drop)
        });
    };
    std::thread::Builder::new().name("smallblock-stdin".into()).spawn(read).map_err(Error::new)?;
    undefined(scope)
}
