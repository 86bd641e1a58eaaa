//! The core of Node's library: which modules there are, and their Rust halves.

pub mod errno;
pub mod fs;
pub mod os;
pub mod process;
mod signals;

use smallblock::{HandleScope, Local, PropertyDescriptor, Result};

use crate::builtins;

/// One of Node's modules, with those below it, such as `fs/promises`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NodeModule {
    Assert,
    /// Also the global `Buffer`.
    Buffer,
    Console,
    Events,
    /// It reaches every file that the process can.
    Fs,
    /// Also CommonJS and `global`. Files still need [`Host::file_loader`](crate::Host::file_loader).
    Module,
    Os,
    Path,
    PerfHooks,
    /// Also the global `process`. It reaches the environment, standard input, the working directory and signals.
    Process,
    StringDecoder,
    Timers,
    Tty,
    Url,
    Util,
}

impl NodeModule {
    pub const ALL: &[Self] = &[
        Self::Assert,
        Self::Buffer,
        Self::Console,
        Self::Events,
        Self::Fs,
        Self::Module,
        Self::Os,
        Self::Path,
        Self::PerfHooks,
        Self::Process,
        Self::StringDecoder,
        Self::Timers,
        Self::Tty,
        Self::Url,
        Self::Util,
    ];

    fn names(self) -> &'static [&'static str] {
        match self {
            Self::Assert => &["assert", "assert/strict"],
            Self::Buffer => &["buffer"],
            Self::Console => &["console"],
            Self::Events => &["events"],
            Self::Fs => &["fs", "fs/promises"],
            Self::Module => &["module"],
            Self::Os => &["os"],
            Self::Path => &["path", "path/posix"],
            Self::PerfHooks => &["perf_hooks"],
            Self::Process => &["process"],
            Self::StringDecoder => &["string_decoder"],
            Self::Timers => &["timers", "timers/promises"],
            Self::Tty => &["tty"],
            Self::Url => &["url"],
            Self::Util => &["util", "util/types"],
        }
    }

    pub(crate) fn is_enabled(self, scope: &mut HandleScope) -> bool {
        scope.context_data::<Enabled>().0.contains(&self)
    }
}

#[derive(Default)]
struct Enabled(Vec<NodeModule>);

/// What scripts may import, without `node:`.
pub fn enabled_names(scope: &mut HandleScope) -> impl Iterator<Item = &'static str> {
    scope.context_data::<Enabled>().0.iter().flat_map(|module| module.names()).copied()
}

pub fn install(scope: &mut HandleScope, modules: Vec<NodeModule>, arguments: process::CommandLine) -> Result<()> {
    let global = scope.global();
    if modules.contains(&NodeModule::Buffer) {
        builtins::define_globals(scope, &[("buffer", &["Buffer"])])?;
    }
    if modules.contains(&NodeModule::Process) {
        global.define_lazily(scope, "process", |scope| builtins::load(scope, "process").map(Local::as_value))?;
    }
    if modules.contains(&NodeModule::Module) {
        global.define_property(scope, "global", PropertyDescriptor::hidden(global))?;
    }
    *scope.context_data() = Enabled(modules);
    *scope.context_data() = arguments;
    Ok(())
}

pub fn close(scope: &mut HandleScope) {
    *scope.context_data() = fs::OpenFiles::default();
    *scope.context_data() = process::Input::default();
    *scope.context_data() = signals::Listeners::default();
}
