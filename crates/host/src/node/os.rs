//! What `os`, `tty` and `process` report of the machine.

use std::env::consts;

use smallblock::{Arguments, HandleScope, IntoJs};

use super::fs::text;
use crate::native::{Outcome, Table, int32, object};
use crate::stdio::standard;

pub const NATIVES: Table = &[
    ("platform", |scope, _| if cfg!(target_os = "macos") { "darwin" } else { consts::OS }.into_js(scope)),
    ("arch", arch),
    ("uname", uname),
    ("homedir", |scope, _| std::env::home_dir().map(text).into_js(scope)),
    ("parallelism", |scope, _| std::thread::available_parallelism().map_or(1, usize::from).into_js(scope)),
    ("isTerminal", |scope, arguments| {
        standard(int32(arguments.get(0))).is_some_and(rustix::termios::isatty).into_js(scope)
    }),
    ("windowSize", window_size),
];

fn arch<'s>(scope: &mut HandleScope<'s>, _: Arguments<'s>) -> Outcome<'s> {
    match consts::ARCH {
        "x86_64" => "x64",
        "aarch64" => "arm64",
        "powerpc64" => "ppc64",
        "loongarch64" => "loong64",
        other => other,
    }
    .into_js(scope)
}

fn uname<'s>(scope: &mut HandleScope<'s>, _: Arguments<'s>) -> Outcome<'s> {
    let names = rustix::system::uname();
    let [system, hostname, release, version, machine] =
        [names.sysname(), names.nodename(), names.release(), names.version(), names.machine()]
            .map(|name| name.to_string_lossy().into_owned());
    Ok(object!(scope, { system: system, hostname: hostname, release: release, version: version, machine: machine })
        .as_value())
}

/// The columns and the rows, or `null`.
fn window_size<'s>(scope: &mut HandleScope<'s>, arguments: Arguments<'s>) -> Outcome<'s> {
    let size = standard(int32(arguments.get(0))).and_then(|terminal| rustix::termios::tcgetwinsize(terminal).ok());
    size.map(|size| vec![size.ws_col, size.ws_row]).into_js(scope)
}
