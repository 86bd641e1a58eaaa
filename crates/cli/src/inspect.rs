//! `--inspect` and its kin. Standard error gets Node's lines, which editors read.

use std::io::{self, Write};
use std::path::Path;
use std::str::FromStr;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::Args;
use smallblock::{Context, Error, HandleScope, Result};
use smallblock_host::LoopHandle;
use smallblock_inspector::{Inspector, Server, ServerEvent, Target, script_url};

const DEFAULT_HOST: &str = "127.0.0.1";
const DEFAULT_PORT: u16 = 9229;
const HELP: &str = "For help, see: smallblock --help";

/// Whether the program has ended, so that no other debugger can come.
static HAS_ENDED: AtomicBool = AtomicBool::new(false);

#[derive(Clone)]
struct Address {
    host: String,
    port: u16,
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (host, port) = match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
            Some((host, port)) => (host, Some(port)),
            None if text.bytes().all(|byte| byte.is_ascii_digit()) => ("", Some(text)),
            None => (text, None),
        };
        let port = port.map_or(Ok(DEFAULT_PORT), str::parse).map_err(|_| "expected a port from 0 to 65535")?;
        let host = Some(host.trim_start_matches('[').trim_end_matches(']')).filter(|host| !host.is_empty());
        Ok(Self { host: host.unwrap_or(DEFAULT_HOST).into(), port })
    }
}

#[derive(Args, Default)]
#[command(next_help_heading = "Debugging")]
#[group(multiple = false)]
pub struct InspectOptions {
    /// Let Chrome's DevTools or VS Code attach [default: 127.0.0.1:9229]
    #[arg(long, value_name = "[HOST:]PORT", num_args = 0..=1, require_equals = true, default_missing_value = DEFAULT_HOST)]
    inspect: Option<Address>,

    /// As --inspect, and wait for a debugger before running anything
    #[arg(long, value_name = "[HOST:]PORT", num_args = 0..=1, require_equals = true, default_missing_value = DEFAULT_HOST)]
    inspect_wait: Option<Address>,

    /// As --inspect-wait, and pause at the first statement
    #[arg(long, value_name = "[HOST:]PORT", num_args = 0..=1, require_equals = true, default_missing_value = DEFAULT_HOST)]
    inspect_brk: Option<Address>,
}

impl InspectOptions {
    fn address(&self) -> Option<&Address> {
        self.inspect.as_ref().or(self.inspect_wait.as_ref()).or(self.inspect_brk.as_ref())
    }

    pub fn is_on(&self) -> bool {
        self.address().is_some()
    }
}

/// A program that debuggers can attach to.
pub struct Inspection {
    inspector: Inspector,
    _server: Server,
}

fn say(text: &str) {
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}

fn target(file: Option<&Path>) -> Target {
    let Some(file) = file else {
        return Target { title: format!("smallblock[{}]", std::process::id()), url: "file://".into() };
    };
    let url = script_url(&file.canonicalize().as_deref().unwrap_or(file).to_string_lossy());
    Target { title: file.to_string_lossy().into(), url }
}

impl Inspection {
    /// Returns once the program may run. As in Node, it runs even if the server cannot start.
    pub fn start(context: &Context, options: &InspectOptions, file: Option<&Path>) -> Result<Option<Self>> {
        let Some(Address { host, port }) = options.address() else { return Ok(None) };
        let handle = context.scope(LoopHandle::of);
        let inspector = Inspector::new(context, move || _ = handle.post(serve))?;
        let observer = |event, url: &str| match event {
            ServerEvent::Attached => say("Debugger attached."),
            ServerEvent::Detached if HAS_ENDED.load(Ordering::Relaxed) => {}
            ServerEvent::Detached => say(&format!("Debugger ending on {url}\n{HELP}")),
        };
        let server = match Server::start(&inspector, (&**host, *port), target(file), observer) {
            Ok(server) => server,
            Err(cause) => {
                let cause = if cause.kind() == io::ErrorKind::AddrInUse {
                    "address already in use".into()
                } else {
                    cause.to_string()
                };
                say(&format!("Starting inspector on {host}:{port} failed: {cause}"));
                return Ok(None);
            }
        };
        say(&format!("Debugger listening on {}\n{HELP}", server.url()));
        context.scope(|scope| {
            *scope.context_data() = Some(inspector.clone());
            let console = scope.global().get(scope, "console")?.cast()?;
            inspector.watch_console(scope, console)?;
            if options.inspect.is_none() {
                inspector.wait_for_debugger(scope);
            }
            if options.inspect_brk.is_some() {
                inspector.pause_on_start(scope);
            }
            Ok(Some(Self { inspector, _server: server }))
        })
    }

    /// Reports what ended the program, and returns when no debugger is attached.
    pub fn finish(self, scope: &mut HandleScope, error: Option<&Error>) {
        HAS_ENDED.store(true, Ordering::Relaxed);
        self.inspector.serve(scope);
        if let Some(thrown) = error.and_then(|error| error.clone().into_value(scope).ok()) {
            self.inspector.report_exception(scope, thrown);
        }
        if self.inspector.has_sessions() {
            say("Waiting for the debugger to disconnect...");
            self.inspector.wait_for_disconnect(scope);
        }
    }
}

fn serve(scope: &mut HandleScope) -> Result<()> {
    scope.context_data::<Option<Inspector>>().clone().inspect(|inspector| inspector.serve(scope));
    // A client may have called `process.exit`, whose termination ended with its request.
    if smallblock_host::requested_exit(scope).is_some() { Err(Error::Terminated) } else { Ok(()) }
}
